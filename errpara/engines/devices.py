"""Where a model runs, and on how many threads."""

import ctypes
import logging
import os
import sys
from functools import cache
from importlib.metadata import PackageNotFoundError, files

from errpara.engines.base import EngineError

logger = logging.getLogger(__name__)

# CTranslate2 loads these at its first translation, and PyTorch brings only a later version.
CUBLAS = ("libcublasLt.so.12", "libcublas.so.12")
WINDOWS_CUBLAS = ("cublasLt64_12.dll", "cublas64_12.dll")

# Small models gain little from more, and several workers may share a machine.
DEFAULT_THREADS = 4


@cache
def device() -> str:
    """Choose `cuda` if a GPU works, or else `cpu`. An empty CUDA_VISIBLE_DEVICES hides a GPU."""
    if problem := gpu_problem():
        logger.warning("Running on the processor. %s", problem)
    return "cuda" if has_gpu() and not problem else "cpu"


def has_gpu() -> bool:
    import ctranslate2

    return bool(ctranslate2.get_cuda_device_count())


def gpu_problem() -> str:
    """Why a GPU that is there cannot be used, or ""."""
    try:
        if has_gpu():
            _load_cublas()
    except OSError:
        return "The GPU needs cuBLAS 12. Get it with `pip install '.[gpu]'`."
    return ""


def _load_cublas() -> None:
    """Load cuBLAS from its wheel, where the system would not look, or else from the system."""
    try:
        paths = {file.name: str(file.locate()) for file in files("nvidia-cublas-cu12") or ()}
    except PackageNotFoundError:
        paths = {}
    for name in WINDOWS_CUBLAS if sys.platform == "win32" else CUBLAS:
        ctypes.CDLL(paths.get(name, name))


def thread_count() -> int:
    given = os.environ.get("ERRPARA_THREADS", "").strip()
    if not given:
        return min(os.cpu_count() or 1, DEFAULT_THREADS)
    if not given.isdecimal() or int(given) < 1:
        raise EngineError(f"ERRPARA_THREADS is '{given}'. Set it to a whole number above 0.")
    return int(given)
