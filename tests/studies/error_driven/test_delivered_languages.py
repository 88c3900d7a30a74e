"""Several languages are delivered as a file each, as columns of one file, or as a zip."""

import csv
import io
import json
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.core.management import call_command
from translate.storage.pypo import pofile

from errpara.campaigns.lifecycle import add_language
from errpara.campaigns.models import Campaign
from errpara.corpus.models import Corpus
from errpara.formats.delivered_zips import zipped
from evaluation.errors import UserError
from tests.colleagues import staff
from tests.polyglot import (
    POND,
    VERDICT,
    draft_languages,
    finish_languages,
    in_language,
    run_languages,
)
from tests.studies.error_driven.editing import mend
from tests.studies.error_driven.test_delivered_files import command, targets
from tests.toy import foreign

pytestmark = pytest.mark.usefixtures("polyglot", "in_own_folder")

API = "/api/v1/campaigns/app/"
GOOD_VERDICT, GOOD_POND = foreign(mend(VERDICT)), foreign(mend(POND))
PATTERN = "locale/{lang}/LC_MESSAGES/app.po"


@pytest.fixture
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name, contents):
    (path := Path(name)).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    return path


def catalogue(language="", verdict="", pond=""):
    header = f'"Language: {language}\\n"\n"Content-Type: text/plain; charset=UTF-8\\n"'
    messages = (f'msgid "{a}"\nmsgstr "{b}"\n' for a, b in ((VERDICT, verdict), (POND, pond)))
    return "\n".join([f'msgid ""\nmsgstr ""\n{header}\n', *messages])


def finished(name, languages="de,fr", *options, **settings):
    command(
        "corpus", "import", "app", name, "--source-lang=en", f"--target-lang={languages}", *options
    )
    corpus = Corpus.objects.get(name="app")
    return finish_languages(draft_languages(corpus=corpus, languages=languages, **settings))


def deliver(*options):
    return command("campaign", "deliver", "app", *options)


def printed(*words):
    call_command("campaign", *words, stdout=(out := io.StringIO()), stderr=io.StringIO())
    return out.getvalue()


def body(response):
    assert response.status_code == 200, response.content
    return b"".join(response.streaming_content)


