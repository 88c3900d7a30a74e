import io
import json
from decimal import Decimal
from pathlib import Path
from zipfile import ZIP_BZIP2

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.contrib.messages.storage.cookie import CookieStorage
from django.core.exceptions import PermissionDenied
from django.core.management import call_command
from django.db import transaction
from pytest_django.asserts import assertContains

from errpara.admin.new_campaign import ImportDataset
from errpara.campaigns import lifecycle
from errpara.campaigns.added_sentences import extend_corpus
from errpara.campaigns.configuration import value_of
from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import presets
from errpara.campaigns.reports.report import build_report
from errpara.campaigns.runner import runnable_campaigns
from errpara.campaigns.states import reopen_for_news
from errpara.corpus.models import Corpus, Sentence
from errpara.exports.records import LEFT_OUT, records_of
from errpara.exports.tables import TABLES, export_rows
from errpara.studies.models import RatedText, Rating
from errpara.studies.whispers.models import Output
from evaluation.errors import UserError
from hits import leases
from hits.models import Assignment, Item, Listing, Worker
from hits.money import payouts
from hits.quality import review
from tests.crowd import publish
from tests.exports.bundles import edit, export, restore, unzip, zip_up
from tests.toy import ONE_SPAN, make_campaign, new_worker, run

# Model-written, and exported once. Every later release must open it, so never make it anew.
FORMAT_1 = (Path(__file__).parent / "format-1.zip").read_bytes()
IDS = {"id", "span", "paraphrase", "parent", "hit", "assignment"}


def tables(campaign):
    """With each id replaced by its order of appearance."""
    found = {}
    for name, table in TABLES.items():
        rows = found[name] = list(export_rows(table.serializer, table.rows(campaign)))
        for column in IDS:
            order = {}
            for row in rows:
                if isinstance(row.get(column), int):
                    row[column] = order.setdefault(row[column], len(order))
    return found


@pytest.fixture
def live(mturk):
    """Half done, with a lease held and money set aside on a platform."""
    campaign = run(make_campaign(ONE_SPAN))
    leases.accept_next(worker=new_worker(campaign))
    publish(campaign.project, "mturk")
    return campaign


@pytest.mark.parametrize("study", ["paid", "rated", "live"])
def test_an_empty_installation_gives_the_same_report_and_tables(request, study):
    with transaction.atomic():
        campaign = request.getfixturevalue(study)
        data, report, rows = export(campaign), build_report(campaign), tables(campaign)
        transaction.set_rollback(True)
    assert not Campaign.objects.exists()
    archive = restore(data)
    leases.expire_overdue()
    assert (build_report(archive), tables(archive)) == (report, rows)
    assert json.loads(unzip(export(archive))["report.json"]) == json.loads(json.dumps(report))
    assert not Listing.objects.exists()


def test_a_bundle_has_no_rating_whose_import_has_yet_to_end(rated):
    pending, *standing = Rating.objects.order_by("pk").values_list("pk", flat=True)
    Rating.objects.filter(pk=pending).update(is_pending=True)
    lines = unzip(export(rated))["records/ratings.jsonl"].splitlines()
    assert [json.loads(line)["id"] for line in lines] == standing


def test_beside_the_original_every_id_and_name_is_its_own(rated):
    data = export(rated)
    # The new ids then cross 1,000,000, where their order as text is not their order as numbers.
    spare = make_campaign("Tea.", name="spare")
    spare.entries.create(pk=999_994, sentence=spare.corpus.sentences.get())
    archive = restore(data)
    assert (archive.name, archive.corpus.name) == ("rated (2)", "rated (2)")
    ours, theirs = build_report(archive), build_report(rated)
    assert ours["ratings"]["rankings"] == theirs["ratings"]["rankings"] != []
    assert ours["methods"] == theirs["methods"]

    authors = {pk for each in RatedText.objects.of(archive) for pk in each.authors}
    assert set() < authors <= {worker.pk for worker in archive.project.workers.all()}
    subjects = {item.subject for item in Item.objects.filter(hit__batch__project=archive.project)}
    assert subjects == {entry.pk for entry in archive.entries.all()}
    children = Output.objects.of(archive).exclude(parent=None)
    assert {output.parent.entry == output.entry for output in children} == {True}


