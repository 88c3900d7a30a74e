"""A campaign's translations as one file: the one that came in, its lines, or a table."""

from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from django.db.models.functions import Coalesce

from errpara.campaigns.exports import TEXT
from errpara.campaigns.models import Campaign, Entry
from errpara.core.languages import LANG
from errpara.corpus.catalogue_folders import key_file_path, path_for
from errpara.corpus.filled_files import write_kept_file
from errpara.corpus.models import Corpus, Sentence
from errpara.corpus.original_files import open_kept_file
from errpara.corpus.places import count_ids
from errpara.engines.faults import find_fault, is_sound
from errpara.formats.corpora import FORMATS, KEYED
from errpara.formats.corpora.base import Segment
from errpara.formats.corpora.plain import laid_out
from errpara.formats.corpora.spacing import as_stored
from errpara.formats.corpora.stamps import fuzzy_note, review_notes
from errpara.formats.row_export import spreadsheet_lines
from errpara.improving.choice import reproduces
from errpara.studies.variants.delivery import (
    as_delivered,
    check_deliverable,
    delivered,
    delivery_notices,
    suggestion_notice,
)
from evaluation.errors import UserError
from evaluation.text.parts import find_parts, spaced_like
from evaluation.text.protected import broken_piece

SHAPES = FILE, LINES, TABLE, ZIP = "file", "lines", "table", "zip"
BYTES = "application/octet-stream"
FLATTENED = (
    "texts that were imported without their line breaks, so that words may be on the wrong line "
    "until you give the file to `errpara corpus update`"
)


class Delivered(NamedTuple):
    sentence: Sentence
    translation: str  # blank if there is no sound one
    is_changed: bool
    problem: str


class DeliveredFile(NamedTuple):
    name: str
    content_type: str
    chunks: Iterable[bytes]
    notices: list[str]
    path: str = ""  # of a catalogue, within the folder that it came in


class Filled(NamedTuple):
    contents: bytes
    translations: dict[str, str]  # those that were written, by id
    suggested: set[str]  # the ids of the changes that it has only as suggestions
    notices: list[str]  # on what a person must review


def deliver(
    campaign: Campaign, shape: str = "", *, may_see_file: bool = True, out: Path | None = None
) -> DeliveredFile:
    """Make one language's file, by default in the corpus's own shape or else as a table.

    If a file of keys stands at `out`, where this is to go, it is that file with its gaps filled.
    """
    check_deliverable(campaign)
    corpus, shape = campaign.corpus, shape_of(campaign, shape, may_see_file=may_see_file)
    stem, notices = f"{campaign.main.name}.{campaign.target_language}", notices_on(campaign)
    if shape == LINES:
        return DeliveredFile(
            f"{stem}.txt", TEXT, map(str.encode, delivered_lines(campaign)), notices
        )
    if shape == TABLE:
        rows = map(_row, delivered_sentences(campaign))
        return as_table(stem, ["translation", "problem"], rows)._replace(notices=notices)
    if corpus.file_format == "text":
        document = open_kept_file(corpus, campaign.target_language)
        with document.stream:
            written = laid_out(document, "".join(delivered_lines(campaign)).split("\n")[:-1])
            content_type = (
                "text/plain" if document.encoding.startswith(("utf-16", "utf-32")) else TEXT
            )
        return DeliveredFile(f"{stem}.txt", content_type, [written], notices)
    written, given, suggested, to_review = fill_kept_file(campaign, out)
    name, path = name_in(corpus, campaign.target_language), corpus.file_options.get("path", "")
    if (its_format := FORMATS[corpus.file_format]).store_name:
        path = _key_file(corpus, campaign.target_language).as_posix()
    if its_format.takes_notes:
        if given.keys() - suggested and (note := fuzzy_note(corpus.file_format)):
            notices.append(note)
        notices += suggestion_notice(len(suggested))
    elif its_format.is_document:
        added = corpus.sentences.count() - corpus.file_options["sentences"]
        notices += _absent_notice("Sentences that were added apart from the file", added)
    else:
        notices += _absent_notice(
            "Changes whose place is taken, or that do not fit", len(suggested)
        )
    return DeliveredFile(name, BYTES, [written], notices + to_review, path)


def _absent_notice(what: str, count: int) -> list[str]:
    return [f"{what}: {count:,}. The table has them, and the file does not."] * (count > 0)


def _key_file(corpus: Corpus, language: str) -> Path:
    name, source = corpus.file_options["name"], corpus.source_language
    return key_file_path(name, corpus.file_format, source, language)


def shape_of(campaign: Campaign, asked: str, *, may_see_file: bool) -> str:
    """Say which of FILE, LINES and TABLE is given.

    Any file but plain text is for owners, since it may have columns that were never imported.
    """
    corpus = campaign.corpus
    is_text = corpus.file_format == "text"
    has_file = (may_see_file or is_text) and corpus.file_parts.exists()
    usual = FILE if has_file else LINES if is_text else TABLE
    if asked == FILE and usual == TABLE:
        raise UserError(
            f"The file of {corpus.main} is not at hand. Take its lines or a table instead."
        )
    return asked if asked in (LINES, TABLE) else usual


