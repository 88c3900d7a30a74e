"""Texts go to the right sentences, and what was found stays found."""

import random

import pytest

from errpara.campaigns.registry import study_of
from errpara.campaigns.reports.report import build_report
from errpara.campaigns.states import reopen_for_news
from errpara.formats.row_export import csv_lines
from errpara.studies.models import Showing
from errpara.studies.whispers.imported_methods import import_method, remove_method, rename_method
from errpara.studies.whispers.models import Output
from evaluation.errors import UserError
from hits.models import Worker
from hits.quality import review
from tests.crowd import publish, send_file, take_answers
from tests.studies.whispers.study import sentences, simulate, whispers
from tests.toy import file, run


def imported(campaign, *lines):
    import_method(campaign=campaign, name="Ours", file=file(*lines))
    outputs = Output.objects.filter(step__path="import:Ours")
    return dict(outputs.values_list("entry__sentence__text", "text"))


def test_ids_that_are_no_line_numbers_do_not_move_the_texts():
    campaign = whispers(texts=["A.", "B.", "C."], methods="none")
    for sentence in campaign.corpus.sentences.order_by("-pk"):
        sentence.key = str(int(sentence.key) + 1)
        sentence.save()
    assert imported(campaign, "a", "b", "c", "") == {"A.": "a", "B.": "b", "C.": "c"}


@pytest.mark.parametrize("lines", [("a", "", "b"), ("a", "b"), ("a", "b", ""), ("a", "", "b", "")])
def test_a_file_may_keep_or_drop_the_corpuss_blank_lines(lines):
    campaign = whispers(texts=["A.", "", "B."], methods="none")
    assert imported(campaign, *lines) == {"A.": "a", "B.": "b"}


def test_translations_are_not_taken_for_paraphrases():
    spanish = [
        "Los gatos no querían salir del jardín.",
        "Los perros se quedaron hasta el invierno.",
    ]
    with pytest.raises(UserError, match="does not read as English"):
        imported(whispers(methods="none"), *spanish)


def test_a_repeated_sentence_is_written_once():
    assert whispers(texts=sentences(1) * 3, methods="Non-Expert").hits().get().items.count() == 1


def test_excluding_a_writer_keeps_the_other_methods_results():
    def results():
        report = build_report(campaign)
        ranked = {each["system"] for each in report["ratings"]["rankings"][0]["systems"]}
        return {each["name"]: each["paraphrases"] for each in report["methods"]}, ranked

    campaign = simulate(whispers(4, methods="Non-Expert, NMT", scales="adequacy"))
    assert results() == ({"Non-Expert": 4, "NMT French": 4}, {"Non-Expert", "NMT French"})
    writer = Output.objects.exclude(answer=None).first().answer.assignment.worker
    review.set_standing(workers=[writer], standing=Worker.Standing.EXCLUDED)
    reopen_for_news()
    run(campaign)
    assert results() == ({"Non-Expert": 0, "NMT French": 4}, {"NMT French"})


def test_a_file_shows_each_source_once_and_still_checks_its_raters():
    texts = [f"{text[:-1]} number {n}." for n, text in enumerate(sentences(88))]
    campaign = whispers(texts=texts, methods="NMT", scales="adequacy")
    publish(campaign.project, "files")
    showings = Showing.objects.values_list("item__position", "is_control")
    is_control, dice = dict(showings), random.Random(1)
    for name in ("careful", "careless"):
        sheet = send_file(campaign.project, worker=name)
        assert sum(is_control[row["Input.item"]] for row in sheet.rows) == 12
        assert len(sheet.rows) == 88
        shown = Showing.objects.filter(item__position__in=[r["Input.item"] for r in sheet.rows])
        assert len(set(shown.values_list("rated_text__source", flat=True))) == 88
        for row in sheet.rows:
            careful = dice.randint(0, 40) + 50 * (not is_control[row["Input.item"]])
            row["Answer.score"] = careful if name == "careful" else 50
        assert take_answers(project=campaign.project, text="".join(csv_lines(*sheet))).stored == 1
    assert [rater.check for rater in study_of(run(campaign)).raters()] == ["passed", "failed"]


def test_an_imported_method_keeps_its_ratings_under_a_new_name_and_can_be_removed():
    campaign = whispers(texts=sentences(6), methods="none", scales="adequacy")
    imported(campaign, *(f"So {text}" for text in sentences(6)))
    campaign.refresh_from_db()
    simulate(run(campaign))

    def ranked():
        rankings = build_report(run(campaign))["ratings"]["rankings"]
        return [(each["system"], each["mean"]) for r in rankings for each in r["systems"]]

    ((_, mean),) = ranked()
    rename_method(campaign=campaign, name="Ours", new_name="Theirs")
    assert ranked() == [("Theirs", mean)]
    remove_method(campaign=campaign, name="Theirs")
    assert ranked() == []
    assert (campaign.state, build_report(campaign)["methods"]) == ("finished", [])
