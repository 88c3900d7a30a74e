import csv
import io
from decimal import Decimal
from functools import partial
from itertools import permutations

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from openpyxl import Workbook

from errpara.campaigns.channels import import_answers
from errpara.formats.row_export import csv_lines
from errpara.formats.text import InputFile
from evaluation.errors import UserError
from hits import budget, leases
from hits.channels.files.items import receivers, take_back
from hits.kinds import verify
from hits.listings import publication
from hits.models import Answer, Assignment, Batch, Listing, Project, Worker
from hits.money import payouts
from hits.offers import post_hit
from hits.quality import review
from tests.crowd import counted, publish, send_file, sync, take_answers
from tests.threads import at_once

AWKWARD = 'Great 😀 𠮷 & <b>; "so", too'


@pytest.fixture
def code(project, post):
    """The code of one exported HIT with two items and two slots."""
    post("a big dog", "a tiny cat", slots=2)
    return publish(project, "files").allotments.get().code


def as_csv(rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


def results(code, *rows, **options):
    header = ["WorkerId", "Input.hit", "Answer.text_1", "Answer.text_2", "Answer.unable_2"]
    return as_csv([header, *([worker, code, *answers] for worker, *answers in rows)], **options)


def test_an_annotator_fills_in_the_exported_sheet(project, code, ann):
    sheet = send_file(project, worker="Vendor 1")
    assert sheet.rows[0]["Input.sentence"] == "We saw [[a big dog]] today."
    sheet.rows[0]["Answer.text"], sheet.rows[1]["Answer.unable"] = AWKWARD, "x"
    assert take_answers(project=project, text="".join(csv_lines(*sheet))).stored == 1
    assert counted() == ["", AWKWARD]
    assert leases.accept_next(worker=ann) is None
    with pytest.raises(UserError, match="No items are open"):
        send_file(project, worker="vendor 1")


def test_a_platforms_results_sort_their_columns_as_text(project):
    batch = project.batches.create(kind="verify", language="en", reward=1, minutes=30)
    shown = [verify.content(original="A", before="", change=str(n), after="") for n in range(12)]
    post_hit(batch=batch, contents=shown, slots=2, gold=["no"])
    publish(project, "files")
    (exported,) = send_file(project, layout="hits").rows
    assert "no" not in exported.values()
    row = {f"Input.{name}": value for name, value in exported.items()}
    row |= sorted({f"Answer.vote_{n}": "Y" if n == 10 else "0" for n in range(1, 13)}.items())
    done = {"WorkerId": "A1", "AssignmentStatus": "Submitted", "WorkTimeInSeconds": "204"} | row
    rejected = done | {"WorkerId": "A2", "AssignmentStatus": "Rejected"}
    result = take_answers(project=project, text=as_csv([done, done.values(), rejected.values()]))
    assert str(result) == "Assignments: 1 stored, 1 skipped as rejected."
    assert Answer.objects.get(value__vote="yes").item.position == 10
    assert Assignment.objects.get().seconds == 204


@pytest.mark.parametrize(
    "save",
    [
        lambda code, row: results(code, row, delimiter=";"),
        lambda code, row: results(code, row, delimiter="\t", lineterminator="\n"),
        lambda code, row: "Results for May\n,,\n" + results(code, row) + ",,,,\n\n",
        lambda code, row: results(code.lower(), row).replace("WorkerId", " WORKER ID "),
        lambda code, row: results(code, row).replace("Answer.text_", "ANSWER.TEXT"),
        lambda code, row: results(code, row) * 2,
    ],
)
def test_files_as_people_save_them(project, code, save):
    result = take_answers(project=project, text=save(code, ["A1", AWKWARD, "007", "No"]))
    assert (str(result), counted()) == ("Assignments: 1 stored.", ["007", AWKWARD])
    assert not Answer.objects.filter(value__unable=True).exists()


def test_a_second_import_adds_nothing_even_after_erasure(project, code):
    text = results(code, ["A1", "a hound", "a kitten"])
    take_answers(project=project, text=text)
    review.approve(assignments=Assignment.objects.all())
    payouts.settle_sheet(project=project, number=payouts.open_sheet(project=project))
    for _ in range(2):
        assert str(take_answers(project=project, text=text)).endswith("0 stored, 1 already here.")
        review.erase(worker=Worker.objects.get())
    changed = take_answers(project=project, text=text.replace("hound", "mutt"))
    assert changed.errors[0].startswith("Row 2: the answers of A1 are already here, and differ")


def test_errors_name_their_rows_and_good_rows_are_kept(project, code):
    author = project.workers.create(channel="files", external_id="Author")
    author.barred_hits.add(project.batches.get().hits.get())
    text = results(
        code,
        ["A1", "a big dog", "a kitten"],
        ["A2", "a hound", ""],
        ["", "a hound", "a kitten"],
        ["author", "a hound", "a kitten"],
        ["A3", "", ""],
        ["A4", "a mutt", "", "TRUE"],
    )
    result = take_answers(project=project, text=text + "A5,HXYZ,a,b\n")
    assert result.errors == [
        "Row 2, item 1: These are the same words. Say it another way.",
        "Row 3: item 2 of this HIT has no answer.",
        "Row 4: WorkerId must name the worker, in at most 100 characters.",
        "Row 5: this worker has done this HIT or their share, has worked on its sentences, "
        "or is of another level.",
        "Row 8: Input.hit is not one that this campaign exported.",
    ]
    assert (result.stored, Worker.objects.count()) == (1, 2)


def test_answers_beyond_the_slots_are_kept_outside_the_results(project, code):
    result = take_answers(project=project, text=results(code, *([w, w, w] for w in "abc")))
    assert (result.stored, result.surplus, Answer.objects.count()) == (2, 1, 6)
    assert counted() == list("aabb")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["A1", "a", "b"], ["A2", "x, " * 70_000, "b"]], "row 3, has a cell of over"),
        ([["A1", "a", "b", "", "spilt"]], "Row 2 has more cells than the header"),
        ([["A1", "", ""]], "No row has an answer"),
    ],
)
def test_an_unreadable_file_stores_nothing(project, code, rows, message):
    with pytest.raises(UserError, match=message):
        take_answers(project=project, text=results(code, *rows))
    assert not Answer.objects.exists()


