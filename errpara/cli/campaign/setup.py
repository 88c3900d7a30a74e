"""Making campaigns, and saying whose they are."""

import shlex
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User

from errpara.campaigns import lifecycle
from errpara.campaigns.access import ROLE_CHOICES, find_user, set_role
from errpara.campaigns.caps import Outlook
from errpara.campaigns.configuration import draft_campaign
from errpara.campaigns.editions import languages_of
from errpara.campaigns.hosted_charges import describe
from errpara.campaigns.lifecycle import clone_campaign
from errpara.campaigns.models import DEFAULT_PRESET, Campaign
from errpara.campaigns.registry import presets, study_of
from errpara.campaigns.settings_file import read_settings
from errpara.cli import base
from errpara.cli.arguments import open_text
from errpara.cli.base import Options
from errpara.core.languages import by_language, list_languages
from errpara.core.validation import FieldError
from errpara.corpus.models import Corpus
from errpara.engines.registry import TRANSLATORS
from errpara.studies.error_driven.settings import FindingSpans
from errpara.studies.systems.fixes import fix_errors
from errpara.studies.variants.gain_rating import rate_gain
from evaluation.errors import UserError
from hits.kinds.assess.protocols import PROTOCOLS

# The settings that `create` has options for.
FLAGS = {"target_language": "--target-lang", "back_engine": "--back-engine"} | {
    name: f"--{name}" for name in ("engine", "parser", "detector", "protocol", "engines")
}


