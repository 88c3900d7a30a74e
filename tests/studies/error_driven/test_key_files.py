"""An app's files of keys go through a campaign, and nothing that people translated is lost."""

import io
import json
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from errpara.campaigns.lifecycle import add_language
from errpara.corpus.catalogue_folders import key_file_path
from errpara.corpus.editions import edition_for
from errpara.corpus.models import Corpus
from errpara.corpus.reader import Upload
from errpara.studies.variants.delivered_languages import deliver_download
from errpara.studies.variants.delivery import overrule
from evaluation.errors import UserError
from tests.formats.test_key_files import FILES, translations
from tests.polyglot import (
    POND,
    VERDICT,
    draft_languages,
    finish_languages,
    in_language,
    run_languages,
)
from tests.studies.error_driven.test_delivered_files import command
from tests.studies.error_driven.test_delivered_languages import (
    GOOD_POND,
    GOOD_VERDICT,
    body,
    deliver,
    finished,
    in_own_folder,  # noqa: F401
    save,
)
from tests.toy import foreign

pytestmark = pytest.mark.usefixtures("polyglot", "in_own_folder")

CAT, DOG = "The cat sleeps.", "The dog barks."


def load(name):
    return json.loads(Path(name).read_text())


def references(language):
    edition = next(each for each in Corpus.objects.all() if each.target_language == language)
    return {
        each.key: each.given_references for each in edition.sentences.all() if each.given_references
    }


def test_json_through_a_campaign_in_two_languages():
    source = {"law": {"verdict": VERDICT}, "pond": POND, "cat": CAT}
    save("en.json", json.dumps(source, indent=2))
    save("given/de.json", json.dumps({"old": "Alt", "pond": "Teich"}))
    campaign = finished("en.json", "de,fr", "--reference=given/de.json")
    assert (references("de"), references("fr")) == ({"pond": ["Teich"]}, {})

    save("fr.json", json.dumps({"cat": "Chat"}))
    deliver("--out={lang}.json")
    german = {"old": "Alt", "pond": "Teich", "law": {"verdict": GOOD_VERDICT}, "cat": foreign(CAT)}
    assert load("de.json") == german
    assert load("fr.json") == {
        "cat": "Chat",
        "law": {"verdict": foreign(VERDICT)},
        "pond": GOOD_POND,
    }

    # errpara's own translation gives way to a later choice, and a person's edit does not.
    save("de.json", json.dumps(load("de.json") | {"cat": "Katze"}))
    overrule(entry=campaign.entries.get(sentence__key="law.verdict"), text=VERDICT)
    deliver("--lang=de", "--out=de.json")
    german |= {"cat": "Katze", "law": {"verdict": in_language(VERDICT, "de")}}
    assert load("de.json") == german
    command("corpus", "add", "app", "en.json", "--reference=de=de.json")
    assert references("de") == {"pond": ["Teich"], "cat": ["Katze"]}

    with pytest.raises(UserError, match="would lose its source text"):
        deliver("--lang=de", "--out=en.json")
    with pytest.raises(UserError, match="not the corpus’s"):
        deliver("--source", "--out=de.json")
    deliver("--source", "--out=better.json")
    assert load("better.json").keys() == source.keys()

    save("more.json", json.dumps({"pets": {"dog": DOG}}))
    command("corpus", "add", "app", "more.json")
    edition_for(
        campaign.corpus, "cs", references=[Upload("cs.json", io.BytesIO(b'{"cat": "Mic"}'))]
    )
    add_language(campaign=campaign, language="cs")
    file = deliver_download(finish_languages(campaign), is_alone=False, may_see_file=True)
    with ZipFile(io.BytesIO(b"".join(file.chunks))) as archive:
        found = {name: json.loads(archive.read(name)) for name in archive.namelist()}
    assert found["de.json"] == german | {"pets": {"dog": foreign(DOG)}}
    assert (found["cs.json"]["cat"], found["fr.json"]["pets"]) == ("Mic", {"dog": foreign(DOG)})

    save("en.json", json.dumps({"pond": POND, "hound": DOG}))
    command("corpus", "update", "app", "en.json")
    run_languages(campaign)
    deliver("--out=new/{lang}.json")
    assert load("new/fr.json") == {"pond": GOOD_POND, "hound": foreign(DOG)}
    assert (load("new/de.json")["pond"], load("new/de.json")["hound"]) == ("Teich", foreign(DOG))


