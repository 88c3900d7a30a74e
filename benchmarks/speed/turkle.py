"""Turkle's side of `speed/cycle.py`, which runs this with Turkle's own Python.

Turkle's package has no site, so this is one: the middleware that Turkle asks for, with no logging,
connections kept as errpara keeps them, and auto-accept on, which spares it a visit to its index.
"""

import argparse
import json
import os
from typing import Any
from urllib.parse import unquote, urlsplit

import django
import waitress
from django.conf import settings
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.urls import include, path

from benchmarks.speed.load import CONTENT, ITEMS, SLOTS, Entrance, count_queries

ITEM = """<p>${before#}<mark>${span#}</mark>${after#}</p>
<input name="#-text"> <label><input type="checkbox" name="#-unable"> Unable to paraphrase</label>"""
CONTRIB = ["auth", "contenttypes", "sessions", "messages", "staticfiles", "admin"]

urlpatterns: list[Any] = []


def database() -> dict[str, Any]:
    if not (address := os.environ["DATABASE_URL"]):
        return {"ENGINE": "django.db.backends.sqlite3", "NAME": os.environ["TURKLE_FILE"]}
    url = urlsplit(address)
    return {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": url.path[1:],
        "USER": unquote(url.username or ""),
        "PASSWORD": unquote(url.password or ""),
        "HOST": url.hostname,
        "PORT": url.port or "",
        "CONN_MAX_AGE": 60,
        "CONN_HEALTH_CHECKS": True,
    }


def set_up() -> None:
    processors = [
        "django.contrib.auth.context_processors.auth",
        "django.contrib.messages.context_processors.messages",
        "django.template.context_processors.request",
        "turkle.utils.turkle_vars",
    ]
    settings.configure(
        ALLOWED_HOSTS=["127.0.0.1"],
        AUTHENTICATION_BACKENDS=[
            "django.contrib.auth.backends.ModelBackend",
            "guardian.backends.ObjectPermissionBackend",
        ],
        SECRET_KEY="only a benchmark",
        DATABASES={"default": database()},
        DEFAULT_AUTO_FIELD="django.db.models.AutoField",
        INSTALLED_APPS=["turkle", "guardian", *(f"django.contrib.{app}" for app in CONTRIB)],
        MIDDLEWARE=[
            "django.middleware.common.CommonMiddleware",
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
            "django.middleware.clickjacking.XFrameOptionsMiddleware",
        ],
        TEMPLATES=[
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "APP_DIRS": True,
                "OPTIONS": {"context_processors": processors},
            }
        ],
        ROOT_URLCONF=__name__,
        STATIC_URL="/static/",
        USE_TZ=True,
        LOGGING={
            "version": 1,
            "loggers": {"waitress.queue": {"level": "ERROR"}},
            "disable_existing_loggers": False,
        },
        TURKLE_AUTO_ACCEPT_DEFAULT=True,
    )
    django.setup()
    urlpatterns.extend(
        path("", include(urls)) for urls in ("turkle.urls", "django.contrib.auth.urls")
    )


def seed(hits: int, workers: int) -> list[Entrance]:
    from django.contrib.auth.models import User
    from django.test import Client
    from turkle.models import Batch, Project, Task

    call_command("migrate", verbosity=0)
    numbers = [str(number) for number in range(1, ITEMS + 1)]
    project = Project.objects.create(
        name="cycle", html_template="".join(ITEM.replace("#", number) for number in numbers)
    )
    batch = Batch.objects.create(project=project, name="cycle", assignments_per_task=SLOTS)
    row = {name + number: text for number in numbers for name, text in CONTENT.items()}
    Task.objects.bulk_create(Task(batch=batch, input_csv_fields=row) for _ in range(hits))
    entrances = []
    for number in range(workers):
        client = Client()
        client.force_login(User.objects.create(username=f"worker-{number}"))
        cookies = {name: cookie.value for name, cookie in client.cookies.items()}
        entrances.append(Entrance("GET", f"/batch/{batch.pk}/accept_next_task/", cookies))
    return entrances


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("action", choices=["seed", "serve"])
    for name in ("--hits", "--workers", "--port", "--threads"):
        parser.add_argument(name, type=int)
    options = parser.parse_args()
    set_up()
    if options.action == "seed":
        spare, *entrances = seed(options.hits, options.workers + 1)
        print(json.dumps([entrances, count_queries(spare)]))
    else:
        waitress.serve(
            get_wsgi_application(),
            host="127.0.0.1",
            port=options.port,
            threads=options.threads,
            connection_limit=1000,
            asyncore_use_poll=True,
        )


if __name__ == "__main__":
    main()
