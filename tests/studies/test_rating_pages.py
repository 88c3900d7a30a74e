"""A page reads only the ratings that it shows, and what is kept for it follows every change."""

from contextlib import contextmanager

import pytest
from django.db.models.signals import post_init
from django.urls import reverse

from errpara.campaigns.kept_figures import compute_if_wanted
from errpara.campaigns.lifecycle import configure
from errpara.campaigns.reports.report import build_report, latest_report
from errpara.formats.text import InputFile
from errpara.studies.models import Rating
from errpara.studies.rating.raters import choose_rater
from errpara.studies.rating.study import import_ratings, rated_study
from hits.models import Worker
from hits.quality.review import set_standing
from tests import toy
from tests.studies.systems.comparison import make_comparison, rate

pytestmark = pytest.mark.django_db


@contextmanager
def ratings_read():
    read = []

    def note(instance, **kwargs):
        read.append(instance.pk)

    post_init.connect(note, sender=Rating)
    try:
        yield read
    finally:
        post_init.disconnect(note, sender=Rating)


def page(campaign, slug):
    return reverse(f"admin:campaigns_campaign_{slug}", args=[campaign.pk])


def add(campaign, rater, system, score):
    rows = "".join(f"{rater},{system},{key},TGT,eng,epo,{score},1,2\n" for key in range(1, 21))
    assert import_ratings(campaign=campaign, file=InputFile.of_text("more.csv", rows)) == 20


def scores(campaign):
    kept = build_report(campaign, reuse=True)
    assert kept == build_report(campaign)
    return {each["system"]: each["mean"] for each in kept["ranking"]}


@pytest.fixture
def rated():
    rate(campaign := make_comparison(20))
    return toy.run(campaign)


def test_no_page_reads_a_rating_that_it_does_not_show(rated, admin_client):
    entries = list(rated.entries.order_by("pk"))
    real = Rating.objects.filter(role="rating").values_list("pk", flat=True)
    shown = {
        page(rated, "overview"): [],
        page(rated, "report"): [],
        page(rated, "raters"): [],
        page(rated, "segments"): real.filter(entry__in=entries[:15]),
        page(rated, "segments") + "?page=2&severity=major": real.filter(entry__in=entries[15:]),
        entries[3].get_absolute_url(): entries[3].ratings.values_list("pk", flat=True),
    }
    admin_client.get(page(rated, "report"))
    for address, ids in shown.items():
        with ratings_read() as read:
            assert admin_client.get(address).status_code == 200
        assert sorted(read) == sorted(ids), address


def test_the_kept_report_follows_an_import_a_choice_and_an_exclusion(rated):
    assert scores(rated)["Good"] == 100
    add(rated, "ann", "Good", 50)
    assert scores(rated)["Good"] == 75
    ann = Worker.objects.get(external_id="ann")
    choose_rater(worker=ann, counts=False)
    assert scores(rated)["Good"] == 100
    choose_rater(worker=ann, counts=None)
    assert scores(rated)["Good"] == 75
    set_standing(workers=Worker.objects.filter(pk=ann.pk), standing="excluded")
    assert scores(rated)["Good"] == 100


def test_a_kept_check_follows_new_ratings(rated):
    add(rated, "ann", "Good", 50)
    assert rated_study(rated).raters()[-1].test.ratings == 20
    add(rated, "ann", "Poor", 10)
    assert rated_study(rated).raters()[-1].test.ratings == 40


def test_a_kept_check_follows_the_weights():
    rate(campaign := make_comparison(protocol="mqm"))
    assert [each.check for each in rated_study(campaign).raters()] == ["passed"]
    configure(campaign=campaign, settings={"error_weights": "major = 0"})
    assert [each.check for each in rated_study(campaign).raters()] == ["failed"]


def test_with_many_ratings_a_worker_computes_the_ranking(rated, monkeypatch):
    monkeypatch.setattr("errpara.studies.rating.report.FEW_RATINGS", 10)
    add(rated, "ann", "Good", 50)
    with ratings_read() as read:
        assert (latest_report(rated), read) == (None, [])
    compute_if_wanted(campaign_id=rated.pk)
    assert latest_report(rated).report == build_report(rated)
