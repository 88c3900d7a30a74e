"""Corpora with several target languages, as the command line makes them."""

import io
import json
import zipfile

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command

from errpara.campaigns.access import corpora_for
from errpara.core.unseen import unseen
from errpara.corpus.editions import edition_for, find_edition
from errpara.corpus.filled_files import left_alone, write_kept_file
from errpara.corpus.models import Corpus, Sentence
from errpara.corpus.storage import delete_corpus
from evaluation.errors import UserError
from tests.corpus.files import upload

pytestmark = pytest.mark.django_db

PLURAL = 'msgid "%d file"\nmsgid_plural "%d files"\nmsgstr[0] ""\nmsgstr[1] ""\n'
TABLE = "id,en,de,fr\na,Open it.,Öffne es.,\nb,Save it.,,Enregistre-le.\n"


def po(language, *messages):
    header = f'msgid ""\nmsgstr ""\n"Language: {language}\\n"\n"Last-Translator: Ute\\n"\n'
    header += '"Content-Type: text/plain; charset=UTF-8\\n"\n'
    spelled = (
        m if isinstance(m, str) else 'msgid "{}"\nmsgstr "{}"\n'.format(*m) for m in messages
    )
    return "\n".join([header, *spelled])


def xliff(language, *units):
    body = "".join(
        f'\n  <trans-unit id="{key}"><source>{source}</source>'
        + f"<target>{target}</target>" * bool(target)
        + "</trans-unit>"
        for key, source, target in units
    )
    named = f' target-language="{language}"' * bool(language)
    return (
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">'
        f'<file original="app" source-language="en"{named}><body>{body}\n</body></file></xliff>'
    )


