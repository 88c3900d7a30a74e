import subprocess
import sys
import zipfile
from pathlib import Path

import requests

from tests.cli.conftest import eventually
from tests.parts import need

SCRIPT = Path(__file__).parents[2] / "docs" / "study.py"
# The slang is far above the detector's threshold. Each has one word that a simulated worker can
# swap, for one that Apertium knows better, so the judge has something to send to the voters.
TEXTS = {
    "We ate at an eatery, lol.": "Comimos en un restaurante, jaja.",
    "Is the eatery far, bro?": "¿Está lejos el restaurante, tío?",
    "She has a red frock, smh.": "Tiene un vestido rojo, qué pena.",
    "The eatery is new, tbh.": "El restaurante es nuevo, la verdad.",
    "Her frock is too big, ngl.": "Su vestido es demasiado grande, la verdad.",
}


def run_script(script, errpara, port):
    need(list(Path("/usr/share/apertium/modes").glob("eng-spa.mode")), "Apertium")
    errpara.write("en", *TEXTS)
    errpara.write("es", *TEXTS.values())
    site = f"http://127.0.0.1:{port}"
    errpara.env |= {"ERRPARA_PUBLIC_URL": site, "ERRPARA_TOKEN": errpara("token").stdout.strip()}
    errpara.start(f"serve --port {port}")
    eventually(lambda: "Serving at" in (errpara.folder / "serve.log").read_text())
    line = "pilot en es --source-lang en --target-lang es --engine apertium --parser chunks"
    done = subprocess.run(
        [sys.executable, script, *line.split(), "--crowd", "simulated"],
        cwd=errpara.folder,
        env=errpara.env,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert "Simulated crowd." in done.stdout, done.stderr
    return done.stdout


def test_the_script_in_the_docs_does_a_whole_study(errpara, empty_database, port):
    errpara.take_database(empty_database)
    assert "TER of the oracle" in run_script(SCRIPT, errpara, port)
    site = errpara.env["ERRPARA_PUBLIC_URL"]
    assert len((errpara.folder / "pilot" / "translations.txt").read_text().splitlines()) == 5
    assert "README.md" in zipfile.ZipFile(errpara.folder / "pilot" / "dataset.zip").namelist()
    headers = {"Authorization": f"Token {errpara.env['ERRPARA_TOKEN']}"}
    report = requests.get(f"{site}/api/v1/campaigns/pilot/report/", headers=headers).json()
    assert report["funnel"]["judgments"] > 0
