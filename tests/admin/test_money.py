"""Amounts are read as they were meant, shown before they move, and add up alike everywhere."""

from decimal import Decimal

import pytest
from pytest_django.asserts import assertContains, assertNotContains

from errpara.campaigns.configuration import draft_campaign, value_of
from errpara.campaigns.models import Campaign
from errpara.campaigns.reports.report import build_report
from errpara.campaigns.settings_file import read_settings
from errpara.formats.text import TextFile
from evaluation.errors import UserError
from hits import leases
from hits.models import Assignment, Listing, Payment, Worker
from hits.money import payouts
from hits.offers import post_hit
from hits.quality import review
from tests import toy
from tests.admin.test_campaigns import page
from tests.admin.test_crowd import QUEUE, ask, publish
from tests.confirming import confirm, shown
from tests.studies.error_driven.test_paying_once import settings_form

pytestmark = pytest.mark.django_db

LEDGER = "/admin/hits/payment/"


@pytest.fixture
def campaign(settings):
    """Ann and Bo have each done a HIT for $1."""
    settings.PUBLIC_URL = "https://lab.example"
    campaign = toy.run(toy.make_campaign(toy.ONE_SPAN, paraphrase_reward=5, budget=500))
    for name in ("Ann", "Bo"):
        toy.do_all(toy.new_worker(campaign, note=name), lambda content: "the ruling")
    return campaign


def work_of(name):
    return Assignment.objects.filter(worker__note=name)


def give(name, amount, order="one"):
    review.give_bonus(assignments=work_of(name), amount=Decimal(amount), reason="Ta", order=order)


def lines(response):
    return [
        (getattr(line.who, "note", line.who), line.what, str(line.amount))
        for line in response.context["statement"].lines
    ]


def choose(client, url, action, rows):
    return client.post(url, {"action": action, "_selected_action": [row.pk for row in rows]})


def test_a_bonus_is_read_with_its_comma_and_shown_before_it_is_given(admin_client, campaign):
    form = ask(admin_client, QUEUE, "bonus", Assignment.objects.all()) | {"reason": "Thanks"}
    assertContains(admin_client.post(QUEUE, form | {"amount": "1,000"}), "thousands or decimals")
    total = admin_client.post(QUEUE, form | {"amount": "1,50"})
    assert lines(total) == [("Ann", "1 assignment", "1.50"), ("Bo", "1 assignment", "1.50")]
    assertContains(total, "In all</th><td>$3.00")
    assertNotContains(total, 'type="number"')

    form |= total.context["carried"]
    assertContains(admin_client.post(QUEUE, form | {"amount": "150"}), "In all</th><td>$300.00")
    assert not Payment.objects.exists()
    admin_client.post(QUEUE, form | {"amount": "1,50"})
    assert [str(each.amount) for each in Payment.objects.all()] == ["1.50", "1.50"]


@pytest.mark.parametrize("action", ["approve", "reject"])
def test_a_decision_is_asked_for_again_when_its_sum_has_changed(admin_client, campaign, action):
    form = ask(admin_client, QUEUE, action, work_of("Ann"), feedback="No.")
    give("Ann", "2")
    again = admin_client.post(QUEUE, form)
    assert lines(again) == [("Ann", "1 assignment and $2.00 in bonuses", "3.00")]
    assert Assignment.objects.undecided().count() == 2
    admin_client.post(QUEUE, form | again.context["carried"])
    assert Assignment.objects.undecided().get().worker.note == "Bo"


def test_cancelling_shows_only_the_bonuses_that_it_cancels(admin_client, campaign):
    give("Bo", "2.25")
    review.approve(assignments=Assignment.objects.all())
    rows = Payment.objects.all()
    assert lines(choose(admin_client, LEDGER, "cancel", rows)) == [("Bo", "1 payment", "2.25")]
    assert rows.standing().count() == 3
    admin_client.post(LEDGER, ask(admin_client, LEDGER, "cancel", rows))
    assert [each.kind for each in rows.standing()] == ["reward", "reward"]


