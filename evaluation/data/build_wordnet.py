"""Rebuild `wordnet.txt.gz` and its licence from WordNet 3.0 (Debian's `wordnet-base`).

    python evaluation/data/build_wordnet.py /usr/share/wordnet

A line of the extract is `synset PART WORD...` or `irregular PART FORM BASE...`.
"""

import argparse
import gzip
from collections import defaultdict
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


def licence(index: Path) -> str:
    """The numbered lines that open each of WordNet's files."""
    lines = index.read_text("ascii").splitlines()
    notice = (line.split()[1:] for line in lines if line.startswith(LICENCE_INDENT))
    return "".join(" ".join(words) + "\n" for words in notice)


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild the WordNet extract.")
    parser.add_argument("wordnet", type=Path, help="the folder that holds index.noun")
    folder = parser.parse_args().wordnet

    lines = []
    for part in PARTS_OF_SPEECH:
        lines += [f"synset {part} {words}\n" for words in synsets(folder / f"index.{part}")]
        irregular = (folder / f"{part}.exc").read_text("ascii").splitlines()
        lines += [f"irregular {part} {forms}\n" for forms in irregular]
    (HERE / "wordnet.txt.gz").write_bytes(gzip.compress("".join(lines).encode("ascii"), mtime=0))
    (HERE / "LICENSE.wordnet").write_text(licence(folder / "index.noun"), "ascii")


if __name__ == "__main__":
    main()
