"""What a researcher may see and change. The admin, the API and the exports all ask here."""

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from errpara.campaigns.models import Campaign
from errpara.corpus.models import Corpus
from errpara.errors import UserError
from hits.access import Role, Visitor, projects_for


def campaigns_for(user: Visitor, *, change: bool = False) -> QuerySet[Campaign]:
    if change:
        projects = projects_for(user, permission="campaigns.change_campaign", role=Role.OWNER)
    else:
        projects = projects_for(user, permission="campaigns.view_campaign")
    return Campaign.objects.filter(project__in=projects)


def corpora_for(user: Visitor, *, change: bool = False) -> QuerySet[Corpus]:
    if not (user.is_authenticated and user.is_active):
        return Corpus.objects.none()
    if user.is_superuser:
        return Corpus.objects.all()
    may_change_unowned = user.has_perm("corpus.change_corpus")
    if change:
        # Sentences added to a corpus enter all its campaigns, and spend their money.
        foreign = Campaign.objects.exclude(pk__in=campaigns_for(user, change=True))
        allowed = Q(owner=user) & ~Q(pk__in=foreign.values("corpus"))
        if may_change_unowned:
            private = foreign.filter(project__is_private=True)
            allowed |= Q(owner=None) & ~Q(pk__in=private.values("corpus"))
    else:
        joined = Campaign.objects.filter(project__memberships__user=user)
        allowed = Q(owner=user) | Q(pk__in=joined.values("corpus"))
        if may_change_unowned or user.has_perm("corpus.view_corpus"):
            allowed |= Q(owner=None)
    return Corpus.objects.filter(allowed)


def find_user(username: str) -> User:
    if user := User.objects.filter(username=username).first():
        return user
    raise UserError(f"There is no user '{username}'. Add them in the admin.")
