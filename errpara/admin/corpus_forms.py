"""The forms that take a corpus's files and say how to read them."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from django import forms

from errpara.admin.forms import LanguagesField
from errpara.admin.staged_uploads import Staged
from errpara.core.languages import list_languages, normalise_language
from errpara.core.validation import as_validation_error
from errpara.corpus.languages import OF_A_LANGUAGE
from errpara.corpus.models import Corpus
from errpara.corpus.reader import Reading, Upload, named_by_file
from errpara.corpus.uploads import ManyFilesField
from errpara.formats.corpora import FORMATS
from errpara.formats.corpora.base import Columns, Layout, TableError
from errpara.formats.corpora.headings import CHOSEN_ROLES, MANY_COLUMNS
from evaluation.errors import UserError

FORMATS_HELP = ", ".join(dict.fromkeys(each.label for each in FORMATS.values())) + "."
CATALOGUES_HELP = " Choose a template and its catalogues at once, or a zip of their folder."
NAMING_HELP = " With several languages, name each file after its own, as in news.de.txt."
PASTED = "The text"  # in place of a file's name
FILE_FIELDS = ("source", "references", "translation", "systems")
_SEVERAL = re.compile(r".* has several target languages\. .* as one of (.*)\.")


def in_all_languages(
    read: Callable[[Sequence[str]], list[Reading]], languages: Sequence[str]
) -> list[Reading]:
    """Read these languages. With none, a file that has several is read in them all."""
    try:
        return read(languages)
    except UserError as error:
        if languages or not (found := _SEVERAL.fullmatch(str(error))):
            raise
        return read(list_languages(found[1]))


class CorpusForm(forms.ModelForm[Corpus]):
    target_language = LanguagesField(
        required=False,
        help_text="The language of the references, or several: German, French. Campaigns "
        "translate into them. Leave it blank if the files name them.",
    )
    field_order = ["name", "source_language", "target_language"]

    class Meta:
        model = Corpus
        fields = ["name", "source_language", "description"]
        widgets = {"description": forms.Textarea({"rows": 2})}
        help_texts = {"source_language": "A name such as English, or a code such as pt-BR."}

    def clean_source_language(self) -> str:
        with as_validation_error():
            return normalise_language(self.cleaned_data["source_language"])


def format_field() -> forms.ChoiceField:
    choices = [("", "Recognise it"), *((key, each.label) for key, each in FORMATS.items())]
    return forms.ChoiceField(label="Format", required=False, choices=choices)


class HowToReadForm(forms.Form):
    """The format, the encoding and the columns with which files are read."""

    file_format = format_field()
    encoding = forms.CharField(required=False, help_text="Leave it blank to have it recognised.")

    layout: Layout | None = None
    has_languages = False  # several, whose columns go by their headings
    usual_columns: Columns = {}  # until the user chooses

    def files_to_read(self) -> AbstractContextManager[dict[str, list[Upload]]]:
        raise NotImplementedError

    @contextmanager
    def readings(
        self, corpus: Corpus, languages: Sequence[str], read_files: Callable[..., list[Reading]]
    ) -> Iterator[list[Reading]]:
        """Read the files in each language, for a new corpus or for a stored one."""
        stored = corpus.languages() if corpus.pk else []
        with self.files_to_read() as files:

            def read(languages: Sequence[str]) -> list[Reading]:
                self.has_languages = len(languages or stored) > 1
                return read_files(
                    files=files["source"],
                    references=[("", each) for each in files["references"]],
                    translations=[("", each) for each in files["translation"]],
                    systems=named_by_file(files["systems"]),
                    target_languages=languages,
                    file_format=self.cleaned_data["file_format"],
                    encoding=self.cleaned_data["encoding"],
                    columns=self._chosen_columns(),
                )

            try:
                readings = in_all_languages(read, languages)
            except TableError as error:
                self.layout = error.layout
                raise
            self.layout = readings[0].layout
            yield readings

    @property
    def roles(self) -> list[str]:
        """The roles whose columns the user may choose."""
        return [role for role in CHOSEN_ROLES if not (self.has_languages and role in OF_A_LANGUAGE)]

    def _chosen_columns(self) -> Columns:
        """The columns that the user chose, unless the format or encoding has changed since."""
        if self.data.get("columns_for") != self.reading_key:
            return self.usual_columns
        values = forms.SelectMultiple().value_from_datadict
        unshown = OF_A_LANGUAGE if "had_languages" in self.data else ()
        return {
            role: [*filter(None, values(self.data, self.files, f"column-{role}"))]
            for role in self.roles
            if role not in unshown
        }

    @property
    def reading_key(self) -> str:
        return f"{self.data.get('file_format', '')}/{self.data.get('encoding', '').strip()}"


class ReadingForm(HowToReadForm):
    """Files, or the ticket to those of a preview, and how to read them."""

    source = ManyFilesField(
        label="Sentences",
        help_text=FORMATS_HELP + CATALOGUES_HELP,
    )
    references = ManyFilesField(
        required=False,
        help_text="Human translations, if they are in files of their own. Choose several for "
        "several references. They are needed only for scores, and can be added later."
        + NAMING_HELP,
    )
    translation = ManyFilesField(
        label="Your system’s translation",
        required=False,
        help_text="Errors are then looked for in it instead of an engine’s output.",
    )
    systems = ManyFilesField(
        label="Systems to compare",
        required=False,
        help_text="A file for each system, which is named after it.",
    )
    languages = LanguagesField(
        required=False,
        help_text="Those that these files are for, which may be new. Blank is all of the corpus’s.",
    )

    def __init__(self, *args: Any, holder: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.holder = holder
        self.staged: Staged | None = None
        self.fields["source"].required = not self.data.get("ticket")

    def clean_source(self) -> Any:
        if not (files := self.cleaned_data["source"]) and self.fields["source"].required:
            raise forms.ValidationError("This field is required.")
        return files

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if not self.errors:
            with as_validation_error():
                if ticket := self.data.get("ticket"):
                    self.staged = Staged.redeem(ticket, holder=self.holder)
                else:
                    self.staged = Staged.keep({name: data[name] for name in FILE_FIELDS})
        return data

    @property
    def ticket(self) -> str:
        return self.staged.ticket(holder=self.holder) if self.staged else ""

    def discard(self) -> None:
        if self.staged:
            self.staged.discard()

    def files_to_read(self) -> AbstractContextManager[dict[str, list[Upload]]]:
        assert self.staged
        return self.staged.open()


class ColumnsForm(forms.Form):
    """Shows which column plays each role. `read_languages` checks what comes back."""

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

    def __init__(self, layout: Layout, roles: Sequence[str]) -> None:
        super().__init__(initial=dict(layout.columns), use_required_attribute=False)
        self.fields = {role: field for role, field in self.fields.items() if role in roles}
        choices = [(h, f"Column {h}" if h.isdecimal() else h[:40]) for h in layout.headings]
        for role, field in self.fields.items():
            assert isinstance(field, forms.ChoiceField)
            field.choices = choices if role in MANY_COLUMNS else [("", "None"), *choices]
