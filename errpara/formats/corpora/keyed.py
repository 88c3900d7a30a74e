"""Files of keys and texts: the one adapter for every `Store`.

A language's file is the source file with its texts translated. If there is one already, as
`Document.translated`, that is filled instead, so that all of people's work in it stays.
"""

import gettext
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from io import BytesIO
from typing import NamedTuple

import langcodes

from errpara.core.languages import matching_languages, named_language
from errpara.formats.corpora.base import Contents, Document, Fill, Segment
from errpara.formats.corpora.icu_plurals import COPIED_BRANCHES
from errpara.formats.corpora.key_stores import Entry, Path, Store
from errpara.formats.corpora.plurals import IN_ORDER, categories, gettext_rule, needed_forms
from errpara.formats.corpora.spacing import as_stored
from errpara.formats.corpora.stamps import UNTOUCHED, Stamped, review_notes
from errpara.formats.corpora.stand_ins import COPIES_NOTE, StandIns, is_copy
from evaluation.errors import UserError
from evaluation.text.protected import broken_piece

MAX_NAME = 150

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


class Change(NamedTuple):
    text: str
    like: Path  # the entry of the model that it is made after
    is_final: bool = False  # so it is not marked as unfinished


class Message(NamedTuple):
    """A text of the source, and the places that its translation takes."""

    path: Path
    segment: Segment
    open: dict[Path, str]  # those with no person's translation, each with any sound one of ours


