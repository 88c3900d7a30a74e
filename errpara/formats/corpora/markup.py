"""XML with no entities expanded and nothing fetched."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from lxml import etree

from errpara.formats.corpora.base import Document
from errpara.formats.text import newline_of
from errpara.formats.xml_text import FORMAT_OF_ROOT, SAFE_PARSING, legal
from evaluation.errors import UserError

Element = Any
_Place = tuple[Element, str, bool]  # its start or its end, and whether the tag or the text before

MAX_ATTRIBUTES = 1000
_MARKUP = re.compile(
    r"""<!--.*?-->|<!\[CDATA\[.*?]]>|<\?.*?\?>|(?P<tag><[^!](?:[^>"']++|"[^"]*"|'[^']*')*+>)""",
    re.DOTALL,
)
_OTHER_ENCODING = re.compile(r"""\A(\s*<\?xml[^>]*encoding\s*=\s*["'])(?!(?i:utf-8))[^"']*""")


def name_of(element: Element) -> str:
    """An element's tag without the namespace. A comment has none."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attribute(element: Element, name: str) -> str:
    """An attribute's value in any namespace, since tools add their own."""
    return next((v for k, v in element.items() if k.rpartition("}")[2] == name), "")


def parse_xml(document: Document, root_name: str) -> Element:
    *_, root = _ended(document, root_name, [root_name])
    return root


def stream_xml(document: Document, root_name: str, names: Collection[str]) -> Iterator[Element]:
    """Yield the elements of these names with their ancestors, dropping those before each."""
    for element in _ended(document, root_name, names):
        yield element
        while element.getprevious() is not None:
            del element.getparent()[0]


class EditedXml:
    """A file's tree, to change and then to save with all else spelled as it was.

    lxml would respell line endings, quotation marks and references. So each tag and each text that
    it spells as it did before the changes is taken from the file.
    """

    def __init__(self, document: Document, root_name: str) -> None:
        self.root, self._document = parse_xml(document, root_name), document
        if document.is_trial:
            return
        text = document.decode().text
        self._newline = newline_of(text)
        for (element, event, is_tag), piece in self._pieces(text):
            if event == "end" and is_tag and piece and element.text is None:
                element.text = ""  # or lxml would write <a></a> as <a/>
        pairs = zip(self._pieces(text), self._respelled(), strict=True)
        self._spellings = {(place, new): old for (place, old), (_, new) in pairs if old != new}

    def __bytes__(self) -> bytes:
        if self._document.is_trial:
            return b""
        text = "".join(self._spellings.get(each, each[1]) for each in self._respelled())
        if not self._document.encoding.startswith(("utf-16", "utf-32")):
            text = _OTHER_ENCODING.sub(r"\1UTF-8", text, count=1)
        return self._document.encode(text)

    def _respelled(self) -> Iterator[tuple[_Place, str]]:
        return self._pieces(
            etree.tostring(self.root, encoding="unicode").replace("\n", self._newline)
        )

    def _pieces(self, text: str) -> Iterator[tuple[_Place, str]]:
        """Each tag of the tree, and what stands before it. The end tag of <a/> is blank."""
        tags = (found for found in _MARKUP.finditer(text) if found["tag"])
        at, tag = 0, ""
        for event, element in etree.iterwalk(self.root, ("start", "end"), tag="{*}*"):
            if event == "end" and tag.endswith("/>"):
                between = tag = ""
            else:
                found = next(tags)
                between, tag, at = text[at : found.start()], found[0], found.end()
            yield (element, event, False), between
            yield (element, event, True), tag
        yield (None, "end", False), text[at:]


def add_after(element: Element, name: str) -> Element:
    """Add an element after this one, in the same namespace and indented alike."""
    added = element.makeelement(element.tag.removesuffix(name_of(element)) + name)
    before = element.getprevious()
    indent = (element.getparent().text if before is None else before.tail) or ""
    added.tail, element.tail = element.tail, None if indent.strip() else indent
    element.addnext(added)
    return added


def add_child(parent: Element, name: str, text: str = "", /, **attributes: str) -> Element:
    """Add a last child, in the same namespace."""
    tag = parent.tag.removesuffix(name_of(parent)) + name
    child = etree.SubElement(parent, tag, {key: legal(each) for key, each in attributes.items()})
    child.text = legal(text) or None
    return child


def _ended(document: Document, root_name: str, names: Collection[str]) -> Iterator[Element]:
    parser = etree.XMLPullParser(
        ("start", "end"), encoding="utf-8", strip_cdata=False, **SAFE_PARSING
    )
    has_begun = False
    try:
        for number, chunk in enumerate(document.chunks()):
            parser.feed((chunk if number else chunk.lstrip()).encode(errors="replace"))
            for event, element in parser.read_events():
                if not has_begun:
                    _check_root(element, root_name, document)
                    has_begun = True
                if event == "start" and len(element.attrib) > MAX_ATTRIBUTES:
                    raise UserError(
                        f"{document.name}, line {element.sourceline}, has a tag with over "
                        f"{MAX_ATTRIBUTES} attributes, which is the limit. Remove some."
                    )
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
        other = FORMAT_OF_ROOT.get(found)
        remedy = f"Give its format as {other}" if other else "Convert it to XLIFF"
        raise UserError(f"{document.name} begins <{found[:40]}>, not <{expected}>. {remedy}.")
