"""Only the choice is tested, as no test has a GPU."""

import ctranslate2
import pytest

from errpara.engines.neural import encoder, model


@pytest.mark.parametrize(("gpus", "device"), [(0, "cpu"), (1, "cuda")])
def test_a_gpu_is_used_when_there_is_one(monkeypatch, tmp_path, gpus, device):
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: gpus)
    for runtime in ("Translator", "Encoder"):
        monkeypatch.setattr(ctranslate2, runtime, lambda folder, **options: options["device"])
    assert model._runtime(tmp_path) == encoder._runtime(tmp_path) == device
