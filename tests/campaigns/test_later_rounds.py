"""HITs that open later go out by themselves, within the total that was accepted."""

import io
from contextlib import suppress
from decimal import Decimal
from itertools import count

import pytest
from django.core.management import call_command
from django.db import connection, transaction
from pytest_django.asserts import assertContains, assertNotContains

from errpara.campaigns import channels
from errpara.campaigns.lifecycle import start_campaign
from errpara.campaigns.progress import measure_progress
from errpara.campaigns.runner import PublishOrdered, has_work_due
from errpara.campaigns.states import pause_campaign
from errpara.ops.restore import hold_what_may_be_paid
from hits import budget
from hits.listings import publication
from hits.models import HIT, Allotment, Listing, Project, StandingOrder
from tests.admin.test_campaigns import page
from tests.crowd import SITE, Killed, assert_slots_add_up, do_hit, local, sync, try_sync
from tests.standins.server import Refused
from tests.studies.error_driven.test_readers import change
from tests.toy import ONE_SPAN, make_campaign, run

TEXTS = ["the bad ruling", "the sad ruling", "the odd ruling"]


@pytest.fixture
def campaign(request, settings, prolific):
    settings.PUBLIC_URL = SITE
    terms = {"paraphrase_reward": 1, "verify_reward": 1, "budget": 20}
    yield run(make_campaign(ONE_SPAN, **terms, **getattr(request, "param", {})))
    assert_slots_add_up()


@pytest.fixture
def write(client, prolific):
    def write():
        """Three participants fill the first study."""
        listing = Listing.objects.first()
        for number, text in enumerate(TEXTS):
            submission, url = prolific.arrive(listing.external_id, f"writer{number}")
            do_hit(client, url, text)
            prolific.complete(submission, listing.completion_code)

    return write


def accept(campaign, channel="prolific", amount=None, **narrowing):
    quote = channels.quote_for(campaign, channel=channel, **narrowing)
    publication.publish(quote=quote, accepted=amount or quote.total_in_all)
    sync()
    return quote


def verifying():
    return Allotment.objects.filter(listing__batch__kind="verify")


def test_a_campaign_runs_to_its_end_on_one_decision(client, campaign, prolific, write):
    assert accept(campaign).total_in_all == 20
    write()
    run(campaign)
    assert sync() == []
    listing = verifying().get().listing
    with pytest.raises(Refused, match="not eligible"):
        prolific.arrive(listing.external_id, "writer0")
    for number in range(3):
        submission, url = prolific.arrive(listing.external_id, f"voter{number}")
        shown = client.get(local(url), follow=True).context
        client.post(shown["assignment"].link, {f"{f.prefix}-vote": "yes" for f in shown["forms"]})
        prolific.complete(submission, listing.completion_code)
    assert (run(campaign).state, sync(), len(prolific.studies)) == ("finished", [], 2)


def test_slots_that_reopen_go_to_the_study_that_was_full(campaign, prolific, write):
    accept(campaign)
    write()
    sync()
    HIT.objects.update(slots=4, unfilled_slots=1, open_slots=1)
    run(campaign)
    sync()
    (study,) = prolific.studies.values()
    assert (study["status"], study["total_available_places"]) == ("ACTIVE", 4)


@pytest.mark.parametrize("narrowing", [{"kind": "paraphrase"}, {"limit": 5}])
def test_a_narrowed_publication_covers_nothing_later(campaign, write, narrowing):
    accept(campaign, amount=20, **narrowing)
    write()
    assert "Publish the HITs" in measure_progress(run(campaign)).next_action
    assert not verifying()


def test_with_no_cap_nothing_goes_out_by_itself(campaign):
    Project.objects.update(budget=None)
    campaign.project.refresh_from_db()
    assert not accept(campaign, amount=20).covers_later_hits
    assert not StandingOrder.objects.exists()


def test_a_raised_cap_does_not_raise_the_accepted_total(campaign, write):
    change(campaign, budget=2)
    accept(campaign)
    change(campaign, budget=100)
    write()
    assert "accepted for Prolific has run out" in measure_progress(run(campaign)).next_action
    assert (verifying().count(), has_work_due(campaign)) == (0, False)
    assert budget.committed(campaign.project_id) <= 2
    accept(campaign)
    assert verifying().count() == 1


def test_a_lowered_cap_holds_too(campaign, write):
    accept(campaign)
    change(campaign, budget=2)
    write()
    assert (run(campaign).state, verifying().count()) == ("running", 0)