def test_a_changed_text_is_translated_again_unless_a_person_had_translated_it():
    save("en.json", json.dumps({"cat": CAT, "dog": DOG}))
    save("de.json", json.dumps({"dog": "Hund"}))
    campaign = finished("en.json", "de", "--reference=de.json")
    deliver("--out=de.json")
    for word in ("Now", "Then"):
        save("en.json", json.dumps({"cat": f"{word} {CAT}", "dog": f"{word} {DOG}"}))
        assert "which stays: 1 (dog)" in command("corpus", "update", "app", "en.json")
    run_languages(campaign)
    deliver("--out=de.json")
    assert load("de.json") == {"cat": foreign(f"Then {CAT}"), "dog": "Hund"}
    save("en.json", json.dumps({"dog": "The dog is quiet."}))
    with pytest.raises(UserError, match="would lose its source text"):
        deliver("--out=en.json")


def test_a_qt_file_s_translations_stay_with_their_language_and_outlive_a_template():
    make = FILES["app.ts"][0]
    data = make({"cat": CAT, "dog": DOG}).replace('"pl"', '"de"')
    save("app_de.ts", data.replace(' type="unfinished"/>', ">Katze</translation>", 1))
    campaign = finished("app_de.ts")
    save("app.ts", make({"cat": CAT, "dog": DOG, "pond": POND}).replace(' language="pl"', ""))
    command("corpus", "update", "app", "app.ts")
    finish_languages(campaign)
    deliver("--out=app_{lang}.ts")
    found = [translations(Path(f"app_{each}.ts").read_bytes()) for each in ("de", "fr")]
    assert [each[0] for each in found] == [(None, "Katze"), ("unfinished", foreign(CAT))]
    assert [each[2] for each in found] == [("unfinished", foreign(POND)), ("unfinished", GOOD_POND)]


def test_a_page_is_delivered_again_until_a_person_has_edited_it():
    save("page.md", f"# {CAT}\n")
    finished("page.md", "de")
    deliver("--out=de.md")
    deliver("--out=de.md")
    assert Path("de.md").read_text() == f"# {foreign(CAT)}\n"
    save("de.md", "# Katze\n")
    for out, cause in {"de.md": "a person may have", "page.md": "its source text"}.items():
        with pytest.raises(UserError, match=cause):
            deliver(f"--out={out}")


def test_improve_fills_the_gaps_of_each_language_s_file():
    make, parse = FILES["strings.xml"]
    save(source := "values/strings.xml", make({"cat": CAT, "dog": DOG}))
    save("values-de/strings.xml", make({"dog": "Hund"}))
    words = ["improve", source, "--source-lang=en", "--engine=polyglot"]
    command(*words, "--target-lang=de,pt-BR", "--out=values-{lang}/strings.xml")
    found = [parse(Path(f"values-{each}/strings.xml").read_bytes()) for each in ("de", "pt-rBR")]
    assert found == [{"cat": foreign(CAT), "dog": dog} for dog in ("Hund", foreign(DOG))]
    with pytest.raises(UserError, match="would lose its source text"):
        command(*words, "--target-lang=de", f"--out={source}")
    save("other.xml", make({"bird": "Vogel"}))
    with pytest.raises(UserError, match="none of the keys"):
        command(*words, "--target-lang=de", "--out=other.xml")


@pytest.mark.parametrize(
    ("name", "file_format", "language", "path"),
    [
        ("strings.xml", "android", "zh-Hans", "values-b+zh+Hans/strings.xml"),
        ("Localizable.strings", "strings", "pt-BR", "pt-BR.lproj/Localizable.strings"),
        ("app.properties", "properties", "pt-BR", "app_pt_BR.properties"),
        ("messages.json", "json", "pt-BR", "_locales/pt_BR/messages.json"),
        ("shop.en.yml", "yaml", "de", "shop.de.yml"),
        ("App.resx", "resx", "pt-BR", "App.pt-BR.resx"),
    ],
)
def test_a_language_s_file_is_named_as_its_platform_expects(name, file_format, language, path):
    assert key_file_path(name, file_format, "en", language) == Path(path)


def test_the_api_takes_a_file_with_its_translation_and_gives_that_back_filled(admin_client):
    given = {
        "en.yml": f"en:\n  cat: {CAT}\n  dog: {DOG}\n",
        "de.yml": "de:\n  # Geprüft\n  dog: Hund\n",
    }
    source, reference = (SimpleUploadedFile(name, text.encode()) for name, text in given.items())
    fields = {"name": "app", "source_language": "en", "file": source, "references": reference}
    made = admin_client.post("/api/v1/corpora/", fields)
    assert made.status_code == 201, made.content
    finish_languages(draft_languages(corpus=Corpus.objects.get(), languages="de"))
    response = admin_client.get("/api/v1/campaigns/app/delivery/")
    assert body(response).decode() == f"{given['de.yml']}  cat: {foreign(CAT)}\n"
    assert "de.yml" in response["Content-Disposition"]
