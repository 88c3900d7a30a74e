"""A converted model, set to translate in one direction."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, Protocol

import regex
from langcodes import Language

from errpara.engines.base import EngineError, summarise
from errpara.engines.faults import find_fault
from errpara.engines.neural.checkpoint import Checkpoint, open_runtime
from errpara.engines.neural.conversion import QUANTIZATION
from errpara.engines.neural.prompts import Prompt
from errpara.engines.neural.unknown_letters import EMOJI, UNKNOWN, mend, plain_fractions
from errpara.engines.segments import sentences, shortened, substitute
from evaluation.text.ranges import Range

# The longest output, 3 * 160 + 20 pieces, stays within the 512 positions of Marian and T5.
MAX_INPUT_PIECES = 160
OUTPUT_RATIO, OUTPUT_SLACK = 3, 20
BATCH_SIZE = 32
END = "</s>"

_CONTROL_PIECE = regex.compile(r"<(?:/?s|pad|extra_id_\d+)>")
_LETTER = regex.compile(r"\p{L}")
# Emoji around a sentence. A model that is shown them may drop the sentence.
_EMOJIS = rf"(?:\s*+{EMOJI.pattern})++"
_AROUND = regex.compile(rf"(?:^|(?<=[.!?…。！？])){_EMOJIS}\s*|{_EMOJIS}$")
_UNSPACED_SCRIPTS = {"Hans", "Hant", "Jpan"}


class Model:
    def __init__(self, checkpoint: Checkpoint, prompt: Prompt, source: str, target: str) -> None:
        self._runtime = _runtime(checkpoint.folder)
        self._pieces = load_pieces(checkpoint.originals)
        self._prompt, self._source, self._target = prompt, source, target
        self._vocabulary = checkpoint.vocabulary
        self._letters = {each for piece in self._vocabulary if "<" not in piece for each in piece}
        self._opening = [*prompt.source_tokens, *self._pieces.split(prompt.instruction)]
        self._spaced = Language.get(target).maximize().script not in _UNSPACED_SCRIPTS
        asked = " ".join([*prompt.source_tokens, prompt.instruction, *prompt.target_tokens])
        self.signature = (
            f"{checkpoint.origin}|{QUANTIZATION}|beam:{prompt.beam_size}"
            f"|pieces:{MAX_INPUT_PIECES}|prompt:{' '.join(asked.split()) or 'none'}|letters:3"
        )

    def translate(self, texts: Sequence[str]) -> list[str]:
        texts = list(map(plain_fractions, texts))
        plans = [{part: text[part.start : part.end] for part in self._cut(text)} for text in texts]
        outputs = dict(self._decode({segment for plan in plans for segment in plan.values()}))
        return [
            self._assemble(text, {part: outputs[segment] for part, segment in plan.items()})
            for text, plan in zip(texts, plans, strict=True)
        ]

    def _cut(self, text: str) -> Iterator[Range]:
        """Cut a text into sentences that fit and have letters, or these models drop and invent."""
        for start, end in sentences(text, self._source):
            gaps = (start + at for gap in _AROUND.finditer(text[start:end]) for at in gap.span())
            edges = [start, *gaps, end]
            for words in map(Range, edges[::2], edges[1::2]):
                for part in shortened(text, words, self._fits):
                    if _LETTER.search(text, *part):
                        yield part

    def _fits(self, segment: str) -> bool:
        return len(self._encode(segment)) <= MAX_INPUT_PIECES

    def _encode(self, segment: str) -> list[str]:
        return [*self._opening, *self._pieces.split(segment), END]

    def _decode(self, segments: Iterable[str]) -> Iterator[tuple[str, str]]:
        """Translate segments in batches of one length, since padding changes some outputs."""
        inputs = {segment: self._encode(segment) for segment in segments}
        ordered = sorted(inputs, key=lambda segment: (len(inputs[segment]), segment))
        pending: list[tuple[str, Any]] = []
        for length, group in groupby(ordered, key=lambda segment: len(inputs[segment])):
            batch = list(group)
            results = self._runtime.translate_batch(
                [inputs[segment] for segment in batch],
                target_prefix=[list(self._prompt.target_tokens)] * len(batch),
                beam_size=self._prompt.beam_size,
                max_batch_size=BATCH_SIZE,
                max_decoding_length=OUTPUT_RATIO * length + OUTPUT_SLACK,
                return_end_token=True,
                asynchronous=True,
            )
            pending += zip(batch, results, strict=True)
        try:
            for segment, result in pending:
                yield segment, self._read(segment, result.result().hypotheses[0])
        except RuntimeError as error:
            is_passing = any(word in str(error) for word in ("memory", "alloc"))
            raise EngineError(
                f"CTranslate2 failed: {summarise(error)}. "
                + ("Free some memory." if is_passing else "See what `errpara doctor` says."),
                permanent=not is_passing,
            ) from error

    def _read(self, segment: str, pieces: list[str]) -> str:
        """Join an output's pieces. One that was cut off is dropped, unless it is a loop to name."""
        said = pieces[len(self._prompt.target_tokens) :]
        kept = [piece for piece in said if not _CONTROL_PIECE.fullmatch(piece)]
        words = self._pieces.join([UNKNOWN if piece == "<unk>" else piece for piece in kept])
        output = " ".join(words.split())
        if pieces[-1:] != [END]:
            return output if find_fault(segment, output) else ""
        return mend(output, segment, self._target, self._can_write)

    def _can_write(self, character: str) -> bool:
        return character in self._letters or self._knows(self._pieces.split(character))

    def _knows(self, pieces: list[str]) -> bool:
        return self._vocabulary.issuperset(pieces) and "<unk>" not in pieces

    def _assemble(self, text: str, outputs: dict[Range, str]) -> str:
        """Put the outputs in their places. A text that lost a sentence fails as a whole."""
        for output in outputs.values():
            if not output:
                return output  # with its cause, if it has one
        # Chinese and Japanese have no space between sentences to carry over.
        joints = {part.end for part in outputs} if self._spaced else set()
        spaced = ((part, " " * (part.start in joints) + said) for part, said in outputs.items())
        return substitute(text, spaced)


