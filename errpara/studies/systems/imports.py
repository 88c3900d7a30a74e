"""Reads ratings that were collected elsewhere, for a comparison or as a new one."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence

from django.contrib.auth.models import User
from django.db.models import F

from errpara.campaigns import lifecycle
from errpara.campaigns.configuration import draft_campaign
from errpara.campaigns.models import Campaign
from errpara.core.bulk import in_parts
from errpara.core.languages import normalise_language
from errpara.core.unseen import unseen
from errpara.corpus.models import MAX_KEY_CHARACTERS, Sentence
from errpara.corpus.sentence_checks import check_name, check_text, system_name
from errpara.corpus.storage import import_corpus
from errpara.formats.appraise import AppraiseRow, language_code
from errpara.formats.mqm import MqmRating
from errpara.formats.rating_files import RATING_FORMATS, read_any_ratings
from errpara.formats.text import InputFile
from errpara.studies.models import RatedText, Rating
from errpara.studies.rating.files import ImportedRaters, check_score, store_ratings
from errpara.studies.rating.raters import choose_rater, kept_raters, ratings_of
from errpara.studies.systems.outputs import given_outputs
from errpara.studies.systems.sentence_index import Row, SentenceIndex, document_of, place_of
from errpara.studies.systems.settings import Settings
from evaluation.error_marks import weight
from evaluation.errors import UserError
from evaluation.statistics.rankings import CANDIDATE_TYPES
from hits.models import Authorship, Worker

PRESET = "systems"
Role = Rating.Role

_REFERENCE = re.compile(r"ref(erence)?[-_. ]?[a-z0-9]?", re.IGNORECASE)


def ratings_in_file(campaign: Campaign, file: InputFile) -> list[Rating]:
    """Read the ratings that the campaign lacks, so that importing again adds nothing."""
    if campaign.hits().filter(open_slots__gt=0).exists():
        file.notes.append(f"The HITs of {campaign} are still on offer, whatever this file rates.")
    rows = _in_languages(_read(file), campaign.source_language, campaign.target_language, file)
    return _new_ratings(campaign, rows, file.name)


@unseen()
def campaign_from_ratings(
    *,
    name: str,
    file: InputFile,
    source_language: str = "",
    target_language: str = "",
    owner: User | None = None,
) -> Campaign:
    """Make a running campaign with nothing to buy, on a corpus of the same name."""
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
    draft = draft_campaign(name=name, corpus=corpus, preset=PRESET, protocol=_protocol(rows))
    campaign = lifecycle.create_campaign(campaign=draft, owner=owner)
    for part in in_parts(_new_ratings(campaign, rows, file.name)):
        store_ratings(campaign, part)
    for rater in kept_raters(campaign, Settings.of(campaign).weights):
        if not rater.counts:  # whom to count was its collectors' decision
            choose_rater(worker=rater.worker, counts=True)
    lifecycle.start_campaign(campaign=campaign)
    return campaign


def _read(file: InputFile) -> Sequence[Row]:
    if not (rows := read_any_ratings(file)):
        raise UserError(f"{file.name} has no ratings. Give {RATING_FORMATS}.")
    if any(isinstance(row, AppraiseRow) and row.shown and row.pair for row in rows):
        raise UserError(f"{file.name} has several of Pearmut's campaigns. Download one by itself.")
    return rows


def _protocol(rows: Sequence[Row]) -> str:
    if isinstance(first := rows[0], MqmRating):
        return "mqm"
    # Pearmut lists spans under every protocol.
    has_spans = any(row.marks for row in rows) if first.shown else first.marks is not None
    return "esa" if has_spans else "da"


def _languages(rows: Sequence[Row], source: str, target: str, file: InputFile) -> tuple[str, str]:
    named = [
        row for row in rows if isinstance(row, AppraiseRow) and row.pair and not row.is_tutorial
    ]
    sources = {source} if source else {row.source_language for row in named}
    targets = {target} if target else {row.target_language for row in named}
    if len(sources) != 1 or len(targets) != 1:
        fault = "has several language pairs" if named else "does not name its languages"
        raise UserError(f"{file.name} {fault}. Give the source and the target language.")
    return normalise_language(sources.pop()), normalise_language(targets.pop())


def _in_languages(rows: Sequence[Row], source: str, target: str, file: InputFile) -> list[Row]:
    pair = [language_code(source), language_code(target)]
    kept = [
        r
        for r in rows
        if isinstance(r, MqmRating) or r.shown or [*map(language_code, r[4:6])] == pair
    ]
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
    """Make the sentences that the rows rate. Appraise's files hold no texts, so those are blank."""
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
        source, text = (check_text(each, where, "a text") for each in (row.source, row.text))
        check_name(key, where, "an id", MAX_KEY_CHARACTERS)
        document = check_name(document_of(row), where, "a document name", MAX_KEY_CHARACTERS)
        sentence = sentences.setdefault(key, Sentence(key=key, document=document, text=source))
        sentence.outputs.setdefault(system_name(row.system, where), text)
        if isinstance(row, AppraiseRow) and row.shown and row.shown.reference:
            sentence.references = [check_text(row.shown.reference, where, "a reference")]
    references = sorted({row.system for row in rated if _REFERENCE.fullmatch(row.system)})
    for sentence in sentences.values():
        own = [sentence.outputs.get(name, "") for name in references]
        sentence.references = own if any(own) else sentence.references
    return list(sentences.values())


