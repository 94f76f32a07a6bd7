// Builds elements. Text is only ever set as text, never parsed as markup.
const PROPERTIES = new Set(["value", "checked", "selected"]);

function build(element, attributes, children) {
  fill(element, children);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.entries(value).forEach((pair) => element.style.setProperty(...pair));
    else if (PROPERTIES.has(name)) element[name] = value ?? "";
    else if (name.startsWith("aria-") && value != null) element.setAttribute(name, value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return element;
}

/** h("button.primary", { onclick }, "Save") */
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = build(document.createElement(tag || "div"), attributes, children);
  if (classes.length) element.classList.add(...classes);
  return element;
}

export const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Replaces the children. Lists are flattened; null, false and "" are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}
