from collections import Counter
from itertools import product
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import PermutationMethod, wilcoxon

from evaluation.statistics.rating_tasks import (
    check_rater,
    degrade,
    lay_out_task,
    left_out_of_files,
    plan,
)
from evaluation.statistics.signed_ranks import signed_rank_p

quick = settings(derandomize=True, max_examples=60, deadline=None)


def words(stem, count):
    return " ".join(f"{stem}{number}" for number in range(count))


DONORS = [words("x", 30)]


@pytest.mark.parametrize(
    ("size", "run"), [(1, 1), (2, 2), (5, 2), (6, 3), (9, 4), (16, 5), (20, 6), (21, 6), (40, 10)]
)
def test_the_run_grows_with_the_text(size, run):
    text = words("w", size)
    copy = degrade(text, DONORS, Random(size)).split()
    changed = [place for place, word in enumerate(text.split()) if copy[place] != word]
    assert len(copy) == size
    assert changed == list(range(changed[0], changed[0] + run))
    assert " ".join(copy[place] for place in changed) in DONORS[0]


def test_spacing_and_punctuation_outside_the_run_are_kept():
    copies = {degrade(" “can't  go,\tnow!” ", ["up high"], Random(seed)) for seed in range(20)}
    assert copies == {" “up high,\tnow!” ", " “can't  up high!” "}


def test_scripts_without_spaces_go_by_character():
    copies = {degrade("我喝茶。", ["山水"], Random(seed)) for seed in range(20)}
    assert copies == {"山水茶。", "我山水。"}


@pytest.mark.parametrize(
    ("text", "donors"),
    [("", DONORS), ("?!", DONORS), ("a b", []), ("a b", ["c"]), ("a b c", ["A b c."])],
)
def test_degrading_can_be_impossible(text, donors):
    assert degrade(text, donors, Random(0)) is None


@quick
@given(st.lists(st.text("abA 山ก้.'😀", max_size=20), min_size=1, max_size=4), st.integers())
def test_a_copy_always_differs(texts, seed):
    assert degrade(texts[0], texts, Random(seed)) != texts[0]


@quick
@given(st.integers(0, 90), st.integers(0, 20), st.integers())
def test_a_task_has_every_text_once_and_controls_far_from_partners(size, controls, seed):
    texts = [words(f"t{index}w", 4) for index in range(size)]
    slots = lay_out_task(texts, controls=controls, donors=DONORS, dice=Random(seed))
    assert slots == lay_out_task(texts, controls=controls, donors=DONORS, dice=Random(seed))
    assert sorted(slot[:2] for slot in slots if not slot.is_control) == list(enumerate(texts))
    places = {(slot.index, slot.is_control): place for place, slot in enumerate(slots)}
    assert len(places) == size + min(size, controls)
    assert len({slot.text for slot in slots}) == len(slots) <= size + controls
    for place, slot in enumerate(slots):
        if slot.is_control and size >= controls:
            assert abs(place - places[slot.index, False]) >= min(0.4 * len(slots), len(slots) // 2)


def test_any_place_is_as_likely_to_hold_a_control():
    dice, texts = Random(0), words("w", 17).split()
    tasks = [lay_out_task(texts, controls=3, donors=DONORS, dice=dice) for _ in range(600)]
    counts = Counter(place for task in tasks for place, slot in enumerate(task) if slot.is_control)
    assert all(60 < counts[place] < 120 for place in range(20))


def test_a_text_that_cannot_be_degraded_or_is_repeated_adds_no_control():
    slots = lay_out_task(["...", "yes", "yes"], controls=3, donors=["no"], dice=Random(0))
    assert sum(slot.is_control for slot in slots) == 1


def rater_p_value(pairs):
    real = {at: score for at, (score, _) in enumerate(pairs)}
    return check_rater(real, {at: [copy] for at, (_, copy) in enumerate(pairs)}).p_value


@pytest.mark.parametrize(("size", "in_file"), [(2, 14), (6, 18), (34, 46), (35, 35), (88, 88)])
def test_a_task_of_any_size_has_enough_controls_for_a_test(size, in_file):
    texts = [words(f"t{index}w", 12) for index in range(size)]
    slots = lay_out_task(texts, controls=12, donors=texts, dice=Random(0))
    assert len(slots) == size + 12
    assert len(slots) - len(left_out_of_files(slots)) == in_file


def test_copies_of_one_text_are_not_taken_for_separate_pairs():
    assert check_rater({"a": 90}, {"a": [10] * 12}).p_value == 1 / 13
    assert check_rater({"a": 90, "b": 80}, {"a": [10] * 6, "b": [20] * 6}) == (12, 1 / 49, True)


def test_of_all_the_ways_to_score_twelve_pairs_under_one_in_40_passes():
    checks = (
        check_rater(
            {n: (n + 1) * signs[n] for n in range(12)},
            {n: [-(n + 1) * signs[n]] for n in range(12)},
        )
        for signs in product([1, -1], repeat=12)
    )
    assert 90 < sum(check.is_passed for check in checks) < 4096 / 40


def test_of_all_the_ways_to_score_a_tiny_hit_under_one_in_25_passes():
    scores = [[90, 70, 20, 0], [85, 60, 55, 10], [100, 45, 30, 5], [75, 65, 40, 15]]
    checks = (
        check_rater(
            dict(enumerate(real)),
            {n: [each for each in scores[n] if each != real[n]] for n in range(4)},
        )
        for real in product(*scores)
    )
    assert 256 / 40 < sum(check.is_passed for check in checks) < 256 / 25


def test_a_careful_marker_passes_though_damage_covers_the_errors_of_a_bad_system():
    penalties = [[1, 5], [0, 5], [5, 11], [0, 6], [11, 6], [0, 0]]
    penalties += [[12, 11, 7], [1, 5, 5], [0, 5, 5]]
    real = {text: -own for text, (own, *_) in enumerate(penalties)}
    controls = {text: [-each for each in copies] for text, (_, *copies) in enumerate(penalties)}
    assert check_rater(real, controls).is_passed


def test_p_values():
    assert rater_p_value([(90, 10)] * 4) is None
    assert rater_p_value([(90, 10)] * 5) == 1 / 32
    assert rater_p_value([(10, 90)] * 5) == rater_p_value([(50, 50)] * 5) == 1
    assert rater_p_value([(50, 50)] * 4 + [(90, 10)]) == 0.5
    assert rater_p_value([(90, 10)] * 60) < 1e-9


@settings(quick, max_examples=20)
@given(st.lists(st.sampled_from([-3, -2, -1, 1, 2, 3]), min_size=5, max_size=7))
def test_p_values_with_ties_are_exact(drops):
    expected = wilcoxon(drops, alternative="greater", method=PermutationMethod()).pvalue
    assert signed_rank_p(drops) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("tasks", "each", "expected"), [(27, 2, (54, 9504)), (1, 2, (4, 352)), (4, 3, (6, 1408))]
)
def test_plan(tasks, each, expected):
    assert plan(tasks=tasks, candidates_per_task=88, redundancy=4, tasks_per_rater=each) == expected


def test_long_texts_of_one_word_are_soon_found_to_have_nothing_to_swap():
    dice = Random(0)
    assert degrade("房" * 3000, ["房" * 2999], dice) is None
    assert degrade("房" * 2999 + "子", ["房" * 2999], dice) == "房" * 3000
