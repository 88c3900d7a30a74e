"""Keys and texts in Java's .properties and Apple's .strings, on translate-toolkit's store."""

import re
from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, Self

from errpara.formats.corpora.base import Document
from errpara.formats.corpora.key_stores import Entry, Path, Store, with_pairs_joined
from errpara.formats.text import newline_of, with_line_feeds
from evaluation.errors import UserError

_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_COMMENT = r"/\*.*?\*/|//[^\n]*+"
_GAP = rf"(?>\s|{_COMMENT})*+"
_PAIR = re.compile(
    rf"(?P<before>{_GAP}(?P<key>{_QUOTED}|[\w.$:/-]++){_GAP}={_GAP})(?P<value>{_QUOTED})"
    rf"(?P<after>{_GAP};(?:[ \t]*+(?>{_COMMENT})?[ \t]*+(?:\n|\Z))?)",
    re.DOTALL,
)
_ARGUMENT = re.compile(r"(?<![{$])\{\d+[,}]")
_LONE_APOSTROPHE = re.compile(r"(?<!')(?:'')*'(?!')")


class _Lines(Store):
    """Keeps each unit's lines as what precedes its value, the value, and what follows.

    The store's own output would lose spacing and move comments.
    """

    dialect: str

    def __init__(self, document: Document) -> None:
        from translate.storage.properties import get_dialect  # slow to import, and seldom needed

        super().__init__(document)
        self._newline = newline_of(text := document.decode().text)
        self._personality: Any = get_dialect(self.dialect)
        self._parts: list[list[str]] = []
        for name, notes, parts in self._units(with_line_feeds(text)):
            self._parts.append(parts)
            if name:
                self.index((self._decoded(name),), Entry(self._read(parts[1]), [parts], [notes]))

    @abstractmethod
    def _units(self, text: str) -> Iterator[tuple[str, str, list[str]]]:
        """Each unit's key, comments and parts. What stands between entries has no key."""

    @abstractmethod
    def _spelled(self, text: str, like: str) -> str: ...

    def _read(self, value: str) -> str:
        return self._decoded(value)

    def _decoded(self, spelled: str) -> str:
        # The store would take \N for the start of a name.
        text = self._personality.decode(re.sub(r"(\\\\)|\\(?=N)", r"\1", spelled))
        return with_pairs_joined(text)

    def put(self, path: Path, text: str, model: Self, like: Path) -> None:
        before, value, after = model.entries[like].nodes[0]
        if path not in self.entries:
            self._add(parts := [before, value, after.rstrip() + "\n"])
            self.entries[path] = Entry(text, [parts])
        for parts in self.entries[path].nodes:
            parts[1] = self._spelled(text, like=value)

    def _add(self, parts: list[str]) -> None:
        if self._parts and (last := "".join(self._parts[-1])) and not last.endswith("\n"):
            self._parts.append(["\n"])
        self._parts.append(parts)

    def _text(self) -> str:
        return "".join(map("".join, self._parts)).replace("\n", self._newline)


class Properties(_Lines):
    dialect = "java-utf8"

    def _units(self, text: str) -> Iterator[tuple[str, str, list[str]]]:
        from translate.storage.properties import propfile

        store: Any = propfile(personality=self.dialect)
        store.parse(text.encode())
        lines, starts = re.findall(r".*\n|.+", text), [unit.line_number - 1 for unit in store.units]
        for unit, start, end in zip(store.units, starts, [*starts[1:], len(lines)], strict=False):
            yield unit.name, unit.getnotes(), self._split(unit, lines[start:end], start)
        if not store.units:
            yield "", "", [text]

    def _split(self, unit: Any, lines: list[str], start: int) -> list[str]:
        if not unit.name:
            return ["".join(lines)]
        comments, entry = "".join(lines[: len(unit.comments)]), "".join(lines[len(unit.comments) :])
        key = re.match(rf"\s*{re.escape(unit.name)}[ \t\f]*[=:]?[ \t\f]*", entry)
        if not key or unit.name.endswith("\\"):
            line = start + len(unit.comments) + 1
            raise UserError(f"{self.document.name}, line {line}, breaks a key. Join its lines.")
        value = entry[key.end() :].rstrip("\n")
        before = comments + key[0] + "=" * (not unit.delimiter)
        return [before, value, entry[key.end() + len(value) :]]

    def _read(self, value: str) -> str:
        text = self._decoded(re.sub(r"(\\\\)|\\\n[ \t\f]*", r"\1", value))
        return text.replace("''", "'") if _is_for_message_format(text) else text

    def _spelled(self, text: str, like: str) -> str:
        if _is_for_message_format(like):
            text = text.replace("'", "''")
        return re.sub(r"^(?=[ =:])", r"\\", self._personality.encode(text))

    def append(self, key: str, text: str) -> None:
        key = re.sub(r"[^\w.-]", "_", key)
        while (key,) in self.entries:
            key += "_"
        self._add([f"{key}=", self._spelled(text, like=text.replace("'", "")), "\n"])

    def __bytes__(self) -> bytes:
        """Escape all but ASCII, which every Java reads, unless the file has shown it is Unicode."""
        text, document = self._text(), self.document
        if document.encoding.startswith("utf") and not all(map(bytes.isascii, document.blocks())):
            return document.encode(text)
        return re.sub(r"[^\0-\x7f]", _escaped, text).encode()


def _escaped(letter: re.Match[str]) -> str:
    return "\\u" + letter[0].encode("utf-16-be").hex(" ", 2).replace(" ", "\\u")


def _is_for_message_format(text: str) -> bool:
    """Whether Java will fill in arguments, and then drop any apostrophe that is not doubled."""
    return bool(_ARGUMENT.search(text)) and not _LONE_APOSTROPHE.search(text)


class Strings(_Lines):
    dialect = "strings-utf8"

    def _units(self, text: str) -> Iterator[tuple[str, str, list[str]]]:
        """The store reads only one pair a line, and silently misreads the rest."""
        at = 0
        while pair := _PAIR.match(text, at):
            at, around = pair.end(), pair["before"] + pair["after"]
            comments = filter(None, re.findall(rf"(?s){_QUOTED}|({_COMMENT})", around))
            notes = "\n".join(each.strip("/* \t\n") for each in comments)
            key = pair["key"].removeprefix('"').removesuffix('"')
            yield key, notes, [pair["before"], pair["value"], pair["after"]]
        if (end := at + re.match(_GAP, text[at:], re.DOTALL).end()) < len(text):  # type: ignore[union-attr]
            raise UserError(
                f"{self.document.name}, near line {text.count(chr(10), 0, end) + 1}, is not of the "
                'form "key" = "text"; Mend it.'
            )
        if text[at:]:
            yield "", "", [text[at:]]

    def _read(self, value: str) -> str:
        return self._decoded(value[1:-1])

    def _spelled(self, text: str, like: str) -> str:
        escaped = self._personality.encode(text).replace('"', r"\"").replace("\r", r"\r")
        return f'"{escaped}"'

    def append(self, key: str, text: str) -> None:
        while (key,) in self.entries:
            key += "_"
        self._add([f"{self._spelled(key, '')} = ", self._spelled(text, ""), ";\n"])

    def __bytes__(self) -> bytes:
        return self.document.encode(self._text())
