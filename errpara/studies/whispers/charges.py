"""The characters that a hosted engine has yet to be sent for the methods."""

from django.db.models.functions import Length

from errpara.campaigns.hosted_charges import (
    Bill,
    Charge,
    Leg,
    Texts,
    distinct_texts,
    hosted_engine,
    sentences_at,
)
from errpara.campaigns.models import Campaign, Entry
from errpara.engines.registry import get_translator
from errpara.studies.whispers.chains import Operation, Recipe
from errpara.studies.whispers.methods import machine_pairs
from errpara.studies.whispers.models import MethodStage, Output
from errpara.studies.whispers.settings import Settings


def method_charges(campaign: Campaign) -> list[Charge]:
    bill = Bill()
    if hosted_engine(campaign.engine):
        _count_methods(bill, campaign)
        _count_outputs(bill, campaign)
    if Settings.of(campaign).screening == Settings.Screening.OFF:
        return bill.charges()
    # Screening may yet discard some of what was counted.
    return [each._replace(is_exact=not each.characters) for each in bill.charges()]


def _count_methods(bill: Bill, campaign: Campaign) -> None:
    """Count what the methods will send for the sentences that none has begun on."""
    engine = get_translator(campaign.engine)
    routes = [
        _route(campaign, recipe)
        for recipe in Settings.of(campaign).recipes()
        if all(engine.supports(*pair) for pair in machine_pairs(campaign, recipe))
    ]
    bill.follow(routes, Texts(distinct_texts(sentences_at(campaign, MethodStage.values), "text")))


def _route(campaign: Campaign, recipe: Recipe) -> list[Leg]:
    """List a method's legs. People's steps bear no engine's name, so they cost nothing."""
    sources = [campaign.source_language, *(link.language for link in recipe.links)]
    return [
        Leg(
            campaign.engine if link.operation == Operation.MT else f":{link}", source, link.language
        )
        for source, link in zip(sources, recipe.links, strict=False)
    ]


def _count_outputs(bill: Bill, campaign: Campaign) -> None:
    for step in campaign.chain_steps.filter(operation=Operation.MT):
        waiting = step.outputs.filter(stage=Output.Stage.WAITING, entry__stage=Entry.Stage.CROWD)
        if step.parent_id:
            later = waiting.exclude(parent__stage__in=Output.ENDED)
            texts = Texts(
                distinct_texts(waiting.filter(parent__stage=Output.Stage.DONE), "parent__text"),
                sum(later.values_list(Length("entry__sentence__text"), flat=True)),
            )
        else:
            texts = Texts(distinct_texts(waiting, "entry__sentence__text"))
        bill.send(Leg(step.engine, step.source_language, step.language), texts)
