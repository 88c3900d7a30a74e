import { canShare, listen, show } from "./page.js";

const PATIENCE_MILLISECONDS = 10_000;

// Sends the form as the browser would, and shows the reply in this document. Until a reply comes the
// answers stay on the screen, and may be sent again, since the server stores them once.
export function sendInPlace(form, enliven) {
  if (form.method !== "post" || !canShare(document)) return;
  const bar = form.querySelector(".actions");
  const unconfirmed = bar.querySelector("[data-unconfirmed]");
  let attempt, timer;

  function setState(state) {
    clearTimeout(timer);
    bar.dataset.state = state;
    unconfirmed.textContent = state === "unconfirmed" ? unconfirmed.dataset.unconfirmed : "";
    // A slow reply is still awaited, but no longer keeps the worker from trying again.
    if (state === "sending") timer = setTimeout(setState, PATIENCE_MILLISECONDS, "unconfirmed");
  }

  async function send(submitter) {
    attempt?.abort();
    const { signal } = (attempt = new AbortController());
    setState("sending");
    const answer = await post(form, submitter, signal).catch(() => null);
    if (signal.aborted) return;
    setState(answer ? "" : "unconfirmed");
    if (answer) follow(...answer);
  }

  function follow(reply, page) {
    if (reply.ok && canShare(page)) {
      try {
        show(page, reply.url, enliven);
      } catch (error) {
        // The site may have been upgraded since these scripts were loaded.
        location.reload();
        throw error;
      }
    } else if (reply.redirected) location.assign(reply.url);
    // The browser can ask again, and show whatever the server has to say.
    else form.submit();
  }

  setState("");
  // On the document, so that the form's own checks come first.
  listen(document, "submit", (event) => {
    if (event.target !== form || event.defaultPrevented) return;
    event.preventDefault();
    if (bar.dataset.state !== "sending") send(event.submitter);
  });
}

// The reply and its page, or nothing if another try may fare better.
async function post(form, submitter, signal) {
  const body = new URLSearchParams(new FormData(form));
  if (submitter?.name) body.append(submitter.name, submitter.value);
  const reply = await fetch(form.action, { method: "POST", body, signal });
  if (reply.status >= 500 || [408, 429].includes(reply.status)) return null;
  return [reply, new DOMParser().parseFromString(await reply.text(), "text/html")];
}
