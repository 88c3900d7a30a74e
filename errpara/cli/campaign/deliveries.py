"""What `campaign deliver` writes, and where. Every file is checked before any is written."""

from collections.abc import Iterable, Iterator
from io import BytesIO
from pathlib import Path, PurePath

from errpara.campaigns.models import Campaign
from errpara.cli.own_files import claim
from errpara.core.languages import LANG, path_for
from errpara.corpus.catalogue_folders import is_zip, languages_in_path, locale_language, out_path
from errpara.corpus.filled_files import is_named_as_source
from errpara.corpus.models import Corpus, Sentence
from errpara.corpus.original_files import delivered_translations, open_kept_file, recall_of
from errpara.formats.corpora import FORMATS, KEYED, format_of
from errpara.formats.corpora.base import Document
from errpara.formats.corpora.revised_sources import check_nothing_lost
from errpara.formats.corpora.written_back import (
    check_catalogue_kept,
    check_document_kept,
    check_edits_kept,
    with_contents,
)
from errpara.formats.delivered_zips import check_replaceable
from errpara.formats.lines import split_lines
from errpara.formats.text import open_input
from errpara.studies.models import Variant
from errpara.studies.variants.delivered_files import FILE, LINES, TABLE, ZIP, deliver, shape_of
from errpara.studies.variants.delivered_languages import (
    NeedsSeveralFilesError,
    deliver_each,
    deliver_together,
    deliver_zip,
    in_shared_file,
    ready_languages,
)
from errpara.studies.variants.delivery import count_selections
from errpara.studies.variants.improved_source import deliver_source, known_texts
from evaluation.errors import UserError

# Contents by their path, or by None if they are printed, and what to tell the user.
Delivery = tuple[dict[Path | None, Iterable[bytes]], list[str]]


def translations_for(
    campaign: Campaign, out: Path | None, shape: str | None, *, is_alone: bool
) -> Delivery:
    """Make the files of every language that is ready or, if `is_alone`, of this one."""
    languages, left_out = ([campaign], []) if is_alone else ready_languages(campaign)
    if shape == ZIP or is_zip(str(out)):
        if LANG in str(out):
            raise UserError(f"One zip holds every language. Leave {LANG} out of --out.")
        if out:
            check_replaceable(out)
        file = deliver_zip(languages, shape or "")
        files, notices = {out: file.chunks}, file.notices
    elif out and LANG in str(out):
        shape = shape or _shape_for(out, campaign.corpus)
        paths = {_path_of(each, out): each for each in languages}
        for path, language in paths.items():
            _check(path, language, shape, is_strict=True)
        made, notices = deliver_each(languages, shape, outs=list(paths))
        files = {path: file.chunks for path, file in zip(paths, made, strict=True)}
    elif is_alone or not campaign.has_languages:
        shape = shape or _shape_for(out, campaign.corpus)
        if out:
            _check(out, campaign, shape, is_strict=campaign.has_languages)
        file = deliver(campaign, shape, out=out)
        files, notices = {out: file.chunks}, file.notices
    else:
        shape = shape or _shape_for(out, campaign.corpus)
        files, notices = _together(languages, out, shape)
    if out and not (shape == ZIP or is_zip(str(out))):
        _claim(files, campaign, shape_of(campaign, shape or "", may_see_file=True))
    return files, [*left_out, *notices, *map(_changes, languages)]


def source_for(campaign: Campaign, out: Path | None, shape: str | None) -> Delivery:
    corpus = campaign.main.corpus
    shape = shape or (ZIP if is_zip(str(out)) else _shape_for(out, corpus))
    file = deliver_source(campaign, shape)
    written = b"".join(file.chunks)
    if not out:
        return {None: [written]}, file.notices
    out = path_for(out, corpus.source_language)
    if out.suffix.lower() == ".pot":
        raise UserError(
            f"The improved source is a catalogue, not a template. Give --out {file.name}."
        )
    document = Document(file.name, BytesIO(written), source_language=corpus.source_language)
    file_format = format_of(file.name)
    if shape_of(campaign.main, shape, may_see_file=True) == FILE:
        with (kept := open_kept_file(corpus, campaign.main.target_language)).stream:
            document, file_format = with_contents(kept, written), corpus.file_format
    check_nothing_lost(out, document, file_format, known_texts(campaign))
    return {out: [written]}, file.notices


def _together(languages: list[Campaign], out: Path | None, shape: str) -> Delivery:
    try:
        file = deliver_together(languages, shape)
    except NeedsSeveralFilesError as error:
        name = out or Path(languages[0].corpus.file_options.get("name", "FILE"))
        name = name.with_suffix(".po") if name.suffix == ".pot" else name
        raise UserError(
            f"{error} Give --out '{name.parent / LANG / name.name}' for a file for each, or "
            f"--out all.zip, or --lang {languages[0].target_language}, or --shape table."
        ) from None
    if out and shape_of(languages[0], shape, may_see_file=True) == FILE:
        # People may also have worked in the column of a language that is left out.
        for language in languages[0].languages():
            corpus, recall = language.corpus, recall_of(language.corpus, is_delivery=True)
            with (kept := in_shared_file(language)).stream:
                check_edits_kept(out, kept, corpus.file_format, recall)
                check_catalogue_kept(out, kept, corpus.file_format, recall, _recorded(corpus))
    return {out: file.chunks}, file.notices


