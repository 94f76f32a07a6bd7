// What the list and a patient's page both show and do.
import { api, capitalised, download, field, h, icon, toast } from "../app/static/kit.js";

const DAY = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short", year: "numeric" });
const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });

export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
export const timeOf = (when) => TIME.format(new Date(when));
export const dateOf = (when) => DAY.format(new Date(when));
export const dayOf = (when) => (dateOf(when) === dateOf(Date.now()) ? "Today" : dateOf(when));
export const idOf = (row) => row.patient || "No id";
export const notHeard = (caveat) => `Not heard: ${caveat.toLowerCase()}`;
export const described = (row) => `${idOf(row)}, ${dateOf(row.started)} ${timeOf(row.started)}`;

/** As a datetime-local field takes it. */
export function localTime(when) {
  const date = new Date(when);
  return new Date(date - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/** A saved file is named by its time alone, since a browser remembers the name. */
export const fileName = (stem, when, suffix) => `${stem}_${localTime(when).replace("T", "_").replace(":", "-")}.${suffix}`;

export const sign = (text) => h("span.sign", { "aria-hidden": true }, text);
export const badge = (row) => h(`span.badge.${row.verdict}`, {}, sign(row.sign), capitalised(row.result));
export const notice = (kind, text, ...more) => h(`.notice.${kind}`, {}, icon(kind === "info" ? "info" : "alert"), h("p.grow", {}, text), more);
export const backLink = (shelf = "", text = "All patients") => h("a.back", { href: `#/patients/${shelf}` }, icon("back"), text);

export const reportLink = (row) => ({ href: `api/patients/${row.key}/report`, target: "_blank", rel: "noreferrer" });
export const saveReport = (row) => download(`patients/${row.key}/report`, undefined, fileName("report", row.started, "html"));
export const saveExports = (row) => download(`patients/${row.key}/exports`, undefined, fileName("exports", row.started, "zip"));

/** Whichever list is showing hears of it, even if it was opened after the change began. */
const announce = () => dispatchEvent(new Event("recordschange"));

export async function restore(row) {
  const { key } = await api(`patients/${row.key}/restore`, {});
  toast(`Restored ${described(row)}.`);
  announce();
  return key;
}

export async function putInBin(row) {
  const { key } = await api(`patients/${row.key}/bin`, {});
  toast(`Moved ${described(row)} to the bin.`, { action: { label: "Undo", run: () => restore({ ...row, key }) } });
  announce();
}

/** Fields for an id, a name and an age. An id that is known says whose it is. */
export function patientFields({ patient = "", name = "", age = "" } = {}) {
  const options = h("datalist", { id: "known-patients" });
  const whose = h("small", { "aria-live": "polite" });
  const id = h("input", { name: "id", value: patient, required: true, maxlength: 200, list: options.id, spellcheck: "false", autofocus: true });
  const nameField = h("input", { name: "name", value: name, maxlength: 200, spellcheck: "false" });
  api("patients/known", {}).then((known) => {
    const folded = (text) => text.normalize("NFKC").trim().toLowerCase();
    let offered = "";
    options.append(...known.slice(0, 500).map((one) => h("option", { value: one.id }, one.name)));
    id.oninput = () => {
      const match = known.find((one) => folded(one.id) === folded(id.value) && one.id !== patient);
      whose.textContent = match ? `Joins the visits of ${match.name || match.id}.` : "";
      if (nameField.value === offered) nameField.value = offered = match?.name ?? "";
    };
    id.oninput();
  });
  return h(
    ".patient-fields",
    {},
    h(".field", {}, field("Patient id", id), whose, options),
    field("Name (optional)", nameField),
    field("Age (optional)", h("input", { name: "age", value: age, maxlength: 40, placeholder: "7, or 18 months" })),
  );
}
