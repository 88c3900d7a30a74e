import json
import shutil

import pytest
import transformers
from safetensors.torch import load_file, save_file

from errpara.engines.base import EngineError
from errpara.engines.faults import find_fault
from errpara.engines.neural.conversion import converted
from errpara.engines.neural.model import END, MAX_INPUT_PIECES, Model, load_pieces
from errpara.engines.neural.prompts import Prompt, find_prompt
from errpara.engines.neural.translator import T5, HuggingFace
from errpara.engines.registry import choose_translator
from tests.engines.tiny_translators import SENTENCES, make_m2m100, make_marian

pytestmark = pytest.mark.slow

ENGLISH, GERMAN = SENTENCES["en"], SENTENCES["de"]


@pytest.fixture(scope="module")
def marian_back(tmp_path_factory):
    return make_marian(tmp_path_factory.mktemp("marian") / "back", "de", "en")


def test_marian_says_what_it_knows_in_the_order_asked(marian):
    texts = [*ENGLISH[::-1], ENGLISH[0]]
    assert HuggingFace(str(marian)).translate(texts, "en", "de") == [*GERMAN[::-1], GERMAN[0]]


@pytest.mark.parametrize(
    ("text", "translation"),
    [
        ("The shop closed at 5. We left at 7.", "Der Laden schloss um 5. Wir gingen um 7."),
        ("We left at 7.\n\nThe dog sleeps.", "Wir gingen um 7.\n\nDer Hund schläft."),
        ("😀 42", "😀 42"),
        ("🎉 We left at 7. 👍🏽 The dog sleeps.😀", "🎉 Wir gingen um 7. 👍🏽 Der Hund schläft.😀"),
        ("", ""),
    ],
)
def test_every_sentence_is_translated_and_the_rest_is_kept(marian, text, translation):
    assert HuggingFace(str(marian)).translate([text], "en", "de") == [translation]


def test_long_input_is_cut_into_parts_and_none_is_dropped(marian):
    model = Model(converted(str(marian)), Prompt(declared=True), "en", "de")
    text = ", ".join(["the dog sleeps"] * 300)
    parts = [text[start:end] for start, end in model._cut(text)]
    assert " ".join(parts) == text
    assert max(len(model._encode(part)) for part in parts) <= MAX_INPUT_PIECES


def test_output_that_is_cut_off_is_never_passed_off_as_whole(marian):
    model = Model(converted(str(marian)), Prompt(declared=True), "en", "de")
    assert model._read("The dog sleeps.", ["▁Der", "▁Hund", END]) == "Der Hund"
    assert model._read("The dog sleeps.", ["▁Der", "▁Hund"]) == ""
    assert find_fault("A dog.", model._read("A dog.", ["▁Hund"] * 30)) == "loops on 'Hund'"


def with_weights(marian, folder, change, **settings):
    shutil.copytree(marian, folder)
    weights = load_file(folder / "model.safetensors")
    change(weights)
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | settings))
    return str(folder)


@pytest.mark.parametrize("table", ["shared", "encoder.embed_tokens", "decoder.embed_tokens"])
def test_a_wrong_output_layer_gives_way_to_the_embeddings_that_it_should_be(
    marian, tmp_path, table
):
    def spoil(weights):
        """As published: one table of embeddings, beside an output layer that differs from it."""
        weights.pop("model.shared.weight", None)
        del weights["model.decoder.embed_tokens.weight"]
        weights[f"model.{table}.weight"] = weights.pop("model.encoder.embed_tokens.weight")

    spoilt = with_weights(marian, tmp_path / "spoilt", spoil, tie_word_embeddings=True)
    sound = with_weights(spoilt, tmp_path / "sound", lambda weights: weights.pop("lm_head.weight"))
    sound, spoilt = converted(sound), converted(spoilt)
    assert (spoilt.folder / "model.bin").read_bytes() == (sound.folder / "model.bin").read_bytes()
    assert (sound.origin.endswith("+tied"), spoilt.origin.endswith("+tied")) == (False, True)


def test_a_model_that_lacks_weights_is_refused(marian, tmp_path):
    name = "model.decoder.layers.0.fc1.weight"
    folder = with_weights(marian, tmp_path / "torn", lambda weights: weights.pop(name))
    with pytest.raises(EngineError, match=f"no weights for {name}"):
        converted(folder)


def test_a_one_way_model_is_not_run_backwards(marian):
    with pytest.raises(EngineError, match=r"de to en\. .* hf:FORWARD,BACK"):
        choose_translator(f"hf:{marian}", "en", "de")


def test_each_direction_finds_its_own_model(marian, marian_back):
    translator = HuggingFace(f"{marian},{marian_back}")
    assert translator.translate([" ".join(GERMAN)], "de", "en") == [" ".join(ENGLISH)]
    assert translator.translate(ENGLISH, "en", "de") == GERMAN


