"""Corpora from model-written tables whose rows name their languages."""

import pytest

from errpara.corpus.filled_files import write_kept_file
from errpara.corpus.languages import read_languages
from errpara.corpus.storage import import_languages
from evaluation.errors import UserError
from tests.corpus.files import read, upload

pytestmark = pytest.mark.django_db

TABLE = "lp,text,ref\nen-de,Go.,Los.\nen-fr,Go.,Va.\nen-it,Run.,Corri.\n"


def imported(*languages, **options):
    files = [upload("a.csv", TABLE)]
    found = read_languages(files=files, source_language="en", target_languages=languages, **options)
    return import_languages(name="a", readings=found)


def cells(corpus, language):
    written, *_ = write_kept_file(corpus, language, lambda *_: language)
    return [line.split(",")[3] for line in written.decode().splitlines()[1:]]


def test_languages_with_the_same_texts_have_their_own_rows():
    german, french = imported("de", "fr").languages()
    assert [each.sentences.get().references for each in (german, french)] == [["Los."], ["Va."]]
    assert (cells(german, "de"), cells(french, "fr")) == (["de", "", ""], ["", "fr", ""])


def test_languages_with_other_texts_share_no_corpus():
    with pytest.raises(UserError, match="other texts for each target language"):
        imported("de", "it")


def test_a_corpus_that_was_stored_with_every_row_still_delivers_them():
    corpus = imported("es", columns={"source language": [], "target language": []})
    corpus.file_options["columns"] = {}
    assert cells(corpus, "es") == ["es"] * 3


def test_a_corpus_of_an_earlier_release_goes_on_filling_the_column_translation():
    files = [upload("a.csv", "en,fr\nGo.,Va.\n")]
    found = read_languages(files=files, source_language="en", target_languages=["es"])
    corpus = import_languages(name="a", readings=found)
    assert write_kept_file(corpus, "es", lambda *_: "Ve.")[0].startswith(b"en,fr,es,")
    del corpus.file_options["names_column"]
    assert write_kept_file(corpus, "es", lambda *_: "Ve.")[0].startswith(b"en,fr,translation\n")


def test_whole_documents_are_joined_by_their_names():
    references = "b.csv", "doc_id,reference\nc,Tres.\nb,Dos.\na,Uno.\n"
    reading = read("a.csv", "doc_id,text\na,One.\nb,Two.\n", references)
    assert [each.references for each in reading.sentences] == [["Uno."], ["Dos."]]
