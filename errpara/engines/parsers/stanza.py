"""Stanza's constituency trees, or its dependency subtrees where a language has no such model."""

import logging
import os
import warnings
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from langcodes import Language

from errpara.core.home import models_folder
from errpara.engines import hub
from errpara.engines.base import EngineError, summarise
from errpara.engines.devices import thread_count
from errpara.engines.parsers import subtrees, tidy
from errpara.engines.store import build_once, fingerprint
from evaluation.text.ranges import Range, cover

logger = logging.getLogger(__name__)

# Stanza adds the multi-word-token model by itself where a language has one.
_PROCESSORS = {
    "constituency": "tokenize,pos,constituency",
    "depparse": "tokenize,pos,lemma,depparse",
}


class _Loaded(NamedTuple):
    pipeline: Any
    signature: str


class Stanza:
    def __init__(self, folder: str = "") -> None:
        self.name = f"stanza:{folder}" if folder else "stanza"
        self._folder = Path(folder).expanduser() if folder else None

    def supports(self, language: str) -> bool:
        return True

    def check(self, language: str) -> str:
        code = _code(language)
        if (self._place(code) / code).is_dir():
            return f"the models for {code} are ready"
        if self._folder:
            raise EngineError(
                f"{self._folder} has no Stanza models for {code}. "
                "Give the folder that holds resources.json."
            )
        if "STANZA_MODEL_URL" not in os.environ:
            hub.list_files(f"stanfordnlp/stanza-{code}")
        return f"the models for {code} will be downloaded on first use"

    def load(self, language: str) -> str:
        return self._loaded(language).signature

    def parse(self, texts: Sequence[str], language: str) -> list[list[Range]]:
        pipeline = self._loaded(language).pipeline
        with warnings.catch_warnings(action="ignore"):
            documents = pipeline.bulk_process(list(texts)) if texts else []
        pairs = zip(texts, documents, strict=True)
        return [tidy(text, _constituents(document)) for text, document in pairs]

    def _place(self, code: str) -> Path:
        return self._folder or models_folder() / f"stanza-{version('stanza')}-{code}"

    def _loaded(self, language: str) -> _Loaded:
        self.check(language)
        code = _code(language)
        return _load(build_once(self._place(code), lambda draft: _download(code, draft)), code)


def _code(tag: str) -> str:
    language = Language.get(tag).maximize()
    if language.language == "zh":
        return f"zh-{language.script}".lower()
    return "nb" if language.language == "no" else str(language.language)


def _download(code: str, folder: Path) -> None:
    import requests
    from huggingface_hub.utils import disable_progress_bars
    from stanza.resources import common

    logger.info("Downloading Stanza's models for %s", code)
    disable_progress_bars()
    try:
        # Stanza would fetch its index with no time-out, and from a host other than the hub.
        name = f"resources_{common.DEFAULT_RESOURCES_VERSION}.json"
        index = requests.get(f"{common.DEFAULT_RESOURCES_URL}/{name}", timeout=hub.PATIENCE_SECONDS)
        index.raise_for_status()
        (folder / "resources.json").write_bytes(index.content)
        processors = _processors(index.json(), code)
        common.download(
            code, str(folder), processors=processors, download_json=False, logging_level="ERROR"
        )
    except EngineError:
        raise
    except Exception as error:  # two hosts are asked, through two HTTP libraries
        status = getattr(getattr(error, "response", None), "status_code", None)
        raise EngineError(
            f"Cannot download Stanza's models for {code} ({summarise(error)}). "
            "Check the network, or fetch them elsewhere and use stanza:FOLDER.",
            permanent=status in hub.REFUSALS,
        ) from error


def _processors(index: dict[str, Any], code: str) -> str:
    """The processors to download. Some languages have no lemmatiser, and need none."""
    package = index.get(code, {}).get("packages", {}).get("default", {})
    if not (method := next((each for each in _PROCESSORS if each in package), None)):
        raise EngineError(f"Stanza has no parser for {code}. Use the parser phrases.")
    has_lemmas = package.get("lemma", "identity") != "identity"
    return _PROCESSORS[method] if has_lemmas else _PROCESSORS[method].replace("lemma,", "")


@cache
def _load(folder: Path, code: str) -> _Loaded:
    method = "constituency" if (folder / code / "constituency").is_dir() else "depparse"
    with warnings.catch_warnings(action="ignore"):
        import stanza
        import torch

        torch.set_num_threads(thread_count())
        try:
            pipeline = stanza.Pipeline(
                code,
                dir=str(folder),
                processors=_PROCESSORS[method],
                package={} if (folder / code / "lemma").is_dir() else {"lemma": "identity"},
                use_gpu=torch.cuda.is_available(),
                download_method=None,
                logging_level="ERROR",
            )
        except Exception as error:  # each processor has errors of its own
            raise EngineError(
                f"Cannot load Stanza's models from {folder}: {summarise(error)}. "
                "Download them again."
            ) from error
    weights = fingerprint((folder / code).glob("*/*.pt"))
    return _Loaded(pipeline, f"stanza:{code}@{weights}|{method}|version:{version('stanza')}")


def _constituents(document: Any) -> Iterator[Range]:
    for sentence in document.sentences:
        words = [_extent(word) for word in sentence.words]
        yield from words
        if sentence.constituency:
            yield from _phrases(sentence.constituency, words)
        else:
            yield from subtrees(
                words, [word.head - 1 if word.head else None for word in sentence.words]
            )


def _extent(word: Any) -> Range:
    """The range of a word. `de` and `el` do not spell `del`, so each stands for all of it."""
    written = word if word.start_char is not None else word.parent
    return Range(written.start_char, written.end_char)


def _phrases(tree: Any, words: list[Range]) -> Iterator[Range]:
    """The range of each node. A tree has no offsets, but its leaves are the words in order."""
    pending = [(tree, 0)]
    while pending:
        node, first = pending.pop()
        yield cover(words[first : first + len(node.leaf_labels())])
        for child in node.children:
            pending.append((child, first))
            first += len(child.leaf_labels())
