// #/patients, one of its other shelves, or #/patients/KEY.
import { SHELVES, showList } from "./list.js";
import { showVisits } from "./visits.js";

export default function show(screen, [part], signal) {
  const shelf = part || "records";
  return Object.hasOwn(SHELVES, shelf) ? showList(screen, shelf, signal) : showVisits(screen, part, signal);
}
