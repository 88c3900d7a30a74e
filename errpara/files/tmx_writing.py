"""TMX 1.4, written a unit at a time."""

from collections.abc import Iterable, Iterator, Mapping
from importlib.metadata import version
from typing import Any, NamedTuple

from lxml import etree

from errpara.files.xml_text import ILLEGAL as ILLEGAL
from errpara.files.xml_text import XML_LANG, legal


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
        element = etree.Element("tu", tuid=legal(unit.id))
        for name, value in unit.properties.items():
            etree.SubElement(element, "prop", type=f"x-{name}").text = legal(value)
        for language, text in ((source_language, unit.source), (target_language, unit.target)):
            side = etree.SubElement(element, "tuv", {XML_LANG: language})
            etree.SubElement(side, "seg").text = legal(text)
        yield _serialise(element)
    yield b"</body>\n</tmx>\n"


def _serialise(element: Any) -> bytes:
    return bytes(etree.tostring(element, encoding="utf-8", pretty_print=True))
