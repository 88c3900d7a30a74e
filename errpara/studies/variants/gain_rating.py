"""Turns what a campaign changed into a blind comparison with the original translations."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import groupby
from operator import attrgetter

from django.contrib.auth.models import User

from errpara.campaigns.follow_ups import DELIVERED, ORIGINAL, follow_up
from errpara.campaigns.lifecycle import enrol_sentences
from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import has_settings
from errpara.corpus.contexts import running_text
from errpara.corpus.models import MAX_DOCUMENT_CHARACTERS, Sentence
from errpara.studies.models.paraphrases import SHARING
from errpara.studies.variants.delivery import final_selections
from errpara.studies.variants.settings import TranslationSettings
from evaluation.errors import UserError
from hits.carried_workers import carry_over

# How many sentences raters can read on each side of a change.
REACH_IN_A_DOCUMENT, REACH_IN_PLAIN_TEXT = 50, 2

Outputs = dict[str, str]


def rate_gain(*, campaign: Campaign, owner: User | None = None) -> Campaign:
    """Draft a campaign whose raters score both translations of each changed sentence."""
    if not has_settings(campaign, TranslationSettings):
        raise UserError(f"The preset {campaign.preset} makes no translations, so it has no gain.")
    if not campaign.has_finished:
        raise UserError(f"{campaign.main} has not finished, so its translations may still change.")
    if not (changes := changes_of(campaign)):
        into = f" into {campaign.target_language}" * campaign.has_languages
        raise UserError(f"{campaign.main} changed no translation{into}. There is no gain to rate.")
    return follow_up(
        campaign=campaign,
        name=f"{campaign.name}-gain",
        description=f"The sentences whose translation {campaign} changed, before and after.",
        sentences=list(_in_context(campaign, changes)),
        preset="systems",
        settings={"protocol": "da", "outputs_at_once": 2, "systems": f"{ORIGINAL},{DELIVERED}"},
        owner=owner,
        furnish=partial(_keep_authors_out, campaign),
    )


def _keep_authors_out(campaign: Campaign, gain: Campaign) -> None:
    """Carry the campaign's people over, unless `gain` is a viewer's, who may not know them."""
    if not gain.project.lead_id:
        return
    enrol_sentences(gain)
    rated = dict(gain.entries.exclude(sentence__outputs={}).values_list("sentence__key", "pk"))
    entries = campaign.entries.filter(sentence__key__in=list(rated))
    subjects = {
        rated[key]: source or first or own
        for key, own, first, source in entries.values_list("sentence__key", "pk", *SHARING)
    }
    carry_over(earlier=campaign.project, project=gain.project, subjects=subjects)


def changes_of(campaign: Campaign) -> dict[str, Outputs]:
    """Both translations of each changed sentence, by its id. A repeat of a change is left out."""
    changed = final_selections(campaign).filter(variant__number__gt=0).order_by("entry")
    fields = ["entry__sentence__key", "entry__sentence__text", "original_translation"]
    first: dict[tuple[str, str, str], str] = {}
    for key, text, before, after in changed.values_list(*fields, "translation"):
        if before != after:
            first.setdefault((text, before, after), key)
    return {key: {ORIGINAL: before, DELIVERED: after} for (_, before, after), key in first.items()}


def _in_context(campaign: Campaign, changes: Mapping[str, Outputs]) -> Iterator[Sentence]:
    """Copy the changed sentences and the text around them, which has no outputs to rate."""
    sentences = list(campaign.corpus.sentences.all())
    changed_texts = {each.text for each in sentences if each.key in changes}
    in_text = set(running_text(campaign.corpus.sentences.all()).values_list("pk", flat=True))
    first_translations = dict(campaign.entries.values_list("sentence", "translation"))
    times_named = Counter[str]()
    for stretch in _stretches(sentences, changes, in_text):
        name = stretch[0].document or f"From sentence {stretch[0].key}" * (len(stretch) > 1)
        times_named[name] += 1
        if name and times_named[name] > 1:  # or its parts would be read as one text
            name = f"{name[: MAX_DOCUMENT_CHARACTERS - 20]}, part {times_named[name]}"
        for each in stretch:
            copy = Sentence(key=each.key, text=each.text, context=each.context, document=name)
            if outputs := changes.get(each.key):
                copy.outputs, copy.references = outputs, each.references
            elif each.text not in changed_texts:  # a repeat would give the original away
                copy.supplied_translation = first_translations.get(each.pk, "")
            yield copy


def _stretches(
    sentences: list[Sentence], changes: Mapping[str, Outputs], in_text: set[int]
) -> Iterator[list[Sentence]]:
    """Find the unbroken runs of one document that are within reach of a change.

    A changed message that is no part of a running text stands alone.
    """
    for name, run in groupby(sentences, attrgetter("document")):
        document = list(run)
        reach = REACH_IN_A_DOCUMENT if name else REACH_IN_PLAIN_TEXT
        near: set[int] = set()
        for place, sentence in enumerate(document):
            if sentence.key in changes and sentence.pk in in_text:
                near.update(range(place - reach, place + reach + 1))
        for is_near, places in groupby(range(len(document)), near.__contains__):
            stretch = [document[place] for place in places]
            yield from [stretch] if is_near else ([each] for each in stretch if each.key in changes)
