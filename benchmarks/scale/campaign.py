"""How a whole campaign's steps and pages grow with its size."""

import os
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import islice
from statistics import median
from typing import Any
from urllib.request import Request, urlopen

from django.conf import settings as django_settings
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client

from benchmarks.campaigns import read_settings
from benchmarks.results import against, print_table
from benchmarks.scale import made_up
from benchmarks.scratch import postgres_url, scratch_site
from benchmarks.timing import peak_megabytes, thread_seconds
from errpara.campaigns.kept_figures import compute_if_wanted, wanted_figures
from errpara.campaigns.models import Campaign
from errpara.campaigns.runner import runnable_campaigns, steps_of
from errpara.campaigns.simulation import CHANNEL
from errpara.studies.models import ErrorSpan, Judgment, Variant
from hits import leases
from hits.models import Assignment, Worker

STEP_ALLOWANCE, MOST_GROWTH = 1.1, 1.5
CROWD, WARM_UP_SENTENCES, REPEATS = 100, 20, 15
SETTINGS: dict[str, Any] = {"preset": "error-driven", "engine": "backwards", "parser": "words"}
# Autovacuum's own default rule. It wakes once a minute, in which this crowd does days of work.
STALE_TABLES = """
    SELECT relname FROM pg_stat_user_tables WHERE n_mod_since_analyze > 50 + 0.1 * n_live_tup
"""


def campaign(
    *, sentences: int = 1357, times: int = 10, wave: int = 50, settings: Sequence[str] = ()
) -> None:
    """Run a whole error-driven campaign at the paper's size, beside one of --times that size.

    This measures errpara's own overhead: the text is made up, and the models cost next to nothing.
    Each size has its own database on the PostgreSQL at DATABASE_URL, its own worker process and web
    server, and the two take turns. A step's time includes asking what is due. Its CPU time includes
    PostgreSQL's, if that runs here. --settings are NAME=JSON.

    Outside the timing, a simulated crowd answers a --wave of HITs whenever the worker is idle, and
    tables are vacuumed as autovacuum would over the weeks of a real campaign. Needs Linux.
    """
    with ExitStack() as stack:
        sizes, changes = (sentences, sentences * times), read_settings(settings)
        small, large = studies = [Study(stack, size, wave, changes) for size in sizes]

        def timed(measure: Callable[[Study], float], repeats: int = REPEATS) -> list[float]:
            pairs = [[measure(study) for study in studies] for _ in range(repeats)]
            return [1000 * median(side) for side in zip(*pairs, strict=True)]

        run(small, large, times, stop_halfway=True)
        waits = {"hand out a HIT": timed(lambda study: study.outside(hand_out, study.pk))}
        for page in ("first page", "overview"):
            waits[page] = timed(partial(Study.view, page=page))
        print_growth("Halfway, median ms", waits, MOST_GROWTH)
        run(small, large, times, stop_halfway=False)

        few, many = (study.outside(census, study.pk) for study in studies)
        print_table({"Finished": name, "Small": few[name], "Large": many[name]} for name in few)
        for title, less, more in (("Wall", small.wall, large.wall), ("CPU", small.cpu, large.cpu)):
            steps = {step: [less[step], more[step]] for step in less}
            steps["all steps"] = [less.total(), more.total()]
            print_growth(f"{title} seconds", steps, STEP_ALLOWANCE * times)

        waits = {"report, first view": timed(partial(Study.view, page="report"), repeats=1)}
        for page in small.outside(pages, small.pk):
            waits[page] = timed(partial(Study.view, page=page))
        print_growth("Finished, median ms", waits, MOST_GROWTH)
        peaks = {
            "worker": [peak_megabytes(study.in_worker(os.getpid)) for study in studies],
            "web process": [peak_megabytes(study.server.pid) for study in studies],
        }
        print_growth("Peak MB", peaks, MOST_GROWTH)


def print_growth(title: str, figures: Mapping[str, Sequence[float]], most: float) -> None:
    print_table(
        {
            title: name,
            "Small": f"{less:.2f}",
            "Large": f"{more:.2f}",
            "Ratio": against(more / less, most),
        }
        for name, (less, more) in figures.items()
    )


class Study:
    """One side of the comparison, with a process for its worker and one for all else."""

    def __init__(
        self, stack: ExitStack, sentences: int, wave: int, changes: dict[str, Any]
    ) -> None:
        site = stack.enter_context(scratch_site(postgres_url(), ERRPARA_ENGINES=made_up.ENGINES))
        site.run("migrate", "-v0")
        self.in_worker = stack.enter_context(site.process())
        self.outside = stack.enter_context(site.process())
        self.in_worker(made_up.use_encoder)
        self.outside(made_up.use_encoder)
        self._wave, self._cookie = wave, self.outside(log_in)
        self.server = stack.enter_context(site.serving("serve"))
        self.wall, self.cpu = Counter[str](), Counter[str]()
        # Imports and compilation would pad the small side's times, and so flatter the ratios.
        first = range(sentences, sentences + WARM_UP_SENTENCES)
        self.pk = self.outside(begin, "warm-up", first, changes)
        list(self.turns())
        self.wall.clear()
        self.cpu.clear()
        self.pk = self.outside(begin, "made-up", range(sentences), changes)

    def turns(self, *, stop_halfway: bool = False) -> Iterator[bool]:
        while True:
            self.outside(vacuum)
            moved, spent = self.in_worker(take_turn, self.pk)
            self.wall.update({step: wall for step, (wall, _) in spent.items()})
            self.cpu.update({step: cpu for step, (_, cpu) in spent.items()})
            yield True
            if not moved and (
                (stop_halfway and self.outside(is_halfway, self.pk))
                or not self.outside(made_up.answer, self.pk, self._wave)
            ):
                return

    def view(self, page: str) -> float:
        url = self.server.url + self.outside(pages, self.pk)[page]
        started = time.perf_counter()
        with urlopen(Request(url, headers={"Cookie": self._cookie})) as response:
            body = response.read()
        if response.url != url:
            raise RuntimeError(f"{url} led to {response.url}.")
        if page == "report" and b"Delivered" not in body:
            raise RuntimeError(f"{url} has no scores yet.")
        return time.perf_counter() - started


