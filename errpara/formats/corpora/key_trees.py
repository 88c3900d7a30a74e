"""Keys and texts in JSON and YAML.

translate-toolkit's stores for these drop empty objects and plural forms, and quote YAML's numbers.
So the trees of the parsers that they wrap are edited instead.
"""

import io
import json
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from copy import deepcopy
from itertools import pairwise
from typing import Any, Self

from errpara.core.languages import matching_languages, named_language
from errpara.formats.corpora.base import Document
from errpara.formats.corpora.key_stores import Entry, Path, Store
from errpara.formats.corpora.plurals import categories
from errpara.formats.text import newline_of, with_line_feeds
from evaluation.errors import UserError

_FORM = re.compile(r"(|.*(?<!_ordinal)_)(zero|one|two|few|many|other)")
_CODE = re.compile(r"[a-z]{2,3}([_-][A-Za-z\d]{2,4}){0,2}")
_MESSAGE, _BESIDE_MESSAGE = {"message", "defaultMessage"}, {"description", "placeholders"}
# Ends a key that is repeated later, while the file is open. The last one counts.
_HIDDEN = "_errpara_repeated_"

_STRING, _COMMENT = r'"(?:[^"\\\n]|\\.)*+"?', r"//[^\r\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
_ADDITION = re.compile(rf"({_STRING})|{_COMMENT}|,(?=(?>\s|{_COMMENT})*+[]}}])")
_TOKEN = re.compile(rf"(?P<comment>{_COMMENT})|(?P<key>{_STRING})\s*:|{_STRING}|(?P<end>[][{{}}])")


