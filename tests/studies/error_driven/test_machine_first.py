import json
from decimal import Decimal

import pytest

from errpara.campaigns.configuration import value_of
from errpara.campaigns.lifecycle import configure, start_campaign
from errpara.campaigns.reports.report import build_report
from errpara.cli.display import report_text
from errpara.engines.base import SetupError
from errpara.studies.models import Paraphrase
from errpara.studies.variants.delivered_files import delivered_lines
from hits.models import Item
from tests.campaigns.opening import headline
from tests.exports.test_exports import text_of
from tests.standins import hosted
from tests.toy import ONE_SPAN, TWO_SPANS, foreign, make_campaign, paraphrase, run, verify

serve = hosted.serve
BEST = "The bad ruling stunned the dark lake."
PRICES = {"prompt_token_price": Decimal(10_000), "reply_token_price": Decimal(0)}


@pytest.fixture
def server(serve):
    """It mends a verdict, and has nothing better for a pond."""
    server = serve(hosted.CHAT)
    server.reply = lambda _, user: (
        json.dumps(["The bad ruling" if "verdict" in json.loads(user)["span"] else "a murky pond"]),
        "stop",
    )
    return server


def test_people_get_only_what_the_machine_left_and_the_report_compares_them(server):
    settings = {"paraphrasers": hosted.CHAT, "machine_first": True, "metric": "chrf", **PRICES}
    campaign = run(make_campaign(TWO_SPANS, references=[[foreign(BEST)]], **settings))
    assert [item.content["span"] for item in Item.objects.all()] == ["the murky pond"]
    paraphrase(campaign, *[{"the murky pond": "the dark lake"}] * 3)
    verify(campaign, [], [], [])
    assert Paraphrase.objects.get(engine=hosted.CHAT).votes_asked == 0
    assert list(delivered_lines(campaign)) == [foreign(BEST) + "\n"]

    report = build_report(campaign)
    machine, people, both = (row["gain"]["value"] for row in report["authors"].values())
    assert 0 < machine < both > people > 0
    assert both == pytest.approx(report["all_sentences"]["delivered"]["chrf_change"]["value"])
    [tokens] = report["tokens"]
    assert tokens["prompt_tokens"] == sum(len(text.split()) for text, _ in server.billed)
    assert Decimal(tokens["cost"]) == Decimal(tokens["prompt_tokens"]) / 100
    assert Decimal(report["pay"]["committed"]) == Decimal(tokens["cost"]) + Decimal("0.09")
    assert "Machines alone" in report_text(report)


def test_tokens_stop_at_the_budget_and_go_on_when_it_is_raised(server):
    settings = {"paraphrasers": hosted.CHAT, "budget": Decimal("0.01"), **PRICES}
    campaign = make_campaign(TWO_SPANS, **settings)
    with pytest.raises(SetupError, match="nothing left for tokens"):
        run(campaign)
    campaign.refresh_from_db()
    assert (campaign.state, len(server.billed)) == ("paused", 1)
    configure(campaign=campaign, settings={"budget": Decimal(5)})
    start_campaign(campaign=campaign)
    run(campaign)
    campaign.project.refresh_from_db()
    assert (len(server.billed), campaign.project.expenses) == (2, campaign.token_uses.get().cost)


@pytest.mark.parametrize(
    ("metric", "oracles", "label"),
    [("ter", "the story", "mean TER"), ("chrf", "those rulings", "chrF")],
)
def test_the_oracle_and_the_headline_follow_the_campaigns_metric(metric, oracles, label):
    references = [[foreign("She read the ruling.")]]
    campaign = run(make_campaign(ONE_SPAN, references=references, metric=metric))
    paraphrase(
        campaign, *({"the grim verdict": each} for each in ("the story", "those rulings", None))
    )
    verify(campaign, [], [], [])
    assert text_of("oracle.source.txt", campaign) == f"She read {oracles}.\n"
    assert f"{label} goes from" in headline(build_report(campaign))[1]


def test_the_default_preset_measures_by_chrf():
    assert value_of(make_campaign(ONE_SPAN, preset="targeted"), "metric") == "chrf"
