"""The admin shows one campaign, however many languages it has."""

import io
import re
import zipfile

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from pytest_django.asserts import assertContains, assertNotContains

from errpara.campaigns.models import Campaign
from errpara.corpus.models import Corpus
from errpara.studies.variants.delivery import delivered_translation
from hits.models import Assignment, Worker
from tests.admin.test_campaigns import ADD_CAMPAIGN, ADD_CORPUS, form_of, page, upload
from tests.colleagues import staff
from tests.polyglot import POND, VERDICT, draft_languages, finish_languages, run_languages

pytestmark = pytest.mark.usefixtures("polyglot")

JOB = {"source_language": "English", "engine": "polyglot", "workers": "links"}
TABLE = f"id,en,de,fr\na,{POND},Teich,étang\nb,{VERDICT},,verdict\n"


def catalogue(language="", pond=""):
    header = f'msgid ""\nmsgstr "Language: {language}\\nContent-Type: text/plain; charset=UTF-8\\n"'
    return f'{header}\n\nmsgid "{POND}"\nmsgstr "{pond}"\n\nmsgid "{VERDICT}"\nmsgstr ""\n'


FOLDER = {"de.po": catalogue("de", "Teich"), "app.pot": catalogue(), "fr.po": catalogue("fr")}


def chosen_at_once():
    return [upload(name, text) for name, text in FOLDER.items()]


def zipped():
    file = upload("app.zip", "")
    file.file = io.BytesIO()
    with zipfile.ZipFile(file.file, "w") as archive:
        for name, text in FOLDER.items():
            archive.writestr(f"locale/{name}", text)
    file.seek(0)
    return file


def engines(campaign):
    return {each.target_language: each.engine for each in campaign.languages()}


def references(corpus):
    return {
        each.target_language: [sentence.given_references for sentence in each.sentences.all()]
        for each in corpus.languages()
    }


def switcher(response):
    found = re.search(r'aria-label="Language">(.*?)</nav>', response.text, re.DOTALL)
    return found and {name: url for url, name in re.findall(r'href="(.*?)".*?>(.*?)<', found[1])}


@pytest.mark.parametrize("files", [chosen_at_once, zipped, lambda: upload("app.csv", TABLE)])
def test_a_job_finds_its_languages_in_the_files(admin_client, files):
    admin_client.post("/admin/new/improve/", JOB | {"file": files(), "model": "fr=toy"})
    campaign = Campaign.objects.get(name="app")
    assert engines(campaign) == {"de": "polyglot", "fr": "toy"}
    assert references(campaign.corpus)["de"] == [["Teich"], []]
    for url in ("/admin/", "/admin/campaigns/campaign/", "/admin/corpus/corpus/", ADD_CAMPAIGN):
        assertNotContains(admin_client.get(url), "app.fr")
    assertContains(admin_client.get("/admin/campaigns/campaign/"), "German, French")
    assertContains(admin_client.get("/admin/corpus/corpus/?target_language=fr"), "German, French")


def test_a_job_by_machine_starts_every_language_unless_one_would_be_charged(admin_client):
    given = JOB | {"text": POND, "target_language": "German, French"}
    admin_client.post("/admin/improve/", given | {"glossary": upload("g.csv", "en,de,fr\nA,B,C")})
    assert [each.state for each in Campaign.objects.all()] == ["running"] * 2
    admin_client.post("/admin/improve/", given | {"name": "paid", "model": "fr=google"})
    assert Campaign.objects.get(name="paid").state == "draft"


@pytest.mark.parametrize(
    ("job", "given", "field", "message"),
    [
        ("improve", {"target_language": "de,tlh"}, "engine", "For tlh: polyglot cannot"),
        ("improve", {"target_language": "de,en"}, "target_language", "must differ"),
        ("improve", {"target_language": "de,xx9"}, "target_language", "not a language"),
        ("improve", {"model": "es=toy"}, "model", "names es"),
        ("improve", {"glossary": upload("g.csv", "pond,Teich")}, "glossary", "which language"),
        ("methods", {}, "target_language", "takes one language"),
        (
            "systems",
            {"text": "", "target_language": "", "file": zipped()},
            "target_language",
            "German",
        ),
    ],
)
def test_a_mistake_comes_back_on_its_field(admin_client, job, given, field, message):
    given = JOB | {"text": POND, "target_language": "de,fr", "protocol": "esa"} | given
    errors = admin_client.post(f"/admin/new/{job}/", given).context["form"].errors
    assert message in errors[field][0]
    assert not Corpus._base_manager.exists()


