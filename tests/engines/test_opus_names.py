import pytest

from errpara.engines.neural.translator import Opus


@pytest.mark.parametrize(
    ("source", "target", "name"),
    [("en", "de", "en-de"), ("en", "pt-BR", "tc-big-en-pt"), ("ro", "en", "ROMANCE-en")],
)
def test_a_direction_finds_its_model(source, target, name):
    assert [each.model for each in Opus().candidates(source, target)] == [
        f"Helsinki-NLP/opus-mt-{name}"
    ]
