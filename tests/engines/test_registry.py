import pytest

from errpara.engines.base import EngineError
from errpara.engines.devices import thread_count
from errpara.engines.registry import choose_parser, choose_translator, get_parser, get_translator
from evaluation.errors import UserError


def test_validating_a_form_needs_no_heavy_library_and_no_network(hub, python):
    [imported] = python("""
        import importlib, pkgutil, sys
        import errpara.engines
        for module in pkgutil.walk_packages(errpara.engines.__path__, "errpara.engines."):
            importlib.import_module(module.name)
        for name in TRANSLATORS:
            get_translator(name).supports("en", "de")
        for name in PARSERS:
            get_parser(name).supports("en")
        print(*sys.modules)
    """)
    heavy = {"ctranslate2", "django", "nltk", "numba", "spacy", "stanza", "textblob", "torch"}
    assert not {*heavy, "transformers"} & set(imported.split())
    assert hub.requests == []


@pytest.mark.parametrize("name", ["", "babel", "hf", "hf:", "hf: ", "opus:big"])
def test_an_unknown_name_lists_the_known_ones(name):
    with pytest.raises(UserError, match="opus, t5, hf:NAME_OR_FOLDER, apertium"):
        get_translator(name)


def test_a_name_gives_one_object_that_bears_it():
    assert get_parser("stanza:some/folder") is get_parser("stanza:some/folder")
    assert get_parser("stanza:some/folder").name == "stanza:some/folder"


@pytest.mark.parametrize(
    ("name", "source", "target", "supported"),
    [
        ("opus", "en", "zh-Hans", True),
        ("opus", "ja", "en", True),
        ("opus", "en", "ja", False),
        ("opus", "en-GB", "en-US", False),
        ("t5", "en-GB", "de-CH", True),
        ("t5", "ro", "en", True),
        ("t5", "en", "es", False),
        ("t5", "de", "fr", False),
    ],
)
def test_pairs(name, source, target, supported):
    assert get_translator(name).supports(source, target) is supported


def test_a_round_trip_that_cannot_come_back_downloads_nothing(models):
    with pytest.raises(EngineError, match="no model for en to ja"):
        choose_translator("opus", "ja", "en")
    assert not models.exists()


def test_a_named_parser_is_never_swapped_for_another():
    assert choose_parser("chunks", "en-GB").name == "chunks"
    with pytest.raises(EngineError, match="only English"):
        choose_parser("chunks", "es")


def test_a_mistyped_folder_is_explained(real_models):
    with pytest.raises(EngineError, match="neither a folder nor"):
        get_translator("hf:/no/such/folder").load("en", "de")


@pytest.mark.parametrize("given", ["0", "-1", "many"])
def test_a_bad_thread_count_is_explained(monkeypatch, given):
    monkeypatch.setenv("ERRPARA_THREADS", given)
    with pytest.raises(EngineError, match="ERRPARA_THREADS"):
        thread_count()
