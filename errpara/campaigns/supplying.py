"""A researcher's own system as the engine: texts go out as a file, and translations come back."""

from django.db import transaction

from errpara.campaigns.lifecycle import lock_campaign
from errpara.campaigns.models import Campaign, Entry, Variant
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
    """Take line-aligned translations, and return how many of them were being waited for."""
    if not campaign.translates_by_file:
        raise UserError(f"{campaign} translates by itself. Only the engine 'file' takes files.")
    lock_campaign(campaign)
    given = {text: output for text, output in read_parallel([texts, translations]) if output}
    awaited = {text: given[text] for text in pending_texts(campaign) if text in given}
    memory = supplied_memory(campaign)
    if not awaited and not memory.recall(given):
        raise UserError(
            f"No line of {texts.name} is a text that {campaign} waits for. "
            "Give the pending texts first, and their translations second."
        )
    memory.store(awaited)
    campaign.entries.filter(stage=Entry.Stage.AWAIT_FILE).update(stage=Entry.Stage.TRANSLATE)
    waiting = Variant.objects.of(campaign).filter(stage=Variant.Stage.AWAIT_FILE)
    waiting.update(stage=Variant.Stage.TRANSLATE)
    return len(awaited)
