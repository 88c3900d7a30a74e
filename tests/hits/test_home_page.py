"""What a worker is told of their work and their pay, and in which language."""

from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone, translation

from evaluation.spans.packing import Comparison, pack
from hits import leases
from hits.kinds import screen
from hits.models import Assignment, Project, Worker
from hits.money import payouts
from hits.offers import post_in_hits
from hits.quality import review
from tests.toy import answer

pytestmark = pytest.mark.django_db


def worker_of(count=12, *, language="en", size=1, share=None, **terms):
    project = Project.objects.create(name="study", status="open", language=language, **terms)
    batch = project.batches.create(
        kind="screen", language=language, reward=Decimal(1), minutes=30, hits_per_worker=share
    )
    post_in_hits(batch=batch, contents=[screen.content(text="Hi")] * count, size=size, slots=1)
    return project.workers.create()


def do_one(worker):
    return answer(leases.accept_next(worker=worker), lambda content: {"verdict": "keep"})


def only(turn):
    return Assignment.objects.filter(pk=turn.pk)


@pytest.mark.parametrize(("terms", "count"), [({}, 12), ({"share": 4}, 4), ({"budget": 3}, 3)])
def test_it_counts_what_they_can_really_take(client, terms, count):
    page = client.get(worker_of(**terms).link).text
    assert f"{count} HITs are open to you" in page
    assert "for all its workers together: 12" in page


def test_even_a_blocked_worker_sees_their_pay_and_the_reasons(client):
    worker = worker_of()
    paid, approved, rejected, *_ = (do_one(worker) for _ in range(5))
    review.approve(assignments=only(paid))
    payouts.settle_sheet(project=worker.project, number=payouts.open_sheet(project=worker.project))
    review.approve(assignments=only(approved))
    review.give_bonus(assignments=only(approved), amount=Decimal("0.5"), reason="<Neat>", order="1")
    review.reject(assignments=only(rejected), feedback="It was copied.")
    review.set_standing(workers=[worker], standing=Worker.Standing.BLOCKED)

    page = client.get(worker.link)
    assert page.context["record"].pay == (2, Decimal("1.5"), 1)
    assert "It was copied." in page.text
    assert "Bonus of $0.50: <bdi>&lt;Neat&gt;" in page.text


@pytest.mark.parametrize(
    ("choice", "said"), [(0, "passed the test, with 100%"), (1, "0 of 100, and 80")]
)
def test_the_test_tells_its_result(client, choice, said):
    worker = worker_of(qualification_test="1 + 1\n* 2\n- 3")
    assert said in client.post(worker.link, {"step": "test", "q0": choice}, follow=True).text


def test_the_next_person_at_a_shared_device_becomes_a_worker_of_their_own(client):
    link = worker_of().project.open_link
    client.post(link, {"contact": "Ana Ruiz ana@example.org"})
    page = client.get(link).text
    assert "last used by Ana." in page
    assert "example.org" not in page

    client.post(f"{link}?new", {"contact": "Bo"})
    assert "last used by Bo." in client.get(link).text
    assert Worker.objects.filter(is_stranger=True).count() == 2


def test_an_expired_hit_invites_work_only_while_it_is_free(client):
    worker = worker_of(1)
    turn = leases.accept_next(worker=worker)
    only(turn).update(expires_at=timezone.now() - timedelta(minutes=1))
    leases.expire_overdue()
    assert 'id="hit"' in client.get(turn.link).text

    do_one(worker.project.workers.create())
    assert 'id="hit"' not in client.get(turn.link).text


def test_an_expired_hit_invites_no_work_during_a_pause(client):
    turn = leases.accept_next(worker=worker_of(1))
    only(turn).update(expires_at=timezone.now() - timedelta(minutes=1))
    assert "Finish it now" in client.get(turn.worker.link).text

    Project.objects.update(status="paused")
    page = client.get(turn.link, follow=True).text
    assert ('id="hit"' in page, "Finish it now" in page) == (False, False)


@pytest.mark.parametrize(
    ("language", "title", "fault"),
    [
        ("es-MX", "Conservar o descartar", "Elija Conservar"),
        ("fi", "Keep or discard", "Choose Keep"),
    ],
)
def test_a_page_is_in_the_language_of_its_hit(client, language, title, fault):
    turn = leases.accept_next(worker=worker_of(language=language))
    assert f"<h1>{title}</h1>" in client.get(turn.link).text
    assert fault in client.post(turn.link).text
    assert translation.get_language() == "en"


def test_a_researchers_instructions_go_to_their_kind(client):
    worker = worker_of(own_instructions="Be <kind>.\n[verify]\nSay no.\n[Screen]\nKeep jokes.")
    page = client.get(leases.accept_next(worker=worker).link).text
    assert [each in page for each in ("Be &lt;kind&gt;.", "Say no.", "Keep jokes.")] == [
        True,
        False,
        True,
    ]


def test_hits_that_pay_alike_are_filled_alike():
    hits = worker_of(11, size=5).project.batches.get().hits.order_by("pk")
    assert [hit.items.count() for hit in hits] == [4, 4, 3]

    comparisons = [Comparison(number, f"sentence {number}", frozenset()) for number in range(14)]
    packs = pack(comparisons, per_original=3, per_hit=13, is_even=True)
    assert [len(each.comparisons) for each in packs] == [7, 7]


def test_a_worker_is_known_to_be_shut_out_only_when_nothing_can_come_back_to_them(client):
    ann = worker_of(2)
    bob, cy = (ann.project.workers.create() for _ in range(2))
    do_one(ann)
    held = leases.accept_next(worker=bob)
    assert not client.get(ann.link).context["is_left_to_others"]  # bob may return it
    held.hit.barred_workers.add(ann)
    assert client.get(ann.link).context["is_left_to_others"]
    assert not client.get(cy.link).context["is_left_to_others"]
    answer(held, lambda content: {"verdict": "keep"})
    assert not client.get(ann.link).context["is_left_to_others"]  # the study may post more
