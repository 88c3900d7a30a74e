"""Check TER against sacrebleu on every line, and time both on one core.

python -m benchmarks.ter HYPOTHESES REFERENCES --lang es
"""

import argparse
import sys
import time
from pathlib import Path

from sacrebleu.metrics.ter import TER
from sacrebleu.tokenizers.tokenizer_ter import TercomTokenizer

from evaluation.metrics.edit_rates import TerMetric
from evaluation.ter import Ter, TerStatistics


def read_lines(path: Path) -> list[str]:
    return path.read_text("utf-8-sig").removesuffix("\n").split("\n")


def main() -> int:
    parser = argparse.ArgumentParser(description="Compare TER with sacrebleu's, line by line.")
    parser.add_argument("hypotheses", type=Path)
    parser.add_argument("references", type=Path)
    parser.add_argument("--lang", required=True)
    options = parser.parse_args()
    hypotheses, references = read_lines(options.hypotheses), read_lines(options.references)
    if len(hypotheses) != len(references):
        parser.error(f"the files have {len(hypotheses)} and {len(references)} lines")
    pairs = list(zip(hypotheses, references, strict=True))

    ter = Ter(options.lang)
    sacrebleu = TER(normalized=ter.by_character, asian_support=ter.by_character)
    ter.statistics("load the kernel", ["before the clock starts"])

    # Each side sees each pair once, with the tokeniser's cache empty. CPU time ignores other load.
    TercomTokenizer.__call__.cache_clear()
    start = time.process_time()
    ours = [ter.statistics(hypothesis, [reference]) for hypothesis, reference in pairs]
    our_time = time.process_time() - start

    TercomTokenizer.__call__.cache_clear()
    start = time.process_time()
    scores = [sacrebleu.sentence_score(hypothesis, [reference]) for hypothesis, reference in pairs]
    their_time = time.process_time() - start

    theirs = [TerStatistics(score.num_edits, score.ref_length) for score in scores]
    equal = sum(a == b for a, b in zip(ours, theirs, strict=True))
    print(f"TER        {TerMetric(options.lang).corpus_score(ours):.2f} ({ter.signature})")
    print(f"equal      {equal} of {len(pairs)} lines")
    print(f"errpara    {len(pairs) / our_time:,.0f} pairs/s")
    print(f"sacrebleu  {len(pairs) / their_time:,.1f} pairs/s")
    print(f"ratio      {their_time / our_time:.0f}x")
    return 0 if equal == len(pairs) else 1


if __name__ == "__main__":
    sys.exit(main())
