// The last seconds of sound, as the server has made them ready to draw.
const SPARE_S = 0.5;

const bytesOf = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));

function shiftIn(kept, fresh) {
  const count = Math.min(fresh.length, kept.length);
  kept.copyWithin(0, count);
  kept.set(fresh.subarray(fresh.length - count), kept.length - count);
}

export class Tape {
  marks = [];
  columns = 0;

  constructor({ layout, start_s }) {
    Object.assign(this, layout);
    this.startS = this.endS = start_s;
    this.samples = new Float32Array((this.span_s + SPARE_S) * this.rate);
    this.heat = new Uint8Array(Math.ceil((this.span_s + SPARE_S) / this.column_s) * this.bands);
  }

  add(piece) {
    const [samples, heat] = [new Float32Array(bytesOf(piece.samples).buffer), bytesOf(piece.heat)];
    shiftIn(this.samples, samples);
    shiftIn(this.heat, heat);
    this.columns += heat.length / this.bands;
    this.endS = piece.start_s + samples.length / this.rate;
    this.marks = [...this.marks, ...piece.marks].filter((mark) => mark.end_s > this.endS - this.span_s - SPARE_S);
  }
}
