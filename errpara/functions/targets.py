"""One target language or several, each with its own engine and glossary."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import NamedTuple, TypedDict, TypeVar, cast

from errpara.core.languages import by_language, list_languages, named_language, normalise_language
from errpara.formats.glossary import suits_several
from errpara.formats.text import TextFile, open_input
from errpara.functions.arguments import Terms, check_kinds, glossary_of, language_pair, strings
from errpara.functions.session import Session
from evaluation.errors import UserError
from evaluation.text.protected import Glossary

Value = TypeVar("Value")
Several = list[str] | tuple[str, ...]
Engines = str | Mapping[str, str]
Glossaries = Terms | Mapping[str, Terms]

_ENGINE = (
    "an engine’s name, such as 'apertium'. For one of your own, subclass "
    "errpara.engines.base.BaseTranslator and name it in ERRPARA_ENGINES"
)


class SharedOptions(TypedDict, total=False):
    engine: Engines
    glossary: Glossaries
    session: Session


class Target(NamedTuple):
    language: str
    engine: str
    glossary: Glossary


def languages_of(source: str, target: str | Several) -> tuple[str, list[str]]:
    given = list_languages(target) if isinstance(target, str) else strings(target, "target")
    pairs = dict.fromkeys(language_pair(source, each) for each in given or [""])
    return normalise_language(source), [language for _, language in pairs]


def targets_of(
    source: str, target: str | Several, engine: Engines, glossary: Glossaries
) -> tuple[str, list[Target]]:
    """Check the languages, and give each target its engine and its glossary."""
    source, languages = languages_of(source, target)
    for each in engine.values() if isinstance(engine, Mapping) else [engine]:
        check_kinds(str | None, _ENGINE, engine=each)
    if isinstance(engine, Mapping):
        engines: dict[str, str] = own_values(engine, languages, "engine")
    else:
        engines = by_language(engine or "", languages)
    terms = _glossaries(glossary, source, languages, is_single=_is_single(target, languages))
    return source, [
        Target(each, engines.get(each, ""), glossary_of(terms.get(each), source, each))
        for each in languages
    ]


def own_values(
    given: Value | Mapping[str, Value], languages: Sequence[str], name: str
) -> dict[str, Value]:
    """Each language's own of something, such as translations, that cannot serve two of them."""
    if not isinstance(given, Mapping):
        if len(languages) > 1 and given is not None:
            raise UserError(
                f"With several target languages, give {name} as a dict by language, such as "
                f"{{'{languages[0]}': …, '{languages[1]}': …}}."
            )
        return {languages[0]: given}
    for key in given:
        if named_language(str(key)) not in languages:
            raise UserError(
                f"{name} has the key '{str(key)[:30]}', which is not a target language. "
                f"Those are {', '.join(languages)}."
            )
    return {named_language(key): value for key, value in given.items()}


def for_each(
    target: str | Several, targets: Sequence[Target], work: Callable[[Target], Value]
) -> Value | dict[str, Value]:
    """Do the work for each target. One language that was given as a string gets no dict."""
    if _is_single(target, targets):
        return work(targets[0])
    return {each.language: work(each) for each in targets}


def check_suits(file: TextFile, source: str, languages: Sequence[str], remedy: str) -> None:
    """Refuse a glossary that would give one language's translations to another."""
    if len(languages) > 1 and not suits_several(file, source, languages):
        raise UserError(
            f"{file.name} does not name translations for each of {', '.join(languages)}. Give it a "
            f"column named for each language, or {remedy}."
        )


def _is_single(target: str | Several, found: Sequence[object]) -> bool:
    return isinstance(target, str) and len(found) == 1


def _glossaries(
    given: Glossaries, source: str, languages: Sequence[str], *, is_single: bool
) -> Mapping[str, Terms]:
    remedy = "give the glossary as a dict by language"
    if isinstance(given, str | PathLike):
        with open_input(given) as file:
            check_suits(file.decode(), source, languages, remedy)
        return dict.fromkeys(languages, given)
    if isinstance(given, Mapping):
        is_nested = any(isinstance(each, Mapping | Glossary | PathLike) for each in given.values())
        are_targets = not is_single and all(named_language(str(k)) in languages for k in given)
        if is_nested or are_targets:
            return own_values(given, languages, "glossary")
    glossary = glossary_of(cast(Terms, given), source, languages[0])
    if len(languages) > 1 and any(term != new for term, new in glossary.terms.items()):
        raise UserError(f"The glossary’s translations cannot be in every language, so {remedy}.")
    return dict.fromkeys(languages, glossary)
