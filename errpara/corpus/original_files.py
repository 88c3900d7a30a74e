"""Keeps the file that a corpus came from, and writes it back with all the corpus's sentences."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from io import BytesIO
from itertools import chain
from pathlib import PurePath
from tempfile import SpooledTemporaryFile
from typing import NamedTuple

from django.db import transaction
from django.db.models import Max, QuerySet

from errpara.core.bulk import in_parts
from errpara.corpus.models import Corpus, DeliveredTranslation, Sentence
from errpara.corpus.reader import Reading
from errpara.formats.corpora import CATALOGUES, FORMATS
from errpara.formats.corpora.base import Document, Segment, Slot
from errpara.formats.corpora.headings import find_column
from errpara.formats.corpora.stamps import SUGGESTS, Recall, Stamped, recall_nothing
from errpara.formats.corpora.written_back import find_places, write_back
from errpara.formats.row_export import unguard
from errpara.formats.text import BLOCK_BYTES
from errpara.formats.xml_text import legal


class LeftAlone(NamedTuple):
    """The sentences for which the file takes no translation."""

    kept: Mapping[str, str]  # by id, what stands there instead
    texts: frozenset[str]  # those that have no other place in the file either


def keep_file(corpus: Corpus, reading: Reading) -> None:
    """A format that cannot be written back is delivered as lines."""
    document = reading.document
    is_kept = FORMATS[reading.file_format].write
    corpus.file_format = reading.file_format if is_kept else "text"
    corpus.file_options.setdefault("added", [])  # of a PO file, the ids that came apart from it
    corpus.file_options |= {
        "name": PurePath(document.name).name,
        "encoding": document.named_encoding,
        "columns": document.columns,
        "sentences": len(reading.sentences),
        "is_returned": bool(document.returned),
        "slot": document.slot,
    }
    _store(corpus, document.blocks() if is_kept else ())


@transaction.atomic
def extend_kept_file(corpus: Corpus, added: Sequence[Sentence], reading: Reading | None) -> None:
    """For sentences that came apart from the file. A catalogue takes in another of its format.

    That keeps their plurals and inline elements. Any others are appended when it is written.
    """
    if corpus.file_format not in CATALOGUES or not corpus.file_parts.exists():
        return
    if corpus.file_format == "po" and "added" in corpus.file_options:
        corpus.file_options["added"] += [sentence.key for sentence in added]
        corpus.save(update_fields=["file_options"])
    if not (reading and reading.file_format == corpus.file_format):
        return
    is_all_new = len(added) == len(reading.sentences)
    if (join := FORMATS[corpus.file_format].join) and (is_all_new or corpus.file_format == "po"):
        document = open_kept_file(corpus, corpus.target_language)
        with document.stream:
            joined = BytesIO(join(document, reading.document))
        _store(corpus, iter(lambda: joined.read(BLOCK_BYTES), b""))


def _store(corpus: Corpus, blocks: Iterable[bytes]) -> None:
    corpus.file_parts.all().delete()
    for block in blocks:
        corpus.file_parts.create(data=zlib.compress(block))
    corpus.save(update_fields=["file_format", "file_options"])


def copy_kept_file(corpus: Corpus, *, to: Corpus, shape_only: bool, system: str = "") -> None:
    """For a corpus with the same sentences, whose translations are those of `system`.

    With `shape_only`, it learns just the format.
    """
    to.file_format = corpus.file_format
    to.file_options = corpus.file_options | {"system": system, "slot": None}
    to.save(update_fields=["file_format", "file_options"])
    to.file_parts.all().delete()
    parts = corpus.file_parts.none() if shape_only else corpus.file_parts.all()
    for data in parts.values_list("data", flat=True).iterator(10):
        to.file_parts.create(data=data)


def open_kept_file(corpus: Corpus, target_language: str) -> Document:
    stream = SpooledTemporaryFile(BLOCK_BYTES)  # noqa: SIM115
    for data in corpus.file_parts.values_list("data", flat=True).iterator(10):
        stream.write(zlib.decompress(data))
    options = corpus.file_options
    is_returned, slot = options.get("is_returned", False), options.get("slot")
    # In a table that never came back, a cell can be what errpara wrote only by chance.
    is_recalled = is_returned or corpus.file_format in CATALOGUES
    return Document(
        options["name"],
        stream,
        options["encoding"],
        source_language=corpus.source_language,
        target_language=target_language,
        columns=options["columns"],
        system=options.get("system", ""),
        recall=recall_of(corpus, is_delivery=is_returned) if is_recalled else recall_nothing,
        slot=Slot(*slot) if slot else None,
    )


def recall_of(corpus: Corpus, *, is_delivery: bool) -> Recall:
    """In a delivery, what errpara neither wrote nor was supplied with is a person's edit."""
    rows = _delivered(corpus).values_list("sentence__text", "text")
    delivered = {(_plain(source), _plain(text)) for source, text in rows}
    given = corpus.sentences.values_list("text", "supplied_translation") if is_delivery else ()
    supplied = {(_plain(source), _plain(text)) for source, text in given if text}
    # Only msgmerge carries a translation to another source.
    carried = {text for _, text in delivered} if corpus.file_format == "po" else set()

    def recall(source: str, translation: str) -> Stamped:
        if (pair := (_plain(source), _plain(translation))) in delivered:
            return Stamped.INTACT
        if pair in supplied or not is_delivery:
            return Stamped.NO
        return Stamped.STALE if pair[1] in carried else Stamped.EDITED

    return recall


