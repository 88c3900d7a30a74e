"""`errpara.score`, which scores translations by a metric."""

import inspect
from collections.abc import Iterable
from typing import Any

from errpara.core.languages import normalise_language
from errpara.functions.arguments import strings
from errpara.functions.results import Comparison, Score
from errpara.functions.session import DEFAULT_SESSION, Session
from evaluation.edit_distance.phrases import PhraseTable
from evaluation.errors import UserError
from evaluation.metrics import METRICS, Metric, Segment

CHUNK_SIZE = 500


def score(
    hypotheses: Iterable[str],
    *references: Iterable[str],
    lang: str,
    metric: str = "ter",
    sources: Iterable[str] | None = None,
    baseline: Iterable[str] | None = None,
    seed: int = 1,
    tokenized: bool = False,
    phrases: PhraseTable | None = None,
    session: Session = DEFAULT_SESSION,
) -> Score:
    """Score translations into `lang`. Each of `references` is a whole list, as a file is.

    With another system's translations as `baseline`, the result is a `Comparison`, from a paired
    bootstrap. COMET and CometKiwi need the `sources`.
    """
    scorer = _metric(metric, normalise_language(lang), tokenized=tokenized, phrases=phrases)
    if not (outputs := strings(hypotheses, "hypotheses")):
        raise UserError("There is nothing to score. Give at least one translation.")
    streams = [strings(each, "references", like=outputs) for each in references]
    if scorer.needs_references and not streams:
        raise UserError(f"{scorer.label} needs a reference for each translation. Give them.")
    if scorer.needs_source and sources is None:
        raise UserError(f"{scorer.label} needs the source of each translation. Give them.")
    originals = (
        [""] * len(outputs) if sources is None else strings(sources, "sources", like=outputs)
    )

    def statistics(texts: list[str]) -> list[list[float]]:
        segments = [Segment(a, b, c) for a, b, *c in zip(originals, texts, *streams, strict=True)]
        chunks = session.in_chunks(segments, CHUNK_SIZE, "Score")
        return [row for chunk in chunks for row in scorer.statistics_of(chunk)]

    others = None if baseline is None else strings(baseline, "baseline translations", like=outputs)
    ours = statistics(outputs)
    fields: dict[str, Any] = {
        "corpus": scorer.corpus_score(ours),
        "sentences": list(map(scorer.score, ours)),
        "signature": scorer.signature,
    }
    if others is None:
        return Score(**fields)

    from evaluation.statistics import bootstrap  # NumPy is slow to import

    def of_sums(sums: bootstrap.Totals) -> float:
        return scorer.score(sums.tolist())

    theirs = statistics(others)
    change = bootstrap.difference(ours, theirs, of_sums, seed=seed)
    return Comparison(
        **fields,
        baseline=scorer.corpus_score(theirs),
        difference=change["value"],
        low=change["low"],
        high=change["high"],
        p=bootstrap.paired_p(ours, theirs, of_sums, seed=seed),
    )


def _metric(name: str, language: str, **options: object) -> Metric:
    if not (kind := METRICS.get(name.lower())):
        raise UserError(f"There is no metric '{name}'. Use one of: {', '.join(METRICS)}.")
    given = {option: value for option, value in options.items() if value not in (None, False)}
    if "tokenized" in (unused := given.keys() - inspect.signature(kind).parameters.keys()):
        raise UserError(f"{kind.label} splits the text itself. Do not give it as tokenized.")
    if unused:
        raise UserError(f"{kind.label} takes no phrase table. Use the metric terp.")
    return kind(language, **given)
