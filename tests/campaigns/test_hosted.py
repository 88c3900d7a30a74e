import json
import re
import socket
import sys
from io import StringIO
from pathlib import Path

import pytest
from django.core import serializers
from django.core.management import call_command

from errpara.campaigns import lifecycle, tasks
from errpara.campaigns.hosted_charges import Charge, describe
from errpara.campaigns.models import Campaign, Translation
from errpara.campaigns.registry import study_of
from errpara.campaigns.reports.report import build_report
from errpara.engines import registry
from errpara.engines.base import SetupError
from errpara.studies.whispers.models import Output
from tests import toy as toys
from tests.standins import hosted
from tests.standins.hosted import CHAT, every_engine
from tests.standins.translation import KEY
from tests.toy import NO_SPAN, ONE_SPAN, TWO_SPANS, make_campaign, run

DOCS = Path(__file__).parents[2] / "docs/reference/engines.md"
TEXTS = [NO_SPAN, "We like jam.", "They like figs."]
WHISPERS = {"preset": "whispers", "scales": "none", "pivots": "fr de", "methods": "NMT"}

serve = hosted.serve


def start(campaign):
    """As the background work does, which logs an error and does not raise it."""
    lifecycle.start_campaign(campaign=campaign)
    tasks.advance(campaign.pk)
    campaign.refresh_from_db()
    return campaign


def sent(server):
    return sum(len(text) for text, _ in server.billed)


@every_engine
def test_a_spent_quota_pauses_and_nothing_is_paid_for_twice(serve, name):
    server, count = serve(name), {"google": 130, "deepl": 52}.get(name, 3)
    campaign = make_campaign(*(f"We like {n} teas." for n in range(count)), engine=name)
    for server.quota in (count - 1, 2 * count - 1):  # once on the way out, and once back
        assert start(campaign).state == "paused"
        assert re.search(f"quota is spent.*{server.variables[1]}", campaign.problem)
        assert Translation.objects.count() == len(server.billed) > 0
    left, before = study_of(campaign).guide.charges(), sent(server)
    server.quota = 2 * count
    assert start(campaign).state == "finished"
    assert len(server.billed) == len(set(server.billed)) == 2 * count
    assert sum(charge.characters for charge in left) == sent(server) - before


@every_engine
def test_a_bad_key_pauses_and_is_kept_nowhere(serve, caplog, admin_client, name):
    server = serve(name)
    server.key = "the-right-one"
    campaign = start(make_campaign(NO_SPAN, engine=name))
    assert campaign.state == "paused"
    assert re.search(f"refused the key.*{server.variables[1]}", campaign.problem)
    page = admin_client.get(campaign.get_absolute_url()).text
    assert server.variables[1] in page
    stored = serializers.serialize("json", [campaign, *campaign.components.all()])
    assert KEY not in page + stored + caplog.text + str(build_report(campaign))
    server.key = KEY
    assert start(campaign).state == "finished"


@pytest.mark.parametrize("settings", [{}, WHISPERS])
def test_a_missing_key_pauses_and_drops_no_method(serve, monkeypatch, settings):
    serve("google")
    monkeypatch.delenv("GOOGLE_API_KEY")
    campaign = start(make_campaign(NO_SPAN, engine="google", **settings))
    assert (campaign.state, campaign.is_prepared) == ("paused", False)
    assert "Set GOOGLE_API_KEY" in campaign.problem
    assert study_of(campaign).guide.charges()[0].characters == len(NO_SPAN)


def test_half_of_a_long_text_is_not_sent_again(serve):
    server = serve("amazon")
    server.quota = 1
    text = " ".join(f"{n} {'猫狗鱼鸟马牛羊' * 2}{n}只。" for n in range(210))
    campaign = start(make_campaign(text, engine="amazon", back_engine="toy"))
    assert campaign.state == "paused"
    server.quota = 2
    assert start(campaign).entries.get().translation == text