def recognise_delivery(corpus: Corpus, reading: Reading) -> None:
    """Mark the document as returned if it is a delivery of the corpus that has no stamps.

    A table is one if it has the columns that were filled, and any other file by its translations.
    """
    document = reading.document
    is_alike = reading.file_format == corpus.file_format and corpus.file_parts.exists()
    if document.returned or not (is_alike and _delivered(corpus).exists()):
        return
    if not reading.layout:
        recall = recall_of(corpus, is_delivery=False)
        places = find_places(replace(document, notes=[], recall=recall), corpus.file_format)
        document.returned = sum(each.is_stamped for each in places)
        return
    with (kept := open_kept_file(corpus, corpus.target_language)).stream:
        find_places(kept, corpus.file_format)
    filled = [kept.slot.column, *["fuzzy"] * kept.slot.is_peoples] if kept.slot else []
    if filled and all(find_column(name, reading.layout.headings) for name in filled):
        document.returned, document.slot = len(reading.sentences), kept.slot


def _delivered(corpus: Corpus) -> QuerySet[DeliveredTranslation]:
    return DeliveredTranslation.objects.filter(sentence__corpus=corpus)


def _remember(corpus: Corpus, written: set[tuple[int, str]]) -> None:
    """Each is the primary key of a sentence, and a translation that was written for it."""
    known = _delivered(corpus).values_list("sentence", "text") if written else ()
    for part in in_parts(written.difference(known)):
        DeliveredTranslation.objects.bulk_create(
            DeliveredTranslation(sentence_id=pk, text=text) for pk, text in part
        )


