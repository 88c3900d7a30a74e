"""Engines that the user names in ERRPARA_ENGINES."""

from importlib import import_module
from typing import cast

from errpara.engines.base import SetupError, Translator, summarise

METHODS = ("translate", "supports", "check", "load")


def build_custom(name: str, path: str) -> Translator:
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
    return cast("Translator", engine)
