"""Rule-based translation with the Apertium pairs that are installed."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from itertools import chain, groupby, pairwise, product
from math import ceil
from pathlib import Path

from langcodes import Language

from errpara.engines.base import HARMLESS_TEXT, BaseTranslator, EngineError, Untranslated, summarise
from errpara.engines.devices import thread_count
from errpara.engines.markers import MARKER
from errpara.engines.segments import lines, portions, substitute
from errpara.engines.store import fingerprint

TIMEOUT_SECONDS = 120
# Small batches wait less, so that halving finds a hang before the watchdog ends the process.
LEAST_SECONDS, BYTES_A_SECOND = 10, 50_000
LEAST_SHARE = 100  # segments, which take as long as starting the programs does
TRIES_ALONE = 2  # once may be a stage that was killed from outside

# A mode file leaves two arguments open. These are the values for no unknown-word marks.
_MODE_ARGUMENTS = {"$1": "-n", "$2": ""}
_RESERVED = re.compile(r"[][^$/\\@<>{}]")
# A very long run is no word, and is passed on as formatting is. The analyser would take seconds
# over it, and drop 2,048 characters of a longer one.
_FORMATTING = re.compile(rf"(?: *{MARKER.pattern})+ *|[ \t~]{{2,}}|[\t~]|[^ \t~]{{200,}}")
_MARKUP = re.compile(r"\\(.)|\.\[\]|[][]")
_UNSEEN_CLASS = b"A new ambiguity class"


class Apertium(BaseTranslator):
    """Apertium as an engine. It claims every pair, which only the workers may have installed."""

    name = "apertium"
    # Starting its programs takes as long as a hundred sentences do.
    chunk_size = 2000
    # As formatting. A placeholder has a place in the grammar, so it goes in as an unknown word.
    keeps_markers_for = ("tags",)

    def check(self, source: str, target: str) -> str:
        return f"{find_mode(source, target).stem} is installed"

    def load(self, source: str, target: str) -> str:
        return _pipeline(find_mode(source, target)).signature

    def translate(self, texts: Sequence[str], source: str, target: str) -> list[str]:
        # Apertium would move words across a line break, so each line is a segment.
        segments = list(dict.fromkeys(text[a:b] for text in texts for a, b in lines(text)))
        outputs = _pipeline(find_mode(source, target)).translate(segments)
        known = dict(zip(segments, outputs, strict=True))
        return [_assemble(text, known) for text in texts]


def find_mode(source: str, target: str) -> Path:
    """The file that lists the programs which translate in this direction."""
    program = shutil.which("apertium")
    if program is None:
        raise EngineError(
            "Apertium is not installed. Install it and a pair, "
            "as with: apt install apertium apertium-eng-spa."
        )
    beside_program = Path(program).resolve().parents[1] / "share" / "apertium"
    modes = Path(os.environ.get("APERTIUM_DATADIR") or beside_program) / "modes"
    variants = [f"_{Language.get(target).territory}", ""]
    for first, second, variant in product(_codes(source), _codes(target), variants):
        if (mode := modes / f"{first}-{second}{variant}.mode").is_file():
            return mode
    raise EngineError(
        f"Apertium has no pair installed for {source} to {target}. "
        "Look for one with: apt search apertium."
    )


def _assemble(text: str, known: Mapping[str, str]) -> str:
    outputs = {line: known[text[line.start : line.end]] for line in lines(text)}
    failures = [output for output in outputs.values() if isinstance(output, Untranslated)]
    return failures[0] if failures else substitute(text, outputs.items())


def _codes(tag: str) -> list[str]:
    """A language's two codes: newer pairs are named with three letters, older ones with two."""
    language = Language.get(tag)
    return [language.to_alpha3(), str(language.language)]


