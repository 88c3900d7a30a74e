"""Where a function keeps its translations, and how it speaks to its user.

Engines are imported late, since scoring needs none.
"""

import logging
import time
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from evaluation.text.protected import NO_GLOSSARY, Glossary

if TYPE_CHECKING:
    from errpara.engines.hosted.translator import Store
    from errpara.nlp.paraphrasers.base import Translate

logger = logging.getLogger("errpara")

Item = TypeVar("Item")
Leg = tuple[str, str, str]  # an engine, its source language and its target language

QUIET_SECONDS = 2


class Session:
    """Keeps translations in memory, for a script or a notebook. The commands use the disk."""

    def __init__(self) -> None:
        self._stores = dict[tuple[str, ...], "Store"]()

    def store(self, signature: str, source: str, target: str) -> "Store":
        from errpara.nlp.stored_translation import PassingStore

        return self._stores.setdefault((signature, source, target), PassingStore())

    def say(self, message: str) -> None:
        logger.info(message)

    def announce(self, route: Sequence[Leg], texts: Iterable[str], note: str = "") -> None:
        """Warn that these texts will go along engines that may charge. This one is silent."""

    def in_chunks(self, items: Sequence[Item], size: int, label: str) -> Iterator[Sequence[Item]]:
        """Yield `size` items at a time. A bar appears once the work has taken a while."""
        done, deadline = 0, time.monotonic() + QUIET_SECONDS
        while done < len(items) and time.monotonic() < deadline:
            yield items[done : done + size]
            done += size
        if done < len(items):
            from tqdm.auto import tqdm

            with tqdm(desc=label, initial=done, total=len(items), leave=False) as bar:
                for start in range(done, len(items), size):
                    yield (chunk := items[start : start + size])
                    bar.update(len(chunk))

    def translator(
        self, engine: str, source: str, target: str, glossary: Glossary = NO_GLOSSARY
    ) -> "Translate":
        from errpara.engines.registry import get_translator
        from errpara.nlp.stored_translation import translate_stored

        translator = get_translator(engine)
        store = self.store(translator.load(source, target), source, target)
        pair = source, target
        return partial(
            translate_stored, translator=translator, pair=pair, store=store, glossary=glossary
        )


DEFAULT_SESSION = Session()
