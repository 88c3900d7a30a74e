"""Model-written files that go out and come back, or grow. Every change reaches the download."""

import json
import shutil
import subprocess

import pytest
from django.urls import reverse
from pytest_django.asserts import assertContains

from errpara.campaigns.added_sentences import extend_corpus
from errpara.campaigns.models import Campaign
from errpara.campaigns.reports.report import build_report
from errpara.campaigns.reports.tables import headline
from errpara.corpus.models import Corpus
from errpara.corpus.reader import read_rows
from errpara.studies.variants.delivered_files import deliver
from errpara.studies.variants.delivery import overrule
from evaluation.errors import UserError
from tests.corpus.files import read
from tests.formats.test_stamps import msgmerge
from tests.formats.test_written_back import WRITERS, XLIFF_1
from tests.parts import need
from tests.studies.error_driven.editing import finish, mend
from tests.studies.error_driven.test_delivered_files import command, targets
from tests.studies.error_driven.test_leaving_alone import catalogue
from tests.toy import MISTAKES, NO_SPAN, ONE_SPAN, TWO_SPANS, foreign, new_worker, run

FILES = WRITERS | {
    "new-column.csv": lambda rows: "text\n" + "\n".join(text for text, _ in rows),
    "a.json": lambda rows: json.dumps([{"text": text} for text, _ in rows]),
}
every_format = pytest.mark.parametrize("name", FILES)
FIRST, MENDED = foreign(ONE_SPAN, MISTAKES), foreign(mend(ONE_SPAN))


@pytest.fixture
def start(tmp_path):
    def start(name, data):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        command("corpus", "import", "app", tmp_path / name, "--source-lang=en", "--target-lang=es")
        settings = "--corpus app --engine toy --parser toy --detector rule"
        command("campaign", "create", "study", *settings.split())
        return run(Campaign.objects.get())

    return start


@pytest.fixture
def add(tmp_path):
    def add(name, data, *options):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return command("corpus", "add", "app", tmp_path / name, *options)

    return add


def untranslated(name, *texts):
    return FILES[name]([(text, "") for text in texts])


def download():
    file = deliver(Campaign.objects.get())
    return file.name, b"".join(file.chunks)


def held(name, data):
    sentences = read(name, data, target_language="es").sentences
    return [(each.text, each.supplied_translation or each.given_references) for each in sentences]


def buy_changes():
    campaign = run(Campaign.objects.get())
    return finish(campaign, [new_worker(campaign), new_worker(campaign)])


@every_format
def test_later_changes_reach_an_early_delivery_that_was_added_back(name, start, add):
    start(name, untranslated(name, ONE_SPAN, NO_SPAN))
    delivered_as, early = download()
    assert "added: 0. Already there: 2." in add(delivered_as, early)
    campaign = buy_changes()

    assert download()[0] == delivered_as
    assert held(*download()) == [(ONE_SPAN, MENDED), (NO_SPAN, foreign(NO_SPAN))]
    assert build_report(campaign)["delivery"]["changed"] == 1

    add(*download())
    overrule(entry=campaign.entries.get(sentence__text=ONE_SPAN), text=ONE_SPAN)
    assert held(*download())[0] == (ONE_SPAN, FIRST)


@pytest.mark.parametrize("name", [name for name in FILES if not name.endswith("xlsx")])
def test_a_change_goes_beside_what_a_person_has_since_written(name, start, add):
    start(name, untranslated(name, ONE_SPAN, NO_SPAN))
    delivered_as, early = download()
    buy_changes()
    add(delivered_as, early.replace(FIRST.encode(), b"Mine."))

    for _ in range(2):
        campaign = run(Campaign.objects.get())
        text = download()[1].decode()
        assert (text.count("Mine."), text.count(MENDED)) == (1, 1)
        assert f"errpara suggests: {MENDED}" in text
        assert "taken or gone: 1." in deliver(campaign).notices[-1]
        assert build_report(campaign, reuse=True)["delivery"]["suggested"] == 1
        add(*download())


def test_such_a_change_is_seen_before_the_download(start, add, admin_client):
    start("a.po", catalogue((ONE_SPAN, "")))
    campaign = buy_changes()
    build_report(campaign, reuse=True)
    add("a.po", "#, fuzzy\n" + catalogue((ONE_SPAN, "Mine.")))

    assert "taken or gone: 1." in headline(build_report(campaign, reuse=True))[1]
    assertContains(admin_client.get(campaign.get_absolute_url()), "taken or gone: 1.", count=1)
    page = admin_client.get(reverse("admin:campaigns_campaign_improvements", args=[campaign.pk]))
    assertContains(page, "Only a note in the file", count=1)


@every_format
def test_added_sentences_are_in_the_file_with_their_changes(name, start, add):
    campaign = start(name, untranslated(name, NO_SPAN, "Go on."))
    rows = [{"id": "7", "text": ONE_SPAN}, {"id": "8", "text": NO_SPAN, "document": "more"}]
    extend_corpus(corpus=campaign.corpus, sentences=read_rows(rows))
    buy_changes()

    tea = NO_SPAN, foreign(NO_SPAN)
    assert held(*download()) == [tea, ("Go on.", "Go-o on-o."), (ONE_SPAN, MENDED), tea]
    assert not deliver(Campaign.objects.get()).notices
    assert "added: 0. Already there: 4." in add(*download())


