"""Paraphrases from a round trip through another language: `pivot:LANGUAGE[:ENGINE]`."""

from collections.abc import Callable, Sequence

from errpara.nlp.paraphrasers.base import Place, Translate, select
from evaluation.errors import UserError
from evaluation.text.matching import Matcher
from evaluation.text.tokens import fold, folded_tokens, is_word, primary_language, tokenize

VERSION = 1
# Apertium puts these on words that it cannot analyse, look up or inflect, and between guesses.
_MARKS = frozenset("*@#/")


class PivotParaphraser:
    def __init__(
        self, language: str, pivot: str, engine: str, load: Callable[[str, str, str], Translate]
    ) -> None:
        if primary_language(pivot) == primary_language(language):
            raise UserError(f"The text is in {language} already. Pivot through another language.")
        self._language = language
        self._out, self._back = load(engine, language, pivot), load(engine, pivot, language)
        self.signature = f"pivot:{pivot}:{engine} version:{VERSION}"

    def paraphrase(self, places: Sequence[Place]) -> list[list[str]]:
        return [
            select(place, suggestions, self._language, strict=True)
            for place, suggestions in zip(places, self.suggest(places), strict=True)
        ]

    def suggest(self, places: Sequence[Place]) -> list[list[str]]:
        """What each span comes back as, in its sentence and then alone, whatever it means."""
        spans = [sentence[span.start : span.end] for sentence, span in places]
        trips = self._round_trips([sentence for sentence, _ in places] + spans)
        suggestions = []
        for place, span in zip(places, spans, strict=True):
            sentence_abroad, sentence_back = trips[place[0]]
            found = [(sentence_abroad, counterpart(place, sentence_back)), trips[span]]
            suggestions.append([back for abroad, back in found if _is_clean(span, abroad, back)])
        return suggestions

    def _round_trips(self, texts: list[str]) -> dict[str, tuple[str, str]]:
        distinct = list(dict.fromkeys(texts))
        abroad = dict(zip(distinct, self._out(distinct), strict=True))
        translated = list(dict.fromkeys(filter(str.strip, abroad.values())))
        back = dict(zip(translated, self._back(translated), strict=True))
        return {text: (there, back.get(there, "")) for text, there in abroad.items()}


def counterpart(place: Place, back: str) -> str:
    """What stands in `back` between the span's two neighbours. Nothing, unless both came back."""
    sentence, span = place
    old, new = tokenize(sentence), tokenize(back)
    ours, theirs = ([fold(token.text) for token in tokens] for tokens in (old, new))
    blocks = Matcher(ours, theirs).get_matching_blocks()
    partners = {i + step: j + step for i, j, size in blocks for step in range(size)}
    partners |= {-1: -1, len(old): len(new)}
    before = sum(token.end <= span.start for token in old) - 1
    after = sum(token.start < span.end for token in old)
    if before not in partners or after not in partners:
        return ""
    between = new[partners[before] + 1 : partners[after]]
    return back[between[0].start : between[-1].end] if between else ""


def _is_clean(span: str, abroad: str, back: str) -> bool:
    """Whether a round trip came back with text, and no new mark or word of the pivot language."""
    new = _tokens(back) - _tokens(span)
    # Short words, such as "a" and "no", belong to many languages.
    foreign = {word for word in _tokens(abroad) if is_word(word) and len(word) > 2}
    return bool(back.strip()) and new.isdisjoint(_MARKS | foreign)


def _tokens(text: str) -> set[str]:
    return set(folded_tokens(text))
