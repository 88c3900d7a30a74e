"""What every reader is given, and what it gives back."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

from errpara.formats.corpora.spacing import one_line
from errpara.formats.corpora.stamps import SUGGESTS, Recall, recall_nothing
from errpara.formats.text import InputFile
from evaluation.errors import UserError

FREE_CELLS, CELLS_PER_BYTE = 200_000, 10

Columns = Mapping[str, Sequence[str]]


@dataclass(slots=True)
class Segment:
    place: str  # for messages, such as "row 7"
    text: str = ""
    key: str = ""
    document: str = ""
    references: list[str] = field(default_factory=list)
    translation: str = ""
    outputs: dict[str, str] = field(default_factory=dict)  # by system
    comments: list[str] = field(default_factory=list)  # and its context, for whoever edits it
    is_stamped: bool = False  # errpara once wrote its translation
    kept: str | None = None  # when writing: what stands in a place that takes no translation

    @property
    def is_blank(self) -> bool:
        return not (
            self.text.strip()
            or any(map(str.strip, (*self.references, self.translation, *self.outputs.values())))
        )

    def __reduce__(self) -> tuple[type["Segment"], tuple[object, ...]]:
        """Pickle it as its fields. The usual way with slots takes several times as long."""
        return Segment, _FIELDS(self)


_FIELDS = attrgetter(*Segment.__slots__)


class Layout(NamedTuple):
    """The columns of a table, and which of them play each role."""

    headings: list[str]
    columns: Columns


class Slot(NamedTuple):
    """Where a table takes its translations."""

    column: str
    is_peoples: bool = False  # so each new cell is marked fuzzy


class TableError(UserError):
    """A fault that another choice of columns may mend, so the choice can be offered."""

    def __init__(self, message: str, layout: Layout) -> None:
        super().__init__(message)
        self.layout = layout


class Contents(NamedTuple):
    segments: Sequence[Segment]
    target_language: str = ""
    layout: Layout | None = None


# Gives the translation for a segment, or None to leave it as it is. It is asked about every one, in
# order. A translation that cannot take its place goes beside it, as a suggestion.
Fill = Callable[[Segment], str | None]


@dataclass(kw_only=True)
class Document(InputFile):
    """A corpus file, and what its user has said about it."""

    source_language: str
    target_language: str = ""
    columns: Columns = field(default_factory=dict)
    is_companion: bool = False  # it only adds references or a translation to another file
    returned: int = 0  # how many of its places errpara once filled
    translated: "Document | None" = None  # of a file of keys: the target language's file so far
    # For writing it back:
    is_trial: bool = False  # only its places are wanted, so the writer may give no bytes
    recall: Recall = recall_nothing  # asked about translations that have no stamp
    slot: Slot | None = None  # of a table. The writer finds it, unless it is given
    names_column: bool = True  # a new one for its language, where its neighbours are
    system: str = ""  # the one whose output is mended
    added: Sequence[Segment] = ()  # to go at its end
    remarks: list[str] = field(default_factory=list)  # to go at the head of a PO file
    suggested: list[Segment] = field(default_factory=list)

    def check_cells(self, count: int) -> None:
        """Refuse a small file that stands for a vast grid, since each gap costs as a cell does."""
        if count > (limit := FREE_CELLS + CELLS_PER_BYTE * self.size):
            raise UserError(
                f"{self.name} spreads over more than {limit:,} cells, nearly all of them empty. "
                "That is the limit for its size. Remove its empty rows and columns."
            )

    def suggest(self, segment: Segment, translation: str) -> str:
        """Make the note for a translation that cannot take its place, and count it as suggested."""
        self.suggested.append(segment)
        return SUGGESTS + one_line(translation)

    def note(self, what: str, count: int) -> None:
        if count:
            self.notes.append(f"{self.name}: {what}: {count:,}.")

    def note_textless(self, count: int) -> None:
        """Note the rows that hold something, but no text. A companion file may have such gaps."""
        self.note("rows with no text, left out", 0 if self.is_companion else count)

    def pick_source(self, found: Collection[str]) -> str:
        return self._pick("source", self.source_language, found)

    def pick_target(self, found: Collection[str]) -> str:
        return self._pick("target", self.target_language, found)

    def _pick(self, side: str, wanted: str, found: Collection[str]) -> str:
        """The one of the file's languages that is meant. Blank if the file names none."""
        from errpara.core.languages import matching_languages  # slow, and plain text names none

        found = sorted(set(found) - {""})
        matches = matching_languages(wanted, found) if wanted else found
        if len(matches) == 1 or not found:
            return next(iter(matches), "")
        fault = f"several {side} languages" if matches else f"no {side} text in {wanted}"
        raise UserError(
            f"{self.name} has {fault}. Give the {side} language as "
            f"{'one of ' * (len(found) > 1)}{', '.join(found)}."
        )
