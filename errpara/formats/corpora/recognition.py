"""Tells a file's format by its extension or its content."""

from errpara.formats.corpora import format_of, table
from errpara.formats.corpora.base import Document
from evaluation.errors import UserError

# Read as lines, their keys would be translated.
_OF_KEYS_AND_TEXTS = (".arb", ".ini", ".properties", ".resx", ".strings", ".yaml", ".yml")


def recognise_format(document: Document) -> str:
    if document.name.lower().endswith(_OF_KEYS_AND_TEXTS):
        raise UserError(
            f"{document.name} holds keys as well as texts, and its format is not read. Convert it "
            "to PO or XLIFF. If it is one sentence a line, give its format as text."
        )
    if (by_name := format_of(document.name)) != "text" or not table.is_tabbed(document):
        return by_name
    document.notes.append(f"{document.name} has columns between tabs, so it was read as TSV.")
    return "tsv"
