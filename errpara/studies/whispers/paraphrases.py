"""Each method's last output becomes a paraphrase, which all methods that made it share."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from errpara.campaigns.models import Entry
from errpara.campaigns.steps import Bookkeeping, note_components
from errpara.core.bulk import save_all
from errpara.studies.models import Paraphrase
from errpara.studies.whispers.models import Method, Output
from evaluation.metrics import Metric
from evaluation.metrics.diversity import token_edits
from evaluation.metrics.overlap import Bleu
from evaluation.text.changes import error_flags


def finished_chains(entry: Entry, methods: list[Method]) -> Iterator[tuple[Method, Output]]:
    """Each method that has a text for `entry`, with its last output. Reads the lineages at once."""
    outputs = {o.pk: o for o in entry.outputs.select_related("step", "answer__assignment")}
    for output in outputs.values():
        output.parent = outputs.get(output.parent_id or 0)
    by_step = {output.step_id: output for output in outputs.values()}
    for method in methods:
        if (last := by_step.get(method.last_step_id)) and last.stage == Output.Stage.DONE:
            yield method, last


def measure(source: str, text: str, language: str, bleu: Metric) -> dict[str, Any]:
    return {
        "edits": token_edits(source, text, language),
        "bleu": bleu.statistics(text, [source]),
        "flags": error_flags(source, text, language),
    }


class CreditOutputs(Bookkeeping[Entry]):
    name = "credit paraphrases"
    chunk_size = 25

    def due(self) -> QuerySet[Entry]:
        """Find the sentences to credit. One that must wait again gets the texts that stand."""
        unfinished = Output.objects.filter(entry=OuterRef("pk")).exclude(stage__in=Output.ENDED)
        was_credited = Exists(Paraphrase.objects.filter(entry=OuterRef("pk")))
        entries = self.campaign.entries.annotate(is_waiting=Exists(unfinished))
        is_due = Q(is_waiting=False) | Q(was_credited, is_held=False)
        due = entries.filter(is_due, stage=Entry.Stage.CROWD)
        return due.select_related("sentence").order_by("pk")

    def run(self, rows: list[Entry]) -> int:
        language, methods = self.campaign.source_language, list(self.campaign.method_rows.all())
        bleu = Bleu(language)
        note_components(self.campaign, bleu=bleu.signature)
        credits: dict[Paraphrase, list[tuple[Method, Output]]] = {}
        for entry in rows:
            makers, source = defaultdict(list), entry.sentence.text
            for method, output in finished_chains(entry, methods):
                makers[output.text].append((method, output))
            stored = {paraphrase.text: paraphrase for paraphrase in entry.paraphrases.all()}
            stored |= {
                each.text: each
                for each in Paraphrase.objects.bulk_create(
                    Paraphrase(
                        entry=entry,
                        start=0,
                        end=len(source),
                        text=text,
                        measures=measure(source, text, language, bleu),
                    )
                    for text in makers
                    if text not in stored
                )
            }
            credits |= {stored[text]: made for text, made in makers.items()}
            entry.is_held, entry.is_offered = entry.is_waiting, False  # type: ignore[attr-defined]
            entry.stage = Entry.Stage.CROWD if entry.is_held else Entry.Stage.DONE
        self._store(rows, credits)
        save_all(rows, ["stage", "is_held", "is_offered"])
        return len(rows)

    def _store(
        self, entries: list[Entry], credits: dict[Paraphrase, list[tuple[Method, Output]]]
    ) -> None:
        # One that no method makes any more is kept, with its ratings, in case it comes back.
        paraphrases = Paraphrase.objects.filter(entry__in=entries)
        paraphrases.update(status=Paraphrase.Status.WITHDRAWN)
        paraphrases.filter(pk__in=[each.pk for each in credits]).update(
            status=Paraphrase.Status.UNVERIFIED
        )
        by_method, by_answer = Method.paraphrases.through, Paraphrase.answers.through
        for table in (by_method, by_answer):
            table.objects.filter(paraphrase__entry__in=entries).delete()
        by_method.objects.bulk_create(
            by_method(paraphrase=each, method=method)
            for each, made in credits.items()
            for method, _ in made
        )
        by_answer.objects.bulk_create(
            by_answer(paraphrase=each, answer=answer)
            for each, made in credits.items()
            for answer in {answer for _, output in made for answer in output.answers()}
        )
