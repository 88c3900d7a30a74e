import pytest
import sacrebleu

from errpara.campaigns.reports.report import build_report
from errpara.campaigns.reports.tables import caveats
from errpara.studies.error_driven.supplied_translations import pending_texts, supply_translations
from errpara.studies.models import ErrorSpan
from errpara.studies.variants.delivered_files import delivered_lines
from errpara.studies.variants.delivery import overrule
from evaluation.errors import UserError
from tests import toy as toys
from tests.campaigns.opening import headline
from tests.toy import NO_SPAN, ONE_SPAN, file, foreign, make_campaign, run


def supply(campaign, texts):
    outputs = [foreign(text, toys.MISTAKES) for text in texts]
    count = supply_translations(campaign=campaign, texts=file(*texts), translations=file(*outputs))
    run(campaign)
    return count


def test_spans_come_from_a_supplied_translation_and_the_baseline_from_the_engine():
    text = "We like the green tea."
    supplied = foreign("We like the zork blat.")
    campaign = run(make_campaign(text, references=[[foreign(text)]], translation=[supplied]))
    assert ErrorSpan.objects.get().own_words == "the green tea"
    toys.paraphrase(campaign, {}, {}, {})
    report = build_report(campaign)
    assert report["all_sentences"]["baseline"]["ter"]["value"] == 0
    assert "came with translations" in caveats(report)[-1]


def test_the_headline_scores_what_is_delivered_against_what_was_supplied():
    right, supplied = foreign("She read the bad ruling."), foreign("She zork the zork blat.")
    campaign = run(make_campaign(ONE_SPAN, references=[[right]], translation=[supplied]))
    span = ErrorSpan.objects.last().own_words
    toys.paraphrase(campaign, *[{span: span.replace("grim verdict", "bad ruling")}] * 3)
    toys.verify(campaign, [], [], [])
    overrule(entry=campaign.entries.get(), text="She read the bad ruling.")

    report = build_report(campaign)
    before = sacrebleu.sentence_chrf(supplied, [right]).score
    assert report["against_supplied"]["supplied_chrf"] == pytest.approx(before)
    assert f"{before:.1f} for the translations that you supplied to 100.0" in headline(report)[2]
    assert headline(report)[2].startswith("Not known: too few sentences changed")


def test_a_supplied_translation_that_breaks_a_placeholder_is_replaced(monkeypatch):
    monkeypatch.setattr(toys, "WORD", r"\b[A-Za-z]+\b")
    campaign = run(make_campaign("We like {name}.", translation=["We-o like-o {nomo}."]))
    assert list(delivered_lines(campaign)) == ["We-o like-o {name}.\n"]


def test_a_whole_study_runs_on_a_system_reached_only_by_files(toy):
    references = [[foreign("She read the news."), foreign(NO_SPAN)]]
    campaign = run(
        make_campaign(ONE_SPAN, NO_SPAN, references=references, engine="file", back_engine="toy")
    )
    assert supply(campaign, [NO_SPAN]) == 1
    assert pending_texts(campaign) == [ONE_SPAN]
    assert supply(campaign, [ONE_SPAN, NO_SPAN]) == 1
    toys.paraphrase(campaign, {"the grim verdict": "the news"}, {}, {})
    toys.verify(campaign, [], [], [])

    assert pending_texts(campaign) == ["She read the news."]
    supply(campaign, ["She read the news."])
    assert campaign.state == "finished"
    assert build_report(campaign)["paraphrased_sentences"]["oracle"]["ter_change"]["value"] == -50
    assert all("-o" in text for text in toy.seen)


def test_files_given_the_wrong_way_round_are_refused():
    campaign = run(make_campaign(NO_SPAN, engine="file", back_engine="toy"))
    with pytest.raises(UserError, match="pending texts first"):
        supply_translations(campaign=campaign, texts=file("We-o"), translations=file(NO_SPAN))


@pytest.mark.parametrize("wrong", ["no " * 10, "Something else."])
def test_a_supplied_translation_can_be_corrected(wrong):
    references = [[foreign(NO_SPAN)]]
    campaign = run(
        make_campaign(NO_SPAN, references=references, engine="file", back_engine="toy", min_run=9)
    )
    supply_translations(campaign=campaign, texts=file(NO_SPAN), translations=file(wrong))
    assert run(campaign).state == "finished"
    assert (supply(campaign, [NO_SPAN]), campaign.entries.get().translation) == (
        1,
        foreign(NO_SPAN),
    )
    assert build_report(campaign)["all_sentences"]["baseline"]["ter"]["value"] == 0


def test_a_held_sentence_goes_on_when_its_correction_has_no_span():
    campaign = run(make_campaign(ONE_SPAN, NO_SPAN, engine="file", back_engine="toy"))
    wrong = file(foreign(ONE_SPAN, toys.MISTAKES), foreign(NO_SPAN))
    supply_translations(campaign=campaign, texts=file(ONE_SPAN, NO_SPAN), translations=wrong)
    # The other sentence lags, so the span waits for a fuller HIT.
    lagging = campaign.entries.filter(sentence__text=NO_SPAN)
    lagging.update(stage="mark")
    assert run(campaign).entries.get(sentence__text=ONE_SPAN).is_held

    right = file(foreign(ONE_SPAN))
    supply_translations(campaign=campaign, texts=file(ONE_SPAN), translations=right)
    lagging.update(stage="translate")
    assert run(campaign).state == "finished"
