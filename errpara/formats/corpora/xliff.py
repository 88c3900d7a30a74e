"""XLIFF 1.2 and 2, and the dialects of Trados and memoQ."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import chain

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
from errpara.formats.corpora.size_limits import OVER_LIMIT, excess, xliff_limits
from errpara.formats.corpora.stamps import (
    SUGGESTS,
    TOO_LONG,
    Recall,
    Stamped,
    check_stamp,
    recall_nothing,
    review_notes,
    stamp,
)
from errpara.formats.corpora.stand_ins import COPIES_NOTE, StandIns, is_copy, tell_of_keys
from errpara.formats.corpora.tmx import revise_in
from errpara.formats.corpora.xliff_states import (
    Standing,
    is_locked,
    mark_as_machines,
    mark_as_untranslated,
    standing_of,
)
from errpara.formats.xml_text import legal
from evaluation.errors import UserError

MAX_SEGMENTS = 500  # in one unit, through which each of them is looked for

_OF_A_TARGET = ("target", "alt-trans", "matches")
_OF_ITS_STATE = re.compile(r"approved|state|subState|status|conf|origin(-system)?|percent|stamp\d+")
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
    is_untranslated: Callable[[str], bool] | None  # asked about a copy of the source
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
        self.standing, self.is_copied = standing(stamped), False
        if stamped is Stamped.NO and self.standing is Standing.MACHINE:
            self.standing = standing(stamped := self.recall(self.inline.text, text))
        if self.standing is Standing.COPY and self.is_untranslated:
            self.is_copied = self.is_untranslated(self.inline.text)
            self.standing = Standing.EMPTY if self.is_copied else standing(stamped, is_meant=True)
        self.target_text = text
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
        if text in _comments(self.unit):
            return
        if self.unit is self.holder:
            self._add("note").text = legal(text)
            return
        if (notes := self.unit.find("{*}notes")) is None:
            first = next(self.unit.iterchildren("{*}originalData", "{*}ignorable", "{*}segment"))
            first.addprevious(notes := add_child(self.unit, "notes"))
        add_child(notes, "note", text)

    def check_size(self) -> str:
        """Note in its unit whether the targets together are over a limit. If so, say by what."""
        _remove_notes(self.unit, TOO_LONG)
        texts = self.unit.xpath("(. | *[local-name()='segment'])/*[local-name()='target']//text()")
        spaces = self.unit.xpath("*[local-name()='ignorable']/*[last()]//text()")
        if not (note := excess("".join(texts + spaces), xliff_limits(self.unit))):
            return ""
        self.add_note(note)
        return f"unit {self.unit.get('id', '')[:40]} has {note.removeprefix(TOO_LONG)}"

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
    stand_ins, counts = stand_ins_of(document, *languages), Counter[str]()
    is_template = _is_template(document, *languages)

    def segments() -> Iterator[Segment]:
        units = stream_xml(document, "xliff", UNITS)
        for pair in _pairs(units, *languages, is_untranslated=stand_ins.is_untranslated):
            segment = pair.segment
            if is_template:
                counts["reworded"] += bool(pair.target_text.strip()) and not is_copy(
                    segment.text, pair.target_text
                )
                segment = replace(segment, references=[], translation="", kept=None)
            else:
                counts["unfinished"] += pair.standing is Standing.UNFINISHED
                counts["copies"] += pair.is_copied
            if not segment.text.strip():
                counts["blank"] += 1
            elif stand_ins.is_key(segment.text):
                counts["keys"] += 1
            else:
                yield segment

    found = Spool(segments())
    tell_of_keys(
        document, keys=counts["keys"], texts=len(found), is_monolingual=bool(counts["reworded"])
    )
    document.note("units with no source text, left out", counts["blank"])
    document.note(
        "fuzzy, rejected or unfinished targets, not taken as references", counts["unfinished"]
    )
    document.note(COPIES_NOTE, counts["copies"])
    document.note(
        "targets in the source language that differ from it, not used", counts["reworded"]
    )
    return Contents(found, "" if is_template else languages[1])


def write(document: Document, fill: Fill) -> bytes:
    xml = EditedXml(document, "xliff")
    root = xml.root
    source, target = pick_languages(units_of(root), document)
    stand_ins = stand_ins_of(document, source, target)
    if document.target_language and _is_template(document, source, target):
        for unit in {pair.unit for pair in _pairs(units_of(root), source, target)}:
            clear(unit)
            _name_target(unit, document.target_language)
        target = document.target_language
    if added := [each for each in document.added if not stand_ins.is_key(each.text)]:
        _add_units(next(_pairs(units_of(root), source, target)).unit, added)
    # All are read first, since writing one segment marks the whole of its unit.
    units, written = units_of(root), {}
    pairs = list(_pairs(units, source, target, document.recall, stand_ins.is_untranslated))
    for pair in pairs:
        if stand_ins.is_key(pair.segment.text):  # it is left to people
            pair.segment.kept = pair.segment.kept or ""
        if not (translation := pair.segment.text.strip() and fill(pair.segment)):
            continue
        if pair.segment.kept is not None or not pair.write(translation):
            pair.add_note(document.suggest(pair.segment, translation))
            continue
        written[pair.unit], pair.is_copied = pair, False
        if not languages_of(pair.holder)[1]:
            _name_target(pair.unit, document.target_language)
    # Among translations, a short copy would pass for one when the file comes back.
    for pair in (each for each in pairs if written and each.is_copied and each.mark is None):
        mark_as_untranslated(holder=pair.holder, target=pair.holder.find("{*}target"))
    too_long = [told for pair in written.values() if (told := pair.check_size())]
    document.notes += review_notes(document.target_language, OVER_LIMIT, too_long)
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


def clear(unit: Element) -> None:
    """Remove a unit's targets, and all that is said of them."""
    for each in list(unit.iter("{*}*")):
        kinds = [c.get("context-type", "") for c in each.iterfind("{*}context")]
        is_about_target = "target" in (each.get("annotates"), each.get("appliesTo"))
        is_stamp = any(kind.startswith(STAMP_CONTEXT) for kind in kinds)
        if name_of(each) in _OF_A_TARGET or is_about_target or is_stamp:
            remove(each)
        elif name_of(each) in (*UNITS, "segment", "seg"):
            for name in each.keys():  # noqa: SIM118
                if _OF_ITS_STATE.fullmatch(name.rpartition("}")[2]):
                    del each.attrib[name]
    _remove_notes(unit, SUGGESTS, TOO_LONG)


