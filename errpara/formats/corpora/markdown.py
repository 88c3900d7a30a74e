"""Markdown. The words of paragraphs, headings and cells are replaced where they stand."""

import io
import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterator
from functools import cache
from html import escape
from itertools import accumulate, pairwise
from pathlib import PurePath
from typing import Any
from urllib.parse import unquote

from errpara.formats.corpora.base import Contents, Document, Fill, Segment
from errpara.formats.text import with_line_feeds
from evaluation.text.protected import find_pieces
from evaluation.text.ranges import Range

# What site generators read, and the parser would take for a paragraph.
_TOML_FRONT_MATTER = re.compile(r"\A\+\+\+\s.*?[\r\n]\+\+\+", re.DOTALL)
_OPENS_CODE = r"\{(?:%-?|\{[<%]) *"
_CODE = re.compile(
    rf"^[ \t]*{_OPENS_CODE}(highlight|code-?block)\b(?s:(?!{_OPENS_CODE}\1).)*?"
    rf"{_OPENS_CODE}(?:end|/)\1.*"
    r"|^import +(?:(?:\w+|\* as \w+|(?:\w+, *)?\{[^{}]*+\}) +from +)?['\"]\S+['\"];?",
    re.MULTILINE,
)
_CELLS = ("th", "td")
_TAB = re.compile(r'(?m)^([ \t]*)===[+!]? (?=")')  # of MkDocs, laid out as an admonition is
_DIRECTIVE = re.compile(r":::.*|-+8<-+.*|\{(?::[^{}]*|%[^{}]*|\{[<%][^{}]*\})\}|\[+_?TOC_?\]+")
_BREAK_OR_ID = re.compile(r"(?:\\|  |\{ ?#[^{}#]+\})$")
_SHORT_LINK = re.compile(r"`[^`]*`|(?<![\]\\])\[([^\[\]]+)\](?:\[\]|(?![(\[]))")
_LINK_TO_PART = re.compile(r"""(?:\]\(|\]:|href=)[ <"']*(?:\./)?([\w.-]*)#([^\s()<>"']+)""")
_GIVEN_ID = re.compile(r"""(?:\{:? ?#|\b(?:id|name)=["'])([^\s{}"']+)""")
_NOT_IN_SLUG = re.compile(r"\]\([^()]*\)|\]\[[^\[\]]*\]|<[^<>]*>|&\w+;|[\W_]")


def read(document: Document) -> Contents:
    tokens, _ = _parse(document.decode().text)
    html = (each.content for each in tokens if each.type == "html_block")
    document.note("blocks of HTML, whose words stay as they are", sum(map(_has_words, html)))
    return Contents([segment for segment, *_ in _texts(document)])


def write(document: Document, fill: Fill) -> bytes:
    """Put each translation on one line, in place of its text. A text that has none stays.

    A heading's automatic anchor changes with its words, so one that is linked to gets the old one.
    """
    text, written, done = document.decode().text, [], 0
    linked, seen = _linked_parts(text, PurePath(document.name).name), Counter[str]()
    for segment, place, tag in _texts(document):
        anchors = []
        if re.fullmatch(r"h\d", tag):  # a repeated heading's anchor is numbered
            slug = _slug(segment.text)
            anchors = linked.pop(f"{slug}{seen[slug] or ''}", [])
            seen[slug] += 1
        if (new := (fill(segment) or "").strip()) and new != segment.text:
            new = re.sub(r"(?<= )(?=#+$)", r"\\", " ".join(new.splitlines()))
            if not _is_paragraph(new) and _is_paragraph(segment.text):
                new = re.sub(r"(?=[!-/:-@[-`{-~])", r"\\", new, count=1)
            new = new.replace("|", r"\|") if tag in _CELLS else new
            written += [text[done : place.start], *anchors, new]
            done = place.end
    return document.encode("".join(written) + text[done:])


write_source = write


