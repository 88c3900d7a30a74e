import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu.metrics.ter import TER

from evaluation.metrics.edit_rates import TerMetric
from evaluation.ter import Ter, TerStatistics

SENTENCES = st.lists(st.sampled_from("abcdeA"), max_size=16).map(" ".join)
MIXED_SCRIPTS = st.lists(
    st.sampled_from([*"我狗かなカ𠮷。，aΣİ1.,-' \n\u3000", "'s", "&amp;", "&quot;"]), max_size=14
).map("".join)


@pytest.fixture(autouse=True, scope="module")
def _compiled_search():
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr("evaluation.ter.WORK_BEFORE_COMPILING", -1)
        yield


def test_a_few_sentences_need_no_compiled_search_and_many_get_it_at_once(monkeypatch):
    segment = ("d e f a b c g h", ["a b c d e f g", "x", ""])
    expected = Ter("es").statistics(*segment)
    monkeypatch.setattr("evaluation.ter.WORK_BEFORE_COMPILING", 10_000)
    monkeypatch.setattr(Ter, "_work", 0)
    for unused, count in (("_compiled_edits", 3), ("_sacrebleu_edits", 10)):
        with monkeypatch.context() as patch:
            patch.delattr(f"evaluation.ter.{unused}")
            assert Ter("es").statistics_of([segment] * count) == [expected] * count


def assert_equals_sacrebleu(hypothesis, references, language="es"):
    asian = language != "es"
    expected = TER(normalized=asian, asian_support=asian).sentence_score(hypothesis, references)
    statistics = Ter(language).statistics(hypothesis, references)
    assert statistics == (expected.num_edits, expected.ref_length)
    assert statistics.score == expected.score


@pytest.mark.parametrize(
    ("hypothesis", "references", "edits", "length", "score"),
    [
        ("a b c d", ["A  b c d\r"], 0, 4, 0),
        ("c d a b", ["a b c d"], 1, 4, 25),
        ("a b.", ["a b"], 1, 2, 50),
        ("x y z", ["a"], 3, 1, 300),
        ("a b c", ["x", "a b d"], 1, 2, 50),
        ("", ["a b"], 2, 2, 100),
        ("a b", [""], 2, 0, 100),
        ("", [" "], 0, 0, 0),
    ],
)
def test_edge_cases(hypothesis, references, edits, length, score):
    statistics = Ter("es").statistics(hypothesis, references)
    assert (*statistics, statistics.score) == (edits, length, score)


@pytest.mark.parametrize("language", ["zh", "zh-Hans", "ZH_tw", "ja", "ja-JP"])
def test_chinese_and_japanese_are_scored_by_character(language):
    assert Ter(language).statistics("我喜欢狗", ["我喜欢猫"]).score == 25
    assert "asian:yes" in Ter(language).signature


def test_tokenized_chinese_keeps_its_words():
    ter = Ter("zh", tokenized=True)
    assert ter.statistics("我 喜欢 狗", ["我 喜欢 猫"]) == (1, 3)
    assert "asian:no" in ter.signature


def test_a_run_of_kana_is_one_token():
    assert Ter("ja").statistics("犬が好きだ", ["犬が好きです"]) == (1, 4)


@pytest.mark.parametrize("references", [[], "a b"])
def test_references_must_be_a_list_of_some(references):
    with pytest.raises(ValueError, match="list of one or more"):
        Ter("es").statistics("a", references)


def test_corpus_score_weights_by_length():
    assert TerMetric("en").corpus_score(iter([TerStatistics(1, 1), TerStatistics(0, 3)])) == 25


@settings(derandomize=True, deadline=None, max_examples=200)
@given(SENTENCES, st.lists(SENTENCES, min_size=1, max_size=3))
def test_equals_sacrebleu(hypothesis, references):
    assert_equals_sacrebleu(hypothesis, references)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(MIXED_SCRIPTS, MIXED_SCRIPTS)
def test_equals_sacrebleu_by_character(hypothesis, reference):
    assert_equals_sacrebleu(hypothesis, [reference], "zh")


def test_a_reference_is_normalised_twice_as_in_sacrebleu():
    assert_equals_sacrebleu("joe's, 狗", ["joe's, 狗"], "zh")


def test_splits_the_same_characters_as_sacrebleu():
    for block in range(0x2E00, 0x10100, 0x100):
        assert_equals_sacrebleu("", ["x".join(map(chr, range(block, block + 0x100)))], "zh")


@pytest.mark.parametrize(
    ("hypothesis_length", "reference_length", "vocabulary"),
    [
        pytest.param(1, 130, 5, id="widened beam"),
        pytest.param(3, 160, 20, id="steep beam"),
        pytest.param(2, 100, 20, id="rows barely meet"),
        pytest.param(120, 3, 20, id="flat beam"),
        pytest.param(30, 70, 60, id="narrow beam"),
        pytest.param(30, 30, 2, id="too many shifts to try"),
    ],
)
def test_equals_sacrebleu_at_its_limits(hypothesis_length, reference_length, vocabulary):
    draw = random.Random(0).choices
    words = [f"w{number}" for number in range(vocabulary)]
    for _ in range(3):
        hypothesis, reference = draw(words, k=hypothesis_length), draw(words, k=reference_length)
        assert_equals_sacrebleu(" ".join(hypothesis), [" ".join(reference)])


@pytest.mark.parametrize(("block", "distance"), [(10, 12), (11, 12), (2, 50), (2, 51), (27, 30)])
def test_equals_sacrebleu_on_long_and_distant_blocks(block, distance):
    words = [f"w{number}" for number in range(block + distance)]
    assert_equals_sacrebleu(" ".join(words[block:] + words[:block]), [" ".join(words)])


def test_a_looping_translation():
    assert Ter("zh").statistics("狗" * 5000, ["狗猫" * 2500]) == (2500, 5000)
