import pytest
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains

from errpara.campaigns.configuration import draft_campaign, value_of
from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import all_settings
from errpara.corpus.models import Corpus
from errpara.studies.models import Variant
from hits.models import HIT, Assignment, Project, Worker
from hits.quality.review import approve
from tests.toy import NO_SPAN, ONE_SPAN, foreign, make_campaign, make_corpus, paraphrase, run

ADD_CORPUS = "/admin/corpus/corpus/add/"
ADD_CAMPAIGN = "/admin/campaigns/campaign/add/"
CORPUS = {"name": "news", "source_language": "EN_us", "target_language": "de", "encoding": "utf-8"}


def upload(name, text):
    return SimpleUploadedFile(name, text.encode())


def page(campaign, slug):
    return reverse(f"admin:campaigns_campaign_{slug}", args=[campaign.pk])


def form_of(campaign, **changes):
    values = {name: value_of(campaign, name) for name in [*all_settings(), "name", "preset"]}
    values = {name: "" if value is None else value for name, value in values.items()}
    return values | {"corpus": campaign.corpus_id, "budget": "", "hourly_pay": ""} | changes


def test_uploading_a_corpus_leads_to_a_new_campaign(admin_client):
    references = [upload("a.de", "Eins\nZwei\n"), upload("b.de", "1\n2\n")]
    files = {"source": upload("en", "One\nTwo\n"), "references": references}
    response = admin_client.post(ADD_CORPUS, CORPUS | files)
    corpus = Corpus.objects.get()
    assert response.url == f"/admin/?corpus={corpus.pk}"
    assert corpus.source_language == "en-US"
    assert [each.references for each in corpus.sentences.all()] == [["Eins", "1"], ["Zwei", "2"]]


def test_unequal_files_are_refused_with_both_counts(admin_client):
    files = {"source": upload("en", "One\nTwo\n"), "references": upload("de", "Eins\n")}
    assertContains(admin_client.post(ADD_CORPUS, CORPUS | files), "en has 2 lines but de has 1")
    assert not Corpus.objects.exists()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"engine": "babel"}, "There is no engine"),
        ({"engine": "t5"}, "t5 cannot translate en to eo"),
        ({"parser": "guess"}, "There is no parser"),
        ({"target_language": "en"}, "must differ"),
        ({"votes_needed": 4}, "more than the 3 who verify"),
        ({"spans_per_hit": 0}, "greater than or equal to 1"),
        ({"corpus": ""}, "required"),
        ({"name": "a/b"}, "Start with a letter"),
    ],
)
def test_a_campaign_that_cannot_work_is_refused(admin_client, changes, message):
    draft = draft_campaign(
        preset="error-driven", name="new", corpus=make_corpus(ONE_SPAN), engine="toy"
    )
    assertContains(admin_client.post(ADD_CAMPAIGN, form_of(draft, **changes)), message)
    assert not Project.objects.exists()


def test_a_campaign_is_created_started_and_paused(admin_client):
    draft = draft_campaign(
        preset="error-driven",
        name="new",
        corpus=make_corpus(ONE_SPAN),
        engine="toy",
        parser="chunks",
    )
    table = upload("phrases.tsv", "a b\tc d\n")
    overview = admin_client.post(ADD_CAMPAIGN, form_of(draft, phrase_table=table)).url
    assert value_of(Campaign.objects.get(), "phrase_table") == "a b\tc d\n"
    for action, states in [("start", ("running", "open")), ("pause", ("paused", "paused"))]:
        admin_client.post(overview, {"action": action})
        assert Campaign.objects.values_list("state", "project__status").get() == states


def test_editing_the_threshold_recomputes_and_leaves_fixed_settings_alone(admin_client, finished):
    admin_client.post(page(finished, "change"), form_of(finished, votes_needed=3, min_run=9))
    finished.refresh_from_db()
    assert value_of(run(finished), "min_run") == 2
    assert Variant.objects.filter(number__gt=0, is_extra=False).count() == 4


def test_the_sentence_page_shows_alignment_votes_and_ranked_variants(admin_client, finished):
    response = admin_client.get(finished.entries.earliest("pk").get_absolute_url())
    assertContains(response, 'class="substitution wrong"', count=4)
    assertContains(response, "(3/3)", count=4)
    assertContains(response, "(2/3)", count=1)
    assertNotContains(response, "<b>")
    ters = [round(variant.ter * 7 / 100) for variant, *_ in response.context["variants"]]
    assert (ters, ters[0], len(ters)) == (sorted(ters), 0, 12)


