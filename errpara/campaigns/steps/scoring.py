"""From accepted paraphrases to scored variants."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet, Subquery

from errpara.bulk import save_all
from errpara.campaigns.choosing import record
from errpara.campaigns.lifecycle import lock_campaign
from errpara.campaigns.models import Campaign, Entry, ErrorSpan, Paraphrase, Variant
from errpara.campaigns.remembering import favourites
from errpara.campaigns.steps.base import Bookkeeping, RowComputation
from errpara.campaigns.steps.forward import take_translation, translate_forward
from errpara.engines.registry import chunk_size_for
from evaluation import lattice, oracle, overlap
from evaluation.ranges import Range
from evaluation.variants import Replacement, Variants, build_variants, rewrite
from evaluation.variants import Variant as Combination

HELD_AT_ONCE = 1000


def _accepted() -> Prefetch[str]:
    return Prefetch("paraphrases", Paraphrase.objects.filter(status=Paraphrase.Status.ACCEPTED))


def _by_place(paraphrases: Iterable[Paraphrase]) -> dict[Range, list[str]]:
    texts = defaultdict(list)
    for paraphrase in paraphrases:
        texts[Range(paraphrase.start, paraphrase.end)].append(paraphrase.text)
    return {place: sorted(found) for place, found in sorted(texts.items())}


def _undone() -> list[QuerySet[Any]]:
    """What a sentence waits for. Asked one by one, since under an OR PostgreSQL reads them all."""
    return [
        ErrorSpan.objects.filter(is_answered=False),
        Paraphrase.objects.filter(status__in=Paraphrase.UNDECIDED),
    ]


class BuildVariants(Bookkeeping[Entry]):
    """Holds the sentences that wait for the crowd, or every turn would ask about all of them.

    Whatever may end a sentence's wait lets it go again, as `rebuild_variants` does.
    """

    name = "build variants"
    chunk_size = 100

    def due(self) -> QuerySet[Entry]:
        ready = self._unheld().filter(
            *(~Exists(rows.filter(entry=OuterRef("pk"))) for rows in _undone())
        )
        return ready.select_related("sentence").prefetch_related(_accepted())

    def _unheld(self) -> QuerySet[Entry]:
        return self.campaign.entries.filter(stage=Entry.Stage.CROWD, is_held=False).order_by("pk")

    def _do_chunk(self) -> int:
        if not (ids := list(self._unheld().values_list("pk", flat=True)[:HELD_AT_ONCE])):
            return 0
        with transaction.atomic():
            lock_campaign(self.campaign)
            for rows in _undone():
                waiting = set(rows.filter(entry__in=ids).values_list("entry", flat=True))
                Entry.objects.filter(pk__in=waiting, stage=Entry.Stage.CROWD).update(is_held=True)
        return super()._do_chunk()

    def run(self, rows: list[Entry]) -> int:
        variants: list[Variant] = []
        for entry in rows:
            built = self._combine(entry.sentence.text, list(entry.paraphrases.all()))
            entry.stage, entry.is_capped = Entry.Stage.SCORE, built.is_capped
            variants.append(self._original(entry))
            variants += (
                Variant(entry=entry, number=number, text=text, replacements=replacements)
                for number, (text, replacements) in enumerate(built.kept, start=1)
            )
        Variant.objects.bulk_create(variants, batch_size=1000)
        save_all(rows, ["stage", "is_capped"])
        return len(rows)

    def _combine(self, text: str, accepted: list[Paraphrase]) -> Variants:
        campaign, cap = self.campaign, self.campaign.max_variants
        if campaign.search == Campaign.Search.ALL:
            keeps = campaign.keep_own_words
            return build_variants(
                text, _by_place(accepted), keep_own_words=keeps, cap=cap, seed=campaign.seed
            )
        first = lattice.first_variants(text, _by_place(accepted))
        # The selector sees nothing that references led to, so it is given one combination here.
        if len(liked := favourites(accepted)) > 1:
            first.insert(0, Combination(rewrite(text, liked), liked))
        return Variants(first[:cap], is_capped=len(first) > cap)

    def _original(self, entry: Entry) -> Variant:
        """The baseline. It must come from the same system as the variants do."""
        original = Variant(entry=entry, number=0, text=entry.sentence.text)
        if self.campaign.translates_by_file and entry.is_supplied:
            original.translation, original.stage = entry.translation, Variant.Stage.SCORE
        return original


class VariantStep(RowComputation[Variant]):
    stage: Variant.Stage

    def due(self) -> QuerySet[Variant]:
        return Variant.objects.of(self.campaign).filter(stage=self.stage).with_sentences()


class TranslateVariants(VariantStep):
    name = "translate variants"
    stage = Variant.Stage.TRANSLATE

    @property
    def chunk_size(self) -> int:  # type: ignore[override]
        return chunk_size_for(self.campaign.engine)

    def run(self, rows: list[Variant]) -> None:
        made = translate_forward(self.campaign, [variant.text for variant in rows])
        for variant in rows:
            take_translation(variant, variant.text, made.get(variant.text), Variant.Stage.SCORE)
        save_all(rows, ["translation", "stage", "failure"])


class ScoreVariants(VariantStep):
    name = "score variants"
    stage = Variant.Stage.SCORE

    def run(self, rows: list[Variant]) -> None:
        from evaluation.ter import Ter  # numba stays out of the web process

        language = self.campaign.target_language
        ter, chrf, bleu = Ter(language), overlap.chrf(), overlap.bleu(language)
        record(self.campaign, ter=ter.signature, chrf=chrf.signature, bleu=bleu.signature)
        for variant in rows:
            variant.stage = Variant.Stage.DONE
            output = variant.translation
            if references := variant.entry.sentence.given_references:
                by_one = [ter.statistics(output, [one]).score for one in references]
                variant.scores = oracle.Scores(
                    ter=ter.statistics(output, references).score if by_one[1:] else by_one[0],
                    ter_by_reference=by_one,
                    chrf=chrf.statistics(output, references),
                    bleu=bleu.statistics(output, references),
                )
        save_all(rows, ["scores", "stage"])


class RankVariants(Bookkeeping[Entry]):
    name = "rank variants"
    chunk_size = 100

    def due(self) -> QuerySet[Entry]:
        unscored = Variant.objects.filter(entry=OuterRef("pk")).exclude(stage__in=Variant.ENDED)
        variants = Variant.objects.defer("text", "translation").order_by("number")
        entries = (
            self.campaign.entries.filter(self._reached(), stage=Entry.Stage.SCORE)
            # Not Exists, for which PostgreSQL may read every unscored variant.
            .alias(unscored=Subquery(unscored.values("number")[:1]))
            .filter(unscored=None)
            .prefetch_related(Prefetch("variants", variants))
            .order_by("pk")
        )
        if self.campaign.search == Campaign.Search.ALL:
            return entries
        return entries.select_related("sentence").prefetch_related(_accepted())

    def _reached(self) -> Q:
        """The sentences before the head of the variants' queue, or all once it is empty.

        Asking about those behind it would read the whole queue at every turn.
        """
        stages = [Variant.Stage.SCORE, Variant.Stage.TRANSLATE]
        queue = Variant.objects.of(self.campaign).filter(stage__in=stages).order_by("stage", "pk")
        head = queue.values_list("entry", flat=True).first()
        return Q(pk__lt=head) if head else Q()

    def run(self, rows: list[Entry]) -> int:
        for entry in rows:
            original, *others = entry.variants.all()
            if original.scores and self._search_on(entry):
                continue
            entry.stage = Entry.Stage.DONE
            if original.failure:
                entry.fail(original.failure)
            elif original.scores:
                outcome = oracle.outcome(
                    original.scores,
                    [v.scores for v in others if v.scores and not v.is_steered],
                    steered=[v.scores for v in others if v.scores and v.is_steered],
                )
                entry.outcome = outcome
                entry.gain = outcome["baseline"]["ter"] - outcome["oracle"]["ter"]
        save_all(rows, ["stage", "failure", "outcome", "gain"])
        return len(rows)

    def _search_on(self, entry: Entry) -> bool:
        """Add the combinations that look best by the scores so far, if any are left to try."""
        if self.campaign.search == Campaign.Search.ALL:
            return False
        known = list(entry.variants.all())
        costs = {
            tuple(Replacement(*each) for each in variant.replacements): (
                math.inf if variant.ter is None else variant.ter
            )
            for variant in known
        }
        wanted = lattice.next_variants(
            entry.sentence.text, _by_place(entry.paraphrases.all()), costs
        )
        room = self.campaign.max_variants + 1 - len(known)
        added = Variant.objects.bulk_create(
            Variant(entry=entry, number=number, text=text, replacements=made, is_steered=True)
            for number, (text, made) in enumerate(wanted[:room], start=len(known))
        )
        return bool(added)
