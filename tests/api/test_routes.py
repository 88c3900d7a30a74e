"""Every route, with every method, as each kind of outsider to one private campaign."""

import re

import pytest
from django.apps import apps
from django.contrib.auth.models import Permission, User
from django.contrib.contenttypes.models import ContentType
from django.db import connection, transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse
from django.utils.http import urlsafe_base64_encode
from rest_framework.authtoken.models import Token

from errpara.campaigns.models import Campaign, KeptFigures, Receipt
from errpara.corpus.models import Corpus
from errpara.studies.models import ErrorSpan
from hits.access import grant
from hits.models import Assignment, Worker
from hits.quality.review import approve
from tests.toy import NO_SPAN, make_campaign, new_worker

NAME = "Secret7"
CONTENT = [NAME, "grim verdict", "bad ruling"]
# Between them, these change something on every route that takes a form from an owner.
BODIES = [
    {},
    {"count": 1},
    {"name": "renamed"},
    {"username": "viewer", "role": "owner"},
    {"action": "retry", "post": "yes", "note": "changed"},
    {"sentence": "3", "start": 3, "end": 7},
]


def routes(resolver=None, namespace="", arguments=()):
    for each in (resolver or get_resolver()).url_patterns:
        names = (*arguments, *each.pattern.regex.groupindex)
        if isinstance(each, URLResolver):
            yield from routes(each, f"{each.namespace}:" if each.namespace else namespace, names)
        elif each.name:
            yield namespace + each.name, names


def snapshot():
    """All that is stored of studies."""
    labels = ("campaigns", "corpus", "hits")
    models = [model for label in labels for model in apps.get_app_config(label).get_models(True)]
    for cache in (KeptFigures, Receipt):  # which anyone's request may fill
        models.remove(cache)
    with connection.cursor() as cursor:

        def rows(model):
            cursor.execute(f'SELECT * FROM "{model._meta.db_table}" ORDER BY 1')
            return cursor.fetchall()

        return [rows(model) for model in models]


class Study:
    def __init__(self, campaign):
        self.people = {
            name: User.objects.create_user(name, is_staff=True)
            for name in ("owner", "viewer", "rival")
        }
        approve(assignments=Assignment.objects.filter(pk=Assignment.objects.first().pk))
        for model in (Campaign, Corpus, type(campaign.project)):
            model.objects.update(name=NAME)
        Corpus.objects.update(owner=self.people["owner"])
        Worker.objects.update(note="A private note")
        for role in ("owner", "viewer"):
            grant(project=campaign.project, user=self.people[role], role=role)
        self.campaign, self.worker = campaign, new_worker(campaign)
        others = Worker.objects.exclude(pk=self.worker.pk)
        self.credentials = [
            *others.values_list("token", flat=True),
            *(campaign.project.open_token, "A private note"),
            Token.objects.create(user=self.people["owner"]).key,
        ]
        self.paths = [self._path(*route) for route in routes()]
        rival = self.people["rival"]
        grant(project=make_campaign(NO_SPAN, name="rival").project, user=rival, role="owner")
        # Even every model permission opens no private campaign.
        studies = Permission.objects.filter(content_type__app_label__regex="campaigns|corpus|hits")
        rival.user_permissions.set(studies)

    def _path(self, name, arguments):
        values = {
            "name": NAME,
            "table": "paraphrases",
            "extension": "csv",
            "file": "lattices.plf",
            "id": ErrorSpan.objects.first().pk,
            "language": "fr",
            "job": "paper",
            "uidb64": urlsafe_base64_encode(str(self.people["owner"].pk).encode()),
            "issuer": self.people["owner"].pk,
            "app_label": "campaigns",
            "content_type_id": ContentType.objects.get_for_model(Campaign).pk,
            "token": self.worker.token,
            "pk": Assignment.objects.first().pk,
            "object_id": self.campaign.pk,
        }
        if found := re.match(r"admin:(campaigns|corpus|hits)_([a-z]+)_", name):
            row = apps.get_model(*found.groups()).objects.order_by("pk").first()
            values["pk"] = values["object_id"] = row.pk if row else 1
        return reverse(name, kwargs={each: values[each] for each in arguments})

    def walk(self, who):
        """The text of each reply by its path, and the paths at which anything was changed."""
        client, replies, changed, before = Client(), {}, set(), snapshot()
        if who in self.people:
            client.force_login(self.people[who])
        for path in self.paths:
            is_own = self.worker.token in path
            if path == reverse("admin:logout") or (is_own and who != "worker"):
                continue
            # A list takes no form but its actions', and is slow to draw.
            bodies = BODIES[:1] if re.fullmatch(r"/admin/(\w+/){0,2}", path) else BODIES
            requests = [("get", None), *(("post", body) for body in bodies)]
            if path.startswith("/api/"):
                requests += [
                    ("patch", {"seed": 5}),
                    ("put", {"start": 0, "end": 3}),
                    ("delete", {}),
                ]
            for method, body in requests:
                options = {"content_type": "application/json"} if path.startswith("/api/") else {}
                with transaction.atomic(), connection.execute_wrapper(writes := Writes()):
                    response = getattr(client, method)(path, body, **options)
                    assert response.status_code < 500, (method, path)
                    if response.status_code < 300 and not is_own:
                        text = response.getvalue().decode(errors="replace")
                        replies[path] = replies.get(path, "") + text
                    if writes.any and snapshot() != before:
                        changed.add(path)
                    transaction.set_rollback(True)
        return replies, changed


class Writes:
    any = False

    def __call__(self, execute, sql, *rest):
        self.any |= sql.startswith(("INSERT", "UPDATE", "DELETE"))
        return execute(sql, *rest)


@pytest.fixture
def study(finished, settings):
    settings.API_RATE = "1000000/min"
    return Study(finished)


def showing(replies, secrets):
    return {path for path, text in replies.items() if any(each in text for each in secrets)}


@pytest.mark.slow
@pytest.mark.parametrize("who", ["anonymous", "worker", "rival"])
def test_an_outsider_sees_nothing_and_changes_nothing(study, who):
    replies, changed = study.walk(who)
    assert (showing(replies, CONTENT + study.credentials), changed) == (set(), set())


@pytest.mark.slow
def test_a_viewer_reads_the_results_but_no_credential_and_changes_nothing(study):
    replies, changed = study.walk("viewer")
    assert (showing(replies, study.credentials), changed) == (set(), set())
    report = reverse("admin:campaigns_campaign_report", args=[study.campaign.pk])
    exports = {f"/api/v1/campaigns/{NAME}/{end}" for end in ("spans/", "paraphrases.csv")}
    assert {report, *exports} <= showing(replies, CONTENT)


@pytest.mark.slow
def test_the_same_walk_by_the_owner_does_see_and_change(study):
    replies, changed = study.walk("owner")
    links = reverse("admin:campaigns_campaign_links", args=[study.campaign.pk])
    both = {links, f"/api/v1/campaigns/{NAME}/links/"}
    assert both <= showing(replies, study.credentials) & changed