TEMPLATE = po("", ("Open", ""), ("Save", ""), PLURAL)
GERMAN = po("de", ("Gone", "Weg"), '# Geprüft\nmsgid "Open"\nmsgstr "Öffnen"\n')
FOLDER = {
    "locale/app.pot": TEMPLATE,
    "locale/de/LC_MESSAGES/app.po": GERMAN,
    "locale/de/LC_MESSAGES/app.mo": "\0",
    "locale/pt_BR/LC_MESSAGES/app.po": po("", ("Save", "Salvar")),
    "locale/en/LC_MESSAGES/app.po": po("en", ("Open", "Open")),
}


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line, files=None):
        for name, text in (files or {}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        out = io.StringIO()
        words = line.split() + ["--source-lang", "en"] * line.startswith("import")
        call_command("corpus", *words, stdout=out, stderr=out)
        return out.getvalue()

    return run


def app(language=""):
    main = Corpus.objects.get(name="app")
    return find_edition(main, language) if language else main


def references():
    editions = app().languages()
    assert len({tuple(each.sentences.values_list("key", "text")) for each in editions}) == 1
    return {
        each.target_language: {
            s.text: s.given_references[0] for s in each.sentences.all() if s.given_references
        }
        for each in editions
    }


def filled(language):
    def translate(sentence, segment):
        return f"MT {sentence.text}" if segment.kept is None else None

    return write_kept_file(app(language), language, translate)[0].decode()


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


def test_a_folder_is_one_corpus_and_each_catalogue_comes_back_with_its_gaps_filled(run):
    run("import app locale", FOLDER)
    assert references() == {"de": {"Open": "Öffnen"}, "pt-BR": {"Save": "Salvar"}}
    assert [each.text for each in app().sentences.all()] == ["Open", "Save", "%d file", "%d files"]
    german = filled("de")
    assert GERMAN.split("\n\n", 1)[1] in german
    assert 'msgstr "MT Save"' in german
    assert 'msgstr[1] "MT %d files"' in german
    assert app("pt-BR").file_options["path"] == "pt_BR/LC_MESSAGES/app.po"
    assert left_alone(app("pt-BR"), "pt-BR").texts == {"Save"}
    before = list(Sentence.objects.values_list("pk"))
    run("import app locale")
    assert list(Sentence.objects.values_list("pk")) == before
    assert run("list") == "app\ten\tde,pt-BR\n"


def test_a_language_with_no_catalogue_starts_from_the_template(run):
    said = run("import app locale --target-lang ru,de,pt-PT", FOLDER)
    assert "ru: No catalogue yet. It will be ru/LC_MESSAGES/app.po." in said
    assert references() == {"ru": {}, "de": {"Open": "Öffnen"}, "pt-PT": {}}
    assert "nplurals=3" in filled("ru")
    assert 'msgstr[2] "MT %d files"' in filled("ru")


def test_a_zip_keeps_its_layout_but_no_path_leads_out_of_it(run):
    files = {**FOLDER, "../../fr/app.po": po("fr"), "__MACOSX/locale/._app.pot": "\0"}
    run("import app all.zip", {"all.zip": zipped(files)})
    assert app("de").file_options["path"] == "locale/de/LC_MESSAGES/app.po"
    assert app("fr").file_options["path"] == "fr/app.po"


def test_a_template_takes_its_own_domain_from_a_folder(run):
    more = {
        "locale/de/LC_MESSAGES/admin.po": po("de", ("Open", "Auf")),
        "locale/admin.pot": TEMPLATE,
    }
    run("import app locale/app.pot --catalogues locale", FOLDER | more)
    assert references()["de"] == {"Open": "Öffnen"}


def test_with_no_template_the_catalogues_share_their_messages(run):
    run(
        "import app po", {"po/app.de.po": GERMAN, "po/app.sr@latin.po": po("sr", ("Save", "Snimi"))}
    )
    assert references() == {"de": {"Gone": "Weg", "Open": "Öffnen"}, "sr-Latn": {"Save": "Snimi"}}
    assert "Geprüft" not in filled("sr-Latn")
    assert "MT Open" in filled("sr-Latn")


def test_an_obsolete_translation_comes_back_and_a_stale_context_takes_no_place(run):
    stale = (
        'msgctxt "old"\nmsgid "Open"\nmsgstr "Offen"\n',
        '#~ msgid "Save"\n#~ msgstr "Sichern"\n',
    )
    run("import app po", {"po/app.pot": TEMPLATE, "po/de.po": po("de", *stale)})
    assert references() == {"de": {"Save": "Sichern"}}
    assert "MT Open" in filled("de")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"x/de/app.po": GERMAN, "x/fr/admin.po": po("fr")}, "two domains"),
        ({"x/app.pot": TEMPLATE, "x/admin.pot": TEMPLATE, "x/de.po": GERMAN}, "two domains"),
        ({"x/de.po": GERMAN, "x/de/app.po": GERMAN}, "both catalogues for de"),
        ({"x/fr.po": GERMAN}, "in de by its header, but in fr by its path"),
        ({"x/app.po": po("", ("Open", "Auf"))}, "neither its header nor its path"),
        ({"x/app.pot": TEMPLATE}, "Name the target languages"),
        ({"x/de.po": GERMAN, "x/fr.xlf": xliff("fr")}, "differ in format"),
        ({"x/a.csv": TABLE}, "no PO or XLIFF"),
        ({"x/de.po": GERMAN, "x/fr.po": "msgid nonsense"}, "fr.po is not a PO file"),
    ],
)
def test_a_folder_that_is_not_clear_is_refused_with_the_cause(run, files, cause):
    with pytest.raises((UserError, CommandError), match=cause):
        run("import app x", files)
    assert not Corpus.objects.exists()


def test_a_zip_is_refused_if_damaged_or_too_large(run, monkeypatch):
    with pytest.raises((UserError, CommandError), match="damaged"):
        run("import app x.zip", {"x.zip": zipped(FOLDER)[:200]})
    monkeypatch.setattr("errpara.formats.text.MAX_FILE_MEGABYTES", 1)
    with pytest.raises((UserError, CommandError), match="over the limit"):
        run("import app x.zip", {"x.zip": zipped({"de.po": " " * 1_000_001})})


def test_xliff_files_gain_the_units_and_the_sources_of_their_template(run):
    units = ("open", "Open", ""), ("save", "Save all", ""), ("new", 'New <x id="N"/>', "")
    german = xliff("de", ("open", "Open", "Öffnen"), ("save", "Save", "Sichern"))
    run(
        "import app x --target-lang de,cs", {"x/app.xlf": xliff("", *units), "x/app.de.xlf": german}
    )
    assert references() == {"de": {"Open": "Öffnen"}, "cs": {}}
    assert '<source>Save all</source><target state="needs-review-translation">Sichern' in filled(
        "de"
    )
    assert 'MT New <x id="N"/>' in filled("de")
    assert 'target-language="cs"' in filled("cs")
    assert app("cs").file_options["path"] == "app.cs.xlf"


