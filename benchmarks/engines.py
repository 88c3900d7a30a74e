"""How fast the translation engines are, and whether batches and placeholders come out right."""

import os
import re
import subprocess
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import django
from lxml import etree
from sacrebleu import corpus_chrf
from translate.storage.pypo import pofile

from benchmarks.data import read_lines
from benchmarks.results import print_table, share
from benchmarks.scratch import scratch_site
from benchmarks.timing import race
from errpara.engines import hub
from errpara.engines.apertium import (
    TIMEOUT_SECONDS,
    Apertium,
    Pipeline,
    decode,
    encode,
    find_mode,
    stream,
)
from errpara.engines.devices import device, thread_count
from errpara.engines.neural.conversion import converted
from errpara.engines.neural.model import OUTPUT_RATIO, OUTPUT_SLACK
from errpara.engines.neural.prompts import find_prompt
from errpara.engines.neural.translator import T5
from errpara.engines.registry import get_translator
from errpara.nlp.paraphrasers.base import Translate

TRANSFORMERS_BATCH = 32
REQUEST_SECONDS = 0.2
PIECE = re.compile(
    r"%(?:\(\w+\))?[\d.]*[sdrf]|\{\{ \w+ \}\}|\{\w*\}|</?\w+(?: [^<>]*)?>|https?://[^\s\"<]*[\w/]"
)

Message = list[tuple[str, str]]  # each form's source and translation


def apertium(file: Path, *, source: str = "en", target: str = "es", alone: int = 200) -> None:
    """Check that Apertium's translation of a line is independent of the others, and time it.

    It translates FILE, then its translation back. Each way it compares errpara's batch, and a plain
    null-flushed stream, with a separate run of `apertium -u` for about --alone of the lines.
    """
    translations = check_batch(list(filter(None, read_lines(file))), source, target, alone)
    check_batch(translations, target, source, alone)


