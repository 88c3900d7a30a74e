"""TMX 1.4, written a unit at a time."""

import re
from collections.abc import Iterable, Iterator, Mapping
from importlib.metadata import version
from typing import Any, NamedTuple

from lxml import etree

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"

# XML 1.0 has no way to write these, not even as references.
ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Unit(NamedTuple):
    id: str
    source: str
    target: str
    properties: Mapping[str, str]


def tmx_chunks(
    units: Iterable[Unit], *, source_language: str, target_language: str
) -> Iterator[bytes]:
    header = {
        "creationtool": "errpara",
        "creationtoolversion": version("errpara"),
        "segtype": "sentence",
        "o-tmf": "errpara",
        "adminlang": "en",
        "srclang": source_language,
        "datatype": "plaintext",
    }
    yield b'<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n'
    yield _serialise(etree.Element("header", header)) + b"<body>\n"
    for unit in units:
        element = etree.Element("tu", tuid=_legal(unit.id))
        for name, value in unit.properties.items():
            etree.SubElement(element, "prop", type=f"x-{name}").text = _legal(value)
        for language, text in ((source_language, unit.source), (target_language, unit.target)):
            side = etree.SubElement(element, "tuv", {XML_LANG: language})
            etree.SubElement(side, "seg").text = _legal(text)
        yield _serialise(element)
    yield b"</body>\n</tmx>\n"


def _legal(text: str) -> str:
    return ILLEGAL.sub("\N{REPLACEMENT CHARACTER}", text)


def _serialise(element: Any) -> bytes:
    return bytes(etree.tostring(element, encoding="utf-8", pretty_print=True))
