"""One delivered result, the same wherever it shows."""

import json
from io import StringIO

import pytest
from django.core.management import call_command
from pytest_django.asserts import assertContains

from errpara.campaigns.added_sentences import extend_corpus
from errpara.campaigns.configuration import value_of
from errpara.campaigns.reports.report import build_report
from errpara.corpus.reader import read_sentences
from errpara.improving.judge import Trust
from errpara.studies.error_driven.edits import accepted_paraphrases, edits_of
from errpara.studies.error_driven.supplied_translations import pending_texts, supply_translations
from errpara.studies.models import RatedText, Selection
from errpara.studies.variants.delivered_files import delivered_lines
from errpara.studies.variants.delivery import delivery_notices, overrule
from evaluation.errors import UserError
from hits.kinds import KINDS
from hits.models import HIT, Item
from tests.admin.test_campaigns import page
from tests.campaigns.opening import headline
from tests.exports.test_exports import text_of
from tests.studies.error_driven.test_machines import rows
from tests.studies.error_driven.test_readers import change, reader
from tests.toy import (
    MISTAKES,
    NO_SPAN,
    ONE_SPAN,
    TWO_SPANS,
    do_all,
    file,
    foreign,
    make_campaign,
    new_worker,
    paraphrase,
    run,
    verify,
)

LINES = ["", ONE_SPAN, "", "", NO_SPAN, ""]
BETTER, OTHER = "She read the bad ruling.", "She read the sad verdict."
STUDY = "/api/v1/campaigns/study"


@pytest.fixture
def campaign():
    """With no references."""
    campaign = run(make_campaign(*LINES))
    answers = ("the bad ruling", "the sad verdict", {"why": "name"})
    paraphrase(campaign, *({"the grim verdict": each} for each in answers))
    verify(campaign, [], [], [])
    return campaign


def command(line, *more):
    call_command(*line.split(), *more, stdout=(out := StringIO()), stderr=StringIO())
    return out.getvalue()


def lines_with(text):
    return foreign(f"\n{text}\n\n\n{NO_SPAN}\n\n", MISTAKES)


def assert_delivers(campaign, text):
    translation = foreign(text, MISTAKES)
    assert "".join(delivered_lines(campaign)) == lines_with(text)
    assert text_of("best.target.txt", campaign).splitlines() == [translation, foreign(NO_SPAN)]
    assert [row["rewrite"] for row in rows(campaign, "memory")] == [text]
    assert {row["sentence"]: row["chosen"] for row in rows(campaign, "improvements")}["2"] == text
    assert build_report(campaign, reuse=True)["delivery"]["changed"] == (text != ONE_SPAN)
    if value_of(campaign, "scales"):
        rated = [each.text for each in RatedText.objects.all() if "Best variant" in each.systems]
        assert rated == [translation] * (text != ONE_SPAN)


def test_the_command_and_the_api_give_a_line_for_each_input_line(campaign, admin_client, tmp_path):
    assert command("campaign deliver study") == lines_with(BETTER)
    command(f"campaign deliver study --out {tmp_path}/out.txt")
    assert (tmp_path / "out.txt").read_text() == lines_with(BETTER)
    reply = admin_client.get(f"{STUDY}/delivery/")
    assert (reply.getvalue().decode(), reply.get("Delivery-Notice")) == (lines_with(BETTER), None)


def test_readers_overrule_the_judge_and_a_researcher_overrules_them(campaign):
    change(campaign, scales="translation-adequacy")
    assert_delivers(campaign, BETTER)
    change(campaign, choose_workers=1)
    reader(campaign, lambda options: options.index(foreign(OTHER, MISTAKES)))
    assert_delivers(campaign, OTHER)
    command("campaign overrule study 2 --original")
    assert_delivers(run(campaign), ONE_SPAN)
    command("campaign overrule study 2 --undo")
    assert_delivers(run(campaign), OTHER)


def test_nothing_is_rated_until_the_readers_have_chosen(campaign):
    change(campaign, scales="translation-adequacy", choose_workers=1)
    assert not RatedText.objects.exists()


def test_a_researchers_choice_outlasts_new_variants(campaign, admin_client):
    body = {"sentence": "2", "chosen": OTHER}
    reply = admin_client.post(f"{STUDY}/overrule/", body, content_type="application/json")
    assert (reply.json()["by"], reply.json()["chosen"]) == ("researcher", OTHER)
    assert_delivers(campaign, OTHER)
    assert_delivers(change(campaign, max_variants=1, seed=2), OTHER)
    with pytest.raises(UserError, match="no translated variant"):
        overrule(entry=campaign.entries.earliest("pk"), text="Anything else.")


