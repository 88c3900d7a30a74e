"""A delivery says what a person must review, and is still errpara's own when it comes back."""

import pytest

from errpara.campaigns.models import Campaign
from errpara.corpus.filled_files import left_alone
from errpara.studies.variants.delivered_files import deliver
from tests.formats.test_written_back import WRITERS
from tests.studies.error_driven.test_delivered_files import command
from tests.toy import run

PLURAL = "{n, plural, one {# cat} other {# cats}}"


@pytest.mark.django_db
@pytest.mark.parametrize("name", ["a.po", "a.csv"])
def test_copied_branches_and_long_translations_are_told(name, tmp_path):
    data, path = WRITERS[name]([(PLURAL, "")]), tmp_path / name
    if name == "a.po":
        path.write_bytes(data.replace(b"msgctxt", b"#, max-length:9\nmsgctxt"))
    else:
        path.write_text(data.replace("en,es", "en,pl"))
    command("corpus", "import", "app", path, "--source-lang=en", "--target-lang=pl")
    settings = "--corpus app --engine toy --parser toy --detector rule"
    command("campaign", "create", "study", *settings.split())
    file = deliver(run(Campaign.objects.get()))
    written, told = b"".join(file.chunks), " ".join(file.notices)
    assert b"few {" in written
    assert "copies of 'other': 1" in told
    assert ("over the limit of 9" in told) == (name == "a.po")

    path.write_bytes(written)
    command("corpus", "add", "app", path)
    campaign = run(Campaign.objects.get())
    assert not left_alone(campaign.corpus, "pl").kept
    assert b"".join(deliver(campaign).chunks) == written
