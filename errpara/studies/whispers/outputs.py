"""Drives each sentence through every step of every method."""

from collections import defaultdict
from itertools import groupby

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from errpara.campaigns.batches import get_batch
from errpara.campaigns.collect import Collect
from errpara.campaigns.computation import RowComputation
from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.states import lock_campaign
from errpara.campaigns.steps import Bookkeeping, note_components
from errpara.campaigns.translation_cache import CachedTranslator
from errpara.core.bulk import save_all
from errpara.engines.faults import find_fault
from errpara.engines.registry import chunk_size_for
from errpara.studies.whispers.chains import Operation
from errpara.studies.whispers.methods import step_needs
from errpara.studies.whispers.models import ChainStep, MethodStage, Output
from errpara.studies.whispers.settings import Settings
from hits.kinds import Content, writing
from hits.models import HIT, Answer, Batch, Item
from hits.offers import bar_authors, post_hit, withdraw_hits

Stage = Output.Stage

BY_PEOPLE = [
    k.name for k in (writing.REWRITE, writing.TRANSLATE, writing.POST_EDIT, writing.GROUND)
]


def waiting(campaign: Campaign) -> QuerySet[Output]:
    return Output.objects.filter(step__campaign=campaign, stage=Stage.WAITING)


def ready(campaign: Campaign) -> QuerySet[Output]:
    """The outputs whose input is there."""
    outputs = waiting(campaign).filter(Q(parent=None) | Q(parent__stage=Stage.DONE))
    return outputs.filter(entry__stage=Entry.Stage.CROWD).select_related(
        "step", "parent", "entry__sentence"
    )


class PlanOutputs(Bookkeeping[Entry]):
    name = "plan outputs"
    chunk_size = 500

    def due(self) -> QuerySet[Entry]:
        return self.campaign.entries.filter(stage=MethodStage.PLAN).order_by("pk")

    def run(self, rows: list[Entry]) -> int:
        had = Output.objects.filter(entry__in=rows).values_list("entry", "step", "pk")
        ids = {(entry, step): pk for entry, step, pk in had}
        # A step's parent was stored before it, so its outputs have their ids by now.
        for step in self.campaign.chain_steps.exclude(operation=Operation.IMPORT):
            made = Output.objects.bulk_create(
                Output(entry=entry, step=step, parent_id=ids.get((entry.pk, step.parent_id or 0)))
                for entry in rows
                if (entry.pk, step.pk) not in ids
            )
            ids |= {(output.entry_id, step.pk): output.pk for output in made}
        return Entry.objects.filter(pk__in=[row.pk for row in rows]).update(stage=Entry.Stage.CROWD)


class TranslateOutputs(RowComputation[Output]):
    name = "translate"

    @property
    def chunk_size(self) -> int:  # type: ignore[override]
        """Take the smallest chunk that any of the engines wants, since one chunk may mix them."""
        steps = self.campaign.chain_steps.filter(operation=Operation.MT)
        engines = steps.values_list("engine", flat=True)
        return min(map(chunk_size_for, engines), default=super().chunk_size)

    def due(self) -> QuerySet[Output]:
        return ready(self.campaign).filter(step__operation=Operation.MT)

    def run(self, rows: list[Output]) -> None:
        for step, group in groupby(rows, lambda output: output.step):
            outputs = list(group)
            engine = CachedTranslator.load(step.engine, step.source_language, step.language)
            note_components(self.campaign, engine=engine.memory.signature)
            texts = engine.translate([output.given for output in outputs])
            for output, text in zip(outputs, texts, strict=True):
                output.text, output.stage = text, Stage.DONE
                if fault := find_fault(output.given, text):
                    output.fail(f"Translation: {fault}")
        with transaction.atomic():
            # An exclusion may have changed an input while the engine ran.
            lock_campaign(self.campaign)
            inputs = {o.pk: o.given for o in self.due().filter(pk__in=[row.pk for row in rows])}
            current = [row for row in rows if inputs.get(row.pk) == row.given]
            save_all(current, ["text", "stage", "failure"])


class PassOnFailures(Bookkeeping[Output]):
    name = "pass on failures"

    def due(self) -> QuerySet[Output]:
        return waiting(self.campaign).filter(parent__stage=Stage.FAILED)

    def run(self, rows: list[Output]) -> int:
        for output in rows:
            output.fail("An earlier step failed.")
        save_all(rows, ["stage", "failure"])
        return len(rows)