def test_another_studys_results_are_recognised_as_such(project):
    with pytest.raises(UserError, match=r"No header row has both Input\.hit"):
        take_answers(project=project, text="WorkerId,Input.id1,Answer.Paraphrase1-1\nA,1,x\n")


def test_answers_count_whenever_a_slot_is_free(project, code):
    publication.withdraw(project=project, channel="files")
    sync()
    text = results(code, *([w, w, w] for w in "abc"))
    assert take_answers(project=project, text=text).stored == 2
    review.reject(assignments=Assignment.objects.filter(worker__external_id="a"), feedback="No.")
    assert (take_answers(project=project, text=text).stored, counted()) == (1, list("bbcc"))


@pytest.mark.parametrize(
    ("unable", "error"), [("0.0", ""), ("-", ""), ("N/A", "write x or leave"), ("x", "Clear one")]
)
def test_a_paraphrase_is_never_silently_taken_for_unable(project, code, unable, error):
    text = results(code, ["A1", "a hound", "a kitten", unable, "Nice task"])
    result = take_answers(
        project=project, text=text.replace("unable_2", "unable_2,Answer.comments")
    )
    assert error in "".join(result.errors)
    assert counted() == ([] if error else ["a hound", "a kitten"])


@pytest.mark.parametrize(
    "names",
    [
        ("Zoë", "Zoe\u0308\u200b"),
        ("İpek O’Neil", "ipek o'neil"),
        ("Ömer", "ömer"),
        ("Li Na", "li\xa0 na"),
    ],
)
def test_one_name_spelled_two_ways_is_one_worker(project, code, names):
    for name in names:
        take_answers(project=project, text=results(code, [name, "a hound", "a kitten"]))
    assert (Worker.objects.count(), Assignment.objects.count()) == (1, 1)


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [("Иван", "пёс", "cp1251"), ("Ann", "zły pies", "cp1250"), ("Zoë", "voilà", "utf-8")],
)
def test_a_wrong_encoding_is_mended_and_paid_once(project, code, name, text, encoding):
    right = results(code, [name, text, "a kitten"])
    misread = right.encode(encoding).decode("cp1252")
    take_answers(project=project, text=misread, is_guessed=True)
    review.approve(assignments=Assignment.objects.all())
    assert take_answers(project=project, text=right).mended == 1
    assert take_answers(project=project, text=misread, is_guessed=True).repeated == 1
    review.approve(assignments=Assignment.objects.all())
    assert (counted(), Worker.objects.get().external_id) == (sorted([text, "a kitten"]), name)
    assert payouts.ledger(project).count() == 1


def test_a_garbled_copy_spoils_nothing_and_garbled_work_can_be_redone(project, code):
    right = results(code, ["Zoë", "a café dog", "a kitten"])
    garbled = right.encode().decode("cp1252")
    take_answers(project=project, text=garbled)
    review.reject(assignments=Assignment.objects.all(), feedback="The letters are wrong.")
    assert take_answers(project=project, text=right).stored == 1
    assert take_answers(project=project, text=garbled).repeated == 1
    assert (counted(), Worker.objects.get().external_id) == (["a café dog", "a kitten"], "Zoë")


