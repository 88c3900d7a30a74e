"""Issues and revokes API tokens. A user has at most one, which can do what they can."""

from django.contrib.auth.models import User
from rest_framework.authtoken.models import Token


def issue_token(*, user: User) -> str:
    """Return the user's token, made if need be."""
    return Token.objects.get_or_create(user=user)[0].key


def revoke_token(*, user: User) -> bool:
    """Delete the user's token, and return whether they had one."""
    deleted, _ = Token.objects.filter(user=user).delete()
    return bool(deleted)