class _Tree(Store):
    def _load(self, top: Any) -> None:
        if not isinstance(top, dict):
            raise UserError(f"{self.document.name} does not hold keys with their texts.")
        self._top = self._root = top
        self._marker = next((k for k in ("@@locale", "locale") if self._is_own(top.get(k))), "")
        self.language = top.get("@@locale") or top.get(self._marker, "")
        if len(top) == 1 and self._is_root(key := next(iter(top)), top[key]):
            top[key] = self._root = type(top)() if top[key] is None else top[key]
            self.language = key
        elif any(self._is_own(k) and isinstance(top[k], dict) for k in top) and all(
            _is_code(key) for key in top
        ):
            raise UserError(f"{self.document.name} holds several languages. Give each a file.")
        # As in a WebExtension, where each key has a message and what describes it.
        self._is_described = all(
            isinstance(each, dict) and each.keys() - _BESIDE_MESSAGE in ({k} for k in _MESSAGE)
            for each in self._root.values()
        )
        self._seen: set[int] = set()
        self._unplaced: dict[int, tuple[Any, dict[Any, list[Any]]]] = {}
        for count, (path, entry) in enumerate(self._walk(self._root, (), is_text=True)):
            self.document.check_cells(count)  # YAML's aliases can stand for any number
            self.entries[path] = entry

    def _is_own(self, label: Any) -> bool:
        """Whether this is the code of the source or the target language."""
        code = named_language(label) if isinstance(label, str) and _CODE.fullmatch(label) else ""
        wanted = filter(None, [self.document.source_language, self.document.target_language])
        return any(matching_languages(each, [code]) for each in wanted)

    def _is_root(self, key: Any, value: Any) -> bool:
        return isinstance(value, dict | None) and self._is_own(key)

    def _walk(self, node: Any, at: Path, *, is_text: bool) -> Iterator[tuple[Path, Entry]]:
        is_text = is_text and id(node) not in self._seen  # an alias follows what it names
        self._seen.add(id(node))
        forms = self._forms(node) if isinstance(node, dict) else {}
        for key, value in node.items() if isinstance(node, dict) else enumerate(node):
            path = (*at, key)
            is_wanted = is_text and self._holds_text(node, path)
            if isinstance(value, dict | list):
                yield from self._walk(value, path, is_text=is_wanted)
            elif isinstance(value, str):
                notes = [each for each in self._notes(node, key) if isinstance(each, str)]
                yield path, Entry(str(value), [(node, key)], notes, is_wanted, forms.get(key, ""))

    def _holds_text(self, node: Any, path: Path) -> bool:
        if _HIDDEN in str(key := path[-1]):
            return False
        if self._is_described and path[1:]:
            return key in _MESSAGE
        is_about = str(key).startswith("@@") or (str(key)[:1] == "@" and type(node[key]) is dict)
        is_id = key in ("id", "key") and any(isinstance(step, int) for step in path)
        return not (is_about or is_id or path in (("$schema",), (self._marker or None,)))

    def _notes(self, node: Any, key: Any) -> list[Any]:
        about = node if self._is_described else isinstance(node, dict) and node.get(f"@{key}")
        return [about.get("description"), about.get("context")] if isinstance(about, dict) else []

    def _forms(self, node: dict[Any, Any]) -> dict[Any, str]:
        """The keys that are forms of a plural, as i18next and Rails write them, with the category.

        A key such as `gender_other` is none, and nor are `step_one` to `step_two` in English.
        """
        groups: dict[str, dict[Any, str]] = {}
        for key, value in node.items():
            if isinstance(value, str) and (found := _FORM.fullmatch(str(key))):
                groups.setdefault(found[1], {})[key] = found[2]
        possible = {"zero", *categories(self.document.source_language)} if groups else set()
        plurals = (k for k in node if str(k).endswith("_plural") and k[:-7] in node)
        return dict.fromkeys(plurals if isinstance(self, Json) else (), "plural") | {
            key: category
            for stem, forms in groups.items()
            if f"{stem}other" in forms and set(forms.values()) <= possible
            if len(forms) > 1 or "count" in node[f"{stem}other"]
            if stem or len(forms) == len(node)
            for key, category in forms.items()
        }

    def name(self, path: Path) -> str:
        return super().name(path[:1] if self._is_described else path)

    def put(self, path: Path, text: str, model: Self, like: Path) -> None:
        node, theirs = self._root, model._root
        for depth, (key, their_key) in enumerate(zip(path, like, strict=True), start=1):
            if not isinstance(node, dict if isinstance(theirs, dict) else list):
                return  # something else has its place
            if isinstance(node, list) and len(node) < len(theirs):
                node.extend(deepcopy(each) for each in list(theirs)[len(node) :])
            theirs, is_last = theirs[their_key], depth == len(path)
            if (node[key] if isinstance(node, list) else node.get(key)) is None:
                is_whole = not isinstance(theirs, dict) or model._is_described
                new = text if is_last else deepcopy(theirs) if is_whole else type(theirs)()
                self._insert(node, key, new, before=their_key if key != their_key else None)
            if not is_last:
                node = node[key]
            elif isinstance(node[key], str):
                self._set(node, key, text)

    def _insert(self, node: Any, key: Any, value: Any, *, before: Any) -> None:
        node[key] = value
        if before is not None and before in node:
            self._unplaced.setdefault(id(node), (node, defaultdict(list)))[1][before].append(key)

    def _place_keys(self) -> None:
        """Move the new keys before those that they are made after, with one pass for a section."""
        while self._unplaced:
            node, new = self._unplaced.popitem()[1]
            moved = {key for keys in new.values() for key in keys}
            for key in [k for old in node if old not in moved for k in (*new[old], old)]:
                if type(node) is dict:
                    node[key] = node.pop(key)
                else:
                    node.move_to_end(key)

    def _set(self, node: Any, key: Any, text: str) -> None:
        node[key] = text

    def drop(self, path: Path) -> None:
        self._place_keys()
        for node, key in self.entries[path].nodes if path in self.entries else ():
            del node[key]

    def append(self, key: str, text: str) -> None:
        while key in self._root:
            key += "_"
        self._root[key] = {"message": text} if self._is_described else text

    def retarget(self, language: str) -> None:
        if self._root is not self._top:
            self._insert(self._top, language, self._top.pop(self.language), before=None)
        elif marker := self._marker or ("@@locale" * ("@@locale" in self._top)):
            self._top[marker] = language.replace("-", "_") if marker == "@@locale" else language


