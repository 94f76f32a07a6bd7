// One examination, beside the same patient's others.
import { api, capitalised, dialog, empty, fill, go, h, icon, toast } from "../app/static/kit.js";
import { acceptDrops } from "./importing.js";
import { backLink, badge, counted, dateOf, dayOf, described, idOf, notHeard, notice, patientFields, putInBin, reportLink, restore, saveExports, saveReport, sign, timeOf } from "./parts.js";

const button = (glyph, text, onclick, kind = "") => h(`button${kind}`, { onclick }, icon(glyph), text);
const link = (glyph, text, attributes, kind = "") => h(`a.button${kind}`, attributes, icon(glyph), text);

function correct(row) {
  return dialog({
    title: "Correct the patient’s details",
    body: [h("p", {}, `This changes only the examination of ${dateOf(row.started)}, ${timeOf(row.started)}.`), patientFields(row)],
    async submit(values) {
      await api(`patients/${row.key}/correct`, values);
      toast("Corrected. Reports and exports that you saved before still carry the old details.");
    },
  });
}

function siteCell(site, line, visit) {
  if (!site) return h("span.quiet", {}, "Not in this protocol");
  const finding = (one) => h(`.finding.${one.verdict}`, {}, sign(one.sign), h("div", {}, h("strong", {}, one.text), one.details && h(".quiet", {}, capitalised(one.details))));
  const label = `Review ${line.site}: ${described(visit)}`;
  return h(
    ".site",
    {},
    h(
      ".grow",
      {},
      site.missing && finding({ verdict: "unsure", sign: "?", text: site.missing }),
      site.findings.map(finding),
      [site.rate, ...site.remarks].map((text) => text && h(".quiet.aside", {}, text)),
      site.listeners.map((text) => h(".finding.listeners", {}, icon("headphones"), text)),
      site.notes.map((text) => h(".quiet.finding", {}, icon("note"), h("span.unseen", {}, "Note: "), h("bdi", {}, text))),
    ),
    site.playable && link("play", "Review", { href: `#/review/${visit.key}/${site.number}`, "aria-label": label }, ".plain"),
  );
}

function sideBySide({ examination, visits, sites, visitCount, caveat }) {
  const isThis = (column) => visits.length > 1 && visits[column].key === examination.key;
  function head(visit, column) {
    const when = [dayOf(visit.started), " ", timeOf(visit.started)];
    const title = visit.key === examination.key ? h("span", {}, when) : h("a", { href: `#/patients/${visit.key}` }, when);
    const about = [visit.age, isThis(column) && "shown above"].filter(Boolean).join(" · ");
    return h(isThis(column) ? "th.this" : "th", { scope: "col" }, h(".row", {}, title, badge(visit)), h(".quiet", {}, capitalised(about)));
  }
  const cells = (line) => line.visits.map((site, column) => h(isThis(column) ? "td.this" : "td", {}, siteCell(site, line, visits[column])));
  const table = h(
    "table.visits",
    { style: { "--visits": visits.length } },
    h("thead", {}, h("tr", {}, h("th", { scope: "col" }, "Site"), visits.map(head))),
    h("tbody", {}, sites.map((line) => h("tr", {}, h("th", { scope: "row" }, h("span.name", {}, h("span.site-glyph", {}, icon(line.mode)), line.site)), cells(line)))),
  );
  const count = visits.length < visitCount ? `${visits.length} of ${counted(visitCount, "visit")}` : counted(visitCount, "visit");
  return h(
    "section.stack.compared",
    {},
    h(".row", {}, h("h2", {}, "Site by site"), h("span.quiet", {}, count, visits.length > 1 && ", the latest first")),
    h(".card.sheet.scrolls", { tabindex: 0, role: "region", "aria-label": "Visits, site by site" }, table),
    caveat && h("p.quiet", {}, notHeard(caveat)),
  );
}

