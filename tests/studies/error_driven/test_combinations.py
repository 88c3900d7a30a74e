"""Machines, the memory and readers, combined with files, colleagues and changes of mind."""

from errpara.campaigns.models import Campaign
from errpara.campaigns.settings_file import read_settings
from errpara.studies.error_driven.supplied_translations import pending_texts, supply_translations
from errpara.studies.models import Judgment, Paraphrase, Selection
from errpara.studies.variants.delivery import final_selections
from errpara.studies.variants.paraphrase_memory import recall_rewrites
from hits.access import grant
from hits.models import HIT
from hits.offers import withdraw_open_slots
from tests.studies.error_driven.test_detectors import WordForWord
from tests.studies.error_driven.test_machines import AGAIN, Thesaurus
from tests.studies.error_driven.test_readers import change, reader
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


def supply(campaign, texts=None, tail=""):
    texts = texts or pending_texts(campaign)
    made = [foreign(text, MISTAKES) + tail for text in texts]
    supply_translations(campaign=campaign, texts=file(*texts), translations=file(*made))
    return run(campaign)


def test_naming_a_co_owner_does_not_lend_their_private_campaigns(finished, django_user_model):
    ann, bob = (django_user_model.objects.create_user(name) for name in ("ann", "bob"))
    grant(project=finished.project, user=bob, role="owner")
    mine = make_campaign(AGAIN, name="anns", paraphrasers="memory")
    grant(project=mine.project, user=ann, role="owner")
    grant(project=mine.project, user=bob, role="owner")
    mine = run(Campaign.objects.get(pk=mine.pk))
    assert (list(Paraphrase.objects.of(mine).values_list("text")), list(recall_rewrites(mine))) == (
        [],
        [],
    )


def test_a_corrected_file_keeps_paid_verification(monkeypatch):
    monkeypatch.setattr(
        "errpara.studies.error_driven.components.make_paraphraser", lambda *_, **__: Thesaurus()
    )
    settings = {"paraphrasers": "pivot:fr:toy", "paraphrase_workers": 0, "back_engine": "toy"}
    campaign = supply(run(make_campaign(ONE_SPAN, engine="file", **settings)))
    verify(campaign, [], [], [])
    assert supply(campaign).state == "finished"
    supply(campaign, [ONE_SPAN], tail="!")
    assert (Judgment.objects.count(), HIT.objects.filter(batch__kind="verify").count()) == (3, 1)


def test_stop_waiting_leaves_the_choice_to_the_judge(finished):
    campaign = change(finished, choose_workers=2)
    withdraw_open_slots(project=campaign.project)
    assert run(campaign).state == "finished"
    assert [each.why for each in final_selections(campaign).filter(by="people")] == []


def test_no_choosers_means_no_waiting_for_them(finished):
    change(finished, choose_workers=2)
    assert change(finished, choose_workers=0).state == "finished"


def test_a_choice_is_not_turned_into_one_for_the_original(finished):
    campaign = change(finished, choose_workers=1)
    reader(campaign, lambda options: next(i for i, o in enumerate(options) if "dark" in o))
    assert not Selection.objects.get(by="people").variant.is_original
    change(campaign, max_variants=1)
    whys = [each.why for each in Selection.objects.filter(by="people")]
    assert not any(why.startswith("0 of") for why in whys), whys


def test_a_corrected_translation_is_marked_afresh(monkeypatch):
    for module in ("components", "steps.marks"):
        monkeypatch.setattr(f"errpara.studies.error_driven.{module}.load_aligner", WordForWord)
    campaign = supply(run(make_campaign(ONE_SPAN, engine="file", detector="marking")))
    supply(campaign, [ONE_SPAN], tail="!")
    entry = campaign.entries.get()
    assert entry.mark_request.item.content["text"] == entry.translation


def test_the_memory_holds_nothing_that_every_judge_refused():
    references = [[foreign("She read the happy song.")]]
    campaign = run(make_campaign(ONE_SPAN, references=references, votes_needed=0))
    paraphrase(
        campaign, *({"the grim verdict": new} for new in ("the bad ruling", "the happy song", ""))
    )
    verify(campaign, *[["the happy song"]] * 3)
    assert "happy" not in str(list(recall_rewrites(make_campaign(AGAIN, name="later"))))


def test_an_empty_list_names_no_paraphraser():
    assert read_settings(file("paraphrasers = []"), open_beside=None) == {"paraphrasers": ""}


def test_one_span_that_breaks_a_paraphraser_does_not_stop_the_rest(monkeypatch):
    class Fussy(Thesaurus):
        def paraphrase(self, places):
            if any("pond" in text for text, _ in places):
                raise ValueError("no")
            return super().paraphrase(places)

    monkeypatch.setattr(
        "errpara.studies.error_driven.components.make_paraphraser", lambda *_, **__: Fussy()
    )
    run(make_campaign(ONE_SPAN, TWO_SPANS, paraphrasers="pivot:fr"))
    assert HIT.objects.exists()
