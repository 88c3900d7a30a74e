"""A campaign's settings are checked beside the model, not by it."""

import pytest

from errpara.campaigns.configuration import check_campaign, draft_campaign, value_of
from errpara.campaigns.models import Campaign
from evaluation.errors import UserError
from tests.toy import ONE_SPAN, make_corpus


@pytest.mark.parametrize("name", ["target_language", "engine", "seed", "currency"])
def test_the_model_reads_a_missing_setting_as_its_declared_default(name):
    assert getattr(Campaign(), name) == value_of(Campaign(), name)


def test_every_wrong_value_is_named_at_once():
    with pytest.raises(UserError, match=r"name: .* seed: "):
        draft_campaign(name="/", corpus=make_corpus(ONE_SPAN), seed=-1)


def test_an_unknown_preset_is_refused_with_the_known_ones():
    with pytest.raises(UserError, match=r"preset: Use one of .*whispers"):
        check_campaign(Campaign(name="study", corpus=make_corpus(ONE_SPAN), preset="gone"))
