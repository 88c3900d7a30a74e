"""The pieces of a text that must pass unchanged: placeholders, tags, addresses, code and terms."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

import regex

from evaluation.text.ranges import Range, cover, overlap
from evaluation.text.tokens import UNSPACED_SCRIPTS

_PIECES = r"""
    (?P<code> <(?P<element>code|kbd|samp|keep)(?:\s[^<>]{0,500})?>[^<>]{0,1000}</(?P=element)>
      | ``[^`]{1,500}`` | `[^`\s][^`]{0,500}(?<!\s)` (?!\w) )
  | (?P<tag> </?[A-Za-z][\w:.-]{0,50} (?:\s+[\w:@.-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s<>"']+)
        | \s+(?:disabled|download|hidden|checked|required|open) | \s+%\(\w+\)s)* \s*/?>
      | <[A-Za-z][\w:.-]{0,50} \s[^<>="']{1,200} =["'] [^<>]{1,1000}>
      | \[/?(?:[biu]|url|img|code|quote|color|size)(?:=[^\[\]]{1,300})?\]
      # The two ends of a link in Markdown.
      | \[(?=[^\[\]]{1,300}\]\([^\s()]{1,300}\)) | \]\([^\s()]{1,300}\)
      | </?\d{1,2}/?> | \{%[^{}]{1,300}%\} )
  | (?P<placeholder> \$?\{\{[^{}]{1,200}\}\}\}? | [$%\#]?\{[\w.\[\]$-]{0,60}(?:[!:,][^{}]{1,60})?\}
      | %\#@\w+@ | \$\([\w.]{1,60}\) | (?<!\w)@:[\w.]*\w
      | <%[=-]?[^<>]{1,200}%> | \[\[[\w.]{1,60}\]\]
      | \{\ \$?\w+\ \} | %% | %\w{3,60}% | \$\d\$[a-z@]
      # Not the sign in "50%ige" or "5 %off".
      | %(?:\([\w. -]{1,60}\)|\d+\$)[-+\#0]*\d*(?:\.\d+)?l{0,2}[A-Za-z@]
      | (?<!\d\s?) %[-+\#0]*\d*(?:\.\d+)?(?:l{1,2}|z)?[sdifuxXeEgGcrp@]
      | %[-+\#0]*\d*(?:\.\d+)?l{0,2}[A-Za-z@](?!\p{L}) | (?<!\w)%[1-9](?![\d,.]?\d) )
  | (?P<address> \b(?:(?:https?|ftp|file)://|www\.|mailto:) (?:(?![<>"'])[!-~])* [\w/=%}]
      | (?<![\w.+-]) [A-Za-z0-9][\w.+-]{0,63}@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+ )
  | (?P<code> &(?:[a-z]{2,8}|\#\d{1,7}); | \\[nt](?![a-z])
      | (?<![\w./\\-]) (?: --[a-z][a-z-]+[a-z](?=[\s=,.;:)'"]|$) | \$[A-Za-z_]\w+
        | (?<!\S):[a-z_]{2,}\b | __\w+__ | (?<!\S)-[A-Za-z](?=\ \ |,\ --)
        | [A-Za-z0-9][A-Za-z0-9_.-]{0,80} \.(?:txt|md|[ct]sv|json|xml|html?|css|js|py|pdf|docx?
            | xlsx?|pptx?|zip|png|jpe?g|gif|svg|mp[34]|exe|ini|toml|ya?ml|cfg) (?![\p{Latin}0-9(_])
        | [A-Za-z_][A-Za-z0-9_.]{0,80}\(\) | [A-Za-z][A-Za-z0-9.]{0,40}(?:_+[A-Za-z0-9]+)+\b
        | (?:~|\.\.?)?(?:/[A-Za-z0-9_.-]*[A-Za-z0-9]){2,}/? | [A-Z]:\\[\w\\.-]*\w ) )
  | (?P<divider> (?<=\S)\|(?=\S) )
"""
_SELECTOR = r"\s*=?\w+\s*\{"
_ICU_OPENING = rf"\{{\s*\w+\s*,\s*(?:plural|selectordinal|select)\s*,(?:\s*offset:\d+)?{_SELECTOR}"
_HAS_ICU = regex.compile(_ICU_OPENING)
_PLAIN = regex.compile(_PIECES, regex.VERBOSE)
# Only the frame of an ICU message is protected. Its branches are text.
_WITH_ICU = regex.compile(
    rf"(?P<divider>{_ICU_OPENING}|\}}{_SELECTOR}|\}}\s*\}})"
    rf" | (?P<placeholder>\#(?!\{{)) | {_PIECES}",
    regex.VERBOSE,
)
_MAY_HAVE_PIECES = regex.compile(r"[%{<@`&\\$_/|[]|--|-\w  |\(\)|:\w|www\.|\w\.[a-z]")
_KINDS = ("divider", "tag", "placeholder", "address", "code")
_TAG = regex.compile(r"<(/?)([\w:.-]+)[^>]*(?<!/)>")
# A program fills these in one after another, so their order is their meaning.
_POSITIONAL = regex.compile(r"%[-+#0]*\d*(?:\.\d+)?[lz]{0,2}[sdifuxXeEgGcr@]|\{(?:[!:].*)?\}")
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED_SCRIPTS}]]"


