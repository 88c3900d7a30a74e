"""What a draft says of its file before Start, and choosing otherwise."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils.html import strip_tags

from errpara.campaigns.models import Campaign
from errpara.campaigns.tabs import page_url
from tests.colleagues import staff
from tests.toy import NO_SPAN, ONE_SPAN

FORM = {"source_language": "en", "target_language": "eo", "engine": "toy", "workers": "links"}
TABLE = f"key,en,shorter,it\nverdict,{ONE_SPAN},{NO_SPAN},Ecco.\n"


def draft(client, job="improve", name="menu.csv", text=TABLE, **given):
    file = SimpleUploadedFile(name, text.encode())
    page = client.post(f"/admin/new/{job}/", FORM | {"file": file} | given, follow=True)
    return Campaign.objects.get(edition_of=None), strip_tags(page.text)


@pytest.mark.parametrize("job", ["improve", "machine"])
def test_a_draft_says_how_its_table_was_read(admin_client, job):
    campaign, page = draft(admin_client, job)
    assert campaign.state == "draft"
    assert "FormatCSVTextColumn “en”IdColumn “key”ReferencesNo column" in page
    assert "Into a new column “eo”, marked for review" in page
    assert page.lower().count("columns not read") == 1


def test_a_file_with_no_columns_is_improved_at_once_and_its_format_is_told(admin_client):
    campaign, page = draft(admin_client, "machine", "a.po", f'msgid "{ONE_SPAN}"\nmsgstr ""\n')
    assert campaign.state == "running"
    assert "a.po was read as gettext PO." in page


@pytest.mark.parametrize("languages", ["eo", "eo,fr"])
def test_another_column_can_be_chosen_before_start(admin_client, polyglot, languages):
    campaign, _ = draft(admin_client, target_language=languages, engine="", model=polyglot.name)
    url = page_url(campaign, "reading")
    assert ONE_SPAN in admin_client.get(url).text
    chosen = {"file_format": "csv", "columns_for": "csv/", "column-text": "shorter", "use": ""}
    page = admin_client.post(url, chosen, follow=True)
    assert "Column “shorter”" in page.text
    texts = [each.corpus.sentences.get().text for each in page.context["campaign"].languages()]
    assert texts == [NO_SPAN] * len(languages.split(","))


def test_a_viewer_sees_nothing_of_the_file(admin_client):
    campaign, _ = draft(admin_client)
    viewer = staff("bo", "add_corpus", viewer=campaign)
    assert "shorter" not in viewer.get(campaign.get_absolute_url()).text
    assert viewer.get(page_url(campaign, "reading")).status_code == 403
