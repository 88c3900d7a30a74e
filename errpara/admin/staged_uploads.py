"""Uploads kept between a preview and the import. The browser holds only a signed ticket."""

import shutil
import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, Self

from django.conf import settings
from django.core import signing
from django.core.files.uploadedfile import UploadedFile

from errpara.core.saving import saving
from errpara.corpus.reader import Upload
from errpara.formats.text import check_size
from evaluation.errors import UserError

KEPT_SECONDS = 6 * 60 * 60
_GONE = "The uploaded files are no longer kept. Choose them again."


class Staged(NamedTuple):
    folder_name: str
    names: dict[str, list[str]]  # as the user knows the files, by form field

    @classmethod
    def keep(cls, uploads: Mapping[str, Sequence["UploadedFile[bytes]"]]) -> Self:
        _discard_stale()
        for files in uploads.values():
            for file in files:
                check_size(file.size or 0, name=str(file.name))
        names = {field: [str(file.name) for file in files] for field, files in uploads.items()}
        staged = cls(uuid.uuid4().hex, names)
        staged.folder.mkdir(mode=0o700, parents=True)
        for field, files in uploads.items():
            for index, file in enumerate(files):
                with saving(staged.folder / f"{field}-{index}") as copy:
                    copy.writelines(file.chunks())
        return staged

    @classmethod
    def redeem(cls, ticket: str, *, holder: str) -> Self:
        try:
            staged = cls(*signing.loads(ticket, salt=f"upload/{holder}", max_age=KEPT_SECONDS))
        except signing.BadSignature:
            raise UserError(_GONE) from None
        if not staged.folder.is_dir():
            raise UserError(_GONE)
        return staged

    @property
    def folder(self) -> Path:
        return _root() / self.folder_name

    def ticket(self, *, holder: str) -> str:
        return signing.dumps(self, salt=f"upload/{holder}")

    @contextmanager
    def open(self) -> Iterator[dict[str, list[Upload]]]:
        with ExitStack() as stack:

            def upload(name: str, stored: str) -> Upload:
                try:
                    return Upload(name, stack.enter_context((self.folder / stored).open("rb")))
                except FileNotFoundError:
                    raise UserError(_GONE) from None

            yield {
                field: [upload(name, f"{field}-{index}") for index, name in enumerate(names)]
                for field, names in self.names.items()
            }

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def _root() -> Path:
    return Path(settings.HOME) / "uploads"


def _discard_stale() -> None:
    for folder in _root().glob("*"):
        with suppress(FileNotFoundError):  # another request was first
            if folder.stat().st_mtime < time.time() - KEPT_SECONDS:
                shutil.rmtree(folder)
