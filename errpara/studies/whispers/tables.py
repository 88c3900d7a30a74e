"""The table of what each step made of each sentence."""

from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Left, Length
from rest_framework import serializers

from errpara.campaigns.exports import Table
from errpara.campaigns.models import Campaign
from errpara.studies.whispers.models import Output


class OutputRow(serializers.ModelSerializer[Output]):
    sentence = serializers.CharField(source="entry.sentence.key")
    step = serializers.CharField(source="step.path")
    language = serializers.CharField(source="step.language")
    engine = serializers.CharField(source="step.engine", allow_blank=True)
    worker = serializers.CharField(source="answer.assignment.worker.pseudonym", allow_null=True)
    simulated = serializers.BooleanField()

    class Meta:
        model = Output
        fields = [
            *("id", "sentence", "step", "parent", "language", "text"),
            *("engine", "worker", "stage", "failure", "simulated"),
        ]


def _outputs(campaign: Campaign) -> QuerySet[Output]:
    outputs = (
        Output.objects.of(campaign)
        .with_sentences()
        .select_related("step", "answer__assignment__worker")
    )
    simulated = Output.objects.filter(
        entry=OuterRef("entry"), answer__assignment__worker__is_simulated=True
    )
    return outputs.annotate(
        simulated=Exists(
            simulated.filter(step__path=Left(OuterRef("step__path"), Length("step__path")))
        )
    )


OUTPUTS = Table(
    "outputs",
    OutputRow,
    _outputs,
    "entry__sentence",
    "when a Whispers campaign runs",
    filters={
        "document": "entry__sentence__document",
        "step": "step__path",
        "language": "step__language",
        "worker": "answer__assignment__worker__pseudonym",
        "stage": "stage",
    },
)
