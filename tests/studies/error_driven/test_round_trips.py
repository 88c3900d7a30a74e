"""Model-written files that go out and come back, or grow. Every change reaches the download."""

import io
import json
import re
import shutil
import subprocess
from importlib import import_module

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from openpyxl import load_workbook
from pytest_django.asserts import assertContains

from errpara.campaigns.added_sentences import extend_corpus
from errpara.campaigns.models import Campaign
from errpara.campaigns.reports.report import build_report
from errpara.campaigns.translation_cache import Memory
from errpara.corpus.models import Corpus, DeliveredTranslation
from errpara.corpus.reader import read_rows
from errpara.studies.variants.delivered_files import deliver
from errpara.studies.variants.delivery import overrule
from evaluation.errors import UserError
from tests.campaigns.opening import headline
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
    if name.endswith("xlsx"):
        return [row[:2] for row in load_workbook(io.BytesIO(data)).active.values][1:]
    # A table's fuzzy cells are read only from a column of machine output.
    data = re.sub(rb'(^en.|", ")es\b', rb"\1mt", data)
    sentences = read(name, data, target_language="es").sentences
    return [(s.text, s.supplied_translation or "".join(s.given_references)) for s in sentences]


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


TABLES = {
    "new column": ("text\n{a}\n{b}\n", "text,translation\n{a},{A}\n{b},{B}\n"),
    "gaps": (
        "en,es\n{a},\n{b},\nHi.,Hola.\n",
        "en,es,fuzzy\n{a},{A},True\n{b},{B},True\nHi.,Hola.,\n",
    ),
    "gaps in translation": (
        "text,translation\n{a},\n{b},\nHi.,Hola.\n",
        "text,translation,fuzzy\n{a},{A},True\n{b},{B},True\nHi.,Hola.,\n",
    ),
    "machine's": ("text,mt\n{a},{first}\n{b},{B}\n", "text,mt\n{a},{A}\n{b},{B}\n"),
    "beside": (
        "text,translation\n{a},{first}\n{b},{B}\n",
        "text,translation,machine_translation\n{a},{first},{A}\n{b},{B},{B}\n",
    ),
    "beside fuzzy cells that the engine gives too": (
        "en,es,fuzzy\n{a},{first},True\n{b},{B},True\n",
        "en,es,fuzzy,translation\n{a},{first},True,{A}\n{b},{B},True,{B}\n",
    ),
}


def table(pattern, translation=FIRST):
    cells = {"first": FIRST, "A": translation, "B": foreign(NO_SPAN)}
    return pattern.format(a=ONE_SPAN, b=NO_SPAN, **cells).encode()


@pytest.mark.parametrize(("given", "delivered"), TABLES.values(), ids=TABLES)
def test_a_table_gains_no_other_column_however_often_it_comes_back(given, delivered, start, add):
    campaign = start("a.csv", table(given))
    assert download()[1] == download()[1] == table(delivered)
    add(*download())
    buy_changes()
    assert download()[1] == table(delivered, MENDED)
    add(*download())
    overrule(entry=campaign.entries.get(sentence__text=ONE_SPAN), text=ONE_SPAN)
    assert download()[1] == table(delivered)


@pytest.mark.parametrize("kind", ["new column", "gaps", "gaps in translation", "machine's"])
def test_a_table_in_which_people_edited_every_cell_stays_theirs(kind, start, add):
    given, delivered = TABLES[kind]
    start("a.csv", table(given))
    buy_changes()
    name, _ = download()
    add(name, table(delivered.replace("{B}", "Ours."), "Mine."))
    heading, first, second, *_ = download()[1].decode().splitlines()
    assert heading == delivered.split("\n")[0] + ",errpara_suggestion"
    assert re.fullmatch(f"{ONE_SPAN},Mine.(,True)?,errpara suggests: {MENDED}", first)
    assert re.fullmatch(f"{NO_SPAN},Ours.(,True)?,", second)


@pytest.mark.parametrize(
    ("name", "marked", "approved"), [("a.csv", b"True", b""), ("a.jsonl", b"true", b"false")]
)
def test_a_cell_that_a_person_approved_unchanged_is_theirs(name, marked, approved, start, add):
    start(name, untranslated(name, ONE_SPAN, NO_SPAN))
    delivered_as, early = download()
    buy_changes()
    assert "Given references: 1." in add(delivered_as, early.replace(marked, approved, 1))
    assert held(*download())[0] == (ONE_SPAN, FIRST)
    assert f"errpara suggests: {MENDED}".encode() in download()[1]


