"""Where a function keeps its translations, and how it speaks to its user."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from tqdm.auto import tqdm

from errpara.engines.hosted.translator import Store
from errpara.engines.registry import get_translator
from errpara.nlp.paraphrasers.base import Translate
from errpara.nlp.stored_translation import PassingStore, translate_stored
from evaluation.text.protected import NO_GLOSSARY, Glossary

logger = logging.getLogger("errpara")

Item = TypeVar("Item")
Leg = tuple[str, str, str]  # an engine, its source language and its target language

QUIET_SECONDS = 2


class Session:
    """Keeps translations in memory, for a script or a notebook. The commands use the disk."""

    def __init__(self) -> None:
        self._stores = defaultdict[tuple[str, ...], PassingStore](PassingStore)

    def store(self, signature: str, source: str, target: str) -> Store:
        return self._stores[signature, source, target]

    def say(self, message: str) -> None:
        logger.info(message)

    def announce(self, route: Sequence[Leg], texts: Iterable[str], note: str = "") -> None:
        """Warn that these texts will go along engines that may charge. This one is silent."""

    def in_chunks(self, items: Sequence[Item], size: int, label: str) -> Iterator[Sequence[Item]]:
        with tqdm(desc=label, total=len(items), delay=QUIET_SECONDS, leave=False) as bar:
            for start in range(0, len(items), size):
                yield (chunk := items[start : start + size])
                bar.update(len(chunk))

    def translator(
        self, engine: str, source: str, target: str, glossary: Glossary = NO_GLOSSARY
    ) -> Translate:
        translator = get_translator(engine)
        store = self.store(translator.load(source, target), source, target)
        pair = source, target
        return partial(
            translate_stored, translator=translator, pair=pair, store=store, glossary=glossary
        )


DEFAULT_SESSION = Session()
