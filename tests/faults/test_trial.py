"""Each kind of fault once. TEST_FAULTS and TEST_SEED give a longer or another run."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.faults.services import postgres_programs
from tests.parts import need


@pytest.mark.slow
def test_campaigns_survive_faults(tmp_path, pytestconfig):
    need(postgres_programs(), "PostgreSQL's programs")
    need(shutil.which("redis-server"), "redis-server")
    count, seed = os.environ.get("TEST_FAULTS", "0"), os.environ.get("TEST_SEED", "1")
    command = [sys.executable, "-m", "tests.faults", tmp_path, count, seed]
    with subprocess.Popen(command, cwd=pytestconfig.rootpath, stdout=subprocess.PIPE) as trial:
        output = trial.stdout.read().decode()
    print(output)
    assert trial.returncode == 0, f"The logs are in {tmp_path}"

    result = json.loads(output)
    assert not any(result["wrong"].values()), result["wrong"]
    assert all(result["planted"].values()), "A check missed planted damage"
    assert result["counts"]["prolific_payments"]
    assert result["counts"]["submitted_without_redis"] >= result["faults"].get("restart_redis", 0)
