// A note, or the reason for setting a take aside. No take starts while either is typed.
import { follow } from "./feed.js";
import { api, dialog, field, h } from "./kit.js";

const LONGEST = 1000;

/** Each keystroke of a note is stored, in order, so that no reload or crash loses it. */
async function type({ key, sites }, site, signal, { control, isNote, command, values, ...form }) {
  let sending = Promise.resolve();
  const send = (path, body) => (sending = sending.catch(() => {}).then(() => api(`examine/${path}`, { key, site, ...body() })));
  const draft = () => send("draft", () => ({ text: isNote ? control.value : "" })).catch(() => {}); // the banner says why
  const typing = new AbortController();
  let [wasSeen, isOver] = [false, false];

  if (isNote) control.oninput = draft;
  draft();
  const closed = dialog({ ...form, title: `${form.title} ${sites[site].name}`, submit: () => send(command, values) });
  follow(({ lost, view }) => {
    const isOpen = view?.exam?.key === key;
    wasSeen ||= Boolean(isOpen && view.exam.draft);
    if (!lost && (!isOpen || (wasSeen && !view.exam.draft))) (isOver = true), control.closest("dialog").close();
  }, typing.signal);
  const isDone = await closed;
  typing.abort();
  if (!isDone && !isOver) await (isNote && signal.aborted ? send(command, values) : send("draft", () => ({ text: null })));
}

/** Leaving the screen keeps what was typed. */
export function typeNote(exam, site, text, signal) {
  const control = h("textarea", { rows: 4, maxlength: LONGEST, value: text });
  control.onkeydown = (event) => {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) event.preventDefault(), control.form.requestSubmit();
  };
  const body = field("Note", control, "It is saved as you type, and shown in the report.");
  return type(exam, site, signal, { title: "A note on", body, control, isNote: true, cancel: "Discard", command: "note", values: () => ({ text: control.value }) });
}

export function setAside(exam, site, take, signal) {
  const control = h("input", { maxlength: LONGEST, required: true, pattern: ".*\\S.*" });
  const body = [h("p", {}, "The take is kept and the report names it, but it no longer counts."), field("Why?", control, "Such as “the child was crying” or “wrong site”.")];
  return type(exam, site, signal, { title: "Set aside this take of", body, control, confirm: "Set aside", command: "set_aside", values: () => ({ take, reason: control.value }) });
}