def write_kept_file(
    corpus: Corpus, target_language: str, translate: Callable[[Sentence, Segment], str | None]
) -> tuple[bytes, set[str]]:
    """The file, and the ids of the sentences whose translation it has only as a suggestion.

    `translate` is given each sentence with its place in the file. What is written is remembered.
    """
    sentences = list(corpus.sentences.defer("outputs", "known_errors"))
    document = open_kept_file(corpus, target_language)
    with document.stream:
        places = _Places(sentences)
        for segment in FORMATS[corpus.file_format].read(document).segments:
            places.take(segment)
        lacking = [each for each in sentences if each.key not in places.taken]
        dropped = _dropped(corpus, lacking)
        document.added = [_segment(each) for each in lacking if each.key not in dropped]
        aside = set()
        for sentence in (each for each in lacking if each.key in dropped):
            if translation := translate(sentence, Segment("", kept="")):
                text = " ".join(sentence.text.split())
                document.remarks.append(f"{SUGGESTS}{translation} (for “{text}”, which is gone)")
                aside.add(sentence.key)
        places, given = _Places([each for each in sentences if each.key not in dropped]), []

        def lookup(segment: Segment) -> str | None:
            sentence = places.take(segment)
            if not (sentence and (translation := translate(sentence, segment))):
                return None
            given.append((segment, sentence, translation))
            return translation

        written = write_back(document, corpus.file_format, lookup)
    suggested = set(map(id, document.suggested))
    _remember(corpus, {(each.pk, new) for place, each, new in given if id(place) not in suggested})
    return written, aside | {each.key for place, each, _ in given if id(place) in suggested}


def left_alone(corpus: Corpus, target_language: str) -> LeftAlone:
    if not (part := corpus.file_parts.aggregate(last=Max("pk"))["last"]):
        return LeftAlone({}, frozenset())
    version = corpus.created_at, part, corpus.sentences.aggregate(last=Max("pk"))["last"]
    return _left_alone(corpus, target_language, version)


@lru_cache(maxsize=2)
def _left_alone(corpus: Corpus, target_language: str, version: object) -> LeftAlone:
    """Reading the file takes far longer than a page or a chunk of sentences does."""
    corpus.refresh_from_db(fields=["file_format", "file_options"])
    kept, closed, wanted = {}, set[str](), set[str]()

    def look(sentence: Sentence, segment: Segment) -> None:
        (wanted if segment.kept is None else closed).add(sentence.text)
        if segment.kept is not None:
            kept[sentence.key] = segment.kept

    is_bilingual = corpus.file_format in CATALOGUES or corpus.file_options.get("is_returned")
    if is_bilingual or (corpus.file_format != "text" and corpus.has_target_text()):
        write_kept_file(corpus, target_language, look)
    return LeftAlone(kept, frozenset(closed - wanted))


class _Places:
    """Tells which sentence each segment of a file is: by its id, or else by its text, in order."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.taken: set[str] = set()
        self._by_key: dict[tuple[str, str], Sentence] = {}
        self._waiting: defaultdict[tuple[str, ...], list[Sentence]] = defaultdict(list)
        for sentence in reversed(sentences):
            text = _plain(sentence.text)
            self._by_key[sentence.key, text] = sentence
            self._waiting[sentence.document, text].append(sentence)
            self._waiting[text,].append(sentence)

    def take(self, segment: Segment) -> Sentence | None:
        text, key, document = _plain(segment.text), segment.key.strip(), segment.document.strip()
        named = (self._by_key.get((each, text)) for each in (f"{document}:{key}", key))
        queues = (self._waiting.get(each, []) for each in ((document, text), (text,)))
        alike = (queue.pop() for queue in queues for _ in range(len(queue)))
        for sentence in chain(filter(None, named), alike):
            if sentence.key not in self.taken:
                self.taken.add(sentence.key)
                return sentence
        return None


def _plain(text: str) -> str:
    """Less what a writer may change."""
    return unguard(" ".join(legal(text).lstrip("\ufeff").split()))


def _dropped(corpus: Corpus, lacking: Sequence[Sentence]) -> set[str]:
    """The ids of the messages that a later version of a PO file left out."""
    if corpus.file_format != "po" or "added" not in corpus.file_options:
        return set()
    return {each.key for each in lacking}.difference(corpus.file_options["added"])


def _segment(sentence: Sentence) -> Segment:
    return Segment(
        f"sentence {sentence.key}",
        sentence.text,
        sentence.key,
        sentence.document,
        sentence.references,
        comments=[sentence.context],
    )
