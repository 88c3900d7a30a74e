"""Translation through the cache."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from errpara.campaigns.models import Translation
from errpara.engines.base import BaseTranslator, Untranslated
from errpara.engines.registry import get_translator
from errpara.nlp.stored_translation import translate_stored
from evaluation.text.protected import NO_GLOSSARY, Glossary


@dataclass(frozen=True)
class Memory:
    """The stored translations of one engine, with one set of settings, in one direction."""

    signature: str
    source: str
    target: str

    def recall(self, texts: Iterable[str]) -> dict[str, str]:
        rows = Translation.objects.filter(key__in={self._key(text) for text in texts})
        return dict(rows.values_list("text", "output"))

    def store(self, outputs: Mapping[str, str]) -> None:
        """Keep the outputs, but no failure. Where a text already has one, the first stands."""
        rows = [
            Translation(
                key=self._key(text),
                signature=self.signature,
                source_language=self.source,
                target_language=self.target,
                text=text,
                output=output,
            )
            # In one order, or two processes storing the same texts could deadlock.
            for text, output in sorted(outputs.items())
            if not isinstance(output, Untranslated)
        ]
        Translation.objects.bulk_create(rows, ignore_conflicts=True)

    def forget(self, texts: Iterable[str]) -> None:
        Translation.objects.filter(key__in=[self._key(text) for text in texts]).delete()

    def _key(self, text: str) -> str:
        given = json.dumps([self.signature, self.source, self.target, text])
        return hashlib.sha256(given.encode()).hexdigest()


@dataclass(frozen=True)
class CachedTranslator:
    translator: BaseTranslator
    memory: Memory
    glossary: Glossary = NO_GLOSSARY

    @classmethod
    def load(cls, engine: str, source: str, target: str, glossary: Glossary = NO_GLOSSARY) -> Self:
        translator = get_translator(engine)
        return cls(translator, Memory(translator.load(source, target), source, target), glossary)

    def translate(self, texts: Sequence[str]) -> list[str]:
        pair = self.memory.source, self.memory.target
        return translate_stored(
            texts, translator=self.translator, pair=pair, store=self.memory, glossary=self.glossary
        )
