"""Writes a corpus's file back with all its sentences, and says which take no translation."""

import json
import zlib
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from django.db.models import Max

from errpara.core.bulk import NewRows, in_parts
from errpara.corpus.catalogue_folders import languages_in_path
from errpara.corpus.models import Corpus, DeliveredTranslation, Sentence
from errpara.corpus.original_files import delivered_translations, open_kept_file
from errpara.corpus.places import Places
from errpara.formats.corpora import CATALOGUES, FORMATS, KEYED
from errpara.formats.corpora.base import Segment
from errpara.formats.corpora.stamps import SUGGESTS, TO_REVIEW
from errpara.formats.corpora.written_back import onto, write_back


class LeftAlone(NamedTuple):
    """The sentences for which the file takes no translation."""

    kept: Mapping[str, str]  # by id, what stands there instead
    texts: frozenset[str]  # those that have no other place in the file either


def _remember(corpus: Corpus, written: set[tuple[int, str]]) -> None:
    """Store what was written: pairs of a sentence's primary key and its translation."""
    known = delivered_translations(corpus).values_list("sentence", "text") if written else ()
    for part in in_parts(written.difference(known)):
        rows = ({"sentence_id": pk, "text": text} for pk, text in part)
        NewRows(DeliveredTranslation, rows).insert()


def write_kept_file(
    corpus: Corpus,
    target_language: str,
    translate: Callable[[Sentence, Segment], str | None],
    out: Path | None = None,
    *,
    is_trial: bool = False,
) -> tuple[bytes, set[str], list[str]]:
    """Write the file back. Also return the ids that have only a suggestion, and what to review.

    `translate` is given each sentence with its place in the file. What is written is remembered.
    A file of keys that stands at `out` is the one whose gaps are filled.
    """
    sentences = list(corpus.sentences.defer("outputs", "known_errors"))
    document = open_kept_file(corpus, target_language)
    with document.stream:
        if out:
            may_be_source = is_named_as_source(out, corpus, target_language)
            document = onto(out, document, corpus.file_format, may_be_source=may_be_source)
        places = Places(sentences, corpus.file_format)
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
        present = [each for each in sentences if each.key not in dropped]
        places, given = Places(present, corpus.file_format), []

        def lookup(segment: Segment) -> str | None:
            sentence = places.take(segment)
            if not (sentence and (translation := translate(sentence, segment))):
                return None
            given.append((segment, sentence, translation))
            return translation

        document.is_trial = is_trial
        written = write_back(document, corpus.file_format, lookup, is_read=True)
    suggested = set(map(id, document.suggested))
    own = ((each, new) for place, each, new in given if id(place) not in suggested)
    _remember(corpus, {(each.pk, new) for each, new in own if new != each.kept_translation})
    aside |= {each.key for place, each, _ in given if id(place) in suggested}
    return written, aside, [note for note in document.notes if note.startswith(TO_REVIEW)]


def is_named_as_source(out: Path, corpus: Corpus, target_language: str) -> bool:
    """Whether `out` has the name of the corpus's file, and is not in the target's folder."""
    named = {language for language, _ in languages_in_path(str(out))}
    return out.name == corpus.file_options.get("name") and target_language not in named


def left_alone(corpus: Corpus, target_language: str) -> LeftAlone:
    if not (part := corpus.file_parts.aggregate(last=Max("pk"))["last"]):
        return LeftAlone({}, frozenset())
    version = corpus.created_at, part, corpus.sentences.aggregate(last=Max("pk"))["last"]
    return _unpacked(_left_alone(corpus.pk, target_language, version))


def gone_texts(corpus: Corpus) -> frozenset[str]:
    """Find the texts that earlier releases had, and the last one lacks."""
    if (release := corpus.main.release) == 1:
        return frozenset()
    last = Sentence.all_releases.aggregate(last=Max("pk"))["last"]
    return _gone_texts(corpus, (corpus.created_at, release, last))


@lru_cache(maxsize=16)
def _gone_texts(corpus: Corpus, version: object) -> frozenset[str]:
    record = Sentence.all_releases.filter(corpus=corpus).values_list("text", flat=True)
    return frozenset(record.filter(is_gone=True)).difference(record.filter(is_gone=False))


@lru_cache(maxsize=2)
def _unpacked(packed: bytes) -> LeftAlone:
    kept, texts = json.loads(zlib.decompress(packed))
    return LeftAlone(kept, frozenset(texts))


@lru_cache(maxsize=64)
def _left_alone(pk: int, target_language: str, version: object) -> bytes:
    """Work out `left_alone` once for a `version`, since reading the file is slow.

    It is kept compressed, as a campaign asks for each of its languages in turn.
    """
    corpus = Corpus._base_manager.get(pk=pk)
    kept, closed, wanted = {}, set[str](), set[str]()

    def look(sentence: Sentence, segment: Segment) -> None:
        held = (sentence.kept_translation or None) if segment.kept is None else segment.kept
        (wanted if held is None else closed).add(sentence.text)
        if held is not None:
            kept[sentence.key] = held

    is_bilingual = corpus.file_format in CATALOGUES + KEYED
    is_bilingual = is_bilingual or corpus.file_options.get("is_returned", False)
    is_bilingual = is_bilingual or corpus.sentences.exclude(kept_translation="").exists()
    if is_bilingual or (corpus.file_format != "text" and corpus.has_target_text()):
        write_kept_file(corpus, target_language, look, is_trial=True)
    return zlib.compress(json.dumps([kept, list(closed - wanted)]).encode())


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
