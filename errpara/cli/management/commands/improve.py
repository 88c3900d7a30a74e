from collections import defaultdict
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from errpara.cli import base
from errpara.cli.arguments import add_encoding, open_file, open_text
from errpara.cli.session import terminal_session
from errpara.cli.target_files import TargetFiles
from errpara.core.languages import by_language
from errpara.engines.faults import is_sound
from errpara.formats.corpora import FORMATS
from errpara.formats.corpora.aligned_files import as_lines
from errpara.formats.corpora.base import Segment
from errpara.formats.corpora.icu_plurals import despite_copies
from errpara.formats.corpora.spacing import as_stored, one_line
from errpara.formats.corpora.stamps import Recall, Stamped, fuzzy_note
from errpara.formats.corpora.written_back import (
    texts_wanted,
    write_back,
)
from errpara.formats.glossary import parse_glossary
from errpara.formats.lines import read_parallel
from errpara.formats.rewrites import read_memory
from errpara.formats.row_export import json_line
from errpara.formats.text import TextFile
from errpara.functions.results import Improved
from errpara.functions.rewrites import Improvement
from errpara.functions.spans import SHARE
from errpara.functions.targets import Target, check_suits, languages_of
from errpara.improving.choice import reproduces
from errpara.improving.lessons import Example
from evaluation.errors import UserError
from evaluation.text.protected import NO_GLOSSARY


