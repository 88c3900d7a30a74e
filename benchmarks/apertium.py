"""Is Apertium's translation of a line independent of the lines before it, and how fast is it?

    python -m benchmarks.apertium FILE [--source en] [--target es] [--alone 200]

Translates FILE, then its translation back. Each way it compares errpara's batch, and a plain
null-flushed stream, with a separate run of `apertium -u` for each line.
"""

import argparse
import subprocess
import time
from pathlib import Path

from errpara.engines.apertium import (
    TIMEOUT_SECONDS,
    Apertium,
    Pipeline,
    decode,
    encode,
    find_mode,
    stream,
)


def translate_alone(line: str, mode: Path) -> str:
    command = ["apertium", "-u", "-d", str(mode.parents[1]), mode.stem]
    run = subprocess.run(
        command, input=line.encode(), capture_output=True, check=True, timeout=TIMEOUT_SECONDS
    )
    return run.stdout.decode().strip()


def translate_streamed(lines: list[str], mode: Path) -> list[str]:
    batch = [encode(line) for line in lines]
    for stage in Pipeline(mode).stages:
        batch = stream(stage, batch)
    return [decode(output) for output in batch]


def stages_with_state(lines: list[str], mode: Path) -> list[str]:
    """The programs whose output for a line changes when the lines come in reverse order."""
    batch, found = [encode(line) for line in lines], []
    for stage in Pipeline(mode).stages:
        backwards = stream(stage, batch[::-1])[::-1]
        batch = stream(stage, batch)
        if batch != backwards:
            found.append(stage[0])
    return found


def compare(lines: list[str], source: str, target: str, sample_size: int) -> list[str]:
    engine, mode = Apertium(), find_mode(source, target)
    print(f"{engine.load(source, target)}, {len(lines)} lines")
    started = time.perf_counter()
    batched = engine.translate(lines, source, target)
    batch_speed = len(lines) / (time.perf_counter() - started)
    backwards = engine.translate(lines[::-1], source, target)[::-1]
    streamed = translate_streamed(lines, mode)

    sample = range(0, len(lines), max(1, len(lines) // sample_size))
    started = time.perf_counter()
    alone = {index: translate_alone(lines[index], mode) for index in sample}
    alone_speed = len(alone) / (time.perf_counter() - started)

    print(f"  stages that keep state: {', '.join(stages_with_state(lines, mode)) or 'none'}")
    print(f"  lines a second: {batch_speed:.0f} in a batch, {alone_speed:.1f} alone")
    for label, outputs, others in [
        ("plain stream against batch", streamed, dict(enumerate(batched))),
        ("reversed batch against batch", backwards, dict(enumerate(batched))),
        ("plain stream against alone", streamed, alone),
        ("batch against alone", batched, alone),
    ]:
        differing = sum(outputs[index] != other for index, other in others.items())
        print(f"  {label}: {differing} of {len(others)} differ", flush=True)
    return batched


def main() -> None:
    parser = argparse.ArgumentParser(description="Check and time Apertium in batches.")
    parser.add_argument("file", type=Path)
    parser.add_argument("--source", default="en")
    parser.add_argument("--target", default="es")
    parser.add_argument("--alone", type=int, default=200, help="about how many lines to run alone")
    options = parser.parse_args()
    lines = [line.strip() for line in options.file.read_text(encoding="utf-8").splitlines()]
    translations = compare(list(filter(None, lines)), options.source, options.target, options.alone)
    compare(translations, options.target, options.source, options.alone)


if __name__ == "__main__":
    main()
