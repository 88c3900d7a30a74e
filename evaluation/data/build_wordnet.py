"""Rebuild both extracts of WordNet 3.0, and its licence, from Debian's `wordnet-base`.

    python evaluation/data/build_wordnet.py /usr/share/wordnet

A line of `wordnet.txt.gz` is `synset PART WORD...` or `irregular PART FORM BASE...`, and a line of
`antonyms.txt.gz` is two words.
"""

import argparse
import gzip
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).parent
PARTS_OF_SPEECH = ("noun", "verb", "adj", "adv")
LICENCE_INDENT = "  "


def synsets(index: Path) -> list[str]:
    """The distinct sets of single words. TERp compares tokens, so collocations are left out."""
    members = defaultdict(list)
    for line in index.read_text("ascii").splitlines():
        if line.startswith(LICENCE_INDENT):
            continue
        word, _, senses, *fields = line.split()
        if "_" not in word:
            for offset in fields[-int(senses) :]:
                members[offset].append(word)
    with_synonyms = {word for words in members.values() if len(words) > 1 for word in words}
    # A word alone in its set is still needed to tie its inflections together.
    needed = (each for each in members.values() if len(each) > 1 or each[0] not in with_synonyms)
    return sorted({" ".join(words) for words in needed})


def antonyms(database: str) -> Iterator[tuple[str, str]]:
    """The opposites in one part of speech. A `!` pointer ends in the numbers of its two words."""
    entries = [line.partition("|")[0].split() for line in database.splitlines() if line[0] != " "]
    words = {
        offset: [word.partition("(")[0].lower() for word in rest[: 2 * int(count, 16) : 2]]
        for offset, _, _, count, *rest in entries
    }
    for fields in entries:
        for at in (at for at, field in enumerate(fields) if field == "!"):
            target, _, numbers = fields[at + 1 : at + 4]
            first, second = (int(number, 16) - 1 for number in (numbers[:2], numbers[2:]))
            yield words[fields[0]][first], words[target][second]


def licence(index: Path) -> str:
    """The numbered lines that open each of WordNet's files."""
    lines = index.read_text("ascii").splitlines()
    notice = (line.split()[1:] for line in lines if line.startswith(LICENCE_INDENT))
    return "".join(" ".join(words) + "\n" for words in notice)


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild the WordNet extract.")
    parser.add_argument("wordnet", type=Path, help="the folder that holds index.noun")
    folder = parser.parse_args().wordnet

    lines, opposites = [], set()
    for part in PARTS_OF_SPEECH:
        lines += [f"synset {part} {words}\n" for words in synsets(folder / f"index.{part}")]
        irregular = (folder / f"{part}.exc").read_text("ascii").splitlines()
        lines += [f"irregular {part} {forms}\n" for forms in irregular]
        pairs = antonyms((folder / f"data.{part}").read_text("ascii"))
        opposites |= {" ".join(sorted(pair)) for pair in pairs if all(map(str.isalpha, pair))}
    extracts = {"wordnet": "".join(lines), "antonyms": "\n".join(sorted(opposites))}
    for name, text in extracts.items():
        (HERE / f"{name}.txt.gz").write_bytes(gzip.compress(text.encode("ascii"), mtime=0))
    (HERE / "LICENSE.wordnet").write_text(licence(folder / "index.noun"), "ascii")


if __name__ == "__main__":
    main()