def test_halving_a_chunk_sends_nothing_again(serve, monkeypatch):
    server = serve("google")
    monkeypatch.setattr(
        "errpara.studies.variants.forward.find_fault",
        lambda text, _: 1 / ("jam" not in text) and "",
    )
    campaign = run(make_campaign(*TEXTS, engine="google"))
    assert campaign.entries.filter(stage="failed").count() == 1
    assert len(server.billed) == 3 + 2


def test_a_cut_off_or_overlong_text_fails_alone_and_is_not_cached(serve):
    server = serve(CHAT)
    server.context = 400
    server.reply = lambda _, user: ("We-o", "length") if "jam" in user else None
    campaign = run(make_campaign(*TEXTS, " ".join(map(str, range(200))), engine=CHAT))
    assert list(campaign.entries.order_by("pk").values_list("failure", flat=True)) == [
        "",
        "Translation: the reply was cut off at the model’s length limit",
        "",
        "Translation: it is too long for the model’s context",
    ]
    assert (len(server.billed), Translation.objects.count()) == (6, 4)
    server.reply = None
    lifecycle.retry_failed(campaign=campaign)
    assert run(campaign).entries.filter(stage="done").count() == 3


def test_the_two_ways_may_use_different_services(serve):
    google, deepl = serve("google"), serve("deepl")
    campaign = run(make_campaign(ONE_SPAN, engine="google", back_engine="deepl"))
    assert google.billed == [(ONE_SPAN, "eo")]
    assert deepl.billed == [(campaign.entries.get().translation, "EN-US")]
    assert str(campaign.entries.get().spans.get()) == "the grim verdict"


def test_whispers_resumes_between_steps(serve):
    server = serve("amazon")
    campaign = make_campaign(
        *TEXTS, engine="amazon", **WHISPERS, chains="Twice = NMT French > mt:de > mt:back"
    )
    charges = {charge[1:3]: charge[3:] for charge in study_of(campaign).guide.charges()}
    assert charges["en", "fr"] == (len("".join(TEXTS)), True)
    assert charges["fr", "en"] == (len("".join(TEXTS)), False)
    for server.quota in (2, 7):
        assert start(campaign).state == "paused"
    assert study_of(campaign).guide.charges()[0].characters == 0
    server.quota = 100
    assert start(campaign).state == "finished"
    assert len(server.billed) == Translation.objects.count()
    assert not any(charge.characters for charge in study_of(campaign).guide.charges())


def test_a_pivot_that_the_service_lacks_fails_only_its_methods(serve):
    serve("google")
    campaign = run(make_campaign(NO_SPAN, engine="google", **WHISPERS | {"pivots": "tlh fr"}))
    assert campaign.state == "finished"
    assert "does not translate en to tlh" in Output.objects.get(step__path="mt:tlh").failure
    assert Output.objects.get(step__path="mt:fr > mt:en").text == NO_SPAN


def test_an_estimate_leaves_out_what_is_repeated_cached_or_supplied(serve):
    server = serve("google")
    run(make_campaign(NO_SPAN, engine="google", name="earlier"))
    server.calls.clear()
    texts, supplied = [NO_SPAN, ONE_SPAN, ONE_SPAN, TWO_SPANS], ["", "", "", "Mine-o"]
    charges = study_of(make_campaign(*texts, translation=supplied, engine="google")).guide.charges()
    assert charges == [
        Charge("google", "en", "eo", 26, is_exact=True),
        Charge("google", "eo", "en", 26 + 6, is_exact=False),
    ]
    assert describe(charges)[:2] == [
        "google will be sent 26 characters to translate from en to eo.",
        "google will be sent about 32 characters to translate from eo to en.",
    ]
    assert "Variants" in study_of(Campaign.objects.latest("pk")).guide.charges_before_start()[2]
    assert server.calls == []


