import { listen } from "./page.js";

// A finger rolls this far as it lands. Beyond it, every browser has decided whether the page scrolls.
const FINGER_PIXELS = 16;
const MOUSE_PIXELS = 4;

// Follows drags that the browser leaves to the page. A press alone does nothing, since it may only
// stop a coasting page: listen for "click" to get taps. `begin` gets the press, and gives nothing or
// the drag's `move`, which may only preview, its `finish`, and its `cancel`, for one that became a scroll.
export function followDrags(element, begin) {
  let press, drag, hasMoved;

  element.addEventListener("pointerdown", (event) => {
    drag?.cancel();
    [press, drag, hasMoved] = [event, event.isPrimary && !event.button ? begin(event) : null, false];
  });
  listen(window, "pointermove", (event) => {
    if (!drag || event.pointerId !== press.pointerId) return;
    const [across, down] = [Math.abs(event.clientX - press.clientX), Math.abs(event.clientY - press.clientY)];
    hasMoved ||= event.pointerType === "mouse" ? Math.hypot(across, down) > MOUSE_PIXELS : across > Math.max(down, FINGER_PIXELS);
    if (hasMoved) drag.move(event);
  });
  for (const type of ["pointerup", "pointercancel"]) {
    listen(window, type, (event) => {
      if (!drag || event.pointerId !== press.pointerId) return;
      if (hasMoved) drag[type === "pointerup" ? "finish" : "cancel"]();
      drag = null;
    });
  }
  // A mouse's drag ends in a click, which would act a second time.
  const dropClick = (event) => {
    if (!hasMoved || !event.detail) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  element.addEventListener("click", dropClick, { capture: true });
}

// The place in `elements` of the one under a pointer. A finger's events all go to what it first touched.
export function indexUnder({ clientX, clientY }, elements) {
  const under = document.elementFromPoint(clientX, clientY);
  return elements.findIndex((element) => element.contains(under));
}

// Scrolls to an item whose middle and `control` are both off the screen or covered. Says whether it did.
export function bringIntoView(item, control = item) {
  const isSeen = (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return item.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  };
  if (isSeen(item) || isSeen(control)) return false;
  const before = scrollY;
  control.scrollIntoView({ block: "center" });
  return scrollY !== before;
}
