// One page follows another in the same document, which spares the browser loading every script again.
let lifetime = new AbortController();
let shownPath = location.pathname;

// For a listener on the document or the window, which would otherwise act on the next HIT too.
export const listen = (target, type, listener, options) => target.addEventListener(type, listener, { ...options, signal: lifetime.signal });
export const onLeaving = (tidy) => lifetime.signal.addEventListener("abort", tidy);

// Other scripts, such as those of a third party's kind of HIT, expect a document of their own.
export function canShare(page) {
  const isOurs = (script) => script.hasAttribute("data-shares-document");
  return Boolean(page.querySelector(".bar .brand")) && [...page.scripts].every(isOurs);
}

// Does what loading `page` from `address` would. `enliven` stands for its script.
export function show(page, address, enliven) {
  lifetime.abort();
  lifetime = new AbortController();
  history[new URL(address).pathname === shownPath ? "replaceState" : "pushState"](null, "", address);
  shownPath = location.pathname;
  const { lang, dir } = page.documentElement;
  Object.assign(document.documentElement, { lang, dir });
  document.title = page.title;
  document.body.replaceWith(page.body);
  dropSecondClick();
  enliven();
  scrollTo(0, 0);
  focusOnTop();
}

// The page can change between the clicks of a double click.
function dropSecondClick() {
  let hasBegun = false;
  const drop = (event) => {
    if ((hasBegun ||= event.detail < 2)) return;
    event.preventDefault();
    event.stopPropagation();
  };
  listen(document, "click", drop, { capture: true });
}

// A screen reader says nothing of a new page unless the focus moves into it.
function focusOnTop() {
  const asked = document.querySelector("[autofocus]");
  if (asked) return asked.focus();
  const top = document.querySelector("main > :is(.notice, h1)");
  top.tabIndex = -1;
  top.classList.add("top");
  top.focus({ preventScroll: true });
}

// After Back or Forward, only the server knows what an address now holds.
addEventListener("popstate", () => location.pathname !== shownPath && location.reload());
