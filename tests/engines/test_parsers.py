import json
import shutil

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from errpara.engines.base import EngineError
from errpara.engines.registry import get_parser
from evaluation.text.ranges import Range

DOG, MARKET, ODD = "Joe's dog can't swim.", "Vengo del mercado.", "Great 😀 𠮷 & <b>"


def phrases(name, text, language):
    [ranges] = get_parser(name).parse([text], language)
    return {text[start:end] for start, end in ranges}


@pytest.fixture(scope="module")
def stanza_folder(tmp_path_factory):
    from tests.engines.tiny_stanza import make_stanza

    return make_stanza(tmp_path_factory.mktemp("training"))


@pytest.fixture(scope="module")
def constituency(stanza_folder):
    return f"stanza:{stanza_folder}", "es"


@pytest.fixture(scope="module")
def dependencies(stanza_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dependencies") / "stanza"
    shutil.copytree(stanza_folder, folder, ignore=shutil.ignore_patterns("constituency"))
    return f"stanza:{folder}", "es"


@pytest.fixture(scope="module")
def spacy_pipeline(tmp_path_factory):
    spacy = pytest.importorskip("spacy")
    spacy.util.fix_random_seed(0)
    pipeline = spacy.blank("en")
    pipeline.add_pipe("parser", config={"min_action_freq": 1})
    parse = {
        "heads": [2, 0, 5, 5, 5, 5, 5],
        "deps": ["poss", "case", "nsubj", "aux", "neg", "ROOT", "punct"],
    }
    examples = [spacy.training.Example.from_dict(pipeline.make_doc(DOG), parse)]
    pipeline.initialize(lambda: examples)

    # The parser is untrained and attaches at random, so the one parse that tests read is set.
    @spacy.Language.component("set_parse")
    def set_parse(document):
        if document.text != DOG:
            return document
        words, spaces = zip(
            *((each.text, bool(each.whitespace_)) for each in document), strict=True
        )
        return spacy.tokens.Doc(document.vocab, list(words), list(spaces), **parse)

    pipeline.add_pipe("set_parse")
    pipeline.to_disk(folder := tmp_path_factory.mktemp("spacy"))
    return f"spacy:{folder}", "en"


@pytest.fixture(scope="module")
def chunks():
    return "chunks", "en"


@pytest.fixture(scope="module", params=["chunks", "spacy_pipeline", "constituency", "dependencies"])
def any_parser(request):
    return request.getfixturevalue(request.param)


FRAGMENTS = ["del", "can't", "Joe’s", "(a)", "é", "e\u0301", "😀", "𠮷", "<b>", ".", "\0", "\u200b"]
SPACES = [" ", " ", "  ", "\n\n", "\t", "\u00a0"]


@pytest.mark.slow
@settings(derandomize=True, deadline=None, database=None, max_examples=25)
@given(st.lists(st.lists(st.sampled_from(FRAGMENTS + SPACES)).map("".join), max_size=3))
@example([DOG, "", MARKET, " \n", ODD])
def test_ranges_are_those_of_the_stored_text(any_parser, texts):
    name, language = any_parser
    for text, ranges in zip(texts, get_parser(name).parse(texts, language), strict=True):
        assert ranges == sorted(set(ranges))
        assert (Range(0, len(text)) in ranges) == bool(text.strip())
        for start, end in set(ranges) - {Range(0, len(text))}:
            assert 0 <= start < end <= len(text)
            assert text[start:end] == text[start:end].strip()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (DOG, {"Joe", "Joe's", "Joe's dog", "can't swim", "swim"}),
        ("Joe’s dog can’t swim.", {"Joe’s dog", "can’t swim"}),
        (ODD, {"Great", "😀", "𠮷", "&", "b"}),
        ("😀 The old man sat in the park.", {"old man", "The old man", "sat in the park"}),
        (
            "We gave up the cost of a new house.",
            {"gave up", "of a new house", "the cost of a new house"},
        ),
        ("It's a well-known fact, they said.", {"'s a well-known fact", "well-known", "they said"}),
        ("She paid $3.50 for cats and dogs.", {"$3.50", "paid $3.50", "cats and dogs"}),
    ],
)
def test_chunks(text, expected):
    assert expected <= phrases("chunks", text, "en")


def test_chunks_do_not_cut_across_phrases():
    found = phrases("chunks", "The old man sat in the park, and Joe's dog barked.", "en")
    assert not found & {"The old", "man sat", "in the", "park, and", "dog barked"}


def test_spacy_gives_words_and_subtrees(spacy_pipeline):
    name, language = spacy_pipeline
    words = {"Joe", "'s", "dog", "ca", "n't", "swim", "."}
    assert phrases(name, DOG, language) == {*words, "Joe's", "Joe's dog", DOG}


