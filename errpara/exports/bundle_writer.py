"""Writes a dataset bundle: tables to load, a card and a report to read, and records to import."""

import json
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from rest_framework import serializers

from errpara.campaigns.exports import Record, Table
from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import study_of
from errpara.campaigns.reports.report import build_report
from errpara.core.bulk import snapshot
from errpara.core.saving import save_files, saving
from errpara.exports.card import dataset_card
from errpara.exports.records import FORMAT, MANIFEST, ONE_LANGUAGE_FORMAT, records_of
from errpara.exports.redaction import Redaction
from errpara.exports.tables import export_rows, tables_of
from errpara.formats.row_export import json_line
from evaluation.errors import UserError

CHUNK_BYTES = 1 << 16


def bundle_chunks(campaign: Campaign) -> Iterator[bytes]:
    """Yield a bundle's bytes, by way of the disk so that a slow download holds no transaction."""
    with TemporaryFile() as file:
        write_bundle(campaign, file)
        file.seek(0)
        while chunk := file.read(CHUNK_BYTES):
            yield chunk


def write_bundle(campaign: Campaign, file: IO[bytes]) -> None:
    # One moment of a running campaign, so that no row refers to one that is missing.
    with snapshot(), ZipFile(file, "w", ZIP_DEFLATED) as bundle:
        campaign = Campaign.objects.select_related("corpus", "project").get(pk=campaign.main.pk)
        redact = Redaction(study_of(campaign).withheld_texts())
        report = redact(build_report(campaign))
        for row in report.get("languages", ()):
            row["problem"] = ""  # an engine's error may name a private address or path
        sizes = {
            each.name: _write_table(bundle, each, campaign, redact) for each in tables_of(campaign)
        }
        records = records_of(campaign.preset)
        manifest = {
            "format": FORMAT if campaign.has_languages else ONE_LANGUAGE_FORMAT,
            "errpara": report["signature"]["errpara"],
            "state": report["state"],
            "committed": report["pay"]["committed"],
            "records": {
                each.name: _write_records(bundle, each, campaign, redact) for each in records
            },
        }
        if campaign.has_languages:
            manifest["languages"] = {
                row["language"]: {"state": row["state"], "hindrance": row["hindrance"]}
                for row in report["languages"]
            }
        bundle.writestr(MANIFEST, _json(manifest))
        bundle.writestr("report.json", _json(report))
        bundle.writestr("signature.json", _json(report["signature"]))
        bundle.writestr("README.md", dataset_card(campaign, report, sizes, redact))


def _write_table(bundle: ZipFile, table: Table, campaign: Campaign, redact: Redaction) -> int:
    from errpara.exports.parquet import write_parquet  # Arrow stays out of the web's start-up

    fields = dict(table.serializer().fields)
    languages = campaign.languages() if table.by_language else [campaign]
    if languages[1:]:
        fields = {"language": serializers.CharField()} | fields
    rows = (
        {"language": each.target_language, **redact(row)}
        for each in languages
        for row in export_rows(table.serializer, table.rows(each))
    )
    with bundle.open(f"data/{table.name}.parquet", "w", force_zip64=True) as file:
        return write_parquet(file, fields, rows)


def _write_records(bundle: ZipFile, record: Record, campaign: Campaign, redact: Redaction) -> int:
    count = 0
    with bundle.open(record.file, "w", force_zip64=True) as file:
        for row in record.rows_of_languages(campaign):
            file.write(json_line(redact(row)).encode())
            count += 1
    return count


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2) + "\n"


def save_bundle(campaign: Campaign, path: Path) -> None:
    """Save a bundle as a zip, or in a new or empty folder, lest an edited card be lost."""
    if path.suffix.lower() == ".zip":
        with saving(path) as file:
            write_bundle(campaign, file)
        return
    if path.is_file() or any(each.is_file() for each in path.rglob("*")):
        raise UserError(f"{path} is not empty. Name a new folder, or a .zip file.")
    with TemporaryFile() as file:
        write_bundle(campaign, file)
        bundle = ZipFile(file)
        save_files({path / name: bundle.open(name) for name in bundle.namelist()})
