// Copying words of the item itself, in order to edit them, is no cause for a flag.
export function notePasting(item, box) {
  function note(event) {
    const added = (event.clipboardData ?? event.dataTransfer).getData("text").trim();
    const shown = [...item.querySelectorAll(".sentence, [data-suggestion]")].map((sentence) => sentence.textContent);
    if (![box.defaultValue, ...shown].some((text) => text.includes(added))) item.querySelector("[name$=-pasted]").value = "true";
  }

  box.addEventListener("paste", note);
  box.addEventListener("drop", note);
}
