import shlex
from argparse import ArgumentTypeError
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from django.core.management import CommandParser

from errpara.campaigns.added_sentences import extend_corpus
from errpara.campaigns.caps import cap_warnings
from errpara.cli import base
from errpara.cli.base import Options
from errpara.corpus.additions import find_additions
from errpara.corpus.models import Corpus, Sentence
from errpara.corpus.reader import PREVIEW_SENTENCES, Reading, Upload, read_corpus
from errpara.corpus.storage import import_corpus
from errpara.exports.tables import corpus_lines
from errpara.formats.corpora import FORMATS
from errpara.formats.corpora.headings import ROLES
from errpara.formats.row_export import json_line

NO_REFERENCE = (
    "There is no reference, so there will be no scores. See --reference and --reference-column."
)


class Command(base.CommandGroup):
    help = "Import, add to or export sentences."

    def add_actions(self) -> None:
        parser = self.action("import", self.import_)
        _add_files(parser)
        parser.add_argument("--source-lang", required=True, metavar="L")
        parser.add_argument(
            "--target-lang", default="", metavar="L", help="default: the one that the file names"
        )
        parser.add_argument("--description", default="")

        _add_files(self.action("add", self.add))

        parser = self.action("export", self.export)
        parser.add_argument("name")
        base.add_format(parser)

        self.action("list", self.list)

    def import_(self, options: Options) -> None:
        """Import text, CSV, TSV, xlsx, JSON Lines, WMT SGML or XML, TMX, XLIFF or PO."""
        with self._read(options, options["source_lang"], options["target_lang"]) as reading:
            if options["preview"]:
                self._preview(reading, reading.sentences)
                if not reading.sentences.referenced_count:
                    self.say(NO_REFERENCE)
                self.say(f"Sentences to store: {len(reading.sentences):,}. Nothing was stored.")
                return
            corpus = import_corpus(
                name=options["name"],
                sentences=reading.sentences,
                source_language=options["source_lang"],
                target_language=reading.target_language,
                description=options["description"],
                reading=reading,
            )
        self.say(
            f"Sentences in {corpus}: {len(reading.sentences):,}. "
            f"With a reference: {reading.sentences.referenced_count:,}."
        )
        if systems := reading.sentences.system_names:
            self.say(f"Systems: {', '.join(systems)}.")

    def add(self, options: Options) -> None:
        """Add sentences, or references for the same sentences. The campaigns follow."""
        corpus = base.find(Corpus, options["name"])
        with self._read(options, corpus.source_language, corpus.target_language) as reading:
            if options["preview"]:
                added, referenced = find_additions(corpus, reading.sentences, reading)
                self._preview(reading, [*added, *referenced])
                self.say(
                    f"Sentences to store: {len(added):,}. Others to be given references: "
                    f"{len(referenced):,}. Nothing was stored."
                )
                return
            additions = extend_corpus(corpus=corpus, sentences=reading.sentences, reading=reading)
        self.say(additions.summary(len(reading.sentences)))
        if any(additions):
            for warning in cap_warnings(corpus.campaigns.all()):
                self.say(warning)
            for campaign in corpus.campaigns.filter(state="running"):
                self.say(f"Go on with `errpara campaign run {shlex.quote(campaign.name)}`.")

    def export(self, options: Options) -> None:
        """Print the id, text and references of each sentence."""
        corpus = base.find(Corpus, options["name"])
        self.emit(corpus_lines(corpus, options["format"]))

    def list(self, options: Options) -> None:
        """Print the name and languages of each corpus."""
        for row in Corpus.objects.values_list("name", "source_language", "target_language"):
            self.stdout.write("\t".join(row))

    @contextmanager
    def _read(
        self, options: Options, source_language: str, target_language: str
    ) -> Iterator[Reading]:
        with ExitStack() as files:

            def upload(path: str) -> Upload:
                file = files.enter_context(base.open_file(path))
                return Upload(file.name, file.stream)

            chosen = {role: options[f"{role}_column"] for role in ROLES}
            reading = read_corpus(
                source=upload(options["file"]),
                references=[upload(path) for path in options["reference"]],
                translation=upload(options["translation"]) if options["translation"] else None,
                systems=[(name, upload(path)) for name, path in options["system"]],
                source_language=source_language,
                target_language=target_language,
                file_format=options["format"] or "",
                encoding=options["encoding"],
                columns={role: [*filter(None, names)] for role, names in chosen.items() if names},
            )
            for note in reading.notes:
                self.say(note)
            yield reading

    def _preview(self, reading: Reading, sentences: Sequence[Sentence]) -> None:
        self.say(f"Format: {reading.file_format}. Target: {reading.target_language or 'none'}.")
        for role, headings in reading.layout.columns.items() if reading.layout else ():
            self.say(f"Column for {role}: {', '.join(headings) or 'none'}")
        self.emit(
            json_line(
                {
                    "id": sentence.key,
                    "document": sentence.document,
                    "text": sentence.text,
                    "references": sentence.references,
                    "translation": sentence.supplied_translation,
                }
                | ({"outputs": sentence.outputs} if sentence.outputs else {})
                | ({"context": sentence.context} if sentence.context else {})
            )
            for sentence in sentences[:PREVIEW_SENTENCES]
        )


def _named_file(given: str) -> tuple[str, str]:
    name, _, path = given.partition("=")
    if not (name and path):
        raise ArgumentTypeError(f"'{given}' is not NAME=FILE")
    return name, path


def _add_files(parser: CommandParser) -> None:
    parser.add_argument("name")
    parser.add_argument("file")
    parser.add_argument(
        "--reference", action="append", default=[], metavar="FILE", help="may be repeated"
    )
    parser.add_argument("--translation", metavar="FILE", help="your own system's output")
    parser.add_argument(
        "--system",
        action="append",
        default=[],
        type=_named_file,
        metavar="NAME=FILE",
        help="the output of a system to compare; may be repeated",
    )
    parser.add_argument("--format", choices=FORMATS, type=str.lower, help="default: by extension")
    base.add_encoding(parser)
    parser.add_argument("--preview", action="store_true", help="show the first rows; store nothing")
    group = parser.add_argument_group("columns of a table", "A heading, a number, or '' for none.")
    for role in ROLES:
        flag = f"--{role.removesuffix('s')}-column"
        group.add_argument(flag, dest=f"{role}_column", action="append", metavar="C")
