from decimal import Decimal
from typing import Any

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import Exists, F, OuterRef, Sum

KEPT = ("channel", "external_id", "note", "languages", "is_expert", "is_stranger", "origin")


def _can_share(head: Any, project: Any) -> bool:
    """Whether `project` can take on the members and the cap of `head`, and be no less private."""
    is_exposed = project.is_private and not head.memberships.exists()
    return head.currency == project.currency and not is_exposed


def _share_members(head: Any, campaign: Any) -> None:
    project = campaign.project
    project.lead, project.is_private = head, head.is_private
    project.save(update_fields=["lead", "is_private"])
    project.memberships.all().delete()
    for member in head.memberships.order_by("pk").values("user_id", "role", "is_invitation"):
        project.memberships.create(**member)
    campaign.corpus.owner = None
    campaign.corpus.save(update_fields=["owner"])
    campaign.is_borrowed |= campaign.follows.is_borrowed
    campaign.save(update_fields=["is_borrowed"])


def _spent(apps: Apps, project: Any) -> Decimal:
    turns = apps.get_model("hits", "Assignment").objects.filter(worker__project=project)
    bonuses = apps.get_model("hits", "Payment").objects.filter(assignment__in=turns, kind="bonus")
    lots = apps.get_model("hits", "Allotment").objects.filter(listing__batch__project=project)
    sums = [
        turns.aggregate(n=Sum("cost", default=0)),
        bonuses.exclude(status="cancelled").aggregate(n=Sum(F("amount") + F("fee"), default=0)),
        lots.aggregate(n=Sum(F("open_slots") * F("unit_cost"), default=0)),
    ]
    return Decimal(project.expenses + sum(each["n"] for each in sums))


def _share_cap(apps: Apps, first: Any, followers: list[Any]) -> None:
    """A budget that was given to the first campaign holds for all. Otherwise their caps add up."""
    is_archive = first.state == "archived"
    given = None if is_archive else first.settings.get("budget")
    if given is None:
        counted = [
            each for each in followers if each.state != "draft" or each.settings.get("budget")
        ]
        counted += [] if is_archive else [first]
        uncapped = [each for each in counted if each.project.budget is None]
        cap = None
        if len(uncapped) < len(counted):
            caps = sum(each.project.budget or 0 for each in counted)
            spent = sum(_spent(apps, each.project) for each in uncapped)
            cap = Decimal(caps + spent).quantize(Decimal("0.01"), "ROUND_UP")
        if any(each.settings.get("budget") is not None for each in followers):
            given = str(cap or 0)
        first.project.budget = cap
    first.project.ceiling = None
    first.project.save(update_fields=["budget", "ceiling"])
    for each in followers if is_archive else [first, *followers]:
        each.settings["budget"] = given
        each.save(update_fields=["settings"])
    projects = apps.get_model("hits", "Project").objects
    projects.filter(lead=first.project_id).update(budget=None, ceiling=None)


def _bar_authors(apps: Apps, gain: Any) -> None:
    """Carry the people over to a rating that has yet to finish, as a new one would."""
    turns = apps.get_model("hits", "Assignment").objects.filter(worker=OuterRef("pk"))
    answers = apps.get_model("hits", "Answer").objects.filter(value__has_key="text")
    written = answers.filter(item__hit__batch__project=gain.follows.project_id)
    for pk in gain.corpus.sentences.exclude(pk__in=gain.entries.values("sentence")).values_list(
        "pk", flat=True
    ):
        gain.entries.create(sentence_id=pk)
    rated = dict(gain.entries.values_list("sentence__key", "pk"))
    subjects = {
        pk: rated.get(key) for pk, key in gain.follows.entries.values_list("pk", "sentence__key")
    }
    wrote: dict[int, set[int]] = {}
    for worker, old, value in written.values_list("assignment__worker", "item__subject", "value"):
        if value["text"] and (subject := subjects.get(old)):
            wrote.setdefault(worker, set()).add(subject)

    people = gain.follows.project.workers.filter(is_simulated=False, erased_at=None)
    hits = apps.get_model("hits", "HIT").objects.filter(batch__project=gain.project_id)
    for person in people.filter(Exists(turns)).order_by("pk"):
        if person.pk not in wrote and (person.channel != "link" or person.is_stranger):
            continue
        named = gain.project.workers.filter(channel=person.channel, external_id=person.external_id)
        if not (worker := named.exclude(external_id="").first()):
            worker = gain.project.workers.create(**{name: getattr(person, name) for name in KEPT})
            worker.note = person.note or person.pseudonym * (person.channel == "link")
            worker.standing = "active" if person.standing == "active" else "blocked"
        worker.carried_from = person
        worker.save()
        own = wrote.get(person.pk, set())
        authorship = worker.authorships.model
        authorship.objects.bulk_create(authorship(worker=worker, subject=each) for each in own)
        worker.barred_hits.add(
            *hits.filter(items__subject__in=worker.authorships.values("subject"))
        )


def tie_follow_ups(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Give each follow-up its campaign's members and cap. Nobody gains a role in that campaign."""
    model: Any = apps.get_model("campaigns", "Campaign")
    campaigns = model.objects.filter(is_whole=True).order_by("pk")
    for campaign in campaigns.filter(follows__is_whole=True):
        head = campaign.follows.project.lead or campaign.follows.project
        if _can_share(head, campaign.project):
            _share_members(head, campaign)
            if campaign.preset == "systems" and campaign.state != "finished":
                _bar_authors(apps, campaign)
    for first in campaigns.filter(project__followers__isnull=False).distinct():
        _share_cap(apps, first, list(campaigns.filter(project__lead=first.project_id)))


class Migration(migrations.Migration):
    dependencies = [
        ("campaigns", "0021_drop_columns_of_spans_and_readers"),
        ("hits", "0016_followers"),
    ]

    operations = [migrations.RunPython(tie_follow_ups, migrations.RunPython.noop)]
