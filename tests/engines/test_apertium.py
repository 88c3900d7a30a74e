import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.engines import translate_alone, translate_streamed
from errpara.engines.apertium import _pipeline, find_mode, stream
from errpara.engines.base import EngineError
from errpara.engines.faults import find_fault
from errpara.engines.registry import choose_translator, get_translator
from tests.parts import need

SYMBOLS = "[]^$/\\@<>{}*#~&😀𠮷\0\n\t"


@pytest.fixture(scope="module")
def apertium():
    try:
        return get_translator(choose_translator("apertium", "en", "es").name)
    except EngineError as error:
        need(False, f"apertium and apertium-eng-spa: {error}")


def test_a_batch_equals_a_process_for_each_sentence_where_a_plain_stream_does_not(apertium):
    # After `known`, a running tagger takes `plans` that follows an unknown word for a noun.
    texts = ["It is known here.", "Kravitz plans a visit.", "I paid $5 [net] ~ or  less", "No"]
    mode = find_mode("en", "es")
    alone = [translate_alone(text, mode) for text in texts]
    assert apertium.translate(texts, "en", "es") == alone
    assert translate_streamed(texts, mode) != alone


def test_sharing_segments_among_cores_changes_nothing(apertium, monkeypatch):
    texts = ["It is known here.", "Kravitz plans a visit.", "We like tea.", "No", "The red house"]
    together = apertium.translate(texts, "en", "es")
    monkeypatch.setattr("errpara.engines.apertium.LEAST_SHARE", 1)
    monkeypatch.setenv("ERRPARA_THREADS", "2")
    assert apertium.translate(texts, "en", "es") == together


def test_words_stay_on_their_line_and_unknown_ones_get_no_mark(apertium):
    texts = ["the red\nhouse", "", "The zorblat sleeps.", " \0 "]
    assert apertium.translate(texts, "en", "es") == [
        "El rojo\nCasa",
        "",
        "El zorblat sueños.",
        " \0 ",
    ]
    assert apertium.translate([], "en", "es") == []


@settings(derandomize=True, deadline=None, database=None, max_examples=4)
@given(st.lists(st.lists(st.sampled_from([*SYMBOLS, " ", " the ", " red ", " dog "])), min_size=60))
def test_symbols_are_text(apertium, pieces):
    texts = [SYMBOLS, *map("".join, pieces)]
    for text, output in zip(texts, apertium.translate(texts, "en", "es"), strict=True):
        assert [output.count(symbol) for symbol in SYMBOLS] == [text.count(s) for s in SYMBOLS]


@pytest.mark.parametrize("unit", [".", "a-", "[\\]"])
def test_a_long_run_with_no_space_comes_back_whole(apertium, unit):
    run = (unit * 4900)[:4900]
    (output,) = apertium.translate([f"The red house {run} and the cat"], "en", "es")
    assert output == f"La casa roja {run} y el gato"


@pytest.mark.parametrize("word", ["tarpit", ""])
def test_a_text_that_crashes_a_stage_fails_alone_unless_all_do(apertium, monkeypatch, word):
    crash = f"import sys; got = input(); print(got, end=''); sys.exit({word!r} in got)"
    monkeypatch.setattr(_pipeline(find_mode("en", "es")), "stages", [[sys.executable, "-c", crash]])
    texts = ["One", "Two\nin a tarpit", "Three"]
    if word:
        outputs = apertium.translate(texts, "en", "es")
        assert outputs == ["One", "", "Three"]
        assert find_fault(texts[1], outputs[1]) == "crashed or hung Apertium"
    else:
        with pytest.raises(EngineError, match="Reinstall the pair"):
            apertium.translate(texts, "en", "es")


def test_a_stage_that_is_killed_once_fails_no_text(apertium, monkeypatch, tmp_path):
    once = f"mkdir {tmp_path}/once 2>/dev/null && kill -9 $$; cat"
    monkeypatch.setattr(_pipeline(find_mode("en", "es")), "stages", [["sh", "-c", once]])
    assert apertium.translate(["One"], "en", "es") == ["One"]
    assert (tmp_path / "once").exists()


def test_a_region_picks_the_variant_if_there_is_one(apertium):
    assert apertium.translate(["el color"], "es-MX", "en-US") == ["The color"]
    assert apertium.translate(["el color"], "es-MX", "en-GB") == ["The colour"]
    assert apertium.load("es", "en-US") != apertium.load("es", "en")


def test_a_missing_pair_is_explained(apertium):
    with pytest.raises(EngineError, match="no pair installed for en to ja"):
        apertium.load("en", "ja")


def test_a_missing_program_is_explained(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(EngineError, match="apt install apertium"):
        get_translator("apertium").load("en", "es")


@pytest.mark.parametrize(
    ("program", "cause", "permanent"),
    [
        ("import time; time.sleep(60)", "gave no answer", False),
        ("raise SystemExit('no dictionary')", "no dictionary", True),
        ("print('one segment')", "lost track", True),
    ],
)
def test_a_stage_that_goes_wrong_is_explained(monkeypatch, program, cause, permanent):
    if not permanent:
        monkeypatch.setattr("errpara.engines.apertium.TIMEOUT_SECONDS", 0.1)
    with pytest.raises(EngineError, match=cause) as raised:
        stream([sys.executable, "-c", program], [b"one", b"two"])
    assert raised.value.permanent is permanent
