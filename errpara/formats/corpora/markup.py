"""XML with no entities expanded and nothing fetched."""

from collections.abc import Collection, Iterator
from typing import Any

from lxml import etree

from errpara.formats.corpora.base import Document
from errpara.formats.xml_text import legal
from evaluation.errors import UserError

Element = Any

_FORMAT_OF_ROOT = {"dataset": "xml", "mteval": "sgml", "tmx": "tmx", "xliff": "xliff"}


def name_of(element: Element) -> str:
    """Its tag without the namespace. A comment has none."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attribute(element: Element, name: str) -> str:
    """In any namespace, since tools add their own."""
    return next((v for k, v in element.items() if k.rpartition("}")[2] == name), "")


def parse_xml(document: Document, root_name: str) -> Element:
    *_, root = _ended(document, root_name, [root_name])
    return root


def stream_xml(document: Document, root_name: str, names: Collection[str]) -> Iterator[Element]:
    """The elements of these names, each with its ancestors. Those before it have been dropped."""
    for element in _ended(document, root_name, names):
        yield element
        while element.getprevious() is not None:
            del element.getparent()[0]


def xml_bytes(root: Element) -> bytes:
    return bytes(etree.tostring(root.getroottree(), encoding="UTF-8", xml_declaration=True)) + b"\n"


def add_after(element: Element, name: str) -> Element:
    """A new element in the same namespace, indented alike."""
    added = element.makeelement(element.tag.removesuffix(name_of(element)) + name)
    before = element.getprevious()
    indent = (element.getparent().text if before is None else before.tail) or ""
    added.tail, element.tail = element.tail, None if indent.strip() else indent
    element.addnext(added)
    return added


def add_child(parent: Element, name: str, text: str = "", /, **attributes: str) -> Element:
    """A new last child, in the same namespace."""
    tag = parent.tag.removesuffix(name_of(parent)) + name
    child = etree.SubElement(parent, tag, {key: legal(each) for key, each in attributes.items()})
    child.text = legal(text) or None
    return child


def _ended(document: Document, root_name: str, names: Collection[str]) -> Iterator[Element]:
    safe: Any = {"resolve_entities": False, "load_dtd": False, "no_network": True}
    parser = etree.XMLPullParser(("start", "end"), encoding="utf-8", strip_cdata=False, **safe)
    has_begun = False
    try:
        for number, chunk in enumerate(document.chunks()):
            parser.feed((chunk if number else chunk.lstrip()).encode(errors="replace"))
            for event, element in parser.read_events():
                if not has_begun:
                    _check_root(element, root_name, document)
                    has_begun = True
                if event == "end" and name_of(element) in names:
                    yield element
        parser.close()
    except etree.XMLSyntaxError as error:
        raise UserError(
            f"{document.name} is not well-formed XML ({error.msg}). "
            "Mend it there, or export it again."
        ) from None


def _check_root(root: Element, expected: str, document: Document) -> None:
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and any(True for _ in declarations.iterentities()):
        raise UserError(
            f"{document.name} declares XML entities, which are never expanded. "
            "Write their text in their place, and remove the declarations."
        )
    if (found := name_of(root)) != expected:
        other = _FORMAT_OF_ROOT.get(found)
        remedy = f"Give its format as {other}" if other else "Give WMT XML, TMX or XLIFF"
        raise UserError(f"{document.name} begins <{found[:40]}>, not <{expected}>. {remedy}.")
