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
    sent = dict.fromkeys(part for text in texts for part in parts_to_send(text))
    made = dict(zip(sent, translate(list(sent)) if sent else [], strict=True))

    def joined(text: str) -> str:
        if not find_breaks(text):
            return made[text]
        parts = unwrapped_parts(text)
        outputs = [made.get(part, part) for part in parts]
        for part, output in zip(parts, outputs, strict=True):
            if fault := find_fault(part, output):
                return Untranslated.because(f"{fault}, in “{part[:40]}”" if parts[1:] else fault)
        return with_parts(text, [each.strip() for each in outputs])

    return list(map(joined, texts))


def parts_to_send(text: str) -> list[str]:
    """The parts that need translating. A rule, or a cell of figures, stays as it is."""
    return [part for part in unwrapped_parts(text) if part == text or any(map(str.isalpha, part))]


def flat(text: str) -> str:
    """Replace breaks and tabs by spaces. Those of an engine's making would pass for separators."""
    return _BREAK.sub(" ", text).strip() if _BREAK.search(text) else text
