"""Every campaign has a cap, and says what its work will take or has taken."""

from decimal import Decimal

import pytest
from django.db.models import Sum

from errpara.campaigns.added_sentences import extend_corpus
from errpara.campaigns.caps import SPARE, Outlook, cap_warnings
from errpara.campaigns.configuration import draft_campaign, value_of
from errpara.campaigns.estimates import Estimate, account
from errpara.campaigns.follow_ups import follow_up
from errpara.campaigns.lifecycle import clone_campaign, configure, create_campaign
from errpara.campaigns.progress import measure_progress
from errpara.campaigns.reports.report import build_report
from errpara.campaigns.simulation import SimulatedCrowd
from errpara.corpus import models as corpus_models
from errpara.corpus.models import Sentence
from errpara.corpus.reader import read_rows
from hits.amounts import fine_money
from hits.kinds import KINDS
from hits.models import HIT, Answer, Assignment, Project
from tests.standins import hosted
from tests.studies.systems.comparison import make_comparison
from tests.toy import ONE_SPAN, TWO_SPANS, make_campaign, make_corpus, paraphrase, run, verify

serve = hosted.serve
MEND = {"the grim verdict": "the grim verdicts"}


def texts(count):
    return [f"{TWO_SPANS[:-1]} {number} times." for number in range(count)]


def add_sentences(campaign, count):
    rows = [{"id": f"new-{at}", "text": text} for at, text in enumerate(texts(count))]
    extend_corpus(corpus=campaign.corpus, sentences=read_rows(rows))
    campaign.refresh_from_db()


def rehearse(campaign):
    crowd = SimulatedCrowd(run(campaign))
    while crowd.work():
        run(campaign)
    assert campaign.state == "finished"
    return campaign


@pytest.mark.parametrize("size", [1, 12])
@pytest.mark.parametrize(
    "settings",
    [
        {"preset": "targeted"},
        {"hourly_pay": 12},
        {"hourly_pay": 12, "choose_workers": 2, "scales": "translation-adequacy"},
        {"preset": "whispers", "pivots": "fr", "methods": "Non-Expert, PE"},
        None,
    ],
    ids=["default", "2010", "readers", "methods", "systems"],
)
def test_the_default_cap_covers_a_whole_campaign_with_fees_and_a_fifth_redone(settings, size):
    campaign = make_campaign(*texts(size), **settings) if settings else make_comparison(size)
    cap = campaign.budget
    rewards = Decimal(build_report(rehearse(campaign))["work"]["cost"])
    assert 0 < rewards * Decimal("1.43") * Decimal("1.2") <= cap == campaign.budget


def test_a_blank_budget_follows_a_draft_and_is_fixed_at_the_start():
    campaign = make_campaign(ONE_SPAN, hourly_pay=12)
    first = campaign.budget
    add_sentences(campaign, 20)
    second = campaign.budget
    configure(campaign=campaign, settings={"hourly_pay": 24})
    shown = Outlook(campaign).cap
    assert first < second < campaign.budget == shown
    assert value_of(campaign, "budget") is None

    assert cap_warnings([run(campaign)]) == []
    configure(campaign=campaign, settings={"hourly_pay": 100})
    assert campaign.budget == shown
    assert "Raise the budget" in cap_warnings([campaign])[0]
    configure(campaign=campaign, settings={"budget": Outlook(campaign).default_cap})
    assert cap_warnings([campaign]) == []


def test_sentences_that_are_added_later_do_not_raise_the_cap(admin_client):
    campaign = run(make_campaign(ONE_SPAN, hourly_pay=12))
    cap = campaign.budget
    add_sentences(campaign, 50)
    assert run(campaign).budget == cap
    assert f"is capped at ${cap}, so the work would stop unfinished" in Outlook(campaign).warning
    assert f"committed of ${cap}" in admin_client.get(campaign.get_absolute_url()).text


def test_a_budget_that_was_given_is_kept_until_it_is_cleared():
    campaign = make_campaign(ONE_SPAN, budget=0)
    add_sentences(campaign, 5)
    assert run(campaign).budget == clone_campaign(campaign=campaign, name="copy").budget == 0
    configure(campaign=campaign, settings={"budget": None})
    assert campaign.budget == Outlook(campaign).default_cap


def test_a_clone_gets_a_cap_of_its_own_and_a_follow_up_shares_one():
    campaign = run(make_campaign(ONE_SPAN, hourly_pay=12))
    add_sentences(campaign, 20)
    sequel = follow_up(
        campaign=campaign,
        name="sequel",
        description="",
        sentences=[Sentence(key="1", text=ONE_SPAN, outputs={"A": "a", "B": "b"})],
        preset="systems",
        settings={"controls_per_hit": 2},
    )
    assert 0 < sequel.budget == campaign.budget < clone_campaign(campaign=campaign, name="c").budget


