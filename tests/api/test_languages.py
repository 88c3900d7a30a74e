"""Corpora and campaigns with several target languages, through the API."""

import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from errpara.campaigns.models import Campaign
from errpara.corpus.models import Corpus, Sentence
from hits.access import grant
from tests.exports.bundles import zip_up
from tests.polyglot import POND, VERDICT, draft_languages, finish_languages, run_languages

pytestmark = pytest.mark.usefixtures("polyglot")
APP = {"name": "app", "source_language": "en"}
TOY = {"parser": "toy", "detector": "rule"}


def upload(name, text):
    return SimpleUploadedFile(name, text if isinstance(text, bytes) else text.encode())


def column(api, path, name):
    return [row[name] for row in api(f"GET {path}")["results"]]


def references(api, *languages):
    return [column(api, f"corpora/app/sentences/?lang={each}", "references") for each in languages]


def catalogue(language, translation):
    header = f'msgid ""\nmsgstr "Language: {language}\\n"\n\n'
    return f'{header}msgid "Tea"\nmsgstr "{translation}"\n'


@pytest.fixture
def several(researcher):
    campaign = draft_languages(VERDICT, POND)
    grant(project=campaign.project, user=researcher, role="owner")
    Corpus.objects.update(owner=researcher)
    return campaign


def test_rows_have_references_and_translations_by_language(api):
    tea = {"text": "Tea", "references": {"de": ["Tee"], "Czech": ["Čaj"]}}
    body = APP | {
        "target_language": ["de", "cs"],
        "sentences": [tea | {"translation": {"cs": "T"}}],
    }
    for _ in range(2):
        assert api("POST corpora/", body, status=201)["languages"] == ["de", "cs"]
    api("POST corpora/", body | {"sentences": [tea]}, status=409)
    assert column(api, "corpora/?target_language=cs", "name") == ["app"]
    assert column(api, "corpora/app/sentences/?lang=cs", "translation") == ["T"]

    milk = {"text": "Milk", "references": {"cs": ["Mléko"]}, "translation": {"cs": "M"}}
    french = [{"text": "Tea", "references": ["Thé"]}]
    for _ in range(2):
        api("POST corpora/app/sentences/", {"sentences": [milk]})
        api("POST corpora/app/sentences/?lang=fr", {"sentences": french})
    expected = [[["Tee"], []], [["Čaj"], ["Mléko"]], [["Thé"], []]]
    assert references(api, "de", "cs", "fr") == expected
    assert "Thé" in api("GET corpora/app/sentences.csv?lang=fr").decode()
    api("GET corpora/app/sentences/?lang=es", status=400)


@pytest.mark.parametrize(
    ("query", "row", "status"),
    [
        ("", {"references": ["Tee"]}, 400),
        ("", {"references": {"es": ["Té"]}}, 400),
        ("", {"references": {"de": ["Tee"], "German": ["Tee"]}}, 400),
        ("", {"references": {"de": {"de": ["Tee"]}}}, 400),
        ("", {"translation": {"de": "Tee", "fr": "Thé"}}, 409),
        ("?lang=es", {"id": "1"}, 409),
    ],
)
def test_rows_whose_language_is_in_doubt_add_nothing(api, several, query, row, status):
    body = {"sentences": [{"text": "Tea"} | row]}
    api(f"POST corpora/app/sentences/{query}", body, status=status)
    assert (Corpus.objects.count(), Sentence.objects.count()) == (2, 4)


def test_rows_with_no_references_leave_a_corpus_free_for_any_language(api, researcher):
    corpus = draft_languages(VERDICT, languages="de").corpus
    Corpus.objects.update(owner=researcher)
    grant(project=corpus.campaigns.get().project, user=researcher, role="owner")
    added = api("POST corpora/app/sentences/", {"sentences": [{"text": POND}]})
    assert (added["size"], added["target_language"]) == (2, "")


def test_references_reach_the_first_language_of_a_corpus_that_named_none(api, several):
    rows = [{"text": VERDICT, "references": {"de": ["Urteil"], "fr": ["verdict"]}}]
    api("POST corpora/app/sentences/", {"sentences": rows})
    found = [each.corpus.sentences.first().references for each in Campaign.objects.order_by("pk")]
    assert found == [["Urteil"], ["verdict"]]


@pytest.mark.parametrize("way", ["files", "zip", "references"])
def test_several_files_are_one_corpus(api, way):
    files = {"de.po": catalogue("de", "Tee"), "cs.po": catalogue("cs", "Čaj")}
    form = {
        "files": {"file": [upload(*each) for each in files.items()]},
        "zip": {"file": upload("locale.zip", zip_up(files))},
        "references": {
            "file": upload("news.txt", "Tea"),
            "references": [upload("news.cs.txt", "Čaj"), upload("de=ours.txt", "Tee")],
        },
    }[way]
    form |= APP | {"target_language": ["de", "cs"]}
    assert api("POST corpora/", form, format="multipart", status=201)["languages"] == ["de", "cs"]
    french = {"file": upload("fr.po", catalogue("fr", "Thé"))}
    if way == "references":
        french = {"file": upload("news.txt", "Tea"), "references": upload("ours.txt", "Thé")}
    api("POST corpora/app/sentences/?lang=fr", french, format="multipart")
    assert references(api, "de", "cs", "fr") == [[["Tee"]], [["Čaj"]], [["Thé"]]]


