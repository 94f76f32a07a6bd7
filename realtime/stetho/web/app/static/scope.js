// The scrolling waveform, marks and spectrogram.
import { PIXELS } from "../../viewer/spectrogram.js";
import { answer, feed } from "./feed.js";
import { fill, h } from "./kit.js";

const MOST_LAG_S = 0.025; // sound comes in blocks, and trailing it by a little makes the motion even
const [HEADROOM, QUIETEST, SETTLING] = [1.2, 0.004, 0.04];
const LETTER_PX = 7;

class Wave {
  canvas = h("canvas.wave");
  #fullScale = 0;

  /** Columns are fixed in the sound's time, so that the picture scrolls without shimmering. */
  draw(tape, nowS, colour) {
    const { width, height } = this.canvas;
    const pen = this.canvas.getContext("2d");
    const step = (tape.span_s * tape.rate) / width;
    const firstColumn = Math.floor((nowS * tape.rate) / step) - width;
    const firstSample = Math.round(tape.endS * tape.rate) - tape.samples.length;
    const [gain, stroke, peaks] = [height / 2 / (this.#fullScale || 1), 1.25 * devicePixelRatio, []];
    pen.clearRect(0, 0, width, height);
    pen.fillStyle = colour;
    for (let x = 0; x < width; x++) {
      const from = Math.floor((firstColumn + x) * step) - firstSample;
      const to = Math.min(Math.floor((firstColumn + x + 1) * step) - firstSample, tape.samples.length - 1);
      let [low, high] = [Infinity, -Infinity];
      for (let index = Math.max(from, 0); index <= to; index++) {
        low = Math.min(low, tape.samples[index]);
        high = Math.max(high, tape.samples[index]);
      }
      pen.fillRect(x, (height - stroke) / 2 - high * gain, 1, (high - low) * gain + stroke);
      if (high > low) peaks.push(Math.max(high, -low));
    }
    // The very loudest are left out, or one knock would flatten the picture for seconds.
    const loud = Float32Array.from(peaks).sort()[Math.floor(0.995 * peaks.length)] ?? 0;
    const wanted = Math.max(HEADROOM * loud, QUIETEST);
    this.#fullScale += (wanted - this.#fullScale) * (wanted > 2 * this.#fullScale ? 0.5 : SETTLING);
  }
}

class Heat {
  canvas = h("canvas");
  #image;

  draw(tape, nowS) {
    const { bands, heat } = tape;
    const width = Math.round(tape.span_s / tape.column_s) + 1;
    if (!this.#image) this.#image = new ImageData((this.canvas.width = width), (this.canvas.height = bands));
    const pixels = new Uint32Array(this.#image.data.buffer);
    const [place, kept] = [(nowS - tape.startS) / tape.column_s, heat.length / bands];
    for (let x = 0; x < width; x++) {
      const column = Math.min(Math.floor(place) - width + 1 + x - tape.columns + kept, kept - 1);
      for (let band = 0; band < bands; band++) pixels[(bands - 1 - band) * width + x] = PIXELS[heat[column * bands + band] ?? 0];
    }
    this.canvas.getContext("2d").putImageData(this.#image, 0, 0);
    this.canvas.style.width = `${(100 * width) / (width - 1)}%`;
    this.canvas.style.translate = `${(-100 * (place % 1)) / width}%`;
  }
}

class Marks {
  element = h(".marks");
  #drawn = new Map();

  draw(tape, nowS, widthPx) {
    const pxPerS = widthPx / tape.span_s;
    for (const [mark, element] of this.#drawn) {
      if (!tape.marks.includes(mark)) this.#drawn.delete(mark), element.remove();
    }
    for (const mark of tape.marks) {
      if (!this.#drawn.has(mark)) {
        const [words, lengthS] = [tape.kinds[mark.type], mark.end_s - mark.start_s];
        const fits = words.length <= 2 || lengthS * pxPerS > LETTER_PX * words.length;
        const style = { width: `${(100 * lengthS) / tape.span_s}%` };
        this.#drawn.set(mark, this.element.appendChild(h(words.length <= 2 ? ".mark" : ".mark.named", { "data-kind": mark.type, style }, fits && words)));
      }
      this.#drawn.get(mark).style.translate = `${Math.round(widthPx + (mark.start_s - nowS) * pxPerS)}px`;
    }
  }
}

/** For the benchmark: tells the server which blocks have reached the screen. */
class Timer {
  #coming = null;
  #drawn = [];

  expect(endS, capturedAt) {
    (this.#coming ??= []).push({ endS, capturedAt });
  }

  /** What was drawn in the last frame is on the screen by now. */
  drawn(nowS) {
    if (!this.#coming) return;
    answer(this.#drawn.flatMap((block) => block.capturedAt), 1);
    this.#drawn = this.#coming.filter((block) => block.endS <= nowS);
    this.#coming.splice(0, this.#drawn.length);
  }
}

export function scope(signal) {
  const [wave, heat, marks] = [new Wave(), new Heat(), new Marks()];
  const [legend, band] = [h(".scope-legend.quiet"), h(".band")];
  const picture = h(
    ".scope-picture",
    { role: "img", "aria-label": "The last seconds of sound, as a waveform and a spectrogram" },
    h(".waves", {}, marks.element, wave.canvas),
    h(".heat", {}, heat.canvas, band),
  );
  let [tape, nowS, lastMs, widthPx, colour, stillFrames] = [null, 0, 0, 0, "", 0];
  const timer = new Timer();

  function restyle() {
    const box = wave.canvas.getBoundingClientRect();
    [widthPx, colour, stillFrames] = [box.width, getComputedStyle(wave.canvas).color, 0];
    wave.canvas.width = Math.round(box.width * devicePixelRatio);
    wave.canvas.height = Math.round(box.height * devicePixelRatio);
    if (tape && widthPx) wave.draw(tape, nowS, colour);
  }

  function begin() {
    [tape, nowS] = [feed.tape, feed.tape.endS];
    const kinds = Object.entries(tape.kinds).map(([kind, words]) => h("span", {}, h("i.swatch", { "data-kind": kind }), " ", words));
    fill(legend, kinds, h("span.span", {}, `Last ${tape.span_s} seconds`));
    fill(band, tape.band_hz.toReversed().map((hz) => h("span", {}, `${hz} Hz`)));
  }

  function frame(timeMs) {
    if (signal.aborted) return;
    requestAnimationFrame(frame);
    const passedS = (timeMs - lastMs) / 1000;
    lastMs = timeMs;
    if (!feed.tape || !widthPx) return;
    if (tape !== feed.tape) begin();
    if (stillFrames++ > 60) return;
    nowS = Math.min(tape.endS, Math.max(nowS + passedS, tape.endS - MOST_LAG_S));
    wave.draw(tape, nowS, colour);
    heat.draw(tape, nowS);
    marks.draw(tape, nowS, widthPx);
    timer.drawn(nowS);
  }

  feed.onSound = (sound) => {
    stillFrames = 0;
    if (sound.captured_at) timer.expect(feed.tape.endS, sound.captured_at);
  };
  const resizing = new ResizeObserver(restyle);
  resizing.observe(wave.canvas);
  addEventListener("themechange", restyle, { signal });
  signal.addEventListener("abort", () => (resizing.disconnect(), (feed.onSound = null)));
  requestAnimationFrame(frame);
  return h("section.card.scope", { "aria-label": "Sound" }, picture, legend);
}
