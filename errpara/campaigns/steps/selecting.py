"""One variant for each sentence, picked without its references: by the selector, then by people."""

import json
import random
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice
from operator import itemgetter
from tempfile import TemporaryFile

from django.db import transaction
from django.db.models import Exists, OuterRef, Prefetch, QuerySet

from errpara.bulk import save_all
from errpara.campaigns.batches import get_batch
from errpara.campaigns.lifecycle import lock_campaign
from errpara.campaigns.models import Campaign, Entry, Selection, Variant
from errpara.campaigns.steps.base import Bookkeeping, Computation
from errpara.campaigns.steps.collecting import Collect
from evaluation.selection import Case, Choice, CrossSelector, Option
from evaluation.variants import Replacement
from hits.kinds import choose
from hits.models import Answer
from hits.posting import post_in_hits

By = Selection.By
SHORTLIST = 3
READ_AT_ONCE = 200


def is_selecting(campaign: Campaign) -> bool:
    return campaign.preset == Campaign.Preset.ERROR_DRIVEN and (
        _without(campaign, By.SELECTOR).exists()
        or PostChoices(campaign).has_work()
        or _without(campaign, By.PEOPLE).filter(choosing_item__hit__slots__gt=0).exists()
    )


def _without(campaign: Campaign, by: By) -> QuerySet[Entry]:
    selected = Selection.objects.filter(entry=OuterRef("pk"), by=by)
    return campaign.entries.filter(~Exists(selected), stage=Entry.Stage.DONE)


def _fair_variants() -> QuerySet[Variant]:
    """A variant that a search found with the reference's help would give the reference away."""
    return Variant.objects.filter(stage=Variant.Stage.DONE, is_steered=False)


class Select(Computation[Campaign]):
    """Waits for every sentence, since each is chosen for by what the others teach."""

    name = "select variants"

    def due(self) -> QuerySet[Campaign]:
        campaign = self.campaign
        return Campaign.objects.filter(
            ~Exists(campaign.entries_under_way()),
            Exists(_without(campaign, By.SELECTOR)),
            pk=campaign.pk,
        )

    def run(self, rows: list[Campaign]) -> None:
        # By way of the disk, so that memory stays flat and the choices still appear all at once.
        with TemporaryFile("w+") as spool:
            spool.writelines(json.dumps(fields) + "\n" for fields in self._choices())
            spool.seek(0)
            self._store(Selection(by=By.SELECTOR, **json.loads(line)) for line in spool)

    def _choices(self) -> Iterator[dict[str, object]]:
        done = self.campaign.entries.filter(stage=Entry.Stage.DONE).order_by("pk")
        sentences = done.values_list(
            "pk", "sentence__text", "sentence__document", "sentence__references"
        )
        selector = CrossSelector(
            {
                pk: (text, doc)
                for pk, text, doc, given in sentences.iterator(READ_AT_ONCE)
                if any(given)
            },
            lambda ids: ((entry, case) for entry, _, case in _cases(sorted(ids))),
            seed=self.campaign.seed,
        )
        for entry, variants, case in _cases(list(done.values_list("pk", flat=True))):
            choice = selector.choose(entry, case)
            yield {
                "entry_id": entry,
                "variant_id": variants[choice.index],
                "why": choice.why,
                "shortlist": _shortlist(case, choice),
            }

    @transaction.atomic
    def _store(self, selections: Iterator[Selection]) -> None:
        lock_campaign(self.campaign)
        Selection.objects.of(self.campaign).filter(by=By.SELECTOR).delete()
        while some := list(islice(selections, READ_AT_ONCE)):
            # A sentence may have been sent back meanwhile. It is then due again.
            picked = Variant.objects.filter(pk__in=[each.variant_id for each in some])
            standing = set(picked.values_list("pk", flat=True))
            Selection.objects.bulk_create(each for each in some if each.variant_id in standing)


def _cases(entries: list[int]) -> Iterator[tuple[int, list[int], Case]]:
    """Each of these that is still done, with the ids of its options."""
    for start in range(0, len(entries), READ_AT_ONCE):
        some = entries[start : start + READ_AT_ONCE]
        done = Entry.objects.filter(pk__in=some, stage=Entry.Stage.DONE).select_related("sentence")
        sentences = {entry.pk: entry.sentence for entry in done.only("sentence")}
        variants = _fair_variants().filter(entry__in=sentences).order_by("entry", "number")
        rows = variants.values_list("entry", "pk", "replacements", "translation", "scores__ter")
        for entry, of_one in groupby(rows, key=itemgetter(0)):
            ids, options, sentence = [], [], sentences[entry]
            for _, pk, replacements, translation, ter in of_one:
                made = tuple(Replacement(*each) for each in replacements)
                ids.append(pk)
                options.append(Option(made, translation, ter))
            yield (
                entry,
                ids,
                Case(sentence.text, options, sentence.given_references, sentence.document),
            )


