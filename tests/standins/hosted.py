"""Fixtures that point a hosted engine at its stand-in."""

from contextlib import ExitStack

import pytest

from tests.standins import translation

CHAT = f"openai:{translation.OpenAI.model}"
SERVERS = {
    "google": translation.Google,
    "deepl": translation.DeepL,
    "amazon": translation.Amazon,
    CHAT: translation.OpenAI,
}
every_engine = pytest.mark.parametrize("name", SERVERS)


@pytest.fixture
def serve(monkeypatch):
    """`serve(name)` starts a stand-in. Its `waits` are the pauses that were skipped."""
    waits = []
    monkeypatch.setattr("errpara.engines.hosted.service.sleep", waits.append)
    with ExitStack() as stack:

        def start(name):
            server = stack.enter_context(SERVERS[name]())
            for variable, value in zip(server.variables, (server.url, server.key), strict=True):
                monkeypatch.setenv(variable, value)
            server.waits = waits
            return server

        yield start
