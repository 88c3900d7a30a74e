"""A campaign with several languages in its tables, its bundle and a restore."""

import io
import json

import pandas
import pytest
import yaml
from django.core.management import call_command
from django.db import transaction

from errpara.campaigns import lifecycle
from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.reports.report import build_report
from errpara.campaigns.runner import advance_campaign
from errpara.corpus.editions import add_edition
from errpara.corpus.models import Corpus
from errpara.corpus.reader import read_rows
from errpara.corpus.storage import import_corpus
from errpara.exports.tables import TABLES
from errpara.ops.restore import hold_what_may_be_paid
from errpara.studies.models import ArchivedGain
from errpara.studies.variants.delivered_files import deliver
from evaluation.errors import UserError
from hits.models import Assignment
from tests.exports.bundles import edit, export, restore, unzip, zip_up
from tests.exports.test_importing import tables
from tests.polyglot import POND, VERDICT, draft_languages, finish_languages, run_languages
from tests.toy import foreign

pytestmark = pytest.mark.usefixtures("polyglot")
TEXTS = [VERDICT, POND, VERDICT]


def referenced(*languages):
    def sentences():
        return read_rows([{"text": text, "references": [foreign(text, {})]} for text in TEXTS])

    corpus = import_corpus(
        name="app", sentences=sentences(), source_language="en", target_language=languages[0]
    )
    for language in languages[1:]:
        add_edition(corpus, language, sentences())
    return corpus


@pytest.fixture
def several():
    """French began first, so that its entries are older than their sources."""
    campaign = draft_languages(corpus=referenced("de", "fr"))
    lifecycle.start_campaign(campaign=campaign)
    advance_campaign(campaign_id=campaign.in_language("fr").pk)
    return finish_languages(campaign)


def results(language):
    report, rows = build_report(language), tables(language)
    for row in report.get("languages", ()):
        del row["state"]
    for row in rows["paraphrases"]:
        row["part_of"] = bool(row["part_of"])
    sources = list(language.entries.order_by("pk").values_list("source__sentence__key"))
    return report, rows, sources, b"".join(deliver(language).chunks), language.corpus.name


def test_an_empty_installation_gives_the_same_in_each_language(request):
    with transaction.atomic():
        campaign = request.getfixturevalue("several")
        french = campaign.in_language("fr")
        assert french.entries.first().pk < french.entries.first().source_id
        data, before = export(french), list(map(results, campaign.languages()))
        turns = Assignment.objects.count()
        transaction.set_rollback(True)
    archive = restore(data)
    assert list(map(results, archive.languages())) == before
    assert [each.corpus for each in archive.languages()] == archive.corpus.languages()
    assert [each.origin["state"] for each in archive.languages()] == ["finished"] * 2
    assert Assignment.objects.count() == turns > 0
    assert restore(data) == archive


def test_peoples_tables_are_shared_and_the_others_are_each_languages_own(several, capsys):
    several.project.workers.update(is_simulated=True)
    german, french = map(tables, several.languages())
    for name, table in TABLES.items():
        assert table.by_language or french[name] == german[name]
    assert all(french[name] for name in ("paraphrases", "judgments", "memory", "workers"))
    changed = [(r["text"], r["simulated"]) for r in french["improvements"] if r["changes"]]
    assert changed == [(POND, True)]
    call_command("dataset", "print", "app", "best.source.txt", "--lang", "fr")
    assert capsys.readouterr().out.splitlines()[::2] == [VERDICT] * 2


def test_the_card_and_the_tables_tell_the_languages_apart_and_give_no_error_away(several):
    several.editions.update(problem="SECRET is down.")
    files = unzip(export(several))
    _, front, card = files["README.md"].decode().split("---\n", 2)
    assert yaml.safe_load(front)["language"] == ["en", "de", "fr"]
    assert card.index("| French (fr), stopped | 1 of 3 |") < card.index("## Licence")
    sentences, paraphrases = (
        pandas.read_parquet(io.BytesIO(files[f"data/{name}.parquet"]))
        for name in ("sentences", "paraphrases")
    )
    assert list(sentences.language) == ["de"] * 3 + ["fr"] * 3
    assert paraphrases.id.is_unique
    assert "language" not in paraphrases
    assert not any(b"SECRET" in data for data in files.values())


def test_each_language_keeps_its_rated_gain():
    archive = restore(export(run_languages(draft_languages(POND))))
    change = {"value": 1, "low": 0, "high": 2}
    found = {"simulated": False, "sentences": 9, "before": 1, "after": 2, "is_clear": True}
    for each in archive.languages():
        finding = found | {"difference": change}
        ArchivedGain.objects.create(
            campaign=each, name=each.target_language, finding=finding, changed_since=0
        )
    again = restore(export(archive), name="again")
    assert [build_report(e)["rated_gain"]["campaign"] for e in again.languages()] == ["de", "fr"]


@pytest.mark.parametrize(("languages", "version"), [("fr", 2), ("fr,cs", 3)])
def test_a_language_that_the_campaign_lacks_stays_behind(languages, version):
    campaign = draft_languages(corpus=referenced("de", "fr", "cs"), languages=languages)
    data = export(run_languages(campaign))
    assert json.loads(unzip(data)["errpara.json"])["format"] == version
    corpus = restore(data).corpus
    assert ",".join(each.target_language for each in corpus.languages()) == languages
    assert not corpus.edition_of


def test_languages_that_do_not_belong_together_are_refused(several):
    files, french = unzip(export(several)), several.in_language("fr")
    last, first = Entry.objects.order_by("pk").last(), several.entries.order_by("pk").first()
    manifest = json.loads(files["errpara.json"])
    del manifest["languages"]
    for message, damaged in [
        ("does not belong to the first", edit(files, "campaign", edition_of=None)),
        ("edition_of .* is not in", edit(files, "campaign", edition_of=french.pk)),
        ("does not suit the preset", edit(files, "campaign", preset="whispers")),
        ("missing or repeated", edit(files, "campaign", target_language="de")),
        ("not in the corpus", edit(files, "campaign", corpus=several.corpus_id)),
        ("source is not in", edit(files, "entries", source=[1])),
        ("not the same sentence", edit(files, "entries", source=last.pk)),
        ("not the same sentence", edit(files, "entries", source=first.pk)),
        ("not the same sentence", edit(files, "entries", source=french.entries.first().pk)),
        ("for each language", files | {"errpara.json": json.dumps(manifest)}),
    ]:
        with pytest.raises(UserError, match=message):
            restore(zip_up(damaged))
        assert (Campaign._base_manager.count(), Corpus._base_manager.count()) == (2, 2)


def test_a_restore_pauses_every_language_and_one_start_resumes_them():
    campaign = run_languages(draft_languages(POND))
    warnings = list(hold_what_may_be_paid(since="then"))
    assert [each.split()[0] for each in warnings if "is paused" in each] == ["app"]
    assert not Campaign.objects.filter(state="running")
    lifecycle.start_campaign(campaign=campaign)
    assert list(Campaign.objects.values_list("state", "problem")) == [("running", "")] * 2