class Pair:
    """A source file, and the file of the target language as it stands."""

    def __init__(self, kind: type[Store], document: Document) -> None:
        self.document, self.source = document, _source(kind, document)
        self.language = document.target_language
        self.target = self.source
        if document.translated:
            self.target = kind(replace(document.translated, target_language=self.language))
        self.held = self.target.entries if document.translated or kind.is_bilingual else {}
        stated = named_language(str(self.target.language))
        self._settle_language()
        texts = {path: each.text for path, each in self.source.entries.items() if each.is_text}
        self.settings = {} if kind.is_bilingual else dict(self._settings(texts))
        self.texts = {
            p: text for p, text in texts.items() if text.strip() and p not in self.settings
        }
        values = {path: each.value for path, each in self.held.items()}
        pairs = [(text, values.get(path, "")) for path, text in self.texts.items()]
        self.stand_ins = StandIns(document, self.language, lambda: pairs)
        self.copies = [text for text, value in pairs if is_copy(text, value)]
        self.is_source = 2 * len(self.copies) > len(pairs)  # or else a copy of it
        if kind.is_bilingual:
            self.is_source = bool(matching_languages(document.source_language, [stated]))

    def _settings(self, paths: Iterable[Path]) -> Iterator[tuple[Path, str]]:
        languages = self.document.source_language, self.document.target_language
        for path in paths:
            if (value := _setting(path, self.source.entries[path], *languages)) is not None:
                yield path, value

    def _settle_language(self) -> None:
        """Refuse a file of another language. A bilingual one serves as a template instead."""
        source, target, document = self.source, self.target, self.document
        for store in dict.fromkeys([target, source]):
            stated = named_language(str(store.language))
            is_source = bool(matching_languages(document.source_language, [stated]))
            is_filled = store.is_bilingual and any(each.value for each in store.entries.values())
            takes_translations = store.is_bilingual or store is not source or document.is_companion
            if takes_translations and not (self.language or is_source):
                self.language = stated
            if takes_translations and self._is_target(stated):
                continue
            if is_filled and not stated:
                raise UserError(
                    f"{store.document.name} has translations, but does not say in which language. "
                    'Add that, as in <TS language="de">.'
                )
            is_template = store.is_bilingual and store is source
            if stated and not is_template and (is_filled or not is_source):
                wanted = self.language if takes_translations else document.source_language
                raise UserError(
                    f"{store.document.name} is in {stated}, not {wanted}. Give another file, or "
                    "correct the language."
                )
            if is_filled:
                store.document.notes.append(
                    f"{document.name}: its translations are in {stated}, so they are left out."
                )
            if store is target or is_template:
                store.retarget(self.language or document.source_language)

    def _is_target(self, stated: str) -> bool:
        """`de-DE` may stand for `de`, but never `pt-PT` for `pt-BR`, nor the source's own code."""
        if stated in ("", self.document.source_language) or not self.language:
            return bool(stated) and stated == self.language
        regions = {langcodes.get(each).territory for each in (stated, self.language)} - {None}
        return len(regions) < 2 and bool(matching_languages(self.language, [stated]))

    def messages(self) -> Iterator[Message]:
        names, places = set[str](), self.places()
        for path, text in self.texts.items():
            name = self.source.name(path)
            if name in names or name.split() != name.split(" ") or len(name) > MAX_NAME:
                name = _with_checksum(name, path)
            names.add(name)
            notes = self.source.entries[path].notes
            segment = Segment(f"key {name}", text, name, comments=notes)
            states = {place: self.state(place, text) for place in places[path]}
            first = path if path in states else next(iter(states), None)
            if first is None:
                segment.kept = ""  # a form that the target language does not have
            elif states[first] in UNTOUCHED:
                segment.is_stamped = True
                segment.translation = self.held[first].value * (states[first] is Stamped.INTACT)
            elif states[first]:
                segment.kept = (entry := self.held[first]).last_form or entry.value
                is_reference = entry.is_text and not entry.is_unfinished
                segment.references = [segment.kept] * is_reference
            yield Message(
                path,
                segment,
                {
                    place: self.held[place].value if state is Stamped.INTACT else ""
                    for place, state in states.items()
                    if state is None or state in UNTOUCHED
                },
            )

    def state(self, place: Path, text: str) -> Stamped | None:
        """Say whose translation a place holds, as a stamp would. None if it is a gap."""
        if not ((entry := self.held.get(place)) and entry.value.strip()):
            return None
        is_bilingual = self.target.is_bilingual
        recall = self.document.recall if is_bilingual else self.target.document.recall
        may_be_ours = entry.is_unfinished if is_bilingual else entry.is_text
        if may_be_ours and (found := recall(text, entry.value)) in UNTOUCHED:
            return found
        is_copied = is_copy(text, entry.value) and self.stand_ins.is_untranslated(text)
        return None if is_copied else Stamped.NO

    def places(self) -> dict[Path, list[Path]]:
        """Give each form of the target language the source's of that category, or else `other`."""
        places, entries = defaultdict(list), self.source.entries
        wanted, is_one_shared = needed_forms(self.language)
        for path in self.texts:
            category = entries[path].category
            other = _as_form(path, category, "other")
            if category == "plural":
                for like, place in self._numbered(path):
                    places[like].append(place)
            elif not (category and wanted and other in self.texts):
                places[path].append(path)
            elif category == "other":
                for each in dict.fromkeys(["other", *IN_ORDER]):
                    if (form := _as_form(path, category, each)) in self.texts:
                        # Where `one` also serves 21, it must have all that `other` has.
                        is_lacking = each == "one" and is_one_shared
                        is_lacking &= bool(broken_piece(self.texts[path], self.texts[form]))
                        if each in ("zero", *categories(self.language)):  # zero serves any language
                            places[path if is_lacking else form].append(form)
                    elif each in wanted:
                        places[path].append(form)
        return places

    def _numbered(self, plural: Path) -> list[tuple[Path, Path]]:
        """The source and the place of each form. i18next 3 numbers them, unless there are two."""
        count, rule = gettext_rule(self.language or "en")
        single = _as_form(plural, "_plural", "")
        # Numbered forms would hide what people have written without them.
        is_unnumbered = _as_form(plural, "plural", "0") not in self.held and any(
            self.state(each, self.texts.get(each, "")) for each in (single, plural)
        )
        if count == 2 or single not in self.texts or is_unnumbered:
            return [(plural, plural)]
        # Its own table differs from gettext's for these two.
        count, one = {"he": (4, 0), "sl": (4, 1)}.get(self.language, (count, gettext.c2py(rule)(1)))
        is_shared = needed_forms(self.language)[1]
        if count == 1 or (is_shared and broken_piece(self.texts[plural], self.texts[single])):
            one = -1
        forms = [_as_form(plural, "plural", str(each)) for each in range(count)]
        return [(single if at == one else plural, form) for at, form in enumerate(forms)]


