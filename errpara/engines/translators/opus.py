"""Opus-MT: one Marian model for each direction."""

from langcodes import Language

from errpara.engines.neural.translator import Candidate, NeuralTranslator


class Opus(NeuralTranslator):
    name = "opus"

    def candidates(self, source: str, target: str) -> list[Candidate]:
        first, second = Language.get(source).language, Language.get(target).language
        # There is no en-ja, and en-jap, tested only on the Bible, is reported to write nonsense.
        if first == second or (first, second) == ("en", "ja"):
            return []
        return [Candidate(f"Helsinki-NLP/opus-mt-{first}-{second}")]
