"""Keeps the file that a corpus came from, and knows a delivery of it that comes back."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import PurePath
from tempfile import SpooledTemporaryFile

from django.db import transaction
from django.db.models import QuerySet

from errpara.core.spool import batched
from errpara.corpus.models import Corpus, DeliveredTranslation, FilePart, Sentence
from errpara.corpus.places import comparable
from errpara.corpus.reader import Reading
from errpara.formats.corpora import CATALOGUES, FORMATS, KEYED, keyed
from errpara.formats.corpora.base import Document, Segment, Slot
from errpara.formats.corpora.headings import FROM, INTO, find_column
from errpara.formats.corpora.icu_plurals import despite_copies
from errpara.formats.corpora.language_columns import LanguageSlot
from errpara.formats.corpora.stamps import Recall, Stamped, recall_nothing
from errpara.formats.corpora.written_back import find_places, with_contents
from errpara.formats.text import BLOCK_BYTES

BLOCKS_AT_ONCE = 16


def keep_file(corpus: Corpus, reading: Reading) -> None:
    """Store the corpus's file. A format that cannot be written back is delivered as lines."""
    document = reading.document
    is_kept = FORMATS[reading.file_format].write
    translated = peoples_file(corpus, document, reading)
    corpus.file_format = reading.file_format if is_kept else "text"
    corpus.file_options.setdefault("added", [])  # of a PO file, the ids that came apart from it
    # A table that an earlier release delivered into `translation` must go on there.
    corpus.file_options.setdefault("names_column", "name" not in corpus.file_options)
    found = reading.layout.columns if reading.layout else {}
    languages = {side: found[side] for side in (FROM, INTO) if found.get(side)}
    corpus.file_options |= {
        "name": PurePath(document.name).name,
        "encoding": document.named_encoding,
        "columns": {**document.columns, **languages},
        "sentences": len(reading.sentences),
        "is_returned": bool(document.returned),
        "slot": document.slot,
        "is_language_slot": isinstance(document.slot, LanguageSlot),
        "is_borrowed": reading.is_borrowed,
        **reading.paths,
    }
    _store(corpus, document.blocks() if is_kept else (), translated)


def peoples_file(corpus: Corpus, source: Document, reading: Reading | None) -> Document | None:
    """Of a file of keys, the target language's: the one that is kept, or a later with its work."""
    kind = FORMATS[reading.file_format if reading else corpus.file_format].store
    is_alike = not reading or reading.file_format == corpus.file_format
    if not (kind and is_alike and corpus.file_parts.exists()):
        return source.translated
    with (kept := open_kept_file(corpus, corpus.target_language)).stream:
        earlier = keyed.peoples_file(with_contents(kept, b"".join(kept.blocks())), kind)
    later = keyed.peoples_file(reading.document, kind) if reading else None
    if not (earlier and later):
        return earlier or later
    document = replace(source, translated=earlier, target_language=corpus.target_language)
    return keyed.continued(document, later, kind, has_named=False).translated


@transaction.atomic
def extend_kept_file(corpus: Corpus, added: Sequence[Sentence], reading: Reading | None) -> None:
    """Take added sentences into the kept file. A catalogue is joined with another of its format.

    That keeps their plurals and inline elements. Any others are appended when it is written.
    """
    if corpus.file_format not in CATALOGUES + KEYED or not corpus.file_parts.exists():
        return
    if kind := FORMATS[corpus.file_format].store:
        reading = reading if reading and reading.file_format == corpus.file_format else None
        with (kept := open_kept_file(corpus, corpus.target_language)).stream:
            kept.added = [Segment("", each.text, each.key) for each in added]
            joined = keyed.join(kept, reading.document if reading else kept, kind)
        source = replace(with_contents(kept, joined), added=())
        corpus.file_options["sentences"] += len(added)
        _store(corpus, source.blocks(), peoples_file(corpus, source, reading))
        return
    if corpus.file_format == "po" and "added" in corpus.file_options:
        corpus.file_options["added"] += [sentence.key for sentence in added]
        corpus.save(update_fields=["file_options"])
    if not (reading and reading.file_format == corpus.file_format):
        return
    is_all_new = len(added) == len(reading.sentences)
    its_format = FORMATS[corpus.file_format]
    if join := its_format.join if is_all_new else its_format.complete:
        document = open_kept_file(corpus, corpus.target_language)
        with document.stream:
            joined = join(document, reading.document)
        _store(corpus, with_contents(document, joined).blocks())


def _store(corpus: Corpus, blocks: Iterable[bytes], translated: Document | None = None) -> None:
    """Store a file in parts. That of the target language follows it as the last part."""
    corpus.file_parts.all().delete()
    corpus.file_options["translated"] = PurePath(translated.name).name if translated else ""
    every = chain(blocks, [b"".join(translated.blocks())] if translated else [])
    with ThreadPoolExecutor(2) as threads:  # zlib lets them run at once
        for some in batched(every, BLOCKS_AT_ONCE):
            packed = threads.map(partial(zlib.compress, level=zlib.Z_BEST_SPEED), some)
            parts = [FilePart(corpus=corpus, data=data) for data in packed]
            FilePart.objects.bulk_create(parts)
    corpus.save(update_fields=["file_format", "file_options"])


