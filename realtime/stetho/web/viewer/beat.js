import { fill, h } from "./dom.js";
import { waveform } from "./strip.js";
import { middleOf, percent, spanText, ticks } from "./times.js";
import { nearest } from "./marks.js";

/** The averaged beat of the stretch that is in view. A murmur fills the space between S1 and S2, or after S2. */
export class AveragedBeat {
  element = h("figure.beat", { hidden: true });
  #shown;

  constructor(beats) {
    this.beats = beats.map((beat) => ({ ...beat, startS: beat.start_s, endS: beat.end_s }));
  }

  draw(view) {
    const beat = nearest(this.beats, middleOf(view), (view.endS - view.startS) / 2);
    if (beat === this.#shown) return;
    this.#shown = beat;
    this.element.hidden = !beat;
    if (!beat) return;
    const { envelope, lead_s: leadS, length_s: lengthS, s1_share: s1Share, s2_share: s2Share } = beat;
    const at = (share) => ({ style: { left: percent(share) } });
    const fromS1 = ticks({ startS: 0, endS: 0.92 * lengthS - leadS }, 5).times;
    const shareAt = (timeS) => (leadS + timeS) / lengthS;
    const names = { S1: s1Share, systole: (s1Share + s2Share) / 2, S2: s2Share, diastole: (s2Share + 1) / 2 };
    fill(
      this.element,
      h(
        "",
        { role: "img", "aria-label": `Averaged beat. S2 comes ${Math.round(1000 * (s2Share - s1Share) * lengthS)} ms after S1.` },
        h(".phases", {}, Object.entries(names).map(([name, share]) => h(name.length > 2 ? "span.phase" : "b", at(share), name))),
        h(".waves", {}, fromS1.map((timeS) => h(".rule", at(shareAt(timeS)))), waveform({ lows: envelope.map((high) => -high), highs: envelope }, 105)),
        h(".axis", {}, fromS1.map((timeS) => h("span", at(shareAt(timeS)), timeS ? Math.round(1000 * timeS) : "0 ms"))),
      ),
      h("figcaption.quiet", {}, `Average of ${beat.count} beats, ${spanText(beat)}`),
    );
  }
}
