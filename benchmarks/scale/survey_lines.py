"""What the survey runs: the pages that it discovers, and a script for all that writes."""

import csv
import json
import re
import shlex
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command, get_commands, load_command_class
from django.http import HttpResponseBase
from django.test import Client, RequestFactory
from django.urls import NoReverseMatch, URLPattern, URLResolver, get_resolver, resolve, reverse
from lxml import html

from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import jobs
from errpara.exports.files import exports_of
from errpara.exports.tables import tables_of
from errpara.formats.row_export import FORMATS
from errpara.studies.models import ErrorSpan
from evaluation.errors import UserError
from hits.models import Assignment

API, PAGES = "/api/v1/campaigns/big", "/admin/campaigns/campaign/1"

# Each paragraph begins on a fresh copy. `@name` uploads a file, and `> name` keeps the output.
SCRIPT = f"""
campaign list
campaign status big
campaign report big --out report
campaign deliver big --out delivered.txt
campaign export big sentences
campaign pending big
corpus list
corpus export big --format csv > corpus.csv
ratings export big SCALE > ratings.csv
rank ratings.csv
dataset export big dataset.zip
dataset print big lattices.plf
crowd sync big
settings
token researcher
backup backup.zip --replace

campaign links big --count 500
POST {API}/links/ count=500
POST {API}/members/ username=researcher role=owner
campaign share big researcher --role owner
campaign pause big
POST {API}/start/
POST {API}/pause/
campaign start big
campaign retry big
POST {API}/retry/
campaign overrule big 1 --original
POST {API}/overrule/ sentence=2 chosen=none
POST {API}/spans/ sentence=3 start=0 end=6
DELETE {API}/spans/1/
PATCH {API}/ budget=9999999
POST {API}/simulate/
campaign clone big second
campaign start second
PATCH /api/v1/campaigns/second/ seed=2
POST {API}/clone/ name=third
DELETE /api/v1/campaigns/third/
POST {API.removesuffix("big")} name=fourth corpus=big engine=backwards
campaign create fifth --corpus big --engine backwards
campaign fix big --system system9
campaign rate-gain big
POST {API}/fix/ system=system8
POST {API}/rate-gain/
corpus import copy corpus.csv --source-lang en --target-lang de
POST /api/v1/corpora/ name=again source_language=en target_language=de file=@corpus.csv
POST /admin/corpus/corpus/2/delete/ post=yes
POST /admin/new/improve/ source_language=en target_language=de engine=backwards file=@corpus.csv
POST /api/v1/improve/ texts=Hello source_language=en target_language=de engine=backwards wait=0
corpus add big more.txt
POST /api/v1/corpora/big/sentences/ file=@more.txt

campaign configure big changed.toml
campaign import-method big mine rewritten.txt
campaign supply big more.txt more.txt
POST {API}/translations/ texts=@more.txt translations=@more.txt

ratings import elsewhere ratings.csv
ratings import big others.csv SCALE
POST /admin/ratings/ name=uploaded file=@ratings.csv
DELETE /api/v1/campaigns/uploaded/

dataset import dataset.zip --name archive
POST /api/v1/datasets/ name=archive file=@dataset.zip
DELETE /api/v1/campaigns/archive/

crowd send big --yes --worker vendor > items.csv
crowd import big answers.csv --worker vendor
POST {API}/answers/ worker=vendor file=@answers.csv
crowd send big --yes --worker second
crowd export big --layout hits
crowd sent big
crowd take-back big --worker second
POST {API}/take-back/ worker=second
crowd withdraw big --channel files
crowd receive big answers.csv --worker vendor

POST {API}/publish/ channel=files max_total=9999999
campaign publish big --channel files --yes
campaign stop-waiting big --yes
POST {API}/stop-waiting/
POST {API}/withdraw/ channel=files

DELETE {API}/

POST {API}/reject/ assignments=1 feedback=No.
crowd approve big --yes
POST {API}/approve/
crowd approve big --yes --flagged
crowd payout big
crowd payout big --paid 1
crowd payout big --unpaid 1
crowd vouch big worker1
crowd block big worker1
crowd exclude big worker1
crowd readmit big worker1
crowd payout big --paid 1
crowd erase big worker1 --yes
campaign run big

restore backup.zip --replace
"""
# These read no campaign, so they run once.
ON_FILES = """
score more.txt text.txt --lang en
spans text.txt --source-lang en --target-lang de --engine backwards --parser words --detector rule
pivot text.txt --source-lang en --via de --engine backwards
choose rewrites.jsonl --source-lang en --target-lang de --engine backwards
improve text.txt --source-lang en --target-lang de --engine backwards
"""
QUERIES = {"publish": "?channel=files", "crowd-quote": "?channel=files"}
FORM_VALUES = {"amount": "0.01", "reason": "For careful work.", "feedback": "It was careless."}
ANSWERS = {"Answer.text": "plain other words", "Answer.vote": "yes", "Answer.score": "50"}