@cache
def _runtime(folder: Path) -> Any:
    """Open a model on first use, because its threads do not survive a fork."""
    import ctranslate2

    return open_runtime(ctranslate2.Translator, folder)


class Pieces(Protocol):
    """Turns text into a model's subwords and back. Transformers would import torch to do it."""

    def split(self, text: str) -> list[str]: ...

    def join(self, pieces: list[str]) -> str: ...


def load_pieces(folder: Path) -> Pieces:
    if (folder / "source.spm").exists():
        return _SentencePiece(folder / "source.spm", folder / "target.spm")
    if shared := next(folder.glob("*.model"), None):
        return _SentencePiece(shared, shared)
    if (folder / "tokenizer.json").exists():
        return _Tokenizer(folder / "tokenizer.json")
    raise EngineError("The model came without a tokenizer. Save one into its folder.")


class _SentencePiece:
    def __init__(self, source: Path, target: Path) -> None:
        from sentencepiece import SentencePieceProcessor

        self._source = SentencePieceProcessor(model_file=str(source))
        self._target = SentencePieceProcessor(model_file=str(target))

    def split(self, text: str) -> list[str]:
        return list(self._source.encode(text, out_type=str))

    def join(self, pieces: list[str]) -> str:
        # A piece that only the source side knows comes back with its space mark.
        return str(self._target.decode_pieces(pieces)).replace("▁", " ")


class _Tokenizer:
    def __init__(self, file: Path) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(file))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True  # a typed `</s>` is text

    def split(self, text: str) -> list[str]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).tokens)

    def join(self, pieces: list[str]) -> str:
        return str(self._tokenizer.decoder.decode(pieces))
