"""Better translations with no reference: change the source as was learned, or leave it be."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from errpara.improving.choice import Case, Choice, Edit, by_text, choose, combine
from errpara.improving.embedding import keeps_sense
from errpara.improving.judge import Judge, Trust
from errpara.improving.lessons import Lessons
from errpara.improving.rewriting.memory import Memory, load_starter
from errpara.improving.rewriting.rewriter import Rewriter
from evaluation.metrics import Metric
from evaluation.spans.variants import Change
from evaluation.text.parts import find_parts
from evaluation.text.protected import NO_GLOSSARY, Glossary, find_wholes


def learn_from_memory(pairs: Iterable[tuple[str, str]], language: str) -> Rewriter:
    """Make a rewriter from `pairs` of a text and its rewrite, and from any starter memory."""
    return Rewriter(Memory(pairs, language, keeps_sense), load_starter(language))


@dataclass(frozen=True, kw_only=True)
class Improver:
    language: str
    target: str = ""
    translate: Callable[[Sequence[str]], list[str]]
    rewriter: Rewriter | None = None
    lessons: Lessons = field(default_factory=Lessons)
    glossary: Glossary = NO_GLOSSARY
    metric: Metric | None = None  # to judge by

    def improve(
        self, texts: Sequence[str], proposed: Mapping[str, Sequence[Edit]] | None = None
    ) -> list[Choice]:
        """Choose each text's best rewrite, from its own edits and those `proposed` for it."""
        judge = Judge(
            language=self.language,
            target=self.target,
            vocabulary=self.lessons.vocabulary,
            metric=self.metric,
        )
        pick = partial(choose, judge=judge, translate=by_text(self.translate))
        cases = [Case(text, [*self.edits(text), *(proposed or {}).get(text, ())]) for text in texts]
        return pick([_narrowed(case, pick) for case in cases])

    def edits(self, text: str) -> list[Edit]:
        """The edits that the memory suggests, then those of rules that helped in the examples."""
        groups = self.rewriter.grouped_changes(text) if self.rewriter else []
        edits = [Edit(changes, Trust.VOUCHED_FOR) for changes in groups]
        fixed = find_wholes(text, self.glossary)

        def is_free(change: Change) -> bool:
            return not any(change.start < each.end and each.start < change.end for each in fixed)

        edits += self.lessons.edits(text, self.language)
        kept = (edit._replace(changes=tuple(filter(is_free, edit.changes))) for edit in edits)
        return [edit for edit in kept if edit.changes]


def _narrowed(case: Case, pick: Callable[[list[Case]], list[Choice]]) -> Case:
    """Leave a text in parts one edit: the best of each part.

    Trying each edit on the whole would take time in the square of its length.
    """
    if len(parts := find_parts(case.text)) == 1 or len(case.edits) < 2:
        return case
    own = {
        part: [each.shifted(-part.start) for each in case.edits if each.lies_in(part)]
        for part in parts
    }
    edited = [part for part in parts if own[part]]
    choices = pick([Case(case.text[slice(*part)], own[part]) for part in edited])
    best = [
        choice.candidates[0].edit.shifted(part.start)
        for part, choice in zip(edited, choices, strict=True)
        if choice.changes
    ]
    return case._replace(edits=[combine(best)] if best else case.edits[:1])
