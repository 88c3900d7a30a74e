from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cached_property

from django.template.defaultfilters import pluralize

from errpara.campaigns.batches import foreseen_batch
from errpara.campaigns.estimates import Estimate
from errpara.campaigns.guide import FIRST_THAT_LOADS, Advice, Bar
from errpara.campaigns.hosted_charges import Bill, Leg, Texts, distinct_texts, hosted_engine
from errpara.campaigns.models import Entry, Sample
from errpara.corpus.models import Sentence
from errpara.studies.error_driven.forecast import estimate_work, forecast
from errpara.studies.error_driven.left_alone import idle_everywhere, idle_texts
from errpara.studies.error_driven.models import SpanStage
from errpara.studies.error_driven.settings import Settings
from errpara.studies.error_driven.supplied_translations import awaits_translations
from errpara.studies.models.variants import UNTRANSLATED
from errpara.studies.variants.guide import TranslationGuide
from evaluation.spans.proposals import count_words
from hits.kinds import choose, edit, mark, paraphrase, verify
from hits.money.quotes import Quote


class SpanGuide(TranslationGuide):
    everyday_kinds = [edit.KIND.name, paraphrase.KIND.name, verify.KIND.name]
    outlook_template = "error_driven/outlook.html"

    def rewrite(self) -> str:
        settings = Settings.of(self.campaign)
        if settings.edit_percent:
            return "a person’s verified rewrite, or else a machine’s draft,"
        if settings.machine_first:
            return "a machine’s unverified paraphrase, or else a person’s verified one,"
        return "a verified paraphrase"

    def chooser(self) -> str:
        return (
            "readers find it best"
            if Settings.of(self.campaign).choose_workers
            else super().chooser()
        )

    def promise(self) -> list[str]:
        campaign, settings = self.campaign, Settings.of(self.campaign)
        delivered, *measures = super().promise()
        notes = []
        if settings.edit_percent and settings.paraphrase_workers:
            notes.append(
                f"People edit the most promising sentences, up to {settings.edit_percent}% of the "
                f"text, in rounds that stop once they gain little. {self._team_advice()}"
            )
        if idle := len(idle_everywhere(campaign)):
            notes.append(
                "Texts that have no place in the file or that a person has translated "
                f"({idle:,}) stay as they are, and cost nothing."
                + " To score the gain against them, turn on the setting `scores_translated`."
                * (not settings.scores_translated)
            )
        return [delivered, *notes, *measures]

    def count_scorable(self) -> int:
        idle, sentences = idle_texts(self.campaign), self.campaign.corpus.sentences
        rows = sentences.exclude(references=[]).values_list("text", "references")
        return sum(any(references) and text not in idle for text, references in rows.iterator())

    def supplied_note(self) -> str:
        settings = Settings.of(self.campaign)
        if settings.follows_marks:
            return "One that people marked wrong gives way only to a clearly better one."
        if not settings.edit_percent:
            return "One from another system than the engine stays, unless you overrule that."
        return (
            "Where that is not the engine’s, you will be asked for your own system’s translation "
            "of each rewrite. To have the engine translate everything, turn off the setting "
            "`use_supplied_translations`."
        )

    def estimate(self) -> Estimate:
        found = self.sample and self.sample.found
        spans = found["spans"] if found else self.known_errors
        text = super().estimate()
        return text + forecast(self.campaign, words=text.words, spans=spans)

    def estimate_added(self, sentences: Sequence[Sentence]) -> Estimate:
        campaign, settings = self.campaign, Settings.of(self.campaign)
        spares_translated = campaign.corpus.file_format != "text" and not settings.scores_translated
        wanted = [
            count_words(each.text)
            for each in sentences
            if not (spares_translated and each.references)
        ]
        work = estimate_work(campaign, sentences=len(wanted), words=sum(wanted), spans=None)
        return super().estimate_added(sentences) + (work if wanted else Estimate())

    @cached_property
    def sample(self) -> Sample | None:
        return Sample.objects.filter(campaign=self.campaign).first()

    @cached_property
    def known_errors(self) -> int | None:
        if Settings.of(self.campaign).detector != Settings.Detector.KNOWN:
            return None
        marked = self.campaign.corpus.sentences.values_list("known_errors", flat=True)
        return sum(len(places) for sides in marked.iterator() for places in sides.values())

    def editing_rate(self) -> Decimal:
        """The pay for an hour of editing."""
        return foreseen_batch(self.campaign, edit.KIND.name).pay_for(3600)

    def can_sample(self) -> bool:
        campaign, settings = self.campaign, Settings.of(self.campaign)
        lacking = campaign.corpus.sentences.filter(supplied_translation="")
        is_stuck = campaign.translates_by_file and (lacking.exists() or not self._keeps_supplied())
        return not is_stuck and (settings.translates_back or settings.ranks_spans)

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

    def least_team(self) -> int:
        return max(self._least_to_verify(), super().least_team())

    def _least_to_verify(self) -> int:
        """The fewest people who can write and verify, as nobody votes on their own words."""
        settings = Settings.of(self.campaign)
        rule, by_gold = settings.rule, settings.aggregation == Settings.Aggregation.GOLD
        by_heads = settings.aggregation == Settings.Aggregation.MAJORITY
        is_one_yes_enough = by_heads and settings.votes_needed <= 1
        voters = rule.first_votes if by_gold or is_one_yes_enough else rule.most_votes
        return max(rule.first_writers, voters + 1) if rule.most_writers else voters

    def _team_advice(self) -> str:
        settings, least = Settings.of(self.campaign), self._least_to_verify()
        enough = max(least, least - 1 + settings.rule.first_writers)
        if settings.aggregation == Settings.Aggregation.MAJORITY and settings.votes_needed:
            # After Noes alone, voters are asked for as long as a Yes could still come.
            enough = max(enough, settings.rule.most_votes + settings.rule.first_writers)
        advice = f"Nobody verifies their own words, so it takes at least {least} people"
        return advice + (f", and {enough} are always enough." if enough > least else ".")

    def link_advice(self) -> str:
        settings = Settings.of(self.campaign)
        advice = self._team_advice()
        if settings.needs_target_speakers:
            language = self.campaign.target_language
            advice += (
                f" For those who read the translations, make links with the language {language}."
            )
        return advice

    def publishing_notes(self, quote: Quote) -> Iterator[str]:
        has_votes = any(line.batch.kind == verify.KIND.name for line in quote.lines)
        if not (has_votes or quote.goes_on_by_itself):
            yield f"Verification HITs open later, and you publish them too. {self._team_advice()}"
        if not Settings.of(self.campaign).gold_per_hit:
            yield (
                "Verification HITs get no gold items. To check strangers, raise the setting "
                "`gold_per_hit`."
            )

    def awaited_from_researcher(self) -> Advice | None:
        if awaits_translations(self.campaign):
            text = "Translate the pending texts with your own system, and supply the result."
            if not self.campaign.translates_by_file:
                text += " Or stop waiting, and keep the translations that you came with."
            return Advice(text, "supply")
        return None

    def withdrawal_note(self) -> str:
        settings = Settings.of(self.campaign)
        if settings.aggregation != Settings.Aggregation.MAJORITY:
            return "A paraphrase that has had no vote is not used."
        votes = settings.votes_needed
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
        writing = "Edit" if settings.edit_percent else "Paraphrase"
        bars += [
            self.bar_beyond("Find spans", counts, [*UNTRANSLATED, *SpanStage]),
            self.crowd_bar(writing, edit.KIND.name, paraphrase.KIND.name),
            self.crowd_bar("Verify", verify.KIND.name),
            self.sentence_bar("Judge", counts, Entry.ENDED),
        ]
        if settings.choose_workers:
            bars.append(self.crowd_bar("Choose", choose.KIND.name))
        return [*bars, *self.rating_bars()]
