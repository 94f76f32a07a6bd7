// A screen that is one of several stages, as the stethoscope's state decides.
import { follow } from "./feed.js";
import { empty, fill, h } from "./kit.js";

export const pageHead = (title, about, ...controls) =>
  h(".page-head", {}, h(".title", {}, h("h1", {}, title), about), h(".row", {}, controls));

export const stopped = (title) => () => ({
  parts: [pageHead(title), empty("plug", "stetho has stopped", "Start it again with “stetho app”. It opens a new tab, where an unfinished examination can be resumed.")],
});

/** `pick(state)` names a stage and the function that builds it: (state, signal) => { parts, draw }. */
export function showStages(screen, signal, pick) {
  let [shown, leaving, stage] = [];
  signal.addEventListener("abort", () => leaving?.abort());
  follow((state) => {
    const [name, build] = pick(state);
    if (name !== shown) {
      const hadFocus = screen.contains(document.activeElement);
      leaving?.abort();
      [shown, leaving] = [name, new AbortController()];
      stage = build(state, leaving.signal);
      fill(screen, stage.parts);
      if (stage.focus || hadFocus) (stage.focus ?? screen.closest("main")).focus({ preventScroll: true });
    }
    stage.draw?.(state);
  }, signal);
}
