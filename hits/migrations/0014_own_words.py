from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("hits", "0013_files_and_their_receivers"),
    ]

    operations = [
        migrations.AlterField(
            model_name="assignment",
            name="status",
            field=models.CharField(
                choices=[
                    ("leased", "Leased"),
                    ("submitted", "Submitted"),
                    ("returned", "Returned"),
                    ("expired", "Expired"),
                    ("surplus", "Submitted without a slot"),
                    ("excluded", "Left out of the results"),
                    ("own-words", "Left out, as it shows the worker’s own words"),
                    ("claimed", "Claimed"),
                    ("unconfirmed", "Not confirmed by the platform"),
                    ("replaced", "Answers that another version replaces"),
                    ("screened-out", "Paid for failing the test"),
                ],
                default="leased",
                max_length=12,
            ),
        ),
    ]
