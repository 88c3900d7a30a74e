"""The list of a campaign's sentences."""

from django.db import connection
from django.test.utils import CaptureQueriesContext
from lxml import html

from tests.colleagues import staff
from tests.toy import NO_SPAN, ONE_SPAN, make_campaign, run

LIST = "/admin/campaigns/entry/"


def listed(client, campaign, **query):
    return html.fromstring(client.get(LIST, {"campaign__id__exact": campaign.pk, **query}).text)


def texts(page, path):
    return [each.text_content() for each in page.xpath(path)]


def column(page, name):
    return texts(page, f"//tbody//*[contains(@class, 'field-{name}')]")


def test_it_shows_spans_what_is_delivered_and_whether_that_changed(admin_client, finished):
    page = listed(admin_client, finished)
    assert texts(page, "//mark") == ["The grim verdict", "the murky pond", "the grim verdict"]
    assert column(page, "status") == ["Changed", "Unchanged", "Unchanged"]
    assert "ruling-o" in column(page, "result")[0]
    assert column(page, "result")[2] == "We-o like-o tea-o."
    for status, keys in {"changed": ["1"], "unchanged": ["2", "3"], "failed": []}.items():
        assert column(listed(admin_client, finished, stage__exact=status), "key") == keys


def test_it_offers_only_the_stages_at_which_the_campaign_has_sentences(admin_client, finished):
    def offered():
        return texts(listed(admin_client, finished), "//details[contains(@class, 'filter')]//a")

    assert offered() == ["All", "Changed", "Unchanged", "Done"]
    finished.entries.filter(sentence__key="2").update(stage="find-spans")
    finished.entries.filter(sentence__key="3").update(stage="crowd")
    assert offered()[3:] == ["In progress", "With people", "Done"]
    assert column(listed(admin_client, finished, stage__exact="working"), "key") == ["2"]


def test_a_repeat_shows_the_same_spans_and_rows_cost_no_query(admin_client, toy):
    counts = []
    for size in (2, 6):
        campaign = run(make_campaign(*[f"<b> {ONE_SPAN}"] * size, name=f"size {size}"))
        with CaptureQueriesContext(connection) as queries:
            page = listed(admin_client, campaign)
        counts.append(len(queries))
        assert texts(page, "//mark") == ["the grim verdict"] * size
        assert column(page, "text") == [f"<b> {ONE_SPAN}"] * size
    assert counts[0] == counts[1]


def test_a_draft_lists_its_sentences_to_its_members_alone(toy, db):
    draft, other = make_campaign(ONE_SPAN, NO_SPAN), make_campaign("Hush.", name="other")
    viewer = staff("vera", viewer=draft)
    assert column(listed(viewer, draft), "text") == [ONE_SPAN, NO_SPAN]
    assert column(listed(viewer, draft, q="TEA", p="99"), "text") == [NO_SPAN]
    assert "Hush" not in listed(viewer, other).text_content()
