from datetime import timedelta
from importlib import import_module

import pytest
from axes.models import AccessAttempt, AccessFailureLog, AccessLog
from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import AnonymousUser, Group, User
from django.core.management import call_command
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains
from rest_framework.authtoken.models import Token

from errpara.campaigns.access import campaigns_for, corpora_for
from errpara.campaigns.configuration import value_of
from errpara.campaigns.lifecycle import add_language, clone_campaign, configure
from errpara.campaigns.models import Campaign
from errpara.core.api_tokens import issue_token
from errpara.corpus.models import Corpus
from evaluation.errors import UserError
from hits.access import grant, revoke
from hits.models import HIT, Assignment, Payment, Worker
from hits.quality.review import approve
from tests.admin.test_campaigns import ADD_CAMPAIGN, form_of, page
from tests.colleagues import staff
from tests.confirming import confirm
from tests.toy import NO_SPAN, ONE_SPAN, make_campaign, paraphrase, run

LISTS = [
    *("campaigns/campaign", "campaigns/entry", "hits/hit"),
    *("hits/worker", "hits/assignment", "hits/payment"),
]


def answered(name):
    campaign = run(make_campaign(ONE_SPAN, name=name))
    paraphrase(campaign, {"the grim verdict": "the bad ruling"})
    return campaign


def url_of(row, view="change"):
    return reverse(f"admin:{row._meta.app_label}_{row._meta.model_name}_{view}", args=[row.pk])


def test_model_permissions_govern_a_campaign_until_it_has_a_member():
    campaign = make_campaign(NO_SPAN)
    clerk = staff("clerk", "view_campaign", "change_campaign").user
    assert campaigns_for(clerk, change=True).get() == campaign
    viewer = staff("vi", viewer=campaign).user
    assert (campaigns_for(viewer).count(), campaigns_for(viewer, change=True).count()) == (1, 0)
    viewer.is_active = False
    assert not campaigns_for(viewer)
    revoke(project=campaign.project, user=viewer)
    assert not campaigns_for(clerk)
    assert not campaigns_for(AnonymousUser())


def test_the_last_owner_can_neither_leave_nor_step_down():
    campaign = make_campaign(NO_SPAN)
    owner = {"project": campaign.project, "user": staff("ann", owner=campaign).user}
    with pytest.raises(UserError, match="only owner"):
        revoke(**owner)
    with pytest.raises(UserError, match="only owner"):
        grant(**owner, role="viewer")


def test_a_corpus_cannot_be_changed_under_someone_elses_campaign():
    campaign = make_campaign(NO_SPAN)
    ann, bob = staff("ann", owner=campaign).user, staff("bob", viewer=campaign).user
    clerk = staff("clerk", "change_corpus").user
    assert (corpora_for(clerk).count(), corpora_for(clerk, change=True).count()) == (1, 0)
    Corpus.objects.update(owner=ann)
    assert [corpora_for(user).count() for user in (ann, bob, clerk)] == [1, 1, 0]
    assert [corpora_for(user, change=True).count() for user in (ann, bob)] == [1, 0]
    clone_campaign(campaign=campaign, name="copy", owner=bob)
    assert not corpora_for(ann, change=True)


def test_an_owner_sees_all_of_their_own_and_nothing_of_another():
    mine, theirs = answered("mine"), answered("secret")
    approve(assignments=Assignment.objects.all())
    french = {each: run(add_language(campaign=each, language="fr")) for each in (mine, theirs)}
    client = staff("ann", owner=mine)
    grant(project=make_campaign(NO_SPAN, name="also").project, user=client.user, role="owner")
    for url in ["/admin/", page(mine, "change"), *(f"/admin/{each}/" for each in LISTS)]:
        assertNotContains(client.get(url), "secret")
    for campaign, status in ((mine, 200), (theirs, 404)):
        turn = Assignment.objects.get(worker__project=campaign.project)
        rows = [campaign, campaign.entries.get(), turn, turn.hit, turn.worker, turn.payments.get()]
        urls = [url_of(row, view) for row in rows for view in ("change", "history")]
        urls += [page(campaign, slug) for slug in ("delete", "links", "money", "people", "clone")]
        urls += [page(french[campaign], slug) for slug in ("change", "delete", "language")]
        urls += [url_of(turn.hit, "preview"), url_of(french[campaign].entries.get())]
        assert {url: client.get(url).status_code for url in urls} == dict.fromkeys(urls, status)


