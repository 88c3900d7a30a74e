"""From the bytes of a user's file to its text."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import dropwhile, islice
from os import PathLike
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NamedTuple, Self

from evaluation.errors import UserError

MAX_FILE_MEGABYTES = 200
MAX_COLUMNS = 2000
HEADER_WITHIN_ROWS = 20
BLOCK_BYTES = 1 << 18
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_CONTROLS = (*range(0x09), *range(0x0E, 0x20))
_MARKED = ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
# As XML and PO files name theirs.
_DECLARED = re.compile(
    rb"""(?:<\?xml[^>]*encoding=["']|"Content-Type:.*charset=)(?!CHARSET)([\w-]+)"""
)


class TextFile(NamedTuple):
    name: str
    text: str

    def lines(self) -> Iterator[str]:
        """Each line with its ending. A lone CR is text, unless the file has no other ending."""
        return io.StringIO(self.text, newline="\n" if "\n" in self.text else "")


def check_size(size: int, *, name: str) -> None:
    if size > MAX_FILE_MEGABYTES * 1_000_000:
        raise UserError(f"{name} is over the limit of {MAX_FILE_MEGABYTES} MB. Split it.")


def check_columns(count: int, *, name: str) -> None:
    if count > MAX_COLUMNS:
        raise UserError(
            f"{name} has {count:,} columns or keys, over the limit of {MAX_COLUMNS:,}. "
            "Remove those that are not needed."
        )


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def newline_of(text: str) -> str:
    """The ending of a text's first line."""
    return found[0] if (found := re.search(r"\r\n?|\n", text)) else "\n"


@dataclass
class InputFile:
    """A user's file, which can be read any number of times without being held in memory."""

    name: str
    stream: IO[bytes]
    named_encoding: str = ""  # for a file that is not Unicode
    notes: list[str] = field(default_factory=list)  # for the user, on how it was read
    size: int = field(init=False)

    def __post_init__(self) -> None:
        if not self.stream.seekable():
            pipe, self.stream = self.stream, SpooledTemporaryFile(BLOCK_BYTES)  # noqa: SIM115
            while block := pipe.read(BLOCK_BYTES):
                self.stream.write(block)
                check_size(self.stream.tell(), name=self.name)
        self.size = self.stream.seek(0, io.SEEK_END)
        check_size(self.size, name=self.name)

    @classmethod
    def of_text(cls, name: str, text: str) -> Self:
        return cls(name, io.BytesIO(text.encode()))

    def blocks(self) -> Iterator[bytes]:
        position = 0
        while self.stream.seek(position) >= 0 and (block := self.stream.read(BLOCK_BYTES)):
            position += len(block)
            yield block

    @property
    def is_guessed(self) -> bool:
        return not (self.named_encoding or self.encoding.startswith("utf"))

    @cached_property
    def encoding(self) -> str:
        declared = _DECLARED.search(next(self.blocks(), b"")[:5000])
        named = _codec(self.named_encoding or (declared[1].decode() if declared else ""))
        sample = self._sample()
        if named.lower() in ("", "utf-8") and _is_plain_utf8(sample):
            return "utf-8"
        import chardet  # it takes a tenth of a second to load its models, even for UTF-8

        options: Any = {
            "compat_names": False,
            "prefer_superset": True,
            "max_bytes": 2 * BLOCK_BYTES,
        }
        found = chardet.detect(sample, **options)["encoding"] or "utf-8"
        # One name may be given for several files, of which some are Unicode.
        if found.startswith("utf"):
            return found
        if not named and sample.isascii() and not found.startswith("iso2022"):
            return "utf-8"
        if not named:
            self.notes.append(
                f"{self.name} was read as {found}. If its letters look wrong, name its encoding."
            )
        return named or found

    def _sample(self) -> bytes:
        """Bytes to tell the encoding by, from the first block that is not plain ASCII."""
        telling = dropwhile(bytes.isascii, self.blocks())
        return b"".join(islice(telling, 2)) or next(self.blocks(), b"")

    def chunks(self) -> Iterator[str]:
        """The text, a piece at a time."""
        line = 1
        try:
            for number, chunk in enumerate(codecs.iterdecode(self.blocks(), self.encoding)):
                if "\0" in chunk:
                    line += chunk.count("\n", 0, chunk.index("\0"))
                    raise UserError(
                        f"{self.name}, line {line}, has a NUL character. "
                        "Save it as plain UTF-8 text."
                    )
                line += chunk.count("\n")
                yield chunk if number else chunk.removeprefix("\ufeff")
        except UnicodeError as error:
            line += getattr(error, "object", b"").count(b"\n", 0, getattr(error, "start", 0))
            raise UserError(
                f"{self.name}, line {line}, is not {self.encoding} text. "
                "Save the file as UTF-8, or name its encoding, such as windows-1252."
            ) from None

    def lines(self, *, lone_returns_end: bool = False) -> Iterator[str]:
        """Each line with its ending, as a TextFile gives them."""
        has_feeds = any("\n" in chunk for chunk in self.chunks())
        split = partial(io.StringIO, newline="\n" if has_feeds and not lone_returns_end else "")
        unfinished: list[str] = []
        for chunk in self.chunks():
            unfinished.append(chunk)
            if "\n" in chunk or "\r" in chunk:
                *whole, rest = split("".join(unfinished))
                unfinished = [rest]
                yield from whole
        yield from split("".join(unfinished))

    def decode(self) -> TextFile:
        return TextFile(self.name, "".join(self.chunks()))

    def encode(self, text: str, *, otherwise: str = "utf-8") -> bytes:
        """Encode a new version of a Unicode file as it was, with any byte order mark.

        A legacy encoding may lack the new letters, or have been misjudged, so it is not kept.
        """
        start = next(self.blocks(), b"")
        if marked := next(
            (each for each in _MARKED if start.startswith("\ufeff".encode(each))), ""
        ):
            return f"\ufeff{text}".encode(marked)
        return text.encode(self.encoding if self.encoding.startswith("utf") else otherwise)


def _is_plain_utf8(sample: bytes) -> bool:
    """Whether it is UTF-8 with no mark. UTF-16 and ISO 2022 show as control characters."""
    try:
        text = codecs.getincrementaldecoder("utf-8")().decode(sample)
    except UnicodeError:
        return False
    is_cut = len(sample) < BLOCK_BYTES and text.encode() != sample
    return not (is_cut or text.startswith("\ufeff") or any(each in sample for each in _CONTROLS))


def _codec(name: str) -> str:
    try:
        "a".encode(name or "utf-8")  # refuses codecs such as hex, which are not for text
    except (LookupError, ValueError):
        raise UserError(f"'{name}' is not an encoding. Try utf-8 or windows-1252.") from None
    return name


@contextmanager
def open_input(path: str | PathLike[str], encoding: str = "") -> Iterator[InputFile]:
    try:
        stream = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    with stream:
        yield InputFile(str(path), stream, encoding)
