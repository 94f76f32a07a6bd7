// Recordings that are dropped or chosen, and given to a patient and to sites.
import { api, capitalised, dialog, field, go, h, icon, toast } from "../app/static/kit.js";
import { counted, localTime, patientFields } from "./parts.js";

function fileLine(file, number, { sites, likely }) {
  const group = ([mode, some]) => h("optgroup", { label: capitalised(mode) }, some.map(({ name }) => h("option", { selected: name === likely[number] }, name)));
  const groups = Object.entries(Object.groupBy(sites, (site) => site.mode)).map(group);
  const site = h("select", { name: `site-${number}`, required: true, "aria-label": `Site of ${file.name}` }, h("option", { value: "" }, "Choose a site"), groups);
  site.value = likely[number] ?? "";
  return h("li", {}, icon("file"), h("bdi.grow", {}, file.name), site);
}

/** For raw samples and columns of numbers, which do not say how they are to be read. */
const dumpFields = (formats) =>
  h(
    ".field-pair",
    {},
    field("Samples a second", h("input", { type: "number", name: "rate", required: true })),
    field("Sample format", h("select", { name: "format", required: true }, h("option", { value: "" }, "Choose a format"), formats.map((name) => h("option", {}, name)))),
  );

export async function offerImport(files, patient) {
  const size = files.reduce((sum, file) => sum + file.size, 0);
  const plan = await api("patients/import/plan", { names: files.map((file) => file.name), size_bytes: size });
  const earliest = Math.min(Date.now(), ...files.map((file) => file.lastModified));
  const working = h("p.notice", { role: "status", hidden: true }, `Analysing ${counted(files.length, "recording")}…`);

  async function submit(values) {
    const body = new FormData();
    for (const [name, value] of Object.entries(values)) body.append(name, value);
    for (const file of files) body.append("file", file);
    working.hidden = false;
    try {
      await Promise.all(files.map(checkReadable));
      const { key } = await api("patients/import", undefined, { method: "POST", body });
      toast(`Imported ${counted(files.length, "recording")}.`);
      go("patients", key);
    } finally {
      working.hidden = true;
    }
  }

  await dialog({
    title: `Import ${counted(files.length, "recording")}`,
    body: [
      patientFields(patient),
      field("Recorded", h("input", { type: "datetime-local", name: "started", required: true, value: localTime(earliest) }), "From the files’ own dates. Correct it if they were copied."),
      h("ul.files", { "aria-label": "Recordings" }, files.map((file, number) => fileLine(file, number, plan))),
      plan.formats.length > 0 && dumpFields(plan.formats),
      plan.people > 1 &&
        h("label.notice.caution", {}, h("input", { type: "checkbox", name: "one-patient", required: true }), `By their names these may be ${plan.people} people. They are all this one patient’s.`),
      h("p.quiet", {}, `${capitalised(plan.limits)}. Your files are left as they are.`),
      working,
    ],
    confirm: "Import",
    submit,
  });
}

/** A browser offers a dropped folder as a file, and would report sending it as a lost connection. */
const checkReadable = (file) =>
  file.slice(0, 1).arrayBuffer().catch(() => {
    throw new Error(`${file.name} cannot be read. If it is a folder, drop the recordings that are in it.`);
  });

export function chooseFiles(patient) {
  const input = h("input", { type: "file", multiple: true, onchange: () => offerImport([...input.files], patient) });
  input.click();
}

export function acceptDrops(screen, signal, { patient, demo }) {
  const target = h(".drop", { hidden: true }, icon("upload"), "Drop one patient’s recordings");
  const holdsFiles = (event) => event.dataTransfer.types.includes("Files");
  const isFree = () => !document.querySelector("dialog[open]");

  function over(event) {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    target.hidden = demo || !isFree();
  }

  async function drop(event) {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    target.hidden = true;
    if (demo) toast("The demonstration keeps no real recordings. Start “stetho app” to import them.");
    else if (isFree()) await offerImport([...event.dataTransfer.files], patient);
  }

  screen.append(target);
  addEventListener("dragover", over, { signal });
  addEventListener("dragleave", (event) => (target.hidden ||= !event.relatedTarget), { signal });
  addEventListener("drop", drop, { signal });
}
