// Who is examined and how; then the examination itself.
import { badge, dayOf, idOf, timeOf } from "../../patients/parts.js";
import { chooser } from "./chooser.js";
import { feed, until } from "./feed.js";
import { guided } from "./guided.js";
import { action, api, dialog, field, fill, h, icon, redrawn, toast } from "./kit.js";
import { pageHead, showStages, stopped } from "./stages.js";

const MOST_SUGGESTED = 5;
const folded = (text) => text.normalize("NFKC").toLowerCase().trim().replace(/\s+/g, " ");
const canExamine = (input) => input && !input.ended && input.kind !== "file";
const session = { protocol: "heart", last: null }; // kept from one patient to the next

/** Resolves to whether an input that will do is open. */
async function haveInput(only, isChange = false) {
  const { input } = feed.state;
  if (!isChange && canExamine(input) && (!only || input.kind === only)) return true;
  const choosing = new AbortController();
  const body = chooser(choosing.signal, { files: false, only, opened: () => body.closest("dialog").close("done") });
  const isOpen = await dialog({ title: "Choose the stethoscope", body, confirm: null });
  choosing.abort();
  return isOpen;
}

async function resume(row) {
  if (await haveInput(row.simulated ? "simulated" : "stethoscope")) await api("examine/resume", { key: row.key });
}

const who = (row) => [h("strong", {}, h("bdi", {}, idOf(row))), row.name && [" ", h("bdi", {}, row.name)]];

function lastCard(row) {
  return h(
    "section.card.stack",
    {},
    h("h2", {}, "Just saved"),
    h(".row", {}, h("p.grow", {}, who(row)), badge(row)),
    h("p", {}, row.findings, row.verdict === "absent" && " This does not rule out disease."),
    h(".row", {}, h("a.button", { href: `#/patients/${row.key}` }, "Open the record")),
  );
}

function unfinishedCard(rows) {
  const item = (row) =>
    h(
      "li",
      {},
      h(".grow", {}, who(row), h("p.quiet", {}, `${dayOf(row.started)} ${timeOf(row.started)} · ${row.sites_judged} of ${row.sites} sites`)),
      action("", { run: () => resume(row), "aria-label": `Resume ${row.patient}` }, "Resume"),
    );
  const none = h("p.quiet", {}, "None. An examination that you leave unfinished waits here.");
  return h("section.card.stack", {}, h("h2", {}, "Unfinished"), rows.length > 0 ? h("ul.inputs", {}, rows.map(item)) : none);
}

/** Suggests earlier patients, and says when an id is already someone's. */
function patientFields() {
  const [id, name, age] = ["id", "name", "age"].map((key) => h("input", { name: key, maxlength: 200, required: key === "id", spellcheck: "false" }));
  const hints = h(".row.hints", { "aria-live": "polite" });
  let [patients, picked] = [[], null];
  function pick(patient) {
    [id.value, name.value, picked] = [patient.id, patient.name, patient];
    suggest();
    age.focus();
  }
  function suggest() {
    if (picked && folded(id.value) !== folded(picked.id)) [name.value, picked] = [name.value === picked.name ? "" : name.value, null];
    const [typedId, typedName] = [folded(id.value), folded(name.value)];
    const same = patients.find((one) => folded(one.id) === typedId);
    if (same) {
      const isOther = typedName && same.name && folded(same.name) !== typedName;
      const words = `${isOther ? "Check the id: it belongs to" : "Seen before:"} ${[same.name || same.id, same.age && `then ${same.age}`].filter(Boolean).join(", ")}. This adds a visit to their record.`;
      return fill(hints, h(isOther ? "p.notice.caution.grow" : "p.notice.grow", {}, icon(isOther ? "alert" : "info"), words));
    }
    const matches = (one) => (typedId ? folded(`${one.id} ${one.name}`).includes(typedId) : folded(one.name).includes(typedName));
    const found = patients.filter(matches).slice(0, MOST_SUGGESTED);
    const button = (one) => h("button.small", { type: "button", onclick: () => pick(one) }, h("bdi", {}, one.id), one.name && h("bdi.quiet", {}, one.name));
    fill(hints, found.length > 0 && [h("span.quiet", {}, "Seen before:"), found.map(button)]);
  }
  id.oninput = name.oninput = suggest;
  const fields = h(".identity", {}, field("Patient id", id), field("Name (optional)", name), field("Age (optional)", age, "Such as 7, or 18 months"));
  return { parts: [fields, hints], id, pick, know: (known) => ((patients = known), suggest()) };
}

