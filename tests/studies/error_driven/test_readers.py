"""Readers who choose among translations, and the search that references may steer."""

import pytest

from errpara.campaigns.lifecycle import configure
from errpara.campaigns.reports.report import build_report
from errpara.campaigns.reports.tables import score_tables
from errpara.campaigns.states import reopen_for_news
from errpara.studies.models import Selection, Variant
from errpara.studies.variants.delivery import final_selections
from hits.kinds import choose
from hits.models import HIT, Worker
from hits.quality.review import set_standing
from tests.toy import MISTAKES, TWO_SPANS, do_all, foreign, new_worker, run

BEST = "The bad ruling stunned the dark lake."


def change(campaign, **settings):
    configure(campaign=campaign, settings=settings)
    return run(campaign)


def reader(campaign, index_of):
    def reply(content):
        return {"best": str(1 + index_of(choose.options(content)))}

    worker = do_all(new_worker(campaign, languages="eo"), reply)
    run(campaign)
    return worker


def clean_one(options):
    return next(at for at, text in enumerate(options) if "zork" not in text)


def ter_changes(campaign):
    summary = build_report(campaign)["all_sentences"]
    return {by: each["ter_change"]["value"] for by, each in summary["realised"].items()}


def test_readers_of_the_target_language_close_the_loop(finished):
    campaign = change(finished, choose_workers=2)
    assert campaign.state == "running"
    (item,) = HIT.objects.get(batch__kind="choose").items.all()
    assert len(choose.options(item.content)) == 4
    reader(campaign, clean_one)
    assert ter_changes(campaign).keys() == {"selector"}
    reader(campaign, clean_one)
    assert campaign.state == "finished"
    assert ter_changes(campaign)["people"] < 0
    assert [each.by for each in final_selections(campaign).order_by("entry")] == [
        "people",
        "selector",
        "selector",
    ]
    labels = [label for label, _ in score_tables(build_report(campaign))[0].rows]
    assert labels[1:4] == ["Delivered", "The judge’s choice alone", "Readers’ choice alone"]


def test_a_tie_keeps_the_original_and_an_excluded_reader_is_replaced(finished):
    campaign = change(finished, choose_workers=2)
    reader(campaign, clean_one)
    careless = reader(campaign, lambda options: options.index(foreign(TWO_SPANS, MISTAKES)))
    assert Selection.objects.get(by="people").variant.is_original
    set_standing(workers=[careless], standing=Worker.Standing.EXCLUDED)
    reopen_for_news()
    reader(campaign, clean_one)
    assert Selection.objects.get(by="people").why == "2 of 2 readers chose this translation."


def test_a_choice_outlives_a_recomputation_and_is_not_paid_for_again(finished):
    campaign = change(finished, choose_workers=1)
    reader(campaign, clean_one)
    before = Selection.objects.get(by="people").variant.text
    assert change(campaign, keep_own_words=True).state == "finished"
    assert Selection.objects.get(by="people").variant.text == before
    assert HIT.objects.filter(batch__kind="choose").count() == 1


def test_the_lattice_search_finds_the_oracle_with_fewer_translations(finished):
    exhaustive = build_report(change(finished, keep_own_words=True))
    searched = build_report(change(finished, search="lattice"))
    assert searched["funnel"]["variants"] < exhaustive["funnel"]["variants"] == 11
    assert searched["all_sentences"]["oracle"] == exhaustive["all_sentences"]["oracle"]


def test_what_the_reference_led_to_is_kept_from_the_judge_and_the_controls(finished):
    change(finished, search="lattice")
    best = Variant.objects.get(text=BEST)
    assert best.is_steered
    assert not best.selections.exists()
    assert best.translation not in Selection.objects.get(entry=best.entry).shortlist
    fair = Variant.objects.filter(entry=best.entry, is_steered=False, number__gt=0)
    mean = sum(each.ter for each in fair) / len(fair)
    assert best.entry.outcome["mean_variant"]["ter"] == pytest.approx(mean)
