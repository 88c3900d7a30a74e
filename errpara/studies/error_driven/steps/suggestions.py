"""Paraphrases by machine. They are verified as people's are, unless the machines go first."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from django.db import transaction
from django.db.models import QuerySet

from errpara.campaigns.computation import Isolating
from errpara.campaigns.models import Entry
from errpara.campaigns.states import lock_campaign
from errpara.campaigns.steps import note_components
from errpara.core.watchdog import watchdog
from errpara.improving.choice import Case, Edit, choose
from errpara.nlp.paraphrasers import MEMORY
from errpara.studies.error_driven.components import load_paraphraser
from errpara.studies.error_driven.settings import Settings
from errpara.studies.models import ErrorSpan, Paraphrase
from errpara.studies.variants.forward import translate_forward
from errpara.studies.variants.paraphrase_memory import recall_paraphrases
from evaluation.spans.variants import Change
from evaluation.text.protected import broken_piece
from evaluation.text.ranges import Range

logger = logging.getLogger(__name__)


class Suggest(Isolating[ErrorSpan]):
    name = "paraphrase by machine"
    chunk_size = 100

    def due(self) -> QuerySet[ErrorSpan]:
        spans = ErrorSpan.objects.of(self.campaign).filter(is_suggested=False).with_sentences()
        return spans if Settings.of(self.campaign).paraphrasers else spans.none()

    def run(self, rows: list[ErrorSpan]) -> None:
        made = list(self._suggestions(rows))
        if Settings.of(self.campaign).machine_first:
            remembered = [each for each in made if each.engine == MEMORY]
            taken = {each.span_id for each in remembered}
            made = [*remembered, *self._gains([each for each in made if each.span_id not in taken])]
        self._store(rows, made)

    def _gains(self, made: list[Paraphrase]) -> Iterator[Paraphrase]:
        """Accept and yield the paraphrase that the judge picks for each span, if any."""
        by_span = defaultdict(list)
        for paraphrase in made:
            by_span[paraphrase.span].append(paraphrase)
        cases = [
            Case(
                span.entry.sentence.text, [Edit((Change(p.start, p.end, p.text, ""),)) for p in own]
            )
            for span, own in by_span.items()
            if span
        ]
        judge = Settings.of(self.campaign).make_judge()
        with watchdog.patient():  # it may have a model to fetch
            judge.load()
        choices = choose(cases, judge=judge, translate=partial(translate_forward, self.campaign))
        for own, choice in zip(by_span.values(), choices, strict=True):
            for change in choice.changes:
                best = next(each for each in own if each.text == change[2])
                best.status = Paraphrase.Status.ACCEPTED
                yield best

    def _give_up(self, row: ErrorSpan, cause: str, error: Exception | None = None) -> None:
        """Let the span go on without the machines."""
        logger.error("No machine could paraphrase span %s: %s", row.pk, cause, exc_info=error)
        self._store([row], [])

    def _store(self, rows: list[ErrorSpan], made: list[Paraphrase]) -> None:
        with transaction.atomic():
            lock_campaign(self.campaign)
            # The researcher may have moved or dropped a span meanwhile.
            stored = ErrorSpan.objects.filter(pk__in=[span.pk for span in rows])
            places = set(stored.values_list("pk", "start", "end"))
            same = {span.pk for span in rows if (span.pk, span.start, span.end) in places}
            made = [each for each in made if each.span_id in same]
            Paraphrase.objects.bulk_create(made, ignore_conflicts=True)
            stored.filter(pk__in=same).update(is_suggested=True)
            settled = {p.span_id for p in made if p.engine == MEMORY or p.is_judges_pick}
            unposted = same & settled if Settings.of(self.campaign).paraphrase_workers else same
            stored.filter(pk__in=unposted).update(is_answered=True)
            Entry.objects.filter(spans__in=unposted, is_held=True).update(is_held=False)

    def _suggestions(self, spans: list[ErrorSpan]) -> Iterator[Paraphrase]:
        """Yield each machine's paraphrases, the memory's first, so that it gets the credit."""
        settings = Settings.of(self.campaign)
        terms = settings.terms()
        for name in sorted(settings.paraphraser_names, key=lambda name: name != MEMORY):
            for span, texts in zip(spans, self._ask(name, spans), strict=True):
                sentence = span.entry.sentence.text
                for text in texts:
                    if not broken_piece(sentence, span.before + text + span.after, terms):
                        yield span.reworded(text, engine=name, status=settings.first_status)

    def _ask(self, name: str, spans: list[ErrorSpan]) -> list[list[str]]:
        if name == MEMORY:
            known = recall_paraphrases(self.campaign, {span.own_words for span in spans})
            return [known[span.own_words] for span in spans]
        paraphraser = load_paraphraser(self.campaign, name)
        note_components(self.campaign, paraphraser=paraphraser.signature)
        return paraphraser.paraphrase(
            [(span.entry.sentence.text, Range(span.start, span.end)) for span in spans]
        )
