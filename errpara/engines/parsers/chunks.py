"""Shallow English phrases from part-of-speech tags. Needs no download.

Each word becomes one letter, so that patterns over words are regular expressions. Words form
chunks, each of which becomes a letter in turn, and chunks form phrases. Where a full parser would
choose an attachment, this one offers each: phrases may overlap.
"""

import warnings
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.metadata import version
from typing import Any

import regex
from langcodes import Language

from errpara.engines.base import EngineError
from errpara.engines.parsers import tidy
from evaluation.text.ranges import Range, cover
from evaluation.text.word_classes import ENGLISH_PARTICLES

GRAMMAR_VERSION = 2

_TOKEN = regex.compile(
    r"""(?ix)
    (?:\p{L}\.){2,} | (?:mrs?|ms|dr|st|prof|sen|rep|gov|jr)\. | per\ cent\b
    | \w+?(?=n['’]t\b) | n['’]t\b | (?<=\w)['’](?:s|re|ve|ll|d|m)\b | (?<=s)['’](?=\s\w)
    | \w+(?:(?:[-&]|(?<=\d)[.,:](?=\d)|['’](?!(?:s|re|ve|ll|d|m)\b))\w+)*
    | (?=\S)\X
    """
)
_WORD_CLASSES = {
    "D": "DT PDT PRP$ WP$",  # determiner
    "N": "NN NNS NNP NNPS FW",  # noun
    "P": "PRP EX",  # pronoun
    "S": "POS",  # possessive 's
    "C": "CD $ #",  # number
    "J": "JJ JJR JJS",  # adjective
    "R": "RB RBR RBS",  # adverb
    "V": "VB VBD VBP VBZ MD",  # verb
    "G": "VBG VBN",  # participle
    "U": "RP",  # particle
    "I": "IN",  # preposition
    "T": "TO",
    "K": "CC",  # conjunction
    "W": "WDT WP WRB",  # who, which, when
    ",": ",",
}
_LETTERS = {tag: letter for letter, tags in _WORD_CLASSES.items() for tag in tags.split()}

_CHUNK = regex.compile(
    r"""(?x)
      (?P<n> (?: (?:D++[GC]*|(?<=S)G*)? (?:R*+J(?:[K,]J)?G?|[NC])* [NC] | D++(?:R*+J)+ ) | P | D )
    | (?P<v> T?R*[VG] (?:R*V)? (?:R*G)* U? )
    | (?P<a> R*J | R+ )
    | (?P<p> [IT]+ | U )
    | (?P<s> S ) | (?P<k> K ) | (?P<w> W ) | (?P<x> . )
    """
)
# Inside a chunk: `city council` and `new city council`, `very old`, `has not`.
_PARTS = [
    regex.compile(part) for part in (r"(?<!N)N+", r"[JGC][JGCN]*N", r"R+J", r"[VG]R", r"[VG]+U?$")
]

_NP = r"(?<!s)n(?:sn)*"
_PHRASES = [
    regex.compile(phrase)
    for phrase in (
        r"ns",  # Joe's
        _NP,  # Joe's dog
        rf"p{_NP}",  # in the park
        rf"{_NP}p{_NP}",  # a walk in the park
        rf"p{_NP}p{_NP}",  # for a walk in the park
        rf"{_NP}k{_NP}|aka|vkv",  # cats and dogs
        rf"p{_NP}k{_NP}",  # with cats and dogs
        rf"v(?:{_NP}|a|v)",  # took a walk; is late; wants to go
        rf"va?p{_NP}",  # walked in the park
        rf"v{_NP}(?:p{_NP}|a)",  # took a walk in the park
        rf"ap{_NP}|av",  # fond of dogs; able to swim
        rf"pv(?:{_NP})?",  # by taking a walk
        rf"[wp]?{_NP}v",  # the dog barked
        rf"[wp]?{_NP}v(?:{_NP}|a)",  # the dog took a walk
        rf"wv(?:{_NP}|a)?",  # who took a walk
        r"(?<![^x])[^x]+",  # all between two punctuation marks
    )
]


class Chunks:
    name = "chunks"

    def supports(self, language: str) -> bool:
        return Language.get(language).language == "en"

    def check(self, language: str) -> str:
        if not self.supports(language):
            raise EngineError(
                f"chunks knows only English. For {language} use stanza, spacy:MODEL or phrases."
            )
        return "ready; needs no download"

    def load(self, language: str) -> str:
        self.check(language)
        return f"chunks:{GRAMMAR_VERSION}|textblob:{version('textblob')}"

    def parse(self, texts: Sequence[str], language: str) -> list[list[Range]]:
        self.check(language)
        return [tidy(text, _constituents(text)) for text in texts]


def _constituents(text: str) -> Iterator[Range]:
    tokens = list(_TOKEN.finditer(text))
    words = [Range(*token.span()) for token in tokens]
    yield from words

    chunks, chunk_letters = [], ""
    word_letters = _classify([token[0] for token in tokens])
    for chunk in _CHUNK.finditer(word_letters):
        inside = words[chunk.start() : chunk.end()]
        yield from _matches(_PARTS, chunk[0], inside)
        chunks.append(cover(inside))
        chunk_letters += str(chunk.lastgroup)
    yield from chunks
    yield from _matches(_PHRASES, chunk_letters, chunks)


def _matches(
    patterns: list[regex.Pattern[str]], letters: str, units: list[Range]
) -> Iterator[Range]:
    for pattern in patterns:
        for match in pattern.finditer(letters, overlapped=True):
            yield Range(units[match.start()].start, units[match.end() - 1].end)


def _classify(words: list[str]) -> str:
    from textblob.en import parser

    plain = [word.replace("’", "'") for word in words]
    tagged = _lexicon().context.apply(parser.find_tags(plain))  # Brill's rules mend the first guess
    letters = ""
    for word, tag in tagged:
        if word in ENGLISH_PARTICLES and letters.endswith(("V", "G")):
            tag = "RP"
        elif word == "'s" and letters.endswith(("P", "W", "D", "I", "R")):  # it's, that's
            tag = "VBZ"
        letters += _LETTERS.get(tag, ".")
    return letters


@cache
def _lexicon() -> Any:
    """Load the tagger's tables. That takes a second or two, so it waits until a model is busy."""
    from textblob.en import lexicon

    with warnings.catch_warnings(action="ignore", category=ResourceWarning):  # it leaves files open
        len(lexicon), len(lexicon.context)  # both load on first use
    return lexicon
