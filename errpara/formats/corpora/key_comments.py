"""Takes the comments out of JSON for its parser, and puts them back beside the same keys."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator

_STRING, _COMMENT = r'"(?:[^"\\\n]|\\.)*+"?', r"//[^\r\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
_ADDITION = re.compile(rf"({_STRING})|{_COMMENT}|,(?=(?>\s|{_COMMENT})*+[]}}])")
_TOKEN = re.compile(rf"(?P<comment>{_COMMENT})|(?P<key>{_STRING})\s*:|{_STRING}|(?P<end>[][{{}}])")


def plain_json(text: str) -> str:
    """Blank out comments and trailing commas, so that a fault keeps its line and column."""
    return _ADDITION.sub(lambda found: found[1] or re.sub(r"\S", " ", found[0]), text)


def with_comments(written: str, original: str) -> str:
    """Put each comment above the key that it stood above, or after the one that it followed."""
    lines = {place: line for place, line, _ in _places(written)}
    above, after = defaultdict[int, list[str]](list), defaultdict[int, str](str)
    waiting, last = list[str](), (-1, 0)  # the last place's line, as it was and as it is
    for place, line, comment in _places(original):
        if comment and line == last[0] and "\n" not in comment:
            after[last[1]] += f" {comment}"
        elif comment:
            waiting.append(comment)
        elif place in lines:
            above[lines[place]] += waiting
            waiting, last = [], (line, lines[place])
    kept = []
    for number, text in enumerate(written.split("\n")):
        indent = text.removesuffix(text.lstrip())
        kept += [*(indent + each for each in above[number]), text + after[number]]
    return "\n".join(kept + waiting)


def _places(text: str) -> Iterator[tuple[Hashable, int, str]]:
    """Each key, bracket and comment, with its path, its line and any comment's text."""
    path, seen, line, done = [""], Counter[Hashable](), 0, 0
    for token in _TOKEN.finditer(text):
        line, done = line + text.count("\n", done, token.start()), token.start()
        if token["key"]:
            path[-1] = json.loads(token["key"])
        elif token["end"]:
            path = [*path, ""] if token[0] in "[{" else path[:-1]
        if token.lastgroup:
            seen[place := (*path, token.lastgroup)] += 1
            yield (place, seen[place]), line, token["comment"] or ""
