import { allMarks, beatAt, findingsOf, lanesOf, markRow, sameMark, within } from "./marks.js";
import { clamp, lengthOf, middleOf } from "./times.js";

const [NARROWEST_S, WIDEST_AT_A_FINDING_S] = [0.1, 30];

/** Where the reader is in a recording: the stretch, the view, the cursor and the selection. It draws nothing. */
export class Timeline {
  selection = null;
  /** The finding that was last jumped to. */
  finding = null;

  constructor(recording, sounds, changed) {
    Object.assign(this, { recording, sounds, changed, sound: sounds[0], cursorS: sounds[0].startS });
    this.view = { startS: this.sound.startS, endS: this.sound.endS };
    this.give(recording.given);
  }

  /** Marks other than the model's. */
  give(given) {
    this.lanes = lanesOf(this.recording, given);
    const isCarried = (mark) => within(this.sounds, mark).length > 0;
    const carried = this.lanes.map((lane) => ({ ...lane, marks: lane.marks.filter(isCarried) }));
    [this.marks, this.findings, this.finding] = [allMarks(carried), findingsOf(carried), null];
    const held = this.selection?.mark;
    if (held) this.selection.mark = this.marks.find((mark) => mark.by === held.by && sameMark(markRow(mark), markRow(held)));
    this.changed();
  }

  look(startS, lengthS = lengthOf(this.view)) {
    const { sound } = this;
    lengthS = Math.min(Math.max(lengthS, NARROWEST_S), lengthOf(sound));
    startS = clamp(startS, sound.startS, sound.endS - lengthS);
    this.view = { startS, endS: startS + lengthS };
    this.changed();
  }

  centre(timeS, lengthS = lengthOf(this.view)) {
    this.look(timeS - lengthS / 2, lengthS);
  }

  pan(views) {
    this.look(this.view.startS + views * lengthOf(this.view));
  }

  /** What a zoom should keep in view. */
  get focusS() {
    const wantedS = this.selection ? middleOf(this.selection) : this.cursorS;
    return this.view.startS < wantedS && wantedS < this.view.endS ? wantedS : middleOf(this.view);
  }

  zoom(factor, aboutS = this.focusS) {
    const lengthS = Math.max(lengthOf(this.view) / factor, NARROWEST_S);
    this.look(aboutS - ((aboutS - this.view.startS) * lengthS) / lengthOf(this.view), lengthS);
  }

  fit(span) {
    this.centre(middleOf(span), 1.2 * lengthOf(span));
  }

  turnTo(sound) {
    [this.sound, this.selection, this.cursorS] = [sound, null, sound.startS];
    this.look(sound.startS);
  }

  moveCursor(timeS) {
    [this.selection, this.finding, this.cursorS] = [null, null, clamp(timeS, this.sound.startS, this.sound.endS)];
    this.changed();
  }

  /** Between two times, in either order. */
  select(oneS, otherS, mark) {
    const [startS, endS] = [Math.min(oneS, otherS), Math.max(oneS, otherS)].map((timeS) => clamp(timeS, this.sound.startS, this.sound.endS));
    this.moveCursor(startS);
    if (startS < endS) this.selection = { startS, endS, mark };
  }

  choose(mark) {
    const holding = within(this.sounds, mark);
    if (!holding.length) return;
    if (!holding.includes(this.sound)) this.turnTo(holding[0]);
    this.select(mark.startS, mark.endS, mark);
    this.reveal(this.selection);
  }

  reveal({ startS, endS }) {
    if (startS < this.view.startS || endS > this.view.endS) this.look(startS - 0.15 * lengthOf(this.view));
  }

  /** The one after or before `current`. Without one, that nearest to where the reader is looking. */
  #neighbour(items, current, step) {
    if (items.includes(current)) return items[items.indexOf(current) + step];
    const fromS = this.view.startS <= this.cursorS && this.cursorS <= this.view.endS ? this.cursorS : this.view.startS;
    return step > 0 ? items.find((item) => item.startS >= fromS) : items.findLast((item) => item.startS < fromS);
  }

  stepMark(step) {
    const mark = this.#neighbour(this.marks, this.selection?.mark, step);
    if (mark) this.choose(mark);
  }

  /** From the last it goes round to the first. */
  stepFinding(step) {
    const finding = this.#neighbour(this.findings, this.finding, step) ?? this.findings.at(step > 0 ? 0 : -1);
    if (!finding) return;
    if (lengthOf(this.view) > WIDEST_AT_A_FINDING_S) this.zoom(lengthOf(this.view) / WIDEST_AT_A_FINDING_S);
    this.choose(finding.marks[0]);
    this.finding = finding;
  }

  /** Moves the selection's end by a small share of the view. */
  stretch(steps) {
    const { startS, endS } = this.selection ?? { startS: this.cursorS, endS: this.cursorS };
    this.select(startS, Math.max(startS, endS + (steps * lengthOf(this.view)) / 100));
  }

  /** Returns whether there is a beat to zoom to. */
  zoomToBeat() {
    const beat = beatAt(within(this.marks, this.sound), this.focusS);
    if (beat) {
      this.select(beat.startS, beat.endS);
      this.fit(beat);
    }
    return Boolean(beat);
  }
}
