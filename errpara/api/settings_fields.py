"""A serializer's field for each declared setting."""

from decimal import Decimal
from typing import Any

from django.db import models
from django.utils.text import capfirst
from rest_framework import serializers

from errpara.campaigns.setting_groups import Setting
from hits.amounts import read_amount


class AmountField(serializers.DecimalField):
    """Text is read in the request's currency, or else in that of the serializer's context."""

    def to_internal_value(self, data: Any) -> Decimal:
        if isinstance(data, str):
            currency = self.root.initial_data.get("currency") or self.context.get("currency", "USD")
            data = read_amount(data, str(currency), places=self.decimal_places or 0)
        return super().to_internal_value(data)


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
    return serializers.CharField(allow_blank=field.blank, **options)
