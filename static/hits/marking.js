import { followDrags, indexUnder } from "./gestures.js";

// Each word is a checkbox, which works by itself. This adds dragging and the arrow keys.
export function markWords(item) {
  const sentence = item.querySelector(".words");
  const words = [...sentence.querySelectorAll("input")];
  const fine = item.querySelector("[name$=-fine]");

  // This runs before the form's listeners, so the draft never holds both kinds of answer.
  item.addEventListener("input", ({ target }) => {
    if (!target.checked) return;
    for (const other of target === fine ? words : [fine]) other.checked = false;
  });
  item.closest("form").querySelector("[data-keys]").hidden = false;
  markByDragging(sentence, words);
  moveByArrows(sentence, words);
}

function markByDragging(sentence, words) {
  const labels = words.map((word) => word.parentElement);
  followDrags(sentence, (press) => {
    const [from, before] = [indexUnder(press, labels), words.map((word) => word.checked)];
    if (from < 0) return null;
    return {
      move(event) {
        const to = indexUnder(event, labels);
        if (to < 0) return;
        words.forEach((word, at) => (word.checked = Math.min(from, to) <= at && at <= Math.max(from, to) ? !before[from] : before[at]));
      },
      finish: () => words[from].dispatchEvent(new Event("input", { bubbles: true })),
      cancel: () => words.forEach((word, at) => (word.checked = before[at])),
    };
  });
}

// A sentence is one stop for Tab, however long it is.
function moveByArrows(sentence, words) {
  const forward = sentence.dir === "rtl" ? -1 : 1;

  function stopAt(current) {
    for (const word of words) word.tabIndex = word === current ? 0 : -1;
  }

  stopAt(words[0]);
  sentence.addEventListener("focusin", (event) => stopAt(event.target));
  sentence.addEventListener("keydown", (event) => {
    const at = words.indexOf(event.target);
    const to = { ArrowRight: at + forward, ArrowLeft: at - forward, Home: 0, End: words.length - 1 }[event.key];
    if (to === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    words[to]?.focus();
  });
}
