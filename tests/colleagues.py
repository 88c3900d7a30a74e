from django.contrib.auth.models import Permission, User
from django.test import Client

from hits.access import grant


def staff(name, *codenames, **roles):
    """A logged-in client. `owner=campaign` or `viewer=campaign` gives its user that role."""
    user = User.objects.create_user(name, is_staff=True)
    user.user_permissions.set(Permission.objects.filter(codename__in=codenames))
    for role, campaign in roles.items():
        grant(project=campaign.project, user=user, role=role)
    client = Client()
    client.force_login(user)
    client.user = user
    return client
