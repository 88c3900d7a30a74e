"""Nothing is bought that is not needed, and no decision is undone by accident."""

import re
from decimal import Decimal

import pytest
from django.contrib.auth.models import User
from django.db.models import ProtectedError
from pytest_django.asserts import assertContains

from errpara.campaigns import lifecycle
from errpara.campaigns.added_sentences import extend_corpus
from errpara.campaigns.channels import quote_for
from errpara.campaigns.configuration import value_of
from errpara.campaigns.models import Campaign
from errpara.campaigns.states import reopen_for_news
from errpara.corpus.models import Corpus
from errpara.corpus.reader import read_sentences
from errpara.studies.error_driven.models import VoteWeights
from errpara.studies.error_driven.steps import verification
from errpara.studies.error_driven.verdicts import tally
from errpara.studies.models import Paraphrase
from errpara.studies.variants.delivered_files import delivered_lines
from errpara.studies.variants.delivery import overrule
from evaluation.errors import UserError
from evaluation.statistics import votes
from hits import leases
from hits.access import grant
from hits.listings import publication
from hits.models import Assignment, Item, Payment, Worker
from hits.money import payouts
from hits.quality import review
from tests import toy
from tests.admin.test_campaigns import page
from tests.confirming import confirm, shown
from tests.studies.error_driven.test_readers import change, reader
from tests.toy import MISTAKES, NO_SPAN, ONE_SPAN, file, foreign, make_campaign, run

BOOK = {"the grim verdict": "the bad ruling"}
BETTER = foreign("She read the bad ruling.", MISTAKES) + "\n"


def items(kind):
    return Item.objects.filter(hit__batch__kind=kind).count()


def test_a_repeated_sentence_is_worked_on_once_and_delivered_to_every_copy():
    campaign = run(make_campaign(ONE_SPAN, NO_SPAN, *[ONE_SPAN] * 9))
    toy.paraphrase(campaign, BOOK, BOOK, BOOK)
    toy.verify(campaign, [], [], [])
    extend_corpus(corpus=campaign.corpus, sentences=read_sentences(source=file("Hi.", ONE_SPAN)))
    assert list(delivered_lines(run(campaign))).count(BETTER) == 11
    assert (items("paraphrase"), items("verify"), campaign.state) == (1, 1, "finished")

    change(campaign, choose_workers=1)
    reader(campaign, lambda options: options.index(foreign(ONE_SPAN, MISTAKES)))
    assert (items("choose"), list(delivered_lines(campaign)).count(BETTER)) == (1, 0)


def test_excluding_one_writer_leaves_the_others_paraphrases_delivered():
    campaign = run(make_campaign(ONE_SPAN, ONE_SPAN))
    *_, idle = toy.paraphrase(campaign, BOOK, BOOK, {})
    toy.verify(campaign, [], [], [])
    review.set_standing(workers=[idle], standing=Worker.Standing.EXCLUDED)
    reopen_for_news()
    assert (list(delivered_lines(run(campaign))), campaign.state) == ([BETTER] * 2, "running")


@pytest.mark.parametrize("others", [{}, {"the grim verdict": "the sad ruling"}])
def test_a_rejected_paraphrase_is_not_verified(others):
    campaign = run(make_campaign(ONE_SPAN))
    bad, *_ = toy.paraphrase(campaign, {"the grim verdict": "asdf"}, others, {})
    assert quote_for(campaign, channel="files", kind="verify").total
    review.reject(assignments=bad.assignments.all(), feedback="That is no word.")
    assert not quote_for(campaign, channel="files", kind="verify").total
    toy.paraphrase(campaign, {})
    shown = Item.objects.filter(hit__batch__kind="verify").values_list("content__change", flat=True)
    assert list(shown) == list(others.values())


