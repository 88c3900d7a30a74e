"""Readers of the target language choose among the translations that the judge ranked highest."""

import random
from collections import Counter
from typing import Any

from django.db.models import Exists, OuterRef, Prefetch, QuerySet, Subquery

from errpara.campaigns.batches import get_batch
from errpara.campaigns.collect import Collect
from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.registry import study_of
from errpara.campaigns.steps import Bookkeeping, FillHITs
from errpara.studies.error_driven.models import ChoiceRequest
from errpara.studies.error_driven.open_work import awaits_edits, reopened
from errpara.studies.error_driven.settings import Settings
from errpara.studies.models import Paraphrase, Selection, Variant
from errpara.studies.variants.offers import OfferChanges
from hits.kinds import choose
from hits.models import Answer, Batch
from hits.offers import post_in_hits

By = Selection.By


def awaits_readers(campaign: Campaign) -> bool:
    return (
        PostChoices(campaign).due().exists()
        or _unread(campaign).filter(choice_request__item__hit__slots__gt=0).exists()
        or ShareChoices(campaign).has_work()
    )


def _unread(campaign: Campaign) -> QuerySet[Entry]:
    chosen = Selection.objects.filter(entry=OuterRef("pk"), by=By.READERS)
    return campaign.entries.filter(~Exists(chosen), stage=Entry.Stage.DONE)


def _maybe_answered(campaign: Campaign) -> QuerySet[Entry]:
    """The unread sentences, or none if no reader was ever asked. That spares each turn a scan."""
    were_asked = Batch.objects.filter(project=campaign.project_id, kind=choose.KIND.name).exists()
    return _unread(campaign) if were_asked else Entry.objects.none()


def _fair_variants() -> QuerySet[Variant]:
    """The scored variants that no reference led to, as those would give the reference away."""
    return Variant.objects.filter(stage=Variant.Stage.DONE, is_steered=False)


class PostChoices(FillHITs[Selection]):
    name = "post choosing HITs"

    def due(self) -> QuerySet[Selection]:
        selections = Selection.objects.of(self.campaign).filter(by=By.JUDGE)
        unposted = selections.filter(entry__choice_request=None).exclude(shortlist=[])
        unposted = unposted.filter(entry__twin_of=None).exclude(entry__in=reopened(self.campaign))
        wanted = unposted.order_by("entry")
        is_due = Settings.of(self.campaign).choose_workers and not awaits_edits(self.campaign)
        return wanted if is_due else wanted.none()

    @property
    def hit_size(self) -> int:
        return Settings.of(self.campaign).translations_per_hit

    def is_more_coming(self) -> bool:
        return study_of(self.campaign).entries_under_way().exists()

    def run(self, rows: list[Selection]) -> int:
        campaign, contents, rows = self.campaign, [], rows[: self._postable(len(rows))]
        originals = Variant.objects.filter(entry__in=[row.entry_id for row in rows], number=0)
        baselines = dict(originals.values_list("entry", "translation"))
        for selection in rows:
            options = [baselines[selection.entry_id], *selection.shortlist]
            random.Random(f"{campaign.seed}:{options}").shuffle(options)
            contents.append(choose.content(options=options))
        items = post_in_hits(
            batch=get_batch(campaign, choose.KIND.name, language=campaign.target_language),
            contents=contents,
            size=self.hit_size,
            slots=Settings.of(campaign).choose_workers,
            subjects=[row.entry_id for row in rows],
        )
        for hit in {item.hit for item in items}:
            entries = [item.subject for item in items if item.hit == hit]
            hit.barred_workers.add(*Paraphrase.objects.filter(entry__in=entries).accepted_authors())
        ChoiceRequest.objects.bulk_create(
            ChoiceRequest(entry_id=item.subject, item=item) for item in items
        )
        return len(rows)


class CollectChoices(Collect):
    name = "collect choices"
    kinds = [choose.KIND.name]

    def read(self, hits: list[int]) -> set[int]:
        Selection.objects.filter(entry__choice_request__item__hit__in=hits, by=By.READERS).delete()
        shared = Selection.objects.filter(entry__twin_of__choice_request__item__hit__in=hits)
        shared.filter(by=By.READERS).delete()
        Entry.objects.filter(choice_request__item__hit__in=hits).update(is_offered=False)
        return set()


class CountChoices(Bookkeeping[Entry]):
    name = "count choices"

    def due(self) -> QuerySet[Entry]:
        return (
            _maybe_answered(self.campaign)
            .filter(choice_request__item__hit__unfilled_slots=0)
            .filter(choice_request__item__hit__has_news=False)
            .filter(choice_request__item__hit__slots__gt=0)  # or nobody read it: the judge's stands
            .prefetch_related(Prefetch("variants", _fair_variants().order_by("number")))
            .order_by("pk")
        )

    def run(self, rows: list[Entry]) -> int:
        votes = {entry.pk: Counter[str | None]() for entry in rows}
        answers = Answer.objects.counted().filter(item__choice_request__entry__in=votes)
        for pk, content, value in answers.values_list(
            "item__choice_request__entry", "item__content", "value"
        ):
            votes[pk][choose.chosen(content, value)] += 1
        stale = [row for row in rows if _is_stale(row, votes[row.pk])]
        ChoiceRequest.objects.filter(entry__in=stale).delete()
        Entry.objects.filter(pk__in=[row.pk for row in rows]).update(is_offered=False)
        Selection.objects.bulk_create(
            _verdict(row, votes[row.pk]) for row in rows if row not in stale
        )
        return len(rows)


class ShareChoices(Bookkeeping[Entry]):
    """Gives a repeated sentence the variant that readers chose for the first."""

    name = "share choices"

    def due(self) -> QuerySet[Entry]:
        theirs = Selection.objects.filter(entry=OuterRef("twin_of"), by=By.READERS)
        chosen = OuterRef("chosen_text")
        return (
            _maybe_answered(self.campaign)
            .filter(twin_of__choice_request__isnull=False)
            .annotate(chosen_text=Subquery(theirs.values("variant__text")))
            .annotate(why=Subquery(theirs.values("why")))
            .filter(Exists(Variant.objects.filter(entry=OuterRef("pk"), text=chosen)))
            .order_by("pk")
        )

    def run(self, rows: list[Any]) -> int:
        for entry in rows:
            variant = entry.variants.get(text=entry.chosen_text)
            entry.selections.create(variant=variant, by=By.READERS, why=entry.why)
        return len(rows)


class OfferChoices(OfferChanges):
    """Offers changes for rating once no editor or reader can change what is delivered."""

    def finished(self) -> QuerySet[Entry]:
        may_change = awaits_edits(self.campaign) or awaits_readers(self.campaign)
        return Entry.objects.none() if may_change else super().finished()


def _is_stale(entry: Entry, votes: Counter[str | None]) -> bool:
    """Whether the readers' favourite is no longer any variant's translation."""
    made = {None, *(variant.translation for variant in entry.variants.all())}
    return bool(votes) and all(votes[text] < max(votes.values()) for text in made)


def _verdict(entry: Entry, votes: Counter[str | None]) -> Selection:
    """Select the variant with most votes. The original wins a tie, and has the undecided."""

    def support(variant: Variant) -> int:
        return votes[variant.translation] + (votes[None] if variant.is_original else 0)

    best = max(entry.variants.all(), key=support)
    why = f"{support(best)} of {votes.total()} readers chose this translation"
    why += ", or saw no better one." if best.is_original else "."
    return Selection(entry=entry, variant=best, by=By.READERS, why=why)
