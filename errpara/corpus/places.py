"""Which sentence each segment of a file is."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from errpara.corpus.models import OF_THE_SOURCE, Sentence
from errpara.corpus.reader import Reading
from errpara.corpus.sentence_checks import Sentences
from errpara.formats.corpora.base import Segment
from errpara.formats.corpora.spacing import as_stored
from errpara.formats.row_export import unguard
from errpara.formats.xml_text import legal

_TARGETS = ("references", "supplied_translation")


class Places:
    """Pairs segments with sentences: by id, or else by text, in order.

    In a PO file, the same text with another context is another message.
    """

    def __init__(self, sentences: Sequence[Sentence], file_format: str) -> None:
        self.taken: set[str] = set()
        self._by_key: dict[tuple[str, str], Sentence] = {}
        self._waiting: defaultdict[tuple[str, ...], list[Sentence]] = defaultdict(list)
        for sentence in reversed(list(sentences)):
            text = comparable(sentence.text)
            self._by_key[sentence.key, text] = sentence
            for spelled in {sentence.text, text}:
                self._waiting[comparable(sentence.document), spelled].append(sentence)
            if file_format != "po":
                self._waiting[text,].append(sentence)

    def take(self, segment: Segment) -> Sentence | None:
        text, document = comparable(segment.text), comparable(segment.document)
        key = segment.key.strip()
        named = (self._by_key.get((each, text)) for each in (f"{document}:{key}", key))
        ways = (document, as_stored(segment.text)), (document, text), (text,)
        queues = (self._waiting.get(each, []) for each in ways)
        alike = (queue.pop() for queue in queues for _ in range(len(queue)))
        for sentence in chain(filter(None, named), alike):
            if sentence.key not in self.taken:
                self.taken.add(sentence.key)
                return sentence
        return None


def with_targets(sentences: Sequence[Sentence], reading: Reading) -> Reading:
    """The reading with `sentences` in place of its own, each with what it has for them."""
    places, targets = Places(sentences, reading.file_format), dict[str, dict[str, Any]]()
    for row in reading.sentences.fields:
        key = "" if reading.sentences.are_numbered else row["key"]
        if sentence := places.take(Segment("", row["text"], key, row.get("document", ""))):
            targets[sentence.key] = {name: row[name] for name in _TARGETS if name in row}
    fields: Iterator[dict[str, Any]] = (
        {name: getattr(each, name) for name in OF_THE_SOURCE} | targets.get(each.key, {})
        for each in sentences
    )
    are_numbered = all(each.is_numbered for each in sentences[:1])
    return reading._replace(sentences=Sentences(fields, are_numbered=are_numbered))


def count_ids(keys: Sequence[str]) -> str:
    """Say how many sentences these are, and name the first."""
    return f"{len(keys):,} ({', '.join(key[:40] for key in keys[:5])}{', …' * (len(keys) > 5)})"


def comparable(text: str) -> str:
    """Strip from `text` whatever a format's writer may change."""
    return unguard(" ".join(legal(text).lstrip("\ufeff").split()))
