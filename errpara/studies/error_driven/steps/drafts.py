"""Drafts each sentence by machine, so that nobody is paid to mend what the memory knows."""

import logging
from functools import lru_cache
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet, Sum

from errpara.campaigns.computation import Isolating
from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.states import lock_campaign
from errpara.core.watchdog import watchdog
from errpara.improving.choice import combine
from errpara.improving.improver import Improver, learn_from_memory
from errpara.nlp.paraphrasers import MEMORY
from errpara.studies.error_driven.left_alone import idle_texts, spared_texts
from errpara.studies.error_driven.settings import Settings
from errpara.studies.error_driven.steps.variants import redo_everywhere
from errpara.studies.models import EditRequest, ErrorSpan, Paraphrase
from errpara.studies.models.variants import WITH_VARIANTS, TranslationStage
from errpara.studies.variants.forward import forward_engine, from_other_systems
from errpara.studies.variants.paraphrase_memory import carried_rewrites, recall_rewrites, verified
from evaluation.spans.variants import FINAL_MARKS, cut
from evaluation.text.ranges import overlap

logger = logging.getLogger(__name__)

UNBEGUN = [Entry.Stage.NEW, TranslationStage.TRANSLATE]


class Drafter(NamedTuple):
    known: dict[str, str]  # verified rewrites, by their text
    improver: Improver

    def draft(self, text: str, carried: dict[str, str]) -> str:
        if rewrite := self.known.get(text) or carried.get(text):
            return rewrite
        return combine(edits).applied_to(text) if (edits := self.improver.edits(text)) else text


@lru_cache(maxsize=2)
def _drafter(campaign: Campaign, version: object) -> Drafter:
    """Learn from the rewrites verified here and elsewhere. It is slow, so chunks share it."""
    own = verified().of(campaign).rewrites().order_by("pk")
    pairs = [*recall_rewrites(campaign), *own.values_list("entry__sentence__text", "text")]
    improver = Improver(
        language=campaign.source_language,
        translate=lambda texts: forward_engine(campaign).translate(texts),
        rewriter=learn_from_memory(pairs, campaign.source_language),
        glossary=Settings.of(campaign).protected_terms(),
    )
    return Drafter({text: new for text, new in pairs if new != text}, improver)


class Draft(Isolating[Entry]):
    """Makes each sentence's draft, which is delivered wherever the judge approves of it.

    One draft serves every language. An edition makes it only if the main campaign has not.
    """

    name = "draft by machine"

    def due(self) -> QuerySet[Entry]:
        stages = [Entry.Stage.CROWD, *WITH_VARIANTS]
        entries = self.campaign.entries.filter(needs_draft=True, stage__in=stages)
        return entries.select_related("sentence", "source")

    def run(self, rows: list[Entry]) -> None:
        campaign, main, ids = self.campaign, self.campaign.main, [row.pk for row in rows]
        is_marking = Settings.of(campaign).follows_marks
        idle, lessons = idle_texts(campaign), verified().of(main).aggregate(ids=Sum("pk"))
        undrafted = self._undrafted(rows)
        rows = [row for row in rows if row.sentence.text not in idle]
        if is_marking:  # the job is then to mend what people marked, and nothing else
            rows = [row for row in rows if row.spans.exists()]
        with watchdog.patient():  # it may have a model to fetch
            drafter = _drafter(main, (main.created_at, lessons["ids"], len(main.languages())))
            carried = carried_rewrites(campaign, (row.sentence for row in rows))
            texts = {
                row: drafter.draft(row.sentence.text, carried) for row in {*rows} & {*undrafted}
            }
        drafts = {row: text for row, text in texts.items() if text != row.sentence.text}
        by_file = [] if is_marking else [row.pk for row in from_other_systems(campaign, rows)]
        with transaction.atomic():
            lock_campaign(campaign)
            entries = campaign.entries.filter(pk__in=ids)
            entries.update(needs_draft=False)
            entries.filter(pk__in=by_file, own_system="").update(own_system=Entry.OwnSystem.ASKED)
            known = [row for row in rows if row.sentence.text in drafter.known]
            ErrorSpan.objects.filter(entry__in=known).update(score=0)
            _keep_only_new_hints(rows, carried)
            if changed := _replace_drafts(undrafted, drafts):
                for each in {main, campaign}:
                    redo_everywhere(each, each.entries.filter(pk__in=changed))

    def _undrafted(self, rows: list[Entry]) -> list[Entry]:
        """Leave out the sentences whose draft is another language's to make."""
        spared, main = spared_texts(self.campaign), self.campaign.main
        sources = [row.source_id for row in rows if row.source_id]
        edited = {*EditRequest.objects.filter(entry__in=sources).values_list("entry", flat=True)}
        skipped = idle_texts(main) if sources else frozenset()

        def is_drafted(source: Entry, text: str) -> bool:
            is_coming = source.needs_draft or source.stage in UNBEGUN
            return source.pk in edited or not (is_coming or text in skipped)

        own = (row for row in rows if row.sentence.text not in spared)
        return [
            row for row in own if not (row.source and is_drafted(row.source, row.sentence.text))
        ]

    def _give_up(self, row: Entry, cause: str, error: Exception | None = None) -> None:
        """Let the sentence go on without a draft."""
        logger.error("No draft could be made of row %s: %s", row.pk, cause, exc_info=error)
        Entry.objects.filter(pk=row.pk).update(needs_draft=False)


def _keep_only_new_hints(rows: list[Entry], carried: dict[str, str]) -> None:
    """Where a rewrite was carried over, leave only the words that the release changed to mend."""
    for row in (each for each in rows if each.sentence.text in carried):
        text, earlier = row.sentence.text, row.sentence.earlier_text
        edits = cut(text.rstrip(FINAL_MARKS), earlier.rstrip(FINAL_MARKS))
        edits = edits if carried[text] != text else ()  # the release took up the rewrite
        old = [span.pk for span in row.spans.all() if not any(overlap(span, e) for e in edits)]
        ErrorSpan.objects.filter(pk__in=old).update(score=0)


def _replace_drafts(rows: list[Entry], drafts: dict[Entry, str]) -> set[int]:
    """Store the drafts of `rows`, and return the ids of the entries whose draft is another now."""
    owned = {row.source_id or row.pk: (row, drafts.get(row)) for row in rows}
    stored = Paraphrase.objects.filter(entry__in=owned, span=None, engine=MEMORY)
    old = dict(stored.values_list("entry", "text"))
    changed = {pk for pk, (_, text) in owned.items() if old.get(pk) != text}
    stored.filter(entry__in=changed).delete()
    accepted = {"engine": MEMORY, "status": Paraphrase.Status.ACCEPTED}
    Paraphrase.objects.bulk_create(
        Paraphrase(entry_id=pk, start=0, end=len(row.sentence.text), text=text, **accepted)
        for pk, (row, text) in owned.items()
        if text and pk in changed
    )
    return changed
