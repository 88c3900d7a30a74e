"""T5 between English and German, French or Romanian. Weaker than Opus-MT."""

from langcodes import Language

from errpara.engines.neural.translator import ModelToTry, NeuralTranslator


class T5(NeuralTranslator):
    name = "t5"

    def candidates(self, source: str, target: str) -> list[ModelToTry]:
        match Language.get(source).language, Language.get(target).language:
            case "en", "de" | "fr" | "ro":
                return [ModelToTry("google-t5/t5-small")]
            case "de" | "fr" | "ro", "en":  # plain T5 was never trained into English
                return [ModelToTry("google/flan-t5-base")]
        return []
