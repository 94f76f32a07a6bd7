// A row for each examination, with search and filters.
import { api, capitalised, download, empty, fill, h, icon, segmented } from "../app/static/kit.js";
import { showFolders } from "./folders.js";
import { acceptDrops, chooseFiles } from "./importing.js";
import { backLink, badge, counted, dateOf, dayOf, described, fileName, idOf, notHeard, notice, putInBin, reportLink, restore, saveExports, sign, timeOf } from "./parts.js";

export const SHELVES = {
  records: { title: "Patients" },
  bin: { title: "Bin", about: "These stay here until you restore them. stetho deletes nothing." },
  simulated: { title: "Simulated patients", about: "These are kept apart from real records.", bin: "simulated-bin" },
  "simulated-bin": { title: "Bin of simulated patients", about: "These stay here until you restore them." },
};
const PERIODS = { 1: "Today", 7: "7 days", 30: "30 days", 0: "All" };
const PAGE = 30;
const LEAST_PAUSE_MS = 3000;
const PAUSE_PER_WORK = 30;
const NO_FILTER = { text: "", results: [], days: 0 };
// Kept for the way back from a patient's page, and only in memory: a search may be a name.
const filters = {};

const action = (tag, name, label, row, attributes) =>
  h(`${tag}.plain.icon`, { ...attributes, title: label, "aria-label": `${label}: ${described(row)}` }, icon(name));

/** The next row takes this one's place, and must not get the rest of a double click or of a held key. */
const once = (run) => ({ onclick: (event) => event.detail > 1 || run(), onkeydown: (event) => event.repeat && event.key === "Enter" && event.preventDefault() });

function actions(row) {
  if (row.binned) return h("button", { "aria-label": `Restore ${described(row)}`, ...once(() => restore(row)) }, icon("redo"), "Restore");
  return [
    row.readable && h("a.button.plain", { ...reportLink(row), "aria-label": `Report: ${described(row)}` }, icon("file"), "Report"),
    row.readable && action("button", "download", "Save exports", row, { onclick: () => saveExports(row) }),
    action("button", "bin", "Move to the bin", row, once(() => putInBin(row))),
  ];
}

function tableRow(row) {
  const link = h("a", { href: `#/patients/${row.key}` }, h("bdi", {}, idOf(row)));
  const onclick = (event) => event.target.closest("a, button") || !getSelection().isCollapsed || link.click();
  return h(
    "tr",
    { onclick },
    h("th.who", { scope: "row" }, link, h(".quiet", {}, h("bdi", {}, row.name), row.name && row.age && " · ", row.age)),
    h("td.when", {}, h("time", { datetime: row.started }, dayOf(row.started), " ", h("span.quiet", {}, timeOf(row.started)))),
    h("td.result", {}, badge(row)),
    h("td.summary", {}, row.findings, row.listeners && h(".listeners", {}, icon("headphones"), " ", row.listeners), h(".quiet.one-line", {}, row.protocol, row.notes && [" · ", h("bdi", {}, row.notes)])),
    h("td.actions", {}, h(".row.end", {}, actions(row))),
  );
}

function table(rows) {
  const heads = ["Patient", "When", "Result", "Findings", h("span.unseen", {}, "Actions")];
  return h("table.list.examinations", {}, h("thead", {}, h("tr", {}, heads.map((head) => h("th", { scope: "col" }, head)))), h("tbody", {}, rows.map(tableRow)));
}

function nothingYet(shelf, list) {
  if (list.unread) return null;
  if (shelf.endsWith("bin")) return empty("bin", "Nothing here", "An examination that you remove waits here, and can be restored.");
  if (shelf === "simulated" || list.demo) return empty("patients", "Nothing here yet", "Examinations of simulated patients appear here.");
  return empty(
    "patients",
    "No examinations yet",
    "Each examination will have a row here. You can also drop one patient’s recordings on this page, or add a folder of earlier examinations.",
    h("a.button.primary", { href: "#/examine" }, icon("examine"), "Examine a patient"),
  );
}

