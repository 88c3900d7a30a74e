"""An account for a colleague who has none. It gives access to one campaign, and nothing else."""

from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.db import transaction
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from errpara.campaigns.models import Campaign
from errpara.core.validation import check
from evaluation.errors import UserError
from hits.access import Role, grant, projects_for
from hits.models import Membership

# What the group Researchers gives. Making campaigns opens nobody else's.
HARMLESS = {"campaigns.add_campaign", "corpus.add_corpus"}


@transaction.atomic
def invite(*, campaign: Campaign, username: str, role: str) -> None:
    if User.objects.filter(username__iexact=username).exists():
        raise UserError(f"There already is a user '{username}'. Add them, or choose another name.")
    user = User(username=username, is_staff=True)
    user.set_unusable_password()
    check(user)
    user.save()
    grant(project=campaign.project, user=user, role=role, is_invitation=True)


def is_invited(user: User) -> bool:
    """Whether the account is unused, and opens only the campaign whose owners hold its link."""
    has_more = user.is_superuser or user.get_all_permissions() - HARMLESS or user.corpus_set.all()
    is_unused = not (user.has_usable_password() or user.last_login)
    invitations = Membership.objects.filter(user=user).values_list("is_invitation", flat=True)
    return is_unused and not has_more and set(invitations) == {True}


def invitation_path(user: User, *, issuer: User) -> str:
    """The path of an unused invitation. Each owner has their own, as whoever sees it can use it."""
    if not is_invited(user):
        return ""
    key = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("admin:invited", args=[issuer.pk, key, tokens_of(issuer.pk).make_token(user)])


def tokens_of(issuer: int) -> PasswordResetTokenGenerator:
    tokens = PasswordResetTokenGenerator()
    tokens.key_salt = f"invitation by {issuer}"
    return tokens


def still_stands(user: User, *, issuer: int) -> bool:
    """Whether the invitation is unused, and its issuer could make it again today."""
    if not (is_invited(user) and (owner := User.objects.filter(pk=issuer).first())):
        return False
    owned = projects_for(owner, permission="campaigns.change_campaign", role=Role.OWNER)
    return owned.filter(memberships__user=user).exists()
