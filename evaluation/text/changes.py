"""What a paraphrase changed: word by word, and the kinds of change that tend to alter meaning."""

import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from itertools import groupby
from typing import Literal, NamedTuple

import regex

from evaluation.text.dictionary import ENGLISH_STOP_WORDS
from evaluation.text.matching import Matcher
from evaluation.text.negations import load_negations
from evaluation.text.tokens import (
    Token,
    compounds,
    fold,
    folded_words,
    is_word,
    primary_language,
    tokenize,
)
from evaluation.text.word_classes import CAPITALISED_NOUNS


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _counted(words: str, first: int, step: int = 1) -> dict[str, int]:
    return {word: first + step * at for at, word in enumerate(words.split())}


_SMALL_NUMBERS = (
    _counted("zero one two three four five six seven eight nine ten eleven twelve", 0)
    | _counted("thirteen fourteen fifteen sixteen seventeen eighteen nineteen", 13)
    | _counted("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10)
)
_ORDINALS = (
    _counted("first second third fourth fifth sixth seventh eighth ninth tenth eleventh", 1)
    | _counted("twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth", 12)
    | {"nineteenth": 19, "twentieth": 20, "thirtieth": 30}
)
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_SCALES |= {"trillion": 10**12, "bn": 10**9}
# Often no count at all ("no one", "wait a second"), so they match a number but demand none.
_LOOSE_NUMBERS = _ORDINALS | {"one": 1, "once": 1, "single": 1, "zero": 0, "noon": 12}
_LOOSE_NUMBERS |= dict.fromkeys(("both", "couple", "double", "fortnight", "pair", "twice"), 2)
_ENGLISH_NUMBER_PART = regex.compile(
    r"(?:[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+)(?:\.[0-9]+)?|\p{L}+|[^\s-]"
)
_MONEY_SUFFIX = regex.compile(r"(?<=\p{Sc}[\d.,]{1,9})[km]\b")
_THOUSANDS_SEPARATOR = regex.compile(r"(?<=\d)[.,'٬\s](?=\d{3}(?!\d))")

_OPENS_SENTENCE = regex.compile(r"""[.!?:"“„«»‘'(\[¿¡–—•]|\s-""")
_ACCENT = regex.compile(r"\p{M}")
_TITLES = _set("dr miss mr mrs ms prof")
_TITLE_BEFORE = regex.compile(r"(?:dr|mrs?|ms|prof)\.\s*")
_NOT_NAMES = ENGLISH_STOP_WORDS | _TITLES | _set("don im ok okay pm tv won")


class Piece(NamedTuple):
    kind: Literal["same", "inserted", "deleted"]
    text: str


def mark_changes(source: str, paraphrase: str) -> list[Piece]:
    """Cut the paraphrase into same and inserted pieces, with lost words where they stood."""
    old, new = _words(source), _words(paraphrase)
    matcher = Matcher([w.text for w in old], [w.text for w in new])
    pieces = []
    done = 0
    for operation, i, i_end, j, j_end in matcher.get_opcodes():
        if j < j_end:
            pieces.append(Piece("same", paraphrase[done : new[j].start]))
        if operation in ("delete", "replace"):
            # With nothing in its place, it brings a space lest it touch the word before.
            start = old[i - 1].end if operation == "delete" and i else old[i].start
            end = old[i_end].start if i == j_end == 0 and i_end < len(old) else old[i_end - 1].end
            pieces.append(Piece("deleted", source[start:end]))
        if j < j_end:
            done = new[j_end - 1].end
            text = paraphrase[new[j].start : done]
            pieces.append(Piece("same" if operation == "equal" else "inserted", text))
    pieces.append(Piece("same", paraphrase[done:]))
    runs = groupby((piece for piece in pieces if piece.text), key=lambda piece: piece.kind)
    return [Piece(kind, "".join(piece.text for piece in run)) for kind, run in runs]


def error_flags(source: str, paraphrase: str, language: str) -> list[str]:
    """Flag changed negations, names and numbers. Number words are known in English only."""
    language = primary_language(language)
    negations = load_negations(language).added(source, paraphrase)
    raised = {
        "negation added": negations > 0,
        "negation lost": negations < 0,
        "name changed": language not in CAPITALISED_NOUNS and _loses_name(source, paraphrase),
        "number changed": (
            _english_numbers_differ(source, paraphrase)
            if language == "en"
            else _digit_runs(source) != _digit_runs(paraphrase)
        ),
    }
    return [flag for flag, is_raised in raised.items() if is_raised]


def _words(text: str) -> list[Token]:
    """Tokens, but with `can't` and `3.5` whole."""
    ends = {compound.start: compound.end for compound in compounds(text)}
    words: list[Token] = []
    for token in tokenize(text):
        if not words or token.start >= words[-1].end:
            end = ends.get(token.start, token.end)
            words.append(Token(text[token.start : end], token.start, end))
    return words


def _loses_name(source: str, paraphrase: str) -> bool:
    """Whether a name is lost. A new one proves nothing: "the US" may be "the United States"."""
    if not (names := list(_names(source))):
        return False
    words = folded_words(paraphrase)
    kept = {_name_key(word) for word in words}
    kept |= {_name_key("".join(words[at : at + n])) for n in (2, 3) for at in range(len(words))}
    initials = {_initials(other) for other in _names(paraphrase) if len(other) > 1}
    for name in names:
        if _name_key("".join(name)) in kept or all(_name_key(word) in kept for word in name):
            continue
        if len(name) > 1 and _initials(name) in words:
            continue
        if initials.isdisjoint(name):
            return True
    return False


def _names(text: str) -> Iterator[list[str]]:
    """Runs of words whose capitals nothing else explains."""
    words = [token for token in tokenize(text) if is_word(token.text)]
    # In a headline or a shout, capitals mean nothing.
    long_words = [word.text for word in words if len(word.text) > 3]
    if text.isupper() or (len(long_words) > 3 and not any(map(str.islower, long_words))):
        return
    name: list[str] = []
    for at, word in enumerate(words):
        gap = text[words[at - 1].end : word.start] if at else "."
        titled = at > 0 and _TITLE_BEFORE.fullmatch(fold(words[at - 1].text) + gap)
        is_name = (
            word.text[0].isupper()
            and len(word.text) > 1
            and (titled or not _OPENS_SENTENCE.search(gap))
            and (word.text == "US" or fold(word.text) not in _NOT_NAMES)
            and not load_negations("en").count(word.text)
        )
        if name and not (is_name and gap.isspace()):
            yield name
            name = []
        if is_name:
            name.append(fold(word.text))
    if name:
        yield name


def _name_key(word: str) -> str:
    """A name without its accents or plural."""
    return _ACCENT.sub("", unicodedata.normalize("NFD", word)).removesuffix("s")


def _initials(name: list[str]) -> str:
    return "".join(word[0] for word in name)


def _digit_runs(text: str) -> set[Decimal]:
    """The runs of digits in a text. Languages disagree on what a point or a comma means."""
    joined = _THOUSANDS_SEPARATOR.sub("", fold(text))
    runs = regex.findall(r"\d+", joined)
    return {Decimal(run) for run in runs if run.isdecimal()}


def _english_numbers_differ(source: str, paraphrase: str) -> bool:
    old, loose_old = _english_numbers(source)
    new, loose_new = _english_numbers(paraphrase)
    return bool(old - new - loose_new or new - old - loose_old)


def _english_numbers(text: str) -> tuple[set[Decimal], set[Decimal]]:
    """The values a text states, and those it may be stating."""
    text = fold(regex.sub(r"(?<=\d)[\u00a0\u202f](?=\d{3}\b)", ",", text))
    text = regex.sub(r"(?<=\d):00\b", "", text)
    text = _MONEY_SUFFIX.sub(lambda match: " thousand" if match[0] == "k" else " million", text)
    parts = _ENGLISH_NUMBER_PART.findall(text)
    stated, loose = set(), set()
    at = 0
    while at < len(parts):
        value, end = _read_number(parts, at)
        if end <= at + 1 and parts[at] in _LOOSE_NUMBERS:
            loose.add(Decimal(_LOOSE_NUMBERS[parts[at]]))
        elif end > at:
            stated.add(value)
        at = max(end, at + 1)
    return stated, loose


def _read_number(parts: list[str], start: int) -> tuple[Decimal, int]:
    """The longest number at `start`, such as "two hundred and six", and where it ends."""
    total = group = Decimal(0)
    room = 100  # A number word continues the number only if it is less than this.
    end = start
    for at in range(start, len(parts)):
        part = parts[at]
        small = _SMALL_NUMBERS.get(part, _ORDINALS.get(part) if room == 10 else None)
        if at == start and part[0].isdecimal():
            group, room = Decimal(part.replace(",", "")), 0
        elif small is not None and small < room:
            group, room = group + small, 10 if small >= 20 else 0
        elif part in _SCALES and (group or at == start):
            group, room = (group or Decimal(1)) * _SCALES[part], 100
            if _SCALES[part] >= 1000:
                total, group = total + group, Decimal(0)
        elif part == "and" and at > start and parts[at - 1] in ("hundred", "thousand"):
            continue
        else:
            break
        end = at + 1
    return total + group, end
