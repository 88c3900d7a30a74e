"""Each changed translation is rated beside its original."""

from collections.abc import Iterator

from django.db.models import QuerySet

from errpara.campaigns.models import Entry
from errpara.studies.models import Paraphrase, Scale
from errpara.studies.rating.sliders.offers import Offer, OfferTexts, Subject
from errpara.studies.variants.delivery import delivered

BEFORE, AFTER = "Original", "Best variant"


class OfferChanges(OfferTexts):
    def finished(self) -> QuerySet[Entry]:
        done = self.campaign.entries.filter(stage=Entry.Stage.DONE)
        return done.annotate(delivered_translation=delivered("variant__translation"))

    def offers(self, entry: Entry) -> Iterator[Offer]:
        """Offer the original and the delivered translation, if they differ."""
        original, best = entry.variants.get(number=0), entry.delivered_translation  # type: ignore[attr-defined]
        if entry.twin_of_id or best in (None, original.translation):
            return
        authors = Paraphrase.objects.filter(entry=entry).accepted_authors()
        pair = self.campaign.source_language, self.campaign.target_language
        for system, text in ((BEFORE, original.translation), (AFTER, best)):
            yield (
                Subject(Scale.TRANSLATION_ADEQUACY, *pair, entry.sentence.text, text),
                system,
                authors,
            )
