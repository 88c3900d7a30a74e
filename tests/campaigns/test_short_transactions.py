"""Large writes go in parts, so that workers can save meanwhile, and are still all or nothing."""

from contextlib import contextmanager
from decimal import Decimal
from itertools import pairwise

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext

from errpara.campaigns.lifecycle import delete_campaign
from errpara.campaigns.models import Campaign, Entry
from errpara.core.unseen import discard_hidden, unseen
from errpara.corpus.models import Corpus, Sentence
from errpara.corpus.storage import delete_corpus
from errpara.studies.models import RatedText, Rating, Showing
from errpara.studies.rating.study import import_ratings
from errpara.studies.systems.fixes import fix_errors
from errpara.studies.systems.imports import campaign_from_ratings
from evaluation.errors import UserError
from hits.access import projects_for
from hits.errors import OverBudget
from hits.models import HIT, Assignment, Payment, Project, Worker
from hits.quality import review
from tests.crowd import assert_slots_add_up
from tests.exports.bundles import export, restore
from tests.studies.systems.comparison import make_comparison, rate
from tests.studies.systems.test_files import file
from tests.threads import at_once
from tests.toy import make_corpus, run

pytestmark = pytest.mark.usefixtures("transactional_db", "toy")

AT_ONCE = 4
RATINGS = "".join(
    f"ann,{s},{n},TGT,eng,epo,50,1,2\n" for n in range(1, 7) for s in ("Good", "Poor")
)


class Killed(BaseException):
    """Nothing cleans up after it."""


@pytest.fixture(autouse=True)
def _small_parts(monkeypatch):
    monkeypatch.setattr("errpara.core.bulk.ROWS_AT_ONCE", AT_ONCE)
    monkeypatch.setattr("errpara.exports.archives.BATCH_ROWS", AT_ONCE)
    monkeypatch.setattr("errpara.studies.systems.tasks.RATINGS_AT_ONCE", 10)


@contextmanager
def after_each_commit(look):
    set_autocommit = connection.set_autocommit

    def set_and_look(is_on, **options):
        set_autocommit(is_on, **options)
        if is_on:
            look()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(connection, "set_autocommit", set_and_look)
        yield


def most_at_once(model, act):
    """The most rows of `model` that one transaction of `act` adds or deletes."""
    counts = [model._base_manager.count()]
    with after_each_commit(lambda: counts.append(model._base_manager.count())):
        act()
    assert abs(counts[-1] - counts[0]) > AT_ONCE
    return max(abs(after - before) for before, after in pairwise(counts))


def kill_midway(model, act):
    before = model._base_manager.count()

    def look():
        if model._base_manager.count() != before:
            raise Killed

    with after_each_commit(look), pytest.raises(Killed):
        act()


def seen():
    everyone = User(is_superuser=True)
    rows = Corpus.objects, Campaign.objects, projects_for(everyone, permission="")
    return [sorted(each.values_list("name", flat=True)) for each in rows]


def from_ratings():
    return Rating, lambda: campaign_from_ratings(name="new", file=file(RATINGS))


def from_a_bundle():
    bundle = export(run(make_comparison()))
    return RatedText, lambda: restore(bundle, name="new")


def from_marked_errors():
    rate(campaign := make_comparison())
    return Sentence, lambda: fix_errors(campaign=campaign, system="Poor", engine="toy")


@pytest.mark.parametrize("source", [from_ratings, from_a_bundle, from_marked_errors])
def test_a_new_campaign_is_stored_in_parts_and_seen_only_when_whole(source):
    model, make = source()
    before, count = seen(), model._base_manager.count()
    kill_midway(model, make)
    assert seen() == before
    make_corpus("The next import clears away what was left.", name="next")
    assert model._base_manager.count() == count + (model is Sentence)
    assert Project.objects.count() == len(before[2])

    assert most_at_once(model, make) == AT_ONCE
    corpora, campaigns, projects = seen()
    assert len(corpora) - 2 == len(campaigns) - 1 == len(before[1])
    assert projects == campaigns
    assert not any(name.startswith("(") for name in (*corpora, *campaigns))


def test_what_is_still_being_made_is_not_cleared_away():
    with unseen():
        make_corpus("We like tea.")
        at_once(discard_hidden)
    assert Corpus.objects.get().sentences.count() == 1


def test_a_name_that_is_taken_meanwhile_leaves_nothing():
    def make():
        with unseen():
            make_corpus("We like tea.")
            Corpus.objects.create(name="corpus")

    with pytest.raises(UserError, match="'corpus' was taken just now"):
        make()
    assert (Corpus._base_manager.count(), Sentence.objects.count()) == (1, 0)


def test_deleting_hides_at_once_and_removes_in_parts():
    campaign = run(make_comparison())
    with pytest.raises(UserError, match="A campaign uses compare"):
        delete_corpus(corpus=campaign.corpus)
    kill_midway(RatedText, lambda: delete_campaign(campaign=campaign))
    assert seen() == [["compare"], [], []]
    assert most_at_once(RatedText, discard_hidden) == AT_ONCE
    assert most_at_once(Sentence, lambda: delete_corpus(corpus=campaign.corpus)) == AT_ONCE
    assert not any(each._base_manager.exists() for each in (Corpus, Campaign, Project, HIT))


def test_sentences_are_enrolled_in_parts():
    campaign = make_comparison()
    assert most_at_once(Entry, lambda: run(campaign)) == AT_ONCE


def test_posting_that_is_cut_short_offers_each_output_once():
    campaign = make_comparison(24, ratings_per_hit=9)
    kill_midway(HIT, lambda: run(campaign))
    assert HIT.objects.count() == 1
    assert most_at_once(HIT, lambda: run(campaign)) == 1
    shown = Showing.objects.filter(is_control=False)
    offered = [(each.rated_text.entry_id, system) for each in shown for system in each.systems]
    assert sorted(offered) == sorted(RatedText.objects.values_list("entry", "key"))


def test_ratings_join_a_campaign_all_at_one_instant_or_not_at_all():
    campaign = make_comparison()
    with pytest.raises(UserError, match="row 13"):
        import_ratings(campaign=campaign, file=file(f"{RATINGS}bob,Good,1,TGT,eng,epo,101,1,2"))
    assert not any(each.objects.exists() for each in (Worker, Entry, Rating))

    def take():
        import_ratings(campaign=campaign, file=file(RATINGS))

    kill_midway(Rating, take)
    assert Rating.objects.count() == RatedText.objects.filter(state="posted").count() == 0
    assert most_at_once(Rating, take) == AT_ONCE
    assert Rating.objects.count() == Rating._base_manager.count() == 12
    assert RatedText.objects.filter(state="posted").count() == 12


def test_deciding_on_a_worker_takes_the_same_queries_however_much_they_did():
    def queries(size):
        campaign = make_comparison(size, name=f"of {size}", ratings_per_hit=9, budget=100)
        worker = rate(campaign)
        bonus = {"assignments": worker.assignments.all(), "reason": "Thanks.", "order": "first"}
        with CaptureQueriesContext(connection) as captured:
            with pytest.raises(OverBudget):
                review.give_bonus(amount=Decimal(60), **bonus)
            assert review.give_bonus(amount=Decimal(1), **bonus) == size // 3
            for standing, open_slots in (("excluded", {1}), ("active", {0})):
                review.set_standing(workers=[worker], standing=standing)
                assert set(campaign.hits().values_list("open_slots", flat=True)) == open_slots
        return len(captured)

    assert queries(6) == queries(12)
    assert Payment.objects.count() == Assignment.objects.filter(status="submitted").count() == 6
    assert_slots_add_up()
