"""The forms that take a corpus's files and say how to read them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms

from errpara.admin.staged_uploads import Staged
from errpara.core.languages import normalise_language
from errpara.core.validation import as_validation_error
from errpara.corpus.models import Corpus
from errpara.corpus.reader import Reading, named_by_file, read_corpus
from errpara.corpus.uploads import ManyFilesField
from errpara.formats.corpora import FORMATS
from errpara.formats.corpora.base import Columns, Layout, TableError
from errpara.formats.corpora.headings import MANY_COLUMNS, ROLES


class CorpusForm(forms.ModelForm[Corpus]):
    class Meta:
        model = Corpus
        fields = ["name", "source_language", "target_language", "description"]
        widgets = {"description": forms.Textarea({"rows": 2})}
        help_texts = {
            "source_language": "A name such as English, or a code such as pt-BR.",
            "target_language": "The language of the references. Campaigns translate into it. "
            "Leave it blank if the file names it.",
        }

    def clean_source_language(self) -> str:
        with as_validation_error():
            return normalise_language(self.cleaned_data["source_language"])

    def clean_target_language(self) -> str:
        with as_validation_error():
            code = self.cleaned_data["target_language"]
            return normalise_language(code) if code else ""


class ReadingForm(forms.Form):
    """Files, or the ticket to those of a preview, and how to read them."""

    source = forms.FileField(
        label="Sentences",
        help_text="Plain text with one sentence a line, CSV, TSV, xlsx, JSON Lines, "
        "WMT SGML or XML, TMX, XLIFF or PO.",
    )
    references = ManyFilesField(
        required=False,
        help_text="Human translations, if they are in files of their own. Choose several for "
        "several references. They are needed only for scores, and can be added later.",
    )
    translation = forms.FileField(
        label="Your system’s translation",
        required=False,
        help_text="Errors are then looked for in it instead of an engine’s output.",
    )
    systems = ManyFilesField(
        label="Systems to compare",
        required=False,
        help_text="A file for each system, which is named after it.",
    )
    file_format = forms.ChoiceField(
        label="Format",
        required=False,
        choices=[("", "By the file’s extension"), *((k, f.label) for k, f in FORMATS.items())],
    )
    encoding = forms.CharField(required=False, help_text="Leave it blank to have it recognised.")

    def __init__(self, *args: Any, holder: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.holder = holder
        self.staged: Staged | None = None
        self.layout: Layout | None = None
        self.fields["source"].required = not self.data.get("ticket")

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if not self.errors:
            with as_validation_error():
                if ticket := self.data.get("ticket"):
                    self.staged = Staged.redeem(ticket, holder=self.holder)
                else:
                    translations = [*filter(None, [data["translation"]])]
                    files = {name: data[name] for name in ("references", "systems")}
                    files["translation"] = translations
                    self.staged = Staged.keep({"source": [data["source"]], **files})
        return data

    @property
    def ticket(self) -> str:
        return self.staged.ticket(holder=self.holder) if self.staged else ""

    def discard(self) -> None:
        if self.staged:
            self.staged.discard()

    @contextmanager
    def reading(self, *, source_language: str, target_language: str) -> Iterator[Reading]:
        assert self.staged
        with self.staged.open() as files:
            try:
                reading = read_corpus(
                    source=files["source"][0],
                    references=files["references"],
                    translation=next(iter(files["translation"]), None),
                    systems=named_by_file(files["systems"]),
                    source_language=source_language,
                    target_language=target_language,
                    file_format=self.cleaned_data["file_format"],
                    encoding=self.cleaned_data["encoding"],
                    columns=self._chosen_columns(),
                )
            except TableError as error:
                self.layout = error.layout
                raise
            self.layout = reading.layout
            yield reading

    def _chosen_columns(self) -> Columns:
        """The columns that the user chose, unless the format or encoding has changed since."""
        if self.data.get("columns_for") != self.reading_key:
            return {}
        values = forms.SelectMultiple().value_from_datadict
        return {
            role: [*filter(None, values(self.data, self.files, f"column-{role}"))] for role in ROLES
        }

    @property
    def reading_key(self) -> str:
        return f"{self.data.get('file_format', '')}/{self.data.get('encoding', '').strip()}"


class ColumnsForm(forms.Form):
    """Shows which column plays each role. `read_corpus` checks what comes back."""

    prefix = "column"
    text = forms.ChoiceField()
    id = forms.ChoiceField()
    document = forms.ChoiceField()
    translation = forms.ChoiceField(label="Your system’s translation")
    references = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple)
    systems = forms.MultipleChoiceField(
        label="Systems to compare", widget=forms.CheckboxSelectMultiple
    )
    context = forms.MultipleChoiceField(
        label="Context, which workers see", widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, layout: Layout) -> None:
        super().__init__(initial=dict(layout.columns), use_required_attribute=False)
        choices = [(h, f"Column {h}" if h.isdecimal() else h[:40]) for h in layout.headings]
        for role, field in self.fields.items():
            assert isinstance(field, forms.ChoiceField)
            field.choices = choices if role in MANY_COLUMNS else [("", "None"), *choices]
