"""The plural categories of a language, from CLDR."""

from babel import Locale, UnknownLocaleError

_IN_ORDER = ("zero", "one", "two", "few", "many", "other")


def categories(language: str) -> list[str]:
    """The language's categories, in CLDR's order. One that CLDR lacks has those of English."""
    try:
        tags = Locale.parse(language, sep="-").plural_form.tags
    except (UnknownLocaleError, ValueError):
        tags = frozenset(["one"])
    return [each for each in _IN_ORDER if each in tags or each == "other"]
