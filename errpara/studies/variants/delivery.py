"""The one variant of each sentence that a campaign delivers.

It is the researcher's choice, or else the readers', or else the judge's. Every export, page and
figure that speaks of the result asks here.
"""

import shlex
from typing import NamedTuple

from django.db import transaction
from django.db.models import (
    Case,
    Count,
    Exists,
    F,
    FilteredRelation,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    When,
)

from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.models.entries import EntryRows
from errpara.campaigns.registry import has_settings, study_of
from errpara.campaigns.states import forget_figures, lock_campaign, reopen
from errpara.corpus.filled_files import left_alone
from errpara.formats.corpora.spacing import as_stored, one_line
from errpara.formats.lines import MAX_SEGMENT_CHARACTERS, excess_length
from errpara.studies.models import Selection, Variant
from errpara.studies.models.variants import TranslationStage
from errpara.studies.rating.sliders.settings import RatingSettings
from errpara.studies.variants.settings import TranslationSettings
from evaluation.errors import UserError
from evaluation.spans.variants import cut
from evaluation.text.parts import broken_shape, shaped_like
from evaluation.text.protected import broken_piece

By = Selection.By

OVERRULED = "A researcher chose it."
VARIANTS_NAMED = 10
WITH_RESULT = [TranslationStage.SCORE, Entry.Stage.DONE]


class Counts(NamedTuple):
    chosen: int
    changed: int
    overruled: int


def delivered(field: str | Case, *, entry: str = "pk") -> Subquery:
    """A field of the final selection, for an outer query in which `entry` leads to the entry."""
    rank = Case(*(When(by=by, then=number) for number, by in enumerate(By)))
    own = Selection.objects.filter(entry=OuterRef(entry)).order_by(rank.desc())
    return Subquery(own.values_list(field)[:1])


def as_delivered(variant: str = "") -> Case:
    """A variant's translation. An unchanged sentence keeps the one that it came with, if any."""
    is_kept = Q(**{f"{variant}number": 0, f"{variant}entry__is_supplied": True})
    return Case(When(is_kept, then=f"{variant}entry__translation"), default=f"{variant}translation")


def final_selections(campaign: Campaign, *, with_gone: bool = False) -> QuerySet[Selection]:
    """The delivered selections, each with its `translation` and `original_translation`."""
    original = Variant.objects.filter(entry=OuterRef("entry"), number=0).values(
        output=as_delivered()
    )
    return (
        _final(campaign, with_gone=with_gone)
        .with_sentences()
        .select_related("variant")
        .annotate(translation=as_delivered("variant__"), original_translation=Subquery(original))
    )


def delivered_translation(entry: Entry) -> str:
    final = Entry.objects.filter(pk=entry.pk).values_list(delivered(as_delivered("variant__")))
    return str(final.get()[0])


def count_selections(campaign: Campaign) -> Counts:
    original = FilteredRelation("entry__variants", condition=Q(entry__variants__number=0))
    counts = (
        _final(campaign)
        .alias(original=original)
        .aggregate(
            total=Count("*"),
            kept=Count("pk", filter=Q(variant=F("original__pk"))),
            overruled=Count("pk", filter=Q(by=By.RESEARCHER)),
        )
    )
    return Counts(counts["total"], counts["total"] - counts["kept"], counts["overruled"])


def only_suggested(campaign: Campaign) -> set[str]:
    """The ids of the changed sentences whose place in the file is a person's, or is gone."""
    changed = _final(campaign).filter(variant__number__gt=0)
    if not changed.exists():
        return set()
    kept = left_alone(campaign.corpus, campaign.target_language).kept
    rows = changed.values_list("entry__sentence__key", "variant__translation") if kept else []
    return {key for key, new in rows if key in kept and one_line(kept[key]) != one_line(new)}


def suggestion_notice(count: int) -> list[str]:
    notice = (
        f"Changes whose place in the file is taken or gone: {count:,}. Each is there as a note "
        "that begins 'errpara suggests', and any translation by a person stays."
    )
    return [notice] if count else []


def _final(campaign: Campaign, *, with_gone: bool = False) -> EntryRows[Selection]:
    others = Selection.objects.filter(entry=OuterRef("entry")).exclude(pk=OuterRef("pk"))
    is_overruled = Exists(others.filter(by__in=[By.READERS, By.RESEARCHER]))
    selections = Selection.objects.of(campaign).filter(Q(by=By.RESEARCHER) | ~is_overruled)
    return selections if with_gone else selections.filter(entry__sentence__is_gone=False)


def check_deliverable(campaign: Campaign) -> None:
    if not has_settings(campaign, TranslationSettings):
        raise UserError(f"The preset {campaign.preset} makes no translations. Export its tables.")
    if not campaign.has_translated():
        into = f" into {campaign.target_language}" * campaign.has_languages
        raise UserError(f"{campaign.main} has translated nothing{into} yet. Run it first.")


