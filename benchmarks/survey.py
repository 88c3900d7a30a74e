"""Every command, API route and admin page, once, on campaigns of ten times the paper's size.

    [DATABASE_URL=postgres://…] python -m benchmarks.survey FOLDER [--study NAME] [--only REGEX]

Each line gives the CPU seconds, those of the longest write transaction, and the outcome.
PostgreSQL's seconds count too, if it runs here. A refusal is a message for the user, and no
failure. Each study is surveyed twice: with its first HITs open, and finished. Those two databases
are built once, in SQLite, and kept in FOLDER. Needs Linux.
"""

import argparse
import os
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from benchmarks.scale_site import PROGRAM, Site
from benchmarks.scratch import Environment, scratch

STUDIES = ["error-driven", "targeted", "whispers", "systems"]
STATES = ["open", "finished"]
VARIABLES = {
    "DJANGO_SETTINGS_MODULE": "errpara.settings",
    "ERRPARA_ENGINES": "backwards=benchmarks.scale_language.Backwards",
}


def call(function: str, *arguments: Any) -> Any:
    return getattr(import_module("benchmarks.survey_site"), function)(*arguments)


def in_site(environment: Environment, function: str, *arguments: Any) -> list[str]:
    with Site(environment | VARIABLES).process() as process:
        return list(process.submit(call, function, *arguments).result())


def survey(database: Path, only: str) -> list[str]:
    with scratch(os.environ.get("DATABASE_URL", "")) as environment:
        shutil.copy(database, Path(environment["ERRPARA_HOME"]) / "errpara.db")
        embedded = environment | {"DATABASE_URL": ""}
        subprocess.run([*PROGRAM, "migrate", "-v0"], env=embedded, check=True)
        if url := environment["DATABASE_URL"]:
            subprocess.run([*PROGRAM, "move", url], env=embedded, check=True)
        return in_site(environment, "survey", only)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sentences", type=int, default=13_570)
    parser.add_argument("--study", choices=STUDIES, action="append")
    parser.add_argument("--state", choices=STATES, action="append")
    parser.add_argument("--only", default="", metavar="REGEX", help="of the lines to run")
    options, faults = parser.parse_args(), []
    options.folder.mkdir(parents=True, exist_ok=True)
    for study in options.study or STUDIES:
        paths = {
            state: options.folder.resolve() / f"{study}-{options.sentences}-{state}.db"
            for state in STATES
        }
        if not all(map(Path.exists, paths.values())):
            print(f"\n{study}, being built", flush=True)
            with scratch("") as environment:
                faults += in_site(environment, "build", study, options.sentences, paths)
        for state in options.state or STATES:
            print(f"\n{study}, {state}", flush=True)
            faults += survey(paths[state], options.only)
    sys.exit("\n".join(["\nFailed, or held a transaction too long:", *faults]) if faults else 0)


if __name__ == "__main__":
    main()
