import { clamp, lengthOf } from "./times.js";

const [SIZE, WINDOW] = [256, 160];
const [RANGE_DB, FLOOR_FRAMES, FINEST_S] = [40, 200, 0.003];
const GOLDEN = (Math.sqrt(5) - 1) / 2;
// Dark to bright, so that it also reads in grey.
const HEAT = [[0, 0, 8], [60, 20, 110], [170, 45, 110], [245, 125, 40], [252, 245, 170]];

const table = (length, valueAt) => Float64Array.from({ length }, (_, index) => valueAt(index));
const HANN = table(WINDOW, (index) => Math.sin((Math.PI * (index + 0.5)) / WINDOW) ** 2);
const COSINES = table(SIZE / 2, (index) => Math.cos((2 * Math.PI * index) / SIZE));
const SINES = table(SIZE / 2, (index) => -Math.sin((2 * Math.PI * index) / SIZE));
const REVERSED = Uint8Array.from(table(SIZE, (index) => parseInt([...index.toString(2).padStart(8, "0")].reverse().join(""), 2)));
export const PIXELS = new Uint32Array(Uint8Array.from(Array.from({ length: 256 }, (_, index) => heatPixel(index / 256)).flat()).buffer);
const [real, imaginary] = [new Float64Array(SIZE), new Float64Array(SIZE)];

function heatPixel(share) {
  const place = share * (HEAT.length - 1);
  const [below, above] = HEAT.slice(Math.floor(place));
  return [...below.map((value, channel) => value + (above[channel] - value) * (place % 1)), 255];
}

/** The FFT, in place, of values that are in bit-reversed order. */
function transform() {
  for (let half = 1; half < SIZE; half *= 2) {
    for (let offset = 0; offset < half; offset++) {
      const cosine = COSINES[(offset * SIZE) / (2 * half)];
      const sine = SINES[(offset * SIZE) / (2 * half)];
      for (let one = offset, other = offset + half; one < SIZE; one += 2 * half, other += 2 * half) {
        const x = real[other] * cosine - imaginary[other] * sine;
        const y = real[other] * sine + imaginary[other] * cosine;
        real[other] = real[one] - x;
        imaginary[other] = imaginary[one] - y;
        real[one] += x;
        imaginary[one] += y;
      }
    }
  }
}

/** Fills `levels` from two frames, one in each half of a column. They share one FFT, as its real and imaginary part. */
function measure(samples, column, step, firstBin, levels) {
  // Frames at even steps could keep time with the heart, and then miss its murmur in column after column.
  const scatter = step > 2 * WINDOW ? ((column * GOLDEN) % 1) - 0.5 : 0;
  const early = Math.round((column + 0.25 + scatter / 2) * step - WINDOW / 2);
  const late = Math.round((column + 0.75 - scatter / 2) * step - WINDOW / 2);
  real.fill(0);
  imaginary.fill(0);
  for (let index = 0; index < WINDOW; index++) {
    real[REVERSED[index]] = HANN[index] * (samples[early + index] ?? 0);
    imaginary[REVERSED[index]] = HANN[index] * (samples[late + index] ?? 0);
  }
  transform();
  for (let row = 0, bin = firstBin; row < levels.length; row++, bin++) {
    const power = real[bin] ** 2 + imaginary[bin] ** 2 + real[SIZE - bin] ** 2 + imaginary[SIZE - bin] ** 2;
    levels[row] = 10 * Math.log10(power);
  }
  return levels;
}

export class Spectrogram {
  constructor(sound, bandHz) {
    const [first, last] = bandHz.map((hz) => Math.round((hz * SIZE) / sound.rate));
    Object.assign(this, { sound, firstBin: first, rows: last - first + 1 });
    this.floorDb = this.#floor();
  }

  /** What is drawn as black. Most of the spectrum's slope is taken out, or faint high sounds would not show. */
  #floor() {
    const { sound, firstBin, rows } = this;
    const step = sound.samples.length / FLOOR_FRAMES;
    const frames = Array.from({ length: FLOOR_FRAMES }, (_, frame) =>
      measure(sound.samples, frame, step, firstBin, new Float32Array(rows)),
    ).filter((levels) => levels.every(Number.isFinite));
    const quiet = table(rows, (row) => Float32Array.from(frames, (levels) => levels[row]).sort()[Math.floor(0.3 * frames.length)] ?? 0);
    const mean = quiet.reduce((sum, level) => sum + level) / rows;
    return quiet.map((level) => 0.8 * level + 0.2 * mean);
  }

  paint(canvas, view, mostColumns) {
    const { sound, firstBin, rows, floorDb } = this;
    const columns = clamp(Math.round(lengthOf(view) / FINEST_S), 1, mostColumns);
    const step = (lengthOf(view) * sound.rate) / columns;
    const first = Math.round(((view.startS - sound.startS) * sound.rate) / step);
    const image = new ImageData(columns, rows);
    const [pixels, levels] = [new Uint32Array(image.data.buffer), new Float32Array(rows)];
    for (let column = 0; column < columns; column++) {
      measure(sound.samples, first + column, step, firstBin, levels);
      for (let row = 0; row < rows; row++) {
        const shade = clamp((256 * (levels[row] - floorDb[row])) / RANGE_DB, 0, 255);
        pixels[(rows - 1 - row) * columns + column] = PIXELS[shade | 0];
      }
    }
    Object.assign(canvas, { width: columns, height: rows }).getContext("2d").putImageData(image, 0, 0);
  }
}
