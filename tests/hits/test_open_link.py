"""A person is one worker, and nothing of them is stored until they agree."""

from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection
from django.test import Client
from django.utils import timezone
from pytest_django.asserts import assertContains, assertNotContains

from hits import leases
from hits.models import Assignment, Project, Worker
from tests.crowd import local, publish
from tests.threads import at_once

ANN = "Ánn Lee, ann@example.org"
TEST = "Which is right?\n- She have gone.\n* She has gone."


def join(project, contact, **more):
    return Client().post(project.open_link, {"contact": contact} | more, follow=True)


@pytest.fixture
def consent(project):
    Project.objects.update(consent_text="We study words.")


@pytest.mark.parametrize(
    "again",
    [ANN, "ÁNN LEE <Ann@Example.org>", "ann+2@example.org", "A. Other ann@example.org.", "ánn lee"],
)
def test_a_name_neither_retakes_the_test_nor_opens_its_owners_page(project, post, again):
    post()
    Project.objects.update(qualification_test=TEST)
    join(project, ANN)
    ann = Worker.objects.get()
    assertContains(Client().post(ann.link, {"step": "test", "q0": 0}), "no more work")

    page = join(project, again)
    assertContains(page, "Someone has already joined")
    assertNotContains(page, ann.token)
    assertNotContains(page, ann.pseudonym)
    assert (Worker.objects.get(), list(page.client.cookies)) == (ann, [])


@pytest.mark.parametrize("known", [{"note": ANN}, {"channel": "files", "external_id": ANN}])
def test_nor_does_a_known_worker_start_afresh_on_the_open_link(project, batch, known):
    project.workers.create(standing="blocked", **known)
    assertContains(join(project, "ann@example.org"), "Someone has already joined")


def test_a_namesake_with_another_address_may_join(project, post):
    post(slots=2)
    join(project, ANN)
    join(project, "Ánn Lee, lee@example.org")
    assert Worker.objects.count() == 2


def test_the_next_person_to_send_the_same_page_is_another_worker(project, batch):
    pages = [join(project, each, visit="one page") for each in (ANN, "Bo", ANN)]
    assert [page.context["worker"].note for page in pages] == [ANN, "Bo", ANN]
    assert Worker.objects.count() == 2


@pytest.mark.django_db(transaction=True)
def test_two_at_once_under_one_name_make_one_worker(project, batch):
    if connection.vendor != "postgresql":
        pytest.skip("SQLite has one writer at a time.")
    at_once(*[lambda: Client().post(project.open_link, {"contact": ANN})] * 4)
    assert Worker.objects.count() == 1


def test_the_open_link_stores_nobody_who_has_not_agreed(project, post, consent):
    post()
    assertContains(join(project, ANN), f'name="contact" value="{ANN}"')
    assertContains(join(project, ANN, step="decline"), "You chose not to take part")
    assert not Worker.objects.exists()

    assertContains(join(project, ANN, step="agree"), "a big dog")
    ann = Worker.objects.get()
    assert (ann.note, ann.needs_consent, bool(ann.origin)) == (ANN, False, True)


@pytest.mark.parametrize("channel", ["mturk", "prolific"])
def test_nor_does_a_platform(request, client, project, post, fair_pay, consent, channel):
    platform = request.getfixturevalue(channel)
    post()
    listing = publish(project, channel)
    if channel == "mturk":
        url = local(platform.accept(listing.allotments.get().external_id, "A1"))
    else:
        url = local(platform.arrive(listing.external_id, "A1")[1])
    assertContains(client.get(url), "We study words")
    assertContains(client.post(url, {"step": "decline"}), "You chose not to take part")
    assert not Worker.objects.exists()

    assertContains(client.post(url, {"step": "agree"}, follow=True), "a big dog")
    assert Worker.objects.exclude(consented_at=None).get().external_id == "A1"


def test_a_personal_link_notes_no_address_before_consent(client, ann, consent):
    for form in ({}, {"step": "decline"}):
        client.post(ann.link, form)
    assert Worker.objects.get().origin == ""


def test_whoever_refuses_a_later_consent_text_is_forgotten(client, project, batch):
    join(project, ANN)
    Project.objects.update(consent_text="We study words.")
    client.post(Worker.objects.get().link, {"step": "decline"})
    assert Worker.objects.values_list("note", "origin").get() == ("", "")


def test_an_upgrade_forgets_those_who_were_stored_and_never_agreed(project, post):
    post()
    join(project, "worked before there was a text")
    Project.objects.update(consent_text="We study words.")
    join(project, "agreed", step="agree")
    project.workers.create(note="invited")
    project.workers.create(note="refused", origin="digest", is_stranger=True)
    project.workers.create(channel="prolific", external_id="refused")
    import_module("hits.migrations.0012_forget_those_who_never_agreed").forget(apps, None)

    kept, erased = Worker.objects.filter(erased_at=None), Worker.objects.exclude(erased_at=None)
    assert {each.note for each in kept} == {"worked before there was a text", "agreed", "invited"}
    assert list(erased.values_list("note", "origin", "external_id")) == [("", "", "")] * 2


def test_an_expired_hit_can_be_returned(client, post, ann):
    hit = post()
    link = leases.accept_next(worker=ann).link
    Assignment.objects.update(expires_at=timezone.now())
    assertContains(client.get(ann.link), "Finish it now")

    page = client.post(f"{link}return/", follow=True)
    assertContains(page, "You returned the HIT")
    assertNotContains(page, "Finish it now")
    hit.refresh_from_db()
    assert (Assignment.objects.get().status, hit.open_slots) == ("returned", 1)
