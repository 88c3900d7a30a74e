from django.db import migrations
from django.db.migrations.state import StateApps


def merge_flags(apps: StateApps, schema_editor: object) -> None:
    """Store three flags as the values of `search` and `machine_role` that do the same."""
    campaigns = apps.get_model("campaigns", "Campaign").objects
    for pk, settings in list(campaigns.values_list("pk", "settings")):
        if settings.pop("keep_own_words", False) and settings.get("search", "all") == "all":
            settings["search"] = "subsets"
        if settings.pop("offers_suggestions", False):
            settings["machine_role"] = "suggest"
        # Where machines go first, none of their paraphrases is left to suggest.
        if settings.pop("machine_first", False):
            settings["machine_role"] = "first"
        campaigns.filter(pk=pk).update(settings=settings)


class Migration(migrations.Migration):
    dependencies = [("error_driven", "0004_take_columns_from_entries")]

    operations = [migrations.RunPython(merge_flags)]
