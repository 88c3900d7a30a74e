"""`errpara.choose` and `errpara.improve`, which find the rewrite that translates best."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any, Unpack, overload

from errpara.engines.faults import find_fault
from errpara.engines.registry import choose_translator, chunk_size_for
from errpara.functions import results
from errpara.functions.arguments import Memory, check_kinds, check_share, listed, memory_of, strings
from errpara.functions.results import Chosen, Improved, Results
from errpara.functions.session import DEFAULT_SESSION, Session
from errpara.functions.spans import SHARE, find_spans
from errpara.functions.targets import (
    Engines,
    Glossaries,
    Several,
    SharedOptions,
    Target,
    for_each,
    own_values,
    targets_of,
)
from errpara.improving.choice import Choice, Edit, choose_rewrites, first_edits, texts_to_translate
from errpara.improving.improver import Improver, learn_from_memory
from errpara.improving.judge import Judge
from errpara.improving.lessons import MAX_TRIALS, MIN_EXAMPLES, Example, learn
from errpara.improving.rewriting.memory import load_starter
from errpara.improving.rewriting.rewriter import Rewriter
from errpara.nlp.paraphrasers import make_paraphraser
from evaluation.errors import UserError
from evaluation.metrics import METRICS, Metric, judging_metrics
from evaluation.spans.variants import Change
from evaluation.text.protected import broken_piece
from evaluation.text.ranges import Range

SPANS_AT_ONCE = 100
MOST_TEXTS_AT_ONCE = 500  # so that progress shows, however many the engine would take

Rewrites = Iterable[Iterable[str] | str]
Examples = Iterable[tuple[str, Sequence[str] | str]]


class ChooseOptions(SharedOptions, total=False):
    judge: str


class ImproveOptions(ChooseOptions, total=False):
    rewriter: str
    share: float
    memory: Memory
    examples: Examples | Mapping[str, Examples]


@overload
def choose(
    texts: Iterable[str],
    rewrites: Rewrites,
    *,
    source: str,
    target: str,
    **options: Unpack[ChooseOptions],
) -> Results[Chosen]: ...
@overload
def choose(
    texts: Iterable[str],
    rewrites: Rewrites,
    *,
    source: str,
    target: Several,
    **options: Unpack[ChooseOptions],
) -> dict[str, Results[Chosen]]: ...
def choose(
    texts: Iterable[str],
    rewrites: Rewrites,
    *,
    source: str,
    target: str | Several,
    engine: Engines = "",
    glossary: Glossaries = None,
    judge: str = "",
    session: Session = DEFAULT_SESSION,
) -> Results[Chosen] | dict[str, Results[Chosen]]:
    """Choose, for each text, the one of its `rewrites` that translates best, or else the text.

    `judge` may name a metric that needs no reference, such as `cometkiwi`. Several targets
    give a dict by language.
    """
    source, targets = targets_of(source, target, engine, glossary)
    texts = strings(texts, "texts")
    options = [
        strings([own] if isinstance(own, str) else own, "rewrites")
        for own in listed(rewrites, "rewrites", "lists")
    ]
    if len(options) != len(texts):
        raise UserError(f"Give a list of rewrites for each of the {len(texts):,} texts.")
    rows = list(zip(texts, options, strict=True))

    def into(one: Target) -> Results[Chosen]:
        metric = _judging_metric(judge, one.language)
        referee = Judge(language=source, target=one.language, metric=metric)
        leg = _engine(one.engine, source, one.language, session), source, one.language
        sent = (each for text, own in rows for each in (text, *own) if text and each)
        session.announce([leg], sent)
        referee.load()  # before a hosted engine is paid
        translate = session.translator(*leg, one.glossary)
        return Results(
            Chosen(**_fields(choice))
            for chunk in session.in_chunks(rows, _chunk_size(leg[0]), "Choose")
            for choice in choose_rewrites(chunk, judge=referee, translate=translate)
        )

    return for_each(target, targets, into)


@overload
def improve(
    texts: Iterable[str], *, source: str, target: str, **options: Unpack[ImproveOptions]
) -> Results[Improved]: ...
@overload
def improve(
    texts: Iterable[str], *, source: str, target: Several, **options: Unpack[ImproveOptions]
) -> dict[str, Results[Improved]]: ...
def improve(
    texts: Iterable[str],
    *,
    source: str,
    target: str | Several,
    engine: Engines = "",
    rewriter: str = "",
    share: float = SHARE,
    memory: Memory = (),
    examples: Examples | Mapping[str, Examples] = (),
    glossary: Glossaries = None,
    judge: str = "",
    session: Session = DEFAULT_SESSION,
) -> Results[Improved] | dict[str, Results[Improved]]:
    """Translate each text, first rewriting it where the judge finds that this helps.

    Rewrites come from a `rewriter`, such as `openai:MODEL`, which is asked about `share` of the
    words; from a `memory` of texts, each with a person's rewrite; and from `examples`, which are
    other texts, each with its reference translations. English also has a model-written starter
    memory, for careless text. Several targets give a dict by language.
    """
    source, targets = targets_of(source, target, engine, glossary)
    texts = strings(texts, "texts")
    check_kinds(str | None, "a model’s name, such as 'openai:MODEL'", rewriter=rewriter)
    check_share(share)
    taught = _examples(examples, [each.language for each in targets])
    run = Improvement(source, memory_of(memory), rewriter, share, judge, session)
    return for_each(target, targets, lambda one: run.into(one, texts, taught.get(one.language, [])))


@dataclass
class Improvement:
    """One run of `improve`. What it learns and finds in the source serves every target."""

    source: str
    memory: Sequence[tuple[str, str]]
    rewriter: str
    share: float
    judge: str
    session: Session
    _proposals: dict[str, list[Edit]] = field(default_factory=dict, init=False)

    @cached_property
    def _learned(self) -> Rewriter:
        return learn_from_memory(self.memory, self.source)

    def into(self, one: Target, texts: list[str], examples: list[Example]) -> Results[Improved]:
        source, target, session = self.source, one.language, self.session
        metric = _judging_metric(self.judge, target)
        if not (self.memory or examples or self.rewriter or load_starter(source)):
            session.say(
                "This language has no starter memory. With no rewriter, memory or examples, the "
                "text is translated as it is."
            )
        engine = _engine(one.engine, source, target, session)
        translate = session.translator(engine, source, target, one.glossary)
        improver = Improver(
            language=source,
            target=target,
            translate=translate,
            rewriter=self._learned,
            glossary=one.glossary,
            metric=metric,
        )
        tried = (texts_to_translate(text, first_edits(improver.edits(text))) for text in texts)
        note = _on_top(examples, self.rewriter)
        session.announce([(engine, source, target)], chain(*tried), note)
        if self.rewriter or any(map(improver.edits, texts)):
            Judge(language=source, metric=metric).load()  # before a hosted model is paid
        if len(examples) >= MIN_EXAMPLES:
            session.say("Learning from the examples.")
            lessons = learn(examples, source=source, target=target, translate=translate)
            improver = replace(improver, lessons=lessons)
        elif examples:
            session.say(f"The examples are not used: it takes {MIN_EXAMPLES} with a reference.")
        if self.rewriter:
            self._propose(one._replace(engine=engine), texts)
        proposed = {
            text: [e for e in edits if not broken_piece(text, e.applied_to(text), one.glossary)]
            for text, edits in self._proposals.items()
        }
        return Results(
            Improved(**_fields(choice), changes=_changes(choice))
            for chunk in session.in_chunks(texts, _chunk_size(engine), "Improve")
            for choice in improver.improve(chunk, proposed)
        )

    def _propose(self, one: Target, texts: list[str]) -> None:
        """Ask the rewriter about each text once, with the spans of the first target to need it."""
        source, session = self.source, self.session
        edits: dict[str, list[Edit]] = {text: [] for text in texts if text not in self._proposals}
        machine = make_paraphraser(
            self.rewriter,
            language=source,
            engine=one.engine,
            load=session.translator,
            remember=lambda signature: session.store(signature, source, source),
        )
        found = find_spans(
            list(edits),
            source=source,
            target=one.language,
            engine=one.engine,
            share=self.share,
            glossary=one.glossary,
            session=session,
        )
        places = [(each.text, Range(s["start"], s["end"])) for each in found for s in each.spans]
        why = f"proposed by {self.rewriter}, a machine"
        for chunk in session.in_chunks(places, SPANS_AT_ONCE, "Rewrite spans"):
            for (text, span), wordings in zip(chunk, machine.paraphrase(chunk), strict=True):
                edits[text] += [Edit((Change(*span, new, why),)) for new in wordings]
        self._proposals |= edits


def _examples(
    given: Examples | Mapping[str, Examples], languages: list[str]
) -> dict[str, list[Example]]:
    if isinstance(given, list | tuple) and not given:
        return {}
    if isinstance(given, Mapping) and any(isinstance(each, str) for each in given.values()):
        raise UserError("Give examples as a list of pairs, or a dict of such lists by language.")
    return {
        language: list(map(_example, listed(own, "examples", "pairs")))
        for language, own in own_values(given, languages, "examples").items()
    }


def _example(given: Any) -> Example:
    is_row = isinstance(given, Iterable) and not isinstance(given, str | Mapping)
    match tuple(given) if is_row else ():
        case (str(text), str(reference)):
            return Example(text, [reference])
        case (str(text), references):
            return Example(text, strings(references, "references"))
    raise UserError("Give each example as a pair: a text, and its reference or a list of them.")


def _engine(name: str, source: str, target: str, session: Session) -> str:
    name, reason = choose_translator(name, source, target, round_trip=False)
    session.say(reason)
    return name


def _chunk_size(engine: str) -> int:
    return min(chunk_size_for(engine), MOST_TEXTS_AT_ONCE)


def _judging_metric(name: str, language: str) -> Metric | None:
    check_kinds(str | None, "a metric’s name, such as 'cometkiwi'", judge=name)
    if name and name not in (able := judging_metrics()):
        raise UserError(f"'{name}' cannot judge. Use {' or '.join(able)}, or none.")
    return METRICS[name](language) if name else None


def _on_top(examples: Sequence[Example], rewriter: str) -> str:
    notes = ["Each rewrite that the rewriter proposes comes on top."] * bool(rewriter)
    if len(examples) >= MIN_EXAMPLES:
        characters = sum(len(example.text) for example in examples)
        notes.append(
            f"The examples, of {characters:,} characters, come on top, as do up to "
            f"{MAX_TRIALS} variants of each example and each line."
        )
    return " ".join(notes)


def _fields(choice: Choice) -> dict[str, Any]:
    keys = ("text", "chosen", "translation", "original_translation", "why")
    error = find_fault(choice.chosen, choice.translation) or None
    return {key: getattr(choice, key) for key in keys} | {"error": error}


def _changes(choice: Choice) -> list[results.Change]:
    return [
        {"start": start, "end": end, "from": choice.text[start:end], "to": new, "why": why}
        for start, end, new, why in choice.changes
    ]
