import { assessDocuments } from "./assessing.js";
import { countDown } from "./clock.js";
import { keepDraft } from "./draft.js";
import { editSentences } from "./editing.js";
import { bringIntoView } from "./gestures.js";
import { markWords } from "./marking.js";
import { listen } from "./page.js";
import { previewParaphrase } from "./paraphrase.js";
import { rateOneByOne } from "./rating.js";
import { sendInPlace } from "./sending.js";
import { verifyByKeys } from "./verifying.js";
import { watchWriting } from "./writing.js";

const UNREAD_MILLISECONDS = 1500;

function isAnswered(item) {
  if ("edit" in item.dataset) return item.matches("[data-changed], :has(:checked)");
  // A box that came filled in counts once the worker has been in it.
  if ("prefilled" in item.dataset && !item.querySelector("[name$=-seconds]").value) return false;
  const typed = [...item.querySelectorAll("[type=text], [type=number], textarea")];
  return item.querySelector("input:checked") || typed.some((field) => field.value.trim());
}

function showProgress(form, items) {
  const answered = items.filter(isAnswered).length;
  const progress = form.querySelector("[data-progress]");
  progress.textContent = progress.dataset.progress.replace("{done}", answered).replace("{total}", items.length);
}

// Only the server can say whether the new answer is right, but the old fault no longer applies.
function clearFault({ target }) {
  const item = target.closest(".item.refused");
  if (!item || target.type === "hidden") return;
  item.classList.remove("refused");
  item.querySelector(".fault").hidden = true;
  item.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
}

function clearNotice(form) {
  const notice = document.querySelector("main > .notice.error");
  // Not hidden, which would move the page under the worker's finger.
  if (notice && !form.querySelector(".refused")) notice.classList.add("mended");
}

// Enter moves on instead of submitting, except when it confirms a word in an input method.
function moveOnEnter(event, items, submit) {
  const item = event.target.closest("[data-item]");
  // Safari ends the composition before this event, and leaves only the key code to tell.
  const composing = event.isComposing || event.keyCode === 229;
  if (!item || event.key !== "Enter" || composing || event.target.matches("button, summary")) return;
  if (event.shiftKey && item.matches("[data-writing]") && item.querySelector(".sentence").textContent.includes("\n")) return;
  event.preventDefault();
  const next = items[items.indexOf(item) + 1];
  (next?.querySelector("input:not([type=hidden]), textarea") ?? submit).focus();
}

// The second tap of a double tap, or a held Enter, lands on the HIT that follows the one it was meant for.
function refuseStraySubmits(form) {
  const shownAt = performance.now();
  let isUntouched = new URLSearchParams(location.search).has("after");
  form.addEventListener("input", (event) => event.isTrusted && (isUntouched = false));
  form.addEventListener("submit", (event) => {
    if (isUntouched && performance.now() - shownAt < UNREAD_MILLISECONDS) event.preventDefault();
  });
  const ignoreHeldEnter = (event) => {
    if (event.key !== "Enter" || !event.repeat) return;
    event.preventDefault();
    event.stopPropagation();
  };
  listen(document, "keydown", ignoreHeldEnter, { capture: true });
}

// The focus stays behind when the page is scrolled. A key that would answer there only goes back to it.
function showBeforeAnswering(event) {
  const { key, target } = event;
  const item = target.closest("[data-item], [data-exercise]");
  if (!item || event.ctrlKey || event.altKey || event.metaKey || event.isComposing) return;
  const isTyping = target.matches("textarea, [type=text]");
  const isStep = /^(Arrow|Page|Home|End)/.test(key) && target.matches("select, [type=radio], [type=range]");
  if (!(key === "Enter" || isStep || (key?.length === 1 && !isTyping)) || !bringIntoView(item, target)) return;
  event.preventDefault();
  event.stopPropagation();
}

function enliven() {
  const form = document.querySelector("#hit");
  if (!form) return;
  const items = [...form.querySelectorAll("[data-item]")];
  const submit = form.querySelector(".actions button");

  refuseStraySubmits(form);
  listen(document, "keydown", showBeforeAnswering, { capture: true });
  keepDraft(form);
  form.querySelectorAll("[data-paraphrase]").forEach(previewParaphrase);
  form.querySelectorAll("[data-writing]").forEach(watchWriting);
  form.querySelectorAll("[data-marking]").forEach(markWords);
  if (form.querySelector("[data-edit]")) editSentences(form, items, submit);
  countDown(document.querySelector("[data-seconds-left]"), document.querySelector("[data-time-is-up]"));
  showProgress(form, items);
  form.addEventListener("input", (event) => {
    showProgress(form, items);
    clearFault(event);
    clearNotice(form);
  });
  if (form.querySelector("[data-verifying]")) verifyByKeys(form, items, submit);
  if (form.querySelector("[data-rating]")) rateOneByOne(form, items, submit);
  else if (form.querySelector("[data-assess]")) assessDocuments(form, items, submit);
  else form.addEventListener("keydown", (event) => moveOnEnter(event, items, submit));
  sendInPlace(form, enliven);
}

enliven();
