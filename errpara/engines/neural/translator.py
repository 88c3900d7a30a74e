"""What the neural engines share. Each says only which models to try for a direction."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from errpara.engines.base import EngineError
from errpara.engines.neural.conversion import availability, converted
from errpara.engines.neural.model import Model
from errpara.engines.neural.prompts import find_prompt


class ModelToTry(NamedTuple):
    model: str
    """A name on the hub, or a folder."""
    vouched: bool = True
    """Whether it was picked for this direction. If not, its own files must claim it."""


class NeuralTranslator(ABC):
    name: str
    # Only inputs of one length share a batch, and sentences come in about a hundred lengths.
    chunk_size = 2000

    def __init__(self) -> None:
        self._models: dict[tuple[str, str], Model] = {}

    @abstractmethod
    def candidates(self, source: str, target: str) -> list[ModelToTry]: ...

    def supports(self, source: str, target: str) -> bool:
        return bool(self.candidates(source, target))

    def check(self, source: str, target: str) -> str:
        return ", ".join(availability(each.model) for each in self._required(source, target))

    def load(self, source: str, target: str) -> str:
        return self._model(source, target).signature

    def translate(self, texts: Sequence[str], source: str, target: str) -> list[str]:
        return self._model(source, target).translate(texts)

    def _model(self, source: str, target: str) -> Model:
        if (source, target) not in self._models:
            self._models[source, target] = self._first_able(source, target)
        return self._models[source, target]

    def _first_able(self, source: str, target: str) -> Model:
        for candidate in self._required(source, target):
            checkpoint = converted(candidate.model)
            prompt = find_prompt(checkpoint, source, target)
            if prompt and (prompt.declared or candidate.vouched):
                return Model(checkpoint, prompt, source, target)
        raise EngineError(
            f"No model of {self.name} says that it translates {source} to {target}. Name one for "
            "each direction, as in hf:FORWARD,BACK or hf:models/{source}-{target}."
        )

    def _required(self, source: str, target: str) -> list[ModelToTry]:
        if candidates := self.candidates(source, target):
            return candidates
        raise EngineError(
            f"{self.name} has no model for {source} to {target}. Name one with hf:NAME_OR_FOLDER."
        )