@pytest.mark.parametrize("name", WRITERS)
def test_an_added_sentence_keeps_its_persons_translation(name, start):
    campaign = start(name, untranslated(name, NO_SPAN))
    rows = [{"id": "7", "text": ONE_SPAN, "references": ["Mine."]}]
    extend_corpus(corpus=campaign.corpus, sentences=read_rows(rows))
    assert not buy_changes().hits().exists()
    assert held(*download())[1] == (ONE_SPAN, ["Mine."])


def test_a_second_catalogue_keeps_its_plurals(start, add):
    start("a.po", catalogue((NO_SPAN, "")) + '#~ msgid "Go"\n#~ msgstr "Ve"\n')
    add(
        "b.po",
        catalogue(("Go", "")) + 'msgid "Cat"\nmsgid_plural "Cats"\nmsgstr[0] ""\nmsgstr[1] ""\n',
    )
    buy_changes()
    data = download()[1]
    assert b'msgid_plural "Cats"\nmsgstr[0] "Cat-o"\nmsgstr[1] "Cats-o"' in data
    check = [need(shutil.which("msgfmt"), "gettext"), "--use-fuzzy", "-o", "-", "-"]
    assert subprocess.run(check, input=data, capture_output=True).returncode == 0


def test_a_second_xliff_file_keeps_its_inline_elements(start, add):
    start("1.xlf", untranslated("1.xlf", NO_SPAN))
    add(
        "b.xlf",
        XLIFF_1.format(
            '<trans-unit id="b"><source><x id="8" equiv-text="{0}"/></source></trans-unit>'
        ),
    )
    buy_changes()
    assert download()[1].count(b'<x id="8"') == 2


def test_after_msgmerge_a_changed_message_is_translated_and_a_dropped_one_stays_out(
    start, add, tmp_path
):
    start("a.po", catalogue((ONE_SPAN, ""), (NO_SPAN, ""), ("Go on.", ""), ("Stop it.", "")))
    buy_changes()
    template = catalogue(("We like teas.", ""), ("Go on.", ""), ("Stop it.", ""), (TWO_SPANS, ""))
    merged = msgmerge(tmp_path, download()[1].decode(), template)
    assert "Sentences to store: 2." in add("es.po", merged, "--preview")
    add("es.po", merged)
    buy_changes()

    data = download()[1]
    live = ["We like teas.", "Go on.", "Stop it.", mend(TWO_SPANS)]
    assert [text for _, text in held("es.po", data)] == list(map(foreign, live))
    assert f"# errpara suggests: {MENDED} (for “{ONE_SPAN}”, which is gone)" in data.decode()


def test_a_delivery_in_one_language_does_not_become_the_file_of_another(start, add):
    start("a.po", catalogue((NO_SPAN, "")))
    early = download()
    Corpus.objects.update(target_language="")
    command("campaign", "create", "other", "--corpus=app", "--engine=toy", "--target-lang=de")
    with pytest.raises(UserError, match="used for de and es"):
        add(*early)


def test_an_import_counts_the_sentences_that_have_a_reference(tmp_path, db):
    (tmp_path / "a.po").write_text(catalogue(("a", "x"), ("b", "y"), ("c", "")))
    said = command(
        "corpus", "import", "app", tmp_path / "a.po", "--source-lang=en", "--target-lang=es"
    )
    assert "Sentences in app: 3. With a reference: 2." in said


def test_improve_mends_its_own_translations_when_it_runs_again(tmp_path):
    (path := tmp_path / "es.po").write_text(catalogue((ONE_SPAN, ""), (NO_SPAN, "")))
    words = ["improve", path, "--out", path, "--source-lang=en", "--target-lang=es", "--engine=toy"]
    command(*words)
    path.write_text(path.read_text().replace(foreign(NO_SPAN), "Mine."))
    for rewrite in (mend(ONE_SPAN), "She read the harsh ruling."):
        (memory := tmp_path / "m.jsonl").write_text(
            json.dumps({"text": ONE_SPAN, "rewrite": rewrite})
        )
        assert "Lines changed: 1 of 1." in command(*words, "--memory", memory)
        assert targets(path.read_bytes()) == [(foreign(rewrite), True), ("Mine.", True)]
    command(*words)
    assert targets(path.read_bytes())[0] == (foreign(rewrite), True)


@pytest.mark.parametrize("name", ["a.po", "new-column.csv", "2.xlf"])
def test_a_delivery_that_a_person_edited_is_not_written_over(name, start, add, tmp_path):
    start(name, untranslated(name, NO_SPAN, "Go on."))
    out = tmp_path / f"es.{name}"
    delivering = ["campaign", "deliver", "study", "--out", out]
    improving = ["improve", tmp_path / name, "--out", out, "--source-lang=en", "--target-lang=es"]
    command(*delivering)
    command(*delivering)
    out.write_bytes(edited := out.read_bytes().replace(b"Go-o on-o.", b"Mine."))
    for words in (delivering, improving):
        with pytest.raises(UserError, match=r"edited or approved \(1\)"):
            command(*words)
    assert out.read_bytes() == edited

    add(out.name, edited)
    command(*delivering)
    assert b"Mine." in out.read_bytes()
