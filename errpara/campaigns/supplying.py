"""A researcher's own system as the engine: texts go out as a file, and translations come back."""

from django.db import transaction

from errpara.campaigns.lifecycle import lock_campaign, rebuild_variants, reopen
from errpara.campaigns.models import Campaign, Entry, ErrorSpan, Variant
from errpara.campaigns.translating import Memory
from errpara.errors import UserError
from errpara.files.lines import read_parallel
from errpara.files.text import TextFile


def supplied_memory(campaign: Campaign) -> Memory:
    signature = f"supplied by file to campaign {campaign.pk}"
    return Memory(signature, campaign.source_language, campaign.target_language)


def pending_texts(campaign: Campaign) -> list[str]:
    """The texts whose translations the campaign is waiting to be given."""
    entries = campaign.entries.filter(stage=Entry.Stage.AWAIT_FILE).order_by("pk")
    variants = Variant.objects.of(campaign).filter(stage=Variant.Stage.AWAIT_FILE).order_by("pk")
    texts = [
        *entries.values_list("sentence__text", flat=True),
        *variants.values_list("text", flat=True),
    ]
    return list(dict.fromkeys(texts))


@transaction.atomic
def supply_translations(*, campaign: Campaign, texts: TextFile, translations: TextFile) -> int:
    """Take line-aligned translations, and return how many were awaited or correct earlier ones."""
    if not campaign.translates_by_file:
        raise UserError(f"{campaign} translates by itself. Only the engine 'file' takes files.")
    lock_campaign(campaign)
    given = {text: output for text, output in read_parallel([texts, translations]) if output}
    memory = supplied_memory(campaign)
    earlier = memory.recall(given)
    corrected = [text for text, output in earlier.items() if output != given[text]]
    taken = {text: given[text] for text in (*pending_texts(campaign), *corrected) if text in given}
    if not taken and not earlier:
        raise UserError(
            f"No line of {texts.name} is a text that {campaign} waits for. "
            "Give the pending texts first, and their translations second."
        )
    memory.forget(corrected)
    memory.store(taken)
    _redo(campaign, corrected)
    campaign.entries.filter(stage=Entry.Stage.AWAIT_FILE).update(stage=Entry.Stage.TRANSLATE)
    waiting = Variant.objects.of(campaign).filter(stage=Variant.Stage.AWAIT_FILE)
    waiting.update(stage=Variant.Stage.TRANSLATE)
    return len(taken)


def _redo(campaign: Campaign, texts: list[str]) -> None:
    """Score these texts afresh, and look for spans again unless workers already have some."""
    scored = Variant.objects.of(campaign).filter(text__in=texts).values_list("entry", flat=True)
    sentences = campaign.entries.filter(sentence__text__in=texts, is_supplied=False)
    unpaid = sentences.exclude(spans__item__isnull=False).exclude(paraphrases__votes_asked__gt=0)
    unposted = list(unpaid.values_list("pk", flat=True))
    rebuild_variants(campaign, campaign.entries.filter(pk__in=list(scored)))
    Variant.objects.filter(entry__in=unposted).delete()
    ErrorSpan.objects.filter(entry__in=unposted).delete()
    fresh = campaign.entries.filter(pk__in=unposted)
    if fresh.update(stage=Entry.Stage.TRANSLATE, failure="", alignment=[], marking_item=None):
        reopen(campaign)
