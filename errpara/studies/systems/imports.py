"""Ratings that were collected elsewhere, into a campaign or as a new one."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from errpara.campaigns import lifecycle
from errpara.campaigns.configuration import draft_campaign
from errpara.campaigns.models import Campaign
from errpara.campaigns.states import lock_campaign
from errpara.core.bulk import NewRows, in_parts
from errpara.core.languages import normalise_language
from errpara.core.unseen import delete_in_parts, unseen
from errpara.corpus.additions import hold_corpus
from errpara.corpus.models import MAX_KEY_CHARACTERS, Sentence
from errpara.corpus.sentence_checks import check_text, system_name
from errpara.corpus.storage import import_corpus
from errpara.formats.appraise import AppraiseRow, language_code
from errpara.formats.mqm import MqmRating
from errpara.formats.rating_files import read_any_ratings
from errpara.formats.text import InputFile
from errpara.studies.rating.raters import ImportedRaters, choose_rater
from errpara.studies.systems.models import Assessment, SystemOutput
from errpara.studies.systems.outputs import given_outputs
from errpara.studies.systems.results import Results, assessments_of
from errpara.studies.systems.sentence_index import Row, SentenceIndex, document_of, place_of
from errpara.studies.systems.settings import Settings
from evaluation.error_marks import weight
from evaluation.errors import UserError
from evaluation.statistics.rankings import CANDIDATE_TYPES

PRESET = "systems"
Role, POSTED = Assessment.Role, SystemOutput.State.POSTED

_REFERENCE = re.compile(r"ref(erence)?[-_. ]?[a-z0-9]?", re.IGNORECASE)


class Rated(NamedTuple):
    sentence: int
    text: str


def import_assessments(*, campaign: Campaign, file: InputFile) -> int:
    """All or nothing, and importing again adds nothing. What they rate gets no new HIT."""
    campaign.refuse_if_archive()
    pair = campaign.source_language, campaign.target_language
    if campaign.hits().filter(open_slots__gt=0).exists():
        file.notes.append(f"The HITs of {campaign} are still on offer, whatever this file rates.")
    rows = _in_languages(_read(file), *pair, file)
    with hold_corpus(campaign.corpus_id, wait=True):  # as whoever posts HITs does
        delete_in_parts(_pending(campaign))  # of an import that was cut short
        return _store(campaign, _new_assessments(campaign, rows, file.name))


@unseen()
def campaign_from_ratings(
    *,
    name: str,
    file: InputFile,
    source_language: str = "",
    target_language: str = "",
    owner: User | None = None,
) -> Campaign:
    """A running campaign with nothing to buy, on a corpus of the same name."""
    rows = _read(file)
    source, target = _languages(rows, source_language, target_language, file)
    rows = _in_languages(rows, source, target, file)
    corpus = import_corpus(
        name=name,
        sentences=_sentences(rows, file),
        source_language=source,
        target_language=target,
        description=f"From the ratings in {file.name.rpartition('/')[2]}.",
        owner=owner,
    )
    protocol = "mqm" if isinstance(rows[0], MqmRating) else "da" if rows[0].marks is None else "esa"
    draft = draft_campaign(name=name, corpus=corpus, preset=PRESET, protocol=protocol)
    campaign = lifecycle.create_campaign(campaign=draft, owner=owner)
    for part in in_parts(_new_assessments(campaign, rows, file.name)):
        _store(campaign, part)
    for rater in Results(campaign).raters:  # whom to count was its collectors' decision
        if not rater.counts:
            choose_rater(worker=rater.worker, counts=True)
    lifecycle.start_campaign(campaign=campaign)
    return campaign


def _read(file: InputFile) -> Sequence[Row]:
    if not (rows := read_any_ratings(file)):
        raise UserError(f"{file.name} has no ratings. Give Appraise's CSV or MQM's TSV.")
    return rows


def _languages(rows: Sequence[Row], source: str, target: str, file: InputFile) -> tuple[str, str]:
    named = [row for row in rows if isinstance(row, AppraiseRow) and not row.is_tutorial]
    sources = {source} if source else {row.source_language for row in named}
    targets = {target} if target else {row.target_language for row in named}
    if len(sources) != 1 or len(targets) != 1:
        fault = "has several language pairs" if named else "does not name its languages"
        raise UserError(f"{file.name} {fault}. Give the source and the target language.")
    return normalise_language(sources.pop()), normalise_language(targets.pop())


def _in_languages(rows: Sequence[Row], source: str, target: str, file: InputFile) -> list[Row]:
    pair = [language_code(source), language_code(target)]
    kept = [r for r in rows if isinstance(r, MqmRating) or [*map(language_code, r[4:6])] == pair]
    if not kept:
        raise UserError(f"{file.name} has no ratings from {source} to {target}. Check the file.")
    if others := len(rows) - len(kept):
        file.notes.append(f"{file.name}: ratings of other language pairs, left out: {others:,}.")
    return kept


def _role(row: Row) -> str:
    if isinstance(row, MqmRating):
        return Role.RATING
    if row.is_tutorial or row.is_filler or row.is_document_score:
        return Role.ASIDE
    if row.item_type in CANDIDATE_TYPES:
        return Role.RATING
    return Role.CONTROL if row.item_type == "BAD" else Role.ASIDE


def _sentences(rows: Sequence[Row], file: InputFile) -> list[Sentence]:
    """Appraise's files hold no texts, so those stay blank."""
    rated = [row for row in rows if _role(row) == Role.RATING]
    if not rated:
        raise UserError(f"{file.name} has only tutorials, fillers and controls. Check the file.")
    places = {(document_of(row), row.segment) for row in rated}
    do_ids_repeat = len({segment for _, segment in places}) < len(places)

    def prefix(row: Row) -> str:
        return f"{document_of(row)}:" if do_ids_repeat else ""

    sentences: dict[str, Sentence] = {}
    # By the length of an id first, so that numbers come in their order.
    for row in sorted(rated, key=lambda each: (prefix(each), len(each.segment), each.segment)):
        where, key = f"{file.name}, row {row.row},", prefix(row) + row.segment
        texts = (row.source, row.text) if isinstance(row, MqmRating) else ("", "")
        source, text = (check_text(each, where, "a text") for each in texts)
        check_text(key, where, "an id", MAX_KEY_CHARACTERS)
        document = check_text(document_of(row), where, "a document name", MAX_KEY_CHARACTERS)
        sentence = sentences.setdefault(key, Sentence(key=key, document=document, text=source))
        sentence.outputs.setdefault(system_name(row.system, where), text)
    references = sorted({row.system for row in rated if _REFERENCE.fullmatch(row.system)})
    for sentence in sentences.values():
        own = [sentence.outputs.get(name, "") for name in references]
        sentence.references = own if any(own) else []
    return list(sentences.values())


