"""From accepted paraphrases to scored variants."""

from collections import defaultdict

from django.db.models import Exists, OuterRef, Prefetch, QuerySet

from errpara.bulk import save_all
from errpara.campaigns.choosing import record
from errpara.campaigns.models import Entry, ErrorSpan, Paraphrase, Variant
from errpara.campaigns.steps.base import Bookkeeping, RowComputation
from errpara.campaigns.steps.forward import take_translation, translate_forward
from evaluation import oracle, overlap
from evaluation.ranges import Range
from evaluation.variants import build_variants


class BuildVariants(Bookkeeping[Entry]):
    name = "build variants"
    chunk_size = 100

    def due(self) -> QuerySet[Entry]:
        unanswered = ErrorSpan.objects.filter(entry=OuterRef("pk"), is_answered=False)
        undecided = Paraphrase.objects.filter(entry=OuterRef("pk"), status__in=Paraphrase.UNDECIDED)
        accepted = Paraphrase.objects.filter(status=Paraphrase.Status.ACCEPTED)
        return (
            self.campaign.entries.filter(stage=Entry.Stage.CROWD)
            .exclude(Exists(unanswered))
            .exclude(Exists(undecided))
            .select_related("sentence")
            .prefetch_related(Prefetch("paraphrases", accepted))
            .order_by("pk")
        )

    def run(self, rows: list[Entry]) -> int:
        variants: list[Variant] = []
        for entry in rows:
            accepted = defaultdict(list)
            for paraphrase in entry.paraphrases.all():
                accepted[Range(paraphrase.start, paraphrase.end)].append(paraphrase.text)
            built = build_variants(
                entry.sentence.text,
                accepted,
                keep_own_words=self.campaign.keep_own_words,
                cap=self.campaign.max_variants,
                seed=self.campaign.seed,
            )
            entry.stage, entry.is_capped = Entry.Stage.SCORE, built.is_capped
            variants.append(self._original(entry))
            variants += (
                Variant(entry=entry, number=number, text=text, replacements=replacements)
                for number, (text, replacements) in enumerate(built.kept, start=1)
            )
        Variant.objects.bulk_create(variants, batch_size=1000)
        save_all(rows, ["stage", "is_capped"])
        return len(rows)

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
                variant.scores = oracle.Scores(
                    ter=ter.statistics(output, references).score,
                    ter_by_reference=[ter.statistics(output, [one]).score for one in references],
                    chrf=chrf.statistics(output, references),
                    bleu=bleu.statistics(output, references),
                )
        save_all(rows, ["scores", "stage"])


class RankVariants(Bookkeeping[Entry]):
    name = "rank variants"
    chunk_size = 100

    def due(self) -> QuerySet[Entry]:
        unscored = Variant.objects.filter(entry=OuterRef("pk")).exclude(stage__in=Variant.ENDED)
        return (
            self.campaign.entries.filter(stage=Entry.Stage.SCORE)
            .exclude(Exists(unscored))
            .prefetch_related(Prefetch("variants", Variant.objects.order_by("number")))
            .order_by("pk")
        )

    def run(self, rows: list[Entry]) -> int:
        for entry in rows:
            original, *others = entry.variants.all()
            entry.stage = Entry.Stage.DONE
            if original.failure:
                entry.fail(original.failure)
            elif original.scores:
                outcome = oracle.outcome(original.scores, [v.scores for v in others if v.scores])
                entry.outcome = outcome
                entry.gain = outcome["baseline"]["ter"] - outcome["oracle"]["ter"]
        save_all(rows, ["stage", "failure", "outcome", "gain"])
        return len(rows)
