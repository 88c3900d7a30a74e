from decimal import Decimal

from rest_framework import serializers

from errpara.campaigns.batches import estimate_hits, get_batch
from errpara.campaigns.collect import Collect
from errpara.campaigns.exports import Table
from errpara.campaigns.guide import Guide
from errpara.campaigns.models import Entry
from errpara.campaigns.reporter import Reporter
from errpara.campaigns.setting_groups import Group, count
from errpara.campaigns.settings import CommonSettings
from errpara.campaigns.steps import Bookkeeping
from errpara.campaigns.study import Study
from hits.models import Answer
from hits.offers import post_in_hits


class Reading(Group):
    title = "Reading"
    ease_readers = count("readers of a sentence", 2, most=9)


class Settings(Reading, CommonSettings):
    pass


def answers(campaign):
    return Answer.objects.filter(item__hit__batch__project=campaign.project_id)


class Post(Bookkeeping):
    name = "post sentences"

    def due(self):
        return self.campaign.entries.filter(stage=Entry.Stage.NEW).order_by("pk")

    def run(self, rows):
        post_in_hits(
            batch=get_batch(self.campaign, "ease"),
            contents=[{"text": entry.sentence.text, "entry": entry.pk} for entry in rows],
            size=5,
            slots=Settings.of(self.campaign).ease_readers,
        )
        return Entry.objects.filter(pk__in=[e.pk for e in rows]).update(stage=Entry.Stage.CROWD)


class CollectEase(Collect):
    name, kinds = "collect ease", ["ease"]

    def read(self, hits):
        full = self.campaign.hits().filter(pk__in=hits, unfilled_slots=0)
        entries = list(full.values_list("items__content__entry", flat=True))
        Entry.objects.filter(pk__in=entries).update(stage=Entry.Stage.DONE)
        return set()


class EaseRow(serializers.Serializer):
    text = serializers.CharField(source="item.content.text")
    ease = serializers.CharField(source="value.ease")


class EaseGuide(Guide):
    def estimate(self):
        campaign, readers = self.campaign, Settings.of(self.campaign).ease_readers
        items = campaign.corpus.sentences.count()
        reading = estimate_hits(campaign, "ease", items=items, per_hit=5, workers=readers)
        return super().estimate() + reading


class EaseReporter(Reporter):
    def figures(self, campaign):
        return {"easy": answers(campaign).filter(value__ease="easy").count()}

    def headline(self, report):
        return [f"Readers said easy {report['easy']} times."]


class Ease(Study):
    presets = {"ease": "Measure the ease of reading"}
    settings_class = Settings
    steps = [Post, CollectEase]
    guide_class = EaseGuide
    reporter = EaseReporter()
    tables = [Table("eases", EaseRow, answers, "", "when readers answer")]

    def first_stage(self):
        return Entry.Stage.NEW

    def batch_terms(self, batch):
        return {"reward": Decimal("0.25"), "seconds": 60, "minutes": 10}


STUDY = Ease
