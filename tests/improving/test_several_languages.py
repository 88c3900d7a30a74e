import json
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import call_command

import errpara
from errpara.core.languages import path_for
from errpara.improving.rewriting.rewriter import Rewriter
from evaluation.errors import UserError

HEADER = 'msgid ""\nmsgstr ""\n"Content-Type: text/plain; charset=UTF-8\\n"\n'
TEXTS = ["A grim day for us.", "We like tea."]
MEMORY = {"It was grim news.": "It was bleak news."}
TOY = {"source": "en", "engine": "toy"}


def catalogue(messages):
    return HEADER + "".join(f'\nmsgid "{a}"\nmsgstr "{b}"\n' for a, b in messages.items())


@pytest.fixture
def improve(db, toy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("errpara.cli.base.prepare_database", lambda: None)
    Path("in.txt").write_text("We like tea.\n")
    Path("in.csv").write_text("text,de\nWe like tea.,Wir mögen Tee.\nGo home.,\n")
    Path("app.pot").write_text(catalogue({"We like tea.": "", "Go home.": ""}))
    Path("terms.csv").write_text("tea,Tee\n")

    def run(options, targets="de,fr"):
        out = StringIO()
        line = f"improve --source-lang en --target-lang {targets} --engine toy {options}"
        call_command(*line.split(), stdout=out, stderr=StringIO())
        return [json.loads(each) for each in out.getvalue().splitlines()]

    return run


@pytest.mark.parametrize("glossary", ["both.csv", "de=terms.csv,fr=both.csv"])
def test_each_row_says_its_language_and_follows_its_glossary(improve, glossary):
    Path("both.csv").write_text("en,de,fr\ntea,Tee,thé\n")
    german, french = improve(f"in.txt --glossary {glossary}")
    assert (german["language"], french["language"]) == ("de", "fr")
    assert "Tee" in german["translation"]
    assert "thé" in french["translation"]


def test_a_catalogue_that_is_there_has_only_its_gaps_filled_however_often(improve):
    (german := Path("locale/de/app.po")).parent.mkdir(parents=True)
    german.write_text(before := catalogue({"We like tea.": "Wir mögen Tee.", "Old": "Alt"}))
    improve(line := "app.pot --out locale/{lang}/app.po", "de,pt-BR")
    once = {path: path.read_text() for path in Path("locale").rglob("*.po")}
    assert before.removeprefix(HEADER) in once[german]
    assert 'msgid "Go home."\nmsgstr "Go-o home-o."' in once[german]
    assert once[Path("locale/pt_BR/app.po")].count("#, fuzzy") == 2
    improve(line, "de,pt-BR")
    assert {path: path.read_text() for path in once} == once


def test_an_obsolete_translation_is_not_lost_when_its_message_returns(improve):
    Path("de.po").write_text(before := HEADER + '\n#~ msgid "Go home."\n#~ msgstr "Geh heim."\n')
    with pytest.raises(UserError, match="msgmerge"):
        improve("app.pot --out {lang}.po")
    assert Path("de.po").read_text() == before


def test_one_table_holds_every_language_and_keeps_what_people_changed_in_it(improve):
    improve("in.csv --out all.csv")
    table = Path("all.csv")
    assert table.read_text().splitlines() == [
        "text,de,fuzzy,fr",
        "We like tea.,Wir mögen Tee.,needs review: fr,We-o like-o tea-o.",
        'Go home.,Go-o home-o.,"needs review: de, fr",Go-o home-o.',
    ]
    table.write_text(edited := table.read_text().replace("We-o like-o tea-o.", "On aime le thé."))
    improve("in.csv --out all.csv")
    assert table.read_text() == edited
    Path("in.csv").write_text("text\nSomething new.\n")
    with pytest.raises(UserError, match=r"lacks texts of in\.csv"):
        improve("in.csv --out all.csv")


def test_a_language_that_fails_stops_no_other(improve):
    with pytest.raises(UserError, match=r"Not translated into tlh.*Done: de, fr"):
        improve("in.txt --out {lang}.txt", "de,tlh,fr")
    assert sorted(path.stem for path in Path().glob("*.txt")) == ["de", "fr", "in"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("app.pot --out app.po", r"'\{lang\}/app.po'"),
        ("in.txt --out out.txt", "holds one language"),
        ("in.txt --glossary terms.csv", "--glossary de=FILE,fr=FILE"),
        ("in.txt --engine es=toy", "not a target language"),
        ("in.txt --examples in.txt --reference in.txt", "as in de=in.txt"),
    ],
)
def test_mistakes_are_refused_before_anything_is_translated(improve, toy, options, message):
    with pytest.raises(UserError, match=message):
        improve(options)
    assert not toy.seen


