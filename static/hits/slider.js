import { followDrags } from "./gestures.js";

const THUMB_PIXELS = 32;

// A range input always has a value, so the answer is kept in the number field, which can be empty.
export function makeSlider(item) {
  const score = item.querySelector("[type=number]");
  const range = item.querySelector("[type=range]");
  const reading = item.querySelector("[data-reading]");
  const [min, max] = [Number(range.min), Number(range.max)];

  const isSet = () => score.value !== "";

  // The stored score, or else the one that a finger has dragged to.
  function show(value = score.value) {
    const isShown = value !== "";
    range.value = isShown ? value : (min + max) / 2;
    range.classList.toggle("set", isShown);
    range.setAttribute("aria-valuetext", isShown ? range.value : reading.dataset.reading);
    const number = "showsNumber" in reading.dataset ? range.value : "";
    reading.textContent = isShown ? number : reading.dataset.reading;
  }

  function complain(isRefused) {
    item.classList.toggle("refused", isRefused);
    item.querySelector(".fault").hidden = !isRefused;
    reading.hidden = isRefused;
    range.setAttribute("aria-invalid", isRefused);
  }

  function set(value) {
    range.value = value;
    score.value = range.value;
    score.dispatchEvent(new Event("input", { bubbles: true }));
  }

  // From -1 at the left end to 1 at the right, rounded alike on both sides.
  const valueAt = (offset) => (min + max) / 2 + Math.trunc((offset * (max - min)) / 2);

  function valueUnder({ clientX }, middlePixels = 0) {
    const { left, width } = range.getBoundingClientRect();
    const pixels = clientX - left - width / 2;
    return valueAt(Math.abs(pixels) <= middlePixels ? 0 : (2 * pixels) / (width - THUMB_PIXELS));
  }

  let [isTouched, dragged] = [false, undefined];

  function endDrag(isMeant) {
    if (isMeant) set(dragged);
    show((dragged = undefined));
  }

  const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowDown: -10, ArrowUp: 10, Home: min - max, End: max - min };

  // Says whether the key was one that sets the score.
  function press(key) {
    if (/^\d$/.test(key)) set(valueAt((Number(key) - 5) / 4));
    else if (key in steps) set(range.valueAsNumber + steps[key]);
    else return false;
    return true;
  }

  if (!score.validity.valid) score.value = "";
  show();
  complain(item.classList.contains("refused"));
  score.addEventListener("input", () => {
    show();
    complain(false);
  });
  followDrags(range, () => ({ move: (event) => show((dragged = valueUnder(event))), finish: () => endDrag(true), cancel: () => endDrag(false) }));
  range.addEventListener("click", (event) => set(event.detail ? valueUnder(event, isSet() ? 0 : THUMB_PIXELS / 2) : range.value));
  // Left to itself, a slider moves as soon as it is pressed, even by a finger that only stops the page.
  // So its own moves count only if they come from keys or a screen reader.
  range.addEventListener("mousedown", (event) => {
    event.preventDefault();
    range.focus({ preventScroll: true });
  });
  for (const type of ["touchstart", "touchend", "touchcancel"]) {
    range.addEventListener(type, () => (isTouched = type === "touchstart"), { passive: true });
  }
  range.addEventListener("input", () => (isTouched ? show(dragged) : set(range.value)));
  return { item, range, isSet, complain, press };
}
