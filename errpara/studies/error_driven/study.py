import math
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from django.db.models import Model, QuerySet
from django.utils.functional import classproperty

from errpara.campaigns.exports import Record, Table
from errpara.campaigns.hosted_charges import Leg
from errpara.campaigns.models import Entry
from errpara.campaigns.states import reopen
from errpara.campaigns.steps import Step
from errpara.campaigns.study import Job
from errpara.campaigns.twins import link_sources
from errpara.core.validation import as_validation_error
from errpara.engines.base import EngineError
from errpara.engines.registry import check_pair, choose_parser, choose_translator, get_parser
from errpara.nlp.paraphrasers import MEMORY
from errpara.studies.error_driven.components import load_other_models
from errpara.studies.error_driven.guide import SpanGuide
from errpara.studies.error_driven.left_alone import drop_work_on_gone
from errpara.studies.error_driven.models import Buying, SpanStage
from errpara.studies.error_driven.open_work import is_buying, reopened
from errpara.studies.error_driven.pages import SpansPage, Supply
from errpara.studies.error_driven.presets import preset_defaults
from errpara.studies.error_driven.report import SpanReporter
from errpara.studies.error_driven.sample import sample_spans
from errpara.studies.error_driven.settings import (
    AS_IN_THE_PAPER,
    TARGETED,
    Combining,
    Settings,
    Voting,
)
from errpara.studies.error_driven.steps import (
    drafts,
    judge,
    marks,
    paraphrases,
    readers,
    rewrites,
    rounds,
    spans,
    suggestions,
    variants,
    verification,
)
from errpara.studies.error_driven.supplied_translations import keep_supplied
from errpara.studies.error_driven.verdicts import tally
from errpara.studies.models.variants import WITH_VARIANTS, TranslationStage
from errpara.studies.rating.showings import CollectRatings
from errpara.studies.rating.sliders.tasks import PostTasks
from errpara.studies.variants.scores import ScoreVariants, TranslateVariants
from errpara.studies.variants.study import TranslationStudy
from evaluation.errors import UserError
from hits.kinds import KINDS, choose, edit, mark, paraphrase, verify
from hits.models import Batch
from hits.offers import withdraw_hits


