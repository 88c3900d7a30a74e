"""A text keeps its line breaks and tabs through a campaign, and through `improve`."""

import json
from pathlib import Path

import pytest
from translate.storage.pypo import pofile

from errpara.campaigns.models import Campaign
from errpara.corpus import sentence_checks
from errpara.corpus.models import Corpus
from errpara.corpus.reader import read_rows
from errpara.formats.corpora.spacing import one_line
from errpara.studies.error_driven.supplied_translations import pending_texts, supply_translations
from errpara.studies.models import ErrorSpan
from errpara.studies.variants.delivered_files import delivered_sentences
from evaluation.errors import UserError
from evaluation.text.ranges import Range
from hits import leases
from hits.kinds import writing
from hits.models import Item
from tests.hits.test_edit import fault, shown, stored
from tests.polyglot import VERDICT, draft_languages, finish_languages
from tests.studies.error_driven.editing import delivered, mend
from tests.studies.error_driven.test_delivered_files import command, targets
from tests.studies.error_driven.test_delivered_languages import (
    deliver,
    finished,
    in_own_folder,  # noqa: F401
    save,
)
from tests.toy import MISTAKES, ToyParser, file, foreign, new_worker, run

pytestmark = pytest.mark.usefixtures("polyglot", "in_own_folder")

LETTER = f"Court news\n\n{VERDICT}\nJudge\tRoom"
IMPORT = "corpus", "import", "app", "app.pot", "--source-lang=en", "--target-lang=cs"


def template(*texts):
    catalogue = pofile()
    for text in texts:
        catalogue.addsourceunit(text)
    return save("app.pot", bytes(catalogue))


def written():
    said = deliver("--out", "cs.po")
    return [text for text, _ in targets(Path("cs.po").read_bytes())], said


def test_people_mend_one_part_and_every_line_keeps_its_own_words():
    campaign = finished(template(LETTER, one_line(LETTER)), "cs")
    assert written()[0] == [foreign(mend(LETTER)), foreign(mend(one_line(LETTER)))]
    assert delivered(campaign)[0] == "Court-o news-o  " + foreign(f"{mend(VERDICT)} Judge\tRoom")
    deliver("--source", "--out", "en.po")
    assert targets(Path("en.po").read_bytes())[0] == (mend(LETTER), False)


@pytest.mark.parametrize("detector", ["rule", "learned"])
def test_no_span_crosses_a_break(detector, monkeypatch):
    monkeypatch.setattr(
        ToyParser, "parse", lambda _, texts, language: [[Range(0, len(t))] for t in texts]
    )
    command(*IMPORT[:3], template("A grim verdict\tmurky pond"), *IMPORT[4:])
    options = {"corpus": Corpus.objects.get(), "detector": detector, "preset": "error-driven"}
    run(draft_languages(languages="cs", **options))
    words = [span.own_words for span in ErrorSpan.objects.all()]
    assert words
    assert all(each == " ".join(each.split()) for each in words)


def test_an_editor_must_keep_the_breaks_however_a_browser_sends_them():
    assert stored(shown(LETTER), text=mend(LETTER).replace("\n", "\r\n"))["text"] == mend(LETTER)
    assert "Keep the line breaks" in fault(shown(LETTER), text=one_line(mend(LETTER)))
    indented = "Use:\n  -a  a grim verdict\n  -b  be brief"
    assert stored(shown(indented), text=mend(indented))["text"] == mend(indented)


def test_a_writer_keeps_the_breaks_of_a_text_that_has_any():
    for source, wanted in ((LETTER, "A\n\nb c\td"), (VERDICT, "A b c d")):
        item = Item(position=1, content=writing.content(source=source))
        form = writing.REWRITE.form(item, {"1-text": "A \r\n\r\nb  c\td"})
        assert form.is_valid()
        assert form.cleaned_data["text"] == wanted


def test_your_own_system_gets_a_line_for_each_part_and_may_correct_one():
    command(*IMPORT[:3], template(LETTER), *IMPORT[4:])
    options = {"corpus": Corpus.objects.get(), "engine": "file", "detector": "learned"}
    campaign = run(draft_languages(languages="cs", **options))
    lines = pending_texts(campaign)
    assert lines == ["Court news", VERDICT, "Judge", "Room"]
    for texts, outputs in ((lines, map(foreign, lines)), (["Room"], ["Sál"])):
        supply_translations(campaign=campaign, texts=file(*texts), translations=file(*outputs))
        run(campaign)
    assert next(delivered_sentences(campaign)).translation == foreign(LETTER)[:-6] + "Sál"


def test_improve_mends_each_paragraph_of_a_long_document(toy, monkeypatch):
    monkeypatch.setattr("errpara.cli.base.prepare_database", lambda: None)
    days = [f"It was grim news on day {n}, and nobody went to the market." for n in range(120)]
    save("in.jsonl", json.dumps({"text": (text := "\n\n".join(days))}))
    save(
        "m.jsonl",
        json.dumps({"text": "News\nIt was grim news.", "rewrite": "News\nIt was bad news."}),
    )
    options = "--source-lang en --target-lang eo --engine toy --memory m.jsonl --out out.jsonl"
    command("improve", "in.jsonl", *options.split())
    assert json.loads(Path("out.jsonl").read_text())["translation"] == foreign(mend(text))
    assert max(map(len, toy.seen)) < 70


def test_a_long_document_is_a_hit_of_its_own_with_the_time_that_it_needs():
    texts = ["\n\n".join([f"{name} came.", *[VERDICT] * 250]) for name in ("Ann", "Bo")]
    campaign = run(draft_languages(*texts, languages="cs", detector="learned", edit_percent=100))
    lease = leases.accept_next(worker=new_worker(campaign))
    assert [hit.items.count() for hit in campaign.hits()] == [1, 1]
    assert (lease.expires_at - lease.accepted_at).total_seconds() > 1.9 * lease.hit.seconds > 3700


@pytest.mark.parametrize(
    ("text", "cause"),
    [("Title\n" + "Word " * 1100, "in one paragraph"), ("Line\n" * 20_002, "limit of 100,000")],
    ids=["paragraph", "document"],
)
def test_a_text_past_a_limit_is_refused(text, cause):
    with pytest.raises(UserError, match=cause):
        read_rows([{"text": text}])


@pytest.fixture
def flattened(monkeypatch):
    """A finished campaign on a corpus whose texts are on one line, as earlier releases had them."""
    with monkeypatch.context() as patch:
        patch.setattr(sentence_checks, "as_stored", one_line)
        command(*IMPORT[:3], template(LETTER, VERDICT), *IMPORT[4:])
    return finish_languages(draft_languages(corpus=Corpus.objects.get(), languages="cs"))


def test_a_flattened_corpus_delivers_and_knows_its_file_again(flattened):
    texts, said = written()
    assert one_line(texts[0]) == foreign(mend(one_line(LETTER)))
    assert "corpus update" in said
    command(*IMPORT)
    for name in ("app.pot", "cs.po"):
        assert "added: 0." in command("corpus", "add", "app", name)
    assert "corpus update" in written()[1]


def test_an_update_gives_a_flattened_corpus_its_breaks_and_new_translations(flattened):
    written()
    command("corpus", "update", "app", "app.pot")
    finish_languages(Campaign.objects.get())
    texts, said = written()
    assert texts[0] in (foreign(mend(LETTER)), foreign(LETTER, MISTAKES))
    assert "corpus update" not in said
