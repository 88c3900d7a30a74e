from itertools import combinations, pairwise, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluation.spans.variants import Replacement, build_variants, cut, moved, rewrite
from evaluation.text.ranges import Range

TEXT = "😀 a b c"
PARAPHRASES = {Range(2, 3): ["A", "Ä", "A"], Range(4, 5): [], Range(6, 7): ["X", "YY", "ZZZ"]}


def texts(paraphrases, text=TEXT, *, keep_own_words=False, cap=100, seed=1):
    built = build_variants(text, paraphrases, keep_own_words=keep_own_words, cap=cap, seed=seed)
    return [variant.text for variant in built.kept], built.is_capped


def test_two_and_three_give_six():
    variants, is_capped = texts(PARAPHRASES, cap=6)
    assert sorted(variants) == [f"😀 {a} b {c}" for a, c in product("AÄ", ["X", "YY", "ZZZ"])]
    assert not is_capped


def test_keeping_own_words_gives_all_but_the_original():
    variants, is_capped = texts(PARAPHRASES, keep_own_words=True, cap=11)
    assert (len(variants), is_capped, TEXT in variants) == (11, False, False)


def test_no_paraphrase_gives_no_variant():
    assert texts({}) == texts({}, keep_own_words=True) == ([], False)


def test_combinations_that_read_alike_count_once():
    variants, _ = texts({Range(0, 1): ["x", "x y"], Range(2, 3): ["y z", "z"]}, "a b")
    assert sorted(variants) == ["x y y z", "x y z", "x z"]


def test_an_astronomical_number_of_combinations_is_sampled_by_seed():
    many = {Range(i, i + 1): ["a", "b", "c"] for i in range(0, 160, 2)}
    first, again, other = (texts(many, "x " * 80, cap=50, seed=seed) for seed in (1, 1, 2))
    assert (len(set(first[0])), first[1]) == (50, True)
    assert first == again != other


words = st.text("ab😀𠮷 ", min_size=1, max_size=3)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(words, words, st.lists(words, min_size=1, max_size=2)), max_size=4))
def test_variants_equal_joining_the_pieces(parts):
    text, paraphrases, pieces = "", {}, []
    for gap, span, others in parts:
        text += gap + span
        paraphrases[Range(len(text) - len(span), len(text))] = others
        pieces += [[gap], others]
    built = build_variants(text, paraphrases, keep_own_words=False, cap=100, seed=1).kept
    assert {variant.text for variant in built} == set(map("".join, product(*pieces))) - {text}
    assert all(rewrite(text, variant.replacements) == variant.text for variant in built)


PLACES = st.tuples(st.integers(0, 5), st.integers(1, 3)).map(lambda p: Range(p[0], p[0] + p[1]))


@given(st.sets(PLACES, max_size=5))
def test_overlapping_paraphrases_give_every_set_that_does_not_overlap(places):
    text, words = "abcdefgh", {place: [f"<{place.start}-{place.end}>"] for place in places}
    built = build_variants(text, words, keep_own_words=True, cap=100, seed=0)
    expected = {
        some
        for size in range(1, len(places) + 1)
        for some in combinations(sorted(places), size)
        if all(a.end <= b.start for a, b in pairwise(some))
    }
    assert {tuple(each[:2] for each in made) for _, made in built.kept} == expected


@pytest.mark.parametrize(
    ("text", "new", "changes"),
    [
        ("u r late", "You are late.", [("u r", "You are"), ("late", "late.")]),
        ("it's fine", "it is fine", [("it's", "it is")]),
        ("going home", "I am going home", [("going", "I am going")]),
        ("a very big dog", "a big dog", [("a very", "a")]),
        ("well , yes", "well, yes", [("well ", "well")]),
        ("(a grim day)", "(a sad day)", [("grim", "sad")]),
        ("😀 我喜欢狗", "😀 我喜欢猫", [("狗", "猫")]),
        ("same", "same", []),
    ],
)
def test_a_rewrite_is_cut_into_changes_of_whole_words(text, new, changes):
    assert [(text[start:end], words) for start, end, words in cut(text, new)] == changes


SENTENCES = st.text("ab'. ,\u00a0😀我{}", min_size=1, max_size=14).filter(str.strip)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(SENTENCES, SENTENCES)
def test_the_changes_make_the_rewrite_and_none_is_empty_or_overlaps(text, new):
    changes = cut(text, new)
    assert rewrite(text, changes) == new
    assert all(start < end and words for start, end, words in changes)
    assert all(first.end <= second.start for first, second in pairwise(changes))


def test_a_place_moves_with_the_changes_before_it_and_takes_in_those_it_cuts():
    text = "u read teh grim verdict now"
    changes = [Replacement(0, 1, "You"), Replacement(7, 10, "the very"), Replacement(27, 27, "!")]
    new = rewrite(text, changes)
    places = [Range(2, 6), Range(9, 23), Range(11, 15)]
    assert [new[slice(*moved(each, changes))] for each in places] == [
        "read",
        "the very grim verdict",
        "grim",
    ]
