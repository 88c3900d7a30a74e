"""What a study tells the rest of errpara. Nothing else may ask which study a campaign has."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from django.db.models import Model, QuerySet, TextChoices
from django.http import QueryDict
from django.utils.functional import classproperty

from errpara.campaigns.access import Rights
from errpara.campaigns.exports import Export, Record, Table
from errpara.campaigns.guide import Guide
from errpara.campaigns.hosted_charges import Leg
from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.reporter import Reporter
from errpara.campaigns.settings import CommonSettings
from errpara.campaigns.states import reopen
from errpara.campaigns.steps import Step
from errpara.campaigns.tabs import Tab
from errpara.corpus.models import Sentence
from errpara.engines.base import PairError
from hits.models import Batch, Item
from hits.offers import withdraw_open_slots


class Job(NamedTuple):
    """A short form that drafts a campaign. A study names its own."""

    preset: str
    title: str
    summary: str
    asks: tuple[str, ...] = ("engine", "workers", "budget")  # beside the text and its languages
    has_pivot: bool = False  # its second language is one to translate through, and back
    place: int = 100  # on the first page

    @property
    def has_crowd(self) -> bool:
        return "workers" in self.asks

    @property
    def takes_files(self) -> bool:
        """Whether the researcher's own system can be its engine."""
        return self.has_crowd and not self.has_pivot


class SentencePage:
    """A study's part of the page of one sentence."""

    template: ClassVar[str] = "errpara/campaign/sentence.html"
    # What the page's forms do, by the slug that they post to. Each returns a message.
    actions: ClassVar[Mapping[str, Callable[[Entry, QueryDict], str]]] = {}

    def __init__(self, entry: Entry, may: Rights) -> None:
        self.entry, self.may = entry, may

    def context(self) -> dict[str, Any]:
        return {}

    def items(self) -> list[int | None]:
        """The ids of the items that show this sentence to workers."""
        return []


