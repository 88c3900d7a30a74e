"""What the processes of `benchmarks.survey` do. Django must be set up before this is imported."""

import logging
import os
import random
import re
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection

from benchmarks import scale_campaign, scale_language
from benchmarks.scratch import execute
from benchmarks.survey_lines import Researcher, not_run
from benchmarks.survey_meter import Meter
from errpara.campaigns.configuration import draft_campaign
from errpara.campaigns.kept_figures import compute_if_wanted
from errpara.campaigns.lifecycle import create_campaign, start_campaign
from errpara.campaigns.models import Campaign
from errpara.campaigns.runner import steps_of
from errpara.campaigns.steps import Step
from errpara.corpus.models import Sentence
from errpara.corpus.storage import import_corpus

CROWD, SYSTEMS, WAVE = 100, 10, 500
ROUND_TRIP = {"engine": "backwards", "parser": "words", "detector": "rule"}
SETTINGS: dict[str, dict[str, Any]] = {
    "error-driven": ROUND_TRIP,
    "targeted": ROUND_TRIP,
    "whispers": {"engine": "backwards", "pivots": "de", "methods": "Non-Expert, NMT"},
    "systems": {},
}


def build(study: str, size: int, paths: dict[str, Path]) -> list[str]:
    """Run a campaign to its end, and keep the database in each state. A line is a step's total."""
    call_command("migrate", verbosity=0)
    User.objects.create_superuser("researcher")
    sentences = [_sentence(number, SYSTEMS * (study == "systems")) for number in range(size)]
    corpus = import_corpus(
        name="big", sentences=sentences, source_language="en", target_language="de"
    )
    campaign = draft_campaign(preset=study, name="big", corpus=corpus, **SETTINGS[study])
    start_campaign(campaign=create_campaign(campaign=campaign))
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
    while scale_campaign.answer(campaign.pk, WAVE):
        run()
    for name, seconds in spent.items():
        meter.report(name, "ok", seconds, longest[name])
    compute_if_wanted(campaign_id=campaign.pk)
    _keep(paths["finished"])
    return meter.faults


def _sentence(number: int, systems: int) -> Sentence:
    text, reference = scale_language.sentence(number)
    dice, words = random.Random(number), reference.split()
    outputs = {
        f"system{n}": " ".join(word for word in words if dice.random() > (n + 1) / 30)
        for n in range(systems)
    }
    document = str(number // scale_campaign.SENTENCES_A_DOCUMENT)
    return Sentence(
        key=str(number), document=document, text=text, references=[reference], outputs=outputs
    )


def _keep(path: Path) -> None:
    path.unlink(missing_ok=True)
    connection.cursor().execute("VACUUM INTO %s", [str(path)])


def survey(only: str) -> list[str]:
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
