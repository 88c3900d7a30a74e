"""What a campaign's report says of the rating of its gain."""

import io
from itertools import chain

import pytest

from errpara.campaigns.caps import Outlook
from errpara.campaigns.kept_figures import last_kept
from errpara.campaigns.lifecycle import configure
from errpara.campaigns.reports import tables
from errpara.campaigns.reports.report import build_report
from errpara.campaigns.simulation import SimulatedCrowd
from errpara.campaigns.states import reopen_for_news
from errpara.cli.display import report_text
from errpara.exports.archives import import_bundle
from errpara.exports.bundle_writer import bundle_chunks
from errpara.studies.rating.raters import choose_rater
from errpara.studies.systems import guide
from errpara.studies.variants.delivery import overrule
from errpara.studies.variants.gain_rating import rate_gain
from hits import budget
from hits.quality.review import set_standing
from tests.studies.error_driven.editing import finish, mend
from tests.studies.systems.comparison import careful, rate
from tests.studies.systems.gains import discerning, improved
from tests.toy import do_all, new_worker, run

pytestmark = pytest.mark.usefixtures("db", "toy")

FINDING = (
    "Yes, by people’s ratings. In pilot-gain, people compared the translations that changed (8) "
    "with the originals, blind. They gave 60.0 of 100 before and 90.0 after. The change is +30.0 "
    "(95% interval +30.0 to +30.0)."
)


@pytest.fixture
def campaign():
    campaign = improved(hourly_pay=12)
    rate(rate_gain(campaign=campaign), discerning)
    return campaign


def headline(campaign):
    return "\n".join(chain(*tables.opening(build_report(campaign)).values()))


def archived(campaign):
    return import_bundle(stream=io.BytesIO(b"".join(bundle_chunks(campaign))))


def keep_an_original(campaign):
    entry = campaign.entries.order_by("pk").first()
    overrule(entry=entry, text=entry.sentence.text)
    return entry


def test_it_gives_both_scores_the_interval_and_a_link(campaign, admin_client):
    url = f"/admin/campaigns/campaign/{campaign.follow_ups.get().pk}/report/"
    assert admin_client.get("/api/v1/campaigns/pilot/report/").json()["rated_gain"] == {
        "campaign": "pilot-gain",
        "state": "finished",
        "url": url,
        "changed_since": 0,
        "finding": {
            "sentences": 8,
            "before": 60,
            "after": 90,
            "difference": {"value": 30, "low": 30, "high": 30},
            "is_mqm": False,
            "is_clear": True,
            "simulated": False,
        },
    }
    page = admin_client.get(f"/admin/campaigns/campaign/{campaign.pk}/report/").text
    assert FINDING in page
    assert f'<a href="{url}">See pilot-gain</a>' in page
    printed = report_text(build_report(campaign))
    assert f"Is it better?\n{FINDING}\n\nWhat it cost\n" in printed
    assert f"See pilot-gain at http://127.0.0.1:8000{url}\n" in printed
    saved = admin_client.get(f"/admin/campaigns/campaign/{campaign.pk}/report/?file=report.md").text
    assert saved.startswith("# pilot\n\n## What changed\n\n8 of ")
    assert f"## Is it better?\n\n{FINDING}\n\n## What it cost" in saved


def test_an_overrule_ends_the_claim_until_it_is_undone(campaign):
    entry = keep_an_original(campaign)
    assert "1 translation has changed since pilot-gain was made" in headline(campaign)
    assert "A researcher made the choice for 1 sentence." in headline(campaign)
    gain = campaign.follow_ups.get()
    assert "does not measure what is now delivered" in headline(gain)
    assert "`errpara campaign rate-gain pilot`" in headline(campaign)
    assert "Yes" not in headline(campaign)

    assert rate_gain(campaign=campaign).name == "pilot-gain-2"
    assert "once pilot-gain-2, which rates it, has finished" in headline(campaign)
    overrule(entry=entry, text=None)
    assert "now delivered" not in headline(gain)
    assert FINDING in headline(campaign)


def test_an_exclusion_that_replaces_translations_ends_the_claim(campaign):
    set_standing(workers=campaign.project.workers.filter(note="Wanda"), standing="excluded")
    reopen_for_news()
    team = [new_worker(run(campaign)) for _ in range(3)]
    finish(campaign, team, write=lambda text: mend(text).replace("bad", "sad"))
    assert build_report(campaign)["rated_gain"]["changed_since"] == 8
    assert "Yes" not in headline(campaign)


def test_the_ratings_are_read_again_only_when_they_change(campaign, monkeypatch):
    read, results = [], guide.Results
    monkeypatch.setattr(guide, "Results", lambda *given: read.append(1) or results(*given))
    kept = build_report(campaign, reuse=True)
    assert (build_report(campaign, reuse=True), len(read)) == (kept, 1)

    rater = campaign.follow_ups.get().project.workers.get(carried_from=None)
    choose_rater(worker=rater, counts=False)
    assert not build_report(campaign, reuse=True)["rated_gain"]["finding"]
    assert "pilot-gain has finished, but has no ratings that count" in headline(campaign)


def test_a_kept_finding_follows_the_comparisons_settings(campaign):
    assert build_report(campaign, reuse=True)["rated_gain"]["finding"]["is_clear"]
    configure(campaign=campaign.follow_ups.get(), settings={"adaptive_percent": 50})
    assert not build_report(campaign, reuse=True)["rated_gain"]["finding"]["is_clear"]


def test_the_report_stays_kept_while_its_gain_is_being_rated():
    gain = rate_gain(campaign=(campaign := improved()))
    configure(campaign=gain, settings={"raters_per_hit": 2})
    run(gain)
    build_report(campaign, reuse=True)
    do_all(new_worker(gain), discerning)
    assert run(gain).state == "running"
    assert last_kept(campaign)


def test_an_mqm_score_is_not_given_as_one_of_100():
    gain = rate_gain(campaign=(campaign := improved()))
    configure(campaign=gain, settings={"protocol": "mqm"})
    rate(gain, careful)
    for each in (campaign, archived(campaign)):
        assert " in MQM before and " in headline(each)


@pytest.mark.parametrize("is_stale", [False, True])
def test_it_survives_a_bundle_and_a_bundle_of_that(campaign, is_stale):
    if is_stale:
        keep_an_original(campaign)
    expected = build_report(campaign)["rated_gain"] | {"url": None}
    archive = archived(campaign)
    for each in (archive, archived(archive)):
        assert build_report(each)["rated_gain"] == expected
        assert (FINDING in headline(each)) != is_stale


def test_an_archives_gain_is_rated_under_a_cap_that_its_past_does_not_use_up():
    archive = archived(improved(hourly_pay=12))
    rate(gain := rate_gain(campaign=archive), discerning)
    assert gain.budget == Outlook(gain).allowance
    assert budget.left(gain.project) == gain.budget - budget.committed(gain.project_id)
    assert build_report(archive)["rated_gain"]["finding"]["after"] == 90


def test_simulated_raters_stay_marked_in_a_bundle_too():
    campaign = improved()
    gain = run(rate_gain(campaign=campaign))
    SimulatedCrowd(gain).work()
    run(gain)
    for each in (campaign, archived(campaign)):
        assert "simulated workers compared" in headline(each)
        assert "people’s ratings" not in headline(each)
