"""Finds what a program reads in a text: placeholders, tags, addresses and code.

Each repeat in a pattern is bounded, or stops where the same pattern could begin again. So the
time grows in step with the text.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import regex

_KEY = r"[^\s{},]++"
_SELECTOR = rf"\s*+{_KEY}\s*+\{{"
_ICU_OPENING = (
    rf"\{{\s*+{_KEY}\s*,\s*(?:plural|selectordinal|select)\s*,(?:\s*offset:\s*\d+)?{_SELECTOR}"
)
_QUOTED = r"""(?:"[^"]{0,5000}+"|'[^']{0,5000}+')"""
_ROLE = r"(?<![A-Za-z0-9:]) (?::[a-z][\w+-]{0,30}){1,3}:"

# Wholes, whatever is inside them.
_BLOCKS = r"""
    (?P<tag> <!--(?:(?!<!--).)*?--> | <(?P<raw>(?i:style|script))\b(?:(?!<(?P=raw)).)*?</(?P=raw)>
      | (?P<raw>`{3,6}+) [^`\n]*+ \n .*? (?P=raw)
      | (?<=\A|\n\r?\n|:\r?\n) (?P<raw>~{3,4}+) [^~\n]*+ \n .*? (?P=raw) )
  | (?P<code> <(?P<raw>code|kbd|samp|keep|noparse)[\s>] (?:(?!<(?P=raw)).)*? </(?P=raw)>
      | \[(?P<raw>code|img)[\s=\]] (?:(?!\[(?P=raw)).)*? \[/(?P=raw)\] )
  | (?P<placeholder> <xliff:g[\s>] (?:(?!<xliff:g).)*? </xliff:g> )
"""
# Two tags that are known only by each other, around words.
_PAIRS = rf"""
    # Markdown's links, images and emphasis.
    (?P<open>!?\[) (?P<words>(?:[^\[\]]|\[[^\[\]]{{0,300}}+\]){{0,1000}}+)
    (?P<close> \]\( (?: <[^<>]{{0,2000}}+> | inflect:\ true
        | (?:[^\s()\[]|\[[^\s()]{{0,99}}?\]|\([^\s()]*+\))*+ )
      (?:\s+(?:{_QUOTED}|\([^()]*+\)))? \) )
  | (?<![A-Za-z0-9_\]]) (?P<open>!?\[) (?=[^\[\]\p{{L}}]*+\p{{L}}) (?P<words>[^\[\]]++)
    (?P<close> \]\[ (?![\^/]) [^\[\]=]++ \] (?!\() )
  | (?: (?<![\p{{Latin}}\d*~]) (?P<open>\*\*\*?+|~~)
      | (?<![\p{{Latin}}\d*_]) (?P<open>\*|__?+(?!\w{{1,80}}__)) )
    (?![\s*_~,./)]) (?P<words> (?> `[^`]{{1,99}}+` | \*\*[^*\s][^*]{{0,99}}+\*\*
        | (?! \n\r?\n | (?<![\p{{Latin}}\d*_])(?P=open)[^\s*_] ) . ){{1,1000}}? )
    (?<![\s\\]) (?P<close>(?P=open)) (?![*_~]) (?:(?<=\*\*|~~)|(?![\p{{Latin}}\d]))
    # Sphinx's roles and reST's links, where they have words to show.
  | (?P<open>{_ROLE}`|(?<![\w`])`) (?P<words>[^`<>]{{0,300}}[^`<>\s])
    (?P<close>\s<[^`<>]++>`(?:__?|(?<=:`[^`]+`)))
  | (?P<open>:(?:guilabel|menuselection|dfn|emphasis|strong):`) (?P<words>[^`]++) (?P<close>`)
"""
_TAGS = rf"""
    </?[A-Za-z][\w:.-]{{0,50}}+ (?:=(?:{_QUOTED}|[^\s<>"']++))?
      (?: \s++[\w:@.-]++\s*+=\s*+(?:{_QUOTED}|[^\s<>"']++) | (?<=["'])(?:\s++[a-z-]++(?!\s*=))++
        | \s++(?:disabled|download|hidden|checked|required|open|controls) | \s++%\(\w+\)s )*+ \s*/?>
  | <[A-Za-z][\w:.-]{{0,50}}+ \s[^<>="']{{1,200}}+ =["'] [^<>]{{1,1000}}+>
  | </?\d{{1,2}}/?> | <\#[0-9A-Fa-f]{{3,8}}> | <(?:!DOCTYPE|\?[a-z=])[^<>]*+>
  | \{{%[^{{}}]+%\}} | \{{\{{[<%][^{{}}]++\}}\}} | \{{/\w+\}} | \{{[a-z]+=[^\s{{}}]++\}}
  # Of subtitles.
  | <(?:v|lang)(?:\.[\w.-]++)?\ [^<>]++> | <[\d:]{{4,9}}\.\d{{3}}> | \{{\\[^{{}}]++\}}
  # BBCode, shortcodes and footnotes.
  | \[/?(?i:[biu*]|br|hr|url|img|code|quote|color|size|gallery)(?:=[^\[\]]*+)?\] | \[/[\w-]++\]
  | \[[A-Za-z][\w-]*+ (?: (?:\s[\w-]++)?= | (?:\s[\w-]++)++=(?=") )
    (?:"[^"]{{0,999}}+"|[^\[\]]){{0,999}}+ \]
  | \[[a-z][\w-]*+\ ?/\] | \[\^[^\s\[\]]++\]
"""
_CODE = rf"``[^`]{{1,500}}+`` | (?:{_ROLE})? `[^`\s][^`]{{0,500}}+(?<!\s)`_{{0,2}} (?![A-Za-z0-9])"
_OTHERS = r"""
    (?P<code> \[[^\[\]]++\]\[\] | (?<![^\n])\[[^\[\]]++\]:(?=\ +(?:<|\S*[/\#]))
      | \+\+\w++(?:\+[\w-]++)*+\+\+ | (?<![\w:]):[a-z][a-z\d_+-]{1,60}+:(?!\w)
      | (?<![\w$])\$(?=[^$]{0,200}?[=\\^])[A-Za-z\\(][^$\n]{0,200}+(?<!\s)\$(?!\w)
      | \b(?:(?:Ctrl|CTRL|Cmd|Alt|ALT|Shift|SHIFT|Meta)\+){1,4}+[A-Za-z0-9]++
      | (?<![\w*])\*\.[A-Za-z0-9]++(?![\w*])
      | \[[\#*\d][\w-]*+\]_ | (?<!\S)\|[\w-]++\|_{0,2}+(?![\w|]) )
  | (?P<bare> \[[A-Za-z][A-Za-z0-9-]*+\] )
  | (?P<placeholder> \$?\{\{[^{}]{1,200}\}\}\}? | [$%\#]?\{[\w.\[\]$-]{0,60}(?:[!:,][^{}]{1,60})?\}
      | %(?:\d+\$)?\#@\w++@ | \$\([\w.]{1,60}\) | (?<!\w)@(?:\.[a-z]+)?:[\w.]*\w
      | \$t\((?:[^()]|\([^()]*+\))++\) | \$[A-Za-z_][\w@]*+\$(?![A-Za-z])
      | <%[=-]?[^<>]{1,200}%> | \[\[[\w.]{1,60}\]\]
      | \{\ ?(?:[$-]?\w[\w.-]*+(?:\([^(){}]*+\)|,\ ?(?:number|date|time)[^{}]*+)?|"[^"]?")\ ?\}
      | \{'[^'{}]{1,9}'\} | %\d+\$[tT][A-Za-z] | %(?:\d+\$)?,\d*(?:\.\d+)?[df]\b | %[_^][A-Za-z]\b
      | %% | %\w{3,60}% | \$\d\$[a-z@] | %L(?:n|\d\d?) | \[[A-Za-z0-9-]++_[\w-]++\]
      # Not the sign in "50%ige" or "5 %off".
      | %(?:\([\w. -]{1,60}\)|\d+\$)[-+\#0]*+\d*(?:\.\d+)?l{0,2}[A-Za-z@]
      | (?<!\d\s?) %[-+\#0]*+\d*(?:\.\d+)?(?:l{1,2}|z)?[sdifuxXeEgGcrp@]
      | %[-+\#0]*+\d*(?:\.\d+)?l{0,2}[A-Za-z@](?!\p{L}) | (?<!(?<!%)\w)%[1-9](?![\d,.]?\d) )
  | (?P<address> <(?:https?://|mailto:)[^\s<>]++>
      | \b(?:(?:https?|ftp|file|res)://|www\.|mailto:) (?:(?![<>"'`]|\[/)[!-~])* [\w/=%}]
      | (?<![\w.+-]) [A-Za-z0-9][\w.+-]{0,63}@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+ )
  | (?P<code> &(?:[a-z]{2,8}|\#\d{1,7}|\#x[0-9A-Fa-f]{1,6}); | && | \\[nt](?![a-z]) | \\[*_\[\]`]
      | (?<![\w./\\-]) (?: --[a-z][a-z-]+[a-z](?=[\s=,.;:)'"]|$) | \$[A-Za-z_]\w+
        | (?<!\S):[a-z_]{2,}\b | __\w+__ | (?<!\S)-[A-Za-z](?=\ \ |,\ --)
        | [A-Za-z0-9][A-Za-z0-9_.-]{0,80} \.(?:txt|md|[ct]sv|json|xml|html?|css|js|py|pdf|docx?
            | xlsx?|pptx?|zip|png|jpe?g|gif|svg|webp|ico|mp[34]|exe|ini|toml|ya?ml|cfg)
          (?![\p{Latin}0-9(_])
        | [A-Za-z_][A-Za-z0-9_.]{0,80}\(\) | [A-Za-z][A-Za-z0-9.]{0,40}(?:_++[A-Za-z0-9]++)+\b
        | (?:~|\.\.?)?(?:/[A-Za-z0-9_.-]*[A-Za-z0-9]){2,}/?(?:[?\#][\w=&%\#-]++)?
        | [A-Z]:\\(?:[\w.-]++(?:\ [A-Z(][\w()]*+){0,3}\\++)*[\w\\.-]*\w ) )
  | (?P<divider> (?<=\S)\|(?=\S) )
"""
_PLAIN = f"{_BLOCKS}|{_PAIRS}|(?P<code>{_CODE})|(?P<tag>{_TAGS})|{_OTHERS}"
_HAS_ICU = regex.compile(_ICU_OPENING)
# Only the frame of an ICU message is protected. Its branches are text.
_WITH_ICU = (
    rf"(?P<divider>{_ICU_OPENING}|\}}{_SELECTOR}|\}}\s*\}})"
    rf" | (?P<placeholder>\#(?!\{{)) | {_PLAIN}"
)
_LIMIT = r"\s*+-?[\d.∞]++[\#<≤]"
_HAS_CHOICE = regex.compile(rf"\{{\s*+\d++\s*+,\s*+choice\s*+,{_LIMIT}")  # Java's own plural
_WITH_CHOICE = rf"(?P<divider>{_HAS_CHOICE.pattern}|\|{_LIMIT}|\}}) | {_PLAIN}"
# What is code only as a whole text: a pattern for dates, a path, a colour or a locale.
_VALUE = regex.compile(
    r"""(?=.*?(?:MMM|yy|YY|EEE|LLL|ddd|[hH][:.]mm|mm:ss|M[/.-][dD]|[dD][/.-]M))
        (?: (?:[DM]o|([yYMLdDEcHhkmsSaAzZwQ])\1*+)(?!\p{Latin})
          | '[^']*+' | \[[^][]*+\] | [\P{L}年月日] )++
      | \.{0,2}/[a-z][!-~]++ | [a-z][\w.-]*+(?:/[\w.-]++)++(?<=\w\.[a-z][a-z\d]{1,4})
      | \#[\dA-Fa-f]{3,8} | [a-z]{2}[_-][A-Z]{2} | (?:sans-serif|monospace)[a-z-]*+""",
    regex.VERBOSE,
)
_MAY_HAVE_PIECES = regex.compile(r"[%{<@`&\\$_/|[*~+]|--|-\w  |\(\)|:\w|www\.|\w\.[a-z]")
_KINDS = ("divider", "tag", "placeholder", "address", "code", "bare")
_ELEMENT = regex.compile(r"[<[](/?)([\w:-][\w:.-]*+).*(?<!/)[>\]]", regex.DOTALL)
_NOT_TO_TRANSLATE = regex.compile(r"""(?i)\stranslate\s*=\s*["']?no\b|[\s"'=]notranslate[\s"'>]""")