class Command(base.Command):
    help = "Translate a file, rewriting where that helps. Print JSON lines, or write the file back."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.epilog = (
            "For several languages: --target-lang de,es --engine de=t5,es=apertium "
            "--glossary de=FILE,es=FILE --out 'locale/{lang}/app.po'"
        )
        parser.add_argument("file", help="text, or any format of `corpus import`")
        parser.add_argument(
            "--out",
            type=Path,
            metavar="FILE",
            help="write the same file, translated; {lang} in it gives one for each language",
        )
        parser.add_argument(
            "--format", choices=FORMATS, type=str.lower, help="default: by extension or content"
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
            help="translations of the examples, line by line; may be repeated, or be de=FILE",
        )
        add_encoding(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        source, languages = languages_of(options["source_lang"], options["target_lang"])
        references = _references(options, languages)
        paths = [options["file"], options["examples"], *options["memory"]]
        if [*paths, *chain(*references.values())].count("-") > 1:
            raise UserError("Standard input can be read only once. Give '-' for one file alone.")
        with open_file(options["file"], options["encoding"]) as file:
            files = TargetFiles(file, source, languages, options)
            texts = {language: files.texts(language) for language in languages}
            memory = [p for path in options["memory"] for p in self._read_pairs(path, options)]
            examples = _read_examples(options, references)
            targets, faults = _read_targets(options, source, languages), []
            with terminal_session(self.say) as session:
                run = Improvement(
                    source, memory, options["rewriter"], options["share"], options["judge"], session
                )
                for target in targets:
                    language = target.language
                    if files.is_several:
                        self.say(f"Into {language}:")
                    try:
                        choices = run.into(target, texts[language], examples.get(language, []))
                        self._give(files, language, choices, dict(memory))
                    except UserError as fault:
                        if not files.is_several:
                            raise
                        self.say(f"Failed: {fault}")
                        faults.append(language)
            if files.is_several:  # what one language does not read is another's
                file.notes[:] = [each for each in file.notes if "columns not read" not in each]
            if files.shared:
                self.write_bytes(options["out"], [files.shared])
                self.say(f"Wrote {options['out']}.")
        if faults:
            done = ", ".join(each for each in languages if each not in faults)
            raise UserError(
                f"Not translated into {', '.join(faults)}, for the reasons above. "
                + f"Done: {done}. " * bool(done)
                + "Mend that, and run the command again."
            )

    def _give(
        self, files: TargetFiles, language: str, choices: list[Improved], memory: dict[str, str]
    ) -> None:
        """Print or write one language's translations."""
        if files.outs:
            self._write(files, language, choices, memory)
            return
        changed = sum(bool(each.changes) for each in choices)
        self.say(f"Lines changed: {changed:,} of {len(choices):,}.")
        label = {"language": language} if files.is_several else {}
        self.emit(json_line(label | each.as_dict()) for each in choices)

    def _write(
        self, files: TargetFiles, language: str, choices: list[Improved], memory: dict[str, str]
    ) -> None:
        document, file_format = files.document(language), files.format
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
            text, held = as_stored(segment.text), as_stored(segment.translation)
            if segment.kept is not None or not (choice := sound.get(text)):
                return None
            is_own = segment.is_stamped and text in memory
            may_yield = is_own or reproduces(choice.original_translation, held)
            if is_sound(text, held) and not (choice.changes and may_yield):
                kept.add(text)
                return None
            written.add(text)
            return choice.translation

        contents, wrote = write_back(document, file_format, lookup), ""
        own = [text for each in choices for text in (each.original_translation, each.translation)]
        files.check_kept(document, contents, own)
        if files.is_shared:
            files.shared = contents
        else:
            self.write_bytes(files.outs[language], [contents])
            wrote = f"Wrote {files.outs[language]}. "
        for each in choices:
            if each.error:
                self.say(f"Left untranslated ({each.error}): {one_line(each.text)[:100]}")
        written -= {as_stored(segment.text) for segment in document.suggested}
        if document.suggested:
            fate = (
                "fit only as notes" if FORMATS[file_format].takes_notes else "do not fit the file"
            )
            self.say(f"Translations that {fate}: {len(document.suggested):,}.")
        if kept:
            self.say(
                "Machine translations that stay, as this engine did not make them or no rewrite "
                f"changed them: {len(kept):,}."
            )
        if not choices:
            self.say("Every text has a person’s translation, which stays. Empty it to redo it.")
        changed = sum(bool(sound[text].changes) for text in written)
        self.say(f"Lines changed: {changed:,} of {len(choices):,}.")
        self.say(f"{wrote}Texts translated: {len(written):,} of {len(choices):,}.")
        if written and (note := fuzzy_note(file_format)):
            self.say(note)

    def _read_pairs(self, path: str, options: base.Options) -> list[tuple[str, str]]:
        file = open_text(path, options["encoding"])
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
        is_own = any(reproduces(each, translation) for each in made.get(as_stored(source), ()))
        return Stamped.INTACT if is_own else Stamped.NO

    return despite_copies(recall)


def _paths_by_language(given: str, languages: list[str]) -> dict[str, str]:
    """As `by_language`, but a file may have = in its name."""
    with suppress(OSError):  # a list of files may be too long for a name
        if Path(given).is_file():
            return dict.fromkeys(languages, given)
    return by_language(given, languages)


def _read_targets(options: base.Options, source: str, languages: list[str]) -> list[Target]:
    engines = by_language(options["engine"], languages)
    paths = _paths_by_language(options["glossary"] or "", languages)
    glossaries = dict.fromkeys(languages, NO_GLOSSARY)
    for path in filter(None, dict.fromkeys(paths.values())):
        file = open_text(path, options["encoding"])
        users = [each for each in languages if paths[each] == path]
        # A file that is named for two languages, as for pt-BR and pt-PT, is the user's choice.
        if unnamed := [each for each in users if f"={path}" not in options["glossary"]]:
            remedy = f"give --glossary {','.join(f'{each}=FILE' for each in unnamed)}"
            check_suits(file, source, unnamed, remedy)
        glossaries |= {each: parse_glossary(file, source, each) for each in users}
    return [Target(each, engines[each], glossaries[each]) for each in languages]


def _references(options: base.Options, languages: list[str]) -> dict[str, list[str]]:
    """The files of the examples' references, for each language that has any."""
    if options["reference"] and not options["examples"]:
        raise UserError("--reference is for examples. Give --examples too, or leave it out.")
    if options["examples"] and not options["reference"]:
        raise UserError("Examples teach nothing without their translations. Give a --reference.")
    references = defaultdict(list)
    for given in options["reference"]:
        paths = {key: path for key, path in _paths_by_language(given, languages).items() if path}
        if len(set(paths.values())) < len(paths):
            raise UserError(f"Say which language {given} is in, as in {languages[0]}={given}.")
        for language, path in paths.items():
            references[language].append(path)
    return references


def _read_examples(
    options: base.Options, references: dict[str, list[str]]
) -> dict[str, list[Example]]:
    """Read each language's examples that have a text and at least one reference."""
    if not references:
        return {}

    def read(path: str) -> TextFile:
        return as_lines(open_text(path, options["encoding"]))

    texts = read(options["examples"])
    return {
        language: [
            Example(text, list(filter(None, rest)))
            for text, *rest in read_parallel([texts, *map(read, paths)])
            if text and any(rest)
        ]
        for language, paths in references.items()
    }
