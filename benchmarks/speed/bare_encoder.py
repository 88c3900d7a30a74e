"""An encoder at its plain best, with nothing of errpara: `python bare_encoder.py FOLDER THREADS`.

It reads a JSON list of texts or of pairs, and prints the seconds that they took once it had loaded.
"""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import ctranslate2
from tokenizers import Tokenizer

BATCH_PIECES, MOST_PIECES = 512, 512


def main(folder: str, threads: int) -> None:
    texts = [each if isinstance(each, str) else tuple(each) for each in json.load(sys.stdin)]
    tokenizer = Tokenizer.from_file(f"{folder}/original/tokenizer.json")
    tokenizer.no_padding()
    tokenizer.enable_truncation(MOST_PIECES)
    encoder = ctranslate2.Encoder(folder, inter_threads=threads, intra_threads=1)

    started = time.perf_counter()
    inputs = sorted((each.ids for each in tokenizer.encode_batch(texts)), key=len, reverse=True)
    batches = []
    while inputs:
        size = BATCH_PIECES // len(inputs[0])
        batches.append(inputs[:size])
        del inputs[:size]
    with ThreadPoolExecutor(2 * threads) as pool:
        for _ in pool.map(encoder.forward_batch, batches):
            pass
    print(time.perf_counter() - started)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
