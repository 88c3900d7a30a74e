"""Tables whose rows name their own languages, of which only one pair is read."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import Any

import langcodes

from errpara.core.languages import matching_languages, named_language
from errpara.formats.corpora.base import Columns, Document
from errpara.formats.corpora.headings import FROM, INTO, is_common, language_in, squeezed
from evaluation.errors import UserError

Record = Mapping[str, Any]
Records = Callable[[], Iterator[Record]]

ROWS_SAMPLED = 200
_LANGUAGE = "(lang|language|locale|lng)(code|id|name|tag)?"
_SOURCE, _TARGET = "(src|source|from|input)", "(tgt|trg|target|to|dest|dst|output|translation)"
# Where several columns fit, the earlier pattern wins. The last does not say which side it is for.
_HEADINGS = {
    f"{_SOURCE}{_LANGUAGE}|{_LANGUAGE}{_SOURCE}|sl": (FROM,),
    f"{_TARGET}{_LANGUAGE}|{_LANGUAGE}{_TARGET}|tl": (INTO,),
    "lp|(lang|language)?(pair|direction)|langs|languages": (FROM, INTO),
    _LANGUAGE: (),
}
_BETWEEN = re.compile(r"\s*(?:->|[-–_→>/:|2]| to )\s*")


def names_languages(heading: str) -> bool:
    return any(re.fullmatch(pattern, squeezed(heading[:60])) for pattern in _HEADINGS)


def language_columns(
    headings: Sequence[str], columns: Columns, records: Records, document: Document
) -> Columns:
    """Find the columns that name each row's languages. One of pairs, as `en-de`, names both."""
    found: dict[str, list[str]] = {FROM: [], INTO: []}
    taken = set(chain(*columns.values()))
    for pattern, sides in _HEADINGS.items():
        for name in (h for h in headings if h not in taken and re.fullmatch(pattern, squeezed(h))):
            labels = filter(None, (_label(record, name) for record in records()))
            sample = list(islice(labels, ROWS_SAMPLED))
            is_pair = sides[1:] or (not sides and _are_pairs(sample, document))
            codes = [_pair(each)[0] if is_pair else _code(each) for each in sample]
            if 2 * sum(map(bool, codes)) <= len(codes):
                continue
            own = (FROM, INTO) if is_pair else sides
            if not own and any(found.values()):
                own = (FROM, INTO)
            elif not own:
                named = {_code(each) for each in {*sample, *labels}}
                own = _side(named, columns, document)
            found |= {side: [name] for side in own if not found[side]}
    return found


class WantedRows:
    """Tells the rows of the document's pair of languages. A blank cell fits any language."""

    def __init__(self, columns: Columns, records: Records, document: Document) -> None:
        self._names = ["".join(columns[side]) for side in (FROM, INTO)]
        self.source = self.target = ""
        self.cells: dict[str, str] = {}  # that a new row must have
        if not any(self._names):
            return
        found = {self._languages(each): [each.get(n) for n in self._names] for each in records()}
        if document.source_language:
            self.source = _pick_source({source for source, _ in found}, document)
        targets = {target for source, target in found if self._is_source(source)}
        self.target = _pick_target(targets if self.source else {t for _, t in found}, document)
        labels = zip(self._names, found.get((self.source, self.target), ()), strict=False)
        self.cells = {name: label for name, label in labels if name and label}

    def __contains__(self, record: Record) -> bool:
        if not (self.source or self.target):
            return True
        source, target = self._languages(record)
        return self._is_source(source) and target in (self.target, "")

    def _is_source(self, code: str) -> bool:
        return not (code and self.source) or self.source in (code, code.partition("-")[0])

    def note_others(self, count: int, document: Document) -> None:
        wanted = [f"from {self.source}"] * bool(self.source)
        wanted += [f"into {self.target}"] * bool(self.target)
        names = " and ".join(map(repr, dict.fromkeys(filter(None, self._names))))
        document.note(f"rows that are not {' '.join(wanted)} by {names}, left alone", count)

    def _languages(self, record: Record) -> tuple[str, str]:
        source, target = (_label(record, name) for name in self._names)
        codes = _pair(source) if len(set(self._names)) == 1 else (_code(source), _code(target))
        # No language has the code of an unknown one, so its row is never taken.
        return codes[0] or "mis" * bool(source), codes[1] or "mis" * bool(target)


def _pick_source(found: Collection[str], document: Document) -> str:
    """As `Document.pick_source`, but `en` takes the rows of en-GB and of en-US alike."""
    is_varied = sum(each.partition("-")[0] == document.source_language for each in found) > 1
    return document.source_language if is_varied else document.pick_source(found)


def _pick_target(found: Collection[str], document: Document) -> str:
    """As `Document.pick_target`, but a row that asks for pt-PT is never given pt-BR."""
    picked, wanted = document.pick_target(found), document.target_language
    if len({langcodes.get(each).territory for each in (picked, wanted) if each} - {None}) > 1:
        raise UserError(
            f"{document.name} has no rows for {wanted}. Give the target language as {picked}."
        )
    return picked


def _side(codes: Collection[str], columns: Columns, document: Document) -> tuple[str, ...]:
    """Say whether a column that is only called `lang` is about the text or its translation."""
    has_source, has_target = (
        bool(wanted and matching_languages(wanted, codes))
        for wanted in (document.source_language, document.target_language)
    )
    if not (has_source or has_target or any(is_common(code) for code in codes)):
        return ()  # such as css and sql, which are some languages' codes too
    targets = [*columns["references"], *columns["translation"]]
    if document.is_companion:
        return (INTO,) if has_target else (FROM,) * has_source
    if any(map(language_in, targets)):  # whose heading says more
        return (FROM,) * has_source
    is_bilingual = targets or not re.fullmatch("text|sentences?", "".join(columns["text"]).lower())
    return (INTO,) if is_bilingual and (has_target or not has_source) else (FROM,)


def _are_pairs(labels: Sequence[str], document: Document) -> bool:
    """Whether a column `lang` holds pairs. `en-de` may be one, but `pt-br` is a region's."""
    wanted = document.target_language
    return any(
        matching_languages(wanted, [target])
        if wanted
        else target[:2].upper() != langcodes.get(source).maximize().territory
        for label in set(labels)
        for source, target in [_pair(label)]
        if source != target and not label[-2:].isupper()
    )


def _label(record: Record, name: str) -> str:
    label = str(record.get(name) or "").strip()
    return "" if label.lower() in ("und", "n/a", "unknown", "null") else label


@lru_cache(maxsize=2000)
def _code(label: str) -> str:
    return named_language(unicodedata.normalize("NFKC", label[:60]).removesuffix("."))


@lru_cache(maxsize=2000)
def _pair(label: str) -> tuple[str, str]:
    """The languages of `en-es_ES`, `pt-BR-de` or `German to English`. Blank if it is no pair."""
    halves = [(label[: gap.start()], label[gap.end() :]) for gap in _BETWEEN.finditer(label[:60])]
    halves.sort(key=lambda each: each[1][:2].isupper())  # which begins with a region
    return next(filter(all, ((_code(a), _code(b)) for a, b in halves)), ("", ""))
