"""T5 between English and German, French or Romanian. Weaker than Opus-MT."""

from langcodes import Language

from errpara.engines.neural.translator import Candidate, NeuralTranslator


class T5(NeuralTranslator):
    name = "t5"

    def candidates(self, source: str, target: str) -> list[Candidate]:
        match Language.get(source).language, Language.get(target).language:
            case "en", "de" | "fr" | "ro":
                return [Candidate("google-t5/t5-small")]
            case "de" | "fr" | "ro", "en":  # plain T5 was never trained into English
                return [Candidate("google/flan-t5-base")]
        return []