class Piece(NamedTuple):
    start: int
    end: int
    text: str
    kind: str  # one of _KINDS, or "term"


class Glossary:
    """Terms, each with its one translation. A term to keep is its own."""

    def __init__(self, terms: Mapping[str, str] | None = None) -> None:
        given = terms or {}
        # A term may open a sentence.
        opening = {_capital(term): _capital(new) for term, new in given.items() if term != new}
        self.terms = (
            opening | {_capital(t): _capital(t) for t in given if given[t] == t} | dict(given)
        )

    @classmethod
    def keeping(cls, terms: Iterable[str]) -> Self:
        return cls({term: term for term in terms})

    @property
    def signature(self) -> str:
        return hashlib.sha256(json.dumps(self.terms, sort_keys=True).encode()).hexdigest()[:16]

    @cached_property
    def _pattern(self) -> regex.Pattern[str]:
        """The pattern that finds terms as whole words, the longest first."""
        edge = rf"(?:(?<!{_LETTER})|(?!{_LETTER}))"
        terms = sorted(self.terms, key=len, reverse=True)
        return regex.compile(f"{edge}(?:{'|'.join(map(regex.escape, terms))}){edge}", regex.V1)

    def find(self, text: str) -> list[Piece]:
        found = self._pattern.finditer(text) if self.terms else ()
        return [Piece(*each.span(), each[0], "term") for each in found]


NO_GLOSSARY = Glossary()


def find_pieces(text: str, glossary: Glossary = NO_GLOSSARY) -> list[Piece]:
    """Find the protected pieces and terms of a text, in order. No two overlap."""
    pieces = _marked_up(text) if _MAY_HAVE_PIECES.search(text) else ()
    terms = [term for term in glossary.find(text) if not any(overlap(term, p) for p in pieces)]
    return sorted([*pieces, *terms])


def is_piece(text: str) -> bool:
    return [piece.text for piece in find_pieces(text)] == [text]


def has_free_words(text: str, span: Range, pieces: Iterable[Piece]) -> bool:
    fixed = {at for piece in pieces for at in range(piece.start, piece.end)}
    return any(text[at].isalnum() and at not in fixed for at in range(*span))


def fit_spans(text: str, spans: Iterable[Range], glossary: Glossary = NO_GLOSSARY) -> list[Range]:
    """Grow each span to hold any piece that it cuts. Drop those that are only pieces."""
    if not (pieces := find_pieces(text, glossary)):
        return list(spans)
    fitted: list[Range] = []
    for span in sorted(spans):
        whole = cover([span, *(piece for piece in pieces if overlap(piece, span))])
        if has_free_words(text, span, pieces):
            is_joined = fitted and overlap(fitted[-1], whole)
            fitted.append(cover([fitted.pop(), whole]) if is_joined else whole)
    return fitted


