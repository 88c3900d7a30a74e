"""Better translations on request. The work is a campaign's, since it needs the models."""

import secrets
from collections.abc import Iterable, Sequence

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, Exists, F, FilteredRelation, OuterRef, Q, QuerySet, Subquery

from errpara.campaigns.lifecycle import create_campaign, start_campaign
from errpara.campaigns.models import Campaign, Selection, Variant
from errpara.campaigns.models.results import EntryRows
from errpara.corpus.importing import import_corpus
from errpara.corpus.models import Corpus
from errpara.corpus.reading import read_rows
from errpara.files.tables import json_line


def corpus_of(*, texts: Sequence[str], source_language: str, owner: User | None = None) -> Corpus:
    return import_corpus(
        name=_new_name("text"),
        sentences=read_rows([{"text": text} for text in texts]),
        source_language=source_language,
        owner=owner,
    )


@transaction.atomic
def start_improving(
    *,
    corpus: Corpus,
    target_language: str = "",
    engine: str = "",
    memory: Iterable[tuple[str, str]] = (),
    owner: User | None = None,
) -> Campaign:
    campaign = Campaign(
        name=_new_name("improve"),
        corpus=corpus,
        preset=Campaign.Preset.IMPROVE,
        target_language=target_language,
        engine=engine,
        memory="".join(json_line({"text": text, "rewrite": new}) for text, new in memory),
    )
    start_campaign(campaign=create_campaign(campaign=campaign, owner=owner))
    return campaign


def final_selections(campaign: Campaign) -> QuerySet[Selection]:
    """For each sentence, people's choice if they made one, and else the selector's."""
    original = Variant.objects.filter(entry=OuterRef("entry"), number=0)
    return (
        _final(campaign)
        .with_sentences()
        .select_related("variant")
        .annotate(original_translation=Subquery(original.values("translation")))
    )


def count_selections(campaign: Campaign) -> tuple[int, int]:
    """How many final selections there are, and how many of them change their sentence."""
    original = FilteredRelation("entry__variants", condition=Q(entry__variants__number=0))
    counts = (
        _final(campaign)
        .alias(original=original)
        .aggregate(total=Count("*"), kept=Count("pk", filter=Q(variant=F("original__pk"))))
    )
    return counts["total"], counts["total"] - counts["kept"]


def _final(campaign: Campaign) -> EntryRows[Selection]:
    by_people = Selection.objects.filter(entry=OuterRef("entry"), by=Selection.By.PEOPLE)
    return Selection.objects.of(campaign).filter(~Exists(by_people.exclude(pk=OuterRef("pk"))))


def _new_name(kind: str) -> str:
    return f"{kind}-{secrets.token_hex(4)}"