class Piece(NamedTuple):
    start: int
    end: int
    text: str
    kind: str  # divider, tag, placeholder, address, code or term
    closes: bool = False  # it is the second tag of a pair


def find_syntax(text: str) -> list[Piece]:
    """Find the pieces that a program reads, in order. No two overlap."""
    if len(text) < 200 and _VALUE.fullmatch(text):
        return [Piece(0, len(text), text, "code")]
    if not _MAY_HAVE_PIECES.search(text):
        return []
    pattern = _WITH_CHOICE if _HAS_CHOICE.search(text) else _PLAIN
    found = list(_scan(_compiled(_WITH_ICU if _HAS_ICU.search(text) else pattern), text, 0))
    # "[note]" is a tag if "[/note]" closes it. "[laughs]" is prose.
    closed = {each.text[2:-1] for each in found if each.closes}
    pieces = [
        each._replace(kind="tag") if each.kind == "bare" else each
        for each in found
        if each.kind != "bare" or each.text[1:-1] in closed
    ]
    return _with_kept_elements(text, pieces) if _NOT_TO_TRANSLATE.search(text) else pieces


def covered(pieces: Iterable[Piece]) -> set[int]:
    """The offsets of all their characters."""
    return {at for piece in pieces for at in range(piece.start, piece.end)}


