"""Tells a target cell that is only a copy of the source from one that a person left the same."""

import re
from collections import Counter
from functools import cached_property

from errpara.core.languages import matching_languages
from errpara.formats.corpora.base import Columns, Document
from errpara.formats.corpora.columns import cell_of, is_unfinished, machine_columns
from errpara.formats.corpora.headings import FOR_SCORING, language_in
from errpara.formats.corpora.row_languages import Record, Records
from evaluation.text.protected import find_pieces

COPIES_NOTE = "targets that only copy their source, taken as untranslated"
REAL, PHRASE, WORD, SIGN = "real", "phrase", "word", "sign"
UNSPACED_PHRASE_LETTERS = 8  # in a script with no capitals to tell a name by


class CopiedCells:
    """Judges a copy by its column.

    In a column with no real translation, every copy is untranslated. Among real ones a phrase is,
    and a word or a name only if copied phrases outnumber them. "OK" then stays a person's.
    """

    def __init__(
        self, columns: Columns, records: Records, document: Document, language: str
    ) -> None:
        self._records, self._language = records, language
        self._text = next(iter(columns["text"]), "")
        machines, source = machine_columns(columns, document), document.source_language
        self._targets = [
            name
            for name in (*columns["references"], *columns["translation"])
            # From American into British English, most translations are copies.
            if name not in machines
            and not (source and matching_languages(source, [language_in(name) or language]))
        ]

    def of(self, record: Record) -> dict[str, str]:
        """A blank for each of the row's cells that is an untranslated copy."""
        return {
            name: ""
            for name in self._targets
            if (kind := self._kind(record, name)) not in ("", REAL)
            and kind in self._untranslated[name]
        }

    @cached_property
    def _untranslated(self) -> dict[str, set[str]]:
        counts = {name: Counter[str]() for name in self._targets}
        for record in self._records():
            for name, count in counts.items():
                kind = self._kind(record, name)
                count[kind] += not (kind == REAL and is_unfinished(record, self._language))
        return {name: _untranslated(count, name) for name, count in counts.items()}

    def _kind(self, record: Record, name: str) -> str:
        text, target = cell_of(record, self._text), cell_of(record, name)
        if not (text and target):
            return ""
        return _kind_of_copy(text) if target.split() == text.split() else REAL


def _untranslated(count: Counter[str], heading: str) -> set[str]:
    if not count[REAL]:
        return {PHRASE, WORD, SIGN} if count[PHRASE] or count[WORD] else set()
    if count[PHRASE] > count[REAL]:
        return {PHRASE, WORD}
    # A test set's translators leave some lines as they are, and scores must count those.
    return set() if FOR_SCORING.search(heading) else {PHRASE}


def _kind_of_copy(text: str) -> str:
    for piece in find_pieces(text):
        text = text.replace(piece.text, " ")
    if not (words := re.findall(r"[^\W\d_]+", text)):
        return ""
    uncased = sum(len(word) for word in words if word.upper() == word.lower())
    small = [word for word in words if word.islower()]
    # "Bank of America" is a name, and "Save changes" and "Welcome to Paris!" are not.
    is_phrase = small[1:] or words[-1].islower() or (small and text.rstrip()[-1] in ".!?")
    if (is_phrase and len(text.split()) > 1) or uncased >= UNSPACED_PHRASE_LETTERS:
        return PHRASE
    return SIGN if text.isupper() else WORD