Line = tuple[str, Callable[[], str]]


class Researcher:
    """Gives the survey's lines, which keep their files in the current folder."""

    def __init__(self) -> None:
        self._client, self._user = Client(SERVER_NAME="localhost"), User.objects.get()
        self._client.force_login(self._user, "django.contrib.auth.backends.ModelBackend")
        self._campaign = campaign = Campaign.objects.get()
        texts = list(campaign.corpus.sentences.values_list("text", flat=True))
        Path("more.txt").write_text("".join(f"more {text}\n" for text in texts))
        Path("text.txt").write_text("".join(f"{text}\n" for text in texts))
        Path("rewritten.txt").write_text("It is said that the ferry has left.\n" * len(texts))
        rewrites = (json.dumps({"text": text, "rewrites": [text[1:]]}) for text in texts)
        Path("rewrites.jsonl").write_text("\n".join(rewrites))
        Path("changed.toml").write_text("votes_needed = 3\nadaptive_percent = 50\nseed = 1\n")

    def paragraphs(self) -> Iterator[list[Line]]:
        yield [self._line(f"GET {url}") for url in self._pages()]
        is_first = (self._campaign.preset, self._campaign.state) == ("error-driven", "running")
        for paragraph in (SCRIPT + ON_FILES * is_first).strip().split("\n\n"):
            lines = [self._line(text) for text in paragraph.splitlines()]
            yield lines + (self._actions("payment") if "crowd payout" in paragraph else [])
        for model in ("assignment", "worker", "hit"):
            yield from ([line] for line in self._actions(model))

    def _actions(self, model: str) -> list[Line]:
        request = RequestFactory().get(url := f"/admin/hits/{model}/")
        request.user = self._user
        actions = admin.site.get_model_admin(apps.get_model("hits", model)).get_actions(request)
        return [(f"{name} on all of {url}", partial(self._act, url, name)) for name in actions]

    def _line(self, text: str) -> Line:
        text = text.replace(" SCALE", " --scale adequacy" * (self._campaign.preset == "whispers"))
        words = shlex.split(text)
        return text, partial(self._request if words[0].isupper() else _command, *words)

    def _pages(self) -> Iterator[str]:
        campaign, turn = self._campaign, Assignment.objects.last()
        choices: dict[str, list[Any]] = {
            "name": ["big"],
            "pk": [1],
            "object_id": [1],
            "id": [ErrorSpan.objects.values_list("pk", flat=True).first() or 1],
            "job": list(jobs()),
            "extension": list(FORMATS)[:1],
            "table": [each.name for each in tables_of(campaign)],
            "file": [each.name for each in exports_of(campaign)],
            "token": [campaign.project.workers.earliest("pk").token],
        }
        for name, parameters in dict(_routes(get_resolver())).items():
            for values in product(*(choices.get(each, []) for each in parameters)):
                try:
                    url = reverse(name, kwargs=dict(zip(parameters, values, strict=True)))
                except NoReverseMatch:
                    continue
                yield url + QUERIES.get(re.split("[:_]", name)[-1], "")
        yield campaign.project.open_link
        yield from [turn.link] if turn else []

    def _request(self, method: str, url: str, *fields: str) -> str:
        pairs = (field.split("=") for field in fields)
        data = {name: _upload(given[1:]) if given[0] == "@" else given for name, given in pairs}
        if method in ("GET", "POST"):
            return _outcome(getattr(self._client, method.lower())(url, data))
        return _outcome(getattr(self._client, method.lower())(url, data, "application/json"))

    def _act(self, url: str, action: str) -> str:
        if b"_selected_action" not in self._client.get(url).content:
            return "no rows"
        chosen = {"action": action, "select_across": 1, "_selected_action": 1, "index": 0}
        response = self._client.post(url, chosen)
        for _ in range(2):  # through the pages that ask for a reason and for confirmation
            if response.status_code == 200 and "html" in response["Content-Type"]:
                form = html.fromstring(response.content).forms[-1]
                response = self._client.post(url, dict(form.form_values()) | FORM_VALUES)
        return _outcome(response)