def test_of_campaigns_that_were_made_with_no_cap_only_a_draft_gets_one():
    running, draft = run(make_campaign(ONE_SPAN)), make_campaign(ONE_SPAN, name="draft")
    Project.objects.update(budget=None)
    configure(campaign=running, settings={"hourly_pay": 20, "budget": None})
    draft.refresh_from_db()
    assert (running.budget, cap_warnings([running])) == (None, [])
    assert Outlook(draft).cap == run(draft).budget > 0


def test_volunteers_finish():
    campaign = run(make_campaign(ONE_SPAN, hourly_pay=0))
    assert Outlook(campaign).work["cost"] == "0.00"
    paraphrase(campaign, MEND, MEND, MEND)
    verify(campaign, [], [], [])
    assert campaign.state == "finished"


def test_the_cap_of_a_campaign_without_people_covers_its_tokens(serve):
    serve(hosted.CHAT)
    prices = {"prompt_token_price": 100_000, "reply_token_price": 100_000}
    draft = draft_campaign(
        name="m", corpus=make_corpus(*texts(40)), preset="improve", engine=hosted.CHAT, **prices
    )
    campaign = create_campaign(campaign=draft)
    assert "room for chat tokens" in Outlook(campaign).cap_note
    work = build_report(run(campaign))["work"]
    assert campaign.state == "finished"
    assert SPARE < Decimal(work["cost"]) < campaign.budget
    assert work["summary"].startswith("Nobody has worked on it, and the cost is $")


def test_a_rehearsal_says_what_people_would_have_taken_and_pays_nothing():
    campaign = make_comparison(24)
    foreseen = Outlook(campaign).work
    report = build_report(rehearse(campaign))
    work = report["work"]
    assert [work[key] for key in ("hours", "cost")] == [foreseen["hours"], foreseen["cost"]]
    assert (work["simulated"], report["pay"]["committed"]) == (True, "0.00")
    assert work["summary"].startswith("Simulated")
    assert measure_progress(campaign).rehearsal == work["summary"]


def test_the_report_takes_measured_time_where_there_is_any():
    campaign = run(make_campaign(ONE_SPAN))
    paraphrase(campaign, MEND, MEND, MEND)
    verify(campaign, [], [], [])

    def work():
        return build_report(campaign)["work"]

    Assignment.objects.update(seconds=1200)
    cost = Assignment.objects.aggregate(sum=Sum("reward"))["sum"]
    assert work()["summary"].startswith("People worked for 2.0 hours, as timed. ")
    assert (work()["source_words"], work()["changed_translations"]) == (len(ONE_SPAN.split()), 1)
    assert Decimal(work()["cost_per_change"]) == Decimal(work()["cost"]) == round(cost, 2)

    (last := Assignment.objects.last()).seconds = None
    last.save()
    assert work()["hours"] == round((5 * 1200 + last.hit.seconds) / 3600, 3)
    assert "as timed in 5 of 6 assignments and guessed in the rest" in work()["summary"]

    Assignment.objects.update(seconds=None)
    HIT.objects.update(seconds=None)
    kinds = Answer.objects.values_list("item__hit__batch__kind", flat=True)
    assert work()["hours"] == round(sum(KINDS[each].seconds_per_item for each in kinds) / 3600, 3)
    assert "by the HITs’ guessed times" in work()["summary"]


@pytest.mark.parametrize(
    ("work", "summary"),
    [
        (Estimate(30, Decimal(0), 10, 1), "1 minute, $0.00."),
        (Estimate(600, Decimal(2), 100, 0), "10 minutes, $2.00. That is $0.02 a source word."),
        (
            Estimate(50_000, Decimal(38), 4000, 90),
            "14 hours, $38.00. That is $0.0095 a source word, or $0.42 a changed translation.",
        ),
    ],
)
def test_an_account_in_words(work, summary):
    assert account(work, "USD", "{time}, {cost}.")["summary"] == summary


@pytest.mark.parametrize(
    ("amount", "shown"),
    [
        ("0", "$0.00"),
        ("0.00000012", "$0.00000012"),
        ("0.0574", "$0.057"),
        ("0.0996", "$0.10"),
        ("1234.567", "$1,234.57"),
    ],
)
def test_small_amounts_keep_two_digits(amount, shown):
    assert fine_money(Decimal(amount), "USD") == shown


def test_the_words_of_a_large_corpus_are_scaled_from_its_first_sentences(monkeypatch):
    corpus = make_corpus("ab cd", "ef gh", "i j k")
    assert corpus.count_words() == 7
    monkeypatch.setattr(corpus_models, "SENTENCES_COUNTED", 2)
    assert corpus.count_words() == 6


def test_a_campaign_from_before_pay_followed_work_goes_on_paying_in_full(db, toy):
    campaign = make_campaign(ONE_SPAN, paraphrase_reward="0.50", verify_reward="0.80")
    campaign.project.batches.update(seconds=None)
    configure(campaign=campaign, settings={"verify_reward": "1.00"})
    paraphrase(run(campaign), MEND, MEND, MEND)
    assert [str(hit.reward) for hit in campaign.hits().order_by("pk")] == ["0.50", "1.00"]
