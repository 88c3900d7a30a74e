from typing import IO, NamedTuple

import webencodings

from errpara.errors import UserError

MAX_FILE_MEGABYTES = 200


class TextFile(NamedTuple):
    name: str
    text: str


def read_text(stream: IO[bytes], *, name: str, encoding: str = "utf-8") -> TextFile:
    """Decode a user's file. A byte order mark overrides `encoding`."""
    limit = MAX_FILE_MEGABYTES * 1_000_000
    data = stream.read(limit + 1)
    if len(data) > limit:
        raise UserError(f"{name} is over the limit of {MAX_FILE_MEGABYTES} MB. Split it.")
    try:
        text, _ = webencodings.decode(data, encoding, errors="strict")
    except LookupError:
        raise UserError(f"'{encoding}' is not an encoding. Try utf-8 or windows-1252.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UserError(
            f"{name}, line {line}, is not {error.encoding} text. "
            "Save the file as UTF-8, or name its encoding, such as windows-1252."
        ) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise UserError(f"{name}, line {line}, has a NUL character. Save it as plain UTF-8 text.")
    return TextFile(name, text)
