"""What the researcher of a study that delivers translations is told."""

import shlex
from collections import Counter

from django.utils.text import get_text_list

from errpara.campaigns.guide import FIRST_THAT_LOADS, Bar
from errpara.campaigns.hosted_charges import (
    Bill,
    Charge,
    Leg,
    Texts,
    distinct_texts,
    hosted_engine,
    sentences_at,
)
from errpara.formats.corpora.stamps import fuzzy_note
from errpara.studies.models import Selection, Variant
from errpara.studies.models.variants import UNTRANSLATED
from errpara.studies.rating.sliders.settings import RatingSettings
from errpara.studies.rating.sliders.study import SliderGuide
from errpara.studies.variants.delivery import count_selections, only_suggested, suggestion_notice
from errpara.studies.variants.settings import Measuring, TranslationSettings
from evaluation.metrics import METRICS
from evaluation.text.language_names import language_name


class TranslationGuide(SliderGuide):
    result_page, result_action = "improvements", "Take the translations"
    result_template = "studies/result.html"
    files_template = "studies/files.html"
    charges_note = "Variants and paraphrases by machine come on top, each a whole sentence."

    def rewrite(self) -> str:
        """Name what takes the place of a sentence."""
        return "a rewrite by machine"

    def chooser(self) -> str:
        return "the judge finds it better"

    def promise(self) -> list[str]:
        sentences = self.campaign.corpus.sentences
        is_supplied = self._keeps_supplied() and sentences.exclude(supplied_translation="").exists()
        other = "the one that you supplied" if is_supplied else "the original’s"
        delivered = (
            f"You get a translation of every sentence ({sentences.count():,}), in the shape that "
            f"the corpus came in. The translation of {self.rewrite()} is used where "
            f"{self.chooser()}. Elsewhere you get {other}."
        )
        if is_supplied and not self.campaign.translates_by_file:
            delivered += f" {self.supplied_note()}"
        if others := self.of_languages()[1:]:
            names = [language_name(each.campaign.target_language) for each in (self, *others)]
            delivered += (
                f" You get it in {get_text_list(names, 'and')}. "
                "A rewrite is bought once, and judged for each language apart."
            )
        return [delivered, *self._measures()]

    def supplied_note(self) -> str:
        """Say what becomes of a translation that came with the corpus."""
        return "It is replaced only where the engine gives the same."

    def count_scorable(self) -> int:
        """Count the sentences in which a gain would show."""
        return self.campaign.corpus.count_referenced()

    def _measures(self) -> list[str]:
        ways = []
        if referenced := max(each.count_scorable() for each in self.of_languages()):
            *names, last = [
                each.label
                for name, each in METRICS.items()
                if each.is_reported or name in ("ter", Measuring.of(self.campaign).metric)
            ]
            ways.append(
                f"The gain is measured by {', '.join(names)} and {last}, in the sentences that "
                f"have a reference ({referenced:,})."
            )
        if RatingSettings.of(self.campaign).rating_scales:
            ways.append(
                "Bilingual people rate each changed translation beside its original, blind."
            )
        return ways or [
            "No text that may change has a reference, so the report gives changes and costs, "
            "but no score. To prove the gain, add references or have people rate it, now or later."
        ]

    def charges(self) -> list[Charge]:
        campaign, bill = self.campaign, Bill()
        if self.has_hosted_engine():
            forward = Leg(campaign.engine, campaign.source_language, campaign.target_language)
            sentences, supplied = sentences_at(campaign, UNTRANSLATED), frozenset[str]()
            if self._keeps_supplied():
                supplied = distinct_texts(sentences, "supplied_translation")
                sentences = sentences.filter(supplied_translation="")
            made = bill.send(forward, Texts(distinct_texts(sentences, "text")))
            self.count_way_back(bill, made._replace(known=made.known | supplied))
            variants = Variant.objects.of(campaign).filter(stage=Variant.Stage.TRANSLATE)
            bill.send(forward, Texts(distinct_texts(variants, "text")))
        return bill.charges()

    def charges_for(self, texts: frozenset[str]) -> list[Charge]:
        campaign, bill = self.campaign, Bill()
        if self.has_hosted_engine():
            forward = Leg(campaign.engine, campaign.source_language, campaign.target_language)
            self.count_way_back(bill, bill.send(forward, Texts(texts)))
        return bill.charges()

    def has_hosted_engine(self) -> bool:
        return bool(hosted_engine(self.campaign.engine))

    def count_way_back(self, bill: Bill, translations: Texts) -> None:
        """Add what it takes to translate these back, if they are."""

    def setup(self) -> dict[str, str]:
        if self.campaign.translates_by_file:
            return {"Engine": "Your own system: you translate the texts that errpara gives you"}
        return {"Engine": self.campaign.engine or FIRST_THAT_LOADS}

    def translation_bar(self, counts: Counter[str]) -> Bar:
        return self.bar_beyond("Translate", counts, UNTRANSLATED)

    def changed_translations(self) -> int:
        return sum(count_selections(each.campaign).changed for each in self.of_languages())

    def result_notices(self) -> list[str]:
        return suggestion_notice(len(only_suggested(self.campaign)))

    def file_note(self) -> str:
        """What whoever takes the translated file must know of its format."""
        return fuzzy_note(self.campaign.corpus.file_format)

    def has_result(self) -> bool:
        return any(Selection.objects.of(each.campaign).exists() for each in self.of_languages())

    def closing_hint(self) -> str:
        deliver = f"errpara campaign deliver {shlex.quote(self.campaign.main.name)}"
        if self.campaign.has_languages:
            return f"`{deliver} --out '{{lang}}/FILE'` saves them, a file for each language."
        return f"`{deliver}` prints them."

    def _keeps_supplied(self) -> bool:
        return TranslationSettings.of(self.campaign).keeps_supplied_translations