def test_xliff_ids_that_only_count_do_not_pair_units(run):
    files = {
        "x/de.xlf": xliff("de", ("1", "Open", "Öffnen"), ("2", "Save", "Sichern")),
        "x/fr.xlf": xliff("fr", ("1", "Save", "Enregistrer")),
    }
    run("import app x", files)
    assert references()["fr"] == {"Save": "Enregistrer"}
    assert "MT Open" in filled("fr")


def tmx(*variants):
    tuvs = "".join(f'<tuv xml:lang="{code}"><seg>{text}</seg></tuv>' for code, text in variants)
    return f'<tmx version="1.4"><header/><body><tu tuid="a">{tuvs}</tu></body></tmx>'


SEVERAL = {
    "t.csv": "id,en,de,fr\na,Open it.,Öffne es.,Ouvre-le.\n",
    "r.csv": "text,ref_de,ref_fr\nOpen it.,Öffne es.,Ouvre-le.\n",
    "t.jsonl": json.dumps(
        {"translation": {"en": "Open it.", "de": "Öffne es.", "fr": "Ouvre-le."}}
    ),
    "t.tmx": tmx(("en", "Open it."), ("de-DE", "Öffne es."), ("fr", "Ouvre-le.")),
}


@pytest.mark.parametrize("name", SEVERAL)
@pytest.mark.parametrize("at_once", [True, False])
def test_each_language_has_its_own_column(run, name, at_once):
    run(f"import app {name} --target-lang {'de,fr,cs' if at_once else 'de'}", SEVERAL)
    with unseen():
        edition_for(app(), "fr"), edition_for(app(), "cs")
    assert references() == {
        "de": {"Open it.": "Öffne es."},
        "fr": {"Open it.": "Ouvre-le."},
        "cs": {},
    }
    assert "MT Open it." in filled("cs")
    assert "Ouvre-le." in run("export app --lang French")


def test_a_mark_for_review_is_only_of_the_languages_that_it_lists(run):
    table = "en,de,fr,fuzzy\nOpen it.,Auf.,Ouvre-le.,needs review: de\n"
    run("import app t.csv --target-lang de,fr", {"t.csv": table})
    assert references() == {"de": {}, "fr": {"Open it.": "Ouvre-le."}}


def test_a_column_that_names_no_language_is_taken_for_no_other(run):
    files = {"t.csv": "text,target\nOpen it.,Öffne es.\nSave it.,\n"}
    with pytest.raises((UserError, CommandError), match="which language its column 'target'"):
        run("import app t.csv --target-lang de,fr", files)
    run("import app t.csv --target-lang de,fr --reference-column de=target")
    edition_for(app(), "cs")
    assert references() == {"de": {"Open it.": "Öffne es."}, "fr": {}, "cs": {}}
    assert filled("cs").splitlines()[2] == "Save it.,,MT Save it.,needs review: cs"


def test_plain_text_takes_a_file_for_each_language(run):
    files = {"n.en": "One.\n\nTwo.\n", "n.de": "Eins.\n\nZwei.\n", "r.txt": "Un.\n\nDeux.\n"}
    with pytest.raises((UserError, CommandError), match=r"as in de=r\.txt"):
        run("import app n.en --target-lang de,fr --reference r.txt", files)
    run("import app n.en --target-lang de,fr --reference n.de --translation fr=r.txt")
    assert app("fr").sentences.last().supplied_translation == "Deux."
    edition_for(app(), "es", references=[upload("es.txt", "Uno.\n\nDos.\n")])
    run("add app m.en --reference fr=m.txt", {"m.en": "Three.\n", "m.txt": "Trois.\n"})
    assert references() == {
        "de": {"One.": "Eins.", "Two.": "Zwei."},
        "fr": {"Three.": "Trois."},
        "es": {"One.": "Uno.", "Two.": "Dos."},
    }


