"""What the adapter for files of keys and texts needs of each format."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, Self

from errpara.formats.corpora.base import Document

Path = tuple[Hashable, ...]  # the keys and indexes that lead to an entry


@dataclass
class Entry:
    value: str
    nodes: list[Any]  # where the store has it: more than one place if it is repeated
    notes: list[str] = field(default_factory=list)
    is_text: bool = True  # or else it stays, as does a reference to another entry
    category: str = ""  # of a plural's form, whose path ends in it. i18next 3 has "plural"
    is_setting: bool = False  # by a convention of its format
    # In a bilingual file, whose values are translations:
    source: str = ""
    is_unfinished: bool = False
    last_form: str | None = None  # of a plural, whose value has them all

    @property
    def text(self) -> str:
        return self.source or self.value


class Store(ABC):
    """A parsed file."""

    is_bilingual = False

    def __init__(self, document: Document) -> None:
        self.document = document
        self.entries: dict[Path, Entry] = {}
        self.language = ""  # as the file spells it, if it names one

    def index(self, path: Path, entry: Entry) -> None:
        """Of a repeated key the last counts, as for the program. Equal ones change together."""
        if (earlier := self.entries.get(path)) and earlier.value == entry.value:
            entry.nodes += earlier.nodes
        self.entries[path] = entry

    def name(self, path: Path) -> str:
        return ".".join(map(str, path))

    def retarget(self, language: str) -> None:  # noqa: B027
        """Make it a file of that language, if it says which it is in."""

    def finish(self, path: Path) -> None:  # noqa: B027
        """Take away the mark that `put` leaves, if the format has one."""

    def drop(self, path: Path) -> None:
        """Remove a form of a plural."""
        raise NotImplementedError

    @abstractmethod
    def put(self, path: Path, text: str, model: Self, like: Path) -> None:
        """Set an entry's value. One that is lacking is made as `model` has it at `like`."""

    @abstractmethod
    def append(self, key: str, text: str) -> None:
        """Add a source text that came from a file of another format."""

    @abstractmethod
    def __bytes__(self) -> bytes: ...


def with_pairs_joined(text: str) -> str:
    """Make one character of each pair of surrogates, which a file escapes one by one."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
