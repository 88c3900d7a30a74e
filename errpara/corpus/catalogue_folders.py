"""A template with a catalogue for each language: which file is which, and where a new one goes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple
from zipfile import ZipFile

import langcodes

from errpara.core.languages import matching_languages, named_language
from errpara.core.languages import path_for as spelled_path
from errpara.corpus.reader import Upload
from errpara.formats.corpora import FORMATS, format_of
from errpara.formats.corpora.base import Document
from errpara.formats.text import InputFile, check_size, open_input
from evaluation.errors import UserError

LANG = "{lang}"
MAX_CATALOGUES = 1000
_CODE = r"[a-zA-Z]{2,3}(?:[_-](?:[a-zA-Z]{4}|[a-zA-Z]{2}|\d{3})){0,2}(?:@[a-z]+)?"
_ENDS_IN_CODE = re.compile(rf"(?:^|(?<=[._-]))(?=({_CODE})$)")
_ANDROID_FOLDER = f"values-{LANG}"
_FOLDERS = {"android": _ANDROID_FOLDER, "strings": f"{LANG}.lproj", "json": LANG, "yaml": LANG}


class InFolder(Upload):
    """A file that was found in a folder, so that its path says something of it."""

    __slots__ = ()


class Catalogue(NamedTuple):
    document: Document
    language: str  # blank for a template
    path: str  # within its folder
    pattern: str  # the path with LANG in place of the language, if that is in it

    @property
    def domain(self) -> str:
        """What its name has besides a language: app, for app.pot, app.de.po and de/app.po."""
        return PurePosixPath(self.pattern or self.path).stem.replace(LANG, "").strip("._-")


def is_catalogue(name: str) -> bool:
    """Whether this is a PO or XLIFF file, and not a hidden one such as macOS puts in a zip."""
    is_hidden = any(part.startswith(".") and part != ".." for part in _parts(name))
    return bool(FORMATS[format_of(name)].blank) and not is_hidden


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def folder_uploads(folder: Path) -> list[Upload]:
    """The catalogues and templates below a folder, each named by its path within it."""
    sizes = {
        name: path.stat().st_size
        for path in sorted(folder.rglob("*"))
        if is_catalogue(name := path.relative_to(folder).as_posix()) and path.is_file()
    }
    _check_contents(sizes, str(folder))
    uploads: list[Upload] = []
    for name in sizes:
        with open_input(folder / name) as file:
            uploads.append(InFolder(name, BytesIO(b"".join(file.blocks()))))
    return uploads


def unzipped(uploads: Sequence[Upload]) -> Iterator[Upload]:
    """The uploads, with each zip's catalogues and templates in its place."""
    for upload in uploads:
        if not is_zip(upload.name):
            yield upload
            continue
        try:
            archive = ZipFile(InputFile(*upload).stream)
            members = [each for each in archive.infolist() if is_catalogue(each.filename)]
            _check_contents({each: each.file_size for each in members}, upload.name)
            for member in members:
                with archive.open(member) as stream:
                    yield Upload(member.filename, BytesIO(stream.read(member.file_size)))
        except UserError:
            raise
        except Exception:  # each method of compression has errors of its own
            raise UserError(
                f"{upload.name} is damaged, has a password or is no zip. Pack it again."
            ) from None


def _check_contents(sizes: Mapping[Any, int], name: str) -> None:
    if not sizes:
        raise UserError(f"{name} holds no PO or XLIFF file. Give a file of another format itself.")
    if len(sizes) > MAX_CATALOGUES:
        raise UserError(f"{name} holds over {MAX_CATALOGUES:,} catalogues. Give one domain's.")
    check_size(sum(sizes.values()), name=f"What {name} holds")


def identify(document: Document, file_format: str) -> list[Catalogue]:
    """Tell a file's language by its header, or else by its path. XLIFF may have several."""
    survey = FORMATS[file_format].survey
    assert survey
    stated, is_translated = survey(document)
    parts, source = _parts(document.name), document.source_language
    places = list(languages_in_path(document.name))
    if not is_translated:  # so its header may be that of the template from which it was copied
        stated = [each for each in stated if each != source]
        if document.name.lower().endswith(".pot"):
            stated, places = [], []
    if len(stated) == 1 and places:
        header = stated[0]
        if not (agreeing := [each for each in places if _agree(header, each[0])]):
            raise UserError(
                f"{document.name} is in {header} by its header, but in {places[0][0]} by its path. "
                "Correct the header, or move the file."
            )
        places = agreeing
        if not header.startswith(f"{places[0][0]}-"):
            stated = []
    language, pattern = places[0] if places and not stated[1:] else ("", "")
    if is_translated and not (stated or language):
        raise UserError(
            f"{document.name} has translations, but neither its header nor its path says in which "
            f"language. Name it after that, as in de{PurePosixPath(parts[-1]).suffix}."
        )
    # A path that leads out of the folder is kept only from its language on.
    is_inside = not (".." in parts or re.match(r"/|\w:", parts[0]))
    marked = (n for n, part in enumerate(_parts(pattern)) if LANG in part)
    start = 0 if is_inside else next(marked, len(parts) - 1)
    path, pattern = "/".join(parts[start:]), "/".join(_parts(pattern)[start:])
    return [Catalogue(document, each, path, pattern) for each in stated or [language]]


