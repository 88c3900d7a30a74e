"""Models that the user names: `hf:MODEL`, `hf:FORWARD,BACK` or `hf:models/{source}-{target}`."""

from langcodes import Language

from errpara.engines.neural.translator import ModelToTry, NeuralTranslator


class HuggingFace(NeuralTranslator):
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
