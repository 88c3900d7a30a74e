"""Reasons why a sentence may be unfit to paraphrase. They are hints for a person to confirm."""

from functools import cache
from typing import Any

import regex

from evaluation.text.dictionary import load_dictionary
from evaluation.text.tokens import fold, primary_language

FLAGS = ("url", "code", "markup", "personal data", "wrong language", "misspelling", "profanity")

_EMAIL = regex.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.\p{L}{2,}")
_HANDLE = regex.compile(r"(?<![\w@])@[A-Za-z_]\w+|(?<![\w/])/?u/[\w-]{3,}")
_URL = regex.compile(
    r"""(?i:\b(?:https?|ftp)://|\bwww\.)\S+
    | (?<![\w.-])(?:[\w-]+\.)+(?:com|org|net|edu|gov|io|info|co\.uk)\b(?:/\S*)?
    | (?<![\w.-])(?:[a-z][\w-]+\.)+[a-z]{2}/\w\S*""",
    regex.X,
)
_CODE = regex.compile(
    r"""`[^`\s][^`]*`(?!\w) | ``` | \w\(\) | \b\w+\.\w+\((?!s\))[^()]*\) | \w\([^()]*\)\s*(?:;$|\{)
    | \b(?:def|function)\ \w+\( | \b(?:var|let|const|int)\ \w+\ ?= | \b[a-z]\w*\(["']
    | \w\ ?(?:===?|!=|\+=|:=|&&|\|\|)\ ?[\w"'(] | \w::\w | \{\s*"\w+"\s*: | \{\s*[\w-]+:[^{}]+;\s*\}
    | \#include\s*[<"] | \bSELECT\ .{1,200}\ FROM\ [a-z] | ^from\ [\w.]+\ import\ \w
    | \b(?:sudo|pip|npm|apt-get|git)\ (?:install|apt|rm|clone|commit|push)\b | \ --[a-z-]+=\S""",
    regex.X | regex.M,
)
_MARKUP = regex.compile(
    r"""</?[A-Za-z][\w:-]*(?:\s+[\w:-]+=[^<>]*)?\s*/?> | <!-- | <\?xml | <!DOCTYPE
    | &(?:amp|lt|gt|quot|apos|nbsp|[mn]dash|[lr][sd]quo|\#\d+|\#x[\da-fA-F]+);
    | \[[^\[\]]+\]\([^\s()]+\) | \[/(?:b|i|u|url|img|quote|code)\] | \\[a-z]+\{
    | (?<![\w*])(\*{1,3}|__|~~)\w(?:[^*~]*?[^\s*~])?\1(?![\w*]) | ^(?:\#{1,6}|>)\ (?=\S)""",
    regex.X | regex.M,
)
_PERSONAL = regex.compile(
    r"""(?<![\w+])\+\d(?:[ ().-]{0,2}\d){7,14}\b                    # international phone
    | (?<![\d.-])(?:1[.-])?(?:\(\d{3}\)\ ?|\d{3}[.-])\d{3}[.-]\d{4}\b   # North American phone
    | \b\d{3}\ \d{3}\ \d{4}\b
    | (?<![\d.,:/-]\ ?)\b0\d{1,4}(?:[ /-]?\d){7,9}\b                # phone with a trunk prefix
    | (?i:\b(?:call|phone|tel|fax|cell|mobile)\b)\D{0,15}\b\d{3}[ .-]?\d{4,8}\b
    | \b\d{3}-\d{2}-\d{4}\b                                         # US social security
    | \b[A-Z]{2}\d{2}(?:\ ?[A-Z\d]{4}){3,7}                         # IBAN
    | (?i:\b(?:passport|account|licen[cs]e|id|ssn)\ ?(?:number|no\.?|\#|:)(?:\ is)?)
      [ :]*[A-Z]{0,3}\d[\d-]{4,}
    | \b\d{1,5}[A-Za-z]?\ (?:(?:\p{Lu}\p{L}*\.?|\d+(?:st|nd|rd|th))\ ){1,3}
      (?:Street|St|Avenue|Ave|Road|Rd|Boulevard|Blvd|Lane|Ln|Drive|Terrace)\b
    | \bP\.?\ ?O\.?\ Box\ \d
    | \b\p{Lu}\p{L}+(?:straße|strasse|str\.|gasse|straat)\ \d{1,3}\b
    | \b\d{1,4},?\ rue\ \p{L} | \b(?:[Cc]alle|Avenida|Rua)\ (?:\p{L}+,?\ ){1,3}\d{1,3}\b""",
    regex.X,
)
_CARD = regex.compile(r"\b[2-6][0-9]{3}(?:[ -]?[0-9]){9,15}\b")
# Ready-made lists also hold "gay", "god" and "kill", so this one keeps to swearing and slurs.
_PROFANITY = regex.compile(
    r"""\b(?:\w*fuck\w* | (?:bull|horse|dip|bat|ape)?shit(?:s|e|ty|tier|tiest|ting|head|hole|show)?
    | (?:ass|arse)(?:holes?)? | (?:dumb|jack|smart)ass(?:es)? | bitch(?:es|ing|y)? | bastards?
    | cunts? | twats? | wank(?:ers?|ing)? | bollocks | dickheads? | cocksuckers? | douchebags?
    | piss(?:ed|es|ing)? | crap(?:py)? | (?:god)?dam(?:n|mit|nit) | goddamned | sluts? | whores?
    | fagg?ots? | nigg(?:er|a)s? | kikes? | wtf | stfu)\b
    | \b(?:f[u*]?\*+(?:c?k|ing|ed)\w* | sh[*!1]t\b | s\*\*t\b | b[*!1]tch | f\*{3})""",
    regex.X,
)