class SetupActions(base.CommandGroup):
    def add_setup_actions(self) -> None:
        self.action("list", self.list)
        parsers = self.named_actions(
            *(self.create, self.add_language, self.remove_language, self.clone),
            *(self.fix, self.rate_gain, self.share),
        )
        parser = parsers["create"]
        parser.add_argument("--corpus", required=True, metavar="NAME")
        parser.add_argument(
            "--preset",
            choices=list(presets()),
            default=DEFAULT_PRESET,
            help="default: %(default)s",
        )
        parser.add_argument(
            "--target-lang", dest="target_language", metavar="L", help="or several: de,cs,ru"
        )
        for each in (parser, parsers["add-language"]):
            engines = f"{', '.join(TRANSLATORS)} or file; by language: de=t5,es=apertium"
            each.add_argument("--engine", default="", help=engines)
            base.add_glossary(each)
        parser.add_argument("--back-engine", help="default: the same engine")
        parser.add_argument("--parser", help="stanza, spacy:MODEL, chunks, phrases or words")
        parser.add_argument(
            "--detector", choices=FindingSpans.Detector.values, help="default: the preset’s"
        )
        parser.add_argument("--protocol", choices=PROTOCOLS, type=str.lower, help="for systems")
        parser.add_argument("--engines", metavar="A,B", help="for systems: run and compare these")
        parser.add_argument("--config", metavar="FILE", help="settings in TOML")

        parsers["add-language"].add_argument("languages", help="one, or several: de,cs,ru")
        parsers["remove-language"].add_argument("language")
        base.add_language(parsers["rate-gain"])
        parsers["fix"].add_argument(
            "--system", default="", metavar="NAME", help="default: the worst"
        )
        parsers["fix"].add_argument("--engine", default="", help="default: that system")
        for action in ("create", "clone"):
            parsers[action].add_argument("--owner", metavar="USER", help="make it theirs alone")
        for action in ("fix", "rate-gain"):
            parsers[action].add_argument(
                "--owner", metavar="USER", help="make it theirs alone, unless they own the campaign"
            )
        parsers["clone"].add_argument("new", help="name of the copy")
        parsers["share"].add_argument("user")
        parsers["share"].add_argument("--role", required=True, choices=ROLE_CHOICES, type=str.lower)

    def list(self, options: Options) -> None:
        """Print the name, corpus and state of each campaign."""
        campaigns = Campaign.objects.filter(edition_of=None)
        for row in campaigns.values_list("name", "corpus__name", "state"):
            self.stdout.write("\t".join(row))

    def create(self, options: Options) -> None:
        """Create a campaign, and load its engines to see that they work."""
        flags = {name: options[name] for name in FLAGS if options[name]}
        in_file = settings_in(options["config"])
        try:
            campaign = draft_campaign(
                name=options["name"],
                corpus=base.find(Corpus, options["corpus"]),
                preset=options["preset"],
                **in_file | flags,
            )
            lifecycle.create_campaign(
                campaign=campaign,
                owner=_owner(options),
                by_language=_glossaries(options, languages_of(campaign)),
                load_engines=True,
            )
        except FieldError as error:
            typed = {n: flag for n, flag in FLAGS.items() if n in flags or n not in in_file}
            raise UserError(error.worded(lambda name: typed.get(name, name))) from None
        notes = (line for each in campaign.languages() for line in each.choice_notes.splitlines())
        for note in (*dict.fromkeys(notes), *study_of(campaign).guide.charges_before_start()):
            self.say(note)
        self._introduce(campaign)

    def add_language(self, options: Options) -> None:
        """Translate into more languages. They get the verified rewrites, with no new work."""
        campaign, languages = base.find_campaign(options).main, list_languages(options["languages"])
        engines, glossaries = (
            by_language(options["engine"], languages),
            _glossaries(options, languages),
        )
        own = {
            language: glossaries.get(language, {}) | ({"engine": engine} if engine else {})
            for language, engine in engines.items()
        }
        for added in lifecycle.add_languages(campaign=campaign, by_language=own, load_engines=True):
            for line in describe(study_of(added).guide.charges()):
                self.say(line)
        names = ", ".join(each.target_language for each in campaign.languages())
        run = f"errpara campaign run {shlex.quote(campaign.name)}"
        self.say(f"{campaign} translates into {names}. Go on with `{run}`.")

    def remove_language(self, options: Options) -> None:
        """Delete a language and its translations. People's work stays with the others."""
        campaign = base.find_campaign(options).main
        lifecycle.remove_language(campaign=campaign, language=options["language"])
        self.say(f"{campaign} no longer translates into {options['language']}.")

    def fix(self, options: Options) -> None:
        """Draft a campaign that mends the errors that raters marked in one system."""
        chosen = {"system": options["system"], "engine": options["engine"]}
        self._introduce(
            fix_errors(campaign=base.find_campaign(options), owner=_owner(options), **chosen)
        )

    def rate_gain(self, options: Options) -> None:
        """Draft a blind comparison of the original and the delivered translations."""
        self._introduce(rate_gain(campaign=base.find_campaign(options), owner=_owner(options)))

    def _introduce(self, campaign: Campaign) -> None:
        self.say(" ".join(study_of(campaign).guide.promise()))
        self.say(outlook_text(campaign))
        if campaign.state == Campaign.State.DRAFT:
            run = f"errpara campaign run {shlex.quote(campaign.name)}"
            self.say(f"Created {campaign}. Start it with `{run}`.")
        else:
            self.say(f"{campaign} already does this, and is {campaign.state}.")

    def clone(self, options: Options) -> None:
        """Make a draft with the same corpus and settings."""
        campaign, owner = base.find_campaign(options), _owner(options)
        self._introduce(clone_campaign(campaign=campaign, name=options["new"], owner=owner))

    def share(self, options: Options) -> None:
        """Make a user an owner or a viewer, or neither, and print the members."""
        campaign = base.find_campaign(options)
        set_role(campaign=campaign, user=find_user(options["user"]), role=options["role"])
        members = campaign.project.memberships.order_by("pk")
        for row in members.values_list("user__username", "role"):
            self.stdout.write("\t".join(row))


def outlook_text(campaign: Campaign) -> str:
    outlook = Outlook(campaign)
    return f"{outlook.work['summary']}\n{outlook.warning or outlook.cap_note}"


def _glossaries(options: Options, languages: list[str]) -> dict[str, dict[str, Any]]:
    paths = by_language(options["glossary"] or "", languages)
    texts = {path: open_text(path).text for path in set(paths.values()) - {""}}
    return {language: {"glossary": texts[path]} for language, path in paths.items() if path}


def _owner(options: Options) -> User | None:
    return find_user(options["owner"]) if options["owner"] else None


def settings_in(path: str | None) -> dict[str, Any]:
    if not path:
        return {}
    folder = Path(path).parent
    return read_settings(open_text(path), open_beside=lambda name: open_text(folder / name))
