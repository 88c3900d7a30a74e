"""The Celery application, and how long background work waits when something goes wrong."""

import logging
import os
from datetime import timedelta

import environ
from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "errpara.settings")
env = environ.Env()

RETRY_AFTER = timedelta(seconds=env.float("ERRPARA_RETRY_SECONDS", 60.0))
SYNC_INTERVAL = timedelta(seconds=env.float("ERRPARA_SYNC_SECONDS", 60.0))
STALL_SECONDS: float = env.float("ERRPARA_STALL_SECONDS", 300.0)

app = Celery("errpara")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.add_defaults(
    lambda: {
        # In memory. There is nothing to remember, and a kill can leave a schedule file unreadable.
        "beat_scheduler": "celery.beat:Scheduler",
        # A Redis host that vanishes closes no socket.
        "broker_transport_options": {
            "socket_connect_timeout": 10,
            "socket_timeout": 30,
            "socket_keepalive": True,
        },
    }
)
app.autodiscover_tasks()

# Celery warns when it loses Redis. This lets it say when Redis is back.
logging.getLogger("celery.worker.consumer.connection").setLevel(logging.INFO)
