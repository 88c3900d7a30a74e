"""`errpara.find_spans`, which finds what a translation probably gets wrong."""

from collections.abc import Iterable, Sequence

from errpara.engines.faults import find_fault
from errpara.engines.registry import choose_parser, choose_translator
from errpara.functions.arguments import Terms, glossary_of, language_pair, strings
from errpara.functions.results import Results, Span, Spans
from errpara.functions.session import DEFAULT_SESSION, Session
from errpara.nlp.detectors import DETECTORS, make_detector
from errpara.nlp.detectors.rule import RuleDetector
from evaluation.edit_distance.phrases import PhraseTable
from evaluation.errors import UserError
from evaluation.spans.proposals import Proposal, pick_share
from evaluation.text.protected import NO_GLOSSARY

CHUNK_SIZE = 200
SHARE, MIN_RUN, MAX_TOKENS = 0.2, 2, 7


def find_spans(
    texts: Iterable[str],
    *,
    source: str,
    target: str,
    engine: str = "",
    translations: Iterable[str] | None = None,
    detector: str = "learned",
    share: float = SHARE,
    parser: str = "",
    max_tokens: int = MAX_TOKENS,
    glossary: Terms = None,
    seed: int = 0,
    back_translations: Iterable[str] | None = None,
    min_run: int = MIN_RUN,
    phrases: PhraseTable | None = None,
    session: Session = DEFAULT_SESSION,
) -> Results[Spans]:
    """Find the parts of each text that its translation probably gets wrong.

    `learned` marks at most `share` of all the words, and `random` just that many. `rule` reads
    `back_translations`, `min_run` and `phrases`. The engine makes whatever is not given.
    """
    source, target = language_pair(source, target)
    texts, terms = strings(texts, "texts"), glossary_of(glossary, source, target)
    if detector not in (names := ("rule", *DETECTORS)):
        raise UserError(f"There is no detector '{detector}'. Use one of: {', '.join(names)}.")
    if not 0 < share <= 1:
        raise UserError("Give a share above 0 and at most 1.")
    forth, back = (
        None if given is None else strings(given, name, like=texts)
        for name, given in (
            ("translations", translations),
            ("back_translations", back_translations),
        )
    )
    goes_back = detector == "rule" and back is None
    goes_forth = forth is None and (goes_back or detector != "rule")
    pairs = [(source, target)] * goes_forth + [(target, source)] * goes_back
    if pairs:
        engine, reason = choose_translator(engine, *pairs[0], round_trip=len(pairs) == 2)
        session.say(reason)
        session.announce([(engine, *pair) for pair in pairs], texts if forth is None else forth)
    parser, reason = choose_parser(parser, source, as_in_2010=detector == "rule")
    session.say(reason)

    def translated(lines: list[str], label: str, pair: tuple[str, str]) -> list[str]:
        translate = session.translator(engine, *pair, terms if pair[0] == source else NO_GLOSSARY)
        chunks = session.in_chunks(lines, CHUNK_SIZE, label)
        return [output for chunk in chunks for output in translate(chunk)]

    if detector == "rule":
        rule = RuleDetector(
            language=source,
            parser=parser,
            phrases=phrases,
            min_run=min_run,
            max_tokens=max_tokens,
            glossary=terms,
        )
        forth = translated(texts, "Translate", pairs[0]) if goes_forth else forth
        back = translated(forth or [], "Translate back", pairs[-1]) if back is None else back
        return _by_rule(rule, texts, forth, back, session)
    scorer = make_detector(
        detector, source=source, parser=parser, max_tokens=max_tokens, seed=seed, glossary=terms
    )
    forth = translated(texts, "Translate", pairs[0]) if forth is None else forth
    rows = session.in_chunks(list(zip(texts, forth, strict=True)), CHUNK_SIZE, "Find spans")
    proposals = [each for chunk in rows for each in scorer.propose(*zip(*chunk, strict=True))]
    return _best(texts, forth, back, proposals, share)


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
