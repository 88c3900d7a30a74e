from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from errpara.core.languages import named_language
from errpara.core.spool import Index, Spool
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
from errpara.formats.xml_text import XML_LANG

_DOCUMENT_PROPERTIES = ("x-document", "document", "x-docid")
# The author that translation tools give to machine output.
_MACHINE = "MT!"

_language = lru_cache(named_language)


class _Unit(NamedTuple):
    segment: Segment
    inline: Inline
    variants: dict[str, list[Element]]  # by language


def read(document: Document) -> Contents:
    source, target = _languages(stream_xml(document, "tmx", ["tu"]), document)
    every = Spool(
        unit.segment for unit in _units(stream_xml(document, "tmx", ["tu"]), source, target)
    )
    with closing(Index()) as keys:
        # TMX asks neither that units have ids nor that they differ, and merged memories show it.
        are_usable = all(each.key and keys.add(each.key, None) for each in _filled(every))
    segments = Spool(each if are_usable else replace(each, key="") for each in _filled(every))
    document.note(f"units with no text in {source}, left out", len(every) - len(segments))
    if not are_usable and any(each.key for each in _filled(every)):
        document.notes.append(f"{document.name} lacks or repeats ids, so its units are numbered.")
    return Contents(segments, target)


def write(document: Document, fill: Fill) -> bytes:
    root = parse_xml(document, "tmx")
    elements = list(root.iter("{*}tu"))
    source, target = _languages(elements, document)
    for segment, inline, variants in _units(elements, source, target):
        if segment.references or not segment.text.strip() or not (translation := fill(segment)):
            continue
        original = variants[source][0]
        written = original.makeelement(original.find("{*}seg").tag)
        if not inline.write(translation, written):
            continue
        if variants[target]:
            variant = variants[target][0]
            variant[:] = [child for child in variant if name_of(child) != "seg"]
        else:
            variant = add_after(original.getparent().findall("{*}tuv")[-1], "tuv")
            variant.set(
                XML_LANG if original.get(XML_LANG) else "lang", target or document.target_language
            )
        variant.append(written)
        variant.set("creationid", _MACHINE)
    return xml_bytes(root)


def _languages(elements: Iterable[Element], document: Document) -> tuple[str, str]:
    languages = {language for element in elements for language in _variants(element)}
    source = document.pick_source(languages)
    return source, document.pick_target(languages - {source})


def _variants(element: Element) -> dict[str, list[Element]]:
    variants = defaultdict(list)
    for variant in element.iterfind("{*}tuv"):
        if language := _language(variant.get(XML_LANG) or variant.get("lang", "")):
            variants[language].append(variant)
    return variants


def _units(elements: Iterable[Element], source: str, target: str) -> Iterator[_Unit]:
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
        for variant in variants[target]:
            if not (text := inline.text_of(variant.find("{*}seg"))).strip():
                continue
            author = next(
                filter(
                    None, (e.get(a) for e in (variant, element) for a in ("changeid", "creationid"))
                ),
                "",
            )
            if author == _MACHINE:
                segment.translation = text
            else:
                segment.references.append(text)
        yield _Unit(segment, inline, variants)


def _filled(segments: Iterable[Segment]) -> Iterator[Segment]:
    return (segment for segment in segments if segment.text.strip())
