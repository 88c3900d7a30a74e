"""Only the choice is tested, as no test has a GPU."""

import ctranslate2
import pytest

from errpara.engines import devices
from errpara.engines.diagnostics import diagnose_gpu
from errpara.engines.neural import checkpoint, encoder, model


@pytest.mark.parametrize(
    ("gpus", "library", "device", "is_ok"),
    [(0, "libnone.so", "cpu", True), (1, None, "cuda", True), (1, "libnone.so", "cpu", False)],
)
def test_a_gpu_is_used_if_it_can_be(monkeypatch, tmp_path, caplog, gpus, library, device, is_ok):
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: gpus)
    monkeypatch.setattr(devices, "CUBLAS", [library] if library else [])
    monkeypatch.setattr(checkpoint, "device", devices.device.__wrapped__)
    for runtime in ("Translator", "Encoder"):
        monkeypatch.setattr(ctranslate2, runtime, lambda folder, **options: options["device"])
    assert model._runtime(tmp_path) == encoder._runtime(tmp_path) == device
    assert diagnose_gpu().ok == is_ok == ("needs cuBLAS 12" not in caplog.text)
