"""Glossaries: a table of terms and their translations, or a TBX termbase."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from errpara.core.languages import matching_languages, named_language
from errpara.formats.corpora.base import Document
from errpara.formats.corpora.headings import is_common, language_in
from errpara.formats.corpora.markup import Element, parse_xml
from errpara.formats.tables import Row, Sheet, TextTable, open_table, top_rows
from errpara.formats.text import TextFile
from errpara.formats.xml_text import XML_LANG
from evaluation.errors import UserError
from evaluation.text.protected import NO_GLOSSARY, Glossary

MAX_TERMS = 20_000
_TBX = re.compile(r"\s*<(\?xml|!|martif|tbx)")
_TERM = re.compile(r"(source )?terms?|source|src|original|word|phrase", re.IGNORECASE)
_TRANSLATION = re.compile(r"target( term)?|tgt|translation|fixed translation", re.IGNORECASE)
_KEEP = re.compile(r"keep|do.?not.?translate|dnt", re.IGNORECASE)
_REMARKS = re.compile("(note|comment|remark|definition|description)s?|context", re.IGNORECASE)
_NOT_TO_BE_USED = re.compile(
    "deprecated|superseded|notRecommended|forbidden|obsolete", re.IGNORECASE
)


@lru_cache(maxsize=64)  # a campaign asks for each of its languages in turn
def parse_glossary(file: TextFile, source: str, target: str) -> Glossary:
    return Glossary(_terms(file, source, target)) if file.text.strip() else NO_GLOSSARY


def suits_several(file: TextFile, source: str, targets: Sequence[str]) -> bool:
    """Whether each target has translations that are named as its own, or only terms to keep.

    A file that can be read for none of the targets is refused, with the reason.
    """
    suited, faults = [], []
    for target in targets:
        try:
            terms = parse_glossary(file, source, target).terms
        except UserError as fault:
            faults.append(fault)
        else:
            only_keeps = all(term == translation for term, translation in terms.items())
            suited.append(only_keeps or _names_target(file, source, target))
    if faults and not suited:
        raise faults[0]
    return all(suited) and not faults


def kept_terms(file: TextFile, source: str, target: str) -> str:
    """The text of a glossary of only the terms to keep, which suits any language. Blank if none."""
    terms = _terms(file, source, target) if file.text.strip() else {}
    rows = [(term, "") for term, translation in terms.items() if term == translation]
    csv.writer(text := io.StringIO()).writerows([("term", "translation"), *rows] if rows else [])
    return text.getvalue()


def _document(file: TextFile, source: str, target: str) -> Document:
    stream = io.BytesIO(file.text.encode())
    return Document(file.name, stream, source_language=source, target_language=target)


def _names_target(file: TextFile, source: str, target: str) -> bool:
    if _TBX.match(file.text):
        return True
    _, header = _open_table(document := _document(file, source, target))
    return bool(
        header and language_in(header.cells[_columns(header.cells, document)["translation"]])
    )


def _terms(file: TextFile, source: str, target: str) -> dict[str, str]:
    document, is_tbx = _document(file, source, target), _TBX.match(file.text)
    terms: dict[str, str] = {}
    for place, term, translation in _termbase(document) if is_tbx else _table(document):
        if terms.setdefault(term, translation) != translation and not is_tbx:
            raise UserError(
                f"{file.name}, {place}, gives “{term}” a second translation. Keep one of them."
            )
    if not 0 < len(terms) <= MAX_TERMS:
        raise UserError(
            f"{file.name} has {len(terms):,} terms from {source} to {target}. Give 1 to "
            f"{MAX_TERMS:,}, one a row, each with its translation or with none to keep it."
        )
    return terms


def _open_table(document: Document) -> tuple[TextTable | Sheet, Row | None]:
    """The table, and its header if it has one."""

    def fitness(cells: list[str]) -> int:
        return 3 if _columns(cells, document) else (len(cells) > 1) + (len(cells) == 2)

    table = open_table(document, fitness, "\t;,")
    top = top_rows(table)
    header = next((row for row in top if _columns(row.cells, document)), None)
    if not header and (wide := next((row for row in top if len(row.cells) > 2), None)):
        raise UserError(
            f"{document.name}, row {wide.number}, has more than a term and a translation. Add a "
            f"header that names the columns term and translation, or {document.source_language} "
            f"and {document.target_language}."
        )
    return table, header


def _table(document: Document) -> Iterator[tuple[str, str, str]]:
    table, header = _open_table(document)
    columns = _columns(header.cells, document) if header else {"term": 0, "translation": 1}
    for row in table.rows():
        cells = {role: "".join(row.cells[at : at + 1]) for role, at in columns.items()}
        if re.search(r"\w", cells["term"]) and row.number > (header.number if header else 0):
            is_kept = cells.get("keep", "").lower() in ("true", "yes", "y", "x", "1")
            translation = "" if is_kept else cells.get("translation")
            yield f"row {row.number}", cells["term"], translation or cells["term"]


def _columns(cells: list[str], document: Document) -> dict[str, int]:
    """Where each role is, if these cells are a header."""
    languages = [language_in(cell) for cell in cells]

    def find(pattern: re.Pattern[str], language: str = "") -> int | None:
        codes = matching_languages(language, set(languages)) if language else []
        by_language = (at for at, code in enumerate(languages) if code in codes)
        return next(
            by_language, next((at for at, c in enumerate(cells) if pattern.fullmatch(c)), None)
        )

    found = {
        "term": find(_TERM, document.source_language),
        "translation": find(_TRANSLATION, document.target_language),
        "keep": find(_KEEP),
    }
    columns = {role: at for role, at in found.items() if at is not None}
    others = [
        code for at, code in enumerate(languages) if is_common(code) and at not in columns.values()
    ]
    if "term" in columns and "translation" not in columns and others and languages[columns["term"]]:
        document.pick_target(others)  # says which languages it has
    rest = [cell for at, cell in enumerate(cells) if cell and at not in columns.values()]
    unknown = [cell for cell in rest if not _REMARKS.fullmatch(cell)]
    if columns.keys() == {"term"} and unknown and "term" in cells[columns["term"]].lower():
        raise UserError(
            f"{document.name} has a column '{unknown[0][:30]}' beside its terms. Name it "
            "translation or notes."
        )
    return columns if "term" in columns and (len(columns) > 1 or not unknown) else {}


def _termbase(document: Document) -> Iterator[tuple[str, str, str]]:
    root = parse_xml(document, "tbx" if "<tbx" in document.decode().text else "martif")
    for entry in root.iter("{*}termEntry", "{*}conceptEntry"):
        sets = {
            named_language(each.get(XML_LANG, "")): each
            for each in entry.iter("{*}langSet", "{*}langSec")
        }
        sources, targets = (
            [
                term
                for code in matching_languages(wanted, sets)
                for term in sets[code].iter("{*}term")
            ]
            for wanted in (document.source_language, document.target_language)
        )
        notes = {holder: _notes(holder) for holder in {term.getparent() for term in targets}}
        usable = {holder for holder, text in notes.items() if not _NOT_TO_BE_USED.search(text)}
        preferred = {holder for holder in usable if "preferred" in notes[holder]} or usable
        best = next((term for term in targets if term.getparent() in preferred), None)
        # A term that the termbase has in one language alone is kept.
        for term in filter(None, map(_words, sources)):
            if best is not None or len(sets) == 1:
                yield "", term, (_words(best) if best is not None else "") or term


def _words(term: Element) -> str:
    return " ".join("".join(term.itertext()).split())


def _notes(holder: Element) -> str:
    return " ".join(note.text or "" for note in holder.iter("{*}termNote"))
