import os

import pytest
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from pytest_django.asserts import assertContains, assertNotContains

from errpara.corpus.models import Corpus
from tests.toy import make_campaign, make_corpus

LIST = "/admin/corpus/corpus/"
ADD = f"{LIST}add/"
CORPUS = {"name": "news", "source_language": "en"}


@pytest.fixture(autouse=True)
def uploads(settings, tmp_path):
    settings.HOME = tmp_path
    return tmp_path / "uploads"


@pytest.fixture
def colleague(django_user_model):
    user = django_user_model.objects.create(username="colleague", is_staff=True)
    user.user_permissions.set(Permission.objects.filter(content_type__app_label="corpus"))
    (client := Client()).force_login(user)
    return client


def preview(client, text, url=ADD):
    source = SimpleUploadedFile("a.csv", text.encode())
    return client.post(url, CORPUS | {"source": source, "_preview": ""})


def ticket(response):
    return CORPUS | {"ticket": response.context["form"].ticket}


def test_columns_are_chosen_and_previewed_before_the_import(admin_client, admin_user, uploads):
    page = preview(admin_client, "foo,bar\n<b>One,Eins\n")
    assertContains(page, '<option value="foo">')
    data = ticket(page) | {"columns_for": "/", "column-text": "foo", "column-references": ["bar"]}
    page = admin_client.post(ADD, data | {"_preview": ""})
    assertContains(page, "&lt;b&gt;One")
    assertContains(page, '<option value="foo" selected>')
    assert not Corpus.objects.exists()
    admin_client.post(ADD, data)
    assert Corpus.objects.get(owner=admin_user).sentences.get().references == ["Eins"]
    assert not list(uploads.iterdir())


def test_a_ticket_is_for_its_holder_and_stale_uploads_go(admin_client, colleague, uploads):
    data = ticket(preview(admin_client, "text\nOne\n"))
    assertContains(colleague.post(ADD, data), "no longer kept")
    os.utime(next(uploads.iterdir()), (0, 0))
    preview(colleague, "text\nTwo\n")
    assertContains(admin_client.post(ADD, data), "no longer kept")


def test_sentences_are_added_after_a_preview(admin_client):
    corpus = make_corpus("One")
    url = f"{LIST}{corpus.pk}/extend/"
    assertContains(admin_client.get(f"{LIST}{corpus.pk}/change/"), url)
    page = preview(admin_client, "text\nOne\nTwo\n", url)
    assertContains(page, "1 new sentence")
    assertContains(admin_client.post(url, ticket(page), follow=True), "Sentences added: 1.")


def test_adding_sentences_says_whose_cap_they_outgrow(admin_client, toy):
    url = f"{LIST}{make_campaign('One', budget=0).corpus_id}/extend/"
    page = preview(admin_client, "text\nOne\nTwo\n", url)
    assertContains(admin_client.post(url, ticket(page), follow=True), "study needs about $")


def test_another_owners_corpus_is_out_of_sight(colleague, admin_user):
    make_corpus("Open", name="shared")
    make_corpus("Open too", name="common")
    corpus = make_corpus("secret words", name="secret")
    Corpus.objects.filter(pk=corpus.pk).update(owner=admin_user, source_language="tlh")
    for url in (LIST, "/admin/corpus/sentence/"):
        page = colleague.get(url)
        assertContains(page, "shared")
        assertNotContains(page, "secret")
        assertNotContains(page, "=tlh")
    assert colleague.get(f"{LIST}{corpus.pk}/extend/").status_code == 404
    colleague.post(f"{LIST}{corpus.pk}/delete/", {"post": "yes"})
    assert Corpus.objects.count() == 3


@pytest.mark.parametrize("url", [LIST, "/admin/corpus/sentence/"])
def test_queries_do_not_grow_with_rows(colleague, django_assert_max_num_queries, url):
    make_corpus("One")
    with django_assert_max_num_queries(50) as few:
        colleague.get(url)
    count = len(few)
    for name in "abc":
        make_corpus("One", "Two", name=name)
    with django_assert_max_num_queries(count):
        colleague.get(url)
