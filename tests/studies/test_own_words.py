"""Nobody is offered their own words, and a judgment of them is paid and asked of another."""

from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.utils import timezone

from errpara.campaigns.lifecycle import configure
from errpara.campaigns.registry import study_of
from errpara.campaigns.states import reopen_for_news
from errpara.formats.row_export import csv_lines
from errpara.studies.models import EditRequest, Judgment, Paraphrase
from evaluation.errors import UserError
from hits import corrections, leases, slots
from hits.models import HIT, Assignment, Item, Payment, Worker
from hits.quality import review
from tests import toy
from tests.crowd import assert_slots_add_up, hits_open_to, publish, send_file, take_answers
from tests.studies.error_driven import editing
from tests.studies.whispers.study import whispers
from tests.toy import ONE_SPAN, answer, do_all, make_campaign, new_worker, run

WORDS = "the bad ruling"


@pytest.fixture(autouse=True)
def _slots_add_up(db):
    yield
    assert_slots_add_up()


def reject(worker):
    review.reject(assignments=worker.assignments.all(), feedback="No.")


def lease(worker, kind):
    """Of this kind, whatever else is open, and long enough ago to raise no flag for speed."""
    hit = hits_open_to(worker).filter(batch__kind=kind).first()
    slots.take_open(hit.pk)
    terms = {"reward": hit.reward, "cost": hit.reward}
    began = timezone.now() - timedelta(minutes=10)
    return leases.begin(worker, hit.pk, hit.batch, accepted_at=began, **terms)


def kinds_open_to(worker):
    return set(hits_open_to(worker).values_list("batch__kind", flat=True))


def assert_paid_and_left_out(turn):
    assert Assignment.objects.get(pk=turn.pk).status == "own-words"
    assert_paid_and_not_counted(turn)


def assert_paid_and_not_counted(turn):
    assert not Judgment.objects.filter(answer__assignment=turn).exists()
    review.approve(assignments=review.unsuspicious(turn.worker.project))
    assert Payment.objects.get(assignment=turn).amount == turn.reward > 0


@pytest.fixture
def reopened():
    """One paraphrase is out for three votes, and the slot of a rejected writer is open again."""
    campaign = run(make_campaign(ONE_SPAN))
    *_, idle = toy.paraphrase(campaign, {"the grim verdict": WORDS}, {}, {})
    reject(idle)
    return run(campaign)


def assert_three_others_vote(campaign, author):
    for _ in range(3):
        toy.verify(campaign, [])
    paraphrase = Paraphrase.objects.get(text=WORDS)
    assert (paraphrase.status, paraphrase.votes, campaign.state) == ("accepted", 3, "finished")
    assert not paraphrase.judgments.filter(worker=author).exists()


def test_the_page_after_giving_anothers_words_is_not_a_vote_on_them(client, reopened):
    late = new_worker(reopened)
    page = client.post(client.post(late.link).url, {"1-text": WORDS}, follow=True)
    assert "No HITs for you right now" in page.text
    run(reopened)
    assert not kinds_open_to(late)
    assert_three_others_vote(reopened, late)


def test_with_other_words_one_may_vote_once_they_have_been_read(reopened):
    late = do_all(new_worker(reopened), lambda content: "the sad news")
    run(reopened)
    shown = Item.objects.filter(hit__in=hits_open_to(late))
    assert [item.content["change"] for item in shown] == [WORDS]


@pytest.mark.parametrize("is_read_between", [False, True])
def test_a_vote_before_the_same_words_is_paid_and_gives_its_slot_back(reopened, is_read_between):
    late = new_worker(reopened)
    vote = answer(lease(late, "verify"), lambda content: True)
    if is_read_between:
        run(reopened)
    answer(lease(late, "paraphrase"), lambda content: WORDS)
    run(reopened)
    assert_paid_and_not_counted(vote)
    assert_three_others_vote(reopened, late)


def test_so_does_one_that_was_held_as_a_correction_gave_the_same_words(reopened):
    late = new_worker(reopened)
    written = answer(lease(late, "paraphrase"), lambda content: "the bad rulig")
    run(reopened)
    held, (given,) = lease(late, "verify"), written.answers.all()
    corrections.correct(assignment=written, values={given.item: given.value | {"text": WORDS}})
    run(reopened)
    answer(held, lambda content: True)
    run(reopened)
    assert_paid_and_not_counted(held)
    assert_three_others_vote(reopened, late)


