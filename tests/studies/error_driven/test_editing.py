"""The default campaign buys an answer only while it can change what is delivered."""

import csv
import io
from itertools import cycle

import pytest

from errpara.campaigns import channels
from errpara.campaigns.lifecycle import configure
from errpara.campaigns.progress import measure_progress
from errpara.campaigns.registry import study_of
from errpara.campaigns.reports.report import build_report
from errpara.exports.archives import import_bundle
from errpara.exports.bundle_writer import write_bundle
from errpara.exports.tables import TABLES
from errpara.formats.row_export import spreadsheet_lines
from errpara.studies.error_driven.span_edits import add_span, drop_span
from errpara.studies.models import Paraphrase
from errpara.studies.variants.paraphrase_memory import recall_paraphrases
from evaluation.errors import UserError
from hits.listings import publication
from hits.models import Answer, Worker
from hits.offers import invite_workers
from hits.quality.review import set_standing
from tests.crowd import send_file, take_answers
from tests.studies.error_driven.editing import (
    colleague,
    default_campaign,
    delivered,
    fine,
    finish,
    mend,
    new_sentence,
    open_items,
    refuse,
    sentences,
    take_turn,
    work,
)
from tests.toy import MISTAKES, NO_SPAN, ONE_SPAN, TWO_SPANS, foreign, new_worker, run

BETTER, UNCHANGED = foreign(mend(ONE_SPAN)), foreign(ONE_SPAN, MISTAKES)


def rows(campaign, name):
    table = TABLES[name]
    return table.serializer(table.rows(campaign).order_by("pk"), many=True).data


def bought(kind):
    return Answer.objects.filter(item__hit__batch__kind=kind, item__gold="").count()


def statuses():
    return list(Paraphrase.objects.rewrites().order_by("pk").values_list("status", flat=True))


def test_one_edit_and_one_vote_deliver_a_sentence_and_its_twin():
    campaign = default_campaign(TWO_SPANS, NO_SPAN, TWO_SPANS)
    assert [each["draft"] for each in open_items(campaign, "edit")] == [TWO_SPANS]
    writer = work(campaign)
    assert list(map(new_sentence, open_items(campaign, "verify"))) == [mend(TWO_SPANS)]
    assert take_turn(writer) is None
    work(campaign)
    better = foreign("The bad ruling stunned the dark lake.")
    assert (campaign.state, delivered(campaign)) == ("finished", [better, foreign(NO_SPAN), better])
    assert (bought("edit"), bought("verify")) == (1, 1)


def test_an_edits_no_break_spaces_are_delivered():
    campaign, written = default_campaign(ONE_SPAN), "She\u202fread the bad\xa0ruling."
    work(campaign, write=lambda text: written)
    work(campaign)
    assert Paraphrase.objects.rewrites().get().text == written
    assert delivered(campaign) == [foreign(written)]


def test_a_rewrite_is_cut_into_changes_that_have_its_author_and_its_verdict():
    campaign = default_campaign(TWO_SPANS)
    writer = work(campaign, write=lambda text: mend(text).replace("stunned", "amazed"))
    work(campaign)
    whole, *parts = rows(campaign, "paraphrases")
    assert [(each["original"], each["text"]) for each in parts] == [
        ("grim verdict stunned", "bad ruling amazed"),
        ("murky pond", "dark lake"),
    ]
    spans = [each["id"] for each in rows(campaign, "spans")]
    assert [(each["span"], each["part_of"]) for each in parts] == [(s, whole["id"]) for s in spans]
    for each in (whole, *parts):
        assert (each["status"], each["votes"]) == ("accepted", 1)
        assert each["workers"] == [writer.pseudonym]
    assert [each["paraphrase"] for each in rows(campaign, "judgments")] == [whole["id"]]
    assert [each["to"] for each in rows(campaign, "improvements")[0]["changes"]] == [
        each["text"] for each in parts
    ]
    later = default_campaign(NO_SPAN, name="later")
    assert recall_paraphrases(later, ["Murky pond"]) == {"Murky pond": ["Dark lake"]}


def test_what_the_judge_would_not_deliver_gets_no_vote():
    campaign = default_campaign(ONE_SPAN)
    work(campaign, write=lambda text: text.replace("the", "the murky"))
    assert (campaign.state, statuses(), bought("verify")) == ("finished", ["no-gain"], 0)
    assert delivered(campaign) == [UNCHANGED]


