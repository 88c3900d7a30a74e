"""People's work is bought once, and judged and delivered for each language apart."""

from decimal import Decimal

import pytest

from errpara.campaigns.added_sentences import extend_corpus
from errpara.campaigns.lifecycle import add_language, configure, start_campaign
from errpara.campaigns.progress import measure_progress
from errpara.campaigns.reports import tables
from errpara.campaigns.reports.report import build_report
from errpara.campaigns.simulation import SimulatedCrowd
from errpara.cli.foreground import drive
from errpara.corpus.reader import read_rows
from errpara.exports.tables import TABLES
from errpara.studies.error_driven.supplied_translations import pending_texts, supply_translations
from errpara.studies.models import EditRequest, Paraphrase
from errpara.studies.variants.delivery import overrule
from errpara.studies.variants.gain_rating import rate_gain
from evaluation.errors import UserError
from hits.models import Answer
from tests.polyglot import (
    POND,
    VERDICT,
    draft_languages,
    finish_languages,
    in_language,
    run_languages,
)
from tests.studies.error_driven.editing import delivered, mend, open_items, refuse
from tests.toy import NO_SPAN, TWO_SPANS, do_all, file, foreign, new_worker

pytestmark = pytest.mark.usefixtures("polyglot")

MENDED = {
    "de": [foreign(mend(VERDICT)), foreign(POND)],
    "fr": [foreign(VERDICT), foreign(mend(POND))],
    "cs": [foreign(mend(VERDICT)), foreign(mend(POND))],
}


def results(campaign):
    return {each.target_language: delivered(each) for each in campaign.languages()}


def states(campaign):
    return {each.target_language: each.state for each in campaign.languages()}


def bought(kind):
    return Answer.objects.filter(item__hit__batch__kind=kind, item__gold="").count()


def give_references(language, *references):
    for sentence, reference in zip(language.corpus.sentences.all(), references, strict=True):
        sentence.references = [reference]
        sentence.save()


@pytest.mark.parametrize("languages", ["de,fr,cs", "fr,cs,de"])
def test_a_rewrite_is_bought_once_and_delivered_only_where_it_gains(languages):
    campaign = finish_languages(draft_languages(VERDICT, POND, languages=languages))
    assert results(campaign) == MENDED
    assert set(states(campaign).values()) == {"finished"}
    assert (bought("edit"), bought("verify")) == (2, 2)


def test_a_twin_gets_the_rewrite_in_every_language():
    campaign = finish_languages(draft_languages(POND, NO_SPAN, POND))
    assert results(campaign)["fr"] == [foreign(mend(POND)), foreign(NO_SPAN), foreign(mend(POND))]
    assert bought("edit") == 1


@pytest.mark.parametrize("languages", ["de,fr", "fr,de"])
def test_a_rewrite_saves_a_sentence_that_one_language_cannot_translate(polyglot, languages):
    polyglot.mute = {("de", POND), ("de", NO_SPAN)}
    german = finish_languages(draft_languages(POND, NO_SPAN, languages=languages)).in_language("de")
    assert delivered(german) == [foreign(mend(POND)), ""]
    assert list(german.entries.order_by("pk").values_list("stage", "failure")) == [
        ("done", ""),
        ("failed", "Translation: returned nothing"),
    ]
    assert build_report(german.main)["state"] == "finished"


def test_a_refused_rewrite_is_delivered_in_no_language():
    campaign = finish_languages(draft_languages(POND), accept=refuse)
    assert results(campaign) == {each: [in_language(POND, each)] for each in ("de", "fr")}


def test_a_rewrite_that_gains_in_no_language_gets_no_vote():
    campaign = draft_languages(VERDICT, languages="de,cs")
    finish_languages(campaign, write=lambda text: text.replace("read", "saw"))
    assert list(Paraphrase.objects.rewrites().values_list("status", flat=True)) == ["no-gain"]
    assert (bought("verify"), campaign.state) == (0, "finished")


@pytest.mark.parametrize(("languages", "first"), [("de,fr,cs", "both"), ("de,es", "verdict")])
def test_sentences_are_ranked_by_their_worth_in_all_languages(languages, first):
    texts = {"verdict": "Read the grim verdict.", "both": TWO_SPANS}
    campaign = draft_languages(*texts.values(), languages=languages, spans_per_hit=1)
    run_languages(campaign)
    assert [each["original"] for each in open_items(campaign, "edit")] == [texts[first]]


