import io
import json
from dataclasses import replace

import openpyxl
import pytest

from errpara.formats.corpora import FORMATS, format_of
from errpara.formats.corpora.base import Document
from errpara.formats.corpora.written_back import in_own_column, with_contents, write_back
from evaluation.errors import UserError

TMX = """<tmx version="1.4"><header srclang="en"/><body>
<tu><tuv xml:lang="en"><seg>Yes</seg></tuv><tuv xml:lang="de-DE"><seg>Ja</seg></tuv></tu>
<tu><tuv xml:lang="en"><seg>Go</seg></tuv></tu>
</body></tmx>"""


def opened(name, data, target=""):
    data = data.encode() if isinstance(data, str) else data
    return Document(name, io.BytesIO(data), source_language="en", target_language=target)


def written(name, data, targets=("de", "fr"), *, suggests=False):
    document, file_format = opened(name, data), format_of(name)
    for target in targets:

        def lookup(segment, target=target):
            return f"{segment.text} à {target}" if suggests or segment.kept is None else None

        own = in_own_column(replace(document, target_language=target), file_format, targets)
        document = with_contents(document, data := write_back(own, file_format, lookup))
    return data


def test_a_table_gets_a_column_for_each_language_and_only_its_gaps_are_filled():
    once = written("a.csv", "en,German\nYes,Ja\nGo,\n")
    assert once.decode("utf-8-sig").splitlines() == [
        "en,German,fuzzy,French",
        "Yes,Ja,needs review: fr,Yes à fr",
        'Go,Go à de,"needs review: de, fr",Go à fr',
    ]
    assert written("a.csv", once) == once


@pytest.mark.parametrize(
    ("header", "targets", "added"),
    [
        ("text,translation", ["de", "fr"], "de,fuzzy,fr"),
        ("text,ref_de", ["de", "fr"], "machine_translation_de,fr,fuzzy"),
        ("text,mt_de", ["de", "fr"], "fr,fuzzy"),
        ("text,de_DE", ["de", "fr-CA"], "fuzzy,fr_CA"),
        ("text,pt", ["pt-BR", "pt-PT"], "pt-BR,fuzzy,pt-PT"),
        ("text,pt-PT", ["pt-BR", "de"], "pt-BR,fuzzy,de"),
        ("text,id", ["id", "mt"], "Indonesian,fuzzy,Maltese"),
    ],
)
def test_no_language_takes_the_column_of_another(header, targets, added):
    data = written("a.csv", f"{header}\nGo,\n", targets)
    assert data.decode("utf-8-sig").splitlines()[0] == f"{header},{added}"
    assert written("a.csv", data, targets).count(b",") == data.count(b",")


def test_a_file_that_comes_back_gives_each_language_its_own_reviewed_translations():
    data = written("a.tsv", "text\nGo\nStop\n").replace(b"needs review: de, fr", b"", 1)
    for target in ("de", "fr"):
        segments = FORMATS["tsv"].read(opened("a.tsv", data, target)).segments
        assert [each.references for each in segments] == [[f"Go à {target}"], [""]]


def test_suggestions_and_remarks_are_kept_apart():
    data = written("a.csv", "text,de,fr,Fuzzy\nYes,Ja,Oui,\nGo,,,ask Ana\n", suggests=True)
    header, first, second = data.decode("utf-8-sig").splitlines()
    assert header == "text,de,fr,Fuzzy,errpara_suggestion_de,errpara_suggestion_fr"
    assert first == "Yes,Ja,Oui,,errpara suggests: Yes à de,errpara suggests: Yes à fr"
    assert second == 'Go,Go à de,Go à fr,"needs review: de, fr; ask Ana",,'


def test_json_lines_get_a_key_for_each_language_beside_the_others():
    flat = json.loads(written("a.jsonl", '{"text": "Go", "de": "Los"}\n'))
    assert flat == {"text": "Go", "de": "Los", "fr": "Go à fr", "fuzzy": "needs review: fr"}
    nested = json.loads(written("a.jsonl", '{"translation": {"en": "Go", "de": "Los"}}\n'))
    assert nested["translation"] == {"en": "Go", "de": "Los", "fr": "Go à fr"}


def test_a_workbook_gets_a_column_for_each_language():
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["text"])
    book.active.append(["Go"])
    book.save(stream)
    sheet = openpyxl.load_workbook(io.BytesIO(written("a.xlsx", stream.getvalue()))).active
    assert list(sheet.values) == [
        ("text", "de", "fuzzy", "fr"),
        ("Go", "Go à de", "needs review: de, fr", "Go à fr"),
    ]


def test_a_translation_memory_gets_variants_in_a_language_that_it_lacks():
    data = written("a.tmx", TMX)
    german, french = (FORMATS["tmx"].read(opened("a.tmx", data, t)).segments for t in ("de", "fr"))
    assert [(each.kept, each.translation) for each in german] == [("Ja", ""), (None, "Go à de")]
    assert [each.translation for each in french] == ["Yes à fr", "Go à fr"]
    assert data.count(b'"de-DE"') == 2


def test_a_table_without_a_header_is_refused():
    with pytest.raises(UserError, match="no header"):
        written("a.csv", "The shop is closed today.\nWe left at seven.\n")
