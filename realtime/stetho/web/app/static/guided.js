// An examination under way, and its review.
import { idOf, notHeard } from "../../patients/parts.js";
import { chest, outlines } from "./chest.js";
import { feed } from "./feed.js";
import { headphones } from "./headphones.js";
import { action, api, capitalised, go, h, icon, redrawn } from "./kit.js";
import { meter, obstacles, verdict } from "./readings.js";
import { scope } from "./scope.js";
import { pageHead } from "./stages.js";
import { othersDraft, setAside, typeNote } from "./typing.js";

const caution = (...words) => h("p.notice.caution", {}, icon("alert"), h("span", {}, words));

function siteList(sites, current, caveat, orders) {
  const small = (key, label, run, ...children) => action(".plain.small", { run, "data-key": key, "aria-label": label }, children);
  const takeRow = (site, index) => (take, number) =>
    h(
      "li",
      {},
      h("span.grow", {}, `Take ${number + 1}: ${take.result}`, take.set_aside && `. Set aside: ${take.set_aside}`),
      !take.set_aside && small(take.name, `Set aside take ${number + 1} of ${site.name}`, () => orders.setAside(index, take.name), "Set aside"),
    );
  const siteRow = (site, index) => {
    const verb = site.verdict ? "Redo" : "Go to";
    return h(
      "li",
      { "aria-current": index === current ? "step" : null },
      h(
        ".row",
        {},
        h("strong.grow", {}, `${index + 1}. ${site.name}`),
        index !== current && small(`choose ${index}`, `${verb} ${site.name}`, () => orders.choose(index), verb),
        small(`note ${index}`, `Note on ${site.name}`, () => orders.note(index), "Note"),
      ),
      h(`span.badge.${site.verdict ?? "untried"}`, {}, site.verdict && h("span", { "aria-hidden": true }, site.sign), capitalised(site.result)),
      h("ul.quiet", {}, site.every_take.map(takeRow(site, index)), site.notes.map((note) => h("li", {}, icon("note"), h("bdi.grow", {}, note)))),
    );
  };
  return [h("h2.unseen", {}, "Sites"), h("ol", {}, sites.map(siteRow)), caveat && h("p.quiet", {}, notHeard(caveat))];
}

function nowPanel(orders) {
  const [where, words, trouble, rate, progress] = [h("div"), h("div", { role: "status" }), h(".stack", { role: "status" }), h("p.quiet"), meter("This site")];
  const buttons = h(".row");
  const order = (key, command, iconName, label) => action("", { run: () => orders.move(command), "data-key": key }, icon(iconName), label);
  const drawButtons = redrawn(buttons, (isTaking) => [
    isTaking ? order("start", "redo", "redo", "Start again") : order("start", "start_here", "play", "Start here"),
    order("skip", "skip", "skip", "Skip this site"),
  ]);
  const drawWhere = redrawn(where, (number, count, name, hint) => [h("p.quiet", {}, `Site ${number} of ${count}`), h("h2", {}, name), h("p", {}, hint)]);
  const drawWords = redrawn(words, (instruction, last) => [h("p.instruction", {}, instruction), last && h("p.quiet", {}, `Last: ${last}`)]);
  const drawTrouble = redrawn(trouble, (notices, retake, advice) => [
    notices.map((notice) => caution(notice)),
    retake && caution(h("strong", {}, "Again, please. "), retake),
    advice && caution(advice),
  ]);
  function draw(state) {
    const { exam, organs: [organ] } = state.view;
    const { notices, advice, troubled } = obstacles(state);
    drawWhere(exam.index + 1, exam.sites.length, exam.sites[exam.index].name, exam.sites[exam.index].hint);
    drawWords(exam.instruction, exam.last_result);
    drawTrouble(notices, !exam.taking && exam.retake_reason, troubled && (state.fault || exam.wants_contact) && advice);
    drawButtons(exam.taking);
    progress.set(exam.progress);
    rate.textContent = exam.taking && organ.rate && !state.fault ? `${organ.rate_name} ${Math.round(organ.rate)} ${organ.rate_unit}` : "\u00a0";
  }
  return { element: h("section.card.stack.now", { "aria-label": "This site" }, where, words, h("div", {}, progress.element, rate), trouble, buttons), draw };
}

function reviewPanel(orders) {
  const findings = h(".findings");
  const drawFindings = redrawn(findings, (found, caveat) => [found.map(verdict), caveat && h("p", {}, caveat)]);
  const next = action(".primary.large", { run: orders.finish }, "Next patient", icon("next"));
  const open = action(".large", { run: async () => go("patients", (await orders.finish()).key) }, "Finish and open");
  const element = h("section.card.stack.now", {}, h("h2", {}, "Results"), findings, h("p.quiet", {}, "Everything is saved. Any site can still be done again."), h(".row", {}, next, open));
  return { element, draw: ({ view: { exam } }) => drawFindings(exam.findings, exam.caveat), next };
}

/** `finished` is given the examination's row once it is closed. */
export function guided({ view: { exam }, input }, signal, screenSignal, finished) {
  const { key } = exam;
  const current = () => feed.state.view.exam;
  const orders = {
    move: (command) => api("examine/move", { key, command }),
    choose: (site) => api("examine/choose", { key, site }),
    note: (site) => typeNote(current(), ...(othersDraft(current()) ?? [site, ""]), screenSignal),
    setAside: (site, take) => (othersDraft(current())?.[1] ? orders.note() : setAside(current(), site, take, screenSignal)),
    finish: () => api("examine/finish", { key }).then(finished),
  };
  const [now, review, ears] = [nowPanel(orders), reviewPanel(orders), headphones()];
  const [diagram, sites] = [h(".card.chest"), h("section.card.sites")];
  const drawDiagram = redrawn(diagram, (all, index) => chest(all, index, orders.choose));
  const drawSites = redrawn(sites, (...shown) => siteList(...shown, orders));
  const leave = h(".leave", {}, action("", { run: orders.finish }, "Finish later"), action("", { run: () => orders.move("review") }, "Review results"));
  const about = [exam.name, exam.age, exam.protocol, input.name].filter(Boolean).map((words, index) => [index > 0 && " · ", h("bdi", {}, words)]);
  const sound = scope(signal);

  function draw(state) {
    const { sites: all, index, reviewing, progress, caveat } = state.view.exam;
    const isNewlyDone = reviewing && !now.element.hidden;
    now.element.hidden = leave.hidden = reviewing;
    review.element.hidden = !reviewing;
    (reviewing ? review : now).draw(state);
    ears.draw(state);
    drawDiagram(all, reviewing ? null : index);
    drawSites(all, reviewing ? null : index, !reviewing && caveat);
    diagram.style.setProperty("--progress", progress);
    if (isNewlyDone && !document.querySelector("dialog") && !sites.contains(document.activeElement)) review.next.focus();
  }
  if (othersDraft(exam)) queueMicrotask(() => orders.note());
  const head = pageHead(h("bdi", {}, idOf(exam)), h("p.quiet", {}, about), ears.button, leave);
  return { parts: [head, ears.settings, outlines(), h(".guided", {}, diagram, now.element, review.element, sites, sound)], draw };
}
