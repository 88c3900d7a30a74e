"""COMET and CometKiwi, times 100.

Their library needs older versions of NumPy and Transformers than errpara does, so it runs in a
Python of its own, which `make comet` installs.
"""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryFile
from typing import Any, ClassVar

from evaluation.errors import UserError
from evaluation.metrics.base import Metric, Segment

SCORER = Path(__file__).with_name("comet_scorer.py")


class Comet(Metric):
    name, label = "comet", "COMET"
    is_reported, needs_source = False, True
    usual_model: ClassVar[str] = "Unbabel/wmt22-comet-da"

    @property
    def _model(self) -> str:
        return os.environ.get(f"ERRPARA_{self.name.upper()}_MODEL") or self.usual_model

    @property
    def signature(self) -> str:
        path = Path(self._model)
        model = f"{path.parents[1].name}/{path.name}" if path.is_file() else self._model
        return f"{self.name}|{model}|unbabel-comet:{self._scorer().version}"

    def load(self) -> None:
        self._scorer()

    def statistics(self, hypothesis: str, references: Sequence[str]) -> list[float]:
        raise UserError(f"{self.label} needs the source of each translation. Give the sources.")

    def statistics_of(self, segments: Sequence[Segment]) -> list[list[float]]:
        """Score each sentence. With several references, it gets the mean of its scores."""
        rows = [self._rows(each) for each in segments]
        scores = iter(self._scorer().ask([row for own in rows for row in own]) if rows else [])
        return [[100 * fmean(next(scores) for _ in own), 1] for own in rows]

    def score(self, sums: Sequence[float]) -> float:
        return sums[0] / sums[1]

    def _rows(self, segment: Segment) -> list[dict[str, str]]:
        row = {"src": segment.source, "mt": segment.hypothesis}
        if not self.needs_references:
            return [row]
        return [row | {"ref": each} for each in [*filter(None, segment.references)] or [""]]

    def _scorer(self) -> "_Scorer":
        beside = Path(sys.prefix).with_name(".venv-comet") / "bin" / "python"
        python = os.environ.get("ERRPARA_COMET_PYTHON") or str(beside)
        return _start(python, self._model, os.getpid())


class CometKiwi(Comet):
    name, label = "cometkiwi", "CometKiwi"
    needs_references = False
    usual_model = "Unbabel/wmt22-cometkiwi-da"


class _Scorer:
    """COMET's own process. It ends when its input closes, and so with this one."""

    def __init__(self, python: str, model: str) -> None:
        self._model, self._log = model, TemporaryFile()  # noqa: SIM115
        command, pipe = [python, "-I", str(SCORER), model], subprocess.PIPE
        try:
            self._process: Any = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=self._log
            )
        except OSError:
            raise UserError(
                "COMET is not installed. Run `make comet`, or set ERRPARA_COMET_PYTHON to a Python "
                "that has unbabel-comet."
            ) from None
        self.version = self._reply()

    def ask(self, rows: list[dict[str, str]]) -> list[float]:
        self._process.stdin.write(json.dumps(rows).encode() + b"\n")
        self._process.stdin.flush()
        return list(self._reply())

    def _reply(self) -> Any:
        if line := self._process.stdout.readline():
            return json.loads(line)
        _start.cache_clear()
        self._log.seek(0)
        *_, cause = [b"it was killed", *self._log.read().splitlines()]
        raise UserError(
            f"COMET failed with {self._model} ({cause.decode(errors='replace')[:200]}). "
            "Check its name, and that HF_TOKEN is that of an account that has accepted its licence."
        )


@cache
def _start(python: str, model: str, process: int) -> _Scorer:
    """Start a scorer once in each process, as a forked worker must not share its parent's pipes."""
    return _Scorer(python, model)
