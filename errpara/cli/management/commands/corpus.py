import shlex
import sys
from argparse import ArgumentTypeError
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from django.core.management import CommandParser

from errpara.campaigns.added_sentences import extend_languages
from errpara.campaigns.caps import cap_warnings
from errpara.campaigns.models import Campaign
from errpara.campaigns.releases import by_language, plan_update, update_corpus
from errpara.cli import base
from errpara.cli.arguments import add_encoding, open_file
from errpara.cli.base import Options
from errpara.core.languages import list_languages, named_language, normalise_language
from errpara.corpus.additions import preview_additions
from errpara.corpus.catalogue_folders import folder_uploads
from errpara.corpus.editions import find_edition, read_additions
from errpara.corpus.languages import read_languages
from errpara.corpus.models import Corpus, Sentence
from errpara.corpus.reader import PREVIEW_SENTENCES, Reading, Upload, notes_on
from errpara.corpus.released_files import read_release
from errpara.corpus.storage import import_languages
from errpara.formats.corpora import FORMATS
from errpara.formats.corpora.headings import CHOSEN_ROLES
from errpara.formats.row_export import json_line
from evaluation.errors import UserError

NO_REFERENCE = (
    "There is no reference, so there will be no scores. See --reference and --reference-column."
)


class Command(base.CommandGroup):
    help = "Import, add to, update or export sentences."

    def add_actions(self) -> None:
        parser = self.action("import", self.import_)
        _add_files(parser, "those that the files name")
        parser.add_argument("--source-lang", required=True, metavar="L")
        parser.add_argument("--description", default="")

        _add_files(self.action("add", self.add), "all of the corpus's")

        _add_files(parser := self.action("update", self.update))
        parser.add_argument("--yes", action="store_true", help="do not ask, even in a terminal")

        parser = self.action("export", self.export)
        parser.add_argument("name")
        parser.add_argument("--lang", default="", metavar="L", help="default: its first")
        base.add_format(parser)

        self.action("list", self.list)

    def import_(self, options: Options) -> None:
        """Import a file in any of the formats of --format, or a folder of catalogues."""
        read = partial(read_languages, source_language=options["source_lang"])
        with self._read(options, read) as readings:
            sentences = readings[0].sentences
            if options["preview"]:
                for reading in readings:
                    self._preview(reading, reading.sentences, is_one=not readings[1:])
                if not any(each.sentences.referenced_count for each in readings):
                    self.say(NO_REFERENCE)
                self.say(f"Sentences to store: {len(sentences):,}. Nothing was stored.")
                return
            corpus = import_languages(
                name=options["name"], readings=readings, description=options["description"]
            )
        if readings[1:]:
            self.say(f"Sentences in {corpus}: {len(sentences):,}.")
            for reading in readings:
                self.say(f"{reading.target_language}: {_holdings(reading)}")
        else:
            self.say(f"Sentences in {corpus}: {len(sentences):,}. {_holdings(readings[0])}")
        if systems := sentences.system_names:
            self.say(f"Systems: {', '.join(systems)}.")

    def add(self, options: Options) -> None:
        """Add sentences, a language, or references for the same sentences. The campaigns follow."""
        corpus = _find(options["name"])
        with self._read(options, partial(read_additions, corpus)) as readings:
            if options["preview"]:
                for reading in readings:
                    added, referenced = preview_additions(corpus, reading)
                    self._preview(reading, [*added, *referenced], is_one=not readings[1:])
                    self.say(
                        f"Sentences to store: {len(added):,}. Others to be given references: "
                        f"{len(referenced):,}. Nothing was stored."
                    )
                return
            known = {each.target_language for each in corpus.languages()}
            gained = extend_languages(corpus=corpus, readings=readings)
        for language, additions in gained.items():
            label = f"{language}{', a new language' * (language not in known)}: "
            self.say(label * (len(gained) > 1) + additions.summary(len(readings[0].sentences)))
        if any(map(any, gained.values())):
            campaigns = Campaign.objects.filter(corpus__in=corpus.languages())
            for warning in cap_warnings(campaigns.filter(edition_of=None)):
                self.say(warning)
            self._say_what_runs(corpus)

    def update(self, options: Options) -> None:
        """Put the next release of the file in place of the last. Only what differs is paid for."""
        corpus = _find(options["name"])
        with self._read(options, partial(read_release, corpus)) as readings:
            given = by_language(corpus, readings)
            is_asked = options["preview"] or (sys.stdin.isatty() and not options["yes"])
            release, costs, notes = (plan_update if is_asked else update_corpus)(
                corpus=corpus, given=given
            )
            if options["preview"]:
                self.emit(map(json_line, release.differences()))
            for line in (*notes, release.summary, *(f"{c.campaign}: {c.summary}" for c in costs)):
                self.say(line)
            if options["preview"]:
                self.say("Nothing was stored.")
                return
            if is_asked:
                if release.differs:
                    self.confirm(f"Update {corpus}?")
                update_corpus(corpus=corpus, given=given)
        self.say(f"{corpus} is at release {corpus.release}.")
        self._say_what_runs(corpus)

    def _say_what_runs(self, corpus: Corpus) -> None:
        running = Campaign.objects.filter(corpus__in=corpus.languages(), state="running")
        for campaign in dict.fromkeys(each.main for each in running):
            self.say(f"Go on with `errpara campaign run {shlex.quote(campaign.name)}`.")

    def export(self, options: Options) -> None:
        """Print the id, text and references of each sentence."""
        from errpara.exports.tables import corpus_lines  # slow to import

        corpus = _find(options["name"])
        language = options["lang"] and normalise_language(options["lang"])
        if not (edition := find_edition(corpus, language) if language else corpus):
            raise UserError(f"{corpus} has no {language}. It has {_languages(corpus) or 'none'}.")
        if not language and corpus.languages()[1:]:
            self.say(
                f"This is {corpus.target_language}. Use --lang for any of {_languages(corpus)}."
            )
        self.emit(corpus_lines(edition, options["format"]))

    def list(self, options: Options) -> None:
        """Print the name and languages of each corpus."""
        for corpus in Corpus.objects.listed():
            self.stdout.write("\t".join([corpus.name, corpus.source_language, _languages(corpus)]))

    @contextmanager
    def _read(
        self, options: Options, read: Callable[..., Sequence[Reading]]
    ) -> Iterator[Sequence[Reading]]:
        with ExitStack() as files:

            def upload(path: str) -> Upload:
                file = files.enter_context(open_file(path))
                return Upload(file.name, file.stream)

            def uploads(path: str) -> Sequence[Upload]:
                return folder_uploads(Path(path)) if Path(path).is_dir() else [upload(path)]

            chosen = {role: options[f"{role}_column"] for role in CHOSEN_ROLES}
            if "target_lang" in options:
                read = partial(read, target_languages=list_languages(options["target_lang"]))
            readings = read(
                files=uploads(options["file"]),
                catalogues=[each for path in options["catalogues"] for each in uploads(path)],
                references=[(code, upload(path)) for code, path in options["reference"]],
                translations=[(code, upload(path)) for code, path in options["translation"]],
                systems=[(name, upload(path)) for name, path in options["system"]],
                file_format=options["format"] or "",
                encoding=options["encoding"],
                columns={role: [*filter(None, names)] for role, names in chosen.items() if names},
            )
            for note in notes_on(readings):
                self.say(note)
            yield readings

    def _preview(self, reading: Reading, sentences: Sequence[Sentence], *, is_one: bool) -> None:
        target = f"Format: {reading.file_format}. Target: {reading.target_language or 'none'}."
        self.say(target if is_one else f"{target} {_holdings(reading)}")
        for role, headings in reading.layout.columns.items() if reading.layout else ():
            if headings or (is_one and role in CHOSEN_ROLES):
                self.say(f"Column for {role}: {', '.join(headings) or 'none'}")
        self.emit(
            json_line(
                ({} if is_one else {"language": reading.target_language})
                | {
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


def _find(name: str) -> Corpus:
    return base.find(Corpus, name).main


def _languages(corpus: Corpus) -> str:
    return ",".join(filter(None, (each.target_language for each in corpus.languages())))


def _holdings(reading: Reading) -> str:
    counts = f"With a reference: {reading.sentences.referenced_count:,}."
    if not (path := reading.paths.get("path")):
        return counts
    return (
        f"No catalogue yet. It will be {path}." if reading.is_borrowed else f"{counts} From {path}."
    )


def _file_in_language(given: str) -> tuple[str, str]:
    """Split `de=FILE`. The language is blank for a bare file, even one with = in its name."""
    label, _, path = given.partition("=")
    is_labelled = path and named_language(label) and not Path(given).exists()
    return (label, path) if is_labelled else ("", given)


def _named_file(given: str) -> tuple[str, str]:
    name, _, path = given.partition("=")
    if not (name and path):
        raise ArgumentTypeError(f"'{given}' is not NAME=FILE")
    return name, path


def _add_files(parser: CommandParser, languages: str = "") -> None:
    parser.add_argument("name")
    parser.add_argument("file", help="or a folder or a zip of a template and its catalogues")
    if languages:
        about = f"default: {languages}"
        parser.add_argument("--target-lang", default="", metavar="L,L", help=about)
    for flag, kind, metavar, what in (
        ("--catalogues", str, "PATH", "a catalogue of the template FILE, or a folder of them"),
        ("--reference", _file_in_language, "[L=]FILE", "a person's translation"),
        ("--translation", _file_in_language, "[L=]FILE", "your own system's output"),
    ):
        about = f"{what}; may be repeated"
        parser.add_argument(
            flag, action="append", default=[], type=kind, metavar=metavar, help=about
        )
    parser.add_argument(
        "--system",
        action="append",
        default=[],
        type=_named_file,
        metavar="NAME=FILE",
        help="the output of a system to compare; may be repeated",
    )
    parser.add_argument(
        "--format", choices=FORMATS, type=str.lower, help="default: by extension or content"
    )
    add_encoding(parser)
    parser.add_argument("--preview", action="store_true", help="show what it reads; store nothing")
    group = parser.add_argument_group(
        "columns of a table", "A heading, a number, or '' for none. For one language, L=heading."
    )
    for role in CHOSEN_ROLES:
        flag = f"--{role.removesuffix('s')}-column"
        group.add_argument(flag, dest=f"{role}_column", action="append", metavar="C")
