"""The stamp by which errpara knows its own translation in a file that comes back.

A mark such as `fuzzy` outlives a person's edit, and `msgmerge` carries a translation to another
message. So the stamp has a checksum of the source, and one of each form that was written.
A table has no place for one, so there errpara must recall what it wrote.
"""

import re
import zlib
from collections.abc import Callable, Sequence
from enum import Enum, auto

STAMP = re.compile(r"errpara-mt((?::[0-9a-f]{8}){2,})")
SUGGESTS = "errpara suggests: "
TOO_LONG = "errpara finds this translation too long: "
OWN_NOTE = re.compile(f"{STAMP.pattern}|{SUGGESTS}.*|{TOO_LONG}.*")
TO_REVIEW = "To review in "  # begins a note for the user on what was written


class Stamped(Enum):
    NO = auto()
    INTACT = auto()
    STALE = auto()  # nobody has touched it, but it translates another source
    EDITED = auto()


UNTOUCHED = (Stamped.INTACT, Stamped.STALE)

# Given a source and its translation, says what a stamp would have said of them.
Recall = Callable[[str, str], Stamped]


def recall_nothing(source: str, translation: str) -> Stamped:
    return Stamped.NO


def review_notes(language: str, what: str, places: Sequence[str]) -> list[str]:
    """The note, if any, that tells the user which of the written translations need a person."""
    named = "; ".join(places[:5]) + "; …" * (len(places) > 5)
    return [f"{TO_REVIEW}{language}, {what}: {len(places):,} ({named})."] if places else []


def fuzzy_note(file_format: str) -> str:
    """The note, if any, on a file that is written with new translations."""
    return (file_format == "po") * (
        "New translations in the PO file are marked fuzzy, so `msgfmt` leaves them out. Review "
        "them and clear the mark, or compile with `msgfmt --use-fuzzy`."
    )


def stamp(source: str, *forms: str) -> str:
    return ":".join(["errpara-mt", *_checksums([source, *forms])])


def check_stamp(note: str, source: str, *forms: str) -> Stamped:
    """What the stamp in `note` says of the source and translation that now stand beside it."""
    if not (found := STAMP.search(note)):
        return Stamped.NO
    _, its_source, *written = found[1].split(":")
    this_source, *present = _checksums([source, *forms])
    if this_source == its_source:
        return Stamped.INTACT if present == written else Stamped.EDITED
    # From a singular message to a plural one or back, msgmerge copies the first form.
    is_untouched = present == written or set(present) == {written[0]}
    return Stamped.STALE if is_untouched else Stamped.EDITED


def _checksums(texts: Sequence[str]) -> list[str]:
    return [f"{zlib.crc32(text.strip().encode(errors='replace')):08x}" for text in texts]
