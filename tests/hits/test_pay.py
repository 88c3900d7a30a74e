"""A HIT's pay follows its work, on every channel."""

from decimal import Decimal

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from pytest_django.asserts import assertContains

from errpara.formats.row_export import spreadsheet_lines
from hits import budget, leases
from hits.kinds import paraphrase
from hits.models import HIT, Assignment, Batch, Listing, Project
from hits.money import payouts
from hits.money.quotes import get_quote
from hits.offers import post_in_hits, price
from hits.quality import review
from tests.crowd import GOOD_REASON, SITE, do_hit, local, publish, send_file, sync, take_answers
from tests.standins.server import Refused

SPAN = paraphrase.content(before="We saw ", span="a big dog", after=" today.")


@pytest.fixture(autouse=True)
def _full_hit_of_five(batch):
    batch.reward, batch.seconds = Decimal("0.60"), 150
    batch.save()


@pytest.fixture
def post_spans(post):
    def post_spans(*counts, **terms):
        return [post(*["a big dog"] * count, **terms) for count in counts]

    return post_spans


def cap(project, amount):
    project.budget = Decimal(amount)
    project.save()


def finish(turn):
    values = {item: {"text": "a hound", "unable": False} for item in turn.hit.items.all()}
    return leases.submit(assignment=turn, values=values)


def take_all(worker):
    rewards = []
    while turn := leases.accept_next(worker=worker):
        rewards.append(str(finish(turn).reward))
    return rewards


@pytest.mark.parametrize(
    ("reward", "spans", "pay"),
    [("0.60", 1, "0.12"), ("0.60", 5, "0.60"), ("0.60", 7, "0.84"), ("0.07", 1, "0.02")],
)
def test_pay_is_a_share_of_a_full_hits_rounded_up(batch, reward, spans, pay):
    batch.reward = Decimal(reward)
    (first, *_) = post_in_hits(batch=batch, contents=[SPAN] * spans, size=10, slots=1)
    assert price(batch, [SPAN] * spans) == first.hit.reward == Decimal(pay)


def test_a_worker_sees_the_pay_of_the_hit_in_hand(client, post_spans, ann):
    post_spans(1)
    assertContains(client.get(ann.link), "$0.60 a full HIT")
    assertContains(client.get(leases.accept_next(worker=ann).link), "$0.12")


def test_a_new_reward_reaches_untaken_hits_and_unmeasured_ones_pay_in_full(post_spans, ann):
    *_, old = post_spans(1, 1, 1)
    HIT.objects.filter(pk=old.pk).update(seconds=None)
    leases.accept_next(worker=ann)
    Batch.objects.update(reward=1)
    assert take_all(ann) == ["0.12", "0.20", "1.00"]


@pytest.mark.parametrize(
    ("limit", "taken"),
    [("0.11", []), ("0.72", ["0.60", "0.12"]), ("0.71", ["0.60"]), ("0.59", ["0.12"])],
)
def test_the_cap_counts_each_hits_own_pay(project, post_spans, ann, limit, taken):
    post_spans(5, 1)
    cap(project, limit)
    assert bool(leases.count_open_to(ann)) == bool(taken)
    assert take_all(ann) == taken
    assert budget.committed(project.pk) == sum(map(Decimal, taken))


def test_a_very_long_hit_cannot_slip_under_the_ceiling(project, post_spans, ann):
    post_spans(1, 50, 1)
    cap(project, "5.00")
    assert take_all(ann) == ["0.12", "0.12"]


def test_hits_of_any_usual_length_take_the_same_queries(project, post_spans, ann):
    post_spans(1, 1, 5, 9)
    cap(project, "100")
    finish(leases.accept_next(worker=ann))
    counts = set()
    for _ in range(3):
        with CaptureQueriesContext(connection) as queries:
            turn = leases.accept_next(worker=ann)
        counts.add(len(queries))
        finish(turn)
    assert len(counts) == 1


