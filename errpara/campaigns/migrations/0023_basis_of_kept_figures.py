from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("campaigns", "0022_tie_follow_ups"),
    ]

    operations = [
        migrations.AddField(
            model_name="keptfigures",
            name="basis",
            field=models.CharField(
                blank=True, help_text="As its study’s Reporter has it.", max_length=64
            ),
        ),
    ]