def test_a_cell_is_known_as_errparas_after_its_variant_is_gone(start, add):
    given, delivered = TABLES["gaps"]
    campaign = start("a.csv", table(given))
    buy_changes()
    early = download()
    campaign.entries.get(sentence__text=ONE_SPAN).variants.all().delete()
    add(*early)
    assert download()[1] == table(delivered)


@pytest.mark.parametrize("name", ["a.csv", "a.po", "1.xlf", "a.tmx"])
def test_references_that_match_a_delivery_by_chance_do_not_replace_the_file(name, start, add):
    start(name, untranslated(name, ONE_SPAN, NO_SPAN))
    early = download()
    add(f"refs.{name}", FILES[name]([(ONE_SPAN, "Mine."), (NO_SPAN, foreign(NO_SPAN))]))
    assert download() == early


def as_released(data):
    """A delivery of the release that neither stamped its translations nor remembered them."""
    DeliveredTranslation.objects.all().delete()
    migration = import_module("errpara.studies.migrations.0004_recall_deliveries")
    migration.recall_deliveries(apps, None)
    stamps = rb'# errpara-mt.*\n| \w+:stamp1=".*?"|<(prop|context-group)\b.*?</\1>'
    data = re.sub(stamps, b"", data)
    assert b"errpara-mt" not in data
    return data


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.po", "1.xlf", "2.xlf", "a.tmx"])
def test_a_delivery_with_no_stamps_gives_way_but_for_a_persons_edit(name, start, add):
    start(name, untranslated(name, ONE_SPAN, NO_SPAN))
    delivered_as, early = download()
    add(delivered_as, as_released(early).replace(foreign(NO_SPAN).encode(), b"Mine."))
    buy_changes()
    text = download()[1].decode()
    assert [text.count(each) for each in (FIRST, MENDED, "Mine.", "suggests")] == [0, 1, 1, 0]


def test_so_after_msgmerge(start, add, tmp_path):
    start("a.po", catalogue((NO_SPAN, ""), ("Go on.", ""), ("Stop it.", "")))
    template = catalogue(("We like teas.", ""), ("Go on.", ""), ("Stop it.", ""))
    add("es.po", msgmerge(tmp_path, as_released(download()[1]).decode(), template))
    buy_changes()
    assert held(*download())[0] == ("We like teas.", foreign("We like teas."))


@pytest.mark.parametrize("way", ["admin", "api"])
def test_a_table_comes_back_through_the_web_too(way, start, admin_client, settings, tmp_path):
    settings.HOME, (given, delivered) = tmp_path, TABLES["gaps"]
    campaign, delivery = start("a.csv", table(given)), "/api/v1/campaigns/study/delivery/"
    file = SimpleUploadedFile("a.es.csv", admin_client.get(delivery).getvalue())
    if way == "api":
        assert (
            admin_client.post("/api/v1/corpora/app/sentences/", {"file": file}).status_code == 200
        )
    else:
        url = reverse("admin:corpus_corpus_extend", args=[campaign.corpus_id])
        preview = admin_client.post(url, {"source": file, "_preview": ""})
        admin_client.post(url, {"ticket": preview.context["form"].ticket})
    assert Corpus.objects.get().file_options["name"] == "a.es.csv"
    buy_changes()
    assert admin_client.get(delivery).getvalue() == table(delivered, MENDED)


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
    assert all("fuzzy" in each for each in deliver(Campaign.objects.get()).notices)
    assert "added: 0. Already there: 4." in add(*download())


@pytest.mark.parametrize("name", WRITERS)
def test_an_added_sentence_keeps_its_persons_translation(name, start):
    campaign = start(name, untranslated(name, NO_SPAN))
    rows = [{"id": "7", "text": ONE_SPAN, "references": ["Mine."]}]
    extend_corpus(corpus=campaign.corpus, sentences=read_rows(rows))
    assert not buy_changes().hits().exists()
    assert held(*download())[1] == (ONE_SPAN, "Mine.")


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


def test_improve_mends_only_the_fuzzy_cells_that_its_engine_gives(tmp_path):
    rows = [f"{ONE_SPAN},{FIRST},True", f"{ONE_SPAN},{FIRST},", f"{ONE_SPAN},Mine.,True"]
    (path := tmp_path / "es.csv").write_text(text := "\n".join(["en,es,fuzzy", *rows]))
    (memory := tmp_path / "m.jsonl").write_text(
        json.dumps({"text": ONE_SPAN, "rewrite": mend(ONE_SPAN)})
    )
    words = ["--source-lang=en", "--target-lang=es", "--engine=toy", "--memory", memory]
    command("improve", path, "--out", path, *words)
    assert path.read_text() == text.replace(FIRST, MENDED, 1)


