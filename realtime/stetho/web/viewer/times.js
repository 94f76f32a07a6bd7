export const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
export const lengthOf = ({ startS, endS }) => endS - startS;
export const middleOf = ({ startS, endS }) => (startS + endS) / 2;
export const percent = (share) => `${(100 * share).toFixed(3)}%`;
export const shareOf = (timeS, span) => (timeS - span.startS) / lengthOf(span);

/** The style that puts an element where `span` lies in `view`, cut to its edges. */
export function placed(span, view) {
  const [left, right] = [span.startS, span.endS].map((timeS) => clamp(shareOf(timeS, view), 0, 1));
  return { left: percent(left), width: percent(right - left) };
}

/** Such as 0:07, 3:20.25 or 1:00:05. */
export function clock(timeS, decimals = 0) {
  const rounded = Number(Math.max(timeS, 0).toFixed(decimals));
  const [hours, minutes] = [Math.floor(rounded / 3600), Math.floor(rounded / 60) % 60];
  const seconds = (rounded % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${seconds}` : `${minutes}:${seconds}`;
}

export const spanText = (span, decimals) => `${clock(span.startS, decimals)} to ${clock(span.endS, decimals)}`;

const STEPS_S = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600];

/** At most `most` round times within `view`, and the decimals that tell them apart. */
export function ticks(view, most) {
  const stepS = STEPS_S.find((step) => lengthOf(view) / step <= most) ?? STEPS_S.at(-1);
  const first = Math.ceil(Math.max(view.startS, 0) / stepS);
  const times = Array.from({ length: Math.ceil(view.endS / stepS) - first }, (_, index) => (first + index) * stepS);
  return { times, decimals: stepS < 0.1 ? 2 : stepS < 1 ? 1 : 0 };
}
