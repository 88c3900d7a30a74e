"""Checks on the values in a bundle's records, beyond those that the models make."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any

import langcodes
from django.core.exceptions import ValidationError
from django.db import models

from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import all_settings, stage_choices
from errpara.campaigns.simulation import CHANNEL as SIMULATED
from errpara.formats.text import MAX_FILE_MEGABYTES
from evaluation.edit_distance.alignment import Edit
from hits.channels import CHANNELS
from hits.kinds import KINDS

Check = Callable[[Any], object]


def _a(*types: type) -> Check:
    return lambda value: type(value) in types


def _optional(check: Check) -> Check:
    return lambda value: value is None or check(value)


def _list(check: Check) -> Check:
    return lambda value: isinstance(value, list) and all(map(check, value))


def _tuple(*checks: Check) -> Check:
    return lambda value: (
        isinstance(value, list)
        and len(value) == len(checks)
        and all(check(each) for check, each in zip(checks, value, strict=True))
    )


def _mapping(check: Check) -> Check:
    return lambda value: isinstance(value, dict) and all(map(check, value.values()))


def _object(**checks: Check) -> Check:
    return lambda value: isinstance(value, dict) and all(c(value.get(k)) for k, c in checks.items())


def _scores(value: Any) -> bool:
    """Whether `value` holds a TER, and beside it each metric's statistics."""
    is_sound = _object(ter=NUMBER, ter_by_reference=NUMBERS)(value)
    return bool(is_sound) and all(NUMBERS(each) for name, each in value.items() if name != "ter")


def _language(code: str) -> bool:
    return not code or langcodes.tag_is_valid(code)


TEXT, WHOLE, NUMBER = _a(str), _a(int), _a(int, float)
PAIR, NUMBERS = _tuple(WHOLE, WHOLE), _list(NUMBER)
LINES = range(MAX_FILE_MEGABYTES * 2**20).__contains__
FLAT = _mapping(_optional(_a(str, int, float, bool)))
COLUMN = _object(
    edit=lambda edit: edit in list(Edit),
    reference=_optional(PAIR),
    hypothesis=_optional(PAIR),
    shifted=_a(bool),
)
MARKS = _list(_tuple(_optional(WHOLE), _optional(WHOLE), TEXT, TEXT, _a(bool), TEXT))
MEASURES = _object(edits=WHOLE, bleu=NUMBERS, flags=_list(TEXT))

BY_TYPE: Mapping[type, Check] = {
    models.BooleanField: _a(bool),
    models.IntegerField: WHOLE,
    models.FloatField: NUMBER,
    models.DateTimeField: lambda time: TEXT(time) and re.search(r"[+-]\d\d:\d\d\Z", time),
    models.JSONField: _a(list, dict),
    models.Field: TEXT,
}
BY_NAME: Mapping[str, Check] = {
    "Sentence.references": _list(TEXT),
    "Sentence.outputs": _mapping(TEXT),
    "Sentence.known_errors": _mapping(_list(PAIR)),
    "Sentence.blank_lines_before": LINES,
    "Sentence.blank_lines_after": LINES,
    "Worker.pseudonym": re.compile(r"[\w-]+", re.ASCII).fullmatch,
    "Worker.channel": {*CHANNELS, SIMULATED}.__contains__,
    "Worker.signals": _mapping(PAIR),
    "Batch.kind": KINDS.__contains__,
    "Entry.stage": lambda stage: stage in stage_choices(),
    "Entry.alignment": _list(COLUMN),
    "Entry.flags": _list(TEXT),
    "Entry.outcome": _object(
        baseline=_scores,
        oracle=_scores,
        mean_variant=_optional(_scores),
        held_out_ter=_optional(NUMBER),
    ),
    "Item.content": FLAT,
    "Assignment.counts": _mapping(PAIR),
    "Answer.value": FLAT,
    "Paraphrase.measures": lambda measures: measures == {} or MEASURES(measures),
    "Variant.replacements": _list(_tuple(WHOLE, WHOLE, TEXT)),
    "Variant.scores": _scores,
    "ArchivedGain.finding": _object(
        simulated=_a(bool),
        sentences=WHOLE,
        before=NUMBER,
        after=NUMBER,
        difference=_object(value=NUMBER, low=NUMBER, high=NUMBER),
        is_clear=_a(bool),
    ),
    "Selection.reasons": _list(TEXT),
    "Selection.shortlist": _list(TEXT),
    "RatedText.systems": _list(TEXT),
    "RatedText.authors": _list(WHOLE),
    "RatedText.suggested": MARKS,
    "RatedText.statistics": _mapping(NUMBERS),
    "Showing.systems": _list(TEXT),
    "Rating.systems": _list(TEXT),
    "Rating.marks": MARKS,
}


def public_values(row: Mapping[str, Any]) -> dict[str, Any]:
    """The settings in a campaign's record, checked, and as they are stored."""
    campaign = Campaign()
    for name, setting in all_settings().items():
        if name in row and not setting.is_private:
            setting.write(campaign, cleaner(setting.field, name)(row[name]))
    return dict(campaign.settings)


def cleaner(field: "models.Field[Any, Any]", name: str) -> Callable[[Any], Any]:
    """Make a function that turns a record's value into the field's, or raises ValidationError."""
    checks = [next(check for kind, check in BY_TYPE.items() if isinstance(field, kind))]
    if check := BY_NAME.get(name):
        checks.append(check)
    if name.endswith("language"):
        checks.append(_language)
    if field.choices:
        checks.append(dict(field.flatchoices).__contains__)

    def clean(value: Any) -> Any:
        if (value is None and field.null) or (value == "" and field.blank and field.choices):
            return value
        if not all(check(value) for check in checks):
            raise ValidationError(f"{name} cannot be {value!r}")
        try:
            value = field.to_python(value)
            field.run_validators(value)
        except ValidationError as error:
            raise ValidationError(f"{name}: {error.messages[0]}") from None
        return value

    return clean


def check_storable(row: Any) -> None:
    """Refuse NaN, half a character and NUL, which JSON's readers take and the databases do not."""
    text = json.dumps(row, ensure_ascii=False, allow_nan=False).encode()
    if not isinstance(row, dict) or b"\\u0000" in text.replace(b"\\\\", b""):
        raise ValidationError("it is not an object, or has a NUL character")
