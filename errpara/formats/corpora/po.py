"""gettext catalogues."""

import gettext
import re
from collections.abc import Callable, Iterator
from typing import Any

from errpara.core.languages import matching_languages, named_language
from errpara.formats.corpora.base import Contents, Document, Fill, Segment
from evaluation.errors import UserError
from evaluation.text.protected import broken_piece

# Counts that call for a singular and a plural, in any language that has them.
_COUNTS = (1, 5)
_OBSOLETE = re.compile(r"^(?:#(?!~).*\n)*+#~.*(?:\n#~.*)*", re.MULTILINE)
_ENGLISH_PLURALS = 2, "(n != 1)"


def read(document: Document) -> Contents:
    catalogue, form_of = _parse(document)
    units = _messages(catalogue)
    document.note("fuzzy translations, left out", sum(unit.isfuzzy() for unit in units))
    document.note("plurals, read as two sentences each", sum(unit.hasplural() for unit in units))
    document.note("plurals that lack some forms, which stay so", sum(map(_is_half_done, units)))
    segments = [
        segment
        for number, unit in enumerate(units, start=1)
        for segment in _segments(unit, f"message {number}", [form_of(n) for n in _COUNTS])
    ]
    named = named_language(catalogue.parseheader().get("Language", ""))
    # A template may name its own language, and a new catalogue any.
    is_binding = any(segment.references for segment in segments)
    is_hint = not (
        document.target_language or matching_languages(document.source_language, [named])
    )
    return Contents(segments, document.pick_target([named if is_binding or is_hint else ""]))


def write(document: Document, fill: Fill) -> bytes:
    """A message that has any translation, even a fuzzy one, stays. A new one is marked fuzzy."""
    catalogue, _ = _parse(document)
    count, rule = _plural_forms(catalogue, document.target_language)
    form_of, is_changed = gettext.c2py(rule), False
    for number, unit in enumerate(_messages(catalogue), start=1):
        if any(_forms(unit)):
            continue
        segments = list(_segments(unit, f"message {number}", [0, 1]))
        translations = [fill(segment) for segment in segments]
        if not all(translations):
            continue
        singular, plural = translations[0], translations[-1]
        # Where the form for 1 also serves 21, it must have all that the plural has.
        is_shared = any(form_of(n) == form_of(1) for n in range(2, 200))
        if count == 1 or (is_shared and broken_piece(segments[-1].text, segments[0].text)):
            singular = plural
        forms = [singular if form == form_of(1) else plural for form in range(count)]
        unit.target = forms if unit.hasplural() else singular
        unit.markfuzzy()
        is_changed = True
    header = catalogue.parseheader()
    if is_changed and not _is_for(catalogue, document.target_language):
        plurals = f"nplurals={count}; plural={rule};"
        catalogue.updateheader(
            add=True, Language=document.target_language.replace("-", "_"), Plural_Forms=plurals
        )
    if is_changed and "charset=UTF-8" not in header.get("Content-Type", ""):
        catalogue.updateheader(add=True, Content_Type="text/plain; charset=UTF-8")
    return _with_obsolete_messages(bytes(catalogue).decode(), document).encode()


def _with_obsolete_messages(written: str, document: Document) -> str:
    """As they were, since the parser drops their comments."""
    before = _OBSOLETE.findall(re.sub(r"\r\n?", "\n", document.decode().text))
    if len(before) != len(_OBSOLETE.findall(written)):
        return written
    return _OBSOLETE.sub(lambda _: before.pop(0), written)


def _parse(document: Document) -> tuple[Any, Callable[[int], int]]:
    from translate.storage.pypo import pofile  # slow to import, and seldom needed

    # The parser would take the first line's ending for all, and stop unnoticed at another.
    text = re.sub(r"\r\n?", "\n", document.decode().text)
    # The parser takes bytes, and believes the header about them.
    data = re.sub(r'(?im)^("Content-Type:.*charset=)[\w-]+', r"\1UTF-8", text, count=1).encode()
    try:
        catalogue: Any = pofile.parsestring(data)
        form_of = gettext.c2py(catalogue.getheaderplural()[1] or "n != 1")
        for count in range(200):
            form_of(count)
    except (ValueError, LookupError, ArithmeticError, SyntaxError) as error:
        raise UserError(
            f"{document.name} is not a PO file ({str(error)[:120]}). Check it with `msgfmt -c`."
        ) from None
    return catalogue, form_of


def _messages(catalogue: Any) -> list[Any]:
    return [unit for unit in catalogue.units if not unit.isobsolete() and str(unit.source).strip()]


def _forms(unit: Any) -> list[str]:
    return [str(each or "").strip() for each in getattr(unit.target, "strings", [unit.target])]


def _is_half_done(unit: Any) -> bool:
    return any(forms := _forms(unit)) and not all(forms)


def _is_for(catalogue: Any, language: str) -> bool:
    """Whether its header is already that of the target language, and not a template's."""
    named = named_language(catalogue.parseheader().get("Language", ""))
    return bool(matching_languages(language, [named]) and catalogue.getheaderplural()[1])


def _plural_forms(catalogue: Any, language: str) -> tuple[int, str]:
    from translate.lang.factory import getlanguage

    count, rule = catalogue.getheaderplural()
    is_translated = any(unit.hasplural() and unit.istranslated() for unit in _messages(catalogue))
    if rule and str(count).isdecimal() and (is_translated or _is_for(catalogue, language)):
        return min(max(int(count), 1), 10), rule
    known = getlanguage(language.replace("-", "_"))
    return (known.nplurals, known.pluralequation) if known.nplurals else _ENGLISH_PLURALS


def _segments(unit: Any, place: str, forms: list[int]) -> Iterator[Segment]:
    if unit.hasplural():
        targets = dict(enumerate(getattr(unit.target, "strings", [unit.target])))
        pairs = list(zip(unit.source.strings, (targets.get(form) for form in forms), strict=False))
    else:
        pairs = [(unit.source, unit.target)]
    for source, target in pairs:
        references = [str(target)] if target and not unit.isfuzzy() else []
        yield Segment(
            place,
            str(source),
            document=unit.getcontext(),
            references=references,
            comments=[unit.getcontext(), unit.getnotes("developer"), unit.getnotes("translator")],
        )