def _linked_parts(text: str, name: str) -> dict[str, list[str]]:
    """The automatic anchors that a page's links to itself need, as HTML, by their `_slug`."""
    parts = {unquote(part) for page, part in _LINK_TO_PART.findall(text) if page in ("", name)}
    anchors: dict[str, list[str]] = {}
    for part in sorted(parts.difference(_GIVEN_ID.findall(text))):
        anchors.setdefault(_slug(part), []).append(f'<a id="{escape(part)}"></a>')
    return anchors


def _slug(text: str) -> str:
    """The bare letters and digits, on which the anchors of all site generators agree."""
    return _NOT_IN_SLUG.sub("", unicodedata.normalize("NFKD", text).casefold())


def _texts(document: Document) -> Iterator[tuple[Segment, Range, str]]:
    """Each text, with its place in the file and its block's tag."""
    tokens, labels = _parse(source := document.decode().text)
    lines = list(io.StringIO(source, newline=""))
    starts, done = [0, *accumulate(map(len, lines))], 0
    for opening, token in pairwise(tokens):
        if token.type != "inline" or not token.map:
            continue
        if opening.type == "admonition_title_open" and '"' not in lines[token.map[0]]:
            continue  # its title is the name of its kind
        for run in _runs(token):
            (first, head), (last, tail) = run[0], run[-1]
            if opening.tag in _CELLS:
                start = source.index(tail := tail.replace("|", r"\|"), max(done, starts[first]))
            else:
                start = starts[first] + lines[first].rindex(head)
            done = len(tail) + (start if first == last else starts[last] + lines[last].rindex(tail))
            if _has_words(text := _with_labels(" ".join(words for _, words in run), labels)):
                yield Segment(f"line {first + 1}", text), Range(start, done), opening.tag


def _runs(token: Any) -> list[list[tuple[int, str]]]:
    """The numbered lines of a block, in runs that only soft wrapping divides."""
    runs: list[list[tuple[int, str]]] = [[]]
    for number, line in enumerate(token.content.split("\n"), start=token.map[0]):
        words = (bare := _BREAK_OR_ID.sub("", line)).strip()
        if is_text := words and not _DIRECTIVE.fullmatch(words):
            runs[-1].append((number, words))
        if bare != line or not is_text:
            runs.append([])
    return [run for run in runs if run]


def _with_labels(text: str, labels: Container[str]) -> str:
    """Write `[guide]` as `[guide][guide]`, which still finds its address once translated."""

    def in_full(link: re.Match[str]) -> str:
        is_defined = link[1] and " ".join(link[1].split()).upper() in labels
        return f"[{link[1]}][{link[1]}]" if is_defined else link[0]

    return _SHORT_LINK.sub(in_full, text)


def _has_words(text: str) -> bool:
    edges = [0, *(at for piece in find_pieces(text) for at in piece[:2]), len(text)]
    return any(c.isalpha() for a, b in zip(edges[::2], edges[1::2], strict=True) for c in text[a:b])


def _is_paragraph(text: str) -> bool:
    """Whether a line is plain text, both after another line and alone."""
    tokens, _ = _parse(f"a\n{text}\n\n{text}")
    return [each.tag for each in tokens] == ["p", "", "p"] * 2


def _parse(text: str) -> tuple[list[Any], Container[str]]:
    """The blocks of a text, and the labels that its links may use."""
    found: dict[str, Any] = {}
    text = _TAB.sub(r"\1!!! tab ", with_line_feeds(text))
    for fixed in (_TOML_FRONT_MATTER, _CODE):
        text = fixed.sub(lambda each: re.sub(".", " ", each[0]), text)
    return _parser().parse(text, found), found.get("references", {})


@cache
def _parser() -> Any:
    from markdown_it import MarkdownIt  # slow to import, and seldom needed
    from mdit_py_plugins import admon, deflist, gfm

    parser = MarkdownIt().use(gfm.gfm_plugin, front_matter=True, dollarmath=True)
    parser.use(admon.admon_plugin).use(deflist.deflist_plugin)
    return parser.disable(["inline", "footnote_tail"])
