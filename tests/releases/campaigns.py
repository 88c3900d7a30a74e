"""Seeded campaigns of every study, with a simulated crowd, for `seeded.py` to compare.

python -m tests.releases.campaigns NAME FILE runs one in the current folder, and saves its results.
"""

import hashlib
import itertools
import json
import secrets
import sys
from pathlib import Path

from tests.releases import user
from tests.releases.user import GARBLED, errpara, foreign, reworded, write

TEXTS = [
    f"{who} saw {what} near {where}."
    for where in ("the old mill", "the murky pond")
    for who in ("Our neighbour", "A tired judge", "Nobody else")
    for what in ("the grim verdict", "a small boat", "one grim sailor")
]
TEXTS.append(TEXTS[0])  # a repeated sentence shares its first copy's work
REFERENCES = [foreign(text) for text in TEXTS]
# Some of their outputs are equal, and so are rated once.
SYSTEMS = {
    "Good": REFERENCES,
    "Fair": [foreign(reworded(text, {"boat": "goat", "grim": "green"})) for text in TEXTS],
    "Poor": [foreign(reworded(text, GARBLED | {"near": "under"})) for text in TEXTS],
}
SLIDERS = {"candidates_per_task": 20, "controls_per_task": 6, "ratings_per_task": 2}


def import_corpus(name="news", count=None, systems=()):
    write("source.txt", TEXTS[:count])
    write("reference.txt", REFERENCES[:count])
    for system in systems:
        write(f"{system}.txt", SYSTEMS[system][:count])
    errpara(
        f"corpus import {name} source.txt --source-lang en --target-lang de "
        "--reference reference.txt " + " ".join(f"--system {each}={each}.txt" for each in systems)
    )


def toml(**settings):
    write("settings.toml", (f"{name} = {json.dumps(value)}" for name, value in settings.items()))
    return "settings.toml"


def create(name, preset, corpus="news", **settings):
    errpara(
        f"campaign create {name} --corpus {corpus} --preset {preset} --config {toml(**settings)}"
    )


def simulate(name):
    """Run a campaign to its end, and return its name."""
    errpara(f"campaign run {name} --simulate")
    assert user.states()[name] == "finished", errpara(f"campaign status {name}")
    return name


def follow_up(line):
    """Run a command that drafts a campaign, and return the draft's name."""
    known = user.states()
    errpara(line)
    (name,) = user.states().keys() - known.keys()
    return name


def exclude_a_worker(name, table):
    errpara(f"crowd exclude {name} {user.table(name, table)[0]['worker']}")


def appraise_rows(systems, keys, target):
    """Two raters' scores in Appraise's nine columns. Each system is worse than the one before."""
    return [
        f"{rater},{system},{key},TGT,eng,{target},{90 - 20 * rank - 3 * key - len(rater)},10,15"
        for rater in ("ann", "boris")
        for rank, system in enumerate(systems)
        for key in keys
    ]


def mqm_rows(count=None):
    """Two raters' errors in MQM's TSV. They mark the first wrong word of each output."""
    yield "system\tdoc\tdoc_id\tseg_id\trater\tsource\ttarget\tcategory\tseverity\tcomment"
    for system, (rater, severity) in itertools.product(
        SYSTEMS, [("ann", "Major"), ("bo", "Minor")]
    ):
        for key, (text, output) in enumerate(zip(TEXTS[:count], SYSTEMS[system], strict=False), 1):
            error = "No-error\tNo-error"
            if wrong := [word for word in output.split() if word not in foreign(text).split()]:
                output = output.replace(wrong[0], f"<v>{wrong[0]}</v>", 1)
                error = f"Accuracy/Mistranslation\t{severity}"
            yield f"{system}\t\t{key}\t{key}\t{rater}\t{text}\t{output}\t{error}\t"


# Each of these yields the name of a campaign whenever its results are to be compared.


def targeted():
    import_corpus()
    create("study", "targeted", engine="toy", edit_percent=100, seed=2, choose_workers=2)
    yield simulate("study")
    errpara("campaign overrule study 1 --original")
    exclude_a_worker("study", "judgments")
    yield simulate("study")


