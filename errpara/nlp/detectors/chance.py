"""The control: it knows nothing, so what it gains is what rephrasing anything would gain."""

from random import Random

from evaluation.text.tokens import tokenize


class RandomScorer:
    threshold = 0.0  # it always spends its share

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self.signatures = {"detector": f"random:1|seed:{seed}"}

    def score(self, text: str, translation: str) -> list[float]:
        dice = Random(f"{self._seed} {text}")
        return [dice.random() for _ in tokenize(text)]
