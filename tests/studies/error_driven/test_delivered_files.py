"""A campaign gives back the file that it was given."""

import csv
import io

import pytest
from django.core.management import call_command
from translate.storage.pypo import pofile

from errpara.campaigns.configuration import draft_campaign
from errpara.campaigns.lifecycle import create_campaign
from errpara.campaigns.models import Campaign, Entry
from errpara.corpus.models import Corpus
from errpara.studies.models import ErrorSpan
from errpara.studies.variants.delivered_files import deliver
from evaluation.errors import UserError
from hits.kinds import KINDS
from hits.models import Item
from tests import toy as toys
from tests.colleagues import staff

PO = """msgid ""
msgstr "POT-Creation-Date: 2020-01-01 00:00+0000\\n"

#. Shown at the top
#, python-format
msgid "%(name)s read the grim verdict."
msgstr ""

msgid "We like Acme tea."
msgstr ""

msgid "Cancel"
msgstr "Nuligi"
"""
DELIVERY = "/api/v1/campaigns/study/delivery/"


def command(*words):
    call_command(*map(str, words), stdout=io.StringIO(), stderr=(said := io.StringIO()))
    return said.getvalue()


def targets(data):
    units = pofile.parsestring(data).units
    return [(unit.target, unit.isfuzzy()) for unit in units if not unit.isheader()]


@pytest.fixture
def campaign(tmp_path, monkeypatch):
    # As real engines do, it copies a word that ends in a digit.
    monkeypatch.setattr(toys, "WORD", r"\b[A-Za-z]+\b")
    (tmp_path / "app.po").write_text(PO)
    (tmp_path / "terms.csv").write_text("term,translation\nAcme,\ntea,teo\n")
    languages = "--source-lang", "en", "--target-lang", "Esperanto"
    command("corpus", "import", "app", tmp_path / "app.po", *languages)
    settings = "--corpus app --preset error-driven --engine toy --parser toy --glossary"
    command("campaign", "create", "study", *settings.split(), tmp_path / "terms.csv")
    (tmp_path / "app.po").unlink()
    campaign = toys.run(Campaign.objects.get())
    toys.paraphrase(campaign, *[{"the grim verdict": "the bad ruling"}] * 3)
    toys.verify(campaign, [], [], [])
    return campaign


def test_the_command_and_the_api_give_the_same_file(campaign, tmp_path, admin_client):
    command("campaign", "deliver", "study", "--out", tmp_path / "eo.po")
    data = (tmp_path / "eo.po").read_bytes()
    assert targets(data) == [
        ("%(name)s read-o the-o bad-o ruling-o.", True),
        ("We-o like-o Acme teo.", True),
        ("Nuligi", False),
    ]
    assert b"#. Shown at the top" in data
    reply = admin_client.get(DELIVERY)
    assert (reply.getvalue(), reply["Content-Disposition"]) == (
        data,
        'attachment; filename="app.eo.po"',
    )


def test_a_broken_translation_is_flagged_and_left_out(campaign):
    Entry.objects.filter(sentence__key="1").get().variants.update(translation="%(nomo)s legis.")
    file = deliver(campaign)
    assert targets(b"".join(file.chunks))[0] == ("", False)
    assert file.notices[0] == "Left untranslated: 1 (1). The table says why."
    assert "loses or alters “%(name)s”" in b"".join(deliver(campaign, "table").chunks).decode()


def test_a_merged_catalogue_adds_its_new_message_and_is_the_one_written_back(campaign, tmp_path):
    later = PO.replace('msgid "We like', 'msgid "Save"\nmsgstr ""\n\nmsgid "We like')
    later = later.replace('tea."\nmsgstr ""', 'tea."\nmsgstr "Ni amas."')
    (tmp_path / "later.po").write_text(later)
    command("corpus", "add", "app", tmp_path / "later.po")

    assert campaign.corpus.sentences.count() == 4
    file = deliver(Campaign.objects.get(pk=toys.run(campaign).pk))
    assert targets(b"".join(file.chunks))[1:3] == [("Save-o", True), ("Ni amas.", False)]


