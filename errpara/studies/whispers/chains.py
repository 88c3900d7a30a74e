"""A method of paraphrasing is a chain of steps, written as `mt:fr > post-edit > mt:back`."""

import difflib
import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from errpara.core.languages import normalise_language, normalise_languages
from evaluation.errors import UserError
from evaluation.text.language_names import language_name

PAPER_PIVOTS = "ar zh fr de ja ru"
MAX_STEPS = 12
CUSTOM, GROUNDED = "Custom", "Grounded"
SYNTAX = "mt:LANGUAGE, translate:LANGUAGE, post-edit, rewrite, rewrite:expert or ground"


class Operation(StrEnum):
    MT = "mt"
    TRANSLATE = "translate"
    POST_EDIT = "post-edit"
    REWRITE = "rewrite"
    GROUND = "ground"
    IMPORT = "import"


class Link(NamedTuple):
    """One step, and the language that it writes."""

    operation: Operation
    language: str
    is_expert: bool = False

    def __str__(self) -> str:
        if self.operation in (Operation.MT, Operation.TRANSLATE):
            return f"{self.operation}:{self.language}"
        return f"{self.operation}:expert" if self.is_expert else self.operation


class Recipe(NamedTuple):
    name: str
    family: str
    links: tuple[Link, ...]

    @property
    def pivot(self) -> str:
        source = self.links[-1].language
        pivots = dict.fromkeys(link.language for link in self.links if link.language != source)
        return _title(*pivots)


def plan_methods(*, source: str, pivots: str, chosen: str = "", chains: str = "") -> list[Recipe]:
    """The preset's methods that `chosen` names, by name or family, and then all of `chains`."""
    codes = [] if pivots == "none" else list(dict.fromkeys(normalise_languages(pivots).split()))
    known: dict[str, Recipe] = {}
    for name, family, chain in _preset([code for code in codes if code != source]):
        known[name.casefold()] = Recipe(name, family, parse_chain(chain, source, known))
    recipes = _choose(list(known.values()), chosen)

    for line in filter(None, map(str.strip, chains.splitlines())):
        name, equals, chain = (part.strip() for part in line.partition("="))
        if not (equals and 0 < len(name) <= 100):
            raise UserError(f"Write a chain as NAME = STEP > STEP, not as '{line[:80]}'.")
        if name.casefold() in known:
            raise UserError(f"There is already a method named '{name}'. Choose another name.")
        known[name.casefold()] = Recipe(name, CUSTOM, parse_chain(chain, source, known))
        recipes.append(known[name.casefold()])
    return recipes


def parse_chain(text: str, source: str, known: dict[str, Recipe]) -> tuple[Link, ...]:
    """Read a chain, which may begin with a `known` method. The language `back` is the source."""
    steps = [step.strip() for step in text.split(">")]
    links = list(known[steps.pop(0).casefold()].links) if steps[0].casefold() in known else []
    for step in steps:
        links.append(_link(step, links, source))
    if links[-1].language != source or len(links) > MAX_STEPS:
        raise UserError(f"'{text}' must end in {source}, within {MAX_STEPS} steps. Try mt:back.")
    return tuple(links)


def _link(step: str, before: Sequence[Link], source: str) -> Link:
    word, _, argument = (part.strip().lower() for part in step.partition(":"))
    language = before[-1].language if before else source
    match word, argument:
        case ("mt" | "translate", code) if code:
            target = source if code == "back" else normalise_language(code)
            if target == language:
                raise UserError(f"The step '{step}' would translate {language} into itself.")
            return Link(Operation(word), target)
        case ("rewrite", "" | "expert"):
            return Link(Operation.REWRITE, language, is_expert=bool(argument))
        case ("post-edit", ""):
            if not before or before[-1].operation != Operation.MT:
                raise UserError("The step post-edit must come straight after an mt step.")
            return Link(Operation.POST_EDIT, language)
        case ("ground", ""):
            if not before or language != source:
                raise UserError("The step ground must come after a whole method, or its name.")
            return Link(Operation.GROUND, language)
    raise UserError(f"'{step[:80]}' is no step or method. Use {SYNTAX}.")


def _preset(pivots: list[str]) -> Iterator[tuple[str, str, str]]:
    """List the preset's methods, which with the paper's pivots are its 29 systems."""
    yield "Expert", "Expert", "rewrite:expert"
    yield "Non-Expert", "Non-Expert", "rewrite"
    round_trips = {
        "HT": "translate:{} > translate:back",
        "PE": "mt:{} > post-edit > mt:back > post-edit",
        "NMT": "mt:{} > mt:back",
    }
    for family, chain in round_trips.items():
        for pivot in pivots:
            yield f"{family} {_title(pivot)}", family, chain.format(pivot)

    def favourites(*paper: str) -> list[str]:
        return list(paper) if set(paper) <= set(pivots) else pivots[:2]

    grounds = [f"{family} {_title(p)}" for family in round_trips for p in favourites("fr", "de")]
    if len(hops := favourites("zh", "ja")) == 2:
        for one, other in (hops, hops[::-1]):
            yield f"NMT {_title(one, other)}", "Multi-Hop", f"mt:{one} > mt:{other} > mt:back"
        grounds.append(f"NMT {_title(*hops)}")
    for name in grounds:
        yield f"GNE-{name}", GROUNDED, f"{name} > ground"


def _choose(recipes: list[Recipe], chosen: str) -> list[Recipe]:
    wanted = {name.strip().casefold() for name in re.split(r"[,;\n]", chosen)} - {""}
    names = {label.casefold(): label for each in recipes for label in (each.family, each.name)}
    for name in wanted - names.keys() - {"none"}:
        families = ", ".join(dict.fromkeys(each.family for each in recipes))
        close = difflib.get_close_matches(name, names, n=1)
        remedy = f"Did you mean {names[close[0]]}?" if close else f"The families are {families}."
        raise UserError(f"With these pivots there is no method '{name}'. {remedy}")
    return [r for r in recipes if not wanted or {r.family.casefold(), r.name.casefold()} & wanted]


def _title(*languages: str) -> str:
    return "-".join(language_name(code) for code in languages)
