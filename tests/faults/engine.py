"""The toy translator, in a worker's process, misbehaving when a file tells it to."""

import os
import re
import time
from pathlib import Path

from errpara.engines.base import BaseTranslator, EngineError
from tests.toy import Toy, ToyScorer

ALWAYS_HANGS = "tarpit"
# These are garbled whatever their ending, so the memory cannot learn to mend them all.
ENDING = re.compile(r"(?:(?<=murky)|(?<=pond))[a-z]+")
SECONDS_A_CALL = 0.2  # long enough to be killed in


class Switchboard:
    """Two files: the mood that the engine is to be in, and a line for each call to it."""

    def __init__(self, folder):
        self._mood, self._calls = Path(folder, "mood"), Path(folder, "calls")
        self._calls.touch()
        self._mood.touch()

    def set(self, mood):
        self._mood.write_text(mood)

    def calls(self):
        """The process id and the mood of each call so far."""
        lines = self._calls.read_text().splitlines()
        return [(int(pid), mood) for pid, _, mood in (line.partition(" ") for line in lines)]

    def note_call(self):
        mood = self._mood.read_text()
        with self._calls.open("a") as calls:
            calls.write(f"{os.getpid()} {mood}\n")
        return mood


class Fickle(BaseTranslator):
    def translate(self, texts, source, target):
        mood = Switchboard(os.environ["FICKLE_FOLDER"]).note_call()
        if mood == "hang" or any(ALWAYS_HANGS in text for text in texts):
            time.sleep(3600)
        if mood == "crash":
            raise RuntimeError("CUDA error: unspecified launch failure")
        if mood == "refuse":
            raise EngineError("The service is unavailable.", permanent=False)
        time.sleep(SECONDS_A_CALL)
        texts = [ENDING.sub("", text) for text in texts]
        return Toy().translate(texts, source, target)


class Scorer(ToyScorer):
    def score(self, text, translation):
        return super().score(ENDING.sub("", text), translation)
