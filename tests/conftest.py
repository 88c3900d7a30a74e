import pytest

from errpara.engines import registry
from errpara.improving import embedding
from tests import standins
from tests import toy as toys

# A test that uses one of these, directly or through another fixture, is marked `slow`.
SLOW_FIXTURES = {"browser", "errpara", "python", "real_models", "marian", "stanza_folder"}


def pytest_itemcollected(item):
    if SLOW_FIXTURES.intersection(item.fixturenames):
        item.add_marker("slow")


def pytest_terminal_summary(terminalreporter, config):
    if config.option.markexpr == "not slow":
        terminalreporter.write_line(
            "Left out: the browser, process, model and fault tests. `make test-slow` runs them."
        )


@pytest.fixture
def toy(monkeypatch):
    engine = toys.Toy()
    monkeypatch.setitem(registry.TRANSLATORS, "toy", lambda: engine)
    monkeypatch.setitem(registry.PARSERS, "toy", toys.ToyParser)
    monkeypatch.setattr(embedding, "load_meaning_encoder", toys.ToyEncoder)
    embedding.embed.cache_clear()
    yield engine
    embedding.embed.cache_clear()
    registry.get_translator.cache_clear()


@pytest.fixture
def toy_aligner(monkeypatch):
    """With it, and the parser that needs no model, marks find their source with no download."""
    for module in ("components", "steps.marks"):
        monkeypatch.setattr(f"errpara.studies.error_driven.{module}.load_aligner", toys.ToyAligner)
    monkeypatch.setattr(registry, "default_parsers", lambda language: ["words"])


@pytest.fixture
def finished(db, toy):
    """Three sentences, with spans of 2 and 3 distinct paraphrases, through to the end."""
    texts = [toys.TWO_SPANS, toys.ONE_SPAN, toys.NO_SPAN]
    references = [
        [toys.foreign("The bad ruling stunned the dark lake."), toys.foreign("She wept."), "We-o"],
    ]
    campaign = toys.run(toys.make_campaign(*texts, references=references))
    toys.paraphrase(
        campaign,
        {"The grim verdict": "The bad ruling", "the murky pond": "the dark lake"},
        {"The grim verdict": "The bad ruling", "the murky pond": "=the <b>dim</b> 😀 pool"},
        {"The grim verdict": "The sad ruling", "the murky pond": "the dark pond"},
    )
    toys.verify(campaign, [], [], ["the dark pond"])
    return campaign


@pytest.fixture
def no_backoff(monkeypatch):
    """The clients still retry, but without the pauses."""
    monkeypatch.setattr("botocore.retries.standard.ExponentialBackoff.delay_amount", lambda *_: 0)
    monkeypatch.setattr("urllib3.util.retry.Retry.sleep", lambda *_: None)
    monkeypatch.setattr("errpara.campaigns.channels.SECONDS_BETWEEN_ROUNDS", 0)


@pytest.fixture
def mturk(monkeypatch, settings, no_backoff):
    with standins.MTurk() as server:
        monkeypatch.setenv("AWS_ENDPOINT_URL_MTURK", server.url)
        settings.MTURK_ORIGINS = [server.url]
        yield server


@pytest.fixture
def prolific(settings, no_backoff):
    with standins.Prolific() as server:
        settings.PROLIFIC_URL = server.url
        yield server
