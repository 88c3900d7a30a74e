from collections.abc import Sequence

from errpara.campaigns.choosing import record
from errpara.campaigns.models import Campaign, Entry, Variant
from errpara.campaigns.supplying import supplied_memory
from errpara.campaigns.translating import CachedTranslator
from errpara.engines.faults import find_fault


def translate_forward(campaign: Campaign, texts: Sequence[str]) -> dict[str, str]:
    """Translations by text. Those that the researcher has yet to supply are missing."""
    if not texts:
        return {}
    if campaign.translates_by_file:
        record(campaign, engine="supplied by file")
        return supplied_memory(campaign).recall(texts)
    engine = CachedTranslator.load(
        campaign.engine, campaign.source_language, campaign.target_language
    )
    record(campaign, engine=engine.memory.signature)
    return dict(zip(texts, engine.translate(texts), strict=True))


def take_translation(row: Entry | Variant, text: str, translation: str | None, then: str) -> None:
    """Give `row` its translation, and move it to stage `then` if that is usable."""
    if translation is None:
        row.stage = row.Stage.AWAIT_FILE
        return
    row.translation, row.stage = translation, then
    if fault := find_fault(text, translation):
        row.fail(f"Translation: {fault}")
