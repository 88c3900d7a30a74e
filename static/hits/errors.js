import { pickWords } from "./words.js";

// Keeps an item's marks, each [start, end, severity, category], in its hidden field.
// `takeFocus` moves the focus off a button, where Enter would press it again and not move on.
export function markErrors(item, scheme, takeFocus) {
  const field = item.querySelector("[data-marks]");
  const sentence = item.querySelector("[data-words]");
  const list = item.querySelector("[data-marked]");
  const characters = [...sentence.textContent];
  const [severities, categories] = [scheme.severities, scheme.categories].map((each) => JSON.parse(each));
  const labels = new Map(Object.entries(JSON.parse(scheme.labels)));
  const checked = item.querySelector("[type=checkbox]");
  const words = pickWords(sentence, onPick);
  const wordsOf = ([from, to]) => words.filter(({ start, end }) => from !== null && from < end && start < to);
  let marks, written;

  // A mark is picked again only by its own words, so one inside it can be an error of its own.
  function onPick(start, end) {
    const mark = marks.findLast((each) => wordsOf(each)[0]?.start === start && wordsOf(each).at(-1).end === end);
    const harsher = mark && severities[severities.indexOf(mark[2]) + 1];
    if (!mark) marks.push([start, end, severities[0], ""]);
    else if (harsher) mark[2] = harsher;
    else marks.splice(marks.indexOf(mark), 1);
    save({ isRemoval: mark && !harsher });
    showList();
  }

  // Whoever marks an error has read the translation. Whoever takes one back has yet to say what is left.
  function save({ isRemoval } = {}) {
    field.value = written = JSON.stringify(marks);
    if (checked) checked.checked = !isRemoval;
    showWords();
    field.dispatchEvent(new Event("input", { bubbles: true }));
  }

  // At first, and when another tab has changed the field.
  function load() {
    if (field.value === written) return;
    [marks, written] = [JSON.parse(field.value || "[]"), field.value];
    showWords();
    showList();
  }

  // A word shows the shortest of its marks, and a frame if it has several.
  function showWords() {
    for (const { element, start, end } of words) {
      const own = marks.filter(([from, to]) => from !== null && from < end && start < to).sort((a, b) => a[1] - a[0] - (b[1] - b[0]));
      element.dataset.level = own.length ? Math.min(severities.indexOf(own[0][2]), 1) : "";
      element.toggleAttribute("data-nested", own.length > 1);
      element.ariaPressed = own.length > 0;
    }
  }

  function rowOf(mark) {
    const row = document.querySelector("#mark-row").content.firstElementChild.cloneNode(true);
    row.querySelector("bdi").textContent = mark[0] === null ? "" : characters.slice(mark[0], mark[1]).join("");
    row.querySelector("em").hidden = mark[0] !== null;
    for (const [selector, options, place] of [["[data-severity]", severities, 2], ["[data-category]", categories, 3]]) {
      const select = row.querySelector(selector);
      select.append(...options.map((option) => new Option((place === 2 ? scheme[option] : labels.get(option)) ?? option, option)));
      select.value = mark[place];
      select.hidden = !options.length;
      select.addEventListener("input", () => {
        mark[place] = select.value;
        save();
      });
    }
    row.querySelector("button").addEventListener("click", () => {
      marks.splice(marks.indexOf(mark), 1);
      save({ isRemoval: true });
      showList();
      takeFocus();
    });
    return row;
  }

  const showList = () => list.replaceChildren(...marks.map(rowOf));

  item.querySelector("[data-missing]").addEventListener("click", () => {
    marks.push([null, null, severities[0], categories.find((each) => /omission/i.test(each)) ?? ""]);
    save();
    showList();
    takeFocus();
  });
  load();
  field.addEventListener("input", load);
  return {
    severeMarks: () => marks.filter((mark) => severities.indexOf(mark[2]) > 0 || severities.length === 1),
    lackCategory: () => categories.length > 0 && marks.some((mark) => !mark[3]),
  };
}