def test_another_person_edits_when_the_judge_sees_the_meaning_change():
    campaign = default_campaign(ONE_SPAN)
    other = colleague(campaign)
    careless = work(campaign, write=lambda text: mend(text).replace("read", "never read"))
    assert (statuses(), bought("verify")) == (["rejected"], 0)
    finish(campaign, [careless, other])
    assert delivered(campaign) == [foreign(mend(ONE_SPAN))]
    assert build_report(campaign)["rounds"] == [
        {"round": 1, "sentences": 1, "rewritten": 1, "promising": 1, "standing": 1}
    ]


def test_rounds_stop_when_every_writer_says_fine():
    campaign = default_campaign(*sentences(50))
    work(campaign, write=fine)
    report = build_report(campaign)
    assert (campaign.state, Answer.objects.count()) == ("finished", 6)
    assert (report["rounds_ended_by"], report["funnel"]["unable_fine"]) == ("yield", 6)


def test_where_nothing_is_flagged_the_report_says_what_an_owner_can_do():
    campaign = default_campaign("We like tea.")
    assert (campaign.state, campaign.hits().count()) == ("finished", 0)
    assert (
        "add a span or try a rewrite"
        in study_of(campaign).reporter.advice(build_report(campaign))[-1]
    )


def test_the_most_promising_sentences_come_first():
    long = "On the day after the fair we all sat down at home and read the grim verdict."
    campaign = default_campaign(long, ONE_SPAN, TWO_SPANS, spans_per_hit=1)
    assert [each["draft"] for each in open_items(campaign, "edit")] == [TWO_SPANS]


@pytest.fixture
def no_lessons(monkeypatch):
    """The memory would otherwise mend every sentence after the first round."""
    monkeypatch.setattr(
        "errpara.studies.error_driven.steps.drafts.Drafter.draft", lambda self, text, _: text
    )


def test_rounds_double_up_to_the_share_and_go_on_when_that_is_raised(no_lessons):
    campaign = default_campaign(*sentences(20), spans_per_hit=2, edit_percent=50)
    team = [new_worker(campaign), new_worker(campaign)]
    report = build_report(finish(campaign, team))
    assert [each["sentences"] for each in report["rounds"]] == [2, 4, 4]
    assert (report["rounds_ended_by"], report["delivery"]["changed"]) == ("share", 10)
    configure(campaign=campaign, settings={"edit_percent": 100})
    report = build_report(finish(run(campaign), team))
    assert (report["rounds_ended_by"], report["delivery"]["changed"]) == ("spans", 20)


def test_a_small_budget_buys_only_edits_that_it_can_also_verify(no_lessons):
    campaign = default_campaign(*sentences(20), budget="0.50")
    team = [new_worker(campaign), new_worker(campaign)]
    report = build_report(finish(campaign, team))
    assert (campaign.state, report["rounds_ended_by"]) == ("finished", "budget")
    assert 0 < report["delivery"]["changed"] == bought("edit") < 5
    configure(campaign=campaign, settings={"budget": "20"})
    assert build_report(finish(run(campaign), team))["rounds_ended_by"] == "share"


def test_what_was_verified_is_drafted_elsewhere_and_not_bought_again():
    campaign = default_campaign(*sentences(20))
    finish(campaign, [new_worker(campaign), new_worker(campaign)])
    assert delivered(campaign) == [foreign(mend(text)) for text in sentences(20)]
    assert (campaign.state, bought("edit")) == ("finished", 5)


def test_a_sentence_that_another_campaign_verified_is_not_bought_again():
    first = default_campaign(ONE_SPAN)
    finish(first, [new_worker(first), new_worker(first)])
    second = default_campaign(ONE_SPAN, name="second")
    assert (second.state, delivered(second), second.hits().count()) == ("finished", [BETTER], 0)


def test_drafts_forget_what_an_excluded_writer_taught():
    campaign = default_campaign(*sentences(20))
    writer = work(campaign)
    work(campaign)
    set_standing(workers=[writer], standing=Worker.Standing.EXCLUDED)
    study_of(campaign).stop_waiting()
    configure(campaign=campaign, settings={"budget": "0"})
    assert delivered(run(campaign)) == [foreign(text, MISTAKES) for text in sentences(20)]


