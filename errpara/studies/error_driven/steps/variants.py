"""Builds variants from accepted paraphrases, and searches among their combinations."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice

from django.db import transaction
from django.db.models import Case, Exists, OuterRef, Prefetch, Q, QuerySet, Subquery, When

from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.registry import study_of
from errpara.campaigns.states import lock_campaign, reopen
from errpara.campaigns.steps import Bookkeeping
from errpara.core.bulk import save_all
from errpara.improving.choice import Edit, first_edits
from errpara.studies.error_driven.edits import accepted_paraphrases, edit_of, edits_of
from errpara.studies.error_driven.left_alone import spared_texts
from errpara.studies.error_driven.open_work import undone
from errpara.studies.error_driven.settings import Settings
from errpara.studies.models import Paraphrase, Variant
from errpara.studies.models.paraphrases import SHARING
from errpara.studies.models.variants import WITH_VARIANTS, TranslationStage
from errpara.studies.variants.scores import RankVariants
from errpara.studies.variants.selections import drop_variants
from evaluation.spans import lattice
from evaluation.spans.variants import Replacement, Variants, build_variants
from evaluation.text.ranges import Range

Status = Paraphrase.Status

HELD_AT_ONCE = 1000


def _by_place(paraphrases: Iterable[Paraphrase]) -> dict[Range, list[str]]:
    """Group the texts of spans' paraphrases by place. Whole sentences combine with nothing."""
    texts = defaultdict(list)
    for paraphrase in (each for each in paraphrases if each.span_id):
        texts[Range(paraphrase.start, paraphrase.end)].append(paraphrase.text)
    return {place: sorted(found) for place, found in sorted(texts.items())}


def is_extra(campaign: Campaign, number: int) -> bool:
    """Whether a variant that the judge asks for stays out of the study, as no search made it."""
    settings = Settings.of(campaign)
    is_enumerated = settings.search == Settings.Search.ALL
    return is_enumerated or number > settings.max_variants


def outdate(campaign: Campaign, entries: QuerySet[Entry]) -> None:
    """Have these sentences' results made again, and keep them until the campaign runs to do it."""
    entries.filter(is_held=True).update(is_held=False)
    if entries.filter(stage__in=WITH_VARIANTS).update(is_outdated=True):
        reopen(campaign)


def redo_everywhere(campaign: Campaign, entries: QuerySet[Entry]) -> None:
    """Have these sentences' variants made again, with their twins' and those of other languages."""
    drop = partial(drop_variants, back_to=Entry.Stage.CROWD)
    for edition in campaign.editions.all():
        drop(edition, edition.entries.filter(source__in=entries))
    drop(campaign, campaign.entries.filter(twin_of__isnull=False, twin_of__in=entries))
    drop(campaign, entries)


class RedoOutdated(Bookkeeping[Entry]):
    """Sends outdated sentences back to have their variants built again.

    It waits for the machine before each chunk, so that few sentences are ever without a result.
    """

    name = "redo outdated sentences"
    chunk_size = 100

    def due(self) -> QuerySet[Entry]:
        outdated = self.campaign.outdated_entries().order_by("pk")
        stages = [Variant.Stage.TRANSLATE, Variant.Stage.SCORE]
        queue = Variant.objects.of(self.campaign).filter(stage__in=stages)
        return outdated if outdated.exists() and not queue.exists() else outdated.none()

    def run(self, rows: list[Entry]) -> int:
        entries = self.campaign.entries.filter(pk__in=[row.pk for row in rows])
        study_of(self.campaign).answers_changed(entries)
        return entries.update(is_outdated=False)


