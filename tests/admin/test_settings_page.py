"""The Settings page saves what a browser sends back from it."""

import pytest
from lxml import html

from errpara.admin.forms import CloneForm, add_refusal
from errpara.campaigns.configuration import value_of
from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import all_settings, presets
from errpara.core.validation import FieldError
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


def advanced(response):
    (section,) = html.fromstring(response.text).find_class("advanced")
    return section


@pytest.mark.parametrize("preset", presets())
def test_a_handful_of_settings_come_before_one_advanced_and_one_save(admin_client, preset):
    response = admin_client.get(page(draft_of(preset), "change"))
    form = html.fromstring(response.text).get_element_by_id("campaign_form")
    fields = form.xpath(".//fieldset[not(ancestor::details)]//*[@data-presets]")
    first = [each.name for each in fields if preset in each.get("data-presets").split()]
    assert "budget" in first
    assert len(first) <= 6
    assert "open" not in advanced(response).attrib
    assert [each.text for each in form.iter("button")] == ["Save"]


@pytest.mark.parametrize(("name", "is_open"), [("budget", False), ("max_variants", True)])
def test_advanced_opens_only_for_an_error_of_its_own(admin_client, name, is_open):
    url = page(draft_of("targeted"), "change")
    form = html.fromstring(admin_client.get(url).text).get_element_by_id("campaign_form")
    response = admin_client.post(url, dict(form.form_values()) | {name: "-1"})
    assert ("open" in advanced(response).attrib) == is_open
    assert f'href="#id_{name}"' in response.text


def test_a_refusal_goes_to_its_field_or_else_has_the_settings_label():
    form = CloneForm({"name": "copy"})
    faults = {"pivots": ["Too many."], "target_language": ["Too few."]}
    add_refusal(form, FieldError(faults), pivots="name")
    assert form.errors == {"name": ["Too many."], "__all__": ["Target language: Too few."]}
