import re
from collections import Counter

import pytest

from errpara.campaigns import tasks
from errpara.campaigns.reports.report import build_report
from errpara.studies.models import Judgment, Paraphrase, Variant
from errpara.studies.variants.delivery import delivery_notices
from evaluation.errors import UserError
from hits import leases
from hits.models import HIT, Answer, Assignment, Item, Worker
from hits.quality import review
from tests import toy
from tests.crowd import assert_slots_add_up
from tests.studies.error_driven.test_loop import change, numbered
from tests.toy import ONE_SPAN, make_campaign, run

Standing = Worker.Standing
SPAN = "the grim verdict"


def set_standing(campaign, worker, standing):
    review.set_standing(workers=[worker], standing=standing)
    tasks.sweep()
    campaign.refresh_from_db()
    assert_slots_add_up()


def results(campaign):
    report = build_report(campaign)
    variants = sorted(Variant.objects.values_list("text", "translation"))
    return report["state"], report["funnel"], report["all_sentences"], variants


def author_of(text):
    return Paraphrase.objects.get(text=text).authors[0]


@pytest.mark.parametrize("role", ["author", "judge"])
def test_an_exclusion_reopens_slots_and_can_be_undone(finished, role):
    before = results(finished)
    worker = author_of("The sad ruling") if role == "author" else Judgment.objects.first().worker
    set_standing(finished, worker, Standing.EXCLUDED)
    funnel = build_report(finished)["funnel"]
    assert (funnel["paraphrases"], funnel["judgments"]) == {"author": (3, 9), "judge": (5, 10)}[
        role
    ]
    assert (finished.state, funnel["variants"]) == ("running", {"author": 2, "judge": 4}[role])
    assert delivery_notices(finished)[0].startswith("Sentences that may still change")
    assert HIT.objects.filter(open_slots=1).count() == 1
    assert leases.accept_next(worker=worker) is None
    set_standing(finished, worker, Standing.ACTIVE)
    assert results(finished) == before


def test_a_replacement_takes_the_excluded_workers_place(finished):
    excluded = author_of("The sad ruling")
    set_standing(finished, excluded, Standing.EXCLUDED)
    toy.paraphrase(finished, {"The grim verdict": "The news"})
    toy.verify(finished, [], [], [])
    starts = {
        v.text.partition(" stunned")[0]
        for v in Variant.objects.filter(number__gt=0, is_extra=False)
    }
    assert (finished.state, starts) == ("finished", {"The bad ruling", "The news"})
    set_standing(finished, excluded, Standing.ACTIVE)
    assert (finished.state, build_report(finished)["funnel"]["variants"]) == ("finished", 3 * 3)


def test_a_judge_who_later_gives_the_same_words_loses_their_vote(finished):
    judge = Judgment.objects.first().worker
    set_standing(finished, author_of("The sad ruling"), Standing.EXCLUDED)
    toy.do_all(judge, lambda content: {"The grim verdict": "The bad ruling"}.get(content["span"]))
    votes = Paraphrase.objects.filter(text="The bad ruling").values_list("votes", flat=True)
    assert (run(finished).state, votes.get()) == ("running", 2)
    toy.verify(finished, [])
    assert (finished.state, votes.get()) == ("finished", 3)


def test_blocking_keeps_answers_and_a_rejection_outlasts_readmission(finished):
    judge = Judgment.objects.first().worker
    set_standing(finished, judge, Standing.BLOCKED)
    assert (finished.state, Judgment.objects.count()) == ("finished", 15)
    review.reject(assignments=judge.assignments.all(), feedback="Careless.")
    set_standing(finished, judge, Standing.ACTIVE)
    assert (Judgment.objects.count(), Answer.objects.count()) == (10, 9 + 15)


def test_erasure_waits_for_payment_and_leaves_the_results(client, finished):
    Worker.objects.update(note="A real name")
    worker, before = author_of("The sad ruling"), results(finished)
    with pytest.raises(UserError, match="may still be owed money"):
        review.erase(worker=worker)
    worker.assignments.update(reward=0)
    review.erase(worker=worker)
    assert client.get(worker.link).status_code == 404
    assert (Worker.objects.get(pk=worker.pk).note, results(run(finished))) == ("", before)


@pytest.fixture
def with_gold():
    """Forty sentences on eight subjects, in which people gave one sound paraphrase each."""
    nouns = ["apples", "bricks", "clouds", "drums", "engines", "flutes", "grapes", "horses"]
    texts = [f"In {1900 + n} she saw the grim {nouns[n % 8]}." for n in range(20)]
    texts += [f"In {1900 + n} he got the murky {nouns[n % 8]}." for n in range(20)]
    return run(make_campaign(*texts, gold_per_hit=4, min_run=1, verify_wait_minutes=0))


def sound(content):
    return (
        content["span"] + " indeed" if "span" in content else content["change"].endswith("indeed")
    )


