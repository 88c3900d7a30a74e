import { notePasting } from "./pasting.js";

// Shows the new sentence as it is typed. The field is only read, so input methods are undisturbed.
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

  show();
  notePasting(item, text);
  item.addEventListener("input", show);
}
