"""The preset `improve`, in the admin and through the API."""

import csv
import json
from io import StringIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from pytest_django.asserts import assertContains

from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import study_of
from errpara.campaigns.reports.report import build_report
from errpara.corpus.models import Corpus
from errpara.studies.improve import steps
from errpara.studies.improve.requests import start_improving
from errpara.studies.variants.delivered_files import deliver
from errpara.studies.variants.delivery import final_selections
from tests.toy import MISTAKES, NO_SPAN, ONE_SPAN, TWO_SPANS, foreign, make_corpus, run

MEMORY = [
    {"text": f"{who} met the grim verdict.", "rewrite": f"{who} met the bad ruling."}
    for who in ("We", "They", "You")
]
REQUEST = {"source_language": "en", "target_language": "eo", "engine": "toy"}
PAIR = "--source-lang=en", "--target-lang=eo"
OTHERS, BETTER = "Ŝi legis la verdikton.", foreign("She read the bad ruling.")


def chosen(campaign):
    return [each.variant.text for each in final_selections(run(campaign)).order_by("entry")]


def test_the_api_returns_what_changed_and_why(admin_client, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: run(Campaign.objects.get()))  # the worker's turn
    body = {"texts": [ONE_SPAN, NO_SPAN], "memory": MEMORY, **REQUEST}
    response = admin_client.post("/api/v1/improve/", body, content_type="application/json")
    changed, kept = response.json()["results"]
    assert response.status_code == 200
    assert changed["original_translation"] == "She-o read-o the-o zork-o blat-o."
    assert changed["translation"] == foreign("She read the bad ruling.")
    assert all(
        ONE_SPAN[c["start"] : c["end"]] == c["from"] and c["why"] for c in changed["changes"]
    )
    assert (kept["chosen"], kept["changes"]) == (NO_SPAN, [])


def test_a_request_that_cannot_wait_is_pointed_to_its_campaign(admin_client):
    body = {"texts": [ONE_SPAN], "wait": 0, **REQUEST}
    response = admin_client.post("/api/v1/improve/", body, content_type="application/json")
    assert (response.status_code, response.json()["results"]) == (202, [])
    assert chosen(Campaign.objects.get(name=response.json()["campaign"])) == [ONE_SPAN]


def test_a_refused_request_leaves_nothing_behind(admin_client):
    body = {"texts": [ONE_SPAN], **REQUEST, "engine": "babel"}
    response = admin_client.post("/api/v1/improve/", body, content_type="application/json")
    assert (response.status_code, Corpus.objects.count()) == (400, 0)


def test_the_admin_improves_pasted_text(admin_client):
    memory = SimpleUploadedFile("m.jsonl", "\n".join(map(json.dumps, MEMORY)).encode())
    form = {"text": f"<b>{ONE_SPAN}\r\n\r\n{NO_SPAN}", "memory": memory, **REQUEST}
    page = admin_client.post("/admin/improve/", form).url
    run(Campaign.objects.get())
    assertContains(admin_client.get(page), "1 of 2 sentences changed")
    assertContains(
        admin_client.get(page),
        "&lt;b&gt;She read the <del>grim verdict</del><ins>bad ruling</ins>.",
    )


def test_the_action_on_a_corpus_leads_to_that_page(admin_client):
    action = {"action": "improve", "_selected_action": make_corpus(ONE_SPAN).pk}
    assertContains(
        admin_client.post("/admin/corpus/corpus/", action, follow=True), " selected>corpus<"
    )


@pytest.mark.parametrize(("references", "is_changed"), [([], True), ([["Any."]], False)])
def test_a_campaigns_rewrite_is_used_unless_it_would_be_scored_on_itself(
    finished, references, is_changed
):
    corpus = make_corpus(TWO_SPANS, references=references, name="again")
    assert (chosen(start_improving(corpus=corpus, engine="toy")) != [TWO_SPANS]) == is_changed


def test_no_sentence_is_improved_by_lessons_that_saw_its_reference(monkeypatch):
    texts = [f"Room {number} is free." for number in range(20)]
    sizes = []

    class Spy:
        vocabulary = None

        def __init__(self, examples, **_):
            self.seen = {example.text for example in examples}
            sizes.append(len(self.seen))

        def edits(self, text, language):
            assert text not in self.seen
            return []

    monkeypatch.setattr(steps, "learn", Spy)
    corpus = make_corpus(*texts, NO_SPAN, references=[[*map(foreign, texts), ""]])
    campaign = start_improving(corpus=corpus, engine="toy")
    assert chosen(campaign) == [*texts, NO_SPAN]
    assert min(sizes) < max(sizes) == 20
    assert build_report(campaign)["all_sentences"]["realised"]["selector"]["ter"]["value"] == 0


def test_the_starter_memory_mends_english_and_is_named_in_the_signature():
    campaign = start_improving(corpus=make_corpus("pls read the news"), engine="toy")
    assert chosen(campaign) == ["Please read the news."]
    assert "model-written starter" in build_report(campaign)["signature"]["components"]["memory"][0]


@pytest.fixture
def supplied(tmp_path):
    """One sentence with the engine's own translation, with another's, with a loop and with none."""
    own, loop = foreign(ONE_SPAN, MISTAKES), "la " * 40
    rows = [f"{ONE_SPAN},{each}\n" for each in (own, OTHERS, loop, "")]
    (tmp_path / "in.csv").write_text("".join(["text,mt\n", *rows]))
    (tmp_path / "m.jsonl").write_text("\n".join(map(json.dumps, MEMORY)))
    return tmp_path / "in.csv"


@pytest.fixture
def command(monkeypatch):
    monkeypatch.setattr("errpara.cli.base.prepare_database", lambda: None)

    def call(*words):
        call_command(*map(str, words), stdout=StringIO(), stderr=(said := StringIO()))
        return said.getvalue()

    return call


def translations(data):
    rows = csv.DictReader(data.decode("utf-8-sig").splitlines())
    return [row.get("mt") or row["translation"] for row in rows]


def test_the_command_replaces_only_a_translation_that_its_engine_reproduces(supplied, command):
    out, memory = supplied.with_name("out.csv"), supplied.with_name("m.jsonl")
    said = command("improve", supplied, *PAIR, "--engine=toy", "--memory", memory, "--out", out)
    assert translations(out.read_bytes()) == [BETTER, OTHERS, BETTER, BETTER]
    assert "or no rewrite changed them: 1." in said


@pytest.mark.parametrize("shape", ["file", "table"])
def test_so_does_the_preset(supplied, command, shape):
    command("corpus", "import", "app", supplied, *PAIR)
    memory = [tuple(row.values()) for row in MEMORY]
    campaign = run(start_improving(corpus=Corpus.objects.get(), engine="toy", memory=memory))
    file = deliver(campaign, shape)
    assert translations(b"".join(file.chunks)) == [BETTER, OTHERS, BETTER, BETTER]
    assert file.notices == ["Translations that came with the corpus, and stay: 1."]


def test_a_hosted_engines_bill_counts_sentences_that_came_with_a_translation():
    campaign = start_improving(corpus=make_corpus(NO_SPAN, translation=[OTHERS]), engine="toy")
    campaign.settings["engine"] = "openai:model"
    assert [charge.characters for charge in study_of(campaign).guide.charges()] == [len(NO_SPAN)]
