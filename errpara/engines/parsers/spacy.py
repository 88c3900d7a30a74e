"""Dependency subtrees from a spaCy pipeline, given by package name or folder."""

import warnings
from collections.abc import Sequence
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from langcodes import Language

from errpara.engines.base import EngineError, summarise
from errpara.engines.parsers import subtrees, tidy
from errpara.engines.store import fingerprint
from evaluation.text.ranges import Range


class Spacy:
    def __init__(self, model: str) -> None:
        self.name = f"spacy:{model}"
        self._model, self._folder = model, Path(model).expanduser()

    def supports(self, language: str) -> bool:
        """Whether it may be for this language, which a name such as `en_core_web_sm` shows."""
        prefix, published, _ = self._model.partition("_core_")
        return not (published and prefix.isalpha()) or prefix == Language.get(language).language

    def check(self, language: str) -> str:
        if not _is_installed("spacy"):
            raise EngineError("spaCy is not installed. Install it with: pip install '.[spacy]'.")
        if not (self._folder.is_dir() or _is_installed(self._model)):
            raise EngineError(
                f"{self._model} is not installed. "
                f"Get it with: python -m spacy download {self._model}."
            )
        return f"{self._model} is installed"

    def load(self, language: str) -> str:
        self.check(language)
        meta = self._pipeline.meta
        if meta["lang"] not in (Language.get(language).language, "xx"):
            raise EngineError(f"{self._model} is for {meta['lang']}. Name a model for {language}.")
        return f"spacy:{meta['lang']}_{meta['name']}@{meta['version']}|data:{self._fingerprint}"

    def parse(self, texts: Sequence[str], language: str) -> list[list[Range]]:
        self.load(language)
        documents = zip(texts, self._pipeline.pipe(texts), strict=True)
        return [tidy(text, _constituents(document)) for text, document in documents]

    @cached_property
    def _pipeline(self) -> Any:
        with warnings.catch_warnings(action="ignore"):
            import spacy

            model = self._folder if self._folder.is_dir() else self._model
            try:
                pipeline = spacy.load(model, exclude=["ner", "lemmatizer"])
            except Exception as error:  # a pipeline is a package, and may raise anything
                raise EngineError(
                    f"Cannot load {self._model}: {summarise(error)}. Install it again."
                ) from error
        if not any("token.head" in pipeline.get_pipe_meta(x).assigns for x in pipeline.pipe_names):
            raise EngineError(f"{self._model} has no dependency parser. Name a model that has.")
        return pipeline

    @cached_property
    def _fingerprint(self) -> str:
        return fingerprint(self._pipeline.path.glob("*/model"))


def usual_model(language: str) -> str:
    """The published pipeline for a language that is installed, or else the smallest."""
    code = Language.get(language).language
    genre = "web" if code in ("en", "zh") else "news"
    models = [f"{code}_core_{genre}_{size}" for size in ("sm", "md", "lg")]
    return next(filter(_is_installed, models), models[0])


def _constituents(document: Any) -> list[Range]:
    words = [Range(token.idx, token.idx + len(token)) for token in document]
    heads = [None if token.head.i == token.i else token.head.i for token in document]
    return words + subtrees(words, heads)


def _is_installed(package: str) -> bool:
    return package.isidentifier() and find_spec(package) is not None
