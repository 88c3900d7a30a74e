"""`errpara.rank`, which ranks systems by people's ratings."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from statistics import fmean
from typing import Any, Literal

from errpara.formats.appraise import AppraiseRow
from errpara.formats.mqm import MqmRating
from errpara.formats.rating_files import RATING_FORMATS, read_any_ratings
from errpara.formats.text import open_input
from errpara.functions.arguments import listed
from errpara.functions.results import Ranked, Results
from evaluation.error_marks import penalty, weight
from evaluation.errors import UserError
from evaluation.statistics.comparisons import compare_systems
from evaluation.statistics.rankings import (
    CANDIDATE_TYPES,
    Rating,
    Standing,
    rank_systems,
    segment_scores,
    standardised_scores,
)

Ratings = str | PathLike[str] | Iterable[Mapping[str, Any] | AppraiseRow | MqmRating]


def rank(
    ratings: Ratings,
    *,
    scale_from: Literal["candidates", "all"] = "candidates",
    segments: Literal["shared", "all"] = "shared",
) -> Results[Ranked]:
    """Rank systems by people's ratings, best first, for each language pair.

    `ratings` is the path of Appraise's CSV, MQM's TSV or Pearmut's results, or a data frame or a
    list of dicts with `rater`, `system`, `segment` and `score`, and perhaps `item_type`,
    `document`, `source_language` and `target_language`. The two options are for scores in
    Appraise's columns without error spans.
    """
    if scale_from not in ("candidates", "all") or segments not in ("shared", "all"):
        raise UserError("scale_from is candidates or all, and segments is shared or all.")
    rows = list(_rows(ratings))
    has_penalties = any(isinstance(row, MqmRating) for row in rows)
    has_spans = _has_spans(rows)
    by_pair = defaultdict(list)
    for pair, rating in counted_ratings(rows):
        by_pair[pair].append(rating)

    def standings(own: list[Rating]) -> Iterable[Standing]:
        if has_spans:
            return _by_raw_scores(own, sign=-1 if has_penalties else 1)
        return rank_systems(
            own, controls_set_scale=scale_from == "all", shared_segments=segments == "shared"
        )

    results = Results(
        Ranked(
            pair=pair,
            system=each.system,
            mean=each.mean,
            z=each.z,
            wins=each.wins,
            rank="-".join(map(str, sorted({each.best_rank, each.worst_rank}))),
            cluster=each.cluster,
        )
        for pair, own in sorted(by_pair.items())
        for each in standings(own)
    )
    if not results:
        raise UserError(
            f"There are no ratings of segments to rank. Give {RATING_FORMATS}. Of Appraise's "
            f"rows, those of type {' or '.join(sorted(CANDIDATE_TYPES, reverse=True))} count."
        )
    return results


def _has_spans(rows: Sequence[AppraiseRow | MqmRating]) -> bool:
    return any(row.marks is not None for row in rows)


def counted_ratings(rows: Sequence[AppraiseRow | MqmRating]) -> Iterator[tuple[str, Rating]]:
    """The ratings that count, each with its language pair. A penalty is a score below zero."""
    scored = [row for row in rows if isinstance(row, AppraiseRow) and not row.is_document_score]
    if _has_spans(rows):
        # By WMT's rules, a rater's last score stands, and tutorials and fillers go.
        by_time = sorted(scored, key=lambda row: row.end)
        last = {(*row[:4], row.pair, row.document): row for row in by_time}
        scored = [row for row in last.values() if not (row.is_tutorial or row.is_filler)]
    for row in scored:
        yield row.pair, _rating(row, row.item_type, row.score)
    for each in (row for row in rows if isinstance(row, MqmRating)):
        if unknown := [mark.severity for mark in each.marks if weight(mark) is None]:
            raise UserError(
                f"Row {each.row} or one after it has the severity {unknown[0][:40]!r}, which has "
                "no weight. Use Minor, Major, Critical, Neutral or No-error."
            )
        yield "", _rating(each, "TGT", -penalty(each.marks))


def _rating(row: AppraiseRow | MqmRating, item_type: str, score: float) -> Rating:
    segment = repr((row.document, row.segment))  # ids may start again in each document
    return Rating(_plain(row.rater), _plain(row.system), segment, item_type, score)


def _by_raw_scores(ratings: Sequence[Rating], *, sign: int) -> Iterator[Standing]:
    real = [rating for rating in ratings if rating.item_type in CANDIDATE_TYPES]
    z = standardised_scores(real, real)
    for each in compare_systems(segment_scores(real)):
        mean_z = fmean(z[each.system].values())
        yield Standing(each.system, sign * each.mean + 0.0, mean_z, *each.place)


def _rows(ratings: Any) -> Iterator[AppraiseRow | MqmRating]:
    if isinstance(ratings, str | PathLike):
        with open_input(ratings) as file:
            yield from read_any_ratings(file)
        return
    rows = ratings.to_dict("records") if hasattr(ratings, "columns") else ratings
    for number, row in enumerate(listed(rows, "ratings", "dicts")):
        yield row if isinstance(row, AppraiseRow | MqmRating) else _from_mapping(row, number)


def _from_mapping(row: Mapping[str, Any], number: int) -> AppraiseRow:
    try:
        rater, system, segment = (str(row[key]) for key in ("rater", "system", "segment"))
        if not math.isfinite(score := float(row["score"])):
            raise ValueError(score)
    except (KeyError, TypeError, ValueError):
        raise UserError(
            f"ratings[{number}] lacks a rater, a system, a segment or a number as its score."
        ) from None
    source, target, document = (
        str(row.get(key, "")) for key in ("source_language", "target_language", "document")
    )
    kind = str(row.get("item_type", "TGT")).upper()
    return AppraiseRow(rater, system, segment, kind, source, target, score, 0, 0, document)


def _plain(name: str) -> str:
    """Normalise a name, so that a no-break space or a loose accent does not make it another."""
    return " ".join(unicodedata.normalize("NFC", name).split())
