// Choosing what to listen to. Nothing opens until it is clicked: an input may be the room's microphone.
import { action, api, dialog, field, fill, h, icon, redrawn, request } from "./kit.js";

const LOOK_AGAIN_MS = 3000;
const options = (pairs) => pairs.map(([value, text]) => h("option", { value }, text));
const heading = (iconName, title, text) => h("header", {}, icon(iconName), h("div", {}, h("h2", {}, title), h("p.quiet", {}, text)));

function checkRow({ passed, title, finding, cure }) {
  const badge = passed ? h("span.badge", {}, "OK") : h("span.badge.unsure", {}, "Problem");
  return h("li", {}, badge, h("div", {}, h("strong", {}, title), finding && h("p", {}, finding), cure && h("p.quiet", {}, cure)));
}

async function check(choice, open) {
  const body = h(".stack", { "aria-live": "polite" }, h("p", {}, "Hold the chestpiece on a chest. This takes a few seconds."), h("progress", { "aria-label": "Checking" }));
  const checking = api("listen/check", choice).then(
    (checks) => fill(body, h("ul.checks", {}, checks.map(checkRow))),
    (error) => fill(body, h("p.notice.problem", {}, error.message)),
  );
  await dialog({ title: `Check ${choice.device}`, body, cancel: "Close", confirm: "Use it", submit: () => checking.then(open) });
}

function deviceRow(device, profile, open) {
  const numbers = Array.from({ length: Math.min(device.channels, 8) }, (_, index) => [index + 1, `Channel ${index + 1}`]);
  const channel = h("select", { "aria-label": `Channel of ${device.name}` }, options([["", "Any channel"], ...numbers]));
  const choice = () => ({ device: device.name, channel: Number(channel.value) || null, profile: profile.value || null });
  const use = () => open("device", choice());
  return h(
    "li",
    {},
    h(
      ".grow",
      {},
      h("strong", {}, device.name),
      device.last && h("p.quiet", {}, "Used last time"),
      device.system && h("p.quiet", {}, "Follows the system’s choice, so it may be the room’s microphone"),
    ),
    h(
      ".row",
      {},
      device.channels > 1 && channel,
      action("", { run: () => check(choice(), use), "aria-label": `Check ${device.name}` }, "Check"),
      action(device.last ? ".primary" : "", { run: use, "aria-label": `Use ${device.name}` }, "Use"),
    ),
  );
}

function chooseBoard({ ports, baud, formats }, open) {
  const number = (name, value) => h("input", { name, value, type: "number", min: 1, required: true });
  const listed = h("datalist", { id: "ports" }, options(ports.map((port) => [port.path, port.description])));
  return dialog({
    title: "A board on a serial port",
    body: [
      field("Port", h("input", { name: "port", list: "ports", required: true, value: ports[0]?.path }), "Such as COM3 or /dev/ttyUSB0."),
      listed,
      field("Baud rate", number("baud", baud)),
      field("Samples a second", number("rate"), "The board cannot say, and a wrong rate gives wrong results."),
      field("Format", h("select", { name: "form", required: true }, options([["", "Choose…"], ...formats.map((name) => [name, name])])), "“text” is one number on each line."),
    ],
    confirm: "Use it",
    submit: (values) => open("board", { ...values, baud: Number(values.baud), rate: Number(values.rate) }),
  });
}

/** `profile` outlasts each redrawing, so that plugging something in keeps the choice. */
function stethoscopes(found, profile, open) {
  const { devices, problem, ports, profiles } = found;
  const chosen = profile.value;
  fill(profile, options([["", "Recognise it by name"], ...profiles.map((name) => [name, name])]));
  profile.value = profiles.includes(chosen) ? chosen : "";
  return [
    devices.length > 0
      ? h("ul.inputs", {}, devices.map((device) => deviceRow(device, profile, open)))
      : h("p.notice", {}, icon("plug"), problem || "No audio input was found. Plug the stethoscope in, and it will appear here."),
    devices.length > 0 && field("Kind of stethoscope", profile, "Choose it if the input is named after an adapter. “Check” then gives its set-up advice."),
    h(".row", {}, h("button", { type: "button", onclick: () => chooseBoard(found, open) }, "Board on a serial port…"), ports.length > 0 && h("span.quiet", {}, ports.map((port) => port.path).join(", "))),
  ];
}

function fileCard() {
  const input = h("input", { type: "file", hidden: true });
  input.onchange = async () => {
    const [file] = input.files;
    input.value = "";
    await request("listen/open/file", file, { headers: { "x-name": encodeURIComponent(file.name) } });
  };
  const button = h("button", { onclick: () => input.click() }, icon("upload"), "Choose a file…");
  return h("section.card.stack", {}, heading("file", "A recording", "WAV, FLAC, MP3, M4A and others, up to 1 GB. It is played as if live, and not kept."), h(".row", {}, button, input));
}

/** `only` is "stethoscope" or "simulated", for an examination that was begun with one. */
export function chooser(signal, { files = true, only = null, opened = () => {} } = {}) {
  const open = (kind, choice) => api(`listen/open/${kind}`, choice).then(opened);
  const [devices, patients] = [h(".stack", {}, h("p.quiet", {}, "Looking…")), h(".row")];
  const profile = h("select");
  const drawDevices = redrawn(devices, (found) => stethoscopes(found, profile, open));
  const drawPatients = redrawn(patients, (simulated) =>
    Object.entries(simulated).map(([patient, words]) => action("", { run: () => open("simulated", { patient }) }, words)),
  );
  async function look() {
    if (signal.aborted) return;
    const found = await api("listen/inputs", undefined, { signal });
    drawDevices(found);
    drawPatients(found.simulated);
    setTimeout(look, LOOK_AGAIN_MS);
  }
  look();
  return h(
    ".chooser",
    {},
    only !== "simulated" && h("section.card.stack.real", {}, heading("examine", "Your stethoscope", "Choose the input that it is plugged into. “Check” tests the set-up."), devices),
    only !== "stethoscope" && h("section.card.stack", {}, heading("patients", "A simulated patient", "For practice. The sound is made by the computer, and never mixes with real records."), patients),
    files && fileCard(),
  );
}