def test_a_vendors_file_quote_and_payout_sheet_agree(project, post_spans):
    post_spans(1, 3)
    (line,) = get_quote(project=project, channel="files", site_url="").lines
    assert (line.pay_range, line.total, line.hourly_pay) == (
        "$0.12 to $0.36",
        Decimal("0.48"),
        Decimal("14.40"),
    )
    publish(project, "files")
    assert [
        str(row["reward"]) for row in send_file(project, layout="hits", worker="vendor").rows
    ] == [
        "0.12",
        "0.36",
    ]
    columns, rows = send_file(project, worker="vendor")
    assert [str(row["Input.hit_reward"]) for row in rows] == ["0.12", *["0.36"] * 3]

    Batch.objects.update(reward=5)
    answered = [row | {"Answer.text": "a hound"} for row in rows]
    take_answers(project=project, text="".join(spreadsheet_lines(columns, answered)))
    review.approve(assignments=Assignment.objects.all())
    (owed,) = payouts.sheet_rows(project, payouts.open_sheet(project=project))
    assert owed["total"] == budget.committed(project.pk) == Decimal("0.48")


def test_prolific_gets_a_study_for_each_step_of_pay(project, post_spans, prolific):
    post_spans(1, 2, 3, 4, 5, 5, 6)
    quoted = get_quote(project=project, channel="prolific", site_url=SITE).total
    publish(project, "prolific")
    told = ("reward", "estimated_completion_time", "total_available_places")
    assert [tuple(map(study.get, told)) for study in prolific.studies.values()] == [
        (75, 3, 1),
        (60, 3, 2),
        (48, 2, 2),
        (25, 1, 2),
    ]
    assert budget.committed(project.pk) == quoted


def test_no_listing_pays_less_than_a_hit_or_than_prolific_allows(project, post_spans, prolific):
    hits = {hit.pk: hit for hit in post_spans(*range(1, 21))}
    lines = get_quote(project=project, channel="prolific", site_url=SITE).lines
    assert len(lines) == 10
    for line in lines:
        assert line.hourly_pay >= 12
        assert all(lot.pay == line.reward >= hits[lot.hit].reward for lot in line.lots)


def test_a_listing_pays_more_than_failing_the_test(project, post_spans, prolific):
    Project.objects.update(qualification_test="Which?\n- She have.\n* She has.\n\n" * 6)
    post_spans(1)
    listing = publish(project, "prolific")
    assert (listing.state, listing.screen_out_reward) == ("live", Decimal("0.27"))
    assert listing.reward == Decimal("0.31")


def test_mturk_gets_a_hit_type_for_each_step_of_pay(project, post_spans, mturk):
    post_spans(2, 5, 5)
    publish(project, "mturk")
    assert sorted(hit["Reward"] for hit in mturk.hits.values()) == ["0.25", "0.60", "0.60"]
    assert len({hit["HITTypeId"] for hit in mturk.hits.values()}) == 2


def test_a_reopened_place_never_gets_a_hit_that_it_underpays(client, project, post_spans, prolific):
    post_spans(1)
    listing = publish(project, "prolific")
    submission, url = prolific.arrive(listing.external_id, "p1")
    do_hit(client, url)
    prolific.complete(submission, listing.completion_code)
    review.reject(assignments=Assignment.objects.all(), feedback=GOOD_REASON)
    sync()
    leases.accept_next(worker=project.workers.create())
    post_spans(5)
    page = client.get(local(prolific.arrive(listing.external_id, "p2")[1]))
    assertContains(page, "There is no HIT left")


def test_a_study_is_hidden_from_whoever_can_do_none_of_it(project, post_spans, prolific):
    author = project.workers.create(channel="prolific", external_id="author")
    post_spans(5, barred=[author.pk])
    study = publish(project, "prolific").external_id
    with pytest.raises(Refused, match="not eligible"):
        prolific.arrive(study, "author")
    post_spans(5)
    publish(project, "prolific")
    assert prolific.arrive(study, "author")
    assert Listing.objects.count() == 1
