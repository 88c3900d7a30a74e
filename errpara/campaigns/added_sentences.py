"""Adding sentences or references to a corpus, and so to the campaigns that run on it."""

from collections.abc import Sequence
from pathlib import PurePath

from django.db import transaction
from django.db.models import Max

from errpara.campaigns.caps import set_cap
from errpara.campaigns.models import Campaign, Entry, KeptFigures
from errpara.campaigns.registry import has_settings, study_of
from errpara.campaigns.settings import TargetLanguage
from errpara.campaigns.states import reopen
from errpara.core.bulk import in_parts, save_all
from errpara.corpus.additions import Additions, find_additions, hold_corpus, is_merged
from errpara.corpus.models import Corpus, Sentence
from errpara.corpus.original_files import extend_kept_file, keep_file
from errpara.corpus.reader import Reading
from evaluation.errors import UserError


def extend_corpus(
    *, corpus: Corpus, sentences: Sequence[Sentence], reading: Reading | None = None
) -> Additions:
    """Add what the corpus lacks. Nothing is stored if anything is refused.

    A large file goes in parts, so that workers can save meanwhile. If it is cut short, adding it
    again adds the rest.
    """
    with hold_corpus(corpus.pk, wait=True):
        corpus.refresh_from_db(fields=["file_format", "file_options"])
        added, referenced = additions = find_additions(corpus, sentences, reading)
        is_returned = bool(reading and reading.document.returned)
        if is_returned or any(sentence.given_references for sentence in (*added, *referenced)):
            corpus.target_language = _one_target_language(corpus)
        for some in in_parts(referenced):
            _add(corpus, [], some)
        for some in in_parts(added):
            _add(corpus, some, [])
        if reading and _is_later_version(reading, corpus, len(added)):
            with transaction.atomic():
                keep_file(corpus, reading)
                corpus.save(update_fields=["target_language"])
                KeptFigures.objects.filter(campaign__corpus=corpus).delete()
        elif added:
            extend_kept_file(corpus, added, reading)
    drafts = corpus.campaigns.filter(state=Campaign.State.DRAFT)
    for pk in drafts.values_list("pk", flat=True):
        with transaction.atomic():
            if draft := drafts.select_for_update(no_key=True).filter(pk=pk).first():
                set_cap(draft)
    return additions


def _is_later_version(reading: Reading, corpus: Corpus, added: int) -> bool:
    """Whether this is a newer version of the whole file, which replaces the one to write back."""
    is_returned = bool(reading.document.returned) and reading.file_format == corpus.file_format
    is_named_alike = PurePath(reading.document.name).name == corpus.file_options.get("name")
    # Any other file that adds no sentence only brings references.
    if not (added or is_named_alike or is_returned):
        return False
    known, kept = len(reading.sentences) - added, int(corpus.file_options.get("sentences", 0))
    if is_merged(corpus, reading):
        return 2 * max(known, reading.document.returned) > kept
    return len(reading.sentences) == corpus.sentences.count() or (is_returned and known >= kept)


@transaction.atomic
def _add(corpus: Corpus, added: list[Sentence], referenced: list[Sentence]) -> None:
    corpus.save(update_fields=["target_language"])
    Sentence.objects.bulk_create(added, batch_size=1000)
    save_all(referenced, ["references"])
    # Prepare holds the corpus while it enrols, so it will see these in any other campaign.
    prepared = Campaign.objects.filter(corpus=corpus, is_prepared=True).order_by("pk")
    # Finish holds the campaign, so it either sees the new entries or is undone here.
    for campaign in prepared.select_for_update(no_key=True):
        if campaign.is_archive:
            raise UserError(f"{corpus} belongs to the archive {campaign}. Import a new corpus.")
        study = study_of(campaign)
        stage, last = study.first_stage(), campaign.entries.aggregate(last=Max("pk"))["last"]
        entries = (Entry(campaign=campaign, sentence=sentence, stage=stage) for sentence in added)
        Entry.objects.bulk_create(entries, batch_size=1000)
        study.link_twins(after=last or 0)
        study.references_added(referenced)
        reopen(campaign)


def _one_target_language(corpus: Corpus) -> str:
    """The language of the references. Raise UserError if campaigns on the corpus differ in it."""
    campaigns = (each for each in corpus.campaigns.all() if has_settings(each, TargetLanguage))
    targets = {corpus.target_language, *(each.target_language for each in campaigns)} - {""}
    if len(targets) > 1:
        raise UserError(
            f"{corpus} is used for {' and '.join(sorted(targets))}, and its translations can be in "
            "only one language. Import the text with them as a new corpus."
        )
    return next(iter(targets), "")
