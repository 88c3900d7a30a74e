from django.core.exceptions import ValidationError
from django.db.models import CharField

from errpara.campaigns.setting_groups import Group, Setting, text_file
from errpara.campaigns.settings import CommonSettings, Engine, TargetLanguage
from errpara.formats.glossary import parse_glossary
from errpara.formats.text import TextFile
from errpara.improving.judge import Judge
from errpara.improving.vocabulary import Vocabulary
from errpara.studies.rating.sliders.settings import RatingSettings
from evaluation.metrics import METRICS, Metric, judging_metrics, reported_metrics
from evaluation.text.protected import Glossary

ONE_LANGUAGE_ONLY = (
    "This needs readers of one target language, so it does not go with several. "
    "Rate the gain of each language afterwards."
)


class Terminology(Group):
    title = "Glossary"
    glossary = text_file(
        "glossary",
        "CSV or TBX. A term with a translation always gets it, and one with none is kept.",
        by_language=True,
        is_main=True,
    )

    def terms(self) -> Glossary:
        languages = self.campaign.source_language, self.campaign.target_language
        return parse_glossary(self.glossary_file, *languages)

    @property
    def glossary_file(self) -> TextFile:
        return TextFile("The glossary", self.glossary)

    def protected_terms(self) -> Glossary:
        """The terms of all the campaign's languages, which no rewrite may touch."""
        languages = map(Terminology.of, self.campaign.languages())
        return Glossary.keeping(term for each in languages for term in each.terms().terms)


def _metric_choices() -> dict[str, str]:
    return {name: metric.label for name, metric in METRICS.items()}


def _judge_choices() -> dict[str, str]:
    return {name: METRICS[name].label for name in judging_metrics()}


class Measuring(Group):
    title = "Metrics"
    metric: Setting[str] = Setting(
        CharField(
            "main metric",
            choices=_metric_choices,
            default="ter",
            help_text="The oracle picks by it, and the report opens with it.",
        )
    )
    judge: Setting[str] = Setting(
        CharField(
            "metric that judges",
            choices=_judge_choices,
            blank=True,
            default="",
            help_text="Leave blank for errpara’s own judge.",
        )
    )

    def judging_metric(self) -> Metric | None:
        return METRICS[self.judge](self.campaign.target_language) if self.judge else None

    def make_judge(self, vocabulary: Vocabulary | None = None) -> Judge:
        source, target = self.campaign.source_language, self.campaign.target_language
        metric = self.judging_metric()
        return Judge(language=source, target=target, vocabulary=vocabulary, metric=metric)

    def metrics(self) -> dict[str, Metric]:
        return reported_metrics(self.campaign.target_language, self.metric)

    def load_metrics(self) -> None:
        self.make_judge().load()
        for metric in self.metrics().values():
            metric.load()


class TranslationSettings(
    TargetLanguage, Engine, Terminology, Measuring, RatingSettings, CommonSettings
):
    """The settings of every study that delivers translations."""

    @property
    def keeps_supplied_translations(self) -> bool:
        return True

    def for_one_language(self) -> dict[str, object]:
        """The settings that ask for people who read the target language, and whether each does."""
        return {"scales": self.rating_scales}

    def check(self) -> None:
        super().check()
        asking = [name for name, is_set in self.for_one_language().items() if is_set]
        if self.campaign.edition_of_id and asking:
            raise ValidationError({asking[0]: ONE_LANGUAGE_ONLY})
