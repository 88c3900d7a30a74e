"""Each format of corpus. A new one is a file here and a line in `FORMATS`.

A format's module is imported when it is first used, since most need a slow library.
"""

from collections.abc import Callable
from importlib import import_module
from pathlib import PurePath
from typing import Any, NamedTuple

from errpara.formats.corpora.base import Contents, Document, Fill, Layout, Segment
from errpara.formats.corpora.key_stores import Store
from errpara.formats.text import WORKBOOKS


class Format(NamedTuple):
    label: str
    extensions: tuple[str, ...]
    read: Callable[[Document], Contents]
    write: Callable[[Document, Fill], bytes] | None = None  # the same file, with translations
    write_source: Callable[[Document, Fill], bytes] | None = None  # with other source texts
    join: Callable[[Document, Document], bytes] | None = None  # with another file's units after it
    # Of a format that has a file for each language:
    survey: Callable[[Document], tuple[list[str], bool]] | None = None
    blank: Callable[[Document, Callable[[str], bool]], bytes] | None = None
    complete: Callable[[Document, Document], bytes] | None = None  # with the units that it lacks
    drop: Callable[[Document, Callable[[Segment], bool]], bytes] | None = None  # without some
    layout: Callable[[Document], Layout | None] | None = None  # a table's, without its segments
    store_name: str = ""  # of a file of keys and texts
    is_catalogue: bool = False  # a text has one place for its translation, which a person may take
    is_multilingual: bool = False  # one file can hold several target languages
    is_document: bool = False  # the translation replaces the text, and nothing ties the two

    @property
    def takes_notes(self) -> bool:
        """Whether it can mark a translation as errpara's, and hold a suggestion beside another."""
        return not (self.store_name or self.is_document)

    @property
    def shows_source(self) -> bool:
        """Whether a key with no translation gets its source text."""
        return bool(self.store_name) and not self.is_catalogue

    @property
    def store(self) -> type[Store] | None:
        return _load(self.store_name) if self.store_name else None


def _load(name: str) -> Any:
    module, _, member = name.partition(".")
    return getattr(import_module(f"{__name__}.{module}"), member)


def _from(module: str, *functions: str, **bound: Any) -> list[Any]:
    """Stand-ins for a module's functions, which import it when they are called."""

    def later(name: str) -> Callable[..., Any]:
        return lambda *given: _load(f"{module}.{name}")(*given, **bound)

    return list(map(later, functions))


_USUAL = ("read", "write", "write_source")


def _table(label: str, extensions: tuple[str, ...], delimiters: str) -> Format:
    writers = _from("table_writer", "write", "write_source", delimiters=delimiters)
    read, layout = _from("table", "read", "find_layout", delimiters=delimiters)
    return Format(label, extensions, read, *writers)._replace(layout=layout, is_multilingual=True)


def _keyed(label: str, store: str, *extensions: str) -> Format:
    def later(function: Callable[..., Any]) -> Any:
        return lambda *given: function(*given, _load(store))

    functions = map(later, _from("keyed", *_USUAL, "join"))
    return Format(label, extensions, *functions)._replace(store_name=store)


def _document(label: str, module: str, *extensions: str) -> Format:
    return Format(label, extensions, *_from(module, *_USUAL))._replace(is_document=True)


FORMATS = {
    "text": Format("Line-aligned text", (".txt",), *_from("plain", *_USUAL)),
    "csv": _table("CSV", (".csv",), ",;\t|"),
    "tsv": _table("TSV", (".tsv", ".tab"), "\t,;"),
    "xlsx": _table("Excel workbook", WORKBOOKS, ","),
    "jsonl": Format(
        "JSON Lines", (".jsonl", ".ndjson", ".json"), *_from("jsonl", *_USUAL)
    )._replace(layout=_from("jsonl", "find_layout")[0], is_multilingual=True),
    "sgml": Format("WMT SGML", (".sgm", ".sgml"), *_from("wmt", "read_sgml")),
    "xml": Format("WMT XML", (".xml",), *_from("wmt", "read_xml")),
    "tmx": Format("TMX", (".tmx",), *_from("tmx", *_USUAL, "join"))._replace(
        is_catalogue=True, is_multilingual=True
    ),
    "xliff": Format(
        "XLIFF",
        (".xlf", ".xliff", ".sdlxliff", ".mqxliff"),
        *_from("xliff", *_USUAL),
        *_from("xliff_upkeep", "join", "survey", "blank", "complete", "drop"),
    )._replace(is_catalogue=True),
    "po": Format(
        "gettext PO",
        (".po", ".pot"),
        *_from("po", *_USUAL),
        *_from("po_upkeep", "join", "survey", "blank", "join", "drop"),
    )._replace(is_catalogue=True),
    "json": _keyed("JSON of keys and texts", "key_trees.Json", ".json"),
    "arb": _keyed("Flutter ARB", "key_trees.Json", ".arb"),
    "yaml": _keyed("YAML", "key_trees.Yaml", ".yml", ".yaml"),
    "properties": _keyed("Java properties", "key_lines.Properties", ".properties"),
    "strings": _keyed("Apple strings", "key_lines.Strings", ".strings"),
    "android": _keyed("Android strings", "key_xml.Android", ".xml"),
    "resx": _keyed("RESX", "key_xml.Resx", ".resx", ".resw"),
    "qt": _keyed("Qt Linguist", "key_xml.Qt", ".ts")._replace(is_catalogue=True),
    "markdown": _document("Markdown", "markdown", ".md", ".markdown"),
    "subtitles": _document("SRT or WebVTT", "subtitles", ".srt", ".vtt"),
}
CATALOGUES = tuple(name for name, each in FORMATS.items() if each.is_catalogue)
KEYED = tuple(name for name, each in FORMATS.items() if each.store_name)
DOCUMENTS = tuple(name for name, each in FORMATS.items() if each.is_document)


def format_of(name: str) -> str:
    """The first format that has a name's extension, or else text, which goes by many."""
    extension = PurePath(name).suffix.lower()
    return next((key for key, each in FORMATS.items() if extension in each.extensions), "text")


def layout_of(document: Document, file_format: str) -> Layout | None:
    """The columns of a table or of JSON Lines. Its rows are not checked."""
    return find(document) if (find := FORMATS[file_format].layout) else None