def test_a_viewer_reads_results_but_learns_nothing_of_workers():
    campaign = answered("study")
    Worker.objects.update(note="Maria", external_id="A1B2C3")
    worker, hit, entry = Worker.objects.get(), HIT.objects.first(), campaign.entries.get()
    client = staff("vi", "view_worker", "change_campaign", viewer=campaign)
    grant(project=make_campaign(NO_SPAN, name="own").project, user=client.user, role="owner")
    readable = [page(campaign, slug) for slug in ("overview", "report", "raters", "change")]
    for url in [*readable, url_of(hit), url_of(entry), *(f"/admin/{each}/" for each in LISTS)]:
        response = client.get(url)
        for secret in ("Maria", "A1B2C3", worker.token, campaign.project.open_token):
            assertNotContains(response, secret)
    assertNotContains(client.get(readable[0]), "Pause")
    assert client.get(url_of(worker)).status_code == 404
    closed = [page(campaign, slug) for slug in ("links", "hire", "money", "people", "delete")]
    assert {client.get(url).status_code for url in closed} == {403}
    posts = [*readable, *closed, page(campaign, "clone"), url_of(entry, "spans")]
    assert {client.post(url).status_code for url in posts} == {403}
    deletion = {"action": "delete_selected", "_selected_action": campaign.pk, "post": "yes"}
    unanswered = make_campaign(NO_SPAN, name="unanswered")
    grant(project=unanswered.project, user=client.user, role="viewer")
    deletion["_selected_action"] = unanswered.pk
    assert client.post("/admin/campaigns/campaign/", deletion).status_code == 403


def test_an_action_reaches_only_the_rows_that_one_may_change():
    mine, _ = answered("mine"), answered("shared")
    client = staff("ann", "view_assignment", owner=mine)
    ids = list(Assignment.objects.values_list("pk", flat=True))
    action = {"action": "approve", "_selected_action": ids}
    assertContains(client.post("/admin/hits/assignment/", action), "1 assignment<", count=1)
    confirm(client, "/admin/hits/assignment/", action | {"confirmed_ids": ",".join(map(str, ids))})
    assert Payment.objects.get().assignment.worker.project == mine.project


def test_a_researcher_owns_what_they_create_and_can_use_only_their_own_corpora():
    other = make_campaign(ONE_SPAN, name="secret")
    client = staff("ann")
    # An earlier test that commits has emptied the tables, migrated rows too.
    import_module("errpara.campaigns.migrations.0003_researchers_group").add_group(apps, None)
    client.user.groups.add(Group.objects.get(name="Researchers"))
    assertNotContains(client.get(ADD_CAMPAIGN), "secret")
    form = form_of(other, name="new")
    assertContains(client.post(ADD_CAMPAIGN, form), "Select a valid choice")
    Corpus.objects.update(owner=client.user)
    assertContains(client.post(ADD_CAMPAIGN, form, follow=True), ">Start</button>")
    assert campaigns_for(client.user, change=True).get().name == "new"


def test_owners_add_and_remove_people():
    campaign = make_campaign(NO_SPAN)
    people = page(campaign, "people")
    assert staff("clerk", "change_campaign").get(people).status_code == 403
    ann, bob = staff("ann", owner=campaign), staff("bob")
    assertContains(ann.post(people, {"username": "x", "role": "owner"}, follow=True), "no user")
    assertContains(ann.post(people, {"remove": "ann"}, follow=True), "only owner")
    ann.post(people, {"username": "bob", "role": "owner"})
    assert ann.post(people, {"remove": "ann"}).url == "/admin/"
    assert [client.get(people).status_code for client in (ann, bob)] == [403, 200]


def test_a_clone_has_the_settings_and_none_of_the_work(finished):
    configure(campaign=Campaign.objects.get(), settings={"votes_needed": 3, "budget": 7})
    client = staff("ann", owner=finished)
    assertContains(client.post(page(finished, "clone"), {"name": "study"}), "already exists")
    client.post(page(finished, "clone"), {"name": "copy"})
    copy = campaigns_for(client.user, change=True).get(name="copy")
    assert (copy.state, value_of(copy, "votes_needed"), copy.project.budget) == ("draft", 3, 7)
    assert not copy.project.workers.exists()
    assert run(copy).entries.count() == 3


