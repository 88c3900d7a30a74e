"""An engine that makes other mistakes in each language, and campaigns with several of them."""

import re

from errpara.campaigns.configuration import draft_campaign
from errpara.campaigns.lifecycle import create_campaign, start_campaign
from errpara.campaigns.runner import advance_campaign
from errpara.corpus.reader import read_rows
from errpara.corpus.storage import import_corpus
from errpara.engines.base import EngineError
from evaluation.errors import UserError
from tests.studies.error_driven.editing import take_turn
from tests.toy import MISTAKES, Toy, foreign, new_worker

GARBLED = {"de": ["grim", "verdict"], "fr": ["murky", "pond"], "cs": list(MISTAKES)}
VERDICT, POND = "She read the grim verdict.", "We swam in the murky pond."


class Polyglot(Toy):
    """It fails in each language that is `down`: for good if that maps to True."""

    name = "polyglot"

    def __init__(self):
        super().__init__()
        self.down = {}
        self.mute = set()  # pairs of a language and a text for which it gives nothing

    def load(self, source, target):
        if target in self.down:
            raise EngineError("It is down.", permanent=self.down[target])
        return "polyglot 1"

    def translate(self, texts, source, target):
        self.load(source, target)
        if target == "en":
            return [re.sub("-o", "", text) for text in texts]
        return [in_language(text, target) * ((target, text) not in self.mute) for text in texts]


def in_language(text, language):
    return foreign(text, {word: MISTAKES[word] for word in GARBLED.get(language, ())})


def draft_languages(*texts, languages="de,fr", name="app", corpus=None, **settings):
    corpus = corpus or import_corpus(
        name=name, sentences=read_rows([{"text": text} for text in texts]), source_language="en"
    )
    usual = {"engine": "polyglot", "parser": "toy", "detector": "rule"}
    draft = draft_campaign(name=name, corpus=corpus, target_language=languages, **usual | settings)
    return create_campaign(campaign=draft)


def run_languages(campaign):
    """Run each language as the sweep does, which logs a problem and goes on."""

    def advance(language):
        try:
            return advance_campaign(campaign_id=language.pk)
        except UserError:
            return True

    if campaign.state == "draft":
        start_campaign(campaign=campaign)
    while sum(map(advance, campaign.languages())):
        pass
    campaign.refresh_from_db()
    return campaign


def finish_languages(campaign, team=None, **habits):
    """People take turns until nobody has anything to do."""
    run_languages(campaign)
    team = team or list(campaign.project.workers.all()) or [new_worker(campaign) for _ in "abc"]
    for worker in team:
        worker.project.refresh_from_db()
    while sum(bool(take_turn(worker, **habits)) for worker in team):
        run_languages(campaign)
    return run_languages(campaign)
