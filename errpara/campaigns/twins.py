"""Sentences with the same text. People are paid for the first, and every copy gets the result."""

import hashlib
from collections.abc import Sequence

from errpara.campaigns.lifecycle import enrol_sentences
from errpara.campaigns.models import Campaign, Entry
from errpara.core.bulk import save_all


def link_twins(campaign: Campaign, *, after: int, also_alike: Sequence[str] = ()) -> None:
    """Tie each repeat that is newer than the entry `after` to the first with its text."""
    first: dict[bytes, int] = {}
    twins = []
    entries = campaign.entries.order_by("pk").values_list("pk", "sentence__text", *also_alike)
    for pk, *texts in entries.iterator(1000):
        original = first.setdefault(_digest(texts), pk)
        if pk > max(original, after):
            twins.append(Entry(pk=pk, twin_of_id=original))
    save_all(twins, ["twin_of"])


def link_sources(campaign: Campaign) -> None:
    """Tie the new entries of this edition, or of this campaign's editions, to their sources."""
    main, *editions = campaign.languages()
    if not editions:
        return
    if not main.is_prepared:  # its engine may never load, and the others do not wait for that
        enrol_sentences(main)
    texts = main.entries.order_by("-pk").values_list("pk", "sentence__text")
    first = {_digest(text): pk for pk, text in texts.iterator(1000)}
    for edition in [campaign] if campaign.edition_of_id else editions:
        unlinked = edition.entries.filter(source=None).values_list("pk", "sentence__text")
        found = [Entry(pk=pk, source_id=first.get(_digest(text))) for pk, text in unlinked]
        save_all([each for each in found if each.source_id], ["source"])


def _digest(texts: object) -> bytes:
    return hashlib.blake2b(repr(texts).encode(), digest_size=16).digest()
