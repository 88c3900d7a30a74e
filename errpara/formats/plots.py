"""Plots as standalone SVG. Every series is named in place, so that colour is never needed."""

import math
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from itertools import count, cycle
from typing import NamedTuple

from errpara.formats.xml_text import legal
from evaluation.statistics.bootstrap import Estimate

Point = tuple[float, float]

FONT_SIZE, TITLE_SIZE, LINE_HEIGHT = 12, 16, 15
MIN_WIDTH, MIN_HEIGHT = 640, 420
TOP, BOTTOM, MARGIN = 48, 56, 20
INTERVAL_WIDTH, ROW_HEIGHT = 320, 28
LEADER_LENGTH, RADIUS = 36, 3.5
INK, FAINT, GRID = "#222", "#888", "#e8e8e8"
# Dark enough to read as text on white. Seven colours and five dashes repeat only after 35 lines.
COLOURS = ("#0b62a4", "#b84a00", "#00775a", "#a03a7c", "#5b47b0", "#806400", "#333333")
DASHES = ("none", "7 3", "2 2", "9 3 2 3", "13 4")


class _Axis(NamedTuple):
    low: float
    high: float
    ticks: Mapping[float, str]

    def share(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)


class _Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def overlaps(self, other: "_Box") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom

    def nearest(self, x: float, y: float) -> Point:
        return min(max(x, self.left), self.right), min(max(y, self.top), self.bottom)


class _Frame:
    """The axes, and the place of data between them."""

    def __init__(self, points: Sequence[Point], width: float, height: float) -> None:
        self.x, self.y = _axis([x for x, _ in points]), _axis([y for _, y in points])
        left = 44 + _widest(self.y.ticks.values())
        self.box = _Box(left, TOP, left + width, TOP + height)
        self.is_empty = not points

    def place(self, point: Point) -> Point:
        left, top, right, bottom = self.box
        x, y = self.x.share(point[0]), self.y.share(point[1])
        return left + x * (right - left), bottom - y * (bottom - top)

    def svg(self, marks: Iterable[str], room: float, title: str, x_label: str, y_label: str) -> str:
        """The whole picture, with `room` to the right of the axes."""
        left, top, right, bottom = self.box
        middle = (left + right) / 2
        parts = [
            *self._ticks(),
            _path([(left, top), (left, bottom), (right, bottom)], INK),
            _text(x_label, middle, bottom + 40, 'text-anchor="middle"'),
            _text(y_label, -(top + bottom) / 2, 18, 'text-anchor="middle" transform="rotate(-90)"'),
            *marks,
        ]
        if self.is_empty:
            parts.append(_text("No data", middle, (top + bottom) / 2, 'text-anchor="middle"'))
        return _picture(parts, title, title_at=left, right=right + room, bottom=bottom)

    def _ticks(self) -> Iterator[str]:
        left, top, right, bottom = self.box
        for value, label in self.x.ticks.items():
            x, _ = self.place((value, self.y.low))
            yield _path([(x, top), (x, bottom)], GRID)
            yield _path([(x, bottom), (x, bottom + 5)], INK)
            yield _text(label, x, bottom + 16, 'text-anchor="middle"')
        for value, label in self.y.ticks.items():
            _, y = self.place((self.x.low, value))
            yield _path([(left, y), (right, y)], GRID)
            yield _path([(left - 5, y), (left, y)], INK)
            yield _text(label, left - 8, y, 'text-anchor="end"')


def line_plot(
    series: Mapping[str, Sequence[Point]],
    *,
    title: str,
    x_label: str,
    y_label: str,
    every_name: Iterable[str] = (),
) -> str:
    """Draw a named line for each series. Points that are not finite are left out.

    Plots with the same `every_name` draw a name alike.
    """
    finite = {name: sorted(filter(_is_finite, points)) for name, points in series.items()}
    lines = {name: points for name, points in finite.items() if points}
    height = max(MIN_HEIGHT, 1.3 * LINE_HEIGHT * len(lines))
    frame = _Frame([point for points in lines.values() for point in points], MIN_WIDTH, height)
    paths = {name: [frame.place(point) for point in points] for name, points in lines.items()}
    ordered = sorted({*every_name, *lines})
    styles = dict(zip(ordered, zip(cycle(COLOURS), cycle(DASHES)), strict=False))
    names = sorted(paths, key=lambda name: paths[name][-1][1])
    heights = _spread([paths[name][-1][1] for name in names], frame.box.top, frame.box.bottom)
    edge, marks = frame.box.right, []
    for name, y in zip(names, heights, strict=True):
        end, (colour, dash) = paths[name][-1], styles[name]
        leader = [end, (edge, end[1]), (edge + LEADER_LENGTH - 4, y)]
        marks += [
            # Thin and grey, or the way to the label would pass for more data.
            _path(leader[:2], FAINT, 'stroke-width="0.7" stroke-dasharray="1 3"'),
            _path(leader[1:], FAINT, 'stroke-width="0.7"'),
            _path(paths[name], colour, f'stroke-width="1.5" stroke-dasharray="{dash}"'),
            _dot(end, 2.5, colour),
            _text(name, edge + LEADER_LENGTH, y, f'class="label" fill="{colour}"'),
        ]
    return frame.svg(marks, LEADER_LENGTH + _widest(names), title, x_label, y_label)


