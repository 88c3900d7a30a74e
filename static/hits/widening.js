import { offerPiecesOf, showWithPieces } from "./pieces.js";

// Lets a worker take the words beside the span into it. The server lists the steps on each side.
export function allowWidening(item) {
  const controls = item.querySelector("[data-steps]");
  const [lefts, rights] = JSON.parse(controls.dataset.steps);
  const [toLeft, toRight, reset] = controls.children;
  const field = item.querySelector("[name$=-replaces]");
  const parts = [...item.querySelector("[data-original]").children];
  const [before, span, after] = parts.map((part) => part.textContent);
  const quote = (left, right) => (left || right ? `${lefts[left]}[[${span}]]${rights[right]}` : "");

  const choices = lefts.flatMap((_, left) => rights.map((_, right) => [left, right]));
  let left, right;

  // The field has the say, since a draft, a refused form or another tab may have filled it.
  function show() {
    [left, right] = choices.find((choice) => quote(...choice) === field.value) ?? [0, 0];
    field.value = quote(left, right);
    showWithPieces(parts[0], before.slice(0, before.length - lefts[left].length), item);
    showWithPieces(parts[1], lefts[left] + span + rights[right], item);
    showWithPieces(parts[2], after.slice(rights[right].length), item);
    offerPiecesOf(parts[1].textContent, item);
    item.querySelector("[data-replaced]").textContent = parts[1].textContent;
    // Not `disabled`, which would drop the keyboard's focus.
    toLeft.ariaDisabled = left === lefts.length - 1;
    toRight.ariaDisabled = right === rights.length - 1;
    reset.ariaDisabled = !field.value;
  }

  function on(button, change) {
    button.addEventListener("click", () => {
      if (button.ariaDisabled === "true") return;
      change();
      field.value = quote(left, right);
      field.dispatchEvent(new Event("input", { bubbles: true }));
    });
  }

  on(toLeft, () => left++);
  on(toRight, () => right++);
  on(reset, () => (left = right = 0));
  controls.hidden = lefts.length + rights.length === 2;
  show();
  field.addEventListener("input", show);
  return () => reset.click();
}