def test_placeholders_vouch_for_a_model_that_names_no_languages(marian, tmp_path):
    folder = shutil.copytree(marian, tmp_path / "en-de")
    settings = json.loads((folder / "tokenizer_config.json").read_text())
    settings |= {"source_lang": None, "target_lang": None}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    with pytest.raises(EngineError, match="No model"):
        HuggingFace(str(folder)).load("en", "de")
    translator = HuggingFace(f"{tmp_path}/{{source}}-{{target}}")
    assert translator.translate(ENGLISH, "en-GB", "de-AT") == GERMAN


def test_the_target_label_picks_the_script(tmp_path):
    labels = {"zh-Hans": ">>cmn_Hans<<", "zh-Hant": ">>cmn_Hant<<"}
    translator = HuggingFace(str(make_marian(tmp_path / "chinese", "en", "zho", labels)))
    assert translator.translate(ENGLISH, "en", "zh") == SENTENCES["zh-Hans"]
    assert translator.translate(ENGLISH, "en", "zh-TW") == SENTENCES["zh-Hant"]
    assert translator.load("en", "zh-Hans") != translator.load("en", "zh-Hant")
    with pytest.raises(EngineError, match="en to fr"):
        translator.load("en", "fr")


def test_one_m2m100_model_goes_both_ways(tmp_path):
    translator = HuggingFace(str(make_m2m100(tmp_path / "m2m")))
    assert translator.translate(ENGLISH, "en", "de") == GERMAN
    assert translator.translate(GERMAN, "de", "en") == ENGLISH


@pytest.mark.parametrize("family", ["marian", "labelled", "m2m100"])
def test_the_adapter_reads_and_says_what_transformers_does(family, marian, tmp_path):
    folder, label, options = marian, "", {}
    if family == "labelled":
        folder = make_marian(tmp_path / family, "en", "gem", {"de": (label := ">>deu<<")})
    elif family == "m2m100":
        folder = make_m2m100(tmp_path / family)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, src_lang="en")
    if family == "m2m100":
        options = {"forced_bos_token_id": tokenizer.get_lang_id("de")}
    theirs = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder)
    checkpoint = converted(str(folder))
    ours = Model(checkpoint, find_prompt(checkpoint, "en", "de"), "en", "de")

    for text, translation in zip(ENGLISH, GERMAN, strict=True):
        inputs = tokenizer(label + text, return_tensors="pt")
        assert ours._encode(text) == tokenizer.convert_ids_to_tokens(inputs.input_ids[0])
        said = theirs.generate(**inputs, **options, max_new_tokens=20)
        assert tokenizer.batch_decode(said, skip_special_tokens=True) == [translation]
        assert ours.translate([text]) == [translation]


def test_a_folders_signature_follows_its_content_and_not_its_place(marian, tmp_path):
    copy = shutil.copytree(marian, tmp_path / marian.name)
    signature = HuggingFace(str(marian)).load("en", "de")
    assert HuggingFace(str(copy)).load("en", "de") == signature
    with (copy / "config.json").open("a") as file:
        file.write("\n")
    assert HuggingFace(str(copy)).load("en", "de") != signature


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("model.safetensors", "broken", "Cannot convert"),
        ("config.json", "broken", "no config.json"),
        ("config.json", '{"model_type": "gpt2"}', "Use one of: marian, t5, m2m_100"),
    ],
)
def test_a_bad_folder_is_explained(marian, tmp_path, file, content, cause):
    folder = shutil.copytree(marian, tmp_path / "bad")
    (folder / file).write_text(content)
    with pytest.raises(EngineError, match=cause):
        HuggingFace(str(folder)).load("en", "de")


@pytest.mark.usefixtures("real_models")
class TestPublishedT5:
    def test_both_sentences_are_translated_whatever_the_neighbours(self):
        translator, texts = T5(), ["The house is small. We left at 7.", *ENGLISH]
        batch = translator.translate(texts, "en", "de")
        assert batch[0].startswith("Das Haus ist klein. Wir")
        assert "7" in batch[0]
        assert batch == [translator.translate([text], "en", "de")[0] for text in texts]

    def test_it_is_not_asked_for_a_direction_it_never_learnt(self):
        with pytest.raises(EngineError, match="de to en"):
            HuggingFace("google-t5/t5-small").load("de", "en")

    def test_tokenizer_json_serves_where_there_is_no_sentencepiece_file(self, tmp_path):
        originals = converted("google-t5/t5-small").originals
        shutil.copy(originals / "tokenizer.json", tmp_path)
        pieces, text = load_pieces(tmp_path), "Größere Häuser can't wait."
        assert pieces.split(text) == load_pieces(originals).split(text)
        assert pieces.join(pieces.split(text)) == text
