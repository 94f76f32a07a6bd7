// What every screen is built from.
import { fill, h, svg } from "../../viewer/dom.js";
import { ICONS } from "./icons.js";

export { fill, h, svg };

const TOAST_MS = 7000;
const GONE = "stetho is not running. Start it again with “stetho app”.";

export const icon = (name) =>
  svg("svg", { class: "glyph", viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: ICONS[name] }));

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const sentence = (text) => capitalised(text).replace(/[^.!?]$/, "$&.");

/** A body is POSTed: a Blob as it is, anything else as JSON. A refusal is thrown, with its reason. */
export async function request(path, body, options = {}) {
  const sent = body === undefined ? {} : { method: "POST", body: body instanceof Blob ? body : JSON.stringify(body) };
  const response = await fetch(`api/${path}`, { ...sent, ...options }).catch((error) => {
    throw error.name === "AbortError" ? error : new Error(GONE);
  });
  if (!response.ok) throw new Error(sentence((await response.json().catch(() => ({ error: GONE }))).error));
  return response;
}

export const api = async (...given) => (await request(...given)).json();

export async function download(path, body, name) {
  const href = URL.createObjectURL(await (await request(path, body)).blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function go(...path) {
  location.hash = `#/${path.join("/")}`;
}

/** A passing message, perhaps with an action: { label, run }. A problem stays until it is dismissed. */
export function toast(text, { problem = false, action } = {}) {
  const shelf = document.getElementById("toasts");
  const dismiss = () => note.remove();
  const note = h(
    problem ? ".toast.problem" : ".toast",
    { role: problem ? "alert" : null },
    icon(problem ? "alert" : "info"),
    h("span", {}, text),
    action && h("button", { onclick: () => (dismiss(), action.run()) }, action.label),
    h("button.plain.icon", { "aria-label": "Dismiss", onclick: dismiss }, icon("close")),
  );
  fill(shelf, [...shelf.children].filter((other) => other.textContent !== note.textContent).slice(-2), note);
  if (!problem) setTimeout(dismiss, action ? 2 * TOAST_MS : TOAST_MS);
}

export const field = (label, control, hint) =>
  h("label.field", {}, h("span", {}, label), control, hint && h("small", {}, hint));

/** One choice of a few, side by side. `options` maps each value to its label. */
export function segmented(label, options, value, choose) {
  const name = crypto.randomUUID();
  const option = ([key, text]) =>
    h("label", {}, h("input", { type: "radio", name, value: key, "data-key": key, checked: key === value, onchange: () => choose(key) }), text);
  return h(".segmented", { role: "radiogroup", "aria-label": label }, Object.entries(options).map(option));
}

export const empty = (iconName, title, text, ...actions) =>
  h(".empty", {}, icon(iconName), h("h2", {}, title), h("p", {}, text), actions.length > 0 && h(".row", {}, actions));

/** A modal form. `submit` gets its named fields; what it throws is shown in the form, which stays open.
 * Resolves to whether it was submitted. */
export function dialog({ title, body, confirm = "Save", cancel = "Cancel", danger = false, submit = () => {} }) {
  const problem = h("p.notice.problem", { role: "alert", hidden: true });
  const button = confirm && h(danger ? "button.danger" : "button.primary", {}, confirm);
  async function onsubmit(event) {
    event.preventDefault();
    const values = Object.fromEntries(new FormData(event.target));
    button.disabled = true;
    try {
      await submit(values);
      box.close("done");
    } catch (error) {
      fill(problem, error.message).hidden = button.disabled = false;
    }
  }
  const actions = h(".row.end", {}, h("button", { type: "button", onclick: () => box.close() }, cancel), button);
  const form = h("form.stack", { onsubmit, autocomplete: "off" }, h("h2", {}, title), body, problem, actions);
  const box = h("dialog", { "aria-label": title }, form);
  document.body.append(box);
  box.showModal();
  return new Promise((resolve) => {
    box.addEventListener("close", () => (box.remove(), resolve(box.returnValue === "done")));
  });
}

/** A function that refills the element when its arguments change. Focus stays on the control with the same data-key. */
export function redrawn(element, build) {
  let drawn;
  return (...data) => {
    if (drawn === (drawn = JSON.stringify(data))) return;
    const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
    fill(element, build(...data));
    if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
  };
}

/** A button that waits for its own work, so that a double click does it once. */
export function action(selector, attributes, ...children) {
  const { run, ...others } = attributes;
  async function onclick(event) {
    if (button.ariaBusy || event.detail > 1) return;
    button.ariaBusy = true;
    try {
      await run();
    } finally {
      button.ariaBusy = null;
    }
  }
  const button = h(`button${selector}`, { type: "button", onclick, ...others }, ...children);
  return button;
}