def broken_piece(source: str, other: str, glossary: Glossary = NO_GLOSSARY) -> str:
    """How a translation or paraphrase loses, alters, adds or repeats a piece, or "" if it does not.

    `glossary` is for a paraphrase, which must keep the terms as they are.
    """
    pieces = find_pieces(source, glossary)
    ours, theirs = _formal(pieces), _formal(find_pieces(other))
    for piece, count in _counted(piece for piece in pieces if piece not in ours).items():
        # A term may gain or lose its capital as it moves.
        is_alike = piece in other or piece in glossary.terms
        if not is_alike or other.casefold().count(piece.casefold()) < count:
            return f"loses or alters “{piece}”"
    had, has = _counted(ours), _counted(theirs)
    if lost := had - has:
        return f"loses or alters “{next(iter(lost))}”"
    # With none in the source, "%5" is more likely Turkish than a placeholder.
    if added := [each for each in has - had if had or not regex.fullmatch(r"%\w+", each)]:
        return f"adds “{added[0]}”"
    if ours and (_frame(ours) != _frame(theirs) or (_nests(ours) and not _nests(theirs))):
        return "has placeholders or tags in an order that breaks them"
    for sign in sorted(set("%{}<").intersection("".join(had))):
        if other.count(sign) != source.count(sign):
            return f"changes the number of “{sign}” signs"
    return _repeated_piece(source, other, glossary) if pieces else ""


def _repeated_piece(source: str, other: str, glossary: Glossary) -> str:
    """Say which piece is repeated, or "". Entities, escapes and bars vary, so do not count."""
    found = _counted(find_pieces(other, glossary))
    for piece in _counted(find_pieces(source, glossary)) + found:
        # Two that touch are read as one longer piece.
        is_doubled = 2 * piece in other and other.count(piece) > source.count(piece)
        is_extra = 0 < source.casefold().count(piece.casefold()) < found[piece]
        if (is_doubled or is_extra) and piece[0] not in "&\\|":
            return f"repeats “{piece}”"
    return ""


def _counted(pieces: Iterable[Piece]) -> Counter[str]:
    return Counter(piece.text for piece in pieces)


@lru_cache(maxsize=4096)
def _marked_up(text: str) -> tuple[Piece, ...]:
    pattern = _WITH_ICU if _HAS_ICU.search(text) else _PLAIN
    return tuple(
        Piece(*found.span(), found[0], next(kind for kind in _KINDS if found[kind]))
        for found in pattern.finditer(text)
    )


def _formal(pieces: Iterable[Piece]) -> list[Piece]:
    """The pieces that a program reads, of which one more is as bad as one fewer."""
    return [p for p in pieces if p.kind in ("tag", "placeholder", "divider") and p.text != "|"]


def is_ordered(piece: Piece) -> bool:
    """Whether a piece must keep its place among others of its sort."""
    is_logic = piece.kind == "divider" or piece.text.startswith("{%")
    return is_logic or bool(_POSITIONAL.fullmatch(piece.text))


def _frame(pieces: list[Piece]) -> list[str]:
    return [piece.text for piece in pieces if is_ordered(piece)]


def _nests(pieces: list[Piece]) -> bool:
    tags = [tag for piece in pieces if (tag := _TAG.fullmatch(piece.text))]
    paired, opened = {tag[2] for tag in tags if tag[1]}, list[str]()
    for closes, name in (tag.groups() for tag in tags if tag[2] in paired):
        if not closes:
            opened.append(name)
        elif not opened or opened.pop() != name:
            return False
    return True


def _capital(term: str) -> str:
    return term[:1].upper() + term[1:]