def run(small: Study, large: Study, times: int, *, stop_halfway: bool) -> None:
    few, many = (study.turns(stop_halfway=stop_halfway) for study in (small, large))
    while [*islice(few, 1), *islice(many, times)]:
        pass


def begin(name: str, numbers: range, changes: dict[str, Any]) -> int:
    campaign = made_up.start(name, numbers, **SETTINGS, **changes)
    for _ in range(CROWD):
        campaign.project.workers.create(channel=CHANNEL, is_simulated=True)
    return campaign.pk


def take_turn(pk: int) -> tuple[bool, dict[str, tuple[float, float]]]:
    """Run every step once, as a sweep does, with each one's wall and CPU seconds, due or not."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_backend_pid()")
        (backend,) = cursor.fetchone()

    def clocks() -> tuple[float, float]:
        return time.perf_counter(), time.process_time() + thread_seconds(backend)

    moved, spent = 0, {}

    @contextmanager
    def timed(name: str) -> Iterator[None]:
        wall, cpu = clocks()
        yield
        wall_after, cpu_after = clocks()
        spent[name] = wall_after - wall, cpu_after - cpu

    for step in steps_of(Campaign.objects.get(pk=pk)):
        with timed(step.name):
            if campaign := runnable_campaigns().filter(pk=pk).first():
                moved += step(campaign).advance()
    with timed("compute the report"):
        for wanted in wanted_figures().values_list("campaign", flat=True):
            compute_if_wanted(campaign_id=wanted)
    return bool(moved), spent


def vacuum() -> None:
    with connection.cursor() as cursor:
        cursor.execute(STALE_TABLES)
        for (table,) in cursor.fetchall():
            cursor.execute(f"VACUUM ANALYZE {connection.ops.quote_name(table)}")


def is_halfway(pk: int) -> bool:
    spans = ErrorSpan.objects.filter(entry__campaign=pk)
    return 0 < spans.count() <= 2 * spans.filter(is_answered=True).count()


def hand_out(pk: int) -> float:
    """Seconds to lease a HIT to a worker who has a past. The HIT is then given back."""
    workers = Worker.objects.filter(project__campaign=pk, assignments__isnull=False)
    worker = workers.exclude(assignments__status=Assignment.Status.RETURNED).earliest("pk")
    started = time.perf_counter()
    assignment = leases.accept_next(worker=worker)
    seconds = time.perf_counter() - started
    if not assignment:
        raise RuntimeError("No HIT was open halfway. Use more sentences or a smaller --wave.")
    leases.give_back(assignment=assignment)
    return seconds


def log_in() -> str:
    """A researcher's cookie."""
    client, name = Client(), django_settings.SESSION_COOKIE_NAME
    user = User.objects.create_superuser("researcher")
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return f"{name}={client.cookies[name].value}"


def pages(pk: int) -> dict[str, str]:
    own = f"/admin/campaigns/campaign/{pk}"
    spans = ErrorSpan.objects.filter(entry__campaign=pk)
    return {
        "first page": "/admin/",
        "overview": f"{own}/overview/",
        "report": f"{own}/report/",
        "sentence list": f"/admin/campaigns/entry/?campaign__id__exact={pk}",
        "a sentence": f"/admin/campaigns/entry/{spans.earliest('pk').entry_id}/change/",
        "improvements": f"{own}/improvements/",
        "review queue": "/admin/hits/assignment/",
        "workers": "/admin/hits/worker/",
        "HITs": "/admin/hits/hit/",
    }


def census(pk: int) -> dict[str, int]:
    campaign = Campaign.objects.get(pk=pk)
    if campaign.state != Campaign.State.FINISHED:
        raise RuntimeError(f"The campaign has stalled. {campaign.problem}")
    with connection.cursor() as cursor:
        cursor.execute("SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables")
        (size,) = cursor.fetchone()
    return {
        "sentences": campaign.entries.count(),
        "variants": Variant.objects.of(campaign).filter(number__gt=0).count(),
        "judgments": Judgment.objects.filter(worker__project=campaign.project_id).count(),
        "assignments": Assignment.objects.filter(worker__project=campaign.project_id).count(),
        "database bytes a sentence": int(size) // campaign.entries.count(),
    }