def test_only_hosted_engines_are_estimated():
    assert describe(study_of(make_campaign(NO_SPAN)).guide.charges()) == []
    by_file = make_campaign(NO_SPAN, name="other", engine="file", back_engine="deepl")
    assert study_of(by_file).guide.charges() == [Charge("deepl", "eo", "en", 12, is_exact=False)]


@pytest.mark.parametrize(
    "line", ["spans --target-lang de --parser toy", "pivot --via de --via de,fr"]
)
def test_commands_say_the_characters_before_they_send(serve, monkeypatch, tmp_path, line):
    monkeypatch.setattr("errpara.cli.base.prepare_database", lambda: None)
    server, out, err, before = serve("google"), StringIO(), StringIO(), []
    server.fault = lambda _: before.append(err.getvalue())
    (path := tmp_path / "in.txt").write_text(f"{NO_SPAN}\n\n{NO_SPAN}\n")
    options = [str(path), "--source-lang=en", "--engine=google"]
    call_command(*line.split(), *options, stdout=out, stderr=err)
    assert "google will be sent 12 characters to translate from en to de." in before[0]
    assert json.loads(out.getvalue().splitlines()[0])["text"] == NO_SPAN


@pytest.fixture
def register(monkeypatch, tmp_path):
    """Save a module as a user would, and start up with ERRPARA_ENGINES naming a class in it."""

    def start_up(code, name, path):
        (tmp_path / "my_engines.py").write_text(code)
        monkeypatch.syspath_prepend(tmp_path)
        monkeypatch.setattr(registry, "TRANSLATORS", registry.TRANSLATORS.copy())
        monkeypatch.setenv("ERRPARA_ENGINES", f"{name}={path}")
        registry.register_translators(registry.own_translators())

    yield start_up
    sys.modules.pop("my_engines", None)


def test_the_example_in_the_docs_runs_a_campaign(register):
    docs = DOCS.read_text()
    [code] = re.findall(r"```python\n(# my_engines.py\n.*?)```", docs, re.DOTALL)
    name, path = re.search(r"export ERRPARA_ENGINES=(\w+)=(\S+)", docs).groups()
    register(code, name, path)
    assert "my_engines" not in sys.modules
    campaign = toys.run(make_campaign("We saw the big house.", engine=name))
    entry = campaign.entries.get()
    assert entry.translation == "ni vidis la granda domo."
    assert (entry.back_translation, str(entry.spans.get())) == (
        "we saw the grand dome.",
        "the big house",
    )
    assert campaign.components.get(role="engine").signature == f"{name} {path} 1"


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("", "cannot be imported.*no attribute 'Mine'"),
        ("import no_such_library", "cannot be imported.*no_such_library"),
        ("class Mine:\n  def translate(self): ...", "lacks supports, check, load"),
        (
            "from errpara.engines.base import BaseTranslator\nclass Mine(BaseTranslator): ...",
            "cannot be made.*translate",
        ),
    ],
)
def test_a_broken_class_is_explained_in_one_line(register, code, cause):
    register(code, "Mine", "my_engines.Mine")
    with pytest.raises(SetupError, match=cause):
        registry.get_translator("mine")


@every_engine
def test_a_lost_reply_is_counted_and_a_refusal_is_not(serve, admin_client, name):
    server, faults = serve(name), ["drop", "throttle"]
    server.fault = lambda operation: faults.pop() if faults else None
    campaign = start(make_campaign(NO_SPAN, engine=name))
    (lost,) = campaign.lost_requests.all()
    assert lost.characters >= len(NO_SPAN)
    shown = admin_client.get(campaign.get_absolute_url()).text
    assert f"may have charged for their {lost.characters} characters" in shown


@every_engine
def test_a_request_that_never_connected_costs_nothing(serve, monkeypatch, name):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv(serve(name).variables[0], f"http://127.0.0.1:{closed.getsockname()[1]}")
        campaign = start(make_campaign(NO_SPAN, engine=name))
    assert "out of reach" in campaign.problem
    assert not campaign.lost_requests.exists()
