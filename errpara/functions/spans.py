"""`errpara.find_spans`, which finds what a translation probably gets wrong."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Unpack, overload

from errpara.engines.faults import find_fault
from errpara.engines.registry import choose_parser, choose_translator, chunk_size_for
from errpara.functions.arguments import check_kinds, check_share, strings
from errpara.functions.results import Results, Span, Spans
from errpara.functions.session import DEFAULT_SESSION, Session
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
from errpara.nlp.detectors import DETECTORS, make_detector
from errpara.nlp.detectors.rule import RuleDetector
from evaluation.edit_distance.phrases import PhraseTable
from evaluation.errors import UserError
from evaluation.spans.proposals import Proposal, pick_share
from evaluation.text.protected import NO_GLOSSARY

CHUNK_SIZE = 200
SHARE, MIN_RUN, MAX_TOKENS = 0.2, 2, 7

Translations = Iterable[str] | Mapping[str, Iterable[str]] | None


class SpanOptions(SharedOptions, total=False):
    translations: Translations
    detector: str
    share: float
    parser: str
    max_tokens: int
    seed: int
    back_translations: Translations
    min_run: int
    phrases: PhraseTable | None


@overload
def find_spans(
    texts: Iterable[str], *, source: str, target: str, **options: Unpack[SpanOptions]
) -> Results[Spans]: ...
@overload
def find_spans(
    texts: Iterable[str], *, source: str, target: Several, **options: Unpack[SpanOptions]
) -> dict[str, Results[Spans]]: ...
def find_spans(
    texts: Iterable[str],
    *,
    source: str,
    target: str | Several,
    engine: Engines = "",
    translations: Translations = None,
    detector: str = "learned",
    share: float = SHARE,
    parser: str = "",
    max_tokens: int = MAX_TOKENS,
    glossary: Glossaries = None,
    seed: int = 0,
    back_translations: Translations = None,
    min_run: int = MIN_RUN,
    phrases: PhraseTable | None = None,
    session: Session = DEFAULT_SESSION,
) -> Results[Spans] | dict[str, Results[Spans]]:
    """Find the parts of each text that its translation probably gets wrong.

    `learned` marks at most `share` of all the words, and `random` just that many. `rule` reads
    `back_translations`, `min_run` and `phrases`. The engine makes whatever is not given.
    Several targets give a dict by language.
    """
    source, targets = targets_of(source, target, engine, glossary)
    texts, languages = strings(texts, "texts"), [each.language for each in targets]
    if detector not in (names := ("rule", *DETECTORS)):
        raise UserError(f"There is no detector '{detector}'. Use one of: {', '.join(names)}.")
    check_share(share)
    check_kinds(str | None, "a parser’s name, such as 'chunks'", parser=parser)
    check_kinds(Integral, "a whole number", max_tokens=max_tokens, seed=seed, min_run=min_run)
    check_kinds(PhraseTable | None, "a PhraseTable", phrases=phrases)

    def checked(given: Translations, name: str) -> dict[str, list[str]]:
        own = own_values(given, languages, name).items()
        return {key: strings(each, name, like=texts) for key, each in own if each is not None}

    given = checked(translations, "translations"), checked(back_translations, "back_translations")

    def into(one: Target) -> Results[Spans]:
        target, engine, terms = one
        forth, back = (each.get(target) for each in given)
        goes_back = detector == "rule" and back is None
        goes_forth = forth is None and (goes_back or detector != "rule")
        pairs = [(source, target)] * goes_forth + [(target, source)] * goes_back
        if pairs:
            engine, reason = choose_translator(engine, *pairs[0], round_trip=len(pairs) == 2)
            session.say(reason)
            session.announce([(engine, *pair) for pair in pairs], texts if forth is None else forth)
        chosen, reason = choose_parser(parser, source, as_in_2010=detector == "rule")
        session.say(reason)

        def translated(lines: list[str], label: str, pair: tuple[str, str]) -> list[str]:
            translate = session.translator(
                engine, *pair, terms if pair[0] == source else NO_GLOSSARY
            )
            chunks = session.in_chunks(lines, chunk_size_for(engine), label)
            return [output for chunk in chunks for output in translate(chunk)]

        if detector == "rule":
            rule = RuleDetector(
                language=source,
                parser=chosen,
                phrases=phrases,
                min_run=min_run,
                max_tokens=max_tokens,
                glossary=terms,
            )
            forth = translated(texts, "Translate", pairs[0]) if goes_forth else forth
            back = translated(forth or [], "Translate back", pairs[-1]) if back is None else back
            return _by_rule(rule, texts, forth, back, session)
        scorer = make_detector(
            detector, source=source, parser=chosen, max_tokens=max_tokens, seed=seed, glossary=terms
        )
        forth = translated(texts, "Translate", pairs[0]) if forth is None else forth
        rows = session.in_chunks(list(zip(texts, forth, strict=True)), CHUNK_SIZE, "Find spans")
        proposals = [each for chunk in rows for each in scorer.propose(*zip(*chunk, strict=True))]
        return _best(texts, forth, back, proposals, share)

    return for_each(target, targets, into)


def _by_rule(
    rule: RuleDetector, texts: list[str], forth: list[str] | None, back: list[str], session: Session
) -> Results[Spans]:
    """Find spans by the 2010 rule. A text whose round trip is unusable has an error instead."""
    rows = session.in_chunks(list(zip(texts, back, strict=True)), CHUNK_SIZE, "Find spans")
    detections = [each for chunk in rows for each in rule.detect(*zip(*chunk, strict=True))]
    results = Results[Spans]()
    for number, (text, found) in enumerate(zip(texts, detections, strict=True)):
        middle = forth[number] if forth else text
        fault = text and (find_fault(text, middle) or find_fault(middle, back[number]))
        results.append(
            Spans(
                text=text,
                translation=middle if forth else None,
                back_translation=back[number],
                spans=[Span(start=a, end=b, text=text[a:b]) for a, b in found.spans if not fault],
                error=fault or None,
            )
        )
    return results


def _best(
    texts: list[str],
    forth: list[str],
    back: list[str] | None,
    proposals: Sequence[Sequence[Proposal]],
    share: float,
) -> Results[Spans]:
    """Pick the best spans. A text whose translation is unusable keeps them, as they may help."""
    results = Results[Spans]()
    for number, picked in enumerate(pick_share(texts, proposals, share)):
        text, scores = texts[number], {(a, b): round(s, 4) for a, b, s in proposals[number]}
        results.append(
            Spans(
                text=text,
                translation=forth[number],
                back_translation=back[number] if back else None,
                spans=[Span(start=a, end=b, text=text[a:b], score=scores[a, b]) for a, b in picked],
                error=(text and find_fault(text, forth[number])) or None,
            )
        )
    return results
