import math

import pytest

from errpara.studies.error_driven.buying import Round, Rule, round_size, unmended, worth
from evaluation.spans.proposals import Proposal
from evaluation.spans.variants import Replacement

EVERYTHING = Rule(3, first_writers=3, most_votes=3, first_votes=3, stops_when_settled=False)
FRUGAL = Rule(3, first_writers=1, most_votes=3, first_votes=1, stops_when_settled=True)


@pytest.mark.parametrize(
    ("rule", "asked", "refused", "others", "wanted"),
    [
        (EVERYTHING, 3, 3, 9, 0),
        (FRUGAL, 1, 0, 9, 0),
        (FRUGAL, 1, 1, 9, 1),
        (FRUGAL, 2, 1, 9, 0),
        (FRUGAL, 2, 2, 0, 0),
        (FRUGAL, 3, 3, math.inf, 0),
    ],
)
def test_writers(rule, asked, refused, others, wanted):
    assert rule.writers_wanted(asked=asked, refused=refused, others=others) == wanted


@pytest.mark.parametrize(
    ("rule", "cast", "is_settled", "others", "wanted"),
    [
        (EVERYTHING, 0, False, math.inf, 3),
        (EVERYTHING, 1, True, math.inf, 2),
        (FRUGAL, 0, False, 0, 1),
        (FRUGAL, 1, True, 9, 0),
        (FRUGAL, 1, False, 9, 1),
        (FRUGAL, 1, False, 0, 0),
        (FRUGAL, 2, False, -1, 0),
        (FRUGAL, 3, False, math.inf, 0),
    ],
)
def test_votes(rule, cast, is_settled, others, wanted):
    assert rule.votes_wanted(cast=cast, is_settled=is_settled, others=others) == wanted


def test_the_first_round_is_small_and_the_others_double():
    assert [round_size(sentences=n, last=None, least=5) for n in (3, 50, 1000)] == [5, 6, 120]
    assert round_size(sentences=880, last=Round(120, 60), least=5) == 240
    assert [Round(10, good).pays for good in (1, 2)] == [False, True]


def test_a_span_counts_until_half_of_it_is_mended():
    text, spans = "u read teh grim verdict", [Proposal(0, 1, 0.9), Proposal(7, 23, 0.5)]
    left = unmended(spans, [Replacement(0, 1, "You"), Replacement(7, 10, "the")])
    assert (left, worth(text, left)) == (spans[1:], 1.5 / 13)