@pytest.mark.parametrize(
    "rows",
    [
        (["Иван", "пёс", "кот"], ["Олег", "пёс", "кот"]),
        (["Agnė", "a hound", "a kitten"], ["Agnë", "a mutt", "a kitten"]),
    ],
)
def test_two_people_stay_two_workers(project, code, rows):
    assert take_answers(project=project, text=results(code, *rows)).stored == 2


def test_a_vendor_can_redo_rejected_work(project, code):
    first = results(code, ["A1", "asdf", "asdf"])
    take_answers(project=project, text=first)
    review.reject(assignments=Assignment.objects.all(), feedback="These are no words.")
    assert len(send_file(project, worker="A1").rows) == 2
    for text in (first, *[results(code, ["A1", "a hound", "a kitten"])] * 2):
        assert not take_answers(project=project, text=text).errors
    assert review.approve(assignments=Assignment.objects.all()) == 1
    assert counted() == ["a hound", "a kitten"]


def test_answers_come_in_as_a_workbook(project, code):
    book = Workbook()
    for row in [["Round 1"], *csv.reader(results(code, [7, AWKWARD, "a kitten"]).splitlines())]:
        book.active.append(row)
    book.save(saved := io.BytesIO())
    assert import_answers(project=project, file=InputFile("done.xlsx", saved)).stored == 1
    assert counted() == [AWKWARD, "a kitten"]


def answers_of(project, code, *names):
    return take_answers(project=project, text=results(code, *([w, w, w] for w in names)))


def sent(project):
    return [(each.name, each.hits, each.awaited) for each in receivers(project)]


def test_a_file_goes_only_to_those_for_whom_there_is_a_slot(project, code):
    first = send_file(project, worker="Ana")
    send_file(project, worker="Bo")
    for name in ("Cy", ""):
        with pytest.raises(UserError, match="kept for Ana, Bo"):
            send_file(project, worker=name)
    assert send_file(project, worker="Ana") == first
    assert send_file(project, worker=" ANA", layout="hits").rows[0]["assignments"] == 1
    assert sent(project) == [("Ana", 1, 1), ("Bo", 1, 1)]
    assert (Worker.objects.count(), budget.committed(project.pk)) == (2, Decimal("0.20"))

    assert answers_of(project, code, "Bo", "Ana").stored == 2
    assert sent(project) == [("Ana", 1, 0), ("Bo", 1, 0)]


@pytest.mark.parametrize("sent_to", [[""], ["Agency"], ["Agency", "Bureau"], ["Agency", "Cy"]])
@pytest.mark.parametrize("names", [("Bo", "Cy"), ("Cy", "Bo")])
def test_files_count_and_are_paid_under_whatever_names_they_come_back(
    project, code, sent_to, names
):
    for each in sent_to:
        send_file(project, worker=each)
    for name in names:
        assert answers_of(project, code, name).stored == 1
        assert review.approve(assignments=review.unsuspicious(project)) == 1
    assert payouts.spending(project).owed == budget.committed(project.pk) == Decimal("0.20")


def test_a_file_under_another_name_leaves_a_slot_for_the_next_file(project, code):
    for receiver, name in [("Agency", "Bo"), ("Bureau", "Cy")]:
        send_file(project, worker=receiver)
        assert answers_of(project, code, name).stored == 1


@pytest.mark.parametrize("order", [*permutations(["Ana", "Bo", "Copier"])])
def test_those_who_were_sent_a_file_count_before_someone_with_a_copy(project, code, order):
    send_file(project, worker="Ana"), send_file(project, worker="Bo")
    assert sum(answers_of(project, code, name).surplus for name in order) == 1
    assert answers_of(project, code, *order).repeated == 3
    assert counted() == ["Ana", "Ana", "Bo", "Bo"]
    assert payouts.spending(project).earned == budget.committed(project.pk) == Decimal("0.20")


def test_a_file_that_was_approved_under_another_name_is_not_paid_again(project, code):
    send_file(project, worker="Ana"), send_file(project, worker="Bo")
    answers_of(project, code, "Bo", "Anna")
    review.approve(assignments=Assignment.objects.all())
    assert answers_of(project, code, "Ana").surplus == 1
    assert not review.unsuspicious(project).exists()


def test_work_that_is_redone_takes_nobodys_kept_slot(project, code):
    send_file(project, worker="Ana"), send_file(project, worker="Bo")
    answers_of(project, code, "Ana")
    review.reject(assignments=Assignment.objects.all(), feedback="No.")
    assert take_answers(project=project, text=results(code, ["Ana", "one", "two"])).stored == 1
    assert sent(project) == [("Ana", 1, 0), ("Bo", 1, 1)]