def test_a_published_hit_with_nothing_left_to_verify_is_withdrawn_and_can_come_back():
    campaign = run(make_campaign(ONE_SPAN))
    author, *_ = toy.paraphrase(campaign, BOOK, {}, {})
    toy.verify(campaign, [])
    publication.publish(quote=quote_for(campaign, channel="files"))
    review.set_standing(workers=[author], standing=Worker.Standing.EXCLUDED)
    assert run(campaign).hits().get(batch__kind="verify").unfilled_slots == 0
    review.set_standing(workers=[author], standing=Worker.Standing.ACTIVE)
    toy.verify(run(campaign), [], [])
    assert list(delivered_lines(campaign)) == [BETTER]


def test_copies_with_other_translations_are_each_judged_by_their_own():
    good = foreign(ONE_SPAN)
    bad = foreign(ONE_SPAN, MISTAKES)
    campaign = run(make_campaign(*[ONE_SPAN] * 3, translation=[good, bad, bad]))
    toy.paraphrase(campaign, BOOK, BOOK, BOOK)
    toy.verify(campaign, [], [], [])
    assert list(delivered_lines(campaign)) == [f"{good}\n", BETTER, BETTER]
    overrule(entry=campaign.entries.get(sentence__key="2"), text=ONE_SPAN)
    assert list(delivered_lines(campaign))[1:] == [f"{bad}\n"] * 2


def test_dawid_skene_reads_each_vote_a_few_times_and_ends_as_one_fit_would(monkeypatch):
    fit, sizes = votes.fit_workers, []
    monkeypatch.setattr(votes, "fit_workers", lambda cast: sizes.append(len(cast)) or fit(cast))
    monkeypatch.setattr(verification, "FEW_VOTES", 1)
    texts = [f"{n} read the grim verdict." for n in range(20)]
    settings = {"aggregation": "dawid-skene", "comparisons_per_hit": 1}
    campaign = run(make_campaign(*texts, **settings))
    toy.paraphrase(campaign, BOOK, BOOK, BOOK)
    for number in range(3):
        worker = toy.new_worker(campaign)
        while turn := leases.accept_next(worker=worker):
            toy.answer(turn, lambda content, n=number, turn=turn: bool(n or turn.pk % 3))
            run(campaign)
    assert (campaign.state, sizes[-1], VoteWeights.objects.get().votes_since) == ("finished", 60, 0)
    assert sum(sizes) < 6 * 60  # a fit after each vote would read 1,830
    before = list(Paraphrase.objects.order_by("pk").values_list("probability", "status"))
    tally(campaign)
    assert list(Paraphrase.objects.order_by("pk").values_list("probability", "status")) == before


def test_block_does_not_undo_exclude(finished):
    worker = Worker.objects.earliest("pk")
    for standing in (Worker.Standing.EXCLUDED, Worker.Standing.BLOCKED):
        review.set_standing(workers=[worker], standing=standing)
    assert Worker.objects.earliest("pk").standing == "excluded"
    assert set(worker.assignments.values_list("status", flat=True)) == {"excluded"}


def test_a_rejection_cancels_the_bonus_and_bars_another(finished):
    work = Assignment.objects.filter(pk=Assignment.objects.earliest("pk").pk)
    review.give_bonus(assignments=work, amount=Decimal(5), reason="Thanks", order="one")
    review.reject(assignments=work, feedback="Copied.")
    assert not review.give_bonus(assignments=work, amount=Decimal(5), reason="Oh", order="two")
    assert (Payment.objects.get().status, payouts.spending(finished.project).owed) == (
        "cancelled",
        0,
    )


def test_a_sheet_is_what_its_button_said_and_paying_it_is_confirmed_and_undone(
    finished, admin_client
):
    money, turns = page(finished, "money"), Assignment.objects.order_by("pk")
    review.approve(assignments=turns.filter(pk=turns[0].pk))
    stale = shown(admin_client, money, {})
    review.approve(assignments=turns.filter(pk=turns[1].pk))
    assertContains(admin_client.post(money, stale), "In all</th><td>$0.12")  # twice 3 spans of 5
    assert not Payment.objects.exclude(sheet=None).exists()
    owed = []
    for form in ({}, {"settle": 1}, {"unsettle": 1}):
        assertContains(admin_client.post(money, form), "In all</th><td>$0.12")
        confirm(admin_client, money, form)
        owed.append(str(payouts.spending(finished.project).owed))
    assert owed == ["0.12", "0.00", "0.12"]