NOISY, DRAFT = "pls read the grim verdict", "Please read the grim verdict."


def test_the_machine_goes_first_and_the_writer_starts_from_its_draft(monkeypatch):
    monkeypatch.setitem(MISTAKES, "pls", "glorp")
    campaign = default_campaign(NOISY)
    assert delivered(campaign) == [foreign(DRAFT, MISTAKES)]
    (shown,) = open_items(campaign, "edit")
    assert (shown["original"], shown["draft"]) == (NOISY, DRAFT)
    assert shown["stretch2"] == "the grim verdict."


@pytest.mark.parametrize("answer", [NOISY, "pls read the grim verdict."])
def test_a_draft_that_its_writer_undoes_is_not_delivered(monkeypatch, answer):
    monkeypatch.setitem(MISTAKES, "pls", "glorp")
    campaign = default_campaign(NOISY)
    work(campaign, write=lambda text: answer)
    work(campaign, accept=refuse)
    assert delivered(campaign) == [foreign(NOISY, MISTAKES)]


def test_one_no_buys_another_vote_and_two_buy_another_writer():
    campaign = default_campaign(ONE_SPAN)
    team = [colleague(campaign) for _ in range(3)]
    work(campaign, team[0], write=lambda text: text.replace("grim", "jolly"))
    work(campaign, team[1], accept=refuse)
    assert statuses() == ["posted"]
    assert take_turn(team[2], accept=refuse) == "verify"
    run(campaign)
    assert statuses() == ["rejected"]
    again = campaign.hits().latest("pk")
    assert (again.open_slots, list(again.barred_workers.all())) == (1, [team[0]])
    assert delivered(finish(campaign, team))[0] == BETTER


def test_a_yes_from_someone_who_fails_gold_settles_nothing():
    campaign = default_campaign(ONE_SPAN, "We saw the murky pond.", "They left the murky pond.")
    writer, other = new_worker(campaign), colleague(campaign)
    work(campaign, writer, write=lambda text: mend(text) if text == ONE_SPAN else text)
    work(campaign, gold=lambda right: True)
    assert (statuses(), delivered(campaign)[0]) == (["posted"], UNCHANGED)
    work(campaign, other)
    assert (statuses(), delivered(campaign)[0]) == (["accepted"], BETTER)


@pytest.mark.parametrize("people", [2, 3, 10])
@pytest.mark.parametrize("accept", [lambda new: True, refuse, lambda new: len(new) % 2 == 0])
def test_any_team_finishes_however_it_votes(no_lessons, people, accept):
    campaign = default_campaign(*sentences(12), "We saw the murky pond.")
    words = cycle(["bad", "harsh", "stern", "bleak", "dire", "severe", "sad"])
    team = invite_workers(project=campaign.project, count=people)
    finish(campaign, team, write=lambda text: text.replace("grim", next(words)), accept=accept)
    assert campaign.state == "finished"
    assert bought("verify") >= 4  # of the first five sentences, the pond is left as it is
    for rewrite in Paraphrase.objects.rewrites():
        assert not rewrite.judgments.filter(worker__in=rewrite.authors).exists()
    assert max(entry.edit_requests.count() for entry in campaign.entries.all()) <= min(people, 3)


@pytest.mark.parametrize(
    ("preset", "people", "missing"),
    [("targeted", 1, 1), ("targeted", 2, 0), ("error-driven", 3, 1), ("error-driven", 4, 0)],
)
def test_a_team_that_cannot_finish_is_told_before_anyone_works(preset, people, missing):
    campaign = default_campaign(ONE_SPAN, preset=preset)
    invite_workers(project=campaign.project, count=people)
    warning = f"cannot finish, since nobody takes a HIT twice or checks their own work. Bring in at least {missing} more"  # noqa: E501
    assert (warning in measure_progress(campaign).next_action) == bool(missing)
    assert bool(study_of(campaign).guide.team_warning()) == bool(missing)


@pytest.mark.parametrize(
    ("needed", "advice"), [(0, "at least 3 people."), (1, "at least 3 people, and 4 are always")]
)
def test_three_people_can_finish_where_one_yes_is_enough(needed, advice):
    campaign = default_campaign(ONE_SPAN, votes_needed=needed)
    team = invite_workers(project=campaign.project, count=3)
    guide = study_of(campaign).guide
    assert (advice in guide.link_advice(), guide.team_warning()) == (True, "")
    assert finish(campaign, team).state == "finished"


