"""What counts is what a worker meant, and a person counts once."""

import pytest
from django.test import Client
from pytest_django.asserts import assertContains, assertNotContains

from errpara.formats.row_export import csv_lines
from hits import leases, open_link
from hits.kinds import KINDS, edit, paraphrase, writing
from hits.models import Answer, Assignment, Item, Worker
from hits.offers import post_hit
from hits.quality import review
from tests.crowd import counted, hits_open_to, local, publish, send_file, take_answers

TAKING_TEXT = ["paraphrase", "edit", "rewrite", "translate", "post-edit", "ground"]


def test_a_correction_from_a_second_tab_counts_until_the_work_is_reviewed(client, post, ann):
    post()
    link = leases.accept_next(worker=ann).link
    for text in ("a hund", "a hound", "a hound"):
        assertContains(client.post(link, {"1-text": text}, follow=True), "Your answers are saved")
    assert (counted(), Answer.objects.count()) == (["a hound"], 2)

    assert review.approve(assignments=Assignment.objects.all()) == 1
    page = client.post(link, {"1-text": "a mutt"}, follow=True)
    assertContains(page, "your earlier answers stand")
    assertNotContains(page, "Your answers are saved")
    assert (counted(), Answer.objects.count()) == (["a hound"], 3)


def test_corrections_are_few_and_end_with_a_block(client, post, ann, bob):
    post(slots=2)
    links = [leases.accept_next(worker=each).link for each in (ann, bob)]
    for version in range(6):
        for link in links:
            client.post(link, {"1-text": f"dog {version}"})
        review.set_standing(workers=[bob], standing=Worker.Standing.BLOCKED)
    assert (counted(), Answer.objects.count()) == (["dog 0", "dog 3"], 12)


def test_a_late_correction_is_kept_once_however_often_it_is_sent(client, post, ann):
    post()
    link = client.post(ann.link).url
    client.post(link, {"1-text": "a hund"})
    Assignment.objects.update(decision="approved")
    for _ in range(3):
        client.post(link, {"1-text": "a hound"})
    assert (counted(), Answer.objects.count()) == (["a hund"], 2)


def test_a_platforms_worker_can_correct_too(client, project, post, fair_pay, prolific):
    post()
    _, url = prolific.arrive(publish(project, "prolific").external_id, "p1")
    link = client.get(local(url)).url
    for text in ("a hund", "a hound"):
        client.post(link, {"1-text": text})
    assert counted() == ["a hound"]


def join(project, address):
    Client(REMOTE_ADDR=address).post(project.open_link, {"contact": f"No {Worker.objects.count()}"})
    return Worker.objects.latest("pk")


def test_one_page_of_the_open_link_makes_one_worker(client, project, batch):
    visit = client.get(project.open_link).context["form"]["visit"].value()
    for _ in range(2):
        Client().post(project.open_link, {"contact": "Ann", "visit": visit})
    assert Worker.objects.count() == 1


@pytest.mark.parametrize(
    ("first", "second"), [("192.0.2.7", "192.0.2.7"), ("2001:db8::1", "2001:db8::2")]
)
def test_nobody_judges_work_from_their_own_address_until_vouched_for(project, post, first, second):
    author = join(project, first)
    judging = post(slots=3, barred=[author.pk])
    writing_hit = post(slots=3)
    neighbour, outsider = join(project, second), join(project, "198.51.100.1")
    assert neighbour.assignments.get().hit == writing_hit
    assert outsider.assignments.get().hit == judging

    assert open_link.vouch(workers=open_link.in_doubt(project)) == 2
    neighbour.refresh_from_db()
    assert list(hits_open_to(neighbour)) == [judging]
    assert judging not in hits_open_to(Worker.objects.get(pk=author.pk))


def test_the_holder_of_a_personal_link_cannot_judge_themselves_by_the_open_one(project, post, ann):
    post()
    Client(REMOTE_ADDR="192.0.2.7").post(ann.link)
    post(barred=[ann.pk])
    assert not join(project, "192.0.2.7").assignments.exists()


def test_nor_by_their_personal_link_what_they_wrote_by_the_open_one(project, post, ann):
    post(barred=[join(project, "192.0.2.7").pk])
    Client(REMOTE_ADDR="192.0.2.7").post(ann.link)
    assert not ann.assignments.exists()


@pytest.mark.parametrize("kind", ["translate", "rewrite"])
@pytest.mark.parametrize(
    ("source", "same", "is_taken"),
    [
        ("José García", "", True),
        ("ann@example.org", "", True),
        ("https://example.org/a", "", True),
        ("10 rue de Rivoli", "x", True),
        ("We like tea.", "", False),
        ("我们喜欢茶。", "", False),
    ],
)
def test_an_answer_may_rightly_equal_its_source(kind, source, same, is_taken):
    item = Item(position=1, content=writing.content(source=source))
    form = KINDS[kind].form(item, {"1-text": source, "1-same": same})
    assert form.is_valid() == is_taken


def asked(kind, text):
    """An item in which all of `text` is to be written anew."""
    if kind == "paraphrase":
        return paraphrase.content(before="", span=text, after="")
    if kind == "edit":
        return edit.content(original=text, draft=text, spans=[])
    return writing.content(source=text, draft=text)


@pytest.mark.parametrize("kind", TAKING_TEXT)
@pytest.mark.parametrize("by_file", [False, True], ids=["page", "file"])
def test_special_spaces_stay_in_an_answer(client, project, kind, by_file):
    typed = "Wait 5\xa0min  or 1\u2009000\u2007s,\u3000please\u202f!"
    batch = project.batches.create(kind=kind, language="en", reward=1, minutes=30)
    post_hit(batch=batch, contents=[asked(kind, "Wait 5 min or 1 000 s, pls !")], slots=1)
    if by_file:
        publish(project, "files")
        sheet = send_file(project, worker="Vendor")
        sheet.rows[0]["Answer.text"] = typed
        take_answers(project=project, text="".join(csv_lines(*sheet)))
    else:
        client.post(leases.accept_next(worker=project.workers.create()).link, {"1-text": typed})
    assert counted() == [typed.replace("  ", " ")]


@pytest.mark.parametrize("kind", TAKING_TEXT)
@pytest.mark.parametrize("gap", [" ", ""])
@pytest.mark.parametrize("piece", ["{name}", "%s", "%(n)d", "<br>", "$name", "www.a.org"])
def test_a_doubled_placeholder_is_refused(kind, piece, gap):
    item = Item(position=1, content=asked(kind, f"Hi there, {piece}"))
    assert KINDS[kind].form(item, {"1-text": f"Hello to you, {piece}"}).is_valid()
    doubled = KINDS[kind].form(item, {"1-text": f"Hello to you, {piece}{gap}{piece}"})
    assert f"“{piece}”" in doubled.errors["text"][0]
