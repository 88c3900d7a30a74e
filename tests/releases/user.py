"""Runs errpara's commands in this process, with toys for its models, and collects what they give.

It names no table of the database and no function behind a command, so it runs under any commit.
"""

import io
import json
import re
import sys
from contextlib import nullcontext, redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import django
from django.core.management import execute_from_command_line

from errpara.engines.base import BaseTranslator
from evaluation.errors import UserError
from evaluation.text.tokens import tokenize

ENVIRONMENT = {
    "DJANGO_SETTINGS_MODULE": "errpara.settings",
    "ERRPARA_ENGINES": "toy=tests.releases.user.Engine",
}
GARBLED = dict.fromkeys(["grim", "verdict", "murky", "pond", "sailor", "neighbour"], "zork blat")
# What comes back from a pivot in other words, so that methods differ.
DRIFT = {"fr": {"old": "aged", "saw": "noticed"}, "es": {"near": "beside", "old": "former"}}

TABLES = (
    *("sentences", "spans", "paraphrases", "judgments", "variants", "improvements", "memory"),
    *("outputs", "ratings", "assessments", "workers", "assignments", "payments"),
)
EXPORTS = ["lattices.plf"] + [
    f"{variant}.{file}"
    for variant in ("best", "oracle")
    for file in ("source.txt", "target.txt", "ids.txt", "tmx")
]
RATING_FILES = [
    "--batch-info",
    "--format appraise --columns 9",
    "--format mqm",
    "--scale adequacy --columns 11",
    "--scale fluency",
    "--scale translation-adequacy --batch-info",
]


class Engine(BaseTranslator):
    """Every foreign language is English with -o after each word. It garbles a few words."""

    def translate(self, texts, source, target):
        plain = [text.replace("-o", "") for text in texts]
        if target == "en":
            return [reworded(text, DRIFT.get(source, {})) for text in plain]
        return [foreign(reworded(text, GARBLED)) for text in plain]


class Scorer:
    """Stands in for the learned detector, and suspects just the words that are garbled."""

    threshold = 0.5

    def __init__(self, language):
        self.signatures = {"detector": "toy detector 1"}

    def scoring(self, pairs):
        return nullcontext(self.score(*pair) for pair in pairs)

    def score(self, text, translation):
        return [0.9 if token.text in GARBLED else 0.01 for token in tokenize(text)]


def reworded(text, words):
    return re.sub("[A-Za-z]+", lambda word: words.get(word[0], word[0]), text)


def foreign(text):
    return re.sub("[A-Za-z]+", r"\g<0>-o", text)


def set_up():
    """Start Django, and put toys in place of the three models, wherever they are imported."""
    django.setup()
    from tests import toy

    class Encoder(toy.ToyEncoder):
        """Real words are all much alike, so the judge prefers any of them to a garbled one."""

        def read_alone(self, text):
            tokens, states, _ = reading = super().read_alone(text)
            states[:, 0] += [3 * (token.text not in ("zork", "blat")) for token in tokens]
            return reading

    toys = {
        "LearnedScorer": Scorer,
        "load_meaning_encoder": Encoder,
        "load_aligner": toy.ToyAligner,
    }
    for name, module in list(sys.modules.items()):
        if name.startswith("errpara."):
            for attribute in toys.keys() & vars(module).keys():
                setattr(module, attribute, toys[attribute])


def errpara(line):
    """Run a command, and return its standard output. A refusal is a UserError."""
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as messages:
        try:
            execute_from_command_line(["errpara", *line.split()])
        except SystemExit:
            raise RuntimeError(f"{line}: {messages.getvalue()}") from None
    return out.getvalue()


def write(name, lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines))


def table(campaign, name):
    lines = errpara(f"campaign export {campaign} {name} --format jsonl").splitlines()
    return [json.loads(line) for line in lines]


def report(campaign):
    return json.loads(errpara(f"campaign report {campaign} --json"))


def states():
    rows = (line.split("\t") for line in errpara("campaign list").splitlines())
    return {name: state for name, _, state in rows}


def lines_or_refusal(line):
    try:
        return errpara(line).splitlines()
    except UserError as refusal:
        return [f"Refused: {refusal}"]


def results(campaign):
    """A campaign's report, tables, rating files, exports and delivered file."""
    commands = [
        *(f"ratings export NAME {options}" for options in RATING_FILES),
        *(f"dataset print NAME {file}" for file in EXPORTS),
        "campaign deliver NAME",
        "campaign status NAME",
    ]
    files = {line: lines_or_refusal(line.replace("NAME", campaign)) for line in commands}
    with TemporaryDirectory() as folder:
        files["campaign report NAME"] = lines_or_refusal(
            f"campaign report {campaign} --out {folder}"
        )
        files |= {path.name: path.read_text().splitlines() for path in Path(folder).glob("*.csv")}
    tables = {name: table(campaign, name) for name in TABLES}
    return {"report": report(campaign), "tables": tables, "files": files}


def differences(before, after, path=""):
    """Yield a line for each value that differs between two JSON documents."""
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            pair = (each.get(key, "(absent)") for each in (before, after))
            yield from differences(*pair, f"{path}/{key}")
    elif isinstance(before, list) and isinstance(after, list):
        if len(before) != len(after):
            yield f"{path}: {len(before)} items -> {len(after)} items"
        for index, pair in enumerate(zip(before, after, strict=False)):
            yield from differences(*pair, f"{path}/{index}")
    elif before != after:
        yield f"{path}: {before!r:.200} -> {after!r:.200}"
