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
  let drag = null;

  // A finger's events all go to the word that it first touched, so look under it.
  function wordAt({ clientX, clientY }) {
    return words.indexOf(document.elementFromPoint(clientX, clientY)?.closest("label")?.control);
  }

  sentence.addEventListener("pointerdown", (event) => {
    const from = wordAt(event);
    drag = from < 0 ? null : { from, to: from, before: words.map((word) => word.checked) };
  });

  sentence.addEventListener("pointermove", (event) => {
    const to = drag && event.buttons === 1 ? wordAt(event) : -1;
    if (to < 0 || to === drag.to) return;
    Object.assign(drag, { to, hasMoved: true });
    const [first, last] = [Math.min(drag.from, to), Math.max(drag.from, to)];
    words.forEach((word, at) => {
      word.checked = first <= at && at <= last ? !drag.before[drag.from] : drag.before[at];
    });
    words[to].dispatchEvent(new Event("input", { bubbles: true }));
  });

  // A drag that comes back to its first word ends in a click, which would undo it.
  sentence.addEventListener("click", (event) => {
    if (drag?.hasMoved && event.detail) event.preventDefault();
  });
  for (const type of ["pointerup", "pointercancel"]) {
    addEventListener(type, () => {
      const ended = drag;
      setTimeout(() => drag === ended && (drag = null));
    });
  }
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
