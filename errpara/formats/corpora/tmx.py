"""TMX translation memories."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from errpara.core.languages import named_language
from errpara.core.spool import Spool, has_repeats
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
from errpara.formats.corpora.stamps import Recall, Stamped, check_stamp, recall_nothing, stamp
from errpara.formats.corpora.stand_ins import COPIES_NOTE, StandIns, is_copy
from errpara.formats.xml_text import XML_LANG

_DOCUMENT_PROPERTIES = ("x-document", "document", "x-docid")
# The author that translation tools give to machine output.
_MACHINE = "MT!"
_STAMP = "x-errpara"

_language = lru_cache(named_language)


class _Unit(NamedTuple):
    segment: Segment
    inline: Inline
    variants: dict[str, list[Element]]  # by language
    is_copied: bool  # its target is an untranslated copy

    def write(self, translation: str, source: str, target: str) -> bool:
        """Write a stamped translation. False, with nothing changed, if its tags do not nest."""
        original = self.variants[source][0]
        written = original.makeelement(original.find("{*}seg").tag)
        if not self.inline.write(translation, written):
            return False
        if self.variants[target]:
            variant = self.variants[target][0]
            variant[:] = [c for c in variant if name_of(c) != "seg" and c.get("type") != _STAMP]
            variant.attrib.pop("changeid", None)
        else:
            variant = add_after(original.getparent().findall("{*}tuv")[-1], "tuv")
            variant.set(XML_LANG if original.get(XML_LANG) else "lang", target)
        add_child(
            variant, "prop", stamp(self.inline.text, self.inline.text_of(written)), type=_STAMP
        )
        variant.append(written)
        variant.set("creationid", _MACHINE)
        return True


def read(document: Document) -> Contents:
    source, target = _languages(stream_xml(document, "tmx", ["tu"]), document)
    is_untranslated, copies = _stand_ins(document, source, target).is_untranslated, 0

    def segments_found() -> Iterator[Segment]:
        nonlocal copies
        elements = stream_xml(document, "tmx", ["tu"])
        for unit in _units(elements, source, target, is_untranslated=is_untranslated):
            copies += unit.is_copied
            yield unit.segment

    every = Spool(segments_found())
    document.note(COPIES_NOTE, copies)
    # TMX asks neither that units have ids nor that they differ, and merged memories show it.
    are_usable = not has_repeats(chain([""], (each.key for each in _filled(every))))
    segments = Spool(each if are_usable else replace(each, key="") for each in _filled(every))
    document.note(f"units with no text in {source}, left out", len(every) - len(segments))
    if not are_usable and any(each.key for each in _filled(every)):
        document.notes.append(f"{document.name} lacks or repeats ids, so its units are numbered.")
    return Contents(segments, target)


def write(document: Document, fill: Fill) -> bytes:
    xml = EditedXml(document, "tmx")
    root = xml.root
    source, target = _languages(root.iter("{*}tu"), document)
    target = target or document.target_language
    if document.added:
        _add_units(_body(root), document.added, source, target)
    is_untranslated = _stand_ins(document, source, target).is_untranslated
    for unit in _units(list(root.iter("{*}tu")), source, target, document.recall, is_untranslated):
        translation = unit.segment.text.strip() and fill(unit.segment)
        if translation and not (
            unit.segment.kept is None and unit.write(translation, source, target)
        ):
            element = unit.variants[source][0].getparent()
            note = document.suggest(unit.segment, translation)
            if note not in unit.segment.comments:
                element.insert(0, add_child(element, "note", note))
    return bytes(xml)


def write_source(document: Document, revise: Fill) -> bytes:
    xml = EditedXml(document, "tmx")
    source, target = _languages(xml.root.iter("{*}tu"), document)
    for segment, inline, variants, _ in _units(list(xml.root.iter("{*}tu")), source, target):
        if new := segment.text.strip() and revise(segment):
            texts = [each for variant in variants[source] for each in variant.iterfind("{*}seg")]
            if texts[1:] or not revise_in(texts[0], inline, new):
                document.suggested.append(segment)
    return bytes(xml)


def revise_in(source: Element, inline: Inline, text: str) -> bool:
    """Give a source another text. False, with no change, if that would cost it an element."""
    trial = source.makeelement("trial")
    is_whole = inline.write(text, trial) and len([*trial.iter()]) == len([*source.iter()])
    return is_whole and inline.write(text, source)


def join(document: Document, other: Document) -> bytes:
    xml = EditedXml(document, "tmx")
    root = xml.root
    _body(root).extend(list(parse_xml(other, "tmx").iter("{*}tu")))
    return bytes(xml)


def target_languages(document: Document) -> set[str]:
    languages = _all_languages(stream_xml(document, "tmx", ["tu"]))
    return languages - {document.pick_source(languages)}


def _body(root: Element) -> Element:
    return next(root.iter("{*}tu")).getparent()


def _add_units(body: Element, segments: Iterable[Segment], source: str, target: str) -> None:
    has_ids = body.find("{*}tu[@tuid]") is not None
    for segment in segments:
        element = add_child(body, "tu", tuid=segment.key) if has_ids else add_child(body, "tu")
        if segment.document:
            add_child(element, "prop", segment.document, type=_DOCUMENT_PROPERTIES[0])
        references = [(target, each) for each in segment.references if each]
        for language, text in [(source, segment.text), *references]:
            add_child(add_child(element, "tuv", **{XML_LANG: language}), "seg", text)


def _languages(elements: Iterable[Element], document: Document) -> tuple[str, str]:
    languages = _all_languages(elements)
    if document.slot:  # which the file may not have yet
        return document.pick_source(languages - {document.slot.column}), document.slot.column
    source = document.pick_source(languages)
    return source, document.pick_target(languages - {source})


def _stand_ins(document: Document, source: str, target: str) -> StandIns:
    def messages() -> Iterator[tuple[str, str]]:
        for unit in _units(stream_xml(document, "tmx", ["tu"]), source, target):
            yield unit.segment.text, unit.segment.kept or ""

    return StandIns(document, target, messages)


def _all_languages(elements: Iterable[Element]) -> set[str]:
    return {language for element in elements for language in _variants(element)}


def _variants(element: Element) -> dict[str, list[Element]]:
    variants = defaultdict(list)
    for variant in element.iterfind("{*}tuv"):
        if language := _language(variant.get(XML_LANG) or variant.get("lang", "")):
            variants[language].append(variant)
    return variants


def _units(
    elements: Iterable[Element],
    source: str,
    target: str,
    recall: Recall = recall_nothing,
    is_untranslated: Callable[[str], bool] = lambda text: False,
) -> Iterator[_Unit]:
    for number, element in enumerate(elements, start=1):
        variants = _variants(element)
        texts = (each.find("{*}seg") for each in variants[source])
        inline = Inline(
            next((each for each in texts if each is not None), element.makeelement("seg"))
        )
        segment = Segment(f"unit {number}", inline.text, element.get("tuid", ""))
        properties = {p.get("type", "").lower(): p.text or "" for p in element.iterfind("{*}prop")}
        segment.document = next(
            (properties[p] for p in _DOCUMENT_PROPERTIES if p in properties), ""
        )
        segment.comments = [
            note.text or ""
            for holder in (element, *variants[source])
            for note in holder.iterfind("{*}note")
        ]
        is_copied = False
        for variant in variants[target]:
            if not (text := inline.text_of(variant.find("{*}seg"))).strip():
                continue
            author = next(
                filter(
                    None, (e.get(a) for e in (variant, element) for a in ("changeid", "creationid"))
                ),
                "",
            )
            note = variant.findtext(f"{{*}}prop[@type='{_STAMP}']", "")
            stamped = check_stamp(note, inline.text, text)
            if stamped is Stamped.NO and author == _MACHINE:
                stamped = recall(inline.text, text)
            segment.is_stamped |= stamped is not Stamped.NO
            is_doubtful = (
                author != _MACHINE and stamped is Stamped.NO and is_copy(inline.text, text)
            )
            if is_doubtful and is_untranslated(inline.text):
                is_copied = True
            elif author != _MACHINE or stamped is Stamped.EDITED:
                segment.references.append(text)
                segment.kept = text
            elif stamped is not Stamped.STALE:
                segment.translation = text
        yield _Unit(segment, inline, variants, is_copied)


def _filled(segments: Iterable[Segment]) -> Iterator[Segment]:
    return (segment for segment in segments if segment.text.strip())
