"""How much sooner two workers get a campaign from its sentences to its spans."""

import os
import sys
import time
from contextlib import ExitStack
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from benchmarks.campaigns import new_campaign
from benchmarks.data import read_lines
from benchmarks.scratch import postgres_url, scratch_site
from benchmarks.timing import cpu_seconds
from errpara.campaigns.lifecycle import start_campaign
from errpara.campaigns.models import Campaign
from errpara.celery import app
from errpara.corpus.reader import read_sentences
from errpara.formats.text import TextFile
from errpara.studies.error_driven.models import BEFORE_SPANS

PARSER = "chunks"
POLL_SECONDS, PATIENCE_SECONDS = 0.25, 1800


def campaign_on(texts: list[str], engine: str, target: str) -> Campaign:
    name = f"lines-{Campaign.objects.count()}"
    sentences = read_sentences(source=TextFile("lines", "\n".join(texts)))
    return new_campaign(
        name, sentences, target, preset="error-driven", engine=engine, parser=PARSER
    )


def workers(english: Path, *, sentences: int = 4000) -> None:
    """Time two Celery workers beside one, from sentences to spans with Apertium and chunks.

    It needs PostgreSQL at DATABASE_URL, and at REDIS_URL a database that nothing else uses. Each
    run has a scratch database, a real beat, and one thread a worker. The clock runs from the start
    of the campaign, when the workers answer a ping, so loading the parser counts. Past the end of
    ENGLISH, lines come again with a number, which keeps them out of the cache.
    """
    if not (broker := os.environ.get("REDIS_URL")):
        sys.exit("Set REDIS_URL to a Redis database that nothing else uses.")
    lines = read_lines(english)
    texts = [
        line if number < len(lines) else f"{line} ({number})"
        for number, line in enumerate(islice(cycle(lines), sentences))
    ]
    one, two = (time_with(count, texts, broker) for count in (1, 2))
    print(f"{one / two:.2f} times the throughput")


def time_with(count: int, texts: list[str], broker: str) -> float:
    variables = {"REDIS_URL": broker, "ERRPARA_THREADS": "1"}
    with scratch_site(postgres_url(), **variables) as site, ExitStack() as stack:
        site.run("migrate", "-v0")
        pids = [stack.enter_context(site.start("worker")).pid for _ in range(count)]
        stack.enter_context(site.start("beat"))
        seconds, used = site.call(wait_for_spans, texts, pids)
    shares = " and ".join(f"{each:.1f} CPU s ({each / seconds:.0%} busy)" for each in used)
    print(f"{count} working: {seconds:.1f} s, {len(texts) / seconds:.1f} lines a second; {shares}")
    return float(seconds)


def wait_for_spans(texts: list[str], pids: list[int]) -> tuple[float, list[float]]:
    """Start a campaign. Returns the seconds until its spans, and each worker's CPU seconds."""
    campaign = campaign_on(texts, "apertium", "es")
    size, spent = campaign.corpus.sentences.count(), partial(cpu_seconds, with_children=True)
    deadline = time.monotonic() + PATIENCE_SECONDS
    # Workers of one machine share a name, so replies are counted and not names.
    while len(app.control.ping() or []) < len(pids):
        if time.monotonic() > deadline:
            sys.exit("The workers did not start.")

    before, started = list(map(spent, pids)), time.monotonic()
    start_campaign(campaign=campaign)
    while campaign.entries.exclude(stage__in=BEFORE_SPANS).count() < size:
        campaign.refresh_from_db()
        if campaign.problem or time.monotonic() > deadline:
            sys.exit(campaign.problem or "The campaign did not get to its spans.")
        time.sleep(POLL_SECONDS)
    used = [spent(pid) - earlier for pid, earlier in zip(pids, before, strict=True)]
    return time.monotonic() - started, used
