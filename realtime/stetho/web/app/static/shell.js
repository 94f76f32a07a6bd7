// Navigation, the theme, and what is said when something fails.
import { connect } from "./feed.js";
import { empty, fill, h, icon, toast } from "./kit.js";
import { showStatus } from "./status.js";

const SCREENS = {
  listen: "./listen.js",
  examine: "./examine.js",
  patients: "../../patients/screen.js",
  review: "../../review/screen.js",
};
const YEAR_S = 365 * 24 * 3600;
const main = document.getElementById("main");
const links = [...document.querySelectorAll(".top nav a")];
let leaving;
const title = { warning: "", screen: "" };

function retitle(parts) {
  Object.assign(title, parts);
  document.title = `${title.warning}${title.screen} · stetho`;
}

async function show() {
  const [, wanted, ...path] = location.hash.split("/");
  const name = Object.hasOwn(SCREENS, wanted) ? wanted : document.body.dataset.first;
  const isFirst = !leaving;
  leaving?.abort();
  const { signal } = (leaving = new AbortController());
  document.querySelectorAll("dialog").forEach((box) => box.close());
  for (const link of links) link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
  retitle({ screen: links.find((link) => link.ariaCurrent).textContent });
  const screen = h(`.screen.screen-${name}`);
  fill(main, screen);
  if (!isFirst) main.focus({ preventScroll: true });
  scrollTo(0, 0);
  try {
    const module = await import(SCREENS[name]);
    if (!signal.aborted) await module.default(screen, path, signal);
  } catch (error) {
    const retry = h("button.primary", { onclick: show }, "Try again");
    fill(screen, h("h1.unseen", {}, "Problem"), empty("alert", "This could not be shown", error.message, retry));
  }
}

function offerTheme() {
  const button = document.getElementById("theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  // Each run has a new port, which would empty localStorage. A cookie outlasts that.
  const chosen = () => /\bstetho-theme=(\w+)/.exec(document.cookie)?.[1];
  const isDark = () => (chosen() ? chosen() === "dark" : system.matches);
  function apply() {
    document.documentElement.dataset.theme = isDark() ? "dark" : "light";
    fill(button, icon(isDark() ? "sun" : "moon"));
    button.title = button.ariaLabel = isDark() ? "Use the light theme" : "Use the dark theme";
    dispatchEvent(new Event("themechange"));
  }
  button.onclick = () => {
    document.cookie = `stetho-theme=${isDark() ? "light" : "dark"}; path=/; max-age=${YEAR_S}; samesite=strict`;
    apply();
  };
  system.onchange = apply;
  apply();
}

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  if (event.reason.name !== "AbortError") toast(event.reason.message, { problem: true });
});
addEventListener("hashchange", show);
document.getElementById("skip").onclick = () => main.focus();
for (const link of links) link.prepend(icon(link.dataset.icon));
offerTheme();
showStatus((warning) => retitle({ warning }));
connect();
show();