def _shortlist(case: Case, choice: Choice) -> list[str]:
    ranked = sorted(zip(case.options, choice.gains, strict=True), key=lambda pair: -pair[1])
    translations = dict.fromkeys(option.translation for option, _ in ranked)
    return [text for text in translations if text != case.options[0].translation][:SHORTLIST]


class PostChoices(Bookkeeping[Selection]):
    name = "post choosing HITs"

    def __init__(self, campaign: Campaign) -> None:
        super().__init__(campaign)
        self.chunk_size = 40 * campaign.translations_per_hit

    def due(self) -> QuerySet[Selection]:
        selections = Selection.objects.of(self.campaign).filter(by=By.SELECTOR)
        unposted = selections.filter(entry__choosing_item=None).exclude(shortlist=[])
        wanted = unposted.select_related("entry").order_by("entry")
        return wanted if self.campaign.choose_workers else wanted.none()

    def run(self, rows: list[Selection]) -> int:
        campaign, contents = self.campaign, []
        originals = Variant.objects.filter(entry__in=[row.entry_id for row in rows], number=0)
        baselines = dict(originals.values_list("entry", "translation"))
        for selection in rows:
            options = [baselines[selection.entry_id], *selection.shortlist]
            random.Random(f"{campaign.seed}:{options}").shuffle(options)
            contents.append(choose.content(options=options))
        items = post_in_hits(
            batch=get_batch(campaign, choose.KIND.name, language=campaign.target_language),
            contents=contents,
            size=campaign.translations_per_hit,
            slots=campaign.choose_workers,
        )
        for selection, item in zip(rows, items, strict=True):
            selection.entry.choosing_item = item
        save_all((row.entry for row in rows), ["choosing_item"])
        return len(rows)


class CollectChoices(Collect):
    name = "collect choices"
    kinds = [choose.KIND.name]

    def read(self, hits: list[int]) -> set[int]:
        Selection.objects.filter(entry__choosing_item__hit__in=hits, by=By.PEOPLE).delete()
        return set()


class CountChoices(Bookkeeping[Entry]):
    name = "count choices"

    def due(self) -> QuerySet[Entry]:
        return (
            _without(self.campaign, By.PEOPLE)
            .filter(choosing_item__isnull=False)  # or PostgreSQL starts from every answered HIT
            .filter(choosing_item__hit__unfilled_slots=0, choosing_item__hit__has_news=False)
            .filter(choosing_item__hit__slots__gt=0)  # or nobody read it: the selector's stands
            .prefetch_related(Prefetch("variants", _fair_variants().order_by("number")))
            .order_by("pk")
        )

    def run(self, rows: list[Entry]) -> int:
        votes = {entry.choosing_item_id: Counter[str | None]() for entry in rows}
        for answer in Answer.objects.counted().filter(item__in=votes).select_related("item"):
            votes[answer.item_id][choose.chosen(answer.item.content, answer.value)] += 1
        stale = [row for row in rows if _is_stale(row, votes[row.choosing_item_id])]
        Entry.objects.filter(pk__in=[row.pk for row in stale]).update(choosing_item=None)
        Selection.objects.bulk_create(
            _verdict(row, votes[row.choosing_item_id]) for row in rows if row not in stale
        )
        return len(rows)


def _is_stale(entry: Entry, votes: Counter[str | None]) -> bool:
    """The readers' favourite is no variant's translation any more, so they are asked again."""
    made = {None, *(variant.translation for variant in entry.variants.all())}
    return bool(votes) and all(votes[text] < max(votes.values()) for text in made)


def _verdict(entry: Entry, votes: Counter[str | None]) -> Selection:
    """The original comes first, and so wins a tie. It also has the votes of the undecided."""

    def support(variant: Variant) -> int:
        return votes[variant.translation] + (votes[None] if variant.is_original else 0)

    best = max(entry.variants.all(), key=support)
    why = f"{support(best)} of {votes.total()} readers chose this translation"
    why += ", or saw no better one." if best.is_original else "."
    return Selection(entry=entry, variant=best, by=By.PEOPLE, why=why)