def check_batch(lines: list[str], source: str, target: str, sample_size: int) -> list[str]:
    engine, mode = Apertium(), find_mode(source, target)
    print(f"{engine.load(source, target)}, {len(lines)} lines")
    sample = slice(None, None, max(1, len(lines) // sample_size))
    batch, alone = race(
        {
            "A batch": lambda: engine.translate(lines, source, target),
            "The sample alone": lambda: [translate_alone(line, mode) for line in lines[sample]],
        }
    )
    speeds = len(lines) / batch.wall, len(alone.result) / alone.wall
    print("Lines a second: {:.0f} in a batch, {:.1f} alone".format(*speeds))
    backwards = engine.translate(lines[::-1], source, target)[::-1]
    streamed = translate_streamed(lines, mode)
    pairs = {
        "A plain stream and the batch": (streamed, batch.result),
        "The reversed batch and the batch": (backwards, batch.result),
        "A plain stream and lines alone": (streamed[sample], alone.result),
        "The batch and lines alone": (batch.result[sample], alone.result),
    }
    print_table(
        {"Compared": name, "Differ": share(sum(map(str.__ne__, first, second)), len(first))}
        for name, (first, second) in pairs.items()
    )
    return list(batch.result)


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


def t5(
    texts: Path,
    references: Path,
    *,
    source: str = "en",
    target: str = "de",
    sentences: int | None = None,
    rounds: int = 1,
) -> None:
    """Time the t5 engine beside batched Transformers, and compare their chrF.

    Both sides get the same model, prompt, beam, output limit and threads (ERRPARA_THREADS), and are
    loaded and warmed up before the clock starts. Transformers runs in float32, on lines sorted by
    length. The engine runs in int8, and its time includes cutting lines into sentences.
    """
    lines, wanted = read_lines(texts)[:sentences], read_lines(references)[:sentences]
    engine = T5()
    print(f"{engine.load(source, target)}\n{len(lines)} lines, {thread_count()} threads")
    ours = partial(engine.translate, source=source, target=target)
    theirs = load_transformers(engine.candidates(source, target)[0].model, source, target)
    ours(lines[:2])
    theirs(lines[:2])
    sides = race({"errpara": partial(ours, lines), "Transformers": partial(theirs, lines)}, rounds)
    own, peer = (corpus_chrf(side.result, [wanted]).score for side in sides)
    print(f"chrF {own:.2f} beside {peer:.2f}: {own - peer:+.2f}")


def load_transformers(name: str, source: str, target: str) -> Translate:
    import torch
    import transformers

    torch.set_num_threads(thread_count())
    transformers.logging.disable_progress_bar()
    folder, prompt = hub.download(name), find_prompt(converted(name), source, target)
    assert prompt
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder).to(device())

    def translate(texts: Sequence[str]) -> list[str]:
        pieces = tokenizer([f"{prompt.instruction} {text}" for text in texts]).input_ids
        order = sorted(range(len(texts)), key=lambda index: len(pieces[index]))
        outputs: dict[int, str] = {}
        for start in range(0, len(order), TRANSFORMERS_BATCH):
            batch = order[start : start + TRANSFORMERS_BATCH]
            given = tokenizer.pad({"input_ids": [pieces[i] for i in batch]}, return_tensors="pt")
            with torch.inference_mode():
                made = model.generate(
                    **given.to(model.device),
                    num_beams=prompt.beam_size,
                    max_new_tokens=OUTPUT_RATIO * len(pieces[batch[-1]]) + OUTPUT_SLACK,
                )
            said = tokenizer.batch_decode(made, skip_special_tokens=True)
            outputs.update(zip(batch, said, strict=True))
        return [outputs[index] for index in range(len(texts))]

    return translate


def chat(*, sentences: int = 200) -> None:
    """Time `openai:` with its requests under way together, beside one at a time.

    The tests' stand-in server takes 200 ms over each request.
    """
    texts = [f"This is sentence number {number}." for number in range(sentences)]
    with import_module("tests.standins.translation").OpenAI() as server:
        server.after = lambda _: time.sleep(REQUEST_SECONDS)
        os.environ |= {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": server.key}
        engine = get_translator(f"openai:{server.model}")

        def translate(concurrency: str) -> None:
            os.environ["OPENAI_CONCURRENCY"] = concurrency
            if not all(engine.translate(texts, "en", "eo")):
                sys.exit("A sentence was not translated.")

        race({"By default": partial(translate, ""), "One at a time": partial(translate, "1")})


def placeholders(xliff: Path | None = None, *, engine: str, target: str) -> None:
    """Check that placeholders come through `errpara improve --out` whole. Needs gettext's `msgfmt`.

    It empties Django's own PO files for that language, and any XLIFF 1.2 file given, and has them
    filled in. The check shares no code with errpara's: it compares placeholders, tags and addresses
    by a pattern of its own, and runs `msgfmt --check` with the fuzzy messages included.
    """
    catalogues = sorted(Path(django.__path__[0]).rglob(f"locale/{target}/LC_MESSAGES/*.po"))
    inputs = [(".po", emptied_po(path)) for path in catalogues]
    inputs += [(".xlf", emptied_xliff(xliff, target))] if xliff else []
    options = ["--source-lang", "en", "--target-lang", target, "--engine", engine]
    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    with scratch_site() as site:
        for suffix, data in inputs:
            given, filled = (site.home / (name + suffix) for name in ("given", "filled"))
            given.write_bytes(data)
            site.run("improve", given, "--out", filled, *options)
            totals[suffix].update(count(filled))
    print_table(
        {
            "Files": f"{total['files']} {suffix}",
            "Translated": share(total["translated"], total["messages"]),
            "With placeholders": share(total["with_pieces_translated"], total["with_pieces"]),
            "Broken": total["broken"],
            "Files that msgfmt refused": total["refused_by_msgfmt"],
        }
        for suffix, total in totals.items()
    )


def emptied_po(path: Path) -> bytes:
    catalogue: Any = pofile.parsestring(path.read_bytes())
    for unit in catalogue.units:
        if unit.istranslatable():
            unit.target = ["", ""] if unit.hasplural() else ""
    return bytes(catalogue)


def emptied_xliff(path: Path, language: str) -> bytes:
    tree = etree.parse(path)
    etree.strip_elements(tree, "{*}target")
    for file in tree.iter("{*}file"):
        file.set("target-language", language)
    return bytes(etree.tostring(tree, encoding="utf-8"))


def count(path: Path) -> Counter[str]:
    counts = Counter(files=1)
    for forms in messages(path):
        is_translated = all(target for _, target in forms)
        counts.update(messages=1, translated=is_translated)
        if any(PIECE.search(source) for source, _ in forms):
            counts.update(with_pieces=1, with_pieces_translated=is_translated)
        for source, target in forms:
            if target and Counter(PIECE.findall(source)) != Counter(PIECE.findall(target)):
                counts["broken"] += 1
                print(f"Broken: {source!r} -> {target!r}", file=sys.stderr)
    if path.suffix == ".po":
        check = ["msgfmt", "--check", "--use-fuzzy", "--output-file", path.with_suffix(".mo"), path]
        counts["refused_by_msgfmt"] += bool(subprocess.run(list(map(str, check))).returncode)
    return counts


def messages(path: Path) -> Iterator[Message]:
    if path.suffix == ".po":
        catalogue: Any = pofile.parsestring(path.read_bytes())
        for unit in filter(lambda unit: unit.istranslatable(), catalogue.units):
            yield list(zip(strings(unit.source), strings(unit.target), strict=False))
    else:
        for unit in etree.parse(path).iter("{*}trans-unit"):
            yield [(unit.findtext("{*}source", ""), unit.findtext("{*}target", ""))]


def strings(text: Any) -> list[str]:
    return [str(each or "") for each in getattr(text, "strings", [text])]
