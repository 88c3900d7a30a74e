"""Rebuilds antonyms.txt.gz from WordNet 3.0's database files.

python evaluation/data/build_antonyms.py /usr/share/wordnet
"""

import gzip
import sys
from collections.abc import Iterator
from pathlib import Path

EXTRACT = Path(__file__).with_name("antonyms.txt.gz")


def antonyms(database: str) -> Iterator[tuple[str, str]]:
    """The pairs of one part of speech. A `!` pointer ends in the numbers of its two words."""
    synsets = [line.partition("|")[0].split() for line in database.splitlines() if line[0] != " "]
    words = {
        offset: [word.partition("(")[0].lower() for word in rest[: 2 * int(count, 16) : 2]]
        for offset, _, _, count, *rest in synsets
    }
    for fields in synsets:
        for at in (at for at, field in enumerate(fields) if field == "!"):
            target, _, numbers = fields[at + 1 : at + 4]
            first, second = (int(number, 16) - 1 for number in (numbers[:2], numbers[2:]))
            yield words[fields[0]][first], words[target][second]


def main(folder: Path) -> None:
    pairs = {
        " ".join(sorted(pair))
        for part in ("noun", "verb", "adj", "adv")
        for pair in antonyms((folder / f"data.{part}").read_text("ascii"))
        if all(map(str.isalpha, pair))
    }
    EXTRACT.write_bytes(gzip.compress("\n".join(sorted(pairs)).encode(), mtime=0))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
