"""The Settings page saves what a browser sends back from it."""

import pytest
from lxml import html

from errpara.campaigns.configuration import value_of
from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import all_settings, presets
from errpara.studies.variants.gain_rating import rate_gain
from tests.admin.test_campaigns import page
from tests.studies.systems.comparison import make_comparison
from tests.studies.systems.gains import improved
from tests.toy import ONE_SPAN, make_campaign, run


def draft_of(preset):
    if preset == "systems":
        return make_comparison(2)
    return make_campaign(ONE_SPAN, preset=preset)


def settings_of(campaign):
    stored = Campaign.objects.get(pk=campaign.pk)
    return {name: value_of(stored, name) for name in [*all_settings(), "name", "preset"]}


def save(client, campaign, **changes):
    """Post the page's own fields, with `changes`."""
    url = page(campaign, "change")
    form = html.fromstring(client.get(url).text).get_element_by_id("campaign_form")
    response = client.post(url, dict(form.form_values()) | changes)
    assert response.status_code == 302, response.context["errors"]


@pytest.mark.parametrize("is_started", [False, True], ids=["draft", "started"])
@pytest.mark.parametrize("preset", presets())
def test_a_new_budget_is_saved_and_nothing_else_changes(admin_client, preset, is_started):
    campaign = run(draft_of(preset)) if is_started else draft_of(preset)
    before = settings_of(campaign)
    save(admin_client, campaign, budget="777")
    assert settings_of(campaign) == before | {"budget": 777}


def test_a_follow_ups_page_says_that_its_budget_is_shared_and_saves_it_for_both(admin_client):
    gain = rate_gain(campaign=(first := improved()))
    assert "It is shared with pilot, and" in admin_client.get(page(gain, "change")).text
    save(admin_client, gain, budget="777")
    assert settings_of(first)["budget"] == settings_of(gain)["budget"] == 777
