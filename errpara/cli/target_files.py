"""The file that `improve` fills for each target language, and where it is written."""

from dataclasses import replace
from pathlib import Path

from errpara.cli import base
from errpara.cli.own_files import claim
from errpara.core.languages import LANG
from errpara.corpus.catalogue_folders import out_path
from errpara.corpus.sentence_checks import to_sentences
from errpara.formats.corpora import FORMATS, format_of
from errpara.formats.corpora.base import Document
from errpara.formats.corpora.recognition import recognise_format
from errpara.formats.corpora.stamps import Stamped, recall_nothing
from errpara.formats.corpora.written_back import (
    check_document_kept,
    check_edits_kept,
    in_own_column,
    onto,
    resumed,
    texts_wanted,
    with_contents,
)
from errpara.formats.text import InputFile
from errpara.functions.arguments import strings
from evaluation.errors import UserError


class TargetFiles:
    """Checks every file when it is made, so that a mistake is refused before any work."""

    def __init__(
        self, file: InputFile, source: str, languages: list[str], options: base.Options
    ) -> None:
        given = Document(
            file.name,
            file.stream,
            file.named_encoding,
            file.notes,
            source_language=source,
            target_language=languages[0],
            columns={"text": [options["text_column"]]} if options["text_column"] else {},
        )
        self.format: str = options["format"] or recognise_format(given)
        out, self.is_several = options["out"], len(languages) > 1
        self._is_by_language = self.is_several or LANG in str(out)
        self.is_shared = bool(out) and self.is_several and LANG not in str(out)
        self.shared = b""  # the one file of all languages, as far as it is written
        if self.is_shared and not FORMATS[self.format].is_multilingual:
            raise UserError(
                f"{FORMATS[self.format].label} holds one language. Put {LANG} in --out, as in "
                f"'{out.parent / LANG / out.name}', to get a file for each."
            )
        typed = options["target_lang"]
        self.outs = {each: out_path(out, each, typed) for each in languages if out}
        self._documents = {
            each: replace(given, target_language=each, suggested=[]) for each in languages
        }
        for language, path in self.outs.items():
            document = self._documents[language]
            _check_out(path, document, self.format)
            # Each of these acts only on the formats that it is for.
            document = onto(path, document, self.format, may_be_source=_is_same(path, document))
            if self._is_by_language:
                document = resumed(path, document, self.format)
            else:
                check_edits_kept(path, replace(document), self.format, recall_nothing)
            self._documents[language] = document

    def document(self, language: str) -> Document:
        document = self._documents[language]
        if self.shared:
            document = with_contents(document, self.shared)
        has_columns = FORMATS[self.format].is_multilingual if self.outs else self.format == "tmx"
        if self._is_by_language and has_columns:
            return in_own_column(document, self.format, self._documents)
        return document

    def texts(self, language: str) -> list[str]:
        """The file's texts. With --out, leave out those that a person has translated."""
        document = self.document(language)
        if self.outs:
            # Until the engine has run, any fuzzy translation may prove to be its own, or not.
            views = [replace(document), replace(document, recall=lambda *_: Stamped.INTACT)]
            texts = [text for view in views for text in texts_wanted(view, self.format)]
            return strings(dict.fromkeys(texts).keys(), "texts")
        segments = FORMATS[self.format].read(document).segments
        if self.format == "text":
            return strings((each.text for each in segments), "texts")
        return strings((each.text for each in to_sentences(segments, document)), "texts")

    def check_kept(self, document: Document, contents: bytes, translations: list[str]) -> None:
        """Refuse to lose a person's work where only the new `contents` can show it to be theirs."""
        out, kind = self.outs[document.target_language], FORMATS[self.format]
        made = replace(with_contents(document, contents), named_encoding="", notes=[])
        if kind.is_document:
            texts = [each.text for each in kind.read(made).segments]
            check_document_kept(out, document, self.format, texts)
        elif self.format == "text":
            claim(out, made, self.format, translations)
        elif kind.layout and not (self._is_by_language or _is_same(out, document)):
            check_edits_kept(out, replace(document), self.format, document.recall)  # an approval
            claim(out, made, self.format, translations)


def _is_same(out: Path, document: Document) -> bool:
    return out.exists() and Path(document.name).exists() and out.samefile(document.name)


def _check_out(out: Path, document: Document, file_format: str) -> None:
    if (file_format == "text" or FORMATS[file_format].is_document) and _is_same(out, document):
        raise UserError(f"{out} would lose its source text. Give --out another file.")
    is_own = out.suffix.lower() in (
        *FORMATS[file_format].extensions,
        f".{document.target_language}",
    )
    if not is_own and format_of(out.name) not in ("text", format_of(document.name)):
        raise UserError(
            f"The result is {FORMATS[file_format].label}, as {document.name} is. "
            "Give --out that extension."
        )
