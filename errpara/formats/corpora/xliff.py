"""XLIFF 1.2 and 2, and the dialects of Trados and memoQ."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache, partial

from lxml import etree

from errpara.core.languages import named_language
from errpara.core.spool import Spool
from errpara.formats.corpora.base import Contents, Document, Fill, Segment
from errpara.formats.corpora.inline import Inline
from errpara.formats.corpora.markup import (
    EditedXml,
    Element,
    add_after,
    add_child,
    name_of,
    stream_xml,
)
from errpara.formats.corpora.stamps import (
    Recall,
    Stamped,
    check_stamp,
    recall_nothing,
    stamp,
)
from errpara.formats.corpora.tmx import revise_in
from errpara.formats.corpora.xliff_states import Standing, is_locked, mark_as_machines, standing_of
from errpara.formats.xml_text import legal
from evaluation.errors import UserError

MAX_SEGMENTS = 500  # in one unit, through which each of them is looked for

UNITS = ("trans-unit", "unit")
# Kinds of note and context that are for programs, or about a translation.
_NOT_FOR_PEOPLE = re.compile(
    r"location|sourcefile|linenumber|numparams|database|record|target|.*(previous|hash|[-_:]id).*",
    re.IGNORECASE,
)
_KINDS_OF_NOTE = ("category", "context-type", "purpose", "annotates", "appliesTo")
_NAMESPACE, STAMP_CONTEXT = "urn:errpara", "x-errpara-"

etree.register_namespace("errpara", _NAMESPACE)
_language = lru_cache(named_language)


@dataclass
class _Pair:
    """One segment's source, and where its target is or would be."""

    key: str
    holder: Element  # of the <source> and the <target>
    inline: Inline
    number: int  # within its unit
    comments: list[str]  # of its unit
    recall: Recall
    mark: str | None = None  # its id, in a unit that XLIFF 1.2 has segmented

    def __post_init__(self) -> None:
        records = self.holder.iterfind("{*}seg-defs/{*}seg")
        self.trados = next((each for each in records if each.get("id") == self.mark), None)
        self.unit = self.holder.getparent() if name_of(self.holder) == "segment" else self.holder
        target = self.holder.find("{*}target")
        text = self.inline.text_of(self._place_in(target))
        standing = partial(
            standing_of,
            self.inline.text,
            text,
            holder=self.holder,
            target=target,
            trados=self.trados,
        )
        stamped = self._check_stamp(text)
        if stamped is Stamped.NO and standing(stamped) is Standing.MACHINE:
            stamped = self.recall(self.inline.text, text)
        self.standing = standing(stamped)
        has_place = self._place_in(target) is not None or not _marks(target)
        is_open = has_place and self.standing in (Standing.EMPTY, Standing.MACHINE)
        file = next(self.holder.iterancestors("{*}file"))
        self.segment = Segment(
            f"unit {self.key}",
            self.inline.text,
            self.key,
            document=name_of_file(file),
            references=[text] if self.standing is Standing.FINISHED else [],
            translation=text if self.standing is Standing.MACHINE else "",
            comments=self.comments,
            is_stamped=stamped is not Stamped.NO,
            kept=None if is_open and not is_locked(self.holder, self.trados) else text,
        )

    def write(self, translation: str) -> bool:
        """Write a stamped translation. False, with nothing changed, if its tags do not nest."""
        if not self.inline.write(translation, self.holder.makeelement("trial")):
            return False
        target = self.holder.find("{*}target")
        if target is None:
            target = self._add("target")
        if self.mark is not None and not _marks(target):
            frame = deepcopy(self.holder.find("{*}seg-source"))
            for mark in _marks(frame):
                mark.text, mark[:] = None, []
            target.text, target[:] = frame.text, list(frame)
        self.inline.write(translation, place := self._place_in(target))
        mark_as_machines(holder=self.holder, target=target, trados=self.trados)
        element, name = self._stamp_place()
        if element is None:
            element = add_child(self._add("context-group"), "context")
            element.set("context-type", f"{STAMP_CONTEXT}{self.number}")
        element.set(name, stamp(self.inline.text, self.inline.text_of(place)))
        return True

    def add_note(self, text: str) -> None:
        if text in self.segment.comments:
            return
        if self.unit is self.holder:
            self._add("note").text = legal(text)
            return
        if (notes := self.unit.find("{*}notes")) is None:
            first = next(self.unit.iterchildren("{*}originalData", "{*}ignorable", "{*}segment"))
            first.addprevious(notes := add_child(self.unit, "notes"))
        add_child(notes, "note", text)

    def _add(self, name: str) -> Element:
        """Add an element after the source and the target."""
        *_, last = self.holder.iterchildren("{*}source", "{*}seg-source", "{*}target")
        return add_after(last, name)

    def _stamp_place(self) -> tuple[Element | None, str]:
        """Where the stamp goes: an element, if it is there yet, and its attribute.

        XLIFF 2 allows no attribute of ours on a segment, nor the strict schema of 1.2 on a unit.
        """
        if self.trados is not None:
            return self.trados, "origin-system"
        if self.unit is not self.holder:
            return self.unit, f"{{{_NAMESPACE}}}stamp{self.number}"
        return self.unit.find(f"*/*[@context-type='{STAMP_CONTEXT}{self.number}']"), "crc"

    def _check_stamp(self, text: str) -> Stamped:
        element, name = self._stamp_place()
        if element is not None and (note := element.get(name)):
            return check_stamp(note, self.inline.text, text)
        # In XLIFF 1.2, the mark for one segment is on its whole unit, and says nothing of the rest.
        kinds = (each.get("context-type", "") for each in self.holder.iterfind("*/{*}context"))
        is_beside = element is None and any(each.startswith(STAMP_CONTEXT) for each in kinds)
        return Stamped.EDITED if is_beside else Stamped.NO

    def _place_in(self, target: Element | None) -> Element | None:
        if target is None or self.mark is None:
            return target
        return next((each for each in _marks(target) if each.get("mid") == self.mark), None)


