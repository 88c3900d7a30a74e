"""What is kept, held or batched for a large campaign's sake changes no result."""

import json
import sqlite3
from collections import Counter
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone
from pytest_django.asserts import assertContains, assertNotContains

from errpara.campaigns import tasks
from errpara.campaigns.added_sentences import extend_corpus
from errpara.campaigns.kept_figures import compute_if_wanted, kept_figures
from errpara.campaigns.lifecycle import configure
from errpara.campaigns.models import Entry, KeptFigures
from errpara.campaigns.registry import study_of
from errpara.campaigns.reports.report import build_report, latest_report
from errpara.campaigns.states import reopen_for_news
from errpara.core.bulk import save_all
from errpara.corpus.models import Sentence
from errpara.studies.error_driven.span_edits import drop_span
from errpara.studies.error_driven.steps.variants import BuildVariants
from errpara.studies.models import Judgment, Paraphrase, Selection, Variant
from errpara.studies.variants.delivery import count_selections
from errpara.studies.variants.scores import RankVariants
from evaluation.statistics.votes import alpha_from_counts
from hits.models import Worker
from hits.quality.review import set_standing
from tests.admin.test_campaigns import page
from tests.toy import NO_SPAN, ONE_SPAN, make_campaign, run


def change(campaign, **settings):
    configure(campaign=campaign, settings=settings)


def exclude_a_judge(campaign):
    judge = Worker.objects.filter(judgments__value=0)
    set_standing(workers=Worker.objects.filter(pk=judge.get().pk), standing="excluded")


def add_a_sentence(campaign):
    extend_corpus(corpus=campaign.corpus, sentences=[Sentence(key="new", text="We sang.")])


def assert_kept_is_fresh(campaign):
    campaign.refresh_from_db()
    assert json.dumps(build_report(campaign, reuse=True)) == json.dumps(build_report(campaign))


@pytest.mark.parametrize(
    "event", [exclude_a_judge, add_a_sentence, lambda campaign: change(campaign, votes_needed=3)]
)
def test_a_kept_report_equals_a_recomputed_one(finished, event):
    before = build_report(finished, reuse=True)
    assert KeptFigures.objects.get().text
    assert_kept_is_fresh(finished)
    event(finished)
    assert_kept_is_fresh(finished)
    reopen_for_news()
    run(finished)
    assert_kept_is_fresh(finished)
    assert build_report(finished, reuse=True)["funnel"] != before["funnel"]


def test_figures_are_computed_once_unless_the_campaign_changes_meanwhile(finished, monkeypatch):
    def overtaken(campaign):
        add_a_sentence(finished)
        run(finished)
        return {"count": 1}

    def kept(compute):
        monkeypatch.setattr(study_of(finished).reporter, "slow_figures", compute)
        return kept_figures(finished)

    kept(overtaken)
    assert finished.state == "finished"
    assert kept(lambda campaign: {"count": 2}) == {"count": 2}
    assert kept(lambda campaign: {"count": 3}) == {"count": 2}


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr("errpara.campaigns.reporter.SMALL_CAMPAIGN", 1)


def test_a_large_campaigns_page_waits_for_the_worker(large, finished, admin_client):
    assertContains(admin_client.get(page(finished, "report")), "being computed")
    assert not KeptFigures.objects.get().text
    tasks.sweep()
    shown = admin_client.get(page(finished, "report"))
    assertContains(shown, "Oracle (a ceiling)")
    assertNotContains(shown, "as of")
    assert json.dumps(latest_report(finished).report) == json.dumps(build_report(finished))

    change(finished, seed=2)
    assert latest_report(finished) is None


