"""Engines and parsers by name, and the choice among them when the user names none."""

import os
from collections.abc import Callable, Mapping
from functools import cache, partial
from importlib import import_module
from typing import NamedTuple, TypeVar, cast

from errpara.engines.apertium import Apertium
from errpara.engines.base import BaseTranslator, EngineError, Parser, SetupError, summarise
from errpara.engines.hosted.amazon import Amazon
from errpara.engines.hosted.deepl import DeepL
from errpara.engines.hosted.google import Google
from errpara.engines.hosted.openai import OpenAI
from errpara.engines.neural.translator import T5, HuggingFace, Opus
from errpara.engines.parsers.chunks import Chunks
from errpara.engines.parsers.phrases import Phrases, Words
from errpara.engines.parsers.spacy import Spacy, usual_model
from errpara.engines.parsers.stanza import Stanza
from evaluation.errors import UserError

T = TypeVar("T")

# For an engine whose class has no `chunk_size`.
CHUNK_SIZE = 200

# Where a name has a colon, what the user writes after it is passed to the class.
TRANSLATORS: dict[str, Callable[..., BaseTranslator]] = {
    "opus": Opus,
    "t5": T5,
    "hf:NAME_OR_FOLDER": HuggingFace,
    "apertium": Apertium,
    "google": Google,
    "deepl": DeepL,
    "amazon": Amazon,
    "openai:MODEL": OpenAI,
}
PARSERS: dict[str, Callable[..., Parser]] = {
    "stanza": Stanza,
    "stanza:FOLDER": Stanza,
    "spacy:MODEL": Spacy,
    "chunks": Chunks,
    "phrases": Phrases,
    "words": Words,
}

# What a class that ERRPARA_ENGINES names must have.
METHODS = ("translate", "supports", "check", "load")


class Choice(NamedTuple):
    name: str
    reason: str


@cache
def get_translator(name: str) -> BaseTranslator:
    return _build("engine", name, TRANSLATORS)


@cache
def get_parser(name: str) -> Parser:
    return _build("parser", name, PARSERS)


def chunk_size_for(name: str) -> int:
    """How many texts to give an engine at once. Builds nothing, so any name will do."""
    builders = {known.partition(":")[0]: build for known, build in TRANSLATORS.items()}
    return getattr(builders.get(name.partition(":")[0].strip().lower()), "chunk_size", CHUNK_SIZE)


def register_translators(paths: Mapping[str, str]) -> None:
    """Add engines as {name: dotted path of a class}. Each is imported when it is first used."""
    for given, path in paths.items():
        name = given.strip().lower()
        TRANSLATORS[name] = partial(_build_own, name, path.strip())
    get_translator.cache_clear()


def own_translators() -> dict[str, str]:
    """The engines that ERRPARA_ENGINES names, as name=path with commas between."""
    pairs = (each.partition("=") for each in os.environ.get("ERRPARA_ENGINES", "").split(","))
    return {name: path for name, _, path in pairs if name.strip()}


def default_translators() -> list[str]:
    """The engines to try, best first. None is hosted: texts leave only when the user says so."""
    return ["opus", "t5", "apertium"]


def hosted_translators() -> list[str]:
    return ["google", "deepl", "amazon", "openai:MODEL"]


def default_parsers(language: str, *, as_in_2010: bool) -> list[str]:
    """The parsers to try: those of the published figures, after whole trees for the 2010 study."""
    measured = ["chunks", "phrases"]
    return ["stanza", f"spacy:{usual_model(language)}", *measured] if as_in_2010 else measured


def choose_translator(name: str, source: str, target: str, *, round_trip: bool = True) -> Choice:
    """Load the named engine or, if `name` is empty, the first that loads."""
    directions = [(source, target), (target, source)] if round_trip else [(source, target)]

    def load(candidate: str) -> None:
        translator = get_translator(candidate)
        # A direction that is known to fail goes first, before anything is downloaded.
        for direction in sorted(directions, key=lambda each: translator.supports(*each)):
            translator.load(*direction)

    return _choose("engine", name, default_translators(), load)


def check_pair(engine: str, source: str, target: str) -> None:
    if not get_translator(engine).supports(source, target):
        raise UserError(
            f"{engine} cannot translate {source} to {target} here. "
            "Choose another engine; `errpara doctor` says what each one needs."
        )


def choose_parser(name: str, language: str, *, as_in_2010: bool = False) -> Choice:
    """Load the named parser or, if `name` is empty, the first that loads."""
    defaults = default_parsers(language, as_in_2010=as_in_2010)
    return _choose("parser", name, defaults, lambda each: get_parser(each).load(language))


def _choose(kind: str, name: str, defaults: list[str], load: Callable[[str], object]) -> Choice:
    if name:
        load(name)
        return Choice(name, f"Using the {kind} {name}, as asked.")
    notes, permanent = [], True
    for candidate in defaults:
        try:
            load(candidate)
        except EngineError as error:
            notes.append(f"Not {candidate}: {error}")
            permanent &= error.permanent
        else:
            return Choice(candidate, " ".join([f"Using the {kind} {candidate}.", *notes]))
    raise EngineError(" ".join([f"No {kind} could be loaded.", *notes]), permanent=permanent)


def _build(kind: str, name: str, table: Mapping[str, Callable[..., T]]) -> T:
    family, colon, argument = name.partition(":")
    family = family.strip().lower()
    for known, build in table.items():
        if not colon and known == family:
            return build()
        if argument.strip() and known.startswith(f"{family}:"):
            return build(argument.strip())
    raise UserError(f"There is no {kind} '{name}'. Use one of: {', '.join(table)}.")


def _build_own(name: str, path: str) -> BaseTranslator:
    module, _, attribute = path.rpartition(".")
    try:
        kind = getattr(import_module(module), attribute)
    except Exception as error:
        raise SetupError(
            f"The engine {name} cannot be imported as '{path}': {summarise(error)}. "
            "Check ERRPARA_ENGINES, and that the module is on PYTHONPATH."
        ) from error
    if lacking := [method for method in METHODS if not callable(getattr(kind, method, None))]:
        raise SetupError(
            f"The engine {name} ({path}) lacks {', '.join(lacking)}. "
            "Subclass errpara.engines.base.BaseTranslator, and write translate."
        )
    try:
        engine = kind()
    except Exception as error:
        raise SetupError(
            f"The engine {name} ({path}) cannot be made: {summarise(error)}. Mend the class."
        ) from error
    engine.name = getattr(engine, "name", "") or name
    return cast("BaseTranslator", engine)


register_translators(own_translators())
