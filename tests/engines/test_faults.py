import pytest

from errpara.engines.faults import find_fault


@pytest.mark.parametrize(
    ("source", "translation", "fault"),
    [
        ("A dog.", " \n", "returned nothing"),
        ("A dog.", "Ein Hund, Hund, Hund, Hund, Hund", "loops on 'Hund'"),
        ("He left.", "Er ging und er ging und er ging und er ging und", "loops on 'er ging und'"),
        ("I like dogs.", "我喜欢喜欢喜欢喜欢喜欢狗", "loops on '喜欢'"),
        ("I like dogs.", "ฉันชอบชอบชอบชอบชอบ", "loops on 'ชอบ'"),
        ("A ship.", "Donau" + "dampf" * 20, "loops on 'dampf'"),
        ("Wait.", "Warte" + " ." * 40, "loops on '.'"),
        ("No, no.", "Nein" + ", nein" * 20, "loops on 'nein'"),
    ],
)
def test_faults(source, translation, fault):
    assert find_fault(source, translation) == fault


@pytest.mark.parametrize(
    ("source", "translation"),
    [
        ("", ""),
        ("😀", "😀"),
        ("Those who sing the song.", "Die, die die Lieder singen."),
        ("No, no, no, no!", "Nein, nein, nein, nein, nein!"),
        ("Hahaha!", "哈哈哈哈！"),
        ("A trillion dollars.", "1 000 000 000 000 Dollar."),
        ("It won 6-6-6-6.", "Es gewann 6:6, 6:6."),
        ("Name: " + "_" * 30, "Nombre: " + "_" * 30),
    ],
)
def test_fair_translations(source, translation):
    assert find_fault(source, translation) == ""


@pytest.mark.parametrize("unit", ["!", "! ", "?! ", "- . "])
def test_a_stutter_is_sixteen_repeats_with_or_without_spaces(unit):
    assert find_fault("Stop.", f"Halt{unit * 16}jetzt").startswith("loops on")
    assert not find_fault("Stop.", f"Halt{unit * 15}jetzt")
