import { clamp, lengthOf, middleOf } from "./times.js";

const BLOCK = 64;
const LEVEL_OVER_S = 15; // several beats, so that a pause is never magnified until it looks like a sound
const [PEAK_EVERY_S, MOST_CUT_OFF] = [1.5, 6];

/** One unbroken stretch of a recording. */
export class Sound {
  constructor(samples, rate, startS) {
    Object.assign(this, { samples, rate, startS, endS: startS + samples.length / rate });
    const blocks = Math.ceil(samples.length / BLOCK);
    this.blocks = extremesOf({ lows: samples, highs: samples }, 0, BLOCK, blocks);
  }

  indexAt(timeS) {
    return clamp(Math.round((timeS - this.startS) * this.rate), 0, this.samples.length);
  }

  /** The lowest and highest sample in each column. A long span is read from the blocks, and so costs no more. */
  extremes(span, columns) {
    const [first, step] = [(span.startS - this.startS) * this.rate, (lengthOf(span) * this.rate) / columns];
    const snapped = Math.round(first / step) * step; // or peaks would flicker between columns as the view moves
    return step < 2 * BLOCK
      ? extremesOf({ lows: this.samples, highs: this.samples }, snapped, step, columns)
      : extremesOf(this.blocks, snapped / BLOCK, step / BLOCK, columns);
  }

  /** How far the loud sounds around `span` swing. A knock or two do not count. */
  level(span) {
    const lengthS = Math.min(Math.max(lengthOf(span), LEVEL_OVER_S), lengthOf(this));
    const startS = clamp(middleOf(span) - lengthS / 2, this.startS, this.endS - lengthS);
    const { lows, highs } = this.extremes({ startS, endS: startS + lengthS }, clamp(Math.round(lengthS / PEAK_EVERY_S), 1, 60));
    const peaks = highs.map((high, column) => Math.max(high, -lows[column])).sort();
    return Math.max(peaks[peaks.length >> 1], peaks.at(-1) / MOST_CUT_OFF, 1);
  }
}

function extremesOf(source, first, step, columns) {
  const [lows, highs] = [new Float32Array(columns), new Float32Array(columns)];
  const { lows: allLows, highs: allHighs } = source;
  for (let column = 0; column < columns; column++) {
    const start = Math.floor(first + column * step);
    const end = Math.min(Math.max(Math.floor(first + (column + 1) * step), start + 1), allLows.length);
    if (start < 0 || start >= end) continue;
    let low = allLows[start];
    let high = allHighs[start];
    for (let index = start + 1; index < end; index++) {
      if (allLows[index] < low) low = allLows[index];
      if (allHighs[index] > high) high = allHighs[index];
    }
    lows[column] = low;
    highs[column] = high;
  }
  return { lows, highs };
}

/** An SVG path, one unit to a column and from -100 to 100, along the highs and back along the lows. */
export function outline({ lows, highs }, fullScale) {
  const point = (value, column) => `${column + 0.5},${clamp((-100 * value) / fullScale, -100, 100).toFixed(1)}`;
  return `M${Array.from(highs, point).join(" ")} ${Array.from(lows, point).reverse().join(" ")}Z`;
}
