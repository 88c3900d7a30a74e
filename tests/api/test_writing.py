import csv
import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from errpara.campaigns import channels
from errpara.campaigns.configuration import value_of
from errpara.campaigns.models import Campaign
from errpara.corpus.models import Corpus
from hits.access import grant
from hits.models import Assignment, Payment
from tests.toy import NO_SPAN, ONE_SPAN, foreign, run

LANGUAGES = {"source_language": "EN", "target_language": "eo"}

STUDY = "campaigns/study"


def upload(name, text, encoding="utf-8"):
    return SimpleUploadedFile(name, text.encode(encoding))


def create(api, *texts, **settings):
    corpus = {"name": "news", "sentences": [{"text": text} for text in texts], **LANGUAGES}
    api("POST corpora/", corpus, status=201)
    campaign = {"name": "study", "corpus": "news", "engine": "toy", "parser": "toy", **settings}
    return api("POST campaigns/", campaign, status=201)


def advance():
    return run(Campaign.objects.get(name="study"))


@pytest.fixture
def running(api):
    create(api, ONE_SPAN, NO_SPAN)
    api(f"POST {STUDY}/start/")
    return advance()


@pytest.fixture
def on_spans(api):
    create(api, ONE_SPAN, NO_SPAN, edit_percent=0)
    api(f"POST {STUDY}/start/")
    return advance()


def test_a_file_is_imported_once_however_often_it_is_sent(api, researcher):
    for _ in range(2):
        file = upload("news.csv", "Key;Satz;Ref\n007;NA;Eins\n")
        form = {"name": "news", "file": file, "text_column": "Satz", **LANGUAGES}
        assert api("POST corpora/", form, format="multipart", status=201)["size"] == 1
    (row,) = api("GET corpora/news/sentences/")["results"]
    assert (row["id"], row["text"], row["references"]) == ("007", "NA", ["Eins"])
    assert Corpus.objects.get().owner == researcher


def test_context_comes_with_a_sentence_or_from_the_chosen_columns(api):
    sentences = [{"id": "1", "text": "Open", "context": "verb"}]
    api("POST corpora/", {"name": "app", "sentences": sentences, **LANGUAGES}, status=201)
    for key, columns in (("2", ["hint"]), ("3", [""])):
        file = upload("app.csv", f"id,text,hint,note\n{key},Close,A button,private\n")
        api(
            "POST corpora/app/sentences/",
            {"file": file, "context_columns": columns},
            format="multipart",
        )
    rows = api("GET corpora/app/sentences/")["results"]
    assert [row["context"] for row in rows] == ["verb", "A button", ""]


def test_a_bad_sentence_is_named_and_nothing_is_stored(api):
    corpus = {"name": "news", "sentences": [{"text": "One"}, {"txet": "Two"}], **LANGUAGES}
    errors = api("POST corpora/", corpus, status=400)["errors"]
    assert errors == {"sentences.1.txet": ["There is no such field. Did you mean text?"]}
    assert not Corpus.objects.exists()


def test_the_total_comes_before_the_start_and_a_rehearsal_says_what_it_would_cost(api):
    rows = [
        {"id": str(n), "text": f"It rained {n} days.", "outputs": {"A": "a"}} for n in range(99)
    ]
    api("POST corpora/", {"name": "news", "sentences": rows[:5], **LANGUAGES}, status=201)
    given = {"name": "study", "corpus": "news", "preset": "systems", "controls_per_hit": 0}
    draft = api("POST campaigns/", given, status=201)
    outlook, estimate = draft["outlook"], draft["outlook"]["estimate"]
    assert (estimate["cost"], estimate["cost_per_word"]) == ("0.60", "0.030000")
    assert (outlook["cap"], outlook["warning"], draft["settings"]["budget"]) == ("7.00", "", None)
    assert api(f"POST {STUDY}/start/")["outlook"] == outlook

    advance()
    work = api(f"POST {STUDY}/simulate/")["work"]
    assert (work["hours"], work["cost"]) == (estimate["hours"], "0.60")
    assert work["summary"].startswith("Simulated")
    (note,) = api("POST corpora/news/sentences/", {"sentences": rows[5:]})["notes"]
    assert "needs about $11.88 in all and is capped at $7.00" in note


