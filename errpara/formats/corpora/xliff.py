"""XLIFF 1.2 and 2, and the dialects of Trados and memoQ."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass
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
    parse_xml,
    stream_xml,
)
from errpara.formats.corpora.stamps import (
    SUGGESTS,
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
MAX_COUNT_DIGITS = 5  # a longer id is a checksum

_OF_A_TARGET = ("target", "alt-trans", "matches")
_OF_ITS_STATE = re.compile(r"approved|state|subState|status|conf|origin(-system)?|percent|stamp\d+")
_UNITS = ("trans-unit", "unit")
# Kinds of note and context that are for programs, or about a translation.
_NOT_FOR_PEOPLE = re.compile(
    r"location|sourcefile|linenumber|numparams|database|record|target|.*(previous|hash|[-_:]id).*",
    re.IGNORECASE,
)
_KINDS_OF_NOTE = ("category", "context-type", "purpose", "annotates", "appliesTo")
_NAMESPACE, _STAMP_CONTEXT = "urn:errpara", "x-errpara-"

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
            document=_name_of_file(file),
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
            element.set("context-type", f"{_STAMP_CONTEXT}{self.number}")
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
        return self.unit.find(f"*/*[@context-type='{_STAMP_CONTEXT}{self.number}']"), "crc"

    def _check_stamp(self, text: str) -> Stamped:
        element, name = self._stamp_place()
        if element is not None and (note := element.get(name)):
            return check_stamp(note, self.inline.text, text)
        # In XLIFF 1.2, the mark for one segment is on its whole unit, and says nothing of the rest.
        kinds = (each.get("context-type", "") for each in self.holder.iterfind("*/{*}context"))
        is_beside = element is None and any(each.startswith(_STAMP_CONTEXT) for each in kinds)
        return Stamped.EDITED if is_beside else Stamped.NO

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
    xml = EditedXml(document, "xliff")
    root = xml.root
    languages = _pick_languages(_units(root), document)
    if document.added:
        _add_units(next(_pairs(_units(root), *languages)).unit, document.added)
    # All are read first, since writing one segment marks the whole of its unit.
    for pair in list(_pairs(_units(root), *languages, document.recall)):
        if not (translation := pair.segment.text.strip() and fill(pair.segment)):
            continue
        if pair.segment.kept is not None or not pair.write(translation):
            pair.add_note(document.suggest(pair.segment, translation))
        elif not _languages_of(pair.holder)[1]:
            is_second = name_of(pair.holder) == "segment"
            owner = root if is_second else next(pair.holder.iterancestors("{*}file"))
            owner.set("trgLang" if is_second else "target-language", document.target_language)
    return bytes(xml)


def write_source(document: Document, revise: Fill) -> bytes:
    """Replace sources, but for those of a unit that is segmented, locked or a plural's form."""
    xml = EditedXml(document, "xliff")
    for pair in list(_pairs(_units(xml.root), *_pick_languages(_units(xml.root), document))):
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


def join(document: Document, other: Document) -> bytes:
    """Append the units of `other`, if it is in the same version of XLIFF."""
    xml = EditedXml(document, "xliff")
    root, more = xml.root, parse_xml(other, "xliff")
    files = {_name_of_file(each): each for each in root.iterfind("{*}file")}
    for file in more.findall("{*}file") if more.tag == root.tag else ():
        if (same := files.get(_name_of_file(file))) is not None:
            _body(same).extend(
                list(_body(file).iterchildren("{*}group", "{*}trans-unit", "{*}unit"))
            )
            continue
        if file.get("id") and file.get("original"):  # XLIFF 2 wants each file's id to differ
            file.set("id", f"{file.get('id')}-{len(root) + 1}")
        root.append(file)
    return bytes(xml)


def survey(document: Document) -> tuple[list[str], bool]:
    """The target languages that it names, and whether it has a translation."""
    languages, is_translated = set(), False
    for unit in stream_xml(document, "xliff", _UNITS):
        languages.add(_languages_of(unit)[1])
        is_translated = is_translated or _is_translated(unit)
    return sorted(languages - {""}), is_translated


