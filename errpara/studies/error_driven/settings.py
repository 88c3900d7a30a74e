"""The study's settings, with the paper's defaults. `presets.py` has those of `targeted`."""

from decimal import Decimal

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from errpara.campaigns.setting_groups import (
    Group,
    Setting,
    choice,
    count,
    flag,
    line,
    minutes_allowed,
    reward,
    text_file,
)
from errpara.formats.phrases import parse_phrases
from errpara.formats.text import TextFile
from errpara.nlp.paraphrasers import parse_paraphrasers
from errpara.studies.error_driven.buying import Rule
from errpara.studies.models import Paraphrase
from errpara.studies.variants.settings import TranslationSettings
from evaluation.edit_distance.phrases import PhraseTable
from evaluation.statistics.votes import CONFIDENCE, FIRST_VOTES
from hits.amounts import pay_field

TARGETED, AS_IN_THE_PAPER = "targeted", "error-driven"


class FindingSpans(Group):
    title = "Finding spans"

    class Detector(models.TextChoices):
        RULE = "rule", "The 2010 rule"
        LEARNED = "learned", "A learned model, up to a budget"
        RANDOM = "random", "At random, as a control"
        MARKING = "marking", "Speakers of the target language mark errors"
        KNOWN = "known", "The errors that raters marked in a comparison of systems"

    detector = choice("detector", Detector.RULE, "How spans are found.")
    span_percent = count(
        "percent of the words", 20, "The most that the learned or random detector takes.", most=100
    )
    span_money: Setting[Decimal] = Setting(
        pay_field(
            verbose_name="money for spans",
            default=Decimal("0.00"),
            validators=[MinValueValidator(0)],
            help_text="If above 0, the budget is the spans that this would paraphrase and verify.",
        )
    )
    mark_workers = count("workers who mark a translation", 1, most=50)
    parser = line(
        "parser",
        "stanza, spacy:MODEL, chunks, phrases or words. Blank is chunks for English and phrases "
        "for other languages. The 2010 study tries stanza and spaCy first.",
        longest=300,
    )
    min_run = count(
        "shortest run of errors", 2, "Consecutive errors at which the rule flags a span.", most=50
    )
    max_span_tokens = count("longest span", 7, "In tokens.", most=100)
    phrase_table = text_file(
        "phrase table", "Pairs of phrases that mean the same, one pair a line, separated by a tab."
    )
    back_engine = line(
        "back engine",
        "Leave blank to translate back with the same engine.",
        longest=2000,
        by_language=True,
    )
    use_supplied_translations = flag(
        "use supplied translations",
        True,
        "Look for errors in the corpus’s own translations, if it has any.",
    )
    scores_translated = flag(
        "work on what people have translated",
        True,
        "To score the gain against their translations, which stay in the file.",
    )

    @property
    def translates_back(self) -> bool:
        """Whether sentences make a round trip, which only the rule needs."""
        return self.detector == self.Detector.RULE

    @property
    def ranks_spans(self) -> bool:
        """Whether the detector scores spans, of which the best are picked."""
        return self.detector in (self.Detector.LEARNED, self.Detector.RANDOM)

    @property
    def follows_marks(self) -> bool:
        """Whether spans come from the errors that people marked in the translation."""
        return self.detector in (self.Detector.MARKING, self.Detector.KNOWN)

    @property
    def engine_for_way_back(self) -> str:
        return self.back_engine or self.campaign.engine

    @property
    def keeps_supplied_translations(self) -> bool:
        return self.use_supplied_translations

    def phrases(self) -> PhraseTable | None:
        file = TextFile("The phrase table", self.phrase_table)
        return parse_phrases(file) if self.phrase_table else None


class Paraphrasing(Group):
    title = "Paraphrase HITs"
    edit_percent = count(
        "percent of the text to edit",
        0,
        "The most that people edit, a sentence at a time. With 0 they paraphrase every span "
        "instead, as in the 2010 study.",
        least=0,
        most=100,
        is_changeable=True,
    )
    spans_per_hit = count("sentences or spans in a HIT", 5, most=50)
    paraphrase_workers = count(
        "writers",
        3,
        "For a span, or at most for a sentence. 0 leaves paraphrasing to the machines.",
        least=0,
        most=50,
    )
    paraphrase_minutes = minutes_allowed(60)
    paraphrase_reward = reward("0.10")


class MachineParaphrasing(Group):
    title = "Paraphrases by machine"
    paraphrasers = line(
        "machine paraphrasers",
        "Any of memory, pivot:LANGUAGE, pivot:LANGUAGE:ENGINE, openai:MODEL and hf:MODEL. "
        "A span that the memory knows gets no paraphrase HIT.",
        longest=500,
        is_list=True,
        empty_list="",
    )
    machine_first = flag(
        "ask people only where the machines gain nothing",
        False,
        "A machine’s paraphrase that the judge approves is then used without verification.",
    )
    offers_suggestions = flag("show their paraphrases to workers", False, "As starting points.")

    @property
    def paraphraser_names(self) -> list[str]:
        return parse_paraphrasers(self.paraphrasers)


