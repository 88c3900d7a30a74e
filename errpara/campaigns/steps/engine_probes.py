"""Tells a broken engine from a sentence that breaks it."""

from collections.abc import Sequence

from django.db.models import Model

from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import study_of
from errpara.campaigns.steps.attempts import Attempts
from errpara.core.watchdog import watchdog
from errpara.engines.base import HARMLESS_TEXT, EngineError, summarise
from errpara.engines.hosted.translator import HostedTranslator
from errpara.engines.registry import get_translator
from evaluation.errors import UserError


def probe_engines(campaign: Campaign, rows: Sequence[Model]) -> None:
    """Return only if the engines behind `rows` translate a harmless text, bypassing the cache."""
    for name, source, target in dict.fromkeys(study_of(campaign).engines_behind(rows)):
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
