// <stetho-viewer> draws and plays one recording: in the app, in the report, in a notebook and on the lab's pages.
import { AveragedBeat } from "./beat.js";
import { SPEEDS, glyph, glyphButton, help, isPressed, selectionText, toggle } from "./controls.js";
import { fill, h } from "./dom.js";
import { followPointers } from "./gestures.js";
import { within } from "./marks.js";
import { Overview } from "./overview.js";
import { Player, WAV_HEADER_BYTES } from "./player.js";
import { Sound } from "./sound.js";
import { Strip } from "./strip.js";
import { STYLES } from "./styles.js";
import { Timeline } from "./timeline.js";
import { clock, lengthOf, spanText } from "./times.js";

const FIRST_PX_PER_S = { beats: 140, breaths: 60 }; // wide enough for a finger to tell the marks apart
const MARK_MARGIN_S = 0.015;
const PRINTED = { widthPx: 900, longestS: 30 };
const SHEET = new CSSStyleSheet();
SHEET.replaceSync(STYLES.join("\n"));

function soundsOf({ parts, rate }, wav) {
  let offset = WAV_HEADER_BYTES;
  return parts.map(({ start_s: startS, samples: count }) => {
    const samples = new Int16Array(wav, offset, count);
    offset += samples.byteLength;
    return new Sound(samples, rate, startS);
  });
}

function carriedWav(audio) {
  const text = atob(audio.getAttribute("src").split(",")[1]);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes.buffer;
}

