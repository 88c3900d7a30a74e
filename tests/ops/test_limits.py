import pytest
from django.test import Client

from errpara.core.api_tokens import issue_token
from errpara.ops import rate_limits
from errpara.ops.rate_limits import Allowance
from hits.open_link import network_of
from tests.crowd import counted


@pytest.fixture
def tight(monkeypatch):
    """Two of everything, and no more during the test."""
    monkeypatch.setattr(rate_limits, "LIMITS", dict.fromkeys(rate_limits.LIMITS, (2, 7200)))


def statuses(request, times=3):
    return [request().status_code for _ in range(times)]


def test_an_allowance_is_earned_back_but_not_hoarded():
    now = [0.0]
    allowance = Allowance(3, 60, clock=lambda: now[0])
    assert [allowance.spend("a") for _ in range(5)] == [0, 0, 0, 20, 20]
    assert allowance.spend("b") == 0
    now[0] = 20
    assert [allowance.spend("a") for _ in range(2)] == [0, 20]
    now[0] = 10_000
    assert [allowance.spend("a") for _ in range(4)] == [0, 0, 0, 20]


def test_the_least_recent_caller_is_forgotten(monkeypatch):
    monkeypatch.setattr(rate_limits, "MAX_CALLERS", 2)
    allowance = Allowance(1, 60, clock=lambda: 0)
    assert [allowance.spend(caller) for caller in "abcca"] == [0, 0, 0, 60, 0]


def test_a_subscriber_has_one_address():
    assert network_of("2001:db8::1") == network_of("2001:db8::2") != network_of("2001:db8:1::1")
    assert network_of("::ffff:192.0.2.1") == network_of("192.0.2.1") == "192.0.2.1"


def test_a_classroom_joins_from_one_address(client, project):
    for number in range(100):
        client.cookies.clear()
        assert client.get("/work/mistyped/").status_code == 404
        assert client.post(project.open_link, {"contact": f"s{number}"}).status_code == 302
    assert project.workers.count() == 100


def test_wrong_guesses_lock_out_nobody_with_a_link(client, project, tight):
    assert statuses(lambda: client.post("/join/wrong/")) == [404, 404, 429]
    refusal = client.get("/work/wrong/")
    assert "Please wait a moment" in refusal.text
    assert 0 < int(refusal["Retry-After"]) <= 3600
    assert client.get("/work/wrong/", REMOTE_ADDR="192.0.2.1").status_code == 404

    page = client.post(project.open_link, {"contact": "ann"}, follow=True)
    link = page.context["assignment"].link
    assert statuses(lambda: client.get(link)) == [200] * 3
    client.post(link, {f"{form.prefix}-text": "a hound" for form in page.context["forms"]})
    assert counted() == ["a hound"]


def test_the_open_link_makes_only_so_many_workers(client, project, tight, caplog):
    def join():
        client.cookies.clear()
        form = {"contact": next(names)}
        return client.post(project.open_link, form, headers={"X-Forwarded-For": "192.0.2.1"})

    names = iter(["ann", "bo", "cy"])
    assert statuses(join) == [302, 302, 429]
    assert "An address is over the limit on new workers" in caplog.text
    assert "127.0.0.1" not in caplog.text
    assert project.workers.count() == 2
    assert client.post(project.workers.first().link).status_code == 302


def test_strangers_from_a_platform_do_not_lock_out_its_workers(client, project, arrive, tight):
    first, *others = (arrive(f"A{number}") for number in range(3))
    assert [client.get(url).status_code for url in (first, *others)] == [302, 302, 429]
    assert "X-Frame-Options" not in client.get(others[-1])
    assert project.workers.count() == 2
    assert statuses(lambda: client.get(first)) == [302, 302, 429]


def test_bad_api_tokens_are_limited_and_good_ones_are_not(client, admin_user, tight):
    def ask(key):
        return client.get("/api/v1/campaigns/", headers={"Authorization": f"Token {key}"})

    assert statuses(lambda: ask("wrong")) == [401, 401, 429]
    assert ask("wrong").json()["code"] == "throttled"
    assert ask(issue_token(user=admin_user)).status_code == 200


def test_logins_are_limited_across_usernames(client, db, tight):
    tries = [client.post("/admin/login/", {"username": name, "password": "x"}) for name in "abc"]
    assert [each.status_code for each in tries] == [200, 200, 429]


def test_a_lock_out_says_how_long(client, db):
    tries = [client.post("/admin/login/", {"username": "a", "password": "x"}) for _ in range(6)]
    assert (tries[-1].status_code, int(tries[-1]["Retry-After"]) > 0) == (429, True)


def test_the_limits_scale_or_go(db, settings):
    settings.RATE_FACTOR = 1 / 300
    client = Client()
    assert statuses(lambda: client.get("/api/v1/schema/"), 2) == [200, 429]
    settings.RATE_FACTOR = 0
    client = Client()
    assert statuses(lambda: client.get("/work/wrong/")) == [404] * 3
