"""What responses hold, apart from the rows of tables."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from errpara.api.inputs import serializer_field
from errpara.campaigns.caps import Outlook
from errpara.campaigns.configuration import value_of
from errpara.campaigns.models import Campaign
from errpara.campaigns.progress import standing_of
from errpara.campaigns.registry import all_settings, preset_choices
from errpara.campaigns.releases import Plan
from errpara.core.addresses import site_url
from errpara.corpus.models import Corpus
from errpara.corpus.releases import Difference
from errpara.studies.error_driven.settings import FindingSpans
from errpara.studies.variants.tables import IMPROVEMENTS, ImprovementRow
from hits.models import Listing, Membership, Worker


def _money(**kwargs: Any) -> serializers.DecimalField:
    return serializers.DecimalField(20, 2, **kwargs)


def _texts(**kwargs: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), **kwargs)


class CorpusSerializer(serializers.ModelSerializer[Corpus]):
    size = serializers.IntegerField(help_text="Its sentences.")
    languages = serializers.SerializerMethodField(help_text="All its target languages.")

    class Meta:
        model = Corpus
        fields = [
            *("name", "source_language", "target_language", "description", "size", "created_at"),
            *("languages", "release"),
        ]
        read_only_fields = fields

    def get_languages(self, corpus: Corpus) -> list[str]:
        return [each.target_language for each in corpus.languages() if each.target_language]


class ImportSerializer(CorpusSerializer):
    notes = _texts(help_text="How the files were read, and any cap that now needs raising.")

    class Meta(CorpusSerializer.Meta):
        fields = [*CorpusSerializer.Meta.fields, "notes"]


class CostSerializer(serializers.Serializer[Any]):
    campaign = serializers.CharField()
    seconds = serializers.IntegerField(source="work.seconds", help_text="Of people’s work.")
    cost = serializers.DecimalField(None, 2, source="work.rewards", help_text="Before fees.")
    summary = serializers.CharField()


class ReleaseSerializer(serializers.Serializer[Any]):
    summary = serializers.CharField(source="release.summary")
    unchanged = serializers.IntegerField(source="release.unchanged")
    differences = serializers.SerializerMethodField(help_text="What is new, changed or gone.")
    costs = CostSerializer(many=True, help_text="For each campaign that has started.")
    notes = _texts()

    def get_differences(self, plan: Plan) -> list[Difference]:
        return plan.release.differences()


class LanguageSerializer(serializers.Serializer[Any]):
    language = serializers.CharField()
    engine = serializers.CharField(allow_blank=True)
    state = serializers.CharField()
    problem = serializers.CharField(allow_blank=True, help_text="Or what it waits for from you.")


@extend_schema_field(LanguageSerializer(many=True))
class LanguagesField(serializers.ReadOnlyField):
    """Where each of a campaign's target languages stands."""

    def to_representation(self, value: list[Campaign]) -> Any:
        standings = [standing_of(each) for each in value if each.target_language]
        return LanguageSerializer(standings, many=True).data


class CampaignSerializer(serializers.ModelSerializer[Campaign]):
    # The model's pattern is left out, since its \w would mean only ASCII in a schema.
    name = serializers.CharField(source="main.name", max_length=100)
    corpus = serializers.CharField(source="corpus.main.name")
    preset = serializers.ChoiceField(list(preset_choices().items()), required=False)
    source_language = serializers.CharField()
    target_language = serializers.CharField(allow_blank=True)
    engine = serializers.CharField(allow_blank=True)
    back_engine = serializers.SerializerMethodField()
    parser = serializers.SerializerMethodField()
    languages = LanguagesField()

    class Meta:
        model = Campaign
        fields = [
            "name",
            "corpus",
            "preset",
            "state",
            "problem",
            "source_language",
            "target_language",
            "engine",
            "back_engine",
            "parser",
            "created_at",
            "languages",
        ]

    def get_back_engine(self, campaign: Campaign) -> str:
        return FindingSpans.of(campaign).engine_for_way_back

    def get_parser(self, campaign: Campaign) -> str:
        return FindingSpans.of(campaign).parser


class SettingsSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        shown = (each for each in all_settings().values() if not each.is_secret)
        return {each.name: serializer_field(each, read_only=True) for each in shown}

    def to_representation(self, instance: Campaign) -> dict[str, Any]:
        return super().to_representation(
            {name: value_of(instance, name) for name in all_settings()}
        )


class AccountSerializer(serializers.Serializer[Any]):
    hours = serializers.FloatField(help_text="Of people’s work.")
    cost = _money(help_text="Before any platform’s fees.")
    source_words = serializers.IntegerField()
    changed_translations = serializers.IntegerField(allow_null=True)
    cost_per_word = serializers.DecimalField(20, 6, allow_null=True)
    cost_per_change = serializers.DecimalField(20, 6, allow_null=True)
    summary = serializers.CharField()


class OutlookSerializer(serializers.Serializer[Any]):
    estimate = AccountSerializer(source="work", help_text="Of the whole campaign.")
    cap = _money(allow_null=True, help_text="The budget, or else the estimate with a margin.")
    warning = serializers.CharField(allow_blank=True, help_text="That the cap needs raising.")
    sharing = serializers.CharField(
        allow_blank=True, help_text="Which campaigns share the cap, and what is left of it."
    )


class CampaignDetailSerializer(CampaignSerializer):
    settings = SettingsSerializer(source="*")
    outlook = serializers.SerializerMethodField(help_text="Null for an imported archive.")

    class Meta(CampaignSerializer.Meta):
        fields = [*CampaignSerializer.Meta.fields, "settings", "outlook"]

    @extend_schema_field(OutlookSerializer(allow_null=True))
    def get_outlook(self, campaign: Campaign) -> dict[str, Any] | None:
        return None if campaign.is_archive else OutlookSerializer(Outlook(campaign)).data


class BarSerializer(serializers.Serializer[Any]):
    step = serializers.CharField(source="label")
    done = serializers.IntegerField()
    total = serializers.IntegerField()
    unit = serializers.CharField()


class SpendingSerializer(serializers.Serializer[Any]):
    earned = _money()
    committed = _money()
    paid = _money()
    owed = _money(help_text="Approved, and not yet paid.")
    waiting = _money(help_text="Rewards and bonuses of work that waits for review.")
    hourly_pay = _money(allow_null=True)


class ProgressSerializer(serializers.Serializer[Any]):
    state = serializers.CharField(source="campaign.state")
    problem = serializers.CharField(source="campaign.problem")
    languages = LanguagesField(source="campaign.languages")
    next_action = serializers.CharField(source="progress.next_action")
    steps = BarSerializer(source="progress.bars", many=True)
    failed = serializers.IntegerField(source="progress.failed", help_text="Sentences.")
    open_slots = serializers.IntegerField(source="progress.open_slots")
    to_review = serializers.IntegerField(source="progress.to_review")
    mismatches = serializers.IntegerField(source="progress.mismatches")
    doubtful_charges = _texts(
        source="progress.doubtful_charges", help_text="Requests to hosted engines with no reply."
    )
    currency = serializers.CharField(source="campaign.currency")
    spending = SpendingSerializer(source="progress.spending")
    simulated = serializers.BooleanField(source="progress.is_simulated")


class ChargeSerializer(serializers.Serializer[Any]):
    engine = serializers.CharField()
    source_language = serializers.CharField(source="source")
    target_language = serializers.CharField(source="target")
    characters = serializers.IntegerField()
    is_exact = serializers.BooleanField()


class ResultsSerializer(serializers.Serializer[Any]):
    results = ImprovementRow(many=True)
    failures = serializers.DictField(child=serializers.CharField(), help_text="By sentence.")


class LanguageResultsSerializer(LanguageSerializer, ResultsSerializer):
    def to_representation(self, instance: Campaign) -> dict[str, Any]:
        failed = instance.current_entries().exclude(failure="")
        results = {
            "results": IMPROVEMENTS.rows(instance).order_by("entry"),
            "failures": dict(failed.values_list("sentence__key", "failure")),
        }
        return super().to_representation(standing_of(instance)._asdict() | results)


