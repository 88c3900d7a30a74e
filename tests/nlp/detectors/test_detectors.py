"""With the real encoder and the shipped weights. The sentences are model-written."""

import io
import json
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from django.core.management import CommandError, call_command

from errpara.cli.base import open_text
from errpara.engines.aligning import load_aligner
from errpara.engines.base import EngineError
from errpara.nlp.detectors import make_detector, training
from errpara.nlp.detectors.examples import read_post_edited
from errpara.nlp.detectors.learned import SHIPPED, LearnedScorer, Network
from evaluation.errors import UserError
from evaluation.spans.proposals import count_words
from evaluation.text.tokens import tokenize

CLEAN = ("The old dog sleeps in the garden.", "Der alte Hund schläft im Garten.")
NOISY = ("The old dog sleeps in teh garden tbh.", "Der alte Hund schläft in teh Garten tbh.")
SPANS = "spans en.txt --source-lang en --target-lang de --parser chunks --translation de.txt"
TRAIN = "detector train own.npz --source-lang en"
LABELS = np.arange(64, dtype=np.float32) % 2
ROWS = np.column_stack([LABELS, np.ones(64), np.full(64, np.nan)]).astype(np.float32)


@pytest.fixture(autouse=True)
def _folder(real_models, tmp_path, monkeypatch):
    monkeypatch.delenv("ERRPARA_DETECTOR", raising=False)
    monkeypatch.chdir(tmp_path)
    write("en.txt", CLEAN[0], "", NOISY[0])
    write("de.txt", CLEAN[1], "", NOISY[1])


def write(name, *lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def run(line):
    output = io.StringIO()
    call_command(*line.split(), stdout=output, stderr=io.StringIO())
    return [json.loads(row) for row in output.getvalue().splitlines()]


def make(name="learned", **changes):
    settings = {"source": "en", "parser": "chunks"}
    return make_detector(name, **settings | {"max_tokens": 7, "seed": 1} | changes)


def scores(detector, text, translation):
    (found,) = detector.propose([text], [translation])
    return {text[start:end]: score for start, end, score in found}


@pytest.mark.parametrize(
    ("language", "text", "right", "wrong"),
    [
        (
            "en",
            "The firm laid off half of its staff after sales fell sharply last year.",
            "La empresa despidió a la mitad de su personal tras la fuerte caída de las ventas.",
            "El firme puesto fuera medio de su personal después de ventas cayó agudamente año.",
        ),
        (
            "de",
            "Die Firma entließ die Hälfte ihrer Belegschaft, nachdem der Umsatz eingebrochen war.",
            "The company laid off half of its workforce after sales had collapsed.",
            "The company released the half their documentship, after the turnover broken in was.",
        ),
    ],
)
def test_a_wrong_translation_scores_higher_and_gets_spans(language, text, right, wrong):
    with LearnedScorer(language).scoring([(text, wrong), (text, right)]) as (of_wrong, of_right):
        assert sum(of_wrong) > 1.5 * sum(of_right)
    assert scores(make(source=language, parser="words"), text, wrong)


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("„ Nein “ , sagte Ann ( 35 % ) .", '" Nein ", sagte Ann (35%).'),
        ('"Nein", sagte Ann (35%).', '" Nein ", sagte Ann (35%).'),
        ("it ’ s well - known", "it's well-known"),
        ("我们   在 2006 年 ， 散步 。", "我们在2006年,散步."),
    ],
)
def test_post_edits_teach_nothing_about_typography(typed, plain):
    write("en.txt", "Retyped", "Mended")
    write("de.txt", plain, "wrong")
    write("edited.txt", typed, typed)
    examples = read_post_edited(*map(open_text, ["en.txt", "de.txt", "edited.txt"]), "en")
    assert [(each.translation, each.labels()) for each in examples] == [
        ("wrong", [1]),
        (plain, [0]),
    ]


@pytest.mark.parametrize("name", ["learned", "random"])
def test_scores_do_not_depend_on_other_sentences(name):
    detector = make(name)
    as_long = tuple(text.replace("old", "big") for text in NOISY)  # and so in the same batch
    pairs = [CLEAN, NOISY, ("a, " * 200, "b"), as_long, ("", ""), NOISY]
    together = detector.propose(*zip(*pairs, strict=True))
    assert together == [detector.propose([text], [made])[0] for text, made in pairs]


def test_the_seed_changes_the_control_and_its_signature():
    first, second = make("random"), make("random", seed=2)
    assert scores(first, *CLEAN) != scores(second, *CLEAN)
    assert first.signatures != second.signatures


@pytest.mark.parametrize(
    ("language", "text", "translation"),
    [
        ("en", "a, " * 200, "b"),
        ("en", "No translation came </s>", ""),
        ("en", "x \u200b😀", "\u200b"),
        ("zh", "我们今天去公园散步。", "We walk in the park today."),
    ],
)
def test_odd_texts_get_probabilities(language, text, translation):
    with LearnedScorer(language).scoring([(text, translation)]) as (found,):
        assert len(found) == len(tokenize(text))
        assert all(0 <= score < 1 for score in found)


def test_words_are_linked_across_a_change_of_order():
    source, target = "Yesterday I bought a red car.", "Ich habe gestern ein rotes Auto gekauft."
    links, none = load_aligner().align([source, "Hello"], [target, ""])
    pairs = {(source[slice(*a)], target[slice(*b)]) for a, b in links}
    assert pairs >= {("Yesterday", "gestern"), ("bought", "gekauft"), ("car", "Auto")}
    assert ("car", "gestern") not in pairs
    assert none == []


