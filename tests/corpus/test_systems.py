import io

import pytest

from errpara.corpus.reader import Upload, named_by_file, read_corpus
from errpara.corpus.storage import import_corpus
from errpara.exports.tables import corpus_lines
from evaluation.errors import UserError

OUTPUTS = [{"A": "Eins.", "B": "Ein."}, {"A": "Zwei.", "B": ""}]
WMT = """<dataset><doc id="d"><src lang="en"><seg id="1">One.</seg><seg id="2">Two.</seg></src>
<hyp system="A" lang="de"><seg id="1">Eins.</seg><seg id="2">Zwei.</seg></hyp>
<hyp system="B" lang="de"><seg id="1">Ein.</seg><seg id="2"></seg></hyp></doc></dataset>"""
FILES = {"A": "Eins.\nZwei.\n", "B": "Ein.\n\n"}


def upload(name, text=""):
    return Upload(name, io.BytesIO(text.encode()))


def read(name, text, files=(), **options):
    systems = [(system, upload(f"{system}.txt", lines)) for system, lines in files]
    languages = {"source_language": "en", "target_language": "de"}
    return read_corpus(source=upload(name, text), systems=systems, **languages, **options).sentences


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("en.txt", "One.\nTwo.\n", {"files": FILES.items()}),
        ("en.csv", "id,text\nx,One.\ny,Two.\n", {"files": FILES.items()}),
        ("all.csv", "Source;System: A;hyp_B;system_id\nOne.;Eins.;Ein.;1\nTwo.;Zwei.;;2\n", {}),
        (
            "all.csv",
            "text,A,B\nOne.,Eins.,Ein.\nTwo.,Zwei.,\n",
            {"columns": {"systems": ["A", "3"]}},
        ),
        ("all.xml", WMT, {}),
    ],
)
def test_every_way_in_gives_the_same_outputs(name, text, options):
    assert [each.outputs for each in read(name, text, **options)] == OUTPUTS


@pytest.mark.parametrize("extension", ["csv", "jsonl"])
def test_outputs_survive_an_export(db, extension):
    corpus = import_corpus(name="c", sentences=read("all.xml", WMT), source_language="en")
    text = "".join(corpus_lines(corpus, extension))
    assert [each.outputs for each in read(f"c.{extension}", text)] == OUTPUTS


@pytest.mark.parametrize(
    ("files", "message"),
    [([("A", "Eins.\n")], "A.txt has 1"), ([("A", "a\nb\n"), ("A ", "a\nb\n")], "Two systems")],
)
def test_a_short_file_or_a_repeated_name_is_refused(files, message):
    with pytest.raises(UserError, match=message):
        read("en.txt", "One.\nTwo.\n", files)


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (["news.GPT-4.de", "news.Claude-3.5.de"], ["GPT-4", "Claude-3.5"]),
        (["mine.txt"], ["mine"]),
        (["gpt-4.1.txt", "llama-3.1.txt"], ["gpt-4.1", "llama-3.1"]),
        (["gpt-4.txt", "gpt-4.1.txt", "gpt-4.turbo.txt"], ["gpt-4", "gpt-4.1", "gpt-4.turbo"]),
        (["gpt-4.1", "gpt-4.5"], ["gpt-4.1", "gpt-4.5"]),
        (["gpt.mini.en-de.txt", "o4.mini.en-de.hyp"], ["gpt.mini", "o4.mini"]),
        (["out.deepl", "out.google"], ["deepl", "google"]),
    ],
)
def test_uploaded_systems_are_named_after_their_files(files, names):
    assert [name for name, _ in named_by_file([*map(upload, files)])] == names


def test_a_column_gives_a_system_its_whole_name():
    table = upload("a.csv", "text,mt5-base,hyp_gpt-4.1,sys2\nOne.,a,b,c\n")
    (sentence,) = read_corpus(source=table, source_language="en").sentences
    assert sentence.outputs == {"mt5-base": "a", "gpt-4.1": "b", "System 2": "c"}