def test_importing_again_changes_nothing(paid, tmp_path, admin_user):
    for out in ("bundle.zip", "folder"):
        call_command("dataset", "export", "study", str(tmp_path / out))
        call_command("dataset", "import", str(tmp_path / out))
    in_a_folder = {f"x/{name}": data for name, data in unzip(export(paid)).items()}
    assert (restore(zip_up(in_a_folder)).name, Campaign.objects.count()) == ("study (2)", 2)
    with pytest.raises(UserError, match="already named 'study'"):
        restore(export(paid), name="study")
    with pytest.raises(UserError, match="Start with a letter"):
        restore(export(paid), name="../x")
    own = restore(export(paid), owner=admin_user)
    assert (own.name, own.project.memberships.get().user) == ("study (3)", admin_user)


def test_an_archive_never_runs_or_hires(paid, client, admin_client):
    paid.project.batches.first().hits.update(has_news=True)
    archive = restore(export(paid))
    for change in (lifecycle.start_campaign, lifecycle.retry_failed):
        with pytest.raises(UserError, match="archive"):
            change(campaign=archive)
    reopen_for_news()
    assert list(runnable_campaigns()) == [paid]
    with pytest.raises(UserError):
        lifecycle.configure(campaign=archive, settings={"votes_needed": 1})
    with pytest.raises(UserError):
        publish(archive.project, "files")
    turns = Assignment.objects.filter(worker__project=archive.project)
    with pytest.raises(UserError):
        review.give_bonus(assignments=turns, amount=Decimal(1), reason="Again", order="1")
    assert not any(worker.may_work for worker in archive.project.workers.all())
    assert admin_client.get(archive.get_absolute_url()).status_code == 200
    assert admin_client.get(archive.entries.first().get_absolute_url()).status_code == 200


def test_an_archive_pays_nobody_and_can_be_deleted(django_capture_on_commit_callbacks):
    archive = restore(FORMAT_1)
    project, before = archive.project, tables(archive)
    for act in (
        lambda: review.approve(assignments=Assignment.objects.all()),
        lambda: review.reject(assignments=Assignment.objects.all(), feedback="No."),
        lambda: review.set_standing(workers=project.workers.all(), standing="excluded"),
        lambda: payouts.open_sheet(project=project),
        lambda: list(payouts.sheet_rows(project, 1)),
        lambda: payouts.settle_sheet(project=project, number=1),
    ):
        with pytest.raises(UserError, match="archive"):
            act()
    with pytest.raises(UserError, match="archive"):
        extend_corpus(corpus=archive.corpus, sentences=[Sentence(key="new", text="Tea.")])
    assert tables(archive) == before
    with django_capture_on_commit_callbacks(execute=True):
        lifecycle.delete_campaign(campaign=archive)
    assert not Worker.objects.exists()


def test_a_bundle_of_format_1_opens():
    report, then = build_report(restore(FORMAT_1)), json.loads(unzip(FORMAT_1)["report.json"])
    then["pay"]["waiting"] = "0.25"  # which that release did not report
    for part in ("funnel", "pay", "workers", "state"):
        assert then[part] == report[part]
    assert report["all_sentences"]["oracle"]["ter"] == then["all_sentences"]["oracle"]["ter"]


def test_what_an_older_bundle_lacks_gets_its_default_and_what_is_withheld_is_ignored():
    files = edit(unzip(FORMAT_1), "workers", token="chosen", unheard_of=1)
    files = edit(files, "campaign", state="running")
    settings, manifest = (json.loads(files[n]) for n in ("records/campaign.jsonl", "errpara.json"))
    del settings["min_run"], manifest["records"]["step_times"], files["records/step_times.jsonl"]
    files |= {"records/campaign.jsonl": json.dumps(settings), "errpara.json": json.dumps(manifest)}
    archive = restore(zip_up(files))
    assert (value_of(archive, "min_run"), archive.state, archive.step_times.count()) == (
        2,
        "archived",
        0,
    )
    assert not Worker.objects.filter(token="chosen")


