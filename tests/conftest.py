import gc
import os
from contextlib import contextmanager
from copy import deepcopy

import pytest
from django.apps import apps
from django.core import serializers
from django.db import IntegrityError, transaction
from django.db.models.fields.related_descriptors import ForwardManyToOneDescriptor

from errpara.campaigns.models import Campaign
from errpara.engines import hub, registry
from errpara.improving import embedding
from tests import standins
from tests import toy as toys

# A test that uses one of these, directly or through another fixture, is marked `slow`.
SLOW_FIXTURES = {
    "browser",
    "errpara",
    "python",
    "apertium",
    "real_models",
    "marian",
    "spacy_pipeline",
    "stanza_folder",
}
REAL_MODELS = os.environ["ERRPARA_MODELS"]


def pytest_itemcollected(item):
    if SLOW_FIXTURES.intersection(item.fixturenames):
        item.add_marker("slow")


def pytest_collection_finish():
    """Spares the garbage collector its walks through all that the tests have imported."""
    gc.freeze()
    gc.set_threshold(50_000)


def pytest_terminal_summary(terminalreporter, config):
    if config.option.markexpr == "not slow":
        terminalreporter.write_line(
            "Left out: browser, process, model, fault and every-route tests. Run `make test-slow`."
        )


@pytest.fixture(autouse=True)
def _no_model_in_a_quick_test(request, monkeypatch, tmp_path_factory):
    """On a fresh machine the download alone would take the quick tests' five minutes."""
    if not request.node.get_closest_marker("slow"):
        remedy = "A quick test loads {}. Use the fixture `toy`, or `real_models`, which is slow."
        monkeypatch.setenv("ERRPARA_MODELS", str(tmp_path_factory.getbasetemp() / "no-models"))
        monkeypatch.setattr(hub, "download", lambda model: pytest.fail(remedy.format(model)))


@pytest.fixture(autouse=True)
def _no_prefetch_through_a_foreign_key(monkeypatch):
    """On SQLite, Django writes it as a chain of ORs, which fails from 1,000 rows."""

    def refuse(descriptor, *_):
        pytest.fail(f"{descriptor.field} is prefetched. Use select_related().")

    monkeypatch.setattr(ForwardManyToOneDescriptor, "get_prefetch_querysets", refuse)


@pytest.fixture
def real_models(monkeypatch):
    """Published weights are converted once and kept between runs."""
    monkeypatch.setenv("ERRPARA_MODELS", REAL_MODELS)


@contextmanager
def toy_machines(monkeypatch):
    engine = toys.Toy()
    monkeypatch.setitem(registry.TRANSLATORS, "toy", lambda: engine)
    monkeypatch.setitem(registry.PARSERS, "toy", toys.ToyParser)
    monkeypatch.setattr(embedding, "load_meaning_encoder", toys.ToyEncoder)
    embedding.embed.cache_clear()
    yield engine
    embedding.embed.cache_clear()
    registry.get_translator.cache_clear()


@pytest.fixture
def toy(request, monkeypatch):
    """A slow test keeps the real learned detector."""
    if not request.node.get_closest_marker("slow"):
        monkeypatch.setattr("errpara.nlp.detectors.LearnedScorer", toys.ToyScorer)
    with toy_machines(monkeypatch) as engine:
        yield engine


@pytest.fixture
def polyglot(db, toy, monkeypatch):
    from tests.polyglot import Polyglot

    monkeypatch.setitem(registry.TRANSLATORS, "polyglot", lambda: engine)
    engine = Polyglot()
    return engine


@pytest.fixture
def toy_aligner(monkeypatch):
    """With it, and the parser that needs no model, marks find their source with no download."""
    for module in ("components", "steps.marks"):
        monkeypatch.setattr(f"errpara.studies.error_driven.{module}.load_aligner", toys.ToyAligner)
    monkeypatch.setattr(registry, "default_parsers", lambda language, **_: ["words"])


def finish_campaign():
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


@pytest.fixture(scope="session")
def finished_rows(django_db_setup, django_db_blocker):
    """All that one run of the campaign stores. Loading it takes a tenth of the time."""
    with (
        django_db_blocker.unblock(),
        pytest.MonkeyPatch.context() as monkeypatch,
        toy_machines(monkeypatch),
        transaction.atomic(),
    ):
        finish_campaign()
        models = [each for each in apps.get_models() if not each.__module__.startswith("django.")]
        rows = (row for each in models if not each._meta.proxy for row in each._base_manager.all())
        stored = serializers.serialize("python", rows)
        transaction.set_rollback(True)
    return stored


@pytest.fixture
def finished(db, toy, finished_rows):
    """Three sentences, with spans of 2 and 3 distinct paraphrases, through to the end."""
    try:
        with transaction.atomic():
            for row in serializers.deserialize("python", deepcopy(finished_rows)):
                row.save(force_insert=True)
    except IntegrityError:  # an earlier fixture has taken some of the ids
        return finish_campaign()
    return Campaign.objects.get(name="study")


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