def rows_of(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


@pytest.fixture
def folder():
    save("locale/app.pot", catalogue())
    save(PATTERN.format(lang="de"), catalogue("de"))
    save(PATTERN.format(lang="cs"), catalogue("cs", verdict="Četla rozsudek."))
    return finished("locale", "de,cs,pt-BR")


def test_each_catalogue_comes_back_with_only_its_gaps_filled(folder):
    for _ in range(2):
        said = deliver("--out", PATTERN)
    german, czech, new = (Path(PATTERN.format(lang=e)).read_bytes() for e in ("de", "cs", "pt_BR"))
    assert targets(german) == [(GOOD_VERDICT, True), (foreign(POND), True)]
    assert targets(czech) == [("Četla rozsudek.", False), (GOOD_POND, True)]
    assert b"errpara suggests" not in czech
    assert pofile.parsestring(new).parseheader()["Language"] == "pt_BR"
    assert "cs: Translations changed: 1 of 2." in said
    assert printed("deliver", "app", "--lang", "Czech") == czech.decode()


@pytest.mark.parametrize(
    "there",
    [catalogue("cs", "Četla rozsudek.", "Plavali jsme."), "<<<<<<< HEAD\n" + catalogue("cs", "A")],
)
def test_nothing_is_written_if_one_file_has_a_persons_new_work(folder, there):
    path = save(PATTERN.format(lang="cs"), there)
    with pytest.raises(UserError, match=r"cs/LC_MESSAGES/app\.po"):
        deliver("--out", PATTERN)
    assert path.read_text() == there
    assert Path(PATTERN.format(lang="de")).read_text() == catalogue("de")


def test_a_zip_is_laid_out_as_the_catalogues_came_in(folder, admin_client):
    for _ in range(2):
        deliver("--out", "all.zip")
    sent = ZipFile(io.BytesIO(body(admin_client.get(f"{API}delivery/"))))
    with ZipFile("all.zip", "a") as saved:
        names = [f"{each}/LC_MESSAGES/app.po" for each in ("de", "cs", "pt_BR")]
        assert saved.namelist() == sent.namelist() == names
        assert saved.read(names[1]) == body(admin_client.get(f"{API}delivery/?lang=cs"))
        saved.writestr("notes.txt", "mine")
    with pytest.raises(UserError, match="may hold people’s work"):
        deliver("--out", "all.zip")
    page = admin_client.get(f"/admin/campaigns/campaign/{folder.pk}/improvements/").text
    assert f"{API}delivery/?shape=zip" in page
    assert f"{API}delivery/?lang=pt-BR" in page


def test_a_zip_has_no_name_that_leads_out_of_its_folder():
    paths = {"de": "../../x/a.po", "fr": "C:\\x\\a\n.po", "cs": "/X/a.po"}
    packed = zipped({code: (path, [b""]) for code, path in paths.items()})
    assert ZipFile(io.BytesIO(packed)).namelist() == ["de/x/a.po", "fr/C_/x/a_.po", "cs/X/a.po"]


@pytest.mark.parametrize("options", [[], ["--out", "all.po"]])
def test_catalogues_do_not_go_in_one_file(folder, options):
    with pytest.raises(UserError, match=r"holds one language\. Give --out '\{lang\}/"):
        deliver(*options)


def test_a_table_gets_a_column_for_each_language_and_keeps_peoples_edits():
    save("app.csv", f"id,en,fr,price\n1,{VERDICT},Elle a lu.,9\n2,{POND},,8\n")
    finished("app.csv")
    for _ in range(2):
        deliver("--out", "app.csv")
    assert [list(row.values())[2:] for row in rows_of(Path("app.csv").read_bytes())] == [
        ["Elle a lu.", "9", GOOD_VERDICT, "needs review: de"],
        [GOOD_POND, "8", foreign(POND), "needs review: de, fr"],
    ]
    save("app.csv", Path("app.csv").read_text().replace(GOOD_POND, "Nous avons nagé."))
    with pytest.raises(UserError, match="a person may have edited"):
        deliver("--out", "app.csv")
    command("corpus", "add", "app", "app.csv")
    deliver("--out", "app.csv")
    assert rows_of(Path("app.csv").read_bytes())[1]["fr"] == "Nous avons nagé."


def test_a_language_that_is_added_later_gets_its_own_key():
    save("app.jsonl", json.dumps({"text": VERDICT}) + "\n")
    add_language(campaign=(campaign := finished("app.jsonl", "de")), language="cs")
    run_languages(campaign)
    row = json.loads(printed("deliver", "app"))
    assert (row["de"], row["cs"]) == (GOOD_VERDICT, GOOD_VERDICT)


def test_a_translation_memory_gets_a_variant_for_each_language():
    unit = f'<tu><tuv xml:lang="en"><seg>{POND}</seg></tuv></tu>'
    finished(save("app.tmx", f'<tmx version="1.4"><header/><body>{unit}</body></tmx>'))
    for _ in range(2):
        deliver("--out", "app.tmx")
    assert all(each in Path("app.tmx").read_text() for each in (foreign(POND), GOOD_POND))


def test_references_in_text_files_are_not_written_over():
    save("news.de", "Sie las.\n")
    finished(save("news.en", f"{VERDICT}\n"), "de,fr", "--reference=de=news.de")
    with pytest.raises(UserError, match="holds the references"):
        deliver("--out", "news.{lang}")
    deliver("--out", "out/news.{lang}")
    assert Path("out/news.de").read_text() == f"{GOOD_VERDICT}\n"


def test_a_language_that_has_stopped_is_left_out_and_named(polyglot, admin_client):
    polyglot.down = {"de": True}
    finished(save("app.txt", f"{POND}\n"))
    assert "de is left out" in deliver("--out", "{lang}.txt")
    assert sorted(path.name for path in Path().glob("*.txt")) == ["app.txt", "fr.txt"]
    response = admin_client.get(f"{API}delivery/?shape=table")
    assert "de is left out" in response["Delivery-Notice"]
    assert rows_of(body(response)) == [
        {"id": "1", "document": "", "text": POND, "translation_fr": GOOD_POND, "problem": ""}
    ]


def test_a_viewer_gets_no_column_that_was_never_imported():
    campaign = finished(save("app.csv", f"text,price\n{POND},s3cret\n"))
    viewer = staff("vic", viewer=campaign)
    packed = ZipFile(io.BytesIO(body(viewer.get(f"{API}delivery/?shape=zip"))))
    routes = ("delivery/", "delivery/?lang=fr", "source/")
    for data in (
        *map(packed.read, packed.namelist()),
        *(body(viewer.get(API + r)) for r in routes),
    ):
        assert POND.encode() in data
        assert b"s3cret" not in data
    for route in ("delivery", "source"):
        assert viewer.get(f"{API}{route}/?shape=file").status_code == 409


def test_a_choice_needs_its_language():
    finish_languages(draft_languages(VERDICT, languages="de,cs"))
    with pytest.raises(UserError, match="--lang de or --lang cs"):
        printed("overrule", "app", "1", "--original")
    kept = printed("overrule", "app", "1", "--original", "--lang=cs")
    assert kept.strip() == in_language(VERDICT, "cs")
    assert json.loads(printed("export", "app", "improvements", "--lang=cs"))["by"] == "researcher"
    assert json.loads(printed("report", "app", "--json", "--lang=cs"))["target_language"] == "cs"


def test_texts_are_supplied_for_the_only_language_that_waits():
    engines = {"engine": "de=polyglot,fr=file,cs=file", "back_engine": "polyglot"}
    run_languages(draft_languages(POND, languages="de,fr,cs", **engines))
    with pytest.raises(UserError, match="with --lang fr or --lang cs"):
        printed("pending", "app")
    texts = save("texts", printed("pending", "app", "--lang=fr"))
    command("campaign", "supply", "app", texts, save("fr", foreign(POND)), "--lang=fr")
    assert "This is for cs." in command("campaign", "pending", "app")
    assert Campaign.objects.get(name="app").in_language("fr").entries.get().stage != "await-file"