def interval_plot(rows: Sequence[tuple[str, Estimate, int]], *, title: str, x_label: str) -> str:
    """Draw a row for each name, with its estimate and interval. A line parts the clusters."""
    axis = _axis([estimate[end] for _, estimate, _ in rows for end in ("low", "high")])
    left = MARGIN + _widest(name for name, *_ in rows)
    right, bottom = left + INTERVAL_WIDTH, TOP + ROW_HEIGHT * len(rows)

    def across(value: float) -> float:
        return left + axis.share(value) * INTERVAL_WIDTH

    parts = [_text(x_label, (left + right) / 2, bottom + 38, 'text-anchor="middle"')]
    for value, label in axis.ticks.items():
        parts.append(_path([(across(value), TOP), (across(value), bottom)], GRID))
        parts.append(_text(label, across(value), bottom + 14, 'text-anchor="middle"'))
    for place, (name, estimate, cluster) in enumerate(rows):
        y = TOP + ROW_HEIGHT * (place + 0.5)
        if place and cluster != rows[place - 1][2]:
            between = [(x, y - ROW_HEIGHT / 2) for x in (MARGIN / 2, right)]
            parts.append(_path(between, FAINT, 'stroke-dasharray="4 3"'))
        ends = [(across(estimate[end]), y) for end in ("low", "high")]
        parts.append(_text(name, left - 8, y, 'text-anchor="end"'))
        parts.append(_path(ends, COLOURS[0], 'stroke-width="2"'))
        parts.append(_dot((across(estimate["value"]), y), RADIUS + 1, COLOURS[0]))
    return _picture(parts, title, title_at=MARGIN / 2, right=right, bottom=bottom)


def scatter_plot(points: Mapping[str, Point], *, title: str, x_label: str, y_label: str) -> str:
    """Draw named points, with their labels apart. Points that are not finite are left out."""
    finite = {name: point for name, point in points.items() if _is_finite(point)}
    width = max(1.2 * MIN_WIDTH, 2.5 * _widest(finite))
    height = max(MIN_HEIGHT, 1.3 * LINE_HEIGHT * len(finite))
    frame = _Frame(list(finite.values()), width, height)
    dots = {name: frame.place(point) for name, point in finite.items()}
    taken = [_Box(x - 5, y - 5, x + 5, y + 5) for x, y in dots.values()]
    leaders: list[_Box] = []
    marks, labels, room = [], [], 0.0

    def crowding(name: str) -> int:
        return sum(math.dist(dots[name], other) < 50 for other in dots.values())

    # Points in a crowd have the fewest places for a label, so they choose first.
    for name in sorted(dots, key=crowding, reverse=True):
        x, y = dot = dots[name]
        box = _find_room(dot, _width(name), frame.box, taken, leaders)
        taken.append(box)
        leaders += _trail(dot, box)
        room = max(room, box.right - frame.box.right)
        marks.append(_path([dot, box.nearest(x, y)], FAINT, 'stroke-width="0.8"'))
        # The width is an estimate, so the text is pinned at the side that faces its point.
        anchor, at = "middle", (box.left + box.right) / 2
        if not box.left < x < box.right:
            anchor, at = ("start", box.left + 1) if x <= box.left else ("end", box.right - 1)
        halo = 'stroke="white" stroke-width="3" stroke-linejoin="round" paint-order="stroke"'
        style = f'class="label" text-anchor="{anchor}" {halo}'
        labels.append(_text(name, at, (box.top + box.bottom) / 2, style))
    marks += [_dot(dot, RADIUS, COLOURS[0]) for dot in dots.values()]
    return frame.svg(marks + labels, room, title, x_label, y_label)


def _axis(values: Sequence[float]) -> _Axis:
    low, high = min(values, default=0), max(values, default=1)
    if math.isclose(low, high, abs_tol=1e-9):
        spread = max(1, abs(low) / 10)
        low, high = low - spread, high + spread
    rough = (high - low) / 8
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(factor * power for factor in (1, 2, 5, 10, 20) if factor * power >= rough)
    if all(value == round(value) for value in values):  # counts have no halves
        step = max(step, 1)
    decimals = max(0, -math.floor(math.log10(step)))
    padding = (high - low) / 25
    low, high = low - padding, high + padding
    ticks = (step * each for each in range(math.ceil(low / step), math.floor(high / step) + 1))
    return _Axis(low, high, {tick: f"{tick:z,.{decimals}f}" for tick in ticks})


