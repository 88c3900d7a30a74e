"""The inline elements of a TMX or XLIFF segment, as protected pieces in its text and back."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from copy import deepcopy
from itertools import cycle, islice
from typing import NamedTuple

from errpara.formats.corpora.markup import Element, name_of
from errpara.formats.xml_text import legal
from evaluation.text.protected import is_piece

_WRAPPERS = ("g", "pc", "hi")
_Seen = defaultdict[str, set[str]]  # the ids met so far, by the name of their element


class Code(NamedTuple):
    shown: str
    element: Element
    part: str  # whole, start, end, or kept: with the text after it


class Inline:
    """A segment's text, where each element shows as its code, such as {0} or <b>, or as <x1/>."""

    def __init__(self, source: Element, data: Mapping[str, str] | None = None) -> None:
        self._data = data or {}  # XLIFF 2 keeps the codes apart, by id
        self._numbers: dict[tuple[str, str], int] = {}
        self._parts = list(self._walk(source, defaultdict(set)))
        self.text = _joined(self._parts)

    def text_of(self, target: Element | None) -> str:
        """A translation's text, with the same pieces for the same elements."""
        return "" if target is None else _joined(list(self._walk(target, defaultdict(set))))

    def write(self, translation: str, target: Element) -> bool:
        """Write a translation into the target. False, with no change, if its tags do not nest."""
        waiting = defaultdict(list)
        for part in self._parts:
            if isinstance(part, Code):
                waiting[part.shown].append(part)
        for shown, codes in waiting.items():  # a plural's branch may have been copied
            more = max(translation.count(shown) - self.text.count(shown), 0)
            codes.extend(islice(cycle(codes[::-1]), more))
        pattern = "|".join(map(re.escape, sorted(waiting, key=len, reverse=True))) or "(?!)"
        draft = target.makeelement(target.tag, nsmap=target.nsmap)
        opened = [(draft, None)]
        for piece in re.split(f"({pattern})", legal(translation)):
            parent, source = opened[-1]
            if not waiting.get(piece):
                _append_text(parent, piece)
                continue
            # Equal closing tags are told apart by what is open.
            code = max(waiting[piece], key=lambda each: each.element is source)
            waiting[piece].remove(code)
            if code.part == "end":
                if opened.pop()[1] is not code.element:
                    return False
                continue
            parent.append(copy := deepcopy(code.element))
            copy.tail = copy.tail if code.part == "kept" else None
            if code.part == "start":
                copy.text, copy[:] = None, []
                opened.append((copy, code.element))
        if any(waiting.values()):
            return False
        target.text, target[:] = draft.text, list(draft)
        return True

    def _walk(self, element: Element, seen: _Seen) -> Iterator[str | Code]:
        yield element.text or ""
        for child in element:
            name, is_fixed = name_of(child), child.get("translate") == "no"
            if name == "mrk" and (is_fixed or child.get("mtype") == "protected"):
                yield Code(f"<keep>{''.join(child.itertext())}</keep>", child, "whole")
            elif name == "sm" and is_fixed:
                yield Code(f"<keep>{child.tail or ''}</keep>", child, "kept")
                continue
            elif name in _WRAPPERS:
                number = self._number(child, seen)
                start, end = (
                    self._data.get(child.get(f"dataRef{s}"), "") for s in ("Start", "End")
                )
                is_known = is_piece(start) and is_piece(end)
                yield Code(start if is_known else f"<g{number}>", child, "start")
                yield from self._walk(child, seen)
                yield Code(end if is_known else f"</g{number}>", child, "end")
            elif name == "mrk":  # a term or a comment, on words that are translated
                yield from self._walk(child, seen)
            elif name:
                hints = (child.get(each) for each in ("equiv-text", "equiv", "disp"))
                codes = [self._data.get(child.get("dataRef")), *hints, child.text]
                shown = next((each for each in codes if each and is_piece(each)), "")
                yield Code(shown or f"<x{self._number(child, seen)}/>", child, "whole")
            yield child.tail or ""

    def _number(self, element: Element, seen: _Seen) -> int:
        """Number an element by its id or, with none, by its place among those of its name."""
        name, own = name_of(element), element.get("id") or element.get("x") or element.get("i")
        key = name, own or f"#{len(seen[name])}"
        seen[name].add(key[1])
        return self._numbers.setdefault(key, len(self._numbers) + 1)


def _joined(parts: list[str | Code]) -> str:
    return "".join(part if isinstance(part, str) else part.shown for part in parts)


def _append_text(parent: Element, text: str) -> None:
    if len(parent):
        parent[-1].tail = (parent[-1].tail or "") + text
    else:
        parent.text = (parent.text or "") + text
