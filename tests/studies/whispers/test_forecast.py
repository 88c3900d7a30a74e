"""What a draft will take, and what a researcher is told once it runs."""

from pytest_django.asserts import assertContains, assertNotContains

from errpara.campaigns.configuration import assign
from errpara.campaigns.lifecycle import configure
from errpara.campaigns.progress import measure_progress
from errpara.campaigns.registry import study_of
from errpara.campaigns.reports.report import build_report
from errpara.campaigns.reports.tables import score_tables
from errpara.studies.whispers.forecast import forecast
from hits.amounts import CENT
from hits.models import Item
from tests.admin.test_campaigns import page
from tests.studies.whispers.study import sentences, simulate, whispers
from tests.toy import make_campaign, run


def draft(count, **settings):
    return make_campaign(*sentences(count), preset="whispers", **settings)


def test_the_forecast_is_what_the_writing_then_takes():
    campaign = draft(3, pivots="fr tlh", methods="Expert, PE, GNE-NMT French", texts_per_hit=2)
    configure(campaign=campaign, settings={"scales": "none"})
    foreseen, estimate = forecast(campaign), study_of(campaign).guide.estimate()
    assert list(foreseen.work) == ["English, as experts", "English and French", "English"]
    simulate(run(campaign))
    assert campaign.state == "finished"
    assert foreseen.methods == campaign.method_rows.count() == 3
    assert sum(each.texts for each in foreseen.work.values()) == Item.objects.count() == 12
    offered = [each.slots * each.reward for each in campaign.hits()]
    assert sum(offered) == 21
    assert abs(estimate.rewards - sum(offered)) < len(offered) * CENT
    assert estimate.seconds == sum(each.seconds for each in campaign.hits())


def test_the_forecast_counts_rating_tasks_up_to_their_cap():
    sizes = {"candidates_per_task": 4, "rating_tasks": 2, "ratings_per_task": 3}
    campaign = draft(5, pivots="fr de", methods="NMT", **sizes)
    work = forecast(campaign).work
    assert (work["English"].ratings, work["English and French"].ratings) == (2 * 8 * 3, 2 * 5 * 3)
    offered = sum(each.slots * each.reward for each in run(campaign).hits())
    assert offered <= sum(each.cost.rewards for each in work.values()) < 2 * offered


def test_only_a_draft_says_what_it_will_take(admin_client):
    campaign = draft(5)
    shown = admin_client.get(page(campaign, "overview"))
    assertContains(shown, "29 methods on 5 sentences")
    assertContains(shown, "English and Russian")
    assertNotContains(admin_client.get(page(run(campaign), "overview")), "What people will do")
    advice = measure_progress(campaign).next_action
    assert "know English and Arabic, Chinese, French, German, Japanese or Russian" in advice


def test_a_draft_whose_engine_has_gone_still_opens(admin_client):
    campaign = draft(1)
    assign(campaign, {"engine": "gone"})
    campaign.save()
    assertContains(admin_client.get(page(campaign, "overview")), "29 methods on 1 sentence.")


def test_engine_errors_fold_to_a_summary(admin_client):
    campaign = whispers(pivots="fr tlh", methods="NMT, PE")
    for slug in ("overview", "methods"):
        shown = admin_client.get(page(campaign, slug))
        assertContains(shown, "<summary><strong>2 methods are left out, for want of an engine")
        assertContains(shown, "It has no Klingon.")


def test_the_first_tables_explain_what_the_report_shows_and_no_more():
    campaign = simulate(whispers(methods="GNE-NMT French", scales="fluency"))
    note = " ".join(table.note for table in score_tables(build_report(campaign))[:2])
    assert all(words in note for words in ("NMT is", "GNE is", "Fluency runs from -50"))
    assert not any(words in note for words in ("PE is", "Translation is", "Adequacy"))
