"""XLIFF 1.2 and 2, and the dialects of Trados and memoQ."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache

from errpara.core.languages import named_language
from errpara.core.spool import Spool
from errpara.formats.corpora.base import Contents, Document, Fill, Segment
from errpara.formats.corpora.inline import Inline
from errpara.formats.corpora.markup import (
    Element,
    add_after,
    name_of,
    parse_xml,
    stream_xml,
    xml_bytes,
)
from errpara.formats.corpora.xliff_states import Standing, mark_as_machines, standing_of

_UNITS = ("trans-unit", "unit")
# Kinds of note and context that are for programs, or about a translation.
_NOT_FOR_PEOPLE = re.compile(
    r"location|sourcefile|linenumber|numparams|database|record|target|.*(previous|hash|[-_:]id).*",
    re.IGNORECASE,
)
_KINDS_OF_NOTE = ("category", "context-type", "purpose", "annotates", "appliesTo")

_language = lru_cache(named_language)


@dataclass
class _Pair:
    """One segment's source, and where its target is or would be."""

    key: str
    holder: Element  # of the <source> and the <target>
    inline: Inline
    mark: str | None = None  # its id, in a unit that XLIFF 1.2 has segmented

    def __post_init__(self) -> None:
        target = self.holder.find("{*}target")
        records = self.holder.iterfind("{*}seg-defs/{*}seg")
        self.trados = next((each for each in records if each.get("id") == self.mark), None)
        text = self.inline.text_of(self._place_in(target))
        self.standing = standing_of(
            self.inline.text, text, holder=self.holder, target=target, trados=self.trados
        )
        file = next(self.holder.iterancestors("{*}file"))
        self.segment = Segment(
            f"unit {self.key}",
            self.inline.text,
            self.key,
            document=file.get("original") or file.get("id", ""),
            references=[text] if self.standing is Standing.FINISHED else [],
            translation=text if self.standing is Standing.MACHINE else "",
            comments=_comments(self.holder),
        )

    @property
    def is_open(self) -> bool:
        is_locked = self.trados is not None and self.trados.get("locked") == "true"
        return self.standing in (Standing.EMPTY, Standing.MACHINE) and not is_locked

    def write(self, translation: str) -> None:
        if not self.inline.write(translation, self.holder.makeelement("trial")):
            return
        target = self.holder.find("{*}target")
        if target is None:
            *_, source = self.holder.iterchildren("{*}source", "{*}seg-source")
            target = add_after(source, "target")
        if self.mark is not None and not _marks(target):
            frame = deepcopy(self.holder.find("{*}seg-source"))
            for mark in _marks(frame):
                mark.text, mark[:] = None, []
            target.text, target[:] = frame.text, list(frame)
        if (place := self._place_in(target)) is not None:
            self.inline.write(translation, place)
            mark_as_machines(holder=self.holder, target=target, trados=self.trados)

    def _place_in(self, target: Element | None) -> Element | None:
        if target is None or self.mark is None:
            return target
        return next((each for each in _marks(target) if each.get("mid") == self.mark), None)


def read(document: Document) -> Contents:
    languages = _pick_languages(stream_xml(document, "xliff", _UNITS), document)
    counts = Counter[str]()

    def segments() -> Iterator[Segment]:
        for pair in _pairs(stream_xml(document, "xliff", _UNITS), *languages):
            counts["unfinished"] += pair.standing is Standing.UNFINISHED
            counts["blank"] += not pair.segment.text.strip()
            if pair.segment.text.strip():
                yield pair.segment

    found = Spool(segments())
    document.note("units with no source text, left out", counts["blank"])
    document.note(
        "fuzzy, rejected or unfinished targets, not taken as references", counts["unfinished"]
    )
    return Contents(found, languages[1])


def write(document: Document, fill: Fill) -> bytes:
    root = parse_xml(document, "xliff")
    units = [element for element in root.iter() if name_of(element) in _UNITS]
    # All are read first, since writing one segment marks the whole of its unit.
    for pair in list(_pairs(units, *_pick_languages(units, document))):
        if pair.is_open and pair.segment.text.strip() and (translation := fill(pair.segment)):
            pair.write(translation)
            if not _languages_of(pair.holder)[1]:
                is_second = name_of(pair.holder) == "segment"
                owner = root if is_second else next(pair.holder.iterancestors("{*}file"))
                owner.set("trgLang" if is_second else "target-language", document.target_language)
    return xml_bytes(root)


def _languages_of(element: Element) -> tuple[str, str]:
    named = {name: value for each in element.iterancestors() for name, value in each.items()}
    return (
        _language(named.get("source-language") or named.get("srcLang", "")),
        _language(named.get("target-language") or named.get("trgLang", "")),
    )


def _pick_languages(units: Iterable[Element], document: Document) -> tuple[str, str]:
    pairs = set(map(_languages_of, units))
    return document.pick_source([s for s, _ in pairs]), document.pick_target([t for _, t in pairs])


def _pairs(units: Iterable[Element], source: str, target: str) -> Iterator[_Pair]:
    for unit in units:
        its_source, its_target = _languages_of(unit)
        said = (each.get("translate") for each in (unit, *unit.iterancestors()))
        if (
            its_source in (source, "")
            and its_target in (target, "")
            and next(filter(None, said), "yes") != "no"
            and unit.get("restype") != "x-gettext-domain-header"
            and any(True for _ in unit.iterancestors("{*}file"))
        ):
            yield from _segments_of(unit)


def _segments_of(unit: Element) -> Iterator[_Pair]:
    key, target = unit.get("id", ""), unit.find("{*}target")
    marks = _marks(unit.find("{*}seg-source"))
    is_target_whole = (
        target is not None and not _marks(target) and "".join(target.itertext()).strip()
    )
    if marks and not is_target_whole:
        for mark in marks:
            own = mark.get("mid", "")
            yield _Pair(f"{key}:{own}" if len(marks) > 1 else key, unit, Inline(mark), own)
        return
    data = {each.get("id"): each.text or "" for each in unit.iterfind("{*}originalData/{*}data")}
    holders = unit.findall("{*}segment") or [unit]
    for number, holder in enumerate(holders, start=1):
        source = next(holder.iterchildren("{*}source"), holder.makeelement("source"))
        own = f"{key}:{holder.get('id', number)}" if len(holders) > 1 else key
        yield _Pair(own, holder, Inline(source, data))


def _comments(holder: Element) -> list[str]:
    """The notes and context of a segment's unit."""
    unit = holder.getparent() if name_of(holder) == "segment" else holder
    paths = ("{*}context-group/{*}context", "{*}note", "{*}notes/{*}note")
    return [
        note.text or ""
        for path in paths
        for note in unit.iterfind(path)
        if not any(
            _NOT_FOR_PEOPLE.fullmatch(element.get(name, ""))
            for element in (note, note.getparent())
            for name in _KINDS_OF_NOTE
        )
    ]


def _marks(element: Element | None) -> list[Element]:
    return [] if element is None else element.findall(".//{*}mrk[@mtype='seg']")
