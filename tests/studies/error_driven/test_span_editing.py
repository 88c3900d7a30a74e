from contextlib import suppress

import pytest
from django.urls import reverse
from pytest_django.asserts import assertContains, assertNotContains

from errpara.campaigns.lifecycle import start_campaign
from errpara.campaigns.states import pause_campaign
from errpara.studies.error_driven.span_edits import add_span, drop_span, move_span
from errpara.studies.models import ErrorSpan
from evaluation.errors import UserError
from hits import leases
from hits.kinds import KINDS, assess, edit, rating, screen, writing
from hits.models import HIT, Assignment, Item
from hits.offers import post_hit, withdraw_open_slots
from tests.crowd import assert_slots_add_up, publish
from tests.threads import at_once
from tests.toy import (
    NO_SPAN,
    ONE_SPAN,
    TWO_SPANS,
    answer,
    make_campaign,
    new_worker,
    paraphrase,
    run,
    verify,
)


def on_offer():
    hits = HIT.objects.filter(open_slots__gt=0).order_by("pk")
    return [[item.content["span"] for item in hit.items.all()] for hit in hits]


def test_an_edit_takes_back_only_the_hit_that_shows_its_span():
    campaign = run(make_campaign(TWO_SPANS, ONE_SPAN, NO_SPAN, spans_per_hit=2))
    first, second, _ = ErrorSpan.objects.all()
    pause_campaign(campaign=campaign)
    move_span(span=first, start=3, end=9)
    drop_span(span=second)
    start_campaign(campaign=campaign)
    run(campaign)
    assert on_offer() == [["the grim verdict"], ["grim"]]
    for start, end in ((0, 2), (8, 11)):
        add_span(entry=campaign.entries.latest("pk"), start=start, end=end)
    run(campaign)
    assert on_offer() == [["the grim verdict"], ["grim"], ["We", "tea"]]
    assert HIT.objects.count() == 3


def test_an_added_span_reopens_a_finished_campaign_and_dropping_it_ends_it():
    campaign = run(make_campaign(NO_SPAN))
    entry = campaign.entries.get()
    drop_span(span=add_span(entry=entry, start=0, end=2))
    assert run(campaign).state == "finished"
    add_span(entry=entry, start=3, end=7)
    assert run(campaign).state == "running"
    paraphrase(campaign, *[{"like": "love"}] * 3)
    verify(campaign, [], [], [])
    assert campaign.state == "finished"
    assert entry.variants.get(number=1).text == "We love tea."


@pytest.mark.parametrize(
    ("start", "end", "message"),
    [
        (-1, 3, "no part"),
        (3, 3, "no part"),
        (0, 99, "no part"),
        (3, 4, "space"),
        (4, 10, "overlaps"),
    ],
)
def test_a_span_that_cannot_be_is_refused(start, end, message):
    entry = run(make_campaign(ONE_SPAN)).entries.get()
    with pytest.raises(UserError, match=message):
        add_span(entry=entry, start=start, end=end)
    assert on_offer() == [["the grim verdict"]]


def test_a_sentence_that_is_not_aligned_takes_no_span():
    entry = run(make_campaign(ONE_SPAN, engine="file", back_engine="toy")).entries.get()
    with pytest.raises(UserError, match="not been aligned"):
        add_span(entry=entry, start=0, end=3)


@pytest.mark.parametrize("taker", ["worker", "files"])
def test_a_published_span_cannot_change(taker):
    campaign = run(make_campaign(ONE_SPAN))
    span = ErrorSpan.objects.get()
    if taker == "worker":
        leases.accept_next(worker=new_worker(campaign))
    else:
        publish(campaign.project, taker)
    with pytest.raises(UserError, match="is published"):
        drop_span(span=span)
    with pytest.raises(UserError, match="is published"):
        move_span(span=span, start=0, end=3)
    add_span(entry=span.entry, start=0, end=3)
    assert ErrorSpan.objects.get(pk=span.pk).item == span.item