class Study:
    """One campaign, as its study runs it. A subclass overrides only what it needs."""

    presets: ClassVar[Mapping[str, str]]  # the label of each, by name
    jobs: ClassVar[Mapping[str, Job]] = {}  # by their address under /admin/new/
    settings_class: ClassVar[type[CommonSettings]] = CommonSettings
    steps: ClassVar[Sequence[type[Step[Any]]]]  # in order, between Prepare and Finish
    stages: ClassVar[Sequence[type[TextChoices]]] = ()  # beside those of Entry.Stage
    takes_languages: ClassVar[bool] = False  # several target languages, through editions

    guide_class: ClassVar[type[Guide]] = Guide
    reporter: ClassVar[Reporter] = Reporter()
    pages: ClassVar[Sequence[type[Tab]]] = ()  # subclasses of CampaignPage
    sentence_page: ClassVar[type[SentencePage]] = SentencePage
    exports: ClassVar[Sequence[Export]] = ()
    records: ClassVar[Sequence[Record]] = ()  # each after those that it refers to

    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign

    @classproperty
    def tables(cls) -> Sequence[Table]:
        """The tables that it exports. A property can import them late, as they are slow to load."""
        return ()

    @classmethod
    def stage_choices(cls) -> list[tuple[str, str]]:
        every: list[type[TextChoices]] = [*cls.stages, Entry.Stage]
        return [(stage.value, str(stage.label)) for stages in every for stage in stages]

    @property
    def guide(self) -> Guide:
        return self.guide_class(self.campaign)

    # Settings

    @property
    def settings(self) -> CommonSettings:
        return self.settings_class(self.campaign)

    def preset_defaults(self) -> dict[str, Any]:
        """The settings whose default depends on the preset, or on other settings."""
        return {}

    def defaults_in(self, language: str) -> dict[str, Any]:
        """The settings that a further target language cannot take over as they are."""
        return {}

    def check_setup(self) -> None:
        """Raise ValidationError if the campaign could not run on its corpus. It loads no model."""

    def settings_changed(self, names: Collection[str]) -> None:
        """Recompute what depended on these settings."""

    def opening_kinds(self) -> Sequence[str]:
        """The kinds of HIT whose instructions can be read from the start."""
        return ()

    def batch_terms(self, batch: Batch) -> dict[str, Any]:
        """A full HIT's `reward` and `seconds`, the `minutes` allowed, and any `hits_per_worker`."""
        raise LookupError(f"The preset {self.campaign.preset} has no terms for {batch.kind}.")

    # Running

    def unused_steps(self) -> Iterable[type[Step[Any]]]:
        """Name the `steps` that the settings give nothing to do, so that they get no turn.

        The runner asks after every chunk, so read the settings and make no query. If a change of
        settings can leave work for a step, do not name it, or have `settings_changed` withdraw that
        work. A `Collect` need not be named, since it has a turn only when answers have changed.
        """
        return ()

    def load_engines(self) -> Any:
        """Load the models, and fill each blank setting, unsaved, with the first that loads."""

    def make_sample(self) -> dict[str, Any]:
        """Try a few sentences, for a draft whose guide `can_sample`. It stores nothing."""
        return {}

    def prepare(self, loaded: Any) -> None:
        """Store what the steps need, given what `load_engines` returned."""

    def first_stage(self) -> str:
        return Entry.Stage.CROWD

    def link_twins(self, *, after: int = 0) -> None:
        """Mark the repeated sentences among those newer than the entry `after`."""

    def resume(self) -> None:
        """Put right whatever the steps need, as the campaign starts or resumes."""

    def before_quote(self) -> None:
        """Take back the HITs that should no longer be published."""

    def stop_waiting(self) -> int:
        """Go on without what has yet to come. Returns how many HITs had open slots."""
        return withdraw_open_slots(project=self.campaign.project)

    def is_unfinished(self) -> bool:
        """Whether there is more to wait for, although every sentence has ended."""
        return False

    def entries_under_way(self) -> QuerySet[Entry]:
        """The sentences that have not ended."""
        # The stages are named, since an index cannot skip those that have ended.
        stages = [stage for stage, _ in self.stage_choices() if stage not in Entry.ENDED]
        return self.campaign.entries.filter(stage__in=stages)

    def entries_with_results(self) -> QuerySet[Entry]:
        return self.campaign.entries.filter(stage=Entry.Stage.DONE)

    def provisional_entries(self) -> QuerySet[Entry]:
        """The sentences that have a result which people's work may still change."""
        return Entry.objects.none()

    def withheld_texts(self) -> Iterable[str]:
        """The texts that a bundle must not publish."""
        return ()

    # Doing things again

    def redo(self, entries: QuerySet[Entry]) -> None:
        """Have what follows from these sentences' answers made again."""
        entries.filter(is_held=True).update(is_held=False)
        done = entries.filter(stage=Entry.Stage.DONE)
        if done.update(stage=Entry.Stage.CROWD, is_offered=False):
            reopen(self.campaign)

    def answers_changed(self, entries: QuerySet[Entry]) -> None:
        self.redo(entries)

    def references_added(self, sentences: Sequence[Sentence]) -> None:
        """Bring the results up to date for sentences of the corpus that have gained references."""

    def start_over(self, sentences: Iterable[Sentence]) -> None:
        """Have the machine's work on these sentences done again. People's work and choices stay."""

    def drop_work_on_gone(self) -> None:
        """Stop asking for work on the texts that a release has dropped."""

    def raters_in_doubt(self, workers: Collection[int]) -> Mapping[int, bool]:
        """Whether each of these workers fails their controls, by id. Unread answers count too."""
        return {}

    def retry_failed(self) -> int:
        """Send the failed sentences round again, and return how many there were."""
        failed = self.campaign.entries.filter(stage=Entry.Stage.FAILED)
        return failed.update(stage=self.first_stage(), failure="")

    # Engines

    def engines_behind(self, rows: Sequence[Model]) -> Iterable[Leg]:
        """The engines that may be to blame when a step fails on these rows."""
        return ()

    def give_up_pair(self, error: PairError) -> int:
        """Fail the rows that wait for a refused direction. With none, the campaign pauses."""
        return 0

    # Simulation

    def team_size(self) -> int:
        """How many simulated workers begin. More join for HITs that none of them may take."""
        return 6

    def hidden_facts(self, items: Sequence[Item]) -> Mapping[int, Mapping[str, Any]]:
        """What a simulated worker must be told of each item to answer as a person would."""
        return {}
