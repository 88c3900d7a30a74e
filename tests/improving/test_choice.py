import json
from io import StringIO

import pytest
from django.core.management import call_command

from errpara.improving.choice import Case, Edit, by_text, choose
from errpara.improving.judge import Judge, Option, Trust
from errpara.improving.vocabulary import MIN_TEXTS, Vocabulary
from evaluation.errors import UserError
from evaluation.spans.variants import Change
from tests.toy import MISTAKES, ONE_SPAN, TWO_SPANS, foreign

pytestmark = pytest.mark.usefixtures("toy")


def edit(old, new, trust=Trust.VOUCHED_FOR, text=TWO_SPANS):
    return Edit((Change(text.index(old), text.index(old) + len(old), new, ""),), trust)


def chosen(*edits, text=TWO_SPANS, translate=lambda text: foreign(text, MISTAKES), **judging):
    (choice,) = choose(
        [Case(text, edits)],
        judge=Judge(language="en", **judging),
        translate=by_text(lambda texts: list(map(translate, texts))),
    )
    return choice


def test_good_paraphrases_are_combined_and_a_harmful_one_spoils_nothing():
    edits = edit("stunned", "murky murky"), edit("grim", "bad"), edit("pond", "lake")
    assert chosen(*edits).chosen == "The bad verdict stunned the murky lake."


@pytest.mark.parametrize(
    ("supplied", "is_replaced"),
    [(foreign("She read the bad verdict."), False), (foreign("She zork zork blat zork."), True)],
)
def test_another_systems_translation_gives_way_only_to_a_clearly_better_one(supplied, is_replaced):
    (choice,) = choose(
        [Case(ONE_SPAN, [edit("grim", "bad", text=ONE_SPAN)], supplied + "!")],
        judge=Judge(language="en"),
        translate=by_text(lambda texts: [foreign(text, MISTAKES) for text in texts]),
    )
    assert bool(choice.changes) == is_replaced


def test_overlapping_paraphrases_are_alternatives():
    choice = chosen(edit("grim", "bad"), edit("grim verdict", "sad ruling"))
    assert choice.chosen == "The sad ruling stunned the murky pond."


@pytest.mark.parametrize(
    ("trust", "is_taken"),
    [(trust, trust == Trust.PROVEN) for trust in Trust],
)
def test_only_what_references_have_proven_has_the_benefit_of_the_doubt(trust, is_taken):
    assert bool(chosen(edit("stunned", "stuns", trust)).changes) == is_taken


@pytest.mark.parametrize(
    ("new", "why"), [("never stunned", "adds a negation"), ("stunned 40 of", "changes a number")]
)
def test_a_change_of_meaning_is_refused_even_beside_a_great_gain(new, why):
    bad = edit("stunned", new)
    assert why in chosen(bad).why
    assert chosen(bad, edit("grim verdict", "bad ruling")).chosen.endswith(
        "ruling stunned the murky pond."
    )


@pytest.mark.parametrize(
    ("text", "rewrite", "refusal"),
    [
        ("Take 2 tablets evry day.", "Take 20 tablets every day.", "it changes a number"),
        ("i have 3 dogs and luv them", "I have 5 dogs and love them.", "it changes a number"),
        ("take 10mg evry day", "Take 100 mg every day.", "it changes a number"),
        ("i do not recieve ur emails", "I do receive your emails.", "it drops a negation"),
        ("i dont want it", "I do want it.", "it drops a negation"),
        ("i luv them", "I do not love them.", "it adds a negation"),
        ("Do frobnicate it.", "Do not touch it.", "it adds a negation"),
        ("Keep it unencrypted.", "Keep it encrypted.", "it drops a negation"),
        ("It is sandboxed.", "It is unsandboxed.", "it adds a negation"),
        ("idk what to do m8", "I do not know what to do, mate.", ""),
        ("idek what it is", "I don’t know what it is.", ""),
        ("nvm it works", "Never mind, it works.", ""),
        ("i no u want 2 go", "I know you want to go.", ""),
        ("it dosent work", "It does not work.", ""),
        ("It took a dozen days.", "It took 12 days.", ""),
        ("It is not possible.", "It is impossible.", ""),
        ("It is not uncommon.", "It is common.", ""),
    ],
)
def test_slang_excuses_only_what_it_stands_for(text, rewrite, refusal):
    option = Option(rewrite, foreign(rewrite), Trust.VOUCHED_FOR)
    (ruling,) = Judge(language="en").rule(Option(text, foreign(text)), [option])
    assert ("" if ruling.is_usable else ruling.why) == refusal


