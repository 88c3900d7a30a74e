"""What the functions return, and how a notebook shows it.

Each attribute is a key of what the same command prints.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from html import escape
from itertools import pairwise
from typing import Any, NotRequired, TypedDict, TypeVar

from evaluation.text.matching import Matcher
from evaluation.text.tokens import tokenize

ROWS_SHOWN = 50

_STYLES = {
    "mark": "background:#ffe58a;color:#000;text-decoration:underline",
    "del": "background:#fbdcdc;color:#000",
    "ins": "background:#d5f0dc;color:#000",
}


class Span(TypedDict):
    start: int
    end: int
    text: str
    score: NotRequired[float]  # the rule gives none


Change = TypedDict("Change", {"start": int, "end": int, "from": str, "to": str, "why": str})


@dataclass(frozen=True, kw_only=True)
class Result:
    def as_dict(self) -> dict[str, Any]:
        """What the command prints, which has an `error` only if there is one."""
        return {key: value for key, value in asdict(self).items() if value or key != "error"}

    def cells(self) -> dict[str, str]:
        """The result's cells as HTML, by heading."""
        return {key: _plain(value) for key, value in self.as_dict().items()}

    def _repr_html_(self) -> str:
        return _table([self.cells()])


Row = TypeVar("Row", bound=Result)


class Results(list[Row]):
    """A list that shows as a table in a notebook. `pandas.DataFrame` takes it as it is."""

    def _repr_html_(self) -> str:
        shown = _table([each.cells() for each in self[:ROWS_SHOWN]])
        return shown + f"<p>The first {ROWS_SHOWN} of {len(self):,}.</p>" * (len(self) > ROWS_SHOWN)


@dataclass(frozen=True, kw_only=True)
class Spans(Result):
    text: str
    translation: str | None
    back_translation: str | None
    spans: list[Span]
    error: str | None = None  # why the translation is unusable

    def cells(self) -> dict[str, str]:
        places = [(span["start"], span["end"]) for span in self.spans]
        translation = _plain(self.error or self.translation or "")
        return {"text": _marked(self.text, places), "translation": translation}


@dataclass(frozen=True, kw_only=True)
class Chosen(Result):
    text: str
    chosen: str
    translation: str
    original_translation: str
    why: str
    error: str | None = None  # why the translation is unusable

    def cells(self) -> dict[str, str]:
        return {
            "text": _diff(self.text, self.chosen),
            "translation": _diff(self.original_translation, self.translation),
            "why": _plain(f"The translation is unusable: {self.error}" if self.error else self.why),
        }


@dataclass(frozen=True, kw_only=True)
class Improved(Chosen):
    changes: list[Change]


@dataclass(frozen=True, kw_only=True)
class Score(Result):
    corpus: float
    sentences: Sequence[float]
    signature: str

    def cells(self) -> dict[str, str]:
        return {key: cell for key, cell in super().cells().items() if key != "sentences"}


@dataclass(frozen=True, kw_only=True)
class Comparison(Score):
    baseline: float
    difference: float  # from the baseline
    low: float  # of its 95% interval
    high: float
    p: float


@dataclass(frozen=True, kw_only=True)
class Ranked(Result):
    pair: str
    system: str
    mean: float
    z: float
    wins: int
    rank: str  # such as 1, or 2-3
    cluster: int


def _plain(value: object) -> str:
    # A notebook would take what lies between two dollar signs for mathematics.
    text = f"{value:.3f}" if isinstance(value, float) else str(value)
    return escape(text).replace("$", "<span>$</span>")


def _marked(text: str, places: Iterable[tuple[int, int]]) -> str:
    html, done = "", 0
    for start, end in places:
        html, done = html + _plain(text[done:start]) + _element("mark", text[start:end]), end
    return html + _plain(text[done:])


def _diff(before: str, after: str) -> str:
    old, new = map(_pieces, (before, after))
    html = ""
    for operation, start, end, new_start, new_end in Matcher(old, new).get_opcodes():
        dropped, added = "".join(old[start:end]), "".join(new[new_start:new_end])
        is_same = operation == "equal"
        html += _plain(added) if is_same else _element("del", dropped) + _element("ins", added)
    return html


def _pieces(text: str) -> list[str]:
    """Each token, with the space before it."""
    ends = [0, *(token.end for token in tokenize(text)[:-1]), len(text)]
    return [text[start:end] for start, end in pairwise(ends)]


def _table(rows: Sequence[Mapping[str, str]]) -> str:
    def line(name: str, cells: Iterable[str]) -> str:
        opening = f'<{name} dir="auto" style="text-align:start">'
        return f"<tr>{''.join(f'{opening}{cell}</{name}>' for cell in cells)}</tr>"

    body = "".join(line("td", row.values()) for row in rows)
    return f"<table>{line('th', rows[0] if rows else ())}{body}</table>"


def _element(name: str, text: str) -> str:
    return text and f'<{name} style="{_STYLES[name]}">{_plain(text)}</{name}>'
