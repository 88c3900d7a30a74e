// Placeholders, tags and fixed terms, which a worker may move but must keep.
const buttonsOf = (item) => [...item.querySelectorAll("[data-fixed] button")];

export const element = (tag, textContent, properties) => Object.assign(document.createElement(tag), { textContent }, properties);
export const pieceElement = (text) => element("code", text, { className: "piece", dir: "ltr" });

export function showWithPieces(element, text, item) {
  const pieces = buttonsOf(item).map((button) => button.textContent).sort((a, b) => b.length - a.length);
  const escaped = pieces.map((piece) => piece.replace(/[^\w\s]/gu, (sign) => `\\u{${sign.codePointAt(0).toString(16)}}`));
  const stretches = pieces.length ? text.split(new RegExp(`(${escaped.join("|")})`, "u")) : [text];
  element.replaceChildren(
    ...stretches.map((stretch, at) =>
      at % 2 ? Object.assign(document.createElement("code"), { className: "piece", dir: "ltr", textContent: stretch }) : stretch,
    ),
  );
}

export function offerPiecesOf(text, item) {
  const buttons = buttonsOf(item);
  for (const button of buttons) button.hidden = !text.includes(button.textContent);
  if (buttons.length) buttons[0].parentElement.hidden = buttons.every((button) => button.hidden);
}

export function insertPiecesInto(field, item) {
  for (const button of buttonsOf(item)) {
    button.addEventListener("click", () => {
      if (field.readOnly) return;
      field.setRangeText(button.textContent, field.selectionStart, field.selectionEnd, "end");
      field.focus();
      field.dispatchEvent(new Event("input", { bubbles: true }));
    });
  }
}