/** It shows what its attribute and its <audio> carry, or what `show` is given. It fires "selected" when the selection changes. */
class Viewer extends HTMLElement {
  #play = h("button.primary.play", { onclick: () => this.#togglePlay() });
  #loop = toggle("", () => this.#playAfresh(), glyph("loop"), h("span.word", {}, "Loop"));
  #measure = toggle(".measure", () => {}, "Measure");
  #speed = h(
    "select",
    { "aria-label": "Speed", title: "Speed, with the pitch kept", autocomplete: "off", onchange: () => (this.#player.speed = Number(this.#speed.value)) },
    SPEEDS.map(([value, words]) => h("option", { value }, words)),
  );
  #previous = glyphButton("previous", "Previous finding", () => this.#move(() => this.timeline.stepFinding(-1)));
  #next = h("button", { onclick: () => this.#move(() => this.timeline.stepFinding(1)) }, "Next finding");
  #said = h("p.said", { role: "status" });
  #place = h("p.quiet.place");
  #strip;
  #overview;
  #beat;
  #parts;
  #player;
  #listening;
  #frame;
  #widthPx;
  #drawn = {};

  connectedCallback() {
    this.#listening = new AbortController();
    const { signal } = this.#listening;
    const resizing = new ResizeObserver(() => this.#resize());
    resizing.observe(this);
    signal.onabort = () => resizing.disconnect();
    addEventListener("beforeprint", () => this.timeline && this.#drawForPrint(), { signal });
    addEventListener("afterprint", () => this.timeline && this.#schedule(), { signal });
    if (this.dataset.recording && !this.timeline) this.show(JSON.parse(this.dataset.recording), carriedWav(this.querySelector("audio")));
  }

  disconnectedCallback() {
    this.#listening.abort();
    this.#player?.close();
  }

  show(recording, wav) {
    const timeline = (this.timeline = new Timeline(recording, soundsOf(recording, wav), () => this.#schedule()));
    this.#player = new Player(wav, (timeS) => this.#follow(timeS));
    this.#strip = new Strip(recording.band_hz);
    this.#overview = new Overview((timeS) => timeline.centre(timeS));
    this.#beat = new AveragedBeat(recording.beats);
    this.#parts = this.#partChooser();
    followPointers(this.#strip, timeline, {
      measuring: () => isPressed(this.#measure),
      measured: () => this.#playAfresh(),
      tapped: (timeS, mark) => this.#tap(timeS, mark),
    });

    const name = `Sound of ${recording.label}`;
    const keys = "Arrow keys move between the marks, and Space plays.";
    const stage = h(".stage", { tabindex: 0, role: "application", "aria-label": `${name}. ${keys}` }, this.#strip.element);
    const body = h(
      ".viewer",
      { role: "group", "aria-label": name, onkeydown: (event) => this.#press(event, stage) },
      h(".tools", {}, h(".group", {}, this.#play, this.#loop, this.#speed), h(".group", {}, this.#previous, this.#next)),
      stage,
      this.#overview.element,
      h(".tools", {}, h(".words", {}, this.#place, this.#said), this.#zoomButtons()),
      h(".below", {}, h(".words", {}, this.#parts, h("slot", { name: "beside" }), help()), this.#beat.element),
      this.#player.element,
    );
    this.attachShadow({ mode: "open" }).adoptedStyleSheets = [SHEET];
    fill(this.shadowRoot, body);
    this.#resize();
  }

  focusSound() {
    this.shadowRoot.querySelector(".stage").focus({ preventScroll: true });
  }

  #zoomButtons() {
    const { timeline } = this;
    return h(
      ".group",
      {},
      glyphButton("further", "Zoom out", () => timeline.zoom(1 / 2)),
      glyphButton("closer", "Zoom in", () => timeline.zoom(2)),
      timeline.recording.has_beats && h("button", { onclick: () => this.#zoomToBeat() }, "One beat"),
      h("button", { "aria-label": "Show all", onclick: () => timeline.fit(timeline.sound) }, "All"),
      this.#measure,
    );
  }

  #partChooser() {
    const { timeline } = this;
    const held = (sound) => [...new Set(within(timeline.findings, sound).map((finding) => finding.words))];
    const options = timeline.sounds.map((sound) => h("option", {}, [spanText(sound), ...held(sound)].join(", ")));
    const onchange = ({ target }) => (this.#player.pause(), timeline.turnTo(timeline.sounds[target.selectedIndex]));
    return options.length > 1 && h("label.parts", {}, "Stretch ", h("select", { autocomplete: "off", onchange }, options));
  }

  /** The first view is chosen once the width is known, and holds the first finding. */
  #resize() {
    const { timeline } = this;
    const widthPx = this.#strip?.element.clientWidth;
    if (!widthPx || widthPx === this.#widthPx) return;
    if (!this.#widthPx) {
      const first = timeline.findings.find((finding) => !timeline.recording.kinds[finding.type]?.doubt) ?? timeline.findings[0];
      if (first) timeline.turnTo(within(timeline.sounds, first)[0]);
      timeline.look(timeline.sound.startS, widthPx / FIRST_PX_PER_S[timeline.recording.has_beats ? "beats" : "breaths"]);
      if (first) timeline.reveal(first.marks[0]);
      timeline.moveCursor(timeline.view.startS);
    }
    const isFirst = !this.#widthPx;
    [this.#widthPx, this.#drawn.view] = [widthPx, null];
    if (isFirst && this.dataset.recording) this.#draw(); // the page's height is then right at once, for links and Back
    this.#schedule();
  }

  #schedule() {
    cancelAnimationFrame(this.#frame);
    if (this.#widthPx) this.#frame = requestAnimationFrame(() => this.#draw());
  }

  #drawView(view, widthPx) {
    const { sound, sounds, lanes, recording } = this.timeline;
    this.#strip.draw(sound, lanes, view, widthPx);
    this.#overview.draw(sound, lanes, view);
    this.#beat.draw(view);
    this.#place.textContent = `Showing ${spanText(view, lengthOf(view) < 10 ? 1 : 0)} of ${clock(recording.duration_s, recording.duration_s < 10 ? 1 : 0)}`;
    if (this.#parts) this.#parts.control.selectedIndex = sounds.indexOf(sound);
  }

  #draw() {
    const { view, lanes, selection, cursorS, findings } = this.timeline;
    const [{ isPlaying }, drawn] = [this.#player, this.#drawn];
    this.#drawn = { view, lanes, selection, isPlaying };
    if (view !== drawn.view || lanes !== drawn.lanes) this.#drawView(view, this.#widthPx);
    this.#strip.drawPlace(view, selection, cursorS);
    this.#next.parentElement.hidden = !findings.length;
    if (isPlaying !== drawn.isPlaying) fill(this.#play, glyph(isPlaying ? "pause" : "play"), h("span.word", {}, isPlaying ? "Pause" : "Play"));
    if (selection !== drawn.selection || lanes !== drawn.lanes) {
      fill(this.#said, selectionText(this.timeline));
      this.dispatchEvent(new Event("selected"));
    }
  }

  #drawForPrint() {
    const { view, sound } = this.timeline;
    const lengthS = Math.min(lengthOf(sound), PRINTED.longestS);
    const startS = Math.min(view.startS, sound.endS - lengthS);
    this.#drawView({ startS, endS: startS + lengthS }, PRINTED.widthPx);
    this.#drawn.view = null;
  }

  /** The view keeps up with the sound, unless the reader has moved it away. */
  #follow(timeS) {
    const { timeline } = this;
    const { view, cursorS, sound } = timeline;
    if (timeS >= sound.startS && timeS <= sound.endS) timeline.cursorS = timeS;
    const isIn = (atS) => view.startS <= atS && atS <= view.endS;
    if (this.#player.isPlaying && isIn(cursorS) && !isIn(timeS)) timeline.look(timeS);
    this.#draw();
  }

  /** It plays the selection. Without one it plays on from the cursor, or loops the view. */
  #start() {
    const { timeline } = this;
    const { selection, sound, view, cursorS } = timeline;
    const loops = isPressed(this.#loop);
    const marginS = selection?.mark ? MARK_MARGIN_S : 0;
    const isAtEnd = cursorS > sound.endS - 0.01;
    const onward = { startS: isAtEnd ? sound.startS : cursorS < view.startS || cursorS > view.endS ? view.startS : cursorS, endS: sound.endS };
    const { startS, endS } = selection ?? (loops ? view : onward);
    timeline.cursorS = Math.max(startS - marginS, sound.startS);
    timeline.reveal({ startS, endS: startS });
    this.#player.speed = Number(this.#speed.value);
    this.#player.play(sound, { startS: timeline.cursorS, endS: endS + marginS }, loops)?.catch(() => {
      fill(this.#said, "The browser could not play the sound. Check that headphones are connected.");
    });
  }

  #togglePlay() {
    if (this.#player.isPlaying) this.#player.pause();
    else this.#start();
  }

  #playAfresh() {
    if (this.#player.isPlaying) this.#start();
  }

  /** What is playing follows the reader to the new place. */
  #move(change) {
    change();
    this.#playAfresh();
  }

  #tap(timeS, mark) {
    if (!mark) return this.#move(() => this.timeline.moveCursor(timeS));
    this.timeline.choose(mark);
    this.#start();
  }

  #zoomToBeat() {
    this.#move(() => this.timeline.zoomToBeat() || fill(this.#said, "No beat could be followed here."));
  }

  #nextSpeed() {
    this.#speed.selectedIndex = (this.#speed.selectedIndex + 1) % SPEEDS.length;
    this.#player.speed = Number(this.#speed.value);
  }

  #press(event, stage) {
    const { timeline } = this;
    const { target, shiftKey } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || target.closest("select, [slot]")) return;
    const isOnPicture = target === stage || target === this.#overview.element;
    const sideways = (step) => () => {
      if (target !== stage) timeline.pan(step / 4);
      else if (shiftKey) this.#move(() => timeline.stretch(step));
      else this.#move(() => timeline.stepMark(step));
    };
    const action = {
      ...(isOnPicture && {
        " ": () => this.#togglePlay(),
        enter: () => this.#start(),
        arrowleft: sideways(-1),
        arrowright: sideways(1),
        pageup: () => timeline.pan(-0.9),
        pagedown: () => timeline.pan(0.9),
        home: () => timeline.look(-Infinity),
        end: () => timeline.look(Infinity),
      }),
      n: () => this.#next.click(),
      p: () => this.#previous.click(),
      "+": () => timeline.zoom(2),
      "=": () => timeline.zoom(2),
      "-": () => timeline.zoom(1 / 2),
      0: () => timeline.fit(timeline.sound),
      b: () => this.#zoomToBeat(),
      z: () => timeline.selection && timeline.fit(timeline.selection),
      l: () => this.#loop.click(),
      s: () => this.#nextSpeed(),
      escape: () => this.#move(() => timeline.moveCursor(timeline.cursorS)),
    }[event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    event.stopPropagation(); // a notebook has uses of its own for these keys
    action();
  }
}

if (!customElements.get("stetho-viewer")) customElements.define("stetho-viewer", Viewer);
