// What every screen shows of the stethoscope: whether it is open, and what became of it.
import { follow } from "./feed.js";
import { action, api, download, h, icon, redrawn, request } from "./kit.js";

const LOST = "stetho has stopped, and the microphone with it. Every take and note so far is saved. Start “stetho app” again to go on.";
const SILENT = "stetho is not answering, so what is shown here may be out of date.";

function pill(words, isLive, screen, canStop) {
  return (
    words &&
    h(
      isLive ? ".pill.live" : ".pill",
      {},
      h("a", { href: `#/${screen}` }, icon(isLive ? "record" : "play"), words),
      canStop && action(".plain", { run: () => api("listen/close", {}), "data-key": "stop" }, "Stop"),
    )
  );
}

function openInput({ input, waiting, recording, view }) {
  if (waiting?.microphone) return ["Microphone on", true, "listen", false];
  if (!input || input.ended) return [];
  const words = { stethoscope: "Microphone on", simulated: "Simulated", file: "Playing a file" }[input.kind];
  return [recording ? `${words}, recording` : words, input.kind === "stethoscope", view.exam ? "examine" : "listen", true];
}

const banner = (kind, text, ...actions) =>
  h(`.notice.${kind}`, { role: kind === "problem" ? "alert" : "status" }, icon(kind === "news" ? "info" : "alert"), h("span.grow", {}, text), actions);

async function giveToPatient(names) {
  const { offerImport } = await import("../../patients/importing.js");
  const fetched = async (name) => new File([await (await request("listen/recording", { name })).blob()], name);
  await offerImport(await Promise.all(names.map(fetched)));
}

function banners(lost, silent, news) {
  if (lost || silent) return banner("problem", lost ? LOST : SILENT);
  const copy = (name) => action("", { run: () => download("listen/recording", { name }, name) }, icon("download"), "Save a copy");
  const give = (names) => action("", { run: () => giveToPatient(names) }, icon("patients"), "Give to a patient…");
  return (
    news &&
    banner(
      news.problem ? "problem" : "news",
      news.text,
      news.exam && h("a.button", { href: `#/examine/resume/${news.exam}` }, "Resume"),
      news.can_give && give(news.recordings),
      news.recordings?.map(copy),
      action(".plain.icon", { run: () => api("listen/dismiss", {}), "aria-label": "Dismiss" }, icon("close")),
    )
  );
}

/** A tab in the background shows only its title. */
export function showStatus(retitle) {
  const drawPill = redrawn(document.getElementById("microphone"), (words, isLive, ...rest) => {
    retitle(isLive ? "● Microphone on · " : "");
    return pill(words, isLive, ...rest);
  });
  const drawBanners = redrawn(document.getElementById("banners"), banners);
  let busyWith;
  follow((state) => {
    // An examination, or the demonstration's set-up, has begun or ended.
    if (busyWith !== (busyWith = state.view?.exam?.key ?? state.waiting?.text)) dispatchEvent(new Event("recordschange"));
    drawPill(...openInput(state));
    drawBanners(state.lost, state.silent, state.news);
  });
}