def test_sentences_join_a_running_campaign(api, running):
    for _ in range(2):
        api(
            "POST corpora/news/sentences/", {"sentences": [{"id": "new", "text": "A grim verdict"}]}
        )
    advance()
    rows = api(f"GET {STUDY}/sentences/")["results"]
    assert [(row["id"], bool(row["translation"])) for row in rows[2:]] == [("new", True)]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"budgte": "5"}, "Did you mean budget?"),
        ({"engine": "babel"}, "There is no engine 'babel'"),
        ({"votes_needed": 9}, "more than the 3 who verify"),
        ({"corpus": "other"}, "no corpus of this name"),
        ({"name": "study"}, "already exists"),
    ],
)
def test_a_campaign_that_cannot_work_is_refused(api, settings, message):
    create(api, ONE_SPAN)
    campaign = {"name": "new", "corpus": "news", **settings}
    assert message in api("POST campaigns/", campaign, status=400)["detail"]


def test_a_form_leaves_unnamed_settings_as_the_preset_has_them(api):
    create(api, ONE_SPAN)
    made = api("POST campaigns/", {"name": "x", "corpus": "news"}, format="multipart", status=201)
    assert made["settings"]["use_supplied_translations"] is True
    assert made["settings"]["pivots"] == value_of(Campaign(), "pivots")


def test_settings_change_unless_they_are_fixed(api, running):
    assert api(f"PATCH {STUDY}/", {"budget": 5, "min_run": 2})["settings"]["budget"] == "5.00"
    assert "cannot change" in api(f"PATCH {STUDY}/", {"min_run": 3}, status=409)["detail"]


def test_a_campaign_is_paused_cloned_and_deleted(api, running):
    assert api(f"POST {STUDY}/pause/")["state"] == "paused"
    assert api(f"GET {STUDY}/progress/")["next_action"].startswith("Resume")
    assert api(f"POST {STUDY}/clone/", {"name": "again"}, status=201)["state"] == "draft"
    assert [each["name"] for each in api("GET campaigns/?state=draft")["results"]] == ["again"]
    api("DELETE campaigns/again/", status=204)
    api("GET campaigns/again/", status=404)


def test_links_lead_to_work(api, running):
    made = api(f"POST {STUDY}/links/", {"count": 2}, status=201)["results"]
    assert api(f"GET {STUDY}/links/")["results"] == made
    for url in (made[0]["url"], api(f"GET {STUDY}/open-link/")["url"]):
        assert "Fine as it is" in Client().post(url, {"contact": "Ann"}, follow=True).text


def test_publishing_spends_no_more_than_was_accepted(api, running, prolific, settings):
    settings.PUBLIC_URL = "https://errpara.example"
    api(f"PATCH {STUDY}/", {"paraphrase_reward": "1.00"})
    assert api(f"GET {STUDY}/quote/?channel=prolific")["total"] == "0.58548"
    api(f"POST {STUDY}/publish/", {"channel": "prolific", "max_total": "0.58"}, status=409)
    api(f"POST {STUDY}/publish/", {"channel": "prolific", "max_total": "0.58548"}, status=202)
    api(f"POST {STUDY}/publish/", {"channel": "prolific", "max_total": "0.58548"}, status=409)
    channels.sync_campaign(campaign=running)
    assert [each["state"] for each in api(f"GET {STUDY}/listings/")] == ["live"]
    assert api(f"POST {STUDY}/withdraw/", {"channel": "prolific"}) == {"count": 1}


@pytest.mark.parametrize(
    ("accepted", "limits"), [("total", []), ("total_in_all", [20]), (10, [10]), (99, [20])]
)
def test_later_hits_are_covered_only_as_far_as_was_accepted(
    api, running, prolific, settings, accepted, limits
):
    settings.PUBLIC_URL = "https://errpara.example"
    api(f"PATCH {STUDY}/", {"paraphrase_reward": "1.00", "budget": "20"})
    most = api(f"GET {STUDY}/quote/?channel=prolific").get(accepted, accepted)
    api(f"POST {STUDY}/publish/", {"channel": "prolific", "max_total": most}, status=202)
    assert [order.limit for order in running.project.orders.all()] == limits