def _new_assessments(campaign: Campaign, rows: Sequence[Row], file_name: str) -> list[Assessment]:
    """Unsaved. Their raters and entries are stored, once every row has been checked."""
    settings = Settings.of(campaign)
    if settings.rules.has_score == isinstance(rows[0], MqmRating):
        wanted = "Appraise's CSV" if settings.rules.has_score else "MQM's TSV"
        raise UserError(f"{campaign} uses {settings.protocol}, so its ratings come in {wanted}.")
    sentences = list(campaign.corpus.sentences.all())
    index, outputs = SentenceIndex(sentences), _outputs(campaign, sentences)
    raters, checked = ImportedRaters(campaign), []
    for row in rows:
        where, role = f"{file_name}, row {row.row},", _role(row)
        sentence = None if role == Role.ASIDE else index.find(row)
        output = outputs.get((sentence.pk, row.system)) if sentence else None
        if role == Role.RATING:
            _check(row, output, where, campaign)
        checked.append((row, output, raters.named(row.rater, where)))

    raters.store()
    lifecycle.enrol_sentences(campaign)
    entries = dict(campaign.entries.values_list("sentence", "pk"))
    known = Counter(assessments_of(campaign).values_list("digest", flat=True))
    new, stored = [], _identities(campaign)
    for row, output, worker in checked:
        assessment = _assessment(row, output)
        assessment.worker = worker
        assessment.entry_id = entries[output.sentence] if output else None
        known[assessment.digest] -= 1  # a file may well hold one row twice
        # A file that this campaign wrote names its raters by their pseudonyms.
        is_own = row.rater == str(worker) and _identity(assessment, row.system) in stored
        if known[assessment.digest] < 0 and not is_own:
            new.append(assessment)
    return new


