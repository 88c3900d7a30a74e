import json
import subprocess
import sys

import pytest

from tests.formats.runaway import CASES


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_a_small_file_is_read_or_refused_within_the_caps(name):
    command = [sys.executable, "-m", "tests.formats.runaway", name]
    result = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)[
        "result"
    ]
    expected = CASES[name][0]
    assert result == expected if isinstance(expected, int) else expected in result
