"""How much faster is the t5 engine than batched Transformers, and does it translate as well?

    python -m benchmarks.local_mt SOURCE REFERENCE [--sentences N] [--batch-size 32]

Both sides get the same model, prompt, beam, output limit and number of threads (ERRPARA_THREADS),
and are loaded and warmed up before the clock starts. Transformers runs in float32, on lines sorted
by length. The engine runs in int8, and its time includes cutting lines into sentences.
"""

import argparse
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from sacrebleu import corpus_chrf

from benchmarks.stopwatch import Stopwatch
from benchmarks.translations import read_lines
from errpara.engines import hub
from errpara.engines.devices import device, thread_count
from errpara.engines.neural.conversion import converted
from errpara.engines.neural.model import OUTPUT_RATIO, OUTPUT_SLACK
from errpara.engines.neural.prompts import find_prompt
from errpara.engines.neural.translator import T5

TARGET_RATIO = 4
CHRF_TOLERANCE = 0.5

Translate = Callable[[Sequence[str]], list[str]]


def load_transformers(name: str, source: str, target: str, batch_size: int) -> Translate:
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
        for start in range(0, len(order), batch_size):
            batch = order[start : start + batch_size]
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


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the t5 engine beside Transformers.")
    parser.add_argument("source", type=Path)
    parser.add_argument("reference", type=Path)
    parser.add_argument("--source-lang", default="en")
    parser.add_argument("--target-lang", default="de")
    parser.add_argument("--sentences", type=int, help="use only the first so many")
    parser.add_argument("--batch-size", type=int, default=32, help="for Transformers")
    parser.add_argument("--rounds", type=int, default=1, help="how often the sides take turns")
    options = parser.parse_args()
    texts = read_lines(options.source)[: options.sentences]
    references = read_lines(options.reference)[: options.sentences]
    source, target = options.source_lang, options.target_lang

    engine = T5()
    print(f"{engine.load(source, target)}\n{len(texts)} lines, {thread_count()} threads")
    model = engine.candidates(source, target)[0].model
    sides: dict[str, Translate] = {
        "errpara": partial(engine.translate, source=source, target=target),
        "transformers": load_transformers(model, source, target, options.batch_size),
    }
    watches, chrf = {name: Stopwatch() for name in sides}, {}
    for translate in sides.values():
        translate(texts[:2])
    for name in [*sides] * options.rounds:
        with watches[name].running():
            outputs = sides[name](texts)
        chrf[name] = corpus_chrf(outputs, [references]).score

    for name, watch in watches.items():
        speed = options.rounds * len(texts) / watch.wall
        print(f"{name}: {watch}, {speed:.1f} lines a second, chrF {chrf[name]:.2f}")
    ours, theirs = watches.values()
    print(
        f"{theirs.wall / ours.wall:.2f} times as fast ({theirs.cpu / ours.cpu:.2f} by CPU); "
        f"the target is {TARGET_RATIO}"
    )
    difference = chrf["errpara"] - chrf["transformers"]
    print(f"chrF {difference:+.2f}; the target is within {CHRF_TOLERANCE}")


if __name__ == "__main__":
    main()
