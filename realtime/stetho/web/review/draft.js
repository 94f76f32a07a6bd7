// The listener's own opinion of one recording. Every change is saved as it is made.
import { api, dialog, field, h, toast } from "../app/static/kit.js";

const TYPING_MS = 400;
const LONGEST_NAME = 80;
const LARGEST_PARTING_BYTES = 30_000; // a browser sends little for a page that is closing

const tidied = (name) => name.trim().replace(/\s+/g, " ");
const sameName = (one, other) => one.normalize("NFKC").toLowerCase() === other.normalize("NFKC").toLowerCase();
const blank = (listener) => ({ listener, verdicts: {}, marks: [], rejected: [], note: "", saved: "" });
const rowOf = (mark) => [mark.type, mark.start_s, mark.end_s];

/** It fires "change" for the opinion, "listener" when another takes over, and "state" for how the saving stands. */
export class Draft extends EventTarget {
  /** The last save of the recording that was left. What is shown next must include it. */
  static parting = Promise.resolve();
  state = "";
  problem = "";
  #timer;
  #saving = Promise.resolve();
  #changes = 0;
  #savedChanges = 0;

  constructor(opinions, path, signal) {
    super();
    Object.assign(this, { opinions, path });
    this.#takeOver(localStorage.listener ?? "");
    const warn = (event) => {
      if (this.#changes === this.#savedChanges) return;
      this.save();
      event.preventDefault();
    };
    addEventListener("beforeunload", warn, { signal });
    signal.addEventListener("abort", async () => {
      if (!(await (Draft.parting = this.save()))) toast(`Your last changes to that opinion were not saved. ${this.problem}`, { problem: true });
    });
  }

  get others() {
    return this.opinions.filter((one) => one !== this.own);
  }

  get ownLane() {
    return `Marked by ${this.own.listener}`;
  }

  givenMarks() {
    return [...this.others, this.own].map((one) => ({
      by: `Marked by ${one.listener}`,
      marks: one.marks.map(rowOf),
      rejected: one.rejected.map(rowOf),
    }));
  }

  #takeOver(listener) {
    this.own = this.opinions.find((one) => sameName(one.listener, listener)) ?? blank(listener);
  }

  /** Resolves to whether a name was given. */
  askWho() {
    const names = h("datalist", { id: "listeners" }, this.opinions.map((one) => h("option", { value: one.listener })));
    const input = h("input", { name: "listener", required: true, maxlength: LONGEST_NAME, list: "listeners" });
    const submit = async ({ listener }) => {
      if (!tidied(listener)) throw new Error("Give your name or initials.");
      if (!(await this.save())) throw new Error(this.problem);
      ({ opinions: this.opinions } = await api(this.path));
      this.#takeOver((localStorage.listener = tidied(listener)));
      for (const type of ["listener", "change"]) this.dispatchEvent(new Event(type));
      this.#setState("");
    };
    const body = [field("Your name or initials", input, "Your opinion is kept under it, beside the model's result."), names];
    return dialog({ title: "Who is listening?", body, confirm: "Continue", submit });
  }

  async change(edit, { typing = false } = {}) {
    if (this.own.listener || (await this.askWho())) {
      edit(this.own);
      this.#changes++;
      this.#setState("Saving…");
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.save(), typing ? TYPING_MS : 0);
    }
    if (!typing) this.dispatchEvent(new Event("change"));
  }

  /** Resolves to whether everything is stored. */
  save() {
    return (this.#saving = this.#saving.then(async () => {
      const [opinion, changes] = [this.own, this.#changes];
      if (changes === this.#savedChanges) return true;
      try {
        const keepalive = new Blob([JSON.stringify(opinion)]).size < LARGEST_PARTING_BYTES;
        ({ saved: opinion.saved } = await api(`${this.path}/opinion`, { opinion }, { keepalive }));
        this.#savedChanges = changes;
        this.#setState(changes === this.#changes ? "Saved" : "Saving…");
      } catch (error) {
        this.#setState("Not saved", error.message);
      }
      return !this.problem;
    }));
  }

  #setState(state, problem = "") {
    Object.assign(this, { state, problem });
    this.dispatchEvent(new Event("state"));
  }
}
