import { markErrors } from "./errors.js";
import { listen } from "./page.js";
import { makeSlider } from "./slider.js";

const HIGHEST_FAIR_SCORE = 75;

// Whole documents stay in view, and the segment that is being worked on stands out.
export function assessDocuments(form, items, submit) {
  const scheme = document.querySelector("#scheme").dataset;
  for (const part of document.querySelectorAll("[data-scripted]")) part.hidden = false;
  for (const part of form.querySelectorAll("[data-unscripted]")) part.hidden = true;
  const outputs = items.map((item) => assess(item, scheme));

  form.addEventListener("keydown", (event) => {
    const at = items.indexOf(event.target.closest("[data-item]"));
    if (at < 0 || event.key !== "Enter" || event.target.matches("button, select")) return;
    event.preventDefault();
    if (outputs[at].refuse()) return;
    if (outputs[at + 1]) outputs[at + 1].focus();
    else submit.focus();
  });
  form.addEventListener("submit", (event) => {
    const unfinished = outputs.filter((output) => output.refuse());
    if (!unfinished.length) return;
    event.preventDefault();
    unfinished[0].focus();
  });
  for (const type of ["focusin", "click", "input"]) listen(document, type, (event) => putInFocus(event.target));
  putInFocus(items[0]);
  const practice = document.querySelector("[data-practice]");
  if (practice) practise(practice, form, scheme, outputs[0]);
}

function putInFocus(element) {
  const segment = element.closest("[data-segment]");
  if (!segment) return;
  document.querySelector(".segment.current")?.classList.remove("current");
  segment.classList.add("current");
}

function assess(item, scheme) {
  const takeFocus = () => item.querySelector("[data-words] [tabindex='0'], [type=range], [type=checkbox]")?.focus({ preventScroll: true });
  const errors = item.querySelector("[data-words]") && markErrors(item, scheme, takeFocus);
  const slider = item.querySelector("[type=range]") && makeSlider(item);
  const checked = item.querySelector("[type=checkbox]");
  const fault = item.querySelector(".fault");

  function lack() {
    if (errors?.lackCategory()) return scheme.lacksCategory;
    if (slider && !slider.isSet()) return scheme.lacksScore;
    return checked?.checked === false ? scheme.lacksCheck : "";
  }

  // Says whether anything is lacking, and shows what.
  function refuse() {
    fault.textContent = lack();
    fault.hidden = !lack();
    item.classList.toggle("refused", !fault.hidden);
    return !fault.hidden;
  }

  function focus() {
    takeFocus();
    item.closest("[data-segment]").scrollIntoView({ block: "nearest" });
  }

  item.addEventListener("input", () => fault.hidden || refuse());
  item.addEventListener("keydown", (event) => {
    const isForSlider = event.target === slider?.range || (/^\d$/.test(event.key) && !event.target.matches("select"));
    if (isForSlider && !(event.ctrlKey || event.altKey || event.metaKey) && slider?.press(event.key)) event.preventDefault();
  });
  return { errors, slider, refuse, focus };
}

function practise(practice, form, scheme, firstOutput) {
  // It is kept with the draft, so a reload finds the practice done.
  const place = form.querySelector("[data-place]");
  if (place.value) return;
  const begin = practice.querySelector("[data-begin]");
  const exercises = [...practice.querySelectorAll("[data-exercise]")];
  [practice.hidden, form.hidden] = [false, true];
  putInFocus(exercises[0]);

  for (const exercise of exercises) {
    const output = assess(exercise, scheme);
    const show = (name, isShown) => (exercise.querySelector(`[data-${name}]`).hidden = !isShown);
    exercise.querySelector("[data-check]").addEventListener("click", () => {
      if (output.refuse()) return;
      const { start, end } = exercise.dataset;
      const fits = ([from, to]) => (end ? from !== null && from < Number(end) && Number(start) < to : from === null);
      const isMarked = !output.errors || output.errors.severeMarks().some(fits);
      const isFair = !output.slider || output.slider.range.valueAsNumber <= HIGHEST_FAIR_SCORE;
      show("right", isMarked && isFair);
      show("unmarked", !isMarked);
      show("generous", !isFair);
      show("answer", true);
      begin.disabled = exercises.some((each) => each.querySelector("[data-answer]").hidden);
    });
  }
  begin.addEventListener("click", () => {
    place.value = "work";
    place.dispatchEvent(new Event("input", { bubbles: true }));
    [practice.hidden, form.hidden] = [true, false];
    document.querySelector("details.card").open = false;
    firstOutput.focus();
  });
}
