import { fill, h } from "./dom.js";
import { drawnMarks, waveform } from "./strip.js";
import { lengthOf, middleOf, placed, spanText } from "./times.js";

const OVERVIEW_COLUMNS = 600;

/** The whole stretch with its findings, and a frame around what is in view. Dragging moves the frame. */
export class Overview {
  #picture = h(".whole");
  #frame = h(".frame");
  #sound;
  #lanes;

  constructor(centreOn) {
    const follow = (event) => {
      const box = this.element.getBoundingClientRect();
      centreOn(this.#sound.startS + ((event.clientX - box.left) / box.width) * lengthOf(this.#sound));
    };
    this.element = h(
      ".overview",
      {
        role: "slider",
        tabindex: 0,
        "aria-label": "The part in view",
        onpointerdown: (event) => (this.element.setPointerCapture(event.pointerId), follow(event)),
        onpointermove: (event) => this.element.hasPointerCapture(event.pointerId) && follow(event),
      },
      this.#picture,
      this.#frame,
    );
  }

  draw(sound, lanes, view) {
    if (sound !== this.#sound || lanes !== this.#lanes) {
      [this.#sound, this.#lanes] = [sound, lanes];
      const tracks = lanes.filter((lane) => lane.finding).map((lane) => h(".track", {}, drawnMarks(lane.marks, sound, OVERVIEW_COLUMNS)));
      fill(this.#picture, waveform(sound.extremes(sound, OVERVIEW_COLUMNS), 1.4 * sound.level(sound)), tracks);
    }
    Object.assign(this.#frame.style, placed(view, sound));
    const values = { min: sound.startS, max: sound.endS, now: middleOf(view), text: spanText(view, 1) };
    for (const [name, value] of Object.entries(values)) this.element.setAttribute(`aria-value${name}`, value);
  }
}
