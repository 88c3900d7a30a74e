"""Whether any command, API route or admin page fails, or locks for long, on a large campaign."""

import logging
import os
import re
import shutil
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Literal, get_args

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection

from benchmarks.scale import made_up
from benchmarks.scale.survey_lines import Researcher, not_run
from benchmarks.scale.survey_meter import Meter
from benchmarks.scratch import execute, scratch_site
from errpara.campaigns.kept_figures import compute_if_wanted
from errpara.campaigns.models import Campaign
from errpara.campaigns.runner import steps_of
from errpara.campaigns.steps import Step

CROWD, SYSTEMS, WAVE = 100, 10, 500
ROUND_TRIP = {"engine": "backwards", "parser": "words", "detector": "rule"}
SETTINGS: dict[str, dict[str, Any]] = {
    "error-driven": ROUND_TRIP,
    "targeted": ROUND_TRIP,
    "whispers": {"engine": "backwards", "pivots": "de", "methods": "Non-Expert, NMT"},
    "systems": {},
}

Study = Literal["error-driven", "targeted", "whispers", "systems"]
State = Literal["open", "finished"]


def survey(
    folder: Path,
    *,
    sentences: int = 13_570,
    studies: Sequence[Study] = get_args(Study),
    states: Sequence[State] = get_args(State),
    only: str = "",
) -> None:
    """Run every command, API route and admin page once, on campaigns of ten times the paper's size.

    Each line gives the CPU seconds, those of the longest write transaction, and the outcome. With
    DATABASE_URL it runs on PostgreSQL, whose seconds count too, if it runs here. A refusal is a
    message for the user, and no failure. --only is a pattern of the lines to run.

    Each study is surveyed twice: with its first HITs open, and finished. Those two databases are
    built once, in SQLite, and kept in FOLDER. Needs Linux.
    """
    folder.mkdir(parents=True, exist_ok=True)
    faults = []
    for study in studies:
        paths = {s: folder.resolve() / f"{study}-{sentences}-{s}.db" for s in get_args(State)}
        if not all(map(Path.exists, paths.values())):
            print(f"\n{study}, being built", flush=True)
            with scratch_site(ERRPARA_ENGINES=made_up.ENGINES) as site:
                faults += site.call(build, study, sentences, paths)
        for state in states:
            print(f"\n{study}, {state}", flush=True)
            faults += survey_copy(paths[state], only)
    if faults:
        sys.exit("\n".join(["\nFailed, or held a transaction too long:", *faults]))


def survey_copy(database: Path, only: str) -> list[str]:
    with scratch_site(os.environ.get("DATABASE_URL", ""), ERRPARA_ENGINES=made_up.ENGINES) as site:
        shutil.copy(database, site.home / "errpara.db")
        embedded = site.changed(DATABASE_URL="")
        embedded.run("migrate", "-v0")
        if site.database_url:
            embedded.run("move", site.database_url)
        return list(site.call(run_lines, only))


def build(study: str, size: int, paths: dict[str, Path]) -> list[str]:
    """Run a campaign to its end, and keep the database in each state. A line is a step's total."""
    made_up.use_encoder()
    call_command("migrate", verbosity=0)
    User.objects.create_superuser("researcher")
    systems = SYSTEMS if study == "systems" else 0
    campaign = made_up.start("big", range(size), systems, preset=study, **SETTINGS[study])
    for number in range(CROWD):
        campaign.project.workers.create(note=f"worker{number}", languages="en de")
    meter, spent, longest = Meter(), defaultdict[str, float](float), defaultdict[str, float](float)

    def advance(step: type[Step[Any]]) -> bool:
        current = Campaign.objects.get(pk=campaign.pk)
        outcome, seconds, held = meter.measure(lambda: str(step(current).advance()))
        spent[step.name] += seconds
        longest[step.name] = max(longest[step.name], held)
        return bool(int(outcome))

    def run() -> None:
        while sum(map(advance, steps_of(campaign))):
            pass

    run()
    _keep(paths["open"])
    while made_up.answer(campaign.pk, WAVE):
        run()
    for name, seconds in spent.items():
        meter.report(name, "ok", seconds, longest[name])
    compute_if_wanted(campaign_id=campaign.pk)
    _keep(paths["finished"])
    return meter.faults


def _keep(path: Path) -> None:
    path.unlink(missing_ok=True)
    connection.cursor().execute("VACUUM INTO %s", [str(path)])


def run_lines(only: str) -> list[str]:
    made_up.use_encoder()
    os.chdir(settings.HOME)
    logging.disable()
    meter, researcher = Meter(), Researcher()
    paragraphs = list(researcher.paragraphs())
    with _original() as restore:
        for paragraph in paragraphs:
            if lines := [(label, act) for label, act in paragraph if re.search(only, label)]:
                for line in lines:
                    meter.line(*line)
                restore()
    print(f"Not run: {', '.join(not_run())}")
    return meter.faults


@contextmanager
def _original() -> Iterator[Callable[[], None]]:
    """Yields a function that puts the database back as it is now."""
    name = connection.settings_dict["NAME"]
    server = os.environ["DATABASE_URL"].replace(str(name), "postgres")

    def drop(database: str) -> None:
        execute(server, f"DROP DATABASE IF EXISTS {database} WITH (FORCE)")

    def copy(source: str, target: str) -> None:
        connection.close()
        if server:
            drop(target)
            execute(server, f"CREATE DATABASE {target} TEMPLATE {source} STRATEGY FILE_COPY")
        else:
            shutil.copy(source, target)

    if server:
        connection.cursor().execute("VACUUM ANALYZE")
    copy(name, original := f"{name}_original")
    try:
        yield partial(copy, original, name)
    finally:
        if server:
            drop(original)
