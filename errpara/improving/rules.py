"""Ways to write the same thing. Whether one helps an engine is for the examples to show."""

from collections.abc import Sequence

import regex

from evaluation.spans.variants import Replacement
from evaluation.text.dictionary import ENGLISH_STOP_WORDS
from evaluation.text.ranges import overlap
from evaluation.text.tokens import primary_language

_QUOTATION_MARKS = (('"', '"'), ("“", "”"), ("«", "»"), ("„", "“"), ("「", "」"))
_OPENING = r"""(?<=^|[\s(\[])["“](?=\S)"""
_CLOSING = r"""["”](?=$|[\s\p{P}])"""
_SINGLY_QUOTED = r"""(?<=^|[\s(])['‘](\w[^'‘’"“”]*)['’](?!\w)"""

_STOP = rf"(?:{'|'.join(sorted(ENGLISH_STOP_WORDS))})\b"
_NAME = rf"(?!(?i:{_STOP}|let\b))\p{{Lu}}[\w-]+"
_NOUN = rf"(?!{_STOP}|said\b|\w+(?:ed|ly)\b)\p{{Ll}}+\b"
_TITLE = r"(?:Mrs?|Ms|Dr|President|Prime Minister|Senator|Judge|Professor)"
_SPEAKER = rf"(?:{_TITLE}\. )?(?:{_NAME} ){{0,3}}{_NAME}|the(?: \w+){{1,2}}"
_OWNER = rf"(?:the )?(?:{_NAME} ){{0,5}}{_NAME}|the {_NOUN}"
_POSSESSIVE = rf"({_OWNER})['’]s ((?:{_NOUN} )?{_NOUN})(?=[,.]| {_STOP})"
_REPORTS = r"said|says?|thinks?|thought|believe[sd]?|added|means|suggests|claimed|argued|warned"
_SUBJECT = r"(?:s?he|it|they|we|I|the|there|this|his|her|their|an?)\b"
_WEEKDAY = r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day(?![\w'’])"
_AUXILIARY = r"(?:do|does|did|is|are|was|were|has|have|had|would|could|should)"


class Rule:
    """Regular expressions with their templates, applied together. Earlier ones win an overlap."""

    def __init__(self, why: str, substitutions: dict[str, str]) -> None:
        self.why = why
        self._substitutions = substitutions

    def replacements(self, text: str) -> tuple[Replacement, ...]:
        found: list[Replacement] = []
        for pattern, template in self._substitutions.items():
            for match in regex.finditer(pattern, text):
                new = Replacement(*match.span(), match.expand(template))
                if new.text != match[0] and not any(overlap(new, other) for other in found):
                    found.append(new)
        return tuple(sorted(found))


def candidate_rules(references: Sequence[str], source: str) -> list[Rule]:
    english = _ENGLISH_RULES if primary_language(source) == "en" else ()
    return [*_typographic_rules(references), *english]


def _typographic_rules(references: Sequence[str]) -> list[Rule]:
    """Rules that give the source the references' punctuation, which an engine tends to copy."""
    text = "".join(references)
    # Counted by where they stand, as “ opens a quotation in English and closes one in German.
    opening, closing = max(
        _QUOTATION_MARKS,
        key=lambda marks: len(regex.findall(rf"{marks[0]}[^\"“”«»„「」]+{marks[1]}", text)),
    )
    quotes = {
        _OPENING: opening,
        rf"(?<=\S){_CLOSING}": closing,
        _SINGLY_QUOTED: rf"{opening}\1{closing}",
    }
    outside = {rf"(?<!\.)([,.]){_CLOSING}(?![,.])": rf"{closing}\1"}
    return [
        Rule("Uses the references' quotation marks", quotes),
        Rule("Punctuates a quotation as the references do", outside | quotes),
        Rule("Writes a comma for a dash", {r"(?<=\p{L}) [-–—] (?=\p{L})": ", "}),
        Rule("Sets the per cent sign apart", {r"(?<=\d)%": " %"}),
    ]


_ENGLISH_RULES = (
    Rule("Writes per cent as a sign, set apart", {r"(?<=\d) ?per ?cent\b": " %"}),
    Rule("Writes per cent as a sign", {r"(?<=\d) ?per ?cent\b": "%"}),
    Rule(
        "Puts an age after its noun",
        {rf"\b(\d+)-year-old ({_NOUN})(?=[,.]| {_STOP}| \w+ed\b)": r"\2 of \1 years"},
    ),
    Rule(
        "Writes a possessive with “of”",
        {
            rf"^{_POSSESSIVE}": r"The \2 of \1",
            rf"(?<=(?:,|\b{_STOP}|ed|said)(?<!\b(?i:the|an?)) ){_POSSESSIVE}": r"the \2 of \1",
        },
    ),
    Rule(
        "Opens a relative clause with “that”",
        {rf"(?<=\w,? )(?<!\b(?:{_STOP}|knows?|knew|ask(?:s|ed)?) )wh(?:ich|o)(?= )": "that"},
    ),
    Rule(
        "Opens a reported clause with “that”",
        {rf"(?<![,\"”] )\b({_REPORTS})(?= {_SUBJECT})": r"\1 that"},
    ),
    Rule(
        "Puts the speaker after the verb",
        {rf"(?<=(?:,[\"”]?|[\"”],) )({_SPEAKER}) (said|says|added|wrote)(?=\.)": r"\2 \1"},
    ),
    Rule(
        "Puts “on” before a weekday",
        {
            rf"(?<=\b(?!{_STOP}|last|next|since|late|early|every)\p{{Ll}}+ )"
            rf"{_WEEKDAY}": r"on \g<0>"
        },
    ),
    Rule(
        "Puts an article before a title",
        {
            rf"^({_TITLE})\.?(?= \p{{Lu}})": r"The \1",
            rf"(?<=(?:[,\"”]|\b\p{{Ll}}+)(?<!\b(?:the|former)) )({_TITLE})\.?(?= \p{{Lu}})": (
                r"the \1"
            ),
        },
    ),
    Rule("Puts a comma before “but”", {r"(?<=\w)(?<!\b(?:all|\w+thing)) but(?= )": ", but"}),
    Rule("Spells out “meanwhile”", {r"\bMeanwhile\b": "In the meantime"}),
    Rule(
        "Spells out a contraction",
        {
            rf"(?<=\b{_AUXILIARY})n['’]t": " not",
            r"(?<=\w)['’]re\b": " are",
            r"(?<=\w)['’]ve\b": " have",
            r"(?<=\w)['’]ll\b": " will",
            r"(?<=\bI)['’]m\b": " am",
        },
    ),
)
