// Adds, corrects and rejects marks, at the viewer's selection.
import { field, fill, h } from "../app/static/kit.js";
import { within } from "../viewer/marks.js";

const inMs = (timeS) => Math.round(1000 * timeS) / 1000;
const stored = ({ type, startS, endS }) => ({ type, start_s: inMs(startS), end_s: inMs(endS) });
const isSame = (one, other) => ["type", "start_s", "end_s"].every((key) => one[key] === other[key]);
const without = (marks, mark) => marks.filter((other) => !isSame(other, stored(mark)));

export function marksEditor(viewer, draft, about) {
  const { timeline } = viewer;
  let pressed;
  /** The mark to correct: the one that was pressed, for as long as the selection touches it or is typed. */
  let chosen;
  let typedSelection;

  const isOwn = (mark) => mark.by === draft.ownLane;
  const canChange = (mark) => mark && (isOwn(mark) || !mark.ofListener);
  const isRejected = (mark) => draft.own.rejected.some((other) => isSame(other, stored(mark)));
  const typed = () => ({ type: kind.value, startS: from.valueAsNumber, endS: to.valueAsNumber });

  function oninput() {
    const { startS, endS } = typed();
    if (startS < endS) timeline.select(startS, endS);
    typedSelection = timeline.selection;
    drawButtons();
  }
  const seconds = () => h("input", { type: "number", min: 0, max: timeline.recording.duration_s, step: 0.001, inputmode: "decimal", oninput });
  const [from, to] = [seconds(), seconds()];
  const kind = h("select", { onchange: drawButtons }, Object.entries(about.mark_types).map(([value, words]) => h("option", { value }, words)));

  function withdraw(own, mark) {
    if (isOwn(mark)) own.marks = without(own.marks, mark);
    else own.rejected = [...without(own.rejected, mark), stored(mark)];
  }

  async function put(replaced) {
    const mark = typed();
    await draft.change((own) => {
      if (replaced) withdraw(own, replaced);
      own.marks = [...without(own.marks, mark), stored(mark)];
      if (about.findings.some(({ name }) => name === mark.type)) own.verdicts[mark.type] ??= "present";
    });
    const added = timeline.marks.find((other) => isOwn(other) && isSame(stored(other), stored(mark)));
    if (added) timeline.choose(added);
    viewer.focusSound();
  }

  async function toggleRejection() {
    const mark = chosen;
    await draft.change((own) => (!isOwn(mark) && isRejected(mark) ? (own.rejected = without(own.rejected, mark)) : withdraw(own, mark)));
    if (isOwn(mark)) timeline.moveCursor(mark.startS);
    viewer.focusSound();
  }

  const add = h("button", { onclick: () => put() }, "Add mark");
  const correct = h("button", { onclick: () => put(chosen) }, "Correct it");
  const reject = h("button", { onclick: toggleRejection });
  const hint = h("p.quiet");

  function drawButtons() {
    const { startS, endS } = typed();
    const isGiven = !Number.isNaN(startS + endS);
    const fits = inMs(startS) < inMs(endS) && startS >= timeline.sound.startS && endS <= timeline.sound.endS + 0.001;
    add.disabled = !fits;
    correct.hidden = reject.hidden = !canChange(chosen);
    correct.disabled = !fits || !chosen || isSame(stored(chosen), stored(typed()));
    fill(reject, chosen && (isOwn(chosen) ? "Remove it" : isRejected(chosen) ? "Restore it" : "Call it wrong"));
    if (isGiven && !fits) fill(hint, "A mark must end after it starts, and lie within the sound.");
    else if (canChange(chosen)) fill(hint, `To correct this ${chosen.words}, drag over where it should be, or change its times or its kind.`);
    else fill(hint, "Drag across the sound to add a mark, or press a mark to correct it.");
  }

  viewer.addEventListener("selected", () => {
    const { selection } = timeline;
    if (selection && selection === typedSelection) return;
    pressed = selection && (selection.mark ?? pressed);
    chosen = pressed && within([pressed], selection)[0];
    [from.value, to.value] = selection ? [selection.startS.toFixed(3), selection.endS.toFixed(3)] : ["", ""];
    if (selection?.mark?.type in about.mark_types) kind.value = chosen.type;
    drawButtons();
  });
  drawButtons();
  return h(
    ".editor",
    { slot: "beside", role: "group", "aria-label": "Your marks" },
    h(".row", {}, field("From, s", from), field("To, s", to), field("Kind", kind), add, correct, reject),
    hint,
  );
}