def _remove_notes(unit: Element, *openings: str) -> None:
    for note in unit.findall(".//{*}note"):
        if (note.text or "").startswith(openings):
            remove(note)
    for notes in unit.findall("{*}notes"):
        if not len(notes):
            remove(notes)


def remove(element: Element) -> None:
    """Remove an element with its indent."""
    if (before := element.getprevious()) is not None:
        before.tail = element.tail
    element.getparent().remove(element)


def stand_ins_of(document: Document, source: str, target: str) -> StandIns:
    def messages() -> Iterator[tuple[str, str]]:
        for pair in _pairs(stream_xml(document, "xliff", UNITS), source, target):
            is_machines = pair.standing is Standing.MACHINE
            yield pair.segment.text, "" if is_machines else pair.target_text

    return StandIns(document, target, messages)


def _is_template(document: Document, source: str, target: str) -> bool:
    """Whether its target language is its source language, and another is wanted."""
    is_wanted = document.target_language in (target, document.source_language)
    return target == (source or document.source_language) and not is_wanted


def _name_target(unit: Element, language: str) -> None:
    is_second = name_of(unit) == "unit"
    owner = unit.getroottree().getroot() if is_second else next(unit.iterancestors("{*}file"))
    owner.set("trgLang" if is_second else "target-language", language)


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
    ancestors = list(element.iterancestors())

    def named(*names: str) -> str:
        said = (each.get(name) for name in names for each in ancestors)
        return _language(next(filter(None, said), ""))

    return named("source-language", "srcLang"), named("target-language", "trgLang")


def pick_languages(units: Iterable[Element], document: Document) -> tuple[str, str]:
    pairs = set(map(languages_of, units))
    source, targets = document.pick_source([s for s, _ in pairs]), {t for _, t in pairs} - {""}
    others = {each for each in targets if not _is_template(document, source, each)}
    return source, document.pick_target(others) or next(iter(targets), "")


def _pairs(
    units: Iterable[Element],
    source: str,
    target: str,
    recall: Recall = recall_nothing,
    is_untranslated: Callable[[str], bool] | None = None,
) -> Iterator[_Pair]:
    notes: dict[Element, list[str]] = {}  # of the open groups, since a stream drops them
    for unit in units:
        groups = unit.iterancestors("{*}group")
        notes = {each: notes[each] if each in notes else _comments(each) for each in groups}
        its_source, its_target = languages_of(unit)
        if (
            its_source in (source, "")
            and its_target in (target, "")
            and is_translatable(unit)
            and any(True for _ in unit.iterancestors("{*}file"))
        ):
            yield from segments_of(unit, recall, is_untranslated, chain(*notes.values()))


def segments_of(
    unit: Element,
    recall: Recall,
    is_untranslated: Callable[[str], bool] | None = None,
    group_notes: Iterable[str] = (),
) -> Iterator[_Pair]:
    key, target = unit.get("id", ""), unit.find("{*}target")
    marks = _marks(unit.find("{*}seg-source"))
    is_target_whole = (
        target is not None and not _marks(target) and "".join(target.itertext()).strip()
    )
    holders = unit.findall("{*}segment") or [unit]
    comments = [*map(str, xliff_limits(unit)), *_comments(unit), *group_notes]
    if max(len(marks), len(holders)) > MAX_SEGMENTS:
        raise UserError(
            f"The unit '{key[:40]}' is over the limit of {MAX_SEGMENTS} segments. Split it."
        )
    if marks and not is_target_whole:
        for number, mark in enumerate(marks, start=1):
            own = mark.get("mid", "")
            full = f"{key}:{own}" if len(marks) > 1 else key
            yield _Pair(full, unit, Inline(mark), number, comments, recall, is_untranslated, own)
        return
    data = {each.get("id"): each.text or "" for each in unit.iterfind("{*}originalData/{*}data")}
    for number, holder in enumerate(holders, start=1):
        source = next(holder.iterchildren("{*}source"), holder.makeelement("source"))
        own = f"{key}:{holder.get('id', number)}" if len(holders) > 1 else key
        yield _Pair(own, holder, Inline(source, data), number, comments, recall, is_untranslated)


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
