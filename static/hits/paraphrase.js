import { notePasting } from "./pasting.js";

// Shows the new sentence as it is typed. Typing only reads the field, so input methods are undisturbed.
export function previewParaphrase(item) {
  const text = item.querySelector("[type=text]");
  const unable = item.querySelector("[type=checkbox]");
  const sentence = item.querySelector("[data-sentence]");

  function show() {
    const typed = text.value.trim();
    sentence.querySelector("mark").textContent = typed;
    sentence.hidden = !typed;
    item.querySelector("[data-prompt]").hidden = Boolean(typed);
    item.querySelector("[data-preview]").hidden = unable.checked;
    text.readOnly = unable.checked;
  }

  function startFrom(suggestion) {
    unable.checked = false;
    text.value = suggestion.textContent;
    text.dispatchEvent(new Event("input", { bubbles: true }));
    text.focus();
  }

  for (const suggestion of item.querySelectorAll("[data-suggestion]")) {
    const button = suggestion.nextElementSibling;
    button.hidden = false;
    button.addEventListener("click", () => startFrom(suggestion));
  }

  show();
  notePasting(item, text);
  item.addEventListener("input", show);
}
