"""A follow-up has its campaign's members, and counts against its cap."""

from decimal import Decimal
from functools import partial
from importlib import import_module

import pytest
from django.apps import apps
from django.contrib.auth.models import User

from errpara.campaigns import lifecycle
from errpara.campaigns.access import campaigns_for, corpora_for, set_role
from errpara.campaigns.caps import Outlook
from errpara.campaigns.configuration import value_of
from errpara.campaigns.invitations import invite, is_invited
from errpara.campaigns.models import Campaign
from errpara.campaigns.progress import measure_progress
from errpara.campaigns.reports.report import build_report
from errpara.corpus.models import Corpus
from errpara.studies.systems.fixes import fix_errors
from errpara.studies.variants.gain_rating import rate_gain
from evaluation.errors import UserError
from hits import budget, leases
from hits.access import grant
from hits.models import Authorship, Project
from hits.money.payouts import spending
from hits.quality.review import approve
from tests.colleagues import staff
from tests.studies.error_driven.editing import finish
from tests.studies.systems.comparison import careful, make_comparison, rate
from tests.studies.systems.gains import discerning, improved
from tests.threads import at_once
from tests.toy import answer, do_all, new_worker, run

pytestmark = pytest.mark.usefixtures("db", "toy", "toy_aligner")
with_commits = pytest.mark.django_db(transaction=True)


def members(campaign):
    return dict(campaign.project.memberships.values_list("user__username", "role"))


def fresh(campaign):
    return Campaign.objects.get(pk=campaign.pk)


def spent(*campaigns):
    return sum(budget.committed(each.project_id) for each in campaigns)


def test_a_role_given_or_taken_on_any_side_holds_down_the_whole_chain():
    rate(compared := make_comparison(faults={"Good": {}}, engines="toy"))
    ann, bob = staff("ann", owner=compared).user, staff("bob", "view_corpus", owner=compared).user
    fixing = run(fix_errors(campaign=compared, owner=bob))
    finish(fixing, [new_worker(fixing), new_worker(fixing)])
    gain = rate_gain(campaign=fixing, owner=bob)
    assert rate_gain(campaign=fixing, owner=ann) == rate_gain(campaign=fixing) == gain
    assert fixing.corpus in corpora_for(ann, change=True)

    invite(campaign=fixing, username="cat", role="viewer")
    set_role(campaign=gain, user=bob, role="viewer")
    for each in (compared, fixing, gain):
        assert members(each) == {"ann": "owner", "bob": "viewer", "cat": "viewer"}
    assert is_invited(User.objects.get(username="cat"))
    with pytest.raises(UserError, match="only owner"):
        set_role(campaign=gain, user=ann, role="none")

    set_role(campaign=compared, user=bob, role="none")
    assert not campaigns_for(bob).exists()
    assert not {fixing.corpus, gain.corpus} & set(corpora_for(bob))


def test_a_shared_campaigns_follow_up_is_shared_until_either_has_a_member():
    campaign, clerk = improved(), staff("clerk", "view_campaign", "change_campaign", "view_corpus")
    gain = rate_gain(campaign=campaign, owner=clerk.user)
    assert members(gain) == {}
    assert gain.corpus in corpora_for(clerk.user)

    staff("ann", owner=campaign)
    assert not campaigns_for(clerk.user).exists()
    assert gain.corpus not in corpora_for(clerk.user)


def test_a_viewer_gets_a_campaign_of_their_own_with_none_of_the_workers():
    campaign = improved()
    staff("ann", owner=campaign)
    viewer = staff("val", "add_campaign", viewer=campaign).user
    own = rate_gain(campaign=campaign, owner=viewer)

    assert rate_gain(campaign=campaign, owner=viewer) == own != rate_gain(campaign=campaign)
    assert (members(own), own.follows, own.project.lead) == ({"val": "owner"}, None, None)
    assert not own.project.workers.exists()
    assert own.budget == Outlook(own).allowance


@with_commits
def test_two_owners_who_ask_at_once_get_one_follow_up():
    campaign = improved()
    owners = [staff(name, owner=campaign).user for name in ("ann", "bob")]
    one, other = at_once(*(partial(rate_gain, campaign=fresh(campaign), owner=o) for o in owners))
    assert one == other == campaign.follow_ups.get()


def test_with_no_budget_the_cap_makes_room_when_the_follow_up_starts():
    campaign = improved(hourly_pay=12)
    budget.add_expense(campaign.project_id, budget.left(fresh(campaign).project))
    cap = campaign.budget
    gain = rate_gain(campaign=campaign)
    outlook = Outlook(gain)

    assert fresh(campaign).budget == cap
    assert outlook.cap == cap + outlook.allowance
    assert "Starting it raises the cap that it shares with pilot" in outlook.cap_note
    assert not outlook.warning
    rate(gain, discerning)
    assert gain.state == "finished"
    assert fresh(campaign).budget == gain.budget == outlook.cap
    assert budget.left(fresh(campaign).project) == outlook.cap - spent(campaign, gain)


