"""Checks on what callers give, so that a mistake is named before any model is loaded."""

from collections.abc import Collection, Iterable, Mapping
from numbers import Real
from os import PathLike
from types import UnionType
from typing import Any, TypeVar

from errpara.core.languages import normalise_language
from errpara.formats.glossary import parse_glossary
from errpara.formats.lines import excess_length
from errpara.formats.rewrites import read_memory
from errpara.formats.text import open_input
from evaluation.errors import UserError
from evaluation.text.protected import NO_GLOSSARY, Glossary

Item = TypeVar("Item")
Terms = Glossary | Mapping[str, str | None] | str | PathLike[str] | None
Memory = Iterable[tuple[str, str] | Mapping[str, Any]] | Mapping[str, str] | str | PathLike[str]


def listed(given: Iterable[Item], name: str, of: str) -> list[Item]:
    if hasattr(given, "columns") or isinstance(given, Mapping):  # which would give their keys
        raise UserError(f"Give {name} as a list of {of}, such as one column or a dict’s values.")
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise UserError(f"Give {name} as a list of {of}, even if there is only one.")
    return list(given)


def strings(
    given: Iterable[str], name: str, *, like: Collection[object] | None = None
) -> list[str]:
    """Check that these are strings, as many as `like` has, and give them as a list."""
    texts = listed(given, name, "strings")
    for number, text in enumerate(texts):
        if not isinstance(text, str):
            raise UserError(f"{name}[{number}] is {type(text).__name__}. Give a string, or ''.")
        if excess := excess_length(text):
            raise UserError(f"“{text[:40]}…” has {excess}. Split it.")
    if like is not None and len(texts) != len(like):
        raise UserError(f"There are {len(texts):,} {name} for {len(like):,} texts. Give one each.")
    return texts


def check_kinds(kind: type | UnionType, what: str, **given: object) -> None:
    """Refuse any of these arguments that is not of this kind, which `what` puts into words."""
    for name, value in given.items():
        if not isinstance(value, kind):
            raise UserError(f"{name} is {type(value).__name__}. Give {what}.")


def check_share(share: float) -> None:
    if not (isinstance(share, Real) and 0 < share <= 1):
        raise UserError("Give a share above 0 and at most 1.")


def language_pair(source: str, target: str) -> tuple[str, str]:
    check_kinds(str, "a language’s code or name", source=source, target=target)
    source, target = normalise_language(source), normalise_language(target)
    if source == target:
        raise UserError("The source and target languages are the same. Change one of them.")
    return source, target


def glossary_of(terms: Terms, source: str, target: str) -> Glossary:
    if isinstance(terms, str | PathLike):
        with open_input(terms) as file:
            return parse_glossary(file.decode(), source, target)
    if terms is None or isinstance(terms, Glossary):
        return terms or NO_GLOSSARY
    if not isinstance(terms, Mapping):
        raise UserError("Give the glossary as a file, or as a dict of terms and translations.")
    # pandas reads an empty cell as NaN.
    fixed = {term: new for term, new in terms.items() if isinstance(new, str) and new}
    return Glossary({term: fixed.get(term, term) for term in strings(list(terms), "terms") if term})


def memory_of(memory: Memory) -> list[tuple[str, str]]:
    """Read a memory in any of its forms, as each text with its rewrite."""
    if isinstance(memory, str | PathLike):
        with open_input(memory) as file:
            return [(each.text, each.rewrite) for each in read_memory(file.decode())]
    given: Any = memory.items() if isinstance(memory, Mapping) else memory
    rows = given.to_dict("records") if hasattr(given, "columns") else given
    pairs = []
    for number, row in enumerate(listed(rows, "memory", "pairs")):
        match (row.get("text"), row.get("rewrite")) if isinstance(row, Mapping) else row:
            case (str(text), str(rewrite)):
                pairs.append((text, rewrite))
            case _:
                raise UserError(f"memory[{number}] is not a text with its rewrite. Give both.")
    return pairs
