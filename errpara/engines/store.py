"""Folders of model files, which appear whole or not at all."""

import hashlib
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from filelock import FileLock

from errpara.engines.base import EngineError, summarise


def build_once(folder: Path, build: Callable[[Path], None]) -> Path:
    """Have `build` make `folder` unless it exists, however many processes ask at once."""
    if folder.exists():
        return folder
    draft = folder.with_name(f"{folder.name}.draft")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f"{folder.name}.lock")):
            if not folder.exists():
                shutil.rmtree(draft, ignore_errors=True)  # left by a process that was killed
                draft.mkdir()
                try:
                    build(draft)
                    draft.rename(folder)
                finally:
                    shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        raise EngineError(
            f"Cannot write {folder}: {summarise(error)}. Make room or set ERRPARA_MODELS.",
            permanent=False,
        ) from error
    return folder


def fingerprint(files: Iterable[Path]) -> str:
    """A short digest of what the files hold, wherever they lie."""
    digest = hashlib.sha256()
    for path in sorted(filter(Path.is_file, files)):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:12]
