"""Keys and texts in Android's resources, RESX and Qt's .ts, on translate-toolkit's units.

The units work on an `EditedXml`, since their stores would indent the whole file anew.
"""

import re
import zlib
from copy import deepcopy
from typing import Any, Self

from lxml import etree

from errpara.core.languages import named_language
from errpara.formats.corpora.base import Document
from errpara.formats.corpora.key_stores import Entry, Path, Store, with_pairs_joined
from errpara.formats.corpora.markup import EditedXml, Element, add_child
from errpara.formats.xml_text import legal
from evaluation.errors import UserError

_BACKSLASH = "\ufdd0"  # stands in for one, as Unicode keeps it for such use
# The key, the default or the values of a preference, which the app stores and compares.
_PREFERENCE = re.compile(
    r"(?:key_\w+|\w*pref\w*_(?:key|default|value)(?:_\w+)?|\w+(?:_key|_values|Values))"
    r"=(?!(?:key|default|value)$)[a-z][\w.-]*"
)


class _Xml(Store):
    root_name: str

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._xml = EditedXml(document, self.root_name)
        self._root = self._xml.root

    def _free_name(self, key: str) -> str:
        key = re.sub(r"\A(?![A-Za-z])", "text_", re.sub(r"\W", "_", key, flags=re.ASCII))
        while self._root.find(f"*[@name='{key}']") is not None:
            key += "_"
        return key

    def __bytes__(self) -> bytes:
        return bytes(self._xml)


def _append(parent: Element, new: Element) -> Element:
    """Add a last child, indented as the others are."""
    if (last := next(parent.iterchildren(reversed=True), None)) is None:
        parent.text, new.tail = "\n    ", "\n"
    else:
        new.tail, last.tail = last.tail, parent.text
    parent.append(new)
    return new


def _replace(old: Element, new: Element) -> None:
    new.tail = old.tail
    old.getparent().replace(old, new)


class Android(_Xml):
    root_name = "resources"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._groups: dict[tuple[str, str], Element] = {}
        for element in self._root.iterchildren("string", "string-array", "plurals"):
            self._index(element)

    def _index(self, element: Element, *, only_new: bool = False) -> None:
        name = ":".join(filter(None, [element.get("name"), element.get("product")]))
        items: list[tuple[Path, Element]] = [((name,), element)]
        if element.tag != "string":
            self._groups[element.tag, name] = element
            children = enumerate(element.iterchildren("item"))
            items = [((name, each.get("quantity", at)), each) for at, each in children]
        for path, item in items:
            if only_new and path in self.entries:
                continue
            is_fixed = "false" in (each.get("translatable") for each in (self._root, element, item))
            is_reference = (item.text or "").lstrip().startswith(("@", "?"))
            notes = [*_comments(element), *(_comments(item) if item is not element else ())]
            text = _android_text(item)
            is_text = not (is_fixed or is_reference)
            entry = Entry(text, [item], notes, is_text, item.get("quantity", ""))
            entry.is_setting = bool(_PREFERENCE.fullmatch(f"{name}={text}"))
            self.index(path, entry)

    def put(self, path: Path, text: str, model: Self, like: Path) -> None:
        source = model.entries[like].nodes[0]
        if path not in self.entries:
            self._add(path, source)
        if path in self.entries and (new := _android_element(text, source)) is not None:
            nodes = self.entries[path].nodes
            for at, old in enumerate(nodes):
                nodes[at] = copy = deepcopy(new)
                copy.attrib.clear()
                copy.attrib.update(old.attrib)
                _replace(old, copy)

    def _add(self, path: Path, source: Element) -> None:
        whole = source.getparent() if path[1:] else source
        if (group := self._groups.get((whole.tag, str(path[0])))) is None:
            self._index(group := _append(self._root, deepcopy(whole)))
        if path in self.entries:
            return
        if group.tag == "string-array":
            for item in whole.findall("item")[len(group.findall("item")) :]:
                _append(group, deepcopy(item))
        else:
            (item := deepcopy(source)).set("quantity", path[-1])
            if (other := group.find("item[@quantity='other']")) is None:
                _append(group, item)
            else:
                item.tail = group.text
                other.addprevious(item)
        self._index(group, only_new=True)

    def drop(self, path: Path) -> None:
        for item in self.entries[path].nodes if path in self.entries else ():
            if (before := item.getprevious()) is not None:
                before.tail = item.tail
            item.getparent().remove(item)

    def append(self, key: str, text: str) -> None:
        new = _android_element(text, etree.Element("string", name=self._free_name(key)))
        _append(self._root, new)


