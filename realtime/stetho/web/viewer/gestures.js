import { nearest } from "./marks.js";
import { lengthOf } from "./times.js";

const [DRAG_PX, REACH_PX, WHEEL_PX] = [5, 24, 250];

/** A mouse drags out a measurement. A finger pans, or measures while `measuring()`, and two fingers zoom. */
export function followPointers(strip, timeline, { measuring, measured, tapped }) {
  const { element } = strip;
  const pointers = new Map();
  let start;
  const secondsPerPx = () => lengthOf(timeline.view) / element.clientWidth;
  const timeAt = (clientX) => timeline.view.startS + (clientX - element.getBoundingClientRect().left) * secondsPerPx();

  element.onpointerdown = (event) => {
    if (event.button) return;
    element.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event.clientX);
    start = { x: event.clientX, timeS: timeAt(event.clientX), selection: timeline.selection, dragged: pointers.size > 1 };
  };

  element.onpointermove = ({ pointerId, pointerType, clientX }) => {
    if (!pointers.has(pointerId) || !(start.dragged ||= Math.abs(clientX - start.x) > DRAG_PX)) return;
    const lastX = pointers.get(pointerId);
    const otherX = [...pointers].find(([id]) => id !== pointerId)?.[1];
    pointers.set(pointerId, clientX);
    const apart = (x) => Math.max(Math.abs(x - otherX), REACH_PX);
    if (otherX !== undefined) timeline.zoom(apart(clientX) / apart(lastX), timeAt(otherX));
    else if (pointerType !== "touch" || measuring()) timeline.select(start.timeS, timeAt(clientX));
    else timeline.pan((lastX - clientX) / element.clientWidth);
  };

  element.onpointerup = (event) => {
    if (!pointers.delete(event.pointerId)) return;
    if (start.dragged) return timeline.selection === start.selection || measured();
    tapped(start.timeS, nearest(strip.laneAt(event.clientY)?.marks ?? [], start.timeS, REACH_PX * secondsPerPx()));
  };
  element.onpointercancel = (event) => pointers.delete(event.pointerId);

  // The plain wheel is left to scroll the page.
  const onWheel = (event) => {
    const sideways = event.shiftKey ? event.deltaX + event.deltaY : Math.abs(event.deltaX) > Math.abs(event.deltaY) && event.deltaX;
    if (event.ctrlKey || event.metaKey) timeline.zoom(2 ** (-event.deltaY / WHEEL_PX), timeAt(event.clientX));
    else if (sideways) timeline.pan(sideways / element.clientWidth);
    else return;
    event.preventDefault();
  };
  element.addEventListener("wheel", onWheel, { passive: false });
}
