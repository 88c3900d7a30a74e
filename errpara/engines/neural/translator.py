"""The engines opus, t5 and hf. Each says only which models to try for a direction."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from langcodes import Language

from errpara.engines.base import BaseTranslator, EngineError
from errpara.engines.neural.conversion import availability, converted
from errpara.engines.neural.model import Model
from errpara.engines.neural.prompts import find_prompt

# Opus-MT's models that are not named opus-mt-SOURCE-TARGET. Many serve a group of languages.
FROM_ENGLISH = {
    **dict.fromkeys(["no", "nb", "nn"], "tc-big-en-gmq"),
    **dict.fromkeys(["hr", "sl", "sr"], "en-sla"),
    **dict.fromkeys(["bn", "gu", "pa"], "en-inc"),
    **dict.fromkeys(["kn", "ta", "te"], "en-dra"),
    **{code: f"tc-big-en-{code}" for code in ("ko", "lt", "lv", "pt", "tr")},
    "be": "en-zle",
    "fa": "en-iir",
    "fil": "en-tl",
    "pl": "en-zlw",
    "th": "en-mul",
}
INTO_ENGLISH = {
    **dict.fromkeys(["no", "nb", "nn"], "tc-big-gmq-en"),
    **dict.fromkeys(["hr", "sl", "sr"], "tc-big-zls-en"),
    **dict.fromkeys(["kn", "ta", "te"], "dra-en"),
    **dict.fromkeys(["pt", "ro"], "ROMANCE-en"),
    **{code: f"tc-big-{code}-en" for code in ("el", "he", "lt")},
    "be": "zle-en",
    "fa": "iir-en",
    "fil": "tl-en",
    "gu": "inc-en",
}


class ModelToTry(NamedTuple):
    model: str
    """A name on the hub, or a folder."""
    vouched: bool = True
    """Whether it was picked for this direction. If not, its own files must claim it."""


class NeuralTranslator(BaseTranslator):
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


class Opus(NeuralTranslator):
    """Opus-MT: one Marian model for each direction."""

    name = "opus"

    def candidates(self, source: str, target: str) -> list[ModelToTry]:
        first, second = (str(Language.get(tag).language) for tag in (source, target))
        # There is no en-ja, and en-jap, tested only on the Bible, is reported to write nonsense.
        if first == second or (first, second) == ("en", "ja"):
            return []
        name = FROM_ENGLISH.get(second) if first == "en" else None
        name = INTO_ENGLISH.get(first) if second == "en" else name
        return [ModelToTry(f"Helsinki-NLP/opus-mt-{name or f'{first}-{second}'}")]


class T5(NeuralTranslator):
    """T5 between English and German, French or Romanian. It is weaker than Opus-MT."""

    name = "t5"

    def candidates(self, source: str, target: str) -> list[ModelToTry]:
        match Language.get(source).language, Language.get(target).language:
            case "en", "de" | "fr" | "ro":
                return [ModelToTry("google-t5/t5-small")]
            case "de" | "fr" | "ro", "en":  # plain T5 was never trained into English
                return [ModelToTry("google/flan-t5-base")]
        return []


class HuggingFace(NeuralTranslator):
    """The user's own models: `hf:MODEL`, `hf:FORWARD,BACK` or `hf:models/{source}-{target}`."""

    def __init__(self, models: str) -> None:
        super().__init__()
        self.name = f"hf:{models}"
        self._templates = [model.strip() for model in models.split(",") if model.strip()]

    def candidates(self, source: str, target: str) -> list[ModelToTry]:
        first, second = str(Language.get(source).language), str(Language.get(target).language)
        return [
            ModelToTry(
                template.replace("{source}", first).replace("{target}", second),
                vouched="{source}" in template and "{target}" in template,
            )
            for template in self._templates
        ]