def test_a_file_is_recorded_and_can_be_taken_back(api, on_spans):
    api(f"POST {STUDY}/publish/", {"channel": "files", "max_total": 2}, status=202)
    for layout in ("items", "hits"):  # with no name, it is only a look
        assert api(f"GET {STUDY}/items.csv?layout={layout}")
    files = [api(f"GET {STUDY}/items.csv?worker={name}") for name in "abca"]
    assert files[0] == files[-1]
    assert "kept for a, b, c" in str(api(f"GET {STUDY}/items.csv?worker=d", status=409))
    assert api(f"POST {STUDY}/take-back/", {"worker": "b"}) == {"count": 1}
    sent = [(each["worker"], each["hits"], each["awaited"]) for each in api(f"GET {STUDY}/sent/")]
    assert sent == [("a", 1, 1), ("b", 1, 0), ("c", 1, 1)]


def test_answers_come_by_file_and_are_paid_once(api, on_spans):
    api(f"POST {STUDY}/publish/", {"channel": "files", "max_total": 2}, status=202)
    (row,) = csv.DictReader(io.StringIO(api(f"GET {STUDY}/items.csv").decode("utf-8-sig")))
    text = f"Input.hit,Input.item,Answer.text\n{row['Input.hit']},1,the bad ruling\n"
    for worker in ("first", "second"):
        form = {"file": upload("answers.csv", text), "worker": worker}
        assert api(f"POST {STUDY}/answers/", form, format="multipart")["stored"] == 1
    second = Assignment.objects.latest("pk").pk
    rejection = {"assignments": [second], "feedback": "Copied."}
    assert api(f"POST {STUDY}/reject/", rejection) == {"count": 1}
    assert [api(f"POST {STUDY}/approve/")["count"] for _ in range(2)] == [1, 0]
    assert Payment.objects.count() == 1


def test_the_work_of_another_campaign_cannot_be_approved(api, finished):
    create(api, ONE_SPAN, name="mine")
    ids = list(Assignment.objects.values_list("pk", flat=True))
    assert api("POST campaigns/mine/approve/", {"assignments": ids}) == {"count": 0}


def test_spans_are_added_moved_and_dropped(api, running):
    span = api(f"POST {STUDY}/spans/", {"sentence": "2", "start": 3, "end": 7}, status=201)
    moved = api(f"PUT {STUDY}/spans/{span['id']}/", {"start": 3, "end": 11})
    assert (span["text"], moved["text"]) == ("like", "like tea")
    api(f"DELETE {STUDY}/spans/{moved['id']}/", status=204)
    assert api(f"GET {STUDY}/spans/?sentence=2")["results"] == []


def test_translations_are_supplied(api):
    create(api, NO_SPAN, engine="file", back_engine="toy")
    advance()
    pending = api(f"GET {STUDY}/pending.txt").decode()
    files = {
        "texts": upload("in", pending),
        "translations": upload("out", foreign(pending), "utf-16"),
    }
    taken = api(f"POST {STUDY}/translations/", files, format="multipart")
    assert (taken["count"], taken["notes"]) == (1, [])
    assert advance().state == "finished"


def test_the_last_owner_stays(api, running, admin_user):
    members = api(f"POST {STUDY}/members/", {"username": "admin", "role": "viewer"})
    assert [tuple(each.values()) for each in members] == [
        ("researcher", "owner"),
        ("admin", "viewer"),
    ]
    api(f"POST {STUDY}/members/", {"username": "researcher", "role": "none"}, status=409)


def test_a_bundle_comes_back_with_the_same_figures(api, finished, researcher):
    grant(project=finished.project, user=researcher, role="viewer")
    bundle = SimpleUploadedFile("a.zip", api(f"GET {STUDY}/exports/dataset.zip"))
    api("POST datasets/", {"file": bundle, "name": "copy"}, format="multipart", status=201)
    original, copy = (api(f"GET campaigns/{name}/report/") for name in ("study", "copy"))
    assert copy["all_sentences"] == original["all_sentences"]


def test_tables_are_filtered(api, finished, researcher):
    grant(project=finished.project, user=researcher, role="viewer")
    worker = api(f"GET {STUDY}/judgments/")["results"][0]["worker"]
    assert len(api(f"GET {STUDY}/judgments/?worker={worker}")["results"]) == 5
    assert len(api(f"GET {STUDY}/judgments.jsonl?worker={worker}").splitlines()) == 5
    api(f"GET {STUDY}/judgments/?worker=%00", status=400)


