// Where the chestpiece goes, and what each site has come to.
import { h, svg } from "./kit.js";

const SHAPES = {
  present: () => svg("path", { d: "M0-7.5L6.8 4.5h-13.6z" }),
  unsure: () => svg("rect", { x: -4.6, y: -4.6, width: 9.2, height: 9.2, rx: 1.2 }),
  other: () => svg("circle", { r: 4.8 }),
};
const drawing = new DOMParser().parseFromString(await (await fetch("static/viewer/chest.svg")).text(), "text/html");

/** Put it on the page once, for the diagrams to refer to. */
export const outlines = () => h(".unseen", { "aria-hidden": true }, drawing.querySelector("svg").cloneNode(true));

function spot(site, index, isCurrent, choose) {
  return svg(
    "g",
    { class: `spot ${site.verdict ?? "untried"}${isCurrent ? " current" : ""}`, transform: `translate(${site.x} ${site.y})`, onclick: () => choose(index) },
    isCurrent && [svg("circle", { class: "halo", r: 8 }), svg("circle", { class: "ring", r: 8, pathLength: 1 })],
    (SHAPES[site.verdict] ?? SHAPES.other)(),
    svg("text", { y: 1.9 }, index + 1),
  );
}

/** The side that holds the current site; with none, each side that has a site. */
export function chest(sites, current, choose) {
  const placed = sites.filter((site) => site.x !== null);
  const sides = current === null ? [...new Set(placed.map((site) => site.side))] : [sites[current].side];
  return sides.map((side) => {
    const [left, right] = side === "front" ? ["right", "left"] : ["left", "right"];
    const here = current === null ? "" : `, with ${sites[current].name} ringed`;
    return svg(
      "svg",
      { viewBox: "0 0 100 104", role: "img", "aria-label": `The ${side} of the chest${here}` },
      svg("use", { class: "body", href: `#chest-${side}` }),
      [[`Their ${left}`, 1, "start"], [side === "front" ? "Front" : "Back", 50, "middle"], [`Their ${right}`, 99, "end"]].map(([words, x, anchor]) =>
        svg("text", { class: "side", x, y: 102, "text-anchor": anchor }, words),
      ),
      sites.map((site, index) => placed.includes(site) && site.side === side && spot(site, index, index === current, choose)),
    );
  });
}
