import langcodes


def language_name(tag: str, *, spoken: str = "en") -> str:
    """A language's name, such as `German` for de, and `Portuguese (Brazil)` for pt-BR."""
    return langcodes.get(tag).display_name(spoken)