def name_in(corpus: Corpus, language: str) -> str:
    """Name the corpus's file for a language, as the catalogues of its folder are if they say it."""
    if corpus.file_format in KEYED and not (path := _key_file(corpus, language)).parts[1:]:
        return path.name
    pattern = PurePath(corpus.file_options.get("path_pattern", "")).name
    if LANG in pattern:
        return path_for(pattern, language)
    name = PurePath(pattern or corpus.file_options["name"])
    suffix = ".po" if name.suffix.lower() == ".pot" else name.suffix
    return f"{name.stem.removesuffix(f'.{language}')}.{language}{suffix}"


def as_table(stem: str, columns: list[str], rows: Iterable[dict[str, str]]) -> DeliveredFile:
    """Make a CSV file that has these columns after each sentence's own."""
    lines = spreadsheet_lines(["id", "document", "text", *columns], rows)
    return DeliveredFile(f"{stem}.csv", "text/csv; charset=utf-8", map(str.encode, lines), [])


def notices_on(campaign: Campaign) -> list[str]:
    return delivery_notices(campaign) + _broken_notice(campaign)


def delivered_sentences(campaign: Campaign) -> Iterator[Delivered]:
    entries = (
        campaign.current_entries()
        .select_related("sentence")
        .only("campaign", "sentence", "stage", "failure")
    )
    entries = entries.annotate(
        final=Coalesce(delivered(as_delivered("variant__")), "translation"),
        number=delivered("variant__number"),
    )
    entry: Any
    for entry in entries.order_by("sentence").iterator(1000):
        # An earlier release let a broken placeholder pass, so that is checked in every sentence.
        check = find_fault if entry.stage == Entry.Stage.FAILED else broken_piece
        fault = entry.final and check(entry.sentence.text, entry.final)
        translation = "" if fault else entry.final
        yield Delivered(entry.sentence, translation, bool(entry.number), entry.failure or fault)


def delivered_lines(campaign: Campaign) -> Iterator[str]:
    """Yield a line of translation for each line that was imported."""
    for sentence, translation, *_ in delivered_sentences(campaign):
        yield (
            "\n" * sentence.blank_lines_before
            + " ".join(translation.splitlines())  # or the lines would be out of step
            + "\n" * (1 + sentence.blank_lines_after)
        )


def _broken_notice(campaign: Campaign) -> list[str]:
    keys = [
        each.sentence.key
        for each in delivered_sentences(campaign)
        if each.problem and not each.translation
    ]
    return [f"Left untranslated: {count_ids(keys)}. The table says why."] if keys else []


def _row(each: Delivered) -> dict[str, str]:
    return sentence_cells(each.sentence) | {
        "translation": each.translation,
        "problem": each.problem,
    }


def sentence_cells(sentence: Sentence) -> dict[str, str]:
    return {"id": sentence.key, "document": sentence.document, "text": sentence.text}


def whole_file(campaign: Campaign) -> bytes:
    """The imported file with any sentences that were added since, and with nothing filled in."""
    return write_kept_file(campaign.corpus, campaign.target_language, lambda *_: None)[0]


def fill_kept_file(campaign: Campaign, out: Path | None = None) -> Filled:
    """Fill in the imported file.

    A sound machine translation that the file came with gives way only to a rewrite's. A
    person's that only an earlier release had is written again.
    """
    made = {
        each.sentence.key: (each.translation, each.is_changed)
        for each in delivered_sentences(campaign)
    }
    corpus, language, given, flattened = campaign.corpus, campaign.target_language, {}, []
    shows_source = FORMATS[corpus.file_format].shows_source

    def translate(sentence: Sentence, segment: Segment) -> str | None:
        translation, is_changed = made.get(sentence.key, ("", False))
        if sentence.kept_translation and segment.kept is None:
            translation, is_changed = sentence.kept_translation, True
        held = as_stored(segment.kept or segment.translation)
        if shows_source and not (translation or held) and segment.kept is None:
            return sentence.text  # so that it is remembered, and never taken for a person's
        is_supplied = reproduces(held, sentence.supplied_translation)
        is_supplied = is_supplied and is_sound(sentence.text, held)
        stays = segment.kept is not None or (is_supplied and not segment.is_stamped)
        if not stays and len(find_parts(sentence.text)) < len(find_parts(as_stored(segment.text))):
            flattened.append(segment.place)
        is_there = reproduces(held, translation)
        if not stays:  # its breaks may be elsewhere
            is_there = held in (translation, as_stored(spaced_like(segment.text, translation)))
        if is_there or (stays and not is_changed):
            return None
        given[sentence.key] = translation
        return translation

    written, suggested, to_review = write_kept_file(corpus, language, translate, out)
    to_review += review_notes(language, FLATTENED, flattened)
    changes = {key for key in suggested if made.get(key, ("", False))[1]}
    return Filled(written, given, changes, to_review)
