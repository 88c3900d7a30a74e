"""Each format of corpus. A new one is a file here and a line in `FORMATS`."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePath
from typing import NamedTuple

from errpara.formats import workbooks
from errpara.formats.corpora import (
    jsonl,
    key_lines,
    key_trees,
    key_xml,
    keyed,
    markdown,
    plain,
    po,
    po_upkeep,
    subtitles,
    table,
    table_writer,
    tmx,
    wmt,
    xliff,
    xliff_upkeep,
)
from errpara.formats.corpora.base import Contents, Document, Fill, Segment
from errpara.formats.corpora.key_stores import Store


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
    store: type[Store] | None = None  # of a file of keys and texts


def _table(label: str, extensions: tuple[str, ...], delimiters: str) -> Format:
    parts = (table.read, table_writer.write, table_writer.write_source)
    bound = (partial(each, delimiters=delimiters) for each in parts)
    return Format(label, extensions, *bound)  # type: ignore[arg-type]


def _keyed(label: str, store: type[Store], *extensions: str) -> Format:
    parts = (keyed.read, keyed.write, keyed.write_source, keyed.join)
    bound = (partial(each, kind=store) for each in parts)
    return Format(label, extensions, *bound, store=store)  # type: ignore[arg-type, misc]


FORMATS = {
    "text": Format("Line-aligned text", (".txt",), plain.read, plain.write, plain.write_source),
    "csv": _table("CSV", (".csv",), ",;\t|"),
    "tsv": _table("TSV", (".tsv", ".tab"), "\t,;"),
    "xlsx": _table("Excel workbook", workbooks.EXTENSIONS, ","),
    "jsonl": Format(
        "JSON Lines", (".jsonl", ".ndjson", ".json"), jsonl.read, jsonl.write, jsonl.write_source
    ),
    "sgml": Format("WMT SGML", (".sgm", ".sgml"), wmt.read_sgml),
    "xml": Format("WMT XML", (".xml",), wmt.read_xml),
    "tmx": Format("TMX", (".tmx",), tmx.read, tmx.write, tmx.write_source, tmx.join),
    "xliff": Format(
        "XLIFF",
        (".xlf", ".xliff", ".sdlxliff", ".mqxliff"),
        *(xliff.read, xliff.write, xliff.write_source, xliff_upkeep.join),
        *(xliff_upkeep.survey, xliff_upkeep.blank, xliff_upkeep.complete, xliff_upkeep.drop),
    ),
    "po": Format(
        "gettext PO",
        (".po", ".pot"),
        *(po.read, po.write, po.write_source, po_upkeep.join),
        *(po_upkeep.survey, po_upkeep.blank, po_upkeep.join, po_upkeep.drop),
    ),
    "json": _keyed("JSON of keys and texts", key_trees.Json, ".json"),
    "arb": _keyed("Flutter ARB", key_trees.Json, ".arb"),
    "yaml": _keyed("YAML", key_trees.Yaml, ".yml", ".yaml"),
    "properties": _keyed("Java properties", key_lines.Properties, ".properties"),
    "strings": _keyed("Apple strings", key_lines.Strings, ".strings"),
    "android": _keyed("Android strings", key_xml.Android, ".xml"),
    "resx": _keyed("RESX", key_xml.Resx, ".resx", ".resw"),
    "qt": _keyed("Qt Linguist", key_xml.Qt, ".ts"),
    "markdown": Format(
        "Markdown", (".md", ".markdown"), markdown.read, markdown.write, markdown.write_source
    ),
    "subtitles": Format(
        "SRT or WebVTT", (".srt", ".vtt"), subtitles.read, subtitles.write, subtitles.write_source
    ),
}
# A text has one place for its translation, which a person may have taken.
CATALOGUES = ("po", "qt", "tmx", "xliff")
KEYED = tuple(name for name, each in FORMATS.items() if each.store)
# The translation takes the place of the text, and nothing ties the two together.
DOCUMENTS = ("markdown", "subtitles")


def format_of(name: str) -> str:
    """The first format that has a name's extension, or else text, which goes by many."""
    extension = PurePath(name).suffix.lower()
    return next((key for key, each in FORMATS.items() if extension in each.extensions), "text")