def test_so_in_a_catalogue_that_has_no_stamps(tmp_path):
    entries = [f'#, fuzzy\nmsgid "{ONE_SPAN}"\nmsgstr "{FIRST}"\n', catalogue((NO_SPAN, "Mine."))]
    (path := tmp_path / "es.po").write_text("\n#, fuzzy\n".join(entries))
    (memory := tmp_path / "m.jsonl").write_text(
        json.dumps({"text": ONE_SPAN, "rewrite": mend(ONE_SPAN)})
    )
    words = ["--source-lang=en", "--target-lang=es", "--engine=toy", "--memory", memory]
    assert "Lines changed: 1 of 1." in command("improve", path, "--out", path, *words)
    assert targets(path.read_bytes()) == [(MENDED, True), ("Mine.", True)]


@pytest.mark.parametrize("shape", ["file", "table"])
def test_a_table_that_nobody_touched_is_written_over(shape, start, tmp_path):
    given, _ = TABLES["new column" if shape == "table" else "gaps"]
    start("a.csv", table(given))
    words = ["campaign", "deliver", "study", "--out", out := tmp_path / "es.csv", "--shape", shape]
    command(*words)
    buy_changes()
    command(*words)
    assert MENDED in out.read_text()


@pytest.mark.parametrize("name", ["a.po", "a.csv", "new-column.csv", "2.xlf"])
def test_a_delivery_that_a_person_edited_is_not_written_over(name, start, add, tmp_path):
    start(name, untranslated(name, NO_SPAN, "Go on."))
    out = tmp_path / f"es.{name}"
    delivering = ["campaign", "deliver", "study", "--out", out]
    improving = ["improve", tmp_path / name, "--out", out, "--source-lang=en", "--target-lang=es"]
    command(*delivering)
    command(*delivering)
    out.write_bytes(edited := out.read_bytes().replace(b"Go-o on-o.", b"Mine."))
    has_stamps = not name.endswith(".csv")
    for words in [delivering, *[[*improving, "--engine=toy"]] * has_stamps]:
        with pytest.raises(UserError, match=r"edited or approved \(1\)"):
            command(*words)
    assert out.read_bytes() == edited

    add(out.name, edited)
    command(*delivering)
    assert b"Mine." in out.read_bytes()


def test_improve_writes_over_a_table_that_another_engine_filled(tmp_path):
    (source := tmp_path / "a.csv").write_text("text\nGo on.\n")
    (out := tmp_path / "es.csv").write_text("text,translation\nGo on.,Sigue.\n")
    Memory("another", "en", "es").store({"Go on.": "Sigue."})
    command("improve", source, "--out", out, "--source-lang=en", "--target-lang=es", "--engine=toy")
    assert out.read_text() == "text,translation\nGo on.,Go-o on-o.\n"


@pytest.mark.parametrize("name", ["a.en", "new-column.csv", "a.json"])
def test_improve_overwrites_its_own_file_but_no_edit(name, tmp_path, monkeypatch):
    source, out = tmp_path / name, tmp_path / f"out-{name}"

    def improve(*texts):
        source.write_text(untranslated(name, *texts) if name in FILES else "\n".join(texts))
        pair = "--source-lang=en", "--target-lang=es", "--engine=toy"
        command("improve", source, *pair, "--out", out)

    improve("We like %s tea.", NO_SPAN)
    improve("Go on.", NO_SPAN)
    monkeypatch.setenv("ERRPARA_HOME", str(tmp_path))  # with no record, as of an earlier release
    improve("Stop it.", NO_SPAN)
    out.write_text(edited := out.read_text().replace(foreign("Stop it."), "Mine"))
    with pytest.raises(UserError, match=r"may have edited \(1\)"):
        improve("Stop it.", NO_SPAN)
    assert out.read_text() == edited


@pytest.mark.parametrize("name", ["a.es", "a.csv"])
def test_lines_and_tables_are_delivered_again_but_not_over_an_edit(name, start, tmp_path):
    start("a.en", f"{ONE_SPAN}\n\n{NO_SPAN}\n")
    (out := tmp_path / name).write_text(f"{FIRST}\r\n")  # of which there is no record
    command("campaign", "deliver", "study", "--out", out)
    buy_changes()
    command("campaign", "deliver", "study", "--out", out)
    out.write_text(out.read_text().replace(MENDED, "Mine"))
    with pytest.raises(UserError, match=r"may have edited \(1\)"):
        command("campaign", "deliver", "study", "--out", out)
    assert "Mine" in out.read_text()
