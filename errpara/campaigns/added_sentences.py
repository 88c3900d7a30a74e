"""Adding sentences or references to a corpus, and so to the campaigns that run on it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple

from django.db import transaction
from django.db.models import Max

from errpara.campaigns.caps import set_draft_caps
from errpara.campaigns.models import Campaign, Entry, KeptFigures
from errpara.campaigns.registry import has_settings, study_of
from errpara.campaigns.settings import TargetLanguage
from errpara.campaigns.states import reopen
from errpara.core import bulk
from errpara.core.bulk import in_parts, save_all
from errpara.core.unseen import unseen
from errpara.corpus.additions import Additions, find_additions, hold_corpus, is_merged
from errpara.corpus.catalogues import blank, completed
from errpara.corpus.editions import edition_for, find_edition
from errpara.corpus.models import OF_THE_SOURCE, Corpus, Sentence
from errpara.corpus.original_files import extend_kept_file, keep_file, open_kept_file
from errpara.corpus.places import comparable
from errpara.corpus.reader import Reading
from errpara.formats.corpora import CATALOGUES, FORMATS, KEYED
from evaluation.errors import UserError


class _Part(NamedTuple):
    """What one language of a corpus is given."""

    corpus: Corpus
    additions: Additions
    reading: Reading | None


def extend_corpus(
    *, corpus: Corpus, sentences: Sequence[Sentence], reading: Reading | None = None
) -> Additions:
    """Add what the corpus lacks. Its other languages get the sentences, with no translations."""
    gained = _extend(corpus, {corpus: (sentences, reading)})
    return gained[corpus.target_language]


def extend_languages(*, corpus: Corpus, readings: Sequence[Reading]) -> dict[str, Additions]:
    """Add what `read_additions` gave, and any language that is new. Say what each one gained."""
    main, given = corpus.main, {}
    if not main.target_language and (named := readings[0].document.target_language):
        is_free = not find_edition(main, named) and one_target_language(main) in ("", named)
        main.target_language = named if is_free else ""
    with unseen():
        for reading in readings:
            edition = main
            if language := reading.document.target_language and reading.target_language:
                edition = edition_for(main, language, translated_by=reading)
            given[edition] = reading.sentences, reading
        if not all(each.is_whole for each in given):  # a refusal must leave no new language behind
            for edition, (sentences, reading) in given.items():
                _own_part(edition, sentences, reading)
    return _extend(main, given)


def _extend(
    corpus: Corpus, given: Mapping[Corpus, tuple[Sequence[Sentence], Reading | None]]
) -> dict[str, Additions]:
    """Nothing is stored if anything is refused, and every language has the same sentences.

    A large file goes in parts, so that workers can save meanwhile. If it is cut short, adding it
    again adds the rest.
    """
    with holding(corpus) as editions:
        own = [_own_part(each, *given[each]) for each in editions if each in given]
        by_corpus = {part.corpus: part for part in own}
        parts = [by_corpus.get(each) or _borrowed_part(each, own[0]) for each in editions]
        for part in parts:
            for some in in_parts(part.additions.referenced):
                _add(part.corpus, [], some)
        rows = zip(*(part.additions.sentences for part in parts), strict=True)
        for several in in_parts(rows, max(bulk.ROWS_AT_ONCE // len(parts), 1)):
            with transaction.atomic():
                for edition, added in zip(editions, zip(*several, strict=True), strict=True):
                    _add(edition, list(added), [])
        for part in parts:
            _keep(part, is_shared=len(parts) > 1 or "path" in part.corpus.file_options)
    set_draft_caps(editions)
    return {part.corpus.target_language: part.additions for part in parts}


@contextmanager
def holding(corpus: Corpus) -> Iterator[list[Corpus]]:
    """Keep others from changing the corpus, and yield it in each language as it then stands."""
    with ExitStack() as locks:
        locks.enter_context(hold_corpus(corpus.main.pk, wait=True))
        editions = [corpus if each == corpus else each for each in corpus.languages()]
        for edition in editions:
            if edition.edition_of_id:
                locks.enter_context(hold_corpus(edition.pk, wait=True))
                edition.edition_of = editions[0]
                _catch_up(edition)
            edition.refresh_from_db(fields=["file_format", "file_options", "release"])
        yield editions


def _own_part(corpus: Corpus, sentences: Sequence[Sentence], reading: Reading | None) -> _Part:
    added, referenced = additions = find_additions(corpus, sentences, reading)
    is_returned = bool(reading and reading.document.returned)
    if is_returned or any(sentence.given_references for sentence in (*added, *referenced)):
        corpus.target_language = one_target_language(corpus)
    return _Part(corpus, additions, reading)


def _borrowed_part(corpus: Corpus, other: _Part) -> _Part:
    """Another language's new sentences, and its catalogue, with none of its translations."""
    added, reading = _untranslated(other.additions.sentences, corpus), other.reading
    if added and reading and reading.file_format in KEYED:
        document = replace(
            reading.document, target_language=corpus.target_language, translated=None
        )
        return _Part(
            corpus, Additions(added, []), reading._replace(document=document, is_borrowed=True)
        )
    if not (added and reading and FORMATS[reading.file_format].blank):
        return _Part(corpus, Additions(added, []), None)
    texts = {comparable(each.text) for each in added}
    document = blank(
        reading.document,
        reading.file_format,
        corpus.target_language,
        lambda text: comparable(text) in texts,
    )
    return _Part(
        corpus, Additions(added, []), reading._replace(document=document, is_borrowed=True)
    )