def error_driven():
    import_corpus(count=9)
    create("study", "error-driven", engine="toy", parser="chunks", min_run=1)
    yield simulate("study")
    errpara(f"campaign configure study {toml(scales='translation-adequacy', **SLIDERS)}")
    yield simulate("study")
    create("marked", "error-driven", engine="toy", parser="chunks", detector="marking")
    yield simulate("marked")


def whispers():
    import_corpus(count=6)
    methods = "Expert, Non-Expert, NMT, HT French, PE French, GNE-NMT French"
    settings = {"pivots": "fr es", "methods": methods, "screening": "people"}
    create("study", "whispers", engine="toy", **settings, **SLIDERS)
    yield simulate("study")
    write("late.txt", (reworded(text, {"saw": "spotted"}) for text in TEXTS[:6]))
    errpara("campaign import-method study Late late.txt")
    yield simulate("study")
    exclude_a_worker("study", "ratings")
    yield simulate("study")
    write("scores.csv", appraise_rows(["Expert", "Late", "Non-Expert"], range(1, 7), "eng"))
    errpara("ratings import study scores.csv --scale adequacy")
    yield "study"


def esa():
    import_corpus(systems=SYSTEMS)
    create("study", "systems", protocol="esa", raters_per_hit=2, prefill="detector")
    yield simulate("study")
    exclude_a_worker("study", "assessments")
    yield simulate("study")


def mqm():
    import_corpus(systems=SYSTEMS)
    create("study", "systems", protocol="mqm", engines="toy", rates_references=True)
    yield simulate("study")


def da():
    import_corpus(systems=SYSTEMS)
    create("study", "systems", protocol="da", rate_against="reference")
    yield simulate("study")
    create("paired", "systems", protocol="side-by-side")
    yield simulate("paired")


def adaptive():
    import_corpus(systems=SYSTEMS)
    create("study", "systems", protocol="da", adaptive_percent=60, ratings_per_hit=10)
    yield simulate("study")


def imported():
    write("errors.tsv", mqm_rows())
    errpara("ratings import errors errors.tsv --source-lang en --target-lang de")
    yield "errors"
    write("scores.csv", appraise_rows(SYSTEMS, range(1, 13), "deu"))
    errpara("ratings import scores scores.csv --source-lang en --target-lang de")
    yield "scores"


def improve():
    import_corpus()
    texts = ["They saw the grim verdict.", "We met one grim sailor near the gate."]
    pairs = ({"text": text, "rewrite": text.replace("grim", "stern")} for text in texts)
    write("memory.jsonl", map(json.dumps, pairs))
    create("study", "improve", engine="toy", memory="memory.jsonl")
    yield simulate("study")


def rate_gain():
    import_corpus()
    create("study", "targeted", engine="toy", edit_percent=100, seed=2)
    simulate("study")
    yield simulate(follow_up("campaign rate-gain study"))
    yield "study"


def fix():
    import_corpus(systems=SYSTEMS)
    create("study", "systems", protocol="esa", engines="toy")
    simulate("study")
    yield simulate(follow_up("campaign fix study --system toy"))
    yield "study"


CAMPAIGNS = {
    run.__name__.replace("_", "-"): run
    for run in (
        *(targeted, error_driven, whispers, esa, mqm, da, adaptive, imported, improve),
        *(rate_gain, fix),
    )
}


def seed_secrets():
    """Make tokens and pseudonyms the same in every run. Gold items are drawn by a token."""

    def series():
        numbers = itertools.count()
        return lambda size=32: hashlib.shake_128(b"%d" % next(numbers)).hexdigest(size)

    secrets.token_hex, secrets.token_urlsafe = series(), series()


if __name__ == "__main__":
    seed_secrets()
    user.set_up()
    stages = enumerate(CAMPAIGNS[sys.argv[1]](), 1)
    found = {f"{number}:{name}": user.results(name) for number, name in stages}
    Path(sys.argv[2]).write_text(json.dumps(found))
