"""Which words of a sentence a person could say another way."""

from collections.abc import Sequence
from enum import Enum, auto

import regex

from evaluation.text.dictionary import ENGLISH_STOP_WORDS, load_dictionary
from evaluation.text.tokens import UNSPACED_SCRIPTS, Token, fold, folded_words, primary_language
from evaluation.text.wordnet import senses

# Every noun has a capital in these.
CAPITALISED_NOUNS = frozenset({"de", "gsw", "lb", "nds"})
MAX_ACRONYM_LETTERS = 5
ENGLISH_PARTICLES = frozenset({"up", "out", "off", "down", "away", "back"})

_MORE_FUNCTION_WORDS = (
    "across along also although among amongst another around behind beside besides beyond despite "
    "don either else even ever every however inside many may much near neither never none onto "
    "ought outside per several since though throughout thus toward towards unless upon via whereas "
    "whether whilst within without yet anyone anything everyone everything nothing someone "
    "something anybody everybody nobody somebody anywhere elsewhere everywhere nowhere somewhere "
    "others whatever whenever wherever whoever almost already enough least less quite rather still "
    "except hence indeed otherwise perhaps therefore"
)
_FUNCTION_WORDS = ENGLISH_STOP_WORDS | set(_MORE_FUNCTION_WORDS.split())
# These mean little until the words after them are known: "take shape", "made a decision".
_LIGHT_VERB = regex.compile(
    r"(?:gets?|got|getting|go(?:es)?|went|gone|makes?|made|making|takes?|took|taken|taking|puts?"
    rf"|gives?|gave|given)\b(?! (?:{'|'.join(sorted(ENGLISH_PARTICLES))})\b)"
)
_NUMBER_WORDS = regex.compile(
    r"(?:(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|hundred|thousand"
    r"|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
    r"|[mb]illion)-?)+"
)
_NUMBER_OR_ADDRESS = regex.compile(
    r"\p{Sc}?\d|[#@]|.*(?:@|://|\w\.(?:com|org|net|gov|edu)\b)|www\."
)
_UNSPACED = regex.compile(f"[{UNSPACED_SCRIPTS}ーｰ]")
_BEFORE_SENTENCE = regex.compile(r"""[.!?:]|["“„«‘'(\[¿¡]$""")


class WordClass(Enum):
    CONTENT = auto()  # a misspelling too
    FUNCTION = auto()
    NAME = auto()  # a number or an address too
    CHARACTER = auto()  # of a script without spaces, and so perhaps only part of a word


def classify(text: str, words: Sequence[Token], language: str) -> list[WordClass]:
    """A class for each of the `whole_words` of `text`."""
    language = primary_language(language)
    long_words = [word.text for word in words if len(word.text) > 3]
    # In a headline or a shout, a capital says no more than it does at the start of a sentence.
    is_headline = len(long_words) > 3 and not any(map(str.islower, long_words))
    classes, end = [], 0
    for word in words:
        opens = not end or bool(_BEFORE_SENTENCE.search(text, end, word.start))
        kind = _class_of(word.text, language, owes_capital=is_headline or opens)
        light = language == "en" and _LIGHT_VERB.match(text, word.start)
        if light and light.end() == word.end:
            kind = WordClass.FUNCTION
        is_miscased = (not end and word.text.islower()) or _is_shouted(word.text)
        classes.append(WordClass.CONTENT if kind == WordClass.FUNCTION and is_miscased else kind)
        end = word.end
    return classes


def particles(
    text: str, words: Sequence[Token], classes: Sequence[WordClass], language: str
) -> set[int]:
    """The numbers of the words that complete the verb before them, as in `stood up`."""
    if primary_language(language) != "en":
        return set()
    return {
        at
        for at in range(1, len(words))
        if fold(words[at].text) in ENGLISH_PARTICLES
        and classes[at - 1] == WordClass.CONTENT
        and text[words[at - 1].end : words[at].start].isspace()
    }


def can_be_rephrased(classes: Sequence[WordClass]) -> bool:
    return WordClass.CONTENT in classes or classes.count(WordClass.CHARACTER) > 1


def _class_of(word: str, language: str, *, owes_capital: bool) -> WordClass:
    if _UNSPACED.match(word):
        return WordClass.CHARACTER
    if _NUMBER_OR_ADDRESS.match(word) or (language == "en" and _NUMBER_WORDS.fullmatch(fold(word))):
        return WordClass.NAME
    if _is_function_word(word, language):
        return WordClass.FUNCTION
    if not word[0].isupper():
        return WordClass.CONTENT
    is_shouted = _is_shouted(word)
    if is_shouted and len(word) > MAX_ACRONYM_LETTERS:
        return WordClass.CONTENT
    if owes_capital or is_shouted or language in CAPITALISED_NOUNS:
        return WordClass.CONTENT if _is_common(word, language) else WordClass.NAME
    return WordClass.NAME


def _is_shouted(word: str) -> bool:
    return len(word) > 1 and word.isupper() and word.isalpha()


def _is_function_word(word: str, language: str) -> bool:
    if language == "en":
        is_misspelt = word == "i" or word.startswith(("i'", "i’"))
        return not is_misspelt and _FUNCTION_WORDS.issuperset(folded_words(word))
    dictionary = load_dictionary(language)
    # Without a dictionary only length tells, and it tells nothing in Korean or Hebrew.
    can_tell = bool(dictionary.counts) or word.lower() != word.upper()
    return can_tell and (len(word) == 1 or dictionary.is_function_word(fold(word)))


def _is_common(word: str, language: str) -> bool:
    """Whether it is a word in small letters too."""
    first = folded_words(word)[0]
    if language == "en":
        return bool(senses(first)) or (len(word) <= 4 and word.istitle())
    return not load_dictionary(language).lacks(first)
