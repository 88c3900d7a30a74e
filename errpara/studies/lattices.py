"""Exports each sentence with its paraphrases as alternative paths."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from errpara.campaigns.exports import TEXT, Export
from errpara.campaigns.models import Campaign
from errpara.formats.plf import plf_line
from errpara.studies.models import Paraphrase
from errpara.studies.models.paraphrases import SHARING, with_shared
from evaluation.spans.variants import build_variants
from evaluation.text.ranges import Range, cover, overlap
from evaluation.text.tokens import compounds, tokenize

# Whispers has its paraphrases rated instead of verified.
USABLE = [Paraphrase.Status.ACCEPTED, Paraphrase.Status.UNVERIFIED]
MAX_PATHS = 1000  # through one choice


def lattice_lines(campaign: Campaign) -> Iterator[str]:
    """Yield a lattice for each row of the sentences table, in its order."""
    usable = Paraphrase.objects.filter(status__in=USABLE).order_by("pk")
    entries = campaign.entries.select_related("sentence", *SHARING).defer("alignment", "outcome")
    entries = entries.prefetch_related(*with_shared(usable)).order_by("pk")
    for entry in entries.iterator(chunk_size=200):
        choices = _choices(entry.sentence.text, entry.worked_on.paraphrases.all())
        yield plf_line([_words(text) for text in texts] for texts in choices)


def _choices(text: str, paraphrases: Iterable[Paraphrase]) -> Iterator[list[str]]:
    """Yield the alternatives for each part of the text. Overlapping paraphrases share a part."""
    groups: list[list[Paraphrase]] = []
    for paraphrase in sorted(paraphrases, key=lambda each: each.start):
        if groups and overlap(cover(groups[-1]), paraphrase):
            groups[-1].append(paraphrase)
        else:
            groups.append([paraphrase])
    done = 0
    for group in groups:
        start, end = cover(group)
        by_place = defaultdict(list)
        for each in group:
            by_place[Range(each.start - start, each.end - start)].append(each.text)
        own = text[start:end]
        ways = build_variants(own, by_place, keep_own_words=True, cap=MAX_PATHS, seed=0)
        yield [text[done:start]]
        yield [own, *(way.text for way in ways.kept)]
        done = end
    yield [text[done:]]


def _words(text: str) -> list[str]:
    """Split a text into words and punctuation, but keep `can't` and `3.5` whole."""
    whole = compounds(text)
    others = [t for t in tokenize(text) if not any(w.start <= t.start < w.end for w in whole)]
    return [token.text for token in sorted([*whole, *others], key=lambda token: token.start)]


LATTICES = Export(
    "lattices.plf", "Paraphrase lattices", TEXT, lambda each: map(str.encode, lattice_lines(each))
)
