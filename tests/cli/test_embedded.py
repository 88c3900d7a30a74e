import json
import re
import stat
import subprocess
import sys
from pathlib import Path

import requests

from tests.cli.conftest import eventually
from tests.parts import need

MODEL_LIBRARIES = {"torch", "ctranslate2", "stanza", "numba", "transformers", "spacy", "nltk"}


def test_the_demo_runs_on_real_mt_and_serves_what_it_prints(errpara, port):
    need("A campaign can run" in errpara("doctor", status=None).stdout, "an engine for German")
    demo = errpara.start(f"demo --port {port}")
    log = errpara.folder / "demo.log"
    eventually(lambda: "Serving at" in log.read_text() or demo.poll() is not None, seconds=900)
    printed = dict(re.findall(r"^([\w ]+): +(\S+)$", log.read_text(), re.MULTILINE))
    assert "SIMULATED CROWD" in log.read_text()

    assert "Delivered: " in log.read_text()
    assert "Yes, by references." in log.read_text()

    worker = requests.Session()
    assert "Fine as it is" in worker.post(printed["Worker link"]).text

    admin = requests.Session()
    login = admin.get(printed["Report"])
    form = {"username": printed["Username"], "password": printed["Password"]}
    report = admin.post(login.url, form | {"csrfmiddlewaretoken": admin.cookies["csrftoken"]})
    assert "choose on one reference, score on another (" in report.text
    assert "GNE-NMT German" in admin.get(printed["Whispers"]).text
    assert admin.get(f"http://127.0.0.1:{port}/static/errpara/admin.css").ok
    assert "DEBUG" not in admin.get(f"http://127.0.0.1:{port}/nothing").text
    for secret in ("secret-key", "admin-password"):
        assert stat.S_IMODE((errpara.folder / "home" / secret).stat().st_mode) == 0o600

    # The server's own child does the work of a campaign that is merely started.
    errpara("campaign create more --corpus demo")
    errpara("campaign start more")
    token = {"Authorization": f"Token {errpara('token').stdout.strip()}"}
    spans = f"http://127.0.0.1:{port}/api/v1/campaigns/more/spans.jsonl"
    rows = eventually(lambda: requests.get(spans, headers=token)).text.splitlines()
    assert (
        len(rows)
        == json.loads(errpara("campaign report more --json").stdout)["funnel"]["spans"]
        > 0
    )


def test_the_web_process_loads_no_model_library(errpara):
    script = "import sys, errpara.wsgi, errpara.urls, errpara.campaigns.tasks; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], env=errpara.env, text=True)
    assert MODEL_LIBRARIES & set(loaded.split()) == set()


def test_a_mistake_is_one_line_and_a_failing_status(errpara, empty_database):
    errpara.take_database(empty_database)
    errpara.write("en.txt", "One", "Two")
    errpara.write("de.txt", "Eins")
    done = errpara("corpus import x en.txt --source-lang en --reference de.txt", status=1)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert "en.txt has 2 lines but de.txt has 1" in done.stderr


def test_doctor_says_what_is_missing(errpara, port):
    errpara.env |= {
        "DATABASE_URL": f"postgres://nobody@127.0.0.1:{port}/none",
        "REDIS_URL": f"redis://127.0.0.1:{port}/0",
        "HF_HUB_OFFLINE": "1",
        "ERRPARA_MODELS": str(errpara.folder / "no-models"),
    }
    done = errpara("doctor --source-lang fi --target-lang sw", status=1)
    assert re.search(r"missing database: .*Check DATABASE_URL", done.stdout)
    assert re.search(r"missing Redis: .*Start it", done.stdout)
    assert re.search(r"missing .*: .*xlm-roberta", done.stdout)
    assert re.search("database, Redis, .*encoder, an engine", done.stderr)


def test_deep_settings_and_a_full_disk_give_one_line(errpara, empty_database):
    errpara.take_database(empty_database)
    (errpara.folder / "a.txt").write_text("We like tea.\n")
    (errpara.folder / "deep.toml").write_text(f"pivots = {'[' * 5000}{']' * 5000}")
    errpara("corpus import a a.txt --source-lang en --target-lang de")
    done = errpara("campaign create a --corpus a --config deep.toml", status=1)
    assert done.stderr == "errpara: deep.toml has a value that is too deep or too long.\n"

    need(Path("/dev/full").exists(), "/dev/full")
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "errpara", "corpus", "export", "a"]
        done = subprocess.run(command, env=errpara.env, stdout=full, stderr=subprocess.PIPE)
    assert done.stderr == b"errpara: The disk is full. Make room, and run the command again.\n"
