"""The Celery application, and how long background work waits when something goes wrong."""

import logging
import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "errpara.settings")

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
