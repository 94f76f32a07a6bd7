// One recording: the viewer, the model's result and the listeners' opinions.
import "../viewer/viewer.js";
import { api, capitalised, empty, fill, h, request, sentence } from "../app/static/kit.js";
import { counted } from "../patients/parts.js";
import { clock } from "../viewer/times.js";
import { Draft } from "./draft.js";
import { marksEditor } from "./editor.js";
import { opinionForm } from "./form.js";
import { when } from "./start.js";

async function fetchSound(path, signal) {
  const bytes = await (await request(`${path}/sound`, undefined, { signal })).arrayBuffer();
  const wavBytes = new DataView(bytes).getUint32(4, true) + 8;
  return [JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, wavBytes))), bytes];
}

const othersOpinion = ({ listener, saved, statements, marks, rejected, note }) =>
  h(
    ".other",
    {},
    h("h3", {}, h("bdi", {}, listener)),
    h("p.quiet", {}, when(saved)),
    statements.map((statement) => h("p", {}, sentence(statement))),
    marks.length + rejected.length > 0 && h("p", {}, `Added ${counted(marks.length, "mark")}, and called ${rejected.length} wrong.`),
    note && h("p.written", {}, h("bdi", {}, note)),
  );

export async function showCase(body, path, signal) {
  fill(body, h("p.quiet", { role: "status" }, "Opening the recording…"));
  let about, recording, wav;
  try {
    [about, [recording, wav]] = await Promise.all([api(path, undefined, { signal }), fetchSound(path, signal)]);
  } catch (error) {
    return fill(body, empty("alert", "This recording could not be opened", error.message));
  }
  const viewer = h("stetho-viewer", { large: true });
  viewer.show(recording, wav);
  const draft = new Draft(about.opinions, path, signal);
  const others = h("section.card.stack");
  const drawOpinions = () => {
    viewer.timeline.give([...recording.given, ...draft.givenMarks()]);
    fill(others, h("h2", {}, "Other listeners"), draft.others.map(othersOpinion)).hidden = !draft.others.length;
  };
  draft.addEventListener("change", drawOpinions);
  drawOpinions();

  const carriedS = recording.parts.reduce((sum, part) => sum + part.samples / recording.rate, 0);
  const cut = carriedS < recording.duration_s - 1 && `${clock(carriedS)} of it can be shown: the stretches that hold findings, or else its start.`;
  const fault = about.opinions_fault && h("p.notice.problem", { role: "alert" }, sentence(about.opinions_fault));
  if (!fault) viewer.append(marksEditor(viewer, draft, about));
  fill(
    body,
    h(
      ".columns",
      {},
      h(
        "section.card.stack.sound",
        {},
        h(".page-head", {}, h("h2", {}, h("bdi", {}, about.name)), h("p.quiet", {}, capitalised(about.facts))),
        [...about.notes, cut].map((note) => note && h("p.notice", {}, note)),
        viewer,
      ),
      h(".stack", {}, fault, opinionForm(draft, about), others),
    ),
  );
}