def read(document: Document, kind: type[Store]) -> Contents:
    pair = Pair(kind, document)
    segments = [each.segment for each in pair.messages()]
    gaps = sum(map(pair.stand_ins.is_untranslated, pair.copies))
    document.note(COPIES_NOTE, gaps)
    document.note("translations that equal their source, which stay", len(pair.copies) - gaps)
    unfinished = sum(each.is_unfinished and bool(each.value) for each in pair.held.values())
    document.note("unfinished translations, not taken as references", unfinished)
    keys = ", ".join(pair.source.name(each)[:40] for each in list(pair.settings)[:5])
    document.note(f"values that are no text, not translated ({keys})", len(pair.settings))
    return Contents(segments, pair.language)


def write(document: Document, fill: Fill, kind: type[Store]) -> bytes:
    """Fill the places that no person has. One that gets no translation shows the source text."""
    pair = Pair(kind, replace(document, is_trial=False))  # which saves a store to add texts to it
    changes, offered = dict[Path, Change](), dict[Path, Segment]()
    messages = list(pair.messages())
    for path, segment, places in messages:
        if (new := fill(segment)) and segment.kept:
            document.suggested.append(segment)
        for place, own in places.items():
            fallback = own or segment.kept or segment.translation
            text = (not segment.kept and new) or fallback or segment.text * (not kind.is_bilingual)
            if not (entry := pair.target.entries.get(place)) or entry.value != text:
                changes[place], offered[place] = Change(text, path), segment
    if document.is_trial:
        return b""
    added = {each.like for place, each in changes.items() if place not in pair.source.entries}
    repeated = [f"key {pair.source.name(path)}" for path in pair.texts if path in added]
    document.notes += review_notes(pair.language, COPIED_BRANCHES, repeated)
    changes |= {
        path: Change(value, path)
        for path, value in pair.settings.items()
        if path not in pair.held
        and (document.translated or value != pair.source.entries[path].value)
    }
    used = {place for each in messages for place in each.open}
    unused = [p for p in pair.texts if p not in used and p not in pair.held]
    written, unfit = _changed(pair.target, pair.source, changes, unused)
    if unfit:
        pair = Pair(kind, document)
        fitting = {place: each for place, each in changes.items() if place not in unfit}
        written = _checked(*_changed(pair.target, pair.source, fitting, unused), pair.target)
        document.suggested += {id(offered[p]): offered[p] for p in unfit if p in offered}.values()
        keys = ", ".join(pair.source.name(each)[:40] for each in unfit[:5])
        document.note(f"translations left out, as the file cannot hold them ({keys})", len(unfit))
    return written


def write_source(document: Document, revise: Fill, kind: type[Store]) -> bytes:
    """Replace texts. A bilingual file gets them as translations into the source language."""
    language = document.source_language
    pair = Pair(kind, replace(document, translated=None, target_language=language, notes=[]))
    store, changes = _source(kind, document), {}
    if kind.is_bilingual and not pair.is_source:
        store.retarget(language)
    for path, segment, _ in pair.messages():
        if (new := revise(segment)) and store.entries[path].last_form is not None:
            document.suggested.append(segment)  # one text cannot serve all the forms
        elif new:
            changes[path] = Change(new, path, is_final=True)
    return _checked(*_changed(store, store, changes), store)


