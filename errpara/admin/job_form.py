"""The short form that asks only what a job needs."""

import io
from pathlib import PurePath
from typing import Any, cast

from django import forms
from django.contrib.auth.models import User

from errpara.campaigns import lifecycle, samples
from errpara.campaigns.access import corpora_for
from errpara.campaigns.configuration import draft_campaign
from errpara.campaigns.models import BY_FILE, Campaign
from errpara.campaigns.names import name_after
from errpara.campaigns.registry import study_of
from errpara.campaigns.settings import BUDGET_HELP
from errpara.campaigns.study import Job
from errpara.core.languages import normalise_language
from errpara.core.unseen import unseen
from errpara.core.validation import as_validation_error
from errpara.corpus.models import Corpus
from errpara.corpus.reader import Upload, named_by_file, read_corpus
from errpara.corpus.storage import import_corpus
from errpara.corpus.uploads import ManyFilesField, uploaded
from errpara.engines.diagnostics import named_engines
from hits.amounts import AmountField
from hits.kinds.assess.protocols import PROTOCOLS

# By the page that follows Start.
WORKERS = {"links": "People I know, each by a link", "hire": "A crowd on Prolific, or a vendor"}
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
    file = forms.FileField(
        label="Or upload a file",
        required=False,
        help_text="Plain text, a spreadsheet, JSON Lines, PO, XLIFF, TMX or a WMT test set.",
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
    target_language = forms.CharField(required=False, widget=forms.TextInput({"list": "languages"}))
    engine = forms.ChoiceField(required=False)
    engines = forms.MultipleChoiceField(
        label="Engines to compare too",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        choices=lambda: list(named_engines().items()),
    )
    protocol = forms.ChoiceField(
        label="What raters give",
        choices=[(name, f"{each.summary} ({name})") for name, each in PROTOCOLS.items()],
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
    references = ManyFilesField(
        required=False, help_text="Human translations, for scores. They can be added later."
    )
    name = forms.CharField(
        required=False, max_length=100, help_text="Blank names it after the text."
    )
    model = forms.CharField(
        label="Another engine", required=False, help_text="hf:NAME_OR_FOLDER or openai:MODEL."
    )
    memory = forms.FileField(
        required=False,
        help_text="JSON Lines with text and rewrite. What your campaigns verified is always used.",
    )

    IF_ASKED = {"systems", "engine", "engines", "model", "protocol", "workers", "budget", "memory"}
    TEXT = ("text", "file", "corpus", "systems")
    ADVANCED = ("references", "name", "model", "memory")

    def __init__(self, *args: Any, job: Job, user: User, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.job, self.user = job, user
        self.notes: list[str] = []
        fields = cast("dict[str, Any]", self.fields)
        fields["target_language"].label = "Through" if job.has_pivot else "Into"
        fields["corpus"].queryset = corpora_for(user).order_by("-pk")
        fields["engine"].choices = engine_choices(named_engines(), by_file=job.takes_files)
        asked = {*job.asks, *["model"] * ("engine" in job.asks)}
        for name in self.IF_ASKED - asked:
            del fields[name]
        if not (fields["corpus"].queryset.exists() or self.data.get("corpus")):
            del fields["corpus"]
        if not user.has_perm("corpus.add_corpus"):
            for name in {"text", "file", "systems", "references"} & fields.keys():
                del fields[name]

    def groups(self) -> dict[str, list[forms.BoundField]]:
        rest = [name for name in self.fields if name not in (*self.TEXT, *self.ADVANCED)]
        named = {"text": self.TEXT, "setup": rest, "advanced": self.ADVANCED}
        return {key: [self[n] for n in names if n in self.fields] for key, names in named.items()}

    def clean_source_language(self) -> str:
        return _language(self.cleaned_data["source_language"])

    def clean_target_language(self) -> str:
        return _language(self.cleaned_data["target_language"])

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
                self.add_error("source_language", f"{corpus} is in {corpus.source_language}.")
        # A corpus knows its language, and a file may name the second one.
        needed = {"source_language": not corpus, "target_language": given.get("text")}
        for name, is_needed in needed.items():
            if is_needed and given.get(name) == "":
                self.add_error(name, "Name the language, such as English or pt-BR.")
        return given

    @unseen()
    def save(self) -> Campaign:
        """Store the corpus and its campaign, or raise UserError and store nothing."""
        given = self.cleaned_data
        corpus, second = given.get("corpus") or self._import(), given["target_language"]
        settings: dict[str, Any] = {n: given[n] for n in ("protocol", "budget") if n in given}
        settings["pivots" if self.job.has_pivot else "target_language"] = second
        if "engine" in given:
            settings["engine"] = given["model"] or given["engine"]
        if "engines" in given:
            settings["engines"] = ", ".join(given["engines"])
        if given.get("memory"):
            settings["memory"] = uploaded(given["memory"]).decode().text
        is_new = not given.get("corpus")
        name = given["name"] or (corpus.name if is_new else name_after(corpus.name, second))
        draft = draft_campaign(name=name, corpus=corpus, preset=self.job.preset, **settings)
        campaign = lifecycle.create_campaign(campaign=draft, owner=self.user)
        guide = study_of(campaign).guide
        if guide.charges():  # which the researcher sees before any is made
            return campaign
        if not self.job.has_crowd:
            lifecycle.start_campaign(campaign=campaign)
        elif guide.can_sample():
            samples.ask_for_sample(campaign)
        return campaign

    def _import(self) -> Corpus:
        given = self.cleaned_data
        file, source = given["file"], given["source_language"]
        lines = given["text"].replace("\r\n", "\n") + "\n"  # every browser sends CRLF
        pasted = Upload("The text", io.BytesIO(lines.encode()))
        reading = read_corpus(
            source=Upload.of(file) if file else pasted,
            references=[Upload.of(each) for each in given["references"]],
            systems=named_by_file([Upload.of(each) for each in given.get("systems", ())]),
            source_language=source,
            target_language="" if self.job.has_pivot else given["target_language"],
            file_format="" if file else "text",
        )
        self.notes = reading.notes
        title = given["name"] or (PurePath(file.name).stem if file else given["text"])
        return import_corpus(
            name=name_after(title, "" if given["name"] else reading.target_language),
            sentences=reading.sentences,
            source_language=source,
            target_language=reading.target_language,
            reading=reading,
            owner=self.user,
        )


def _language(typed: str) -> str:
    with as_validation_error():
        return typed and normalise_language(typed)
