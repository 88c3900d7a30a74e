from decimal import Decimal

import pytest
from django.core.exceptions import ValidationError

from hits.amounts import read_amount

MEANT = {
    "1.50": ["1.50", "1,50", "1,5", " 1.5 ", "$1.50", "1,50 $", "usd 1.50", "１．５０", "١٫٥٠"],
    "1234.56": ["1.234,56", "1,234.56", "1 234,56", "1\u202f234,56", "1’234.56", "1234,56"],
    "1000": ["1000", "1 000", "1,000.00", "1.000,00", "1E+3"],
    "1000000": ["1,000,000", "1.000.000", "10,00,000"],
    "0.125": ["0,125", ".125"],
    "-2": ["-2", "$-2"],
}


@pytest.mark.parametrize(("meant", "typed"), MEANT.items())
def test_an_amount_is_read_as_it_was_meant(meant, typed):
    assert {read_amount(each, "USD") for each in typed} == {Decimal(meant)}


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("1,000", "',' could mark thousands or decimals. Write 1000, or .* 1.00"),
        ("12.500", "'.' could mark thousands or decimals"),
        ("€2", "in USD, and '€2' says €"),
        ("50c", "says c"),
        *((each, "not an amount") for each in ("", "NaN", "1,2,3", "1.234.56", "1 50", "1.50,25")),
        ("9" * 5000, "not an amount"),
    ],
    ids=lambda value: value[:10],
)
def test_an_unclear_amount_is_refused_with_its_cause(typed, cause):
    with pytest.raises(ValidationError, match=cause):
        read_amount(typed, "USD")


def test_a_total_with_fractions_of_a_cent_is_not_unclear():
    assert read_amount("1.234", "USD", places=5) == Decimal("1.234")
