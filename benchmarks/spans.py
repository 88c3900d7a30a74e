"""How well the detectors find what to rephrase."""

import json
import re
import subprocess
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray
from scipy.stats import mannwhitneyu

from benchmarks.data import Cache, Half, Row, in_half, read_half, read_lines, read_rows
from benchmarks.results import print_table, share
from benchmarks.scratch import ERRPARA
from errpara.engines.aligning import load_aligner
from errpara.engines.registry import get_parser
from errpara.engines.segments import substitute
from errpara.formats.mqm import read_mqm
from errpara.formats.text import open_input
from errpara.functions.spans import MAX_TOKENS, SHARE, find_spans
from errpara.nlp.detectors import make_detector
from errpara.nlp.detectors.examples import Edit
from evaluation.spans.projection import Link, project
from evaluation.spans.proposals import count_words, pick_share
from evaluation.ter import Ter
from evaluation.text.ranges import Range
from evaluation.text.tokens import split_at_spaces, touched

DETECTORS = ("learned", "random", "rule")
RESAMPLES = 1000
STRATA, WORDS_OF_OVERHEAD = 10, 8
WORD = re.compile(r"\w+(?:['’.,-]\w+)*")

Spans = list[list[Range]]


def spans_by_command(
    texts: Sequence[str], detector: str, pair: str = "en-de", **given: Sequence[str]
) -> Spans:
    """Run `errpara spans`, as a user would. `given` has the lines of its options' files."""
    source, target = pair.split("-")
    command = [*ERRPARA, "spans", "--detector", detector, "--engine", "t5"]
    command += ["--source-lang", source, "--target-lang", target]
    command += ["--parser", "chunks" if source == "en" else "phrases"]
    command += [] if detector == "rule" else ["--share", str(SHARE)]
    with TemporaryDirectory() as folder:
        for name, lines in {"texts": texts, **given}.items():
            Path(folder, name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        command += [f"--{name.replace('_', '-')}={Path(folder, name)}" for name in given]
        output = subprocess.check_output([*command, Path(folder, "texts")])
    indents = (len(text) - len(text.lstrip()) for text in texts)  # which the command drops
    return [
        [Range(span["start"] + indent, span["end"] + indent) for span in row["spans"]]
        for row, indent in zip(map(json.loads, output.splitlines()), indents, strict=True)
    ]


def share_of_words(texts: Sequence[str], spans: Spans) -> float:
    pairs = zip(texts, spans, strict=True)
    inside = sum(count_words(text[start:end]) for text, found in pairs for start, end in found)
    return inside / sum(map(count_words, texts))


def draws(count: int) -> NDArray[np.int64]:
    """Indices for a bootstrap, with a row for each resample."""
    return np.random.default_rng(1).integers(count, size=(RESAMPLES, count))


def interval(value: float, resampled: Sequence[float], form: str = ".3f") -> str:
    low, high = np.percentile(resampled, [2.5, 97.5])
    return f"{value:{form}} ({low:{form}} to {high:{form}})"


def blamed(prefix: str, *, pair: str = "en-de", detectors: Sequence[str] = DETECTORS) -> None:
    """Compare spans with the source words that post-editors blamed, in MLQE-PE.

    PREFIX.src, PREFIX.mt and PREFIX.source_tags are MLQE-PE's files for that pair. PREFIX.back,
    a back-translation, is read if it exists. So is PREFIX.pe, the post-edits, which should get
    fewer spans.
    """
    texts, tags, outputs = (read_lines(Path(f"{prefix}.{x}")) for x in ("src", "source_tags", "mt"))
    back, edited = Path(f"{prefix}.back"), Path(f"{prefix}.pe")
    given = {"back_translation": read_lines(back)} if back.exists() else {}
    found = {
        name: spans_by_command(texts, name, pair, translation=outputs, **given)
        for name in detectors
    }
    print_table({"Detector": name} | against_tags(texts, tags, found[name]) for name in found)
    if "learned" in detectors and edited.exists():
        left = spans_by_command(texts, "learned", pair, translation=read_lines(edited))
        print(f"With the post-edits, `learned` flags {share_of_words(texts, left):.1%} of words")


def against_tags(texts: Sequence[str], tags: Sequence[str], spans: Spans) -> dict[str, str]:
    """Score spans on every tagged token, punctuation too. It is flagged if a span touches it."""
    counts = np.zeros((len(texts), 4), dtype=int)
    for row, text, line, found in zip(counts, texts, tags, spans, strict=True):
        for token, tag in zip(split_at_spaces(text), line.split(), strict=True):
            is_flagged = any(start < token.end and token.start < end for start, end in found)
            row[2 * (tag == "BAD") + is_flagged] += 1
    _, alarms, missed, caught = total = counts.sum(axis=0)
    return {
        "MCC": interval(mcc(total), [mcc(counts[draw].sum(axis=0)) for draw in draws(len(texts))]),
        "Precision": f"{caught / max(caught + alarms, 1):.1%}",
        "Recall": f"{caught / max(caught + missed, 1):.1%}",
        "Words flagged": f"{share_of_words(texts, spans):.1%} in {sum(map(len, spans))} spans",
    }


def mcc(counts: NDArray[np.int_]) -> float:
    """Matthews' correlation, from tokens that are sound or BAD, and of each, passed or flagged."""
    passed, alarms, missed, caught = counts.astype(float)
    product = (caught + alarms) * (caught + missed) * (passed + alarms) * (passed + missed)
    return float((caught * passed - alarms * missed) / np.sqrt(product)) if product else 0.0


def flagged(file: Path, *, half: Half = "report", engine: str = "t5", target: str = "de") -> None:
    """Count what the learned detector flags in an engine's translations and in people's.

    FILE has JSON lines with an English `text`, and a `reference` or `references` by language.
    """
    rows = read_half(file, half, target)
    texts, people = ([row[key] for row in rows] for key in ("text", "reference"))
    machine = Cache().load(engine, "en", target)(texts)
    detector = make_detector("learned", source="en", parser="chunks", max_tokens=MAX_TOKENS, seed=0)
    proposals = {
        engine: detector.propose(texts, machine),
        "people": detector.propose(texts, people),
    }
    print_table(
        {
            "Translated by": name,
            "Share": ceiling,
            "Texts with a span": share(sum(map(bool, spans)), len(texts)),
            "Words flagged": f"{share_of_words(texts, spans):.1%}",
        }
        for name in proposals
        for ceiling in (1, SHARE)
        for spans in [pick_share(texts, proposals[name], ceiling)]
    )


def segments(file: str, documents: Sequence[str]) -> None:
    """See whether the learned detector ranks first the segments with a major error in MQM ratings.

    The source is English. A segment's rank is the sum of its spans' scores times their words, over
    8 plus its own words. Long sentences have more errors, so a segment is compared only with those
    in its tenth of the lengths. The interval resamples sentences with all their translations.
    """
    with open_input(file) as opened:
        ratings = [each for each in read_mqm(opened) if each.document in documents]
    texts, translations = [each.source for each in ratings], [each.text for each in ratings]
    found = find_spans(texts, translations=translations, source="en", target="de", parser="chunks")
    table = []
    for rating, result in zip(ratings, found, strict=True):
        words = count_words(rating.source)
        worth = sum(span["score"] * count_words(span["text"]) for span in result.spans)
        is_bad = any(mark.severity == "major" for mark in rating.marks)
        table.append((worth / (WORDS_OF_OVERHEAD + words), words, is_bad))
    rows, sources = np.array(table), np.array(texts)
    groups = [rows[sources == text] for text in dict.fromkeys(texts)]
    resampled = [auc(np.vstack([groups[at] for at in draw])) for draw in draws(len(groups))]
    print(f"{len(rows)} segments, {rows[:, 2].mean():.0%} with a major error")
    print(f"AUC {interval(auc(rows), resampled)}")


def auc(rows: NDArray[np.float64]) -> float:
    """The AUC within strata of length, from each segment's rank, words and major error."""
    ranks, words, is_bad = rows.T
    strata = np.quantile(words, np.arange(1, STRATA) / STRATA).searchsorted(words)
    wins = pairs = 0.0
    for stratum in set(strata):
        bad, good = (ranks[(strata == stratum) & (is_bad == kind)] for kind in (1, 0))
        if len(bad) and len(good):
            wins += mannwhitneyu(bad, good, method="asymptotic").statistic
            pairs += len(bad) * len(good)
    return wins / pairs


def shape(file: Path, *, half: Half = "report", lines: int | None = None) -> None:
    """Count the learned spans of clean English that nobody can rephrase.

    FILE has one sentence a line, and its first half is for tuning. --lines takes only so many of
    the half. The spans are classed by rules that share no code with those that made them.
    """
    everything = read_lines(file)
    middle = len(everything) // 2
    texts = (everything[middle:] if half == "report" else everything[:middle])[:lines]
    common = {word for text in everything for word in WORD.findall(text) if word.islower()}
    spans = spans_by_command(texts, "learned")
    counts: Counter[str] = Counter()
    for text, found in zip(texts, spans, strict=True):
        for start, end in found:
            counts.update(faults(text, start, end, common))
    print(f"{len(texts)} sentences")
    print_table([{name: share(int(n), sum(map(len, spans))) for name, n in counts.items()}])


def faults(text: str, start: int, end: int, common: set[str]) -> dict[str, bool]:
    """Class a span. A name has a capital; as a first word, it must also never be in lower case."""
    from spacy.lang.en.stop_words import STOP_WORDS  # which takes seconds to load

    words = list(WORD.finditer(text))
    inside = [word for word in words if word.start() < end and start < word.end()]

    def is_name(word: re.Match[str]) -> bool:
        return word[0][0].isupper() and (word is not words[0] or word[0].lower() not in common)

    content = [word for word in inside if word[0].lower() not in STOP_WORDS]
    return {
        "cut a word": any(word.start() < start or end < word.end() for word in inside),
        "only function words": not content,
        "only a name or number": bool(content)
        and all(is_name(word) or word[0][0].isdigit() for word in content),
        "one word": len(inside) == 1,
    }


def rewrites(
    file: Path, *, half: Half = "report", detectors: Sequence[str] = DETECTORS, rows: bool = False
) -> None:
    """Find how much of a human rewrite's TER gain lies inside spans, in RoCS-MT with t5.

    Each line has `document`, `text`, `edits` as [start, end, replacement] and a German `reference`.
    --rows only prints the half's lines, for `errpara detector train`.

    An edit is inside a span only if one span holds all that it replaces. An insertion is inside
    only if the span goes on to both sides of it. The loose figure also takes those at its edge.
    """
    sentences = in_half(read_rows(file), half)
    if rows:
        print(*map(json.dumps, sentences), sep="\n")
        return
    texts, translate = [row["text"] for row in sentences], Cache().load("t5", "en", "de")
    documents = np.unique([row["document"] for row in sentences], return_inverse=True)[1]
    references = [row["reference"].strip() for row in sentences]
    score = cache(lambda output, reference: Ter("de").statistics(output, [reference]))

    def sums_with(spans: Spans, at_edges: bool) -> NDArray[np.float64]:
        """TER's edits and reference length in each document, with the edits inside spans made."""
        edited = [edit_inside(*each, at_edges) for each in zip(sentences, spans, strict=True)]
        scores = map(score, translate(edited), references)
        return np.array([np.bincount(documents, part) for part in zip(*scores, strict=True)])

    raw, lengths = sums_with([[] for _ in texts], at_edges=False)
    whole, _ = sums_with([[Range(0, len(text))] for text in texts], at_edges=True)
    before, after = (100 * edits.sum() / lengths.sum() for edits in (raw, whole))
    print(f"{len(texts)} sentences: TER {before:.1f} raw, {after:.1f} rewritten", flush=True)
    table = []
    for detector in detectors:
        spans = spans_by_command(texts, detector, translation=translate(texts))
        row = {"Detector": detector, "Words flagged": f"{share_of_words(texts, spans):.1%}"}
        for reading in ("strict", "loose"):
            edits, _ = sums_with(spans, at_edges=reading == "loose")
            gain, most = raw - edits, raw - whole
            resampled = [gain[draw].sum() / most[draw].sum() for draw in draws(len(gain))]
            row[f"Gain kept, {reading}"] = interval(gain.sum() / most.sum(), resampled, ".0%")
            row[f"TER, {reading}"] = f"{100 * edits.sum() / lengths.sum():.1f}"
        table.append(row)
    print_table(table)


def edit_inside(row: Row, spans: Sequence[Range], at_edges: bool) -> str:
    """The row's text with those of its edits that lie inside a span."""

    def is_inside(edit: Edit, span: Range) -> bool:
        if edit.start == edit.end and not at_edges:
            return span.start < edit.start < span.end
        return span.start <= edit.start and edit.end <= span.end

    edits = (Edit(*edit) for edit in row["edits"])
    kept = (edit for edit in edits if any(is_inside(edit, span) for span in spans))
    return substitute(row["text"], ((Range(e.start, e.end), e.replacement) for e in kept))


def marks(prefix: str) -> None:
    """Compare word alignment with MLQE-PE's, and the spans that marks give with the source's tags.

    PREFIX.src, .mt, .tags, .source_tags and .src-mt.alignments are MLQE-PE's English to German
    files. Their alignments are machine-made. Each run of BAD target words stands for a mark.
    """
    kinds = ("src", "mt", "tags", "source_tags", "src-mt.alignments")
    sources, targets, tags, source_tags, given = (read_lines(Path(f"{prefix}.{x}")) for x in kinds)
    ours = load_aligner().align(sources, targets)
    theirs = list(map(read_links, sources, targets, given))
    found, wanted = (list(map(numbered, sources, targets, links)) for links in (ours, theirs))
    shared = sum(len(a & b) for a, b in zip(found, wanted, strict=True))
    made, known = sum(map(len, found)), sum(map(len, wanted))
    print(
        f"links: precision {shared / made:.3f}, recall {shared / known:.3f}, "
        f"F1 {2 * shared / (made + known):.3f}"
    )

    parses = get_parser("chunks").parse(sources, "en")
    marked, table = list(map(read_marks, targets, tags)), []
    for name, links in (("errpara's", ours), ("MLQE-PE's", theirs)):
        rows = zip(sources, marked, links, parses, strict=True)
        spans = [project(*row, max_tokens=MAX_TOKENS) for row in rows]
        table.append({"Links": name} | against_tags(sources, source_tags, spans))
    print_table(table)


def read_links(source: str, target: str, line: str) -> list[Link]:
    left, right = split_at_spaces(source), split_at_spaces(target)
    pairs = (map(int, pair.split("-")) for pair in line.split())
    return [(Range(*left[i][1:]), Range(*right[j][1:])) for i, j in pairs]


def numbered(source: str, target: str, links: Sequence[Link]) -> set[tuple[int, int]]:
    left, right = split_at_spaces(source), split_at_spaces(target)
    return {(touched(left, a).start, touched(right, b).start) for a, b in links}


def read_marks(target: str, line: str) -> list[Range]:
    """Each run of BAD words. Tags alternate between gaps and words, and nobody can mark a gap."""
    tagged = zip(split_at_spaces(target), line.split()[1::2], strict=True)
    runs = (list(run) for tag, run in groupby(tagged, key=lambda pair: pair[1]) if tag == "BAD")
    return [Range(run[0][0].start, run[-1][0].end) for run in runs]
