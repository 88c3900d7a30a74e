"""Upkeep of gettext catalogues: starting one, and keeping it in step with its template."""

from collections.abc import Callable
from typing import Any

from errpara.formats.corpora.base import Document, Segment
from errpara.formats.corpora.plurals import gettext_rule
from errpara.formats.corpora.po import (
    EditedPo,
    append_new,
    empty_copies,
    forms_of,
    identity_of,
    is_by_person,
    language_of,
    messages_of,
    parse,
    segments_of,
    set_forms,
    source_of,
    texts_of,
)
from errpara.formats.corpora.stamps import SUGGESTS
from errpara.formats.corpora.stand_ins import is_surely_key


def join(document: Document, other: Document) -> bytes:
    """Append the messages of `other` that the catalogue lacks. An obsolete one comes back."""
    catalogue = (edited := EditedPo(document)).catalogue
    held = {identity_of(unit): unit for unit in catalogue.units}
    units = messages_of(parse(other)[0])
    for new in (each for each in units if identity_of(each) in held):
        old = held[identity_of(new)]
        is_changed = source_of(old) != source_of(new)
        if is_changed and not is_by_person(old):
            set_forms(old, [""])
            old.source, old.target = new.source, new.target
        elif is_changed and not old.isobsolete():  # it keeps its translation, for review
            old.source, old.target = new.source, _target_for(new, old)
            old.markfuzzy(True)
        elif old.isobsolete() and any(forms_of(old)) and not any(forms_of(new)):
            new.target = _target_for(new, old)
            new.othercomments = old.othercomments
            new.markfuzzy(old.isfuzzy() or is_changed)
    append_new(catalogue, units)
    return edited.saved()


def _target_for(new: Any, old: Any) -> str | list[str]:
    """The translation of `old`, with as many forms as `new` takes."""
    forms = forms_of(old) if old.hasplural() else [str(old.target)] * len(forms_of(new))
    return forms if new.hasplural() else forms[0]


def drop(document: Document, is_gone: Callable[[Segment], bool]) -> bytes:
    """Take out some messages. As with msgmerge, one that a person translated becomes obsolete."""
    catalogue = (edited := EditedPo(document)).catalogue
    empty_copies(catalogue, document, texts_of(catalogue, document).values())
    gone = [unit for unit in messages_of(catalogue) if is_gone(next(segments_of(unit, "", [0, 1])))]
    obsolete, taken = [unit for unit in gone if is_by_person(unit)], set(map(id, gone))
    for unit in obsolete:
        unit.makeobsolete()
    catalogue.units = [*(unit for unit in catalogue.units if id(unit) not in taken), *obsolete]
    return edited.saved(is_longer=False)


def survey(document: Document) -> tuple[list[str], bool]:
    """The language that its header names, and whether it has a translation, even obsolete."""
    catalogue, _ = parse(document)
    named = language_of(catalogue, "")
    units = (unit for unit in catalogue.units if not unit.isheader())
    return [named] if named else [], any(any(forms_of(unit)) for unit in units)


def blank(document: Document, is_wanted: Callable[[str], bool]) -> bytes:
    """Start a catalogue for the target language, with nothing of this one's translators."""
    catalogue = (edited := EditedPo(document)).catalogue
    language, header = document.target_language, catalogue.header()
    is_translated = any(any(forms_of(unit)) for unit in catalogue.units if unit is not header)
    sources = ((unit, str(unit.source)) for unit in messages_of(catalogue))
    units = [unit for unit, text in sources if is_wanted(text) or is_surely_key(text)]
    catalogue.units = [header, *units] if header is not None else units
    count, rule = gettext_rule(language)
    for unit in units:
        unit.othercomments = [] if is_translated else unit.othercomments
        set_forms(unit, [""] * count)
    if is_translated or language_of(catalogue, ""):
        catalogue.updateheader(Last_Translator="", Language_Team="")
    plurals = f"nplurals={count}; plural={rule};"
    catalogue.updateheader(add=True, Language=language.replace("-", "_"), Plural_Forms=plurals)
    header = catalogue.header()
    header.othercomments = [each for each in header.othercomments if SUGGESTS not in each]
    return edited.saved(is_longer=True)
