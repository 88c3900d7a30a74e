"""Sentences whose faults people have marked, in the three forms that the detector learns from."""

import json
from collections.abc import Sequence
from typing import NamedTuple

import regex

from errpara.formats.lines import MAX_SEGMENT_CHARACTERS, read_parallel
from errpara.formats.text import TextFile
from evaluation.errors import UserError
from evaluation.text.ranges import Range
from evaluation.text.tokens import (
    UNSPACED_SCRIPTS,
    fold,
    is_word,
    split_at_spaces,
    tokenize,
    touched,
)

# What a change of case or of an apostrophe counts for, where a change of word counts 1.
SLIGHT = 0.6
_NEEDLESS_SPACE = regex.compile(
    rf" (?=[-,.:;!?%)\]'{UNSPACED_SCRIPTS}])|(?<=[-(\['{UNSPACED_SCRIPTS}]) "
)


class Edit(NamedTuple):
    start: int
    end: int
    replacement: str


class Example(NamedTuple):
    text: str
    translation: str
    faults: dict[Range, float]
    language: str

    def labels(self) -> list[float]:
        """For each token, how much it is at fault, from 0 to 1."""
        tokens = tokenize(self.text)
        labels = [0.0] * len(tokens)
        for span, weight in self.faults.items():
            inside = touched(tokens, span)
            labels[inside] = [max(label, weight) for label in labels[inside]]
        return labels


def read_tagged(
    sources: TextFile, translations: TextFile, tags: TextFile, language: str
) -> list[Example]:
    """Read MLQE-PE's layout: OK or BAD for each space-separated token of each source line."""
    examples = []
    rows = read_parallel([sources, translations, tags])
    for number, (text, translation, line) in enumerate(rows, start=1):
        tokens, said = split_at_spaces(text), line.split()
        if len(said) != len(tokens) or not set(said) <= {"OK", "BAD"}:
            raise UserError(
                f"{tags.name}, line {number}, does not fit its sentence. "
                f"Give OK or BAD for each of the {len(tokens)} tokens between spaces."
            )
        bad = (token for token, tag in zip(tokens, said, strict=True) if tag == "BAD")
        examples.append(
            Example(text, translation, {Range(*token[1:]): 1.0 for token in bad}, language)
        )
    return examples


def read_post_edited(
    sources: TextFile, translations: TextFile, post_edits: TextFile, language: str
) -> list[Example]:
    """Read each post-edited sentence as two examples: at fault before, and sound after."""
    examples = []
    for text, *versions in read_parallel([sources, translations, post_edits]):
        before, after = map(_plainly_typed, versions)
        if before != after:
            examples.append(Example(text, before, {Range(0, len(text)): 1.0}, language))
            examples.append(Example(text, after, {}, language))
    return examples


def _plainly_typed(translation: str) -> str:
    """Retype in one style of spacing and marks, lest a network tell a post-edit by its style."""
    tokens = (text if is_word(text) else fold(text) for text, _, _ in tokenize(translation))
    return _NEEDLESS_SPACE.sub("", " ".join(tokens).replace("。", "."))


def read_rewritten(file: TextFile, language: str) -> list[Example]:
    """Read JSON lines with a `text` and its `edits`, each [start, end, replacement]."""
    examples = []
    for number, line in enumerate(file.text.split("\n"), start=1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
            examples.append(
                _rewritten(row["text"], [Edit(*edit) for edit in row["edits"]], language)
            )
        except (ValueError, KeyError, TypeError) as error:
            raise UserError(
                f"{file.name}, line {number}, is not a rewrite. Give a JSON object with a `text` "
                f"of up to {MAX_SEGMENT_CHARACTERS:,} characters and `edits` that lie inside it."
            ) from error
    return examples


def _rewritten(text: str, edits: Sequence[Edit], language: str) -> Example:
    """Make an example that blames the edited words. Insertions and punctuation blame none."""
    if not isinstance(text, str) or len(text) > MAX_SEGMENT_CHARACTERS:
        raise ValueError(text)
    faults = {}
    for start, end, replacement in edits:
        if not 0 <= start <= end <= len(text):
            raise ValueError(start, end)
        before, after = _letters(text[start:end]), _letters(replacement)
        if start < end and (before or after):
            faults[Range(start, end)] = SLIGHT if before == after else 1.0
    return Example(text, "", faults, language)


def _letters(text: str) -> str:
    return "".join(filter(is_word, text)).casefold()
