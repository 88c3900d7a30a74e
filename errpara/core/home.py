"""Where errpara keeps its files."""

import os
import secrets
from pathlib import Path

from filelock import FileLock

from errpara.core.saving import saving


def home() -> Path:
    """The folder of the embedded database, the secret key and the models."""
    return Path(os.environ.get("ERRPARA_HOME") or "~/.errpara").expanduser().resolve()


def models_folder() -> Path:
    """The folder of converted models, which several installations may share."""
    return Path(os.environ.get("ERRPARA_MODELS") or home() / "models").expanduser().resolve()


def stored_secret(name: str, *, entropy_bytes: int) -> str:
    """A random secret that is made on first use and kept in a file only its owner can read."""
    path = home() / name
    with FileLock(home() / "locks" / name):
        if not (path.exists() and path.read_text().strip()):
            store_secret(name, secrets.token_urlsafe(entropy_bytes))
        return path.read_text().strip()


def store_secret(name: str, secret: str) -> None:
    """Replace what `stored_secret` gives."""
    with saving(home() / name, is_secret=True) as file:
        file.write(f"{secret}\n".encode())
