"""Which engines and parsers work here, for `errpara doctor` and for forms."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

from errpara.engines.devices import gpu_problem, has_gpu
from errpara.engines.neural.conversion import encoder_availability
from errpara.engines.registry import (
    TRANSLATORS,
    default_parsers,
    default_translators,
    get_parser,
    get_translator,
)
from evaluation.errors import UserError

LABELS = {
    "opus": "Opus-MT, on this machine",
    "t5": "T5, on this machine",
    "apertium": "Apertium, on this machine",
    "google": "Google Translate, which is sent your text",
    "deepl": "DeepL, which is sent your text",
    "amazon": "Amazon Translate, which is sent your text",
}


class Finding(NamedTuple):
    name: str
    ok: bool
    detail: str


def diagnose(source: str, target: str) -> list[Finding]:
    """Check that each engine could make the round trip, and each parser read the source."""
    checks = {name: partial(_round_trip, name, source, target) for name in default_translators()}
    parsers = default_parsers(source, as_in_2010=True)
    checks |= {name: partial(get_parser(name).check, source) for name in parsers}
    with ThreadPoolExecutor(len(checks)) as pool:  # a silent network then costs one time-out
        return list(pool.map(_finding, checks, checks.values()))


def diagnose_engines(names: Iterable[str], source: str, target: str) -> list[Finding]:
    """Check that each named engine could make the round trip. No hosted service is asked."""
    return [_finding(name, partial(_round_trip, name, source, target)) for name in names]


def diagnose_encoders() -> list[Finding]:
    """Check that the detector's and the judge's encoders are here or can be fetched."""
    from errpara.engines.neural.encoder import LAYERS, MEANING_MODEL, MODEL

    models = {"the detector’s encoder": MODEL, "the judge’s encoder": MEANING_MODEL}
    return [
        _finding(n, partial(encoder_availability, model, LAYERS)) for n, model in models.items()
    ]


def diagnose_gpu() -> Finding:
    if problem := gpu_problem():
        return Finding("GPU", ok=False, detail=f"{problem} Until then, the processor is used.")
    return Finding(
        "GPU", ok=True, detail="will be used" if has_gpu() else "none, and none is needed"
    )


def _round_trip(name: str, source: str, target: str) -> str:
    translator = get_translator(name)
    both_ways = [translator.check(source, target), translator.check(target, source)]
    return "; ".join(dict.fromkeys(both_ways))


def _finding(name: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding(name, ok=True, detail=check())
    except UserError as error:
        return Finding(name, ok=False, detail=str(error))


def named_engines() -> dict[str, str]:
    """The label of each engine that needs no model to be named."""
    return {name: LABELS.get(name, name) for name in TRANSLATORS if ":" not in name}


def working_engines(source: str, target: str) -> dict[str, str]:
    """The label of each engine that is here, can be fetched or has a key. Loads no model."""
    offered = named_engines()
    with ThreadPoolExecutor(len(offered)) as pool:  # a silent network then costs one time-out
        works = list(pool.map(lambda name: _works(name, source, target), offered))
    return {name: label for (name, label), ok in zip(offered.items(), works, strict=True) if ok}


def _works(name: str, source: str, target: str) -> bool:
    try:
        engine = get_translator(name)
        engine.check(source, target)
        return engine.supports(source, target)
    except UserError:
        return False
