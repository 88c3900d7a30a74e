"""What requests may hold."""

import difflib
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any

from django.db import models
from django.http import QueryDict
from django.utils.text import capfirst
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.exceptions import ValidationError
from rest_framework.fields import empty

from errpara.campaigns.access import ROLE_CHOICES
from errpara.campaigns.editions import TARGET
from errpara.campaigns.models import DEFAULT_PRESET
from errpara.campaigns.registry import all_settings, preset_choices
from errpara.campaigns.setting_groups import Setting
from errpara.core.languages import list_languages, normalise_language, normalise_languages
from errpara.core.validation import validate_name
from errpara.formats.corpora import FORMATS
from errpara.studies.variants.delivered_files import SHAPES
from evaluation.errors import UserError
from hits.amounts import read_amount
from hits.channels import PUBLISHABLE
from hits.channels.files.items import LAYOUTS
from hits.kinds import KINDS
from hits.offers import MAX_LINKS_AT_ONCE

MAX_ID = 2**63 - 1
TEXT = {"type": "string"}
TEXTS = {"type": "array", "items": TEXT}


class AmountField(serializers.DecimalField):
    """An amount of money, read in the request's currency or else in that of the context."""

    def to_internal_value(self, data: Any) -> Decimal:
        if isinstance(data, str):
            currency = self.root.initial_data.get("currency") or self.context.get("currency", "USD")
            data = read_amount(data, str(currency), places=self.decimal_places or 0)
        return super().to_internal_value(data)


@extend_schema_field({"oneOf": [TEXT, TEXTS]})
class TargetsField(serializers.CharField):
    """One target language or several, as `de,cs` or as a list."""

    def get_value(self, dictionary: Any) -> Any:
        is_repeated = isinstance(dictionary, QueryDict) and dictionary.getlist(TARGET)[1:]
        return dictionary.getlist(TARGET) if is_repeated else super().get_value(dictionary)

    def run_validation(self, data: Any = empty) -> Any:
        is_list = isinstance(data, list) and all(isinstance(each, str) for each in data)
        return super().run_validation(",".join(data) if is_list else data)

    def to_internal_value(self, data: Any) -> str:
        try:
            codes = list_languages(super().to_internal_value(data))
        except UserError as error:
            raise ValidationError(str(error)) from None
        return ",".join(codes) if codes else self.fail("blank")


def _or_by_language(schema: dict[str, Any]) -> Any:
    by_language = {"type": "object", "additionalProperties": schema}
    return extend_schema_field({"oneOf": [schema, by_language]})


def _by_language(data: dict[str, Any], read: Callable[[Any], Any]) -> dict[str, Any]:
    values = {LanguageField().run_validation(code): read(value) for code, value in data.items()}
    if len(values) < len(data):
        raise ValidationError("Name each language only once.")
    return values


@_or_by_language(TEXT)
class ByLanguageField(serializers.CharField):
    """A setting for all target languages, or an object with a value for each."""

    def run_validation(self, data: Any = empty) -> Any:
        if isinstance(data, dict):
            values = _by_language(data, super().run_validation)
            data = ",".join(f"{language}={value}" for language, value in values.items())
        return super().run_validation(data)


class OrByLanguage(serializers.Field[Any, Any, Any, Any]):
    """Lets a field also take an object with a value for each language."""

    def run_validation(self, data: Any = empty) -> Any:
        read = super().run_validation
        return _by_language(data, read) if isinstance(data, dict) else read(data)


@_or_by_language(TEXTS)
class ReferencesField(OrByLanguage, serializers.ListField):
    child = serializers.CharField(allow_blank=True)


@_or_by_language(TEXT)
class TranslationField(OrByLanguage, serializers.CharField):
    pass


def serializer_field(
    setting: Setting[Any], **options: Any
) -> "serializers.Field[Any, Any, Any, Any]":
    field = setting.field
    options |= {"label": capfirst(setting.label), "help_text": field.help_text or None}
    if field.choices:
        return serializers.ChoiceField(list(field.flatchoices), allow_blank=field.blank, **options)
    if isinstance(field, models.BooleanField):
        return serializers.BooleanField(**options)
    options |= {"validators": field.validators, "allow_null": field.null}
    if isinstance(field, models.DecimalField):
        return AmountField(field.max_digits, field.decimal_places, **options)
    if isinstance(field, models.IntegerField):
        return serializers.IntegerField(**options)
    if setting.by_language and not (setting.is_file or options.get("read_only")):
        kind = TargetsField if setting.name == TARGET else ByLanguageField
        return kind(allow_blank=field.blank, **options)
    return serializers.CharField(allow_blank=field.blank, **options)


