"""How commands parse their arguments and open the files that those name. It needs no Django."""

import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import NoReturn, TypeVar

from errpara.formats.text import InputFile, TextFile, open_input
from evaluation.errors import UserError

Parser = TypeVar("Parser", bound=ArgumentParser)


def refusing(parser: Parser) -> Parser:
    """Have a parser raise UserError for a mistake, so that it is shown like any other."""
    parser.error = partial(_refuse, parser)  # type: ignore[method-assign]
    return parser


def _refuse(parser: ArgumentParser, message: str) -> NoReturn:
    raise UserError(f"{message[:1].upper()}{message[1:]}. See `{parser.prog} --help`.")


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"'{text}' is not a whole number above zero")
    return int(text)


def add_encoding(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--encoding", default="", help="if it is not recognised: any name that Python knows"
    )


@contextmanager
def open_file(path: str | Path, encoding: str = "") -> Iterator[InputFile]:
    """Open a file, or standard input for `-`, and then print the notes on how it was read."""
    piped = InputFile("standard input", sys.stdin.buffer, encoding) if path == "-" else None
    with nullcontext(piped) if piped else open_input(path, encoding) as file:
        yield file
    sys.stderr.writelines(f"{note}\n" for note in dict.fromkeys(file.notes))


def open_text(path: str | Path, encoding: str = "") -> TextFile:
    with open_file(path, encoding) as file:
        return file.decode()
