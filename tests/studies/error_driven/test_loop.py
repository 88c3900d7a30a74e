from decimal import Decimal
from functools import partial

import pytest

from errpara.campaigns import lifecycle
from errpara.campaigns.computation import Computation
from errpara.campaigns.models import Campaign
from errpara.campaigns.progress import measure_progress
from errpara.campaigns.reports.report import build_report
from errpara.campaigns.reports.tables import caveats, warnings
from errpara.campaigns.runner import advance_campaign
from errpara.campaigns.simulation import SimulatedCrowd
from errpara.campaigns.states import pause_campaign
from errpara.studies.models import ErrorSpan, Judgment, Paraphrase, Variant
from evaluation.errors import UserError
from hits import leases
from hits.models import HIT, Answer
from hits.offers import invite_workers, withdraw_open_slots
from tests import toy
from tests.threads import at_once
from tests.toy import NO_SPAN, ONE_SPAN, TWO_SPANS, make_campaign, run


def numbered(count):
    return [f"In {1900 + number} she read the grim verdict." for number in range(count)]


def variants_of(text):
    found = Variant.objects.filter(entry__sentence__text=text, number__gt=0, is_extra=False)
    return set(found.values_list("text", flat=True))


def sizes(kind):
    return [hit.items.count() for hit in HIT.objects.filter(batch__kind=kind).order_by("pk")]


def change(campaign, **settings):
    lifecycle.configure(campaign=campaign, settings=settings)
    return run(campaign)


def test_spans_are_the_garbled_phrases_and_stay_in_place_after_an_emoji():
    run(make_campaign(TWO_SPANS, "Great 😀 𠮷 & <b>, she read the grim verdict.", NO_SPAN))
    assert [(span.start, span.own_words) for span in ErrorSpan.objects.all()] == [
        (0, "The grim verdict"),
        (25, "the murky pond"),
        (26, "the grim verdict"),
    ]


@pytest.mark.parametrize("settings", [{"min_run": 3}, {"max_span_tokens": 1}])
def test_the_rule_follows_its_settings(settings):
    assert run(make_campaign(ONE_SPAN, **settings)).state == "finished"
    assert not ErrorSpan.objects.exists()


def test_a_phrase_table_excuses_a_difference():
    run(make_campaign(TWO_SPANS, phrase_table="grim verdict\tzork blat\n"))
    assert [span.own_words for span in ErrorSpan.objects.all()] == ["the murky pond"]


def test_hits_have_the_papers_terms():
    campaign = run(make_campaign(*numbered(12)))
    toy.paraphrase(campaign, *({"the grim verdict": f"ruling {n}"} for n in "abc"))
    assert (sizes("paraphrase"), sizes("verify")) == ([4, 4, 4], [18, 18])
    terms = HIT.objects.values_list("batch__kind", "slots", "batch__minutes", "batch__reward")
    assert set(terms) == {
        ("paraphrase", 3, 60, Decimal("0.10")),
        ("verify", 3, 30, Decimal("0.05")),
    }


def test_paraphrase_hits_are_filled_evenly_across_chunks(monkeypatch):
    monkeypatch.setattr(Computation, "chunk_size", 10**9)  # or its chunks would depend on the ids
    run(make_campaign(*numbered(430), spans_per_hit=7))
    made = sizes("paraphrase")
    assert (len(made), sum(made), max(made)) == (62, 430, 7)
    assert min(made) >= 5  # not 3, as what is left over would be


def test_two_and_three_paraphrases_give_six_variants(finished):
    assert variants_of(TWO_SPANS) == {
        f"{first} stunned {second}."
        for first in ("The bad ruling", "The sad ruling")
        for second in ("the dark lake", "=the <b>dim</b> 😀 pool", "the dark pond")
    }
    assert finished.state == "finished"


def test_identical_paraphrases_are_judged_once(finished):
    shared = Paraphrase.objects.get(text="The bad ruling")
    assert (len(shared.authors), shared.items.count(), shared.votes) == (2, 1, 3)


