// The one socket: the state of the stethoscope, and its sound. It tells the server what has been received and shown.
import { Tape } from "./tape.js";

const [RETRY_MS, SILENT_MS, ANSWER_EVERY] = [2000, 6000, 20];
const changes = new EventTarget();
let socket, received, silence;

/** `state` is null until the server has spoken, and has `lost` once it is gone. */
export const feed = { state: null, tape: null, onSound: null };

/** Calls `draw` with the state now and at each change, until `signal` aborts. */
export function follow(draw, signal) {
  changes.addEventListener("change", () => draw(feed.state), { signal });
  if (feed.state) draw(feed.state);
}

/** Resolves with the first state that passes the test. */
export function until(test) {
  const following = new AbortController();
  return new Promise((resolve) => follow((state) => test(state) && (following.abort(), resolve(state)), following.signal));
}

export function answer(shown = [], frames = 0) {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ received, shown, frames }));
}

function change(state) {
  feed.state = state;
  if (!state.input) feed.tape = null;
  changes.dispatchEvent(new Event("change"));
}

function receive({ data }) {
  const { state, sound } = JSON.parse(data);
  if (++received % ANSWER_EVERY === 0 || state) answer();
  clearTimeout(silence);
  silence = setTimeout(() => change({ ...feed.state, silent: true }), SILENT_MS);
  if (state) return change(state);
  if (sound.layout) feed.tape = new Tape(sound);
  feed.tape?.add(sound);
  feed.onSound?.(sound);
}

export function connect() {
  received = 0;
  socket = new WebSocket(new URL("feed", location.href.replace("http", "ws")));
  socket.onmessage = receive;
  socket.onclose = () => {
    clearTimeout(silence);
    change({ lost: true });
    setTimeout(connect, RETRY_MS);
  };
}
