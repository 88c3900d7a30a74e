"""From BCP 47 tags to a service's own language codes."""

from collections.abc import Mapping

from langcodes import Language


def find_code(tag: str, exceptions: Mapping[str, str]) -> str:
    """The entry for the tag's region, script or language, or else the bare language."""
    language = Language.get(tag)
    bare = str(language.language)
    # The likely script, so that zh-TW and zh-HK are zh-Hant.
    for key in (f"{bare}-{language.territory}", f"{bare}-{language.maximize().script}", bare):
        if key in exceptions:
            return exceptions[key]
    return bare