@pytest.mark.django_db(transaction=True)
def test_a_worker_and_an_edit_never_both_get_a_hit():
    def race(name):
        campaign = run(make_campaign(ONE_SPAN, name=name))
        span, worker = ErrorSpan.objects.of(campaign).get(), new_worker(campaign)

        def drop():
            with suppress(UserError):
                drop_span(span=span)

        _, turn = at_once(drop, lambda: leases.accept_next(worker=worker))
        assert ErrorSpan.objects.of(campaign).exists() == bool(turn)

    for number in range(5):
        race(f"study-{number}")
    assert_slots_add_up()


def test_a_late_answer_to_a_recalled_hit_stays_out_of_the_results():
    campaign = run(make_campaign(ONE_SPAN))
    turn = leases.accept_next(worker=new_worker(campaign))
    leases.end_lease(turn, Assignment.Status.EXPIRED)
    move_span(span=ErrorSpan.objects.get(), start=0, end=3)
    assert answer(turn, lambda _: "the bad ruling").status == "surplus"
    assert not run(campaign).entries.get().paraphrases.exists()
    assert on_offer() == [["She"]]
    assert_slots_add_up()


def test_an_edit_does_not_bring_back_spans_that_were_withdrawn():
    campaign = run(make_campaign(TWO_SPANS))
    withdraw_open_slots(project=campaign.project)
    move_span(span=run(campaign).entries.get().spans.first(), start=4, end=8)
    run(campaign)
    assert on_offer() == [["grim"]]


@pytest.mark.parametrize(
    ("form", "outcome"),
    [
        ({"words": " like  tea "}, (5, 13)),
        ({"words": "tea", "occurrence": 2}, (28, 31)),
        ({"words": "tea", "start": 20}, (19, 24)),  # grown to the whole of "steam"
        ({"words": "tea"}, "occurs 2 times"),
        ({"words": "tea", "occurrence": 3}, "occurs 2 times"),
        ({"words": "milk"}, "not in the sentence"),
        ({"words": ""}, "No words"),
        ({"drop": 999}, "no such span"),
    ],
)
def test_the_sentence_page_finds_the_words(admin_client, form, outcome):
    entry = run(make_campaign("😀 We like tea, and steam or tea.")).entries.get()
    url = reverse("admin:campaigns_entry_spans", args=[entry.pk])
    response = admin_client.post(url, form, follow=True)
    if isinstance(outcome, str):
        assertContains(response, outcome)
    else:
        assert entry.spans.values_list("start", "end").get() == outcome


def test_a_preview_shows_the_workers_form_and_reserves_nothing(admin_client, client):
    campaign = run(make_campaign(ONE_SPAN))
    url = reverse("admin:hits_hit_preview", args=[Item.objects.get().hit_id])
    assertContains(admin_client.get(campaign.entries.get().get_absolute_url()), url)
    preview = admin_client.get(url)
    assertNotContains(preview, 'method="post"')
    assert admin_client.post(url, {"1-text": "x"}).status_code == 405
    assert not Assignment.objects.exists()

    def items(response):
        form = response.text.partition('<form id="hit"')[2].partition(">")[2]
        return form.partition('<div class="actions">')[0]

    real = client.get(leases.accept_next(worker=new_worker(campaign)).link)
    assert "grim" in items(preview)
    assert items(preview) == items(real)


def test_every_kind_of_hit_has_a_preview(admin_client, finished):
    content = writing.content(source="Tea.", draft="Tee.") | screen.content(text="Tea.")
    content |= rating.content(a="Tea.", b="Tee.", shows_number=False)
    content |= assess.content(source="Tea.", text="Tea.", document=1, row=1)
    content |= edit.content(original="Tea.", draft="Tea.", spans=[])
    for kind in set(KINDS) - {"paraphrase", "verify"}:
        batch = finished.project.batches.create(
            kind=kind, language="de", source_language="en", reward=1, minutes=5
        )
        post_hit(batch=batch, contents=[content], slots=1)
    for hit in HIT.objects.all():
        preview = admin_client.get(reverse("admin:hits_hit_preview", args=[hit.pk]))
        assertContains(preview, 'id="item-1"')