def copy_kept_file(corpus: Corpus, *, to: Corpus, shape_only: bool, system: str = "") -> None:
    """Copy the kept file to a corpus of the same sentences, whose translations are `system`'s.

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
    options, last = corpus.file_options, b""
    for data in corpus.file_parts.values_list("data", flat=True).iterator(10):
        stream.write(last)
        last = zlib.decompress(data)
    if not (translated := options.get("translated")):
        stream.write(last)
    is_returned, slot = options.get("is_returned", False), options.get("slot")
    # In a table that never came back, a cell can be what errpara wrote only by chance.
    is_recalled = is_returned or corpus.file_format in CATALOGUES + KEYED
    document = Document(
        options["name"],
        stream,
        options["encoding"],
        source_language=corpus.source_language,
        target_language=target_language,
        # Every row is read, unless the import went by their languages.
        columns={FROM: [], INTO: []} | options["columns"],
        system=options.get("system", ""),
        names_column=options.get("names_column", False),
        recall=recall_of(corpus, is_delivery=is_returned) if is_recalled else recall_nothing,
        slot=(LanguageSlot if options.get("is_language_slot") else Slot)(*slot) if slot else None,
    )
    if translated and not document.system:  # whose output is to be delivered instead
        document.translated = replace(with_contents(document, last), name=translated)
    return document


def recall_of(corpus: Corpus, *, is_delivery: bool) -> Recall:
    """Return a function that says whether errpara wrote a translation.

    In a delivery, what errpara neither wrote nor was supplied with is a person's edit.
    """
    rows = delivered_translations(corpus).values_list("sentence__text", "text")
    delivered = {(comparable(source), comparable(text)) for source, text in rows}
    if corpus.file_format in KEYED:  # which has no mark, so a person's may be just like errpara's
        referenced = corpus.sentences.values_list("text", "references")
        delivered -= {(comparable(s), comparable(t)) for s, texts in referenced for t in texts}
    given = corpus.sentences.values_list("text", "supplied_translation", "kept_translation")
    supplied = {
        (comparable(source), comparable(text))
        for source, *texts in (given if is_delivery else ())
        for text in filter(None, texts)
    }
    # Only msgmerge carries a translation to another source.
    carried = {text for _, text in delivered} if corpus.file_format == "po" else set()
    edited = corpus.sentences.exclude(earlier_text="").values_list("text", "earlier_text")
    earlier = defaultdict[str, set[str]](set)
    for text, before in chain(edited, _texts_of_one_key(corpus)):
        earlier[comparable(text)].add(comparable(before))

    def recall(source: str, translation: str) -> Stamped:
        if (pair := (comparable(source), comparable(translation))) in delivered:
            return Stamped.INTACT
        if any((before, pair[1]) in delivered for before in earlier.get(pair[0], ())):
            return Stamped.STALE
        if pair in supplied or not is_delivery:
            return Stamped.NO
        return Stamped.STALE if pair[1] in carried else Stamped.EDITED

    return despite_copies(recall)


def _texts_of_one_key(corpus: Corpus) -> list[tuple[str, str]]:
    """Pair each text of a file of keys with those that its key had in earlier releases."""
    if corpus.file_format not in KEYED:
        return []
    current = dict(corpus.sentences.values_list("key", "text"))
    gone = Sentence.all_releases.filter(corpus=corpus, is_gone=True).values_list("key", "text")
    named = ((key.rpartition("@")[0], text) for key, text in gone)
    return [(current[key], text) for key, text in named if key in current]


def recognise_delivery(corpus: Corpus, reading: Reading) -> None:
    """Mark the document as returned if it is a delivery of the corpus that has no stamps.

    A table is one if it has the columns that were filled, and any other file by its translations.
    """
    document = reading.document
    is_alike = reading.file_format == corpus.file_format and corpus.file_parts.exists()
    if document.returned or not (is_alike and delivered_translations(corpus).exists()):
        return
    if not reading.layout:
        recall = recall_of(corpus, is_delivery=False)
        places = find_places(
            replace(document, notes=[], recall=recall), corpus.file_format, is_read=True
        )
        document.returned = sum(each.is_stamped for each in places)
        return
    with (kept := open_kept_file(corpus, corpus.target_language)).stream:
        find_places(kept, corpus.file_format)
    filled = [kept.slot.column, *["fuzzy"] * kept.slot.is_peoples] if kept.slot else []
    if filled and all(find_column(name, reading.layout.headings) for name in filled):
        document.returned, document.slot = len(reading.sentences), kept.slot


def delivered_translations(corpus: Corpus) -> QuerySet[DeliveredTranslation]:
    return DeliveredTranslation.objects.filter(sentence__corpus=corpus)