@pytest.mark.parametrize(
    ("path", "refused"),
    [
        (f"{STUDY}/paraphrases/?status=accepted&sentence=1&page_size=2&format=json", None),
        (f"{STUDY}/paraphrases/?staus=accepted&span=1&%0Ad%C3%A9=", "staus"),
        (f"{STUDY}/paraphrases.csv?status=accepted&page_size=2", "page_size"),
        (f"{STUDY}/report/?sentence=1", "sentence"),
        (f"{STUDY}/report/?{'x' * 9000}", "x" * 100),
        (f"{STUDY}/quote/?channel=files", None),
        (f"{STUDY}/links/?page_size=2", None),
        ("campaigns/?state=draft&corpus=a&corpsu=a", "corpsu"),
        ("campaigns/?state=draft&state=paused", "state"),
        ("corpora/?source_language=en&name=a", "name"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_parameter_that_would_have_no_effect_is_refused(admin_client, finished, path, refused):
    response = admin_client.get(f"/api/v1/{path}")
    assert response.status_code == (400 if refused else 200)
    assert not refused or list(response.json()["errors"]) == [refused]


@pytest.mark.parametrize(
    ("path", "body"), [("approve/?worker=w-1", {}), ("stop-waiting/", {"kind": "verify"})]
)
def test_a_write_with_a_filter_that_it_lacks_does_nothing(admin_client, finished, path, body):
    assert admin_client.post(f"/api/v1/{STUDY}/{path}", body).status_code == 400
    assert not Payment.objects.exists()


@pytest.mark.parametrize(
    ("query", "status"), [(f"span={10**30}", 200), ("span=x", 400), ("cursor=cD14", 404)]
)
def test_a_query_that_no_row_can_meet_is_no_crash(api, running, query, status):
    api(f"GET {STUDY}/paraphrases/?{query}", status=status)


@pytest.mark.parametrize(
    ("line", "body", "status", "code"),
    [
        ("POST campaigns/", "{", 400, "parse_error"),
        ("POST campaigns/", "[" * 100_000, 400, "parse_error"),
        ("POST campaigns/", '{"\\ud800": 1}', 400, "invalid"),
        ("POST campaigns/", "[]", 400, "invalid"),
        ("POST campaigns/", " " * 3_000_000, 413, "too_large"),
        ("POST campaigns", "{}", 404, "not_found"),
        ("PUT campaigns/", "{}", 405, "method_not_allowed"),
        ("POST campaigns/a%00b/start/", "", 404, "not_found"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_errors_have_one_shape(api, line, body, status, code):
    assert api(line, body, content_type="application/json", status=status)["code"] == code


def test_a_read_without_its_slash_is_redirected(client):
    assert client.get("/api/v1/campaigns?state=draft").url == "/api/v1/campaigns/?state=draft"


def test_a_crash_has_that_shape_too(admin_client, monkeypatch, finished):
    monkeypatch.setattr("errpara.api.views.campaigns.build_report", lambda *_, **__: 1 / 0)
    admin_client.raise_request_exception = False
    response = admin_client.get(f"/api/v1/{STUDY}/report/")
    assert (response.status_code, response.json()["code"]) == (500, "error")


def test_requests_are_throttled(api, settings):
    settings.API_RATE = "2/min"
    codes = [api("GET campaigns/", status=status).get("code") for status in (200, 200, 429)]
    assert codes == [None, None, "throttled"]


@pytest.mark.parametrize(
    ("words", "saved_as", "named"), [("the naïve ruling", "cp1252", ""), ("да", "cp1251", "cp1251")]
)
def test_answers_come_in_other_encodings(api, on_spans, words, saved_as, named):
    api(f"POST {STUDY}/publish/", {"channel": "files", "max_total": 2}, status=202)
    (row,) = csv.DictReader(io.StringIO(api(f"GET {STUDY}/items.csv").decode("utf-8-sig")))
    text = f"Input.hit,Input.item,Answer.text\n{row['Input.hit']},1,{words}\n"
    form = {"file": upload("a.csv", text, saved_as), "worker": "ann", "encoding": named}
    result = api(f"POST {STUDY}/answers/", form, format="multipart")
    assert bool(result["notes"]) == (not named)
    assert Assignment.objects.get().answers.get().value["text"] == words
