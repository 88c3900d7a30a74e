"""Do two Celery workers do nearly twice the work of one?

    DATABASE_URL=... REDIS_URL=... python -m benchmarks.celery_workers FILE [--sentences 4000]

One worker, then two, take a campaign from sentences to spans with Apertium and chunks. Each run has
a scratch database, a real beat, and one thread a worker. The clock runs from the start of the
campaign, when the workers answer a ping, so loading the parser counts. Past the end of FILE, lines
come again with a number, which keeps them out of the cache. Give Redis a database of its own.
"""

import argparse
import os
import subprocess
import time
from contextlib import ExitStack, suppress
from itertools import cycle, islice
from pathlib import Path

from benchmarks.scale_site import PROGRAM, scratch_site
from benchmarks.translations import read_lines
from errpara.campaigns.configuration import draft_campaign
from errpara.studies.error_driven.models import BEFORE_SPANS

TARGET_RATIO = 1.7
POLL_SECONDS = 0.25
PATIENCE_SECONDS = 1800


def run_campaign(texts: list[str], workers: list[int]) -> tuple[float, list[float]]:
    """The seconds that it took, and the CPU seconds that each worker spent meanwhile."""
    from errpara.campaigns.lifecycle import create_campaign, start_campaign
    from errpara.celery import app
    from errpara.corpus.reader import read_sentences
    from errpara.corpus.storage import import_corpus
    from errpara.formats.text import TextFile

    sentences = read_sentences(source=TextFile("lines", "\n".join(texts)))
    corpus = import_corpus(
        name="news", sentences=sentences, source_language="en", target_language="es"
    )
    campaign = draft_campaign(
        preset="error-driven", name="news", corpus=corpus, engine="apertium", parser="chunks"
    )
    create_campaign(campaign=campaign)
    deadline = time.monotonic() + PATIENCE_SECONDS
    # Workers of one machine share a name, so replies are counted and not names.
    while len(app.control.ping() or []) < len(workers):
        if time.monotonic() > deadline:
            raise SystemExit("The workers did not start.")

    before, started = list(map(family_seconds, workers)), time.monotonic()
    start_campaign(campaign=campaign)
    while campaign.entries.exclude(stage__in=BEFORE_SPANS).count() < len(sentences):
        campaign.refresh_from_db()
        if campaign.problem or time.monotonic() > deadline:
            raise SystemExit(campaign.problem or "The campaign did not get to its spans.")
        time.sleep(POLL_SECONDS)
    used = [family_seconds(pid) - earlier for pid, earlier in zip(workers, before, strict=True)]
    return time.monotonic() - started, used


def family_seconds(pid: int) -> float:
    """CPU time of a process and its descendants, as Linux tells it."""
    ticks, children = 0, []
    with suppress(FileNotFoundError, ProcessLookupError):
        ticks = sum(map(int, Path(f"/proc/{pid}/stat").read_text().rsplit(")")[-1].split()[11:15]))
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return ticks / os.sysconf("SC_CLK_TCK") + sum(family_seconds(int(each)) for each in children)


def measure(texts: list[str], count: int, broker: str) -> float:
    with scratch_site(REDIS_URL=broker, ERRPARA_THREADS="1") as site, ExitStack() as stack:

        def start(command: str) -> int:
            process = stack.enter_context(
                subprocess.Popen(
                    [*PROGRAM, command], env=site.environment, stdout=subprocess.DEVNULL
                )
            )
            stack.callback(process.terminate)
            return process.pid

        workers = [start("worker") for _ in range(count)]
        start("beat")
        with site.process() as process:
            seconds, used = process.submit(run_campaign, texts, workers).result()
    shares = " and ".join(f"{each:.1f} CPU s ({each / seconds:.0%} busy)" for each in used)
    print(f"{count} working: {seconds:.1f} s, {len(texts) / seconds:.1f} lines a second; {shares}")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description="Time two Celery workers beside one.")
    parser.add_argument("file", type=Path, help="English, a sentence a line")
    parser.add_argument("--sentences", type=int, default=4000)
    options = parser.parse_args()
    if not (broker := os.environ.get("REDIS_URL")):
        parser.error("Set REDIS_URL to a Redis database that nothing else uses.")
    lines = read_lines(options.file)
    texts = [
        line if number < len(lines) else f"{line} ({number})"
        for number, line in enumerate(islice(cycle(lines), options.sentences))
    ]
    one, two = (measure(texts, count, broker) for count in (1, 2))
    print(f"{one / two:.2f} times the throughput; the target is {TARGET_RATIO}")


if __name__ == "__main__":
    main()
