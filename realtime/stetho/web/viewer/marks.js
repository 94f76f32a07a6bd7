// The model's marks, and those that a listener or a table of labels gives. Each kind has a lane, so none hides another.
import { middleOf } from "./times.js";

const ONE_FINDING_WITHIN_S = 1.5; // a murmur's beats are one finding, and each breath's wheeze is its own

const byStart = (one, other) => one.startS - other.startS;
export const sameMark = (one, other) => one.every((value, index) => value === other[index]);
export const markRow = ({ type, startS, endS }) => [type, startS, endS];

/** `given` lists { by, marks } and, for a listener, what they `rejected` of the others. A mark is [type, start, end]. */
export function lanesOf({ kinds, marks }, given) {
  const rejected = new Set(given.flatMap((one) => one.rejected ?? []).map(String));
  const lanes = new Map();
  for (const { by, marks: rows, rejected: ofListener } of [{ by: "", marks }, ...given]) {
    for (const row of rows) {
      const [type, startS, endS] = row;
      const { words = type, lane = type, finding = true, doubt = "" } = kinds[type] ?? {};
      const key = `${by}\n${lane}`;
      if (!lanes.has(key)) lanes.set(key, { by, finding, note: by ? "" : doubt, kinds: new Map(), marks: [] });
      lanes.get(key).kinds.set(type, words);
      lanes.get(key).marks.push({ type, words, by, startS, endS, ofListener: Boolean(ofListener), rejected: !ofListener && rejected.has(String(row)) });
    }
  }
  for (const lane of lanes.values()) lane.marks.sort(byStart);
  return [...lanes.values()].sort((one, other) => !!one.by - !!other.by || one.finding - other.finding);
}

export const allMarks = (lanes) => lanes.flatMap((lane) => lane.marks).sort(byStart);
export const within = (marks, span) => marks.filter((mark) => mark.endS > span.startS && mark.startS < span.endS);

/** Marks that are closer than `gapS` become one, which lists them. */
export function runsOf(marks, gapS) {
  const runs = [];
  for (const mark of marks) {
    const last = runs.at(-1);
    if (last && mark.startS - last.endS < gapS && last.rejected === mark.rejected) {
      last.endS = Math.max(last.endS, mark.endS);
      last.marks.push(mark);
    } else runs.push({ ...mark, marks: [mark] });
  }
  return runs;
}

export const findingsOf = (lanes) =>
  lanes.flatMap((lane) => (lane.finding ? runsOf(lane.marks, ONE_FINDING_WITHIN_S) : [])).sort(byStart);

/** The mark at `timeS`, or the nearest within `reachS`. */
export function nearest(marks, timeS, reachS) {
  const distance = (mark) => Math.max(mark.startS - timeS, timeS - mark.endS, 0) + 1e-6 * Math.abs(middleOf(mark) - timeS);
  return marks.filter((mark) => distance(mark) <= reachS).sort((one, other) => distance(one) - distance(other))[0];
}

/** From the S1 before `timeS` to the next, if a beat was followed there. */
export function beatAt(marks, timeS) {
  const starts = marks.filter((mark) => mark.type === "S1" && !mark.by).map((mark) => mark.startS);
  const beats = starts.slice(1).map((endS, index) => ({ startS: starts[index], endS }));
  return nearest(beats.filter((beat) => beat.endS - beat.startS < 2.5), timeS, 3);
}
