"""Sentences go to one person each, and whole rewrites come back."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from django.db.models import Exists, OuterRef, Q, QuerySet

from errpara.campaigns.batches import get_batch
from errpara.campaigns.collect import Collect
from errpara.campaigns.models import Entry
from errpara.campaigns.steps import Bookkeeping
from errpara.core.bulk import save_all
from errpara.corpus.contexts import contexts
from errpara.nlp.paraphrasers import MEMORY
from errpara.studies.error_driven.buying import worth
from errpara.studies.error_driven.open_work import open_requests, people_available
from errpara.studies.error_driven.settings import Settings
from errpara.studies.error_driven.standings import Standing, standings
from errpara.studies.error_driven.steps.paraphrases import credit, follow_authors, unposted_spans
from errpara.studies.error_driven.verdicts import unlearning
from errpara.studies.models import EditRequest, ErrorSpan, Paraphrase
from evaluation.spans.variants import cut, moved, rewrite
from evaluation.statistics.passages import split
from evaluation.text.ranges import overlap
from evaluation.text.tokens import folded_words
from hits.kinds import Content, edit
from hits.models import Answer
from hits.offers import post_hit

Status = Paraphrase.Status


class TakeHints(Bookkeeping[ErrorSpan]):
    """Keeps spans as hints, with no HIT of their own. A researcher's also asks for an edit."""

    name = "take spans as hints"
    chunk_size = 1000

    def due(self) -> QuerySet[ErrorSpan]:
        spans = unposted_spans(self.campaign)
        return spans if Settings.of(self.campaign).edit_percent else spans.none()

    def run(self, rows: list[ErrorSpan]) -> int:
        campaign = self.campaign
        ErrorSpan.objects.filter(pk__in=[span.pk for span in rows]).update(is_answered=True)
        entries = campaign.entries.filter(pk__in={span.entry_id for span in rows})
        entries.filter(is_held=True).update(is_held=False)
        chosen = entries.filter(pk__in={span.entry_id for span in rows if span.is_edited})
        unasked = chosen.exclude(Exists(open_requests(campaign).filter(entry=OuterRef("pk"))))
        EditRequest.objects.bulk_create(EditRequest(entry=entry, round=0) for entry in unasked)
        return len(rows)


class PostEdits(Bookkeeping[EditRequest]):
    """Posts each sentence as most languages would deliver it, with the spans that are left."""

    name = "post editing HITs"

    def due(self) -> QuerySet[EditRequest]:
        elsewhere = Entry.objects.filter(source=OuterRef("entry"), stage=Entry.Stage.DONE)
        is_done = Q(entry__stage=Entry.Stage.DONE) | Exists(elsewhere)
        requests = EditRequest.objects.of(self.campaign).with_sentences()
        return requests.filter(is_done, item=None).order_by("entry")

    def run(self, rows: list[EditRequest]) -> int:
        settings, batch = Settings.of(self.campaign), get_batch(self.campaign, edit.KIND.name)
        earlier = Answer.objects.filter(item__edit_request__entry__in=[r.entry_id for r in rows])
        writers = defaultdict(set)
        for entry, worker in earlier.values_list("item__edit_request__entry", "assignment__worker"):
            writers[entry].add(worker)
        by_barred, people = defaultdict(list), people_available(self.campaign)
        for row, content in zip(rows, self._contents(rows), strict=True):
            # A researcher may ask about a sentence that the whole team has seen.
            seen_by = writers[row.entry_id] if len(writers[row.entry_id]) < people else ()
            # A document that is more work than a full HIT gets one to itself.
            is_long = edit.KIND.seconds(content) > (batch.seconds or math.inf)
            by_barred[frozenset(seen_by), row.pk if is_long else None].append((row, content))
        for (barred, _), alike in by_barred.items():
            for share in split(alike, math.ceil(len(alike) / settings.spans_per_hit)):
                requests, contents = zip(*share, strict=True)
                items = post_hit(
                    batch=batch,
                    contents=contents,
                    subjects=[request.entry_id for request in requests],
                    slots=settings.rule.first_writers,
                    barred=barred,
                )
                for request, item in zip(requests, items, strict=True):
                    request.item = item
        save_all(rows, ["item"])
        return len(rows)

    def _contents(self, rows: list[EditRequest]) -> Iterator[Content]:
        found, terms = defaultdict(list), Settings.of(self.campaign).protected_terms()
        for language in self.campaign.languages():
            for each in standings(language, among=[row.entry_id for row in rows]):
                found[each.owner].append(each)
        for row, context in zip(rows, contexts([row.entry.sentence for row in rows]), strict=True):
            text = row.entry.sentence.text
            _, _, changes, hints = _shown(row, found[row.entry_id])
            yield edit.content(
                original=text,
                draft=rewrite(text, changes),
                spans=[moved(span, changes) for span in hints],
                context=context,
                terms=[each.text for each in terms.find(text)],
            )


