"""The admin says where a researcher is, and shows what belongs to their campaign."""

import re

import pytest
from pytest_django.asserts import assertContains, assertNotContains

from errpara.campaigns.progress import measure_progress
from errpara.campaigns.states import pause_campaign
from tests.admin.test_campaigns import ADD_CAMPAIGN, page
from tests.colleagues import staff
from tests.toy import ONE_SPAN, make_campaign, run

TABS = '<nav class="tabs"'


@pytest.fixture
def campaign():
    return make_campaign(ONE_SPAN)


@pytest.mark.parametrize(
    ("address", "tab"),
    [
        ("hits/assignment/?queue=waiting&worker__project__id__exact={0.project_id}", "Review"),
        ("hits/worker/?project__id__exact={0.project_id}", "Workers"),
        ("hits/hit/?batch__project__id__exact={0.project_id}", "HITs"),
        ("hits/payment/?assignment__worker__project__id__exact={0.project_id}", "Money"),
        ("campaigns/entry/?campaign__id__exact={0.pk}", "Sentences"),
        ("campaigns/campaign/{0.pk}/change/", "Settings"),
    ],
)
def test_a_campaigns_lists_keep_its_heading_and_tabs(admin_client, campaign, address, tab):
    shown = admin_client.get("/admin/" + address.format(campaign))
    assertContains(shown, "<h1>study</h1>")
    assert tab in re.findall(r'aria-current="\w+">(.*?)</a>', shown.text)


def test_other_lists_name_no_campaign(campaign):
    secret = make_campaign(ONE_SPAN, name="secret")
    client, key = staff("vera", viewer=campaign), "campaign__id__exact"
    for ids in ([], [secret.pk], [campaign.pk, secret.pk], ["x"], [10**30]):
        shown = client.get("/admin/campaigns/entry/", {key: ids}, follow=True)
        assertNotContains(shown, TABS)
        assertNotContains(shown, "secret")
    own = client.get("/admin/campaigns/entry/", {key: campaign.pk})
    assertContains(own, TABS)
    assertNotContains(own, "Worker links")


def test_names_get_one_link_each(admin_client, campaign):
    given = {"count": 6, "names": " Ana María \r\n\r\n<b>Bo</b>"}
    shown = admin_client.post(page(campaign, "links"), given, follow=True)
    assert [each.note for each in shown.context["workers"]] == ["Ana María", "<b>Bo</b>"]
    assertContains(shown, "&lt;b&gt;Bo&lt;/b&gt;</a>")


@pytest.mark.parametrize(
    ("names", "message"),
    [(" \n", "Give names, or say"), ("a\n" * 501, "at most 500 names"), ("a" * 999, "A name can")],
)
def test_names_that_cannot_be_used_make_no_links(admin_client, campaign, names, message):
    assertContains(admin_client.post(page(campaign, "links"), {"names": names}), message)
    assert not campaign.project.workers.exists()


def test_publishing_offers_the_campaigns_own_kinds(admin_client, campaign):
    shown = admin_client.get(page(campaign, "publish"), {"channel": "files", "kind": "ground"})
    offered = shown.context["form"].fields["kind"].widget.choices
    assert [kind for kind, _ in offered] == ["", "paraphrase", "verify"]


def test_the_form_says_which_presets_use_each_setting(admin_client):
    form = admin_client.get(ADD_CAMPAIGN).context["adminform"].form
    assert 'data-presets="targeted error-driven whispers improve"' in str(form["engine"])
    assert 'data-presets="targeted error-driven"' in str(form["phrase_table"])
    assert 'data-presets="whispers"' in str(form["pivots"])


def test_a_default_draft_shows_what_editing_pays(admin_client):
    campaign = make_campaign(ONE_SPAN, preset="targeted", hourly_pay=15)
    shown = admin_client.get(page(campaign, "overview"))
    assertContains(shown, "at $15.00 an hour for editing")
    assertNotContains(shown, "for a HIT of 5 spans")


def test_a_draft_shows_its_rewards_and_its_cap(admin_client, campaign):
    shown = admin_client.get(page(campaign, "overview"))
    assertContains(shown, "3 × $0.10 for a HIT of 5 spans")
    assertContains(shown, "for $0.18 before fees")
    assertContains(shown, "Spending is capped at $6.00, which leaves room for fees")
    capped = make_campaign(ONE_SPAN, name="capped", budget=3)
    assertContains(admin_client.get(page(capped, "overview")), "Spending is capped at $3.00.")


def test_advice_on_a_pause_does_not_suppose_that_something_broke(campaign):
    pause_campaign(campaign=run(campaign), problem="Restored to yesterday.")
    assert measure_progress(campaign).next_action.startswith("See to what paused")
