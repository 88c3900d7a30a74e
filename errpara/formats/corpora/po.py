"""gettext catalogues."""

import gettext
import io
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from errpara.core.languages import matching_languages, named_language
from errpara.formats.corpora.base import Contents, Document, Fill, Segment
from errpara.formats.corpora.plurals import gettext_rule
from errpara.formats.corpora.size_limits import OVER_LIMIT, Limit, excess, po_limits
from errpara.formats.corpora.stamps import (
    OWN_NOTE,
    STAMP,
    TOO_LONG,
    UNTOUCHED,
    Recall,
    Stamped,
    check_stamp,
    review_notes,
    stamp,
)
from errpara.formats.corpora.stand_ins import COPIES_NOTE, StandIns, is_copy, tell_of_keys
from errpara.formats.text import newline_of, with_line_feeds
from evaluation.errors import UserError
from evaluation.text.protected import broken_piece

# Counts that call for a singular and a plural, in any language that has them.
_COUNTS = (1, 5)
_CHARSET = re.compile(
    r'(?<![^\r\n])((?:msgstr )?"Content-Type:[^"]*charset=)([\w-]+)', re.IGNORECASE
)
PLURALS_NOTE = "plurals, read as two sentences each"
IMPROVED_SOURCE = "errpara deliver --source"


def read(document: Document) -> Contents:
    catalogue, form_of = parse(document)
    texts, named = texts_of(catalogue, document), language_of(catalogue, document.target_language)
    units, every = list(texts.values()), messages_of(catalogue)
    is_monolingual = bool(matching_languages(document.source_language, [named])) and any(
        is_by_person(unit) and not _is_copy(unit) for unit in every
    )
    keys = len(every) - len(units)
    tell_of_keys(document, keys=keys, texts=len(units), is_monolingual=is_monolingual)
    document.note(COPIES_NOTE, len(empty_copies(catalogue, document, units)))
    doubtful = sum(unit.isfuzzy() and is_by_person(unit) for unit in units)
    document.note("fuzzy translations, not taken as references", doubtful)
    document.note(PLURALS_NOTE, sum(unit.hasplural() for unit in units))
    document.note("plurals that lack some forms, which stay so", sum(map(_is_half_done, units)))
    segments = [
        segment
        for number, unit in texts.items()
        for segment in segments_of(unit, f"message {number}", [form_of(n) for n in _COUNTS])
    ]
    # A template may name its own language, and a new catalogue any.
    is_binding = any(segment.references or segment.translation for segment in segments)
    is_hint = not (
        document.target_language or matching_languages(document.source_language, [named])
    )
    return Contents(segments, document.pick_target([named if is_binding or is_hint else ""]))


def write(document: Document, fill: Fill) -> bytes:
    """Fill in translations, marked fuzzy and stamped. A person's stays, even a fuzzy one."""
    catalogue = (edited := EditedPo(document)).catalogue
    _adopt(messages_of(catalogue), document.recall)
    append_new(catalogue, (_new_message(catalogue, segment) for segment in document.added))
    wanted = texts_of(catalogue, document)
    copies = empty_copies(catalogue, document, wanted.values())
    count, rule = _plural_forms(catalogue, document.target_language)
    form_of, is_changed, too_long = gettext.c2py(rule), False, []
    is_shared = any(form_of(n) == form_of(1) for n in range(2, 200))
    for number, unit in enumerate(messages_of(catalogue), start=1):
        if _stamped(unit) is Stamped.STALE and unit.isfuzzy():
            set_forms(unit, [""] * count)
        segments = list(segments_of(unit, f"message {number}", [form_of(n) for n in _COUNTS]))
        for segment in [] if number in wanted else segments:  # a key is left to people
            segment.kept = segment.kept or ""
        first, last = segments[0], segments[-1]
        # Where the form for 1 also serves 21, it must have all that the plural has.
        if first is not last and is_shared and (count == 1 or broken_piece(last.text, first.text)):
            first.kept = first.kept or ""
        offers = [(segment, fill(segment)) for segment in segments]
        texts = [new or each.translation for each, new in offers if each.kept is None]
        is_whole = bool(texts) and all(texts)
        for segment, new in offers:
            if new and not (is_whole and segment.kept is None):
                _comment(unit, document.suggest(segment, new))
        if is_whole and any(new for _, new in offers):
            set_forms(unit, [texts[0 if form == form_of(1) else -1] for form in range(count)])
            is_changed = True
            if note := excess(max(texts, key=len), _limits(unit)):
                _comment(unit, note)
                too_long.append(f"{first.place} has {note.removeprefix(TOO_LONG)}")
    document.notes += review_notes(document.target_language, OVER_LIMIT, too_long)
    for unit, copy in [] if is_changed else copies:
        unit.msgstr = copy
    for remark in document.remarks:
        _comment(catalogue.units[0], remark)
    if is_changed and not _is_for(catalogue, document.target_language):
        plurals = f"nplurals={count}; plural={rule};"
        catalogue.updateheader(
            add=True, Language=document.target_language.replace("-", "_"), Plural_Forms=plurals
        )
    is_longer = bool(is_changed or document.added or document.suggested)
    return edited.saved(is_longer=is_longer)