def test_no_span_is_bought_for_a_fuzzy_message(tmp_path):
    messages = (
        f'#, fuzzy\nmsgid "{toys.TWO_SPANS}"\nmsgstr "?"\n\nmsgid "{toys.ONE_SPAN}"\nmsgstr ""\n'
    )
    (tmp_path / "app.po").write_text(messages)
    command("corpus", "import", "app", tmp_path / "app.po", "--source-lang=en", "--target-lang=eo")
    settings = {"engine": "toy", "parser": "toy", "detector": "random", "span_percent": 100}
    draft = draft_campaign(name="study", corpus=Corpus.objects.get(), **settings)
    toys.run(create_campaign(campaign=draft))

    assert {span.entry.sentence.text for span in ErrorSpan.objects.all()} == {toys.ONE_SPAN}


def test_a_delivery_does_not_overwrite_its_source_text(tmp_path):
    (source := tmp_path / "posts.en").write_text(f"{toys.NO_SPAN}\n")
    command("corpus", "import", "posts", source, "--source-lang=en", "--target-lang=eo")
    command("campaign", "create", "study", "--corpus=posts", "--engine=toy")
    with pytest.raises(UserError, match="would lose its source text"):
        command("campaign", "deliver", "study", "--out", source)


def test_a_viewer_or_a_corpus_with_no_file_gets_a_table(campaign, admin_client):
    seen = staff("vic", viewer=campaign).get(DELIVERY).getvalue()
    campaign.corpus.file_parts.all().delete()
    Corpus.objects.update(file_format="", file_options={})
    assert admin_client.get(DELIVERY).getvalue() == seen
    rows = list(csv.DictReader(seen.decode("utf-8-sig").splitlines()))
    assert (rows[1]["text"], rows[1]["translation"]) == (
        "We like Acme tea.",
        "We-o like-o Acme teo.",
    )


@pytest.mark.parametrize(
    ("typed", "is_taken"),
    [("{n} Acme cats", True), ("{N} Acme cats", False), ("{n} cats", False), ("Acme’s", False)],
)
def test_a_worker_may_move_a_piece_but_not_lose_it(typed, is_taken):
    content = {"before": "We sell ", "span": "Acme pets: {n}", "after": ".", "term1": "Acme"}
    form = KINDS["paraphrase"].form(Item(position=1, content=content), {"1-text": typed})
    assert (form.is_valid(), form.fixed_pieces) == (is_taken, ["Acme", "{n}"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_lines_come_back_laid_out_as_they_were(tmp_path, encoding):
    (tmp_path / "a.txt").write_bytes("\r\n\tWe like tea. \r\n  \r\n  We like jam.".encode(encoding))
    command("corpus", "import", "a", tmp_path / "a.txt", "--source-lang=en", "--target-lang=eo")
    settings = "--corpus a --preset error-driven --engine toy --parser toy"
    command("campaign", "create", "study", *settings.split())
    campaign = toys.run(Campaign.objects.get())
    command("campaign", "deliver", "study", "--out", out := tmp_path / "eo.txt")
    expected = "\r\n\tWe-o like-o tea-o. \r\n  \r\n  We-o like-o jam-o."
    assert out.read_bytes() == expected.encode(encoding)

    (tmp_path / "b.txt").write_text("We like ham.\n")
    command("corpus", "add", "a", tmp_path / "b.txt")
    campaign.refresh_from_db()
    toys.run(campaign)
    command("campaign", "deliver", "study", "--out", out)
    assert out.read_bytes() == f"{expected}\r\nWe-o like-o ham-o.\r\n".encode(encoding)
    command("campaign", "deliver", "study", "--shape", "lines", "--out", out)
    assert out.read_bytes() == b"\nWe-o like-o tea-o.\n\nWe-o like-o jam-o.\nWe-o like-o ham-o.\n"