def test_a_budget_that_was_given_holds_for_both_and_is_raised_from_either(admin_client):
    campaign = improved(hourly_pay=12)
    cap = spent(campaign) + Decimal("0.05")
    lifecycle.configure(campaign=campaign, settings={"budget": round(cap, 2)})
    gain = rate_gain(campaign=run(campaign))
    assert f"shares a cap of ${cap:.2f} with pilot" in Outlook(gain).warning
    assert "Raise the budget" in Outlook(gain).warning

    worker = new_worker(run(gain))
    assert leases.accept_next(worker=worker) is None
    assert measure_progress(gain).next_action.startswith("Raise the budget")
    assert "with pilot ($0.05 left)" in admin_client.get(gain.get_absolute_url()).text

    lifecycle.configure(campaign=gain, settings={"budget": 40})
    assert value_of(fresh(campaign), "budget") == fresh(campaign).budget == 40
    assert leases.accept_next(worker=worker)
    lifecycle.configure(campaign=campaign, settings={"budget": None})
    assert value_of(fresh(gain), "budget") is None
    for each in (campaign, gain):
        with pytest.raises(UserError, match="currency: It cannot change"):
            lifecycle.configure(campaign=each, settings={"currency": "EUR"})


@with_commits
def test_a_rush_on_both_campaigns_stops_at_the_one_cap():
    small = {"ratings_per_hit": 5, "controls_per_hit": 0, "raters_per_hit": 8}
    compared = run(make_comparison(faults={"Good": {}}, engines="toy", **small))
    do_all(new_worker(compared), careful)
    fixing = fix_errors(campaign=run(compared))
    lifecycle.configure(campaign=fixing, settings={"edit_percent": 0, "hourly_pay": 30})
    run(fixing)
    cap = round(spent(compared) + 6, 2)
    lifecycle.configure(campaign=compared, settings={"budget": cap})

    def work(worker, reply):
        while turn := leases.accept_next(worker=worker):
            answer(turn, reply)

    crowds = [(compared, careful), (fixing, lambda content: "the bad ruling")] * 3
    at_once(*(partial(work, new_worker(each), reply) for each, reply in crowds))
    assert cap - 1 < spent(compared, fixing) <= cap
    assert compared.hits().filter(open_slots__gt=0).exists()


def test_deleting_a_follow_up_keeps_its_spending_and_takes_its_corpus():
    rate(compared := make_comparison())
    fixing = fix_errors(campaign=compared)
    budget.add_expense(fixing.project_id, Decimal(2))
    left = budget.left(fresh(compared).project)
    with pytest.raises(UserError, match="Delete that follow-up first"):
        lifecycle.delete_campaign(campaign=compared)

    lifecycle.delete_campaign(campaign=fixing)
    assert budget.left(fresh(compared).project) == left
    assert list(Corpus.objects.all()) == [compared.corpus]


def test_a_clone_of_either_stands_alone_and_keeps_the_corpus_private():
    campaign = improved()
    ann, outsider = staff("ann", owner=campaign).user, staff("out", "view_corpus").user
    gain = rate_gain(campaign=campaign)
    for each in (campaign, gain):
        copy = lifecycle.clone_campaign(campaign=each, name=f"{each}-copy", owner=ann)
        assert not copy.relatives().exists()

    lifecycle.delete_campaign(campaign=gain)
    assert copy.corpus in corpora_for(ann)
    assert copy.corpus not in corpora_for(outsider)


def as_released(gain, maker, *, cap):
    """Put a follow-up as earlier releases stored it: its maker's alone, with a cap of its own."""
    gain.project.workers.exclude(carried_from=None).delete()
    Project.objects.filter(pk=gain.project_id).update(lead=None, budget=cap)
    gain.project.memberships.all().delete()
    grant(project=fresh(gain).project, user=maker, role="owner")
    Corpus.objects.filter(pk=gain.corpus_id).update(owner=maker)


def migrate():
    import_module("errpara.campaigns.migrations.0022_tie_follow_ups").tie_follow_ups(apps, None)


@pytest.mark.parametrize("given", [None, 30])
def test_an_earlier_releases_follow_up_is_tied_and_still_owes_its_workers(given):
    campaign = improved(hourly_pay=12, budget=given)
    staff("ann", owner=campaign)
    gain, removed = rate_gain(campaign=campaign), staff("bob").user
    lifecycle.configure(campaign=gain, settings={"raters_per_hit": 2})
    rater = do_all(new_worker(run(gain)), discerning)
    approve(assignments=rater.assignments.all())
    as_released(gain, removed, cap=7)
    owed, cap = spending(gain.project).owed, fresh(campaign).budget
    migrate()

    gain = fresh(gain)
    assert members(gain) == members(campaign) == {"ann": "owner"}
    assert gain.corpus not in corpora_for(removed)
    assert spending(gain.project).owed == owed > 0
    assert gain.budget == (given or cap + 7)
    assert Authorship.objects.exists()
    assert leases.accept_next(worker=new_worker(gain, note="Wanda")) is None
    assert leases.accept_next(worker=new_worker(gain, note="Zoe"))


def test_an_earlier_releases_private_follow_up_of_a_shared_campaign_stays_private():
    campaign = improved()
    as_released(gain := rate_gain(campaign=campaign), staff("bob").user, cap=7)
    migrate()
    assert (members(gain), members(campaign), fresh(gain).budget) == ({"bob": "owner"}, {}, 7)
    assert build_report(campaign)["rated_gain"]["campaign"] == gain.name


def test_the_overviews_of_a_campaign_and_its_follow_up_link_to_each_other(admin_client):
    first = improved()
    assert "Related campaigns" not in admin_client.get(first.get_absolute_url()).text
    gain = rate_gain(campaign=first)
    for here, there in [(first, gain), (gain, first)]:
        link = f'<a href="{there.get_absolute_url()}">{there}</a>'
        assert link in admin_client.get(here.get_absolute_url()).text