def write_source(document: Document, revise: Fill) -> bytes:
    """Give texts as the translations of a blank catalogue for the source language.

    A changed msgid would orphan every translation. They are not fuzzy, so that msgfmt takes them.
    """
    catalogue = (edited := EditedPo(document)).catalogue
    for number, unit in enumerate(messages_of(catalogue), start=1):
        for segment in segments_of(unit, f"message {number}", [0, 1]):
            if (new := revise(segment)) and unit.hasplural():
                document.suggested.append(segment)
            elif new:
                set_forms(unit, [new])
                unit.markfuzzy(False)
    catalogue.header().markfuzzy(False)
    catalogue.updateheader(add=True, X_Generator=IMPROVED_SOURCE)
    return edited.saved(is_longer=True)


def translations(document: Document) -> set[str]:
    """All its translations, even obsolete ones, but for those that `write_source` gave."""
    catalogue, _ = parse(document)
    is_source = _is_for(catalogue, document.source_language)
    return {
        form
        for unit in catalogue.units
        if not unit.isheader() and not (is_source and _stamped(unit) is Stamped.INTACT)
        for form in forms_of(unit)
    }


def empty_copies(catalogue: Any, document: Document, texts: Iterable[Any]) -> list[tuple[Any, Any]]:
    """Empty those of `texts` that an untranslated copy fills. Return each with what it had."""
    stand_ins = _stand_ins(catalogue, document)
    named = language_of(catalogue, document.target_language)
    is_template = named == document.source_language != document.target_language
    copies = [
        (unit, unit.msgstr)
        for unit in texts
        if _is_copy(unit)
        # A translator who commented on a message has seen it.
        if is_template or (stand_ins.is_untranslated(str(unit.source)) and not _is_commented(unit))
    ]
    for unit, _ in copies:
        unit.target = [""] * len(forms_of(unit)) if unit.hasplural() else ""
    return copies


def _stand_ins(catalogue: Any, document: Document) -> StandIns:
    return StandIns(
        document,
        language_of(catalogue, ""),
        lambda: (
            (str(unit.source), forms_of(unit)[0] if is_by_person(unit) else "")
            for unit in messages_of(catalogue)
        ),
    )


def texts_of(catalogue: Any, document: Document) -> dict[int, Any]:
    """The messages whose ids are no keys, by their numbers."""
    is_key, units = _stand_ins(catalogue, document).is_key, messages_of(catalogue)
    return {n: unit for n, unit in enumerate(units, start=1) if not is_key(str(unit.source))}


def _is_commented(unit: Any) -> bool:
    return bool(OWN_NOTE.sub("", unit.getnotes("translator")).strip())


def _is_copy(unit: Any) -> bool:
    """Whether each form repeats a source. One with a stamp was chosen, by errpara or a person."""
    sources = source_of(unit).split("\0")
    are_copies = (any(is_copy(source, form) for source in sources) for form in forms_of(unit))
    return all(are_copies) and _stamped(unit) is Stamped.NO


def _limits(unit: Any) -> list[Limit]:
    return po_limits("".join(unit.typecomments))


