from functools import partial

import pytest
from django.core.management import call_command

from errpara.campaigns.added_sentences import extend_corpus
from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.runner import Prepare
from errpara.corpus.models import Corpus
from errpara.corpus.reader import read_rows
from errpara.studies.whispers.imported_methods import import_method
from errpara.studies.whispers.models import MethodStage, Output
from evaluation.errors import UserError
from tests.corpus.files import read
from tests.studies.whispers.study import sentences, simulate, whispers
from tests.threads import at_once
from tests.toy import NO_SPAN, ONE_SPAN, file, make_campaign, make_corpus, run

pytestmark = pytest.mark.usefixtures("db", "toy")


def add(corpus, data, name="more.en"):
    return len(extend_corpus(corpus=corpus, sentences=read(name, data).sentences).sentences)


def test_line_numbers_continue_and_a_repeat_adds_nothing():
    corpus = make_corpus("a", "b")
    files = ["c\n\na\n", "c\n\na\n", "c\n\na\nd\n", "a\nb\n"]
    assert [add(corpus, data) for data in files] == [2, 0, 1, 0]
    stored = list(corpus.sentences.values_list("key", "text"))
    assert stored == [("1", "a"), ("2", "b"), ("3", "c"), ("5", "a"), ("6", "d")]


def test_a_new_file_keeps_a_first_line_that_repeats_the_corpuss_last():
    assert add(make_corpus("Hello.", "Thank you."), "Thank you.\nGoodbye.\n") == 2


def test_an_id_with_other_text_refuses_the_whole_file():
    corpus = make_corpus("a")
    with pytest.raises(UserError, match="id '1', with other text"):
        add(corpus, "id,text\nx,new\n1,changed\n", "a.csv")
    assert add(corpus, "id,text\nx,new\n1,a\n", "a.csv") == 1


def test_a_finished_campaign_takes_new_sentences():
    campaign = make_campaign(NO_SPAN)
    run(campaign)
    assert Campaign.objects.get().state == Campaign.State.FINISHED
    add(campaign.corpus, ONE_SPAN)
    campaign.refresh_from_db()
    assert campaign.state == Campaign.State.RUNNING
    run(campaign)
    assert [each.stage for each in campaign.entries.order_by("pk")] == ["done", "crowd"]


def test_a_campaign_not_yet_prepared_enrols_them_itself():
    campaign = make_campaign(NO_SPAN)
    add(campaign.corpus, ONE_SPAN)
    run(campaign)
    assert campaign.entries.count() == 2


def test_whispers_take_new_sentences_and_methods_with_any_ids():
    campaign = make_campaign(NO_SPAN)
    Campaign.objects.update(preset="whispers", is_prepared=False)
    campaign.refresh_from_db()
    extend_corpus(corpus=campaign.corpus, sentences=read_rows([{"id": "x", "text": "Two."}]))
    assert import_method(campaign=campaign, name="mine", file=file("", "Both.")) == 1
    assert Output.objects.get().entry.sentence.key == "x"
    Campaign.objects.update(is_prepared=True)
    add(campaign.corpus, "Three.")
    assert campaign.entries.latest("pk").stage == MethodStage.PLAN


def test_a_whispers_study_goes_on_to_paraphrase_them():
    first, second = sentences(2)
    campaign = whispers(texts=[first])
    simulate(campaign)
    import_method(campaign=campaign, name="mine", file=file("Other words."))
    add(campaign.corpus, second)
    simulate(run(campaign))
    entry = campaign.entries.latest("pk")
    assert (entry.stage, entry.sentence.text) == (Entry.Stage.DONE, second)
    assert Output.objects.filter(entry=entry).exists()


@pytest.mark.django_db(transaction=True)
def test_sentences_added_twice_during_preparation_are_enrolled_once():
    campaign = make_campaign(NO_SPAN)
    adding = partial(add, campaign.corpus, ONE_SPAN)
    assert sorted(at_once(adding, adding, Prepare(campaign).advance)) == [0, 1, 1]
    assert campaign.entries.count() == 2


def test_the_command_previews_imports_and_adds(tmp_path, capsys):
    (path := tmp_path / "a.csv").write_bytes("words;de\nCafé;Kaffee\n".encode("cp1252"))
    arguments = ["news", str(path), "--text-column", "words"]
    call_command("corpus", "import", *arguments, "--source-lang", "en", "--preview")
    printed = capsys.readouterr()
    assert '"text": "Café", "references": ["Kaffee"]' in printed.out
    assert "read as cp1252" in printed.err
    assert not Corpus.objects.exists()
    call_command("corpus", "import", *arguments, "--source-lang", "en")
    path.write_text("words;de\nTea;Tee\n")
    call_command("corpus", "add", *arguments)
    assert Corpus.objects.get(target_language="de").sentences.count() == 2
