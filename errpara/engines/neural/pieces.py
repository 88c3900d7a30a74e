"""Between text and a model's subword pieces, without Transformers and the torch it imports."""

from pathlib import Path
from typing import Protocol

from errpara.engines.base import EngineError


class Pieces(Protocol):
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