def _is_code(key: Any) -> bool:
    return isinstance(key, str) and bool(_CODE.fullmatch(key) and named_language(key))


class Json(_Tree):
    """Flat or nested JSON, with the conventions of i18next, WebExtensions and ARB."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._commented = document.decode().text
        self._text = _plain_json(self._commented)
        try:
            self._load(json.loads(self._text, object_pairs_hook=self._object))
        except (json.JSONDecodeError, RecursionError) as error:
            raise UserError(f"{document.name} is not JSON ({error}). Mend it.") from None

    def _object(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        last = dict(pairs)
        return {
            key if last[key] is value or last[key] == value else f"{key}{_HIDDEN}{at}": value
            for at, (key, value) in enumerate(pairs)
        }

    def __bytes__(self) -> bytes:
        self._place_keys()
        text, core = self._text, self._text.strip()
        indent = re.match(r"\{\s*[\r\n]([ \t]*)", core)
        is_tight = bool(self.entries) and not indent and '": ' not in core
        written = json.dumps(
            self._top,
            ensure_ascii=text.isascii() and bool(re.search(r"\\u(?!00[0-7])", text)),
            indent=indent[1] if indent else None if self.entries else 2,
            separators=(",", ":") if is_tight else None,
        )
        written = _unhidden(written)
        if text != self._commented:
            written = _with_comments(written, with_line_feeds(self._commented))
        before, _, after = self._commented.partition(self._commented.strip())
        return self.document.encode(before + written.replace("\n", newline_of(text)) + after)


def _unhidden(written: str) -> str:
    return re.sub(rf"{_HIDDEN}\d+", "", written)


class Yaml(_Tree):
    """Plain YAML, or that of Rails, whose only key at the top is the language."""

    def __init__(self, document: Document) -> None:
        from ruamel.yaml import YAML, YAMLError  # slow to import, and seldom needed
        from ruamel.yaml.comments import CommentedMap
        from ruamel.yaml.constructor import DuplicateKeyError

        super().__init__(document)
        self._newline = newline_of(text := document.decode().text)
        text = with_line_feeds(text)
        # The parser would lose what stands before the mark that starts a document.
        head = re.match(r"(?:[ \t]*(?:[#%].*)?\n)*---[ \t]*\n", text)
        self._head, self._yaml = head[0] if head else "", YAML()
        self._text = text.removeprefix(self._head)
        self._lines = self._text.split("\n")
        self._yaml.preserve_quotes, self._yaml.width = True, 1 << 30
        self._anchored: dict[int, list[tuple[Any, Any]]] = {}
        try:
            try:
                top = self._yaml.load(self._text)
            except DuplicateKeyError:
                (again := YAML()).preserve_quotes = True
                top = again.load(_with_repeats_hidden(self._text))
            self._load(top or CommentedMap())
        except (YAMLError, RecursionError, ValueError) as error:
            mark, cause = getattr(error, "problem_mark", None), getattr(error, "problem", error)
            where = f", line {mark.line + 1 + self._head.count(chr(10))}," if mark else ""
            raise UserError(
                f"{document.name}{where} cannot be read as YAML ({str(cause)[:120]}). Mend it."
            ) from None

    def _is_root(self, key: Any, value: Any) -> bool:
        is_common = _is_code(key) and len(re.split("[_-]", key)[0]) == 2
        return isinstance(value, dict | None) and (is_common or self._is_own(key))

    def _holds_text(self, node: Any, path: Path) -> bool:
        """Ruby's symbols and booleans are no text, and nor is what a merge or an alias brings."""
        value = node[key := path[-1]]
        if getattr(node, "merge", None) and key not in dict(node.non_merged_items()):
            return False
        if isinstance(value, str) and getattr(value, "anchor", None) and value.anchor.value:  # type: ignore[attr-defined]
            (places := self._anchored.setdefault(id(value), [])).append((node, key))
            if places[1:]:
                return False
        is_code = type(value) is str and re.fullmatch(r":[\w.]+|yes|no|on|off", value)
        return not is_code and path != ("date", "order") and super()._holds_text(node, path)

    def _notes(self, node: Any, key: Any) -> list[Any]:
        notes = super()._notes(node, key)
        if not (place := (node.lc.data or {}).get(key)):
            return notes
        line = place[0]
        while line and (above := self._lines[line - 1].strip()).startswith("#"):
            notes, line = [above.lstrip("# "), *notes], line - 1
        after = node.ca.items.get(key, [None] * 3)[2 if isinstance(node, dict) else 0]
        return [*notes, after.value.partition("\n")[0].lstrip("# ")] if after else notes

    def _insert(self, node: Any, key: Any, value: Any, *, before: Any) -> None:
        key = _quoted(key) if type(key) is str and node is self._top is not self._root else key
        super()._insert(node, key, value, before=before)

    def _set(self, node: Any, key: Any, text: str) -> None:
        old = node[key]
        is_plain = type(old) is str or type(old).__name__ == "PlainScalarString"
        new = _quoted(text) if is_plain or not text.replace("\n", "").isprintable() else text
        if places := self._anchored.pop(id(old), []):
            style: Any = type(old if type(new) is str else new)
            new = style(text, anchor=old.anchor.value)
        elif type(new) is str:
            new = type(old)(text)
        for parent, step in places or [(node, key)]:
            parent[step] = new

    def append(self, key: str, text: str) -> None:
        super().append(key, _quoted(text))

    def __bytes__(self) -> bytes:
        self._place_keys()
        nested = re.search(r"(?m)^[^\s#].*:.*\n(?:\s*#.*\n|\s*\n)*( +)[^\s#-]", self._text)
        listed = re.search(r"(?m)^( *)[^\s#-].*:[^\S\n]*\n\1( *)- ", self._text)
        offset = len(listed[2]) if listed else 0
        self._yaml.indent(len(nested[1]) if nested else 2, sequence=offset + 2, offset=offset)
        self._yaml.dump(self._top, written := io.StringIO())
        text = self._head + _unhidden(written.getvalue())
        return self.document.encode(text.replace("\n", self._newline))


