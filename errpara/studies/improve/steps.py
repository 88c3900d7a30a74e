"""The preset `improve`: rewrites by machine alone, from a memory and from references."""

import hashlib
import json
from collections import defaultdict
from functools import cached_property, lru_cache

from django.db import transaction

from errpara.campaigns.computation import EntryStep
from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.steps import note_components
from errpara.core.watchdog import watchdog
from errpara.improving.choice import Choice
from errpara.improving.improver import Improver, learn_from_memory
from errpara.improving.lessons import Example, learn
from errpara.improving.rewriting.memory import load_starter
from errpara.improving.rewriting.rewriter import Rewriter
from errpara.studies.improve.settings import ImproveStage, Settings
from errpara.studies.variants.forward import (
    Translate,
    forward_engine,
    from_other_systems,
    translate_forward,
)
from errpara.studies.variants.paraphrase_memory import recall_rewrites
from errpara.studies.variants.selections import overruled_texts, store_choices
from evaluation.statistics.folds import folds


class Improvers:
    """An improver for each fold of the sentences with references, taught by the other folds."""

    def __init__(self, campaign: Campaign) -> None:
        self._campaign, self._by_fold = campaign, dict[int | None, Improver]()
        sentences = campaign.corpus.sentences.exclude(references=[]).iterator()
        self._taught = [each for each in sentences if each.given_references]
        texts = [sentence.text for sentence in self._taught]
        numbers = folds(texts, [each.document for each in self._taught], seed=campaign.seed)
        self.fold_of = dict(zip((each.pk for each in self._taught), numbers, strict=True))
        # A remembered rewrite may have been picked by the very reference that would score it.
        scored = set(texts)
        pairs = [*Settings.of(campaign).given_rewrites(), *recall_rewrites(campaign)]
        self._pairs = [pair for pair in pairs if pair[0] not in scored]
        self.memory_signature = f"{len(self._pairs)} rewrites|{_digest(self._pairs)}"
        if starter := load_starter(campaign.source_language):
            self.memory_signature += f"|model-written starter|{_digest(starter.pairs)}"

    def leaving_out(self, fold: int | None) -> Improver:
        if fold not in self._by_fold:
            campaign = self._campaign
            source, target = campaign.source_language, campaign.target_language
            translate = forward_engine(campaign).translate
            lessons = learn(
                [
                    Example(each.text, each.given_references)
                    for each in self._taught
                    if self.fold_of[each.pk] != fold
                ],
                source=source,
                target=target,
                translate=translate,
            )
            self._by_fold[fold] = Improver(
                language=source,
                target=target,
                metric=Settings.of(campaign).judging_metric(),
                translate=translate,
                rewriter=self._rewriter,
                lessons=lessons,
                glossary=Settings.of(campaign).terms(),
            )
        return self._by_fold[fold]

    @cached_property
    def _rewriter(self) -> Rewriter:
        return learn_from_memory(self._pairs, self._campaign.source_language)


def _digest(pairs: list[tuple[str, str]]) -> str:
    return hashlib.sha256(json.dumps(pairs).encode()).hexdigest()[:12]


@lru_cache(maxsize=16)  # the languages of a campaign take turns
def _improvers(campaign: Campaign, version: object) -> Improvers:
    """Keep a campaign's improvers between chunks, as learning takes far longer than a chunk."""
    return Improvers(campaign)


class TranslateOriginals(Translate):
    def next_stage(self, entry: Entry) -> str:
        return ImproveStage.IMPROVE


class Improve(EntryStep):
    name = "improve"
    only_at = ImproveStage.IMPROVE

    def run(self, rows: list[Entry]) -> None:
        campaign = self.campaign
        size = campaign.corpus.main.release, campaign.corpus.sentences.count()
        version = campaign.created_at, campaign.seed, size
        improvers, by_fold = _improvers(campaign, version), defaultdict(list)
        judge = Settings.of(campaign).make_judge()
        with watchdog.patient():  # this worker may have yet to fetch the model
            note_components(campaign, memory=improvers.memory_signature, judge=judge.load())
        kept = _kept(campaign, rows)
        for entry in rows:
            if entry not in kept:
                by_fold[improvers.fold_of.get(entry.sentence_id)].append(entry)
        made = [
            pair
            for fold, entries in by_fold.items()
            for pair in zip(
                entries,
                improvers.leaving_out(fold).improve([each.sentence.text for each in entries]),
                strict=True,
            )
        ]
        overruled = translate_forward(campaign, overruled_texts(rows))
        with transaction.atomic():
            store_choices([*made, *kept.items()], overruled)


def _kept(campaign: Campaign, entries: list[Entry]) -> dict[Entry, Choice]:
    """Keep each supplied translation that the engine does not reproduce."""
    why = "Kept, since its translation came from another system."
    return {
        entry: Choice(entry.sentence.text, entry.sentence.text, own, own, [], why, [])
        for entry, own in from_other_systems(campaign, entries).items()
    }
