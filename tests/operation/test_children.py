import json
import os
from decimal import Decimal
from urllib.parse import urlsplit

import pytest
from django.db import connection

from errpara.api.views.describing import generate_schema
from errpara.campaigns import hiring
from errpara.children import in_child
from hits.errors import CrowdError
from tests import toy as toys


@pytest.fixture(autouse=True)
def _as_when_served(transactional_db, settings, monkeypatch):
    server, database = urlsplit(os.environ["DATABASE_URL"]), connection.settings_dict["NAME"]
    url = server._replace(path=database).geturl() if server.scheme else f"sqlite:///{database}"
    monkeypatch.setenv("DATABASE_URL", url)
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "errpara.settings")
    settings.BUNDLE_IN_CHILD = True


def test_a_child_makes_the_same_schema():
    assert json.dumps(in_child(generate_schema)) == json.dumps(generate_schema())


def test_a_child_prices_mturk_and_reports_its_errors(toy, mturk, settings, monkeypatch):
    settings.PUBLIC_URL = "https://lab.example"
    campaign = toys.run(toys.make_campaign(toys.ONE_SPAN))
    monkeypatch.delattr("hits.channels.mturk.client._client")
    quote = hiring.quote_for(campaign, channel="mturk")
    assert (quote.total, quote.balance > 0) == (Decimal("0.36"), True)
    campaign.project.currency = "GBP"
    with pytest.raises(CrowdError, match="pays in USD"):
        hiring.quote_for(campaign, channel="mturk")