def test_spacy_refuses_what_it_cannot_parse(spacy_pipeline, tmp_path):
    pytest.importorskip("spacy").blank("en").to_disk(tmp_path / "blank")
    for name, language, cause in [
        (spacy_pipeline[0], "de", "is for en"),
        (f"spacy:{tmp_path / 'blank'}", "en", "no dependency parser"),
        ("spacy:en_core_none", "en", "spacy download en_core_none"),
    ]:
        with pytest.raises(EngineError, match=cause):
            get_parser(name).load(language)
    assert not get_parser("spacy:en_core_web_sm").supports("de")


@pytest.mark.parametrize(
    ("models", "method"), [("constituency", "constituency"), ("dependencies", "depparse")]
)
@pytest.mark.slow
def test_stanza_maps_a_contraction_to_the_text(request, models, method):
    name, language = request.getfixturevalue(models)
    assert f"|{method}|" in get_parser(name).load(language)
    # Models this small attach words at random, but never away from the tokens' edges.
    tokens = {"Vengo", "del", "mercado", "."}
    runs = {"Vengo del", "del mercado", "mercado.", "Vengo del mercado", "del mercado."}
    assert {*tokens, MARKET} <= phrases(name, MARKET, language) <= {*tokens, *runs, MARKET}


@pytest.mark.slow
def test_a_tree_is_laid_over_its_words():
    from stanza.models.constituency.tree_reader import read_trees

    from errpara.engines.parsers.stanza import _phrases
    from tests.engines.tiny_stanza import TREE

    words = [Range(0, 5), Range(6, 9), Range(6, 9), Range(10, 17), Range(17, 18)]
    assert set(_phrases(read_trees(TREE)[0], words)) == {*words, Range(6, 17), Range(0, 18)}


def test_stanza_downloads_only_what_it_needs(hub, python, stanza_folder, tmp_path, monkeypatch):
    index = json.loads((stanza_folder / "resources.json").read_text())
    (tmp_path / "resources_tiny.json").write_text(json.dumps(index))
    hub.repositories = {"index": tmp_path, "weights": stanza_folder / "es"}
    monkeypatch.setenv("STANZA_RESOURCES_VERSION", "tiny")
    monkeypatch.setenv("STANZA_MODEL_URL", f"{hub.url}/weights/resolve/main/{{filename}}")
    [signature] = python('print(get_parser("stanza").load("es-MX"))')
    assert signature.startswith("stanza:es@")
    assert "GET /weights/resolve/main/constituency/tiny.pt" in hub.requests
    assert not any("depparse" in request for request in hub.requests)


def test_a_folder_without_the_language_is_explained(constituency):
    with pytest.raises(EngineError, match="no Stanza models for zh-hant"):
        get_parser(constituency[0]).load("zh-TW")


@pytest.mark.parametrize(
    ("text", "language", "wanted", "unwanted"),
    [
        (
            "Ayer cerró la fábrica, y nadie lloró.",
            "es",
            "cerró la fábrica",
            ["cerró la", "fábrica, y nadie"],
        ),
        ("Jana tulienda sokoni asubuhi.", "sw", "tulienda sokoni", ["asubuhi."]),
        ("我们明天去图书馆，学习中文。", "zh", "图书馆", ["们明", "馆，学"]),
        ("ฉันไปโรงเรียนทุกวัน", "th", "โรงเรียน", ["โรงเรี"]),
    ],
)
def test_any_language_has_phrases(real_models, text, language, wanted, unwanted):
    found = phrases("phrases", text, language)
    assert wanted in found
    assert found.isdisjoint(unwanted)


def test_a_language_that_no_model_parses_gets_phrases(hub, python):
    assert python('print(choose_parser("", "sw").name)') == ["phrases"]


@pytest.mark.parametrize("package", [{"lemma": "identity"}, {}])
def test_stanza_parses_a_language_with_no_lemmatiser(
    hub, python, stanza_folder, tmp_path, monkeypatch, package
):
    index = json.loads((stanza_folder / "resources.json").read_text())
    default = index["es"]["packages"]["default"]
    kept = {name: default[name] for name in default.keys() - {"constituency", "lemma"}}
    index["es"]["packages"]["default"] = kept | package
    index["es"].pop("lemma", None)
    index["fo"] = {"packages": {"default": {"tokenize": "tiny"}}}
    (tmp_path / "resources_tiny.json").write_text(json.dumps(index))
    hub.repositories = {"index": tmp_path, "weights": stanza_folder / "es"}
    monkeypatch.setenv("STANZA_RESOURCES_VERSION", "tiny")
    monkeypatch.setenv("STANZA_MODEL_URL", f"{hub.url}/weights/resolve/main/{{filename}}")
    script = f"""
        print(len(get_parser("stanza").parse([{MARKET!r}], "es")[0]) > 4)
        for language in ("fo", "sw"):
            try:
                get_parser("stanza").load(language)
            except EngineError as error:
                print(error.permanent, "no parser" in str(error))
    """
    assert python(script) == ["True", "True True", "True True"]
