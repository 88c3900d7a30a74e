import io
import json
import os
import subprocess
import sys
import threading
from decimal import Decimal

import pandas
import pytest
import yaml
from django.core.management import call_command
from django.db import connection

from errpara.exports import bundle_writer
from errpara.exports.tables import TABLES, export_rows
from evaluation.errors import UserError
from hits.models import Assignment, Payment, Worker
from tests.exports.bundles import export, restore, unzip
from tests.studies.systems.comparison import make_comparison, rate
from tests.toy import run

# In a process of its own, since `datasets` reads its environment once, when it is imported.
LOAD = """
import json, sys, datasets, pandas
loaded = {}
for folder in sys.argv[1:]:
    for name in datasets.get_dataset_config_names(folder):
        frame = pandas.read_parquet(f"{folder}/data/{name}.parquet")
        loaded[f"{folder}/{name}"] = [
            datasets.load_dataset(folder, name, split="train").to_list(),
            frame.astype(object).where(frame.notna(), None).to_dict("records"),
        ]
print(json.dumps(loaded, default=lambda array: array.tolist()))
"""


def as_bundled(row):
    if "replacements" in row:
        keys = "start", "end", "text"
        row["replacements"] = [dict(zip(keys, each, strict=True)) for each in row["replacements"]]
    if "signals" in row:
        row["signals"] = [
            {"signal": signal, "shown": shown, "cases": cases}
            for signal, (shown, cases) in sorted(row["signals"].items())
        ]
    return row


def test_datasets_and_pandas_load_every_table_unchanged(paid, rated, tmp_path, monkeypatch):
    monkeypatch.setattr("errpara.exports.parquet.ROWS_A_GROUP", 1)
    expected, folders, compared = {}, [], make_comparison(4, protocol="mqm")
    rate(run(compared))
    for campaign in (paid, rated, compared):
        folders.append(folder := tmp_path / campaign.name)
        call_command("dataset", "export", campaign.name, str(folder))
        for name, table in TABLES.items():
            if rows := list(map(as_bundled, export_rows(table.serializer, table.rows(campaign)))):
                expected[f"{folder}/{name}"] = [rows, rows]
    assert {key.rpartition("/")[2] for key in expected} == set(TABLES)

    offline = {"HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1", "HF_HOME": str(tmp_path / "hf")}
    done = subprocess.run(
        [sys.executable, "-c", LOAD, *folders], env=os.environ | offline, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
    assert json.loads(done.stdout) == expected


def test_a_bundle_holds_no_secret(paid, admin_user):
    paid.corpus.owner, paid.qualification_test = admin_user, "SECRET?\n* yes\n- no"
    paid.corpus.save()
    paid.save()
    secrets = [
        *("SECRET", admin_user.username, paid.project.open_token, paid.project.reference),
        *Worker.objects.values_list("token", flat=True),
        *Assignment.objects.values_list("token", flat=True),
        *Payment.objects.values_list("code", flat=True),
    ]
    for name, data in unzip(export(paid)).items():
        is_table = name.endswith(".parquet")
        text = pandas.read_parquet(io.BytesIO(data)).to_json() if is_table else data.decode()
        assert not [secret for secret in secrets if secret in text], name


def test_the_card_gives_provenance_pay_and_agreement(paid, rated):
    paid.corpus.description = "News <script>\n---\n# of 2020"
    paid.corpus.save()
    _, front, card = unzip(export(paid))["README.md"].decode().split("---\n", 2)
    assert yaml.safe_load(front)["language"] == ["en", "eo"]
    earned = sum(hit.slots * hit.reward for hit in paid.hits()) + Decimal("0.50")
    for fact in (r"News \<script\> --- \# of", "toy 1", f"workers | ${earned}", "No votes is "):
        assert fact in card
    assert "SIMULATED" not in card
    assert b"SIMULATED CROWD" in unzip(export(rated))["README.md"]


def test_a_folder_is_never_overwritten(paid, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(UserError, match="not empty"):
        call_command("dataset", "export", "study", str(tmp_path))


@pytest.mark.django_db(transaction=True)
def test_a_bundle_is_of_one_moment_and_keeps_no_writer_waiting(finished, monkeypatch):
    def arrive():
        finished.project.workers.create()
        connection.close()

    def write_table(*arguments, write=bundle_writer._write_table):
        (thread := threading.Thread(target=arrive)).start()
        thread.join()
        return write(*arguments)

    before = Worker.objects.count()
    monkeypatch.setattr(bundle_writer, "_write_table", write_table)
    data = export(finished)
    assert restore(data).project.workers.count() == before < finished.project.workers.count()
