"""Makes the campaigns that the benchmarks run."""

import json
from collections.abc import Sequence
from typing import Any

from errpara.campaigns.configuration import draft_campaign
from errpara.campaigns.lifecycle import create_campaign
from errpara.campaigns.models import Campaign
from errpara.corpus.models import Sentence
from errpara.corpus.storage import import_corpus


def new_campaign(
    name: str, sentences: Sequence[Sentence], target: str, **settings: Any
) -> Campaign:
    """Import English sentences, and create a campaign on them that has not started."""
    corpus = import_corpus(
        name=name, sentences=sentences, source_language="en", target_language=target
    )
    return create_campaign(campaign=draft_campaign(name=name, corpus=corpus, **settings))


def read_settings(given: Sequence[str]) -> dict[str, Any]:
    """Read a campaign's settings from arguments of the form NAME=JSON."""
    return {name: json.loads(value) for name, value in (each.split("=", 1) for each in given)}