def test_a_cap_below_what_is_promised_reads_as_such(finished, admin_client):
    promised = sum(hit.slots * hit.reward for hit in finished.hits())
    change(finished, budget=promised - Decimal("0.10"))
    assertContains(admin_client.get(page(finished, "money")), "$0.10 over the cap")


def settings_form(client, campaign):
    """What a browser would send from the page as it is now."""
    form = client.get(page(campaign, "change")).context["adminform"].form
    values = {field.name: field.value() for field in form if field.value() not in (None, False)}
    shown = re.findall(r'name="(initial-\w+)"(?: value="([^"]*)")?', form.as_div())
    return values | dict(shown)


def test_a_stale_settings_page_changes_only_what_was_changed_on_it(admin_client):
    campaign = make_campaign(ONE_SPAN, budget=100)
    stale, url = settings_form(admin_client, campaign), page(campaign, "change")
    lifecycle.configure(campaign=campaign, settings={"budget": Decimal(5)})
    admin_client.post(url, stale | {"verify_minutes": 45})
    assert [value_of(Campaign.objects.get(), n) for n in ("budget", "verify_minutes")] == [5, 45]

    refused = admin_client.post(url, stale | {"budget": 200})
    assertContains(refused, "Someone changed this to “5.00” meanwhile")
    assertContains(refused, 'name="initial-budget" value="5.00"')
    assert Campaign.objects.get().project.budget == 5


def test_an_archives_settings_are_only_shown(finished, admin_client):
    Campaign.objects.update(state="archived")
    assert "_save" not in admin_client.get(page(finished, "change")).text
    assert admin_client.post(page(finished, "change"), {"name": "other"}).status_code == 403


def test_a_campaign_stays_while_someone_holds_a_hit():
    campaign = run(make_campaign(ONE_SPAN))
    turn = leases.accept_next(worker=toy.new_worker(campaign))
    with pytest.raises(UserError, match="Someone is working"):
        lifecycle.delete_campaign(campaign=campaign)
    leases.give_back(assignment=turn)
    lifecycle.delete_campaign(campaign=campaign)
    assert not Campaign.objects.exists()


def test_a_user_stays_until_what_they_own_has_another_owner():
    campaign = make_campaign(NO_SPAN)
    ann, bob = (User.objects.create_user(name) for name in ("ann", "bob"))
    Corpus.objects.update(owner=ann)
    with pytest.raises(ProtectedError):
        ann.delete()
    Corpus.objects.update(owner=None)
    for user in (ann, bob):
        grant(project=campaign.project, user=user, role="owner")
    with pytest.raises(ProtectedError):
        User.objects.all().delete()
    ann.delete()
    with pytest.raises(ProtectedError):
        bob.delete()


def test_a_paraphrase_with_votes_enough_outlasts_a_rejected_vote(finished):
    before = list(delivered_lines(finished))
    vote = Assignment.objects.filter(hit__batch__kind="verify").latest("pk")
    review.reject(assignments=Assignment.objects.filter(pk=vote.pk), feedback="Careless.")
    reopen_for_news()

    assert list(delivered_lines(run(finished))) == before


def test_a_bonus_waits_for_the_review_of_its_work(finished):
    first, second = (Assignment.objects.filter(pk=each.pk) for each in Assignment.objects.all()[:2])
    review.approve(assignments=first)
    review.give_bonus(assignments=second, amount=1, reason="Thanks", order="one")

    number = payouts.open_sheet(project=finished.project)
    assert payouts.sheet_total(finished.project, number) == first.get().reward
