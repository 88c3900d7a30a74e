"""What a worker's cycle asks of the database, and that its short cuts keep every guarantee."""

from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from functools import partial

import pytest
from django.db import connection, connections, transaction
from django.test import Client
from django.utils import timezone
from pytest_django.asserts import assertContains, assertNotContains

from hits import budget, leases, slots
from hits.access import follow
from hits.models import HIT, Answer, Assignment, Project
from hits.offers import invite_workers
from hits.quality import review
from tests.crowd import publish
from tests.threads import at_once

with_commits = pytest.mark.django_db(transaction=True)
HOUND = {"1-text": "a hound"}


def cap(amount):
    Project.objects.update(budget=amount and Decimal(amount))


def work_through_pages(worker):
    client = Client()
    link = client.post(worker.link).url
    while link.partition("?")[0] != worker.link:
        link = client.post(link, HOUND).url


@with_commits
@pytest.mark.parametrize(("amount", "queries"), [(None, 15), ("100", 16)])
def test_the_queries_of_a_cycle_with_begin_and_commit(
    client, django_assert_num_queries, post, ann, amount, queries
):
    post(*"abcde", slots=3), post(*"fghij", slots=3)
    cap(amount)
    link = client.post(ann.link).url
    with django_assert_num_queries(queries):
        page = client.post(link, {f"{item}-text": "a hound" for item in range(1, 6)}, follow=True)
    assertContains(page, "<mark>j</mark>")
    assertContains(page, "1 HIT done · $0.10 earned")


@with_commits
def test_a_followers_cycle_takes_no_more_queries(
    client, django_assert_num_queries, project, post, ann
):
    post(slots=3), post(slots=3)
    lead = Project.objects.create(name="lead", budget=100)
    follow(project=project, earlier=lead)
    link = client.post(ann.link).url
    with django_assert_num_queries(16):
        client.post(link, HOUND, follow=True)
    assert Project.objects.get(pk=lead.pk).ceiling > 50


def test_a_hits_next_worker_gets_its_items_from_the_cache_and_nobodys_answers(
    client, django_assert_num_queries, post, ann, bob
):
    post("a big dog", "a tiny cat", slots=2)
    anns, bobs = client.post(ann.link).url, client.post(bob.link).url
    client.get(anns)
    assertContains(client.post(anns, HOUND), 'value="a hound"')
    with django_assert_num_queries(2):
        page = client.get(bobs)
    assertContains(page, "<mark>a tiny cat</mark>")
    assertNotContains(page, "a hound")
    assertNotContains(page, ann.token)


def test_instructions_are_open_only_the_first_time(client, post, ann):
    post(), post()
    first = client.post(ann.link).url
    assertContains(client.get(first), '<details class="card" open>')
    assertContains(client.post(first, HOUND, follow=True), '<details class="card">')


def test_a_refused_page_remembers_a_paste(client, post, ann):
    post()
    page = client.post(client.post(ann.link).url, {"1-pasted": "true"})
    assertContains(page, 'name="1-pasted" value="True"')


def test_a_submission_frees_an_overdue_slot_before_taking_the_next(client, post, ann, bob):
    abandoned, _, _ = post(), post(), post()
    leases.accept_next(worker=bob)
    link = client.post(ann.link).url
    bob.assignments.update(expires_at=timezone.now())
    client.post(link, HOUND)
    assert ann.assignments.get(status="leased").hit == abandoned


@with_commits
def test_double_clicks_on_submit_give_one_answer_and_one_lease(client, post, ann):
    post(slots=3), post(slots=3), post(slots=3)
    link = client.post(ann.link).url
    assert len(set(at_once(*[lambda: Client().post(link, HOUND).url] * 4))) == 1
    assert (Answer.objects.count(), Assignment.objects.count()) == (1, 2)


