"""Rules that brought an engine's translations of some examples closer to their references."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from errpara.improving.choice import Edit, texts_to_translate
from errpara.improving.judge import Trust
from errpara.improving.rules import Rule, candidate_rules
from errpara.improving.vocabulary import Vocabulary
from evaluation.spans.variants import Change
from evaluation.text.changes import error_flags

MIN_EXAMPLES = 50
MAX_EXAMPLES = 2000
# Rules that are tried on one sentence, in learning and in use.
MAX_TRIALS = 6


class Example(NamedTuple):
    text: str
    references: list[str]


@dataclass(frozen=True, kw_only=True)
class Lessons:
    rules: Sequence[Rule] = ()
    """Those that helped most come first."""
    vocabulary: Vocabulary = field(default_factory=Vocabulary)

    def edits(self, text: str, language: str) -> list[Edit]:
        return list(_trials(text, self.rules, language).values())


def learn(
    examples: Sequence[Example],
    *,
    source: str,
    target: str,
    translate: Callable[[Sequence[str]], list[str]],
) -> Lessons:
    """Learn from the first `MAX_EXAMPLES`. With fewer than `MIN_EXAMPLES`, translate nothing.

    An example costs at most 1 + `MAX_TRIALS` translations.
    """
    # Here, as it loads numba and the web process imports this module.
    from evaluation.ter import Ter

    references = _references(examples)
    if len(references) < MIN_EXAMPLES:
        return Lessons()
    rules = candidate_rules([each[0] for each in references.values()], source)
    trials = {text: found for text in references if (found := _trials(text, rules, source))}
    texts = (new for text in trials for new in texts_to_translate(text, trials[text].values()))
    wanted = list(dict.fromkeys(texts))
    outputs = dict(zip(wanted, translate(wanted), strict=True)) if wanted else {}

    ter, saved = Ter(target), defaultdict(list)
    for text, edits in trials.items():
        before = ter.statistics(outputs[text], references[text]).edits
        for rule, edit in edits.items():
            after = ter.statistics(outputs[edit.applied_to(text)], references[text]).edits
            saved[rule].append(before - after)
    # A rule must save more TER edits than one standard error, or it may just have been lucky.
    helpful = [rule for rule, each in saved.items() if sum(each) > math.hypot(*each)]
    helpful.sort(key=lambda rule: -sum(saved[rule]) / (len(saved[rule]) + 1))
    return Lessons(rules=helpful, vocabulary=Vocabulary(references.items()))


def _references(examples: Iterable[Example]) -> dict[str, list[str]]:
    """The examples' references by text, without blanks or repeats."""
    found: dict[str, list[str]] = {}
    for text, references in examples:
        if text.strip() and (written := [each for each in references if each.strip()]):
            found.setdefault(text, written)
    return dict(islice(found.items(), MAX_EXAMPLES))


def _trials(text: str, rules: Iterable[Rule], language: str) -> dict[Rule, Edit]:
    """The first rules that change `text` but not its negations, names or numbers."""
    trials: dict[Rule, Edit] = {}
    seen = {text}
    for rule in rules:
        changes = tuple(Change(*each, rule.why) for each in rule.replacements(text))
        edit = Edit(changes, Trust.PROVEN)
        if (new := edit.applied_to(text)) not in seen and not error_flags(text, new, language):
            trials[rule] = edit
            seen.add(new)
        if len(trials) == MAX_TRIALS:
            break
    return trials
