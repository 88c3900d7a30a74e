"""A campaign with several languages is set up, changed and deleted as one."""

from decimal import Decimal

import pytest
from django.core.management import CommandError, call_command

from errpara.campaigns import lifecycle
from errpara.campaigns.caps import Outlook
from errpara.campaigns.configuration import value_of
from errpara.campaigns.lifecycle import add_language, configure
from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.states import pause_campaign
from errpara.core.languages import by_language, list_languages
from errpara.corpus.models import Corpus
from errpara.studies.variants.settings import Terminology
from evaluation.errors import UserError
from hits.models import Project
from tests.polyglot import POND, VERDICT, draft_languages, finish_languages, run_languages

pytestmark = pytest.mark.usefixtures("polyglot")


def each_of(campaign, name):
    return {each.target_language: value_of(each, name) for each in campaign.languages()}


def terms(campaign):
    return {
        each.target_language: Terminology.of(each).terms().terms for each in campaign.languages()
    }


@pytest.mark.parametrize(
    ("typed", "codes"),
    [
        ("de,cs", ["de", "cs"]),
        ("DE cs; pt_br, de,", ["de", "cs", "pt-BR"]),
        ("German, French", ["de", "fr"]),
        ("Portuguese, Brazil", ["pt-BR"]),
    ],
)
def test_languages_are_listed_as_people_type_them(typed, codes):
    assert list_languages(typed) == codes


def test_a_value_is_for_all_languages_or_for_those_that_it_names():
    assert by_language("hf:/a=b", ["de", "es"]) == {"de": "hf:/a=b", "es": "hf:/a=b"}
    assert by_language("t5, ES = apertium", ["de", "es"]) == {"de": "t5", "es": "apertium"}
    with pytest.raises(UserError, match="names fr, which is not a target language"):
        by_language("fr=t5", ["de", "es"])


def test_each_language_has_its_engine_and_the_defaults_that_follow_from_it():
    campaign = draft_languages(VERDICT, engine="de=file,fr=toy")
    assert each_of(campaign, "engine") == {"de": "file", "fr": "toy"}
    assert each_of(campaign, "search") == {"de": "all", "fr": "lattice"}
    assert Project.objects.count() == 1


def test_no_language_is_added_unless_all_their_engines_load(polyglot):
    campaign, corpora = draft_languages(VERDICT, languages="de"), Corpus.objects.count()
    polyglot.down["cs"] = True
    with pytest.raises(UserError, match="It is down"):
        lifecycle.add_languages(
            campaign=campaign, by_language={"fr": {}, "cs": {}}, load_engines=True
        )
    assert (list(each_of(campaign, "engine")), Corpus.objects.count()) == (["de"], corpora)
    call_command("campaign", "add-language", campaign.name, "fr")
    with pytest.raises((UserError, CommandError), match="It is down"):
        call_command("campaign", "add-language", campaign.name, "cs")
    assert list(each_of(Campaign.objects.get(pk=campaign.pk), "engine")) == ["de", "fr"]


def test_several_languages_cost_the_people_of_one():
    one, several = (
        Outlook(draft_languages(VERDICT, POND, name=name, languages=languages))
        for name, languages in (("one", "de"), ("several", "de,fr,cs"))
    )
    assert (several.estimate.rewards, several.cap) == (one.estimate.rewards, one.cap)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"languages": "de,tlh"}, "For tlh: engine: polyglot cannot translate en to tlh"),
        ({"languages": "de,en"}, "en is the source language"),
        ({"languages": "de,xx9"}, "target_language: 'xx9' is not a language"),
        ({"engine": "es=toy"}, "names es, which is not a target language"),
        ({"choose_workers": 1}, "choose_workers: This needs readers of one target language"),
        ({"glossary": "pond,Teich\n"}, "For fr: glossary: It does not say which language"),
        ({"preset": "systems", "engines": "toy,polyglot"}, "takes one target language"),
    ],
)
def test_a_draft_that_is_wrong_for_one_language_leaves_nothing(settings, message):
    with pytest.raises(UserError, match=message):
        draft_languages(VERDICT, **settings)
    assert (Campaign._base_manager.count(), Corpus._base_manager.count()) == (0, 1)


