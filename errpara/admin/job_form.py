"""The short form that asks only what a job needs."""

import io
import re
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any, cast

from django import forms
from django.contrib.auth.models import User

from errpara.admin.corpus_forms import (
    CATALOGUES_HELP,
    FORMATS_HELP,
    NAMING_HELP,
    PASTED,
    format_field,
    in_all_languages,
)
from errpara.admin.forms import LanguagesField
from errpara.campaigns import lifecycle, samples
from errpara.campaigns.access import corpora_for
from errpara.campaigns.configuration import draft_campaign
from errpara.campaigns.models import BY_FILE, Campaign
from errpara.campaigns.names import name_after
from errpara.campaigns.registry import presets, study_of
from errpara.campaigns.settings import BUDGET_HELP
from errpara.campaigns.study import Job
from errpara.core.languages import by_language, normalise_language
from errpara.core.unseen import unseen
from errpara.core.validation import FieldError, as_user_error, as_validation_error
from errpara.corpus.languages import read_languages
from errpara.corpus.models import Corpus
from errpara.corpus.reader import Reading, Upload, named_by_file, notes_on
from errpara.corpus.storage import import_languages
from errpara.corpus.uploads import ManyFilesField, uploaded
from errpara.engines.diagnostics import named_engines
from errpara.formats.corpora import FORMATS
from evaluation.text.language_names import language_name
from hits.amounts import AmountField
from hits.kinds.assess.protocols import PROTOCOLS

# By the page that follows Start.
WORKERS = {"links": "People I know, each by a link", "hire": "A crowd on Prolific, or a vendor"}
SEVERAL_HELP = (
    "One language or several, such as German, French. Blank takes all that the catalogues, the "
    "columns or the corpus have."
)
ONE_LANGUAGE = "This job takes one language. Name only one, and make a campaign for each."
LANGUAGES = [
    *("Arabic", "Bengali", "Catalan", "Chinese", "Czech", "Dutch", "English", "French", "German"),
    *("Greek", "Hebrew", "Hindi", "Indonesian", "Italian", "Japanese", "Korean", "Polish"),
    *("Portuguese", "Romanian", "Russian", "Spanish", "Swahili", "Thai", "Turkish", "Ukrainian"),
]


def engine_choices(engines: dict[str, str], *, by_file: bool) -> list[tuple[str, str]]:
    own = [(BY_FILE, "My own system, through files")] * by_file
    return [("", "The best that runs on this machine"), *engines.items(), *own]


