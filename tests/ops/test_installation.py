"""What a stranger gets: the wheel, the Compose file and the program in a process of its own."""

import ast
import subprocess
import sys
import tomllib
from contextlib import suppress
from importlib.metadata import packages_distributions
from pathlib import Path
from zipfile import ZipFile

import requests
import yaml
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.cli.conftest import eventually

ROOT = Path(__file__).parent.parent.parent
PACKAGES = ["errpara", "evaluation", "hits"]
HEAVY = "boto3 ctranslate2 nltk numba pyarrow sacrebleu scipy spacy stanza torch transformers"
ASK_FOR_HELP = """
import contextlib, sys
from pathlib import Path
import errpara.cli.management.commands as commands
from errpara.cli.main import main

for words in [[], *([path.stem] for path in Path(*commands.__path__).glob("[a-z]*.py"))]:
    sys.argv = ["errpara", *words, "--help"]
    with contextlib.suppress(SystemExit):
        main()
    assert words or "django" not in sys.modules
import errpara.urls, errpara.wsgi
print(*sys.modules, file=sys.stderr)
"""


def files_of(*folders):
    paths = (path for folder in folders for path in (ROOT / folder).rglob("*") if path.is_file())
    return [path for path in paths if "__pycache__" not in path.parts]


def test_the_wheel_has_every_file_and_works_elsewhere(errpara, tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with ZipFile(wheel) as archive:
        archive.extractall(site := tmp_path / "site")
    for base, folders in [(site, PACKAGES), (site / "errpara", ["locale", "static", "templates"])]:
        assert [p for p in files_of(*folders) if not (base / p.relative_to(ROOT)).exists()] == []
    errpara.env["PYTHONPATH"] = str(site)
    assert str(site / "errpara" / "static") in errpara("findstatic hits/worker.css").stdout


def test_every_import_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    lines = [*project["dependencies"], *extras["deepl"], *extras["spacy"]]
    declared = {canonicalize_name(Requirement(line).name) for line in lines}
    imported = set()
    for path in (path for path in files_of(*PACKAGES) if path.suffix == ".py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module.partition(".")[0])
    givers = packages_distributions()
    undeclared = {
        name
        for name in imported - {*PACKAGES, *sys.stdlib_module_names}
        if not declared & set(map(canonicalize_name, givers.get(name, [])))
    }
    # Each comes with a declared package, which also sets its version.
    # COMET is imported only in the environment that its user names.
    assert undeclared - {"comet"} <= {"botocore", "language_data", "redis", "urllib3"}


def test_help_and_the_web_load_no_heavy_library(errpara):
    command = [sys.executable, "-c", ASK_FOR_HELP]
    done = subprocess.run(command, env=errpara.env, capture_output=True, text=True, check=True)
    assert "usage: errpara improve" in done.stdout
    assert set(HEAVY.split()) & set(done.stderr.split()) == set()


def test_the_image_has_every_extra_that_a_user_can_be_told_to_install():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = ",".join(sorted(project["optional-dependencies"].keys() - {"dev"}))
    assert f"'/source[{extras}]'" in (ROOT / "Dockerfile").read_text()


def test_the_compose_services_run_as_plain_processes_behind_a_proxy(server, port):
    server.env |= {
        "ERRPARA_PUBLIC_URL": "https://lab.example",
        "ERRPARA_TRUSTED_PROXY": "127.0.0.1",
        "ERRPARA_RATE_FACTOR": "0.001",
    }
    del server.env["DJANGO_ALLOW_ASYNC_UNSAFE"]
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    for name in ("web", "worker", "beat"):
        line = services[name]["command"].removeprefix("errpara ")
        server.start(line.replace("0.0.0.0", f"127.0.0.1 --port {port}"))
    assert "no issues (0 silenced)" in server("check --deploy --fail-level WARNING").stdout

    def get(path, client=None):
        headers = {"Host": "lab.example", "X-Forwarded-For": client}
        with suppress(requests.ConnectionError):
            url = f"http://127.0.0.1:{port}{path}"
            return requests.get(url, headers=headers, allow_redirects=False)

    assert eventually(lambda: get("/readyz")).json()["redis"] == "ok"
    check = services["web"]["healthcheck"]["test"].replace("8000", str(port))
    subprocess.run(check.replace("python", sys.executable), shell=True, check=True)
    assert "max-age" in get("/admin/login/").headers["Strict-Transport-Security"]
    # The proxy adds the last address. What comes before it is the client's own claim.
    clients = ["192.0.2.1", "192.0.2.9, 192.0.2.1", "192.0.2.2"]
    assert [get("/work/wrong/", client).status_code for client in clients] == [404, 429, 404]
    eventually(lambda: "celery@" in (server.folder / "worker.log").read_text())
    assert [process.poll() for process in server.started] == [None] * 3
    assert "in use" in server("restore any --replace", status=1).stderr
