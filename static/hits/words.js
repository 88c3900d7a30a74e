import { followDrags, indexUnder } from "./gestures.js";

const BY_CHARACTER = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/u;

// Turns a text into words that can be picked by mouse, finger or keys. Offsets count code points.
export function pickWords(sentence, onPick) {
  const words = splitIntoWords(sentence);
  const pick = (from, to) => onPick(words[Math.min(from, to)].start, words[Math.max(from, to)].end);
  const select = (from, to) =>
    words.forEach(({ element }, at) => element.classList.toggle("selected", Math.min(from, to) <= at && at <= Math.max(from, to)));
  pickByPointer(sentence, words, select, pick);
  pickByKeys(sentence, words, select, pick);
  return words;
}

const segmenters = {};

function split(text, granularity) {
  segmenters[granularity] ??= new Intl.Segmenter(undefined, { granularity });
  return Array.from(segmenters[granularity].segment(text), (each) => each.segment);
}

function splitIntoWords(sentence) {
  const parts = split(sentence.textContent, "word").flatMap((part) => (BY_CHARACTER.test(part) ? split(part, "grapheme") : part));
  const words = [];
  let end = 0;
  sentence.replaceChildren(
    ...parts.map((part) => {
      const start = end;
      end += [...part].length;
      if (!part.trim()) return part;
      const element = Object.assign(document.createElement("span"), { textContent: part, role: "button", tabIndex: words.length ? -1 : 0 });
      words.push({ element, start, end });
      return element;
    }),
  );
  return words;
}

function pickByPointer(sentence, words, select, pick) {
  const elements = words.map(({ element }) => element);
  elements.forEach((element, at) => element.addEventListener("click", () => pick(at, at)));
  followDrags(sentence, (press) => {
    const from = indexUnder(press, elements);
    if (from < 0) return null;
    let to = from;
    return {
      move(event) {
        const under = indexUnder(event, elements);
        if (under >= 0) select(from, (to = under));
      },
      finish() {
        select(-1, -1);
        pick(from, to);
      },
      cancel: () => select(-1, -1),
    };
  });
}

// A sentence is one stop for Tab, however long it is.
function pickByKeys(sentence, words, select, pick) {
  const forward = sentence.dir === "rtl" ? -1 : 1;
  let anchor = null;

  sentence.addEventListener("focusin", (event) => words.forEach(({ element }) => (element.tabIndex = element === event.target ? 0 : -1)));
  sentence.addEventListener("keydown", (event) => {
    const at = words.findIndex(({ element }) => element === event.target);
    const to = { ArrowRight: at + forward, ArrowLeft: at - forward, Home: 0, End: words.length - 1 }[event.key];
    if (event.altKey || event.metaKey || (to === undefined && event.key !== " ")) return;
    event.preventDefault();
    if (event.key === " ") pick(anchor ?? at, at);
    else if (!words[to]) return;
    anchor = event.shiftKey && event.key !== " " ? (anchor ?? at) : null;
    select(anchor ?? -1, anchor === null ? -1 : to);
    words[to]?.element.focus();
  });
}
