"""Better translations with no reference: change the source as was learned, or leave it be."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from errpara.engines.faults import find_fault
from evaluation.ranges import overlap
from evaluation.rewriting import Rewriter
from evaluation.variants import Change, Replacement, rewrite

if TYPE_CHECKING:
    from errpara.improving.lessons import Lessons


class Improvement(NamedTuple):
    """`chosen` is `text` with the `changes` made, and `translation` is its translation."""

    text: str
    chosen: str
    translation: str
    original_translation: str
    changes: list[Change]


@dataclass(frozen=True, kw_only=True)
class Improver:
    translate: Callable[[Sequence[str]], list[str]]
    rewriter: Rewriter | None = None
    lessons: "Lessons | None" = None

    def improve(self, texts: Sequence[str]) -> list[Improvement]:
        """One for each text. The engine is sent no blank text, and none twice."""
        proposals = self._propose(texts)
        variants = list(map(apply_changes, texts, proposals))
        wanted = [text for text in dict.fromkeys([*texts, *variants]) if text.strip()]
        outputs = dict(zip(wanted, self.translate(wanted), strict=True)) if wanted else {}
        improvements = []
        for text, variant, changes in zip(texts, variants, proposals, strict=True):
            original, new = outputs.get(text, ""), outputs.get(variant, "")
            if variant != text and new and not find_fault(variant, new):
                improvements.append(Improvement(text, variant, new, original, changes))
            else:
                improvements.append(Improvement(text, text, original, original, []))
        return improvements

    def _propose(self, texts: Sequence[str]) -> list[list[Change]]:
        """The changes to try in each text, in order. People's rewrites win an overlap."""
        remembered = [self.rewriter.changes(text) if self.rewriter else [] for text in texts]
        if self.lessons is None:
            return remembered
        return list(map(_merge, remembered, self.lessons.changes(texts)))


def apply_changes(text: str, changes: Sequence[Change]) -> str:
    return rewrite(text, [Replacement(start, end, new) for start, end, new, _ in changes])


def _merge(first: list[Change], second: list[Change]) -> list[Change]:
    return sorted(first + [b for b in second if not any(_clash(a, b) for a in first)])


def _clash(a: Change, b: Change) -> bool:
    """Two insertions at one place clash too, as neither comes first."""
    return overlap(a, b) or (a.start, a.end) == (b.start, b.end)