def fill_in(campaign, sheet):
    for row in sheet.rows:
        row |= {"Answer.vote": "yes"} if row.get("Input.new") else {"Answer.text": WORDS}
    imported = take_answers(project=campaign.project, text="".join(csv_lines(*sheet)))
    assert not imported.errors
    return run(campaign)


def test_a_vendors_file_may_hold_both_the_words_and_the_vote(reopened):
    publish(reopened.project, "files")
    fill_in(reopened, send_file(reopened.project, worker="Vendor"))
    assert_paid_and_not_counted(Assignment.objects.get(hit__batch__kind="verify"))


def test_a_vote_by_link_is_left_out_when_the_words_come_in_a_file(reopened):
    vote = answer(lease(new_worker(reopened, note="ÉLODIE"), "verify"), lambda content: True)
    publish(run(reopened).project, "files")
    sheet = send_file(reopened.project, worker="élodie")
    fill_in(reopened, sheet)
    assert_paid_and_not_counted(vote)


def test_the_other_votes_of_that_page_still_count():
    campaign = run(make_campaign(ONE_SPAN))
    books = [{"the grim verdict": words} for words in (WORDS, "the sad news")]
    *_, idle = toy.paraphrase(campaign, *books, {})
    late, *_ = toy.verify(campaign, [], [], [])
    reject(idle)
    reopen_for_news()
    answer(lease(Worker.objects.get(pk=late.pk), "paraphrase"), lambda content: WORDS)
    run(campaign)
    (item,) = Item.objects.filter(hit__open_slots=1)
    assert item.content["change"] == WORDS
    toy.verify(campaign, [])
    assert dict(Paraphrase.objects.values_list("text", "votes")) == {WORDS: 3, "the sad news": 3}
    assert [each.paraphrase.text for each in late.judgments.all()] == ["the sad news"]
    assert campaign.state == "finished"


def test_stopping_the_wait_for_the_vote_in_its_place_ends_the_campaign(reopened):
    late = new_worker(reopened)
    answer(lease(late, "verify"), lambda content: True)
    answer(lease(late, "paraphrase"), lambda content: WORDS)
    toy.verify(run(reopened), [], [])
    assert kinds_open_to(new_worker(reopened)) == {"verify"}
    study_of(reopened).stop_waiting()
    assert (run(reopened).state, Paraphrase.objects.get().votes) == ("finished", 2)


def test_words_that_came_too_late_to_count_are_still_ones_own(reopened):
    slow = new_worker(reopened)
    turn = lease(slow, "paraphrase")
    slow.assignments.update(expires_at=timezone.now())
    leases.expire_overdue()
    answer(lease(new_worker(reopened), "paraphrase"), lambda content: None)
    run(reopened)
    assert answer(turn, lambda content: WORDS).status == "surplus"
    assert not kinds_open_to(slow)
    run(reopened)
    assert not kinds_open_to(slow)


def test_and_so_are_rejected_words_that_another_then_gives():
    campaign = run(make_campaign(ONE_SPAN, paraphrase_workers=1))
    first = do_all(new_worker(campaign), lambda content: WORDS)
    reject(first)
    toy.paraphrase(run(campaign), {"the grim verdict": WORDS})
    assert (kinds_open_to(first), kinds_open_to(new_worker(campaign))) == (set(), {"verify"})


def test_a_second_editor_with_the_same_rewrite_does_not_vote_on_it():
    campaign = editing.default_campaign(ONE_SPAN)
    editing.work(campaign)
    EditRequest.objects.create(entry=campaign.entries.get(), round=0)
    second = new_worker(run(campaign))
    answer(lease(second, "edit"), lambda content: {"text": editing.mend(content["draft"])})
    assert not kinds_open_to(second)
    run(campaign)
    assert (kinds_open_to(second), kinds_open_to(new_worker(campaign))) == (set(), {"verify"})


def test_a_reader_does_not_choose_among_translations_of_their_own_words(finished):
    configure(campaign=finished, settings={"choose_workers": 1})
    run(finished).project.workers.update(languages="en eo")
    accepted = Paraphrase.objects.filter(status="accepted")
    author, voter = accepted[0].authors[0], accepted[0].judgments.first().worker
    assert (kinds_open_to(author), kinds_open_to(voter)) == (set(), {"choose"})