def _store(campaign: Campaign, assessments: Sequence[Assessment]) -> int:
    """In parts. A last transaction shows them all, and marks what they rate as needing no HIT."""
    for part in in_parts(assessments):
        Assessment.objects.bulk_create(part)
    pending = _pending(campaign).filter(pk__gte=min((each.pk for each in assessments), default=0))
    rated = {(each.entry_id, each.systems[0]) for each in assessments if each.role == Role.RATING}
    entries = campaign.entries.filter(pk__in={entry for entry, _ in rated})
    gathered = SystemOutput.objects.filter(entry__in=entries)
    stored = set(gathered.values_list("entry", "system"))
    unposted = gathered.exclude(state=POSTED).values_list("entry", "system", "pk")
    ids = [pk for entry, system, pk in unposted if (entry, system) in rated]
    settings = Settings.of(campaign)
    ungathered = (
        SystemOutput(entry=entry, system=system, text=text, state=POSTED)
        for entry in entries.select_related("sentence")
        for system, text in given_outputs(entry.sentence, settings).items()
        if (entry.pk, system) in rated and (entry.pk, system) not in stored
    )
    outputs = NewRows(SystemOutput, ungathered)
    with transaction.atomic():
        lock_campaign(campaign)
        SystemOutput.objects.filter(pk__in=ids).update(state=POSTED)
        outputs.insert()
        return pending.update(is_pending=False)


def _pending(campaign: Campaign) -> QuerySet[Assessment]:
    return Assessment._base_manager.filter(worker__project=campaign.project_id, is_pending=True)


def _outputs(campaign: Campaign, sentences: Sequence[Sentence]) -> dict[tuple[int, str], Rated]:
    """By sentence and system: the corpus's, and the campaign's stored ones, which replace them."""
    settings = Settings.of(campaign)
    given = ((s.pk, *each) for s in sentences for each in given_outputs(s, settings).items())
    stored = SystemOutput.objects.of(campaign).values_list("entry__sentence", "system", "text")
    return {(pk, system): Rated(pk, text) for pk, system, text in (*given, *stored)}


def _check(row: Row, output: Rated | None, where: str, campaign: Campaign) -> None:
    if not output:
        raise UserError(
            f"{where} rates '{row.system}' on {place_of(row)}, which {campaign} lacks. Use the "
            "corpus's systems, ids and documents, or import the file as a new campaign."
        )
    if isinstance(row, MqmRating):
        if row.text.split() != output.text.split():
            raise UserError(f"{where} has another text for '{row.system}' than the corpus has.")
        weights = Settings.of(campaign).weights
        if unknown := [mark.severity for mark in row.marks if weight(mark, weights) is None]:
            raise UserError(f"{where} has the severity {unknown[0][:40]!r}, which has no weight.")
    elif not 0 <= row.score <= 100:
        raise UserError(f"{where} has the score {row.score:g}. Give one from 0 to 100.")
    elif output.text and any((mark.start or 0) > len(output.text) for mark in row.marks or ()):
        raise UserError(
            f"{where} marks words beyond the end of sentence {row.segment}. Check that the file's "
            "segment ids are the corpus's: WMT counts lines from 0, and errpara from 1."
        )


def _assessment(row: Row, output: Rated | None) -> Assessment:
    role = _role(row) if output else Role.ASIDE
    assessment = Assessment(
        role=role,
        is_pending=True,
        systems=[row.system],
        marks=row.marks,
        digest=hashlib.sha256(json.dumps(row._replace(row=0)).encode()).hexdigest(),
        imported={"segment": row.segment, "document": row.document},
    )
    if isinstance(row, MqmRating):
        assessment.text = row.text
        assessment.imported |= {"place": row.place, "source": row.source}
    else:
        assessment.text = output.text if output and role == Role.RATING else ""
        assessment.score, assessment.started, assessment.ended = row.score, row.start, row.end
        assessment.imported |= {
            name: getattr(row, name) for name in ("item_type", "is_document_score", "batch")
        }
    return assessment


def _identities(campaign: Campaign) -> set[Hashable]:
    return {_identity(each, system) for each in assessments_of(campaign) for system in each.systems}


def _identity(each: Assessment, system: str) -> Hashable:
    when = None if each.score is None else each.ended  # MQM's TSV has no times
    return each.worker_id, each.entry_id, system, each.role, when