@pytest.mark.parametrize(
    ("name", "text"), [("de.po", GERMAN), ("de.xlf", xliff("de", ("open", "Open", "Öffnen")))]
)
def test_a_new_language_has_every_sentence_and_nothing_of_the_first(run, name, text):
    run(f"import app {name}", {name: text})
    run("add app more.csv", {"more.csv": "id,text,reference\nlater,Later on.,Später.\n"})
    edition_for(app(), "cs")
    czech = filled("cs")
    assert references()["cs"] == {}
    assert "MT Open" in czech
    assert "MT Later on." in czech
    assert not any(word in czech for word in ("Öffnen", "Später", "Geprüft", "Ute", '"de"', ": de"))


def test_a_corpus_that_keeps_no_file_gains_a_language(run):
    run("import app t.csv --target-lang de", {"t.csv": TABLE})
    app().file_parts.all().delete()
    Corpus.objects.update(file_format="", file_options={})
    assert edition_for(app(), "fr").sentences.count() == 2
    assert references()["fr"] == {}


@pytest.mark.parametrize("given", ["locale", "locale/app.pot", "locale/app.pot --target-lang de"])
def test_a_later_template_adds_to_every_language_and_loses_no_translation(run, given):
    run("import app locale --target-lang de,pt-BR,cs", FOLDER)
    run(f"add app {given}", {"locale/app.pot": TEMPLATE + '\nmsgid "Quit"\nmsgstr ""\n'})
    assert references() == {"de": {"Open": "Öffnen"}, "pt-BR": {"Save": "Salvar"}, "cs": {}}
    assert all("MT Quit" in filled(each) for each in ("de", "pt-BR", "cs"))
    assert 'msgstr "Öffnen"' in filled("de")


def test_a_catalogue_comes_back_to_its_own_language_and_adds_no_stale_message(run):
    run("import app locale", FOLDER)
    run("add app de.po", {"de.po": GERMAN + '\nmsgid "Save"\nmsgstr "Sichern"\n'})
    french = po("fr", ("Open", "Ouvrir"), ("Old", "Vieux"))
    assert "fr, a new language" in run("add app fr.po --target-lang fr", {"fr.po": french})
    assert app().sentences.count() == 4
    assert references() == {
        "de": {"Open": "Öffnen", "Save": "Sichern"},
        "pt-BR": {"Save": "Salvar"},
        "fr": {"Open": "Ouvrir"},
    }
    assert all(each in filled("de") for each in ("Sichern", "MT %d files"))
    assert all(each in filled("fr") for each in ("Ouvrir", "Vieux", "MT Save"))
    assert app("fr").file_options["path"] == "fr/LC_MESSAGES/app.po"


def test_a_table_adds_to_every_language_or_to_none(run):
    run("import app t.csv --target-lang de,fr", {"t.csv": TABLE})
    with pytest.raises((UserError, CommandError), match="other references"):
        run("add app m.csv", {"m.csv": "id,en,fr\nc,Quit it.,\nb,Save it.,Autre.\n"})
    assert Sentence.objects.count() == 4
    run("add app m.csv --target-lang fr", {"m.csv": "id,text,reference\nc,Quit it.,Quitte.\n"})
    assert references()["fr"]["Quit it."] == "Quitte."
    assert references()["de"] == {"Open it.": "Öffne es."}
    assert "c,Quit it.,MT Quit it.,," in filled("de")


def test_the_preview_shows_each_language_and_stores_nothing(run):
    said = run("import app t.csv --target-lang de,fr --preview", {"t.csv": TABLE})
    assert "Target: fr. With a reference: 1." in said
    assert "not read" not in said
    assert not Corpus.objects.exists()


def test_editions_are_not_listed_and_go_with_their_corpus(run, django_capture_on_commit_callbacks):
    run("import app t.csv --target-lang de,fr", {"t.csv": TABLE})
    Corpus.objects.update(owner=(user := User.objects.create(username="ana")))
    assert list(corpora_for(user)) == list(corpora_for(user, change=True)) == [app()]
    with django_capture_on_commit_callbacks(execute=True):
        delete_corpus(corpus=app())
    assert not Sentence.objects.exists()
