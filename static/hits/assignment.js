import { countDown } from "./clock.js";
import { keepDraft } from "./draft.js";
import { previewParaphrase } from "./paraphrase.js";

const form = document.querySelector("#hit");
const items = [...form.querySelectorAll("[data-item]")];

function isAnswered(item) {
  return item.querySelector(":checked") || item.querySelector("[type=text]")?.value.trim();
}

function showProgress() {
  const answered = items.filter(isAnswered).length;
  form.querySelector("[data-progress]").textContent = `${answered} of ${items.length} answered`;
}

// Enter moves on instead of submitting, except when it confirms a word in an input method.
function moveOnEnter(event) {
  const item = event.target.closest("[data-item]");
  // Safari ends the composition before this event, and leaves only the key code to tell.
  const composing = event.isComposing || event.keyCode === 229;
  if (!item || event.key !== "Enter" || composing) return;
  event.preventDefault();
  const next = items[items.indexOf(item) + 1];
  (next?.querySelector("input") ?? form.querySelector("button")).focus();
}

keepDraft(form);
form.querySelectorAll("[data-paraphrase]").forEach(previewParaphrase);
countDown(document.querySelector("[data-seconds-left]"), document.querySelector("[data-time-is-up]"));
showProgress();
form.addEventListener("input", showProgress);
form.addEventListener("keydown", moveOnEnter);
