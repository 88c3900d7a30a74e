from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.engines.stand_in_hub import COMMIT

TRANSLATE = """
    import sys
    opus = get_translator("opus")
    print(opus.load("en", "de"))
    print(*opus.translate(["We left at 7."], "en", "de"))
    print("torch" in sys.modules)
"""


def test_two_processes_share_one_conversion_and_a_third_needs_no_hub(hub, python, marian):
    hub.repositories["Helsinki-NLP/opus-mt-en-de"] = marian
    with ThreadPoolExecutor() as pool:
        first, second = sorted(pool.map(python, [TRANSLATE] * 2))
    signature = (
        f"Helsinki-NLP/opus-mt-en-de@{COMMIT[:12]}|int8|beam:4|pieces:160|prompt:none|letters:3"
    )
    assert first == [signature, "Wir gingen um 7.", "False"]
    assert second == [signature, "Wir gingen um 7.", "True"]

    hub.requests.clear()
    assert python(TRANSLATE) == first
    assert hub.requests == []


@pytest.mark.parametrize(
    ("status", "permanent", "cause"),
    [(403, True, "HTTP 403"), (503, False, "HTTP 503"), (None, False, "Check the network")],
)
def test_a_failing_hub_is_asked_once_and_explained_in_a_line(hub, python, status, permanent, cause):
    hub.refusal = status
    [line] = python("""
        try:
            get_translator("opus").load("en", "de")
        except EngineError as error:
            print(error.permanent, error)
    """)
    assert line.startswith(str(permanent))
    assert cause in line
    assert len([request for request in hub.requests if "opus-mt" in request]) == 1


def test_the_choice_says_what_was_passed_over(hub, python):
    parser, failure = python("""
        print(choose_parser("", "en", as_in_2010=True).reason)
        try:
            choose_translator("", "en", "ja")
        except EngineError as error:
            print(error)
    """)
    assert parser.startswith("Using the parser ")
    assert "Not stanza: The model hub has no stanfordnlp/stanza-en" in parser
    assert all(f"Not {name}:" in failure for name in ("opus", "t5", "apertium"))


def test_the_doctor_fetches_no_files(hub, python, marian, models):
    hub.repositories = {f"Helsinki-NLP/opus-mt-{pair}": marian for pair in ("en-de", "de-en")}
    lines = python("""
        from errpara.engines.diagnostics import diagnose
        for finding in diagnose("en", "de"):
            print(finding.name, finding.ok)
    """)
    assert {"opus True", "t5 False", "stanza False", "chunks True"} <= set(lines)
    assert not any("/resolve/" in request for request in hub.requests)
    assert not models.exists()
