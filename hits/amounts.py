"""Sums of money, always as Decimal."""

from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from django.db import models

CENT = Decimal("0.01")
ZERO = Decimal(0)
SIGNS = {"USD": "$", "GBP": "£", "EUR": "€"}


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
    """As `money`, but with two significant digits below ten cents, as in $0.0047."""
    rounded = Decimal(f"{amount:.2g}").normalize()
    is_fine = abs(rounded) < 10 * CENT and rounded != to_cents(rounded)
    return _in_currency(rounded if is_fine else to_cents(amount), currency)


def _in_currency(amount: Decimal, currency: str) -> str:
    sign, figure, minus = SIGNS.get(currency), f"{abs(amount):,f}", "-" * (amount < 0)
    return f"{minus}{sign}{figure}" if sign else f"{minus}{figure} {currency}"


def left_over(amount: Decimal, currency: str) -> str:
    """What is left of a budget. A cap can be lowered to below what is already promised."""
    is_over = to_cents(amount) < 0
    return f"{money(abs(amount), currency)} {'over the cap' if is_over else 'left'}"


def hourly(pay: Decimal, seconds: float) -> Decimal:
    return to_cents(pay * 3600 / Decimal(max(seconds, 1)))