@pytest.mark.parametrize("fault", ["", "again and " * 9])
def test_a_faulty_translation_is_never_chosen_and_anything_beats_one(fault):
    for faulty, expected in (("bad", "grim"), ("grim", "bad")):
        choice = chosen(
            edit("grim", "bad"), translate=lambda t, w=faulty: fault if w in t else "ok"
        )
        assert expected in choice.chosen


def test_other_sentences_references_are_a_signal_and_its_own_are_not():
    edits = edit("grim", "dire"), edit("grim", "harsh")
    others = [(f"text {n}", [foreign("The harsh")]) for n in range(MIN_TEXTS)]
    own = (TWO_SPANS, [foreign("dire")])
    assert "dire" in chosen(*edits).chosen
    assert "harsh" in chosen(*edits, vocabulary=Vocabulary([own, *others])).chosen


@pytest.fixture
def command(db, tmp_path):
    def run(*lines):
        (path := tmp_path / "in.jsonl").write_text("\n".join(lines))
        options = ["--source-lang", "en", "--target-lang", "eo", "--engine", "toy"]
        call_command("choose", str(path), *options, stdout=(out := StringIO()), stderr=StringIO())
        return list(map(json.loads, out.getvalue().splitlines()))

    return run


def test_the_command_prints_a_row_for_each_text(command):
    better = "She read the bad verdict."
    first, alone, empty = command(
        json.dumps({"text": ONE_SPAN, "rewrites": ["", "Cats purr.", better, ONE_SPAN]}),
        "",
        json.dumps({"Text": "We like tea.", "Rewrites": []}),
        json.dumps({"text": "", "rewrites": "Tea."}),
    )
    assert first == {
        "text": ONE_SPAN,
        "chosen": better,
        "translation": foreign(better, MISTAKES),
        "original_translation": foreign(ONE_SPAN, MISTAKES),
        "why": "Rewritten, since its translation matches the source better.",
    }
    assert (alone["chosen"], empty["chosen"]) == ("We like tea.", "")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("We like tea.", "line 2, is not a JSON object"),
        ('{"text": "a"}', "no string for 'rewrites'"),
        ('{"text": "a", "rewrites": [1]}', "no string for 'rewrites'"),
        (json.dumps({"text": "a", "rewrites": ["b"] * 101}), "over the limit of 100"),
    ],
)
def test_a_bad_line_is_refused_before_anything_is_translated(command, toy, line, message):
    with pytest.raises(UserError, match=message):
        command('{"text": "a", "rewrites": ["b"]}', line)
    assert not toy.seen


@pytest.mark.parametrize("trust", Trust)
@pytest.mark.parametrize(
    ("language", "text", "rewrite", "why"),
    [
        ("es", "No des nada si no tienen tos.", "Dé algo si no tienen tos.", "drops a negation"),
        ("es", "Se vende sin receta.", "Se vende con receta.", "drops a negation"),
        ("es", "Se vende con receta.", "Se despacha sin receta.", "adds a negation"),
        ("es", "Tómalo con agua.", "No lo tomes con agua.", "adds a negation"),
        ("fr", "Il n’aime pas le thé vert.", "Il aime le thé vert.", "drops a negation"),
        ("zh", "他今天去学校。", "他今天不去学校。", "adds a negation"),
        ("de", "Nimm es vor dem Essen.", "Nimm es nach dem Essen.", "says the opposite"),
        ("en", "This will enable the alarm.", "This will disable the alarm.", "says the opposite"),
    ],
)
def test_no_rewrite_may_reverse_the_meaning(language, text, rewrite, why, trust):
    option = Option(rewrite, foreign(rewrite), trust)
    (ruling,) = Judge(language=language).rule(Option(text, foreign(text)), [option])
    assert (ruling.is_usable, ruling.why) == (False, f"it {why}")


