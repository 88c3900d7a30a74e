import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0009_delivered_translations"),
    ]

    operations = [
        migrations.AddField(
            model_name="corpus",
            name="edition_of",
            field=models.ForeignKey(
                blank=True,
                editable=False,
                help_text="The corpus whose text this has, with the translations of another language.",
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="editions",
                to="corpus.corpus",
            ),
        ),
    ]