def test_a_writer_sees_the_hints_of_a_language_that_needs_them_and_the_terms_of_all():
    campaign = draft_languages("Acme swam in the murky pond.")
    configure(campaign=campaign.in_language("fr"), settings={"glossary": "Acme,Acmé\n"})
    (item,) = open_items(run_languages(campaign), "edit")
    assert (item["stretch2"], item["term1"]) == ("the murky pond", "Acme")


def test_a_language_added_to_a_finished_campaign_costs_no_work():
    campaign = finish_languages(draft_languages(VERDICT, POND, languages="de"))
    work = Answer.objects.count(), EditRequest.objects.count()
    add_language(campaign=campaign, language="Czech")
    assert campaign.state == "running"
    assert states(run_languages(campaign)) == {"de": "finished", "cs": "finished"}
    assert results(campaign) == {
        "de": MENDED["de"],
        "cs": [foreign(mend(VERDICT)), in_language(POND, "cs")],
    }
    assert (Answer.objects.count(), EditRequest.objects.count()) == work
    assert not campaign.hits().filter(open_slots__gt=0).exists()


def test_an_added_language_buys_no_vote_on_what_the_others_turned_down():
    campaign = draft_languages(TWO_SPANS, languages="de")
    finish_languages(campaign, write=lambda text: text.replace("murky pond", "dark lake"))
    add_language(campaign=campaign, language="fr")
    assert run_languages(campaign).state == "finished"
    assert list(Paraphrase.objects.rewrites().values_list("status", flat=True)) == ["no-gain"]


@pytest.mark.parametrize("is_permanent", [True, False])
@pytest.mark.parametrize("languages", ["de,cs", "cs,de"])
def test_a_language_whose_engine_fails_holds_up_no_other(polyglot, languages, is_permanent):
    polyglot.down = {"de": is_permanent}
    campaign = finish_languages(draft_languages(VERDICT, POND, languages=languages))
    assert delivered(campaign.in_language("cs")) == MENDED["cs"]
    progress = measure_progress(campaign)
    assert {each.language: each.hindrance for each in progress.languages} == {
        "de": "stopped",
        "cs": "",
    }
    assert progress.next_action == "See to what holds up German."

    polyglot.down, work = {}, Answer.objects.count()
    start_campaign(campaign=campaign)
    assert results(finish_languages(campaign))["de"] == MENDED["de"]
    assert set(states(campaign).values()) == {"finished"}
    assert Answer.objects.count() == work


def test_the_others_get_their_drafts_while_the_first_engine_is_down(polyglot):
    polyglot.down = {"de": True}
    campaign = run_languages(draft_languages("i dont like tea", "We like tea."))
    assert [each.text for each in Paraphrase.objects.of(campaign)] == ["I don't like tea."]


def test_a_run_in_the_foreground_ends_the_others_and_then_names_the_problem(polyglot):
    polyglot.down = {"de": True}
    campaign = draft_languages(VERDICT, POND)
    with pytest.raises(UserError, match=r"For de: .*It is down"):
        drive(campaign, crowd=SimulatedCrowd(campaign).work)
    assert states(campaign) == {"de": "running", "fr": "finished"}


@pytest.mark.parametrize("languages", ["de,cs", "cs,de"])
def test_a_language_that_waits_for_files_holds_up_no_other(languages):
    campaign = draft_languages(
        VERDICT, POND, languages=languages, engine="de=file,cs=polyglot", back_engine="polyglot"
    )
    finish_languages(campaign)
    assert delivered(campaign.in_language("cs")) == MENDED["cs"]
    while texts := pending_texts(german := campaign.in_language("de")):
        made = [in_language(text, "de") for text in texts]
        supply_translations(campaign=german, texts=file(*texts), translations=file(*made))
        run_languages(campaign)
    assert results(campaign)["de"] == MENDED["de"]
    assert (campaign.state, bought("edit")) == ("finished", 2)


def test_sentences_that_are_added_later_reach_every_language():
    campaign = finish_languages(draft_languages(VERDICT))
    extend_corpus(corpus=campaign.corpus, sentences=read_rows([{"id": "2", "text": POND}]))
    campaign.refresh_from_db()
    assert results(finish_languages(campaign)) == {each: MENDED[each] for each in ("de", "fr")}


