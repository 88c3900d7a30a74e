"""What a worker is shown beside a sentence, in order to understand it."""

from collections.abc import Sequence

from django.db.models import Case, OuterRef, Q, QuerySet, Subquery, TextField, Value, When
from django.db.models.functions import Coalesce

from errpara.corpus.models import Sentence
from errpara.formats.corpora import CATALOGUES, KEYED
from hits.kinds import Context

MAX_NEIGHBOUR_CHARACTERS = 300


def running_text(sentences: QuerySet[Sentence]) -> QuerySet[Sentence]:
    """Keep the sentences whose neighbours help to understand them.

    The messages of a catalogue are unrelated to their neighbours. So are those of a table that
    has no documents and whose ids are names, such as `menu.save`.
    """
    is_in_order = ~Q(document="") | Q(key__regex=r"[0-9]$")
    return sentences.exclude(corpus__file_format__in=CATALOGUES + KEYED).filter(is_in_order)


def contexts(sentences: Sequence[Sentence]) -> list[Context]:
    """Each stored sentence's note, or else the sentences beside it in its document."""
    in_running_text = running_text(Sentence.objects.all()).annotate(
        before=_neighbour("lt", sign="-"), after=_neighbour("gt", sign="")
    )
    wanted = in_running_text.filter(pk__in=[each.pk for each in sentences if not each.context])
    around = {
        pk: Context(before=_ending(before or ""), after=_opening(after or ""))
        for pk, before, after in wanted.values_list("pk", "before", "after")
    }
    return [around.get(each.pk, Context(note=each.context)) for each in sentences]


def _neighbour(side: str, sign: str) -> Coalesce:
    """The text of the next sentence on that side, unless another document has begun."""
    rows = Sentence.objects.filter(corpus=OuterRef("corpus")).order_by(f"{sign}place", f"{sign}pk")
    beside = rows.filter(place=OuterRef("place"), **{f"pk__{side}": OuterRef("pk")})
    beyond = rows.filter(**{f"place__{side}": OuterRef("place")})
    text = Case(When(document=OuterRef("document"), then="text"), default=Value("", TextField()))
    return Coalesce(*(Subquery(each.values(shown=text)[:1]) for each in (beside, beyond)))


def _opening(text: str) -> str:
    return text[:MAX_NEIGHBOUR_CHARACTERS] + "…" * (len(text) > MAX_NEIGHBOUR_CHARACTERS)


def _ending(text: str) -> str:
    return "…" * (len(text) > MAX_NEIGHBOUR_CHARACTERS) + text[-MAX_NEIGHBOUR_CHARACTERS:]
