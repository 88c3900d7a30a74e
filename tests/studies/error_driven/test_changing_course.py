"""A default campaign follows what a researcher does while it runs."""

import pytest

from errpara.campaigns.added_sentences import extend_corpus
from errpara.campaigns.batches import get_batch
from errpara.campaigns.configuration import value_of
from errpara.campaigns.lifecycle import configure, start_campaign
from errpara.campaigns.registry import study_of
from errpara.campaigns.reports.report import build_report
from errpara.campaigns.runner import steps_of
from errpara.campaigns.states import pause_campaign, reopen, reopen_for_news
from errpara.corpus.reader import read_sentences
from errpara.studies.error_driven.gold import Pools
from errpara.studies.error_driven.span_edits import add_span
from errpara.studies.error_driven.steps.paraphrases import PostSpans
from errpara.studies.models import EditRequest, Paraphrase
from errpara.studies.variants.delivered_files import delivered_lines
from errpara.studies.variants.delivery import delivery_notices, overrule
from errpara.studies.variants.paraphrase_memory import verified
from hits.models import Worker
from hits.quality.review import set_standing
from tests.studies.error_driven.editing import (
    colleague,
    default_campaign,
    fine,
    finish,
    mend,
    open_items,
    refuse,
    sentences,
    work,
)
from tests.toy import ONE_SPAN, file, foreign, new_worker, run


def spoil(text):
    return mend(text).replace("bad", "jolly")


def spoilt(campaign):
    return sum("jolly" in line for line in delivered_lines(campaign))


def exclude(campaign, worker):
    set_standing(workers=[worker], standing=Worker.Standing.EXCLUDED)
    reopen_for_news()
    run(campaign)


def test_drafts_forget_a_rewrite_whose_voter_is_excluded():
    campaign = default_campaign(*sentences(20))
    writer, voter = work(campaign, write=spoil), work(campaign)
    assert spoilt(campaign) == 20
    exclude(campaign, voter)
    finish(campaign, [new_worker(campaign), writer], write=fine, accept=refuse)
    assert (campaign.state, spoilt(campaign)) == ("finished", 0)


def test_sentences_that_are_being_edited_forget_an_excluded_writer():
    campaign = default_campaign(*sentences(20))
    writer = work(campaign, write=lambda text: text.replace("grim", "jolly"))
    work(campaign)
    assert "jolly" in open_items(campaign, "edit")[0]["draft"]
    exclude(campaign, writer)
    assert spoilt(campaign) == 0


def test_the_yes_of_someone_who_failed_gold_teaches_nothing():
    campaign = default_campaign(*sentences(19), "We saw the murky pond.")
    work(campaign, write=lambda text: text.replace("grim", "jolly"))
    work(campaign, gold=lambda right: True)
    assert (verified().count(), spoilt(campaign)) == (0, 4)


def test_what_the_judge_barred_is_never_gold():
    campaign = default_campaign(ONE_SPAN)
    for writer in [colleague(campaign), colleague(campaign)]:
        work(campaign, writer, write=lambda text: "She did not read the bad ruling.")
    assert Pools(campaign).sound == []


def test_a_researcher_can_deliver_what_the_judge_barred():
    campaign, rewrite = default_campaign(ONE_SPAN), "She never read the bad ruling."
    work(campaign, write=lambda text: rewrite)
    overrule(entry=campaign.entries.get(), text=rewrite)
    assert list(delivered_lines(campaign)) == [foreign(rewrite) + "\n"]


def test_nobody_waits_for_the_vote_of_someone_who_only_marks_translations():
    campaign = default_campaign(ONE_SPAN)
    marking = get_batch(campaign, "mark").hits.create(slots=1, open_slots=0, unfilled_slots=0)
    colleague(campaign).assignments.update(hit=marking)
    finish(campaign, [new_worker(campaign), new_worker(campaign)], accept=refuse)
    assert campaign.state == "finished"


def test_two_people_finish_however_often_a_researcher_asks():
    campaign = default_campaign(ONE_SPAN)
    team = [work(campaign, write=fine), new_worker(campaign)]
    for start, end in [(4, 8), (0, 3)]:
        add_span(entry=campaign.entries.get(), start=start, end=end)
        assert open_items(run(campaign), "edit")
        assert finish(campaign, team, accept=refuse).state == "finished"


def test_added_sentences_get_a_round_but_revive_no_others():
    campaign = default_campaign(*sentences(30), budget="100")
    work(campaign, write=fine)
    asked = EditRequest.objects.count()
    for count in (31, 32):
        added = read_sentences(source=file(*sentences(count)), references=[], translation=None)
        extend_corpus(corpus=campaign.corpus, sentences=added)
        assert [each["draft"] for each in open_items(run(campaign), "edit")] == [added[-1].text]
        work(campaign, write=fine)
    assert (campaign.state, EditRequest.objects.count()) == ("finished", asked + 2)


def test_no_vote_is_bought_once_the_researcher_has_chosen():
    campaign = default_campaign(ONE_SPAN)
    overrule(entry=campaign.entries.get(), text=ONE_SPAN)
    work(campaign)
    assert (campaign.state, open_items(campaign, "verify")) == ("finished", [])


def test_a_campaign_on_spans_keeps_counting_heads():
    campaign = default_campaign(ONE_SPAN, edit_percent=0, votes_needed=1)
    configure(campaign=campaign, settings={"votes_needed": 2})
    assert value_of(campaign, "aggregation") == "majority"


def one_accepted_by_one_vote():
    campaign = default_campaign(ONE_SPAN, votes_needed=1)
    work(campaign)
    work(campaign)
    work(campaign, accept=refuse)
    assert list(delivered_lines(campaign)) == [f"{foreign(mend(ONE_SPAN))}\n"]
    return campaign


@pytest.mark.parametrize(
    "change",
    [
        lambda campaign: configure(campaign=campaign, settings={"votes_needed": 3}),
        lambda campaign: configure(campaign=campaign, settings={"max_variants": 9}),
        lambda campaign: add_span(entry=campaign.entries.get(), start=0, end=3),
    ],
)
@pytest.mark.parametrize("is_paused", [True, False])
def test_a_change_hides_no_result_before_the_campaign_has_run(change, is_paused):
    campaign = one_accepted_by_one_vote()
    if is_paused:
        reopen(campaign)
        pause_campaign(campaign=campaign)
    change(campaign)
    if is_paused:
        run(campaign)
    assert list(delivered_lines(campaign)) == [f"{foreign(mend(ONE_SPAN))}\n"]
    assert study_of(campaign).guide.has_result()
    assert "from before your last change: 1" in " ".join(delivery_notices(campaign))
    assert build_report(campaign)["is_stale"]
    start_campaign(campaign=campaign)
    assert not build_report(run(campaign))["is_stale"]
    assert study_of(campaign).guide.has_result()


def test_votes_raised_during_a_pause_take_hold_when_it_ends():
    campaign = one_accepted_by_one_vote()
    reopen(campaign)
    pause_campaign(campaign=campaign)
    configure(campaign=campaign, settings={"votes_needed": 3})
    start_campaign(campaign=campaign)
    assert list(delivered_lines(run(campaign))) == [f"{campaign.entries.get().translation}\n"]


def test_an_edit_that_is_out_still_counts_once_the_settings_ask_for_spans():
    campaign = default_campaign(ONE_SPAN)
    assert PostSpans not in steps_of(campaign)
    configure(campaign=campaign, settings={"edit_percent": 0})
    assert PostSpans in steps_of(campaign)
    work(campaign)
    assert Paraphrase.objects.rewrites().get().text == "She read the bad ruling."
