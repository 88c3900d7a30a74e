"""schemathesis makes requests from the schema, right and wrong, and holds each reply to it."""

import os

import pytest
import schemathesis
from django.core.signals import request_finished, request_started
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from rest_framework.authtoken.models import Token
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from errpara.campaigns.states import pause_campaign
from errpara.studies.improve.requests import start_improving
from errpara.wsgi import application
from hits.models import Assignment
from hits.quality.review import approve

EXAMPLES = int(os.environ.get("TEST_EXAMPLES", "4"))
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]


def paused_improvement(**request):
    pause_campaign(campaign=(campaign := start_improving(**request)))
    return campaign


@pytest.fixture
def schema(settings, monkeypatch):
    # No worker runs here, so a request to improve would wait its whole time.
    monkeypatch.setattr("errpara.api.views.delivery.start_improving", paused_improvement)
    settings.API_RATE = "1000000/min"
    # As Django's own test client does, or each request would end the test's transaction.
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield schemathesis.openapi.from_wsgi("/api/v1/schema/", application)
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


@pytest.mark.slow
def test_no_reply_is_a_server_error_or_departs_from_the_schema(schema, finished, admin_user):
    approve(assignments=Assignment.objects.all())
    headers = {"Authorization": f"Token {Token.objects.create(user=admin_user)}"}
    real = {"name": finished.name, "id": str(finished.entries.first().spans.first().pk)}
    statuses = set()

    def send(case, aims_at_study):
        if aims_at_study:  # or nearly every reply would be a 404
            case.path_parameters |= {k: v for k, v in real.items() if k in case.path_parameters}
        with transaction.atomic():
            response = case.call(headers=headers)
            case.validate_response(response, checks=CHECKS)
            transaction.set_rollback(True)
        statuses.add(response.status_code)

    for result in schema.get_all_operations():
        for mode in GenerationMode:
            cases = result.ok().as_strategy(generation_mode=mode)
            settings(
                max_examples=EXAMPLES,
                derandomize=True,
                deadline=None,
                phases=[Phase.generate],
                suppress_health_check=list(HealthCheck),
            )(given(cases, st.sampled_from([True, True, True, False]))(send))()
    assert {200, 201, 400, 404, 409} <= statuses
