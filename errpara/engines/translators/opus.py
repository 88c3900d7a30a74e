"""Opus-MT: one Marian model for each direction."""

from langcodes import Language

from errpara.engines.neural.translator import ModelToTry, NeuralTranslator

# Where the model is not named opus-mt-SOURCE-TARGET. Many of these serve a group of languages.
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


class Opus(NeuralTranslator):
    name = "opus"

    def candidates(self, source: str, target: str) -> list[ModelToTry]:
        first, second = (str(Language.get(tag).language) for tag in (source, target))
        # There is no en-ja, and en-jap, tested only on the Bible, is reported to write nonsense.
        if first == second or (first, second) == ("en", "ja"):
            return []
        name = FROM_ENGLISH.get(second) if first == "en" else None
        name = INTO_ENGLISH.get(first) if second == "en" else name
        return [ModelToTry(f"Helsinki-NLP/opus-mt-{name or f'{first}-{second}'}")]