def _comments(element: Element) -> list[str]:
    notes: list[str] = []
    while (element := element.getprevious()) is not None and element.tag is etree.Comment:
        notes.insert(0, element.text or "")
    return notes


def _android_unit(element: Element) -> Any:
    from translate.storage.aresource import AndroidResourceUnit  # slow to import

    return AndroidResourceUnit(None, xmlelement=element)


def _android_text(element: Element) -> str:
    """The text as Android reads it, with any tags."""
    copy = deepcopy(element)
    etree.strip_tags(copy, etree.Comment)
    for node in copy.iter():  # this also unwraps CDATA, which Android reads as any other text
        node.text, node.tail = _escaped_plainly(node.text), _escaped_plainly(node.tail)
    text = with_pairs_joined(_android_unit(copy).target).replace(_BACKSLASH, "\\")
    return re.sub(r' xmlns:\w+="[^"]*"', "", text).replace("&amp;", "&") if len(copy) else text


def _escaped_plainly(text: str | None) -> str | None:
    """Respell what the unit misreads: \\\\, \\%, no-break spaces and the quotes of an attribute."""
    if not text:
        return text
    text = re.sub(r"\\\\|\\u005[cC]", _BACKSLASH, text)
    text = re.sub(r"""\\(?![ntu'"@? ])""", "", text)
    text = re.sub(r"[^\S \n\t\r]", lambda space: f"\\u{ord(space[0]):04x}", text)
    return re.sub(r"<\w[^<>]*>", lambda tag: re.sub(r'(?<!\\)"', r'\\"', tag[0]), text)


def _android_element(text: str, like: Element) -> Element:
    """An element with this text, marked up as `like` is. None if its tags do not nest."""
    unit, text = _android_unit(new := deepcopy(like)), legal(text)
    if not (tags := len(list(like.iterdescendants("{*}*")))):
        is_cdata = "<![CDATA[" in etree.tostring(like, encoding="unicode") and "]]>" not in text
        new[:], new.text = [], etree.CDATA(unit.escape(text)) if is_cdata else unit.escape(text)
        return new
    unit = _android_unit(new := like.makeelement(like.tag, nsmap=like.nsmap))
    unit.set_xml_text_value(re.sub(r"&(?![lg]t;)", "&amp;", text), new, unit.TARGET_MARKUP_XML)
    return unit.xmlelement if len(list(unit.xmlelement.iterdescendants())) == tags else None


class Resx(_Xml):
    root_name = "root"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        for data in self._root.iterfind("data[value]"):
            unit, name = _resx_unit(data), data.get("name", "")
            is_string = data.get("type", "System.String").partition(",")[0] == "System.String"
            # Windows Forms keeps the names and types of its controls under >>.
            is_fixed = data.get("mimetype") or name[:2] == ">>" or "{Locked}" in unit.getnotes()
            self.index(
                (name,), Entry(unit.target, [data], [unit.getnotes()], is_string and not is_fixed)
            )

    def put(self, path: Path, text: str, model: Self, like: Path) -> None:
        if path not in self.entries:
            new = _append(self._root, deepcopy(model.entries[like].nodes[0]))
            self.entries[path] = Entry(text, [new])
        for data in self.entries[path].nodes:
            data.find("value").text = legal(text)

    def append(self, key: str, text: str) -> None:
        data = _append(self._root, etree.Element("data", name=self._free_name(key)))
        data.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
        add_child(data, "value", text)


