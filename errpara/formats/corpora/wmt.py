"""What WMT's two formats share: a source and other versions of each document, joined by id."""

from collections.abc import Iterable
from typing import NamedTuple

from errpara.formats.corpora.base import Contents, Document, Segment
from evaluation.errors import UserError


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
