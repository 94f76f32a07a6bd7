import { fill, h } from "./kit.js";

export default function show(screen) {
  fill(screen, h("h1", {}, "Listen"));
}
