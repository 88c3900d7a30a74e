"""What a researcher may set. The defaults are those of Buzek, Resnik and Bederson (2010)."""

from decimal import Decimal
from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from evaluation.votes import CONFIDENCE
from hits.models import Terms

# As a campaign's engine: the researcher's own system, which is reached through files.
BY_FILE = "file"


def _count(label: str, default: int, help_text: str = "", *, least: int = 1, most: int) -> Any:
    limits = [MinValueValidator(least), MaxValueValidator(most)]
    return models.PositiveIntegerField(
        label, default=default, help_text=help_text, validators=limits
    )


def _reward(default: str) -> Any:
    return models.DecimalField(
        "reward for a HIT",
        max_digits=8,
        decimal_places=2,
        default=Decimal(default),
        validators=[MinValueValidator(0)],
    )


class Settings(Terms):
    class Aggregation(models.TextChoices):
        MAJORITY = "majority", "Count the Yes votes"
        DAWID_SKENE = "dawid-skene", "Weigh each worker (Dawid-Skene)"

    target_language = models.CharField(
        max_length=35, blank=True, help_text="Leave blank to use the corpus’s."
    )
    engine = models.CharField(
        max_length=300,
        blank=True,
        help_text="opus, t5, apertium, hf:NAME_OR_FOLDER, or file to supply every translation "
        "yourself. Leave blank for the first that loads.",
    )
    back_engine = models.CharField(
        max_length=300, blank=True, help_text="Leave blank to translate back with the same engine."
    )
    parser = models.CharField(
        max_length=300,
        blank=True,
        help_text="stanza, spacy:MODEL, chunks or words. Leave blank for the first that loads.",
    )
    use_supplied_translations = models.BooleanField(
        default=True, help_text="Look for errors in the corpus’s own translations, if it has any."
    )
    phrase_table = models.TextField(blank=True)
    min_run: int = _count("shortest run of errors", 2, "Consecutive edits that flag.", most=50)
    max_span_tokens: int = _count("longest span", 7, "In tokens.", most=100)

    spans_per_hit: int = _count("spans in a HIT", 5, most=50)
    paraphrase_workers: int = _count("workers for a HIT", 3, most=50)
    paraphrase_minutes: int = _count("minutes allowed", 60, most=10_080)
    paraphrase_reward: Decimal = _reward("0.10")

    alternatives_per_original: int = _count("alternatives to an original", 5, most=50)
    comparisons_per_hit: int = _count("comparisons in a HIT", 20, most=100)
    verify_workers: int = _count("workers for a HIT", 3, most=50)
    verify_minutes: int = _count("minutes allowed", 30, most=10_080)
    verify_reward: Decimal = _reward("0.05")
    verify_wait_minutes: int = _count(
        "minutes to wait for a full HIT",
        10,
        "While paraphrases still arrive, a part-filled HIT is held back this long.",
        least=0,
        most=10_080,
    )

    gold_per_hit: int = _count(
        "gold items in a HIT",
        0,
        "Comparisons with a known answer. Use 2 with workers you do not know.",
        least=0,
        most=20,
    )

    aggregation = models.CharField(
        "combine votes", max_length=20, choices=Aggregation, default=Aggregation.MAJORITY.value
    )
    adaptive = models.BooleanField(
        "adaptive redundancy",
        default=False,
        help_text="Ask two workers, then one more at a time until the verdict is settled.",
    )
    confidence_percent: int = _count(
        "percent certainty that settles",
        round(100 * CONFIDENCE),
        "For adaptive redundancy with Dawid-Skene.",
        least=51,
        most=99,
    )
    votes_needed: int = _count(
        "Yes votes needed", 2, "0 uses every paraphrase, as the paper did.", least=0, most=50
    )
    keep_own_words = models.BooleanField(
        "a span may keep its own words",
        default=False,
        help_text="Spans with 2 and 3 paraphrases then give 11 variants instead of 6.",
    )
    max_variants: int = _count(
        "most variants of a sentence", 256, "Beyond this, a random sample is taken.", most=10_000
    )
    seed: int = _count("seed", 1, "For sampling and for the intervals.", least=0, most=2**31 - 1)

    class Meta:
        abstract = True


SETTINGS = [field.name for field in Settings._meta.fields]
TERMS = [field.name for field in Terms._meta.fields]

# Once work has begun, only these may change.
VOTING = ["aggregation", "votes_needed", "adaptive", "confidence_percent"]
COMBINING = ["keep_own_words", "max_variants", "seed"]
CHANGEABLE = [
    *VOTING,
    *COMBINING,
    *TERMS,
    "gold_per_hit",
    "paraphrase_minutes",
    "paraphrase_reward",
    "verify_minutes",
    "verify_reward",
    "verify_wait_minutes",
]
