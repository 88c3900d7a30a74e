"""Run the same seeded campaigns under a commit and under the working tree, and print what differs.

python -m tests.releases.seeded COMMIT [CAMPAIGN ...]
"""

import argparse
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from tests.releases.campaigns import CAMPAIGNS
from tests.releases.user import ENVIRONMENT, differences

ROOT = Path(__file__).parents[2]
SCRIPTS = [Path("tests/releases", name) for name in ("__init__.py", "user.py", "campaigns.py")]
CACHE = Path(gettempdir(), "errpara-seeded")
TIME = re.compile(r"\d{4}-?\d\d-?\d\dT[\d:.]+(Z|\+00:00)?|\b\d{10}\.\d+")

MACHINE_TIME = re.compile(r"Machine time.*(\n.+)+")


class Tree:
    """Source code, which runs each campaign in an empty installation under `folder`."""

    def __init__(self, source, folder):
        self.source, self.folder = source, folder

    def run(self, name):
        """Run a campaign, and return its results as JSON."""
        home = shutil.copytree(self.empty_home, self.folder / name)
        self.python(home, "tests.releases.campaigns", name, "results.json")
        return (home / "results.json").read_text()

    @cached_property
    def empty_home(self):
        (home := self.folder / "empty").mkdir(parents=True)
        self.python(home, "errpara", "migrate", "--verbosity=0")
        return home

    def python(self, home, *arguments):
        own = {"PYTHONPATH": str(self.source), "ERRPARA_HOME": str(home)}
        environment = os.environ | ENVIRONMENT | own | {"DATABASE_URL": "", "REDIS_URL": ""}
        subprocess.run([sys.executable, "-m", *arguments], cwd=home, env=environment, check=True)


def git(*arguments):
    return subprocess.run(["git", *arguments], cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout


def unpack(commit, folder):
    """Put the commit's files in a new folder, with today's campaigns among them."""
    folder.mkdir()
    subprocess.run(["tar", "-x", "-C", folder], input=git("archive", commit), check=True)
    for script in SCRIPTS:
        shutil.copy(ROOT / script, folder / script)
    return folder


def cache_of(commit):
    """The folder that keeps the commit's results for as long as the campaigns are the same."""
    key = git("rev-parse", commit) + b"".join((ROOT / each).read_bytes() for each in SCRIPTS)
    (folder := CACHE / hashlib.sha256(key).hexdigest()[:16]).mkdir(parents=True, exist_ok=True)
    return folder


def timeless(text):
    """Read results, leaving out the times of day and the seconds that each step took."""
    stages = json.loads(TIME.sub("0", text))
    for results in stages.values():
        for step in results["report"]["steps"]:
            del step["seconds"]
        files = results["files"]
        del files["machine-time.csv"]
        printed = "\n".join(files["campaign report NAME"])
        files["campaign report NAME"] = MACHINE_TIME.sub("", printed).splitlines()
    return stages


def show(lines, most):
    """Print the first few differences in each column of a table, part of a report, or file."""
    seen = Counter()
    for line in lines:
        seen[place := re.sub(r"/\d+(?=/|$)", "/*", line.partition(": ")[0])] += 1
        if seen[place] <= most:
            print(f"  {line}")
    for place, count in seen.items():
        if count > most:
            print(f"  {place}: {count - most} more")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("commit")
    parser.add_argument("campaigns", nargs="*", help=f"default: {' '.join(CAMPAIGNS)}")
    parser.add_argument("--most", type=int, default=2, help="differences to show of each kind")
    options = parser.parse_args()
    if unknown := set(options.campaigns) - CAMPAIGNS.keys():
        parser.error(f"There is no campaign {min(unknown)}. Use any of: {' '.join(CAMPAIGNS)}.")

    cache, total = cache_of(options.commit), 0
    with TemporaryDirectory() as folder:
        before = Tree(unpack(options.commit, Path(folder, "source")), Path(folder, "before"))
        after = Tree(ROOT, Path(folder, "after"))
        for name in options.campaigns or CAMPAIGNS:
            if not (kept := cache / f"{name}.json").exists():
                kept.write_text(before.run(name))
            lines = list(differences(timeless(kept.read_text()), timeless(after.run(name))))
            print(f"{name}: {len(lines) or 'no'} differences", flush=True)
            show(lines, options.most)
            total += len(lines)
    sys.exit(1 if total else 0)


if __name__ == "__main__":
    main()
