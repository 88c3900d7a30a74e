"""Pearmut's results: a log with an entry for each document that a rater submitted."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from errpara.formats.appraise import MISSING, AppraiseRow, Shown
from errpara.formats.faults import Faults
from errpara.formats.mqm import MqmRating
from errpara.formats.text import InputFile
from evaluation.error_marks import Mark
from evaluation.errors import UserError

RESET = "__RESET__"
_ASIDE = ("welcome_", "random_", "goodbye_")
# What may differ between two showings of one segment.
_SHOWING = {"tgt", "error_spans", "instructions", "skippable"}
_REMEDY = "Give the file in Pearmut's data/annotations, or its dashboard's download of annotations."


class _Answer(NamedTuple):
    """A rating whose segment has no name yet, and what submission it is from."""

    row: AppraiseRow  # its score is NaN if the rater gave none
    identity: str
    page: Any
    is_check: bool


def is_json(file: InputFile) -> bool:
    return bool(re.match(r'\s*(\[\s*)?\{\s*"', next(file.chunks(), "")))


def read_pearmut(file: InputFile) -> list[AppraiseRow] | list[MqmRating]:
    """Read each rater's last word on every output. Errors without any score are MQM ratings."""
    logs, scored, marked = _logs(file), list[AppraiseRow](), list[MqmRating]()
    for name, log in logs.items():
        answers = _answers(log, name if len(logs) > 1 else "", file.name)
        if checks := sum(each.is_check for each in answers):
            file.notes.append(f"{file.name}: ratings of tutorials and checks, left out: {checks}.")
        rows = _standing([each for each in answers if not each.is_check])
        if any(row.marks for row in rows) and all(math.isnan(row.score) for row in rows):
            if len(logs) > 1:
                raise UserError(f"{file.name}: '{name}' has no scores. Download it by itself.")
            marked = [
                MqmRating(r.system, "", "", r.segment, r.rater, r.source, r.text, r.marks, r.row)
                for r in rows
                if r.marks is not None
            ]
        scored += (row for row in rows if not math.isnan(row.score))
    return marked or scored


def _logs(file: InputFile) -> dict[str, list[tuple[int, Any]]]:
    """Give each campaign's entries, with their numbers. Only a download names its campaigns."""
    try:
        whole = json.loads(file.decode().text)
    except (ValueError, RecursionError):
        return {"": list(_lines(file))}
    if isinstance(whole, dict) and all(isinstance(each, list) for each in whole.values()):
        return {name: list(enumerate(log, start=1)) for name, log in whole.items() if log}
    return {"": list(enumerate(whole if isinstance(whole, list) else [whole], start=1))}


def _lines(file: InputFile) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(file.lines(), start=1):
        try:
            if line.strip():
                yield number, json.loads(line.lstrip("\ufeff"))
        except (ValueError, RecursionError):
            raise UserError(f"{file.name}, line {number}, is not whole JSON. {_REMEDY}") from None


def _answers(log: Sequence[tuple[int, Any]], campaign: str, file_name: str) -> list[_Answer]:
    """Read the answers that no reset has withdrawn, oldest first."""
    answers: list[_Answer] = []
    with Faults() as faults:
        for number, entry in log:
            where = f"{file_name}, row {number},"
            if not (isinstance(entry, dict) and {"user_id", "annotation"} <= entry.keys()):
                raise UserError(f"{where} is JSON without a user_id and an annotation. {_REMEDY}")
            if entry["annotation"] == RESET:
                # Older releases reset one document at a time, and a shared one for everybody.
                rater, page = entry["user_id"], entry.get("item_i")
                answers = [
                    each
                    for each in answers
                    if (rater is not None and str(rater) != each.row.rater)
                    or page not in (None, each.page)
                ]
                continue
            try:
                answers += _submitted(entry, campaign, number)
            except (ValueError, KeyError, TypeError, AttributeError, OverflowError):
                faults.add(f"{where} has scores, spans or items that are not as Pearmut's are.")
    return answers


def _submitted(entry: dict[str, Any], campaign: str, number: int) -> Iterator[_Answer]:
    annotations, page = _listed(entry["annotation"]), entry["item_i"]
    items = _listed(entry.get("item") or [{}] * len(annotations))
    if any("form" in item for item in items):
        return
    actions = entry.get("actions") or []
    times = [_number(each["time"]) for each in actions if "time" in each] or [0.0]
    is_skipped = any(each.get("action") == "submit_skip" for each in actions[-1:])
    # Raters with tasks of their own meet one document under different numbers.
    own = [{key: item[key] for key in sorted(item.keys() - _SHOWING)} for item in items]
    document = json.dumps(own if any("src" in each or "ref" in each for each in own) else page)
    for position, (item, said) in enumerate(zip(items, annotations, strict=True)):
        source, reference = (_text(item.get(key)) for key in ("src", "ref"))
        place = f"{page}.{position}" if len(items) > 1 else page
        name = _text(str(item.get("item_id", "") if item else place))
        identity = f"{name}\n{source}" if name else f"{position}\n{document}"
        is_check = bool(item.get("validation")) or str(page).startswith(_ASIDE)
        for system, given in (said or {}).items():
            score, text = _score(given), _text(item.get("tgt", {}).get(system))
            if is_skipped and math.isnan(score):
                continue
            row = AppraiseRow(
                *(_text(str(entry["user_id"])), _text(system), name, "TGT", "", "", score),
                *(min(times), max(times)),
                row=number,
                marks=tuple(_mark(span, text) for span in given.get("error_spans") or ()),
                shown=Shown(campaign, source, text, reference),
            )
            yield _Answer(row, identity, page, is_check or row.is_tutorial)


def _standing(answers: Sequence[_Answer]) -> list[AppraiseRow]:
    """Keep the last answers, and number the segments unless each has an id of its own."""
    names = {each.identity: each.row.segment for each in answers}
    if len(set(names.values()) - {""}) < len(names):
        names = {identity: str(number) for number, identity in enumerate(names, start=1)}
    last = {(each.row.rater, each.row.system, each.identity): each for each in answers}
    return [each.row._replace(segment=names[each.identity]) for each in last.values()]


def _score(given: dict[str, Any]) -> float:
    """Give the score, or else the mean of a campaign's own sliders, as Pearmut does."""
    sliders = [each for each in (given.get("sliders") or {}).values() if each is not None]
    scores = sliders if given.get("score") is None else [given["score"]]
    return fmean(map(_number, scores)) if scores else math.nan


def _mark(span: dict[str, Any], text: str) -> Mark:
    """Place a span. Its ends are inclusive and count UTF-16 units; an omission follows the text."""
    said = (_text(span.get("severity")) or "undecided").lower(), _text(span.get("category"))
    if not "".join(said).isprintable():
        raise ValueError
    if MISSING in (ends := [span["start_i"], span["end_i"]]):
        return Mark(None, None, *said)
    first, last = sorted(ends)
    if not (type(first) is type(last) is int and 0 <= first <= last < 10**6):
        raise ValueError
    if not text:
        return Mark(first, last + 1, *said)
    units = text.encode("utf-16-le")
    start, before_end = (len(units[: 2 * i].decode("utf-16-le", "ignore")) for i in (first, last))
    if start == len(text):
        return Mark(None, None, *said)
    return Mark(start, min(before_end + 1, len(text)), *said)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _number(value: Any) -> float:
    if isinstance(value, bool) or not abs(number := float(value)) < 10**15:
        raise ValueError
    return number


def _text(value: Any) -> str:
    if not isinstance(text := value or "", str) or b"\0" in text.encode():
        raise ValueError
    return text