@pytest.mark.parametrize("campaign", [{"comparisons_per_hit": 1}], indirect=True)
def test_as_much_goes_out_as_the_total_covers(campaign, write):
    accept(campaign, amount=Decimal(12))
    write()
    run(campaign)
    assert 0 < verifying().count() < campaign.hits().filter(batch__kind="verify").count()
    assert budget.committed(campaign.project_id) <= 12


def test_nothing_goes_out_while_paused(campaign, write):
    accept(campaign)
    write()
    StandingOrder.objects.update(limit=0)
    run(campaign)
    StandingOrder.objects.update(limit=20)
    pause_campaign(campaign=campaign)
    assert publication.publish_ordered(project=campaign.project) == 0
    start_campaign(campaign=campaign)
    run(campaign)
    assert verifying().count() == 1


@pytest.mark.parametrize("end", ["withdraw", "restore"])
def test_nothing_goes_out_after_a_withdrawal_or_a_restore(campaign, write, end):
    accept(campaign)
    write()
    if end == "withdraw":
        publication.withdraw(project=campaign.project, channel="prolific")
    else:
        list(hold_what_may_be_paid(since="yesterday"))
        start_campaign(campaign=campaign)
    run(campaign)
    assert campaign.hits().filter(batch__kind="verify").exists()
    assert not verifying()


def test_a_study_that_prolific_refuses_is_not_made_again_and_again(campaign, prolific, write):
    accept(campaign)
    write()
    prolific.balance = 0
    for _ in range(3):
        run(campaign)
        try_sync()
    assert (verifying().get().listing.state, len(prolific.studies)) == ("stopped", 2)


def test_an_old_study_does_not_end_a_new_order(campaign):
    accept(campaign)
    publication.withdraw(project=campaign.project, channel="prolific")
    sync()
    accept(campaign)
    assert StandingOrder.objects.exists()


def test_no_platform_is_called_by_the_step(campaign, prolific, write):
    accept(campaign)
    write()
    prolific.fault = pytest.fail
    run(campaign)
    assert verifying().count() == 1


def test_a_kill_before_any_write_publishes_once(campaign, prolific, write):
    accept(campaign)
    write()
    StandingOrder.objects.update(limit=0)
    run(campaign)
    sync()
    StandingOrder.objects.update(limit=20)
    first_study = dict(prolific.studies)

    for survived in count():
        writes = count()

        def die(execute, sql, *rest, writes=writes, survived=survived):
            if sql.startswith(("INSERT", "UPDATE", "DELETE")) and next(writes) == survived:
                raise Killed
            return execute(sql, *rest)

        prolific.studies = dict(first_study)
        with transaction.atomic():
            with suppress(Killed), connection.execute_wrapper(die):
                PublishOrdered(campaign).advance()
                sync()
            connection.needs_rollback = False  # a killed process has no transaction to spoil
            run(campaign)
            assert sync() == []
            _, new = prolific.studies.values()
            assert (new["status"], new["total_available_places"]) == ("ACTIVE", 3)
            assert verifying().get().external_id == new["id"]
            assert_slots_add_up()
            transaction.set_rollback(True)
        if next(writes) <= survived:
            break
    assert survived > 10


def test_the_admin_offers_both_totals(admin_client, campaign):
    url = f"{page(campaign, 'publish')}?channel=prolific"
    assertNotContains(admin_client.get(f"{url}&limit=1"), "in all")
    shown = admin_client.get(url)
    assertContains(shown, "Publish, for up to $20.00 in all")
    change(campaign, budget=100)
    form = {name: shown.context[name] for name in ("total", "in_all")}
    for _ in range(2):
        admin_client.post(url, form)
    assert StandingOrder.objects.get().limit == 20
    assertContains(admin_client.get(page(campaign, "hire")), "Of the total that you accepted")


def test_the_command_asks_about_the_total_in_all(campaign, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    call_command("campaign", "publish", campaign.name, "--channel", "prolific")
    assert "Spend up to $20.00?" in capsys.readouterr().err
    assert StandingOrder.objects.get().limit == 20


def test_a_later_file_within_the_total_needs_no_new_decision(campaign, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    call_command("crowd", "send", campaign.name)
    assert "Send them, for up to $20.00?" in capsys.readouterr().err
    HIT.objects.update(slots=4, unfilled_slots=4, open_slots=1)
    change(campaign, budget=100)
    run(campaign)
    assert HIT.objects.get().open_slots == 1
    call_command("crowd", "send", campaign.name)
    assert (HIT.objects.get().open_slots, StandingOrder.objects.get().limit) == (0, 20)
