import { h } from "./dom.js";
import { lengthOf } from "./times.js";

export const WAV_HEADER_BYTES = 44;
const [FADE_S, TAIL_S] = [0.004, 0.15];
const SHORTEST_LOOP_S = 30; // a browser pauses as it starts again, so a short loop is written out many times
let playing;

/** The browser plays a WAV of just the span. That ends on the very sample, and slows down with the pitch kept. */
export class Player {
  element = h("audio");
  #header;
  #span;
  #loops;

  /** `wav` is any WAV of the sound's format. `follow` is told the time on each frame, and once more at the end. */
  constructor(wav, follow) {
    this.#header = new DataView(wav.slice(0, WAV_HEADER_BYTES));
    let frame;
    const tell = () => {
      cancelAnimationFrame(frame);
      follow(this.#timeS());
      if (this.isPlaying) frame = requestAnimationFrame(tell);
    };
    this.element.onplay = this.element.onpause = tell;
  }

  get isPlaying() {
    return !this.element.paused;
  }

  set speed(speed) {
    this.element.defaultPlaybackRate = this.element.playbackRate = speed;
  }

  #timeS() {
    const [{ currentTime }, lengthS] = [this.element, lengthOf(this.#span)];
    return this.#span.startS + (this.#loops ? currentTime % lengthS : Math.min(currentTime, lengthS));
  }

  play(sound, span, loops) {
    const samples = sound.samples.slice(sound.indexAt(span.startS), sound.indexAt(span.endS));
    if (!samples.length) return;
    const fade = Math.min(FADE_S * sound.rate, samples.length >> 1);
    for (let index = 0; index < fade; index++) {
      samples[index] *= index / fade;
      samples[samples.length - 1 - index] *= index / fade;
    }
    const lengthS = samples.length / sound.rate;
    const pieces = loops ? Array(Math.ceil(SHORTEST_LOOP_S / lengthS)).fill(samples) : [samples, new Int16Array(TAIL_S * sound.rate)];
    const bytes = pieces.reduce((sum, piece) => sum + piece.byteLength, 0);
    this.#header.setUint32(4, WAV_HEADER_BYTES - 8 + bytes, true);
    this.#header.setUint32(WAV_HEADER_BYTES - 4, bytes, true);

    if (playing !== this) playing?.pause();
    playing = this;
    [this.#span, this.#loops] = [{ startS: span.startS, endS: span.startS + lengthS }, loops];
    URL.revokeObjectURL(this.element.src);
    this.element.src = URL.createObjectURL(new Blob([this.#header, ...pieces], { type: "audio/wav" }));
    this.element.loop = loops;
    return this.element.play().catch((error) => {
      if (error.name !== "AbortError") throw error; // a pause before it has begun is no fault
    });
  }

  pause() {
    this.element.pause();
  }

  close() {
    this.pause();
    URL.revokeObjectURL(this.element.src);
    if (playing === this) playing = undefined;
  }
}
