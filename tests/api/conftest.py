import pytest
from django.contrib.auth.models import Permission
from django.core.cache import cache
from rest_framework.authtoken.models import Token
from rest_framework.test import APIClient


@pytest.fixture(autouse=True)
def _database_and_engine(db, toy):
    cache.clear()


@pytest.fixture
def researcher(django_user_model):
    user = django_user_model.objects.create_user("researcher", is_staff=True)
    user.user_permissions.set(Permission.objects.filter(codename__regex="^add_(campaign|corpus)$"))
    return user


@pytest.fixture
def api(researcher):
    """Takes paths under /api/v1/, checks the status, and gives the JSON or the text."""
    client = APIClient(headers={"Authorization": f"Token {Token.objects.create(user=researcher)}"})

    def call(line, data=None, *, status=200, format="json", **options):
        method, path = line.split(maxsplit=1)
        options |= {} if method == "GET" or "content_type" in options else {"format": format}
        response = getattr(client, method.lower())(f"/api/v1/{path}", data, **options)
        body = response.getvalue()
        assert response.status_code == status, body
        if status >= 400:
            assert list(response.json()) == ["detail", "code", "errors"]
        return response.json() if response.get("Content-Type") == "application/json" else body

    return call
