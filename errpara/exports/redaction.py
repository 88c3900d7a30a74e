"""Keeps out of a bundle the texts that a study withholds, and this machine's folders."""

import re
from collections.abc import Iterable
from typing import Any

# The fields that hold a sentence, or what was made of it. Offsets may count their characters.
_TEXTS = frozenset(
    {"text", "original", "source", "content", "value", "references", "outputs", "context"}
    | {"earlier_text", "translation", "supplied_translation", "back_translation", "replacements"}
)
_MODELS = re.compile(r"\b(?:hf|spacy|stanza):(.+?)(?=[\s,]+[a-z]{2,}:|$)", re.MULTILINE)
# The parent of a folder in a list of models. `org/model` is a name on the hub, and stays.
_PARENT = re.compile(r"(?<![^,])( *)(?=[/\\~.]|\w:|[\w.-]+(?:\\|/[^/,]*/))([^,]*)[/\\](?=[^,])")


class Redaction:
    """Numbers what it leaves out, so that rows which differ still do when they are imported."""

    def __init__(self, texts: Iterable[str]) -> None:
        distinct = enumerate(dict.fromkeys(filter(None, texts)), start=1)
        self._texts = {text: f"[withheld {number}]" for number, text in distinct}
        self._parents: dict[str, str] = {}

    def __call__(self, value: Any, is_text: bool = False) -> Any:
        """Redact a row, a report or any part of one."""
        match value:
            case str() if is_text:
                return self._texts.get(value, value)
            case str():
                return _MODELS.sub(self._models, value)
            case dict():
                return {self(k): self(v, is_text or k in _TEXTS) for k, v in value.items()}
            case list() | tuple():
                return [self(each, is_text) for each in value]
        return value

    def _models(self, found: re.Match[str]) -> str:
        def number(parent: re.Match[str]) -> str:
            return parent[1] + self._parents.setdefault(parent[2], f"…{len(self._parents) + 1}/")

        return found[0].removesuffix(found[1]) + _PARENT.sub(number, found[1])
