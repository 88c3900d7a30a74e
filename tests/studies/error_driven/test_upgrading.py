"""Settings that releases stored in another way."""

from importlib import import_module

import pytest
from django.apps import apps

from errpara.campaigns.models import Campaign
from errpara.exports.values import public_values
from errpara.studies.error_driven.settings import Settings
from tests.toy import ONE_SPAN, make_campaign


@pytest.mark.parametrize(
    ("flags", "choices"),
    [
        ({"keep_own_words": False, "machine_first": False}, ("all", "alongside")),
        ({"keep_own_words": True, "offers_suggestions": True}, ("subsets", "suggest")),
        ({"keep_own_words": True, "search": "lattice"}, ("lattice", "alongside")),
        ({"machine_first": True, "offers_suggestions": True}, ("all", "first")),
    ],
)
def test_flags_become_the_same_choices_in_a_database_and_a_bundle(flags, choices):
    make_campaign(ONE_SPAN)
    Campaign.objects.update(settings=flags)
    migration = import_module("errpara.studies.error_driven.migrations.0005_choices_for_flags")
    migration.merge_flags(apps, None)
    for campaign in (Campaign.objects.get(), Campaign(settings=public_values(flags))):
        assert (Settings(campaign).search, Settings(campaign).machine_role) == choices
        assert campaign.settings.keys() <= Settings.declared.keys()
