"""A researcher's own system as a translator: texts go out as a file, and translations come back."""

from django.db import transaction
from django.db.models import QuerySet

from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.registry import study_of
from errpara.campaigns.states import lock_campaign, reopen
from errpara.core.bulk import in_parts
from errpara.formats.corpora.aligned_files import as_lines
from errpara.formats.lines import read_parallel
from errpara.formats.text import TextFile
from errpara.studies.error_driven.models import MarkRequest
from errpara.studies.models import ErrorSpan, Variant
from errpara.studies.models.variants import TranslationStage
from errpara.studies.variants.forward import lines_to_supply, supplied_memory
from evaluation.errors import UserError

CORRECTED_AT_ONCE = 500  # each may have a dozen variants to delete
SEPARATOR = r"[\r\n\t]"


def pending_texts(campaign: Campaign) -> list[str]:
    """List the lines whose translations the campaign is waiting to be given."""
    entries, variants = _waiting(campaign)
    texts = [
        *entries.order_by("pk").values_list("sentence__text", flat=True),
        *variants.order_by("pk").values_list("text", flat=True),
    ]
    lines = dict.fromkeys(line for text in texts for line in lines_to_supply(text))
    # A rewrite of a long text shares most of its parts with the original.
    known = supplied_memory(campaign).recall(lines.keys() - texts)
    return [line for line in lines if line not in known]


def awaits_translations(campaign: Campaign) -> bool:
    return any(rows.exists() for rows in _waiting(campaign))


def takes_files(campaign: Campaign) -> bool:
    return campaign.translates_by_file or campaign.entries.exclude(own_system="").exists()


@transaction.atomic
def keep_supplied(*, campaign: Campaign) -> None:
    """Stop waiting for the system that the corpus came from. Its sentences get no more work."""
    if not lock_campaign(campaign).translates_by_file and awaits_translations(campaign):
        campaign.entries.exclude(own_system="").update(own_system=Entry.OwnSystem.DECLINED)
        _waiting(campaign)[1].update(stage=Variant.Stage.TRANSLATE)


def supply_translations(*, campaign: Campaign, texts: TextFile, translations: TextFile) -> int:
    """Take line-aligned translations, and return how many were awaited or correct earlier ones.

    They are stored in parts. If that is cut short, supplying them again stores the rest.
    """
    if not takes_files(campaign):
        raise UserError(f"{campaign} translates by itself. Only the engine 'file' takes files.")
    campaign.refuse_if_archive()
    rows = read_parallel([texts, as_lines(translations)])
    given = {text: output for text, output in rows if output}
    memory = supplied_memory(campaign)
    earlier = memory.recall(given)
    corrected = [text for text, output in earlier.items() if output != given[text]]
    taken = {text: given[text] for text in (*pending_texts(campaign), *corrected) if text in given}
    if not taken and not earlier:
        raise UserError(
            f"No line of {texts.name} is a text that {campaign} waits for. "
            "Give the pending texts first, and their translations second."
        )
    for some in in_parts(corrected, CORRECTED_AT_ONCE):
        with transaction.atomic():
            lock_campaign(campaign)
            memory.forget(some)
            memory.store({text: given[text] for text in some})
            _redo(campaign, [*some, *_texts_with_parts(campaign, set(some))])
    for some in in_parts(text for text in taken if text not in earlier):
        memory.store({text: given[text] for text in some})
    with transaction.atomic():
        entries, variants = _waiting(lock_campaign(campaign))
        entries.update(stage=TranslationStage.TRANSLATE)
        variants.update(stage=Variant.Stage.TRANSLATE)
    return len(taken)


def _waiting(campaign: Campaign) -> tuple[QuerySet[Entry], QuerySet[Variant]]:
    return (
        campaign.entries.filter(stage=TranslationStage.AWAIT_FILE),
        Variant.objects.of(campaign).filter(stage=Variant.Stage.AWAIT_FILE),
    )


def _texts_with_parts(campaign: Campaign, lines: set[str]) -> list[str]:
    variants = Variant.objects.of(campaign).filter(text__regex=SEPARATOR).values_list("text")
    entries = campaign.entries.filter(sentence__text__regex=SEPARATOR).values_list("sentence__text")
    texts = {text for (text,) in (*variants, *entries)}
    return [text for text in texts if not lines.isdisjoint(lines_to_supply(text))]


def _redo(campaign: Campaign, texts: list[str]) -> None:
    """Score these texts afresh, and look for spans again unless workers already have some."""
    scored = Variant.objects.of(campaign).filter(text__in=texts).values_list("entry", flat=True)
    sentences = campaign.entries.filter(sentence__text__in=texts, is_supplied=False)
    unpaid = sentences.exclude(spans__item__isnull=False).exclude(paraphrases__votes_asked__gt=0)
    unpaid = unpaid.filter(edit_requests=None)
    unposted = list(unpaid.values_list("pk", flat=True))
    study_of(campaign).redo(campaign.entries.filter(pk__in=list(scored)))
    Variant.objects.filter(entry__in=unposted).delete()
    ErrorSpan.objects.filter(entry__in=unposted).delete()
    MarkRequest.objects.filter(entry__in=unposted).delete()
    fresh = campaign.entries.filter(pk__in=unposted)
    if fresh.update(stage=TranslationStage.TRANSLATE, failure="", alignment=[], is_held=False):
        reopen(campaign)
