import { action, api, dialog, field, h, icon, redrawn, segmented } from "./kit.js";

const FILTERS = { bell: "Bell", diaphragm: "Diaphragm", wide: "Wide" };
const optionsOf = (names) => names.map((value) => h("option", { value }, value));

/** The button that switches them on, and the row of settings that shows while they are. */
export function headphones() {
  const output = h("select", { "aria-label": "Output", onchange: () => play(output.value) });
  const play = (name) => api("listen/headphones", { output: name });
  async function ask(refusal) {
    const names = await api("listen/outputs");
    if (names.length === 0) throw refusal;
    const body = field("Play to", h("select", { name: "name" }, optionsOf(names)), refusal.message);
    await dialog({ title: "Choose the headphones", body, confirm: "Play", submit: ({ name }) => play(name) });
  }
  const button = action("", { run: () => (button.ariaPressed === "true" ? play(null) : play(output.value).catch(ask)) }, icon("headphones"), "Headphones");
  const [filters, volume] = [h("div"), h("output", { "aria-label": "Volume" })];
  const turn = (label, name, steps) => h("button.icon", { "aria-label": label, onclick: () => api("listen/volume", { steps }) }, icon(name));
  const settings = h("section.card.row.headphones", { "aria-label": "Headphones" }, filters, h(".row", {}, turn("Quieter", "minus", -1), volume, turn("Louder", "plus", 1)), output);
  const drawOutputs = redrawn(output, (names) => [h("option", { value: "" }, "Usual output"), optionsOf(names)]);
  const drawFilter = redrawn(filters, (chosen) => segmented("Filter", FILTERS, chosen, (name) => api("listen/filter", { name })));
  drawOutputs([]);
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
