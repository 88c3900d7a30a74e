"""Gives the ICU plurals of a translation the branches of its language, and takes them out again."""

from collections.abc import Callable

import regex

from errpara.formats.corpora.plurals import IN_ORDER, needed_forms
from errpara.formats.corpora.stamps import Recall, Stamped

COPIED_BRANCHES = "plurals with forms that are copies of 'other'"

_BODY = r"(?P<body>\{(?:'[{}]'|[^{}]|(?&body))*+\})"
_OPENING = (
    r"\{\s*(?P<name>[\w.-]+)\s*,\s*(?P<kind>plural|selectordinal)\s*,"
    r"(?:\s*offset:\s*(?P<offset>\d{1,9}))?"
)
_PLURAL = regex.compile(
    rf"(?P<opening>{_OPENING})(?:(?P<label>\s*(?:=[\d.]+|\w+)\s*)(?P<text>{_BODY}))++(?P<end>\s*\}})"
)

_Branches = list[tuple[str, str]]  # each one's selector with its spaces, and its text in braces


def with_branches(translation: str, language: str) -> str:
    """Add the categories that the language needs, as copies of `other`.

    An engine keeps the source's categories. Those that the language never chooses do no harm.
    """

    def complete(plural: regex.Match[str], branches: _Branches) -> _Branches:
        needed, is_one_shared = needed_forms(language, is_ordinal=plural["kind"] != "plural")
        texts = {label.strip(): text for label, text in branches}
        # Where `one` also serves 21, a text with no number in it is right only for 1.
        number = regex.compile(rf"#|\{{\s*{regex.escape(plural['name'])}\b")
        is_for_1 = number.search(texts["other"]) and not number.search(texts.get("one", "#"))
        if is_one_shared and is_for_1 and _exactly_one(plural) not in texts:
            branches = [(label.replace("one", _exactly_one(plural)), t) for label, t in branches]
            del texts["one"]
        at = [label.strip() for label, _ in branches].index("other")
        label, text = branches[at]
        copies = [(label.replace("other", each), text) for each in needed if each not in texts]
        return [*branches[:at], *copies, *branches[at:]]

    return _edited(translation, complete)


def without_copies(source: str, written: str) -> str:
    """Undo `with_branches`, so that a translation is known again. An edited branch stays."""
    given = {
        (plural["name"], plural["kind"], label.strip())
        for plural in _PLURAL.finditer(source, overlapped=True)
        for label in plural.captures("label")
    }

    def strip(plural: regex.Match[str], branches: _Branches) -> _Branches:
        texts, exact = {label.strip(): text for label, text in branches}, _exactly_one(plural)
        new = {each for each in texts if (plural["name"], plural["kind"], each) not in given}
        is_moved = exact in new and texts.get("one") == texts["other"]
        copies = {each for each in new & set(IN_ORDER[:-1]) if texts[each] == texts["other"]}
        return [
            (label.replace(exact, "one") if is_moved and label.strip() == exact else label, text)
            for label, text in branches
            if label.strip() not in copies and not (is_moved and label.strip() == "one")
        ]

    return _edited(written, strip)


def despite_copies(recall: Recall) -> Recall:
    """Make `recall` know a translation that was written with more branches than it was given."""

    def wider(source: str, written: str) -> Stamped:
        if (found := recall(source, written)) is Stamped.INTACT:
            return found
        return recall(source, without_copies(source, written))

    return wider


def _edited(message: str, edit: Callable[[regex.Match[str], _Branches], _Branches]) -> str:
    """Edit the branches of each plural that has `other`, the inner ones first."""

    def edited(plural: regex.Match[str]) -> str:
        labels, texts = plural.captures("label"), plural.captures("text")
        branches = [(label, _edited(text, edit)) for label, text in zip(labels, texts, strict=True)]
        if "other" in map(str.strip, labels):
            branches = edit(plural, branches)
        return plural["opening"] + "".join(map("".join, branches)) + plural["end"]

    return _PLURAL.sub(edited, message)


def _exactly_one(plural: regex.Match[str]) -> str:
    return f"={int(plural['offset'] or 0) + 1}"
