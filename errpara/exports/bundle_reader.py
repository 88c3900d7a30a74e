"""Opens a bundle, which may come from anyone. Nothing in it is unpacked to the disk."""

import hashlib
import io
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from rest_framework import serializers

from errpara.campaigns.exports import Record, record_file
from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import presets
from errpara.exports.first_format import UPGRADES
from errpara.exports.records import CAMPAIGN, FORMAT, MANIFEST, records_of
from errpara.formats.workbooks import FREE_BYTES, MAX_COMPRESSION
from evaluation.errors import UserError

MAX_UNPACKED_MEGABYTES = 2000
MAX_LINE_BYTES = 10_000_000
MAX_LANGUAGES = 300  # each holds two locks while it is imported

# zipfile inflates the other methods in one piece, however little is asked for.
COMPRESSIONS = (ZIP_STORED, ZIP_DEFLATED)
# The last is for a password, an unknown feature, and JSON that is nested too deep.
READ_ERRORS = (BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError)


class Damaged(UserError):
    def __init__(self, where: str, fault: object) -> None:
        cause = " ".join(str(fault).split())[:200].rstrip(".")
        super().__init__(f"The bundle is damaged ({where}: {cause}). Ask for a new export.")


class Standing(serializers.Serializer[Any]):
    state = serializers.ChoiceField(Campaign.State.choices)
    hindrance = serializers.CharField(max_length=50, allow_blank=True)


class Manifest(serializers.Serializer[Any]):
    errpara = serializers.CharField(max_length=50)
    state = serializers.ChoiceField(Campaign.State.choices)
    committed = serializers.DecimalField(max_digits=20, decimal_places=2)
    records = serializers.DictField(child=serializers.IntegerField(min_value=0))
    languages = serializers.DictField(child=Standing(), required=False)


class Bundle:
    def __init__(self, stream: IO[bytes]) -> None:
        try:
            self._zip = ZipFile(stream)
        except READ_ERRORS:
            raise UserError("This is not a whole zip file. Give a dataset.zip.") from None
        members = self._zip.infolist()
        unpacked = sum(member.file_size for member in members)
        if unpacked > MAX_UNPACKED_MEGABYTES * 1_000_000:
            raise UserError(
                f"The bundle unpacks to over {MAX_UNPACKED_MEGABYTES:,} MB, which is the limit. "
                "Load its tables with pandas instead."
            )
        if unpacked > FREE_BYTES + MAX_COMPRESSION * stream.seek(0, io.SEEK_END):
            raise UserError(
                f"The bundle unpacks to over {MAX_COMPRESSION} times its size, which is the limit. "
                "If you trust it, unzip it and import the folder."
            )
        if any(member.compress_type not in COMPRESSIONS for member in members):
            raise UserError("The zip file has an unusual compression. Zip it again with Deflate.")
        # Zipping a folder puts its name in front of every path.
        found = [name for name in self._zip.namelist() if name.rpartition("/")[2] == MANIFEST]
        if len(found) != 1:
            raise UserError(
                f"This is not an errpara bundle, which has one {MANIFEST}. "
                "Make one with `errpara dataset export`."
            )
        self._root = found[0].removesuffix(MANIFEST)
        self._format, self.manifest = self._read_manifest()

    @cached_property
    def records(self) -> list[Record]:
        """The kinds of record that its campaign's study has."""
        counts, languages = self.manifest["records"], len(self.manifest.get("languages", ())) or 1
        if languages > MAX_LANGUAGES:
            raise UserError(
                f"The bundle has over {MAX_LANGUAGES} languages, which is the limit. "
                "Load its tables with pandas instead."
            )
        if not 0 < counts.get("corpus", 0) <= counts.get("campaign", 0) == languages:
            raise Damaged("records", "there must be one corpus and one campaign for each language")
        campaign, *_ = self.rows(CAMPAIGN)
        preset = campaign.get("preset") if isinstance(campaign, dict) else None
        if not isinstance(preset, str) or preset not in presets():
            raise Damaged(CAMPAIGN.file, f"no installed study has the preset {preset!r}")
        return records_of(preset)

    @cached_property
    def digest(self) -> str:
        """A digest of what is imported, which leaves out the zip's dates and the card."""
        digest = hashlib.sha256(json.dumps(self.manifest, sort_keys=True).encode())
        for name, count in self.manifest["records"].items():
            if count:
                with self._open(record_file(name)) as file:
                    while block := file.read(1 << 20):
                        digest.update(block)
        return digest.hexdigest()

    def rows(self, record: Record) -> Iterator[Any]:
        """Stream a record's rows in today's format. A bundle that is older than it has none."""
        if self._format > 1 or record.name not in UPGRADES:
            yield from self._read(record.name)
            return
        try:
            yield from UPGRADES[record.name](self._read)
        except (LookupError, TypeError, ValueError):
            fault = "a row is not an object, lacks a field, or refers to one that is not there"
            raise Damaged(record.name, fault) from None

    def _read(self, name: str) -> Iterator[Any]:
        expected, count = self.manifest["records"].get(name, 0), 0
        if not expected:
            return
        with self._open(record_file(name)) as file:
            while line := file.readline(MAX_LINE_BYTES):
                count += 1
                yield json.loads(line)
        if count != expected:
            raise Damaged(record_file(name), f"it has {count:,} rows instead of {expected:,}")

    def _read_manifest(self) -> tuple[int, dict[str, Any]]:
        with self._open(MANIFEST) as file:
            given = json.loads(file.read(MAX_LINE_BYTES))
        if not isinstance(given, dict) or not isinstance(given.get("format"), int):
            raise Damaged(MANIFEST, "it names no format")
        if given["format"] > FORMAT:
            raise UserError(
                f"The bundle has format {given['format']}, and this errpara reads up to {FORMAT}. "
                "Upgrade errpara."
            )
        if not (manifest := Manifest(data=given)).is_valid():
            raise Damaged(MANIFEST, f"check {', '.join(manifest.errors)}")
        return given["format"], dict(manifest.data)

    @contextmanager
    def _open(self, name: str) -> Iterator[IO[bytes]]:
        try:
            with self._zip.open(self._root + name) as file:
                yield file
        except KeyError:
            raise Damaged(name, "it is missing") from None
        except READ_ERRORS as error:
            raise Damaged(name, error) from None