class Verifying(Group):
    title = "Verification HITs"
    alternatives_per_original = count("alternatives to an original", 5, most=50)
    comparisons_per_hit = count("comparisons in a HIT", 20, most=100)
    verify_workers = count("voters", 3, "For a paraphrase, at most.", most=50)
    verify_minutes = minutes_allowed(30)
    verify_reward = reward("0.05")
    verify_wait_minutes = count(
        "minutes to wait for a full HIT",
        10,
        "While paraphrases still arrive, a part-filled HIT is held back this long.",
        least=0,
        most=10_080,
        is_changeable=True,
    )
    gold_per_hit = count(
        "gold items in a HIT",
        0,
        "Comparisons with a known answer. Use 2 with workers you do not know.",
        least=0,
        most=20,
        is_changeable=True,
    )


class Voting(Group):
    title = "Votes"

    class Aggregation(models.TextChoices):
        MAJORITY = "majority", "Count the Yes votes"
        DAWID_SKENE = "dawid-skene", "Weigh each worker (Dawid-Skene)"
        GOLD = "gold", "Weigh each worker by their gold items"

    aggregation = choice("combine votes", Aggregation.MAJORITY, is_changeable=True)
    votes_needed = count(
        "Yes votes needed",
        2,
        "0 accepts every paraphrase, as the paper did.",
        least=0,
        most=50,
        is_changeable=True,
    )
    adaptive = flag(
        "adaptive redundancy",
        False,
        "Ask one more worker at a time until the verdict is settled.",
        is_changeable=True,
    )
    confidence_percent = count(
        "percent certainty that settles",
        round(100 * CONFIDENCE),
        "For adaptive redundancy with weighed votes.",
        least=51,
        most=99,
        is_changeable=True,
    )


class Combining(Group):
    title = "Variants"

    class Search(models.TextChoices):
        ALL = "all", "Every combination"
        LATTICE = "lattice", "Each paraphrase alone, then the promising combinations"

    keep_own_words = flag(
        "a span may keep its own words",
        False,
        "For the oracle; the judge always may. Spans with 2 and 3 paraphrases then give 11 "
        "variants instead of 6.",
        is_changeable=True,
    )
    max_variants = count(
        "most variants of a sentence",
        256,
        "Beyond this, a random sample is taken.",
        most=10_000,
        is_changeable=True,
    )
    search = choice("search", Search.ALL, is_changeable=True)


class Reading(Group):
    title = "Marking and choosing HITs"
    choose_workers = count(
        "workers who choose a translation",
        0,
        "0 leaves the choice to the judge.",
        least=0,
        most=50,
        is_changeable=True,
    )
    translations_per_hit = count("sentences in a HIT", 10, most=50, is_changeable=True)
    reading_minutes = minutes_allowed(60)
    reading_reward = reward("1.00")


class HourlyPay(Group):
    title = "Money"
    hourly_pay: Setting[Decimal | None] = Setting(
        pay_field(
            verbose_name="pay for an hour",
            null=True,
            blank=True,
            validators=[MinValueValidator(0), MaxValueValidator(10_000)],
            help_text="Sets each reward that you have not set yourself, by the time that a HIT "
            "takes. Blank is $12 or £9, or the paper’s rewards in the 2010 study.",
        ),
        is_main=True,
        is_changeable=True,
    )


class Settings(
    FindingSpans,
    Paraphrasing,
    MachineParaphrasing,
    Verifying,
    Voting,
    Combining,
    Reading,
    TranslationSettings,
    HourlyPay,
):
    @property
    def rule(self) -> Rule:
        # Only a known record lets one vote settle anything.
        first = 1 if self.aggregation == self.Aggregation.GOLD else FIRST_VOTES
        return Rule(
            most_writers=self.paraphrase_workers,
            first_writers=1 if self.edit_percent else self.paraphrase_workers,
            most_votes=self.verify_workers,
            first_votes=min(first, self.verify_workers) if self.adaptive else self.verify_workers,
            stops_when_settled=self.adaptive,
        )

    @property
    def first_status(self) -> str:
        """The status of a new paraphrase. It skips the judge where every vote is bought."""
        return Paraphrase.Status.UNJUDGED if self.edit_percent else Paraphrase.Status.WAITING

    @property
    def is_the_2010_study(self) -> bool:
        return self.campaign.preset == AS_IN_THE_PAPER

    @property
    def needs_target_speakers(self) -> bool:
        return self.detector == self.Detector.MARKING or self.choose_workers > 0

    def for_one_language(self) -> dict[str, object]:
        readers = {"detector": self.follows_marks, "choose_workers": self.choose_workers}
        return super().for_one_language() | readers

    def check(self) -> None:
        if self.votes_needed > self.verify_workers:
            raise ValidationError(
                {"votes_needed": f"It is more than the {self.verify_workers} who verify. Lower it."}
            )
        if self.gold_per_hit >= self.comparisons_per_hit:
            raise ValidationError({"gold_per_hit": "This leaves no room for real comparisons."})
        super().check()
