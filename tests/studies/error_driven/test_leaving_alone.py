"""Translations that the corpus came with, and an owner who tries a rewrite alone."""

import io

import pytest
from django.urls import reverse
from pytest_django.asserts import assertContains

from errpara.campaigns.configuration import draft_campaign
from errpara.campaigns.lifecycle import create_campaign
from errpara.campaigns.progress import measure_progress
from errpara.campaigns.registry import study_of
from errpara.campaigns.reports.report import build_report
from errpara.corpus.reader import Upload, read_corpus
from errpara.corpus.storage import import_corpus
from errpara.studies.error_driven.supplied_translations import pending_texts, supply_translations
from hits.models import Answer
from tests.campaigns.opening import headline
from tests.studies.error_driven.editing import default_campaign, delivered, mend, open_items, work
from tests.toy import (
    MISTAKES,
    ONE_SPAN,
    TWO_SPANS,
    file,
    foreign,
    make_campaign,
    paraphrase,
    run,
    verify,
)

GARBLED = foreign(ONE_SPAN, MISTAKES)
ANOTHERS = foreign("She read that grim verdict.", MISTAKES)


def on_file(name, text, **settings):
    pair = {"source_language": "en", "target_language": "eo"}
    reading = read_corpus(source=Upload(name, io.BytesIO(text.encode())), **pair)
    corpus = import_corpus(name="app", sentences=reading.sentences, reading=reading, **pair)
    given = {"engine": "toy", "parser": "toy", "detector": "rule"} | settings
    return run(create_campaign(campaign=draft_campaign(name="app", corpus=corpus, **given)))


def catalogue(*pairs):
    return "".join(f'msgid "{text}"\nmsgstr "{target}"\n\n' for text, target in pairs)


HALF_DONE = {
    "app.po": catalogue((ONE_SPAN, "Tradukita."), (TWO_SPANS, "")),
    "app.csv": f"source,target\n{ONE_SPAN},Tradukita.\n{TWO_SPANS},\n",
}


@pytest.mark.parametrize("name", HALF_DONE)
def test_nothing_is_bought_for_what_a_person_has_translated(name):
    campaign = on_file(name, HALF_DONE[name])
    assert [each["draft"] for each in open_items(campaign, "edit")] == [TWO_SPANS]
    assert "has translated (1) stay as they are" in " ".join(study_of(campaign).guide.promise())


def test_no_score_is_claimed_from_the_texts_that_were_left_alone():
    campaign = on_file("app.po", HALF_DONE["app.po"])
    assert "but no score" in " ".join(study_of(campaign).guide.promise())
    work(campaign)
    work(campaign)
    said = " ".join(headline(build_report(campaign)))
    assert "no references for what changed" in said
    assert "chrF" not in said


def test_a_catalogue_with_no_gap_costs_nothing():
    campaign = on_file("app.po", catalogue((ONE_SPAN, "Tradukita.")))
    assert (campaign.state, campaign.hits().count()) == ("finished", 0)
    assert study_of(campaign).guide.estimate().rewards == 0


def test_a_researcher_can_ask_to_score_against_people_s_translations():
    campaign = on_file("app.po", HALF_DONE["app.po"], scores_translated=True)
    assert len(open_items(campaign, "edit")) == 2


def test_a_supplied_translation_that_the_engine_reproduces_is_the_engine_s_to_improve():
    campaign = default_campaign(ONE_SPAN, translation=[GARBLED])
    work(campaign)
    work(campaign)
    assert delivered(campaign) == [foreign(mend(ONE_SPAN))]


def test_another_system_is_asked_for_the_new_translation_before_any_vote():
    campaign = default_campaign(ONE_SPAN, ONE_SPAN, translation=[ANOTHERS] * 2)
    work(campaign)
    assert (pending_texts(campaign), open_items(campaign, "verify")) == ([mend(ONE_SPAN)], [])
    assert measure_progress(campaign).next_page == "supply"
    own = foreign("She read that bad ruling.")
    supply_translations(campaign=campaign, texts=file(mend(ONE_SPAN)), translations=file(own))
    work(run(campaign))
    assert (campaign.state, delivered(campaign)) == ("finished", [own, own])


def test_whoever_cannot_run_that_system_keeps_its_translations_and_pays_no_more(admin_client):
    campaign = default_campaign(ONE_SPAN, TWO_SPANS, translation=[ANOTHERS, "Io."], spans_per_hit=1)
    work(campaign)
    page = reverse("admin:campaigns_campaign_supply", args=[campaign.pk])
    assertContains(admin_client.get(page), "Keep the supplied translations")
    admin_client.post(page, {"keep": ""})
    assert (run(campaign).state, delivered(campaign)) == ("finished", [ANOTHERS, "Io."])
    assert Answer.objects.count() == 1


def test_the_2010_study_never_swaps_another_system_s_translation_for_the_engine_s():
    campaign = run(make_campaign(ONE_SPAN, translation=[ANOTHERS]))
    paraphrase(campaign, *[{"the grim verdict": "the bad ruling"}] * 3)
    verify(campaign, [], [], [])
    assert (campaign.state, delivered(campaign)) == ("finished", [ANOTHERS])
    assert "another system" in campaign.entries.get().selections.get().why


@pytest.mark.parametrize("preset", ["targeted", "improve"])
def test_an_owner_types_a_rewrite_sees_its_translation_and_keeps_it(admin_client, preset):
    campaign = default_campaign(ONE_SPAN, ONE_SPAN, preset=preset)
    entry, better = campaign.entries.order_by("pk").first(), foreign(mend(ONE_SPAN))
    typed = {"text": f" {mend(ONE_SPAN)}\r\n"}
    page = admin_client.post(
        reverse("admin:campaigns_entry_try", args=[entry.pk]), typed, follow=True
    )
    assertContains(page, 'data-live="running"')
    run(campaign)
    assertContains(admin_client.get(entry.get_absolute_url()), better)
    assert delivered(campaign) == [GARBLED, GARBLED]
    chosen = {"chosen": mend(ONE_SPAN)}
    admin_client.post(reverse("admin:campaigns_entry_overrule", args=[entry.pk]), chosen)
    study_of(campaign).redo(campaign.entries.all())
    assert delivered(run(campaign)) == [better, better]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("", "whole sentence"),
        ("Hi there", "{name}"),
        ("Hi {name}", "already"),
        ("x" * 9999, "up to"),
    ],
)
def test_a_rewrite_that_cannot_be_used_is_refused_with_its_cause(admin_client, text, fault):
    entry = default_campaign("Hi {name}").entries.get()
    url = reverse("admin:campaigns_entry_try", args=[entry.pk])
    (message,) = admin_client.post(url, {"text": text}, follow=True).context["messages"]
    assert (fault in str(message), entry.variants.count()) == (True, 1)