def _untranslated(sentences: Iterable[Sentence], corpus: Corpus) -> list[Sentence]:
    fields = ({name: getattr(each, name) for name in OF_THE_SOURCE} for each in sentences)
    return [Sentence(corpus=corpus, **each) for each in fields]


def _catch_up(edition: Corpus) -> None:
    """Give it the sentences that were added while it was being made, and so was hidden."""
    missed = edition.main.sentences.all()[edition.sentences.count() :]
    for some in in_parts(_untranslated(missed, edition)):
        _add(edition, some, [])
        extend_kept_file(edition, some, None)


def _keep(part: _Part, *, is_shared: bool) -> None:
    """Bring the kept file up to date. A catalogue that takes its place gains what it lacks."""
    corpus, (added, _), reading = part
    is_later = _is_later_in_language if is_shared else _is_later_version
    if reading and is_later(reading, corpus, len(added)):
        if is_shared and _is_catalogue_of(corpus, reading) and not reading.has_template:
            with (kept := open_kept_file(corpus, corpus.target_language)).stream:
                document = completed(reading.document, kept, corpus.file_format)
            reading = reading._replace(document=document, paths={})
        with transaction.atomic():
            keep_file(corpus, reading)
            corpus.save(update_fields=["target_language"])
            KeptFigures.objects.filter(campaign__corpus=corpus).delete()
    elif added or (reading and reading.file_format in KEYED):
        extend_kept_file(corpus, added, reading)


def _is_catalogue_of(corpus: Corpus, reading: Reading) -> bool:
    is_alike = reading.file_format == corpus.file_format and corpus.file_parts.exists()
    return is_alike and bool(FORMATS[reading.file_format].blank)


def _is_later_in_language(reading: Reading, corpus: Corpus, added: int) -> bool:
    """As `_is_later_version`, but a file with nothing of the language replaces none that has."""
    if reading.is_borrowed and (corpus.file_format in CATALOGUES or corpus.has_target_text()):
        return False
    count = corpus.sentences.count()
    if _is_catalogue_of(corpus, reading):
        is_most = 2 * (len(reading.sentences) - added) > count - added
        has_all_translated = reading.sentences.referenced_count >= corpus.count_referenced()
        return reading.has_template or is_most or has_all_translated
    is_whole = reading.file_format == corpus.file_format and len(reading.sentences) == count
    had_none = bool(corpus.file_options.get("is_borrowed"))
    return (had_none and is_whole) or _is_later_version(reading, corpus, added)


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
    last = corpus.sentences.values_list("place", flat=True).last()
    for sentence in added:
        sentence.place = last or 0
    Sentence.objects.bulk_create(added, batch_size=1000)
    save_all(referenced, ["references"])
    follow_corpus(corpus, added, referenced)


def follow_corpus(corpus: Corpus, added: list[Sentence], referenced: list[Sentence]) -> None:
    """Give its campaigns these stored sentences and references. The caller holds the corpus."""
    # Finish holds the campaign, so it either sees the new entries or is undone here. All languages
    # are locked, as a main campaign must be before its editions.
    campaigns = Campaign.objects.filter(corpus__in=corpus.languages()).order_by("pk")
    for campaign in campaigns.select_for_update(no_key=True):
        # Prepare holds the corpus while it enrols, so it will see these in any other campaign.
        # A main campaign whose engine never loaded has entries too, for its editions.
        if campaign.corpus_id != corpus.pk or not (
            campaign.is_prepared or campaign.entries.exists()
        ):
            continue
        if campaign.is_archive:
            raise UserError(f"{corpus} belongs to the archive {campaign}. Import a new corpus.")
        study = study_of(campaign)
        stage, last = study.first_stage(), campaign.entries.aggregate(last=Max("pk"))["last"]
        entries = (Entry(campaign=campaign, sentence=sentence, stage=stage) for sentence in added)
        Entry.objects.bulk_create(entries, batch_size=1000, ignore_conflicts=True)
        study.link_twins(after=last or 0)
        study.references_added(referenced)
        reopen(campaign)


def one_target_language(corpus: Corpus) -> str:
    """The language of the references. Raise UserError if campaigns on the corpus differ in it."""
    campaigns = (each for each in corpus.campaigns.all() if has_settings(each, TargetLanguage))
    targets = {corpus.target_language, *(each.target_language for each in campaigns)} - {""}
    if len(targets) > 1:
        raise UserError(
            f"{corpus} is used for {' and '.join(sorted(targets))}, and its translations can be in "
            "only one language. Import the text with them as a new corpus."
        )
    return next(iter(targets), "")