def test_the_page_shows_a_diff_with_its_reason_and_takes_an_overruling(campaign, admin_client):
    shown = admin_client.get(improvements := page(campaign, "improvements"))
    assertContains(shown, "the <del>grim verdict</del><ins>bad ruling</ins>.")
    assertContains(shown, "accepted by 3 of 3 verifiers")
    assertContains(shown, f"{STUDY}/delivery/")
    entry = campaign.entries.earliest("pk")
    for back, expected in (
        (improvements, improvements),
        ("//elsewhere.example", entry.get_absolute_url()),
    ):
        form = {"chosen": ONE_SPAN, "next": back}
        assert (
            admin_client.post(f"/admin/campaigns/entry/{entry.pk}/overrule/", form).url == expected
        )
    assert_delivers(campaign, ONE_SPAN)


def test_one_bad_paraphrase_does_not_spoil_the_2010_studys_delivery():
    campaign = run(make_campaign(TWO_SPANS, references=[["x"]]))
    paraphrase(campaign, *[{"The grim verdict": "The bad ruling", "the murky pond": "no pond"}] * 3)
    verify(campaign, [], [], [])
    assert text_of("best.source.txt", campaign) == "The bad ruling stunned the murky pond.\n"
    assert build_report(campaign)["funnel"]["variants"] == len(rows(campaign, "variants")) - 1 == 1


@pytest.mark.parametrize(
    ("needed", "refusals", "trust"),
    [(1, 2, Trust.UNKNOWN), (0, 3, Trust.UNKNOWN), (1, 1, Trust.VOUCHED_FOR)],
)
def test_whatever_the_votes_accept_is_tried_and_trusted_as_they_say(needed, refusals, trust):
    campaign = run(make_campaign(ONE_SPAN, votes_needed=needed))
    paraphrase(campaign, *[{"the grim verdict": "the bad ruling"}] * 3)
    verify(campaign, *[["the bad ruling"]] * refusals, *[[]] * (3 - refusals))
    assert text_of("best.source.txt", campaign) == f"{BETTER}\n"
    entry = (
        campaign.entries.select_related("twin_of", "source")
        .prefetch_related(*accepted_paraphrases())
        .get()
    )
    assert [edit.trust for edit in edits_of(entry)] == [trust]


def test_a_sentence_whose_paraphrases_were_refused_does_not_say_that_it_had_none():
    campaign = run(make_campaign(ONE_SPAN, NO_SPAN))
    paraphrase(campaign, *[{"the grim verdict": "the bad ruling"}] * 3)
    verify(campaign, *[["the bad ruling"]] * 3)
    assert [each.why for each in Selection.objects.order_by("entry")] == [
        "Kept, since none of its rewrites has been accepted.",
        "Kept, since there is no rewrite to try.",
    ]


def test_a_widened_paraphrase_is_verified_and_delivered_whole():
    campaign = run(make_campaign(ONE_SPAN))
    wider = {"text": "saw the ruling", "replaces": "read the grim verdict"}
    paraphrase(campaign, {"the grim verdict": wider}, {}, {})
    assert HIT.objects.get(batch__kind="verify").items.get().content["before"] == "She "
    verify(campaign, [], [], [])
    assert text_of("best.source.txt", campaign) == "She saw the ruling.\n"
    assert build_report(campaign)["funnel"]["paraphrases_widened"] == 1
    assert [row["text"] for row in rows(campaign, "variants")] == [ONE_SPAN]  # the 2010 study's


def test_a_paraphrases_no_break_space_is_delivered():
    campaign = run(make_campaign(ONE_SPAN))
    paraphrase(campaign, {"the grim verdict": "the bad\xa0ruling"}, {}, {})
    verify(campaign, [], [], [])
    assert text_of("best.source.txt", campaign) == "She read the bad\xa0ruling.\n"
    assert list(delivered_lines(campaign)) == [foreign("She read the bad\xa0ruling.") + "\n"]


def test_an_unchanged_sentence_keeps_the_translation_that_it_came_with():
    own = "We-o like-o tea-o!"
    campaign = run(make_campaign(NO_SPAN, translation=[own]))
    assert list(delivered_lines(campaign)) == [text_of("best.target.txt", campaign)] == [f"{own}\n"]
    assert [row["translation"] for row in rows(campaign, "improvements")] == [own]


def test_a_failed_back_translation_costs_no_line(toy, monkeypatch):
    monkeypatch.setattr(
        toy, "translate", lambda texts, source, _: [foreign(t) * (source == "en") for t in texts]
    )
    campaign = run(make_campaign(NO_SPAN))
    assert campaign.entries.get().failure.startswith("Back-translation")
    assert list(delivered_lines(campaign)) == [f"{foreign(NO_SPAN)}\n"]


