"""Which researchers may see or run a project.

A private project belongs to its members. Any other is governed by Django's model permissions.
A lead and its followers always have the same members.
"""

from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction
from django.db.models import Q, QuerySet

from evaluation.errors import UserError
from hits.models import Membership, Project

Role = Membership.Role
Visitor = User | AnonymousUser


def projects_for(user: Visitor, *, permission: str, role: str = Role.VIEWER) -> QuerySet[Project]:
    """The projects in which `user` has at least `role`, and with `permission` all shared ones."""
    if not (user.is_authenticated and user.is_active):
        return Project.objects.none()
    projects = Project.objects.filter(is_whole=True)
    if user.is_superuser:
        return projects
    held = Membership.objects.filter(user=user, role__in=[role, Role.OWNER])
    allowed = Q(pk__in=held.values("project"))
    if user.has_perm(permission):
        allowed |= Q(is_private=False)
    return projects.filter(allowed)


@transaction.atomic
def grant(*, project: Project, user: User, role: str, is_invitation: bool = False) -> None:
    """Give `user` this role in place of any other. The project is private from then on."""
    family = _lock_family(project)
    if role != Role.OWNER:
        _keep_an_owner(project, user)
    project.family().filter(is_private=False).update(is_private=True)
    project.is_private = True
    new = {"role": Role(role), "is_invitation": is_invitation}
    for each in family:
        each.memberships.update_or_create(user=user, defaults={"role": role}, create_defaults=new)


@transaction.atomic
def revoke(*, project: Project, user: User) -> None:
    family = _lock_family(project)  # or two owners could each remove the other
    _keep_an_owner(project, user)
    Membership.objects.filter(project__in=family, user=user).delete()


@transaction.atomic
def follow(*, project: Project, earlier: Project) -> None:
    """Give a new project the members and the budget of an earlier one, from now on."""
    head = Project.objects.select_for_update(no_key=True).get(pk=earlier.head_id)
    project.lead, project.is_private = head, head.is_private
    project.save(update_fields=["lead", "is_private"])
    members = head.memberships.order_by("pk").values("user_id", "role", "is_invitation")
    Membership.objects.bulk_create(Membership(project=project, **each) for each in members)


def _lock_family(project: Project) -> list[Project]:
    """Lock the lead last, as those who spend do, and then look again for new followers."""
    list(project.family().select_for_update(no_key=True).order_by("-pk"))
    return list(project.family())


def _keep_an_owner(project: Project, leaving: User) -> None:
    owners = project.memberships.filter(role=Role.OWNER).values_list("user", flat=True)
    if list(owners) == [leaving.pk]:
        raise UserError(f"{leaving} is the only owner of {project}. Name another owner first.")
