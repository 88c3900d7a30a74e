"""Upkeep of XLIFF files: starting one, and keeping it in step with its template."""

from collections import Counter
from collections.abc import Callable, Iterable
from copy import deepcopy
from itertools import chain

from errpara.formats.corpora.base import Document, Segment
from errpara.formats.corpora.inline import Inline
from errpara.formats.corpora.markup import (
    EditedXml,
    Element,
    name_of,
    parse_xml,
    stream_xml,
)
from errpara.formats.corpora.stamps import recall_nothing
from errpara.formats.corpora.stand_ins import is_surely_key
from errpara.formats.corpora.xliff import (
    UNITS,
    body_of,
    clear,
    is_translatable,
    languages_of,
    name_of_file,
    pick_languages,
    remove,
    segments_of,
    stand_ins_of,
    units_of,
)
from errpara.formats.corpora.xliff_states import Standing
from evaluation.errors import UserError

MAX_COUNT_DIGITS = 5  # a longer id is a checksum


def join(document: Document, other: Document) -> bytes:
    """Append the units of `other`, if it is in the same version of XLIFF."""
    xml = EditedXml(document, "xliff")
    root, more = xml.root, parse_xml(other, "xliff")
    files = {name_of_file(each): each for each in root.iterfind("{*}file")}
    for file in more.findall("{*}file") if more.tag == root.tag else ():
        if (same := files.get(name_of_file(file))) is not None:
            body_of(same).extend(
                list(body_of(file).iterchildren("{*}group", "{*}trans-unit", "{*}unit"))
            )
            continue
        if file.get("id") and file.get("original"):  # XLIFF 2 wants each file's id to differ
            file.set("id", f"{file.get('id')}-{len(root) + 1}")
        root.append(file)
    return bytes(xml)


def survey(document: Document) -> tuple[list[str], bool]:
    """The target languages that it names, and whether it has a translation."""
    languages, is_translated = set(), False
    for unit in stream_xml(document, "xliff", UNITS):
        languages.add(languages_of(unit)[1])
        is_translated = is_translated or _is_translated(unit)
    return sorted(languages - {""}), is_translated


def blank(document: Document, is_wanted: Callable[[str], bool]) -> bytes:
    """Start a file for the target language, with nothing of this one's translators."""
    xml = EditedXml(document, "xliff")
    root = xml.root
    first = next((languages_of(unit)[1] for unit in units_of(root)), "")
    for unit in units_of(root):
        texts = [pair.segment.text for pair in segments_of(unit, recall_nothing)]
        is_stale = any(map(str.strip, texts)) and not any(
            is_wanted(text) or is_surely_key(text) for text in texts
        )
        if languages_of(unit)[1] != first or (is_stale and is_translatable(unit)):
            remove(unit)
        else:
            clear(unit)
    files = root.findall("{*}file")
    for file in (each for each in files[1:] if not units_of(each)):
        remove(file)
    name = "trgLang" if root.get("srcLang") else "target-language"
    for owner in [root] if root.get("srcLang") else files:
        owner.attrib.pop(name, None)
        if document.target_language:
            owner.set(name, document.target_language)
    return bytes(xml)


def complete(document: Document, template: Document) -> bytes:
    """Add the units of `template` that it lacks, and renew the sources that have changed."""
    xml = EditedXml(document, "xliff")
    root, more = xml.root, parse_xml(template, "xliff")
    target = pick_languages(units_of(root), document)[1]
    ours = [unit for unit in units_of(root) if languages_of(unit)[1] in (target, "")]
    if more.tag != root.tag:
        raise UserError(
            f"{document.name} and {template.name} are in different versions of XLIFF. "
            "Export them in the same."
        )
    files = {name_of_file(file): file for file in map(_file_of, ours)}
    files = files or {name_of_file(file): file for file in root.iterfind("{*}file")}
    is_single = len(files) == len(more.findall("{*}file")) == 1
    held, ids = _by_identity(ours, is_single), {unit.get("id") for unit in ours}
    for identity, unit in _by_identity(units_of(more), is_single).items():
        if (own := held.get(identity)) is not None:
            _renew(own, unit, document)
            continue
        name = next(iter(files)) if is_single else name_of_file(_file_of(unit))
        if name not in files:
            root.append(files.setdefault(name, deepcopy(_file_of(unit))))
            for each in units_of(files[name]):
                remove(each)
        while is_single and unit.get("id") in ids:
            unit.set("id", f"{unit.get('id')}-{len(ids)}")
        body = body_of(files[name])
        if len(body):
            unit.tail, body[-1].tail = body[-1].tail, body.text
        body.append(unit)
    return bytes(xml)


def drop(document: Document, is_gone: Callable[[Segment], bool]) -> bytes:
    """Take out the units whose segments are all gone."""
    xml = EditedXml(document, "xliff")
    stand_ins = stand_ins_of(document, *pick_languages(units_of(xml.root), document))
    for unit in filter(is_translatable, units_of(xml.root)):
        pairs = segments_of(unit, document.recall, stand_ins.is_untranslated)
        if all(is_gone(pair.segment) for pair in pairs):
            remove(unit)
    return bytes(xml)


def _by_identity(units: Iterable[Element], is_single: bool) -> dict[tuple[object, ...], Element]:
    """Key units by what they are in every language. Ids that only count them may differ in each."""
    found, seen = dict[tuple[object, ...], Element](), Counter[tuple[object, ...]]()
    for unit in units:
        key = unit.get("resname") or unit.get("id", "")
        is_count = key.isdecimal() and len(key) <= MAX_COUNT_DIGITS
        file = "" if is_single else name_of_file(_file_of(unit))
        seen[name := (file, _sources(unit) if is_count else key)] += 1
        found[*name, seen[name]] = unit
    return found


def _renew(own: Element, new: Element, document: Document) -> None:
    """Give a unit the template's source. What a person wrote for the old one stays, for review."""
    if _sources(own) == _sources(new):
        return
    if _is_translated(own):
        sources, targets = new.findall(".//{*}source"), own.findall(".//{*}target")
        if len(sources) != 1 or own.find("{*}seg-source") is not None or len(_sources(own)) > 1:
            raise UserError(
                f"{document.name} has a translation for an older source of the unit "
                f"'{own.get('id', '')[:40]}'. Bring the file up to date with its template."
            )
        old = next(own.iter("{*}source"))
        sources[0].tail = old.tail
        old.getparent().replace(old, sources[0])
        own.attrib.pop("approved", None)
        if name_of(own) == "unit":
            targets[0].getparent().set("state", "initial")
        else:
            targets[0].set("state", "needs-review-translation")
    else:
        new.tail = own.tail
        own.getparent().replace(own, new)


def _sources(unit: Element) -> tuple[str, ...]:
    """A unit's sources, however a tool has since segmented them."""
    sources = chain(unit.iterfind("{*}source"), unit.iterfind("{*}segment/{*}source"))
    return tuple(" ".join(Inline(each).text.split()) for each in sources)


def _is_translated(unit: Element) -> bool:
    standings = {pair.standing for pair in segments_of(unit, recall_nothing)}
    return bool(standings - {Standing.EMPTY, Standing.COPY})


def _file_of(unit: Element) -> Element:
    return next(unit.iterancestors("{*}file"), unit.getroottree().getroot())
