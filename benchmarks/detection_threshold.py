"""How much the learned detector flags in an engine's translations of English, and in people's.

    python -m benchmarks.detection_threshold FILE [--target es --engine apertium] [--half tune]

FILE has JSON lines with a `text`, and a German `reference` or `references` by language.
"""

from benchmarks.detection import share_of_words
from benchmarks.halves import parser_of_halves, read_half
from benchmarks.translations import Cache
from errpara.functions.spans import MAX_TOKENS, SHARE
from errpara.nlp.detectors import make_detector
from evaluation.spans.proposals import pick_share


def main() -> None:
    parser = parser_of_halves(__doc__)
    parser.add_argument("--target", default="de")
    parser.add_argument("--engine", default="t5")
    options = parser.parse_args()

    pairs = [
        (row["text"].strip(), references[options.target])
        for row in read_half(options.file, options.half)
        if options.target in (references := row.get("references") or {"de": row["reference"]})
    ]
    texts, people = zip(*pairs, strict=True)
    machine = Cache(None).load(options.engine, "en", options.target)(texts)
    detector = make_detector("learned", source="en", parser="chunks", max_tokens=MAX_TOKENS, seed=0)
    print(f"{len(texts)} texts")
    for name, translations in ((options.engine, machine), ("people", people)):
        proposals = detector.propose(texts, translations)
        for share in (1, SHARE):
            spans = pick_share(texts, proposals, share)
            print(
                f"{name:9} share {share:<4} {share_of_words(texts, spans):.1%} of words, "
                f"in {sum(map(bool, spans)) / len(texts):.0%} of texts"
            )


if __name__ == "__main__":
    main()
