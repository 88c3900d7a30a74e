import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import langcodes
from language_data.names import code_to_names

from evaluation.errors import UserError

# What M2M100 and Opus-MT write for two languages.
MODELS_OWN_CODES = {"ns": "nso", "pob": "pt-BR"}
LANG = "{lang}"  # in a path
_FOR_ONE = re.compile(r"\s*([\w -]+?)\s*=(.*)")


def normalise_language(code: str) -> str:
    """The BCP 47 spelling of `code`: `pt_br` gives `pt-BR`, and `deu` and `German` give `de`."""
    code = MODELS_OWN_CODES.get(code.strip(), code.strip())
    if langcodes.tag_is_valid(code):
        return langcodes.standardize_tag(code)
    if named := _by_name(code):
        return named
    raise UserError(
        f"'{code}' is not a language code or name. Use one such as en, pt-BR or Spanish."
    )


def list_languages(given: str) -> list[str]:
    """The distinct codes in a list such as `de, cs` or `German; pt_BR`, in their order."""
    parts = [part for part in re.split("[,;]", given) if part.strip()]
    if not all(map(named_language, parts)) and "-" in (whole := _by_name(given)) and parts[1:]:
        return [whole]  # "Portuguese, Brazil"
    names = (name for part in parts for name in ([part] if named_language(part) else part.split()))
    return list(dict.fromkeys(map(normalise_language, names)))


def by_language(given: str, languages: Collection[str]) -> dict[str, str]:
    """Give each language its value from `t5`, `de=t5,es=apertium` or `t5,es=apertium`.

    A value with no language is for all the others.
    """
    parts = [_FOR_ONE.fullmatch(part) or part.strip() for part in given.split(",")]
    own = {normalise_language(p[1]): p[2].strip() for p in parts if not isinstance(p, str)}
    if not own:
        return dict.fromkeys(languages, given)
    if strangers := [language for language in own if language not in languages]:
        raise UserError(
            f"'{given}' names {strangers[0]}, which is not a target language. "
            f"Those are {', '.join(languages)}."
        )
    usual = ",".join(part for part in parts if part and isinstance(part, str))
    return {language: own.get(language, usual) for language in languages}


def path_for(pattern: Path, language: str, typed: str = "") -> Path:
    """Put a language in place of `{lang}`, as `pt-BR` or as `pt_BR`.

    It is spelled as a file or folder that is there has it, or else as the user `typed` it among
    the languages, or else with gettext's underscore in the path of a PO file.
    """
    gettext = language.replace("-", "_")
    usual = [gettext, language] if pattern.suffix.lower() == ".po" else [language, gettext]
    own = [each for each in re.findall(r"[\w-]+", typed) if named_language(each) == language]
    codes = [each for each in own if re.match(r"[a-z]{2,3}([_-]|$)", each) and each != language]
    spellings = [*codes, *usual, language.lower(), gettext.lower()]
    paths = [Path(str(pattern).replace(LANG, spelling)) for spelling in spellings]
    depth = max((at for at, part in enumerate(pattern.parts, start=1) if LANG in part), default=0)
    return max(paths, key=lambda path: (path.exists(), Path(*path.parts[:depth]).exists()))


def normalise_languages(codes: str) -> str:
    """Normalise codes that are typed with any separator, and join them with spaces."""
    return " ".join(map(normalise_language, re.findall(r"[^\s,;]+", codes)))


def named_language(label: str) -> str:
    """The code for a file's label, such as `es_MX` or `German`. Blank if it names no language."""
    label = label.strip().partition("@")[0]
    if label.lower() in ("", "any", "und"):
        return ""
    if langcodes.tag_is_valid(label):
        return langcodes.standardize_tag(label)
    return _by_name(label)


def _by_name(name: str) -> str:
    """Find a code by a name in any language, with any region or script: Portuguese (Brazil)."""
    language, _, detail = (part.strip(" )") for part in re.sub(", | - ", "(", name).partition("("))
    try:
        found = langcodes.find(language)
    except (LookupError, UnicodeError):
        return ""
    # langcodes would take "Polished" and "Germany" for languages, by how they begin.
    names = {each.casefold() for each in code_to_names(found.language).values()}
    is_longer = language.casefold().startswith(found.language_name().casefold())
    if is_longer and language.casefold() not in names:
        return ""
    for kind in ("territory", "script") if detail else ():
        with suppress(LookupError):
            return str(found.update(langcodes.find_name(kind, detail)))
    return str(found)


def matching_languages(wanted: str, codes: Collection[str]) -> list[str]:
    """Return `wanted` if it is among `codes`, or else its relatives there, as es-419 is of es."""
    if wanted in codes:
        return [wanted]
    return [code for code in codes if code and _written_form(code) == _written_form(wanted)]


def _written_form(code: str) -> tuple[str | None, str | None]:
    language = langcodes.get(code).prefer_macrolanguage().maximize()
    return language.language, language.script
