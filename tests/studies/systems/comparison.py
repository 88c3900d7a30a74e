"""Three systems whose faults are known, and raters who find them all."""

import re

from errpara.campaigns.configuration import draft_campaign
from errpara.campaigns.lifecycle import create_campaign
from errpara.corpus.reader import read_rows
from errpara.corpus.storage import import_corpus
from hits.kinds.assess.marks import to_json
from tests import toy

NAMES = [
    "Anna",
    "Boris",
    "Carla",
    "Dmitri",
    "Elena",
    "Farid",
    "Greta",
    "Hugo",
    "Ines",
    "Jonas",
    "Kira",
    "Liam",
]
PLACES = [
    "park",
    "hall",
    "shop",
    "barn",
    "yard",
    "mill",
    "dock",
    "farm",
    "café",
    "club",
    "lab",
    "gym",
]
FAULTS = {"Good": {}, "Fair": {"grim": "zork"}, "Poor": toy.MISTAKES}


def source(number):
    name, place = NAMES[number % 12], PLACES[(number + number // 12) % 12]
    return f"{name} read the grim verdict in the {place} on day {number}."


def make_comparison(size=12, *, faults=FAULTS, name="compare", references=True, **settings):
    rows = [
        {
            "text": (text := source(number)),
            "document": f"story {number // 6 + 1}",
            "references": [toy.foreign(text)] * references,
            "outputs": {system: toy.foreign(text, wrong) for system, wrong in faults.items()},
        }
        for number in range(size)
    ]
    languages = {"source_language": "en", "target_language": "eo"}
    corpus = import_corpus(name=name, sentences=read_rows(rows), **languages)
    draft = draft_campaign(name=name, corpus=corpus, preset="systems", **settings)
    return create_campaign(campaign=draft)


def careful(content):
    """Marks each word that does not belong, and takes 20 points off for it."""
    right = re.findall(r"\S+", toy.foreign(content["source"]))
    words = zip(re.finditer(r"\S+", content["text"]), right, strict=False)
    category = "Accuracy/Mistranslation" if "categories" in content else ""
    marks = [(*word.span(), "major", category) for word, due in words if word[0] != due]
    return {"marks": to_json(marks), "score": max(100 - 20 * len(marks), 0), "checked": "on"}


def rate(campaign, reply=careful):
    """One new rater does all that there is, round after round."""
    worker = toy.new_worker(toy.run(campaign))
    while campaign.hits().filter(open_slots__gt=0).exclude(assignments__worker=worker).exists():
        toy.do_all(worker, reply)
        toy.run(campaign)
    return worker