def test_a_campaign_is_made_and_changed_with_an_engine_for_each_language(api):
    api("POST corpora/", APP | {"sentences": [{"text": POND}]}, status=201)
    body = {"name": "shop", "corpus": "app", "target_language": ["de", "fr"], **TOY}
    api("POST campaigns/", body | {"engine": {"es": "toy"}}, status=400)
    made = api("POST campaigns/", body | {"engine": {"de": "polyglot", "fr": "toy"}}, status=201)
    french = {"language": "fr", "engine": "toy", "state": "draft", "problem": ""}
    assert made["languages"] == [french | {"language": "de", "engine": "polyglot"}, french]
    assert column(api, "campaigns/?corpus=app", "name") == ["shop"]

    before = {path: api(f"GET {path}") for path in ("campaigns/shop/", "campaigns/shop/?lang=fr")}
    for path, read in before.items():
        assert (read["name"], read["corpus"]) == ("shop", "app")
        assert api(f"PATCH {path}", read["settings"]) == read
    assert {path: api(f"GET {path}") for path in before} == before

    assert "lang" in api("PATCH campaigns/shop/", {"engine": "file"}, status=400)["errors"]
    api("PATCH campaigns/shop/", {"engine": {"de": "toy"}, "seed": 4})
    changed = api("PATCH campaigns/shop/?lang=fr", {"engine": "file"})
    assert [each["engine"] for each in changed["languages"]] == ["toy", "file"]
    assert changed["settings"]["seed"] == 4


def test_each_language_is_read_and_overruled_apart_and_added_or_removed(api, several):
    finish_languages(several)
    assert column(api, "campaigns/app/improvements/", "chosen")[1] == POND
    assert column(api, "campaigns/app/improvements/?lang=fr", "chosen")[1] != POND
    assert api("GET campaigns/app/judgments.csv?lang=fr") == api("GET campaigns/app/judgments.csv")
    assert api("GET campaigns/app/report/?lang=fr")["target_language"] == "fr"
    api("GET campaigns/app/report/?lang=es", status=400)
    api("GET campaigns/app/quote/?lang=fr&channel=files", status=400)

    undo = {"sentence": "2", "chosen": POND}
    files = {name: upload("a.txt", "Tea") for name in ("texts", "translations")}
    for route, body in [("overrule", undo), ("translations", files), ("rate-gain", {})]:
        refusal = api(f"POST campaigns/app/{route}/", body, format="multipart", status=400)
        assert "lang" in refusal["errors"]
    assert api("POST campaigns/app/overrule/?lang=fr", undo)["by"] == "researcher"
    assert "researcher" not in column(api, "campaigns/app/improvements/", "by")

    api("POST campaigns/app/languages/", {"language": "en"}, status=400)
    added = api("POST campaigns/app/languages/", {"language": "Czech"}, status=201)
    assert [each["language"] for each in added["languages"]] == ["de", "fr", "cs"]
    for path, status in [(".fr", 404), ("/languages/fr-CA", 404), ("/languages/de", 409)]:
        api(f"DELETE campaigns/app{path}/", status=status)
    api("DELETE campaigns/app/languages/fr/", status=204)
    assert [each["language"] for each in api("GET campaigns/app/progress/")["languages"]] == [
        *("de", "cs")
    ]


def test_a_language_needs_the_rights_of_its_campaign(api, several, researcher):
    several.project.memberships.update(role="viewer")
    api("GET campaigns/app/sentences/?lang=fr")
    for line in ("PATCH ?lang=fr", "POST languages/", "DELETE languages/fr/"):
        api(line.replace(" ", " campaigns/app/"), {}, status=403)
    several.project.memberships.all().delete()
    api("GET campaigns/app/sentences/?lang=fr", status=404)


def test_a_bundle_goes_out_and_comes_in_whole(api, several):
    run_languages(several)
    file = {"file": io.BytesIO(api("GET campaigns/app/exports/dataset.zip?lang=fr"))}
    archive = api("POST datasets/", file, format="multipart", status=201)
    assert [each["language"] for each in archive["languages"]] == ["de", "fr"]
    api("POST campaigns/app (2)/languages/", {"language": "cs"}, status=409)


def test_texts_are_improved_in_each_language(api, monkeypatch):
    monkeypatch.setattr(
        "errpara.api.views.delivery.time.sleep",
        lambda _: run_languages(Campaign.objects.get(edition_of=None)),
    )
    memory = [{"text": POND, "rewrite": "We swam in the dark lake."}]
    body = {"texts": [POND], "source_language": "en", "target_language": "de,fr", "memory": memory}
    reply = api("POST improve/", body | {"engine": {"de": "polyglot", "fr": "polyglot"}})
    german, french = reply["languages"]
    assert (german["results"], french["language"]) == (reply["results"], "fr")
    assert french["results"][0]["original_translation"] != reply["results"][0]["translation"]