class BuildVariants(Bookkeeping[Entry]):
    """Builds the variants of each sentence that has its answers, and holds the others.

    Every turn would otherwise ask about all that wait for the crowd. Whatever changes a sentence's
    answers must clear `is_held`, as `redo` does.
    """

    name = "build variants"
    only_at = Entry.Stage.CROWD
    chunk_size = 100

    def due(self) -> QuerySet[Entry]:
        first = Entry.objects.filter(pk=OuterRef(self._awaited)).values("stage")[:1]
        entries = self._unheld().alias(
            waiter=Case(When(is_reopened=False, then="pk")), first_stage=Subquery(first)
        )
        ready = entries.filter(
            Q(**{self._awaited: None}) | Q(first_stage__in=[*WITH_VARIANTS, Entry.Stage.FAILED]),
            *(~Exists(rows.filter(entry=OuterRef("waiter"))) for rows in undone()),
        )
        # The judge needs these translated, and a researcher may overrule it.
        is_barred = Q(status=Status.REJECTED, engine="", votes_asked=0)
        is_open = Q(Q(status__in=[Status.NO_GAIN, *Paraphrase.UNDECIDED]) | is_barred, span=None)
        others = Paraphrase.objects.filter(is_open | Q(status=Status.UNJUDGED)).order_by("pk")
        unaccepted = (
            Prefetch(path, others, "unaccepted") for path in ("paraphrases", "source__paraphrases")
        )
        ready = ready.select_related("sentence", *SHARING)
        return ready.prefetch_related(*accepted_paraphrases(), *unaccepted)

    @property
    def _awaited(self) -> str:
        """Name the entry that must be built first. Paraphrases of spans all come at once."""
        is_by_spans = self.campaign.edition_of_id and not Settings.of(self.campaign).edit_percent
        return "source" if is_by_spans else "twin_of"

    def _unheld(self) -> QuerySet[Entry]:
        entries = self.campaign.entries.filter(stage=Entry.Stage.CROWD, is_held=False)
        return entries.filter(needs_draft=False).order_by("pk")

    def _do_chunk(self) -> int:
        if not (ids := list(self._unheld().values_list("pk", flat=True)[:HELD_AT_ONCE])):
            return 0
        with transaction.atomic():
            lock_campaign(self.campaign)
            at_first = Entry.objects.filter(stage=Entry.Stage.CROWD, is_reopened=False)
            for rows in undone():
                waiting = set(rows.filter(entry__in=ids).values_list("entry", flat=True))
                at_first.filter(pk__in=waiting).update(is_held=True)
            firsts = set(Entry.objects.filter(pk__in=ids).values_list(self._awaited, flat=True))
            unbuilt = Entry.objects.filter(pk__in=firsts - {None}, stage=Entry.Stage.CROWD)
            awaited = list(unbuilt.values_list("pk", flat=True))
            at_first.filter(pk__in=ids, **{f"{self._awaited}__in": awaited}).update(is_held=True)
        return super()._do_chunk()

    def run(self, rows: list[Entry]) -> int:
        spared = spared_texts(self.campaign)
        variants = [variant for entry in rows for variant in self._build(entry, spared)]
        Variant.objects.bulk_create(variants, batch_size=1000)
        save_all(rows, ["stage", "is_capped"])
        Entry.objects.filter(Q(twin_of__in=rows) | Q(source__in=rows)).update(is_held=False)
        return len(rows)

    def _build(self, entry: Entry, spared: frozenset[str]) -> Iterator[Variant]:
        text, accepted = entry.sentence.text, list(entry.worked_on.paraphrases.all())
        entry.stage = TranslationStage.CHOOSE
        yield self._original(entry)
        if text in spared:
            return
        built = self._combine(text, _by_place(filter(self._is_studied, accepted)))
        entry.is_capped = built.is_capped
        made = {text: (), **dict(built.kept)}

        def add(edits: Iterable[Edit]) -> int:
            for edit in edits:
                made.setdefault(edit.applied_to(text), edit.replacements)
            return len(made)

        studied = add(edit_of(text, each) for each in accepted if not each.span_id)
        # Whatever the study combines, the judge tries each paraphrase with the others left out.
        tried = add(first_edits(edits_of(entry)))
        owner = entry if entry.twin_of_id else entry.worked_on
        add(edit_of(text, each) for each in owner.unaccepted)  # type: ignore[attr-defined]
        for number, (new, replacements) in islice(enumerate(made.items()), 1, None):
            extra = number >= tried or (number >= studied and is_extra(self.campaign, number))
            yield Variant(
                entry=entry, number=number, text=new, replacements=replacements, is_extra=extra
            )

    def _is_studied(self, paraphrase: Paraphrase) -> bool:
        """Whether the study's figures count a paraphrase. In 2010 none was widened."""
        if not Settings.of(self.campaign).is_the_2010_study or not (span := paraphrase.span):
            return True
        return (paraphrase.start, paraphrase.end) == (span.start, span.end)

    def _combine(self, text: str, paraphrases: dict[Range, list[str]]) -> Variants:
        settings = Settings.of(self.campaign)
        campaign, cap = self.campaign, settings.max_variants
        if settings.search == Settings.Search.ALL:
            keeps = settings.keep_own_words
            return build_variants(
                text, paraphrases, keep_own_words=keeps, cap=cap, seed=campaign.seed
            )
        first = lattice.first_variants(text, paraphrases)
        return Variants(first[:cap], is_capped=len(first) > cap)

    def _original(self, entry: Entry) -> Variant:
        """Make the baseline, which must come from the same system as the variants do."""
        original = Variant(entry=entry, number=0, text=entry.sentence.text)
        if entry.is_supplied and (self.campaign.translates_by_file or entry.first.own_system):
            original.translation, original.stage = entry.translation, Variant.Stage.SCORE
        return original


class SearchVariants(RankVariants):
    def due(self) -> QuerySet[Entry]:
        if Settings.of(self.campaign).search == Settings.Search.ALL:
            return super().due()
        return super().due().select_related(*SHARING).prefetch_related(*accepted_paraphrases())

    def search_on(self, entry: Entry) -> bool:
        """Add the combinations that look best by the scores so far, if any are left to try."""
        settings = Settings.of(self.campaign)
        if settings.search == Settings.Search.ALL:
            return False
        known = list(entry.variants.all())
        costs = {
            tuple(Replacement(*each) for each in variant.replacements): (
                math.inf if variant.cost is None else variant.cost
            )
            for variant in known
        }
        wanted = lattice.next_variants(
            entry.sentence.text, _by_place(entry.worked_on.paraphrases.all()), costs
        )
        room = max(settings.max_variants + 1 - len(known), 0)
        added = Variant.objects.bulk_create(
            Variant(entry=entry, number=number, text=text, replacements=made, is_steered=True)
            for number, (text, made) in enumerate(wanted[:room], start=len(known))
        )
        return bool(added)
