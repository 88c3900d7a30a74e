from errpara.nlp.paraphrasers.local import LocalParaphraser
from evaluation.text.ranges import Range


def test_a_real_model_gives_at_most_three_replacements_that_differ_from_the_span(real_models):
    paraphraser = LocalParaphraser("google/flan-t5-small", "en")
    (found,) = paraphraser.paraphrase([("The council put off the vote.", Range(12, 19))])

    assert paraphraser.signature.startswith("hf:flan-t5-small@")
    assert len(found) == len(set(found)) <= 3
    assert all(each.strip() and each != "put off" for each in found)