def read(document: Document) -> Contents:
    languages = pick_languages(stream_xml(document, "xliff", UNITS), document)
    counts = Counter[str]()

    def segments() -> Iterator[Segment]:
        for pair in _pairs(stream_xml(document, "xliff", UNITS), *languages):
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
    xml = EditedXml(document, "xliff")
    root = xml.root
    languages = pick_languages(units_of(root), document)
    if document.added:
        _add_units(next(_pairs(units_of(root), *languages)).unit, document.added)
    # All are read first, since writing one segment marks the whole of its unit.
    for pair in list(_pairs(units_of(root), *languages, document.recall)):
        if not (translation := pair.segment.text.strip() and fill(pair.segment)):
            continue
        if pair.segment.kept is not None or not pair.write(translation):
            pair.add_note(document.suggest(pair.segment, translation))
        elif not languages_of(pair.holder)[1]:
            is_second = name_of(pair.holder) == "segment"
            owner = root if is_second else next(pair.holder.iterancestors("{*}file"))
            owner.set("trgLang" if is_second else "target-language", document.target_language)
    return bytes(xml)


def write_source(document: Document, revise: Fill) -> bytes:
    """Replace sources, but for those of a unit that is segmented, locked or a plural's form."""
    xml = EditedXml(document, "xliff")
    for pair in list(_pairs(units_of(xml.root), *pick_languages(units_of(xml.root), document))):
        if new := pair.segment.text.strip() and revise(pair.segment):
            is_split = (
                pair.unit.find("{*}seg-source") is not None
                or len(pair.unit.findall("{*}segment")) > 1
                or pair.unit.getparent().get("restype") == "x-gettext-plurals"
            )
            is_open = not (is_split or is_locked(pair.holder, pair.trados))
            if not (is_open and revise_in(pair.holder.find("{*}source"), pair.inline, new)):
                document.suggested.append(pair.segment)
    return bytes(xml)


def is_translatable(unit: Element) -> bool:
    said = (each.get("translate") for each in (unit, *unit.iterancestors()))
    is_header = unit.get("restype") == "x-gettext-domain-header"
    return next(filter(None, said), "yes") != "no" and not is_header


def _add_units(model: Element, segments: Iterable[Segment]) -> None:
    """Append each segment to the file that it names, or else to the one that holds `model`."""
    usual = next(model.iterancestors("{*}file"))
    files = {name_of_file(each): each for each in usual.getparent().iterfind("{*}file")}
    for segment in segments:
        file = files.get(segment.document, usual)
        key = segment.key.removeprefix(f"{name_of_file(file)}:")
        holder = add_child(body_of(file), name_of(model), id=key)
        if name_of(model) == "unit":
            holder = add_child(holder, "segment")
        add_child(holder, "source", segment.text)
        if reference := next(filter(None, segment.references), ""):
            add_child(holder, "target", reference)


def units_of(root: Element) -> list[Element]:
    return [element for element in root.iter() if name_of(element) in UNITS]


def name_of_file(file: Element) -> str:
    return str(file.get("original") or file.get("id", ""))


def body_of(file: Element) -> Element:
    return next(file.iterchildren("{*}body"), file)


def languages_of(element: Element) -> tuple[str, str]:
    def named(*names: str) -> str:
        said = (each.get(name) for name in names for each in element.iterancestors())
        return _language(next(filter(None, said), ""))

    return named("source-language", "srcLang"), named("target-language", "trgLang")


def pick_languages(units: Iterable[Element], document: Document) -> tuple[str, str]:
    pairs = set(map(languages_of, units))
    return document.pick_source([s for s, _ in pairs]), document.pick_target([t for _, t in pairs])


def _pairs(
    units: Iterable[Element], source: str, target: str, recall: Recall = recall_nothing
) -> Iterator[_Pair]:
    for unit in units:
        its_source, its_target = languages_of(unit)
        if (
            its_source in (source, "")
            and its_target in (target, "")
            and is_translatable(unit)
            and any(True for _ in unit.iterancestors("{*}file"))
        ):
            yield from segments_of(unit, recall)


def segments_of(unit: Element, recall: Recall) -> Iterator[_Pair]:
    key, target = unit.get("id", ""), unit.find("{*}target")
    marks = _marks(unit.find("{*}seg-source"))
    is_target_whole = (
        target is not None and not _marks(target) and "".join(target.itertext()).strip()
    )
    holders, comments = unit.findall("{*}segment") or [unit], _comments(unit)
    if max(len(marks), len(holders)) > MAX_SEGMENTS:
        raise UserError(
            f"The unit '{key[:40]}' is over the limit of {MAX_SEGMENTS} segments. Split it."
        )
    if marks and not is_target_whole:
        for number, mark in enumerate(marks, start=1):
            own = mark.get("mid", "")
            full = f"{key}:{own}" if len(marks) > 1 else key
            yield _Pair(full, unit, Inline(mark), number, comments, recall, own)
        return
    data = {each.get("id"): each.text or "" for each in unit.iterfind("{*}originalData/{*}data")}
    for number, holder in enumerate(holders, start=1):
        source = next(holder.iterchildren("{*}source"), holder.makeelement("source"))
        own = f"{key}:{holder.get('id', number)}" if len(holders) > 1 else key
        yield _Pair(own, holder, Inline(source, data), number, comments, recall)


def _comments(unit: Element) -> list[str]:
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
