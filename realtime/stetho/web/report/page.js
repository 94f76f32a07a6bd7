const MARGIN_S = 0.05;

for (const timeline of document.querySelectorAll(".timeline")) {
  const site = timeline.closest(".take");
  const audio = site.querySelector("audio");
  const cursor = timeline.querySelector(".cursor");
  const length = Number(timeline.dataset.length);
  let stopAt = Infinity;

  const follow = () => {
    cursor.style.left = `${(100 * audio.currentTime) / length}%`;
    if (audio.currentTime >= stopAt) audio.pause();
    if (audio.paused) return;
    const scroller = timeline.parentElement;
    const inView = cursor.offsetLeft - scroller.scrollLeft;
    if (inView < 0 || inView > scroller.clientWidth) scroller.scrollLeft = cursor.offsetLeft;
    requestAnimationFrame(follow);
  };
  audio.addEventListener("seeked", () => audio.paused && follow());
  audio.addEventListener("pause", () => audio.paused && (stopAt = Infinity));
  audio.addEventListener("play", () => {
    for (const other of document.querySelectorAll("audio")) if (other !== audio) other.pause();
    follow();
  });

  timeline.addEventListener("click", (click) => {
    const { start, end } = click.target.dataset;
    const box = timeline.getBoundingClientRect();
    audio.currentTime = start ? Math.max(0, start - MARGIN_S) : ((click.clientX - box.left) / box.width) * length;
    stopAt = start ? Number(end) + MARGIN_S : Infinity;
    audio.play().catch(() => {}); // a pause before it has begun is no fault
  });

  // One stop for Tab, and the arrow keys within, so that a hundred beats are not a hundred stops.
  timeline.addEventListener("keydown", (key) => {
    const mark = key.target;
    const next = { ArrowRight: mark.nextElementSibling, ArrowLeft: mark.previousElementSibling }[key.key];
    if (!next) return;
    key.preventDefault();
    [mark.tabIndex, next.tabIndex] = [-1, 0];
    next.focus();
  });

  site.querySelector("input").addEventListener("change", (change) => {
    audio.playbackRate = change.target.checked ? 0.5 : 1;
  });
}
