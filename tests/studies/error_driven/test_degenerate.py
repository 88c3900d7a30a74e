"""Text that is within the limits, and like no sentence."""

import pytest

from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.reports.report import build_report
from errpara.campaigns.simulation import SimulatedCrowd
from errpara.engines.segments import PORTION_CHARACTERS, portions
from tests.toy import ONE_SPAN, make_campaign, run

UNITS = ["house ", "thehouse", "!?.,;", "a", "a" + "\u0301" * 4999, "我们看见房子"]
TEXTS = [(unit * 5000)[:5000].strip() for unit in UNITS]
DOZENS_OF_SPANS = " ".join([ONE_SPAN] * 24)


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [{"detector": "rule"}, {"detector": "random", "span_percent": 1}, {"preset": "improve"}],
)
def test_a_campaign_finishes(settings):
    texts = [*TEXTS, DOZENS_OF_SPANS]
    campaign = make_campaign(
        *texts, references=[texts], parser="chunks", max_variants=4, spans_per_hit=50, **settings
    )
    crowd = SimulatedCrowd(run(campaign))
    while crowd.work():
        run(campaign)
    assert build_report(campaign)["state"] == Campaign.State.FINISHED
    assert campaign.entries.filter(stage=Entry.Stage.DONE).count() == len(texts)


def test_an_engine_gets_long_texts_in_portions():
    half, over = "a" * (PORTION_CHARACTERS // 2), "b" * (PORTION_CHARACTERS + 1)
    assert list(portions([over, half, half, "c"])) == [[over], [half, half], ["c"]]
