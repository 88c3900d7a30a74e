import { listen } from "./page.js";

const PREFIX = "errpara-draft:";
const KEEP_MILLISECONDS = 7 * 24 * 3600 * 1000;

// Keeps what is typed in this browser, so that a reload or a failed submit loses nothing.
// Tabs of one HIT share its draft: each writes only what changed in it, and shows what the others write.
export function keepDraft(form) {
  const key = PREFIX + form.dataset.draft;
  const fields = [...form.querySelectorAll("[data-item] :is(input, textarea)[id], [data-place]")];
  const stateOf = (field) => (["checkbox", "radio"].includes(field.type) ? "checked" : "value");
  const known = new Map(fields.map((field) => [field, field[stateOf(field)]]));
  const stored = () => JSON.parse(localStorage.getItem(key))?.states ?? {};

  function save() {
    const changed = fields.filter((field) => field[stateOf(field)] !== known.get(field));
    if (!changed.length) return;
    const states = stored();
    for (const field of changed) known.set(field, (states[field.id] = field[stateOf(field)]));
    localStorage.setItem(key, JSON.stringify({ savedAt: Date.now(), states }));
  }

  function restore() {
    const states = stored();
    const changed = fields.filter((field) => field.id in states && states[field.id] !== known.get(field));
    for (const field of changed) known.set(field, (field[stateOf(field)] = states[field.id]));
    for (const field of changed) field.dispatchEvent(new Event("input", { bubbles: true }));
  }

  // Otherwise a reload would send the refused answers again, and lose what was mended since.
  if ("refused" in form.dataset) history.replaceState(null, "", location.href);

  try {
    dropOldDrafts();
    // A refused form already holds what was sent.
    if (!("refused" in form.dataset)) restore();
    form.addEventListener("input", save);
    listen(window, "storage", (event) => event.key === key && restore());
  } catch {
    // Storage is blocked. The HIT works without drafts.
  }
}

function dropOldDrafts() {
  for (const key of Object.keys(localStorage).filter((key) => key.startsWith(PREFIX))) {
    const { savedAt } = JSON.parse(localStorage.getItem(key));
    if (Date.now() - savedAt > KEEP_MILLISECONDS) localStorage.removeItem(key);
  }
}
