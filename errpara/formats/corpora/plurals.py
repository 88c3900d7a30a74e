"""The plural categories of a language, from CLDR, and gettext's rule for them."""

import gettext
import re
from functools import lru_cache
from typing import TYPE_CHECKING

import langcodes

if TYPE_CHECKING:  # Babel is slow to import, and most files have no plurals
    from babel import Locale

IN_ORDER = ("zero", "one", "two", "few", "many", "other")
# These reach every category of whole numbers, but for round millions. Catalogues in Spanish, French
# and their like seldom have that form, and it would only be a copy of the plural.
_COUNTS = range(1200)


def categories(language: str) -> list[str]:
    """The language's categories, in CLDR's order. One that CLDR lacks has those of English."""
    tags = locale.plural_form.tags if (locale := cldr_locale(language)) else {"one"}
    return [each for each in IN_ORDER if each in tags or each == "other"]


@lru_cache
def cldr_locale(language: str) -> "Locale | None":
    """The nearest locale for which CLDR has plural rules. Only a region can change them."""
    from babel import Locale, localedata

    tag = langcodes.get(language or "und").prefer_macrolanguage()
    names = (f"{tag.language}_{tag.territory}", tag.language or "root")
    locale = Locale.parse(next(filter(localedata.exists, names), "root"))
    return None if locale.plural_form is Locale("root").plural_form else locale


@lru_cache
def needed_forms(language: str, *, is_ordinal: bool = False) -> tuple[list[str], bool]:
    """The categories that a message needs, and whether `one` serves a count above 1."""
    if not (locale := cldr_locale(language)):
        return [], False
    rule = locale.ordinal_form if is_ordinal else locale.plural_form
    chosen = list(map(rule, _COUNTS))
    reached = {*chosen, "other"} if is_ordinal else {*chosen, rule(1.5), "other"}
    return [each for each in IN_ORDER if each in reached], "one" in chosen[2:]


@lru_cache
def gettext_rule(language: str) -> tuple[int, str]:
    """The number of forms and the expression for `Plural-Forms`. gettext counts whole numbers."""
    from babel.messages.plurals import get_plural
    from babel.plural import to_gettext
    from translate.lang.factory import getlanguage  # slow to import

    known = getlanguage(language.replace("-", "_"))
    if not (locale := cldr_locale(language)):
        return (known.nplurals, known.pluralequation) if known.nplurals else gettext_rule("en")
    chosen = [locale.plural_form(count) for count in _COUNTS]
    forms = [each for each in IN_ORDER if each in chosen]
    # Where it is right, the customary spelling is the one that people and their tools know.
    for customary in (known.pluralequation, get_plural(locale).plural_expr):
        if list(map(gettext.c2py(customary), _COUNTS)) == list(map(forms.index, chosen)):
            return len(forms), customary
    rules = {each: _for_whole_numbers(locale.plural_form.rules[each]) for each in forms[:-1]}
    return len(forms), to_gettext(rules).partition("plural=")[2].rstrip(";")


def _for_whole_numbers(condition: str) -> str:
    """Settle the tests of a condition that are about fractions or exponents, which are all 0."""
    from babel.plural import PluralRule

    alternatives = []
    for alternative in condition.split(" or "):
        tests = alternative.split(" and ")
        settled = [each for each in tests if not re.match(r"[ni]\b", each)]
        if all(PluralRule({"one": each})(0) == "one" for each in settled):
            alternatives.append(" and ".join(each for each in tests if each not in settled))
    return " or ".join(alternatives)
