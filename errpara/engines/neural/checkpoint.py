"""The layout of a converted model's folder."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from errpara.engines.base import EngineError, summarise
from errpara.engines.devices import device, thread_count

KEPT_FILES = ("config.json", "tokenizer_config.json", "tokenizer.json", "*.spm", "*.model")


@dataclass(frozen=True)
class Checkpoint:
    folder: Path

    @property
    def originals(self) -> Path:
        """The settings and tokenizer files that came with the model."""
        return self.folder / "original"

    @property
    def origin_file(self) -> Path:
        return self.folder / "origin.txt"

    @cached_property
    def origin(self) -> str:
        """The model's name and revision."""
        return self.origin_file.read_text(encoding="utf-8")

    @cached_property
    def settings(self) -> dict[str, Any]:
        """What the model and its tokenizer say of themselves."""
        files = [self.originals / "tokenizer_config.json", self.originals / "config.json"]
        parts = [json.loads(file.read_bytes()) for file in files if file.exists()]
        return {key: value for part in parts for key, value in part.items()}

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        files = self.folder.glob("*_vocabulary.json")
        return frozenset(token for file in files for token in json.loads(file.read_bytes()))


def open_runtime(kind: Callable[..., Any], folder: Path) -> Any:
    """Open a converted model with CTranslate2's Translator or Encoder.

    Each core takes a batch of its own, which is far faster than sharing one among them.
    """
    where, threads = device(), thread_count() if device() == "cpu" else 1
    try:
        return kind(
            str(folder), device=where, inter_threads=threads, intra_threads=1, max_queued_batches=-1
        )
    except (RuntimeError, ValueError) as error:
        raise EngineError(
            f"Cannot load {folder}: {summarise(error)}. Delete it, and it will be made again."
        ) from error