def test_nor_does_a_choice_count_once_its_reader_has_given_those_words(reopened):
    answer(lease(idle := new_worker(reopened), "paraphrase"), lambda content: None)
    toy.verify(run(reopened), [], [], [])
    configure(campaign=reopened, settings={"choose_workers": 1})
    reader = new_worker(run(reopened), languages="en eo")
    choice = answer(lease(reader, "choose"), lambda content: {"best": "1"})
    reject(idle)
    reopen_for_news()
    answer(lease(Worker.objects.get(pk=reader.pk), "paraphrase"), lambda content: WORDS)
    run(reopened)
    assert_paid_and_left_out(choice)
    assert kinds_open_to(new_worker(reopened, languages="eo")) == {"choose"}


def reworded(content):
    return content["source"] + " Indeed."


def careful(content):
    shorter, longer = sorted([content["a"], content["b"]], key=len)
    return {"score": 90 if longer == f"{shorter} Indeed." else 10}


@pytest.fixture
def rewriting_again():
    """Five rewrites are out to be rated, and their rejected writer's slot is open again."""
    campaign = whispers(5, methods="Non-Expert", scales="adequacy")
    writer = do_all(new_worker(campaign), reworded)
    run(campaign)
    reject(writer)
    return run(campaign)


def test_a_rewrite_is_not_offered_for_rating_to_someone_who_repeats_it(rewriting_again):
    late = new_worker(rewriting_again)
    answer(lease(late, "rewrite"), reworded)
    assert not kinds_open_to(late)
    run(rewriting_again)
    assert not kinds_open_to(late)
    assert kinds_open_to(new_worker(rewriting_again)) == {"adequacy"}


def test_ratings_before_the_same_rewrite_are_paid_and_give_their_slot_back(rewriting_again):
    late = new_worker(rewriting_again)
    rating = answer(lease(late, "adequacy"), careful)
    run(rewriting_again)
    answer(lease(late, "rewrite"), reworded)
    run(rewriting_again)
    assert_paid_and_left_out(rating)
    hit = HIT.objects.get(pk=rating.hit_id)
    assert hit.open_slots == hit.slots

    for standing in (Worker.Standing.EXCLUDED, Worker.Standing.ACTIVE):
        review.set_standing(workers=[late], standing=standing)
    assert Assignment.objects.get(pk=rating.pk).status == "own-words"


def test_nobody_translates_back_what_they_have_just_translated():
    campaign = whispers(methods="HT")
    first = new_worker(campaign, languages="en fr")
    answer(lease(first, "translate"), lambda content: toy.foreign(content["source"]))
    run(campaign)
    reject(first)
    late = new_worker(campaign, languages="en fr")
    answer(lease(late, "translate"), lambda content: toy.foreign(content["source"]))
    assert not kinds_open_to(late)
    run(campaign)
    assert not kinds_open_to(late)
    assert kinds_open_to(new_worker(campaign, languages="en fr")) == {"translate"}


def test_an_upgrade_gives_the_items_of_running_campaigns_their_subjects(finished, monkeypatch):
    configure(campaign=finished, settings={"choose_workers": 1})
    run(finished)
    subjects = Item.objects.filter(gold="").order_by("pk").values_list("subject", flat=True)
    before = list(subjects.all())
    Item.objects.update(subject=None)
    migration = import_module("errpara.studies.error_driven.migrations.0003_subjects")
    # It ran while a column of the entry named the readers' item.
    sources = [*migration.SOURCES[:-1], ("error_driven.ChoiceRequest", "item", "entry")]
    monkeypatch.setattr(migration, "SOURCES", sources)
    migration.name_subjects(apps, None)
    assert list(subjects.all()) == before
    assert None not in before


def test_a_file_leaves_out_votes_on_sentences_whose_words_are_unread(reopened):
    answer(lease(new_worker(reopened, note="Ana"), "paraphrase"), lambda content: WORDS)
    publish(reopened.project, "files")
    with pytest.raises(UserError, match="No items are open"):
        send_file(reopened.project, worker="Ana")
    assert len(send_file(reopened.project, worker="Bo").rows) == 1
