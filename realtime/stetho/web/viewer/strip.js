import { fill, h, svg } from "./dom.js";
import { runsOf, within } from "./marks.js";
import { outline } from "./sound.js";
import { Spectrogram } from "./spectrogram.js";
import { clock, lengthOf, percent, placed, shareOf, ticks } from "./times.js";

const [MOST_COLUMNS, MOST_PICTURE_COLUMNS] = [2000, 800];
const [TICK_PX, CROWDED_PX, NAMED_PX] = [70, 6, 32];
const HEADROOM = 1.5;

export const waveform = (extremes, fullScale) =>
  svg(
    "svg",
    { class: "wave", viewBox: `0 -100 ${extremes.lows.length} 200`, preserveAspectRatio: "none", "aria-hidden": true },
    svg("path", { d: outline(extremes, fullScale) }),
  );

export const swatch = (type) => h("i.swatch", { "data-kind": type });

/** Marks that would be too close to tell apart are drawn as a band. */
export function drawnMarks(marks, view, widthPx) {
  const shown = within(marks, view);
  const gapS = (CROWDED_PX * lengthOf(view)) / widthPx;
  return (shown.length * CROWDED_PX > widthPx ? runsOf(shown, gapS) : shown).map((mark) =>
    h(mark.rejected ? ".mark.rejected" : ".mark", { "data-kind": mark.type, style: placed(mark, view) }),
  );
}

/** A stretch of sound as a waveform, lanes of marks and a spectrogram, over one time axis. */
export class Strip {
  #wave = h(".waves");
  #lanes = h(".lanes");
  #canvas = h("canvas");
  #axis = h(".axis");
  #selection = h(".selection");
  #cursor = h(".cursor");
  #spectrograms = new WeakMap();
  #shownLanes = [];

  constructor(bandHz) {
    this.bandHz = bandHz;
    const scale = bandHz.toReversed().map((hz) => h("span", {}, `${hz} Hz`));
    const picture = h(".spectrogram", {}, this.#canvas, scale);
    this.element = h(".strip", { "aria-hidden": true }, this.#wave, this.#lanes, picture, this.#axis, this.#selection, this.#cursor);
  }

  draw(sound, lanes, view, widthPx) {
    const { times, decimals } = ticks(view, widthPx / TICK_PX);
    const at = (timeS) => ({ style: { left: percent(shareOf(timeS, view)) } });
    const columns = Math.min(Math.round(widthPx * devicePixelRatio), MOST_COLUMNS, Math.ceil(lengthOf(view) * sound.rate));
    fill(
      this.#wave,
      times.map((timeS) => h(".rule", at(timeS))),
      lanes.map((lane) => this.#names(lane, view, widthPx)),
      waveform(sound.extremes(view, Math.max(columns, 1)), HEADROOM * sound.level(view)),
    );
    fill(this.#lanes, (this.#shownLanes = lanes).map((lane) => this.#lane(lane, view, widthPx)));
    const labelled = times.filter((timeS) => (1 - shareOf(timeS, view)) * widthPx > TICK_PX / 2);
    fill(this.#axis, labelled.map((timeS) => h("span", at(timeS), clock(timeS, decimals))));
    if (!this.#spectrograms.has(sound)) this.#spectrograms.set(sound, new Spectrogram(sound, this.bandHz));
    this.#spectrograms.get(sound).paint(this.#canvas, view, Math.min(Math.round(widthPx), MOST_PICTURE_COLUMNS));
  }

  /** Where there is room, each mark is also shaded and named behind the waveform. */
  #names(lane, view, widthPx) {
    const shown = within(lane.marks, view).filter((mark) => !mark.rejected);
    if (lane.by || shown.length * NAMED_PX > widthPx) return [];
    const fits = (mark) => !lane.finding || (lengthOf(mark) / lengthOf(view)) * widthPx > 7 * mark.words.length;
    return shown.map((mark) =>
      h(".shade", { "data-kind": mark.type, style: placed(mark, view) }, fits(mark) && h("span", {}, mark.words)),
    );
  }

  #lane({ by, note, kinds, marks }, view, widthPx) {
    const names = [...kinds].sort().map(([type, words]) => h("span", {}, swatch(type), " ", words));
    return h(
      by ? ".lane.given" : ".lane",
      {},
      h(".legend", {}, by && h("bdi", {}, `${by}:`), names, note && h("span", {}, note)),
      h(".track", {}, drawnMarks(marks, view, widthPx)),
    );
  }

  drawPlace(view, selection, cursorS) {
    this.#selection.hidden = !selection || !within([selection], view).length;
    if (selection) Object.assign(this.#selection.style, placed(selection, view));
    this.#cursor.style.left = percent(shareOf(cursorS, view));
  }

  laneAt(clientY) {
    const boxes = [...this.#lanes.children].map((lane) => lane.getBoundingClientRect());
    return this.#shownLanes[boxes.findIndex((box) => box.top <= clientY && clientY < box.bottom)];
  }
}