class JobForm(forms.Form):
    text = forms.CharField(
        label="Paste it, one sentence a line",
        required=False,
        widget=forms.Textarea({"rows": 5, "dir": "auto"}),
    )
    file = ManyFilesField(
        label="Or upload a file",
        required=False,
        help_text=FORMATS_HELP,
    )
    corpus = forms.ModelChoiceField(
        Corpus.objects.none(), label="Or use a corpus", required=False, empty_label="None"
    )
    systems = ManyFilesField(
        label="The systems’ translations",
        required=False,
        help_text="A file for each system, which is named after it. Not needed if the text’s "
        "file holds them.",
    )
    source_language = forms.CharField(
        label="From", required=False, widget=forms.TextInput({"list": "languages"})
    )
    target_language = LanguagesField(required=False, widget=forms.TextInput({"list": "languages"}))
    engine = forms.ChoiceField(required=False)
    engines = forms.MultipleChoiceField(
        label="Engines to compare too",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        choices=lambda: list(named_engines().items()),
    )
    protocol = forms.ChoiceField(
        label="What raters give",
        choices=[
            (name, f"{each.summary} ({name.upper()})" if name.isalpha() else each.summary)
            for name, each in PROTOCOLS.items()
        ],
        initial="esa",
        widget=forms.RadioSelect,
    )
    workers = forms.ChoiceField(
        label="Who does the work",
        choices=list(WORKERS.items()),
        initial="links",
        widget=forms.RadioSelect,
    )
    budget = AmountField(
        label="Budget, in dollars",
        required=False,
        min_value=0,
        decimal_places=2,
        help_text=BUDGET_HELP,
    )
    file_format = format_field()
    references = ManyFilesField(
        required=False, help_text="Human translations, for scores. They can be added later."
    )
    name = forms.CharField(
        required=False, max_length=100, help_text="Blank names it after the text."
    )
    model = forms.CharField(
        label="Another engine", required=False, help_text="hf:NAME_OR_FOLDER or openai:MODEL."
    )
    glossary = forms.FileField(
        required=False,
        help_text="CSV or TBX, with a column for each language. A term with a translation always "
        "gets it, and one with none is kept.",
    )
    memory = forms.FileField(
        required=False,
        help_text="JSON Lines with text and rewrite. What your campaigns verified is always used.",
    )

    IF_ASKED = {"systems", "engine", "engines", "model", "protocol", "workers", "budget", "memory"}
    TEXT = ("text", "file", "corpus", "systems")
    ADVANCED = ("file_format", "references", "name", "model", "glossary", "memory")

    def __init__(self, *args: Any, job: Job, user: User, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.job, self.user = job, user
        self.notes: list[str] = []
        self.read_as = ""  # a sentence on the format of an uploaded file
        self._has_columns = False
        fields = cast("dict[str, Any]", self.fields)
        fields["target_language"].label = "Through" if job.has_pivot else "Into"
        fields["corpus"].queryset = corpora_for(user).order_by("-pk")
        fields["engine"].choices = engine_choices(named_engines(), by_file=job.takes_files)
        self.takes_languages = presets()[job.preset].takes_languages
        if self.takes_languages:
            fields["target_language"].help_text = SEVERAL_HELP
            fields["file"].help_text += CATALOGUES_HELP
            fields["references"].help_text += NAMING_HELP
            fields["model"].help_text += " Or one for single languages: de=t5,es=apertium."
        else:
            del fields["glossary"]
        asked = {*job.asks, *["model"] * ("engine" in job.asks)}
        for name in self.IF_ASKED - asked:
            del fields[name]
        if not (fields["corpus"].queryset.exists() or self.data.get("corpus")):
            del fields["corpus"]
        if not user.has_perm("corpus.add_corpus"):
            for name in {"text", "file", "systems", "file_format", "references"} & fields.keys():
                del fields[name]

    def groups(self) -> dict[str, list[forms.BoundField]]:
        rest = [name for name in self.fields if name not in (*self.TEXT, *self.ADVANCED)]
        named = {"text": self.TEXT, "setup": rest, "advanced": self.ADVANCED}
        return {key: [self[n] for n in names if n in self.fields] for key, names in named.items()}

    @property
    def shown_in(self) -> dict[str, str]:
        """The field that gave each setting of another name."""
        return {
            "pivots": "target_language",
            "engine": "model" if self.data.get("model") else "engine",
        }

    def clean_source_language(self) -> str:
        with as_validation_error():
            typed: str = self.cleaned_data["source_language"]
            return typed and normalise_language(typed)

    def clean_target_language(self) -> list[str]:
        languages: list[str] = self.cleaned_data["target_language"]
        if languages[1:] and not self.takes_languages:
            raise forms.ValidationError(ONE_LANGUAGE)
        if (source := self.cleaned_data.get("source_language")) in languages:
            raise forms.ValidationError(
                f"It must differ from the source language, {language_name(source)}."
            )
        return languages

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if sum(bool(given.get(name)) for name in ("text", "file", "corpus")) != 1:
            raise forms.ValidationError(
                "Give your text in one way: paste it, upload it or choose it."
            )
        if corpus := given.get("corpus"):
            if given.get("systems") or given.get("references"):
                raise forms.ValidationError(
                    f"{corpus} is used as it is. Upload its text to add files."
                )
            if given.get("source_language", "") not in ("", corpus.source_language):
                self.add_error(
                    "source_language", f"{corpus} is in {language_name(corpus.source_language)}."
                )
        # A corpus knows its language, and a file may name the second one.
        needed = {"source_language": not corpus, "target_language": given.get("text")}
        for name, is_needed in needed.items():
            if is_needed and name in given and not given[name]:
                self.add_error(name, "Name the language, such as English or pt-BR.")
        return given

    @unseen()
    def save(self) -> Campaign:
        """Store the corpus and its campaign, or raise UserError and store nothing."""
        given = self.cleaned_data
        corpus, second = given.get("corpus") or self._import(), ",".join(given["target_language"])
        settings: dict[str, Any] = {n: given[n] for n in ("protocol", "budget") if n in given}
        settings["pivots" if self.job.has_pivot else "target_language"] = second
        if "engine" in given:
            settings["engine"] = self._engine(corpus)
        if "engines" in given:
            settings["engines"] = ", ".join(given["engines"])
        for name in ("glossary", "memory"):
            if given.get(name):
                with as_user_error(), as_validation_error(name):
                    settings[name] = uploaded(given[name]).decode().text
        is_new = not given.get("corpus")
        ending = "" if given["target_language"][1:] else second
        name = given["name"] or (corpus.name if is_new else name_after(corpus.name, ending))
        draft = draft_campaign(name=name, corpus=corpus, preset=self.job.preset, **settings)
        campaign = lifecycle.create_campaign(campaign=draft, owner=self.user)
        guide = study_of(campaign).guide
        # The researcher sees these before any is made.
        if any(each.charges() for each in guide.of_languages()):
            return campaign
        if not (self.job.has_crowd or self._has_columns):  # which the researcher checks first
            lifecycle.start_campaign(campaign=campaign)
        elif self.job.has_crowd and guide.can_sample():
            samples.ask_for_sample(campaign)
        return campaign

    def _engine(self, corpus: Corpus) -> str:
        """The other engine, or else the chosen one for the languages that have none named."""
        chosen, other = self.cleaned_data["engine"], self.cleaned_data["model"]
        known = [each.target_language for each in corpus.languages()]
        with as_user_error(), as_validation_error("model"):
            by_language(other, self.cleaned_data["target_language"] or known)
        is_by_language = all(re.match(r"[\w -]+=", part) for part in other.split(","))
        return str(f"{chosen},{other}" if chosen and is_by_language else other or chosen)

    def _import(self) -> Corpus:
        given = self.cleaned_data
        named = [] if self.job.has_pivot else given["target_language"]
        readings = in_all_languages(self._read, named)
        if readings[1:] and not self.takes_languages:
            found = ", ".join(language_name(each.target_language) for each in readings)
            raise FieldError({"target_language": [f"The text comes in {found}. {ONE_LANGUAGE}"]})
        self.notes, first = notes_on(readings), readings[0]
        self._has_columns = bool(first.layout)
        if given["file"]:
            label = FORMATS[first.file_format].label
            self.read_as = f"The file {first.document.name} was read as {label}."
        # Among catalogues, which may be named after their languages, the template names the text.
        names = [PurePath(each.name) for each in given["file"]]
        names.sort(key=lambda name: name.suffix != ".pot")
        title = given["name"] or (names[0].stem if names else given["text"])
        ending = "" if given["name"] or readings[1:] else readings[0].target_language
        return import_languages(name=name_after(title, ending), readings=readings, owner=self.user)

    def _read(self, languages: Sequence[str]) -> list[Reading]:
        given = self.cleaned_data
        lines = given["text"].replace("\r\n", "\n") + "\n"  # every browser sends CRLF
        pasted = Upload(PASTED, io.BytesIO(lines.encode()))
        return read_languages(
            files=[Upload.of(each) for each in given["file"]] or [pasted],
            references=[("", Upload.of(each)) for each in given["references"]],
            systems=named_by_file([Upload.of(each) for each in given.get("systems", ())]),
            source_language=given["source_language"],
            target_languages=languages,
            file_format=given["file_format"] if given["file"] else "text",
        )
