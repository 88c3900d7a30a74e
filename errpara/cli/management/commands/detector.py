from collections.abc import Callable
from itertools import cycle
from pathlib import Path

from errpara.campaigns.guide import Bar
from errpara.cli import base
from errpara.cli.arguments import add_encoding, open_text
from errpara.cli.base import Options
from errpara.cli.display import progress_bars
from errpara.core.languages import normalise_language
from errpara.formats.corpora.aligned_files import as_lines
from errpara.formats.text import TextFile
from errpara.nlp.detectors.examples import Example, read_post_edited, read_rewritten, read_tagged
from evaluation.errors import UserError


class Command(base.CommandGroup):
    help = "Train the learned error detector."
    needs_database = False

    def add_actions(self) -> None:
        training = self.action("train", self.train)
        training.add_argument("out", type=Path, help="the .npz file to write")
        training.add_argument(
            "--source-lang",
            required=True,
            action="append",
            metavar="L",
            help="once, or once for each --tagged and for each --post-edited",
        )
        training.add_argument(
            "--tagged",
            nargs=3,
            action="append",
            metavar=("SOURCE", "TRANSLATION", "TAGS"),
            help="OK or BAD for each source token of each line, as in MLQE-PE; may be repeated",
        )
        training.add_argument(
            "--post-edited",
            nargs=3,
            action="append",
            metavar=("SOURCE", "TRANSLATION", "POST_EDIT"),
            help="a person's correction of each translation; may be repeated",
        )
        training.add_argument(
            "--rewrites", metavar="FILE", help="JSON lines with `text` and a person's `edits`"
        )
        training.add_argument("--seed", type=int, default=0)
        add_encoding(training)

    def train(self, options: Options) -> None:
        """Fit the detector's networks. One that is given no examples stays as it was shipped."""
        from errpara.nlp.detectors.training import train

        out, encoding = options["out"], options["encoding"]
        if not (options["tagged"] or options["post_edited"] or options["rewrites"]):
            raise UserError(
                "There is nothing to learn from. Give --tagged, --post-edited or --rewrites."
            )
        if out.is_dir() or not out.parent.is_dir():
            raise UserError(f"Cannot write {out}. Name a file in a folder that exists.")
        languages = list(map(normalise_language, options["source_lang"]))
        counts = {len(options[kind]) for kind in ("tagged", "post_edited") if options[kind]}
        if len(languages) > 1 and counts != {len(languages)}:
            raise UserError(
                "Give --source-lang once, or once for each --tagged and for each --post-edited."
            )

        def lines(path: str) -> TextFile:
            return as_lines(open_text(path, encoding))

        def gather(kind: str, read: Callable[..., list[Example]]) -> list[Example] | None:
            if not options[kind]:
                return None
            return [
                example
                for paths, language in zip(options[kind], cycle(languages))
                for example in read(*map(lines, paths), language)
            ]

        rewritten = None
        if options["rewrites"]:
            rewritten = read_rewritten(open_text(options["rewrites"], encoding), languages[0])
        with progress_bars() as show:
            weights = train(
                tagged=gather("tagged", read_tagged),
                post_edited=gather("post_edited", read_post_edited),
                rewritten=rewritten,
                seed=options["seed"],
                report=lambda done, total: show(Bar("Read examples", done, total, "lines")),
            )
        weights.save(out)
        self.say(f"Saved {out}. To use it, set ERRPARA_DETECTOR={out.resolve()}")
