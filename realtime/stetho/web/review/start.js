// What there is to review, and the labels that reviewing has made.
import { api, capitalised, download, empty, fill, h, icon } from "../app/static/kit.js";
import { counted, dayOf, timeOf } from "../patients/parts.js";

export const RUN = "errors";
const AT_FIRST = 25;
const RESULTS = { heard: ["present", "▲"], repeat: ["unsure", "?"], "not heard": ["absent", "○"] };

export const when = (time) => `${dayOf(time)} ${timeOf(time)}`;
export const who = ({ patient, name }) => [patient, name].filter(Boolean).join(", ") || "No patient id";

const entry = (path, title, below, badge) =>
  h("li", {}, h("a", { href: `#/review/${path}` }, h(".grow", {}, h("b", {}, h("bdi", {}, title)), h("p.quiet", {}, below)), badge));

function errorsCard({ model, written, files, errors }) {
  const entries = (some) =>
    some.map((one) => entry(`${RUN}/${one.item}`, one.file, one.mistakes.join(". "), one.reviewed && h("span.badge", {}, "Reviewed")));
  const list = h("ol.entries", {}, entries(errors.slice(0, AT_FIRST)));
  const onclick = () => {
    more.remove();
    fill(list, entries(errors)).children[AT_FIRST].firstChild.focus();
  };
  const more = errors.length > AT_FIRST && h("button", { onclick }, `Show all ${errors.length}`);
  return h(
    "section.card.stack",
    {},
    h("h2", {}, "Errors of this run, the worst first"),
    h("p.quiet", {}, `${model}, ${when(written)}: ${errors.length} of ${counted(files, "recording")} misjudged. Unsure counts as wrong.`),
    list,
    more,
  );
}

function recentCard(rows) {
  const recent = (row) => {
    const [verdict, sign] = RESULTS[row.result];
    const badge = h(`span.badge.${verdict}`, {}, h("span", { "aria-hidden": true }, sign), capitalised(row.result));
    return entry(row.key, who(row), `${when(row.started)} · ${row.findings || row.protocol}`, badge);
  };
  return h(
    "section.card.stack",
    {},
    h(".page-head", {}, h("h2", {}, "Latest examinations"), h("a", { href: "#/patients" }, "Find another")),
    h("ol.entries", {}, rows.map(recent)),
  );
}

const labelsTable = ({ key, title, name, recordings, left_out: leftOut, command }) =>
  h(
    ".stack.labels",
    {},
    h("h3", {}, title),
    recordings > 0 && [
      h("button.primary", { onclick: () => download(`review/tables/${key}`, undefined, name) }, icon("download"), `Save labels of ${counted(recordings, "recording")}`),
      h("p.quiet", {}, "Then score the model against them, or learn from them with train in place of evaluate:"),
      h("code", {}, command),
    ],
    leftOut.length > 0 &&
      h("details", {}, h("summary", {}, `${counted(leftOut.length, "recording")} left out`), h("ul.quiet", {}, leftOut.map((why) => h("li", {}, why)))),
  );

export async function showStart(screen, signal) {
  const { recent, run } = await api("review/start", undefined, { signal });
  const title = h("h1", {}, "Review");
  if (!recent.length && !run) {
    const text = "Examine a patient, or drop recordings into Patients. Here you can then zoom in on a beat, loop it, and say whether you agree.";
    const actions = [h("a.button.primary", { href: "#/examine" }, "Examine a patient"), h("a.button", { href: "#/patients" }, "Patients")];
    return fill(screen, title, empty("review", "Nothing to review yet", text, actions));
  }
  const labels = h("section.card.stack");
  const labelsTitle = h("h2", {}, "Listeners' labels");
  fill(labels, labelsTitle, h("p.quiet", {}, "Gathering them…"));
  fill(screen, title, h(".columns", {}, h(".stack", {}, run && errorsCard(run), recent.length > 0 && recentCard(recent)), labels));
  const tables = await api("review/tables", undefined, { signal });
  const none = h("p.quiet", {}, "None yet. Open a recording and say what you hear. Your answers and marks can then be saved here, as a table for stetho-lab.");
  fill(labels, labelsTitle, tables.length ? tables.map(labelsTable) : none);
}
