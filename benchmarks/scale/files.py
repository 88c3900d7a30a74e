"""Whether importing or exporting a large file takes more memory than a small one. Needs Linux."""

import sqlite3
import sys
import time
from contextlib import closing
from itertools import product
from tempfile import TemporaryFile
from typing import NamedTuple
from urllib.request import Request, urlopen

from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection
from django.utils import timezone
from rest_framework.authtoken.models import Token

from benchmarks.campaigns import new_campaign
from benchmarks.results import against, print_table
from benchmarks.scratch import Site, postgres_url, scratch_site
from benchmarks.timing import peak_megabytes, watch
from errpara.campaigns.lifecycle import enrol_sentences
from errpara.corpus.models import Sentence
from errpara.studies.models import Paraphrase
from hits.models import HIT, Answer, Project

ROW = "{0},Sentence {0} says that the ferry leaves at noon and comes back before the storm does.\n"
MOST_GROWTH = 1.2
NAME = "made-up"
WORKERS, PARAPHRASES_A_SENTENCE = 20, 10
# A reader who stalls makes the server hold what it has made meanwhile.
STALL_SECONDS = 5

JUDGMENTS = """
    INSERT INTO studies_judgment (paraphrase_id, worker_id, answer_id, value)
    SELECT p.id, w.id, %s, mod(p.id + w.id, 2)
    FROM studies_paraphrase p CROSS JOIN hits_worker w ORDER BY p.id, w.id LIMIT %s
"""


class Run(NamedTuple):
    lines: int
    megabytes: float
    seconds: float

    def __str__(self) -> str:
        return f"{self.megabytes:.1f} MB, {self.seconds:.1f} s"


def large_import(*, megabytes: int = 200) -> None:
    """Import made-up CSV of that size, and a tenth of it, into SQLite, and watch the write lock.

    Meanwhile another connection takes the lock ten times a second, as a worker's submission does.
    """
    print_table(import_csv(size) for size in (megabytes / 10, megabytes))


def import_csv(megabytes: float) -> dict[str, str]:
    with scratch_site() as site:
        with (path := site.home / "large.csv").open("w") as file:
            size, number = file.write("id,text\n"), 0
            while size < megabytes * 1_000_000 - 200:
                size += file.write(ROW.format(number := number + 1))
        site.run("migrate", "-v0")
        started, waits = time.monotonic(), [0.0]
        with (
            site.start("corpus", "import", "large", path, "--source-lang=en") as process,
            closing(sqlite3.connect(site.home / "errpara.db", timeout=600)) as database,
        ):
            peak = watch(process, meanwhile=lambda: waits.append(wait_for_lock(database)))
        return {
            "File": f"{megabytes:g} MB",
            "Seconds": f"{time.monotonic() - started:.0f}",
            "Peak memory": f"{peak * 1e6 / 2**20:.0f} MiB",
            "Longest wait": f"{max(waits):.1f} s",
        }


def wait_for_lock(database: sqlite3.Connection) -> float:
    asked = time.monotonic()
    database.executescript("BEGIN IMMEDIATE; COMMIT")
    return time.monotonic() - asked


def large_export(*, rows: tuple[int, int] = (10_000, 1_000_000)) -> None:
    """Export a small table and a large one, by the command line and by the API.

    The table is a campaign's judgments, made up and written in plain SQL on the PostgreSQL at
    DATABASE_URL. Each figure is the peak memory of a new process: `errpara campaign export`, or an
    `errpara serve` that sends one file.
    """
    with scratch_site(postgres_url()) as first, scratch_site(postgres_url()) as second:
        sites = [(first, first.call(fill, rows[0])), (second, second.call(fill, rows[1]))]
        ways, table = {"command": by_command, "API": by_api}, []
        for way, (extension, headings) in product(ways, [("jsonl", 0), ("csv", 1)]):
            small, large = runs = [ways[way](site, token, extension) for site, token in sites]
            if (got := [run.lines - headings for run in runs]) != list(rows):
                sys.exit(f"The {way} gave {got} rows of {extension}, not {rows}.")
            ratio = against(large.megabytes / small.megabytes, MOST_GROWTH)
            table.append(
                {"Export": f"{way}, {extension}", "Small": small, "Large": large, "Ratio": ratio}
            )
    print_table(table)


def fill(rows: int) -> str:
    """Make a campaign with so many judgments, and return a token for the API."""
    call_command("migrate", verbosity=0)
    sentences = [
        Sentence(key=str(number), text=f"This is made-up sentence {number}, of no use to anyone.")
        for number in range(rows // (WORKERS * PARAPHRASES_A_SENTENCE) + 1)
    ]
    campaign = new_campaign(NAME, sentences, "de", preset="error-driven")
    enrol_sentences(campaign)
    for _ in range(WORKERS):
        campaign.project.workers.create(channel="simulated", is_simulated=True)
    paraphrases = (
        Paraphrase(entry=entry, start=0, end=4, text=f"That {number}")
        for entry in campaign.entries.all()
        for number in range(PARAPHRASES_A_SENTENCE)
    )
    Paraphrase.objects.bulk_create(paraphrases, batch_size=1000)
    with connection.cursor() as cursor:
        cursor.execute(JUDGMENTS, [one_answer(campaign.project).pk, rows])
        cursor.execute("ANALYZE")
    return str(Token.objects.create(user=User.objects.create_superuser("researcher")).key)


def one_answer(project: Project) -> Answer:
    """Make an answer, for all the made-up judgments to come from."""
    batch = project.batches.get(kind="verify")
    hit = HIT.objects.create(batch=batch, slots=1, unfilled_slots=0, open_slots=0)
    now, worker = timezone.now(), project.workers.earliest("pk")
    done = {"status": "submitted", "expires_at": now, "submitted_at": now}
    assignment = hit.assignments.create(worker=worker, reward=0, cost=0, **done)
    item = hit.items.create(position=1, content={})
    return assignment.answers.create(item=item, value={"vote": "yes"})


def by_command(site: Site, token: str, extension: str) -> Run:
    command = ["campaign", "export", NAME, "judgments", "--format", extension]
    started = time.perf_counter()
    with TemporaryFile() as file, site.start(*command, stdout=file) as export:
        peak, seconds = watch(export), time.perf_counter() - started
        file.seek(0)
        return Run(sum(1 for _ in file), peak, seconds)


def by_api(site: Site, token: str, extension: str) -> Run:
    with site.serving("serve") as server:
        url = f"{server.url}/api/v1/campaigns/{NAME}/judgments.{extension}"
        started = time.perf_counter()
        with urlopen(Request(url, headers={"Authorization": f"Token {token}"})) as file:
            time.sleep(STALL_SECONDS)
            lines = sum(1 for _ in file)
        return Run(lines, peak_megabytes(server.pid), time.perf_counter() - started)
