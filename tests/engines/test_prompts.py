import json

import pytest

from errpara.engines.neural.checkpoint import Checkpoint
from errpara.engines.neural.prompts import find_prompt


def checkpoint(folder, vocabulary, **settings):
    made = Checkpoint(folder)
    made.originals.mkdir()
    (made.originals / "config.json").write_text(json.dumps(settings))
    (folder / "shared_vocabulary.json").write_text(json.dumps(vocabulary))
    return made


@pytest.mark.parametrize(
    ("target", "label"),
    [("ar", ">>ara<<"), ("zh-HK", ">>cmn_Hant<<"), ("pt-BR", ">>pt_BR<<"), ("pt-AO", ">>pt<<")],
)
def test_marian_labels(tmp_path, target, label):
    labels = [">>ara<<", ">>arz<<", ">>cmn<<", ">>cmn_Hant<<", ">>pt<<", ">>pt_BR<<"]
    model = checkpoint(tmp_path, labels, model_type="marian", source_lang="eng")
    prompt = find_prompt(model, "en", target)
    assert (prompt.declared, prompt.source_tokens) == (True, (label,))
    assert not find_prompt(model, "de", target).declared


def test_nllb_labels_are_not_confused_with_pieces_of_words(tmp_path):
    vocabulary = ["eng_Latn", "arb_Arab", "zho_Hant", "de", "deu"]
    model = checkpoint(tmp_path, vocabulary, model_type="m2m_100")
    prompt = find_prompt(model, "ar", "zh-TW")
    assert (prompt.source_tokens, prompt.target_tokens) == (("arb_Arab",), ("zho_Hant",))
    assert find_prompt(model, "en", "de") is None
