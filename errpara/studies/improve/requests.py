"""Improves texts on request. A campaign does the work, since the web process has no models."""

from collections.abc import Iterable, Sequence

from django.contrib.auth.models import User

from errpara.campaigns.configuration import draft_campaign
from errpara.campaigns.lifecycle import create_campaign, start_campaign
from errpara.campaigns.models import Campaign
from errpara.campaigns.names import name_after
from errpara.core.unseen import unseen
from errpara.corpus.models import Corpus, Sentence
from errpara.corpus.storage import import_corpus
from errpara.formats.row_export import json_line
from errpara.studies.improve.settings import PRESET


def corpus_of(
    *, sentences: Sequence[Sentence], source_language: str, owner: User | None = None
) -> Corpus:
    return import_corpus(
        name=name_after(sentences[0].text),
        sentences=sentences,
        source_language=source_language,
        owner=owner,
    )


@unseen()
def start_improving(
    *,
    corpus: Corpus,
    target_language: str = "",
    engine: str = "",
    memory: Iterable[tuple[str, str]] = (),
    owner: User | None = None,
) -> Campaign:
    campaign = draft_campaign(
        name=name_after(corpus.name, "improved"),
        corpus=corpus,
        preset=PRESET,
        target_language=target_language,
        engine=engine,
        memory="".join(json_line({"text": text, "rewrite": new}) for text, new in memory),
    )
    start_campaign(campaign=create_campaign(campaign=campaign, owner=owner))
    return campaign
