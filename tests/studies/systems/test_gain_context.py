"""What the raters of a gain are shown."""

import json
from decimal import Decimal

import pytest

from errpara.campaigns.caps import Outlook
from errpara.campaigns.registry import study_of
from errpara.studies.variants import gain_rating
from errpara.studies.variants.gain_rating import rate_gain
from hits import leases
from hits.kinds import KINDS
from hits.models import Item
from tests.studies.error_driven.editing import sentences
from tests.studies.systems.gains import improved
from tests.toy import foreign, new_worker, run

pytestmark = pytest.mark.usefixtures("db", "toy")

CHANGED = sentences(8)


def plain(count, word="tea"):
    return [f"We like {word} {number}." for number in range(count)]


def items_of(gain):
    return [each.content for each in Item.objects.filter(hit__in=run(gain).hits())]


def context_in(items):
    sides = (json.loads(each.get(side, "[]")) for each in items for side in ("before", "after"))
    return [line for lines in sides for line in lines]


def test_the_document_is_shown_but_only_changes_are_rated_and_paid_for():
    story = [*plain(2), *CHANGED, "That is all."]
    rows = [{"text": text, "document": "story"} for text in story]
    rows += [{"text": text, "document": "other"} for text in plain(2, "jam")]
    gain = rate_gain(campaign=improved(rows, hourly_pay=12))
    estimate = Outlook(gain).estimate.rewards
    items = items_of(gain)
    assert Outlook(gain).estimate.words == 6 * len(CHANGED)

    assert {each["source"] for each in items} == set(CHANGED)
    assert len(items) == 2 * len(CHANGED) + gain.settings["controls_per_hit"]
    assert abs(sum(hit.reward for hit in gain.hits()) - estimate) <= Decimal("0.01")
    unchanged = {source: texts for source, texts in context_in(items) if source not in CHANGED}
    assert unchanged == {text: [foreign(text)] * 2 for text in [*plain(2), "That is all."]}


def test_the_delivered_translation_changes_sides_within_a_document():
    gain = rate_gain(campaign=improved([{"text": text, "document": "story"} for text in CHANGED]))
    delivered = {each.outputs["Delivered"] for each in gain.corpus.sentences.all()}
    assert {each["label"] for each in items_of(gain) if each["text"] in delivered} == {"A", "B"}


def test_lines_of_plain_text_come_with_their_neighbours():
    texts = [CHANGED[0], *plain(7), CHANGED[1], *plain(3, "jam")]
    gain = rate_gain(campaign=improved([{"text": text} for text in texts]))

    assert list(gain.corpus.sentences.values_list("key", "document")) == [
        *((key, "From sentence 1") for key in ("1", "2", "3")),
        *((key, "From sentence 7") for key in ("7", "8", "9", "10", "11")),
    ]
    assert "Ratings of 2 sentences cannot" in study_of(gain).guide.foreseen_gaps()[0]


def test_far_parts_of_a_long_document_are_not_joined(monkeypatch):
    monkeypatch.setattr(gain_rating, "REACH_IN_A_DOCUMENT", 1)
    texts = [CHANGED[0], *plain(3), CHANGED[1]]
    gain = rate_gain(campaign=improved([{"text": text, "document": "book"} for text in texts]))
    documents = gain.corpus.sentences.values_list("document", flat=True)
    assert list(documents) == ["book", "book", "book, part 2", "book, part 2"]


def test_a_message_has_its_note_and_no_neighbours(client):
    rows = [
        {"id": "menu.read", "text": CHANGED[0], "context": "Shown after <b>a trial</b>"},
        {"id": "menu.tea", "text": "We like tea."},
    ]
    gain = run(rate_gain(campaign=improved(rows)))
    page = client.get(leases.accept_next(worker=new_worker(gain)).link).text

    assert "Shown after &lt;b&gt;a trial&lt;/b&gt;" in page
    assert "We like tea." not in page


def test_a_vendors_file_has_the_note_and_the_neighbours():
    rows = [{"text": text} for text in plain(2)]
    rows.insert(1, {"text": CHANGED[0], "context": "A headline"})
    columns = KINDS["da"].columns(items_of(rate_gain(campaign=improved(rows)))[0])
    assert [columns[f"context_{each}"] for each in ("note", "before", "after")] == [
        "A headline",
        *plain(2),
    ]


def test_a_line_that_both_sides_translate_alike_is_shown_once(client):
    rows = [{"text": text, "document": "story"} for text in [CHANGED[0], "We like jam."]]
    gain = run(rate_gain(campaign=improved(rows)))
    page = client.get(leases.accept_next(worker=new_worker(gain)).link).text
    assert page.count(foreign("We like jam.")) == page.count("We like jam.") > 0


def test_the_page_of_a_sentence_that_is_only_context_says_so(admin_client):
    rows = [{"text": text, "document": "story"} for text in [CHANGED[0], "We like jam."]]
    entries = run(rate_gain(campaign=improved(rows))).entries.order_by("pk")
    pages = [admin_client.get(each.get_absolute_url()).text for each in entries]
    assert ["only as context" in page for page in pages] == [False, True]
