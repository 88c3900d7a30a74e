import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks import GROUPS
from benchmarks.__main__ import main, parse

ROOT = Path(__file__).parents[1]
COMMANDS = [
    (page, shlex.split(words))
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
    for words in re.findall(r"python -m benchmarks([^`>\n]+)", page.read_text())
]


@pytest.mark.parametrize("words", [words for _, words in COMMANDS], ids=" ".join)
def test_a_command_in_the_docs_parses(words):
    group, name, *arguments = words
    assert callable(parse(group, name, arguments))


def test_each_benchmark_is_named_on_the_page_that_it_lists():
    listed = {
        (ROOT / "docs" / benchmark.page, group, name)
        for group, benchmarks in GROUPS.items()
        for name, benchmark in benchmarks.items()
    }
    assert listed <= {(page, *words[:2]) for page, words in COMMANDS}


def test_the_list_has_every_benchmark_and_loads_no_errpara():
    command = [sys.executable, "-X", "importtime", "-m", "benchmarks"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)

    assert done.stdout.count(" docs/") == sum(map(len, GROUPS.values()))
    assert not re.search(r"\| +(errpara|evaluation|numpy)", done.stderr)


def test_a_benchmark_gets_its_arguments(tmp_path, capsys):
    (file := tmp_path / "lines.txt").write_text("See https://example.com for more.\nIt rains.\n")
    parse("text", "screening", [str(file), "--lang", "en"])()
    assert re.search(r"(?i)url +\| 1 of 2 \(50.0%\)", capsys.readouterr().out)


def test_an_unknown_name_is_refused():
    with pytest.raises(SystemExit, match="No benchmark is named 'text bleu'"):
        main(["text", "bleu"])
