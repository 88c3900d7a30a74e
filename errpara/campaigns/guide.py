"""What a study tells its researcher: the estimate, the progress and the next thing to do."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any, ClassVar, NamedTuple, Self

from django.db.models import Count, F, Sum

from errpara.campaigns.estimates import Estimate
from errpara.campaigns.hosted_charges import Charge, describe
from errpara.campaigns.models import Campaign, Entry
from errpara.corpus.models import Sentence
from evaluation.spans.proposals import count_words
from hits.money.quotes import Quote

FIRST_THAT_LOADS = "The first that loads"


class Advice(NamedTuple):
    text: str
    page: str = ""  # the slug of the campaign's page on which it is done


class Bar(NamedTuple):
    label: str
    done: int
    total: int
    unit: str


class Guide:
    result_page: ClassVar[str] = "report"
    result_action: ClassVar[str] = "Read the report"
    result_template: ClassVar[str] = ""  # the buttons that take it
    files_template: ClassVar[str] = ""  # what stands first under Downloads
    everyday_kinds: ClassVar[Sequence[str]] = ()  # any speaker of the source language can do these
    has_specialists: ClassVar[bool] = False  # experts, and those who only translate back
    outlook_template: ClassVar[str] = ""  # what a draft shows below its estimate
    charges_note: ClassVar[str] = ""  # what `charges` leaves out

    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign

    def of_languages(self) -> list[Self]:
        """Its own guide and, if it is a main campaign, those of its editions."""
        editions = [] if self.campaign.edition_of_id else self.campaign.languages()[1:]
        return [self, *map(type(self), editions)]

    # Before it runs

    def promise(self) -> list[str]:
        """What the researcher will get, and how it is measured."""
        return []

    def estimate(self) -> Estimate:
        """What the whole campaign will take. The web process asks, so it loads no model.

        A study adds its own work to this, which counts the words.
        """
        return Estimate(words=self.count_words())

    def estimate_added(self, sentences: Sequence[Sentence]) -> Estimate:
        """What these unsaved sentences would add to `estimate`."""
        return Estimate(words=sum(count_words(each.text) for each in sentences))

    def count_words(self) -> int:
        """Count the source words that the campaign works on."""
        return self.campaign.corpus.count_words()

    def can_sample(self) -> bool:
        """Whether a draft can show what it makes of a few sentences."""
        return False

    def charges(self) -> list[Charge]:
        """What hosted engines have yet to be sent."""
        return []

    def charges_for(self, texts: frozenset[str]) -> list[Charge]:
        """What hosted engines would be sent if these texts were added."""
        return []

    def charges_before_start(self) -> list[str]:
        """`charges` in words, for a researcher who is about to start or resume."""
        is_waiting = self.campaign.state in (Campaign.State.DRAFT, Campaign.State.PAUSED)
        guides = self.of_languages() if is_waiting else []
        return describe([charge for each in guides for charge in each.charges()], self.charges_note)

    def foreseen_gaps(self) -> list[str]:
        """What these settings are certain to leave undone."""
        return []

    def setup(self) -> dict[str, str]:
        """The main settings, by label."""
        return {}

    def left_out(self) -> str:
        """What had to be dropped when the engines loaded."""
        return ""

    # Workers

    def has_crowd(self) -> bool:
        return True

    def needs_other_languages(self) -> bool:
        return False

    def usual_languages(self) -> str:
        """The codes of the languages that a worker knows, unless their link names others."""
        return self.campaign.source_language

    def least_team(self) -> int:
        """The fewest people who can finish."""
        return 1

    def team_warning(self) -> str:
        """A warning that too few people have been invited to finish, or else nothing."""
        campaign, least = self.campaign, self.least_team()
        invited = campaign.people_invited()
        if not 0 < invited < least or campaign.listings().exists():
            return ""
        return (
            f"This team of {invited} cannot finish, since nobody takes a HIT twice or checks their "
            f"own work. Bring in at least {least - invited} more before anyone begins."
        )

    def link_advice(self) -> str:
        return ""

    def publishing_notes(self, quote: Quote) -> Iterator[str]:
        yield from ()

    def withdrawal_note(self) -> str:
        """What follows from going on without the remaining answers."""
        return ""

    # Progress

    def bars(self) -> list[Bar]:
        return [self.sentence_bar("Finish", self.stage_counts(), Entry.ENDED)]

    def failed_sentences(self) -> int:
        languages = [each.campaign for each in self.of_languages()]
        return sum(each.failed_entries().count() for each in languages)

    def changed_translations(self) -> int | None:
        """How many translations have changed so far, or None if the study changes none."""
        return None

    def awaited_from_researcher(self) -> Advice | None:
        """The next action, if the running campaign waits for its researcher."""
        return None

    def why_no_result(self) -> Advice | None:
        """The next action, if the finished campaign has nothing to show."""
        return None

    def has_result(self) -> bool:
        return False

    def compare(self, before: str, after: str) -> dict[str, Any] | None:
        """Give two systems' scores and their difference as JSON, in a study that rates systems."""
        return None

    def closing_hint(self) -> str:
        """How to take the result in a terminal."""
        return ""

    def stage_counts(self) -> Counter[str]:
        """Sentences by stage, once for each language. Those not yet enrolled count as new."""
        counts = Counter[str]()
        for campaign in (each.campaign for each in self.of_languages()):
            is_first = campaign.corpus.main.release == 1  # which spares a join
            entries = campaign.entries if is_first else campaign.current_entries()
            own = dict(entries.values_list("stage").annotate(count=Count("*")))
            counts.update(own)
            counts[Entry.Stage.NEW] += campaign.corpus.sentences.count() - sum(own.values())
        return counts

    def sentence_bar(self, label: str, counts: Counter[str], done: Collection[str]) -> Bar:
        unit = "translations" if self.campaign.has_languages else "sentences"
        return Bar(label, sum(counts[stage] for stage in done), counts.total(), unit)

    def bar_beyond(self, label: str, counts: Counter[str], stages: Collection[str]) -> Bar:
        """A bar of the sentences that have begun and are at none of these stages."""
        return self.sentence_bar(label, counts, counts.keys() - {Entry.Stage.NEW, *stages})

    def crowd_bar(self, label: str, *kinds: str) -> Bar:
        hits = self.campaign.hits().filter(batch__kind__in=kinds)
        totals = hits.aggregate(
            done=Sum(F("slots") - F("unfilled_slots"), default=0), total=Sum("slots", default=0)
        )
        return Bar(label, totals["done"], totals["total"], "assignments")