class Pipeline:
    """One Apertium mode, run so that a batch gives what a process for each segment would."""

    def __init__(self, mode: Path) -> None:
        script = _run(["apertium-wblank-mode", "-z", str(mode)]).decode()
        words = filter(None, (_MODE_ARGUMENTS.get(word, word) for word in shlex.split(script)))
        self.stages = [list(stage) for is_pipe, stage in groupby(words, "|".__eq__) if not is_pipe]
        version = _run(["apertium", "-V"]).decode().split()[-1]
        # A pair does not say which version it is, so its data stands for that.
        data = fingerprint(Path(word) for stage in self.stages for word in stage[1:])
        self.signature = f"apertium:{mode.stem}@{data}|version:{version}|marks:no"

    def translate(self, segments: Sequence[str]) -> list[str]:
        """Translate segments, which must hold no line break and no NUL."""
        # A portion is some seconds of work, so the time-out means a hang.
        shares = [share for portion in portions(segments) for share in _shared_out(portion)]
        with ThreadPoolExecutor(thread_count()) as pool:
            return list(chain.from_iterable(pool.map(self._isolating, shares)))

    def _isolating(self, segments: list[str]) -> list[str]:
        """Translate segments. One that crashes or hangs a stage is found by halving, and fails."""
        for _ in range(TRIES_ALONE if len(segments) == 1 else 1):
            try:
                return self._pass_through(segments)
            except EngineError:
                self._pass_through([HARMLESS_TEXT] * 2)  # two, since a stage may lose count
        if len(segments) == 1:
            return [Untranslated.because("crashed or hung Apertium")]
        half = len(segments) // 2
        return self._isolating(segments[:half]) + self._isolating(segments[half:])

    def _pass_through(self, segments: list[str]) -> list[str]:
        batch = [encode(segment) for segment in segments]
        for stage in self.stages:
            batch = _tag(stage, batch) if _is_hmm_tagger(stage) else stream(stage, batch)
        return list(map(decode, batch))


_pipeline = cache(Pipeline)


def _shared_out(segments: list[str]) -> list[list[str]]:
    """Cut segments into a share for each core, since a stage uses only one."""
    size = max(ceil(len(segments) / thread_count()), LEAST_SHARE)
    return [segments[at : at + size] for at in range(0, len(segments), size)]


def encode(segment: str) -> bytes:
    """Write a segment as `apertium-destxt` does, which spares a process for each."""
    escaped = _RESERVED.sub(r"\\\g<0>", segment)
    return (_FORMATTING.sub(r"[\g<0>]", escaped) + ".[]").encode(errors="replace")


def decode(output: bytes) -> str:
    return _MARKUP.sub(lambda match: match[1] or "", output.decode(errors="replace")).strip()


def stream(stage: list[str], batch: list[bytes], *, stderr: int = subprocess.PIPE) -> list[bytes]:
    """Pass a batch through one process, with a null flush after each segment."""
    outputs = _run(stage, b"\0".join([*batch, b""]), stderr=stderr).split(b"\0")
    if len(outputs) < len(batch) or any(outputs[len(batch) :]):
        raise EngineError(f"{stage[0]} lost track of the segments. Install Apertium 3.8 or newer.")
    return outputs[: len(batch)]


def _is_hmm_tagger(stage: list[str]) -> bool:
    """Whether a stage is the HMM tagger. The perceptron tagger, run with `-gx`, keeps no state."""
    return Path(stage[0]).name == "apertium-tagger" and "-gx" not in stage


def _tag(tagger: list[str], batch: list[bytes]) -> list[bytes]:
    """Start a new tagger after each segment that damages the running one.

    Given a word whose set of possible tags it never saw in training, the HMM tagger overwrites
    the set that it allows for unknown words, and no flush restores it. With --debug it reports
    such words, so a rehearsal shows where to restart.
    """
    rehearsal = stream([tagger[0], "--debug", *tagger[1:]], batch, stderr=subprocess.STDOUT)
    restarts = {index + 1 for index, output in enumerate(rehearsal) if _UNSEEN_CLASS in output}
    runs = [batch[start:end] for start, end in pairwise(sorted({0, *restarts, len(batch)}))]
    with ThreadPoolExecutor(thread_count()) as pool:
        return list(chain.from_iterable(pool.map(partial(stream, tagger), runs)))


def _run(command: list[str], given: bytes = b"", *, stderr: int = subprocess.PIPE) -> bytes:
    seconds = min(LEAST_SECONDS + len(given) // BYTES_A_SECOND, TIMEOUT_SECONDS)
    try:
        return subprocess.run(
            command,
            input=given,
            stdout=subprocess.PIPE,
            stderr=stderr,
            timeout=seconds,
            check=True,
        ).stdout
    except subprocess.TimeoutExpired as error:
        raise EngineError(
            f"{command[0]} gave no answer in {seconds} s. Try again later.",
            permanent=False,
        ) from error
    except subprocess.CalledProcessError as error:
        said = (error.stderr or b"").decode(errors="replace").strip()[-200:]
        raise EngineError(
            f"{command[0]} failed ({said or f'status {error.returncode}'}). Reinstall the pair.",
            permanent=error.returncode > 0,  # below 0 it was killed from outside
        ) from error
    except OSError as error:
        raise EngineError(
            f"Cannot run {command[0]} ({summarise(error)}). Install Apertium 3.8 or newer."
        ) from error
