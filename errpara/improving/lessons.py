"""Source edits that brought an engine's translations of some examples closer to their references.

Each rule that fits a sentence is tried by itself. A selector judges the translation that it really
gives, and the rules it approves are combined.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from errpara.improving.rules import Rule, candidate_rules
from evaluation.changes import error_flags
from evaluation.ranges import overlap
from evaluation.selection import Case, Option, Selector
from evaluation.variants import Change, Replacement, rewrite

MIN_EXAMPLES = 50
MAX_EXAMPLES = 2000
# Variants of one sentence that are translated, in learning and in use.
MAX_TRIALS = 6
# Neighbouring examples tend to share a document, so runs of them are held out together.
_RUNS = 20

Translate = Callable[[Sequence[str]], list[str]]
Trials = dict[tuple[Replacement, ...], Rule]


class Example(NamedTuple):
    text: str
    references: list[str]


class Record(NamedTuple):
    """How a rule fared: the examples it was tried in, and the TER edits it saved there."""

    tried: int
    saved: int


@dataclass(frozen=True, kw_only=True)
class Lessons:
    source: str
    translate: Translate
    rules: dict[Rule, Record] = field(default_factory=dict)
    selector: Selector = field(default_factory=lambda: Selector.fit([]))

    def changes(self, texts: Sequence[str]) -> list[list[Change]]:
        """Each text's changes, disjoint and in order.

        A text that no rule fits is not translated; another is, with at most `MAX_TRIALS` variants.
        """
        trials = [_trials(text, self.rules, self.source) for text in texts]
        cases = _cases(texts, trials, self.translate)
        return [
            self._combine(cases[text], tried) if tried else []
            for text, tried in zip(texts, trials, strict=True)
        ]

    def _combine(self, case: Case, trials: Trials) -> list[Change]:
        reasons: dict[Replacement, str] = {}
        for index in self.selector.approved(case):
            replacements = case.options[index].replacements
            if not any(overlap(new, made) for new in replacements for made in reasons):
                reasons |= dict.fromkeys(replacements, trials[replacements].why)
        return sorted(Change(*replacement, why) for replacement, why in reasons.items())


def learn(
    examples: Sequence[Example],
    *,
    source: str,
    target: str,
    translate: Translate,
) -> Lessons:
    """Learns from the first `MAX_EXAMPLES`. With fewer than `MIN_EXAMPLES` it translates nothing.

    An example costs at most 1 + `MAX_TRIALS` translations.
    """
    # Here, as it loads numba and the web process imports this module.
    from evaluation.ter import Ter

    references = _references(examples)
    if len(references) < MIN_EXAMPLES:
        return Lessons(source=source, translate=translate)
    texts = list(references)
    rules = candidate_rules([each[0] for each in references.values()], source)
    trials = [_trials(text, rules, source) for text in texts]

    ter, cases, scored = Ter(target), _cases(texts, trials, translate), []
    tried, saved = Counter[Rule](), Counter[Rule]()
    for at, (text, fitting) in enumerate(zip(texts, trials, strict=True)):
        if not fitting:
            continue
        options = cases[text].options
        results = [ter.statistics(option.translation, references[text]) for option in options]
        for rule, result in zip(fitting.values(), results[1:], strict=True):
            tried[rule] += 1
            saved[rule] += results[0].edits - result.edits
        options = [o._replace(ter=r.score) for o, r in zip(options, results, strict=True)]
        scored.append(Case(text, options, references[text], document=str(at * _RUNS // len(texts))))

    selector = Selector.fit(scored)
    helpful = [] if selector.always_abstains else [rule for rule in saved if saved[rule] > 0]
    helpful.sort(key=lambda rule: -saved[rule] / (tried[rule] + 1))
    records = {rule: Record(tried[rule], saved[rule]) for rule in helpful}
    return Lessons(source=source, translate=translate, rules=records, selector=selector)


def _references(examples: Iterable[Example]) -> dict[str, list[str]]:
    """By text, without blanks or repeats."""
    found: dict[str, list[str]] = {}
    for text, references in examples:
        if text.strip() and (written := [each for each in references if each.strip()]):
            found.setdefault(text, written)
    return dict(islice(found.items(), MAX_EXAMPLES))


def _trials(text: str, rules: Iterable[Rule], language: str) -> Trials:
    """The first rules that change `text` but not its negations, names or numbers."""
    trials: Trials = {}
    for rule in rules:
        replacements = rule.replacements(text)
        if replacements and not error_flags(text, rewrite(text, replacements), language):
            trials.setdefault(replacements, rule)
        if len(trials) == MAX_TRIALS:
            break
    return trials


def _cases(texts: Sequence[str], trials: Sequence[Trials], translate: Translate) -> dict[str, Case]:
    """The texts that have trials, translated in one batch."""
    variants = {
        text: {replacements: rewrite(text, replacements) for replacements in [(), *tried]}
        for text, tried in zip(texts, trials, strict=True)
        if tried
    }
    wanted = list(dict.fromkeys(new for each in variants.values() for new in each.values()))
    outputs = dict(zip(wanted, translate(wanted), strict=True)) if wanted else {}
    return {
        text: Case(text, [Option(made, outputs[new]) for made, new in each.items()])
        for text, each in variants.items()
    }