def test_the_memory_has_a_rewrite_that_only_a_further_language_delivers():
    finish_languages(draft_languages(POND))
    other = finish_languages(draft_languages(POND, languages="fr", name="other"))
    assert (delivered(other), EditRequest.objects.count()) == ([foreign(mend(POND))], 1)


def test_paraphrases_of_spans_serve_every_language_too():
    campaign = draft_languages(VERDICT, POND, languages="de,cs", preset="error-driven")
    run_languages(campaign)
    for reply in (lambda content: "the bad ruling", lambda content: True):
        for _ in range(3):
            do_all(new_worker(campaign), reply)
        run_languages(campaign)
    assert [lines[0] for lines in results(campaign).values()] == [foreign(mend(VERDICT))] * 2
    assert (campaign.state, bought("paraphrase")) == ("finished", 3)


def test_a_machine_alone_improves_each_language():
    memory = f'{{"text": "{POND}", "rewrite": "{mend(POND)}"}}\n'
    campaign = run_languages(draft_languages(POND, preset="improve", memory=memory))
    assert results(campaign) == {"de": [foreign(POND)], "fr": [foreign(mend(POND))]}
    assert campaign.state == "finished"


def test_the_report_opens_with_a_row_for_each_language():
    texts = [f"Judge {number} read the grim verdict." for number in range(8)]
    campaign = draft_languages(*texts, languages="de,fr,cs", edit_percent=100, spans_per_hit=8)
    for language in ("de", "fr"):
        give_references(campaign.in_language(language), *map(foreign, map(mend, texts)))
    report = build_report(finish_languages(campaign))
    german, french, czech = report["languages"]
    assert [row["changed"] for row in report["languages"]] == [8, 0, 8]
    assert german["gain"] == report["all_sentences"]["delivered"]["chrf_change"]
    assert german["gain"]["low"] > 0
    assert german["p_value"] == 2 / 2**8
    assert (french["gain"]["value"], french["p_value"]) == (0, 1)
    assert (czech["gain"], czech["p_value"]) == (None, None)
    paid = sum(Decimal(row["cost_per_word"]) * row["words"] for row in report["languages"])
    assert paid == pytest.approx(Decimal(report["work"]["cost"]), abs=Decimal("0.001"))
    assert paid > 0
    (table,) = tables.language_tables(report)
    assert [label for label, _ in table.rows] == ["German (de)", "French (fr)", "Czech (cs)"]
    changed, (own, *others) = list(tables.opening(report).values())[:2]
    assert changed == ["8 of 8 translations into German changed, by rewording the source."]
    assert own.startswith("Yes, by references.")
    assert others == ["French: 0 of 8 changed.", "Czech: 8 of 8 changed. Not measured."]


def test_an_overruled_language_alone_changes_and_the_kept_report_follows():
    campaign = finish_languages(draft_languages(VERDICT, languages="de,cs"))
    build_report(campaign, reuse=True)
    overrule(entry=campaign.in_language("cs").entries.get(), text=VERDICT)
    assert [row["changed"] for row in build_report(campaign, reuse=True)["languages"]] == [1, 0]


def test_what_simulated_workers_wrote_is_marked_in_every_language():
    campaign = draft_languages(POND)
    answers = {
        "edit": lambda item, dice: {"text": mend(POND)},
        "verify": lambda item, dice: {"vote": item.gold or "yes"},
    }
    drive(campaign, crowd=SimulatedCrowd(campaign, answers).work)
    french, table = campaign.in_language("fr"), TABLES["improvements"]
    (row,) = table.serializer(table.rows(french), many=True).data
    assert (row["simulated"], build_report(french)["simulated"]) == (True, True)


def test_a_writer_does_not_rate_their_own_gain_in_another_language():
    campaign = finish_languages(draft_languages(POND))
    gain = rate_gain(campaign=campaign.in_language("fr"))
    (author,) = gain.project.workers.filter(authorships__isnull=False)
    assert (gain.target_language, gain.project.lead_id) == ("fr", campaign.project_id)
    assert author.carried_from in Paraphrase.objects.rewrites().get().authors
