"""Models on the Hugging Face hub, or on the mirror that HF_ENDPOINT names."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from pathlib import Path

from errpara.engines.base import EngineError, summarise

logger = logging.getLogger(__name__)

PATIENCE_SECONDS = 5
REFUSALS = {HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND}


def list_files(repository: str) -> list[str]:
    """List a model's files in one request with no retries, so a closed network shows at once."""
    from huggingface_hub import model_info

    with _explained(repository):
        info = model_info(repository, timeout=PATIENCE_SECONDS)
    return [file.rfilename for file in info.siblings or []]


def download(repository: str) -> Path:
    """Fetch a Transformers model into the hub's cache, and give its folder, named by commit."""
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    try:
        files = list_files(repository)
    except EngineError:
        with suppress(OSError, ValueError):  # an earlier download serves just as well
            cached = Path(snapshot_download(repository, local_files_only=True))
            if any(cached.glob("*.safetensors")) or any(cached.glob("*.bin")):
                return cached
        raise
    has_safetensors = any(file.endswith(".safetensors") for file in files)
    weights = "*.safetensors" if has_safetensors else "pytorch_model*.bin"
    logger.info("Downloading %s", repository)
    disable_progress_bars()
    with _explained(repository):
        wanted = [weights, "*.json", "*.spm", "*.model", "*.jinja"]
        return Path(snapshot_download(repository, allow_patterns=wanted, ignore_patterns="*/*"))


@contextmanager
def _explained(repository: str) -> Iterator[None]:
    from huggingface_hub.errors import HFValidationError

    try:
        yield
    except HFValidationError as error:
        raise EngineError(
            f"'{repository}' is neither a folder nor a model's name. Check the spelling."
        ) from error
    except Exception as error:  # the client's HTTP library, and so its errors, vary by version
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status in REFUSALS:
            raise EngineError(
                f"The model hub has no {repository} or refuses it (HTTP {status}). "
                "Check the name, or set HF_TOKEN or HF_ENDPOINT."
            ) from error
        cause = f"HTTP {status}" if status else summarise(error)
        raise EngineError(
            f"Cannot fetch {repository} from the model hub ({cause}). "
            "Check the network, or set HF_ENDPOINT to a mirror.",
            permanent=False,
        ) from error