def blank(document: Document, is_wanted: Callable[[str], bool]) -> bytes:
    """Start a file for the target language, with nothing of this one's translators."""
    xml = EditedXml(document, "xliff")
    root = xml.root
    first = next((_languages_of(unit)[1] for unit in _units(root)), "")
    for unit in _units(root):
        texts = [pair.segment.text for pair in _segments_of(unit, recall_nothing)]
        is_stale = any(map(str.strip, texts)) and not any(map(is_wanted, texts))
        if _languages_of(unit)[1] != first or (is_stale and _is_translatable(unit)):
            _remove(unit)
        else:
            _clear(unit)
    files = root.findall("{*}file")
    for file in (each for each in files[1:] if not _units(each)):
        _remove(file)
    name = "trgLang" if root.get("srcLang") else "target-language"
    for owner in [root] if root.get("srcLang") else files:
        owner.attrib.pop(name, None)
        if document.target_language:
            owner.set(name, document.target_language)
    return bytes(xml)


def complete(document: Document, template: Document) -> bytes:
    """Add the units of `template` that it lacks, and renew the sources that have changed."""
    xml = EditedXml(document, "xliff")
    root, more = xml.root, parse_xml(template, "xliff")
    target = _pick_languages(_units(root), document)[1]
    ours = [unit for unit in _units(root) if _languages_of(unit)[1] in (target, "")]
    if more.tag != root.tag:
        raise UserError(
            f"{document.name} and {template.name} are in different versions of XLIFF. "
            "Export them in the same."
        )
    files = {_name_of_file(file): file for file in map(_file_of, ours)}
    files = files or {_name_of_file(file): file for file in root.iterfind("{*}file")}
    is_single = len(files) == len(more.findall("{*}file")) == 1
    held, ids = _by_identity(ours, is_single), {unit.get("id") for unit in ours}
    for identity, unit in _by_identity(_units(more), is_single).items():
        if (own := held.get(identity)) is not None:
            _renew(own, unit, document)
            continue
        name = next(iter(files)) if is_single else _name_of_file(_file_of(unit))
        if name not in files:
            root.append(files.setdefault(name, deepcopy(_file_of(unit))))
            for each in _units(files[name]):
                _remove(each)
        while is_single and unit.get("id") in ids:
            unit.set("id", f"{unit.get('id')}-{len(ids)}")
        body = _body(files[name])
        if len(body):
            unit.tail, body[-1].tail = body[-1].tail, body.text
        body.append(unit)
    return bytes(xml)


def drop(document: Document, is_gone: Callable[[Segment], bool]) -> bytes:
    """Take out the units whose segments are all gone."""
    xml = EditedXml(document, "xliff")
    for unit in filter(_is_translatable, _units(xml.root)):
        if all(is_gone(pair.segment) for pair in _segments_of(unit, document.recall)):
            _remove(unit)
    return bytes(xml)


def _by_identity(units: Iterable[Element], is_single: bool) -> dict[tuple[object, ...], Element]:
    """Key units by what they are in every language. Ids that only count them may differ in each."""
    found, seen = dict[tuple[object, ...], Element](), Counter[tuple[object, ...]]()
    for unit in units:
        key = unit.get("resname") or unit.get("id", "")
        is_count = key.isdecimal() and len(key) <= MAX_COUNT_DIGITS
        file = "" if is_single else _name_of_file(_file_of(unit))
        seen[name := (file, _sources(unit) if is_count else key)] += 1
        found[*name, seen[name]] = unit
    return found


def _renew(own: Element, new: Element, document: Document) -> None:
    """Give a unit the template's source. What a person wrote for the old one stays, for review."""
    if _sources(own) == _sources(new):
        return
    if _is_translated(own):
        sources, targets = new.findall(".//{*}source"), own.findall(".//{*}target")
        if len(sources) != 1 or own.find("{*}seg-source") is not None or len(_sources(own)) > 1:
            raise UserError(
                f"{document.name} has a translation for an older source of the unit "
                f"'{own.get('id', '')[:40]}'. Bring the file up to date with its template."
            )
        old = next(own.iter("{*}source"))
        sources[0].tail = old.tail
        old.getparent().replace(old, sources[0])
        own.attrib.pop("approved", None)
        if name_of(own) == "unit":
            targets[0].getparent().set("state", "initial")
        else:
            targets[0].set("state", "needs-review-translation")
    else:
        new.tail = own.tail
        own.getparent().replace(own, new)