export async function showList(screen, shelf, signal) {
  const { title, about, bin = shelf === "records" && "bin" } = SHELVES[shelf];
  const filter = (filters[shelf] ??= structuredClone(NO_FILTER));
  const query = () => ({ shelf, ...filter, results: filter.results.join() });
  const [tools, notices, controls, body] = [h(".row.tools"), h(".stack.notices"), h(".filters", { role: "search" }), h(".stack.grow")];
  const status = h("p.quiet", { role: "status" }, "Looking for examinations…");
  const results = h(".row.results", { role: "group", "aria-label": "Result" });
  const csv = h("button", { onclick: () => download("patients/csv", query(), fileName("examinations", Date.now(), "csv")) }, icon("download"), "Save as CSV");
  const drawn = new Map();
  let [most, asked] = [PAGE, 0];

  /** Only what changed is drawn again, so that the keyboard keeps its place. */
  function update(element, data, draw) {
    const now = JSON.stringify(data);
    if (drawn.get(element) === now) return;
    drawn.set(element, now);
    const focusable = () => [...element.querySelectorAll("a, button")];
    const place = focusable().indexOf(document.activeElement);
    fill(element, draw());
    if (place >= 0) (focusable()[place] ?? focusable().at(-1) ?? screen.closest("main")).focus({ preventScroll: true });
  }

  function change(values) {
    Object.assign(filter, values);
    most = PAGE;
    return load(false);
  }

  function toggle({ result, verdict, sign: text, count }) {
    const pressed = filter.results.includes(result);
    const onclick = () => change({ results: filter.results.includes(result) ? filter.results.filter((one) => one !== result) : [...filter.results, result] });
    return h(`button.${verdict}`, { "aria-pressed": pressed, onclick }, sign(text), capitalised(result), " ", h("span.count", {}, count.toLocaleString()));
  }

  function drawControls() {
    const search = h("input", { type: "search", value: filter.text, placeholder: "Id, name, finding, note or date", "aria-label": "Search", autocomplete: "off", spellcheck: "false", maxlength: 200, oninput: () => change({ text: search.value }) });
    fill(controls, h(".search", {}, icon("search"), search), segmented("When", PERIODS, String(filter.days), (days) => change({ days: Number(days) })), results);
    return search;
  }

  function clear() {
    const loading = change(structuredClone(NO_FILTER));
    drawControls().focus();
    return loading;
  }

  function drawTools({ shelves, demo }) {
    const link = (name, glyph, text) => h("a.button.plain", { href: `#/patients/${name}` }, icon(glyph), h("span", {}, text, shelves[name] > 0 && [" ", h("span.count", {}, shelves[name])]));
    const real = shelf === "records" && !demo;
    return [
      real && shelves.simulated + shelves["simulated-bin"] > 0 && link("simulated", "play", "Simulated"),
      bin && link(bin, "bin", "Bin"),
      real && h("button.plain", { onclick: () => showFolders().then(() => load(true)) }, icon("folder"), "Folders"),
      real && h("button", { onclick: () => chooseFiles() }, icon("upload"), "Import files"),
      csv,
    ];
  }

  function drawRows(list) {
    if (!list.shelves[shelf]) return nothingYet(shelf, list);
    if (!list.found) return empty("search", "No examination fits", "Check the spelling, or look further back.", h("button", { onclick: clear }, "Show all"));
    const more = h("button.more", { onclick: () => ((most += 4 * PAGE), load(false)) }, "Show more");
    return [h(".card.sheet", {}, table(list.rows)), list.found > list.rows.length && more];
  }

  function draw(list) {
    const total = list.shelves[shelf];
    const found = list.found === total ? counted(total, "examination") : `${list.found.toLocaleString()} of ${counted(total, "examination")}`;
    const anyClear = list.rows.some((row) => row.verdict === "absent");
    update(status, [found, anyClear], () => [total > 0 && h("span", {}, found), anyClear && [" ", h("span", {}, notHeard(list.caveat))]]);
    [controls.hidden, csv.disabled] = [!total, !list.found];
    update(tools, [list.shelves, list.demo], () => drawTools(list));
    update(results, [list.results, filter.results], () => list.results.map(toggle));
    update(notices, [list.problems, list.unread], () => [
      about && notice("info", about),
      list.unread > 0 && notice("caution", `Still reading ${counted(list.unread, "examination")}, so this list is not yet whole.`),
      list.problems.map((problem) => notice("caution", problem)),
    ]);
    update(body, [list.rows, list.found, total, !list.unread, dateOf(Date.now())], () => drawRows(list));
  }

  /** A list that is left open follows the folders. The more there are, the less often it looks. */
  async function follow() {
    const start = performance.now();
    if (signal.aborted) return;
    if (!document.hidden && !document.querySelector("dialog[open]")) await load(true);
    followAfter(PAUSE_PER_WORK * (performance.now() - start));
  }
  // It ends on leaving the screen, or when stetho stops, of which the page has its own notice.
  const followAfter = (pauseMs) => setTimeout(() => follow().catch(() => {}), Math.max(pauseMs, LEAST_PAUSE_MS));

  async function load(afresh, waiting = false) {
    const turn = ++asked;
    const list = await api("patients/list", { ...query(), most, afresh, waiting }, { signal });
    if (turn === asked) draw(list);
    else if (afresh) await load(false); // the filters changed meanwhile
    return afresh && list.unread ? load(true, true) : list;
  }

  drawControls();
  controls.hidden = true;
  fill(screen, shelf !== "records" && backLink(), h(".page-head", {}, h("h1", {}, title), tools), notices, controls, status, body);
  for (const event of ["focus", "recordschange"]) addEventListener(event, () => load(true), { signal });
  acceptDrops(screen, signal, await load(true));
  followAfter(0);
}
