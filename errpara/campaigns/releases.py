"""Puts the next release of a corpus in place of the last, and says first what that will cost."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from django.db import transaction

from errpara.campaigns.added_sentences import follow_corpus, holding, one_target_language
from errpara.campaigns.caps import make_room, set_draft_caps, short_of
from errpara.campaigns.estimates import Estimate, account, foreseen
from errpara.campaigns.hosted_charges import Charge, describe
from errpara.campaigns.models import Campaign, KeptFigures
from errpara.campaigns.registry import study_of
from errpara.campaigns.states import lock_campaign
from errpara.core.unseen import discard_hidden
from errpara.corpus.editions import languages_of
from errpara.corpus.filled_files import left_alone
from errpara.corpus.models import Corpus, Sentence
from errpara.corpus.places import count_ids
from errpara.corpus.reader import Reading
from errpara.corpus.released_files import borrowed, peoples_texts
from errpara.corpus.releases import Release, compare
from errpara.corpus.renewal import Renewal
from errpara.formats.corpora.spacing import is_stored_as
from evaluation.errors import UserError


class Given(NamedTuple):
    """What a release has in one target language."""

    sentences: Sequence[Sentence]
    reading: Reading | None = None  # if they came in a file


class Cost(NamedTuple):
    """What a started campaign will spend on a release."""

    campaign: Campaign
    work: Estimate
    charges: list[Charge]

    @property
    def summary(self) -> str:
        work = Estimate(self.work.seconds, self.work.rewards)
        parts = [account(work, self.campaign.currency, foreseen(work))["summary"]]
        parts += describe([each for each in self.charges if each.characters])
        return " ".join(filter(None, [*parts, short_of(self.campaign, self.work)]))


class Plan(NamedTuple):
    release: Release
    costs: list[Cost]
    notes: list[str]


def by_language(corpus: Corpus, readings: Sequence[Reading]) -> dict[str, Given]:
    """Sort what `read_release` gave."""
    named = zip(languages_of(corpus) or [""], readings, strict=True)
    return {language: Given(reading.sentences, reading) for language, reading in named}


def plan_update(*, corpus: Corpus, given: Mapping[str, Given]) -> Plan:
    """Say what `update_corpus` would do, and store nothing."""
    (sentences, reading), *_ = given.values()
    if not reading and corpus.file_parts.exists():
        raise UserError(f"{corpus} came from a file, which it gives back. Give its next version.")
    campaigns = Campaign.objects.filter(corpus__in=corpus.languages(), edition_of=None)
    for each in campaigns:
        if each.is_archive or not study_of(each).takes_languages:
            raise UserError(
                f"The campaign {each} needs {corpus} to stay as it is. "
                "Import the release as a new corpus."
            )
    release = compare(corpus, sentences, reading.file_format if reading else "")
    arriving = _arriving(release, given)
    started = campaigns.exclude(state=Campaign.State.DRAFT).order_by("pk")
    costs = [_cost(each, arriving) for each in started]
    return Plan(release, costs, list(_notes(corpus, release, given)))


def _notes(corpus: Corpus, release: Release, given: Mapping[str, Given]) -> Iterator[str]:
    if release.gone and not (release.unchanged or release.changed):
        yield "It keeps none of the sentences. If it is a wrong file, the right one restores them."
    reworded = (each for each in release.changed if not is_stored_as(each.earlier_text, each.text))
    changed = {each.text: each.key for each in reworded}
    readings = (each.reading for each in given.values() if each.reading and changed)
    translated = set().union(*(peoples_texts(corpus, each) for each in readings))
    if keys := [key for text, key in changed.items() if text in translated]:
        yield (
            f"Changed texts with a person’s translation, which stays: {count_ids(keys)}. "
            "If one is of the old text, correct it, or empty it to have it made again."
        )


def _arriving(release: Release, given: Mapping[str, Given]) -> list[Sentence]:
    """The new and changed sentences, one for each text, with references if all languages have."""
    keys, arriving = {each.key for each in (*release.new, *release.changed)}, {}
    languages = (each.sentences for each in given.values())
    for sentence, *own in zip(release.sentences, *languages, strict=True):
        if sentence.key in keys:
            references = min(each.given_references for each in own)
            arriving[sentence.text] = Sentence(text=sentence.text, references=references)
    return list(arriving.values())


def _cost(campaign: Campaign, arriving: Sequence[Sentence]) -> Cost:
    known = set(campaign.entries.values_list("sentence__text", flat=True))
    unseen = [each for each in arriving if each.text not in known]
    guide, texts = study_of(campaign).guide, frozenset(each.text for each in unseen)
    charges = [charge for each in guide.of_languages() for charge in each.charges_for(texts)]
    return Cost(campaign, guide.estimate_added(unseen), charges)


def update_corpus(*, corpus: Corpus, given: Mapping[str, Given]) -> Plan:
    """Make `given` the corpus's sentences in every language, all or nothing. Safe to repeat."""
    discard_hidden()
    with holding(corpus) as editions:
        if Corpus._base_manager.filter(edition_of=corpus, is_whole=False).exists():
            raise UserError(f"{corpus} is being given another language. Try again in a moment.")
        release, costs, _ = plan = plan_update(corpus=corpus, given=given)
        renewals = [Renewal(each, release, *_own(each, editions, given)) for each in editions]
        begun = Campaign.objects.filter(corpus__in=editions, is_prepared=True)
        translated = {each: _translated(each) for each in begun}
        with transaction.atomic():
            for renewal in renewals:
                _store(renewal)
            corpus.release += release.differs
            corpus.save(update_fields=["release"])
            KeptFigures.objects.filter(campaign__corpus__in=editions).delete()
            for cost in costs:
                make_room(cost.campaign, cost.work)
        for campaign in begun.all():  # apart, since it reads each file
            emptied = translated.get(campaign, frozenset()) - _translated(campaign)
            with transaction.atomic():
                study = study_of(lock_campaign(campaign))
                study.start_over(campaign.corpus.sentences.filter(text__in=emptied))
                study.drop_work_on_gone()
    set_draft_caps(editions)
    return plan


def _translated(campaign: Campaign) -> frozenset[str]:
    return left_alone(campaign.corpus, campaign.target_language).texts


def _own(edition: Corpus, editions: Sequence[Corpus], given: Mapping[str, Given]) -> Given:
    """Find what is given for a language. A corpus that records none takes its campaigns'."""
    if own := given.get(edition.target_language):
        return own
    (language, first), *_ = given.items()
    if edition.target_language or any(each.target_language == language for each in editions):
        reading = first.reading and borrowed(first.reading)
        return Given([Sentence() for _ in first.sentences], reading)
    edition.target_language = language if editions[1:] else ""
    return first


def _store(renewal: Renewal) -> None:
    edition, arrived, referenced = renewal.corpus, renewal.arrived, renewal.referenced
    if renewal.has_target_text:
        edition.target_language = one_target_language(edition)
    renewal.store()
    if arrived or referenced:
        follow_corpus(edition, arrived, referenced)
    for campaign in edition.campaigns.filter(is_prepared=True) if renewal.outdated else ():
        study_of(lock_campaign(campaign)).start_over(renewal.outdated)
