import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("campaigns", "0020_hidden_while_unfinished"),
        ("hits", "0015_hidden_while_unfinished"),
        ("studies", "0005_archived_gain"),
    ]

    operations = [
        migrations.RenameModel("Candidate", "RatedText"),
        migrations.RenameField("showing", "candidate", "rated_text"),
        migrations.CreateModel(
            name="RaterCheck",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "basis",
                    models.CharField(
                        help_text="A digest of what it was computed from.", max_length=64
                    ),
                ),
                ("ratings", models.PositiveIntegerField(help_text="Of real texts.")),
                ("controls", models.PositiveIntegerField()),
                (
                    "p_value",
                    models.FloatField(
                        blank=True, help_text="None with too few controls.", null=True
                    ),
                ),
                ("is_passed", models.BooleanField()),
                (
                    "marked",
                    models.JSONField(
                        help_text="The severity and kind of each sort of error they marked."
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Rating",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("rating", "Rating"),
                            ("control", "Of a degraded copy"),
                            ("aside", "A tutorial or a filler from a file, kept but not counted"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "scale",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("adequacy", "Paraphrase adequacy"),
                            ("fluency", "Relative fluency"),
                            ("translation-adequacy", "Translation adequacy"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "systems",
                    models.JSONField(
                        blank=True,
                        default=list,
                        help_text="Empty for those of its text, which may change.",
                    ),
                ),
                ("score", models.FloatField(blank=True, null=True)),
                (
                    "marks",
                    models.JSONField(
                        blank=True, help_text="None if the rater could mark none.", null=True
                    ),
                ),
                (
                    "text",
                    models.TextField(
                        blank=True, help_text="As it was shown, where marks could be made."
                    ),
                ),
                (
                    "is_prefilled",
                    models.BooleanField(default=False, help_text="The rater was given marks."),
                ),
                (
                    "started",
                    models.FloatField(
                        default=0, help_text="In seconds since 1970, as Appraise has it."
                    ),
                ),
                ("ended", models.FloatField(default=0)),
                (
                    "imported",
                    models.JSONField(
                        blank=True, default=dict, help_text="Its file's names for things."
                    ),
                ),
                (
                    "digest",
                    models.CharField(
                        blank=True, help_text="Of its row in that file.", max_length=64
                    ),
                ),
                (
                    "is_pending",
                    models.BooleanField(
                        default=False, help_text="Hidden until all its file is stored."
                    ),
                ),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="ratedtext",
            name="one_candidate",
        ),
        migrations.RenameIndex(
            model_name="ratedtext",
            new_name="rated_text_new",
            old_name="candidate_new",
        ),
        migrations.AddField(
            model_name="ratedtext",
            name="statistics",
            field=models.JSONField(blank=True, default=dict, help_text="By metric."),
        ),
        migrations.AddField(
            model_name="ratedtext",
            name="suggested",
            field=models.JSONField(blank=True, default=list, help_text="Marks to begin with."),
        ),
        migrations.AddField(
            model_name="showing",
            name="systems",
            field=models.JSONField(
                blank=True, default=list, help_text="As its ratings will have them."
            ),
        ),
        migrations.AlterField(
            model_name="ratedtext",
            name="entry",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="rated_texts",
                to="campaigns.entry",
            ),
        ),
        migrations.AlterField(
            model_name="ratedtext",
            name="key",
            field=models.CharField(
                help_text="Its one system, or a digest of its scale, languages and texts.",
                max_length=100,
            ),
        ),
        migrations.AlterField(
            model_name="ratedtext",
            name="language",
            field=models.CharField(blank=True, max_length=35),
        ),
        migrations.AlterField(
            model_name="ratedtext",
            name="paraphrase",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="rated_texts",
                to="studies.paraphrase",
            ),
        ),
        migrations.AlterField(
            model_name="ratedtext",
            name="scale",
            field=models.CharField(
                blank=True,
                choices=[
                    ("adequacy", "Paraphrase adequacy"),
                    ("fluency", "Relative fluency"),
                    ("translation-adequacy", "Translation adequacy"),
                ],
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="ratedtext",
            name="source",
            field=models.TextField(blank=True),
        ),
        migrations.AlterField(
            model_name="ratedtext",
            name="source_language",
            field=models.CharField(blank=True, max_length=35),
        ),
        migrations.AlterField(
            model_name="ratedtext",
            name="state",
            field=models.CharField(
                choices=[
                    ("new", "New"),
                    ("posted", "Offered to raters, or rated elsewhere"),
                    ("spared", "Not bought, as the sample or the adaptive spending left it out"),
                ],
                default="new",
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="ratedtext",
            name="text",
            field=models.TextField(blank=True),
        ),
        migrations.AlterField(
            model_name="showing",
            name="is_swapped",
            field=models.BooleanField(default=False, help_text="Its source is text B, not text A."),
        ),
        migrations.AddConstraint(
            model_name="ratedtext",
            constraint=models.UniqueConstraint(fields=("entry", "key"), name="one_rated_text"),
        ),
        migrations.AddField(
            model_name="ratercheck",
            name="worker",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="hits.worker"
            ),
        ),
        migrations.AddField(
            model_name="rating",
            name="answer",
            field=models.OneToOneField(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="rating",
                to="hits.answer",
            ),
        ),
        migrations.AddField(
            model_name="rating",
            name="entry",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="ratings",
                to="campaigns.entry",
            ),
        ),
        migrations.AddField(
            model_name="rating",
            name="rated_text",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="ratings",
                to="studies.ratedtext",
            ),
        ),
        migrations.AddField(
            model_name="rating",
            name="worker",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="ratings",
                to="hits.worker",
            ),
        ),
        migrations.AddIndex(
            model_name="rating",
            index=models.Index(fields=["worker", "is_pending"], name="rating_by_worker"),
        ),
        migrations.AddConstraint(
            model_name="rating",
            constraint=models.UniqueConstraint(
                condition=models.Q(
                    models.Q(("scale", ""), _negated=True),
                    models.Q(("role", "rating"), ("answer", None), _connector="OR"),
                ),
                fields=("rated_text", "worker", "role"),
                name="one_slider_rating",
            ),
        ),
    ]
