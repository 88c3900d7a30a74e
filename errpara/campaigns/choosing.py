"""Which engines and parser a campaign runs on."""

from errpara.campaigns.models import Campaign, Component
from errpara.campaigns.whispers.planning import Pair, load_engines
from errpara.engines.base import EngineError
from errpara.engines.registry import Choice, choose_parser, choose_translator

CHOSEN_FIELDS = ["engine", "back_engine", "parser", "choice_notes"]


def choose_components(campaign: Campaign) -> dict[Pair, str]:
    """Load what the campaign names, and fill each blank, unsaved, with the first that loads.

    Returns the engine for each direction in which a method translates.
    """
    if campaign.is_whispers:
        engines, notes = load_engines(campaign)
        campaign.choice_notes = "\n".join(notes)
        return engines
    _choose_for_round_trip(campaign)
    return {}


def _choose_for_round_trip(campaign: Campaign) -> None:
    source, target = campaign.source_language, campaign.target_language
    notes = campaign.choice_notes.splitlines()

    def take(given: str, choice: Choice) -> str:
        if not given:
            notes.append(choice.reason)
        return choice.name

    if not campaign.translates_by_file:
        both_ways = not campaign.back_engine
        forward = choose_translator(campaign.engine, source, target, round_trip=both_ways)
        campaign.engine = take(campaign.engine, forward)
    if campaign.back_engine or campaign.translates_by_file:
        try:
            back = choose_translator(campaign.back_engine, target, source, round_trip=False)
        except EngineError as error:
            raise EngineError(f"On the way back: {error}", permanent=error.permanent) from None
        campaign.back_engine = take(campaign.back_engine, back)
    campaign.parser = take(campaign.parser, choose_parser(campaign.parser, source))
    campaign.choice_notes = "\n".join(notes)


def record(campaign: Campaign, **signatures: str) -> None:
    """Note, by role, what is about to produce results."""
    for role, signature in signatures.items():
        Component.objects.get_or_create(campaign=campaign, role=role, signature=signature)