def test_translations_can_be_supplied_without_a_shell(admin_client):
    campaign = run(make_campaign(NO_SPAN, engine="file", back_engine="toy"))
    pending = admin_client.get(page(campaign, "supply") + "?download").text
    files = {"texts": upload("in", pending), "translations": upload("out", foreign(pending))}
    admin_client.post(page(campaign, "supply"), files)
    assert run(campaign).state == "finished"


def test_a_campaign_can_be_deleted_only_while_it_has_no_answers(
    admin_client, finished, django_capture_on_commit_callbacks
):
    unanswered = run(make_campaign(ONE_SPAN, name="spare"))
    for campaign in (finished, unanswered):
        for url in (page(campaign, "delete"), f"/admin/corpus/corpus/{campaign.corpus_id}/delete/"):
            with django_capture_on_commit_callbacks(execute=True):
                admin_client.post(url, {"post": "yes"})
    assert [each.name for each in (*Project.objects.all(), *Corpus.objects.all())] == ["study"] * 2


def test_a_viewer_may_look_but_not_act_or_see_links(client, django_user_model, finished):
    overview, links = page(finished, "overview"), page(finished, "links")
    entry = finished.entries.first().get_absolute_url()
    assert client.get(overview).status_code == 302
    user = django_user_model.objects.create_user("viewer", is_staff=True)
    client.force_login(user)
    assert [client.get(url).status_code for url in (overview, entry)] == [403, 403]
    assertNotContains(client.get("/admin/"), overview)
    user.user_permissions.add(Permission.objects.get(codename="view_campaign"))
    assert [client.get(url).status_code for url in (overview, entry, links)] == [200, 200, 403]
    assert client.post(overview, {"action": "retry"}).status_code == 403


def test_every_page_opens(admin_client, finished):
    draft = make_campaign(NO_SPAN, name="draft")
    slugs = ["overview", "links", "report", "supply", "hire", "money", "change"]
    urls = ["/admin/", *(page(each, slug) for each in (finished, draft) for slug in slugs)]
    for row in (finished.corpus, *(model.objects.first() for model in (Worker, HIT, Assignment))):
        urls.append(
            reverse(f"admin:{row._meta.app_label}_{row._meta.model_name}_change", args=[row.pk])
        )
    assert {url: admin_client.get(url).status_code for url in urls} == dict.fromkeys(urls, 200)


@pytest.mark.parametrize(
    "listing",
    [
        "campaigns/campaign",
        "campaigns/entry",
        "corpus/corpus",
        "corpus/sentence",
        "hits/hit",
        "hits/worker",
        "hits/assignment",
        "hits/payment",
    ],
)
def test_lists_make_no_query_for_each_row(admin_client, finished, listing):
    def count_queries():
        with CaptureQueriesContext(connection) as queries:
            assert admin_client.get(f"/admin/{listing}/").status_code == 200
        return len(queries)

    approve(assignments=Assignment.objects.all())
    before = count_queries()
    paraphrase(run(make_campaign(*[ONE_SPAN] * 12, name="more")), {}, {})
    approve(assignments=Assignment.objects.all())
    assert count_queries() == before


def test_lists_are_filtered_by_the_presets_and_stages_of_the_studies(admin_client, finished):
    def count(model, **query):
        page = admin_client.get(reverse(f"admin:campaigns_{model}_changelist"), query)
        return page.context["cl"].result_count

    assert [count("campaign", preset__exact=p) for p in ("error-driven", "whispers")] == [
        1,
        0,
    ]
    assert [count("entry", stage__exact=each) for each in ("done", "translate")] == [3, 0]


def test_a_fixed_preset_and_a_stage_are_shown_by_their_labels(admin_client, finished):
    settings = admin_client.get(reverse("admin:campaigns_campaign_change", args=[finished.pk]))
    assertContains(settings, "Error-driven paraphrasing, as in the 2010 study")
    finished.entries.update(stage="translate")
    assertContains(
        admin_client.get(finished.entries.first().get_absolute_url()), "To be translated"
    )
