// A page with no server gets this module with the text written in.
export const STYLES = await Promise.all(
  ["theme.css", "viewer.css"].map(async (name) => (await fetch(new URL(name, import.meta.url))).text()),
);
