"""Where CTranslate2 runs a model."""


def device() -> str:
    """`cuda` if there is a GPU. An empty CUDA_VISIBLE_DEVICES hides it."""
    import ctranslate2

    return "cuda" if ctranslate2.get_cuda_device_count() else "cpu"