function facts({ examination, devices = [], corrections = [] }) {
  const earlier = ({ patient, name, age, until }) => `${[patient || "no id", name, age].filter(Boolean).join(", ")}, until ${dateOf(until)}`;
  const lines = { "Recorded with": devices.join(", "), "Was filed as": corrections.map(earlier).join("; "), Folder: h("code", {}, examination.folder) };
  return h("dl.facts.quiet", {}, Object.entries(lines).map(([term, text]) => text && [h("dt", {}, term), h("dd", {}, text)]));
}

function summary(page, remove) {
  const row = page.examination;
  const headline = (one) => h(`.verdict.${one.verdict}`, {}, h("strong", {}, sign(one.sign), " ", one.lead), one.where && h("p", {}, one.where));
  return h(
    "section.card.stack",
    {},
    h(".page-head", {}, h("h2", {}, row.protocol, h("span.date", {}, ` ${dayOf(row.started)}, ${timeOf(row.started)}`)), badge(row)),
    h(".headlines", {}, page.headlines.map(headline)),
    row.listeners && h("p.notice", {}, icon("headphones"), row.listeners),
    page.headlines.some((one) => one.verdict === "absent") && h("p.quiet", {}, notHeard(page.caveat)),
    h(
      ".row",
      {},
      link("file", "Open report", reportLink(row), ".primary"),
      button("download", "Save report", () => saveReport(row)),
      button("download", "Save exports", () => saveExports(row)),
      page.sites.some((line) => line.visits[page.visits.findIndex((one) => one.key === row.key)]?.playable) && link("review", "Review", { href: `#/review/${row.key}` }),
      !row.complete && !row.binned && link("redo", "Resume", { href: `#/examine/resume/${row.key}` }),
      remove,
    ),
    facts(page),
  );
}

export async function showVisits(screen, key, signal) {
  async function draw() {
    const page = await api(`patients/${encodeURIComponent(key)}/visits`, {}, { signal });
    const row = page.examination;
    const shelf = [row.simulated && !page.demo && "simulated", row.binned && "bin"].filter(Boolean).join("-");
    const remove = !row.binned && button("bin", "Move to the bin", () => putInBin(row).then(() => go("patients", shelf)), ".plain.remove");
    const edit = button("note", "Correct details", async () => (await correct(row)) && (await draw(), screen.querySelector(".page-head button").focus()));
    const again = row.patient && link("plus", "New examination", { href: `#/examine/again/${row.key}` });
    const title = h("h1", {}, h("bdi", {}, idOf(row)), " ", h("span.person", {}, h("bdi", {}, row.name), row.name && row.age && " · ", row.age));
    fill(
      content,
      backLink(shelf, row.binned ? "Bin" : undefined),
      h(".page-head", {}, title, row.readable && !row.binned && h(".row", {}, edit, again)),
      row.binned && notice("caution", "This examination is in the bin.", button("redo", "Restore", async () => go("patients", await restore(row)))),
      row.simulated && notice("info", "A simulated patient. None of this sound is a recording."),
      page.names?.length > 1 && notice("caution", `This id is filed under ${page.names.length} names: ${page.names.join("; ")}. Check that these visits are one person’s.`),
      page.unread > 0 && notice("caution", "The records are still being read, so earlier visits may be missing here."),
      row.readable ? [summary(page, remove), sideBySide(page)] : empty("alert", "This examination cannot be read", row.findings, remove),
    );
    return page;
  }

  const content = h(".stack.grow");
  fill(screen, content);
  try {
    const { examination, demo } = await draw();
    const { patient, name } = examination.simulated ? {} : examination;
    acceptDrops(screen, signal, { patient: { patient, name }, demo });
  } catch (error) {
    if (signal.aborted) return;
    fill(screen, h("h1.unseen", {}, "Patients"), empty("search", "This could not be shown", error.message, h("a.button", { href: "#/patients" }, "All patients")));
  }
}
