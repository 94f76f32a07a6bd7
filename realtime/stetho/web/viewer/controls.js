// The viewer's buttons and keys, and the line that says what is selected.
import { h, svg } from "./dom.js";
import { clock, lengthOf, spanText } from "./times.js";

const GLYPHS = {
  play: "M7 4.5v15L19 12z",
  pause: "M8 5v14M16 5v14",
  loop: "M4 12v-1a4 4 0 0 1 4-4h11m-3-3 3 3-3 3M20 12v1a4 4 0 0 1-4 4H5m3 3-3-3 3-3",
  previous: "M15 5l-7 7 7 7",
  closer: "M12 5v14M5 12h14",
  further: "M5 12h14",
};
export const SPEEDS = [[1, "1×"], [0.75, "¾×"], [0.5, "½×"], [0.25, "¼×"]];

export const glyph = (name) => svg("svg", { class: "sign", viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: GLYPHS[name] }));
export const glyphButton = (name, label, onclick) => h("button.square", { "aria-label": label, title: label, onclick }, glyph(name));

export function toggle(selector, onToggle, ...children) {
  const onclick = () => {
    button.setAttribute("aria-pressed", !isPressed(button));
    onToggle();
  };
  const button = h(`button${selector}`, { "aria-pressed": false, onclick }, children);
  return button;
}

export const isPressed = (button) => button.getAttribute("aria-pressed") === "true";

const KEY_HELP = [
  ["Space", "Play or pause"],
  ["← →", "The mark before or after"],
  ["Shift ← →", "Move the selection's end, to measure"],
  ["N, P", "The next or previous finding"],
  ["+, −, 0", "Zoom in, out, or to all"],
  ["B", "Zoom to one beat"],
  ["Z", "Zoom to the selection"],
  ["Page Up, Page Down, Home, End", "Move the view"],
  ["L, S", "Loop; the next speed"],
  ["Esc", "Select nothing"],
];

export const help = () =>
  h(
    "details.help",
    {},
    h("summary", {}, "How to use it"),
    h("p", {}, "Drag across the sound to measure; with a finger, press Measure first. Ctrl and the wheel zoom, and so do two fingers. Slower speeds keep the pitch, but can make a sharp sound seem split."),
    h("dl", {}, KEY_HELP.map(([keys, words]) => [h("dt", {}, keys), h("dd", {}, words)])),
  );

export const lengthText = (lengthS) => (lengthS < 2 ? `${Math.round(1000 * lengthS)} ms` : lengthS < 60 ? `${lengthS.toFixed(2)} s` : clock(lengthS));

export function selectionText({ selection, finding, findings }) {
  if (!selection) return h("span.quiet", {}, "Press a mark to hear it. Use headphones: small loudspeakers cannot play sounds this low.");
  const { mark } = selection;
  const lengthS = lengthOf(selection);
  const name = mark && `${mark.words}${mark.rejected ? " (called wrong)" : mark.by && ` (${mark.by[0].toLowerCase()}${mark.by.slice(1)})`}`;
  return [
    h("strong", {}, name ? `${name}, ` : "", lengthText(lengthS)),
    ` · ${spanText(selection, 3)}`,
    !mark && lengthS >= 0.2 && lengthS <= 15 && ` · as a period, ${Math.round(60 / lengthS)} a minute`,
    finding && ` · finding ${findings.indexOf(finding) + 1} of ${findings.length}`,
    finding?.marks.length > 1 && `, with ${finding.marks.length} marks up to ${clock(finding.endS)}`,
  ];
}