def _adopt(units: list[Any], recall: Recall) -> None:
    """Stamp what errpara wrote in a file that has no stamps, and empty what has gone stale."""
    if any(_stamped(unit) is not Stamped.NO for unit in units):
        return
    for unit in (each for each in units if each.isfuzzy() and any(forms_of(each))):
        sources = source_of(unit).split("\0")
        found = [{recall(source, form) for source in sources} for form in forms_of(unit)]
        if all(Stamped.INTACT in each for each in found):
            _comment(unit, stamp(source_of(unit), *forms_of(unit)))
        elif all(each & {Stamped.INTACT, Stamped.STALE} for each in found):
            set_forms(unit, [""] * len(found))


def _new_message(catalogue: Any, segment: Segment) -> Any:
    unit = catalogue.UnitClass(segment.text)
    unit.setcontext(segment.document)
    unit.target = next(filter(None, segment.references), "")
    return unit


def append_new(catalogue: Any, units: Iterable[Any]) -> None:
    """Add the messages that it lacks, before the obsolete ones. gettext refuses a repeat."""
    known = {identity_of(unit) for unit in messages_of(catalogue)}
    if new := {identity_of(unit): unit for unit in units if identity_of(unit) not in known}:
        obsolete = [unit for unit in catalogue.units if unit.isobsolete()]
        catalogue.units = [unit for unit in catalogue.units if not unit.isobsolete()]
        for unit in [*new.values(), *(unit for unit in obsolete if identity_of(unit) not in new)]:
            catalogue.addunit(unit)


def _comment(unit: Any, text: str) -> None:
    if (line := f"# {text}\n") not in unit.othercomments:
        unit.othercomments.append(line)


def set_forms(unit: Any, forms: list[str]) -> None:
    """Make these its translation, fuzzy and stamped. With blank forms it has none."""
    unit.target = forms if unit.hasplural() else forms[0]
    unit.markfuzzy(any(forms))
    unit.prev_msgctxt, unit.prev_msgid, unit.prev_msgid_plural = [], [], []
    unit.othercomments = [
        line for line in unit.othercomments if not (STAMP.search(line) or TOO_LONG in line)
    ]
    if any(forms):
        _comment(unit, stamp(source_of(unit), *forms_of(unit)))


class EditedPo:
    """A catalogue, to change and then to save with all else spelled as it was.

    The parser's own output would lose line endings, indents, blank lines and some comments.
    """

    def __init__(self, document: Document) -> None:
        self.catalogue, self._document = parse(document)[0], document
        self._before = [] if document.is_trial else self._units()

    def saved(self, *, is_longer: bool | None = None) -> bytes:
        """Encode it in Unicode. Its header says so if it `is_longer`: by default, if it changed."""
        catalogue, document = self.catalogue, self._document
        if document.is_trial:
            return b""
        lacks_charset = "charset=UTF-8" not in catalogue.parseheader().get("Content-Type", "")
        if lacks_charset and (self._units() != self._before if is_longer is None else is_longer):
            catalogue.updateheader(add=True, Content_Type="text/plain; charset=UTF-8")
        written = self._spelled_as_before(text := document.decode().text)
        if written != text or not document.encoding.startswith("utf"):
            written = _CHARSET.sub(
                lambda m: m[0] if m[2] == "utf-8" else f"{m[1]}UTF-8", written, 1
            )
        return document.encode(written)

    def _units(self) -> list[tuple[int, str]]:
        return [(unit.line_number, str(unit)) for unit in self.catalogue.units]

    def _spelled_as_before(self, text: str) -> str:
        """Its text, with each message and line that has not changed taken from `text`."""
        lines, newline = list(io.StringIO(text, newline="")), newline_of(text)
        starts = [number - 1 for number, _ in self._before]
        spellings, gap = {}, 2 * newline
        for (number, parsed), end in zip(self._before, [*starts[1:], len(lines)], strict=False):
            spelled = "".join(lines[number - 1 : end])
            spellings[number] = gap, spelled.rstrip(), parsed
            gap = spelled[len(spelled.rstrip()) :]
        written = []
        for number, new in self._units():
            gap, spelled, parsed = spellings.get(number, (2 * newline, "", ""))
            if new != parsed:
                old = {_unindented(line): line for line in re.split(r"\r\n?|\n", spelled)}
                spelled = newline.join(
                    old.get(_unindented(line), line) for line in new.rstrip().split("\n")
                )
            written += [gap, spelled]
        head, tail = "".join(lines[: min(starts, default=0)]), text[len(text.rstrip()) :]
        return head + "".join(written[1:]) + tail