class PostOutputs(Bookkeeping[ChainStep]):
    name = "post writing HITs"
    HITS_AT_ONCE = 10

    def due(self) -> QuerySet[ChainStep]:
        steps = ready(self.campaign).filter(step__operation__in=BY_PEOPLE).values("step")
        return self.campaign.chain_steps.filter(pk__in=steps)

    def run(self, rows: list[ChainStep]) -> int:
        return sum(self._post_step(step) for step in rows)

    def _post_step(self, step: ChainStep) -> int:
        batch = get_batch(self.campaign, step.operation, **step_needs(step))
        size = Settings.of(self.campaign).texts_per_hit
        outputs = list(
            ready(self.campaign).filter(step=step).order_by("entry_id")[: self.HITS_AT_ONCE * size]
        )
        self._reuse_items(batch, outputs)
        fresh = [output for output in outputs if not output.item_id]
        for start in range(0, len(fresh), size):
            group = fresh[start : start + size]
            earlier = [answer for output in group for answer in output.answers()]
            items = post_hit(
                batch=batch,
                contents=[_content(output) for output in group],
                subjects=[output.entry_id for output in group],
                slots=1,
                barred={answer.assignment.worker_id for answer in earlier},
            )
            for output, item in zip(group, items, strict=True):
                output.item = item
        for output in outputs:
            output.stage = Stage.POSTED
        save_all(outputs, ["item", "stage"])
        return len(outputs)

    def _reuse_items(self, batch: Batch, outputs: list[Output]) -> None:
        """Find earlier items for the same text, so that work on it is not paid for again."""
        by_entry = {output.entry_id: output for output in outputs}
        for item in Item.objects.filter(
            hit__batch=batch, hit__slots__gt=0, subject__in=by_entry, outputs=None
        ):
            output = by_entry[item.subject or 0]
            if item.content == _content(output):
                output.item = item
                (hit := HIT.objects.filter(pk=item.hit_id)).update(has_news=True)
                bar_authors(hits=hit, authors=[a.assignment.worker_id for a in output.answers()])


def _content(output: Output) -> Content:
    has_draft = output.step.operation in (Operation.POST_EDIT, Operation.GROUND)
    return writing.content(source=output.source, draft=output.given if has_draft else "")


class CollectOutputs(Collect):
    name = "collect writing"
    kinds = BY_PEOPLE

    def read(self, hits: list[int]) -> set[int]:
        counted = defaultdict(list)
        given = Answer.objects.counted().filter(item__hit__in=hits).order_by("pk")
        for answer in given.select_related("item", "assignment"):
            counted[answer.item_id].append(answer)
        changed = []
        for output in Output.objects.filter(item__hit__in=hits).select_related("item__hit"):
            assert output.item
            before, answers = (output.stage, output.answer_id), counted[output.item.pk]
            if output.answer_id not in [answer.pk for answer in answers]:
                output.answer = next(iter(answers), None)
                output.text = output.answer.value["text"] if output.answer else ""
                output.stage, output.failure = Stage.DONE if output.answer else Stage.POSTED, ""
                if not output.answer and not output.item.hit.unfilled_slots:
                    output.fail("No worker did it.")
            if (output.stage, output.answer_id) != before:
                changed.append(output)
        save_all(changed, ["answer", "text", "stage", "failure"])
        start_again_after([output.pk for output in changed])
        _bar_from_same_words([output.answer for output in changed if output.answer])
        return {output.entry_id for output in changed}


def _bar_from_same_words(answers: list[Answer]) -> None:
    """Bar writers from HITs that show the same words, from an answer that was left out."""
    items = Item.objects.filter(subject__in=[each.item.subject for each in answers], outputs=None)
    for answer in answers:
        if (text := answer.value["text"]) != answer.item.content["source"]:
            on_subject = (item for item in items if item.subject == answer.item.subject)
            ids = [item.hit_id for item in on_subject if text in item.content.values()]
            bar_authors(hits=HIT.objects.filter(pk__in=ids), authors=[answer.assignment.worker_id])


def start_again_after(ids: list[int]) -> None:
    """Forget whatever was made from these outputs."""
    while ids := list(
        Output.objects.filter(parent__in=ids)
        .exclude(stage=Stage.WAITING)
        .values_list("pk", flat=True)
    ):
        outputs = Output.objects.filter(pk__in=ids)
        hits = list(outputs.values_list("item__hit", flat=True))
        outputs.update(stage=Stage.WAITING, text="", failure="", item=None, answer=None)
        still_wanted = Exists(Output.objects.filter(item__hit=OuterRef("pk")))
        withdraw_hits(hits=HIT.objects.filter(~still_wanted, pk__in=hits))