def test_withdrawing_is_shown_first_and_is_not_held_up_by_work(admin_client, campaign):
    publish(admin_client, campaign, "files")
    hire, button = page(campaign, "hire"), {"withdraw": "files"}
    [(_, what, amount)] = lines(admin_client.post(hire, button))
    assert (what, amount, Listing.objects.get().is_withdrawn) == (
        "1 open assignment",
        "1.00",
        False,
    )
    form = shown(admin_client, hire, button)
    Listing.objects.get().allotments.update(open_slots=0)
    admin_client.post(hire, form)
    assert Listing.objects.get().is_withdrawn


def test_going_on_without_the_rest_is_shown_first(admin_client, campaign):
    overview, button = page(campaign, "overview"), {"action": "withdraw"}
    assert lines(admin_client.post(overview, button)) == [
        ("Worker links", "1 open assignment", "None")
    ]
    assert campaign.hits().get().open_slots == 1
    confirm(admin_client, overview, button)
    assert campaign.hits().get().open_slots == 0


def test_every_total_counts_a_bonus_where_its_work_stands(admin_client, campaign):
    project, ann = campaign.project, Worker.objects.get(note="Ann")
    give("Ann", "0.50"), give("Bo", "2")

    def totals():
        api = admin_client.get(f"/api/v1/campaigns/{campaign.name}/progress/").json()["spending"]
        report, home = build_report(campaign)["pay"], admin_client.get(ann.link)
        assertContains(admin_client.get(page(campaign, "money")), f"Owed</dt><dd>${api['owed']}")
        assertContains(home, "$1.50 earned")
        sums = [api[name] for name in ("waiting", "owed", "paid", "earned")]
        assert sums == [report[name] for name in ("waiting", "owed", "paid", "earned")]
        return " ".join(sums), " ".join(map(str, home.context["record"].pay))

    assert totals() == ("4.50 0.00 0.00 4.50", "1.50 0.00 0.00")
    review.approve(assignments=work_of("Ann"))
    assert totals() == ("3.00 1.50 0.00 4.50", "0.00 1.50 0.00")
    assert str(payouts.sheet_total(project, payouts.open_sheet(project=project))) == "1.50"
    payouts.settle_sheet(project=project, number=1)
    review.reject(assignments=work_of("Bo"), feedback="Copied.")
    assert totals() == ("0.00 0.00 1.50 1.50", "0.00 0.00 1.50")


def test_the_page_of_a_hit_counts_bonuses_too(client, campaign):
    give("Ann", "0.50")
    [turn] = work_of("Ann")
    post_hit(batch=turn.hit.batch, contents=[turn.hit.items.get().content], slots=1)
    assertContains(client.get(leases.accept_next(worker=turn.worker).link), "$1.50 earned")


@pytest.mark.parametrize(("typed", "meant"), [("1.234,56", "1234.56"), ("$20", "20.00")])
def test_a_budget_is_read_alike_in_a_form_the_api_and_a_file(admin_client, campaign, typed, meant):
    form = settings_form(admin_client, campaign) | {"budget": typed}
    admin_client.post(page(campaign, "change"), form)
    assert str(Campaign.objects.get().budget) == meant
    body = {"name": "new", "corpus": campaign.corpus.name, "engine": "toy", "budget": typed}
    admin_client.post("/api/v1/campaigns/", body, "application/json")
    assert str(Campaign.objects.get(name="new").budget) == meant
    assert str(value_of(from_toml(f'budget = "{typed}"'), "budget")) == meant


def from_toml(text):
    return draft_campaign(
        name="new",
        corpus=Campaign.objects.first().corpus,
        **read_settings(TextFile("c.toml", text), open_beside=None),
    )


def test_an_unclear_budget_is_refused_alike(admin_client, campaign):
    form = settings_form(admin_client, campaign) | {"budget": "1,000"}
    assertContains(admin_client.post(page(campaign, "change"), form), "thousands or decimals")
    url = f"/api/v1/campaigns/{campaign.name}/"
    reply = admin_client.patch(url, {"budget": "£5"}, "application/json").json()
    assert reply["errors"] == {"budget": ["Amounts here are in USD, and '£5' says £."]}
    with pytest.raises(UserError, match=r"budget: .* thousands or decimals"):
        from_toml('budget = "1,000"')
    with pytest.raises(UserError, match="write 1,50 with a decimal point"):
        from_toml("budget = 1,50")
    assert value_of(from_toml('currency = "GBP"\nbudget = "£5"'), "budget") == 5
