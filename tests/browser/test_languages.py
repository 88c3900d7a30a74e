"""Several languages from an empty site to one zip, and then through the next release."""

from io import BytesIO
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect
from translate.storage.pypo import pofile

from errpara.campaigns.models import Campaign
from errpara.engines import diagnostics
from errpara.improving.improver import learn_from_memory
from errpara.nlp import detectors
from errpara.studies.error_driven.steps import drafts
from errpara.studies.models import EditRequest
from tests.browser.conftest import assert_usable, follow, log_in, press
from tests.polyglot import POND, VERDICT, finish_languages
from tests.studies.error_driven.editing import mend
from tests.toy import ToyScorer, foreign

KEPT, BY_HAND = "The king gave a grim verdict.", "Král vynesl rozsudek."
EDITED, GONE = "She has read the grim verdict!", "Nobody expected so grim an end."
PATH = "locale/{}/LC_MESSAGES/app.po"


@pytest.fixture(autouse=True)
def no_downloads(monkeypatch, polyglot, toy_aligner):
    monkeypatch.setattr(detectors, "LearnedScorer", ToyScorer)
    monkeypatch.setattr(diagnostics, "TRANSLATORS", {"polyglot": None})


@pytest.fixture(autouse=True)
def no_learning(monkeypatch):
    """Or a learned draft would mend the edited message, whether or not it kept its rewrite."""
    monkeypatch.setattr(drafts, "learn_from_memory", lambda *_: learn_from_memory([], "en"))


def release(*texts):
    """A zip of a template, an empty German catalogue, and a Czech one with one translation."""
    files = {"locale/app.pot": {}, PATH.format("de"): {}, PATH.format("cs"): {KEPT: BY_HAND}}
    with ZipFile(buffer := BytesIO(), "w") as archive:
        for path, known in files.items():
            messages = {"": "Content-Type: text/plain; charset=UTF-8\\n"}
            messages |= {text: known.get(text, "") for text in texts}
            lines = (f'msgid "{text}"\nmsgstr "{target}"\n' for text, target in messages.items())
            archive.writestr(path, "\n".join(lines))
    return {"name": "app.zip", "mimeType": "application/zip", "buffer": buffer.getvalue()}


def work_and_download(admin):
    """People do all that is open. Returns each catalogue's translations, by its path."""
    finish_languages(Campaign.objects.get(edition_of=None))
    follow(admin, "Overview")
    with admin.expect_download() as started:
        admin.get_by_role("link", name="Download all as one zip").click()
    with ZipFile(started.value.path()) as archive:
        files = {path: pofile(archive.read(path)).units[1:] for path in archive.namelist()}
    return {path: {unit.source: unit.target for unit in units} for path, units in files.items()}


def mended(*texts):
    """German gets the pond right as it is, so only Czech takes that rewrite."""
    czech = {text: foreign(mend(text)) for text in texts}
    german = czech | ({POND: foreign(POND)} if POND in texts else {})
    return {PATH.format("de"): german, PATH.format("cs"): czech | {KEPT: BY_HAND}}


def bought():
    return list(EditRequest.objects.order_by("pk").values_list("entry__sentence__text", flat=True))


def test_from_an_empty_site_to_the_zip_and_through_the_next_release(open_page, admin_user):
    follow(admin := log_in(open_page, admin_user), "Improve translations")
    admin.get_by_label("Or upload a file").set_input_files(release(VERDICT, GONE, KEPT))
    admin.get_by_label("From:").fill("English")
    admin.get_by_label("Engine:", exact=True).select_option("polyglot")
    press(admin, "See the cost")
    expect(admin.locator(".standings strong")).to_have_text(["Czech", "German"])
    press(admin, "Start")
    expect(admin.get_by_text("Started.")).to_be_visible()
    assert work_and_download(admin) == mended(VERDICT, GONE, KEPT)
    assert sorted(first := bought()) == sorted([VERDICT, GONE, KEPT])

    follow(admin, "Next release")
    admin.locator("[name=source]").set_input_files(release(POND, KEPT, EDITED))
    press(admin, "Preview")
    expect(admin.get_by_text("New: 1. Changed: 1. Gone: 1. Unchanged: 1.")).to_be_visible()
    expect(admin.locator(".previewed .badge")).to_have_text(["New", "Changed", "Gone"])
    expect(admin.locator(".previewed li")).to_contain_text([POND, EDITED, GONE])
    expect(admin.get_by_text("People will work for about")).to_contain_text("$")
    assert_usable(admin)
    press(admin, "Update")
    expect(admin.get_by_text("is at release 2")).to_be_visible()
    assert work_and_download(admin) == mended(POND, KEPT, EDITED)
    assert bought() == [*first, POND]
