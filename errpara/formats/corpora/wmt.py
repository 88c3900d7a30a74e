"""NIST's and WMT's test sets: a source and other versions of each document, joined by id."""

import html
import re
from collections.abc import Iterable
from typing import NamedTuple

from errpara.core.languages import named_language
from errpara.formats.corpora.base import Contents, Document, Segment
from errpara.formats.corpora.markup import name_of, parse_xml
from evaluation.errors import UserError

_ROLES = {"srcset": "src", "refset": "ref", "tstset": "hyp"}
_TAG = re.compile(r"<(/?(?:srcset|refset|tstset|doc|seg))(\s[^<>]*)?>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\b(\w+)\s*=\s*("[^"]*"|'[^']*'|[^\s/]+)""")
# Not all of HTML's, which would make a sign of "&copy=1" in an address.
_ESCAPE = re.compile(r"&(amp|lt|gt|quot|apos|#\d{1,7}|#x[\da-fA-F]{1,6});")


class Version(NamedTuple):
    """One document as one author has it."""

    document: str
    role: str  # src, ref or hyp
    author: str
    language: str
    segments: list[tuple[str, str]]  # id and text


def join_versions(versions: list[Version], document: Document) -> Contents:
    sources = [each for each in versions if each.role == "src"]
    if not sources and not document.is_companion:  # a reference file, for the other direction
        sources = [
            each._replace(role="src") for each in versions if each.author == versions[0].author
        ]
        versions = []
    if not document.is_companion:
        sources = _in_language(sources, document.pick_source([each.language for each in sources]))
    targets = [each for each in versions if each.role != "src"]
    language = document.pick_target([each.language for each in targets])
    targets = _in_language(targets, language)
    translators, systems = (_authors(targets, role) for role in ("ref", "hyp"))
    if len(systems) > 1:
        document.notes.append(
            f"{document.name} has {len(systems)} systems. All can be compared, and the first, "
            f"{systems[0]}, is the one to improve."
        )

    places = {author: place for place, author in enumerate(translators)}
    segments: dict[str, Segment] = {}
    seen = set()
    for version in sources + targets:
        for number, text in version.segments:
            key = f"{version.document}:{number}" if version.document else number
            if (key, version.role, version.author) in seen:
                raise UserError(f"{document.name} has segment {key} twice. Give each its own id.")
            seen.add((key, version.role, version.author))
            if key not in segments:
                document.check_cells(len(segments) * len(translators))
                blanks = [""] * len(translators)
                segments[key] = Segment(f"segment {key}", "", key, version.document, blanks)
            if version.role == "src":
                segments[key].text = text
            elif version.role == "ref":
                segments[key].references[places[version.author]] = text
            else:
                segments[key].outputs[version.author or "system"] = text
                if version.author == systems[0]:
                    segments[key].translation = text
    return Contents(list(segments.values()), language)


def _in_language(versions: Iterable[Version], language: str) -> list[Version]:
    return [each for each in versions if each.language in (language, "")]


def _authors(versions: Iterable[Version], role: str) -> list[str]:
    return list(dict.fromkeys(each.author for each in versions if each.role == role))


def read_sgml(document: Document) -> Contents:
    """Read a test set of up to 2020. Its text has bare & and <, so no parser takes it."""
    text = document.decode().text
    versions: list[Version] = []
    role, outer, sets = "src", {}, 0
    tags = _TAG.finditer(text)
    for tag in tags:
        name, attributes = tag[1].lower(), _attributes(tag[2] or "")
        if name in _ROLES:
            role, outer, sets = _ROLES[name], attributes, sets + 1
        elif name == "doc" or (name == "seg" and not versions):
            language = named_language(outer.get("srclang" if role == "src" else "trglang", ""))
            author = outer.get("refid") or (outer | attributes).get("sysid", "")
            # Files joined with `cat` all call their reference "ref".
            author += f" (set {sets})" if role == "ref" else ""
            versions.append(Version(attributes.get("docid", ""), role, author, language, []))
        if name == "seg":
            end = tag if tag[0].endswith("/>") else next(tags, None)
            if end is None or (end is not tag and end[1].lower() != "/seg"):
                line = text.count("\n", 0, tag.start()) + 1
                raise UserError(f"{document.name}, line {line}, has no </seg>. Close the segment.")
            segments = versions[-1].segments
            number = attributes.get("id", str(len(segments) + 1))
            segments.append((number, _unescape(text[tag.end() : end.start()])))
    return join_versions(versions, document)


def _attributes(text: str) -> dict[str, str]:
    return {name.lower(): _unescape(value.strip("\"'")) for name, value in _ATTRIBUTE.findall(text)}


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda match: html.unescape(match[0]), text)


def read_xml(document: Document) -> Contents:
    """Read a test set of 2021 or later."""
    versions = [
        Version(
            document=doc.get("id", ""),
            role=name_of(part),
            author=part.get("translator") or part.get("system", ""),
            language=named_language(part.get("lang") or part.get("language", "")),
            segments=[
                (seg.get("id", str(number)), "".join(seg.itertext()))
                for number, seg in enumerate(part.iter("{*}seg"), start=1)
            ],
        )
        for doc in parse_xml(document, "dataset").iter("{*}doc")
        for part in doc
        if name_of(part) in ("src", "ref", "hyp")
    ]
    return join_versions(versions, document)
