"""Peak memory of exporting a small table and a large one, by the command line and by the API.

    DATABASE_URL=postgres://… python -m benchmarks.export [--rows 10000 1000000]

The table is a campaign's judgments, made up and written in plain SQL. Each figure is the peak of a
new process: `errpara campaign export`, or an `errpara serve` that sends one file. Needs Linux.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Iterable
from contextlib import ExitStack
from typing import NamedTuple
from urllib.request import Request, urlopen

from benchmarks.scale_site import PROGRAM, Site, against, peak_megabytes, scratch_site
from errpara.campaigns.configuration import draft_campaign

TARGET = 1.2
NAME = "made-up"
WORKERS, PARAPHRASES_A_SENTENCE = 20, 10
# A reader who stalls makes the server hold what it has made meanwhile.
STALL_SECONDS = 5

JUDGMENTS = """
    INSERT INTO campaigns_judgment (paraphrase_id, worker_id, is_control, scale, value)
    SELECT p.id, w.id, false, 'yes-no', mod(p.id + w.id, 2)
    FROM campaigns_paraphrase p CROSS JOIN hits_worker w ORDER BY p.id, w.id LIMIT %s
"""


class Run(NamedTuple):
    lines: int
    megabytes: float
    seconds: float


def fill(rows: int) -> str:
    """Returns a token for the API."""
    from django.contrib.auth.models import User
    from django.db import connection
    from rest_framework.authtoken.models import Token

    from errpara.campaigns.lifecycle import create_campaign, enrol_sentences
    from errpara.corpus.models import Sentence
    from errpara.corpus.storage import import_corpus
    from errpara.studies.models import Paraphrase

    sentences = [
        Sentence(key=str(number), text=f"This is made-up sentence {number}, of no use to anyone.")
        for number in range(rows // (WORKERS * PARAPHRASES_A_SENTENCE) + 1)
    ]
    corpus = import_corpus(name=NAME, sentences=sentences, source_language="en")
    campaign = create_campaign(
        campaign=draft_campaign(
            preset="error-driven", name=NAME, corpus=corpus, target_language="de"
        )
    )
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
        cursor.execute(JUDGMENTS, [rows])
        cursor.execute("ANALYZE")
    return str(Token.objects.create(user=User.objects.create_superuser("researcher")).key)


def by_command(site: Site, token: str, extension: str) -> Run:
    command = [*PROGRAM, "campaign", "export", NAME, "judgments", "--format", extension]
    started = time.perf_counter()
    with subprocess.Popen(command, env=site.environment, stdout=subprocess.PIPE) as export:
        lines = _count(export.stdout or [])
        _, _, usage = os.wait4(export.pid, 0)
    return Run(lines, usage.ru_maxrss * 1024 / 1e6, time.perf_counter() - started)


def by_api(site: Site, token: str, extension: str) -> Run:
    with site.serve() as server:
        url = f"{server.url}/api/v1/campaigns/{NAME}/judgments.{extension}"
        started = time.perf_counter()
        with urlopen(Request(url, headers={"Authorization": f"Token {token}"})) as file:
            time.sleep(STALL_SECONDS)
            lines = _count(file)
        return Run(lines, peak_megabytes(server.pid), time.perf_counter() - started)


def _count(lines: Iterable[bytes]) -> int:
    return sum(1 for _ in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--rows", type=int, nargs=2, default=[10_000, 1_000_000])
    sizes = parser.parse_args().rows
    with ExitStack() as stack:
        sites = []
        for rows in sizes:
            site = stack.enter_context(scratch_site())
            with site.process() as process:
                sites.append((site, process.submit(fill, rows).result()))
        print(f"{'Rows':16}" + "".join(f"{rows:>22,}" for rows in sizes))
        for way, export in (("command", by_command), ("API", by_api)):
            for extension, headings in (("jsonl", 0), ("csv", 1)):
                small, large = runs = [export(site, token, extension) for site, token in sites]
                if (got := [run.lines - headings for run in runs]) != sizes:
                    sys.exit(f"The {way} gave {got} rows of {extension}, not {sizes}.")
                figures = "".join(f"{run.megabytes:9.1f} MB {run.seconds:7.1f} s" for run in runs)
                ratio = against(large.megabytes / small.megabytes, TARGET)
                print(f"{way:8}{extension:8}{figures}{ratio}", flush=True)


if __name__ == "__main__":
    main()
