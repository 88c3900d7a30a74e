import tracemalloc

import pytest
from django.db import IntegrityError, connection

from errpara.core.bulk import NewRows
from errpara.corpus import storage
from errpara.corpus.models import Corpus, Sentence
from errpara.corpus.reader import Upload, read_corpus
from tests.corpus.files import read

ROWS = {
    "a.txt": ("", "Sentence {}: {}\n", ""),
    "a.csv": ("id,text\n", "{},{}\n", ""),
    "a.jsonl": ("", '{{"id": {}, "text": "{}"}}\n', ""),
    "a.tmx": ("<tmx>", '<tu tuid="{}"><tuv lang="en"><seg>{}</seg></tuv></tu>', "</tmx>"),
}


@pytest.mark.parametrize("name", ROWS)
def test_memory_does_not_grow_with_the_file(name, tmp_path):
    def peak(rows):
        start, row, end = ROWS[name]
        text = start + "".join(row.format(n, "word " * 200) for n in range(rows)) + end
        (path := tmp_path / name).write_text(text)
        with path.open("rb") as stream:
            tracemalloc.start()
            reading = read_corpus(source=Upload(name, stream), source_language="en")
            most = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        assert len(reading.sentences) == rows
        return most

    peak(1)  # loads the libraries
    assert peak(9000) < 1.3 * peak(3000)


def store(lines):
    sentences = read("a.txt", "A line.\n" * lines).sentences
    return storage.import_corpus(name="big", sentences=sentences, source_language="en")


def test_a_large_corpus_is_stored_in_parts_and_seen_only_when_whole(transactional_db, monkeypatch):
    seen, create = [], NewRows.insert

    def watch(rows, **options):
        seen.append((connection.in_atomic_block, Corpus.objects.exists()))
        if len(seen) == 2:
            raise OSError("The disk is full")
        return create(rows, **options)

    monkeypatch.setattr("errpara.core.bulk.ROWS_AT_ONCE", 2)
    monkeypatch.setattr(NewRows, "insert", watch)
    with pytest.raises(OSError, match="full"):
        store(5)
    assert not Sentence.objects.exists()
    assert store(5) == Corpus.objects.get(name="big")
    assert (Sentence.objects.count(), seen) == (5, [(False, False)] * 5)


def test_new_rows_take_dicts_and_models_and_may_refuse_a_repeat(db):
    corpus = Corpus.objects.create(name="rows", source_language="en")
    rows = [{"key": str(n), "text": f"100%s {n}", "references": ["é"]} for n in range(150)]
    model = Sentence(key="last", text="Last.", outputs={"a": "b"})
    assert NewRows(Sentence, [*rows, model], corpus_id=corpus.pk).insert() == 151
    stored = list(corpus.sentences.values_list("text", "references", "outputs", "is_gone"))
    assert stored[149:] == [("100%s 149", ["é"], {}, False), ("Last.", [], {"a": "b"}, False)]
    again = NewRows(Sentence, rows[:2], corpus_id=corpus.pk)
    assert again.insert() == 0
    with pytest.raises(IntegrityError):
        again.insert(may_repeat=False)
