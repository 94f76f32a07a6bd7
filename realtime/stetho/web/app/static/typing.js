// A note, or the reason for setting a take aside. No take starts while either is typed.
import { follow } from "./feed.js";
import { api, dialog, field, h } from "./kit.js";

const [LONGEST, STATE_LAG_MS] = [1000, 1000];
let sending = Promise.resolve();
let unsent = 0;

/** The draft that an earlier page left, or another tab is typing: [site, text]. */
export const othersDraft = (exam) => (unsent === 0 ? exam.draft : null);

/** Orders go one at a time, so that a late draft cannot undo what came after it. */
function send(path, body) {
  unsent++;
  sending = sending.catch(() => {}).then(() => api(`examine/${path}`, body()));
  return sending.finally(() => setTimeout(() => unsent--, STATE_LAG_MS));
}

/** A note is stored as it is typed, so that no reload or crash loses it. */
async function type(exam, site, signal, { control, isNote, command, values, ...form }) {
  const { key } = exam;
  const typing = new AbortController();
  let [isQueued, isOver, isOthers] = [false, false, isNote && Boolean(othersDraft(exam))];

  function draft() {
    if (isQueued) return;
    [isQueued, isOthers] = [true, false];
    const body = () => ((isQueued = false), { key, site, text: isNote ? control.value : "" });
    send("draft", body).catch(() => {}); // the banner says why
  }
  const submit = () => send(command, () => ({ key, site, ...values() }));
  if (isNote) control.oninput = draft;
  if (!isOthers) draft();
  const closed = dialog({ ...form, title: `${form.title} ${exam.sites[site].name}`, submit });
  follow(({ lost, view }) => {
    isOver = !lost && (view?.exam?.key !== key || (isOthers && !view.exam.draft));
    if (isOver) typing.abort(), control.closest("dialog").close();
  }, typing.signal);
  const isDone = await closed;
  typing.abort();
  if (!isDone && !isOver) await (isNote && signal.aborted ? submit() : send("draft", () => ({ key, site, text: null })));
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
