"""What Whispers has rated: each method's paraphrase, and the translations on the way to it."""

from collections.abc import Iterator
from functools import cached_property

from django.db.models import Q, QuerySet

from errpara.campaigns.models import Entry
from errpara.studies.models import Scale
from errpara.studies.rating.sliders.offers import Offer, OfferTexts, Subject
from errpara.studies.whispers.chains import Operation
from errpara.studies.whispers.models import Method
from errpara.studies.whispers.paraphrases import finished_chains


class OfferMethods(OfferTexts):
    @cached_property
    def _methods(self) -> list[Method]:
        return list(self.campaign.method_rows.all())

    def finished(self) -> QuerySet[Entry]:
        is_credited = Q(stage=Entry.Stage.DONE) | Q(stage=Entry.Stage.CROWD, is_held=True)
        return self.campaign.entries.filter(is_credited)

    def offers(self, entry: Entry) -> Iterator[Offer]:
        language = self.campaign.source_language
        for method, last in finished_chains(entry, self._methods):
            authors = {answer.assignment.worker_id for answer in last.answers()}
            for scale in (Scale.ADEQUACY, Scale.FLUENCY):
                yield (
                    Subject(scale, language, language, entry.sentence.text, last.text),
                    method.name,
                    authors,
                )
            if last.step.operation == Operation.GROUND:
                continue  # its translations are those of the method that it is grounded in
            chain = last.lineage()
            for output, following in zip(chain, [*chain[1:], None], strict=True):
                step, is_draft = (
                    output.step,
                    following and following.step.operation == Operation.POST_EDIT,
                )
                if step.source_language != step.language and not is_draft:
                    pair = step.source_language, step.language
                    yield (
                        Subject(Scale.TRANSLATION_ADEQUACY, *pair, output.source, output.text),
                        method.name,
                        authors,
                    )
