import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from threading import Thread
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.db import connection
from django.db.models import JSONField, Value
from pytest_django.asserts import assertContains

from errpara.campaigns.models import Campaign
from errpara.core.home import home
from errpara.ops import backups
from errpara.ops.backups import back_up
from errpara.ops.restore import hold_what_may_be_paid, restore
from evaluation.errors import UserError
from hits.models import Answer, Assignment, Payment, Project, Worker
from hits.money import payouts
from hits.quality import review
from tests.cli.test_upgrading import trimmed, unpacked
from tests.confirming import confirm
from tests.crowd import do_hit, publish, sync

FIRST_BACKUP = Path(__file__).parent / "first-backup.zip"
commits = pytest.mark.django_db(transaction=True)


def everything():
    return {
        model._meta.db_table: list(model._base_manager.order_by("pk").values())
        for model in apps.get_models(include_auto_created=True)
    }


def rewritten(path, change):
    with ZipFile(path) as old, ZipFile(path.with_name("changed"), "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return path.with_name("changed")


@commits
def test_every_value_comes_back(finished, admin_user, tmp_path, settings):
    moment = datetime(2020, 2, 3, 4, 5, 6, 123456, UTC)
    Worker.objects.update(created_at=moment, note="😀 'x' %s \\n\n", marks=[0.1, {"a": 2**60}])
    Assignment.objects.update(cost=Decimal("0.12345"), seconds=1 / 3)
    Answer.objects.filter(pk=Answer.objects.last().pk).update(value=Value(None, JSONField()))
    before = everything()
    back_up(path=(path := tmp_path / "backup"))
    assert path.stat().st_mode & 0o777 == 0o600

    finished.project.workers.create()
    (key := home() / "secret-key").write_text("another")
    restore(path=path, replace=True, is_current=True)
    assert everything() == before
    assert (key.read_text().strip(), key.stat().st_mode & 0o777) == (settings.SECRET_KEY, 0o600)
    assert finished.project.workers.create().pk > before["hits_worker"][-1]["id"]


@commits
def test_a_backup_sees_one_moment_and_holds_up_no_writer(project, tmp_path, monkeypatch):
    def join():
        project.workers.create()
        connection.close()

    def dump_rows(model, dump_rows=backups.dump_rows):
        (writer := Thread(target=join)).start()
        writer.join()
        return dump_rows(model)

    monkeypatch.setattr(backups, "dump_rows", dump_rows)
    rows = back_up(path=tmp_path / "backup").rows
    assert (rows["hits_worker"], Worker.objects.count()) == (0, len(rows))


@commits
def test_a_refused_restore_changes_nothing(project, tmp_path, monkeypatch):
    back_up(path=(path := tmp_path / "backup"))
    with pytest.raises(UserError, match="exists"):
        back_up(path=path)
    with pytest.raises(UserError, match="Cannot write"):
        back_up(path=tmp_path / "no" / "backup")
    project.workers.create()
    before = everything()

    def refused(message, path, replace=True):
        with pytest.raises(UserError, match=message):
            restore(path=path, replace=replace)
        assert everything() == before

    refused("not empty", path, replace=False)
    refused("Cannot read", tmp_path / "absent")
    (cut := tmp_path / "cut").write_bytes(path.read_bytes()[:-100])
    refused("damaged", cut)
    refused("damaged", rewritten(path, lambda name, data: data[:-9] if "item." in name else data))
    refused("later", rewritten(path, lambda _, data: data.replace(b"hits.0001", b"hits.9999")))
    monkeypatch.setenv("ERRPARA_SECRET_KEY", "another")
    refused("not the backup's key", path)


@pytest.mark.parametrize("channel", ["mturk", "prolific"])
def test_a_bonus_paid_since_the_backup_is_not_paid_again(client, project, channel, request):
    platform, listing = request.getfixturevalue(channel), publish(project, channel)
    if channel == "mturk":
        do_hit(client, platform.accept(next(iter(platform.hits)), "A1"))
        platform.submit(next(iter(platform.hits)), "A1")
    else:
        submission, url = platform.arrive(listing.external_id, "p1")
        do_hit(client, url)
        platform.complete(submission, listing.completion_code)
    sync()
    review.give_bonus(assignments=Assignment.objects.all(), amount=Decimal(2), reason="x", order="")
    sync()
    if channel == "mturk":
        platform.forget_tokens()
    bonus = Payment.objects.filter(kind="bonus")
    assert bonus.filter(status="paid").update(status="due") == 1  # as the backup has it

    assert "bonuses held" in list(hold_what_may_be_paid(since="then"))[-1]
    sync()
    assert [amount for _, kind, amount in platform.payments if kind == "bonus"] == [2]


def test_what_was_due_by_hand_stays_off_the_next_sheet(finished):
    Assignment.objects.update(reward=1, cost=1)
    review.approve(assignments=Assignment.objects.all())
    Campaign.objects.update(state="running")
    assert "payout sheet 1" in list(hold_what_may_be_paid(since="then"))[-1]
    assert not payouts.unsheeted(finished.project).exists()
    assert (Campaign.objects.get().state, Project.objects.get().status) == ("paused", "paused")


def test_held_pay_is_decided_worker_by_worker_under_money(finished, admin_client):
    Assignment.objects.update(reward=1, cost=1)
    review.approve(assignments=Assignment.objects.all())
    list(hold_what_may_be_paid(since="then"))
    page, (paid, owed, *_) = f"/admin/campaigns/campaign/{finished.pk}/money/", Worker.objects.all()
    assertContains(admin_client.get(f"{page}?sheet=1", follow=True), "may have been paid already")
    admin_client.post(page, {"paid": owed.pseudonym})  # and never confirmed
    confirm(admin_client, page, {"paid": paid.pseudonym})
    confirm(admin_client, page, {"unpaid": owed.pseudonym})
    statuses = dict(Payment.objects.values_list("assignment__worker", "status"))
    assert (statuses.pop(paid.pk), statuses.pop(owed.pk)) == ("paid", "due")
    assert set(statuses.values()) == {"held"}


def test_an_old_backup_restores_and_moves_to_postgresql(server):
    """The fixture has the first release's tables. Never make it again."""
    url, server.env["DATABASE_URL"] = server.env["DATABASE_URL"], ""
    assert "open is paused" in server(f"restore {FIRST_BACKUP}").stderr
    server(f"move {url}")
    assert not (server.folder / "home" / "errpara.db").exists()
    server.env["DATABASE_URL"] = url
    name, then = next(iter(json.loads(unpacked("first.reports.json.gz")).items()))
    del then["signature"]["errpara"]
    assert trimmed(json.loads(server(f"campaign report {name} --json").stdout), then) == then


def test_a_backup_comes_before_the_upgrade(errpara):
    (folder := errpara.folder / "home").mkdir()
    with closing(sqlite3.connect(folder / "errpara.db")) as database:
        database.executescript(unpacked("first.sql.gz"))
    errpara("backup old.zip")
    with ZipFile(errpara.folder / "old.zip") as now, ZipFile(FIRST_BACKUP) as then:
        assert now.read("tables/hits_answer.jsonl") == then.read("tables/hits_answer.jsonl")
        assert b"hits.0003" not in now.read("manifest.json")
