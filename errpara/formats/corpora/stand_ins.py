"""What only stands in for words in a catalogue: a key for a text, or a copy for a translation."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import islice

import regex

from errpara.formats.corpora.base import Document
from errpara.formats.corpora.stamps import recall_nothing
from evaluation.errors import UserError
from evaluation.text.protected import find_pieces, is_piece

COPIES_NOTE = "copies of the source, taken as untranslated"
MESSAGES_SURVEYED = 5000
RARE = 0.02  # copies for each translation

_KEY = regex.compile(
    r"(?:\w+:)?[a-zA-Z][\w-]+\.(?:[a-zA-Z][\w-]+|\d{3,})(?:\.[\w-]+)*|[A-Z]{2,}(?:_[A-Z\d]{2,})+",
    regex.ASCII,
)
# These may as well be words, so they are keys only where most sources are.
_MAYBE_KEY = regex.compile(
    r"[a-z]{2,}(?:[_:/-][a-z\d]{2,}|[A-Z][a-z\d]+)+|[a-zA-Z\d]{2,}(?:_[a-zA-Z\d]+){2,}"
)
_HOST = regex.compile(
    r"(?i)www\..*|[a-z\d.-]+\.(?:com|org|net|edu|gov|dev|(?!ok|no|on|id|up|to|go|by)[a-z]{2})"
)
_SENTENCE_END = regex.compile(r"\p{L}\p{Sentence_Terminal}(?!\w)")
_WORD = regex.compile(r"\p{Lo}[\p{Lo}\p{M}]{0,3}|\p{L}[\p{L}\p{M}'’-]*")


def is_copy(source: str, target: str) -> bool:
    """Whether a target only repeats its source. Symfony puts two underscores before it."""
    if not (start := source.split(maxsplit=1)) or start[0] not in target:
        return False
    return source.split() in (target.split(), target.removeprefix("__").split())


class StandIns:
    """Tells keys and untranslated copies by their shape or, in doubt, by the rest of the file.

    `messages` gives each source with its target, which is blank if it is a machine's.
    """

    def __init__(
        self, document: Document, target: str, messages: Callable[[], Iterable[tuple[str, str]]]
    ) -> None:
        source, target = document.source_language, document.target_language or target
        self._are_akin = source.partition("-")[0] == target.partition("-")[0]
        self._is_companion = document.is_companion  # so its sources do not matter
        self._messages = messages

    def is_key(self, text: str) -> bool:
        if self._is_companion:
            return False
        if is_surely_key(text):
            return True
        may_be = bool(_MAYBE_KEY.fullmatch(text.strip()))
        return may_be and self._counts["keys"] > max(self._counts["all"] / 2, 1)

    def is_untranslated(self, copied: str) -> bool:
        """Whether this text's copy awaits translation. People leave a name or "OK" the same."""
        if self._are_akin or not (words := _words(copied)):
            return False
        counts = self._counts
        # In a file that is nearly all translated, a phrase that is no sentence is a long name.
        are_usual = counts["copied prose"] > RARE * counts["translated"]
        if _is_prose(words) and (are_usual or _SENTENCE_END.search(copied)):
            return True
        return counts["copies"] == counts["all"] or counts["copied prose"] > counts["translated"]

    @cached_property
    def _counts(self) -> Counter[str]:
        counts = Counter[str]()
        for source, target in islice(self._messages(), MESSAGES_SURVEYED):
            text, is_same = source.strip(), is_copy(source, target)
            counts["all"] += bool(text)
            counts["keys"] += bool(_MAYBE_KEY.fullmatch(text)) or is_surely_key(text)
            counts["copies"] += is_same
            counts["copied prose"] += is_same and _is_prose(_words(text))
            counts["translated"] += bool(target.strip()) and not is_same
        return counts


def tell_of_keys(document: Document, *, keys: int, texts: int, is_monolingual: bool) -> None:
    """Note the keys that were left out, or refuse a file that has little else.

    A monolingual file has its texts in the place of translations.
    """
    is_stored = document.recall is not recall_nothing  # so it must still open
    has_little_else = keys > texts if is_monolingual else keys and not texts
    if has_little_else and not is_stored:
        where = "stand as its translations" if is_monolingual else "are in another file"
        raise UserError(
            f"{document.name} has keys in place of source texts. The texts {where}, and are not "
            f"read from there. Export it with the texts in {document.source_language} as sources."
        )
    document.note("sources that are keys and no texts, left out", keys)


def is_surely_key(text: str) -> bool:
    if not _KEY.fullmatch(text := text.strip()):
        return False
    return "_" in text or not (_HOST.fullmatch(text) or is_piece(text))


def _words(text: str) -> list[str]:
    for piece in reversed(find_pieces(text)):
        text = f"{text[: piece.start]} {text[piece.end :]}"
    return _WORD.findall(text)


def _is_prose(words: list[str]) -> bool:
    """Whether words read as a sentence. A name has capitals, and a command begins with none."""
    plain = [not word[0].isupper() and len(word) > 1 for word in words]
    return len(words) > 2 and not words[0][0].islower() and sum(plain) + plain[-1] > 2