def test_a_glossary_with_a_column_for_each_language_gives_each_its_own():
    campaign = draft_languages(POND, glossary="en,de,fr\nPond,Teich,Étang\nAcme,,\n")
    add_language(campaign=campaign, language="cs")
    assert terms(campaign) == {
        "de": {"Pond": "Teich", "Acme": "Acme"},
        "fr": {"Pond": "Étang", "Acme": "Acme"},
        "cs": {"Acme": "Acme"},
    }


def test_an_added_language_takes_no_other_languages_terms():
    campaign = draft_languages(POND, languages="de", glossary="Pond,Teich\nAcme,\n")
    add_language(campaign=campaign, language="fr")
    assert terms(campaign)["fr"] == {"Acme": "Acme"}


def test_a_shared_setting_changes_for_all_and_an_engine_for_one():
    campaign = draft_languages(VERDICT)
    french = campaign.in_language("fr")
    configure(campaign=french, settings={"engine": "toy", "budget": Decimal(7), "seed": 5})
    configure(campaign=campaign, settings={"name": "shop", "target_language": "de"})
    assert each_of(campaign, "engine") == {"de": "polyglot", "fr": "toy"}
    assert each_of(campaign, "seed") == {"de": 5, "fr": 5}
    assert each_of(campaign, "name") == {"de": "shop", "fr": "shop.fr"}
    assert (campaign.budget, campaign.project.name) == (7, "shop")


def test_naming_more_languages_adds_them_once():
    campaign = run_languages(draft_languages(VERDICT, languages="de"))
    for _ in range(2):
        configure(campaign=campaign, settings={"target_language": "de,fr", "engine": "fr=toy"})
    assert each_of(campaign, "engine") == {"de": "polyglot", "fr": "toy"}
    with pytest.raises(UserError, match="name de among them"):
        configure(campaign=campaign, settings={"target_language": "es,ca"})


def test_a_setting_that_one_language_refuses_changes_in_none():
    campaign = draft_languages(VERDICT)
    with pytest.raises(UserError, match="For fr: choose_workers"):
        configure(campaign=campaign, settings={"choose_workers": 2})
    campaign.refresh_from_db()
    assert each_of(campaign, "choose_workers") == {"de": 0, "fr": 0}


def test_pausing_stops_every_language_and_one_that_is_added_meanwhile():
    campaign = run_languages(draft_languages(VERDICT))
    pause_campaign(campaign=campaign)
    add_language(campaign=campaign, language="cs")
    assert set(each_of(campaign, "state").values()) == {"paused"}
    lifecycle.start_campaign(campaign=campaign)
    assert set(each_of(campaign, "state").values()) == {"running"}


def test_a_clone_has_every_language_with_its_own_settings():
    campaign = draft_languages(VERDICT, engine="de=polyglot,fr=toy")
    configure(campaign=campaign, settings={"glossary": "verdict,Urteil\n"})
    copy = lifecycle.clone_campaign(campaign=campaign, name="copy")
    for name in ("engine", "glossary", "corpus"):
        assert each_of(copy, name) == each_of(campaign, name)


@pytest.mark.django_db(transaction=True)
def test_a_language_is_removed_without_the_work_and_a_campaign_with_its_languages():
    campaign = finish_languages(draft_languages(POND))
    with pytest.raises(UserError, match="first language"):
        lifecycle.remove_language(campaign=campaign, language="de")
    lifecycle.remove_language(campaign=campaign, language="fr")
    assert Entry.objects.get().paraphrases.filter(status="accepted").exists()

    lifecycle.delete_campaign(campaign=draft_languages(VERDICT, name="other"))
    assert list(Campaign._base_manager.all()) == [campaign]
