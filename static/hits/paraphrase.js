// Shows the new sentence as it is typed. The field is only read, so input methods are undisturbed.
export function previewParaphrase(item) {
  const text = item.querySelector("[type=text]");
  const unable = item.querySelector("[type=checkbox]");
  const pasted = item.querySelector("[type=hidden]");
  const sentence = item.querySelector("[data-sentence]");

  function show() {
    const typed = text.value.trim();
    sentence.querySelector("mark").textContent = typed;
    sentence.hidden = !typed;
    item.querySelector("[data-prompt]").hidden = Boolean(typed);
    item.querySelector("[data-preview]").hidden = unable.checked;
    text.readOnly = unable.checked;
  }

  // Copying words of the sentence itself, in order to edit them, is no cause for a flag.
  function notePaste(event) {
    const added = (event.clipboardData ?? event.dataTransfer).getData("text").trim();
    if (!item.querySelector(".sentence").textContent.includes(added)) pasted.value = "true";
  }

  show();
  text.addEventListener("paste", notePaste);
  text.addEventListener("drop", notePaste);
  item.addEventListener("input", show);
}
