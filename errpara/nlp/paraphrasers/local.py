"""Paraphrases from an instruction model on this machine: `hf:NAME_OR_FOLDER`."""

import warnings
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from errpara.engines import hub
from errpara.engines.base import EngineError, summarise
from errpara.engines.devices import thread_count
from errpara.engines.store import fingerprint
from errpara.nlp.paraphrasers.base import MAX_PARAPHRASES, Place, select

VERSION = 1
# Small models cannot keep to JSON, so each beam gives one replacement.
PROMPT = (
    'Sentence: {sentence}\nWhat is another, plainer way to say "{span}" in this sentence? '
    "Answer with the new words alone, in the same language."
)
SPARE_TOKENS = 8


class LocalParaphraser:
    def __init__(self, model: str, language: str) -> None:
        self._language = language
        self._tokenizer, self._model, revision = _load(model)
        self.signature = f"hf:{Path(model).name}@{revision} paraphrase:{language} prompt:{VERSION}"

    def paraphrase(self, places: Sequence[Place]) -> list[list[str]]:
        return [select(each, self._ask(each), self._language, strict=False) for each in places]

    def _ask(self, place: Place) -> list[str]:
        sentence, span = place[0], place[0][slice(*place[1])]
        tokenizer, prompt = self._tokenizer, PROMPT.format(sentence=sentence, span=span)
        if tokenizer.chat_template:
            asked = [{"role": "user", "content": prompt}]
            prompt = tokenizer.apply_chat_template(
                asked, tokenize=False, add_generation_prompt=True
            )
        special = not tokenizer.chat_template
        inputs = tokenizer(prompt, return_tensors="pt", add_special_tokens=special)
        outputs = self._model.generate(
            **inputs.to(self._model.device),
            max_new_tokens=2 * len(tokenizer.tokenize(span)) + SPARE_TOKENS,
            num_beams=MAX_PARAPHRASES,
            num_return_sequences=MAX_PARAPHRASES,
            do_sample=False,
        )
        start = 1 if self._model.config.is_encoder_decoder else inputs["input_ids"].shape[1]
        whole = [each[start:] for each in outputs if tokenizer.eos_token_id in each[start:]]
        said = tokenizer.batch_decode(whole, skip_special_tokens=True) if whole else []
        return [text.strip().strip('"“”') for text in said]


@cache
def _load(model: str) -> tuple[Any, Any, str]:
    is_folder = (folder := Path(model).expanduser()).is_dir()
    folder = folder if is_folder else hub.download(model)
    with warnings.catch_warnings(action="ignore"):
        import torch
        import transformers as hf

        hf.logging.set_verbosity_error()
        hf.logging.disable_progress_bar()
        torch.set_num_threads(thread_count())
        try:
            has_encoder = hf.AutoConfig.from_pretrained(folder).is_encoder_decoder
            kind = hf.AutoModelForSeq2SeqLM if has_encoder else hf.AutoModelForCausalLM
            network = kind.from_pretrained(
                folder, dtype="auto" if torch.cuda.is_available() else "float32"
            )
            tokenizer = hf.AutoTokenizer.from_pretrained(folder)
        except Exception as error:  # each architecture has errors of its own
            raise EngineError(
                f"Cannot load {model}: {summarise(error)}. Name an instruction model."
            ) from error
    revision = fingerprint(folder.iterdir()) if is_folder else folder.name[:12]
    return tokenizer, network.to("cuda" if torch.cuda.is_available() else "cpu"), revision
