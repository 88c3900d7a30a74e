"""What Fix these errors delivers, for each kind of input that a comparison takes."""

import csv
import io
import json

import pytest
from openpyxl import Workbook, load_workbook

from errpara.campaigns.configuration import draft_campaign
from errpara.campaigns.lifecycle import create_campaign
from errpara.campaigns.models import Campaign
from errpara.campaigns.reports.report import build_report
from errpara.corpus.models import Corpus
from errpara.studies.systems.fixes import fix_errors
from errpara.studies.variants.delivered_files import deliver
from tests.formats.test_written_back import WRITERS, XLIFF_1
from tests.studies.error_driven.editing import finish, mend
from tests.studies.error_driven.test_delivered_files import command
from tests.studies.systems.comparison import rate
from tests.toy import MISTAKES, NO_SPAN, ONE_SPAN, foreign, new_worker, run

pytestmark = pytest.mark.usefixtures("db", "toy_aligner")

TEXTS = [ONE_SPAN, NO_SPAN]
POOR, GOOD = ([foreign(text, wrong) for text in TEXTS] for wrong in (MISTAKES, {}))
FIXED = [foreign(mend(text)) for text in TEXTS]


def table(**columns):
    rows = zip(*([name, *cells] for name, cells in columns.items()), strict=True)
    return "".join(",".join(row) + "\n" for row in rows)


def lines(texts):
    return "".join(f"{text}\n" for text in texts)


def column(data, name):
    return [row[name] for row in csv.DictReader(data.decode("utf-8-sig").splitlines())]


@pytest.fixture
def fixed(tmp_path, monkeypatch):
    def fixed(name, data, system, *options):
        monkeypatch.chdir(tmp_path)
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        (tmp_path / "poor.es").write_text(lines(POOR))
        command("corpus", "import", "in", name, "--source-lang=en", "--target-lang=es", *options)
        settings = {
            "preset": "systems",
            "controls_per_hit": 0,
            "engines": "toy" * (system == "toy"),
        }
        draft = draft_campaign(name="which", corpus=Corpus.objects.get(), **settings)
        rate(compared := create_campaign(campaign=draft))
        fixing = run(fix_errors(campaign=compared, system=system, engine="toy"))
        finish(fixing, [new_worker(fixing), new_worker(fixing)])
        assert build_report(fixing)["delivery"]["changed"] == 1
        file = deliver(Campaign.objects.get(pk=fixing.pk))
        (tmp_path / file.name).write_bytes(data := b"".join(file.chunks))
        if file.name.startswith("a.") and not name.endswith("xlsx"):  # it may come back
            command("corpus", "add", fixing.corpus.name, file.name)
            assert b"".join(deliver(Campaign.objects.get(pk=fixing.pk)).chunks) == data
        return data

    return fixed


def test_a_systems_column_is_mended_and_the_others_stay(fixed):
    data = fixed("a.csv", table(text=TEXTS, ref=GOOD, sys_A=POOR, sys_B=POOR, mt=GOOD), "A")
    assert [column(data, each) for each in ("ref", "sys_A", "sys_B", "mt")] == [
        GOOD,
        FIXED,
        POOR,
        GOOD,
    ]


def test_so_in_a_workbook(fixed):
    book = Workbook()
    for row in [("text", "system: A", "system: B"), *zip(TEXTS, POOR, POOR, strict=True)]:
        book.active.append(row)
    book.save(file := io.BytesIO())
    sheet = load_workbook(io.BytesIO(fixed("a.xlsx", file.getvalue(), "B"))).active
    assert [[cell.value for cell in sheet[each][1:]] for each in "BC"] == [POOR, FIXED]


@pytest.mark.parametrize(
    ("given", "system", "options", "name"),
    [
        ({"es": GOOD}, "toy", [], "translation"),
        ({"es": ["Mine.", ""]}, "A", ["--system=A=poor.es"], "translation"),
        ({"mt": GOOD}, "toy", [], "machine_translation"),
        ({"translation": POOR}, "supplied", [], "machine_translation"),
    ],
)
def test_a_system_with_no_column_of_its_own_gets_a_whole_new_one(
    fixed, given, system, options, name
):
    data = fixed("a.csv", table(text=TEXTS, **given), system, *options)
    assert {each: column(data, each) for each in [*given, name]} == given | {name: FIXED}


def test_json_lines_with_an_object_of_outputs(fixed):
    rows = [{"text": t, "outputs": {"A": p}} for t, p in zip(TEXTS, POOR, strict=True)]
    data = fixed("a.jsonl", lines(map(json.dumps, rows)), "A")
    assert [json.loads(line)["translation"] for line in data.splitlines()] == FIXED


def test_lines(fixed):
    assert fixed("a.en", lines(TEXTS), "A", "--system=A=poor.es").decode() == lines(FIXED)


@pytest.mark.parametrize("name", ["a.po", "1.xlf", "a.tmx"])
def test_an_empty_catalogue_is_filled(fixed, name):
    data = fixed(name, WRITERS[name]([(text, "") for text in TEXTS]), "toy").decode()
    assert all(each in data for each in FIXED)
    assert "suggests" not in data


@pytest.mark.parametrize("name", ["a.po", "1.xlf", "a.tmx"])
def test_a_catalogue_of_references_has_no_place_for_it_so_a_table_comes(fixed, name):
    data = fixed(name, WRITERS[name](list(zip(TEXTS, GOOD, strict=True))), "toy")
    assert column(data, "translation") == FIXED


def test_a_machines_targets_are_mended_in_place(fixed):
    target = '<target state-qualifier="mt-suggestion">{}</target>'
    unit = '<trans-unit id="{}"><source>{}</source>' + target + "</trans-unit>"
    data = XLIFF_1.format("".join(map(unit.format, "12", TEXTS, POOR)))
    assert f">{FIXED[0]}</target>" in fixed("a.xlf", data, "supplied").decode()