def test_each_language_learns_from_its_own_references(improve, monkeypatch):
    taught = {}
    monkeypatch.setattr(
        "errpara.functions.rewrites.Improvement.into",
        lambda _, one, texts, examples: taught.update({one.language: examples}) or [],
    )
    Path("ref.fr").write_text("On aime le thé.\n")
    improve("in.txt --examples in.txt --reference fr=ref.fr")
    assert taught == {"de": [], "fr": [("We like tea.", ["On aime le thé."])]}


@pytest.mark.parametrize(
    ("pattern", "typed", "there", "expected"),
    [
        ("{lang}/a.po", "pt-BR", "x", "pt_BR/a.po"),
        ("{lang}/a.po", "pt_BR", "pt-BR", "pt-BR/a.po"),
        ("{lang}/a.xlf", "de,pt_BR", "x", "pt_BR/a.xlf"),
        ("{lang}/a.xlf", "Portuguese (Brazil)", "x", "pt-BR/a.xlf"),
        ("{lang}/a.xlf", "pt-BR", "pt_BR", "pt_BR/a.xlf"),
    ],
)
def test_a_region_is_spelled_as_found_or_as_typed(tmp_path, pattern, typed, there, expected):
    (tmp_path / there).mkdir()
    assert path_for(tmp_path / pattern, "pt-BR", typed) == tmp_path / expected


def test_the_function_gives_a_dict_and_finds_the_edits_once(toy, monkeypatch):
    alone = errpara.improve(TEXTS, target="fr", memory=MEMORY, **TOY)
    searched, find = [], Rewriter._find
    monkeypatch.setattr(Rewriter, "_find", lambda *args: searched.append(args[1]) or find(*args))
    both = errpara.improve(iter(TEXTS), target="German,fr", memory=iter(MEMORY.items()), **TOY)
    assert list(both) == ["de", "fr"]
    assert both["fr"] == alone
    assert alone[0].chosen == "A bleak day for us."
    assert searched == TEXTS
    assert errpara.improve(TEXTS, target=["fr"], memory=MEMORY, **TOY) == {"fr": alone}


def test_its_siblings_take_engines_glossaries_and_translations_by_language(toy):
    pair = {"source": "en", "target": ("de", "fr"), "engine": {"de": "toy", "French": "toy"}}
    chosen = errpara.choose(TEXTS[1:], [[]], glossary={"de": {"tea": "Tee"}}, **pair)
    assert ["Tee" in each[0].translation for each in chosen.values()] == [True, False]
    spans = errpara.find_spans(TEXTS[1:], translations={"de": ["Tee."]}, detector="random", **pair)
    assert [each[0].translation for each in spans.values()] == ["Tee.", "We-o like-o tea-o."]


@pytest.mark.parametrize(
    "options",
    [{"glossary": {"tea": "Tee"}}, {"examples": [("Tea.", "Tee.")]}, {"engine": {"es": "toy"}}],
)
def test_the_function_never_gives_one_language_what_is_anothers(toy, options):
    with pytest.raises(UserError, match=r"by language|not a target language"):
        errpara.improve(TEXTS, target=["de", "fr"], **TOY | options)