@pytest.mark.parametrize(
    ("text", "rewrite", "is_usable"),
    [
        ("y is it so slow 2day", "Why is it so slow today?", True),
        ("i will love it 4ever", "I will love it forever.", True),
        ("it weighs 2kg today", "It weighs too much today.", False),
        ("dont go w/o a coat", "Do not go without a coat.", True),
        ("dont go w/o a coat", "Do not go with a coat.", False),
        ("no cap this is the best", "Truly, this is the best.", True),
        ("You ran out of space.", "You have no more space.", True),
    ],
)
def test_slang_and_idioms_may_be_spelled_out(text, rewrite, is_usable):
    option = Option(rewrite, foreign(rewrite), Trust.VOUCHED_FOR)
    (ruling,) = Judge(language="en").rule(Option(text, foreign(text)), [option])
    assert ruling.is_usable == is_usable, ruling.why


@pytest.mark.parametrize(
    ("language", "text", "old", "new", "is_refused"),
    [
        ("en", "It needs no label", "Va sin etiqueta.", "Va con etiqueta.", True),
        ("en", "It needs no label", "Va con etiqueta.", "Va sin etiqueta.", False),
        ("en", "It needs no label", "Va sin etiqueta.", "No lleva etiqueta.", False),
        ("en", "Do not go if not well", "No vayas si no estás bien.", "Ve si no estás bien.", True),
        ("en", "Go if well", "Ve si estás bien.", "No vayas si estás bien.", True),
        ("en", "Go before noon", "Ve antes del mediodía.", "Ve después del mediodía.", True),
        ("sw", "Usiende leo", "No vayas hoy.", "Ve hoy.", True),
        ("sw", "Usiende leo", "No vayas hoy.", "Hoy no vayas.", False),
    ],
)
def test_nor_may_its_translation(language, text, old, new, is_refused):
    option = Option(f"{text}.", new, Trust.VOUCHED_FOR)
    (ruling,) = Judge(language=language, target="es").rule(Option(text, old), [option])
    assert (ruling.why == "its translation reverses the meaning") == is_refused


@pytest.mark.parametrize(
    ("language", "text", "is_tidy"),
    [
        ("en", "No date", True),
        ("en", "date joined", True),
        ("en", "Save as a new %(name)s", True),
        ("fi", "Tallenna uutena tiedostona nyt", True),
        ("en", "we all like tea", False),
        ("en", "WE ALL LIKE TEA", False),
        ("en", "We all liek tea", False),
        ("es", "Eso significa que preocupa", True),
        ("fi", "Kaikki pitävät teestä täällä!!", False),
    ],
)
def test_a_slight_gain_is_enough_only_on_untidy_text(language, text, is_tidy, monkeypatch):
    monkeypatch.setattr(Judge, "_match", lambda _, text, new: 0.01 * new.count("."))
    option = Option(f"{text}.", f"{foreign(text)}.", Trust.VOUCHED_FOR)
    (ruling,) = Judge(language=language).rule(Option(text, foreign(text)), [option])
    assert (ruling.margin > 0) != is_tidy


@pytest.mark.parametrize(
    ("old", "new", "is_usable"),
    [("stunned", "table", False), ("verdict", "ruling", True), ("stunned", "gave shocks to", True)],
)
def test_a_word_that_was_translated_may_not_give_way_to_an_unrelated_one(old, new, is_usable):
    assert ("swaps a word" not in chosen(edit(old, new)).why) == is_usable
