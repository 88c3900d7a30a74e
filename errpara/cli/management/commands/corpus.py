from errpara.api.serializers import CorpusRow
from errpara.api.tables import export_lines
from errpara.cli import base
from errpara.cli.base import Options
from errpara.corpus.importing import import_corpus, read_sentences
from errpara.corpus.models import Corpus


class Command(base.CommandGroup):
    help = "Import or export sentences."

    def add_actions(self) -> None:
        parser = self.action("import", self.import_)
        parser.add_argument("name")
        parser.add_argument("file")
        parser.add_argument("--source-lang", required=True, metavar="L")
        parser.add_argument("--target-lang", default="", metavar="L")
        parser.add_argument(
            "--reference", action="append", default=[], metavar="FILE", help="may be repeated"
        )
        parser.add_argument("--translation", metavar="FILE", help="your own system's output")
        parser.add_argument("--description", default="")
        base.add_encoding(parser)

        parser = self.action("export", self.export)
        parser.add_argument("name")
        base.add_format(parser)

        self.action("list", self.list)

    def import_(self, options: Options) -> None:
        """Import line-aligned text files."""
        encoding = options["encoding"]
        sentences = read_sentences(
            source=base.open_text(options["file"], encoding),
            references=[base.open_text(path, encoding) for path in options["reference"]],
            translation=options["translation"] and base.open_text(options["translation"], encoding),
        )
        corpus = import_corpus(
            name=options["name"],
            sentences=sentences,
            source_language=options["source_lang"],
            target_language=options["target_lang"],
            description=options["description"],
        )
        self.say(
            f"Sentences in {corpus}: {len(sentences):,}. References: {len(options['reference'])}."
        )

    def export(self, options: Options) -> None:
        """Print the id, text and references of each sentence."""
        corpus = base.find(Corpus, options["name"])
        self.emit(export_lines(CorpusRow, corpus.sentences.all(), options["format"]))

    def list(self, options: Options) -> None:
        """Print the name and languages of each corpus."""
        for row in Corpus.objects.values_list("name", "source_language", "target_language"):
            self.stdout.write("\t".join(row))
