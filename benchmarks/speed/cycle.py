"""How fast workers accept, see and submit HITs, here and in Turkle 3.1. Needs Linux."""

import json
import os
import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from statistics import median, quantiles

from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from benchmarks.results import against, print_table
from benchmarks.scratch import Site, execute, postgres_url, scratch_site
from benchmarks.speed.load import (
    CONTENT,
    ITEMS,
    SLOTS,
    Browser,
    Entrance,
    Tally,
    count_queries,
    work_at_once,
)
from benchmarks.timing import cpu_seconds, peak_megabytes
from hits.models import HIT, Assignment, Item, Project
from hits.offers import invite_workers

THREADS = 8
REWARD = Decimal("0.10")
SHARE_DONE, MOST_GROWTH = 0.9, 1.5
LOADING_SECONDS = 300

Seeded = tuple[list[Entrance], dict[str, int]]  # how each worker gets in, and a cycle's queries


def server(
    python: Path, *, workers: int = 50, hits: int = 356, rounds: int = 3, cycles: int = 5
) -> None:
    """Time the workers' cycle on the PostgreSQL at DATABASE_URL, beside Turkle's.

    PYTHON is that of an environment with turkle==3.1.0, waitress and psycopg2-binary.

    A cycle is all that a browser asks for from one HIT's page to the next, apart from static files.
    That is a POST and a GET here; in Turkle it is a POST, the accept, the page and its frame. Both
    run under Waitress with the same threads, and take turns. HITs have five items and three slots,
    and the workers are simulated. Queries are those that Django logs, with BEGIN and COMMIT; the
    check of a kept connection, once a request on both sides, is not among them. Turkle slows down
    as its batch grows, so the default is small: the 356 HITs of the 2010 study.
    """
    check_supply(hits, workers, rounds * cycles)
    url = postgres_url()
    with (
        turkle(python, url, hits, workers) as peer,
        errpara("errpara", url, hits, workers, is_capped=False) as free,
        errpara("errpara with a cap", url, hits, workers) as capped,
    ):
        take_turns([peer, free, capped], rounds, cycles)
    for side in (free, capped):
        by_cpu = peer.cpu_a_cycle / side.cpu_a_cycle
        print(f"{side.name}: {side.speed / peer.speed:.2f} times Turkle ({by_cpu:.2f} by CPU)")


def embedded(
    python: Path,
    english: Path,
    *,
    workers: int = 12,
    hits: int = 356,
    rounds: int = 3,
    cycles: int = 25,
) -> None:
    """Count the cycles that are refused on SQLite while Apertium translates ENGLISH, and in Turkle.

    PYTHON and the cycle are as in `speed cycle`.
    """
    check_supply(hits, workers, rounds * cycles)
    with turkle(python, "", hits, workers) as peer, errpara("errpara", "", hits, workers) as ours:
        site, machines = ours.site, ["--engine=apertium", "--parser=chunks"]
        site.run("corpus", "import", "mt", english, "--source-lang=en", "--target-lang=es")
        site.run("campaign", "create", "mt", "--corpus=mt", "--preset=error-driven", *machines)
        site.run("campaign", "start", "mt")
        deadline = time.monotonic() + LOADING_SECONDS
        while not (before := translations(site)):
            if time.monotonic() > deadline:
                sys.exit("Nothing has been translated. Try `errpara doctor`.")
            time.sleep(0.2)
        take_turns([ours], rounds, cycles)
        made = translations(site) - before
        take_turns([peer], rounds, cycles)
    print(f"errpara's child stored {made} translations while its workers worked")
    if not made:
        sys.exit("That does not count. Give a longer text, or more cycles.")


def growth(*, workers: int = 50, hits: int = 4000, rounds: int = 20, cycles: int = 5) -> None:
    """Time a cycle's requests with --hits HITs and with ten times as many, nine in ten done.

    They come one at a time, under a cap, from a worker who has shared in all the earlier HITs. The
    database is on the PostgreSQL at DATABASE_URL, or else in SQLite.
    """
    url = os.environ.get("DATABASE_URL", "")
    with (
        errpara("small", url, hits, workers, share_done=SHARE_DONE) as small,
        errpara("large", url, 10 * hits, workers, share_done=SHARE_DONE) as large,
    ):
        del small.browsers[1:], large.browsers[1:]
        take_turns([small, large], rounds, cycles)
    for first, request in enumerate(["Submitting and handing out", "Showing"]):
        less, more = (1000 * median(side.tally.seconds[first::2]) for side in (small, large))
        print(f"{request}: {less:.1f} ms and {more:.1f} ms, {against(more / less, MOST_GROWTH)}")