def test_the_judge_asks_a_file_for_the_combination_that_it_wants():
    text = "The grim verdict stunned the murky pond in the grim pond."
    campaign = make_campaign(text, engine="file", back_engine="toy", max_variants=1)

    def supply():
        while texts := pending_texts(run(campaign)):
            made = [foreign(each, MISTAKES) for each in texts]
            supply_translations(campaign=campaign, texts=file(*texts), translations=file(*made))

    supply()
    book = {
        "The grim verdict": "The bad ruling",
        "the murky pond": "no pond",
        "the grim pond": "the sad town",
    }
    paraphrase(campaign, *[book] * 3)
    verify(campaign, [], [], [])
    supply()
    best = "The bad ruling stunned the murky pond in the sad town.\n"
    assert (campaign.state, text_of("best.source.txt", campaign)) == ("finished", best)


def test_a_campaign_that_finished_with_nothing_chosen_is_judged_when_run(campaign):
    Selection.objects.all().delete()
    assert "campaign run study" in delivery_notices(campaign)[0]
    command("campaign run study")
    assert_delivers(run(campaign), BETTER)
    assert delivery_notices(campaign) == []


def test_lines_that_are_not_final_are_announced(toy, monkeypatch):
    translate = toy.translate
    monkeypatch.setattr(
        toy,
        "translate",
        lambda texts, *pair: ["" if t == "Boom." else translate([t], *pair)[0] for t in texts],
    )
    campaign = make_campaign("Boom.", ONE_SPAN)
    with pytest.raises(UserError, match="translated nothing yet"):
        command("campaign deliver study")
    assert list(delivered_lines(run(campaign))) == ["\n", f"{foreign(ONE_SPAN, MISTAKES)}\n"]
    failed, waiting = delivery_notices(campaign)
    assert "failed: 1." in failed
    assert "under way: 1." in waiting


def test_with_no_references_the_report_says_what_changed_and_how_to_measure_it(campaign):
    report = build_report(campaign)
    changed, verdict, rating, references = headline(report)
    assert changed == "1 of 2 translations changed, by rewording the source."
    assert verdict == "Not measured: there are no references, and no ratings."
    assert "campaign rate-gain study" in rating
    assert "corpus add" in references
    assert report["funnel"]["unable_name"] == 1


def test_peoples_ratings_reach_the_headline(campaign):
    change(campaign, scales="translation-adequacy", controls_per_task=0, ratings_per_task=1)
    rater = new_worker(campaign, languages="en eo")
    do_all(rater, lambda content: {"score": "20" if "zork" in content["b"] else "90"})
    assert "at 20.0 of 100 before and 90.0 after" in headline(build_report(run(campaign)))[1]


def add_references(campaign, *columns):
    references = [file("", first, "", "", second, "") for first, second in columns]
    sentences = read_sentences(source=file(*LINES), references=references)
    extend_corpus(corpus=campaign.corpus, sentences=sentences)
    return json.loads(json.dumps(build_report(run(campaign), reuse=True)))["all_sentences"]


def test_references_come_later_and_score_what_was_delivered(campaign, toy):
    first, seen = (foreign(OTHER), foreign(NO_SPAN)), len(toy.seen)
    scores = add_references(campaign, first)
    assert scores["delivered"]["ter"]["value"] == 20 > scores["oracle"]["ter"]["value"]
    assert add_references(campaign, first, (foreign(BETTER), ""))["delivered"]["ter"]["value"] == 0
    assert (campaign.state, len(toy.seen)) == ("finished", seen)
    assert_delivers(campaign, BETTER)
    with pytest.raises(UserError, match="with other references"):
        add_references(campaign, ("Else.", ""))


def test_references_are_refused_where_campaigns_disagree_on_their_language(campaign):
    type(campaign).objects.update(settings=campaign.settings | {"target_language": "fr"})
    with pytest.raises(UserError, match="used for eo and fr"):
        add_references(campaign, ("a", "b"))


@pytest.mark.parametrize("given", [["", NO_SPAN + "!"], [*LINES, "", NO_SPAN + "!"]])
def test_blank_lines_are_kept_when_a_corpus_grows(campaign, given):
    extend_corpus(corpus=campaign.corpus, sentences=read_sentences(source=file(*given)))
    assert "".join(delivered_lines(run(campaign))) == lines_with(BETTER) + foreign(
        f"\n{NO_SPAN}!\n"
    )


def test_those_who_rate_a_change_on_a_slider_see_the_text_around_it(campaign):
    change(campaign, scales="translation-adequacy")
    items = Item.objects.filter(hit__batch__kind="translation-adequacy")
    assert {each.content["context_after"] for each in items} == {NO_SPAN}
    columns = KINDS["translation-adequacy"].columns(items[0].content)
    assert columns["context_after"] == NO_SPAN