class ImprovementsSerializer(ResultsSerializer):
    """The results in the first target language, and under `languages` those in each."""

    campaign = serializers.CharField(source="campaign.name")
    state = serializers.CharField(source="campaign.state")
    problem = serializers.CharField(source="campaign.problem")
    languages = LanguageResultsSerializer(source="campaign.languages", many=True)


class CountSerializer(serializers.Serializer[Any]):
    count = serializers.IntegerField(help_text="How many were affected.")


class RehearsalSerializer(CountSerializer):
    work = AccountSerializer(help_text="What the simulated work so far would have taken people.")


class TranslationsSerializer(CountSerializer):
    notes = _texts(help_text="On how the files were read.")


class MemberSerializer(serializers.ModelSerializer[Membership]):
    username = serializers.CharField(source="user.username")
    role = serializers.CharField()

    class Meta:
        model = Membership
        fields = ["username", "role"]


class LinkSerializer(serializers.ModelSerializer[Worker]):
    worker = serializers.CharField(source="pseudonym")
    url = serializers.SerializerMethodField(help_text="It is its holder’s password.")

    class Meta:
        model = Worker
        fields = ["worker", "url", "languages", "is_expert", "is_blind"]
        read_only_fields = fields

    def get_url(self, worker: Worker) -> str:
        return site_url(self.context["request"]) + worker.link


class NewLinksSerializer(serializers.Serializer[Any]):
    results = LinkSerializer(many=True)
    warning = serializers.CharField(allow_blank=True, help_text="If the team cannot finish.")


class OpenLinkSerializer(serializers.Serializer[Any]):
    url = serializers.CharField()


class QuoteLineSerializer(serializers.Serializer[Any]):
    title = serializers.CharField(source="batch.title")
    assignments = serializers.IntegerField()
    reward = _money(help_text="For each assignment. In files, for a full HIT.")
    rewards = _money(help_text="For all the assignments.")
    fees = _money()
    screen_outs = _money(
        source="screen_outs.total", help_text="Set aside for those who fail the test."
    )
    minutes = serializers.IntegerField(help_text="For a HIT.")
    is_timed = serializers.BooleanField(help_text="The minutes are measured, not guessed.")
    hourly_pay = _money()


class QuoteSerializer(serializers.Serializer[Any]):
    lines = QuoteLineSerializer(source="quote.lines", many=True)
    total = serializers.DecimalField(20, 5, source="quote.total")
    total_in_all = serializers.DecimalField(
        20, 5, source="quote.total_in_all", help_text="The most to accept, with later HITs."
    )
    currency = serializers.CharField(source="quote.project.currency")
    budget_left = _money(source="quote.budget_left", allow_null=True)
    balance = _money(source="quote.balance", allow_null=True)
    warnings = _texts()
    promise = _texts(help_text="What will be delivered, and how it will be measured.")


class ListingSerializer(serializers.ModelSerializer[Listing]):
    title = serializers.CharField(source="batch.title")
    state = serializers.CharField()
    mismatches = _texts()

    class Meta:
        model = Listing
        fields = [
            *("id", "title", "channel", "state", "is_withdrawn", "external_id", "reward"),
            *("problem", "mismatches", "synced_at"),
        ]
        read_only_fields = fields


class ReceiverSerializer(serializers.Serializer[Any]):
    worker = serializers.CharField(source="name", help_text="Blank for the file with no name.")
    hits = serializers.IntegerField()
    awaited = serializers.IntegerField(help_text="Assignments whose slots are still kept.")
    sent_at = serializers.DateTimeField()


class AnswersSerializer(serializers.Serializer[Any]):
    stored = serializers.IntegerField()
    repeated = serializers.IntegerField()
    mended = serializers.IntegerField(help_text="Had been read in a wrong encoding.")
    surplus = serializers.IntegerField()
    rejected = serializers.IntegerField()
    refused = _texts(source="errors", help_text="Why, for each assignment that was not stored.")
    notes = _texts(help_text="On how the file was read, and on answers that found no slot.")
