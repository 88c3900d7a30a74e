from collections.abc import Iterator
from functools import cached_property

from django.db.models import Count, Q
from django.template.defaultfilters import pluralize

from errpara.campaigns.estimates import Estimate, total
from errpara.campaigns.guide import FIRST_THAT_LOADS, Advice, Bar
from errpara.campaigns.hosted_charges import Charge
from errpara.campaigns.models import Entry
from errpara.studies.rating.report import why_no_ranking
from errpara.studies.rating.sliders.study import SliderGuide
from errpara.studies.whispers.chains import Operation
from errpara.studies.whispers.charges import method_charges
from errpara.studies.whispers.forecast import Forecast, forecast
from errpara.studies.whispers.methods import foreseen_gaps, methods_left_out
from errpara.studies.whispers.models import MethodStage, Output
from errpara.studies.whispers.outputs import BY_PEOPLE
from errpara.studies.whispers.settings import Settings
from hits.money.quotes import Quote


class MethodGuide(SliderGuide):
    has_specialists = True
    outlook_template = "whispers/outlook.html"

    @cached_property
    def forecast(self) -> Forecast:
        return forecast(self.campaign)

    def promise(self) -> list[str]:
        rated = "by people’s ratings and " if Settings.of(self.campaign).rating_scales else ""
        return [
            "You get each method’s paraphrases.",
            f"The methods are compared {rated}by how far they differ from the source.",
        ]

    def count_words(self) -> int:
        discarded = self.campaign.entries.filter(stage=Entry.Stage.DISCARDED)
        return self.campaign.corpus.count_words(
            without=discarded.values_list("sentence", flat=True)
        )

    def estimate(self) -> Estimate:
        return super().estimate() + total(each.cost for each in self.forecast.work.values())

    def charges(self) -> list[Charge]:
        return method_charges(self.campaign)

    def foreseen_gaps(self) -> list[str]:
        return foreseen_gaps(self.campaign)

    def setup(self) -> dict[str, str]:
        return {"Engine": self.campaign.engine or FIRST_THAT_LOADS}

    def left_out(self) -> str:
        count = len(methods_left_out(self.campaign))
        said = f"{count} method{pluralize(count, ' is,s are')} left out, for want of an engine"
        return said if count else ""

    def needs_other_languages(self) -> bool:
        return True

    def link_advice(self) -> str:
        return (
            "Whoever translates back must never have seen the original, so make some links for "
            "that alone. Raters cannot be writers."
        )

    def publishing_notes(self, quote: Quote) -> Iterator[str]:
        if not quote.goes_on_by_itself:
            yield "Later steps and ratings open as work arrives. Publish them separately."

    def bars(self) -> list[Bar]:
        counts, bars = self.stage_counts(), []
        if Settings.of(self.campaign).screening != Settings.Screening.OFF:
            bars.append(self.bar_beyond("Screen", counts, [MethodStage.FLAG, MethodStage.SCREEN]))
        outputs = Output.objects.filter(step__campaign=self.campaign)
        for label, operations in (("Translate", [Operation.MT]), ("Write", BY_PEOPLE)):
            totals = outputs.filter(step__operation__in=operations).aggregate(
                done=Count("pk", filter=Q(stage__in=Output.ENDED)), total=Count("pk")
            )
            bars.append(Bar(label, totals["done"], totals["total"], "texts"))
        return [*bars, self.sentence_bar("Measure", counts, Entry.ENDED), *self.rating_bars()]

    def why_no_result(self) -> Advice | None:
        return why_no_ranking(self.campaign)

    def failed_sentences(self) -> int:
        outputs = Output.objects.filter(step__campaign=self.campaign, stage=Output.Stage.FAILED)
        # A union, since an OR would read every sentence.
        failed = self.campaign.entries.filter(stage=Entry.Stage.FAILED).values("pk")
        return failed.union(outputs.order_by().values("entry")).count()
