// A word, or else one character with its accents. Scripts without spaces go by character.
const LETTER = String.raw`(?![\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Mymr}])[\p{L}\p{N}\p{M}]`;
const TOKEN = String.raw`(?:${LETTER})+(?:['’](?:${LETTER})+)*|\S(?:[\p{M}\p{Emoji_Modifier}]|\u200d\S)*`;

// How `text` differs from `old`, word by word, as runs that cover both texts in order.
// Each has `isSame`, and its ranges `from` in `old` and `to` in `text`. `whole` matches what is never cut.
export function compare(old, text, whole) {
  const token = new RegExp(`${whole}|${TOKEN}`, "gu");
  const [a, b] = [old, text].map((each) => [...each.matchAll(token)]);
  // How many tokens a and b have in common from each pair of places on.
  const common = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      common[i][j] = a[i][0] === b[j][0] ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }

  const runs = [];
  function advance(oldEnd, end, isSame) {
    const last = runs.at(-1);
    const [from, to] = [[last?.from[1] ?? 0, oldEnd], [last?.to[1] ?? 0, end]];
    runs.push({ isSame: isSame || !(old.slice(...from) + text.slice(...to)).trim(), from, to });
  }
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    if (a[i][0] === b[j][0]) {
      advance(a[i].index, b[j].index, false);
      advance(a[i].index + a[i++][0].length, b[j].index + b[j++][0].length, true);
    } else if (common[i + 1][j] >= common[i][j + 1]) i++;
    else j++;
  }
  advance(old.length, text.length, false);
  return runs;
}