def _unindented(line: str) -> str:
    line = line.strip()
    return " ".join(line.split(maxsplit=1)) if line.startswith("msg") else line


def parse(document: Document) -> tuple[Any, Callable[[int], int]]:
    from translate.storage.pypo import pofile  # slow to import, and seldom needed

    # The parser would take the first line's ending for all, and stop unnoticed at another.
    text = with_line_feeds(document.decode().text)
    # The parser takes bytes, and believes the header about them.
    data = _CHARSET.sub(r"\1UTF-8", text, count=1).encode()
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


def messages_of(catalogue: Any) -> list[Any]:
    return [unit for unit in catalogue.units if not unit.isobsolete() and str(unit.source).strip()]


def identity_of(unit: Any) -> tuple[str, str]:
    """What gettext tells messages apart by. A plural is no part of that."""
    return unit.getcontext(), str(unit.source)


def forms_of(unit: Any) -> list[str]:
    return [str(each or "").strip() for each in getattr(unit.target, "strings", [unit.target])]


def source_of(unit: Any) -> str:
    return "\0".join(map(str, unit.source.strings)) if unit.hasplural() else str(unit.source)


def _stamped(unit: Any) -> Stamped:
    if not unit.othercomments:
        return Stamped.NO
    return check_stamp("".join(unit.othercomments), source_of(unit), *forms_of(unit))


def is_by_person(unit: Any) -> bool:
    """Whether a person wrote its translation, edited it, or approved it by clearing `fuzzy`."""
    is_own = unit.isfuzzy() and _stamped(unit) in UNTOUCHED
    return any(forms_of(unit)) and not is_own


def _is_half_done(unit: Any) -> bool:
    return any(forms := forms_of(unit)) and not all(forms)


def _is_for(catalogue: Any, language: str) -> bool:
    """Whether its header is already that of the target language, and not a template's."""
    named = language_of(catalogue, language)
    return bool(matching_languages(language, [named]) and catalogue.getheaderplural()[1])


def language_of(catalogue: Any, wanted: str) -> str:
    """The language in its header, or `wanted` if that only says more, as sr-Latn does than sr."""
    named = named_language(catalogue.parseheader().get("Language", ""))
    return wanted if named and wanted.startswith(f"{named}-") else named


def _plural_forms(catalogue: Any, language: str) -> tuple[int, str]:
    count, rule = catalogue.getheaderplural()
    is_translated = any(unit.hasplural() and unit.istranslated() for unit in messages_of(catalogue))
    if rule and str(count).isdecimal() and (is_translated or _is_for(catalogue, language)):
        return min(max(int(count), 1), 10), rule
    return gettext_rule(language)


def segments_of(unit: Any, place: str, forms: list[int]) -> Iterator[Segment]:
    if unit.hasplural():
        targets = dict(enumerate(getattr(unit.target, "strings", [unit.target])))
        pairs = list(zip(unit.source.strings, (targets.get(form) for form in forms), strict=False))
    else:
        pairs = [(unit.source, unit.target)]
    stamped, is_persons = _stamped(unit), is_by_person(unit)
    for source, target in pairs:
        references = [str(target)] if target and not unit.isfuzzy() else []
        yield Segment(
            place,
            str(source),
            document=unit.getcontext(),
            references=references,
            translation=str(target or "") if stamped is Stamped.INTACT and not is_persons else "",
            is_stamped=stamped is not Stamped.NO,
            kept=str(target or "") if is_persons else None,
            comments=[
                *map(str, _limits(unit)),
                unit.getcontext(),
                unit.getnotes("developer"),
                unit.getnotes("translator"),
            ],
        )