def test_the_report_gives_the_funnel_the_oracle_and_its_control(finished):
    report = build_report(finished)
    assert {name: count for name, count in report["funnel"].items() if count} == {
        "sentences": 3,
        "sentences_with_spans": 2,
        "spans": 3,
        "responses": 9,
        "unable": 3,
        "paraphrases": 5,
        "judgments": 15,
        "paraphrases_accepted": 5,
        "sentences_with_variants": 1,
        "variants": 6,
        "changed_by_selector": 1,
    }
    summary = report["paraphrased_sentences"]
    # Against seven reference words: four are wrong at first, and the six variants have
    # 0, 1, 1, 2, 4 and 5 edits.
    assert summary["baseline"]["ter"]["value"] == pytest.approx(100 * 4 / 7)
    assert summary["oracle"]["ter"]["value"] == 0
    assert summary["mean_variant"]["ter"]["value"] == pytest.approx(100 * 13 / 6 / 7)
    assert summary["oracle"]["chrf"]["value"] == pytest.approx(100)
    assert report["all_sentences"]["improved_percent"]["value"] == pytest.approx(100 / 3)
    assert report["signature"]["components"]["engine"] == ["toy 1"]
    assert (report["simulated"], caveats(report)) == (False, [])


def test_changing_a_setting_recomputes_without_translating_again(finished, toy):
    toy.seen.clear()
    change(finished, votes_needed=3)
    assert (len(variants_of(TWO_SPANS)), toy.seen, finished.state) == (4, [], "finished")
    change(finished, votes_needed=0, keep_own_words=True)
    assert len(variants_of(TWO_SPANS)) == 3 * 4 - 1


def test_reaching_the_cap_is_reported(finished):
    report = build_report(change(finished, max_variants=4))
    assert (report["funnel"]["variants"], report["funnel"]["sentences_capped"]) == (4, 1)
    assert "reached the cap of 4" in caveats(report)[0]


def test_what_results_rest_on_cannot_change(finished):
    with pytest.raises(UserError, match="min_run: It cannot change"):
        change(finished, min_run=3)


def test_no_text_is_translated_twice(toy):
    run(make_campaign(NO_SPAN, NO_SPAN))
    run(make_campaign(NO_SPAN, name="again"))
    assert toy.seen == [NO_SPAN, "We-o like-o tea-o."]


def test_with_no_references_variants_are_translated_but_not_scored():
    campaign = run(make_campaign(ONE_SPAN))
    toy.paraphrase(campaign, {"the grim verdict": "the news"}, {}, {})
    toy.verify(campaign, [], [], [])
    assert Variant.objects.get(number=1).translation == "She-o read-o the-o news-o."
    assert build_report(campaign)["all_sentences"] is None


def test_authors_are_not_offered_their_own_paraphrases():
    campaign = run(make_campaign(ONE_SPAN))
    book = {"the grim verdict": "the news"}
    first, second, unable = toy.paraphrase(campaign, book, book, {})
    offered = [bool(leases.accept_next(worker=worker)) for worker in (first, second, unable)]
    assert offered == [False, False, True]
    assert "at least 2 more workers" in measure_progress(campaign).next_action


def test_unused_links_do_not_hide_that_people_are_missing():
    campaign = run(make_campaign(ONE_SPAN))
    invite_workers(project=campaign.project, count=6)
    toy.paraphrase(campaign, *({"the grim verdict": words} for words in "abc"))
    toy.verify(campaign, [])
    assert "at least 2 more workers" in measure_progress(campaign).next_action


def test_votes_cut_short_are_not_called_a_rejection():
    campaign = run(make_campaign(ONE_SPAN))
    toy.paraphrase(campaign, {"the grim verdict": "the news"}, {}, {})
    toy.verify(campaign, [])
    withdraw_open_slots(project=campaign.project)
    assert "verification was cut short: 1" in caveats(build_report(run(campaign)))[-1]
    change(campaign, votes_needed=1)
    assert variants_of(ONE_SPAN) == {"She read the news."}


