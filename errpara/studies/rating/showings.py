"""Posts texts to raters in HITs, and turns the answers into ratings."""

from collections.abc import Collection, Iterator, Sequence

from django.db.models import QuerySet

from errpara.campaigns.collect import Collect
from errpara.studies.models import Rating, Scale, Showing
from hits.kinds import Content, assess
from hits.models import Answer, Batch, Item
from hits.offers import post_hit

RATING_KINDS = [*Scale.values, *(kind.name for kind in assess.KINDS)]


def post_showings(
    batch: Batch,
    shown: Sequence[tuple[Content, int, Showing]],
    *,
    raters: int,
    authors: Collection[int] = (),
) -> list[Item]:
    """Offer one HIT to all but the `authors`. Each item has its content, entry's id and showing."""
    contents, entries, showings = zip(*shown, strict=True)
    items = post_hit(batch=batch, contents=contents, subjects=entries, slots=raters, barred=authors)
    for showing, item in zip(showings, items, strict=True):
        showing.item = item
    Showing.objects.bulk_create(showings)
    return items


class CollectRatings(Collect):
    name = "collect ratings"
    kinds = RATING_KINDS
    chunk_size = 5

    def read(self, hits: list[int]) -> set[int]:
        counted = Answer.objects.counted().filter(item__hit__in=hits)
        stored = Rating.objects.filter(answer__item__hit__in=hits)
        had = set(stored.values_list("answer", flat=True))
        wanted = set(counted.values_list("pk", flat=True))
        Rating.objects.filter(answer__in=had - wanted).delete()
        unread = Answer.objects.filter(pk__in=wanted - had)
        Rating.objects.bulk_create(ratings_in(unread), ignore_conflicts=True)
        return set()


def ratings_in(answers: QuerySet[Answer]) -> Iterator[Rating]:
    """Make an unsaved rating of each answer."""
    whole = answers.select_related("assignment", "item__showing__rated_text")
    return map(_rating, whole.order_by("pk"))


def _rating(answer: Answer) -> Rating:
    showing, turn, content = answer.item.showing, answer.assignment, answer.item.content
    text, score = showing.rated_text, answer.value.get("score")
    # On the page, a positive fluency prefers text B. Stored, it prefers the paraphrase.
    is_turned = showing.is_swapped and text.scale == Scale.FLUENCY
    return Rating(
        worker_id=turn.worker_id,
        entry_id=text.entry_id,
        rated_text=text,
        answer=answer,
        role=Rating.Role.CONTROL if showing.is_control else Rating.Role.RATING,
        scale=text.scale,
        systems=showing.systems,
        score=-score if is_turned else score,
        marks=assess.marks_in(answer.value) if "marks" in answer.value else None,
        text=content.get("text", ""),
        is_prefilled=bool(content.get("suggested")),
        started=turn.accepted_at.timestamp(),
        ended=(turn.submitted_at or turn.accepted_at).timestamp(),
    )