def _with_repeats_hidden(text: str) -> str:
    """Rename each key that comes again in its section. The parser would drop the last one."""
    from ruamel.yaml import YAML, MappingNode, SequenceNode

    waiting, seen, ends = [YAML().compose(text)], set[int](), set[int]()
    while waiting:
        if id(node := waiting.pop()) in seen:
            continue
        seen.add(id(node))
        if isinstance(node, SequenceNode):
            waiting += node.value
        elif isinstance(node, MappingNode):
            waiting += [value for _, value in node.value]
            keys = [key for key, _ in node.value if key.tag.endswith(":str")]
            last = {key.value: key for key in keys}
            ends |= {k.end_mark.index - bool(k.style) for k in keys if last[k.value] is not k}
    cuts = pairwise([0, *sorted(ends), len(text)])
    return "".join(f"{_HIDDEN}{start}" * bool(start) + text[start:end] for start, end in cuts)


def _quoted(text: str) -> str:
    """Quote a text unless it is one without. To Ruby and PyYAML, No is false and :a a symbol."""
    from ruamel.yaml.scalarstring import DoubleQuotedScalarString

    is_plain = text[:1].isalpha() and text.isprintable()
    is_word = text.lower() in ("y", "n", "yes", "no", "on", "off", "true", "false", "null")
    return text if is_plain and not is_word else DoubleQuotedScalarString(text)


def _plain_json(text: str) -> str:
    """Blank out comments and trailing commas, so that a fault keeps its line and column."""
    return _ADDITION.sub(lambda found: found[1] or re.sub(r"\S", " ", found[0]), text)


def _with_comments(written: str, original: str) -> str:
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