def test_what_scores_under_the_threshold_is_left_whatever_the_share(db, monkeypatch):
    def score(self, text, *readings):
        return [self.threshold * (1.1 if x.text == "teh" else 0.1) for x in tokenize(text)]

    monkeypatch.setattr(LearnedScorer, "_score", score)
    rows = run(f"{SPANS} --share 1")
    assert [[span["text"] for span in row["spans"]] for row in rows] == [[], [], ["teh"]]


def test_the_share_is_of_the_whole_file_and_goes_to_the_noise(db):
    rows = run(f"{SPANS} --share 0.14")
    assert [[span["text"] for span in row["spans"]] for row in rows] == [[], [], ["teh", "tbh"]]
    assert set(rows[0]) == {"text", "translation", "back_translation", "spans"}


def test_the_control_spends_the_same_share(db):
    rows = run(f"{SPANS} --detector random --seed 3")
    assert sum(count_words(span["text"]) for row in rows for span in row["spans"]) == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--detector rule --share 0.2", "no scores"),
        ("--detector random --share 20", "at most 1"),
        ("--detector random --share nan", "at most 1"),
        ("--detector random --phrase-table en.txt", "Only the rule"),
    ],
)
def test_options_that_make_no_sense_are_refused(db, options, message):
    with pytest.raises((UserError, CommandError), match=message):
        run(f"{SPANS} {options}")


def solve(rows, labels, recipe, *, seed):
    """Fits exactly, where gradient descent lands differently on each processor."""
    rows, labels = np.vstack(rows, dtype=float), np.concatenate(labels)
    inputs = np.column_stack([np.nan_to_num(rows), np.ones(len(rows))])
    *weights, bias = np.linalg.lstsq(inputs, 20 * labels)[0]
    plain = np.zeros(len(weights)), np.ones(len(weights))
    return Network(*plain, *map(np.array, ([weights], [bias], [[1]], [-10])))


@pytest.mark.parametrize("has_context", [False, True])
def test_the_saved_network_says_what_torch_did_on_the_same_weights(monkeypatch, has_context):
    """At a rate of 0 no weight moves."""
    loss = Mock(wraps=torch.nn.functional.binary_cross_entropy_with_logits)
    monkeypatch.setattr(torch.nn.functional, "binary_cross_entropy_with_logits", loss)
    recipe = training.NONSTANDARD._replace(has_context=has_context, rate=0, dropout=0)
    network = training.fit([ROWS], [LABELS], recipe, seed=0)
    logits, targets = loss.call_args.args
    assert network.predict(ROWS) == pytest.approx(logits.sigmoid().tolist(), abs=1e-4)
    assert targets.tolist() == LABELS.tolist()


def test_fitting_moves_towards_the_labels():
    """Wherever it lands, the bias is pushed up if all words are blamed, and down if none is."""
    none, every = (
        training.fit([ROWS], [np.full_like(LABELS, label)], training.NONSTANDARD, seed=0)
        for label in (0, 1)
    )
    assert none.output_bias < every.output_bias


def test_a_trained_detector_finds_what_it_was_taught(monkeypatch):
    monkeypatch.setattr(training, "fit", solve)
    shipped = make().signatures
    write("tags.txt", "OK OK BAD OK OK OK OK", "", "OK OK BAD OK OK OK OK OK")
    write("edits.jsonl", json.dumps({"text": "We LOVE it", "edits": [[3, 7, "like"]]}))
    write("edited.txt", "Der alte Hund schlummert im Garten.", "", NOISY[1])
    given = "--tagged en.txt de.txt tags.txt --post-edited en.txt de.txt edited.txt"
    run(f"{TRAIN} {given} --rewrites edits.jsonl")
    monkeypatch.setenv("ERRPARA_DETECTOR", "own.npz")
    detector = make()
    assert {word for word, x in scores(detector, *CLEAN).items() if x > 0.3} == {"dog"}
    assert not scores(detector, CLEAN[0], "Der alte Hund schlummert im Garten.")
    assert scores(detector, "We LOVE it", "")["LOVE"] > 0.7
    assert detector.signatures != shipped


@pytest.mark.parametrize(
    ("options", "line", "message"),
    [
        ("", "", "nothing to learn"),
        ("--tagged en.txt de.txt en.txt", "", "line 1, does not fit"),
        ("--post-edited en.txt de.txt de.txt", "", "post-edits blame no word"),
        ("--source-lang ro --post-edited en.txt de.txt en.txt", "", "once for each"),
        ("--rewrites bad", "[1]", "line 1, is not a rewrite"),
        ("--rewrites bad", '{"text": "a", "edits": [[0, 5, "b"]]}', "line 1, is not a rewrite"),
        ("--rewrites bad", '{"text": "a", "edits": [[1, 1, "."]]}', "blame no word"),
    ],
)
def test_bad_examples_are_refused(options, line, message):
    write("bad", line)
    with pytest.raises(UserError, match=message):
        run(f"{TRAIN} {options}")


def test_a_network_that_a_file_lacks_is_the_shipped_one(monkeypatch):
    shipped = scores(make(), *NOISY)
    with np.load(SHIPPED) as arrays:
        np.savez("own.npz", **{k: v for k, v in arrays.items() if not k.startswith("unedited.")})
    monkeypatch.setenv("ERRPARA_DETECTOR", "own.npz")
    assert scores(make(), *NOISY) == shipped != {}


@pytest.mark.parametrize("name", ["missing.npz", "en.txt"])
def test_a_file_that_is_no_detector_is_refused(monkeypatch, name):
    monkeypatch.setenv("ERRPARA_DETECTOR", name)
    with pytest.raises(EngineError, match="Cannot read the detector"):
        make()
