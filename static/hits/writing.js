import { listen } from "./page.js";
import { notePasting } from "./pasting.js";
import { insertPiecesInto } from "./pieces.js";

// Notes pasting, and adds up the time for which the box has the focus.
export function watchWriting(item) {
  const box = item.querySelector("textarea");
  const seconds = item.querySelector("[name$=-seconds]");
  let since = null;

  function count() {
    const now = performance.now();
    if (since !== null) {
      seconds.value = ((Number(seconds.value) || 0) + (now - since) / 1000).toFixed(3);
      seconds.dispatchEvent(new Event("input", { bubbles: true }));
    }
    since = box.matches(":focus") && !document.hidden ? now : null;
  }

  insertPiecesInto(box, item);
  notePasting(item, box);
  for (const type of ["focus", "blur", "input"]) box.addEventListener(type, count);
  box.form.addEventListener("submit", count);
  listen(document, "visibilitychange", count);
}