def unjudged(campaign: Campaign) -> QuerySet[Entry]:
    """Finished sentences for which nothing was chosen. Only an earlier release left any."""
    if campaign.is_archive or not has_settings(campaign, TranslationSettings):
        return Entry.objects.none()
    return campaign.entries.filter(stage=Entry.Stage.DONE, selections=None)


def delivery_notices(campaign: Campaign) -> list[str]:
    """List what whoever takes the delivered lines must know about them."""
    notices = []
    if failed := campaign.failed_entries().count():
        notices.append(
            f"Sentences that failed: {failed:,}. Each has its first translation, "
            "or none if that is unusable or breaks a placeholder."
        )
    if waiting := study_of(campaign).entries_under_way().filter(selections=None).count():
        notices.append(
            f"Sentences still under way: {waiting:,}. Each has its first translation, "
            "if it has one yet."
        )
    if redone := study_of(campaign).provisional_entries().filter(sentence__is_gone=False).count():
        notices.append(f"Sentences that may still change, as people work on them: {redone:,}.")
    if outdated := campaign.outdated_entries().count():
        notices.append(
            f"Sentences whose result is from before your last change: {outdated:,}. "
            "They follow it once the campaign has run."
        )
    if kept := _final(campaign).filter(entry__is_supplied=True, variant__number=0).count():
        notices.append(f"Translations that came with the corpus, and stay: {kept:,}.")
    if unjudged(campaign).exists():
        notices.append(
            "The judge has not seen this campaign’s paraphrases. "
            f"To have it choose, run `errpara campaign run {shlex.quote(campaign.main.name)}`."
        )
    if campaign.has_simulated_workers():
        notices.append("Simulated workers had a hand in this campaign.")
    return notices


@transaction.atomic
def overrule(*, entry: Entry, text: str | None) -> None:
    """Deliver the variant with this text, for the entry and its repeats. None undoes that."""
    campaign = lock_campaign(entry.campaign)
    if not entry.selections.exists():
        raise UserError(f"No variant has been chosen for {entry} yet. Wait until one has.")
    if not _overrule(entry, text):
        some = "".join(f"\n{each.text}" for each in _usable(entry)[:VARIANTS_NAMED])
        raise UserError(
            f"{entry} has no translated variant with this text. Copy one exactly:{some}"
        )
    for twin in entry.twins.filter(stage__in=WITH_RESULT):
        _overrule(twin, text)
    forget_figures(campaign)
    if RatingSettings.of(campaign).rating_scales:
        reopen(campaign)


@transaction.atomic
def try_rewrite(*, entry: Entry, text: str) -> None:
    """Add a researcher's own rewrite as a variant, to be translated. `overrule` delivers it."""
    campaign, original = lock_campaign(entry.campaign), entry.sentence.text
    entry.refresh_from_db(fields=["stage"])
    if entry.stage not in WITH_RESULT:
        raise UserError(f"No variant has been chosen for {entry} yet. Wait until one has.")
    if not (text := shaped_like(original, as_stored(text))) or excess_length(text):
        raise UserError(f"Give the whole sentence, in up to {MAX_SEGMENT_CHARACTERS:,} characters.")
    if fault := broken_shape(original, text):
        raise UserError(f"This {fault}. Keep the line breaks and tabs as they are.")
    if fault := broken_piece(original, text, TranslationSettings.of(campaign).terms()):
        raise UserError(f"This {fault}. Placeholders, tags and terms must stay as they are.")
    if entry.variants.filter(text=text).exists():
        raise UserError("That is among the variants already. Change some words.")
    for each in [entry, *entry.twins.filter(stage__in=WITH_RESULT)]:
        fields = {"number": each.variants.count(), "replacements": cut(original, text)}
        each.variants.get_or_create(text=text, defaults={"is_extra": True, **fields})
        each.stage = TranslationStage.SCORE
        each.save(update_fields=["stage"])
    reopen(campaign)


def _usable(entry: Entry) -> QuerySet[Variant]:
    stages = [Variant.Stage.SCORE, Variant.Stage.DONE]
    return entry.variants.filter(stage__in=stages).order_by("number")


def _overrule(entry: Entry, text: str | None) -> bool:
    variant = next((each for each in _usable(entry) if each.text == text), None)
    if text is not None and not variant:
        return False
    entry.selections.filter(by=By.RESEARCHER).delete()
    if variant:
        entry.selections.create(variant=variant, by=By.RESEARCHER, why=OVERRULED)
    entry.overruled_to, entry.is_offered = variant and variant.replacements, False
    entry.save(update_fields=["overruled_to", "is_offered"])
    return True
