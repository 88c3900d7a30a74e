"""Recalls what people verified in other campaigns, so that a phrase is paid for once."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator

from django.db.models import F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce, Substr

from errpara.campaigns.models import Campaign, Entry
from errpara.corpus.models import Sentence
from errpara.studies.models import Paraphrase
from errpara.studies.models.paraphrases import ParaphraseRows
from errpara.studies.variants.delivery import delivered
from evaluation.spans.variants import carry
from evaluation.text.matching import LIGHT_EDIT, likeness
from evaluation.text.tokens import primary_language
from hits.models import Membership

MOST_RECALLED = 3
# A small team's rewrite may be accepted on one doubtful vote. Its mistake must not spread.
SURE = 0.9


def recall_paraphrases(campaign: Campaign, phrases: Collection[str]) -> dict[str, list[str]]:
    """Find the best-liked paraphrases of each phrase, whatever the case of its first letter."""
    words = Substr("entry__sentence__text", F("start") + 1, F("end") - F("start"))
    found = (
        Paraphrase.objects.filter(_is_verified() | _is_verified("part_of__"))
        .filter(entry__campaign__in=_sources(campaign))
        .annotate(words=words, liked=Coalesce("part_of__yes_votes", "yes_votes"))
        .filter(words__in={*phrases, *map(_swap_first, phrases)})
        .order_by("-liked", "pk")
    )
    known: dict[str, dict[str, None]] = defaultdict(dict)
    for phrase, text in found.values_list("words", "text"):
        known[phrase][text] = None
        # A paraphrase that is cased unlike its phrase, such as a name, keeps its case.
        follows_case = text[:1].isupper() == phrase[:1].isupper()
        known[_swap_first(phrase)][_swap_first(text) if follows_case else text] = None
    return {phrase: list(known[phrase])[:MOST_RECALLED] for phrase in phrases}


def recall_rewrites(campaign: Campaign) -> Iterator[tuple[str, str]]:
    entries = with_rewrites(Entry.objects.filter(campaign__in=_sources(campaign)))
    for entry in entries.order_by("pk").iterator(1000):
        yield entry.sentence.text, entry.rewrite  # type: ignore[attr-defined]


def carried_rewrites(campaign: Campaign, sentences: Iterable[Sentence]) -> dict[str, str]:
    """Give each lightly edited text the rewrite that most languages delivered for what it was."""
    earlier = {each.text: each.earlier_text for each in sentences if each.earlier_text}
    entries = Entry.objects.filter(
        campaign__project=campaign.project_id, sentence__text__in=list(earlier.values())
    )
    rows = Counter(entries.order_by("pk").values_list("sentence__text", delivered("variant__text")))
    rewrites = {old: new for (old, new), _ in rows.most_common()[::-1] if new not in (old, None)}
    carried = {
        text: carry(old, rewrites[old], text)
        for text, old in earlier.items()
        if old in rewrites and (text == rewrites[old] or likeness(old, text) >= LIGHT_EDIT)
    }
    return {text: new for text, new in carried.items() if new}


def with_rewrites(entries: QuerySet[Entry]) -> QuerySet[Entry]:
    """The entries with a verified paraphrase, each with the `rewrite` that a language delivers."""
    languages = Entry.objects.filter(Q(pk=OuterRef("pk")) | Q(source=OuterRef("pk")))
    changed = languages.alias(number=delivered("variant__number")).filter(number__gt=0)
    rewrite = Subquery(changed.order_by("campaign").values_list(delivered("variant__text"))[:1])
    return (
        entries.filter(stage=Entry.Stage.DONE, pk__in=verified().values("entry"))
        .select_related("sentence")
        .defer("alignment", "outcome")
        .annotate(rewrite=Coalesce(rewrite, "sentence__text"))
    )


def verified() -> ParaphraseRows:
    """The paraphrases that most of their verifiers accepted."""
    return Paraphrase.objects.filter(_is_verified())


def _is_verified(path: str = "") -> Q:
    most = 2 * F(f"{path}yes_votes")
    is_liked = Q(**{f"{path}status": Paraphrase.Status.ACCEPTED, f"{path}votes__lt": most})
    return is_liked & ~Q(**{f"{path}span": None, f"{path}probability__lt": SURE})


def _sources(campaign: Campaign) -> list[int]:
    """Campaigns whose paraphrases every member here may already see.

    Anyone can be named a member, so each needs their role there too. A simulated crowd verifies
    nothing.
    """
    members = list(campaign.project.memberships.select_related("user"))
    lenders = Q() if members or not campaign.project.is_private else Q(pk=None)
    if not members:
        lenders &= Q(project__is_private=False)
    for each in members:
        held = Membership.objects.filter(
            user=each.user, role__in=[each.role, Membership.Role.OWNER]
        )
        theirs = Q(project__in=held.values("project"))
        if each.user.has_perm("campaigns.view_campaign"):
            theirs |= Q(project__is_private=False)
        lenders &= theirs
    others = Campaign.objects.filter(lenders).exclude(pk=campaign.pk)
    others = others.exclude(project__workers__is_simulated=True)
    language = primary_language(campaign.source_language)
    return [
        pk
        for pk, tag in others.values_list("pk", "corpus__source_language")
        if primary_language(tag) == language
    ]


def _swap_first(text: str) -> str:
    return text[:1].swapcase() + text[1:]