def _agree(header: str, path: str) -> bool:
    return path.startswith(f"{header}-") or bool(matching_languages(header, [path]))


def languages_in_path(name: str) -> Iterator[tuple[str, str]]:
    """Each language that a file's folder or name may give, with the path's pattern."""
    parts = _parts(name)
    stem, suffix = PurePosixPath(parts[-1]).stem, PurePosixPath(parts[-1]).suffix
    folder = len(parts) - 2 - (parts[-2:-1] == ["LC_MESSAGES"])
    if folder >= 0 and (language := locale_language(parts[folder].removesuffix(".lproj"))):
        marked = LANG + ".lproj" * parts[folder].endswith(".lproj")
        yield language, "/".join([*parts[:folder], marked, *parts[folder + 1 :]])
    android = re.fullmatch(r"values-(?:b\+)?(.+)", parts[folder] * (folder >= 0))
    if android and (language := locale_language(re.sub(r"-r|\+", "-", android[1]))):
        yield language, "/".join([*parts[:folder], _ANDROID_FOLDER, parts[-1]])
    for found in _ENDS_IN_CODE.finditer(stem):
        if language := locale_language(found[1]):
            yield language, "/".join([*parts[:-1], stem[: found.start()] + LANG + suffix])


def locale_language(locale: str) -> str:
    """The code of a locale such as pt_BR or sr@latin. Blank for a word such as app or src."""
    from translate.lang.data import languages  # slow to import, and seldom needed

    first = re.split("[_@-]", locale)[0].lower()
    if not re.fullmatch(_CODE, locale) or (len(first) > 2 and first not in languages):
        return ""
    tag = locale.replace("@latin", "-Latn").replace("@valencia", "-valencia").partition("@")[0]
    return named_language(tag) if langcodes.tag_is_valid(tag) else ""


def usual_pattern(path: str) -> str:
    """Where catalogues would go beside a file whose path has no language."""
    file = PurePosixPath(path)
    name = f"{LANG}.po" if file.suffix.lower() == ".pot" else f"{file.stem}.{LANG}{file.suffix}"
    return str(file.with_name(name))


def path_for(pattern: str, language: str) -> str:
    """The path of a new catalogue. gettext looks for pt_BR, where other tools write pt-BR."""
    is_gettext = format_of(pattern) == "po"
    return pattern.replace(LANG, language.replace("-", "_") if is_gettext else language)


def out_path(pattern: Path, language: str, typed: str = "") -> Path:
    """Put a language in a path as its platform spells it: values-pt-rBR, or app_pt_BR.arb."""
    if _ANDROID_FOLDER in str(pattern):
        qualifier = re.sub(r"^(\w+)-([A-Z]{2})$", r"\1-r\2", language)
        if qualifier == language and "-" in language:
            qualifier = "b+" + language.replace("-", "+")
        pattern = Path(str(pattern).replace(_ANDROID_FOLDER, f"values-{qualifier}"))
    if format_of(pattern.name) in ("properties", "arb", "qt") or "_locales" in pattern.parts:
        typed = language.replace("-", "_")
    return spelled_path(pattern, language, typed)


def key_file_path(name: str, file_format: str, source: str, language: str) -> Path:
    """Where a program looks for a language's file of keys, given the name of the source's."""
    file = PurePosixPath(name)
    named = (
        pattern
        for code, pattern in languages_in_path(name)
        if file_format == "qt" or matching_languages(source, [code])
    )
    usual = f"{file.stem}{'.' if file_format == 'resx' else '_'}{LANG}{file.suffix}"
    if folder := "_locales/" * (name == "messages.json") + _FOLDERS.get(file_format, ""):
        usual = f"{folder}/{name}"
    return out_path(Path(next(named, usual)), language)


def _parts(name: str) -> list[str]:
    return list(PurePosixPath(name.replace("\\", "/")).parts) or [""]