def _shown(request: EditRequest, found: list[Standing]) -> Standing:
    """Pick the commonest draft, with the hints of the language that needs the most mended.

    A researcher who asks for an edit has put their spans in the first language.
    """
    blank = Standing(request.entry_id, request.entry.sentence.text, (), [])
    counts = Counter(each.changes for each in found)

    def rank(each: Standing) -> tuple[int, bool, float]:
        return counts[each.changes], bool(each.changes), worth(each.text, each.hints)

    return max(found if request.round else found[:1], key=rank, default=blank)


class CollectEdits(Collect):
    name = "collect edits"
    kinds = [edit.KIND.name]

    def read(self, hits: list[int]) -> set[int]:
        campaign = self.campaign
        ids = set(EditRequest.objects.filter(item__hit__in=hits).values_list("entry", flat=True))
        wholes = Paraphrase.objects.filter(entry__in=ids, span=None)
        before = set(wholes.values_list("entry", "pk", "status"))
        answers = Answer.objects.counted().filter(item__edit_request__entry__in=ids)
        answers = answers.select_related("item__edit_request__entry__sentence", "assignment")
        written = {
            answer: edit.rewritten(answer.item.content, answer.value)
            for answer in answers.prefetch_related("paraphrases").order_by("pk")
        }
        given = [
            (answer, Paraphrase.of_whole(answer.item.edit_request.entry, text))
            for answer, text in written.items()
            if text not in (answer.item.content["draft"], answer.item.content["original"])
            and not answer.paraphrases.all()
        ]
        rewrites = Paraphrase.objects.filter(entry__in=ids).rewrites()
        _store_changes(credit(campaign, given, known=rewrites))
        with unlearning(campaign, rewrites):
            follow_authors(campaign, rewrites)
        _check_drafts(wholes.filter(engine=MEMORY), written)

        undone = before - set(wholes.values_list("entry", "pk", "status"))
        return {each[0] for each in undone} | {new.entry_id for _, new in given}


def _store_changes(rewrites: Sequence[Paraphrase]) -> None:
    """Store each change as a paraphrase of the span that it touches, or else of a new span."""
    spans, changes = defaultdict(list), []
    for span in ErrorSpan.objects.filter(entry__in={each.entry_id for each in rewrites}):
        spans[span.entry_id].append(span)
    for whole in rewrites:
        for start, end, text in cut(whole.own_words, whole.text):
            place = {"entry_id": whole.entry_id, "start": start, "end": end}
            change = Paraphrase(part_of=whole, text=text, status=Status.PART, **place)
            change.span = next((s for s in spans[whole.entry_id] if overlap(s, change)), None)
            if not change.span:
                change.span = ErrorSpan(score=0, is_answered=True, is_suggested=True, **place)
                spans[whole.entry_id].append(change.span)
            changes.append(change)
    ErrorSpan.objects.bulk_create(span for own in spans.values() for span in own if not span.pk)
    Paraphrase.objects.bulk_create(changes)


def _check_drafts(drafts: QuerySet[Paraphrase], written: dict[Answer, str]) -> None:
    """Refuse each draft whose writer put back the sentence, or words that the draft replaced."""
    refused = {
        answer.item.edit_request.entry_id
        for answer, text in written.items()
        if _undoes(answer.item.content["original"], answer.item.content["draft"], text)
    }
    drafts.filter(entry__in=refused).update(status=Status.REJECTED)
    drafts.exclude(entry__in=refused).update(status=Status.ACCEPTED)


def _undoes(original: str, draft: str, text: str) -> bool:
    kept = cut(original, text)
    return (draft != original and not kept) or any(
        folded_words(original[change.start : change.end]) != folded_words(change.text)
        and not any(overlap(change, each) for each in kept)
        for change in cut(original, draft)
    )