class Input(serializers.Serializer[Any]):
    """A request's body. It refuses an unknown field, as a misspelling could waste money."""

    def to_internal_value(self, data: Any) -> Any:
        known = list(self.fields)
        if isinstance(data, Mapping) and (unknown := [name for name in data if name not in known]):
            close = difflib.get_close_matches(unknown[0][:100], known, n=1)
            remedy = f"Did you mean {close[0]}?" if close else "See the schema."
            raise ValidationError({unknown[0][:100]: f"There is no such field. {remedy}"})
        return super().to_internal_value(data)


class LanguageField(serializers.CharField):
    def __init__(self, *, many: bool = False, **kwargs: Any) -> None:
        super().__init__(max_length=100 if many else 35, **kwargs)
        self._normalise = normalise_languages if many else normalise_language

    def to_internal_value(self, data: Any) -> str:
        try:
            return self._normalise(super().to_internal_value(data))
        except UserError as error:
            raise ValidationError(str(error)) from None


def _name(**kwargs: Any) -> serializers.CharField:
    return serializers.CharField(max_length=100, validators=[validate_name], **kwargs)


def _optional_text(**kwargs: Any) -> serializers.CharField:
    return serializers.CharField(allow_blank=True, default="", **kwargs)


def _files(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.FileField(), default=list, help_text=help_text)


def _encoding() -> serializers.CharField:
    return _optional_text(help_text="Of files that are not Unicode, if it is not recognised.")


class SentenceInput(Input):
    id = serializers.CharField(required=False, help_text="By default, its place in the list.")
    text = serializers.CharField()
    references = ReferencesField(default=list)
    translation = TranslationField(allow_blank=True, default="", help_text="From your own system.")
    document = _optional_text()
    context = _optional_text(help_text="Shown to workers.")  # type: ignore[assignment]
    outputs = serializers.DictField(
        child=serializers.CharField(allow_blank=True), default=dict, help_text="By system."
    )