def _picture(
    parts: Iterable[str], title: str, *, title_at: float, right: float, bottom: float
) -> str:
    width = math.ceil(max(right, title_at + _width(title, TITLE_SIZE) * 1.1) + MARGIN)
    height = math.ceil(bottom + BOTTOM)
    opening = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img" font-size="{FONT_SIZE}" '
        f'font-family="Helvetica, Arial, sans-serif" fill="{INK}">',
        f"<title>{_escape(title)}</title>",
        f'<rect width="{width}" height="{height}" fill="white"/>',
        _text(title, title_at, 24, f'font-size="{TITLE_SIZE}" font-weight="bold"'),
    ]
    return "\n".join([*opening, *parts, "</svg>\n"])


def _spread(wanted: Sequence[float], top: float, bottom: float) -> list[float]:
    """Heights a line apart, as near as can be to `wanted`, which is sorted."""
    # Take the spacing out, and what is left is to pool neighbours that are out of order.
    pools: list[list[float]] = []
    for place, height in enumerate(wanted):
        pool = [height - place * LINE_HEIGHT]
        while pools and sum(pools[-1]) / len(pools[-1]) > sum(pool) / len(pool):
            pool += pools.pop()
        pools.append(pool)
    lowest = bottom - (len(wanted) - 1) * LINE_HEIGHT
    starts = [min(max(sum(pool) / len(pool), top), lowest) for pool in pools for _ in pool]
    return [start + place * LINE_HEIGHT for place, start in enumerate(starts)]


def _find_room(
    dot: Point, width: float, frame: _Box, taken: Sequence[_Box], leaders: Sequence[_Box]
) -> _Box:
    """The nearest free place for a label, with a clear line to its point if that can be had."""
    x, y = dot
    others = [box for box in taken if box.nearest(x, y) != dot]
    free: list[tuple[float, _Box]] = []
    for distance in count(8, 8):
        if free and min(free)[0] <= distance:
            break
        for turn in (0, 12, 18, 6, 21, 3, 15, 9, 23, 1, 13, 11, 22, 2, 14, 10, 20, 4, 16, 8):
            across, down = math.cos(turn * math.tau / 24), math.sin(turn * math.tau / 24)
            left = x + distance * across - width * (1 - _sign(across)) / 2
            top = y + distance * down - LINE_HEIGHT * (1 - down) / 2
            box = _Box(left, top, left + width, top + LINE_HEIGHT)
            if left < frame.left + 2 or top < frame.top - 8 or box.bottom > frame.bottom - 2:
                continue
            # The picture can grow to the right, so the search always ends.
            if not any(map(box.overlaps, taken)):
                trail = _trail(dot, box)
                crossings = sum(any(map(other.overlaps, trail)) for other in others)
                crossings += any(map(box.overlaps, leaders))
                cost = distance + 60 * crossings + 30 * (box.right > frame.right)
                free.append((cost + len(free) / 1000, box))
    return min(free)[1]


def _trail(dot: Point, box: _Box) -> list[_Box]:
    """Specks along the line from a point to its label."""
    (x, y), (end_x, end_y) = dot, box.nearest(*dot)
    steps = math.ceil(math.dist(dot, (end_x, end_y)) / 6)
    along = (
        (x + (end_x - x) * step / steps, y + (end_y - y) * step / steps) for step in range(1, steps)
    )
    return [_Box(*speck, *speck) for speck in along]


def _sign(value: float) -> float:
    return math.copysign(1, value) if round(value, 6) else 0


def _is_finite(point: Point) -> bool:
    return all(map(math.isfinite, point))


def _width(text: str, size: float = FONT_SIZE) -> float:
    """Estimate a text's width on the wide side, since the font is the reader's."""

    def ems(character: str) -> float:
        if character in "mwMW@%" or unicodedata.east_asian_width(character) in "WFA":
            return 1.0
        if character in " .,:;'|!()-fijlrt":
            return 0.38
        return 0.78 if character.isupper() else 0.62

    return size * sum(map(ems, text)) + 4


def _widest(texts: Iterable[str]) -> float:
    return max(map(_width, texts), default=0)


def _escape(text: str) -> str:
    return escape(legal(text))


def _text(text: str, x: float, y: float, attributes: str) -> str:
    """Draw text with its middle at `y`. Not every editor of SVG knows `dominant-baseline`."""
    return f'<text x="{x:.1f}" y="{y + FONT_SIZE / 3:.1f}" {attributes}>{_escape(text)}</text>'


def _path(points: Iterable[Point], colour: str, attributes: str = "") -> str:
    corners = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return f'<polyline points="{corners}" fill="none" stroke="{colour}" {attributes}/>'


def _dot(point: Point, radius: float, colour: str) -> str:
    return f'<circle cx="{point[0]:.1f}" cy="{point[1]:.1f}" r="{radius}" fill="{colour}"/>'
