"""Translation edit rate (Snover et al., 2006), equal to sacrebleu's and much faster."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from importlib.metadata import version
from typing import NamedTuple

from evaluation.edit_distance.alignment import percent
from evaluation.text.tokens import primary_language

_BY_CHARACTER = frozenset({"zh", "zho", "cmn", "yue", "ja", "jpn"})

# What Tercom sets apart: ideographs, strokes, radicals, enclosed and compatibility forms, and
# full-width punctuation. Kana are not among them.
_ASIAN = (
    "\u2e80-\u2eff\u31c0-\u31ef\u3200-\u4dbf\u4e00-\u9fff\uf900-\ufaff\ufe30-\ufe4f"
    "\u3001\u3002\u3008-\u3011\u3014-\u301f\u30fb\uff61-\uff65！＂（），．：；？"
)
_ASIAN_TOKEN = re.compile(rf"[{_ASIAN}]|[^\s{_ASIAN}]+")

# The work, in cubed sentence lengths, that sacrebleu does while the compiled search would load.
WORK_BEFORE_COMPILING = 1_500_000


class TerStatistics(NamedTuple):
    """Edits to the closest reference, and the mean length of all references in tokens."""

    edits: int
    reference_length: float

    @property
    def score(self) -> float:
        return percent(self.edits, self.reference_length)


class Ter:
    """TER for one language. With `tokenized`, Chinese and Japanese too are split only at spaces."""

    _work = 0  # asked of this process so far

    def __init__(self, language: str, *, tokenized: bool = False) -> None:
        self.by_character = not tokenized and primary_language(language) in _BY_CHARACTER

    @property
    def signature(self) -> str:
        """The settings, in sacrebleu's notation."""
        flag = "yes" if self.by_character else "no"
        return (
            f"ter|case:lc|tok:tercom|norm:{flag}|punct:yes|asian:{flag}"
            f"|sacrebleu:{version('sacrebleu')}"
        )

    def statistics(self, hypothesis: str, references: Sequence[str]) -> TerStatistics:
        return self.statistics_of([(hypothesis, references)])[0]

    def statistics_of(self, segments: Iterable[tuple[str, Sequence[str]]]) -> list[TerStatistics]:
        """Score many hypotheses, each against its references.

        The first few sentences of a process go to sacrebleu, which counts the same edits.
        """
        split = [self._words(*each) for each in segments]
        Ter._work += sum(max(len(ours), len(r)) ** 3 for ours, theirs in split for r in theirs)
        count = _compiled_edits if Ter._work > WORK_BEFORE_COMPILING else _sacrebleu_edits
        return [
            TerStatistics(
                min(count(ours, r) if ours and r else len(ours) + len(r) for r in theirs),
                sum(map(len, theirs)) / len(theirs),
            )
            for ours, theirs in split
        ]

    def _words(
        self, hypothesis: str, references: Sequence[str]
    ) -> tuple[list[str], list[list[str]]]:
        if isinstance(references, str) or not references:
            raise ValueError("TER needs a list of one or more references.")
        if not self.by_character:
            return hypothesis.lower().split(), [each.lower().split() for each in references]
        # sacrebleu normalises a reference twice, and the second pass can split more.
        return _characters(hypothesis), [_characters(" ".join(_characters(r))) for r in references]


def _characters(text: str) -> list[str]:
    """sacrebleu's tokens with Asian support. Its own splitting takes longer than our search."""
    return _ASIAN_TOKEN.findall(_normalizer()(text.rstrip()))


@cache
def _normalizer() -> Callable[[str], str]:
    from sacrebleu.tokenizers.tokenizer_ter import TercomTokenizer

    return TercomTokenizer(normalized=True)


def _sacrebleu_edits(hypothesis: list[str], reference: list[str]) -> int:
    from sacrebleu.metrics.lib_ter import translation_edit_rate

    return translation_edit_rate(hypothesis, reference)[0]


def _compiled_edits(hypothesis: list[str], reference: list[str]) -> int:
    import numpy as np

    from evaluation.edit_distance.ter_kernel import count_edits

    ids = {word: index for index, word in enumerate(reference)}
    edits: int = count_edits(
        np.array([ids.get(word, -1) for word in hypothesis], np.int64),
        np.array([ids[word] for word in reference], np.int64),
    )
    return edits
