import { chooser } from "./chooser.js";
import { headphones } from "./headphones.js";
import { action, api, h, icon, redrawn, segmented } from "./kit.js";
import { advicePanel, organCards } from "./readings.js";
import { scope } from "./scope.js";
import { pageHead, showStages, stopped } from "./stages.js";

const MODES = { heart: "Heart", lung: "Lungs", both: "Both" };
const WIND_S = 5;
const clock = (timeS) => `${Math.floor(timeS / 60)}:${String(Math.floor(timeS % 60)).padStart(2, "0")}`;

function choosing(_, signal) {
  const waiting = h("div", { role: "status" });
  const drawWaiting = redrawn(waiting, (text) => text && h("p.row", {}, h("i.spinner"), text));
  return {
    parts: [pageHead("Listen", h("p.quiet", {}, "Choose what to listen to."), waiting), chooser(signal)],
    draw: (state) => drawWaiting(state.waiting?.text),
  };
}

function transport(kind, ended, paused, recording, inExam) {
  const button = (selector, key, path, body, attributes, ...children) =>
    action(selector, { "data-key": key, run: () => api(`listen/${path}`, body), ...attributes }, children);
  const wind = (key, by_s) => button(".icon", key, "seek", { by_s }, { "aria-label": `${key === "back" ? "Back" : "Forward"} ${WIND_S} seconds` }, icon(key));
  const pause = button(".icon", "pause", "pause", {}, { "aria-label": paused ? "Play" : "Pause" }, icon(paused ? "play" : "pause"));
  if (inExam) return h("a.button.primary", { href: "#/examine" }, "Back to the examination");
  if (ended) return button("", "pause", "again", {}, {}, icon("redo"), "Play again");
  if (kind === "file") return [wind("back", -WIND_S), pause, wind("next", WIND_S)];
  return [
    button(recording ? ".danger" : "", "record", "record", { on: !recording }, {}, icon(recording ? "stop" : "record"), recording ? "Stop recording" : "Record"),
    kind === "simulated" && pause,
  ];
}

function listening({ input }, signal) {
  const [advice, organs, ears] = [advicePanel(), organCards(), headphones()];
  const [modes, buttons, time] = [h("div"), h(".row"), h("span")];
  const drawModes = redrawn(modes, (chosen) => chosen && segmented("Listen to", MODES, chosen, (mode) => api("listen/mode", { mode })));
  const drawButtons = redrawn(buttons, transport);
  const change = action(".link", { run: () => api("listen/close", {}) }, "Change");
  const about = h("p.quiet", {}, h("bdi", {}, input.name), time, " ", change);

  function draw(state) {
    const { input, view, recording } = state;
    drawModes(view.exam || input.ended ? null : state.mode);
    drawButtons(input.kind, input.ended, state.paused, recording, Boolean(view.exam));
    change.hidden = Boolean(view.exam);
    time.textContent = recording ? ` · recorded ${clock(view.time_s)}` : input.kind === "file" ? ` · ${clock(view.time_s)}` : "";
    [advice, organs, ears].forEach((part) => part.draw(state));
  }
  return { parts: [pageHead("Listen", about, modes, ears.button, buttons), ears.settings, advice.element, organs.element, scope(signal)], draw };
}

export default function show(screen, _, signal) {
  showStages(screen, signal, ({ lost, input }) =>
    lost ? ["stopped", stopped("Listen")] : input ? [`input ${input.name}`, listening] : ["choosing", choosing],
  );
}
