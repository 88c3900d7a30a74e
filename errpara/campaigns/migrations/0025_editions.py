import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("campaigns", "0024_drop_screening_item"),
        ("corpus", "0010_editions"),
        ("hits", "0016_followers"),
    ]

    operations = [
        migrations.AddField(
            model_name="campaign",
            name="edition_of",
            field=models.ForeignKey(
                blank=True,
                editable=False,
                help_text="The campaign for which this translates into one more language.",
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="editions",
                to="campaigns.campaign",
            ),
        ),
        migrations.AddField(
            model_name="entry",
            name="source",
            field=models.ForeignKey(
                blank=True,
                help_text="In an edition, the main campaign’s first sentence with the same text.",
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="editions",
                to="campaigns.entry",
            ),
        ),
        migrations.AlterField(
            model_name="campaign",
            name="project",
            field=models.ForeignKey(
                blank=True,
                editable=False,
                on_delete=django.db.models.deletion.CASCADE,
                to="hits.project",
            ),
        ),
        migrations.AddConstraint(
            model_name="campaign",
            constraint=models.UniqueConstraint(
                condition=models.Q(("edition_of", None)),
                fields=("project",),
                name="one_main_campaign",
            ),
        ),
    ]
