from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from errpara.cli import base
from errpara.cli.session import terminal_session
from errpara.corpus.sentence_checks import to_sentences
from errpara.engines.faults import is_sound
from errpara.formats.corpora import FORMATS, format_of, recognise_format
from errpara.formats.corpora.base import Document, Segment
from errpara.formats.corpora.spacing import one_line
from errpara.formats.corpora.stamps import Recall, Stamped, recall_nothing
from errpara.formats.corpora.written_back import check_edits_kept, texts_wanted, write_back
from errpara.formats.lines import read_parallel
from errpara.formats.rewrites import read_memory
from errpara.formats.row_export import json_line
from errpara.formats.text import InputFile
from errpara.functions.results import Improved
from errpara.functions.rewrites import improve
from errpara.functions.spans import SHARE
from errpara.improving.choice import reproduces
from errpara.improving.lessons import Example
from evaluation.errors import UserError


class Command(base.Command):
    help = "Translate a file, rewriting where that helps. Print JSON lines, or write the file back."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", help="text, or any format of `corpus import`")
        parser.add_argument(
            "--out", type=Path, metavar="FILE", help="write the same file, translated"
        )
        parser.add_argument(
            "--format", choices=FORMATS, type=str.lower, help="default: by extension"
        )
        parser.add_argument("--text-column", metavar="C", help="of a table: a heading or a number")
        base.add_glossary(parser)
        base.add_translator(parser)
        parser.add_argument(
            "--rewriter",
            default="",
            metavar="MODEL",
            help="proposes rewrites of the spans: openai:MODEL, hf:NAME_OR_FOLDER or pivot:L",
        )
        parser.add_argument(
            "--share",
            type=float,
            default=SHARE,
            help="of the words, that the rewriter is asked about",
        )
        base.add_judge(parser)
        parser.add_argument(
            "--memory",
            action="append",
            default=[],
            metavar="FILE",
            help="JSON lines with a text and a person's rewrite of it; may be repeated",
        )
        parser.add_argument("--examples", metavar="FILE", help="other sentences to learn from")
        parser.add_argument(
            "--reference",
            action="extend",
            nargs="+",
            default=[],
            metavar="FILE",
            help="translations of the examples, line by line; may be repeated",
        )
        base.add_encoding(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        paths = [options["file"], options["examples"], *options["memory"], *options["reference"]]
        if paths.count("-") > 1:
            raise UserError("Standard input can be read only once. Give '-' for one file alone.")
        with base.open_file(options["file"], options["encoding"]) as file:
            file_format, document, texts = self._read(file, options)
            memory = [p for path in options["memory"] for p in self._read_pairs(path, options)]
            choices = self._improve(texts, memory, options)
            if options["out"]:
                self._write(document, file_format, choices, dict(memory), options["out"])
            else:
                changed = sum(bool(each.changes) for each in choices)
                self.say(f"Lines changed: {changed:,} of {len(texts):,}.")
                self.emit(json_line(each.as_dict()) for each in choices)

    def _read(self, file: InputFile, options: base.Options) -> tuple[str, Document, list[str]]:
        """Read the file's texts. With --out, leave out those that a person has translated."""
        source, target = base.language_pair(options)
        columns = {"text": [options["text_column"]]} if options["text_column"] else {}
        document = Document(
            file.name,
            file.stream,
            file.named_encoding,
            file.notes,
            source_language=source,
            target_language=target,
            columns=columns,
        )
        file_format = options["format"] or recognise_format(document)
        if out := options["out"]:
            _check_out(out, document, file_format)
            check_edits_kept(out, replace(document), file_format, recall_nothing)
            # Until the engine has run, any fuzzy translation may prove to be its own, or not.
            views = [replace(document), replace(document, recall=lambda *_: Stamped.INTACT)]
            texts = [text for view in views for text in texts_wanted(view, file_format)]
            return file_format, document, list(dict.fromkeys(texts))
        segments = FORMATS[file_format].read(document).segments
        if file_format == "text":
            return file_format, document, [each.text for each in segments]
        return file_format, document, [each.text for each in to_sentences(segments, document)]

    def _write(
        self,
        document: Document,
        file_format: str,
        choices: list[Improved],
        memory: dict[str, str],
        out: Path,
    ) -> None:
        document.recall = _recall(choices)
        wanted = set(texts_wanted(document, file_format))
        choices = [each for each in choices if each.text in wanted]
        sound = {each.text: each for each in choices if not each.error}
        kept, written = set(), set()

        def lookup(segment: Segment) -> str | None:
            """Return the translation to write, or None to keep what is there.

            A sound machine translation gives way only to a rewrite's, from the same engine.
            errpara's own may be of an earlier rewrite. It also gives way to a person's.
            """
            text, held = one_line(segment.text), one_line(segment.translation)
            if segment.kept is not None or not (choice := sound.get(text)):
                return None
            is_own = segment.is_stamped and text in memory
            may_yield = is_own or reproduces(choice.original_translation, held)
            if is_sound(text, held) and not (choice.changes and may_yield):
                kept.add(text)
                return None
            written.add(text)
            return choice.translation

        self.write_bytes(out, [write_back(document, file_format, lookup)])
        for each in choices:
            if each.error:
                self.say(f"Left untranslated ({each.error}): {each.text[:100]}")
        written -= {one_line(segment.text) for segment in document.suggested}
        if document.suggested:
            self.say(f"Translations that fit only as notes: {len(document.suggested):,}.")
        if kept:
            self.say(
                "Machine translations that stay, as this engine did not make them or no rewrite "
                f"changed them: {len(kept):,}."
            )
        if not choices:
            self.say("Every text has a person’s translation, which stays. Empty it to redo it.")
        changed = sum(bool(sound[text].changes) for text in written)
        self.say(f"Lines changed: {changed:,} of {len(choices):,}.")
        self.say(f"Wrote {out}. Texts translated: {len(written):,} of {len(choices):,}.")

    def _improve(
        self, texts: list[str], memory: list[tuple[str, str]], options: base.Options
    ) -> list[Improved]:
        source, target = base.language_pair(options)
        with terminal_session(self.say) as session:
            return improve(
                texts,
                source=source,
                target=target,
                engine=options["engine"],
                rewriter=options["rewriter"],
                share=options["share"],
                memory=memory,
                examples=_read_examples(options),
                glossary=base.read_glossary(options, source, target),
                judge=options["judge"],
                session=session,
            )

    def _read_pairs(self, path: str, options: base.Options) -> list[tuple[str, str]]:
        file = base.open_text(path, options["encoding"])
        rows = read_memory(file)
        if simulated := sum(row.is_simulated for row in rows):
            self.say(
                f"{file.name}: rewrites by simulated workers, not people: {simulated:,} of "
                f"{len(rows):,}. They are used all the same."
            )
        return [(row.text, row.rewrite) for row in rows]


def _recall(choices: list[Improved]) -> Recall:
    """Recognise an unstamped translation as errpara's if the engine gives it, with no database."""
    made = {each.text: (each.original_translation, each.translation) for each in choices}

    def recall(source: str, translation: str) -> Stamped:
        is_own = any(reproduces(each, translation) for each in made.get(one_line(source), ()))
        return Stamped.INTACT if is_own else Stamped.NO

    return recall


def _check_out(out: Path, document: Document, file_format: str) -> None:
    if file_format == "text" and out.resolve() == Path(document.name).resolve():
        raise UserError(f"{out} would lose its source text. Give --out another file.")
    if format_of(out.name) not in ("text", file_format, format_of(document.name)):
        raise UserError(
            f"The result is {FORMATS[file_format].label}, as {document.name} is. "
            "Give --out that extension."
        )


def _read_examples(options: base.Options) -> list[Example]:
    """Read the examples that have a text and at least one reference."""
    if not options["examples"]:
        if options["reference"]:
            raise UserError("--reference is for examples. Give --examples too, or leave it out.")
        return []
    if not options["reference"]:
        raise UserError("Examples teach nothing without their translations. Give a --reference.")
    paths = [options["examples"], *options["reference"]]
    rows = read_parallel([base.open_text(path, options["encoding"]) for path in paths])
    return [Example(text, list(filter(None, rest))) for text, *rest in rows if text and any(rest)]
