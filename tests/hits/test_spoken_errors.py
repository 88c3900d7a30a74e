"""A refusal is wholly in the language of its page."""

import ast
import re
from pathlib import Path

import pytest
from django.conf import settings
from django.utils import translation

import hits
from evaluation.text.protected import Breakage
from hits.kinds import KINDS, assess, choose, edit, fields, mark, paraphrase, rating, writing
from hits.models import Item

LANGUAGES = [code for code, _ in settings.LANGUAGES if code != "en"]
TEXT = "Кот видит кота и видит мышь"
# What a worker has to type, or has typed.
KEYWORDS = {"minor", "major", "none", "missing", "name", "fine", "unclear", "unable", "Answer"}
BROKEN = {
    Breakage.LOST: ("Кот {n}", "Кошка"),
    Breakage.ADDED: ("Кот {n}", "Кошка {n} {m}"),
    Breakage.REPEATED: ("Кот $name", "Кошка $name $name"),
    Breakage.REORDERED: ("<b>Кот</b>", "</b>Кошка<b>"),
    Breakage.SIGNS: ("Кот %d", "Кошка %d %"),
    Breakage.SHORTCUT: ("&Cat {n}", "Кошка {n}"),
}
MARKED = assess.content(source=TEXT, text=TEXT, document=1, row=0, severities=["minor", "major"])
SPAN = paraphrase.content(before="Кот ", span="видит", after=" мышь")
REFUSED = [
    *(("rewrite", writing.content(source=old), {"text": new}) for old, new in BROKEN.values()),
    *(
        ("edit", edit.content(original=old, draft=old, spans=[]), {"text": new})
        for old, new in BROKEN.values()
    ),
    ("paraphrase", SPAN | {"span": "видит {n}"}, {"text": "ловит"}),
    *(("paraphrase", SPAN, {field: "ж"}) for field in ("unable", "why", "replaces")),
    *(("paraphrase", SPAN, {"text": text}) for text in ("", "видит", "ж" * 501, "ж\0")),
    *(("rewrite", writing.content(source=TEXT), {"text": t}) for t in ("", TEXT, "ж" * 5001)),
    *(
        ("esa", MARKED, {"score": "1", "mistakes": typed})
        for typed in ("ж", "minor: ж", "minor: видит", "minor: [[Кот", "minor: ;")
    ),
    ("esa", MARKED, {"score": "1", "marks": "ж"}),
    ("esa", MARKED, {"score": "1", "marks": '[[0, 3, "ж", ""]]'}),
    *(("fluency", rating.content(a="", b="", shows_number=False), {"score": s}) for s in ("", "ж")),
    ("choose", choose.content(options=["а", "б"]), {"best": "3"}),
    *(("mark", mark.content(text=TEXT), typed) for typed in ({"words": ["9"]}, {"wrong": "ж"})),
]


def refusal(kind, content, typed, language):
    with translation.override(language):
        data = {f"1-{name}": value for name, value in typed.items()}
        form = KINDS[kind].form(Item(position=1, content=content), data)
        return " ".join(message for messages in form.errors.values() for message in messages)


def word_pairs(text):
    return set(re.findall(r"(?=\b([a-z]+ [a-z]+)\b)", text))


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_refusal_has_english_in_it(language):
    for case in REFUSED:
        english, said = refusal(*case, "en"), refusal(*case, language)
        assert english, case
        assert not word_pairs(english) & word_pairs(said), said
        if language in ("ar", "zh-hans"):
            assert set(re.findall("[A-Za-z]{3,}", said)) <= KEYWORDS, said


def test_each_way_to_break_a_piece_has_its_own_message():
    said = {fields.piece_fault(*BROKEN[breakage]) for breakage in Breakage}
    assert len(said - {""}) == len(Breakage)


def bare_sentences(node):
    if isinstance(node, ast.Call) and ast.unparse(node.func).startswith("gettext"):
        return []
    if isinstance(node, ast.Constant) and re.search(r"\w \w", str(node.value)):
        return [node.value]
    return [text for child in ast.iter_child_nodes(node) for text in bare_sentences(child)]


def is_said_to_a_worker(node):
    if isinstance(node, ast.keyword):
        return node.arg == "error_messages"
    name = ast.unparse(node.func) if isinstance(node, ast.Call) else ""
    return name.endswith(("ValidationError", "add_error", "TurnedAway"))


def test_no_refusal_is_written_outside_gettext():
    root = Path(hits.__file__).parent
    patterns = ["kinds/**/*.py", "views/*.py", "channels/*/arrival.py", "open_link.py"]
    trees = [ast.parse(path.read_text()) for pattern in patterns for path in root.glob(pattern)]
    said = [node for tree in trees for node in ast.walk(tree) if is_said_to_a_worker(node)]
    assert said
    assert [text for node in said for text in bare_sentences(node)] == []