def test_a_table_is_previewed_imported_and_extended_in_every_language(admin_client):
    def send(url, data):
        shown = admin_client.post(url, data | {"_preview": ""})
        assertContains(shown, "<dt>French</dt>")
        assertNotContains(shown, "column-references")
        kept = {"ticket": shown.context["form"].ticket, "columns_for": "/", "had_languages": ""}
        admin_client.post(url, data | kept | {"source": [], "column-text": "en", "column-id": "id"})

    send(ADD_CORPUS, {"name": "app", "source_language": "en", "source": upload("a.csv", TABLE)})
    corpus = Corpus.objects.get(name="app")
    more = upload("a.csv", f"{TABLE}c,Tea,Tee,thé\n")
    send(f"/admin/corpus/corpus/{corpus.pk}/extend/", {"source": more})
    assert references(corpus) == {
        "de": [["Teich"], [], ["Tee"]],
        "fr": [["étang"], ["verdict"], ["thé"]],
    }


def test_the_full_form_takes_several_languages_and_shows_what_one_refuses(admin_client):
    one = draft_languages(POND, languages="de")
    given = form_of(one, name="new", target_language="de,tlh")
    assert "For tlh" in admin_client.post(ADD_CAMPAIGN, given).context["errors"][0][0]
    assert Campaign._base_manager.count() == 1
    given |= {"target_language": "de,fr", "engine": "de=polyglot,fr=toy"}
    admin_client.post(ADD_CAMPAIGN, given)
    admin_client.post(page(one, "change"), given | {"name": "app"})
    for campaign in Campaign.objects.filter(name__in=["new", "app"]):
        assert engines(campaign) == {"de": "polyglot", "fr": "toy"}


def test_a_draft_in_a_corpuss_second_language_can_be_saved(admin_client):
    corpus = draft_languages(POND).corpus
    french = draft_languages(corpus=corpus, name="french", languages="fr")
    given = form_of(french, corpus=corpus.pk, seed=9)
    assert admin_client.post(page(french, "change"), given).status_code == 302
    french.refresh_from_db()
    assert (french.seed, french.corpus.target_language) == (9, "fr")
    for slug in ("overview", "change"):
        assertNotContains(admin_client.get(page(run_languages(french), slug)), "app.fr")


def test_a_further_languages_settings_are_only_its_own(admin_client):
    campaign = draft_languages(POND)
    url = page(campaign.in_language("fr"), "change")
    shown = admin_client.get(url)
    assert {*shown.context["adminform"].form.fields} == {"engine", "back_engine", "glossary"}
    assertContains(shown, f'<a href="{page(campaign, "change")}">the settings that')
    assertContains(admin_client.post(url, {"engine": "babel"}), "There is no engine")
    assert admin_client.post(url, {"engine": "toy"}).url == campaign.get_absolute_url()
    assert engines(campaign) == {"de": "polyglot", "fr": "toy"}


def test_what_holds_up_a_language_is_shown_as_its_own(admin_client, polyglot):
    polyglot.down |= {"de": True, "cs": True}
    own = {"engine": "polyglot,fr=file", "back_engine": "polyglot"}
    campaign = run_languages(draft_languages(POND, languages="de,fr,cs", **own))
    shown = admin_client.get(page(campaign, "overview"))
    assertContains(shown, page(campaign.in_language("fr"), "supply"))
    assertContains(shown, "Check the settings for German")
    assertContains(shown, "Resume Czech")
    for response in (shown, admin_client.get("/admin/")):
        assertNotContains(response, "Problem:")
    assertContains(admin_client.get(page(campaign, "report")), "Supply translations")


def test_a_language_with_no_translation_offers_no_download(admin_client, polyglot):
    polyglot.down["fr"] = True
    shown = admin_client.get(page(run_languages(draft_languages(POND)), "overview"))
    assert re.findall(r"delivery/\?lang=(\w+)", shown.text) == ["de"]
    assertContains(shown, "the zip leaves French out")


def test_languages_are_added_all_or_none_and_removed_after_asking(admin_client):
    campaign = finish_languages(draft_languages(POND, languages="de"))
    url, work = page(campaign, "language"), Assignment.objects.count()
    assertContains(admin_client.get(page(campaign, "overview")), url)
    assert not switcher(admin_client.get(page(campaign, "report")))
    given = {"target_language": "fr,tlh", "engine": "polyglot"}
    assert "For tlh" in admin_client.post(url, given).context["form"].errors["engine"][0]
    assert (Campaign._base_manager.count(), Corpus._base_manager.count()) == (1, 1)

    admin_client.post(url, {"target_language": "French, cs", "engine": "cs=toy"})
    assert engines(run_languages(campaign)) == {"de": "polyglot", "fr": "polyglot", "cs": "toy"}
    assert Assignment.objects.count() == work
    removal = page(campaign.in_language("fr"), "delete")
    assertContains(admin_client.get(removal), "Remove French from app?")
    admin_client.post(removal)
    assert [*engines(campaign)] == ["de", "cs"]


