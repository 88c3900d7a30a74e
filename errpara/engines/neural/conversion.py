"""From a Transformers checkpoint to a CTranslate2 folder that needs neither torch nor a network."""

import logging
import shutil
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from errpara.core.home import models_folder
from errpara.engines import hub
from errpara.engines.base import EngineError, summarise
from errpara.engines.neural.checkpoint import KEPT_FILES, Checkpoint
from errpara.engines.neural.prompts import require_known_family
from errpara.engines.store import build_once, fingerprint

logger = logging.getLogger(__name__)

QUANTIZATION = "int8"


def converted(model: str) -> Checkpoint:
    """Convert a folder or a hub model, unless that is done, and give the result."""
    if (folder := Path(model).expanduser()).is_dir():
        # Named by content, so a retrained model is never taken for its predecessor.
        origin = f"{folder.resolve().name}@{fingerprint(folder.iterdir())}"
        return Checkpoint(build_once(_place(origin), lambda draft: _convert(folder, origin, draft)))

    def fetch_and_convert(draft: Path) -> None:
        snapshot = hub.download(model)
        _convert(snapshot, f"{model}@{snapshot.name[:12]}", draft)

    return Checkpoint(build_once(_place(model), fetch_and_convert))


def converted_encoder(model: str, layers: int) -> Checkpoint:
    """Convert the first layers of an encoder, since CTranslate2 shows only a model's last."""

    def fetch_and_convert(draft: Path) -> None:
        snapshot = hub.download(model)
        _write(snapshot, f"{model}@{snapshot.name[:12]}", draft, partial(_load_first, layers))

    return Checkpoint(build_once(_encoder_place(model, layers), fetch_and_convert))


def availability(model: str) -> str:
    """Where the model would come from. Raises EngineError if from nowhere."""
    if Path(model).expanduser().is_dir():
        return f"{model} is a folder"
    return _hub_availability(model, _place(model))


def encoder_availability(model: str, layers: int) -> str:
    return _hub_availability(model, _encoder_place(model, layers))


def _hub_availability(model: str, place: Path) -> str:
    if place.exists():
        return f"{model} is ready"
    hub.list_files(model)
    return f"{model} will be downloaded on first use"


def _place(name: str) -> Path:
    # A folder of these without the suffix was converted with their wrong output layer.
    suffix = "-tied" if "tc-big" in name or "tatoeba" in name else ""
    return models_folder() / f"{name.replace('/', '--')}-{QUANTIZATION}{suffix}"


def _encoder_place(model: str, layers: int) -> Path:
    return _place(f"{model}-{layers}-layers")


def _convert(original: Path, origin: str, draft: Path) -> None:
    require_known_family(original)
    repairs: list[str] = []
    _write(original, origin, draft, partial(_load_translator, repairs))
    # The origin signs translations, so none that the unrepaired model made is taken from the cache.
    Checkpoint(draft).origin_file.write_text("+".join([origin, *repairs]), encoding="utf-8")


def _write(original: Path, origin: str, draft: Path, load: Callable[..., Any]) -> None:
    logger.info("Converting %s for CTranslate2; this is done once", origin)
    with warnings.catch_warnings(action="ignore"):
        import transformers
        from ctranslate2.converters import TransformersConverter

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            converter = TransformersConverter(str(original))
            converter.load_model = load
            converter.convert(str(draft), quantization=QUANTIZATION, force=True)
        except Exception as error:  # each file format has errors of its own
            raise EngineError(
                f"Cannot convert {origin}: {summarise(error)}. "
                "Check that its weights and tokenizer are whole and that the disk has room."
            ) from error
    checkpoint = Checkpoint(draft)
    checkpoint.originals.mkdir()
    for pattern in KEPT_FILES:
        for file in original.glob(pattern):
            shutil.copyfile(file, checkpoint.originals / file.name)
    checkpoint.origin_file.write_text(origin, encoding="utf-8")


def _load_translator(repairs: list[str], model_class: Any, folder: str, **options: Any) -> Any:
    """Refuse or repair what Transformers only warns of, since the model would write gibberish.

    Some Opus-MT checkpoints hold a wrong output layer, where their settings say that it is the
    embeddings. Transformers believes the file, and the settings are right.
    """
    model, found = model_class.from_pretrained(folder, output_loading_info=True, **options)
    if missing := sorted(found["missing_keys"]):
        raise ValueError(f"it has no weights for {missing[0]}")
    if model.config.model_type == "marian":
        as_stored = model.lm_head.weight
        if model.config.tie_word_embeddings and model.config.share_encoder_decoder_embeddings:
            model.model.shared.weight = _embeddings(model_class, folder, options)
        model.tie_weights()
        if not model.lm_head.weight.equal(as_stored):
            logger.warning("The model’s output layer is wrong, so its embeddings are used instead.")
            repairs.append("tied")
    return model


def _embeddings(model_class: Any, folder: str, options: dict[str, Any]) -> Any:
    """Read the embeddings untied, since tying may put a wrong output layer in their place."""
    config = model_class.config_class.from_pretrained(folder, tie_word_embeddings=False)
    untied = options | {"config": config, "output_loading_info": True}
    model, found = model_class.from_pretrained(folder, **untied)
    tables = ["model.shared", "model.encoder.embed_tokens", "model.decoder.embed_tokens", "lm_head"]
    names = (f"{table}.weight" for table in tables)
    return model.get_parameter(next(each for each in names if each not in found["missing_keys"]))


def _load_first(layers: int, model_class: Any, folder: str, **options: Any) -> Any:
    config = model_class.config_class.from_pretrained(folder, num_hidden_layers=layers)
    return model_class.from_pretrained(folder, **options | {"config": config})
