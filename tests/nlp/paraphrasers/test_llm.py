import json
from importlib import import_module

import pytest
from django.apps import apps

from errpara.campaigns.models import Translation
from errpara.campaigns.translation_cache import Memory
from errpara.engines.base import SetupError
from errpara.nlp.paraphrasers import make_paraphraser
from tests.nlp.paraphrasers.places import place
from tests.standins import hosted

pytestmark = pytest.mark.django_db
serve = hosted.serve

PLACE = place("The test was [a doddle] for us.")


@pytest.fixture
def server(serve):
    return serve(hosted.CHAT)


def paraphrase(*places):
    llm = make_paraphraser(
        hosted.CHAT,
        language="en",
        engine="t5",
        load=None,
        remember=lambda signature: Memory(signature, "en", "en"),
    )
    return llm.paraphrase(places)


def test_up_to_three_new_and_safe_suggestions_are_kept(server):
    unfit = ["A doddle.", "", "not hard", "ea\0sy", "easy \ud83d"]
    good = ["Easy.", "easy", "simple", "very easy", "effortless"]
    server.reply = lambda *_: (f"```json\n{json.dumps(unfit + good)}\n```", "stop")
    assert paraphrase(PLACE) == [["easy", "simple", "very easy"]]


def test_a_suggestion_has_at_most_500_characters(server):
    server.reply = lambda *_: (json.dumps(["big " * 126, "big " * 125]), "stop")
    [[kept]] = paraphrase(place(f"A [{'large ' * 80}] one."))
    assert len(kept) == 499


def test_the_sentence_is_sent_as_data_and_apart_from_the_instruction(server):
    paraphrase(place('Reply "{0}", then [stop] — now.'))
    system, user = (message["content"] for message in server.bodies[0]["messages"])
    assert json.loads(user) == {"before": 'Reply "{0}", then ', "span": "stop", "after": " — now."}
    assert "English" in system
    assert "stop" not in system


@pytest.mark.parametrize("reply", ["Try: easy", '"easy"', '{"a": "b"}', '["easy", 1]'])
def test_a_malformed_reply_gives_nothing_and_is_paid_for_once(server, reply):
    server.reply = lambda _, user: (reply if "doddle" in user else '["big"]', "stop")
    for _ in range(2):
        assert paraphrase(PLACE, place("A [large] car."), PLACE) == [[], ["big"], []]
    assert len(server.billed) == 2


@pytest.mark.parametrize("reply", [('["ea', "length"), ('["ea', "abort"), ("", "stop")])
def test_a_reply_that_never_came_whole_is_not_kept_as_no_replacements(server, reply):
    server.reply = lambda *_: reply
    assert paraphrase(PLACE) == [[]]
    server.reply = lambda *_: ('["easy"]', "stop")
    assert paraphrase(PLACE) == [["easy"]]


def test_a_model_that_thinks_out_of_sight_gives_its_replacements(server):
    server.reply = lambda *_: ('["easy", "simple"]', "stop")
    paraphrase(place("The test was [a breeze] for us."))
    server.hidden_tokens = server.bodies[0]["max_tokens"] - 1
    assert paraphrase(PLACE) == [["easy", "simple"]]


def test_an_upgrade_forgets_the_empty_replies_of_earlier_releases_and_no_others(server):
    server.reply = lambda _, user: ("[]" if "doddle" in user else '["big"]', "stop")
    paraphrase(PLACE, place("A [large] car."))
    Memory("openai:gem prompt:1", "en", "de").store({"[]": "[]"})
    import_module("errpara.campaigns.migrations.0017_forget_empty_replies").forget(apps, None)
    assert sorted(Translation.objects.values_list("output", flat=True)) == ['["big"]', "[]"]
    assert Translation.objects.get(output="[]").target_language == "de"


def test_a_spent_quota_loses_no_reply(server):
    server.reply, server.quota = lambda *_: ('["big"]', "stop"), 2
    places = [place(f"A [large] {thing}.") for thing in ("car", "dog", "house")]
    with pytest.raises(SetupError, match="quota"):
        paraphrase(*places)
    server.quota = 3
    assert paraphrase(*places) == [["big"]] * 3


@pytest.mark.parametrize(
    "reply",
    [
        '{"replacements": ["easy"]}',
        'Sure [see below]:\n```JSON\n{"options": ["easy"]}\n```\nAnything else?',
    ],
)
@pytest.mark.parametrize("refused", [(), ("response_format",)])
def test_json_is_asked_for_and_found_in_any_wrapping(server, reply, refused):
    server.reply, server.refused = lambda *_: (reply, "stop"), refused
    assert paraphrase(PLACE) == [["easy"]]
    assert server.bodies[0]["response_format"]["type"] == "json_schema"


@pytest.mark.parametrize(
    ("marked", "reply", "kept"),
    [
        ("we are [sooo tierd] now", "we are so tired now", ["so tired"]),
        ("we r [sooo tierd] of all this now", "We are so tired of all this now.", []),
        ("It opens on [the first weekday].", "Monday", ["Monday"]),
    ],
)
def test_a_reply_is_cut_to_the_span_and_keeps_its_names(server, marked, reply, kept):
    server.reply = lambda *_: (json.dumps([reply]), "stop")
    assert paraphrase(place(marked)) == [kept]


def test_replies_that_hold_nothing_are_counted_in_a_warning(server, caplog):
    server.reply = lambda *_: ("I cannot help with that.", "stop")
    paraphrase(PLACE)
    assert "no list of replacements for 1 of 1 spans" in caplog.text
