"""What `errpara improve` gains from a memory of rewrites, and when the memory misleads it."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from benchmarks.data import Cache, Half, Row, half_of, read_lines, read_rows
from benchmarks.results import compare
from errpara.campaigns.translation_cache import CachedTranslator
from errpara.improving.improver import Improver, learn_from_memory
from errpara.ops.database import prepare_database

FOLDS = 10
SENSES = Path(__file__).with_name("senses.jsonl")


def memory(
    rewrites: Path | None = None,
    *,
    half: Half = "report",
    clean: tuple[Path, Path] | None = None,
    clean_lines: int = 300,
    engine: str = "t5",
    target: str = "de",
) -> None:
    """Score `improve` with the starter memory, and with other documents' rewrites.

    REWRITES has JSON lines with `document`, English `text`, `rewrite` and `reference`. Documents
    are dealt in turn into ten folds, and each fold is improved with the texts and rewrites of the
    other nine. --clean takes a text that needs no rewriting and its reference, and tries the
    starter memory on it, alone and with all of REWRITES. Translations are cached in ERRPARA_HOME.
    """
    prepare_database()
    translate = CachedTranslator.load(engine, "en", target).translate
    everything = read_numbered(rewrites) if rewrites else []

    def improve(rows: Sequence[Row], known: Sequence[Row]) -> list[str]:
        rewriter = learn_from_memory([(row["text"], row["rewrite"]) for row in known], "en")
        improver = Improver(language="en", target=target, translate=translate, rewriter=rewriter)
        return [each.translation for each in improver.improve([row["text"] for row in rows])]

    rows: list[Row] = []
    systems: dict[str, list[str]] = defaultdict(list)
    for fold in half_of(range(FOLDS), half):
        part = [row for row in everything if row["document"] % FOLDS == fold]
        others = [row for row in everything if row["document"] % FOLDS != fold]
        some = [row for row in others if row["document"] // FOLDS % 2]
        rows += part
        systems["original"] += translate([row["text"] for row in part])
        systems["starter alone"] += improve(part, [])
        systems["half the memory"] += improve(part, some)
        systems["memory"] += improve(part, others)
        systems["a person"] += translate([row["rewrite"] for row in part])
    if rows:
        compare(rows, systems, target)

    if clean:
        texts, references = (read_lines(path)[:clean_lines] for path in clean)
        rows = [
            {"document": number, "text": text, "reference": reference}
            for number, (text, reference) in enumerate(zip(texts, references, strict=True))
        ]
        systems = {
            "original": translate(texts),
            "starter alone": improve(rows, []),
            "memory": improve(rows, everything),
        }
        compare(rows, systems, target)


def read_numbered(path: Path) -> list[Row]:
    """Read rewrites, and number their documents in the order in which they come."""
    numbers: dict[object, int] = {}
    return [
        {"document": numbers.setdefault(row["document"], len(numbers))}
        | {key: row[key].strip() for key in ("text", "rewrite", "reference")}
        for row in read_rows(path)
    ]


def senses(*, half: Half = "report", cache: Path | None = None) -> None:
    """Count how often a memory of one case changes a word that is used in another sense.

    Each line of senses.jsonl, which is model-written, has a remembered `text` and `rewrite`, and
    two sentences with the replaced word, in another sense and in the same. The engine is t5.
    """
    translate = Cache(cache).load("t5", "en", "de")
    rows = [row for row in read_rows(SENSES) if row["half"] == half]
    for sense in ("other_sense", "same_sense"):
        proposed, changed = 0, []
        for row in rows:
            rewriter = learn_from_memory([(row["text"], row["rewrite"])], "en")
            improver = Improver(language="en", translate=translate, rewriter=rewriter)
            proposed += bool(improver.edits(row[sense]))
            changed += [each.chosen for each in improver.improve([row[sense]]) if each.changes]
        print(f"{sense}: of {len(rows)}, {proposed} proposed and {len(changed)} changed")
        print(*(f"  {text}\n" for text in changed), sep="", end="")
