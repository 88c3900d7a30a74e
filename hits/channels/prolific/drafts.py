"""Makes a listing's draft study on Prolific, with its text, pay, filters and codes."""

import math
from collections.abc import Iterator
from functools import partial

from django.urls import reverse
from django.utils.html import escape

from hits.channels.prolific.client import Reply, call, workspace_for
from hits.channels.prolific.filters import catalogue, filters_for, new_blocklist
from hits.errors import Busy, Refusal
from hits.kinds import KINDS
from hits.models import Listing

ARRIVAL = "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
SCREEN_OUT = "FIXED_SCREEN_OUT_PAYMENT"


def create_study(listing: Listing, *, places: int) -> Reply:
    """Make the draft study, without screen-outs if need be. Only some workspaces have them."""
    draft, post = _draft(listing, places), partial(call, "POST", "studies/", repeatable=False)
    try:
        return post(json=draft)
    except Refusal as refusal:
        if isinstance(refusal, Busy) or not listing.screen_out_code:
            raise
    return post(json=draft | {"completion_codes": draft["completion_codes"][:1]})


def internal_name(listing: Listing) -> str:
    return f"errpara {listing.token}"


def _draft(listing: Listing, places: int) -> Reply:
    kind, minutes = KINDS[listing.batch.kind], listing.expected_minutes
    least_allowed = math.ceil(2 + 2 * minutes + 2 * math.sqrt(minutes))
    language = listing.batch.needs
    workspace, known = workspace_for(listing.batch.project), catalogue()
    return {
        "project": workspace.project_id,
        "filters": filters_for(listing.batch, known) + new_blocklist(listing, workspace.id),
        "name": f"{kind.title} ({language})",
        "internal_name": internal_name(listing),
        "description": escape(f"{kind.summary} You need fluent {language}."),
        "external_study_url": listing.site_url
        + reverse("hits:prolific", args=[listing.token])
        + ARRIVAL,
        "prolific_id_option": "url_parameters",
        "reward": int(listing.reward * 100),
        "estimated_completion_time": minutes,
        "maximum_allowed_time": max(listing.minutes, least_allowed),
        "total_available_places": places,
        "completion_codes": list(_codes(listing)),
        "submissions_config": {
            "max_submissions_per_participant": listing.batch.hits_per_worker or -1
        },
    }


def _codes(listing: Listing) -> Iterator[Reply]:
    review = {"action": "MANUALLY_REVIEW"}
    yield {"code": listing.completion_code, "code_type": "COMPLETED", "actions": [review]}
    if listing.screen_out_code:
        pay = {
            "action": SCREEN_OUT,
            "fixed_screen_out_reward": int(listing.screen_out_reward * 100),
            "slots": listing.open_screen_outs,
        }
        yield {"code": listing.screen_out_code, "code_type": "FIXED_SCREENOUT", "actions": [pay]}
