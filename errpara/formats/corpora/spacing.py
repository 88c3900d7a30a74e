"""How a text of a file is stored."""

import re

from errpara.formats.text import with_line_feeds

_BREAK = re.compile(r"(?<!\s)[^\S\r\n]*+[\r\n]\s*")


def as_stored(text: str) -> str:
    """Drop the space around a text. Its lines end in line feeds, as a browser would have them."""
    return with_line_feeds(text.lstrip("\ufeff").strip())


def one_line(text: str) -> str:
    """Put a text on one line, for a name, a note or a comparison."""
    text = text.lstrip("\ufeff").strip()
    return _BREAK.sub(" ", text) if "\n" in text or "\r" in text else text


def is_stored_as(stored: str, given: str) -> bool:
    """Whether these are one text. Earlier releases stored every text on one line."""
    return stored == given or stored == one_line(given)