class ErrorDriven(TranslationStudy):
    presets = {
        TARGETED: "Improve translations with people’s paraphrases",
        AS_IN_THE_PAPER: "Error-driven paraphrasing, as in the 2010 study",
    }
    jobs = {
        "improve": Job(
            TARGETED,
            "Improve translations",
            "People edit the sentences that your engine gets wrong. You get your file back, "
            "better translated.",
            place=1,
        ),
        "paper": Job(
            AS_IN_THE_PAPER,
            "Repeat the 2010 study",
            "Error-driven paraphrasing with the paper’s settings, scored against your references.",
            place=4,
        ),
    }
    settings_class = Settings
    stages = [TranslationStage, SpanStage]
    variants_made_at = Entry.Stage.CROWD
    steps = [
        spans.TranslateSentences,
        spans.BackTranslate,
        spans.FindSpans,
        spans.PickSpans,
        marks.PostMarking,
        marks.CollectMarks,
        marks.ProjectMarks,
        suggestions.Suggest,
        paraphrases.PostSpans,
        paraphrases.CollectParaphrases,
        rewrites.TakeHints,
        drafts.Draft,
        rewrites.CollectEdits,
        verification.RecallVerification,
        verification.PostParaphrases,
        verification.CollectJudgments,
        verification.WeighVotes,
        variants.RedoOutdated,
        variants.BuildVariants,
        TranslateVariants,
        ScoreVariants,
        variants.SearchVariants,
        judge.JudgeVariants,
        rounds.OpenRound,
        rewrites.PostEdits,
        readers.PostChoices,
        readers.CollectChoices,
        readers.CountChoices,
        readers.ShareChoices,
        readers.OfferChoices,
        PostTasks,
        CollectRatings,
    ]
    # An edition runs only these. The others are for people, who work on the main campaign.
    machine_steps = {
        *(spans.TranslateSentences, spans.BackTranslate, spans.FindSpans, spans.PickSpans),
        *(rewrites.TakeHints, drafts.Draft, variants.RedoOutdated, variants.BuildVariants),
        *(TranslateVariants, ScoreVariants, variants.SearchVariants, judge.JudgeVariants),
    }
    records = [
        *TranslationStudy.records,
        Record(
            "buying",
            Buying,
            "campaign",
            "campaign round end",
            "newest_entry closed_entry has_lessons",
        ),
    ]
    guide_class = SpanGuide
    reporter = SpanReporter()
    pages = [Supply, *TranslationStudy.pages]
    sentence_page = SpansPage

    @classproperty
    def tables(cls) -> Sequence[Table]:
        from errpara.studies.error_driven.tables import REWRITES, SPANS
        from errpara.studies.rating.tables import RATINGS
        from errpara.studies.tables import JUDGMENTS, PARAPHRASES, SENTENCES
        from errpara.studies.variants.tables import IMPROVEMENTS, VARIANTS

        return [SENTENCES, SPANS, PARAPHRASES, JUDGMENTS, VARIANTS, IMPROVEMENTS, REWRITES, RATINGS]

    def unused_steps(self) -> Iterator[type[Step[Any]]]:
        """Name the steps of the detectors, machines and ways of buying that the campaign lacks.

        `edit_percent` and `choose_workers` can fall to 0 with work under way, so the steps that
        finish drafts, edits and choices always stay. A step that a changeable setting rules out
        also asks in its `due`, as the setting may change just before it locks the campaign.
        """
        yield from super().unused_steps()
        if self.campaign.edition_of_id:
            yield from set(self.steps) - self.machine_steps
        settings = Settings.of(self.campaign)
        if not settings.translates_back:
            yield spans.BackTranslate
        if not settings.ranks_spans:
            yield spans.PickSpans
        if settings.detector != Settings.Detector.MARKING:
            yield marks.PostMarking
        yield spans.FindSpans if settings.follows_marks else marks.ProjectMarks
        if not settings.paraphrasers:
            yield suggestions.Suggest
        if settings.edit_percent:
            yield paraphrases.PostSpans
        else:
            yield from (rewrites.TakeHints, rounds.OpenRound)
        if settings.aggregation == Settings.Aggregation.MAJORITY:
            yield verification.WeighVotes
        if not settings.choose_workers:
            yield readers.PostChoices

    def opening_kinds(self) -> list[str]:
        writing = edit if Settings.of(self.campaign).edit_percent else paraphrase
        return [writing.KIND.name, verify.KIND.name]

    def defaults_in(self, language: str) -> dict[str, Any]:
        return super().defaults_in(language) | {"back_engine": ""}

    def preset_defaults(self) -> dict[str, Any]:
        return preset_defaults(self.campaign)

    def check_setup(self) -> None:
        settings = Settings.of(self.campaign)
        super().check_setup()
        campaign = self.campaign
        source, target = campaign.source_language, campaign.target_language
        if settings.back_engine:
            with as_validation_error("back_engine"):
                check_pair(settings.back_engine, target, source)
        elif settings.translates_back and campaign.engine and not campaign.translates_by_file:
            with as_validation_error("engine"):
                check_pair(campaign.engine, target, source)
        with as_validation_error("detector"):
            marked = campaign.corpus.sentences.exclude(known_errors={})
            is_known = settings.detector == Settings.Detector.KNOWN
            if is_known and not (settings.use_supplied_translations and marked.exists()):
                raise UserError("It knows of no errors here. Use Fix these errors on a comparison.")
        with as_validation_error("parser"):
            if settings.parser and not get_parser(settings.parser).supports(source):
                raise UserError(f"{settings.parser} cannot parse {source}. Choose another parser.")
        with as_validation_error():
            settings.phrases()
        with as_validation_error("paraphrasers"):
            self._check_paraphrasers()

    def _check_paraphrasers(self) -> None:
        campaign, settings = self.campaign, Settings.of(self.campaign)
        if not ((names := settings.paraphraser_names) or settings.paraphrase_workers):
            raise UserError("With no workers to paraphrase, name a machine that does.")
        if settings.machine_first and (campaign.translates_by_file or {MEMORY} >= set(names)):
            raise UserError("To go first, machines need a model here and an engine to call.")
        if any(name.split(":")[:2] == ["pivot", campaign.source_language] for name in names):
            raise UserError("A pivot must differ from the source language.")
        if campaign.translates_by_file and any(re.fullmatch("pivot:[^:]+", n) for n in names):
            raise UserError("The engine file cannot pivot. Name one, as in pivot:fr:opus.")

    def settings_changed(self, names: Collection[str]) -> None:
        campaign = self.campaign
        if {*Voting.declared, *Combining.declared, "seed"} & set(names):
            if not campaign.edition_of_id:
                tally(campaign)
            variants.outdate(campaign, campaign.entries.all())
        if campaign.edition_of_id:
            return
        if "choose_workers" in names:
            if not Settings.of(campaign).choose_workers:
                withdraw_hits(hits=campaign.hits().filter(batch__kind=choose.KIND.name))
            reopen(campaign)
        if {"edit_percent", "budget"} & set(names) and Settings.of(campaign).edit_percent:
            if "edit_percent" in names and campaign.is_prepared:  # raised from 0, it has no drafts
                Buying.objects.update_or_create(
                    {"closed_entry": 0}, {"has_lessons": True}, campaign=campaign
                )
            self._reconsider()
            reopen(campaign)
        super().settings_changed(names)

    def batch_terms(self, batch: Batch) -> dict[str, Any]:
        settings = Settings.of(self.campaign)
        if batch.kind in (paraphrase.KIND.name, edit.KIND.name):
            reward, minutes = settings.paraphrase_reward, settings.paraphrase_minutes
            seconds = settings.spans_per_hit * paraphrase.KIND.seconds_per_item
        elif batch.kind == verify.KIND.name:
            reward, minutes = settings.verify_reward, settings.verify_minutes
            seconds = settings.comparisons_per_hit * verify.KIND.seconds_per_item
        elif batch.kind in (mark.KIND.name, choose.KIND.name):
            reward, minutes = settings.reading_reward, settings.reading_minutes
            seconds = settings.translations_per_hit * KINDS[batch.kind].seconds_per_item
        else:
            return super().batch_terms(batch)
        if settings.edit_percent:  # rewards are set by whole minutes, and these HITs are never full
            seconds = 60 * math.ceil(seconds / 60)
        return {"reward": reward, "seconds": seconds, "minutes": minutes}

    def load_engines(self) -> None:
        campaign, settings = self.campaign, Settings.of(self.campaign)
        source, target = campaign.source_language, campaign.target_language
        if not campaign.translates_by_file:
            both_ways = settings.translates_back and not settings.back_engine
            forward = choose_translator(campaign.engine, source, target, round_trip=both_ways)
            self.take_choice("engine", forward)
        if settings.translates_back and (settings.back_engine or campaign.translates_by_file):
            try:
                back = choose_translator(settings.back_engine, target, source, round_trip=False)
            except EngineError as error:
                raise EngineError(f"On the way back: {error}", permanent=error.permanent) from None
            self.take_choice("back_engine", back)
        parser = choose_parser(settings.parser, source, as_in_2010=settings.is_the_2010_study)
        self.take_choice("parser", parser)
        load_other_models(campaign)
        settings.load_metrics()

    def make_sample(self) -> dict[str, Any]:
        self.load_engines()
        return sample_spans(self.campaign)

    def before_quote(self) -> None:
        """Recall HITs that show rejected paraphrases, so that the quote leaves them out."""
        steps = (
            paraphrases.CollectParaphrases,
            rewrites.CollectEdits,
            verification.RecallVerification,
        )
        while any(step(self.campaign).advance() for step in steps):
            pass

    def stop_waiting(self) -> int:
        keep_supplied(campaign=self.campaign)
        return super().stop_waiting()

    def is_unfinished(self) -> bool:
        return (
            is_buying(self.campaign)
            or readers.awaits_readers(self.campaign)
            or super().is_unfinished()
            or self.provisional_entries().exists()
            or self.campaign.outdated_entries().exists()
            or verification.WeighVotes(self.campaign).has_work()
        )

    def provisional_entries(self) -> QuerySet[Entry]:
        return reopened(self.campaign)

    def redo(self, entries: QuerySet[Entry]) -> None:
        if entries.exists():
            self._reconsider()
        variants.redo_everywhere(self.campaign, entries)

    def link_twins(self, *, after: int = 0) -> None:
        super().link_twins(after=after)
        link_sources(self.campaign)
        ended = Buying.objects.filter(campaign=self.campaign, closed_entry__lt=after)
        ended.exclude(end__in=["", Buying.End.BUDGET]).update(closed_entry=after)
        if self.campaign.entries.filter(pk__gt=after).exists():
            self._reconsider()

    def drop_work_on_gone(self) -> None:
        drop_work_on_gone(self.campaign)

    def retry_failed(self) -> int:
        self._reconsider()
        return super().retry_failed()

    def _reconsider(self) -> None:
        """Have the rounds ask again whether there is anything to buy. An edition has none."""
        Buying.objects.filter(campaign=self.campaign).exclude(end="").update(end="")

    def answers_changed(self, entries: QuerySet[Entry]) -> None:
        entries.filter(stage__in=WITH_VARIANTS).update(is_reopened=True)
        self.redo(entries)

    def engines_behind(self, rows: Sequence[Model]) -> Iterator[Leg]:
        settings = Settings.of(self.campaign)
        yield from super().engines_behind(rows)
        campaign = self.campaign
        if campaign.is_prepared and settings.translates_back:
            pair = campaign.target_language, campaign.source_language
            yield Leg(settings.engine_for_way_back, *pair)

    def team_size(self) -> int:
        settings = Settings.of(self.campaign)
        return settings.paraphrase_workers + settings.verify_workers


STUDY = ErrorDriven
