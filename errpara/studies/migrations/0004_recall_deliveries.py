from django.db import migrations
from django.db.migrations.state import StateApps


def recall_deliveries(apps: StateApps, schema_editor: object) -> None:
    """Earlier deliveries have no stamps. They held a first translation, or a selected one."""
    model = apps.get_model("corpus", "DeliveredTranslation")
    entries = apps.get_model("campaigns", "Entry").objects.exclude(
        sentence__corpus__file_format__in=["", "text"]
    )
    written = {
        (sentence, text)
        for field in ("translation", "selections__variant__translation")
        for sentence, supplied, text in entries.values_list(
            "sentence", "sentence__supplied_translation", field
        )
        if text and text != supplied
    }
    model.objects.bulk_create((model(sentence_id=pk, text=text) for pk, text in written), 1000)


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0009_delivered_translations"),
        ("studies", "0003_several_controls_of_a_text"),
    ]

    operations = [migrations.RunPython(recall_deliveries, migrations.RunPython.noop)]
