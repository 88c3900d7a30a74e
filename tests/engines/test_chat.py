import json
import threading
import time

import pytest

from errpara.engines.base import EngineError, SetupError
from errpara.engines.faults import find_fault
from errpara.engines.hosted import chat, concurrency
from errpara.engines.hosted.meter import Meter, metered_by
from errpara.engines.registry import get_translator
from errpara.nlp.stored_translation import PassingStore
from tests.standins import hosted
from tests.standins.server import json_reply
from tests.toy import foreign

serve = hosted.serve
TEXTS = [f"Cat {number}" for number in range(17)]


@pytest.fixture
def server(serve):
    yield serve(hosted.CHAT)
    get_translator.cache_clear()


@pytest.fixture
def clock(monkeypatch):
    """Time passes only when someone sleeps by it."""

    class Clock:
        now = 0

        def monotonic(self):
            return self.now

        def sleep(self, seconds):
            self.now += seconds

    monkeypatch.setattr(concurrency, "time", clock := Clock())
    return clock


def translate(texts, store=None):
    return get_translator(hosted.CHAT).translate(texts, "en", "eo", store)


def test_sixteen_requests_are_under_way_at_once(server, clock):
    together = threading.Barrier(16, timeout=60)
    server.after = lambda _: len(server.calls) > 1 and together.wait()
    assert translate(TEXTS) == list(map(foreign, TEXTS))


@pytest.mark.parametrize(
    ("texts", "seconds"),
    [
        ([f"Cat {number}" for number in range(30)], lambda text: 25),
        (["Cat", *(f"{'Cat ' * 50}{n}" for n in range(30))], lambda text: len(text) / 4),
        (["Cat " * 200, *(f"Cat {n}" for n in range(30))], lambda text: 40),
    ],
    ids=["slow", "longer texts follow", "shorter texts take as long"],
)
def test_a_server_that_takes_one_at_a_time_keeps_no_request_waiting_too_long(
    server, clock, texts, seconds
):
    arrived, answered, waits = [], [], []

    def arrive(request):
        """Its wait is the work ahead of it and its own, in whatever order threads get the lock."""
        arrived.append(seconds(json.loads(request.body)["messages"][-1]["content"]))
        waits.append(sum(arrived) - sum(answered))

    def reply(_, user):  # under the server's lock
        time.sleep(0.02)  # for whatever else was sent to queue up
        clock.sleep(seconds(user))
        answered.append(seconds(user))

    server.operation = arrive
    server.reply = reply
    translate(texts)
    assert len(waits) == len(texts)
    assert max(waits) < chat.READ_SECONDS


def test_a_failure_loses_nothing_that_was_paid_for(server):
    server.quota, store = 9, PassingStore()
    with pytest.raises(SetupError, match="quota"):
        translate(TEXTS, store)
    assert set(store.recall(TEXTS)) == {text for text, _ in server.billed}
    server.quota = len(TEXTS)
    assert translate(TEXTS, store) == list(map(foreign, TEXTS))


def test_a_reasoning_model_is_asked_in_its_own_terms_and_only_once_otherwise(server):
    server.refused = ("max_tokens", "temperature")
    assert translate(TEXTS) == list(map(foreign, TEXTS))
    first, _, *rest = server.bodies
    assert (first["temperature"], first["max_tokens"], len(rest)) == (0, 115, len(TEXTS))
    assert {*rest[-1]} == {"model", "messages", "max_completion_tokens"}


@pytest.mark.parametrize("opening", ["<think>", ""], ids=["in the reply", "in the template"])
def test_a_model_that_thinks_is_given_room(server, opening):
    def reply(*_):
        has_room = server.bodies[-1]["max_tokens"] > 1000
        return (f"{opening}Hm.</think>Kato", "stop") if has_room else (f"{opening}Hm", "length")

    server.reply = reply
    assert (translate(["Cat", "A cat"]), len(server.bodies)) == (["Kato", "Kato"], 3)


def test_a_model_that_thinks_out_of_sight_gives_whole_replies_and_all_its_tokens_count(server):
    server.hidden_tokens = 114  # which leaves room for one word
    with metered_by(meter := Meter()):
        assert translate(TEXTS[:3]) == list(map(foreign, TEXTS[:3]))
    assert [each.reply for each in meter.events] == [115, 116, 116, 116]