def check_supply(hits: int, workers: int, cycles: int) -> None:
    # Each worker also warms up and ends with a HIT in hand, and the last HITs suit only some.
    if hits < (needed := workers * (cycles + 2) // SLOTS + 30):
        sys.exit(f"The work would run out. Give --hits {needed}, or fewer cycles.")


def translations(site: Site) -> int:
    with closing(sqlite3.connect(site.home / "errpara.db")) as database:
        return int(database.execute("SELECT count(*) FROM campaigns_translation").fetchone()[0])


@dataclass
class Side:
    """A running site with its workers. Times are totals, in seconds, since the warm-up."""

    name: str
    site: Site
    pid: int
    browsers: list[Browser]
    queries: dict[str, int]
    tally: Tally = field(default_factory=Tally)
    wall: float = 0.0
    cpu: float = 0.0
    database_cpu: float = 0.0

    def run_round(self, cycles: int) -> None:
        backends, cpu, start = self._backends(), cpu_seconds(self.pid), time.perf_counter()
        work_at_once(self.browsers, cycles, self.tally)
        self.wall += time.perf_counter() - start
        self.cpu += cpu_seconds(self.pid) - cpu
        self.database_cpu += sum(
            spent - backends.get(pid, 0) for pid, spent in self._backends().items()
        )

    @property
    def speed(self) -> float:
        return self.tally.cycles / self.wall

    @property
    def cpu_a_cycle(self) -> float:
        return (self.cpu + self.database_cpu) / self.tally.cycles

    def figures(self) -> dict[str, object]:
        seconds, each = self.tally.seconds, 1000 / max(self.tally.cycles, 1)
        waits = median(seconds), quantiles(seconds, n=20)[-1], max(seconds)
        return {
            "Site": self.name,
            "Done, refused": f"{self.tally.cycles}, {self.tally.refused}",
            "A second": f"{self.speed:.1f}",
            "Queries (BEGIN, COMMIT)": "{all} ({brackets})".format_map(self.queries),
            "CPU ms: web, database": f"{self.cpu * each:.1f}, {self.database_cpu * each:.1f}",
            "Peak MB": f"{peak_megabytes(self.pid):.0f}",
            "Request s: median, 95%, most": ", ".join(f"{wait:.3f}" for wait in waits),
        }

    def _backends(self) -> dict[int, float]:
        if not (url := self.site.database_url):
            return {}
        others = "datname = current_database() AND pid <> pg_backend_pid()"
        rows = execute(url, f"SELECT pid FROM pg_stat_activity WHERE {others}")
        return {pid: cpu_seconds(pid) for (pid,) in rows}


def take_turns(sides: list[Side], rounds: int, cycles: int) -> None:
    for side in sides * rounds:
        side.run_round(cycles)
    print_table(side.figures() for side in sides)


@contextmanager
def errpara(
    name: str, url: str, hits: int, workers: int, *, share_done: float = 0, is_capped: bool = True
) -> Iterator[Side]:
    with scratch_site(url) as site:
        seeded = site.call(seed, hits, int(hits * share_done), workers + 1, is_capped)
        yield from _serve(name, site, seeded)


@contextmanager
def turkle(python: Path, url: str, hits: int, workers: int) -> Iterator[Side]:
    with scratch_site(url, DJANGO_SETTINGS_MODULE="") as site:
        site.program = [python, "-m", "benchmarks.speed.turkle"]
        site.environment["TURKLE_FILE"] = str(site.home / "turkle.db")
        seeded = json.loads(site.run("seed", f"--hits={hits}", f"--workers={workers}"))
        yield from _serve("Turkle", site, seeded)


def _serve(name: str, site: Site, seeded: Seeded) -> Iterator[Side]:
    entrances, queries = seeded
    with site.serving("serve", f"--threads={THREADS}") as running:
        browsers = [Browser(running.port, Entrance(*entrance)) for entrance in entrances]
        work_at_once(browsers, 1, Tally())  # to warm up, and to give each worker a first HIT
        yield Side(name, site, running.pid, browsers, queries)


def seed(hits: int, done: int, workers: int, is_capped: bool) -> Seeded:
    """Fill a new errpara, and count a cycle's queries with one of the workers.

    They have shared the first `done` HITs, whose items and answers are left out.
    """
    call_command("migrate", verbosity=0)
    budget = REWARD * SLOTS * hits if is_capped else None
    project = Project.objects.create(name="cycle", status=Project.Status.OPEN, budget=budget)
    batch = project.batches.create(kind="paraphrase", language="en", reward=REWARD, minutes=60)
    crowd = invite_workers(project=project, count=workers)
    rows = HIT.objects.bulk_create(
        HIT(batch=batch, slots=SLOTS, unfilled_slots=left, open_slots=left)
        for left in [0] * done + [SLOTS] * (hits - done)
    )
    Item.objects.bulk_create(
        # No two are alike, so that no cache of texts helps.
        Item(
            hit=hit,
            position=position,
            content=CONTENT | {"before": f"On day {hit.pk}-{position}, the council "},
        )
        for hit in rows[done:]
        for position in range(1, ITEMS + 1)
    )
    now = timezone.now()
    terms = {"reward": REWARD, "cost": REWARD, "expires_at": now, "submitted_at": now}
    turns = (
        Assignment(hit=rows[n // SLOTS], worker=crowd[n % workers], status="submitted", **terms)
        for n in range(done * SLOTS)
    )
    Assignment.objects.bulk_create(turns, batch_size=2000)
    if done and connection.vendor == "postgresql":
        with connection.cursor() as cursor:  # as autovacuum would have, in all that time
            cursor.execute("VACUUM ANALYZE")
    spare, *entrances = (Entrance("POST", worker.link, {}) for worker in crowd)
    return entrances, count_queries(spare)
