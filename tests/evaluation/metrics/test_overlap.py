import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU, CHRF

from evaluation.metrics.overlap import Bleu, Chrf

SENTENCE = st.lists(st.sampled_from(["a", "b", "cat", "sat", "on", "."]), max_size=8).map(" ".join)
PAIRS = st.lists(st.tuples(SENTENCE, SENTENCE), min_size=1, max_size=4)


@pytest.mark.parametrize(("ours", "theirs"), [(Chrf("en"), CHRF()), (Bleu("en"), BLEU())])
@settings(derandomize=True, max_examples=300, deadline=None)
@given(pairs=PAIRS)
def test_summed_counts_give_the_corpus_score(ours, theirs, pairs):
    sums = np.sum([ours.statistics(made, [wanted]) for made, wanted in pairs], axis=0)
    outputs, references = map(list, zip(*pairs, strict=True))
    assert ours.score(sums.tolist()) == theirs.corpus_score(outputs, [references]).score


@pytest.mark.parametrize(("ours", "theirs"), [(Chrf("en"), CHRF()), (Bleu("en"), BLEU())])
@settings(derandomize=True, max_examples=300, deadline=None)
@given(rows=st.lists(st.tuples(SENTENCE, SENTENCE, SENTENCE), min_size=1, max_size=4))
def test_two_references_give_sacrebleus_score(ours, theirs, rows):
    statistics = [ours.statistics(made, references) for made, *references in rows]
    outputs, *streams = map(list, zip(*rows, strict=True))
    assert ours.corpus_score(statistics) == theirs.corpus_score(outputs, streams).score
