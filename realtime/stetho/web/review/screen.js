// #/review, #/review/EXAMINATION[/SITE[/TAKE]] and #/review/errors/RECORDING
import { api, empty, fill, h, icon } from "../app/static/kit.js";
import { showCase } from "./case.js";
import { Draft } from "./draft.js";
import { RUN, showStart, when, who } from "./start.js";

const link = (text, path, attributes) => h("a.button", { href: `#/${path.join("/")}`, ...attributes }, text);

const heading = (title, below, ...actions) =>
  h(".page-head", {}, h("", {}, h("h1", {}, h("bdi", {}, title)), h("p.quiet", {}, below)), h(".row", {}, actions));

async function showExamination(screen, [key, siteText, takeText], signal) {
  const exam = await api(`review/${key}`, undefined, { signal });
  const firstWith = (wanted) => exam.sites.find((site) => site.takes.length && wanted(site));
  const site = exam.sites[siteText] ?? firstWith((one) => one.verdict === "present") ?? firstWith(() => true) ?? exam.sites[0];
  const [number, take] = [exam.sites.indexOf(site), site.takes[takeText] ? Number(takeText) : site.main];
  const tab = (text, path, isCurrent) => link(text, ["review", key, ...path], { "aria-current": isCurrent ? "page" : null });
  const verdictWords = { present: "heard", absent: "not heard", unsure: "not judged" };
  const siteTab = (one, index) =>
    tab([h(`span.sign.${one.verdict}`, { role: "img", "aria-label": verdictWords[one.verdict] }, one.sign), one.name], [index], one === site);
  const takeTab = (standing, index) => tab(`Take ${index + 1}: ${standing.split(":")[0]}`, [number, index], index === take);
  const body = h(".stack");
  fill(
    screen,
    heading(
      who(exam),
      [exam.simulated && "Simulated", exam.age, exam.title, when(exam.started)].filter(Boolean).join(" · "),
      link("Labels", ["review"]),
      link([icon("patients"), "This examination"], ["patients", key]),
    ),
    h("nav.row.tabs", { "aria-label": "Sites" }, exam.sites.map(siteTab)),
    site.takes.length > 1 && h("nav.row.tabs", { "aria-label": "Takes" }, site.takes.map(takeTab)),
    body,
  );
  if (site.takes.length) return showCase(body, `review/${key}/${number}-${take}`, signal);
  const resume = link("Go on with the examination", ["examine", "resume", key]);
  fill(body, empty("listen", "Nothing was recorded here", `This site was ${site.missing}.`, resume));
}

async function showError(screen, item, signal) {
  const { errors } = await api(`review/${RUN}`, undefined, { signal });
  const place = errors.findIndex((error) => error.item === item);
  if (place < 0) return showStart(screen, signal);
  const step = (by, ...text) => errors[place + by] && link(text, ["review", RUN, errors[place + by].item]);
  const body = h(".stack");
  fill(
    screen,
    heading(
      `Error ${place + 1} of ${errors.length}`,
      [`Patient ${errors[place].patient}`, ...errors[place].mistakes].join(" · "),
      link("All errors and labels", ["review"]),
      step(-1, icon("back"), "Previous"),
      step(1, "Next error", icon("next")),
    ),
    body,
  );
  await showCase(body, `review/${RUN}/${item}`, signal);
}

export default async function show(screen, path, signal) {
  await Draft.parting;
  if (!path[0]) return showStart(screen, signal);
  return path[0] === RUN ? showError(screen, path[1], signal) : showExamination(screen, path, signal);
}
