"""`errpara corpus import` beside the least that Python can do with the same file."""

import csv
import subprocess
import sys
from itertools import count, cycle
from pathlib import Path

from benchmarks.data import read_lines
from benchmarks.results import against
from benchmarks.scratch import scratch_site
from benchmarks.timing import race

MOST = 10
PEER = """
import csv, sqlite3, sys
with open(sys.argv[1], encoding="utf-8", newline="") as file, sqlite3.connect(sys.argv[2]) as db:
    next(rows := csv.reader(file))
    db.execute("CREATE TABLE sentences (id TEXT PRIMARY KEY, text TEXT, reference TEXT)")
    db.executemany("INSERT INTO sentences VALUES (?, ?, ?)", rows)
"""


def importing(sources: Path, references: Path, *, rows: int = 68_000, rounds: int = 3) -> None:
    """Import a CSV file by the command, and by a process that reads `csv` into `sqlite3`.

    The rows repeat the lines of the two files, each with its number so that no two are alike.
    Both sides start Python and write to the same disk. errpara's tables are made beforehand.
    """
    pairs = cycle(zip(read_lines(sources), read_lines(references), strict=True))
    with scratch_site() as site:
        with (path := site.home / "corpus.csv").open("w", encoding="utf-8", newline="") as file:
            (table := csv.writer(file)).writerow(["id", "text", "reference"])
            for number, (text, reference) in zip(range(1, rows + 1), pairs, strict=False):
                table.writerow([number, f"{text} ({number})", f"{reference} ({number})"])
        site.run("corpus", "list")
        names = (f"copy-{number}" for number in count())
        sides = {
            "csv into sqlite3": lambda: subprocess.check_call(
                [sys.executable, "-c", PEER, path, site.home / next(names)]
            ),
            "errpara corpus import": lambda: site.run(
                "corpus", "import", next(names), path, "--source-lang=en", "--target-lang=de"
            ),
        }
        print(f"{rows:,} rows, {path.stat().st_size / 1e6:.1f} MB, {rounds} rounds")
        peer, ours = race(sides, rounds)
        print(against(ours.wall / peer.wall, MOST))