def _check(out: Path, language: Campaign, shape: str, *, is_strict: bool) -> None:
    corpus = language.corpus
    if _is_source(out, corpus):
        raise UserError(f"{out} would lose its source text. Give --out another file.")
    if is_strict and _is_reference(out, corpus):
        raise UserError(f"{out} holds the references, which would be lost. Give --out another.")
    if shape not in ("", FILE) or not corpus.file_parts.exists():
        return
    file_format, target = corpus.file_format, language.target_language
    with (kept := open_kept_file(corpus, target)).stream:
        if FORMATS[file_format].is_document:
            is_named_so = is_named_as_source(out, corpus, target)
            if is_named_so and out.is_file() and out.read_bytes() == b"".join(kept.blocks()):
                raise UserError(f"{out} would lose its source text. Give --out another file.")
            written = delivered_translations(corpus).values_list("text", flat=True)
            check_document_kept(out, kept, file_format, list(written))
        elif FORMATS[file_format].takes_notes:
            recall = recall_of(corpus, is_delivery=True)
            check_edits_kept(out, kept, file_format, recall)
            if is_strict:
                check_catalogue_kept(out, kept, file_format, recall, _recorded(corpus))


def _claim(files: dict[Path | None, Iterable[bytes]], campaign: Campaign, shape: str) -> None:
    """Refuse to write lines, or a table that is not the corpus's own, over a person's edits."""
    if shape == FILE and campaign.corpus.file_format != "text":
        return
    for path in filter(None, files):
        files[path] = [contents := b"".join(files[path])]
        made = Document(str(path), BytesIO(contents), source_language=campaign.source_language)
        made.target_language = campaign.target_language
        claim(path, made, "csv" if shape == TABLE else "text", _ever_made(campaign))


def _ever_made(campaign: Campaign) -> Iterator[str]:
    """Yield whatever an earlier delivery may have given for a sentence."""
    for language in campaign.languages():
        for row in language.entries.values_list("translation", "failure"):
            yield from row
        variants = Variant.objects.filter(entry__campaign=language)
        yield from variants.values_list("translation", flat=True)


def _recorded(corpus: Corpus) -> set[str]:
    """The translations, by people and by errpara, of the sentences that are gone."""
    gone = Sentence.all_releases.filter(corpus=corpus, is_gone=True)
    rows = gone.values_list("kept_translation", "delivered_translations__text")
    return {text for row in rows for text in row if text}


def _path_of(language: Campaign, pattern: Path) -> Path:
    """Spell the language as its catalogue's path did, as in pt_BR or sr@latin."""
    options = language.corpus.file_options
    before, mark, after = options.get("path_pattern", "").partition(LANG)
    own = options.get("path", "").removeprefix(before).removesuffix(after)
    if mark and locale_language(own) == language.target_language:
        return Path(str(pattern).replace(LANG, own))
    return out_path(pattern, language.target_language)


def _changes(language: Campaign) -> str:
    label = f"{language.target_language}: " * language.has_languages
    changed, total = count_selections(language).changed, language.current_entries().count()
    return f"{label}Translations changed: {changed:,} of {total:,}."


def _is_source(out: Path, corpus: Corpus) -> bool:
    """Whether `out` is the corpus's own file, which translations would destroy."""
    if corpus.file_format in KEYED and out.is_file():  # which may have changed since the import
        named = {language for language, _ in languages_in_path(str(out))}
        return named == {corpus.source_language}
    is_named_so = corpus.file_format == "text" and out.name == corpus.file_options.get("name")
    if not (is_named_so and out.is_file() and (first := corpus.sentences.first())):
        return False
    with open_input(out) as file:
        return file.decode().text.lstrip().startswith(first.text)


def _is_reference(out: Path, corpus: Corpus) -> bool:
    """Whether `out` is a text file with a reference for each sentence that has any."""
    if not (corpus.file_format == "text" and out.is_file() and corpus.count_referenced()):
        return False
    with open_input(out) as file:
        lines = set(split_lines(file))
    referenced = filter(None, (each.given_references for each in corpus.sentences.iterator()))
    return not any(map(lines.isdisjoint, referenced))


def _shape_for(out: Path | None, corpus: Corpus) -> str:
    """Choose the shape that the name of `out` asks for: blank, unless it names another format."""
    if (
        not out
        or out.suffix.lower() == PurePath(corpus.file_options.get("name", "")).suffix.lower()
    ):
        return ""
    wanted = format_of(out.name)
    if wanted == corpus.file_format and corpus.file_parts.exists():
        return ""
    if wanted not in ("text", "csv"):
        raise UserError(
            f"No {FORMATS[wanted].label} file of {corpus.main} is kept, so none can be written. "
            "Name a .csv file for a table, or a .txt file for lines."
        )
    return LINES if wanted == "text" else TABLE