class SentencesInput(Input):
    """Sentences to import: either `sentences`, or a `file` in a multipart form."""

    sentences = serializers.ListField(child=SentenceInput(), required=False, min_length=1)
    file = _files("One, or a template and its catalogues, or a zip of those.")
    references = _files("A file’s name may give its language: news.de.txt, or de=news.txt.")
    translation = _files("One for each language.")
    systems = _files("Each is named after its file.")
    format = serializers.ChoiceField(
        list(FORMATS), default="", help_text="Default: by extension or content."
    )
    encoding = _encoding()
    id_column = _optional_text()
    text_column = _optional_text()
    reference_columns = serializers.ListField(child=serializers.CharField(), default=list)
    translation_column = _optional_text()
    document_column = _optional_text()
    system_columns = serializers.ListField(child=serializers.CharField(), default=list)
    context_columns = serializers.ListField(
        child=serializers.CharField(allow_blank=True), default=list, help_text="A blank for none."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if bool(attrs["file"]) == ("sentences" in attrs):
            raise ValidationError("Give either sentences as JSON, or a file in a multipart form.")
        return attrs


class ReleaseInput(SentencesInput):
    """All the sentences of the next release."""

    preview = serializers.BooleanField(default=False, help_text="Say what it does; store nothing.")


class CorpusInput(SentencesInput):
    name = _name()
    source_language = LanguageField()
    target_language = TargetsField(allow_blank=True, default="", max_length=1000)
    description = _optional_text()


class SettingsInput(Input):
    def get_fields(self) -> dict[str, Any]:
        settings = {n: serializer_field(each, required=False) for n, each in all_settings().items()}
        return super().get_fields() | settings

    def to_internal_value(self, data: Any) -> Any:
        # DRF would take a form that omits a setting for one with its box unticked.
        if isinstance(data, QueryDict):
            data = {name: given if name == TARGET else given[-1] for name, given in data.lists()}
        return super().to_internal_value(data)


class LanguageInput(Input):
    """A target language to add, with any settings of its own."""

    language = LanguageField()

    def get_fields(self) -> dict[str, Any]:
        own = (each for each in all_settings().values() if each.by_language and each.name != TARGET)
        fields = {each.name: serializer_field(each, required=False) for each in own}
        return super().get_fields() | fields


class CampaignInput(SettingsInput):
    name = _name()
    corpus = _name()
    preset = serializers.ChoiceField(list(preset_choices().items()), default=DEFAULT_PRESET)


class RewriteInput(serializers.Serializer[Any]):
    text = serializers.CharField()
    rewrite = serializers.CharField()


class ImproveInput(Input):
    texts = serializers.ListField(child=serializers.CharField(), min_length=1, max_length=1000)
    source_language = LanguageField()
    target_language = TargetsField(max_length=1000)
    engine = ByLanguageField(allow_blank=True, default="", max_length=1000)
    memory = serializers.ListField(child=RewriteInput(), default=list)
    wait = serializers.IntegerField(
        min_value=0, max_value=60, default=30, help_text="The most seconds to wait for the results."
    )


class CloneInput(Input):
    name = _name()


class FixInput(Input):
    system = serializers.CharField(default="", allow_blank=True, help_text="By default, the worst.")
    engine = serializers.CharField(
        default="",
        allow_blank=True,
        help_text="By default that system if errpara ran it, and otherwise `file`.",
    )


class DatasetInput(Input):
    file = serializers.FileField(help_text="A dataset.zip.")
    name = _name(default="", help_text="By default, the name that it had.")


class MemberInput(Input):
    username = serializers.CharField(max_length=150)
    role = serializers.ChoiceField(ROLE_CHOICES)


class PlaceInput(Input):
    start = serializers.IntegerField(min_value=0, help_text="In code points.")
    end = serializers.IntegerField(min_value=1, help_text="Exclusive.")


class SpanInput(PlaceInput):
    sentence = serializers.CharField(max_length=200)


class DeliveryInput(Input):
    shape = serializers.ChoiceField(SHAPES, default="", help_text="Default: as the corpus came in.")


class OverruleInput(Input):
    sentence = serializers.CharField(max_length=200)
    chosen = serializers.CharField(
        allow_null=True,
        help_text="The text of a variant, or the sentence’s own. Null undoes an earlier choice.",
    )


class TranslationsInput(Input):
    texts = serializers.FileField(help_text="The pending texts.")
    translations = serializers.FileField(help_text="Line by line.")
    encoding = _encoding()


class SpeakerInput(Input):
    languages = LanguageField(many=True, allow_blank=True, default="", help_text="Such as: en fr")
    is_expert = serializers.BooleanField(default=False)
    is_blind = serializers.BooleanField(default=False, help_text="Translates back only.")


class LinksInput(SpeakerInput):
    count = serializers.IntegerField(min_value=1, max_value=MAX_LINKS_AT_ONCE)


class ItemsInput(SpeakerInput):
    layout = serializers.ChoiceField(list(LAYOUTS), default="items")
    worker = _optional_text(max_length=100, help_text="For whom a slot of each HIT is kept.")


class ReceiverInput(Input):
    worker = _optional_text(max_length=100, help_text="Default: the file with no name.")


class AnswersInput(Input):
    file = serializers.FileField(help_text="CSV or xlsx with Input and Answer columns.")
    worker = _optional_text(help_text="For rows with no WorkerId.")
    encoding = _encoding()


class ChannelInput(Input):
    channel = serializers.ChoiceField(PUBLISHABLE)


class QuoteInput(ChannelInput):
    kind = serializers.ChoiceField(list(KINDS), required=False, help_text="Default: every kind.")
    limit = serializers.IntegerField(
        min_value=1, max_value=10**9, required=False, help_text="The most HITs of a kind."
    )


class PublishInput(QuoteInput):
    max_total = AmountField(
        20,
        5,
        min_value=0,
        help_text="The cost that you accept: a quote’s total, or up to its total_in_all for HITs "
        "that open later too.",
    )


def _assignments(**kwargs: Any) -> serializers.ListField:
    ids = serializers.IntegerField(min_value=1, max_value=MAX_ID)
    return serializers.ListField(child=ids, max_length=10_000, **kwargs)


class ApprovalInput(Input):
    assignments = _assignments(
        required=False, help_text="By default, the waiting work of workers who have no flag."
    )


class RejectionInput(Input):
    assignments = _assignments()
    feedback = serializers.CharField(help_text="For the worker.")
