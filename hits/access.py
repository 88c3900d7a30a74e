"""Which researchers may see or run a project.

A private project belongs to its members. Any other is governed by Django's model permissions.
"""

from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction
from django.db.models import Q, QuerySet

from evaluation.errors import UserError
from hits.models import Membership, Project

Role = Membership.Role
Visitor = User | AnonymousUser


def projects_for(user: Visitor, *, permission: str, role: str = Role.VIEWER) -> QuerySet[Project]:
    """Those in which `user` has at least `role`, and with `permission` all that are not private."""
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
def grant(*, project: Project, user: User, role: str) -> Membership:
    """Give `user` this role in place of any other. The project is private from then on."""
    project.lock()
    if role != Role.OWNER:
        _keep_an_owner(project, user)
    Project.objects.filter(pk=project.pk).update(is_private=True)
    project.is_private = True
    return project.memberships.update_or_create(user=user, defaults={"role": Role(role)})[0]


@transaction.atomic
def revoke(*, project: Project, user: User) -> None:
    project.lock()  # or two owners could each remove the other
    _keep_an_owner(project, user)
    project.memberships.filter(user=user).delete()


def _keep_an_owner(project: Project, leaving: User) -> None:
    owners = project.memberships.filter(role=Role.OWNER).values_list("user", flat=True)
    if list(owners) == [leaving.pk]:
        raise UserError(f"{leaving} is the only owner of {project}. Name another owner first.")
