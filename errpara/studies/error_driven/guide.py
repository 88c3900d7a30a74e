import math
from collections.abc import Iterator
from functools import cached_property, partial

from django.template.defaultfilters import pluralize

from errpara.campaigns.estimates import Estimate, estimate_hits, total
from errpara.campaigns.guide import FIRST_THAT_LOADS, Bar
from errpara.campaigns.hosted_charges import Bill, Leg, Texts, distinct_texts, hosted_engine
from errpara.campaigns.models import Entry, Sample
from errpara.nlp.paraphrasers.base import MAX_PARAPHRASES
from errpara.studies.error_driven.settings import Settings
from errpara.studies.error_driven.stages import SpanStage
from errpara.studies.error_driven.steps.span_budget import cost_of_a_span
from errpara.studies.variants.guide import TranslationGuide
from errpara.studies.variants.stages import UNTRANSLATED
from hits.kinds import choose, mark, paraphrase, verify
from hits.money.quotes import Quote

# The 2010 rule flagged 1.3 spans in a sentence of news.
SPANS_IN_A_SENTENCE, WORDS_IN_A_SENTENCE, WORDS_IN_A_SPAN = 1.3, 25, 2.5
SHARE_THAT_CHANGES = 0.5  # of the translations of sentences that have a span


class SpanGuide(TranslationGuide):
    everyday_kinds = [paraphrase.KIND.name, verify.KIND.name]
    outlook_template = "error_driven/outlook.html"

    def rewrite(self) -> str:
        if Settings.of(self.campaign).machine_first:
            return "a machine’s unverified paraphrase, or else a person’s verified one,"
        return "a verified paraphrase"

    def chooser(self) -> str:
        return (
            "readers find it best"
            if Settings.of(self.campaign).choose_workers
            else super().chooser()
        )

    def estimate(self) -> Estimate:
        """It takes every paraphrase to differ, and so to be verified."""
        campaign, settings, text = self.campaign, Settings.of(self.campaign), super().estimate()
        sentences = campaign.corpus.sentences.count()
        spans = self._foreseen_spans(sentences, text.words)
        with_spans = sentences * (1 - math.exp(-spans / max(sentences, 1)))
        changes = math.ceil(with_spans * SHARE_THAT_CHANGES)
        each = settings.paraphrase_workers + MAX_PARAPHRASES * len(settings.paraphraser_names)
        markers = settings.mark_workers if settings.detector == Settings.Detector.MARKING else 0
        reading = partial(estimate_hits, campaign, per_hit=settings.translations_per_hit)
        size = settings.comparisons_per_hit
        gold = math.ceil(spans * each / (size - settings.gold_per_hit)) * settings.gold_per_hit
        parts = [
            reading(mark.KIND.name, items=sentences, workers=markers),
            estimate_hits(
                campaign,
                paraphrase.KIND.name,
                items=spans,
                per_hit=settings.spans_per_hit,
                workers=settings.paraphrase_workers,
            ),
            estimate_hits(
                campaign,
                verify.KIND.name,
                items=spans * each + gold,
                per_hit=size,
                workers=settings.verify_workers,
            ),
            reading(choose.KIND.name, items=with_spans, workers=settings.choose_workers),
            self.rating_estimate(2 * changes),
        ]
        return text + total(parts) + Estimate(changes=changes)

    def _foreseen_spans(self, sentences: int, words: int) -> int:
        settings = Settings.of(self.campaign)
        is_ranked = settings.detector in Settings.RANKING_DETECTORS
        if is_ranked and settings.span_money and (cost := cost_of_a_span(self.campaign)):
            return int(settings.span_money / cost)
        if self.sample and self.sample.found:
            return int(self.sample.found["spans"])
        if self.known_errors is not None:
            return self.known_errors
        guess = SPANS_IN_A_SENTENCE * max(sentences, words / WORDS_IN_A_SENTENCE)
        if is_ranked:
            guess = words * settings.span_percent / 100 / WORDS_IN_A_SPAN
        return math.ceil(guess)

    @cached_property
    def sample(self) -> Sample | None:
        return Sample.objects.filter(campaign=self.campaign).first()

    @cached_property
    def known_errors(self) -> int | None:
        if Settings.of(self.campaign).detector != Settings.Detector.KNOWN:
            return None
        marked = self.campaign.corpus.sentences.values_list("known_errors", flat=True)
        return sum(len(places) for sides in marked.iterator() for places in sides.values())

    def can_sample(self) -> bool:
        campaign, settings = self.campaign, Settings.of(self.campaign)
        lacking = campaign.corpus.sentences.filter(supplied_translation="")
        is_stuck = campaign.translates_by_file and (lacking.exists() or not self._keeps_supplied())
        return not is_stuck and (
            settings.translates_back or settings.detector in Settings.RANKING_DETECTORS
        )

    def has_hosted_engine(self) -> bool:
        return super().has_hosted_engine() or bool(
            hosted_engine(Settings.of(self.campaign).back_engine)
        )

    def count_way_back(self, bill: Bill, translations: Texts) -> None:
        campaign, settings = self.campaign, Settings.of(self.campaign)
        if settings.translates_back:
            translated = campaign.entries.filter(stage=SpanStage.BACK_TRANSLATE)
            known = translations.known | distinct_texts(translated, "translation")
            pair = campaign.target_language, campaign.source_language
            bill.send(Leg(settings.engine_for_way_back, *pair), translations._replace(known=known))

    def setup(self) -> dict[str, str]:
        settings = Settings.of(self.campaign)
        campaign, shown = self.campaign, super().setup()
        if settings.back_engine not in ("", campaign.engine):
            shown["Engine"] += f", and {settings.back_engine} on the way back"
        detector = str(Settings.Detector(settings.detector).label)
        return shown | {"Detector": detector, "Parser": settings.parser or FIRST_THAT_LOADS}

    def needs_other_languages(self) -> bool:
        return Settings.of(self.campaign).needs_target_speakers or super().needs_other_languages()

    def link_advice(self) -> str:
        settings = Settings.of(self.campaign)
        team = settings.paraphrase_workers + settings.verify_workers
        advice = f"Nobody judges their own paraphrase, so {team} people are enough to finish."
        if settings.needs_target_speakers:
            language = self.campaign.target_language
            advice += (
                f" For those who read the translations, make links with the language {language}."
            )
        return advice

    def publishing_notes(self, quote: Quote) -> Iterator[str]:
        if all(line.batch.kind != verify.KIND.name for line in quote.lines):
            yield "Verification HITs open as paraphrases arrive. Publish them separately."
        if not Settings.of(self.campaign).gold_per_hit:
            yield "Verification HITs get no gold items. Add some (gold_per_hit) to check strangers."

    def withdrawal_note(self) -> str:
        votes = Settings.of(self.campaign).votes_needed
        return (
            f"A paraphrase still needs {votes} Yes vote{pluralize(votes)}, which you can lower in "
            "the settings."
        )

    def bars(self) -> list[Bar]:
        settings = Settings.of(self.campaign)
        counts = self.stage_counts()
        bars = [self.translation_bar(counts)]
        if settings.translates_back:
            unreturned = [*UNTRANSLATED, SpanStage.BACK_TRANSLATE]
            bars.append(self.bar_beyond("Translate back", counts, unreturned))
        if settings.detector == Settings.Detector.MARKING:
            bars.append(self.crowd_bar("Mark", mark.KIND.name))
        bars += [
            self.bar_beyond("Find spans", counts, [*UNTRANSLATED, *SpanStage]),
            self.crowd_bar("Paraphrase", paraphrase.KIND.name),
            self.crowd_bar("Verify", verify.KIND.name),
            self.sentence_bar("Judge", counts, Entry.ENDED),
        ]
        if settings.choose_workers:
            bars.append(self.crowd_bar("Choose", choose.KIND.name))
        return [*bars, *self.rating_bars()]
