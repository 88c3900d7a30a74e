"""What a message names must exist, under the name that its reader sees."""

import ast
import re
from argparse import ArgumentParser, _SubParsersAction
from functools import cache
from importlib import import_module
from pathlib import Path

import pytest
from django.core.exceptions import ValidationError
from django.core.management import get_commands, load_command_class

from errpara.campaigns.configuration import for_a_page
from errpara.campaigns.editions import naming
from errpara.campaigns.registry import all_settings
from errpara.campaigns.templatetags.campaigns import with_code
from errpara.cli.main import WITHOUT_DJANGO
from errpara.core.validation import FieldError, as_user_error
from hits.channels.prolific.client import _in_words
from hits.kinds import KINDS
from hits.models import Batch

ROOT = Path(__file__).parents[1]
PACKAGES = ("errpara", "hits", "evaluation")


@cache
def strings():
    """Every string in the source but docstrings, with … for what is filled in."""
    found = set()
    for path in (p for each in PACKAGES for p in (ROOT / each).rglob("*.py")):
        nodes = [] if "migrations" in path.parts else list(ast.walk(ast.parse(path.read_text())))
        inner = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
        for node in nodes:
            if isinstance(node, ast.JoinedStr):
                inner.update(map(id, node.values))
                found.add(
                    "".join(p.value if isinstance(p, ast.Constant) else "…" for p in node.values)
                )
            elif isinstance(node, ast.Constant) and id(node) not in inner:
                found.add(str(node.value))
    return found


@cache
def templates():
    return [
        p.read_text() for each in ("templates", *PACKAGES) for p in (ROOT / each).rglob("*.html")
    ]


def messages():
    return [each for each in strings() if re.search(r"[A-Z…].* [a-z]+ .*[.?] ?$", each)]


@cache
def commands():
    """The options of each of errpara's commands and actions."""
    found = {}
    for name in WITHOUT_DJANGO:
        import_module(f"errpara.cli.{name}").add_arguments(parser := ArgumentParser())
        found[name] = set(parser._option_string_actions)
    for name in (name for name, app in get_commands().items() if app.startswith("errpara")):
        parser = load_command_class(get_commands()[name], name).create_parser("errpara", name)
        groups = [each.choices for each in parser._actions if isinstance(each, _SubParsersAction)]
        for action, own in (groups[0] if groups else {"": parser}).items():
            found[f"{name} {action}".strip()] = set(own._option_string_actions)
    return found


def test_commands_and_options_exist():
    every_option = set().union(*commands().values()) | {"--use-fuzzy"}  # the last is msgfmt's
    texts = [*messages(), *(re.sub("</?code>", "`", each) for each in templates())]
    calls = [call for text in texts for call in re.findall(r"`errpara ([a-z][^`]*)`", text)]
    assert len(calls) > 20
    for call in calls:
        known = [name for name in commands() if f"{call} ".startswith(f"{name} ")]
        assert known or call == "help", call
        assert set(re.findall(r"--[\w-]+", call)) <= commands().get("".join(known), set()), call
    for text in messages():
        assert set(re.findall(r"(?<= )--[a-z][\w-]*\b(?!…)", text)) <= every_option, text


def test_tabs_and_buttons_exist():
    labels = strings() | {
        m.strip() for each in templates() for m in re.findall(r"[>}]([^<>{}]+)", each)
    }
    pointing = r"\b(?:[Uu]nder|[Cc]hoose|[Uu]se|open) ([A-Z][a-z]++(?: [a-z]+)*+)(?!, [A-Z])"
    named = [name for text in (*messages(), *templates()) for name in re.findall(pointing, text)]
    assert "Review" in named
    for words in map(str.split, set(named)):
        beginnings = {" ".join(words[:count]) for count in range(1, len(words) + 1)}
        assert beginnings & labels, words


def test_a_setting_is_named_so_that_a_page_can_give_its_label():
    names = "|".join(name for name in all_settings() if "_" in name)
    assert [text for text in messages() if re.search(rf"(?<![`\w])({names})\b", text)] == []
    for name in (m for text in messages() for m in re.findall(r"setting `(\w+)`", text)):
        assert name in all_settings()
    shown = with_code("Lower `votes_needed` & run `errpara <b>`.")
    assert shown == "Lower “Yes votes needed” &amp; run <code>errpara &lt;b&gt;</code>."


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_a_task_in_a_file_names_its_own_columns(kind):
    assert set(re.findall(r"Answer\.(\w+)", kind.file_prompt)) <= set(kind.form.typed_fields)
    assert set(re.findall(r"Input\.(\w+)", kind.file_prompt)) <= strings()


def test_a_fields_error_has_each_interfaces_name_for_it():
    with pytest.raises(FieldError) as raised, naming("de"), as_user_error():
        raise ValidationError({"target_language": "Wrong.", "__all__": "So is this."})
    assert str(raised.value) == "For de: target_language: Wrong. So is this."
    assert for_a_page(raised.value) == "For de: Target language: Wrong. So is this."
    assert raised.value.by_field()["target_language"] == ["For de: Wrong."]


def test_hits_are_named_in_words():
    batch = Batch(kind="esa", source_language="en", language="es")
    assert batch.title == "English to Spanish ESA rating"
    assert Batch(kind="rewrite", language="en", level="expert").title == "expert rewrite"


def test_a_platforms_reasons_are_spelled_out():
    reasons = {"balance": ["Too low.", "Top up."], "total_places": {"most": [5]}}
    assert _in_words(reasons) == "balance: Too low. Top up.; total places: most: 5"
