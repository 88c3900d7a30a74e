"""A finished campaign whose gain can be rated, and raters who see that gain."""

from errpara.campaigns.configuration import draft_campaign
from errpara.campaigns.lifecycle import create_campaign
from errpara.corpus.reader import read_rows
from errpara.corpus.storage import import_corpus
from tests import toy
from tests.studies.error_driven.editing import finish, mend, sentences


def draft(rows=None, **settings):
    rows = rows or [{"text": text} for text in sentences(8)]
    languages = {"source_language": "en", "target_language": "eo"}
    corpus = import_corpus(name="pilot", sentences=read_rows(rows), **languages)
    engines = {"engine": "toy", "parser": "toy", "detector": "rule"}
    return create_campaign(
        campaign=draft_campaign(name="pilot", corpus=corpus, **engines, **settings)
    )


def improved(rows=None, *, writer=None, **settings):
    """One person writes every change, and another checks it."""
    campaign = toy.run(draft(rows, **settings))
    team = [toy.new_worker(campaign, note="Wanda"), toy.new_worker(campaign, note="Vera")]
    finish(campaign, team[:1])
    finish(campaign, team[::-1])
    assert campaign.state == "finished"
    if writer is not None:
        campaign.project.workers.filter(pk=team[0].pk).update(**{"note": ""} | writer)
    return campaign


def discerning(content):
    """90 for the mended translation, 60 for the original one, and 0 for a control."""
    source = content["source"]
    scores = {toy.foreign(mend(source)): 90, toy.foreign(source, toy.MISTAKES): 60}
    return {"score": scores.get(content["text"], 0)}
