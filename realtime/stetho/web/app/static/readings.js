// What is read from arm's length: advice, rates and verdicts.
import { capitalised, h, icon, redrawn } from "./kit.js";

const ORGANS = { heart: "Listening for a heart", lung: "Listening for breathing" };
const [QUIETEST_DB, LOSS_TOLD_MS] = [-60, 8000];
const loss = { samples: Infinity, atMs: -Infinity };

export function verdict({ verdict, sign, headline, strength, note, optional }) {
  const details = (verdict === "absent" ? [note] : [note, strength]).filter(Boolean).map(capitalised).join(" · ");
  return h(`.verdict.${optional && verdict === "unsure" ? "aside" : verdict}`, {}, h("strong", {}, h("span.sign", { "aria-hidden": true }, sign), capitalised(headline)), details && h("p", {}, details));
}

export function meter(label) {
  const bar = h("i");
  const element = h(".meter", { role: "progressbar", "aria-label": label }, bar);
  function set(share) {
    element.ariaValueNow = Math.round(100 * share);
    bar.style.scale = `${share} 1`;
  }
  set(0);
  return { element, set };
}

/** What stands in the way. A fault of the input takes the place of advice on its sound. */
export function obstacles({ view, fault }) {
  const [organ] = view.organs;
  if (view.lost_samples > loss.samples) loss.atMs = performance.now();
  loss.samples = view.lost_samples;
  const lost = performance.now() < loss.atMs + LOSS_TOLD_MS && "Some sound was lost just now.";
  const notices = [...view.notices, lost].filter((notice) => notice && notice !== fault);
  if (fault) return { notices, advice: fault, quality: "no signal", troubled: true };
  return { notices, advice: organ?.advice[0] ?? "", quality: organ?.quality, troubled: Boolean(organ?.troubled) };
}

export function advicePanel() {
  const [words, quality, level] = [h(".grow", { role: "status" }), h("span"), meter("Input level")];
  const element = h("section.advice", { "aria-label": "Advice" }, words, h(".signal.quiet", {}, quality, level.element));
  const drawWords = redrawn(words, (text, notices, isTrouble) => {
    element.classList.toggle("trouble", isTrouble);
    const [lead, rest] = text.split(/: (.*)/);
    return [h("p.lead", {}, h("strong", {}, lead, rest && ": "), rest), notices.map((notice) => h("p", {}, icon("alert"), " ", notice))];
  });
  function draw(state) {
    const { view, input, paused } = state;
    const { notices, advice, quality: named, troubled } = obstacles(state);
    const isStill = input.ended || paused;
    const usual = advice || (named ? "The sound is good enough to judge." : "Waiting for sound…");
    const text = input.ended ? `Whole recording: ${advice || "these are its results."}` : paused ? "Paused." : usual;
    drawWords(text, notices, !isStill && troubled);
    quality.textContent = named && named !== "no signal" ? `Signal: ${named}` : "No signal";
    level.set(isStill ? 0 : Math.min(Math.max(1 - (view.level_db ?? QUIETEST_DB) / QUIETEST_DB, 0), 1));
  }
  return { element, draw };
}

function organCard(mode) {
  const [rate, findings, heard, evidence] = [h(".rate"), h(".findings", { "aria-live": "polite" }), h("span"), meter("Evidence")];
  const element = h("section.card.organ", { "aria-label": capitalised(mode) }, rate, findings, h(".evidence.quiet", {}, "Evidence", evidence.element, heard));
  const drawRate = redrawn(rate, (name, value, unit) => [
    h("h2", {}, icon(mode), name),
    h("p", {}, h(value ? "b" : "b.none", {}, value ?? "––"), " ", h("span.quiet", {}, value ? unit : "not measured")),
  ]);
  const drawFindings = redrawn(findings, (found) => (found ? found.map(verdict) : h("p.idle", {}, `${ORGANS[mode]}…`)));
  function draw(organ, ended, fault) {
    // With the cable out, "not heard" could be taken for the next chest's.
    const shown = organ.findings.filter((one) => !fault || one.verdict === "present");
    const isIdle = !ended && (fault || !organ.placement) && shown.every((one) => one.verdict === "unsure");
    drawRate(organ.rate_name, fault ? null : organ.rate && Math.round(organ.rate), organ.rate_unit);
    drawFindings(!isIdle && shown);
    evidence.set(organ.progress);
    heard.textContent = `${Math.floor(organ.heard_s)} s heard`;
  }
  return { element, draw };
}

/** Each organ keeps its place, whichever is heard. */
export function organCards() {
  const cards = Object.keys(ORGANS).map((mode) => ({ mode, ...organCard(mode) }));
  function draw({ view, input, fault }) {
    for (const card of cards) {
      const organ = view.organs.find(({ mode }) => mode === card.mode);
      card.element.hidden = !organ;
      if (organ) card.draw(organ, input.ended, fault);
    }
  }
  return { element: h(".organs", {}, cards.map((card) => card.element)), draw };
}
