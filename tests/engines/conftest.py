import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

from tests.engines.stand_in_hub import StandInHub

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def models(tmp_path, monkeypatch):
    """Each test converts into a folder of its own, unless it uses `real_models`."""
    monkeypatch.setenv("ERRPARA_MODELS", str(tmp_path / "models"))
    return tmp_path / "models"


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A hub on loopback. Clients read its address at import, so reach it through `python`."""
    with StandInHub() as server:
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub-cache"))
        monkeypatch.setenv("STANZA_RESOURCES_URL", f"{server.url}/index/resolve/main")
        for name in ("HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_TOKEN", "STANZA_MODEL_URL"):
            monkeypatch.delenv(name, raising=False)
        yield server


@pytest.fixture
def python():
    """Run code in a new process that has the registry imported, and return what it prints."""

    def run(code):
        program = f"from errpara.engines.registry import *\n{dedent(code)}"
        done = subprocess.run(
            [sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True, timeout=300
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout.splitlines()

    return run


@pytest.fixture(scope="session")
def marian(tmp_path_factory):
    """English into German, with no target label."""
    from tests.engines.tiny_translators import make_marian

    return make_marian(tmp_path_factory.mktemp("marian") / "forward", "en", "de")
