"""Keeps the file that a corpus came from, and opens it again."""

import zlib
from pathlib import PurePath
from tempfile import SpooledTemporaryFile

from errpara.corpus.models import Corpus
from errpara.corpus.reader import Reading
from errpara.formats.corpora import CATALOGUES, FORMATS
from errpara.formats.corpora.base import Document
from errpara.formats.corpora.spacing import one_line
from errpara.formats.corpora.written_back import texts_wanted
from errpara.formats.text import BLOCK_BYTES


def keep_file(corpus: Corpus, reading: Reading) -> None:
    """Lines need no file, and a format that cannot be written back is delivered as lines."""
    document = reading.document
    is_kept = reading.file_format != "text" and FORMATS[reading.file_format].write
    corpus.file_parts.all().delete()
    corpus.file_format = reading.file_format if is_kept else "text"
    corpus.file_options = {
        "name": PurePath(document.name).name,
        "encoding": document.named_encoding,
        "columns": document.columns,
        "sentences": len(reading.sentences),
    }
    for block in document.blocks() if is_kept else ():
        corpus.file_parts.create(data=zlib.compress(block))
    corpus.save(update_fields=["file_format", "file_options"])


def copy_kept_file(corpus: Corpus, *, to: Corpus, shape_only: bool) -> None:
    """For a corpus with the same sentences. With `shape_only`, it learns just the format."""
    to.file_format, to.file_options = corpus.file_format, corpus.file_options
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
    return Document(
        options["name"],
        stream,
        options["encoding"],
        source_language=corpus.source_language,
        target_language=target_language,
        columns=options["columns"],
    )


def texts_left_alone(corpus: Corpus, target_language: str) -> set[str]:
    """Those for which the kept file takes no translation."""
    may_have_any = corpus.file_format in CATALOGUES or corpus.has_target_text()
    if not (may_have_any and corpus.file_parts.exists()):
        return set()
    document = open_kept_file(corpus, target_language)
    with document.stream:
        wanted = set(texts_wanted(document, corpus.file_format))
        segments = FORMATS[corpus.file_format].read(document).segments
        return {one_line(each.text) for each in segments} - wanted
