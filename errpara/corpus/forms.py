from typing import Any

from django import forms

from errpara.corpus.importing import read_sentences
from errpara.corpus.models import Corpus
from errpara.languages import normalise_language
from errpara.uploads import ManyFilesField, upload_text
from errpara.validation import as_validation_error


class CorpusUploadForm(forms.ModelForm[Corpus]):
    source = forms.FileField(label="Sentences", help_text="Plain text, one sentence a line.")
    references = ManyFilesField(
        required=False,
        help_text="Human translations, line by line. Choose several files for several references. "
        "Without any, you get spans and paraphrases but no scores.",
    )
    translation = forms.FileField(
        label="Your system’s translation",
        required=False,
        help_text="Line by line. Errors are then looked for in it instead of an engine’s output.",
    )
    encoding = forms.CharField(
        initial="utf-8", help_text="Files with a byte order mark are read by their mark."
    )

    class Meta:
        model = Corpus
        fields = ["name", "source_language", "target_language", "description"]
        help_texts = {
            "source_language": "A code such as en, pt-BR or zh-Hans.",
            "target_language": "The language of the references. Campaigns translate into it.",
        }

    def clean_source_language(self) -> str:
        with as_validation_error():
            return normalise_language(self.cleaned_data["source_language"])

    def clean_target_language(self) -> str:
        with as_validation_error():
            code = self.cleaned_data["target_language"]
            return normalise_language(code) if code else ""

    def clean(self) -> dict[str, Any]:
        super().clean()
        data = self.cleaned_data
        if not self.errors:
            encoding = data["encoding"]
            with as_validation_error():
                data["sentences"] = read_sentences(
                    source=upload_text(data["source"], encoding),
                    references=[upload_text(upload, encoding) for upload in data["references"]],
                    translation=data["translation"] and upload_text(data["translation"], encoding),
                )
        return data
