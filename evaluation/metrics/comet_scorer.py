"""Run by COMET's own Python. It answers each JSON line of rows with a line of scores."""

import json
import sys
from importlib.metadata import version
from pathlib import Path

BATCH_SIZE = 16


def main(name: str) -> None:
    replies, sys.stdout = sys.stdout, sys.stderr  # the library prints
    import comet
    import torch

    model = comet.load_from_checkpoint(name if Path(name).is_file() else comet.download_model(name))
    print(json.dumps(version("unbabel-comet")), file=replies, flush=True)
    # On Apple Silicon COMET asks for forked workers, which torch refuses if there are to be none.
    gpus, workers = int(torch.cuda.is_available()), int(torch.backends.mps.is_available())
    options = {"gpus": gpus, "num_workers": workers, "progress_bar": False}
    for line in sys.stdin:
        scores = model.predict(json.loads(line), batch_size=BATCH_SIZE, **options).scores
        print(json.dumps(scores), file=replies, flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
