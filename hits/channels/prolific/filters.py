"""Who Prolific shows a study to."""

import difflib
import logging
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from evaluation.text.language_names import language_name
from evaluation.text.tokens import primary_language
from hits.channels.prolific.client import Reply, call
from hits.errors import Busy, Refusal
from hits.fit import shut_out
from hits.models import Batch, Listing
from hits.screening import parse_filters

logger = logging.getLogger(__name__)

FLUENT, FIRST = "fluent-languages", "first-language"
LANGUAGE_FILTERS = {FLUENT, FIRST, "primary-language"}

# Where Prolific's name for a language is not the usual one.
OWN_NAMES = {
    "bangla": "bengali",
    "filipino": "tagalog-filipino",
    "hakka chinese": "hakka",
    "lao": "laotian",
    "mandarin chinese": "mandarin",
    "northern kurdish": "kurdish",
    "northern sami": "lappish",
    "norwegian bokmål": "norwegian",
    "norwegian nynorsk": "norwegian",
    "persian": "farsi",
    "scottish gaelic": "gaelic",
}

_RANGE = re.compile(r"(\d{1,9})\s*(?:\.\.|-|–|to)\s*(\d{1,9})")


def catalogue(*, is_awaited: bool = False) -> dict[str, Reply]:
    """Fetch Prolific's filters by id, since only it knows the numbers of their choices."""
    filters = call("GET", "filters/", is_awaited=is_awaited)["results"]
    return {each["filter_id"]: each for each in filters}


def filters_for(batch: Batch, known: dict[str, Reply]) -> list[Reply]:
    wanted = parse_filters(batch.project.prolific_filters)
    texts = (wanted[name] for name in LANGUAGE_FILTERS & wanted.keys())
    named = {_label(value) for text in texts for value in _values(text)}
    listed = {_label(label) for label in known[FLUENT]["choices"].values()}
    # Two choices in one filter would mean either, so each language has a filter of its own.
    free = [name for name in (FLUENT, FIRST) if name not in wanted]
    for language in _languages(batch):
        if named and (_label(language) in named or _label(language) not in listed):
            continue
        if not free:
            raise Refusal(
                f"The {batch.title} HITs need {language}. Leave {FLUENT} out of the prescreeners."
            )
        wanted[free.pop(0)] = language
    return [_filter(known[_one_of(name, known, "filter")], text) for name, text in wanted.items()]


@contextmanager
def _unless_refused() -> Iterator[None]:
    """Log a refusal and go on. A study needs no blocklist, since arrivals are checked as well."""
    try:
        yield
    except Busy:
        raise
    except Refusal as refusal:
        logger.warning("A study’s blocklist could not be set. %s", refusal)


def new_blocklist(listing: Listing, workspace: str) -> list[Reply]:
    """Make the filter that hides a study from a group, whose members can change later."""
    if not listing.blocklist_id:
        group = {"name": f"errpara {listing.token}", "workspace_id": workspace}
        with _unless_refused():
            listing.blocklist_id = call("POST", "participant-groups/", json=group)["id"]
            listing.save(update_fields=["blocklist_id"])
    rule = {"filter_id": "participant_group_blocklist", "selected_values": [listing.blocklist_id]}
    return [rule] if listing.blocklist_id else []


@_unless_refused()
def update_blocklist(listing: Listing) -> None:
    """Hide the study from those who would come to it for nothing, and show it to the rest."""
    on_offer = listing.allotments.filter(open_slots__gt=0)
    if not (listing.blocklist_id and on_offer.exists()):
        return
    path = f"participant-groups/{listing.blocklist_id}/participants/"
    there = {row["participant_id"] for row in call("GET", path)["results"]}
    wanted = {worker.external_id for worker, is_out in shut_out(listing, on_offer) if is_out}
    for method, ids in (("POST", wanted - there), ("DELETE", there - wanted)):
        if ids:
            call(method, path, json={"participant_ids": sorted(ids)})


def _languages(batch: Batch) -> list[str]:
    codes = [primary_language(code) for code in (batch.source_language, batch.language) if code]
    codes.sort(key=lambda code: code != "en")  # most participants know English as a second language
    return [language_name(code) for code in codes]


def _filter(known: Reply, text: str) -> Reply:
    name = known["filter_id"]
    if known["type"] == "range":
        if not (ends := _RANGE.fullmatch(text)):
            raise Refusal(f"Among the prescreeners, give {name} a range such as 95..100.")
        return {"filter_id": name, "selected_range": {"lower": int(ends[1]), "upper": int(ends[2])}}
    values = _values(text)
    if known.get("data_type", "ChoiceID") == "ChoiceID":  # the others take ids as they are
        keys = {_label(label): key for key, label in known["choices"].items()}
        values = [keys[_one_of(_label(value), keys, f"choice of {name}")] for value in values]
    return {"filter_id": name, "selected_values": values}


def _values(text: str) -> list[str]:
    return list(filter(None, map(str.strip, text.split(";"))))


def _label(choice: str) -> str:
    return OWN_NAMES.get(choice.casefold(), choice.casefold())


def _one_of(name: str, known: Collection[str], kind: str) -> str:
    if name in known:
        return name
    close = difflib.get_close_matches(name, known, n=3)
    hint = f" Close to it: {', '.join(close)}." if close else ""
    raise Refusal(f"Prolific has no {kind} named '{name}'.{hint} Correct the prescreeners.")
