"""Tells a broken engine from a sentence that breaks it."""

from collections.abc import Iterator, Sequence

from django.db.models import Model

from errpara.campaigns.models import Campaign, Output
from errpara.campaigns.steps.attempts import Attempts
from errpara.engines.base import HARMLESS_TEXT, EngineError, summarise
from errpara.engines.hosted.translator import HostedTranslator
from errpara.engines.registry import get_translator
from errpara.errors import UserError
from errpara.watchdog import watchdog


def probe_engines(campaign: Campaign, rows: Sequence[Model]) -> None:
    """Return only if the engines behind `rows` translate a harmless text, bypassing the cache."""
    for name, source, target in dict.fromkeys(_directions(campaign, rows)):
        try:
            engine = get_translator(name)
            if isinstance(engine, HostedTranslator):
                continue  # it bills for each text, and reports its own outages
            with watchdog.patient():
                engine.load(source, target)
            engine.translate([HARMLESS_TEXT], source, target)
        except UserError:
            raise
        except Exception as error:
            raise EngineError(
                f"The engine {name} fails even on '{HARMLESS_TEXT}' ({type(error).__name__}: "
                f"{summarise(error)}). Check it; the work will be tried again.",
                permanent=False,
            ) from error


def probe_after_death(campaign: Campaign, rows: Sequence[Model], probes: Attempts) -> None:
    """A probe that hangs ends its process, so it is the next process that reports it."""
    has_hung = probes.deaths()
    probes.forget()
    if has_hung:
        raise EngineError(
            f"The engine hung, or its process was killed, even on '{HARMLESS_TEXT}'. "
            "Check it, and read the worker’s log.",
            permanent=False,
        )
    with probes.at([campaign]):
        probe_engines(campaign, rows)
    probes.forget()


def _directions(campaign: Campaign, rows: Sequence[Model]) -> Iterator[tuple[str, str, str]]:
    if campaign.is_whispers:
        steps = (row.step for row in rows if isinstance(row, Output))
        yield from ((step.engine, step.source_language, step.language) for step in steps)
    elif campaign.is_prepared:
        source, target = campaign.source_language, campaign.target_language
        if not campaign.translates_by_file:
            yield campaign.engine, source, target
        if campaign.translates_back:
            yield campaign.engine_for_way_back, target, source