def _resx_unit(data: Element) -> Any:
    from translate.storage.resx import RESXUnit  # slow to import

    return RESXUnit.createfromxmlElement(data)


class Qt(_Xml):
    """A message keeps its source, and its value is its translation."""

    root_name, is_bilingual = "TS", True

    def __init__(self, document: Document) -> None:
        from translate.storage.ts2 import tsunit  # slow to import

        super().__init__(document)
        # As lupdate does, take the language from a name such as app_pt_BR.ts.
        in_name = re.search(r"(?:^|[/_.-])([a-z]{2}(?:_[A-Z]\w+)?)\.ts$", document.name)
        self.language = self._root.get("language") or (
            named_language(in_name[1]) if in_name else ""
        )
        self._contexts = {each.findtext("name", ""): each for each in self._root.iter("context")}
        for message in self._root.iterfind("context/message[source]"):
            unit: Any = tsunit.createfromxmlElement(message)
            if message.find("source/byte") is not None:
                raise UserError(
                    f"{document.name}, line {message.sourceline}, has a control character in a "
                    "source text, as <byte>. Remove it."
                )
            source, meaning = message.findtext("source"), message.findtext("comment", "")
            is_unfinished, context = unit.isreview(), unit.getcontextname() or ""
            forms = filter(str.strip, message.find("translation").itertext())
            entry = Entry("\n".join(dict.fromkeys(forms)), [message], [meaning, unit.getnotes()])
            entry.source, entry.is_unfinished = source, is_unfinished
            entry.is_text = bool(source) and not unit.isobsolete()
            if unit.hasplural():
                entry.last_form = message.findtext("translation/numerusform[last()]", "")
            self.index((context, source, meaning, message.get("id", "")), entry)

    def name(self, path: Path) -> str:
        context, source, meaning, own = map(str, path)
        return own or f"{context}:{zlib.crc32(f'{source}/{meaning}'.encode()):08x}"

    def retarget(self, language: str) -> None:
        """Also take out the translations, which are another language's."""
        self._root.set("language", language.replace("-", "_"))
        for entry in self.entries.values():
            entry.value = ""
            for message in entry.nodes:
                etree.strip_elements(message, "translatorcomment")
                state = "" if entry.is_text else message.find("translation").get("type")
                self._translate(message, "", state)

    def put(self, path: Path, text: str, model: Self, like: Path) -> None:
        theirs = model.entries[like]
        if path not in self.entries:
            new = _append(self._context(str(path[0])), deepcopy(theirs.nodes[0]))
            self.entries[path] = Entry(text, [new])
        for message in self.entries[path].nodes:
            if text and text == theirs.value:  # a person's, which keeps its forms and its state
                _replace(message.find("translation"), deepcopy(theirs.nodes[0].find("translation")))
            else:
                self._translate(message, text)

    def finish(self, path: Path) -> None:
        for message in self.entries[path].nodes:
            message.find("translation").attrib.pop("type", None)

    def _translate(self, message: Element, text: str, state: str = "") -> None:
        from translate.storage.ts2 import tsfile

        (old := message.find("translation")).attrib.clear()
        old.set("type", state or "unfinished")
        old[:], old.text = [], legal(text)
        if message.get("numerus") == "yes":
            (store := tsfile()).settargetlanguage(self._root.get("language") or "en")
            old.text = None
            for _ in range(store.nplural()):
                add_child(old, "numerusform").text = legal(text)
            etree.indent(old, "    ", level=2)

    def _context(self, name: str) -> Element:
        if name not in self._contexts:
            self._contexts[name] = context = _append(self._root, etree.Element("context"))
            _append(context, etree.Element("name")).text = name
        return self._contexts[name]

    def append(self, key: str, text: str) -> None:
        message = _append(self._context(""), etree.Element("message"))
        add_child(message, "source", text)
        add_child(message, "translation", type="unfinished")