@with_commits
@pytest.mark.parametrize(("amount", "answers"), [(None, 36), ("2.55", 25)])
def test_a_rush_stops_at_the_last_slot_or_at_the_cap(project, post, amount, answers):
    for _ in range(12):
        post(slots=3)
    cap(amount)
    workers = invite_workers(project=project, count=6)
    at_once(*(partial(work_through_pages, worker) for worker in workers))
    assert Answer.objects.counted().count() == Assignment.objects.count() == answers


@pytest.mark.parametrize("event", ["bonus", "lower cap", "no cap", "stale save", "publication"])
def test_the_ceiling_is_never_below_what_is_committed(client, project, post, ann, event):
    for _ in range(8):
        post()
    cap("2.00")
    link = client.post(ann.link).url
    stale = Project.objects.get()
    link = client.post(link, HOUND).url
    assert Project.objects.get().ceiling > stale.ceiling
    {
        "bonus": lambda: review.give_bonus(
            assignments=ann.assignments.all(), amount=Decimal("1.70"), reason="Thanks", order="a"
        ),
        "lower cap": lambda: cap("0.30"),
        "no cap": lambda: cap(None),
        "stale save": stale.save,
        "publication": lambda: publish(project, "files", limit=1),
    }[event]()
    assert Project.objects.get().ceiling is None or "cap" in event
    work_through_pages(ann)
    project.refresh_from_db()
    assert project.ceiling is None or project.ceiling >= budget.committed(project.pk)
    assert ann.assignments.count() == {"bonus": 3, "lower cap": 3, "publication": 7}.get(event, 8)


@with_commits
@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has no row locks")
def test_a_locked_hit_is_passed_over(post, ann):
    locked, free = post(), post()
    with ThreadPoolExecutor(1) as elsewhere, transaction.atomic():
        slots.lock_hits([locked.pk])
        lease = elsewhere.submit(leases.accept_next, worker=ann)
        elsewhere.submit(connections.close_all)
        assert lease.result(timeout=30).hit_id == free.pk


@with_commits
@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has no row locks")
def test_the_last_hit_is_waited_for_but_only_once_the_answers_are_stored(client, post, ann):
    _, locked = post(), post()
    link = client.post(ann.link).url
    with ThreadPoolExecutor(1) as elsewhere:
        with transaction.atomic(), connection.cursor() as cursor:
            slots.lock_hits([locked.pk])
            reply = elsewhere.submit(client.post, link, HOUND)
            elsewhere.submit(connections.close_all)
            waiters = "SELECT 1 FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))"
            while not reply.done() and cursor.rowcount < 1:
                cursor.execute(waiters)
            assert Answer.objects.counted().count() == 1
        lease = reply.result(timeout=30).url
    assert lease.startswith(ann.assignments.get(hit=locked, status="leased").link)


@pytest.mark.skipif(connection.vendor != "postgresql", reason="It reads PostgreSQL's statistics")
def test_finding_a_hit_reads_no_other_workers_history(db):
    project = Project.objects.create(name="long", status=Project.Status.OPEN)
    batch = project.batches.create(kind="paraphrase", language="en", reward=0, minutes=60)
    crowd = invite_workers(project=project, count=50)
    hits = HIT.objects.bulk_create(
        HIT(batch=batch, slots=1, unfilled_slots=left, open_slots=left)
        for left in [0] * 5000 + [1] * 500
    )
    terms = {"status": "submitted", "reward": 0, "cost": 0, "expires_at": timezone.now()}
    Assignment.objects.bulk_create(
        Assignment(hit=hit, worker=crowd[n % 50], **terms) for n, hit in enumerate(hits[:5000])
    )
    with connection.cursor() as cursor:

        def assignments_read():
            rows = "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables"
            cursor.execute(f"{rows} WHERE relname = %s", [Assignment._meta.db_table])
            return cursor.fetchone()[0]

        cursor.execute("ANALYZE hits_hit, hits_assignment")
        before = assignments_read()
        assert leases.accept_next(worker=crowd[0]).hit == hits[5000]
        assert assignments_read() - before < 200
