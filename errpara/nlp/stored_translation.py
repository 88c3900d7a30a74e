"""Translation that sends no text twice, and keeps its protected pieces."""

from collections.abc import Iterable, Mapping, Sequence

from errpara.engines.base import BaseTranslator, Untranslated
from errpara.engines.hosted.translator import HostedTranslator, Store
from errpara.engines.segments import portions
from errpara.nlp.protected_translation import translate_protected
from evaluation.text.protected import Glossary


class PassingStore:
    """Keeps translations for as long as the process lasts."""

    def __init__(self) -> None:
        self._outputs: dict[str, str] = {}

    def recall(self, texts: Iterable[str]) -> dict[str, str]:
        return {text: self._outputs[text] for text in texts if text in self._outputs}

    def store(self, outputs: Mapping[str, str]) -> None:
        for text, output in outputs.items():
            if not isinstance(output, Untranslated):
                self._outputs.setdefault(text, output)


def translate_stored(
    texts: Sequence[str],
    *,
    translator: BaseTranslator,
    pair: tuple[str, str],
    store: Store,
    glossary: Glossary,
) -> list[str]:
    def translate(parts: Sequence[str]) -> list[str]:
        if isinstance(translator, HostedTranslator):
            return translator.translate(parts, *pair, store=store)
        known = store.recall(parts)
        for missing in portions([part for part in dict.fromkeys(parts) if part not in known]):
            made = dict(zip(missing, translator.translate(missing, *pair), strict=True))
            store.store(made)
            known |= made | store.recall(missing)
        return [known[part] for part in parts]

    kept = getattr(translator, "keeps_markers_for", ())
    return translate_protected(texts, translate, glossary=glossary, keeps_markers_for=kept)
