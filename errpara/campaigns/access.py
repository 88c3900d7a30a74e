"""What a researcher may see and change. The admin, the API and the exports all ask here."""

from functools import cached_property

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from errpara.campaigns.invitations import is_invited
from errpara.campaigns.models import Campaign
from errpara.corpus.models import Corpus
from evaluation.errors import UserError
from hits.access import Role, Visitor, grant, projects_for, revoke

VIEWERS_PERMISSIONS = {"campaigns.view_campaign", "hits.view_hit"}
NO_ROLE = "none"
ROLE_CHOICES = [*Role.values, NO_ROLE]


def campaigns_for(user: Visitor, *, change: bool = False) -> QuerySet[Campaign]:
    if change:
        projects = projects_for(user, permission="campaigns.change_campaign", role=Role.OWNER)
    else:
        projects = projects_for(user, permission="campaigns.view_campaign")
    return Campaign.objects.filter(project__in=projects)


def corpora_for(user: Visitor, *, change: bool = False) -> QuerySet[Corpus]:
    if not (user.is_authenticated and user.is_active):
        return Corpus.objects.none()
    if user.is_superuser or not change:
        return Corpus.objects.visible_to(user)
    # Sentences added to a corpus enter all its campaigns, and spend their money.
    foreign = Campaign.objects.exclude(pk__in=campaigns_for(user, change=True))
    follow_ups = campaigns_for(user, change=True).exclude(project__lead=None)
    used_by = Corpus.objects.used_by
    allowed = (Q(owner=user) | Q(pk__in=used_by(follow_ups))) & ~Q(pk__in=used_by(foreign))
    if user.has_perm("corpus.change_corpus"):
        private = foreign.filter(project__is_private=True)
        allowed |= Q(owner=None) & ~Q(pk__in=used_by(private))
    return Corpus.objects.listed().filter(allowed)


def borrows(user: Visitor, corpus: Corpus) -> bool:
    """Whether they know `corpus` only as a viewer, or by a campaign that a viewer made on it."""
    languages = corpus.languages()
    theirs = campaigns_for(user, change=True).filter(corpus__in=languages, is_borrowed=False)
    is_theirs = user.is_superuser or corpus.main.owner_id == user.pk or theirs.exists()
    return not is_theirs and campaigns_for(user).filter(corpus__in=languages).exists()


class Rights:
    """What one user may do with one campaign. Templates know it as `may`."""

    def __init__(self, user: Visitor, campaign: Campaign) -> None:
        self.user, self.campaign = user, campaign

    def use(self, permission: str) -> bool:
        """Whether they have the role, or on a shared campaign the permission, for this."""
        role = Role.VIEWER if permission in VIEWERS_PERMISSIONS else Role.OWNER
        projects = projects_for(self.user, permission=permission, role=role)
        return projects.filter(pk=self.campaign.project_id).exists()

    @cached_property
    def change(self) -> bool:
        return self.use("campaigns.change_campaign")

    @cached_property
    def see_file(self) -> bool:
        """The imported file may have columns that were never imported."""
        return self.change and not borrows(self.user, self.campaign.corpus)

    @cached_property
    def update(self) -> bool:
        """Whether they may give its corpus a new release."""
        corpora = corpora_for(self.user, change=True)
        return not self.campaign.is_archive and corpora.contains(self.campaign.corpus.main)

    @cached_property
    def review(self) -> bool:
        return self.use("hits.change_assignment")

    @cached_property
    def manage_workers(self) -> bool:
        return self.use("hits.change_worker")

    @cached_property
    def preview(self) -> bool:
        return self.use("hits.view_hit")

    @cached_property
    def share(self) -> bool:
        """A model permission is not enough, or its holder could take a shared campaign over."""
        return self.change and (self.campaign.project.is_private or self.user.is_superuser)

    @cached_property
    def clone(self) -> bool:
        may_add = self.user.has_perm("campaigns.add_campaign")
        return self.share or (may_add and self.use("campaigns.view_campaign"))


def find_user(username: str) -> User:
    if user := User.objects.filter(username=username).first():
        return user
    raise UserError(f"There is no user '{username}'. Invite them, under People.")


def set_role(*, campaign: Campaign, user: User, role: str) -> None:
    """Give `user` one of `ROLE_CHOICES`, in place of the one they have."""
    is_member, is_unused = campaign.project.memberships.filter(user=user).exists(), is_invited(user)
    if role == NO_ROLE:
        revoke(project=campaign.project, user=user)
        if is_member and is_unused:  # so that they can be invited again
            user.delete()
    elif is_unused and not is_member:
        raise UserError(f"{user} has an invitation to another campaign. Add them once they use it.")
    else:
        grant(project=campaign.project, user=user, role=role)