def element_of(piece: Piece) -> str:
    """The name in a tag that opens or closes an element, or ""."""
    return found[2] if piece.kind == "tag" and (found := _ELEMENT.fullmatch(piece.text)) else ""


@cache
def _compiled(pattern: str) -> regex.Pattern[str]:
    """Compile one of the large patterns when it is first needed. Each takes 20 ms."""
    return regex.compile(pattern, regex.VERBOSE | regex.DOTALL)


def _scan(pattern: regex.Pattern[str], text: str, offset: int) -> Iterator[Piece]:
    for found in pattern.finditer(text):
        start, end = offset + found.start(), offset + found.end()
        if opening := found["open"]:
            yield Piece(start, start + len(opening), opening, "tag")
            yield from _scan(pattern, found["words"], start + len(opening))
            yield Piece(end - len(found["close"]), end, found["close"], "tag", closes=True)
        else:
            kind = next(kind for kind in _KINDS if found[kind])
            yield Piece(start, end, found[0], kind, found[0].startswith(("</", "[/", "{/")))


def _with_kept_elements(text: str, pieces: list[Piece]) -> list[Piece]:
    """Make one piece of each element that is marked as not to be translated."""
    kept, opened = list[Piece](), defaultdict[str, list[Piece]](list)
    for piece in pieces:
        kept.append(piece)
        if (name := element_of(piece)) and not piece.closes:
            opened[name].append(piece)
        elif opened[name] and _NOT_TO_TRANSLATE.search((first := opened[name].pop()).text):
            while kept and kept[-1].start >= first.start:
                kept.pop()
            if kept and kept[-1].end > first.start:  # it began inside another such element
                first = kept.pop()
            kept.append(Piece(first.start, piece.end, text[first.start : piece.end], "code"))
    return kept
