import { compare } from "./changes.js";
import { listen } from "./page.js";
import { notePasting } from "./pasting.js";
import { element, escaped, insertPiecesInto, pieceElement, piecesOf } from "./pieces.js";

// Words and gaps by turns. As on the server, a plain gap stands for any, and a no-break space for itself.
const cutAtGaps = (text) => text.normalize().trim().split(/(\s+)/);
function isSameText(typed, model) {
  const [ours, theirs] = [typed, model].map(cutAtGaps);
  return ours.length === theirs.length && ours.every((part, at) => part === theirs[at] || /^[ \t\n]+$/.test(part));
}
// The space before a stretch, the stretch, and the space after it.
const trimmed = (text) => [text.slice(0, text.length - text.trimStart().length), text.trim(), text.slice(text.trimEnd().length || text.length)];
// A term is a whole word, and may gain or lose a capital as it moves.
const isTerm = (piece) => /^\p{LC}/u.test(piece);
const sourceOf = (piece) => (isTerm(piece) ? String.raw`(?<!\p{LC})${escaped(piece)}(?!\p{LC})` : escaped(piece));
const countOf = (piece, text) => text.split(new RegExp(sourceOf(piece), isTerm(piece) ? "iu" : "u")).length - 1;

// Enter says that an unchanged sentence is fine, and a tap on a choice brings up the next item.
export function editSentences(form, items, submit) {
  items.forEach(editSentence);
  for (const [at, item] of items.entries()) {
    item.querySelector("[data-unchanged]").addEventListener("click", (event) => {
      // Arrow keys click too, and a box in focus would open a phone's keyboard.
      if (!event.detail || !event.target.closest(".choice")) return;
      const next = items[at + 1];
      if (matchMedia("(hover: hover)").matches) setTimeout(() => (next?.querySelector("textarea") ?? submit).focus({ preventScroll: true }));
      next?.scrollIntoView({ block: "center", behavior: matchMedia("(prefers-reduced-motion)").matches ? "auto" : "smooth" });
    });
  }
  form.addEventListener("focusin", ({ target }) => {
    if (target.matches("textarea") && !target.closest(".editor:hover")) target.closest("[data-item]").scrollIntoView({ block: "nearest" });
  });
  listen(document, "keydown", (event) => {
    if (event.key !== "Enter" || !event.target.matches("body, .top")) return;
    event.preventDefault();
    (form.querySelector("[data-edit]:not([data-changed], :has(:checked)) textarea") ?? submit).focus();
  });
  form.querySelector("[data-keys]").hidden = false;
}

