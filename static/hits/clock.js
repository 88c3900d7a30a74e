import { onLeaving } from "./page.js";

// Counts from the seconds the server gave, since the worker's own clock may be wrong.
export function countDown(clock, warning) {
  const deadline = Date.now() + 1000 * Number(clock.dataset.secondsLeft);
  const tick = () => {
    const minutes = Math.ceil((deadline - Date.now()) / 60_000);
    clock.textContent = minutes > 0 ? clock.dataset.some.replace("{minutes}", minutes) : clock.dataset.none;
    warning.hidden = minutes > 0;
  };
  tick();
  const timer = setInterval(tick, 1000);
  onLeaving(() => clearInterval(timer));
}