def join(document: Document, other: Document, kind: type[Store]) -> bytes:
    """Add the keys that only `other` has, and then any of `document.added` that it still lacks."""
    store, model = kind(document), kind(other)
    if kind.is_bilingual:
        model.retarget(document.source_language)
    lacking = (p for p, each in model.entries.items() if each.is_text and p not in store.entries)
    changes = {path: Change(model.entries[path].value, path) for path in lacking}
    joined = _with(document, _checked(*_changed(store, model, changes), store))
    return bytes(_source(kind, joined))


def continued(
    document: Document, later: Document, kind: type[Store], *, has_named: bool
) -> Document:
    """Take `later` as the target language's file, with people's translations that it lacks.

    One that a user `has_named` must share a key with the source, and then those translations also
    take the place of empty ones and of errpara's.
    """
    earlier = Pair(kind, replace(document, notes=[]))
    pair = Pair(kind, replace(document, translated=later, notes=[]))
    is_apart = pair.held.keys().isdisjoint(pair.source.entries)
    if has_named and is_apart and pair.texts and any(each.value for each in pair.held.values()):
        raise UserError(
            f"{later.name} has none of the keys of {document.name}, so it is not its translation. "
            "Give another file."
        )
    sources = {place: pair.texts[p] for p, places in pair.places().items() for place in places}

    def is_persons(of: Pair, path: Path) -> bool:
        return of.state(path, sources[path]) not in (None, *UNTOUCHED)

    changes = {
        path: Change(entry.value, path)
        for path, entry in earlier.held.items()
        if entry.is_text and path in sources and is_persons(earlier, path)
        if path not in pair.held or (has_named and not is_persons(pair, path))
    }
    lacking = (path for path in pair.settings if path in earlier.held and path not in pair.held)
    changes |= {path: Change(earlier.held[path].value, path) for path in lacking}
    if changes:
        later = _with(later, _checked(*_changed(pair.target, earlier.target, changes), pair.target))
    return replace(document, translated=later)


def peoples_file(document: Document, kind: type[Store]) -> Document | None:
    """The file that has the target language's translations, which a bilingual one may be itself."""
    if document.translated or not kind.is_bilingual:
        return document.translated
    held = Pair(kind, replace(document, notes=[])).held
    return document if any(each.value for each in held.values()) else None


def _source(kind: type[Store], document: Document) -> Store:
    store = kind(document)
    known = {as_stored(each.text) for each in store.entries.values()} if document.added else ()
    added = [each for each in document.added if each.text not in known]
    for segment in added:
        store.append(segment.key, segment.text)
    return kind(_with(document, bytes(store))) if added else store


def _with(document: Document, written: bytes) -> Document:
    return replace(document, stream=BytesIO(written), named_encoding="")


def _changed(
    store: Store, model: Store, changes: dict[Path, Change], unused: Sequence[Path] = ()
) -> tuple[bytes, list[Path]]:
    """Make the changes and read the result, to find the entries that are not as they should be."""
    expected = {path: each.value for path, each in store.entries.items() if each.is_text}
    for path, change in changes.items():
        store.put(path, change.text, model, change.like)
        if change.is_final:
            store.finish(path)
        expected[path] = change.text
    for path in unused:
        store.drop(path)
        expected.pop(path, None)
    found = type(store)(_with(store.document, written := bytes(store))).entries
    return written, [p for p, text in expected.items() if p not in found or found[p].value != text]


def _checked(written: bytes, wrong: list[Path], store: Store) -> bytes:
    if wrong:
        raise UserError(
            f"{store.document.name} cannot be written without altering its key "
            f"{store.name(wrong[0])[:60]!r}. Make that entry plainer, or take it out."
        )
    return written


def _with_checksum(name: str, path: Path) -> str:
    """An id for a key that is too long, or that only spacing or nesting tells from another."""
    return f"{' '.join(name.split())[:MAX_NAME]}#{zlib.crc32(ascii(path).encode()):08x}"


def _as_form(path: Path, category: str, other: str) -> Path:
    return (*path[:-1], str(path[-1]).removesuffix(category) + other)


def _setting(path: Path, entry: Entry, source: str, target: str) -> str | None:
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
