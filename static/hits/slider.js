const THUMB_PIXELS = 32;

// A range input always has a value, so the answer is kept in the number field, which can be empty.
export function makeSlider(item) {
  const score = item.querySelector("[type=number]");
  const range = item.querySelector("[type=range]");
  const reading = item.querySelector("[data-reading]");
  const [min, max] = [Number(range.min), Number(range.max)];

  const isSet = () => score.value !== "";

  function show() {
    range.classList.toggle("set", isSet());
    range.setAttribute("aria-valuetext", isSet() ? score.value : "No score yet");
    const number = "showsNumber" in reading.dataset ? score.value : "";
    reading.textContent = isSet() ? number : "No score yet";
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
    show();
    complain(false);
    score.dispatchEvent(new Event("input", { bubbles: true }));
  }

  // From -1 at the left end to 1 at the right, rounded alike on both sides.
  const setOffset = (offset) => set((min + max) / 2 + Math.trunc((offset * (max - min)) / 2));

  // A press that moves nothing sends no input event: one on the thumb, or on the track in iOS.
  function setByPointer(event) {
    if (isSet()) return;
    const { left, width } = range.getBoundingClientRect();
    const pixels = event.clientX - left - width / 2;
    setOffset(Math.abs(pixels) <= THUMB_PIXELS / 2 ? 0 : (2 * pixels) / (width - THUMB_PIXELS));
  }

  const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowDown: -10, ArrowUp: 10, Home: min - max, End: max - min };

  // Says whether the key was one that sets the score.
  function press(key) {
    if (/^\d$/.test(key)) setOffset((Number(key) - 5) / 4);
    else if (key in steps) set(range.valueAsNumber + steps[key]);
    else return false;
    return true;
  }

  if (!score.validity.valid) score.value = "";
  if (isSet()) range.value = score.value;
  show();
  complain(item.classList.contains("refused"));
  range.addEventListener("input", () => set(range.value));
  range.addEventListener("click", (event) => (event.detail ? setByPointer(event) : set(range.value)));
  // A tap on the thumb is not always followed by a click.
  range.addEventListener("pointerup", (event) => event.pointerType === "touch" && setByPointer(event));
  return { item, range, isSet, complain, press };
}
