"""Tells a file's format by its extension or its content. Only what shows no other is lines."""

import json
import re
from itertools import islice
from pathlib import PurePath

from errpara.formats.corpora import format_of
from errpara.formats.corpora.base import Document
from errpara.formats.lines import split_lines
from errpara.formats.text import HEADER_WITHIN_ROWS, with_line_feeds
from errpara.formats.xml_text import FORMAT_OF_ROOT, safe_parser
from evaluation.errors import UserError

_XLIFF, _TEXT = "Convert it to XLIFF or PO", "Save its text as plain text or Markdown"
_XCODE = "Export it from Xcode as XLIFF"
_CATALOGUE = "an Xcode string catalogue", _XCODE
# No extension here is a language's code, as .pl, .cs and .sh are.
_NOT_READ = {
    ".xcstrings": _CATALOGUE,
    ".stringsdict .plist .storyboard .xib": ("an Apple property list or interface", _XCODE),
    ".ftl": ("a Fluent file", _XLIFF),
    ".ini .cfg .conf .desktop": ("an INI file", _XLIFF),
    ".toml": ("a TOML file", _XLIFF),
    ".json5 .jsonc .hjson": ("JSON with additions", "Save it as plain JSON"),
    ".php .js .mjs .cjs .jsx .tsx .vue .svelte .py .rb .go .java .kt .swift .dart .lua .c .cpp .h "
    ".rc .css .sql": ("source code", "Extract its texts as JSON or PO"),
    ".html .htm .xhtml .erb .jsp": ("HTML", _XLIFF),
    ".svg .dtd .xaml .ui .wxl .dita .idml .ttx .txml": ("a kind of XML", _XLIFF),
    ".rst": ("reStructuredText", "Make a PO file of it with Sphinx"),
    ".adoc .asciidoc": ("AsciiDoc", _XLIFF),
    ".mdx .rmd .qmd .ipynb": ("Markdown with code", _XLIFF),
    ".tex .latex .bib": ("LaTeX", _XLIFF),
    ".ass .ssa .sbv .sub .ttml .dfxp .smi .lrc": ("a file of subtitles", "Save it as SRT"),
    ".doc .docx .odt .rtf .pages": ("a word processor’s document", _TEXT),
    ".ppt .pptx .odp": ("a presentation", _TEXT),
    ".pdf": ("a PDF file", _TEXT),
    ".epub": ("an EPUB book", _TEXT),
    ".mo .gmo .qm": ("a compiled catalogue", "Give the PO or .ts file that it was made from"),
    ".conll .conllu": ("a CoNLL file", "Give its sentences, one to a line"),
}
_BY_EXTENSION = {each: kind for names, kind in _NOT_READ.items() for each in names.split()}
_BY_START = {
    rb"%PDF-": ".pdf",
    rb"\{\\rtf": ".rtf",
    rb"PK\x03\x04(?s:.*)word/": ".docx",
    rb"(?:\xef\xbb\xbf)?\s*(?i:<!doctype html|<html(?:\s[^>]*)?>[ \t]*[<\r\n])": ".html",
    rb"(?:\xef\xbb\xbf)?\[Script Info\]": ".ass",
    rb"<\?php\s": ".php",
    rb"(?:%.*\n|\s)*+\\documentclass\b": ".tex",
}
_BY_TEXT = {
    r'(?:#.*\n|\s)*+(?:msgctxt .*\n(?:".*\n)*+)?msgid +".*\n(?:".*\n)*+msg(?:str|id_plural)': "po",
    r"\s*WEBVTT\b|\s*(?:\d+\s*\n)?[\d:]+[,.]\d+ *--> *[\d:]+[,.]\d+": "subtitles",
    r'(?s:/\*.*?\*/|//[^\n]*|\s)*+".*" *= *"(?s:[^"\\]|\\.)*+";': "strings",
}
_ROOT = re.compile(r"(?s:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^[>]*(?:\[.*?\])?\s*>)*+<([\w:.-]+)")
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"(?:[^"\\\n]|\\.)*+"\s*:|\s*\[\s*\n\s*"')


def recognise_format(document: Document) -> str:
    """Name the file's format: "text" only if it is plain lines. Refuse one that is not read."""
    if (found := recognise_structure(document)) != "text" or not _is_tabbed(document):
        return found
    document.notes.append(f"{document.name} has columns between tabs, so it was read as TSV.")
    return "tsv"


