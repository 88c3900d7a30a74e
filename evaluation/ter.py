"""Translation edit rate (Snover et al., 2006), equal to sacrebleu's and much faster."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import sacrebleu
from sacrebleu.tokenizers.tokenizer_ter import TercomTokenizer

from evaluation.edit_distance.alignment import percent
from evaluation.edit_distance.ter_kernel import count_edits
from evaluation.text.tokens import primary_language

_BY_CHARACTER = frozenset({"zh", "zho", "cmn", "yue", "ja", "jpn"})

# What Tercom sets apart: ideographs, strokes, radicals, enclosed and compatibility forms, and
# full-width punctuation. Kana are not among them.
_ASIAN = (
    "\u2e80-\u2eff\u31c0-\u31ef\u3200-\u4dbf\u4e00-\u9fff\uf900-\ufaff\ufe30-\ufe4f"
    "\u3001\u3002\u3008-\u3011\u3014-\u301f\u30fb\uff61-\uff65！＂（），．：；？"
)
_ASIAN_TOKEN = re.compile(rf"[{_ASIAN}]|[^\s{_ASIAN}]+")
_normalize = TercomTokenizer(normalized=True)


class TerStatistics(NamedTuple):
    """Edits to the closest reference, and the mean length of all references in tokens."""

    edits: int
    reference_length: float

    @property
    def score(self) -> float:
        return percent(self.edits, self.reference_length)


class Ter:
    """TER for one language. With `tokenized`, Chinese and Japanese too are split only at spaces."""

    def __init__(self, language: str, *, tokenized: bool = False) -> None:
        self.by_character = not tokenized and primary_language(language) in _BY_CHARACTER

    @property
    def signature(self) -> str:
        """The settings, in sacrebleu's notation."""
        flag = "yes" if self.by_character else "no"
        return (
            f"ter|case:lc|tok:tercom|norm:{flag}|punct:yes|asian:{flag}"
            f"|sacrebleu:{sacrebleu.__version__}"
        )

    def statistics(self, hypothesis: str, references: Sequence[str]) -> TerStatistics:
        if isinstance(references, str) or not references:
            raise ValueError("TER needs a list of one or more references.")
        if self.by_character:
            words = _characters(hypothesis)
            # sacrebleu normalises a reference twice, and the second pass can split more.
            reference_words = [_characters(" ".join(_characters(each))) for each in references]
        else:
            words = hypothesis.lower().split()
            reference_words = [each.lower().split() for each in references]
        return TerStatistics(
            edits=min(_edits(words, each) for each in reference_words),
            reference_length=sum(map(len, reference_words)) / len(references),
        )


def _characters(text: str) -> list[str]:
    """sacrebleu's tokens with Asian support. Its own splitting takes longer than our search."""
    return _ASIAN_TOKEN.findall(_normalize(text.rstrip()))


def _edits(hypothesis: list[str], reference: list[str]) -> int:
    if not hypothesis or not reference:
        return len(hypothesis) + len(reference)
    ids = {word: index for index, word in enumerate(reference)}
    edits: int = count_edits(
        np.array([ids.get(word, -1) for word in hypothesis], np.int64),
        np.array([ids[word] for word in reference], np.int64),
    )
    return edits
