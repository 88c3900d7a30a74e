"""What does a campaign add to the work of its engine and its parser?

    python -m benchmarks.pipeline FILE [--engine apertium --target-lang es] [--sentences N]

Directly: all lines go to the engine in one call, back in another, and to the parser in a third.

The campaign: reading and importing the file, creating the campaign, and all that `errpara campaign
run` would then do, on an embedded database with an empty cache. That is the same three jobs, and
also the cache, the checks for faulty output, TERp, the span rule, and posting the spans as HITs.
It parses only the sentences whose round trip has a run of errors.

Models and libraries are loaded first, as in a worker that has run before, and that time is shown
apart. Creating the database's tables is not counted.
"""

import argparse
import os
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import django

from benchmarks.stopwatch import Stopwatch
from benchmarks.translations import read_lines
from errpara.campaigns.configuration import draft_campaign
from errpara.core.home import models_folder
from errpara.engines.registry import get_parser, get_translator

SOURCE, PARSER = "en", "chunks"
TARGET_RATIOS = {"t5": 1.15, "apertium": 1.5}
WARM_UP = ["The committee put off its long-awaited decision until spring."]


def run_directly(texts: list[str], engine: str, target: str) -> None:
    translator = get_translator(engine)
    translator.translate(translator.translate(texts, SOURCE, target), target, SOURCE)
    get_parser(PARSER).parse(texts, SOURCE)


def run_campaign(name: str, file: Path, engine: str, target: str) -> None:
    from errpara.campaigns.lifecycle import create_campaign, start_campaign
    from errpara.campaigns.runner import advance_campaign
    from errpara.cli.base import open_text
    from errpara.corpus.reader import read_sentences
    from errpara.corpus.storage import import_corpus

    corpus = import_corpus(
        name=name,
        sentences=read_sentences(source=open_text(file)),
        source_language=SOURCE,
        target_language=target,
    )
    campaign = draft_campaign(
        preset="error-driven", name=name, corpus=corpus, engine=engine, parser=PARSER
    )
    start_campaign(campaign=create_campaign(campaign=campaign))
    while advance_campaign(campaign_id=campaign.pk):
        pass


def describe(name: str) -> str:
    from errpara.campaigns.models import Campaign, StepTime
    from errpara.studies.models import ErrorSpan

    campaign = Campaign.objects.get(name=name)
    stages = Counter(campaign.entries.values_list("stage", flat=True))
    steps = StepTime.objects.filter(campaign=campaign).order_by("pk")
    return (
        f"{ErrorSpan.objects.of(campaign).count()} spans; sentences by stage: {dict(stages)}\n"
        + ", ".join(f"{each.step} {each.seconds:.1f} s" for each in steps)
    )


def compare(texts: list[str], folder: Path, engine: str, target: str, rounds: int) -> None:
    from errpara.campaigns.models import Translation
    from errpara.cli.base import prepare_database

    prepare_database()

    def take_turns(lines: list[str], names: list[str]) -> tuple[Stopwatch, Stopwatch]:
        file, direct, campaign = folder / "lines.txt", Stopwatch(), Stopwatch()
        file.write_text("\n".join(lines), encoding="utf-8")
        for name in names:
            Translation.objects.all().delete()
            with direct.running():
                run_directly(lines, engine, target)
            with campaign.running():
                run_campaign(name, file, engine, target)
        return direct, campaign

    shared, extra = take_turns(WARM_UP, ["warm-up"])
    print(f"loading: {shared} for the engine and the parser, {extra} more for a campaign")
    names = [f"round-{number}" for number in range(rounds)]
    direct, campaign = take_turns(texts, names)
    print(f"{len(texts)} lines, {rounds} times; the last gave {describe(names[-1])}")
    print(f"directly: {direct}\ncampaign: {campaign}")
    print(
        f"{campaign.wall / direct.wall:.2f} times as long ({campaign.cpu / direct.cpu:.2f} by CPU);"
        f" the target is at most {TARGET_RATIOS[engine]}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Time a campaign from import to spans.")
    parser.add_argument("file", type=Path, help="English, a sentence a line")
    parser.add_argument("--engine", choices=TARGET_RATIOS, default="t5")
    parser.add_argument("--target-lang", default="de")
    parser.add_argument("--sentences", type=int, default=1357)
    parser.add_argument("--rounds", type=int, default=1, help="how often the sides take turns")
    options = parser.parse_args()
    texts = read_lines(options.file)[: options.sentences]
    with TemporaryDirectory() as folder:
        os.environ.update(
            ERRPARA_MODELS=str(models_folder()),
            ERRPARA_HOME=folder,
            DATABASE_URL="",
            DJANGO_SETTINGS_MODULE="errpara.settings",
        )
        django.setup()
        compare(texts, Path(folder), options.engine, options.target_lang, options.rounds)


if __name__ == "__main__":
    main()
