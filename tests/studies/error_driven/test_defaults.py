"""The preset that a campaign gets when none is named."""

from decimal import Decimal
from io import StringIO

import pytest
from django.core.management import call_command
from pytest_django.asserts import assertContains

from errpara.campaigns import channels
from errpara.campaigns.configuration import draft_campaign, value_of
from errpara.campaigns.lifecycle import configure, create_campaign
from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import study_of
from errpara.engines.parsers.stanza import Stanza
from errpara.studies.error_driven.presets import BY_PRESET
from tests.admin.test_campaigns import ADD_CAMPAIGN, page
from tests.toy import ONE_SPAN, make_corpus, run

REWARDS = [Decimal(each) for each in ("0.60", "0.80", "1.00", "6.80")]
TARGETED = ["learned", False, 60, 2, "gold", True, 35, True, "lattice", "chrf", *REWARDS]
PAPERS = [value_of(Campaign(), name) for name in BY_PRESET]


def values(campaign):
    return [value_of(campaign, name) for name in BY_PRESET]


def draft(**given):
    given = {"engine": "toy", "parser": "toy"} | given
    corpus = make_corpus(ONE_SPAN)
    return create_campaign(campaign=draft_campaign(name="study", corpus=corpus, **given))


def by_command(client, corpus, **given):
    options = [f"--{name}={value}" for name, value in given.items()]
    call_command("campaign", "create", "study", "--corpus=corpus", *options, stderr=StringIO())


def by_api(client, corpus, **given):
    client.post("/api/v1/campaigns/", {"name": "study", "corpus": "corpus", **given})


def by_admin(client, corpus, **given):
    form = client.get(ADD_CAMPAIGN).context["adminform"].form
    shown = {each.name: each.value() for each in form if each.value() not in (None, False)}
    client.post(ADD_CAMPAIGN, shown | {"name": "study", "corpus": corpus.pk, **given})


@pytest.mark.parametrize("create", [by_command, by_api, by_admin])
@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, TARGETED),
        ({"detector": "random"}, ["random", *TARGETED[1:]]),
        ({"preset": "error-driven"}, PAPERS),
    ],
)
def test_the_defaults_are_the_same_everywhere(admin_client, monkeypatch, create, given, expected):
    monkeypatch.setattr(
        "errpara.studies.error_driven.components.load_detector", lambda campaign: None
    )
    create(admin_client, make_corpus(ONE_SPAN), engine="toy", parser="toy", **given)
    campaign = Campaign.objects.get()
    assert (campaign.preset, values(campaign)) == (given.get("preset", "targeted"), expected)


def test_rewards_follow_the_currency_and_the_hourly_pay_unless_they_were_set():
    campaign = draft(verify_reward=Decimal(2), spans_per_hit=10)
    assert value_of(campaign, "paraphrase_reward") == 1
    configure(campaign=campaign, settings={"currency": "GBP"})
    assert value_of(Campaign.objects.get(), "paraphrase_reward") == Decimal("0.75")
    configure(campaign=campaign, settings={"hourly_pay": "24"})
    assert dict(campaign.project.batches.values_list("kind", "reward")) == {
        "edit": 2,
        "verify": 2,
    }


def test_a_setting_of_the_rule_asks_for_the_rule():
    assert value_of(draft(back_engine="toy"), "detector") == "rule"


def test_the_quote_pays_fairly_and_says_what_will_be_delivered(admin_client):
    campaign = run(draft(detector="rule", spans_per_hit=1))
    quote = channels.quote_for(campaign, channel="files")
    assert ([line.hourly_pay for line in quote.lines], list(quote.warnings())) == ([12], [])
    for url in (
        page(campaign, "publish"),
        page(campaign, "links"),
        "/api/v1/campaigns/study/quote/",
    ):
        shown = admin_client.get(url, {"channel": "files"})
        assertContains(shown, "You get a translation of every sentence (1)")
        assertContains(shown, "No text that may change has a reference")


@pytest.mark.parametrize(("preset", "parser"), [("targeted", "chunks"), ("error-driven", "stanza")])
def test_only_the_2010_study_prefers_a_parser_that_was_never_measured(
    db, toy, monkeypatch, preset, parser
):
    monkeypatch.setattr(Stanza, "load", lambda *_: "stanza")
    campaign = draft(preset=preset, parser="")
    study_of(campaign).load_engines()
    assert value_of(campaign, "parser") == parser
