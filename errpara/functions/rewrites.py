"""`errpara.choose` and `errpara.improve`, which find the rewrite that translates best."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from errpara.engines.faults import find_fault
from errpara.engines.registry import choose_translator
from errpara.functions import results
from errpara.functions.arguments import (
    Memory,
    Terms,
    glossary_of,
    language_pair,
    listed,
    memory_of,
    strings,
)
from errpara.functions.results import Chosen, Improved, Results
from errpara.functions.session import DEFAULT_SESSION, Session
from errpara.functions.spans import SHARE, find_spans
from errpara.improving.choice import Choice, Edit, choose_rewrites, first_edits, texts_to_translate
from errpara.improving.improver import Improver, learn_from_memory
from errpara.improving.judge import Judge
from errpara.improving.lessons import MAX_TRIALS, MIN_EXAMPLES, Example, learn
from errpara.improving.rewriting.memory import load_starter
from errpara.nlp.paraphrasers import make_paraphraser
from errpara.nlp.paraphrasers.base import Paraphraser
from evaluation.errors import UserError
from evaluation.metrics import METRICS, Metric, judging_metrics
from evaluation.spans.variants import Change
from evaluation.text.protected import Glossary, broken_piece
from evaluation.text.ranges import Range

CHUNK_SIZE = 100


def choose(
    texts: Iterable[str],
    rewrites: Iterable[Iterable[str] | str],
    *,
    source: str,
    target: str,
    engine: str = "",
    glossary: Terms = None,
    judge: str = "",
    session: Session = DEFAULT_SESSION,
) -> Results[Chosen]:
    """Choose, for each text, the one of its `rewrites` that translates best, or else the text.

    `judge` may name a metric that needs no reference, such as `cometkiwi`.
    """
    source, target = language_pair(source, target)
    texts, terms = strings(texts, "texts"), glossary_of(glossary, source, target)
    options = [
        strings([own] if isinstance(own, str) else own, "rewrites")
        for own in listed(rewrites, "rewrites", "lists")
    ]
    if len(options) != len(texts):
        raise UserError(f"Give a list of rewrites for each of the {len(texts):,} texts.")
    rows = list(zip(texts, options, strict=True))
    referee = Judge(language=source, target=target, metric=_judging_metric(judge, target))
    engine = _engine(engine, source, target, session)
    sent = (each for text, own in rows for each in (text, *own) if text and each)
    session.announce([(engine, source, target)], sent)
    referee.load()  # before a hosted engine is paid
    translate = session.translator(engine, source, target, terms)
    return Results(
        Chosen(**_fields(choice))
        for chunk in session.in_chunks(rows, CHUNK_SIZE, "Choose")
        for choice in choose_rewrites(chunk, judge=referee, translate=translate)
    )


def improve(
    texts: Iterable[str],
    *,
    source: str,
    target: str,
    engine: str = "",
    rewriter: str = "",
    share: float = SHARE,
    memory: Memory = (),
    examples: Iterable[tuple[str, Sequence[str] | str]] = (),
    glossary: Terms = None,
    judge: str = "",
    session: Session = DEFAULT_SESSION,
) -> Results[Improved]:
    """Translate each text, first rewriting it where the judge finds that this helps.

    Rewrites come from a `rewriter`, such as `openai:MODEL`, which is asked about `share` of the
    words; from a `memory` of texts, each with a person's rewrite; and from `examples`, which are
    other texts, each with its reference translations. English also has a model-written starter
    memory, for careless text.
    """
    source, target = language_pair(source, target)
    texts, terms = strings(texts, "texts"), glossary_of(glossary, source, target)
    pairs = memory_of(memory)
    taught = [
        Example(text, [own] if isinstance(own, str) else list(own))
        for text, own in listed(examples, "examples", "pairs")
    ]
    metric = _judging_metric(judge, target)
    if not (pairs or taught or rewriter or load_starter(source)):
        session.say(
            "This language has no starter memory. With no rewriter, memory or examples, the text "
            "is translated as it is."
        )
    engine = _engine(engine, source, target, session)
    translate = session.translator(engine, source, target, terms)
    improver = Improver(
        language=source,
        target=target,
        translate=translate,
        rewriter=learn_from_memory(pairs, source),
        glossary=terms,
        metric=metric,
    )
    tried = (texts_to_translate(text, first_edits(improver.edits(text))) for text in texts)
    session.announce([(engine, source, target)], chain(*tried), _on_top(taught, rewriter))
    if rewriter or any(map(improver.edits, texts)):
        Judge(language=source, metric=metric).load()  # before a hosted model is paid
    if len(taught) >= MIN_EXAMPLES:
        session.say("Learning from the examples.")
        lessons = learn(taught, source=source, target=target, translate=translate)
        improver = replace(improver, lessons=lessons)
    elif taught:
        session.say(f"The examples are not used: it takes {MIN_EXAMPLES} with a reference.")
    proposed: Mapping[str, Sequence[Edit]] = {}
    if rewriter:
        machine = make_paraphraser(
            rewriter,
            language=source,
            engine=engine,
            load=session.translator,
            remember=lambda signature: session.store(signature, source, source),
        )
        found = find_spans(
            list(dict.fromkeys(texts)),
            source=source,
            target=target,
            engine=engine,
            share=share,
            glossary=terms,
            session=session,
        )
        proposed = _proposed(found, machine, f"proposed by {rewriter}, a machine", terms, session)
    return Results(
        Improved(**_fields(choice), changes=_changes(choice))
        for chunk in session.in_chunks(texts, CHUNK_SIZE, "Improve")
        for choice in improver.improve(chunk, proposed)
    )


def _engine(name: str, source: str, target: str, session: Session) -> str:
    name, reason = choose_translator(name, source, target, round_trip=False)
    session.say(reason)
    return name


def _judging_metric(name: str, language: str) -> Metric | None:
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


def _proposed(
    found: Sequence[results.Spans],
    machine: Paraphraser,
    why: str,
    terms: Glossary,
    session: Session,
) -> dict[str, list[Edit]]:
    places = [(each.text, Range(s["start"], s["end"])) for each in found for s in each.spans]
    edits = defaultdict(list)
    for chunk in session.in_chunks(places, CHUNK_SIZE, "Rewrite spans"):
        for (text, span), wordings in zip(chunk, machine.paraphrase(chunk), strict=True):
            for edit in (Edit((Change(*span, new, why),)) for new in wordings):
                if not broken_piece(text, edit.applied_to(text), terms):
                    edits[text].append(edit)
    return edits


def _fields(choice: Choice) -> dict[str, Any]:
    keys = ("text", "chosen", "translation", "original_translation", "why")
    error = find_fault(choice.chosen, choice.translation) or None
    return {key: getattr(choice, key) for key in keys} | {"error": error}


def _changes(choice: Choice) -> list[results.Change]:
    return [
        {"start": start, "end": end, "from": choice.text[start:end], "to": new, "why": why}
        for start, end, new, why in choice.changes
    ]
