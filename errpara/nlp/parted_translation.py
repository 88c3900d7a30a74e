"""Translates the parts of a text apart, and puts them back between the same separators."""

import re
from collections.abc import Callable, Sequence

from errpara.engines.base import Untranslated
from errpara.engines.faults import find_fault
from evaluation.text.parts import find_breaks, unwrapped_parts, with_parts

Translate = Callable[[Sequence[str]], list[str]]

_BREAK = re.compile(r"(?<!\s)[^\S\r\n\t]*+[\r\n\t]\s*")


def translate_apart(texts: Sequence[str], translate: Translate) -> list[str]:
    """Translate each distinct part once. A text with a part that fails is Untranslated."""
    cut = {text: unwrapped_parts(text) for text in texts}
    sent = dict.fromkeys(
        part
        for text, parts in cut.items()
        for part in parts
        if part == text or any(map(str.isalpha, part))  # a rule, or a cell of figures, stays
    )
    made = dict(zip(sent, translate(list(sent)) if sent else [], strict=True))

    def joined(text: str) -> str:
        if not find_breaks(text):
            return made[text]
        outputs = [made.get(part, part) for part in cut[text]]
        if fault := next(filter(None, map(find_fault, cut[text], outputs)), ""):
            return Untranslated.because(fault)
        return with_parts(text, [each.strip() for each in outputs])

    return list(map(joined, texts))


def flat(output: str) -> str:
    """An engine's output with no break or tab of its own making, which would pass for a part's."""
    return _BREAK.sub(" ", output).strip() if _BREAK.search(output) else output