def test_four_people_can_finish_a_campaign():
    campaign = run(make_campaign(*numbered(12)))
    workers = invite_workers(project=campaign.project, count=4)
    for _ in range(2):
        for worker in workers:
            toy.do_all(worker, lambda item, own=worker: "change" in item or own.pseudonym)
        run(campaign)
    assert (campaign.state, Judgment.objects.count()) == ("finished", 12 * 3 * 3)
    assert all(each.worker not in each.paraphrase.authors for each in Judgment.objects.all())


@pytest.mark.parametrize(("wait", "expected"), [(10, []), (0, [15])])
def test_verification_opens_while_paraphrases_still_arrive(wait, expected):
    campaign = run(make_campaign(*numbered(15), verify_wait_minutes=wait))
    workers = [toy.new_worker(campaign) for _ in range(3)]

    def do_one_hit_each():
        for worker in workers:
            toy.answer(leases.accept_next(worker=worker), lambda _, own=worker: own.pseudonym)
        run(campaign)

    do_one_hit_each()
    assert sizes("verify") == expected
    do_one_hit_each()
    assert sizes("verify") == ([18] if wait else [15, 15])


def test_a_campaign_can_go_on_without_the_remaining_answers():
    campaign = run(make_campaign(ONE_SPAN))
    toy.paraphrase(campaign, {"the grim verdict": "the news"})
    withdraw_open_slots(project=campaign.project)
    toy.verify(run(campaign), [], [])
    withdraw_open_slots(project=campaign.project)
    assert run(campaign).state == "finished"
    assert variants_of(ONE_SPAN) == {"She read the news."}


def test_a_paused_campaign_stands_still(toy):
    campaign = make_campaign(ONE_SPAN)
    lifecycle.start_campaign(campaign=campaign)
    pause_campaign(campaign=campaign)
    assert (advance_campaign(campaign_id=campaign.pk), toy.seen) == (False, [])


def test_a_simulated_crowd_is_marked_and_earns_nothing():
    campaign = run(make_campaign(TWO_SPANS, ONE_SPAN))
    crowd = SimulatedCrowd(campaign)
    while crowd.work():
        run(campaign)
    assert (campaign.state, measure_progress(campaign).spending.committed) == ("finished", 0)
    assert not Answer.objects.filter(assignment__worker__is_simulated=False).exists()
    assert warnings(build_report(campaign))[0].startswith("SIMULATED CROWD")


def test_simulation_never_joins_people(finished):
    with pytest.raises(UserError, match="People have worked"):
        SimulatedCrowd(finished)


@pytest.mark.django_db(transaction=True)
def test_processes_share_a_campaign_without_doing_anything_twice(toy):
    campaign = make_campaign(*numbered(450))
    lifecycle.start_campaign(campaign=campaign)
    advance_campaign(campaign_id=campaign.pk)
    at_once(*(partial(run, Campaign.objects.get()) for _ in range(3)))
    assert len(toy.seen) == len(set(toy.seen)) == 900
    assert sizes("paraphrase") == [5] * 90


@pytest.mark.django_db(transaction=True)
def test_workers_and_the_steps_that_read_their_answers_never_deadlock():
    campaign = run(make_campaign(*numbered(150), budget=1000))
    workers, working = invite_workers(project=campaign.project, count=3), []

    def work(worker):
        try:
            toy.do_all(worker, lambda item: "change" in item or "the news")
        finally:
            working.append(worker)

    def collect():
        while len(working) < len(workers):
            advance_campaign(campaign_id=campaign.pk)

    at_once(collect, *(partial(work, worker) for worker in workers))
    assert build_report(run(campaign))["funnel"]["responses"] == 150 * 3