@pytest.mark.parametrize(("first", "late"), [("Ana", "Ana"), ("Ana", "Anna"), ("", "Ana")])
def test_a_file_that_was_taken_back_gets_no_slot_that_is_kept(project, code, first, late):
    send_file(project, worker=first), send_file(project, worker="Bo")
    assert take_back(project=project, worker=first.lower()) == 1
    publish(project, "files"), send_file(project, worker="Cy")
    result = answers_of(project, code, late)
    assert (result.surplus, "take that file back" in str(result)) == (1, True)
    assert take_back(project=project, worker="Cy") == 1
    assert (answers_of(project, code, late).stored, counted()) == (1, [late] * 2)
    with pytest.raises(UserError, match="Nobody named 'Di'"):
        take_back(project=project, worker="Di")


@pytest.mark.django_db(transaction=True)
def test_copies_of_one_file_that_come_in_at_once_all_count(project, post):
    if connection.vendor != "postgresql":
        pytest.skip("SQLite has one writer at a time.")
    post("a big dog", "a tiny cat", slots=6)
    publish(project, "files")
    code = send_file(project).rows[0]["Input.hit"]
    imports = at_once(*(partial(answers_of, project, code, name) for name in "abcdef"))
    assert [each.stored for each in imports] == [1] * 6


def test_a_file_with_no_name_keeps_one_slot_for_whoever_answers_it(project, code):
    assert send_file(project) == send_file(project)
    send_file(project, worker="Ana")
    with pytest.raises(UserError, match="kept for the file with no name, Ana"):
        send_file(project, worker="Bo")
    assert answers_of(project, code, "Ana", "Cy").stored == 2


def test_a_platforms_file_keeps_every_slot_that_is_left(project, post):
    post(slots=4)
    publish(project, "files")
    send_file(project, worker="Ana"), send_file(project)
    for _ in range(2):
        assert [row["assignments"] for row in send_file(project, layout="hits").rows] == [3]
    assert sent(project) == [("Ana", 1, 1), ("", 1, 3)]


def test_shares_are_spread_over_the_hits_and_stay_the_same(project, post):
    Batch.objects.update(hits_per_worker=1)
    post("one", slots=2), post("two", slots=2)
    publish(project, "files")
    rows = [send_file(project, worker=name).rows for name in "abcdab"]
    assert ["one" in row["Input.sentence"] for (row,) in rows] == [True, False] * 3


@pytest.mark.parametrize(
    ("model", "change", "may_repeat"),
    [
        (Project, {"status": "paused"}, True),
        (Project, {"budget": Decimal("0.10")}, True),
        (Listing, {"is_withdrawn": True}, False),
    ],
)
def test_nobody_new_is_sent_work_that_is_not_on_offer(project, code, model, change, may_repeat):
    first = send_file(project, worker="Ana")
    model.objects.update(**change)
    for name in ["Bo", ""] + ["Ana"] * (not may_repeat):
        with pytest.raises(UserError):
            send_file(project, worker=name)
    assert not may_repeat or send_file(project, worker="Ana") == first
    assert answers_of(project, code, "Ana").stored == 1


def test_a_withdrawal_opens_the_slots_of_every_file_to_everyone(project, code, ann):
    send_file(project, worker="Ana"), send_file(project, worker="Bo")
    publication.withdraw(project=project, channel="files")
    sync()
    assert budget.committed(project.pk) == 0
    assert leases.accept_next(worker=ann)
    assert answers_of(project, code, "Ana").stored == 1


@pytest.mark.parametrize(
    "dismiss",
    [
        lambda worker: review.set_standing(workers=[worker], standing="blocked"),
        lambda worker: review.erase(worker=worker),
    ],
)
def test_a_blocked_or_erased_receiver_keeps_no_slot(project, code, ann, dismiss):
    send_file(project, worker="Ana")
    dismiss(Worker.objects.get(channel="files"))
    assert leases.accept_next(worker=ann)


def test_a_receiver_whose_name_is_misread_has_their_slot_and_is_paid_once(project, code):
    send_file(project, worker="Иван"), send_file(project, worker="Bo")
    right = results(code, ["Иван", "пёс", "a kitten"])
    misread = right.encode("cp1251").decode("cp1252")
    assert take_answers(project=project, text=misread, is_guessed=True).stored == 1
    assert take_answers(project=project, text=right).mended == 1
    assert sent(project) == [("Иван", 1, 0), ("Bo", 1, 1)]
    assert Assignment.objects.reviewable().count() == 1


def test_sending_takes_the_same_statements_for_any_number_of_hits(project, post):
    counts = []
    for name, size in [("Ana", 2), ("Bo", 3), ("Cy", 20)]:
        for _ in range(size):
            post(slots=3)
        with CaptureQueriesContext(connection) as statements:
            publish(project, "files")
            send_file(project, worker=name)
            take_back(project=project, worker=name)
        counts.append(len(statements))
    assert counts[2] <= counts[1]
