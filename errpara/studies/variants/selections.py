"""Stores the judge's choices as selections, with the variants that they need."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from django.db.models import Exists, OuterRef, QuerySet

from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.states import reopen
from errpara.core.bulk import save_all
from errpara.improving.choice import Choice
from errpara.studies.models import Selection, Variant
from errpara.studies.models.variants import WITH_VARIANTS, TranslationStage
from errpara.studies.variants.delivery import OVERRULED
from errpara.studies.variants.forward import take_translation
from evaluation.spans.variants import Replacement, rewrite

SHORTLIST = 3

IsExtra = Callable[[int], bool]  # of a new variant, by its number


def drop_variants(campaign: Campaign, entries: QuerySet[Entry], *, back_to: str) -> None:
    """Have these sentences' variants made again. Their translations stay cached.

    One that failed with its original goes back too, as a new rewrite may translate.
    """
    entries.filter(is_held=True).update(is_held=False)
    unusable = Variant.objects.filter(entry=OuterRef("pk"), number=0, stage=Variant.Stage.FAILED)
    failed = entries.filter(Exists(unusable), stage=Entry.Stage.FAILED)
    failed.update(stage=TranslationStage.CHOOSE, failure="")
    built = entries.filter(stage__in=WITH_VARIANTS)
    Variant.objects.filter(entry__in=built).delete()
    if built.update(stage=back_to, outcome=None, gain=None, is_capped=False, is_offered=False):
        reopen(campaign)


def overruled_texts(entries: Iterable[Entry]) -> list[str]:
    """List the texts that a researcher chose. They outlast the variants, which are made anew."""
    return [
        rewrite(entry.sentence.text, entry.overruled_to)
        for entry in entries
        if entry.overruled_to is not None
    ]


def store_choices(
    judged: Sequence[tuple[Entry, Choice]],
    overruled: Mapping[str, str],
    is_extra: IsExtra = lambda number: False,
) -> None:
    """Store the selections, and move on to scoring. `overruled` translates `overruled_texts`."""
    made = [_Selections(entry, choice, overruled, is_extra) for entry, choice in judged]
    Variant.objects.bulk_create(variant for each in made for variant in each.new_variants)
    Selection.objects.bulk_create(selection for each in made for selection in each.selections)
    for entry, choice in judged:
        if not choice.untried:
            entry.stage = TranslationStage.SCORE
    save_all((entry for entry, _ in judged), ["stage"])


class _Selections:
    """One sentence's unsaved selections, and the variants that they need and it lacks."""

    def __init__(
        self, entry: Entry, choice: Choice, overruled: Mapping[str, str], is_extra: IsExtra
    ) -> None:
        self._entry, self._is_extra = entry, is_extra
        self._variants = {each.text: each for each in entry.variants.all()}
        self.new_variants: list[Variant] = []
        self.selections: list[Selection] = []
        for edit in choice.untried:
            self._variant(edit.applied_to(choice.text), edit.replacements, None)
        if choice.untried:
            return  # until the researcher has supplied them
        original = self._variant(choice.text, (), choice.original_translation)
        if original.failure and not choice.changes:
            return  # and the sentence fails with it
        self.selections.append(self._by_judge(choice))
        for text in overruled.keys() & overruled_texts([entry]):
            variant = self._variant(text, entry.overruled_to, overruled[text])
            if not variant.failure:
                by = Selection.By.RESEARCHER
                self.selections.append(
                    Selection(entry=entry, variant=variant, by=by, why=OVERRULED)
                )

    def _by_judge(self, choice: Choice) -> Selection:
        shortlist: dict[str, Variant] = {}
        for each in choice.candidates:
            if len(shortlist) < SHORTLIST and each.translation not in shortlist:
                variant = self._variant(each.text, each.edit.replacements, each.translation)
                shortlist[each.translation] = variant
        chosen = self._variants[choice.chosen]
        reasons = {change[:3]: change.why for change in choice.changes}
        return Selection(
            entry=self._entry,
            variant=chosen,
            by=Selection.By.JUDGE,
            why=choice.why,
            reasons=[reasons.get(tuple(each), choice.why) for each in chosen.replacements],
            shortlist=list(shortlist),
        )

    def _variant(
        self, text: str, replacements: Sequence[Replacement], translation: str | None
    ) -> Variant:
        if text not in self._variants:
            number = len(self._variants)
            variant = Variant(
                entry=self._entry, number=number, text=text, replacements=replacements
            )
            variant.is_extra = self._is_extra(number)
            take_translation(variant, text, translation, then=Variant.Stage.SCORE)
            self._variants[text] = variant
            self.new_variants.append(variant)
        return self._variants[text]
