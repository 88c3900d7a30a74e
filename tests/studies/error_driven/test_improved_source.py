"""The source comes back with the verified rewrites that help most languages."""

import gettext
import shutil
import subprocess
from pathlib import Path

import pytest

from errpara.improving.judge import _explain
from errpara.studies.models import Paraphrase, Selection
from errpara.studies.variants.delivery import overrule, try_rewrite
from errpara.studies.variants.improved_source import TOO_LITTLE, choose_rewrites
from evaluation.errors import UserError
from tests.polyglot import POND, VERDICT, draft_languages, finish_languages, run_languages
from tests.studies.error_driven.editing import mend
from tests.studies.error_driven.test_delivered_files import command
from tests.studies.error_driven.test_delivered_languages import (
    API,
    body,
    catalogue,
    deliver,
    finished,
    in_own_folder,  # noqa: F401
    printed,
    save,
)

pytestmark = pytest.mark.usefixtures("polyglot", "in_own_folder")

PLURAL = (
    '\n#, c-format\nmsgid "Read %d grim verdict."\nmsgid_plural "Read %d grim verdicts."\n'
    'msgstr[0] ""\nmsgstr[1] ""\n'
)


def chosen(campaign):
    return {key: (e.text, e.helps, e.harms) for key, e in choose_rewrites(campaign).items()}


def keep_original(campaign, language):
    entry = campaign.in_language(language).entries.first()
    overrule(entry=entry, text=entry.sentence.text)


def test_a_rewrite_must_help_more_languages_than_it_harms():
    campaign = finish_languages(draft_languages(VERDICT, languages="de,cs,es"))
    assert chosen(campaign)["1"][:2] == (mend(VERDICT), ["de", "cs"])
    spanish = campaign.in_language("es").entries.get()
    spanish.variants.update(translation=spanish.translation)
    assert chosen(campaign)["1"][2] == []
    keep_original(campaign, "cs")
    assert chosen(campaign) == {}
    why = f"Kept, since {_explain({'match': 0.1}, is_approved=False)}."
    assert why.endswith(TOO_LITTLE)
    Selection.objects.filter(by="researcher").update(why=why)
    assert chosen(campaign) == {"1": (mend(VERDICT), ["de"], [])}


def test_a_machines_draft_is_taken_only_if_a_researcher_chose_it():
    campaign = finish_languages(draft_languages(VERDICT, languages="de"))
    Paraphrase.objects.update(votes=0, yes_votes=0, votes_asked=0, probability=None, engine="m")
    assert chosen(campaign) == {}
    try_rewrite(entry=campaign.entries.get(), text="She read it.")
    overrule(entry=run_languages(campaign).entries.get(), text="She read it.")
    assert chosen(campaign) == {"1": ("She read it.", ["de"], [])}


def test_the_command_the_api_and_the_page_agree(admin_client):
    text = f"id;en;cs;note\r\n007;{POND};;é\r\n8;Hello.;Hallo.;\r\n"
    campaign = finished(save("app.csv", text.encode("cp1252")), "cs,fr", "--encoding=cp1252")
    for _ in range(2):
        assert "Source texts improved: 1 of 2." in deliver("--source", "--out", "app.csv")
    improved = text.replace(POND, mend(POND)).encode("cp1252")
    assert Path("app.csv").read_bytes() == body(admin_client.get(f"{API}source/")) == improved
    page = admin_client.get(f"/admin/campaigns/campaign/{campaign.pk}/source/").text
    assert "<del>murky pond</del><ins>dark lake</ins>" in page
    assert "<dd>Czech, French</dd>" in page
    assert f'{mend(POND)},"cs, fr"' in printed("deliver", "app", "--source", "--shape=table")


def test_it_is_not_written_over_translations_or_newer_texts():
    finished(path := save("app.csv", f"id,en\n1,{POND}\n"))
    deliver("--out", path)
    with pytest.raises(UserError, match="has translations that would be lost"):
        deliver("--source", "--out", path)
    save(path, f"id,en\n1,{POND}\n2,New.\n")
    with pytest.raises(UserError, match="texts that are not the corpus’s"):
        deliver("--source", "--out", path)


def test_added_sentences_are_in_it():
    campaign = finished(save("app.txt", f"  {POND}\n\nHello."), "cs", edit_percent=100)
    command("corpus", "add", "app", save("more.txt", f"{VERDICT}\n"))
    campaign.refresh_from_db()
    finish_languages(campaign)
    assert printed("deliver", "app", "--source") == f"  {mend(POND)}\n\nHello.\n{mend(VERDICT)}\n"


def test_a_po_file_gives_a_catalogue_for_the_source_language():
    save("po/app.pot", "#, fuzzy\n" + catalogue() + PLURAL)
    german = save("po/de.po", catalogue("de", pond="Wir schwammen."))
    finished("po", "de,cs,fr", edit_percent=100)
    for _ in range(2):
        said = deliver("--source", "--out", "po/{lang}.po")
    assert "would orphan" in said
    assert "Rewrites left out of the file: 1." in said  # the other form has a machine's draft
    for out, fault in ((german, "would be lost"), ("po/app.pot", r"Give --out en\.po")):
        with pytest.raises(UserError, match=fault):
            deliver("--source", "--out", out)
    if not shutil.which("msgfmt"):
        pytest.skip("gettext is not installed")
    subprocess.run(["msgmerge", "-qU", "po/en.po", "po/app.pot"], check=True)
    subprocess.run(["msgfmt", "-c", "po/en.po", "-o", "en.mo"], check=True)
    with Path("en.mo").open("rb") as file:
        english = gettext.GNUTranslations(file)
    assert [english.gettext(each) for each in (VERDICT, POND)] == [mend(VERDICT), mend(POND)]
    assert english.info()["language"] == "en"
    assert english.info()["plural-forms"] == "nplurals=2; plural=(n != 1);"