def _new_ratings(campaign: Campaign, rows: Sequence[Row], file_name: str) -> list[Rating]:
    """Check every row, store the raters and the outputs, and return the unsaved ratings."""
    settings = Settings.of(campaign)
    if settings.rules.has_score == isinstance(rows[0], MqmRating):
        wanted = "Appraise's CSV or Pearmut's results" if settings.rules.has_score else "MQM's TSV"
        raise UserError(f"By its protocol, {campaign} takes ratings in {wanted}.")
    sentences = list(campaign.corpus.sentences.all())
    index, outputs = SentenceIndex(sentences), _outputs(campaign, sentences)
    raters, checked, rated = ImportedRaters(campaign), [], {}
    authors = _authors(campaign)
    for row in rows:
        where, role = f"{file_name}, row {row.row},", _role(row)
        sentence = None if role == Role.ASIDE else index.find(row)
        if output := outputs.get(place := (sentence.pk if sentence else 0, row.system)):
            rated[place] = output
        if role == Role.RATING:
            _check(row, output, where, campaign)
        checked.append((row, output, raters.of(row, where, authors[place[0]])))

    raters.store()
    _store_outputs(campaign, rated)
    known = Counter(ratings_of(campaign).values_list("digest", flat=True))
    new, stored = [], _identities(campaign)
    for row, output, worker in checked:
        rating = _rating(row, output, worker)
        if not (rating.marks or settings.rules.has_marks):
            rating.marks = None
        known[rating.digest] -= 1  # a file may well hold one row twice
        # A file that this campaign wrote names its raters by their pseudonyms.
        is_own = row.rater == str(worker) and _identity(rating, row.system) in stored
        if known[rating.digest] < 0 and not is_own:
            new.append(rating)
    return new


def _authors(campaign: Campaign) -> defaultdict[int, set[int]]:
    """Find, by sentence, the workers who wrote on it in the campaign whose gain this one rates."""
    sentences, authors = dict(campaign.entries.values_list("pk", "sentence")), defaultdict(set)
    for each in Authorship.objects.filter(worker__project=campaign.project_id):
        authors[sentences[each.subject]].add(each.worker_id)
    return authors


def _outputs(campaign: Campaign, sentences: Sequence[Sentence]) -> dict[tuple[int, str], RatedText]:
    """Find the outputs by sentence and system. Those that are not gathered yet are unsaved."""
    stored = RatedText.objects.of(campaign).only("entry", "key", "text")
    outputs: dict[tuple[int, str], RatedText] = {
        (each.sentence, each.key): each for each in stored.annotate(sentence=F("entry__sentence"))
    }
    settings = Settings.of(campaign)
    for sentence in sentences:
        for system, text in given_outputs(sentence, settings).items():
            if (sentence.pk, system) not in outputs:
                outputs[sentence.pk, system] = RatedText(key=system, systems=[system], text=text)
    return outputs


def _store_outputs(campaign: Campaign, outputs: Mapping[tuple[int, str], RatedText]) -> None:
    """Store those of these outputs that are unsaved, and give each its id."""
    lifecycle.enrol_sentences(campaign)
    entries = dict(campaign.entries.values_list("sentence", "pk"))
    for (sentence, _), output in outputs.items():
        output.entry_id = entries[sentence]
    for part in in_parts(each for each in outputs.values() if not each.pk):
        # A running campaign may have gathered some of them meanwhile.
        RatedText.objects.bulk_create(
            part, update_conflicts=True, unique_fields=["entry", "key"], update_fields=["systems"]
        )


def _check(row: Row, output: RatedText | None, where: str, campaign: Campaign) -> None:
    if not output:
        raise UserError(
            f"{where} rates '{row.system}' on {place_of(row)}, which {campaign} lacks. Use the "
            "corpus's systems, ids and documents, or import the file as a new campaign."
        )
    if (row.text or isinstance(row, MqmRating)) and row.text.split() != output.text.split():
        raise UserError(f"{where} has another text for '{row.system}' than the corpus has.")
    if isinstance(row, MqmRating):
        weights = Settings.of(campaign).weights
        if unknown := [mark.severity for mark in row.marks if weight(mark, weights) is None]:
            raise UserError(f"{where} has the severity {unknown[0][:40]!r}, which has no weight.")
        return
    check_score(row, where)
    text = row.text or output.text
    if text and any((mark.start or 0) > len(text) for mark in row.marks or ()):
        raise UserError(
            f"{where} marks words beyond the end of sentence {row.segment}. Check that the file's "
            "segment ids are the corpus's: WMT counts lines from 0, and errpara from 1."
        )


def _rating(row: Row, output: RatedText | None, worker: Worker) -> Rating:
    role = _role(row) if output else Role.ASIDE
    # Without `shown`, so that ratings keep the digests with which they were stored.
    said = row._replace(row=0)[: AppraiseRow._fields.index("shown")]
    rating = Rating(
        worker=worker,
        entry_id=output.entry_id if output else None,
        rated_text=output,
        role=role,
        systems=[row.system],
        marks=row.marks,
        digest=hashlib.sha256(json.dumps(said).encode()).hexdigest(),
        imported={"segment": row.segment, "document": row.document},
    )
    if isinstance(row, MqmRating):
        rating.text = row.text
        rating.imported |= {"place": row.place, "source": row.source}
    else:
        rating.text = (row.text or output.text) if output and role == Role.RATING else ""
        rating.score, rating.started, rating.ended = row.score, row.start, row.end
        rating.imported |= {
            name: getattr(row, name) for name in ("item_type", "is_document_score", "batch")
        }
    return rating


def _identities(campaign: Campaign) -> set[Hashable]:
    return {_identity(each, system) for each in ratings_of(campaign) for system in each.systems}


def _identity(each: Rating, system: str) -> Hashable:
    when = None if each.score is None else each.ended  # MQM's TSV has no times
    return each.worker_id, each.entry_id, system, each.role, when