@pytest.mark.parametrize(("reply", "limits"), [("Ka " * 40, [109]), ("Kato, and", [109, 8109])])
def test_a_loop_gets_no_more_room_and_an_endless_reply_none_for_others(server, reply, limits):
    server.reply = lambda _, user: (reply, "length") if user == "Cat" else None
    endless, _ = translate(["Cat", "Dog"])
    assert "cut off" in find_fault("Cat", endless)
    assert [body["max_tokens"] for body in server.bodies] == [*limits, 109]


def test_of_a_reply_in_parts_only_the_text_is_taken(server):
    parts = [{"type": "thinking", "thinking": ["Hm."]}, {"type": "text", "text": "Kato"}]
    server.reply = lambda *_: (parts, "stop")
    assert translate(["Cat"]) == ["Kato"]


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [
        (404, [{"error": {"message": "No model gem"}}], r"404: No model gem\). Check the engine"),
        (400, [{"error": {"message": "API key not valid"}}], "not valid.* OPENAI_API_KEY"),
        (429, [{"error": {"message": "Limit of 5 a minute"}}], "busy .*Limit of 5 a minute"),
        (422, {"detail": [{"msg": "Field required"}]}, "Field required"),
        (400, {"errors": [{"message": "No such route"}]}, "No such route"),
    ],
)
def test_an_error_in_an_array_keeps_its_cause(server, status, body, message):
    server.faults, server.fault = {"error": json_reply(status, body)}, lambda _: "error"
    with pytest.raises(EngineError, match=message):
        translate(["Cat"])


def test_a_text_too_long_for_gemini_fails_alone(server):
    said = "The input token count (9) exceeds the maximum number of tokens allowed (8)."
    server.faults = {"error": json_reply(400, [{"error": {"message": said}}])}
    server.fault = lambda _: "error" if len(server.calls) <= 2 else None
    long, short = translate(["Cat", "Dog"])
    assert (find_fault("Cat", long), short) == (
        "it is too long for the model’s context",
        foreign("Dog"),
    )


@pytest.mark.parametrize("reply", ["```text\nKato\n```", '{"translation": "Kato"}', '"Kato"'])
def test_a_wrapping_is_taken_off(server, reply):
    server.reply = lambda *_: (reply, "stop")
    assert translate(["Cat"]) == ["Kato"]


@pytest.mark.parametrize(
    ("text", "reply", "right"),
    [
        ("Cat", "Here is the translation: Kato", "Kato"),
        ("Cat", 'Sure! Here it is in German:\n\n"Kato"', "Kato"),
        ("Cat: a pet", "**Übersetzung:** Kato: besto", "Kato: besto"),
        ("Cat", "翻译：猫", "猫"),
        ("Cat", "Kato (Note: a pet)", "Kato"),
        ("A bad translation", "Translation: Eine üble Übersetzung", "Eine üble Übersetzung"),
        ("Here is the translation: cat", "Hier ist die Übersetzung: Kato", None),
        ("Bad translation, fix it", "Üble Übersetzung: behebe sie", None),
        ("Mind the cat", "Achtung: Katze", None),
    ],
)
def test_a_remark_is_taken_off_but_none_of_the_text(server, text, reply, right):
    server.reply = lambda *_: (reply, "stop")
    assert translate([text]) == [right or reply]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (("I'm sorry, but I can't help with that request.", "stop"), "declined"),
        (("Kato\n\nNote: this is Esperanto.", "stop"), "added a paragraph"),
        (("Voilà :\nKato", "stop"), "added a paragraph"),
        (("Ka", "abort"), "broke the reply off"),
        (("Kato \ud83d", "stop"), "half of a character"),
    ],
)
def test_what_is_no_translation_fails_its_sentence(server, reply, cause):
    server.reply = lambda *_: reply
    assert cause in find_fault("Cat", *translate(["Cat"]))


def test_the_rate_limit_waits_until_the_oldest_request_is_a_minute_old(clock):
    limit, starts = concurrency.RateLimit(2), []
    for _ in range(5):
        limit.wait_for_turn()
        starts.append(clock.now)
        clock.sleep(1)
    assert starts == [0, 1, 60, 61, 120]
