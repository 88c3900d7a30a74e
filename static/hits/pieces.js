// Placeholders, tags and fixed terms, which a worker may move but must keep.
const buttonsOf = (item) => [...item.querySelectorAll("[data-fixed] button")];

export const element = (tag, textContent, properties) => Object.assign(document.createElement(tag), { textContent }, properties);
export const pieceElement = (text) => element("code", text, { className: "piece", dir: "ltr" });
export const piecesOf = (item) => buttonsOf(item).map((button) => button.textContent).sort((a, b) => b.length - a.length);
// For a regular expression with the flag u.
export const escaped = (text) => text.replace(/[^\w\s]/gu, (sign) => `\\u{${sign.codePointAt(0).toString(16)}}`);

export function showWithPieces(parent, text, item) {
  const pieces = piecesOf(item).map(escaped);
  const stretches = pieces.length ? text.split(new RegExp(`(${pieces.join("|")})`, "u")) : [text];
  parent.replaceChildren(...stretches.map((stretch, at) => (at % 2 ? pieceElement(stretch) : stretch)));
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