// The box is a plain textarea, over a copy of its text that carries the marks.
// Typing only reads it, so input methods, selection and undo are the browser's own.
function editSentence(item) {
  const box = item.querySelector("textarea");
  const layer = item.querySelector("[data-marks]");
  const warnings = item.querySelector("[data-warnings]");
  const texts = { draft: layer.textContent, original: item.dataset.original };
  const isHinted = [...layer.childNodes].flatMap((node) => Array(node.textContent.length).fill(node.nodeName === "MARK"));
  const pieces = piecesOf(item);
  const whole = pieces.map(sourceOf).join("|") || "(?!)";
  let broken = [];

  function show() {
    const runs = compare(texts.draft, box.value, whole);
    const isChanged = !isSameText(box.value, texts.draft);
    item.toggleAttribute("data-changed", isChanged);
    if (isChanged) item.querySelectorAll("[type=radio]").forEach((choice) => (choice.checked = false));
    item.querySelector("[data-unchanged]").hidden = isChanged;
    item.querySelector("[data-preview]").hidden = !isChanged;
    for (const button of item.querySelectorAll("[data-restore]")) {
      const text = texts[button.dataset.restore];
      button.hidden = isSameText(box.value, text) || (button.dataset.restore === "original" && text === texts.draft);
    }
    showMarks(runs);
    item.querySelector("[data-changes]").replaceChildren(...runs.flatMap(changesIn));
    warn();
  }

  // A hint stays on its words until they are changed.
  function showMarks(runs) {
    const kinds = runs.flatMap(({ isSame, from, to }) => {
      const [before, words, after] = trimmed(box.value.slice(...to));
      if (!isSame) return [...Array(before.length).fill(""), ...Array(words.length).fill("new"), ...Array(after.length).fill("")];
      return Array.from({ length: to[1] - to[0] }, (_, at) => (from[0] + at < from[1] && isHinted[from[0] + at] ? "hint" : ""));
    });
    for (const piece of box.value.matchAll(new RegExp(whole, "gu"))) kinds.fill("fixed", piece.index, piece.index + piece[0].length);
    const starts = [...kinds.keys()].filter((at) => kinds[at] !== kinds[at - 1]);
    const stretches = starts.map((start, at) => {
      const text = box.value.slice(start, starts[at + 1]);
      return kinds[start] ? element("mark", text, { className: kinds[start] }) : text;
    });
    // Without a character after it, a last line break would take up no room.
    layer.replaceChildren(...stretches, "\u200b");
  }

  function changesIn({ isSame, from, to }) {
    if (isSame) return box.value.slice(...to);
    const [oldBefore, dropped, oldAfter] = trimmed(texts.draft.slice(...from));
    const [before, added, after] = trimmed(box.value.slice(...to));
    const marked = [dropped && element("del", dropped), added && element("ins", added)];
    return added ? [before, ...marked, after] : [oldBefore, ...marked, oldAfter || before];
  }

  function warn() {
    const excess = (piece) => Math.sign(countOf(piece, box.value) - countOf(piece, texts.original));
    const found = pieces.map((piece) => [piece, excess(piece)]).filter(([, sign]) => sign);
    // A screen reader would say it again at each key.
    if (String(found) === String(broken)) return;
    broken = found;
    warnings.replaceChildren(
      ...broken.map(([piece, sign]) => {
        const [before, after] = warnings.dataset[sign < 0 ? "lost" : "doubled"].split("{piece}");
        const button = element("button", warnings.dataset.repair, { type: "button", className: "small" });
        button.addEventListener("click", () => (sign < 0 ? putBack(piece) : takeOut(piece)));
        const warning = element("p", "", { className: "notice warning" });
        warning.append(before, pieceElement(piece), after, " ", button);
        return warning;
      }),
    );
  }

  // Where it stood, and in place of what is left of it.
  function putBack(piece) {
    const runs = compare(texts.original, box.value, whole);
    const run = runs.find(({ isSame, from }) => !isSame && countOf(piece, texts.original.slice(...from)));
    const [start, end] = run?.to ?? [box.value.length, box.value.length];
    const typed = box.value.slice(start, end);
    const [first, last] = [[...piece][0], [...piece].at(-1)].map(escaped);
    const remains = [`${first}.{0,${piece.length}}?${last}`, `${first}\\S*`, ...(/\p{L}$/u.test(piece) ? [] : [`\\S*${last}`])];
    const left = remains.map((each) => typed.match(new RegExp(each, "u"))).find(Boolean);
    if (left) return replace(piece, start + left.index, start + left.index + left[0].length);
    const [before, after] = run ? texts.original.slice(...run.from).split(new RegExp(sourceOf(piece), "iu")) : [" ", ""];
    const words = typed.trim() && typed.trimEnd();
    replace(words + before.match(/\s*$/)[0] + piece + after.match(/^\s*/)[0], start, end);
  }

  function takeOut(piece) {
    const added = compare(texts.original, box.value, whole).filter(({ isSame }) => !isSame);
    const places = [...box.value.matchAll(new RegExp(` ?${sourceOf(piece)}`, isTerm(piece) ? "giu" : "gu"))];
    const extra = places.find(({ index }) => added.some(({ to }) => to[0] <= index && index < to[1])) ?? places.at(-1);
    replace("", extra.index, extra.index + extra[0].length);
  }

  function replace(text, start = 0, end = box.value.length) {
    box.setRangeText(text, start, end, "end");
    box.focus();
    box.dispatchEvent(new Event("input", { bubbles: true }));
  }

  // The form then moves on to the next item, unless this one stops it.
  function answerOnEnter(event) {
    if (event.key !== "Enter" || event.isComposing || event.keyCode === 229 || event.target.matches("button")) return;
    if (event.shiftKey && texts.draft.includes("\n")) return event.stopPropagation();
    if (broken.length || !box.value.trim()) {
      event.preventDefault();
      event.stopPropagation();
      item.querySelector("[data-warnings] button, [data-restore]:not([hidden])").focus();
    } else if (!("changed" in item.dataset || item.querySelector(":checked"))) {
      (event.target.matches("[type=radio]") ? event.target : item.querySelector("[value=fine]")).click();
    }
  }

  for (const button of item.querySelectorAll("[data-restore]")) button.addEventListener("click", () => replace(texts[button.dataset.restore]));
  layer.setAttribute("aria-hidden", "true");
  layer.parentElement.classList.add("live");
  show();
  insertPiecesInto(box, item);
  notePasting(item, box);
  item.addEventListener("input", show);
  item.addEventListener("keydown", answerOnEnter);
}
