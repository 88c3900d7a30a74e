"""Scripted workers who answer by file. A score depends only on the texts that were shown.

So a stored rating shows whether it was credited to the right texts.
"""

import csv
import io
import zlib
from pathlib import Path

from tests.releases import user
from tests.releases.user import errpara, foreign

MOST_FILES = 30


def worth(*texts):
    return 70 + zlib.crc32(" ".join(sorted(texts)).encode()) % 25


def score(scale, first, second):
    """Fluency is how much better the second text is. Adequacy is the same in either order."""
    return worth(second) - worth(first) if scale == "fluency" else worth(first, second)


def quality(source, translation):
    """An output's score, which falls by 12 for each word that does not belong."""
    wrong = set(translation.split()) - set(foreign(source).split())
    return max(75 + worth(translation) // 4 - 12 * len(wrong), 0)


def answer(row):
    """The answer columns for one row of a file."""
    shown = {name.removeprefix("Input."): text for name, text in row.items()}
    task = shown["task"]
    if "Answer.vote" in task:
        return {"vote": "yes"}
    if "Answer.best" in task:
        return {"best": 1}
    if "Answer.wrong" in task:
        return {"wrong": shown["translation"].replace("zork", "[[zork]]", 1)}
    if "Answer.text" in task:
        return {"text": f"{shown['span']} indeed"}
    if "Answer.mistakes" in task:
        given = quality(shown["source"], shown["translation"])
        return {"mistakes": "minor: [missing]", "score": given}
    if shown.get("candidate"):
        return {"score": score("translation-adequacy", shown["source"], shown["candidate"])}
    return {"score": score("fluency" if "fluent" in task else "adequacy", shown["a"], shown["b"])}


def fill_in(campaign, worker):
    """Send a worker a file of the open HITs, and receive their answers."""
    sent = errpara(f"crowd send {campaign} --worker {worker} --yes").lstrip("\ufeff")
    reader = csv.DictReader(io.StringIO(sent))
    with Path("answers.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, reader.fieldnames)
        writer.writeheader()
        for row in reader:
            writer.writerow(row | {f"Answer.{name}": given for name, given in answer(row).items()})
    errpara(f"crowd receive {campaign} answers.csv")


def finish(campaign):
    """Bring in one new worker after another, until the campaign has finished."""
    errpara(f"campaign run {campaign}")
    for number in range(MOST_FILES):
        if user.states()[campaign] == "finished":
            return
        fill_in(campaign, f"newcomer-{number}")
    raise AssertionError(errpara(f"campaign status {campaign}"))
