"""A zip of delivered files, which is safe to unpack and knows whether anyone has changed it."""

import re
import time
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from evaluation.errors import UserError

_UNSAFE = re.compile(r'[\x00-\x1f<>:"|?*]')
_ORDINARY_FILE = 0o100644 << 16


def zipped(files: Mapping[str, tuple[str, Iterable[bytes]]]) -> bytes:
    """Pack each language's path and contents. If paths clash, each language gets a folder."""
    names = {language: _safe(path) for language, (path, _) in files.items()}
    if len({name.casefold() for name in names.values()}) < len(names):
        names = {language: f"{language}/{name}" for language, name in names.items()}
    with ZipFile(packed := BytesIO(), "w") as archive:
        for language, (_, chunks) in files.items():
            member = ZipInfo(names[language], time.localtime()[:6])
            member.external_attr = _ORDINARY_FILE
            archive.writestr(member, b"".join(chunks), ZIP_DEFLATED)
        archive.comment = _seal(archive)
    return packed.getvalue()


def check_replaceable(out: Path) -> None:
    """Refuse to write over any zip but one that is as errpara made it."""
    with suppress(OSError, BadZipFile), ZipFile(out) as archive:
        if archive.comment != _seal(archive):
            raise UserError(
                f"{out} is not as errpara delivered it, so it may hold people’s work. "
                "Delete it, or give --out another."
            )


def _safe(path: str) -> str:
    parts = (_UNSAFE.sub("_", part).rstrip(". ") for part in re.split(r"[/\\]", path))
    return "/".join(filter(None, parts)) or "file"


def _seal(archive: ZipFile) -> bytes:
    members = [(each.filename, each.CRC) for each in archive.infolist()]
    return f"errpara {zlib.crc32(repr(members).encode()):08x}".encode()
