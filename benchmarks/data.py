"""Reads the benchmarks' data, splits it into halves, and keeps its translations."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, TypeVar

from errpara.engines.registry import get_translator
from errpara.nlp.paraphrasers.base import Translate

# A file with no document ids is in document order, so a run of lines stands for a document.
LINES_A_DOCUMENT = 10
TEXTS_A_CALL = 500

Half = Literal["report", "tune"]
Row = dict[str, Any]
T = TypeVar("T")


def read_lines(path: Path) -> list[str]:
    return [line.strip() for line in path.read_text("utf-8-sig").removesuffix("\n").split("\n")]


def read_rows(path: Path) -> list[Row]:
    """JSON lines, each with a `document`."""
    return [
        {"document": number // LINES_A_DOCUMENT} | json.loads(line)
        for number, line in enumerate(filter(None, read_lines(path)))
    ]


def half_of(items: Sequence[T], half: Half) -> Sequence[T]:
    """Deal the items in turn to the tuning half and the reporting half, and return one."""
    return items[half == "report" :: 2]


def in_half(rows: Sequence[Row], half: Half, by: str = "document") -> list[Row]:
    """The rows of one half. Those with the same value of `by` stay together."""
    kept = set(half_of(sorted({row[by] for row in rows}), half))
    return [row for row in rows if row[by] in kept]


def read_half(path: Path, half: Half, target: str = "de") -> list[Row]:
    """The rows of a half that have a reference, with no space around their texts.

    A line has one `reference`, or `references` by language.
    """
    rows = in_half(read_rows(path), half)
    for row in rows:
        row["reference"] = row.get("reference") or row["references"].get(target, "")
        row |= {key: row[key].strip() for key in ("text", "rewrite", "reference") if key in row}
    return [row for row in rows if row["reference"]]


class Cache:
    """Translates no text twice. A file, if one is given, keeps the translations between runs."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        rows = map(json.loads, read_lines(path)) if path and path.exists() else ()
        self._known: dict[tuple[str, str], str] = {(row[0], row[1]): row[2] for row in rows}

    def load(self, engine: str, source: str, target: str) -> Translate:
        translator = get_translator(engine)
        signature = translator.load(source, target)

        def translate(texts: Sequence[str]) -> list[str]:
            missing = [t for t in dict.fromkeys(texts) if (signature, t) not in self._known]
            for start in range(0, len(missing), TEXTS_A_CALL):
                chunk = missing[start : start + TEXTS_A_CALL]
                self._keep(signature, chunk, translator.translate(chunk, source, target))
            return [self._known[signature, text] for text in texts]

        return translate

    def _keep(self, signature: str, texts: list[str], outputs: list[str]) -> None:
        pairs = list(zip(texts, outputs, strict=True))
        self._known |= {(signature, text): output for text, output in pairs}
        if self._path:
            with self._path.open("a") as file:
                file.writelines(json.dumps([signature, *pair]) + "\n" for pair in pairs)
