import random

import pytest

from evaluation.error_marks import MQM_WEIGHTS, Mark, penalty, stretches
from evaluation.statistics import adaptive, agreement
from evaluation.statistics.comparisons import compare_systems, levels


@pytest.mark.parametrize(
    ("severity", "category", "cost"),
    [
        ("minor", "Style/Awkward", 1),
        ("major", "Fluency/Punctuation", 5),
        ("minor", "Fluency/Punctuation", 0.1),
        ("major", "Non-translation!", 25),
        ("neutral", "Other", 0),
        ("major", "Source error", 0),
        ("major", "source_issue", 0),
        ("major", "Accuracy/Source language fragment", 5),
        ("major", "Accuracy/Creative Reinterpretation", 0),
        ("minor", "Linguistic conventions/Punctuation", 0.1),
        ("minor", "Source error/Punctuation", 0.1),
        ("minor", "Non_translation", 25),
        ("non-translation", "", 25),
        ("neutral", "Non-translation", 0),
        ("trivial", "Style", 0.1),
        ("critical", "Other", 5),
    ],
)
def test_mqm_weights(severity, category, cost):
    assert penalty([Mark(0, 1, severity, category)]) == cost


def test_ones_own_weights_replace_the_standard_ones_that_are_no_longer():
    own = MQM_WEIGHTS | {"fluency": 2, "non-translation": 9, "source text": 3}
    costs = {"Fluency/Grammar": 2, "Fluency/Punctuation": 0.1, "Non translation": 9}
    for category, cost in (costs | {"Source text": 3}).items():
        assert penalty([Mark(0, 1, "minor", category)], own) == cost


def test_overlapping_marks_show_the_worse():
    marks = [Mark(0, 4, "minor"), Mark(2, 6, "major"), Mark(None, None, "major")]
    assert stretches("abcdefg", marks) == [
        ("ab", "minor"),
        ("cd", "major nested"),
        ("ef", "major"),
        ("g", ""),
    ]


def test_an_error_within_another_is_shown_and_costs_its_own():
    marks = [Mark(0, 7, "major"), Mark(2, 4, "minor")]
    assert stretches("abcdefg", marks) == [
        ("ab", "major"),
        ("cd", "minor nested"),
        ("efg", "major"),
    ]
    assert penalty(marks) == 6


def test_a_system_rated_only_on_easy_segments_does_not_win_by_that():
    scores = {"good": {"easy": 90, "hard": 30}, "poor": {"easy": 80}}
    assert levels(scores) == pytest.approx({"good": 60, "poor": 50})
    assert [each.system for each in compare_systems(scores)] == ["good", "poor"]


def test_alpha_is_krippendorffs_own_for_his_example():
    """From "Computing Krippendorff's Alpha-Reliability" (2011): four observers, twelve units."""
    units = [
        "111",
        "2232",
        "3333",
        "3333",
        "2222",
        "1234",
        "4444",
        "1121",
        "2222",
        "555",
        "11",
        "3",
    ]
    assert agreement.interval_alpha([[*map(int, u)] for u in units]) == pytest.approx(
        0.849, abs=1e-3
    )


def test_agreement_on_marks_and_of_metrics():
    assert agreement.mark_overlap([[[Mark(0, 4, "minor")], [Mark(2, 6, "major")]]]) == 0.5
    people, metric = {"a": 3, "b": 2, "c": 1, "d": 1}, {"a": 9, "b": 1, "c": 1, "d": 5}
    assert agreement.pairwise_accuracy([(people, metric)]) == 3.5 / 5


@pytest.mark.parametrize(("lead", "least", "most"), [(0, 0, 10), (10, 190, 200)])
def test_looking_after_every_rating_keeps_the_error_rate(lead, least, most):
    test, dice, found = adaptive.sequential_test(systems=2, usual_gap=25), random.Random(1), 0
    for _ in range(200):
        gaps = [dice.gauss(lead, 25) for _ in range(200)]
        sides = (gaps, [-gap for gap in gaps])
        found += any(test(side[:count]) for side in sides for count in range(1, 201, 3))
    assert least <= found <= most
