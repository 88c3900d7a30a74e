import { bringIntoView } from "./gestures.js";
import { listen } from "./page.js";
import { makeSlider } from "./slider.js";

// Shows one item at a time. All of them stay in the form, which is submitted once.
export function rateOneByOne(form, items, submit) {
  const sliders = items.map(makeSlider);
  const place = form.querySelector("[data-place]");
  const back = form.querySelector("[data-back]");
  const next = form.querySelector("[data-next]");
  let current = Number(place.value);
  const firstUnset = () => sliders.findIndex((slider) => !slider.isSet());

  function show(index) {
    place.value = current = index;
    items.forEach((item, other) => (item.hidden = other !== index));
    back.disabled = index === 0;
    next.disabled = index === items.length - 1;
    submit.classList.toggle("primary", next.disabled);
    place.dispatchEvent(new Event("input", { bubbles: true }));
  }

  function goTo(index) {
    if (!sliders[index]) return;
    show(index);
    sliders[index].range.focus({ preventScroll: true });
    items[index].scrollIntoView({ block: "nearest" });
  }

  function refuse(index) {
    sliders[index].complain(true);
    goTo(index);
  }

  function moveOn() {
    if (!sliders[current].isSet()) refuse(current);
    else if (next.disabled) submit.focus();
    else goTo(current + 1);
  }

  function onKey(event) {
    if (event.ctrlKey || event.altKey || event.metaKey) return;
    const slider = sliders[current];
    // Away from the slider, these keys scroll the page.
    if (["ArrowUp", "ArrowDown", "Home", "End"].includes(event.key) && event.target !== slider.range) return;
    if (event.key === "Enter" && event.target.closest("a, button, summary")) return;
    if (/^(\d|Arrow\w+|Enter)$/.test(event.key) && bringIntoView(slider.item, slider.range)) goTo(current);
    else if (event.key === "Enter") moveOn();
    else if (event.key === "Backspace") goTo(current - 1);
    else if (slider.press(event.key)) goTo(current);
    else return;
    event.preventDefault();
  }

  // In the bar that stays in place, however long an item is.
  submit.before(form.querySelector(".steps"));
  form.classList.add("stepped");
  for (const part of form.querySelectorAll("[data-scripted]")) part.hidden = false;
  for (const part of form.querySelectorAll("[data-unscripted]")) part.hidden = true;
  show("refused" in form.dataset ? Math.max(firstUnset(), 0) : current);

  back.addEventListener("click", () => goTo(current - 1));
  next.addEventListener("click", moveOn);
  listen(document, "keydown", onKey);
  form.addEventListener("submit", (event) => {
    if (firstUnset() < 0) return;
    event.preventDefault();
    refuse(firstUnset());
  });
  for (const link of document.querySelectorAll("a[href^='#item-']")) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      goTo(items.indexOf(document.querySelector(link.hash)));
    });
  }
}