_LETTERS = regex.compile(r"\p{L}")
_SPELLED_WORD = regex.compile(r"(?<![\w'*#-])\p{L}+(?:'\p{L}+)*(?![\w*-])")
_MISSING_FROM_DICTIONARY = ("app", "apps", "dreamt", "mph", "selfie", "selfies", "tech")
_BRITISH_TO_AMERICAN = [
    (regex.compile(british), american)
    for british, american in [
        (r"(?<=\w\w)our", "or"),
        (r"(?<=\w\w[iy])s(?=e|ing|ation|able)", "z"),
        (r"(?<=[tbg])re(?=s?$)", "er"),
        (r"(?<=[tbg])red$", "ered"),
        (r"(?<=(?:def|off|lic|pret)en)c", "s"),
        (r"(?<=\w\w[ae])ll(?=ed|ing|[eo]r|ist|ous)", "l"),
        (r"(?<=gram)me", ""),
        (r"(?<=^(?:p|an|h|leuk|arch|orthop))ae", "e"),
        (r"^sceptic", "skeptic"),
        (r"(?<=^(?:fulfi|enro|insti|insta|ski|wi))l(?!l)", "ll"),
    ]
]

# The identifier's scores are log likelihoods, far surer than they should be.
_LANGUAGE_MARGIN = 20.0
_FEWEST_LETTERS = 20
# Too alike to tell apart in a sentence, or known to the identifier under another tag.
_KINDRED = [
    {"ar", "ary", "arz"},
    {"bs", "hr", "sr"},
    {"en", "pcm"},
    {"fil", "tl"},
    {"id", "ms"},
    {"nb", "nn", "no"},
    {"cmn", "wuu", "yue", "zh"},
]


def screening_flags(text: str, language: str) -> list[str]:
    """The `FLAGS` that apply to a text. Spelling and profanity are checked in English only."""
    language = primary_language(language)
    without_emails = _EMAIL.sub(" ", text)
    prose = _HANDLE.sub(" ", _URL.sub(" ", without_emails))
    foreign = _is_foreign(prose, language)
    english = language == "en" and not foreign
    raised = {
        "url": _URL.search(without_emails),
        "code": _CODE.search(text),
        "markup": _MARKUP.search(text),
        "personal data": _has_personal_data(text),
        "wrong language": foreign,
        "misspelling": english and _misspelled(_CODE.sub(" ", _MARKUP.sub(" ", prose))),
        "profanity": language == "en" and _PROFANITY.search(fold(prose)),
    }
    return [flag for flag in FLAGS if raised[flag]]


def _has_personal_data(text: str) -> bool:
    if _EMAIL.search(text):
        return True
    text = _URL.sub(" ", text)
    if _HANDLE.search(text) or _PERSONAL.search(text):
        return True
    return any(_passes_luhn(number) for number in _CARD.findall(text))


def _passes_luhn(number: str) -> bool:
    digits = [int(character) for character in reversed(number) if character.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * d, 10)) for d in digits[1::2])) % 10 == 0


def _is_foreign(text: str, language: str) -> bool:
    # Names belong to no language, and a list of them misleads the identifier.
    if sum(len(letter.encode()) for letter in _LETTERS.findall(_unnamed(text))) < _FEWEST_LETTERS:
        return False
    scores = dict(_identifier().rank(text.lower() if text.isupper() else text))
    # "zxx" is the identifier's label for text in no language.
    scores.pop("zxx", None)
    accepted = next((kin for kin in _KINDRED if language in kin), {language})
    expected = [score for label, score in scores.items() if label in accepted]
    return bool(expected) and max(scores.values()) - max(expected) > _LANGUAGE_MARGIN


def _unnamed(text: str) -> str:
    return text if text.isupper() else regex.sub(r"(?<!^)\b\p{Lu}\w*", "", text)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)


def _misspelled(text: str) -> list[str]:
    """The misspelled words. One with a capital may be a name, and a short one an abbreviation."""
    words = _SPELLED_WORD.findall(text.replace("’", "'"))
    return [
        word
        for word in words
        if word.islower() and word.isascii() and len(word) > 2 and not _is_english_word(word)
    ]


def _is_english_word(word: str) -> bool:
    known = load_dictionary("en").counts
    american = stem = regex.sub(r"'(?:s|d|ll|re|ve)$", "", word)
    for british, replacement in _BRITISH_TO_AMERICAN:
        american = british.sub(replacement, american)
    forms = (word, stem, american)
    is_known = any(form in known or form in _MISSING_FROM_DICTIONARY for form in forms)
    return is_known or bool(_PROFANITY.match(word))
