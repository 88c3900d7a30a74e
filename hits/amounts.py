"""Sums of money, always as Decimal."""

import re
import unicodedata
from decimal import ROUND_HALF_UP, Decimal, InvalidOperation
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db import models

CENT = Decimal("0.01")
ZERO = Decimal(0)
SIGNS = {"USD": "$", "GBP": "£", "EUR": "€"}

_TYPED = re.compile(r"(?P<before>[^\d.,+-]*)(?P<figure>.*\d[.,]?)(?P<after>\D*)")
_PLAIN = re.compile(r"[+-]?\d*[.,]?\d*([eE][+-]?\d{1,3})?")
# The mark between groups is not the one before the cents. In India, groups have two digits.
_GROUPED = re.compile(
    r"[1-9]\d{0,2}(?P<mark>[ ',.])(\d{2,3}(?P=mark))*\d{3}((?!(?P=mark))[.,]\d+)?"
)
_OTHER_MARKS = str.maketrans("’٫٬", "'.'")
_LONGEST_TYPED = 50


def read_amount(text: str, currency: str, *, places: int = 2) -> Decimal:
    """Read an amount as people type it in any country: 1.50, 1,50, 1.234,56 or $2.

    Raises ValidationError if it could mean two things. With more `places` than two, 1.234 cannot.
    """
    typed = unicodedata.normalize("NFKC", text).translate(_OTHER_MARKS).strip()
    unreadable = ValidationError(f"'{text[:_LONGEST_TYPED]}' is not an amount, such as 1.50.")
    if len(typed) > _LONGEST_TYPED or not (parts := _TYPED.fullmatch(typed)):
        raise unreadable
    figure = parts["figure"]
    for unit in filter(None, (parts["before"].strip(), parts["after"].strip())):
        if unit.upper() not in (currency, SIGNS.get(currency)):
            raise ValidationError(f"Amounts here are in {currency}, and '{text}' says {unit}.")
    is_plain, grouped = _PLAIN.fullmatch(figure), _GROUPED.fullmatch(figure)
    if is_plain and grouped and (places <= 2 or grouped["mark"] == ","):
        whole, _, rest = figure.partition(grouped["mark"])
        raise ValidationError(
            f"In '{text}', the '{grouped['mark']}' could mark thousands or decimals. "
            f"Write {whole}{rest}, or give two decimal places, as in {whole}.{rest[:2]}."
        )
    if not is_plain:
        if not grouped:
            raise unreadable
        figure = figure.replace(grouped["mark"], "")
    try:
        return Decimal(figure.replace(",", "."))
    except InvalidOperation:
        raise unreadable from None


class AmountField(forms.DecimalField):
    """An amount in a text box, since a browser's box for numbers drops the comma from 1,50."""

    widget = forms.TextInput({"inputmode": "decimal", "size": 10})
    currency = "USD"

    def to_python(self, value: Any) -> Any:
        if isinstance(value, str):
            return read_amount(value, self.currency) if value.strip() else None
        return super().to_python(value)


def pay_field(**options: Any) -> Any:
    """What a worker gets, in whole cents."""
    return models.DecimalField(max_digits=10, decimal_places=2, **options)


def cost_field(**options: Any) -> Any:
    """What the researcher pays. Fees come in fractions of a cent, which add up."""
    return models.DecimalField(max_digits=14, decimal_places=5, default=ZERO, **options)


def to_cents(amount: Decimal) -> Decimal:
    return amount.quantize(CENT, ROUND_HALF_UP)


def money(amount: Decimal, currency: str) -> str:
    return _in_currency(to_cents(amount), currency)


def fine_money(amount: Decimal, currency: str) -> str:
    """Write an amount, with two significant digits below ten cents, as in $0.0047."""
    rounded = Decimal(f"{amount:.2g}").normalize()
    is_fine = abs(rounded) < 10 * CENT and rounded != to_cents(rounded)
    return _in_currency(rounded if is_fine else to_cents(amount), currency)


def _in_currency(amount: Decimal, currency: str) -> str:
    sign, figure, minus = SIGNS.get(currency), f"{abs(amount):,f}", "-" * (amount < 0)
    return f"{minus}{sign}{figure}" if sign else f"{minus}{figure} {currency}"


def left_over(amount: Decimal, currency: str) -> str:
    """Say what is left of a budget, or how far over it is: a cap can be lowered at any time."""
    is_over = to_cents(amount) < 0
    return f"{money(abs(amount), currency)} {'over the cap' if is_over else 'left'}"


def hourly(pay: Decimal, seconds: float) -> Decimal:
    return to_cents(pay * 3600 / Decimal(max(seconds, 1)))
