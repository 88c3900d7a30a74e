"""A campaign on PostgreSQL, Redis and Celery, started as the deployment guide says."""

import json
import os
import shutil
import uuid
from contextlib import closing
from urllib.parse import urlsplit

import psycopg2
import pytest
import redis
from celery import Celery

from errpara.campaigns.models import KeptFigures
from errpara.campaigns.tasks import compute_figures
from errpara.demo.campaigns import SAMPLE
from tests.cli.conftest import eventually
from tests.faults import services
from tests.parts import need


@pytest.fixture
def server(errpara):
    """With a database and a Redis of its own, since such tests run side by side."""
    url = need(os.environ.get("TEST_DATABASE_URL"), "TEST_DATABASE_URL")
    need(shutil.which("redis-server"), "redis-server")
    [port] = services.free_ports(1)
    broker = f"redis://127.0.0.1:{port}/0"
    name = f"errpara_{uuid.uuid4().hex}"
    errpara.env |= {"DATABASE_URL": urlsplit(url)._replace(path=name).geturl(), "REDIS_URL": broker}
    with (
        closing(psycopg2.connect(url)) as connection,
        services.redis(port, errpara.folder / "redis.log"),
    ):
        connection.autocommit = True
        connection.cursor().execute(f"CREATE DATABASE {name}")
        yield errpara
        errpara.stop()
        connection.cursor().execute(f"DROP DATABASE {name} WITH (FORCE)")


def report(errpara):
    return json.loads(errpara("campaign report study --json").stdout)


def test_celery_workers_run_a_campaign_through_an_emptied_redis(server):
    need(shutil.which("apertium"), "Apertium")
    server.write("en.txt", *(SAMPLE / "source.en.txt").read_text().splitlines()[:8])
    server.write("es.txt", *["El alcalde no quiso hablar del puente."] * 8)
    server("corpus import news en.txt --source-lang en --target-lang es --reference es.txt")
    server(
        "campaign create study --corpus news --preset error-driven "
        "--engine apertium --parser chunks"
    )
    server("campaign start study")
    assert report(server)["funnel"]["spans"] == 0

    server.start("beat")
    server.start("worker --concurrency 2")
    eventually(lambda: report(server)["funnel"]["spans"])
    redis.Redis.from_url(server.env["REDIS_URL"]).flushdb()
    crowd = server.start("campaign run study --simulate --on-workers")
    assert crowd.wait(timeout=240) == 0

    result = report(server)
    assert (result["state"], result["simulated"]) == ("finished", True)
    assert result["funnel"]["responses"] == 3 * result["funnel"]["spans"]
    assert result["funnel"]["judgments"] == 3 * result["funnel"]["paraphrases"] > 0
    assert result["all_sentences"]["sentences"] == 8


def test_a_forked_worker_runs_a_neural_model_twice(server):
    server.write("en.txt", "The shop closed at 5. We left at 7.")
    server("corpus import news en.txt --source-lang en")
    server.start("beat")
    server.start("worker")
    for name, language, word in [("german", "de", "Wir"), ("french", "fr", "Nous")]:
        server(
            f"campaign create {name} --corpus news --preset error-driven --target-lang {language} "
            "--engine t5 --parser chunks"
        )
        assert server.start(f"campaign run {name} --on-workers").wait(timeout=240) == 0
        assert word in server(f"campaign export {name} sentences").stdout


def test_a_busy_worker_leaves_the_next_message_to_an_idle_one(server):
    server("migrate")
    sender = Celery(set_as_current=False)
    with sender, sender.connection_for_write(server.env["REDIS_URL"]) as broker:
        for campaign_id in (1, 2):
            sender.send_task(compute_figures.name, [campaign_id], connection=broker)
    table = KeptFigures._meta.db_table

    with closing(psycopg2.connect(server.env["DATABASE_URL"])) as connection:
        cursor = connection.cursor()
        cursor.execute(f"LOCK TABLE {table}")

        def busy_workers():
            waiting = "SELECT count(*) FROM pg_locks WHERE relation = %s::regclass AND NOT granted"
            cursor.execute(waiting, [table])
            return cursor.fetchone()[0]

        server.start("worker")
        eventually(busy_workers)
        server.start("worker")
        assert eventually(lambda: busy_workers() == 2, seconds=60)
