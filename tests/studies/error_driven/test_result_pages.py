import re
from types import SimpleNamespace

import pytest

from errpara.campaigns.tabs import page_url
from errpara.studies.variants.delivered_files import deliver
from errpara.studies.variants.pages import _reasons
from tests.studies.error_driven.test_leaving_alone import HALF_DONE, on_file


@pytest.mark.usefixtures("db", "toy")
@pytest.mark.parametrize("name", ["app.po", "app.csv"])
def test_downloads_opens_with_the_file_and_a_po_file_is_said_to_be_fuzzy(name, admin_client):
    campaign = on_file(name, HALF_DONE[name])
    page = admin_client.get(page_url(campaign, "downloads")).text
    translated, source = re.findall(r'<a class="act[^>]* href="(/api/[^"]*)"', page)
    assert page.index(translated) < page.index(".jsonl")
    assert b"-o" in admin_client.get(translated).getvalue()
    assert admin_client.get(source).status_code == 200
    for said in (page, " ".join(deliver(campaign).notices)):
        assert ("msgfmt --use-fuzzy" in said) == (name == "app.po")


def test_a_reason_is_given_once():
    changes = [("a", "Better."), ("b", "a typo"), ("c", "a typo"), ("", "a stray mark")]
    chosen = SimpleNamespace(why="Better.", changes=[{"to": t, "why": w} for t, w in changes])
    assert _reasons(chosen) == [("Better.", []), ("a typo", ["b", "c"]), ("a stray mark", [])]