def test_an_added_language_brings_its_catalogue_even_at_a_second_try(admin_client):
    admin_client.post("/admin/new/improve/", JOB | {"file": chosen_at_once()})
    campaign = Campaign.objects.get(name="app")
    for engine in ("babel", "toy"):
        given = {"target_language": "cs", "catalogue": upload("cs.po", catalogue("cs", "rybník"))}
        admin_client.post(page(campaign, "language"), given | {"engine": engine})
    assert references(campaign.in_language("cs").corpus)["cs"] == [["rybník"], []]


def test_deleting_a_campaign_names_its_languages_and_takes_them(admin_client):
    url = page(draft_languages(POND), "delete")
    assertContains(admin_client.get(url), "app, in German and French")
    admin_client.post(url, {"post": "yes"})
    assert not Campaign.objects.exists()


def test_each_page_is_the_campaigns_and_leads_to_the_other_languages(admin_client):
    campaign = finish_languages(draft_languages(VERDICT, POND))
    french, project = campaign.in_language("fr"), campaign.project_id
    for slug in ("report", "improvements", "downloads", "change"):
        shown = admin_client.get(page(french, slug))
        assertContains(shown, "<h1>app</h1>")
        assert switcher(shown) == {"German": page(campaign, slug), "French": page(french, slug)}
    table = re.search(r'href="(/api/.*?)"', admin_client.get(page(french, "downloads")).text)[1]
    assert admin_client.get(table).status_code == 200
    shared = [page(french, slug) for slug in ("overview", "links", "hire", "money", "people")]
    shared += [page(french, "source")]
    shared += [
        f"/admin/hits/worker/?project__id__exact={project}",
        f"/admin/hits/assignment/?worker__project__id__exact={project}",
        f"/admin/hits/payment/?assignment__worker__project__id__exact={project}",
    ]
    for url in shared:
        assertContains(shown := admin_client.get(url), f'href="{page(campaign, "report")}"')
        assert not switcher(shown)
    assert admin_client.get(Worker.objects.first().link).status_code == 200

    listed = admin_client.get(f"/admin/campaigns/entry/?campaign__id__exact={french.pk}")
    assert {*listed.context["cl"].result_list} == {*french.entries.all()}
    assertNotContains(listed, "app.fr")
    assertContains(admin_client.get(page(campaign, "report")), "<h2>Languages")
    assertContains(admin_client.get(page(campaign, "report"), {"file": "languages.csv"}), "French")


def test_a_sentence_in_a_further_language_has_the_shared_work_and_its_own_choice(admin_client):
    campaign = finish_languages(draft_languages(POND))
    german, french = (each.entries.get() for each in campaign.languages())
    shown = admin_client.get(french.get_absolute_url())
    assertContains(shown, "said Yes")
    assertContains(shown, "<mark>the murky pond</mark>")
    assert switcher(shown)["German"] == german.get_absolute_url()

    before, own = delivered_translation(german), "We swam in a lake."
    admin_client.post(f"/admin/campaigns/entry/{french.pk}/try/", {"text": own})
    run_languages(campaign)
    admin_client.post(f"/admin/campaigns/entry/{french.pk}/overrule/", {"chosen": own})
    assert "lake" in delivered_translation(french)
    assert delivered_translation(german) == before


def test_a_viewer_only_reads_a_further_language():
    campaign = run_languages(draft_languages(POND))
    french, viewer = campaign.in_language("fr"), staff("vi", viewer=campaign)
    readable = [page(french, slug) for slug in ("overview", "supply", "change")]
    closed = [page(french, slug) for slug in ("links", "money", "people", "language", "delete")]
    assert {viewer.get(url).status_code for url in readable} == {200}
    assert {viewer.get(url).status_code for url in closed} == {403}
    assert {viewer.post(url).status_code for url in [*readable, *closed]} == {403}


def test_the_overview_makes_no_query_for_a_sentence(admin_client):
    def count(name, *texts):
        campaign = run_languages(draft_languages(*texts, name=name))
        with CaptureQueriesContext(connection) as queries:
            admin_client.get(page(campaign, "overview"))
        return len(queries)

    assert count("few", POND) >= count("more", *(f"{POND} {n}" for n in range(8)))