FILES = unzip(FORMAT_1)
REFUSED = {
    "not a whole zip": FORMAT_1[:-100],
    "not an errpara bundle": zip_up({"a.txt": "Tea."}),
    "unusual compression": zip_up(FILES, ZIP_BZIP2),
    "format 4.*Upgrade": zip_up(FILES | {"errpara.json": '{"format": 4}'}),
    "check errpara, state": zip_up(FILES | {"errpara.json": '{"format": 1}'}),
    "spans.jsonl: it is missing": zip_up({n: d for n, d in FILES.items() if "spans" not in n}),
    "0 rows instead of": zip_up(FILES | {"records/judgments.jsonl": ""}),
    "judgments.jsonl: Expecting": zip_up(FILES | {"records/judgments.jsonl": "{"}),
    "judgments.jsonl: max": zip_up(FILES | {"records/judgments.jsonl": "[" * 100_000}),
    "not an object": zip_up(FILES | {"records/judgments.jsonl": "[]"}),
    "worker 9999 is not in": zip_up(edit(FILES, "judgments", worker=9999)),
    "ids must rise": zip_up(edit(FILES, "judgments", id=0)),
    "value: Ensure": zip_up(edit(FILES, "judgments", value=10**30)),
    "ratings: a row .* refers to one": zip_up(edit(FILES, "judgments", candidate=9999)),
    "status cannot be": zip_up(edit(FILES, "paraphrases", status="odd")),
    "replacements cannot be": zip_up(edit(FILES, "variants", replacements=[[1]])),
    "NUL": zip_up(edit(FILES, "variants", text="a\0")),
    "surrogates": zip_up(edit(FILES, "variants", text="\ud800")),
    "Out of range": zip_up(edit(FILES, "entries", gain=float("nan"))),
    "amount: ": zip_up(edit(FILES, "payments", amount="NaN")),
    "kind cannot be": zip_up(edit(FILES, "batches", kind="../../base")),
    "name: Start with": zip_up(edit(FILES, "campaign", name="../x")),
    "errorspan_not_empty": zip_up(edit(FILES, "spans", end=0)),
    "do not add up": zip_up(edit(FILES, "campaign", scales="odd")),
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_bad_bundle_is_refused_in_one_line_and_leaves_nothing(message):
    with pytest.raises(UserError, match=message) as refusal:
        restore(REFUSED[message])
    assert "\n" not in str(refusal.value)
    assert Corpus.objects.count() == Worker.objects.count() == 0


def test_a_bundle_that_unpacks_too_large_is_refused(monkeypatch):
    monkeypatch.setattr("errpara.exports.bundle_reader.MAX_UNPACKED_MEGABYTES", 1)
    with pytest.raises(UserError, match="unpacks to over 1 MB"):
        restore(zip_up(FILES | {"records/items.jsonl": " " * 2_000_000}))


def test_so_is_a_small_one_that_unpacks_to_far_more():
    with pytest.raises(UserError, match="over 100 times its size"):
        restore(zip_up(FILES | {"records/items.jsonl": " " * 20_000_000}))


def test_every_model_and_field_is_carried_or_deliberately_not():
    models = apps.get_models(include_auto_created=True)
    ours = {
        m._meta.label for m in models if m._meta.app_config.name.startswith(("errpara", "hits"))
    }
    records = [record for preset in presets() for record in records_of(preset)]
    assert ours - set(LEFT_OUT) == {record.model._meta.label for record in records}
    for record in records:
        named = ["id", *record.fields.split(), *record.withheld.split()]
        assert sorted(named) == sorted(field.name for field in record.model._meta.fields)


def test_the_admin_imports_for_those_who_may_add_campaigns(rf, admin_user):
    def post(user, data):
        request = rf.post("/", {"file": io.BytesIO(data)})
        request.user, request._messages = user, CookieStorage(request)
        return ImportDataset.as_view()(request)

    with pytest.raises(PermissionDenied):
        post(User.objects.create(username="guest", is_staff=True), FORMAT_1)
    assertContains(post(admin_user, b"Tea."), "not a whole zip")
    assert post(admin_user, FORMAT_1).url == Campaign.objects.get().get_absolute_url()
