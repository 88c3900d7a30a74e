"""Whole commands, from the start of Python to its exit."""

import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.scratch import scratch_site
from benchmarks.timing import race

DJANGO = "import django.contrib.admin, django.core.management, django.core.wsgi, django.db.models"


def start(*, rounds: int = 10) -> None:
    """Time `errpara campaign list`, which loads every study, beside Python importing Django.

    That is its ORM, admin, commands and WSGI handler. The second race empties the home each time.
    """
    with scratch_site() as site:
        sides: dict[str, Callable[[], object]] = {
            "Django": partial(subprocess.check_call, [sys.executable, "-c", DJANGO]),
            "errpara": partial(site.run, "campaign", "list"),
        }
        sides["errpara"]()
        print(f"{rounds} starts")
        race(sides, rounds)
        print(f"{rounds} first starts")
        race(sides, rounds, partial(shutil.rmtree, site.home))


def score(hypotheses: Path, references: Path, *, lang: str, rounds: int = 3) -> None:
    """Time `errpara score` beside the `sacrebleu` command, and print what each of them gives.

    Each has run once before the clock starts, so that TER's search is compiled.
    """
    is_asian = lang[:2] in ("zh", "ja")
    peer: list[str | Path] = [
        sys.executable,
        "-m",
        "sacrebleu",
        references,
        "-i",
        hypotheses,
        "-b",
        "-w",
        "2",
    ]
    peer += ["-l", f"xx-{lang[:2]}", *["--ter-normalized", "--ter-asian-support"] * is_asian]
    with scratch_site() as site:
        ours = partial(site.run, "score", hypotheses, references, "--lang", lang, "--metric")
        for metric in ("chrf", "bleu", "ter"):
            print(ours(metric), end="")
            theirs = partial(subprocess.check_output, [*peer, "-m", metric], text=True)
            timed = race({"sacrebleu": theirs, "errpara": partial(ours, metric)}, rounds)
            print(f"sacrebleu gives {timed[0].result}")