def recognise_structure(document: Document) -> str:
    """As `recognise_format`, but lines with tabs are text, as a file of references may be."""
    extension, by_name = PurePath(document.name).suffix.lower(), format_of(document.name)
    if by_name != "text" and extension not in (".json", ".xml", ".ts"):
        return by_name
    start = next(document.blocks(), b"")
    shown = next((each for pattern, each in _BY_START.items() if re.match(pattern, start)), "")
    if kind := _BY_EXTENSION.get(extension) or _BY_EXTENSION.get(shown):
        raise _refusal(document, *kind)
    if extension == ".ts" and start[:377:188] == b"GGG" and b"\0" in start:
        raise _refusal(document, "a video", "Give its subtitles as SRT")
    head = with_line_feeds(next(document.chunks(), "")[:50_000])
    found = _as_xml(document, head, is_named=extension == ".xml")
    found = found or _as_json(document, head, is_named=extension == ".json")
    found = found or next((name for each, name in _BY_TEXT.items() if re.match(each, head)), "")
    languages = (document.source_language, document.target_language)
    if extension == ".ts" and not found and "ts" not in languages:  # which is Tsonga
        raise _refusal(document, "TypeScript, not Qt’s XML", "Extract its texts as JSON or PO")
    return found or "text"


def fitness_as_header(cells: list[str], document: Document) -> int:
    from errpara.formats.corpora.table import header_fitness  # plain text never needs it

    return header_fitness(cells, document)


def _is_tabbed(document: Document) -> bool:
    """Whether text is a table. Excel names both of its tab-separated formats .txt."""
    lines = islice(filter(None, split_lines(document)), HEADER_WITHIN_ROWS)
    rows = [[cell.strip() for cell in line.split("\t")] for line in lines]
    is_even = len(rows) > 1 and {len(cells) for cells in rows} == {len(rows[0])} != {1}
    return is_even or any(fitness_as_header(cells, document) > 1 for cells in rows if cells[1:])


def _refusal(document: Document, what: str, remedy: str) -> UserError:
    return UserError(
        f"{document.name} is {what}, and that format is not read. {remedy}. "
        "If it is one sentence a line, give its format as text."
    )


def _as_xml(document: Document, head: str, *, is_named: bool) -> str:
    root = found[1].rpartition(":")[2] if (found := _ROOT.match(head)) else ""
    if root in FORMAT_OF_ROOT and (is_named or re.search(rf"{root}\b[^<>]*>\s*(<|$)", head)):
        return FORMAT_OF_ROOT[root]
    if root == "root" and re.search(r"<(resheader|data) name=", head):
        return "resx"
    if root.lower() == "doc" and re.search(r"(?i)<seg[\s>]", head):
        return "sgml"
    if root and (is_named or head.lstrip().startswith(("<?xml", "<!DOC")) or _is_tree(document)):
        raise _refusal(document, f"XML that begins <{root[:40]}>", _XLIFF)
    return "xml" * is_named  # whose reader says what is wrong


def _is_tree(document: Document) -> bool:
    """Whether its lines are one element together. Lines of text may each begin with a tag."""
    parser = safe_parser()
    try:
        for chunk in document.chunks():
            parser.feed(chunk)
        return len(parser.close()) > 0 and len(list(islice(split_lines(document), 2))) > 1
    except SyntaxError:
        return False


def _as_json(document: Document, head: str, *, is_named: bool) -> str:
    """Tell rows, in a list or one to a line, from one object of keys and texts."""
    if not (is_named or _JSON.match(head)):
        return ""
    if re.match(r"\s*/[/*]", head):
        return "json"
    first, *others = list(islice(filter(None, split_lines(document)), 2)) or [""]
    try:
        row, end = json.JSONDecoder().raw_decode(first)
    except (ValueError, RecursionError):
        row, end = None, len(first)
    if first[end:].strip(", ") and not is_named:
        return ""  # a sentence that begins with JSON
    if not first.startswith("{") or (row is not None and others):
        return "jsonl"
    if '"sourceLanguage"' in head and re.search(r'"strings"\s*:\s*\{', head):
        raise _refusal(document, *_CATALOGUE)
    is_row = row and 2 * fitness_as_header(list(row), document) > len(row)
    return "jsonl" if is_row else "json"
