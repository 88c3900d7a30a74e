"""What is kept, held or batched for a large campaign's sake changes no result."""

import json

import pytest

from errpara.bulk import save_all
from errpara.campaigns.growing import extend_corpus
from errpara.campaigns.lifecycle import change_settings, reopen_for_news
from errpara.campaigns.models import Entry, KeptFigures
from errpara.campaigns.reports.figures import build_report
from errpara.campaigns.reports.keeping import kept_figures
from errpara.campaigns.span_editing import drop_span
from errpara.corpus.models import Sentence
from hits.models import Worker
from hits.review import set_standing
from tests.toy import ONE_SPAN, make_campaign, run


def change(campaign, **settings):
    for name, value in settings.items():
        setattr(campaign, name, value)
    change_settings(campaign=campaign, fields=settings)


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


def test_figures_are_computed_once_unless_the_campaign_changes_meanwhile(finished):
    def overtaken(campaign):
        add_a_sentence(finished)
        run(finished)
        return {"count": 1}

    kept_figures(finished, overtaken)
    assert finished.state == "finished"
    assert kept_figures(finished, lambda campaign: {"count": 2}) == {"count": 2}
    assert kept_figures(finished, lambda campaign: {"count": 3}) == {"count": 2}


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
