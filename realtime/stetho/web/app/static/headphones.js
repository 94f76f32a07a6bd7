import { action, api, h, icon, redrawn, segmented } from "./kit.js";

const FILTERS = { bell: "Bell", diaphragm: "Diaphragm", wide: "Wide" };

/** The button that switches them on, and the row of settings that shows while they are. */
export function headphones() {
  const output = h("select", { "aria-label": "Output", onchange: () => play(output.value) });
  const play = (name) => api("listen/headphones", { output: name });
  const button = action("", { run: () => play(button.ariaPressed === "true" ? null : output.value) }, icon("headphones"), "Headphones");
  const [filters, volume] = [h("div"), h("output", { "aria-label": "Volume" })];
  const turn = (label, name, steps) => h("button.icon", { "aria-label": label, onclick: () => api("listen/volume", { steps }) }, icon(name));
  const settings = h("section.card.row.headphones", { "aria-label": "Headphones" }, filters, h(".row", {}, turn("Quieter", "minus", -1), volume, turn("Louder", "plus", 1)), output);
  const drawOutputs = redrawn(output, (names) => [h("option", { value: "" }, "Usual output"), names.map((name) => h("option", {}, name))]);
  const drawFilter = redrawn(filters, (chosen) => segmented("Filter", FILTERS, chosen, (name) => api("listen/filter", { name })));
  settings.hidden = true;

  function draw({ headphones: playing, input }) {
    if (playing && settings.hidden) api("listen/outputs").then(drawOutputs);
    button.ariaPressed = Boolean(playing && !input.ended);
    button.disabled = input.ended;
    settings.hidden = !playing || input.ended;
    if (!playing) return;
    drawFilter(playing.filter);
    volume.textContent = `${playing.volume_db > 0 ? "+" : ""}${playing.volume_db} dB`;
  }
  return { button, settings, draw };
}
