"""Where errpara keeps its files."""

import os
from pathlib import Path


def home() -> Path:
    """The folder of the embedded database, the secret key and the models."""
    return Path(os.environ.get("ERRPARA_HOME") or "~/.errpara").expanduser().resolve()


def models_folder() -> Path:
    """The folder of converted models, which several installations may share."""
    return Path(os.environ.get("ERRPARA_MODELS") or home() / "models").expanduser().resolve()