function protocolField({ protocols, problems }) {
  const option = ({ key, name, sites }) =>
    h(
      "label.option",
      {},
      h("input", { type: "radio", name: "protocol", value: key, required: true, checked: key === session.protocol }),
      h("span", {}, h("strong", {}, name), h("span.quiet", {}, sites.length > 4 ? `${sites.length} sites` : sites.join(", "))),
    );
  return h("fieldset", {}, h("legend", {}, "Protocol"), h(".options", {}, protocols.map(option)), problems.map((text) => h("p.notice.caution", {}, text)));
}

function starting(choices, earlier, signal) {
  const [patient, using, last, unfinished] = [patientFields(), h("p.quiet"), h("div"), h("div")];
  const problem = h("p.notice.problem", { role: "alert", hidden: true });
  const start = h("button.primary.large", {}, "Start the examination");
  async function onsubmit(event) {
    event.preventDefault();
    const values = Object.fromEntries(new FormData(form));
    if (start.ariaBusy) return;
    [session.protocol, problem.hidden, start.ariaBusy] = [values.protocol, true, true];
    try {
      if (await haveInput(earlier && (earlier.simulated ? "simulated" : "stethoscope"))) await api("examine/begin", values);
    } catch (error) {
      fill(problem, error.message).hidden = false;
    }
    start.ariaBusy = null;
  }
  const form = h("form.card.stack", { onsubmit, autocomplete: "off" }, h("h2", {}, "Patient"), patient.parts, protocolField(choices), problem, h(".row.start", {}, start, using));
  const drawUsing = redrawn(using, (name, isSimulated) => {
    api("examine/known", { simulated: isSimulated }, { signal }).then((known) => {
      patient.know(known.patients);
      fill(unfinished, unfinishedCard(known.unfinished));
    });
    const change = action(".link", { run: () => haveInput(null, true) }, "Change");
    return name ? [h("bdi", {}, name), isSimulated && ", kept apart from real records", " ", change] : "You choose the stethoscope next.";
  });
  const drawLast = redrawn(last, (row) => row && lastCard(row));
  if (earlier) patient.pick({ id: earlier.patient, name: earlier.name });
  return {
    parts: [pageHead("Examine", h("p.quiet", {}, "stetho guides you from site to site, and needs no hand on the keyboard.")), h(".starting", {}, form, h(".stack", {}, last, unfinished))],
    focus: patient.id,
    draw({ input }) {
      drawUsing(canExamine(input) && input.name, input?.kind === "simulated");
      drawLast(session.last);
    },
  };
}

export default async function show(screen, [wish, key], signal) {
  const [choices, state] = await Promise.all([api("examine/choices", {}), until(() => true)]);
  const row = key && (await api("examine/about", { key }));
  let [earlier, stage] = [wish === "again" && row, null];
  if (signal.aborted) return;
  history.replaceState(null, "", "#/examine");

  function finished(saved) {
    session.last = saved;
    stage?.draw(feed.state);
    return saved;
  }
  showStages(screen, signal, ({ lost, view }) => {
    if (lost) return ["stopped", stopped("Examine")];
    if (!view?.exam) return ["starting", (_, leaving) => (stage = starting(choices, earlier, leaving))];
    earlier = stage = session.last = null;
    return [view.exam.key, (now, leaving) => guided(now, leaving, signal, (saved) => until((next) => !next.view?.exam).then(() => finished(saved)))];
  });
  if (!row || state.view?.exam?.key === key) return;
  if (state.view?.exam) toast(`This is still ${idOf(state.view.exam)}’s examination. Finish it before you examine ${idOf(row)}.`, { problem: true });
  else if (wish === "resume") resume(row);
}
