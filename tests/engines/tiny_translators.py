"""Real Transformers models that know a few sentences by heart, and say the same on any processor.

Nothing is trained, solved for or drawn at random. The weights are a table: attention gathers the
source's pieces, and one unit for each step of each translation names the piece that comes next.
"""

import json
from itertools import pairwise

import sentencepiece
import torch
import transformers
from transformers.models.m2m_100.tokenization_m2m_100 import FAIRSEQ_LANGUAGE_CODES

SENTENCES = {
    "en": ["The shop closed at 5.", "We left at 7.", "The dog sleeps."],
    "de": ["Der Laden schloss um 5.", "Wir gingen um 7.", "Der Hund schläft."],
    "zh-Hans": ["商店五点关门。", "我们七点离开。", "狗在睡觉。"],
    "zh-Hant": ["商店五點關門。", "我們七點離開。", "狗在睡覺。"],
}
SLOTS = 48  # one for each piece that the sentences use, and slot 0 for all the others
SIZES = {
    "d_model": 4 * SLOTS,
    "encoder_layers": 1,
    "decoder_layers": 1,
    "encoder_attention_heads": 2,
    "decoder_attention_heads": 2,
    "encoder_ffn_dim": 64,
    "decoder_ffn_dim": 64,
    "max_position_embeddings": 512,
    "activation_function": "relu",
    "scale_embedding": False,
    "tie_word_embeddings": False,
}
# A slot has four columns: the piece just said, a piece of the source, the piece to say next, and
# minus their sum, so that layer normalisation leaves a zero as it is.
SAID, SOURCE, NEXT, BALANCE = (torch.eye(4 * SLOTS)[column::4] for column in range(4))
LOUD = 1e6  # drowns the positions, which no checkpoint can set
MARGIN = 30


def make_marian(folder, source, target, labels=None):
    """`labels` maps each of several targets to the token that asks for it."""
    labels = labels or {target: ""}
    folder.mkdir()
    pieces = [*_pieces(folder / "source.spm", source), *_pieces(folder / "target.spm", *labels)]
    vocabulary = _vocabulary(
        folder, "</s>", "<unk>", *filter(None, labels.values()), *pieces, "<pad>"
    )
    tokenizer = transformers.MarianTokenizer(
        str(folder / "source.spm"),
        str(folder / "target.spm"),
        vocabulary,
        source_lang=source,
        target_lang=target,
    )
    pad = tokenizer.pad_token_id
    config = transformers.MarianConfig(
        vocab_size=pad + 1, pad_token_id=pad, decoder_start_token_id=pad, eos_token_id=0, **SIZES
    )
    examples = [
        tokenizer(label + text, text_target=translation)
        for language, label in labels.items()
        for text, translation in zip(SENTENCES[source], SENTENCES[language], strict=True)
    ]
    return _save(transformers.MarianMTModel(config), tokenizer, examples, folder)


def make_m2m100(folder):
    """Between English and German, both ways."""
    folder.mkdir()
    pieces = _pieces(folder / "sentencepiece.bpe.model", "en", "de")
    labels = [f"__{code}__" for code in FAIRSEQ_LANGUAGE_CODES["m2m100"]]
    tokenizer = transformers.M2M100Tokenizer(
        _vocabulary(folder, "<s>", "<pad>", "</s>", "<unk>", *pieces),
        str(folder / "sentencepiece.bpe.model"),
        additional_special_tokens=labels,  # as the published models list them
    )
    size = len(tokenizer.get_vocab()) + tokenizer.num_madeup_words
    examples = []
    for tokenizer.src_lang, tokenizer.tgt_lang in [("en", "de"), ("de", "en")]:
        pairs = zip(SENTENCES[tokenizer.src_lang], SENTENCES[tokenizer.tgt_lang], strict=True)
        examples += [tokenizer(text, text_target=translation) for text, translation in pairs]
    config = transformers.M2M100Config(vocab_size=size, **SIZES)
    return _save(transformers.M2M100ForConditionalGeneration(config), tokenizer, examples, folder)


def _pieces(file, *languages):
    with file.open("wb") as writer:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=(text for language in languages for text in SENTENCES[language]),
            model_writer=writer,
            model_type="bpe",
            vocab_size=200,
            hard_vocab_limit=False,
            minloglevel=2,
        )
    model = sentencepiece.SentencePieceProcessor(model_file=str(file))
    return [model.id_to_piece(index) for index in range(3, len(model))]


def _vocabulary(folder, *tokens):
    file = folder / "vocab.json"
    file.write_text(json.dumps({token: id_ for id_, token in enumerate(dict.fromkeys(tokens))}))
    return str(file)


@torch.no_grad()
def _save(model, tokenizer, examples, folder):
    start = model.config.decoder_start_token_id
    used = sorted({start}.union(*(each["input_ids"] + each["labels"] for each in examples)))
    slots = torch.zeros(model.config.vocab_size, dtype=int)
    slots[used] = torch.arange(len(used)) + 1

    for name, weights in model.named_parameters():
        weights.fill_(LOUD * (2 * SLOTS) ** -0.5 if name.endswith("layer_norm.weight") else 0)
    for half in (model.get_encoder(), model.get_decoder()):
        half.embed_tokens.weight.copy_(LOUD * (SAID - BALANCE)[slots])
        half.embed_tokens.weight[model.config.pad_token_id] = 0
    model.get_input_embeddings().weight.copy_(half.embed_tokens.weight)
    [layer] = model.get_decoder().layers
    # Marian starts from zeros. Only then is this heard.
    layer.self_attn.out_proj.bias.copy_(LOUD**0.5 * (SAID - BALANCE)[slots[start]])
    layer.encoder_attn.v_proj.weight.copy_(SAID.T @ SAID)
    layer.encoder_attn.out_proj.weight.copy_((SOURCE - BALANCE).T @ SAID)

    steps = [(each, step) for each in examples for step in pairwise([start, *each["labels"]])]
    for unit, (example, (said, following)) in enumerate(steps):
        # It fires after `said`, unless the source has a piece that this example lacks.
        foreign = SOURCE.sum(0) - SOURCE[slots[example["input_ids"]]].sum(0)
        layer.fc1.weight[unit] = SAID[slots[said]] - 16 * foreign
        layer.fc2.weight[:, unit] = (NEXT - BALANCE)[slots[following]]
    # The runners-up are pieces that lead nowhere, or other beams might end the search early.
    model.lm_head.weight[used] = MARGIN / LOUD * (3 * NEXT[slots[used]] - SAID.sum(0))
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
