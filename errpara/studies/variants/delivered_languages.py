"""Delivers several languages: a file for each, one file with a column for each, or a zip."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path

from errpara.campaigns.models import Campaign
from errpara.corpus.original_files import open_kept_file
from errpara.corpus.places import Places
from errpara.formats.corpora import FORMATS
from errpara.formats.corpora.base import Document, Segment
from errpara.formats.corpora.written_back import (
    among_languages,
    with_contents,
    write_back,
)
from errpara.formats.delivered_zips import zipped
from errpara.studies.variants.delivered_files import (
    BYTES,
    FILE,
    LINES,
    TABLE,
    ZIP,
    DeliveredFile,
    Filled,
    as_table,
    deliver,
    delivered_sentences,
    fill_kept_file,
    notices_on,
    sentence_cells,
    shape_of,
    whole_file,
)
from errpara.studies.variants.delivery import check_deliverable, suggestion_notice
from evaluation.errors import UserError


class NeedsSeveralFilesError(UserError):
    """The languages do not fit in one file. Whoever catches this adds the remedy."""


def ready_languages(campaign: Campaign) -> tuple[list[Campaign], list[str]]:
    """Find the languages that can be delivered, and name the others in notices."""
    if not campaign.has_languages:
        return [campaign], []
    ready, notices = [], []
    for each in campaign.languages():
        if not each.has_translated():
            notices.append(f"{each.target_language} is left out, as it has translated nothing yet.")
        elif each.problem:
            notices.append(
                f"{each.target_language} is left out, as it has stopped. "
                "Ask for that language alone to get what it has."
            )
        else:
            ready.append(each)
    if not ready:
        check_deliverable(campaign.main)
        raise UserError(" ".join(notices))
    return ready, notices


def deliver_each(
    languages: Sequence[Campaign],
    shape: str = "",
    *,
    may_see_file: bool = True,
    outs: Sequence[Path] = (),
) -> tuple[list[DeliveredFile], list[str]]:
    """Make a file for each language, and gather their notices."""
    files = [
        deliver(each, shape, may_see_file=may_see_file, out=out)
        for each, out in zip_longest(languages, outs)
    ]
    return files, _gathered(dict(zip(languages, (each.notices for each in files), strict=True)))


def deliver_zip(
    languages: Sequence[Campaign], shape: str = "", *, may_see_file: bool = True
) -> DeliveredFile:
    """Make a zip in which each catalogue has the path that it came with."""
    files, notices = deliver_each(languages, shape, may_see_file=may_see_file)
    members = {
        language.target_language: (file.path or file.name, file.chunks)
        for language, file in zip(languages, files, strict=True)
    }
    name = f"{languages[0].main.name}.zip"
    return DeliveredFile(name, "application/zip", [zipped(members)], notices)


def deliver_together(
    languages: Sequence[Campaign], shape: str = "", *, may_see_file: bool = True
) -> DeliveredFile:
    """Make one file with a column for each language: the imported one, or a table."""
    shapes = {shape_of(each, shape, may_see_file=may_see_file) for each in languages}
    if shapes == {TABLE}:
        notices = _gathered({each: notices_on(each) for each in languages})
        return _table(languages)._replace(notices=notices)
    corpus = languages[0].corpus
    if LINES in shapes or not FORMATS[corpus.file_format or "text"].is_multilingual:
        label = FORMATS["text" if LINES in shapes else corpus.file_format or "text"].label
        raise NeedsSeveralFilesError(f"{label} holds one language.")
    if shapes != {FILE} or len(set(map(_kept_bytes, languages))) > 1:
        raise NeedsSeveralFilesError("The languages came in different versions of the file.")
    written, said = whole_file(languages[0]), {}
    for language in languages:
        filled = fill_kept_file(language)
        written = _with_column(written, language, filled)
        said[language] = notices_on(language) + suggestion_notice(len(filled.suggested))
        said[language] += filled.notices
    return DeliveredFile(corpus.file_options["name"], BYTES, [written], _gathered(said))


def deliver_download(
    campaign: Campaign, shape: str = "", *, is_alone: bool, may_see_file: bool
) -> DeliveredFile:
    """Make the one file that a download must be. Unless `is_alone`, it has every language."""
    languages, left_out = ([campaign], []) if is_alone else ready_languages(campaign)
    file = None
    if shape != ZIP:
        if is_alone or not campaign.has_languages:
            return deliver(campaign, shape, may_see_file=may_see_file)
        with suppress(NeedsSeveralFilesError):
            file = deliver_together(languages, shape, may_see_file=may_see_file)
    file = file or deliver_zip(languages, shape, may_see_file=may_see_file)
    return file._replace(notices=left_out + file.notices)


def in_shared_file(language: Campaign) -> Document:
    """Open the kept file, set to take this language's translations beside the others'."""
    document = open_kept_file(language.corpus, language.target_language)
    targets = [each.target_language for each in language.languages()]
    try:
        return among_languages(document, language.corpus.file_format, targets)
    except UserError as error:
        document.stream.close()
        raise NeedsSeveralFilesError(str(error)) from None


def _with_column(written: bytes, language: Campaign, filled: Filled) -> bytes:
    """Add what the language's own file was given. Beside a person's, only a change is noted."""
    corpus = language.corpus
    places = Places(list(corpus.sentences.defer("outputs", "known_errors")), corpus.file_format)

    def lookup(segment: Segment) -> str | None:
        if not (sentence := places.take(segment)):
            return None
        is_wanted = segment.kept is None or sentence.key in filled.suggested
        return filled.translations.get(sentence.key) if is_wanted else None

    with (kept := in_shared_file(language)).stream:
        return write_back(with_contents(kept, written), corpus.file_format, lookup)


def _kept_bytes(language: Campaign) -> bytes:
    return b"".join(language.corpus.file_parts.values_list("data", flat=True))


def _table(languages: Sequence[Campaign]) -> DeliveredFile:
    columns = [f"translation_{each.target_language}" for each in languages]
    blanks, rows = dict.fromkeys([*columns, "problem"], ""), dict[str, dict[str, str]]()
    for language, column in zip(languages, columns, strict=True):
        for sentence, translation, _, problem in delivered_sentences(language):
            row = rows.setdefault(sentence.key, sentence_cells(sentence) | blanks)
            row[column] = translation
            if problem:
                row["problem"] = f"{row['problem']} {language.target_language}: {problem}".strip()
    return as_table(languages[0].main.name, list(blanks), rows.values())


def _gathered(notices: Mapping[Campaign, Iterable[str]]) -> list[str]:
    """Give each notice once, after the languages that it is about."""
    about = defaultdict(list)
    for language, own in notices.items():
        for notice in own:
            about[notice].append(language.target_language)
    is_named = any(each.has_languages for each in notices)
    return [f"{', '.join(codes)}: " * is_named + notice for notice, codes in about.items()]
