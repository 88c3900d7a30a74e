from hashlib import sha256
from typing import Any

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def _may(apps: Apps, user: Any, codename: str) -> bool:
    named = {"codename": codename, "content_type__app_label": "campaigns"}
    permissions = apps.get_model("auth", "Permission").objects.filter(**named)
    return bool(permissions.filter(models.Q(user=user) | models.Q(group__user=user)).exists())


def _may_have_borrowed(apps: Apps, user: Any, campaign: Any) -> bool:
    """Anyone else was given `campaign` by an administrator."""
    earlier = campaign.corpus.campaigns.filter(pk__lt=campaign.pk, project__memberships__user=user)
    return earlier.exists() or _may(apps, user, "add_campaign")


def _has_file(apps: Apps, user: Any, corpus: Any, campaigns: list[Any]) -> bool:
    """Whether `user` has the file of `corpus` as its owner, or through one of `campaigns`."""
    roles = apps.get_model("hits", "Membership").objects.filter(user=user, role="owner")
    is_owner = roles.filter(project__in=[each.project_id for each in campaigns]).exists()
    is_clerk = _may(apps, user, "change_campaign")
    is_shared = any(not each.project.is_private for each in campaigns)
    return user.is_superuser or corpus.owner_id == user.pk or is_owner or (is_clerk and is_shared)


def take_back_files(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Viewers' clones had the corpus's file, and their campaigns to fix errors a copy of it."""
    roles = apps.get_model("hits", "Membership").objects.filter(role="owner").order_by("pk")
    originals: dict[bytes, list[tuple[Any, list[Any]]]] = {}
    for corpus in apps.get_model("corpus", "Corpus").objects.order_by("pk"):
        if not (part := corpus.file_parts.first()):
            continue
        with_file: list[Any] = []
        for campaign in corpus.campaigns.order_by("pk"):
            maker = roles.filter(project=campaign.project_id).first()
            if (
                with_file
                and maker
                and _may_have_borrowed(apps, maker.user, campaign)
                and not _has_file(apps, maker.user, corpus, with_file)
            ):
                campaign.is_borrowed = True
                campaign.save(update_fields=["is_borrowed"])
            else:
                with_file.append(campaign)
        # Only a campaign to fix errors has known errors, and none of them has the only copy.
        same = originals.setdefault(sha256(part.data).digest(), [])
        if not corpus.sentences.exclude(known_errors={}).exists():
            same.append((corpus, with_file))
        elif same and corpus.owner and not any(_has_file(apps, corpus.owner, *o) for o in same):
            corpus.file_parts.all().delete()


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("campaigns", "0017_forget_empty_replies"),
        ("corpus", "0008_context"),
        ("hits", "0011_standing_orders"),
    ]

    operations = [
        migrations.AddField(
            model_name="campaign",
            name="is_borrowed",
            field=models.BooleanField(
                default=False,
                editable=False,
                help_text="A viewer made it, so it lacks the corpus’s file.",
            ),
        ),
        migrations.RunPython(take_back_files, migrations.RunPython.noop),
    ]
