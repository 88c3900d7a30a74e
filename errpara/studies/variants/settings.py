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


class Terminology(Group):
    title = "Glossary"
    glossary = text_file(
        "glossary",
        "CSV or TBX. A term with a translation always gets it, and one with none is kept.",
    )

    def terms(self) -> Glossary:
        languages = self.campaign.source_language, self.campaign.target_language
        return parse_glossary(TextFile("The glossary", self.glossary), *languages)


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
