"""Tells the values that a program reads from the texts beside them, by key and value together."""

import re

import langcodes

from errpara.formats.corpora.key_stores import Entry, Path

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NAME = r"[a-z][\w-]*"
# How a key ends, as words, and the value that is then no text. Neither is enough alone.
_BY_KEY = {
    r".*": r"true|false",
    r"icon( name)?|colou?r|variant|slug|align(ment)?|font( family)?": _NAME,
    r"class ?name|css( class)?": rf"{_NAME}( {_NAME})*",
    r"font( family)?": r".*\b(serif|monospace)",
    r"mnemonic|access ?key|accelerator": r"((control|ctrl|alt|shift|meta) )*[A-Z\d]+|\w",
}
_FORBIDDEN = re.compile(r"(?i)\W*(do not|don't) (translate|locali[sz]e)( this( \w+)?)?\s*([.!]|$)")


def setting(path: Path, entry: Entry, source: str, target: str) -> str | None:
    """What the target's file has for a value that is no text. None for a text."""
    value, name = entry.value, next((str(s) for s in path[::-1] if not isinstance(s, int)), "")
    key = " ".join(_WORD.findall(name)).lower()
    if value in ("ltr", "rtl"):
        return _direction(target) or value
    is_code = re.split("[_-]", value)[0] == source.partition("-")[0] and " " not in value
    if is_code and re.search(r"\b(lang|language|locale)( code| tag)?$", key):
        return (target.replace("-", "_") if "_" in value else target) or value
    is_label = value.removesuffix("s").replace("colour", "color") in name.lower()
    is_named = not is_label and any(
        re.fullmatch(values, value) and re.search(rf"\b({keys})$", key)
        for keys, values in _BY_KEY.items()
    )
    is_comment = re.fullmatch(r"//.*|[_$]+comment\w*", name)
    is_forbidden = any(map(_FORBIDDEN.match, entry.notes))
    return value if entry.is_setting or is_named or is_comment or is_forbidden else None


def _direction(language: str) -> str:
    from babel import Locale, UnknownLocaleError  # slow to import

    tag = langcodes.get(language or "und").maximize()
    for name in (f"{tag.language}_{tag.script}", tag.language):
        try:
            return Locale.parse(name).text_direction
        except UnknownLocaleError:
            continue
    return ""
