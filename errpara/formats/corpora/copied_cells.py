"""Finds the target cells of a table that are only untranslated copies of its texts."""

from collections.abc import Iterator
from functools import cache, partial

from errpara.formats.corpora.base import Columns, Document
from errpara.formats.corpora.columns import cell_of, is_unfinished, machine_columns, status_columns
from errpara.formats.corpora.headings import FOR_SCORING, language_in
from errpara.formats.corpora.row_languages import Record, Records
from errpara.formats.corpora.stand_ins import StandIns, is_copy

_APPROVED = ("approved", "final", "reviewed", "signed-off", "locked")


class CopiedCells:
    """Judges each column as a catalogue is judged. It reads one only once it meets a copy."""

    def __init__(
        self, columns: Columns, records: Records, document: Document, language: str
    ) -> None:
        self._text = text = "".join(columns["text"])

        def pairs(name: str) -> Iterator[tuple[str, str]]:
            finished = (each for each in records() if not is_unfinished(each, language))
            return ((cell_of(each, text), cell_of(each, name)) for each in finished)

        @cache
        def is_test_set(name: str) -> bool:
            """Its translators leave some lines as they are, and scores must count those."""
            is_real = (target and not is_copy(source, target) for source, target in pairs(name))
            return bool(FOR_SCORING.search(name)) and any(is_real)

        self._is_test_set, machines = is_test_set, machine_columns(columns, document)
        self._judges = {
            name: StandIns(document, language_in(name) or language, partial(pairs, name))
            for name in (*columns["references"], *columns["translation"])
            if name not in machines
        }

    def of(self, record: Record) -> dict[str, str]:
        """A blank for each of the row's cells that is an untranslated copy."""
        text = cell_of(record, self._text)
        return {
            name: ""
            for name, judge in self._judges.items()
            if is_copy(text, cell_of(record, name))
            and judge.is_untranslated(text)
            and not (self._is_test_set(name) or _is_approved(record))
        }


def _is_approved(record: Record) -> bool:
    states = (cell_of(record, name) for name in status_columns(*record))
    return any(each.lower() in _APPROVED for each in states)
