import { bringIntoView } from "./gestures.js";
import { listen } from "./page.js";
import { element } from "./pieces.js";

const VOTES = { KeyY: "yes", KeyN: "no" };

// The original marks the words that the item in hand replaces. Y and N answer it if it is in view, and move on.
export function verifyByKeys(form, items, submit) {
  const firstOpen = () => items.find((item) => !item.querySelector(":checked"));
  let inHand;

  function take(item) {
    if (!item || item === inHand) return;
    inHand = item;
    const stretches = JSON.parse(item.dataset.parts).map((text, at) => (at % 2 ? element("mark", text) : text));
    item.closest("[data-verifying]").querySelector(".original").replaceChildren(...stretches);
  }

  for (const type of ["focusin", "pointermove"]) form.addEventListener(type, (event) => take(event.target.closest("[data-item]")));
  listen(document, "keydown", (event) => {
    // By its letter, or by its place on a keyboard that has no Latin letters.
    const vote = VOTES[/^[a-z]$/i.test(event.key) ? `Key${event.key.toUpperCase()}` : event.code];
    const item = event.target.closest("[data-item]") ?? firstOpen();
    if (!vote || !item || event.repeat || event.ctrlKey || event.altKey || event.metaKey) return;
    if (bringIntoView(item)) return item.querySelector("input").focus({ preventScroll: true });
    item.querySelector(`[value=${vote}]`).click();
    const next = items[items.indexOf(item) + 1];
    (next?.querySelector("input") ?? submit).focus({ preventScroll: true });
    next?.scrollIntoView({ block: "center" });
  });
  form.querySelector("[data-keys]").hidden = false;
}