def test_the_command_line_shares_clones_and_revokes(capsys):
    ann = User.objects.create_user("ann")
    make_campaign(NO_SPAN)
    call_command("campaign", "share", "study", "ann", "--role", "viewer")
    assert capsys.readouterr().out == "ann\tviewer\n"
    call_command("campaign", "share", "study", "ann", "--role", "none")
    call_command("campaign", "clone", "study", "hidden")
    call_command("campaign", "clone", "study", "copy", "--owner", "ann")
    create = ["create", "new", "--corpus", "study", "--engine", "toy", "--parser", "toy"]
    with pytest.raises(UserError, match="no user 'bob'"):
        call_command("campaign", *create, "--owner", "bob")
    call_command("campaign", *create, "--owner", "ann")
    assert [each.name for each in campaigns_for(ann)] == ["new", "copy"]
    assert not campaigns_for(staff("clerk", "view_campaign").user)
    issue_token(user=ann)
    call_command("token", "ann", "--revoke")
    assert not Token.objects.exists()


def test_each_user_makes_and_revokes_only_their_own_token(admin_user):
    admins = issue_token(user=admin_user)
    client = staff("ann", *(f"{verb}_tokenproxy" for verb in ("view", "add", "change", "delete")))
    assertNotContains(client.get("/admin/authtoken/tokenproxy/"), admins)
    assert client.get("/admin/authtoken/tokenproxy/add/").status_code == 403
    client.post(f"/admin/authtoken/tokenproxy/{admin_user.pk}/delete/", {"post": "yes"})
    shown = client.post("/admin/token/", follow=True)
    assertContains(shown, key := Token.objects.get(user=client.user).key)
    client.post("/admin/token/", {"revoke": ""})
    assert Token.objects.get().key == admins
    refused = client.get("/api/v1/campaigns/", headers={"Authorization": f"Token {key}"})
    assert refused.status_code == 401


def test_wrong_passwords_lock_one_name_out_at_one_address_for_a_while(client):
    def log_in(password, address="127.0.0.1"):
        form = {"username": "ann", "password": password}
        return client.post("/admin/login/", form, REMOTE_ADDR=address)

    User.objects.create_user("ann", password="right", is_staff=True)
    assert [log_in("wrong").status_code for _ in range(5)] == [200, 200, 200, 200, 429]
    assertContains(log_in("right"), "for 15 minutes", status_code=429)
    assert log_in("right", "127.0.0.2").status_code == 302
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=16))
    assert log_in("right").status_code == 302


def count_queries(client, url):
    with CaptureQueriesContext(connection) as queries:
        assert client.get(url).status_code == 200
    return len(queries)


def test_the_first_page_reaches_every_campaign_at_a_bounded_cost(admin_client):
    for number in range(10):
        make_campaign(NO_SPAN, name=f"study-{number}")
    before = count_queries(admin_client, "/admin/")
    make_campaign(NO_SPAN, name="newest")
    assert count_queries(admin_client, "/admin/") == before
    assertContains(admin_client.get("/admin/"), 'href="?page=2"')
    assertContains(admin_client.get("/admin/?page=2"), "study-0")


def test_every_list_has_search_filters_and_no_query_for_each_row(admin_client):
    def add_rows(*names):
        for name in names:
            user = staff(name, owner=answered(name)).user
            user.groups.create(name=name)
            issue_token(user=user)
            AccessAttempt.objects.create(username=name, failures_since_start=1)
            AccessFailureLog.objects.create(username=name)
            AccessLog.objects.create(username=name)
        approve(assignments=Assignment.objects.all())

    lists = {
        reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist"): each
        for model, each in admin.site._registry.items()
    }
    assert [
        url for url, each in lists.items() if not (each.search_fields and each.list_filter)
    ] == []
    add_rows("a", "b")
    before = {url: count_queries(admin_client, url) for url in lists}
    sizes = {url: each.model.objects.count() for url, each in lists.items()}
    add_rows("c", "d")
    assert [url for url, each in lists.items() if each.model.objects.count() <= sizes[url]] == []
    assert {url: count_queries(admin_client, url) for url in lists} == before
    for url in lists:
        assert admin_client.get(url, {"q": "zebra"}).context["cl"].result_count == 0
    assert (
        admin_client.get("/admin/hits/hit/?q=grim").context["cl"].result_count
        == HIT.objects.count()
    )


def test_search_finds_words_of_any_script_in_any_case(admin_client):
    run(make_campaign("Ärzte and 医生 of Москва read the grim verdict [*]."))
    for url in ("/admin/hits/hit/", "/admin/corpus/sentence/"):
        for word, count in {
            "äRZTE": 1,
            "医生": 1,
            "москва": 1,
            "[*]": 1,
            "Ä*e": 0,
            "u00c4": 0,
        }.items():
            assert admin_client.get(url, {"q": word}).context["cl"].result_count == count, word
