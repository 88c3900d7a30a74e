"""How each family of models is told the direction, and which directions it claims to know."""

import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from langcodes import Language, tag_is_valid

from errpara.core.languages import MODELS_OWN_CODES
from errpara.engines.base import EngineError
from errpara.engines.neural.checkpoint import Checkpoint
from evaluation.text.language_names import language_name

# The forms of the token by which a multilingual model knows a language.
MARIAN = re.compile(r">>([a-z]{2,3}(?:_[A-Za-z]+)?)<<")
M2M100 = re.compile(r"__([a-z]{2,3})__")
NLLB = re.compile(r"([a-z]{3}_[A-Z][a-z]{3})")

# A user names the macrolanguage where a model has its standard variety, or the other way round.
_STANDARD_VARIETY = {
    "ak": "tw", "ar": "arb", "ay": "ayr", "az": "azj", "din": "dik", "et": "ekk", "fa": "pes",
    "ff": "fuv", "gn": "gug", "kr": "knc", "ku": "kmr", "lv": "lvs", "mg": "plt", "mn": "khk",
    "ms": "zsm", "ne": "npi", "no": "nb", "om": "gaz", "or": "ory", "ps": "pbt", "qu": "quy",
    "sq": "als", "sw": "swh", "uz": "uzn", "yi": "ydd", "zh": "cmn",
}  # fmt: skip
_MACROLANGUAGE = {variety: code for code, variety in _STANDARD_VARIETY.items()}


class Prompt(NamedTuple):
    declared: bool
    """Whether the model's own files say that it translates in this direction."""
    instruction: str = ""
    source_tokens: tuple[str, ...] = ()
    target_tokens: tuple[str, ...] = ()
    beam_size: int = 4


def find_prompt(checkpoint: Checkpoint, source: str, target: str) -> Prompt | None:
    """How to ask a model for this direction, or None if it has no way to be asked."""
    family = FAMILIES[checkpoint.settings["model_type"]]
    return family(checkpoint, Language.get(source), Language.get(target))


def require_known_family(folder: Path) -> None:
    try:
        family = json.loads((folder / "config.json").read_bytes())["model_type"]
    except (OSError, ValueError, KeyError) as error:
        raise EngineError(
            f"{folder} has no config.json of a Transformers model. "
            "Give the folder that save_pretrained wrote."
        ) from error
    if family not in FAMILIES:
        raise EngineError(f"A {family} model cannot be run. Use one of: {', '.join(FAMILIES)}.")


def _marian(checkpoint: Checkpoint, source: Language, target: Language) -> Prompt | None:
    reads = _is_named(source, checkpoint.settings.get("source_lang"))
    if not any(token.startswith(">>") and token.endswith("<<") for token in checkpoint.vocabulary):
        return Prompt(reads and _is_named(target, checkpoint.settings.get("target_lang")))
    label = find_label(checkpoint.vocabulary, MARIAN, target)
    return Prompt(reads, source_tokens=(label,)) if label else None


def _t5(checkpoint: Checkpoint, source: Language, target: Language) -> Prompt:
    tasks = checkpoint.settings.get("task_specific_params") or {}
    # Flan models follow any instruction, but their settings list only the tasks of plain T5.
    declared = (
        f"translation_{source.language}_to_{target.language}" in tasks
        or "flan" in checkpoint.origin.lower()
    )
    first, second = (language_name(str(each.language)) for each in (source, target))
    return Prompt(declared, f"translate {first} to {second}:", beam_size=1)


def _m2m100(checkpoint: Checkpoint, source: Language, target: Language) -> Prompt | None:
    """The prompt of M2M100, which labels English `__en__`, or of NLLB, which has `eng_Latn`."""
    form = M2M100 if "__en__" in checkpoint.vocabulary else NLLB
    first, second = (find_label(checkpoint.vocabulary, form, each) for each in (source, target))
    if not (first and second):
        return None
    return Prompt(declared=True, source_tokens=(first,), target_tokens=(second,))


def _is_named(language: Language, codes: str | None) -> bool:
    """Whether Marian's settings name a language: as `de`, `deu`, `de+nl`, or `mul` for many."""
    named = {Language.get(code).language for code in (codes or "").split("+") if tag_is_valid(code)}
    return bool(named & {language.language, "mul"})


FAMILIES: dict[str, Callable[[Checkpoint, Language, Language], Prompt | None]] = {
    "marian": _marian,
    "t5": _t5,
    "m2m_100": _m2m100,
}


def find_label(vocabulary: Iterable[str], form: re.Pattern[str], wanted: Language) -> str | None:
    """The token of this `form` that is closest to the language, its script and its region."""
    labels = {
        token: Language.get(code)
        for token in vocabulary
        if (found := form.fullmatch(token))
        and tag_is_valid(code := MODELS_OWN_CODES.get(found[1], found[1]))
    }
    own = str(wanted.language)
    relative = _STANDARD_VARIETY.get(own) or _MACROLANGUAGE.get(own, own)
    script = wanted.maximize().script

    def closeness(token: str) -> tuple[bool | str, ...]:
        label = labels[token]
        return (
            label.script in (script, None),
            label.territory == wanted.territory,
            label.territory is None,
            label.script == script,
            label.language == own,
            token,
        )

    able = (
        token
        for token, label in labels.items()
        if label.language in (own, relative)
        # A script that the user wrote must be kept.
        and not (wanted.script and label.script and not _is_written_in(label, wanted.script))
    )
    return max(able, key=closeness, default=None)


def _is_written_in(label: Language, script: str) -> bool:
    return label.script == script or (label.script, script) == ("Hang", "Kore")