def _sources(unit: Element) -> tuple[str, ...]:
    """A unit's sources, however a tool has since segmented them."""
    sources = chain(unit.iterfind("{*}source"), unit.iterfind("{*}segment/{*}source"))
    return tuple(" ".join(Inline(each).text.split()) for each in sources)


def _is_translated(unit: Element) -> bool:
    return any(pair.standing is not Standing.EMPTY for pair in _segments_of(unit, recall_nothing))


def _clear(unit: Element) -> None:
    """Remove a unit's targets, and all that is said of them."""
    for each in list(unit.iter("{*}*")):
        kinds = [c.get("context-type", "") for c in each.iterfind("{*}context")]
        is_about_target = "target" in (each.get("annotates"), each.get("appliesTo"))
        is_own = name_of(each) == "note" and (each.text or "").startswith(SUGGESTS)
        is_stamp = any(kind.startswith(_STAMP_CONTEXT) for kind in kinds)
        if name_of(each) in _OF_A_TARGET or is_about_target or is_own or is_stamp:
            _remove(each)
        elif name_of(each) in (*_UNITS, "segment", "seg"):
            for name in each.keys():  # noqa: SIM118
                if _OF_ITS_STATE.fullmatch(name.rpartition("}")[2]):
                    del each.attrib[name]
    for notes in unit.findall("{*}notes"):
        if not len(notes):
            _remove(notes)


def _remove(element: Element) -> None:
    """Remove an element with its indent."""
    if (before := element.getprevious()) is not None:
        before.tail = element.tail
    element.getparent().remove(element)


def _file_of(unit: Element) -> Element:
    return next(unit.iterancestors("{*}file"), unit.getroottree().getroot())


def _is_translatable(unit: Element) -> bool:
    said = (each.get("translate") for each in (unit, *unit.iterancestors()))
    is_header = unit.get("restype") == "x-gettext-domain-header"
    return next(filter(None, said), "yes") != "no" and not is_header


def _add_units(model: Element, segments: Iterable[Segment]) -> None:
    """Append each segment to the file that it names, or else to the one that holds `model`."""
    usual = next(model.iterancestors("{*}file"))
    files = {_name_of_file(each): each for each in usual.getparent().iterfind("{*}file")}
    for segment in segments:
        file = files.get(segment.document, usual)
        key = segment.key.removeprefix(f"{_name_of_file(file)}:")
        holder = add_child(_body(file), name_of(model), id=key)
        if name_of(model) == "unit":
            holder = add_child(holder, "segment")
        add_child(holder, "source", segment.text)
        if reference := next(filter(None, segment.references), ""):
            add_child(holder, "target", reference)


def _units(root: Element) -> list[Element]:
    return [element for element in root.iter() if name_of(element) in _UNITS]


def _name_of_file(file: Element) -> str:
    return str(file.get("original") or file.get("id", ""))


def _body(file: Element) -> Element:
    return next(file.iterchildren("{*}body"), file)


def _languages_of(element: Element) -> tuple[str, str]:
    def named(*names: str) -> str:
        said = (each.get(name) for name in names for each in element.iterancestors())
        return _language(next(filter(None, said), ""))

    return named("source-language", "srcLang"), named("target-language", "trgLang")


def _pick_languages(units: Iterable[Element], document: Document) -> tuple[str, str]:
    pairs = set(map(_languages_of, units))
    return document.pick_source([s for s, _ in pairs]), document.pick_target([t for _, t in pairs])


def _pairs(
    units: Iterable[Element], source: str, target: str, recall: Recall = recall_nothing
) -> Iterator[_Pair]:
    for unit in units:
        its_source, its_target = _languages_of(unit)
        if (
            its_source in (source, "")
            and its_target in (target, "")
            and _is_translatable(unit)
            and any(True for _ in unit.iterancestors("{*}file"))
        ):
            yield from _segments_of(unit, recall)


def _segments_of(unit: Element, recall: Recall) -> Iterator[_Pair]:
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