def test_a_report_that_fails_is_not_computed_again_at_once(large, finished, monkeypatch):
    monkeypatch.setattr("errpara.studies.variants.report.oracle_figures", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        compute_if_wanted(campaign_id=finished.pk)
    assert (latest_report(finished), KeptFigures.objects.get().is_wanted) == (None, False)
    KeptFigures.objects.update(as_of=timezone.now() - timedelta(minutes=2))
    assert (latest_report(finished), KeptFigures.objects.get().is_wanted) == (None, True)


def test_a_finished_campaign_has_its_figures_before_anyone_asks(large, finished):
    tasks.sweep()
    assert latest_report(finished).as_of is None
    exclude_a_judge(finished)
    assert latest_report(finished).as_of == KeptFigures.objects.get().as_of


def test_only_the_page_of_a_large_running_campaign_may_be_behind(request, admin_client):
    campaign = run(make_campaign(ONE_SPAN, NO_SPAN))
    assert latest_report(campaign).as_of is None
    request.getfixturevalue("large")
    assert latest_report(campaign) is None
    tasks.sweep()
    add_a_sentence(campaign)

    def sentences_after_a_sweep():
        latest_report(campaign)
        tasks.sweep()
        return latest_report(campaign).report["funnel"]["sentences"]

    assert sentences_after_a_sweep() == 2
    assertContains(admin_client.get(page(campaign, "report")), "are as of")
    assertContains(admin_client.get(page(campaign, "report") + "?file=funnel.csv"), "Sentences,3")
    assert build_report(campaign, reuse=True)["funnel"]["sentences"] == 3
    KeptFigures.objects.update(as_of=timezone.now() - timedelta(minutes=2))
    assert sentences_after_a_sweep() == 3


def test_agreement_from_counts_is_that_of_the_votes(finished):
    votes = Judgment.objects.order_by("pk").values_list("paraphrase", "value")
    counts = [Counter(v for p, v in votes if p == paraphrase) for paraphrase in dict(votes)]
    assert build_report(finished)["krippendorff_alpha"] == alpha_from_counts(counts) is not None


def test_ranking_looks_no_further_than_the_head_of_the_variants_queue(finished):
    study_of(finished).redo(finished.entries.all())
    BuildVariants(finished).advance()
    finished.entries.update(stage="score")
    first, second, third = finished.entries.order_by("pk")
    Variant.objects.exclude(entry=second).update(stage="done")
    assert list(RankVariants(finished).due()) == [first]
    second.variants.update(stage="await-file")
    assert list(RankVariants(finished).due()) == [first, third]


def test_improvements_are_counted_and_paged(finished, admin_client, monkeypatch):
    monkeypatch.setattr("errpara.studies.variants.pages.PAGE_SIZE", 2)
    variant = Variant.objects.get(number=1)
    Selection.objects.create(entry=variant.entry, variant=variant, by="people")
    assert count_selections(finished) == (3, 1, 0)

    def shown(query):
        rows = admin_client.get(page(finished, "improvements") + query).context["rows"]
        return [row["selection"].entry.sentence.key for row in rows]

    assert [shown(query) for query in ("", "?page=2", "?changed")] == [["1", "2"], ["3"], ["1"]]


def test_a_held_sentence_goes_on_when_its_last_span_is_dropped():
    campaign = run(make_campaign(ONE_SPAN))
    entry = campaign.entries.get()
    assert entry.is_held
    drop_span(span=entry.spans.get())
    assert run(campaign).state == "finished"


def test_a_workers_signals_are_the_sum_of_their_assignments_counts(finished):
    exclude_a_judge(finished)
    reopen_for_news()
    run(finished)
    for worker in Worker.objects.all():
        counts = list(worker.assignments.values_list("counts", flat=True))
        assert worker.signals == {
            name: [sum(each.get(name, [0, 0])[side] for each in counts) for side in (0, 1)]
            for name in set().union(*counts)
        }


def test_save_all_stores_only_the_named_fields_of_rows_that_remain(finished):
    first, second, gone = finished.entries.order_by("pk")
    first.outcome, first.failure, first.translation = None, "100% '%s'", "not stored"
    second.outcome = {"é": [1.5, None]}
    Entry.objects.filter(pk=gone.pk).delete()
    save_all([first, second, gone], ["outcome", "failure"])
    assert list(finished.entries.order_by("pk").values_list("outcome", "failure")) == [
        (None, "100% '%s'"),
        ({"é": [1.5, None]}, ""),
    ]
    assert finished.entries.get(outcome__isnull=True).translation != "not stored"


def test_a_filter_takes_more_values_than_sqlite_takes_parameters(finished, request):
    if connection.vendor == "sqlite":
        limit, database = sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, connection.connection
        usual = database.setlimit(limit, 999)
        request.addfinalizer(lambda: database.setlimit(limit, usual))
    first = finished.entries.earliest("pk")
    ids = [first.pk, None, *range(-2000, 0)]
    assert list(Entry.objects.filter(pk__in=ids)) == [first]
    assert Entry.objects.exclude(pk__in=ids).count() == 2
    assert list(Variant.objects.filter(entry__in=ids)) == list(first.variants.all())
    texts = ["=the <b>dim</b> 😀 pool", *(f'"{number}\\' for number in range(2000))]
    assert Paraphrase.objects.get(text__in=texts).text == texts[0]
