"""Who counts, and what becomes of the pay of those who do not."""

import json
import random

import pytest
from pytest_django.asserts import assertContains, assertNotContains

from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import study_of
from errpara.campaigns.reports.report import build_report
from errpara.studies.rating.raters import choose_rater
from errpara.studies.systems.hit_builder import HITBuilder
from errpara.studies.systems.passages import Output, Passage, Segment
from errpara.studies.systems.settings import Settings
from errpara.studies.whispers.imported_methods import import_method
from hits import leases
from hits.kinds.assess.protocols import PROTOCOLS
from hits.models import Assignment, Worker
from hits.quality import review
from tests import toy
from tests.studies.error_driven.test_loop import change
from tests.studies.systems.comparison import FAULTS, careful, make_comparison
from tests.studies.whispers.study import sentences, whispers

pytestmark = pytest.mark.django_db

QUEUE = "/admin/hits/assignment/?queue=waiting"
PAIR = {name: FAULTS[name] for name in ("Good", "Fair")}


def at_random(seed):
    dice = random.Random(seed)

    def reply(content):
        error = [None, None, dice.choice(["minor", "major"]), "Accuracy/Omission"]
        marks = json.dumps([error] * dice.randrange(4))
        return {"score": dice.randint(0, 100), "marks": marks, "checked": "on"}

    return reply


def do_one_hit(campaign, reply):
    worker = toy.new_worker(campaign)
    toy.answer(leases.accept_next(worker=worker), reply)
    return worker


def counts(campaign):
    return [each["counts"] for each in build_report(toy.run(campaign))["ratings"]["raters"]]


@pytest.mark.parametrize(
    ("protocol", "size"), [*((name, 18) for name in PROTOCOLS), ("da", 1), ("side-by-side", 2)]
)
def test_few_who_score_one_hit_at_random_count(protocol, size):
    settings = {"protocol": protocol, "raters_per_hit": 40}
    campaign = toy.run(make_comparison(size, faults=PAIR, **settings))
    for seed in range(40):
        do_one_hit(campaign, at_random(seed))

    counting = counts(campaign)
    assert (len(counting), campaign.state) == (40, "finished")
    assert sum(counting) <= 2
    assert review.unsuspicious(campaign.project).count() == sum(counting)


def slider_campaign(size):
    campaign = whispers(size, methods="none", ratings_per_task=2)
    for name in ("first", "second"):
        texts = (f"{sentence} {name}" for sentence in sentences(size))
        import_method(campaign=campaign, name=name, file=toy.file(*texts))
    return toy.run(change(campaign, scales="adequacy"))


def slide(campaign, *, control):
    turn = leases.accept_next(worker=toy.new_worker(campaign))
    items = turn.hit.items.select_related("showing")
    scores = {item: {"score": control if item.showing.is_control else 80} for item in items}
    leases.submit(assignment=turn, values=scores)
    return turn.worker


@pytest.fixture(params=["systems", "gain", "whispers"])
def two_raters(request):
    """A small campaign whose ratings no step has read, one who read them and one who did not."""
    if request.param == "whispers":
        campaign = slider_campaign(2)
        return campaign, slide(campaign, control=20), slide(campaign, control=80)
    gain = {"protocol": "da", "outputs_at_once": 2} if request.param == "gain" else {}
    campaign = toy.run(make_comparison(3, faults=PAIR, raters_per_hit=2, **gain))
    return campaign, do_one_hit(campaign, careful), do_one_hit(campaign, lambda _: {"score": 50})


def test_a_failed_rater_is_flagged_and_their_pay_waits_for_a_decision(two_raters):
    campaign, reader, guesser = two_raters
    assert review.approve(assignments=review.unsuspicious(campaign.project)) == 1
    assert Assignment.objects.undecided().get().worker == guesser
    assert (counts(campaign), campaign.state) == ([True, False], "finished")
    assert dict(Worker.objects.values_list("pk", "flags")) == {
        reader.pk: "",
        guesser.pk: "failed controls",
    }
    assert review.approve(assignments=guesser.assignments.all()) == 1


@pytest.mark.parametrize("when", ["unread", "read", "read by an earlier release"])
def test_review_shows_who_failed(admin_client, two_raters, when):
    campaign, _, guesser = two_raters
    if when != "unread":
        toy.run(campaign)
        assert Worker.objects.exclude(flags="").get() == guesser
    if when == "read by an earlier release":
        Worker.objects.update(signals={}, flags="")
    assertContains(admin_client.get(QUEUE), "failed controls", count=1)

    choose_rater(worker=guesser, counts=True)
    assertNotContains(admin_client.get(QUEUE), "failed controls")


def test_the_pages_say_what_to_do_when_no_rater_counts(admin_client, two_raters):
    campaign, reader, _ = two_raters
    pages = ["report", "overview"] if campaign.preset == "systems" else ["report"]
    urls = [f"/admin/campaigns/campaign/{toy.run(campaign).pk}/{page}/" for page in pages]
    for url in urls:
        assertNotContains(admin_client.get(url), "every rater is left out")

    choose_rater(worker=reader, counts=False)
    for url in urls:
        assertContains(page := admin_client.get(url), "every rater is left out")
        assertNotContains(page, "Read the ranking")
    assert "prints it" not in study_of(campaign).guide.closing_hint()


def test_a_control_takes_no_words_from_another_translation_of_its_sentence():
    texts = {
        (at, name): " ".join(f"s{at}{name}{word}" for word in range(10))
        for at in range(2)
        for name in "abc"
    }
    segments = [
        Segment(at, "", {name: Output(at, name, texts[at, name]) for name in "abc"})
        for at in range(2)
    ]
    passages = [Passage(segments, range(2))]
    shown = HITBuilder(Settings(Campaign()), passages, "seed").hit(passages, "abc")
    copies = [each.content["text"] for each in shown if each.showing.is_control]
    assert len(copies) == 12
    assert all("s0" in text and "s1" in text for text in copies)
