"""An xlsx workbook with some of its cells filled."""

import io
import re
from bisect import bisect
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import chain
from typing import Any
from zipfile import ZipFile

from lxml import etree

from errpara.formats.text import InputFile
from errpara.formats.workbooks import (
    LAST_COLUMN,
    MAX_ROWS,
    explained,
    main_part,
    read_part,
    related_part,
)
from errpara.formats.xml_text import legal

_Bounds = tuple[int, int, int, int]  # left, top, right and bottom
_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_LIKE_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")


class EditedSheet:
    """A sheet whose cells are filled in its XML, while the rest of the workbook is copied.

    Saved by openpyxl, a workbook would lose its pictures, its charts and its formulas' values.
    Rows and columns count from 1.
    """

    def __init__(self, file: InputFile, title: str) -> None:
        self._file, self._package = file, ZipFile(file.stream)
        with explained(file):
            self._book = read_part(self._package, main := main_part(self._package))
            entry = next(e for e in self._book.iterfind("{*}sheets/*") if e.get("name") == title)
            link = next(value for name, value in entry.items() if name.endswith("}id"))
            self._name = related_part(self._package, main, f"[@Id='{link}']")
            self._sheet = read_part(self._package, self._name)
            self._rows = _numbered(
                self._sheet.iterfind("{*}sheetData/{*}row"), lambda r: int(float(r))
            )
            self._covered = cache(partial(_covered_rows, _areas(self._sheet)))

    def is_fixed(self, number: int, column: int) -> bool:
        """Whether the cell holds a formula, or is hidden by a merged one."""
        cell = _cells_of(self._rows[number]).get(column) if number in self._rows else None
        return any(self._covered(column)[number : number + 1]) or (
            cell is not None and cell.find("{*}f") is not None
        )

    def saved(self, texts: Mapping[int, Mapping[int, str]]) -> bytes:
        """The workbook with these texts, by row and column."""
        if not texts:
            return b"".join(self._file.blocks())
        with explained(self._file), ZipFile(saved := io.BytesIO(), "w") as result:
            self._fill(texts)
            edited = {self._name: self._sheet}
            # Formulas that read the new cells must be worked out again.
            for setting in self._book.iterfind("{*}calcPr"):
                if setting.get("fullCalcOnLoad") not in ("1", "true"):
                    setting.set("fullCalcOnLoad", "1")
                    edited[main_part(self._package)] = self._book
            for member in self._package.infolist():
                root = edited.get(member.filename)
                result.writestr(
                    member, self._package.read(member) if root is None else _bytes(root)
                )
        return saved.getvalue()

    def _fill(self, texts: Mapping[int, Mapping[int, str]]) -> None:
        from openpyxl.utils import get_column_letter

        columns, data = set(chain(*texts.values())), self._sheet.find("{*}sheetData")
        styles = {
            column: each.get("style")
            for each in self._sheet.iterfind("{*}cols/*")
            for column in columns
            if int(each.get("min")) <= column <= int(each.get("max"))
        }
        present = sorted(self._rows)
        for number in sorted(texts):
            if (row := self._rows.get(number)) is None:
                row = _child(data, "row", r=str(number))
                if number < present[-1]:
                    self._rows[present[bisect(present, number)]].addprevious(row)
            row.attrib.pop("spans", None)  # an optional hint of where its cells are
            cells = _cells_of(row)
            for column, text in texts[number].items():
                if column not in cells:
                    cells[column] = _child(row, "c", r=f"{get_column_letter(column)}{number}")
                    row.insert(sum(other < column for other in cells), cells[column])
                    if style := row.get("s") or styles.get(column):
                        cells[column].set("s", style)
                _set_text(cells[column], text)
        for extent in self._sheet.iterfind("{*}dimension"):
            left, top, right, bottom = _bounds(extent)
            right, bottom = max(right, *columns), max(bottom, *texts)
            extent.set("ref", f"{get_column_letter(left)}{top}:{get_column_letter(right)}{bottom}")


def _areas(sheet: Any) -> list[_Bounds]:
    """The bounds of merged cells and array formulas, where only the first cell has a content."""
    found = chain(sheet.iterfind("{*}mergeCells/*"), sheet.iterfind(".//{*}f[@t='array'][@ref]"))
    return list(map(_bounds, found))


def _bounds(element: Any) -> _Bounds:
    from openpyxl.utils import range_boundaries

    left, top, right, bottom = range_boundaries(element.get("ref"))
    return left or 1, top or 1, right or LAST_COLUMN, min(bottom or MAX_ROWS, MAX_ROWS)


def _covered_rows(areas: Sequence[_Bounds], column: int) -> bytearray:
    """For each row, whether the column lies in an area and is not its first cell."""
    runs = (
        (top + (column == left), bottom)
        for left, top, right, bottom in areas
        if left <= column <= right
    )
    covered, reached = bytearray(MAX_ROWS + 1), 0
    for first, last in sorted(runs):
        first, reached = max(first, reached + 1), max(last, reached)
        covered[first : last + 1] = b"\1" * (last + 1 - first)
    return covered


def _cells_of(row: Any) -> dict[int, Any]:
    from openpyxl.utils import coordinate_to_tuple

    return _numbered(row.iterfind("{*}c"), lambda address: coordinate_to_tuple(address)[1])


def _numbered(elements: Iterable[Any], number_in: Callable[[str], int]) -> dict[int, Any]:
    """Rows or cells by their number. One with no address follows the one before it."""
    found, number = {}, 0
    for element in elements:
        number = number_in(element.get("r")) if element.get("r") else number + 1
        found[number] = element
    return found


def _set_text(cell: Any, text: str) -> None:
    """Write an inline string, so that the shared strings stay and = begins no formula."""
    cell[:] = []
    cell.set("t", "inlineStr")
    content = _child(_child(cell, "is"), "t", **{_XML_SPACE: "preserve"})
    content.text = _LIKE_AN_ESCAPE.sub("_x005F_", legal(text))


def _child(parent: Any, name: str, **attributes: str) -> Any:
    return etree.SubElement(parent, etree.QName(etree.QName(parent).namespace, name), attributes)


def _bytes(root: Any) -> bytes:
    return bytes(etree.tostring(root, encoding="UTF-8", xml_declaration=True, standalone=True))