def not_run() -> Iterator[str]:
    """The commands, and the API's routes that write, which the script lacks."""
    for name in (name for name, app in get_commands().items() if app == "errpara.cli"):
        usage = load_command_class("errpara.cli", name).create_parser("", name).format_help()
        actions = re.findall(r"^    ([a-z-]+)(?:  |$)", usage, re.M) if "ACTION" in usage else [""]
        commands = (f"{name} {action}".strip() for action in actions)
        yield from (each for each in commands if f"\n{each}" not in SCRIPT + ON_FILES)
    written = re.findall(r"^(POST|PATCH|DELETE) (/api\S+)", SCRIPT, re.M)
    known = {(method.lower(), resolve(url).url_name) for method, url in written}
    for route in get_resolver().namespace_dict["api"][1].url_patterns:
        assert isinstance(route, URLPattern)
        view = route.callback
        for method in ("post", "patch", "delete"):
            is_offered = method in getattr(view, "actions", dir(getattr(view, "cls", None)))
            if is_offered and (method, route.name) not in known:
                yield f"{method.upper()} {route.name}"


def _routes(resolver: URLResolver, prefix: str = "") -> Iterator[tuple[str, list[str]]]:
    for each in resolver.url_patterns:
        if isinstance(each, URLResolver):
            yield from _routes(each, f"{each.namespace}:" if each.namespace else prefix)
        elif each.name:
            yield prefix + each.name, list(each.pattern.regex.groupindex)


def _upload(name: str) -> SimpleUploadedFile:
    if not Path(name).exists():
        raise UserError(f"This campaign gave no {name}.")
    return SimpleUploadedFile(name, Path(name).read_bytes())


def _command(*words: str) -> str:
    arguments, out = (words[:-2], words[-1]) if ">" in words else (words, "output")
    with (
        Path(out).open("w") as output,
        Path("errors").open("w") as errors,
        redirect_stdout(output),
        redirect_stderr(errors),
    ):
        call_command(*arguments)
    if out == "items.csv":
        _answer_items()
    elif out == "ratings.csv":  # as if other people had rated it all again
        Path("others.csv").write_text(re.sub(r"(?m)^(?=.)", "other-", Path(out).read_text()))
    return "ok"


def _answer_items() -> None:
    rows = csv.DictReader(Path("items.csv").read_text("utf-8-sig").splitlines(keepends=True))
    with Path("answers.csv").open("w") as back:
        writer = csv.DictWriter(back, rows.fieldnames or [], extrasaction="ignore")
        writer.writeheader()
        writer.writerows(row | ANSWERS for row in rows)


def _outcome(response: HttpResponseBase) -> str:
    body = response.getvalue()
    if (status := response.status_code) >= 500:
        return f"FAILED ({status})"
    is_explained = status >= 400 and body.startswith(b"{")
    return f"{status} {body[:90].decode(errors='ignore')}" if is_explained else str(status)