def test_gold_fits_within_the_limits_and_enters_no_result(with_gold):
    for _ in range(6):
        toy.do_all(toy.new_worker(with_gold), sound)
        run(with_gold)
    for hit in HIT.objects.filter(batch__kind="verify"):
        items = list(hit.items.all())
        assert (len(items) <= 20, sum(bool(item.gold) for item in items)) == (True, 4)
        assert max(Counter(item.content["original"] for item in items).values()) <= 5
    gold = Item.objects.exclude(gold="")
    assert len({item.position for item in gold}) > 4
    assert all(sound(item.content) == (item.gold == "yes") for item in gold)
    assert (with_gold.state, Judgment.objects.count()) == ("finished", 40 * 3)


def test_accepted_paraphrases_become_gold_for_later_hits(with_gold):
    writers, judges = ([toy.new_worker(with_gold) for _ in range(3)] for _ in range(2))
    for _ in range(4):
        for worker in writers:
            toy.answer(leases.accept_next(worker=worker), sound)
        run(with_gold)
        for hit in HIT.objects.filter(batch__kind="verify", open_slots=3):
            for worker in judges:
                turn = leases.begin(worker, hit.pk, hit.batch, status="expired")
                toy.answer(turn, sound)
        run(with_gold)
    assert set(Item.objects.values_list("gold", flat=True)) == {"", "yes", "no"}


def test_the_page_is_the_same_whichever_items_are_gold(client, with_gold):
    for _ in range(3):
        toy.do_all(toy.new_worker(with_gold), sound)
    link = leases.accept_next(worker=toy.new_worker(run(with_gold))).link

    def page():
        return re.sub(r'data-seconds-left="\d+"', "", client.get(link).text)

    before = page()
    assert Item.objects.exclude(gold="").update(gold="")
    assert page() == before


def test_signals_flag_the_careless_and_reject_nobody(with_gold):
    def do_slowly(reply):
        worker = toy.do_all(toy.new_worker(with_gold), reply)
        worker.assignments.update(seconds=300)
        return worker

    careful_writer, idler = do_slowly(sound), do_slowly(lambda _: None)
    paster = toy.new_worker(with_gold)
    while turn := leases.accept_next(worker=paster):
        value = {"text": "something else", "unable": False, "pasted": True}
        leases.submit(assignment=turn, values=dict.fromkeys(turn.hit.items.all(), value))
    run(with_gold)
    careful_judge, _, yes_sayer = do_slowly(sound), do_slowly(sound), do_slowly(lambda _: True)
    run(with_gold)

    workers = careful_writer, idler, paster, careful_judge, yes_sayer
    assert [Worker.objects.get(pk=worker.pk).flags for worker in workers] == [
        "", "unable", "speed, pasting", "", "gold, agreement, straight-lining",
    ]  # fmt: skip
    assert set(Assignment.objects.values_list("decision", "worker__standing")) == {
        ("pending", "active")
    }


def test_adaptive_redundancy_asks_a_third_worker_only_on_a_tie():
    campaign = run(make_campaign(ONE_SPAN, adaptive=True))
    toy.paraphrase(campaign, *({SPAN: words} for words in ("good", "bad", "moot")))
    first, _ = toy.verify(campaign, ["bad"], ["bad", "moot"])
    assert leases.accept_next(worker=first) is None
    toy.verify(campaign, [])
    assert sorted(Paraphrase.objects.values_list("text", "votes", "status")) == [
        ("bad", 2, "rejected"),
        ("good", 2, "accepted"),
        ("moot", 3, "accepted"),
    ]
    assert campaign.state == "finished"
    change(campaign, votes_needed=3)
    assert Paraphrase.objects.get(status="posted").text == "good"


def test_dawid_skene_outvotes_workers_who_say_yes_to_everything():
    campaign = run(make_campaign(*numbered(12), verify_workers=5, votes_needed=3))
    toy.paraphrase(campaign, *({SPAN: words} for words in ("good", "bad", "fine")))
    lapse = "In 1900 she read the grim verdict."
    for is_careful, lapses in [
        (True, False),
        (True, False),
        (True, True),
        (False, False),
        (False, False),
    ]:
        toy.do_all(
            toy.new_worker(campaign),
            lambda item, careful=is_careful, lapses=lapses: (
                not careful or item["change"] != "bad" or (lapses and item["original"] == lapse)
            ),
        )

    def accepted():
        return Counter(Paraphrase.objects.filter(status="accepted").values_list("text", flat=True))

    run(campaign)
    assert accepted() == {"good": 12, "fine": 12, "bad": 1}
    report = build_report(change(campaign, aggregation="dawid-skene"))
    assert (accepted(), report["funnel"]["variants"]) == ({"good": 12, "fine": 12}, 24)
    # 180 votes, 35 of them No; each of the twelve bad paraphrases splits three to two.
    expected = 1 - (12 * 12 / 4) * 179 / (2 * 35 * 145)
    assert report["krippendorff_alpha"] == pytest.approx(expected)