def test_going_on_without_answers_ends_the_campaign():
    campaign = default_campaign(*sentences(20))
    study_of(campaign).stop_waiting()
    assert (run(campaign).state, campaign.hits().count()) == ("finished", 1)


def by_vendor(campaign, name, fill):
    publication.publish(quote=channels.quote_for(campaign, channel="files"))
    sheet = send_file(campaign.project, worker=name)
    sent = list(csv.DictReader(io.StringIO("".join(spreadsheet_lines(*sheet)).lstrip("\ufeff"))))
    text = "".join(spreadsheet_lines(sheet.columns, [row | fill(row) for row in sent]))
    assert not take_answers(project=campaign.project, text=text).errors
    run(campaign)
    return sent


def test_two_vendors_finish_with_one_file_each():
    campaign = default_campaign(ONE_SPAN, TWO_SPANS)

    def edit(row):
        if row["Input.sentence"] == "She read [[the grim verdict]].":
            return {"Answer.text": mend(ONE_SPAN)}
        return {"Answer.unable": "x", "Answer.why": "fine"}

    sent = by_vendor(campaign, "Ana", edit)
    assert [row.get("Input.span", "") for row in sent] == ["", ""]
    assert sent[0]["Input.context_after"] == TWO_SPANS

    def vote(row):
        return {
            "Answer.vote": "yes" if row["Input.new"] == "She read the [[bad ruling]]." else "no"
        }

    by_vendor(campaign, "Ben", vote)
    assert (campaign.state, delivered(campaign)[0]) == ("finished", BETTER)


def test_a_researcher_s_span_asks_for_an_edit_and_dropping_it_takes_that_back():
    campaign = default_campaign(NO_SPAN)
    entry = campaign.entries.get()
    span = add_span(entry=entry, start=8, end=11)
    assert [each["stretch2"] for each in open_items(run(campaign), "edit")] == ["tea"]
    drop_span(span=span)
    assert (run(campaign).state, open_items(campaign, "edit")) == ("finished", [])
    span = add_span(entry=entry, start=8, end=11)
    work(run(campaign), write=fine)
    with pytest.raises(UserError, match="published"):
        drop_span(span=span)


def test_readers_and_raters_are_asked_only_when_the_editing_has_ended():
    campaign = default_campaign(*sentences(8), choose_workers=1, scales="translation-adequacy")
    work(campaign)
    assert set(campaign.hits().values_list("batch__kind", flat=True)) == {"edit", "verify"}
    work(campaign)
    assert len(open_items(campaign, "choose")) == 8


def test_a_machine_s_paraphrase_is_judged_before_it_is_verified(monkeypatch):
    monkeypatch.setattr(
        "errpara.studies.error_driven.steps.suggestions.Suggest._ask",
        lambda self, name, spans: [["the bad ruling", "the murky pond"] for _ in spans],
    )
    campaign = default_campaign(ONE_SPAN, paraphrasers="pivot:fr", paraphrase_workers=0)
    assert list(map(new_sentence, open_items(campaign, "verify"))) == [mend(ONE_SPAN)]
    work(campaign)
    assert (campaign.state, delivered(campaign)) == ("finished", [BETTER])


def test_a_bundle_gives_the_same_tables_and_rounds():
    campaign = default_campaign(*sentences(8))
    finish(campaign, [new_worker(campaign), new_worker(campaign)])
    write_bundle(campaign, stream := io.BytesIO())
    copy = import_bundle(stream=stream, name="copy")
    for key in ("rounds", "rounds_ended_by", "funnel", "delivery"):
        assert build_report(copy)[key] == build_report(campaign)[key]
    ours, theirs = (rows(each, "paraphrases") for each in (campaign, copy))
    assert [(r["text"], r["status"]) for r in ours] == [(r["text"], r["status"]) for r in theirs]


def test_a_text_of_a_few_words_is_offered_for_editing():
    campaign = default_campaign("The grim verdict.", detector="learned")
    assert [each["draft"] for each in open_items(campaign, "edit")] == ["The grim verdict."]
