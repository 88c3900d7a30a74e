"""Which steps get a turn."""

import pytest

from errpara.campaigns import runner
from errpara.campaigns.collect import Collect
from errpara.campaigns.lifecycle import configure, start_campaign
from errpara.campaigns.registry import study_of
from errpara.campaigns.simulation import SimulatedCrowd
from errpara.studies.error_driven.study import ErrorDriven
from errpara.studies.variants.scores import ScoreVariants
from tests.toy import NO_SPAN, ONE_SPAN, TWO_SPANS, make_campaign, run


@pytest.fixture
def turns(monkeypatch):
    """The class of each step that the runner gives a turn, in order."""
    given, give = [], runner._give_turn

    def note(step):
        given.append(type(step))
        return give(step)

    monkeypatch.setattr(runner, "_give_turn", note)
    return given


def small_campaign(preset="targeted"):
    return make_campaign(TWO_SPANS, ONE_SPAN, NO_SPAN, preset=preset)


def test_waiting_for_people_gives_no_turn_to_preparing_collecting_or_publishing(
    turns,
):
    campaign = run(small_campaign())
    turns.clear()
    assert not runner.advance_campaign(campaign_id=campaign.pk)
    assert runner.Finish in turns
    assert not any(issubclass(s, (runner.Prepare, Collect, runner.PublishOrdered)) for s in turns)


def test_an_unused_step_gets_no_turn_until_a_setting_calls_for_it(turns, monkeypatch):
    monkeypatch.setattr(
        ErrorDriven, "unused_steps", lambda self: [ScoreVariants] * (self.campaign.seed == 1)
    )
    campaign = run(small_campaign())
    assert ScoreVariants not in turns
    configure(campaign=campaign, settings={"seed": 2})
    run(campaign)
    assert ScoreVariants in turns


@pytest.mark.parametrize("preset", ["targeted", "error-driven"])
def test_no_step_that_is_passed_over_has_work(preset):
    campaign = small_campaign(preset)
    start_campaign(campaign=campaign)
    crowd = SimulatedCrowd(campaign)
    while runner.advance_campaign(campaign_id=campaign.pk) or crowd.work():
        campaign.refresh_from_db()
        unused = study_of(campaign).unused_steps()
        assert [step for step in unused if step(campaign).has_work()] == []
    assert campaign.state == "finished"


def test_a_small_default_campaign_takes_few_turns(turns):
    campaign = small_campaign()
    crowd = SimulatedCrowd(campaign)
    while run(campaign).state == "running":
        assert crowd.work()
    assert len(turns) <= 200  # a turn for every step in every round would make 315
