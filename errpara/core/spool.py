"""Collections that live on the disk, so that memory does not grow with a file."""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from tempfile import SpooledTemporaryFile
from typing import Any, TypeVar

T = TypeVar("T")

PAGE_ITEMS = 100  # so few that they are gone before the garbage collector looks at them
MEMORY_BYTES = 1 << 20


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


class Spool(Sequence[T]):
    """A list on the disk. It gives copies of its items, so changing one changes nothing."""

    def __init__(self, items: Iterable[T] = ()) -> None:
        self._file = SpooledTemporaryFile(MEMORY_BYTES)  # noqa: SIM115
        self._starts, self._length = list[int](), 0
        for page in batched(items, PAGE_ITEMS):
            self._starts.append(self._file.tell())
            pickle.dump(page, self._file)
            self._length += len(page)

    def __del__(self) -> None:
        self._file.close()

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[T]:
        return chain.from_iterable(map(self._page, self._starts))

    def __getitem__(self, index: Any) -> Any:
        places = range(self._length)[index]
        if isinstance(places, range):
            return list(islice(self, places.start, places.stop, places.step))
        return self._page(self._starts[places // PAGE_ITEMS])[places % PAGE_ITEMS]

    def _page(self, start: int) -> list[T]:
        self._file.seek(start)
        return list(pickle.load(self._file))


class Index:
    """Values by key, in a temporary database."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE items (key BLOB PRIMARY KEY, value BLOB)")

    def close(self) -> None:
        self._database.close()

    def add(self, key: str, value: object) -> bool:
        """Store `value` unless `key` is already there, and return whether it was new."""
        row = _bytes(key), pickle.dumps(value)
        return bool(
            self._database.execute("INSERT OR IGNORE INTO items VALUES (?, ?)", row).rowcount
        )

    def get(self, key: str) -> Any:
        found = self._database.execute("SELECT value FROM items WHERE key = ?", [_bytes(key)])
        return next((pickle.loads(value) for (value,) in found), None)


def has_repeats(keys: Iterable[str]) -> bool:
    with closing(sqlite3.connect("")) as database:
        database.execute("CREATE TABLE keys (key BLOB PRIMARY KEY) WITHOUT ROWID")
        try:
            database.executemany("INSERT INTO keys VALUES (?)", zip(map(_bytes, keys)))
        except sqlite3.IntegrityError:
            return True
    return False


def _bytes(key: str) -> bytes:
    return key.encode(errors="surrogatepass")
