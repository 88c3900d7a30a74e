"""References and translations that come in files of their own."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice, repeat

from errpara.core.spool import Index, Spool
from errpara.corpus.sentence_checks import full_keys
from errpara.formats.corpora.base import Document, Segment
from evaluation.errors import UserError


def align(
    segments: Sequence[Segment],
    source: Document,
    others: Sequence[Segment],
    companion: Document,
    *,
    may_be_stale: bool = False,
) -> Sequence[Segment]:
    """The companion's segment for each of `segments`: by id if both have ids, else in order.

    One that `may_be_stale` can have other ids too, as an app's translation often has.
    """
    if all(other.is_blank for other in others):
        raise UserError(f"{companion.name} has no sentences. Check the file and its format.")
    if any(each.key for each in segments) and any(other.key for other in others):
        if may_be_stale:
            keys = {each.key for each in segments}
            others = [other for other in others if other.key in keys] or others
        return _by_id(segments, source, others, companion)
    if (
        (named := _by_document(others))
        and (own := _by_document(segments))
        and own.keys() <= named.keys()
    ):
        return [named[name] for name in own]
    ours, theirs = _length(segments), _length(others)
    if len(others) < ours or len(segments) < theirs:
        raise UserError(
            f"{source.name} has {ours} segments but {companion.name} has {theirs}. "
            "Files that are not joined by ids must have the same number."
        )
    return Spool(islice(chain(others, repeat(Segment(""))), len(segments)))


def with_references(segments: Sequence[Segment], others: Sequence[Segment]) -> Sequence[Segment]:
    before = max(len(segment.references) for segment in segments)
    if any(any(other.references) for other in others):
        added: Iterable[list[str]] = (other.references for other in others)
    else:
        added = ([text] for text in _single_texts(others))
    return Spool(
        replace(each, references=[*each.references, *[""] * (before - len(each.references)), *more])
        for each, more in zip(segments, added, strict=True)
    )


def with_translations(segments: Sequence[Segment], others: Sequence[Segment]) -> Sequence[Segment]:
    pairs = zip(segments, _single_texts(others), strict=True)
    return Spool(replace(segment, translation=text) for segment, text in pairs)


def with_outputs(
    segments: Sequence[Segment], others: Sequence[Segment], system: str
) -> Sequence[Segment]:
    """Add a system's outputs to the segments.

    A blank is that system's output. A sentence whose id its file lacks has none.
    """
    rows = zip(segments, others, _single_texts(others), strict=True)
    return Spool(
        replace(segment, outputs=segment.outputs | {system: text})
        if other.place or not segment.key
        else segment
        for segment, other, text in rows
    )


def _by_id(
    segments: Sequence[Segment], source: Document, others: Sequence[Segment], companion: Document
) -> Sequence[Segment]:
    with closing(Index()) as ours, closing(Index()) as theirs:
        for key in full_keys(segments, source):
            ours.add(key, True)
        filled = (other for other in others if not other.is_blank)
        for key, other in zip(full_keys(others, companion), filled, strict=True):
            if not ours.get(key):
                raise UserError(
                    f"{companion.name} has the id {key[:60]!r}, which {source.name} lacks. "
                    "Give files of the same test set."
                )
            theirs.add(key, other)
        keys = full_keys(segments, source)
        found = (Segment("blank") if s.is_blank else theirs.get(next(keys)) for s in segments)
        aligned = Spool(other or Segment("") for other in found)
    companion.note("sentences that it lacks", sum(not other.place for other in aligned))
    return aligned


def _by_document(segments: Sequence[Segment]) -> dict[str, Segment]:
    """The segments by their documents' names, if each is a whole document, as in WMT25."""
    found: dict[str, Segment] = {}
    for each in segments:
        if not each.document or found.setdefault(each.document, each) is not each:
            return {}
    return found


def _single_texts(others: Sequence[Segment]) -> Iterator[str]:
    """The target side of a bilingual file, or the only side of another."""
    if any(other.translation for other in others):
        return (other.translation for other in others)
    if any(any(other.references[:1]) for other in others):
        return (next(iter(other.references), "") for other in others)
    return (other.text for other in others)


def _length(segments: Sequence[Segment]) -> int:
    """Count the segments, less any blank lines at the very end."""
    return max((n for n, each in enumerate(segments, start=1) if not each.is_blank), default=0)
