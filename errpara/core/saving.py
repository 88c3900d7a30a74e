"""Files that appear whole or not at all, so a full disk leaves the last good one in place."""

import errno
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from evaluation.errors import UserError

OUT_OF_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# Their entries, such as /dev/stdout, may lead to a file that the shell is writing to.
_FOLDERS_OF_STREAMS = ("/dev", "/dev/fd", "/proc/self/fd")


@contextmanager
def saving(
    path: Path, *, is_secret: bool = False, make_folder: bool = False
) -> Iterator[IO[bytes]]:
    """Give a draft to write to, which becomes `path` if the block ends without an error.

    A file keeps its owner, its permissions and its symbolic links, but a secret is always for its
    owner alone. A pipe or a device is sent the draft.
    """
    try:
        if make_folder:
            path.parent.mkdir(parents=True, exist_ok=True)
        target = Path(os.path.realpath(path))
        with _sending(path) if is_stream(path) else _replacing(target, is_secret) as draft:
            yield draft
    except BrokenPipeError:
        raise  # the reader, such as `head`, has had enough
    except OSError as error:
        remedy = "Make room, and try again" if error.errno in OUT_OF_SPACE else "Choose another"
        raise UserError(f"Cannot write {path}: {error.strerror}. {remedy}.") from None


def is_stream(path: Path) -> bool:
    return str(path.parent) in _FOLDERS_OF_STREAMS or (path.exists() and not path.is_file())


def save_files(files: Mapping[Path, Iterable[bytes]]) -> None:
    """Write files that belong together, and their folders. None is replaced until all are whole."""
    with ExitStack() as drafts:
        for path, chunks in files.items():
            draft = drafts.enter_context(saving(path, make_folder=True))
            draft.writelines(chunks)
            draft.flush()


@contextmanager
def _replacing(path: Path, is_secret: bool) -> Iterator[IO[bytes]]:
    # In a private folder, the draft can have a new file's usual permissions from the start.
    with TemporaryDirectory(dir=path.parent, prefix=".errpara-") as folder:
        (draft := Path(folder, "draft")).touch()
        with suppress(FileNotFoundError), path.open("r+b") as old:  # a read-only file is refused
            status = os.fstat(old.fileno())
            for owners in ((-1, status.st_gid), (status.st_uid, -1)):
                with suppress(OSError):  # only root may give a file away
                    os.chown(draft, *owners)
            shutil.copymode(path, draft)
        if is_secret:
            draft.chmod(0o600)
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


@contextmanager
def _sending(path: Path) -> Iterator[IO[bytes]]:
    with path.open("ab") as stream, TemporaryFile() as draft:
        yield draft
        draft.seek(0)
        shutil.copyfileobj(draft, stream)
