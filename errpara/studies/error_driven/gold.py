"""Comparisons whose answer is known, mixed into a verification HIT.

A No is a real span replaced by an unrelated phrase of about its length, from another sentence.
A Yes is a paraphrase that nobody refused, and that two workers gave or votes have settled.
"""

import math
import random
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from django.db.models import Count, F, Q

from errpara.campaigns.models import Campaign
from errpara.corpus.contexts import contexts
from errpara.studies.error_driven.settings import Settings
from errpara.studies.models import ErrorSpan, Paraphrase
from errpara.studies.models.paraphrases import SentencePart, with_authors
from evaluation.spans.variants import cut
from evaluation.text.ranges import cover
from hits.kinds import Content, verify
from hits.kinds.base import Context

Status = Paraphrase.Status

POOL_SIZE = 100
WITNESSES = 2


class Shown(NamedTuple):
    """A comparison on the page. It is gold, or else it judges `paraphrase`."""

    place: SentencePart
    words: str
    paraphrase: Paraphrase | None = None
    right: str = ""

    @property
    def original(self) -> str:
        return self.place.entry.sentence.text

    def content(self, context: Context | None) -> Content:
        before, words, after = self.place.before, self.words, self.place.after
        if context is not None and not (before or after):  # from its first change to its last
            start, end = cover(cut(self.original, words) or [self.place])
            before, after = self.original[:start], self.original[end:]
            words = words[start : len(words) - len(after)]
        return verify.content(
            original=self.original, before=before, change=words, after=after, context=context
        )


def contents(campaign: Campaign, shown: list[Shown]) -> list[Content]:
    """Make each comparison's content. Voters see the context if writers did."""
    if not Settings.of(campaign).edit_percent:
        return [each.content(None) for each in shown]
    return list(map(Shown.content, shown, contexts([each.place.entry.sentence for each in shown])))


class Pools:
    """The paraphrases and spans that gold is drawn from, read once for a chunk of HITs."""

    def __init__(self, campaign: Campaign) -> None:
        self._campaign = campaign

    @cached_property
    def sound(self) -> list[Paraphrase]:
        unrefused = Paraphrase.objects.of(self._campaign).filter(yes_votes=F("votes"))
        unrefused = unrefused.exclude(status__in=[Status.REJECTED, Status.UNJUDGED])  # by the judge
        vouched_for = Q(votes__gte=WITNESSES) | Q(written__gte=WITNESSES)
        vouched_for |= Q(span=None, votes__gt=0, status=Status.ACCEPTED)
        has_author = Q(written__gt=0) | ~Q(engine="")
        sound = unrefused.annotate(written=Count("answers")).filter(vouched_for, has_author)
        best_first = ["-votes", "-pk"]
        ids = list(sound.order_by(*best_first).values_list("pk", flat=True)[:POOL_SIZE])
        rows = Paraphrase.objects.filter(pk__in=ids).with_sentences().order_by(*best_first)
        return list(rows.prefetch_related(with_authors()))

    @cached_property
    def _span_ids(self) -> list[int]:
        return list(ErrorSpan.objects.of(self._campaign).values_list("pk", flat=True))

    def some_spans(self, dice: random.Random) -> list[ErrorSpan]:
        start = dice.randint(0, max(len(self._span_ids) - POOL_SIZE, 0))
        ids = self._span_ids[start : start + POOL_SIZE]
        return list(ErrorSpan.objects.filter(pk__in=ids).with_sentences())


def lay_out(
    campaign: Campaign,
    paraphrases: list[Paraphrase],
    barred: set[int],
    max_barred: int,
    pools: Pools | None = None,
) -> list[Shown]:
    """Mix gold into a HIT's comparisons, in an order that tells nothing.

    The authors of gold are added to `barred`, as far as `max_barred` allows.
    """
    settings = Settings.of(campaign)
    shown = [Shown(each, each.text, each) for each in paraphrases]
    if not settings.gold_per_hit:
        return shown
    pools = pools or Pools(campaign)
    dice = random.Random(f"{campaign.project.open_token}:{paraphrases[0].pk}:{len(barred)}")
    for _ in range(gold_count(settings, len(paraphrases))):
        yes = (
            next(_yeses(pools.sound, shown, barred, max_barred, dice), None)
            if dice.getrandbits(1)
            else None
        )
        if gold := yes or next(_noes(campaign, pools, shown, dice), None):
            shown.append(gold)

    dice.shuffle(shown)
    originals = list(dict.fromkeys(each.original for each in shown))
    dice.shuffle(originals)
    return sorted(shown, key=lambda each: (originals.index(each.original), each.place.start))


def gold_count(settings: Settings, comparisons: int) -> int:
    """Count the gold items of one HIT. A round's small HIT gets its share of a full one's."""
    if not settings.edit_percent:
        return settings.gold_per_hit
    capacity = settings.comparisons_per_hit - settings.gold_per_hit
    return math.ceil(settings.gold_per_hit * comparisons / capacity)


def _yeses(
    pool: list[Paraphrase],
    shown: list[Shown],
    barred: set[int],
    max_barred: int,
    dice: random.Random,
) -> Iterator[Shown]:
    originals = {each.original for each in shown}
    for each in dice.sample(pool, len(pool)):
        authors = {author.pk for author in each.authors}
        is_new = each.entry.sentence.text not in originals
        if is_new and len(barred | authors) <= max(max_barred, len(barred)):
            barred |= authors
            yield Shown(each, each.text, right="yes")


def _noes(
    campaign: Campaign, pools: Pools, shown: list[Shown], dice: random.Random
) -> Iterator[Shown]:
    pool = pools.some_spans(dice)
    dice.shuffle(pool)

    sizes = Counter(each.original for each in shown)
    used = {each.words.casefold() for each in shown}
    donors = [span for span in pool if span.own_words.casefold() not in used]
    # A phrase whose own sentence is on the page would give the game away.
    donors = [span for span in donors if span.entry.sentence.text not in sizes] or donors
    # A sentence is voted on once, so one that stood twice on a page would give itself away.
    places = [each.place for each in shown if each.place.before or each.place.after]
    others = sorted(pool, key=lambda span: span.entry.sentence.text in sizes)
    for place in (*dice.sample(places, len(places)), *others):
        text, length = place.entry.sentence.text, len(place.own_words)
        unrelated = [span for span in donors if _is_unrelated(span.own_words, text)]
        if unrelated and sizes[text] < Settings.of(campaign).alternatives_per_original:
            donor = min(unrelated[:10], key=lambda span: abs(len(span.own_words) - length))
            yield Shown(place, _cased_for(place, donor), right="no")


def _is_unrelated(phrase: str, sentence: str) -> bool:
    """Whether the phrase has a word of substance, and shares none with the sentence."""
    words = re.findall(r"\w{4,}|[^\W\x00-\u2e7f]{2}", phrase.casefold())
    return bool(words) and not any(word in sentence.casefold() for word in words)


def _cased_for(place: SentencePart, donor: ErrorSpan) -> str:
    """Give the donor's words the case that suits the place, as a wrong capital is a tell."""
    first, rest = donor.own_words[0], donor.own_words[1:]
    if not re.search(r"\w", place.before):
        return first.upper() + rest
    return donor.own_words if re.search(r"\w", donor.before) else first.lower() + rest
