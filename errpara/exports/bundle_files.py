"""A bundle on the disk, as a zip file or unpacked."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO
from zipfile import ZipFile

from errpara.campaigns.models import Campaign
from errpara.core.saving import save_files, saving
from errpara.exports.bundle_writer import write_bundle
from errpara.exports.records import MANIFEST
from evaluation.errors import UserError


def save_bundle(campaign: Campaign, path: Path) -> None:
    """A folder must be new or empty, since its card may have been edited."""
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


@contextmanager
def open_bundle(path: Path) -> Iterator[IO[bytes]]:
    try:
        with TemporaryFile() if path.is_dir() else path.open("rb") as file:
            if path.is_dir():
                _zip_records(path, file)
            yield file
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def _zip_records(folder: Path, file: IO[bytes]) -> None:
    with ZipFile(file, "w", strict_timestamps=False) as bundle:
        for path in (*folder.glob(MANIFEST), *folder.glob("records/*.jsonl")):
            bundle.write(path, path.relative_to(folder))
