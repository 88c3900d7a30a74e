"""A default campaign on the toy engine, and people who edit and vote as they are told."""

from errpara.studies.variants.delivered_files import delivered_lines
from hits import leases
from tests.toy import MISTAKES, answer, make_campaign, new_worker, run

PLAIN = {"grim": "bad", "verdict": "ruling", "murky": "dark", "pond": "lake"}


def sentences(count):
    """Each has one span, and no two are alike."""
    return [f"Judge {number} read the grim verdict." for number in range(count)]


def default_campaign(*texts, **settings):
    """The rule stands in for the learned detector, which needs a model."""
    return run(make_campaign(*texts, **{"preset": "targeted", "detector": "rule"} | settings))


def mend(text):
    for word in MISTAKES:
        text = text.replace(word, PLAIN[word])
    return text


def fine(text):
    return text


def refuse(new):
    return False


def delivered(campaign):
    return [line.strip() for line in delivered_lines(campaign)]


def new_sentence(content):
    return content["before"] + content["change"] + content["after"]


def take_turn(worker, *, write=mend, accept=lambda new: True, gold=lambda right: right):
    """Do one HIT, of whichever kind. Returns its kind, or None if there was none."""
    if not (assignment := leases.accept_next(worker=worker)):
        return None
    rights = {str(item.content): item.gold for item in assignment.hit.items.all()}

    def reply(content):
        if "draft" in content:
            return {"text": write(content["draft"])}
        right = rights[str(content)]
        return gold(right == "yes") if right else accept(new_sentence(content))

    answer(assignment, reply)
    return assignment.hit.batch.kind


def work(campaign, worker=None, **habits):
    """One person, a new one unless given, does all that is open. Then the machine runs."""
    worker = worker or new_worker(campaign)
    while take_turn(worker, **habits):
        pass
    run(campaign)
    return worker


def finish(campaign, team, **habits):
    """They take turns until nobody has anything to do."""
    while sum(bool(take_turn(worker, **habits)) for worker in team):
        run(campaign)
    return run(campaign)


def open_items(campaign, kind):
    hits = campaign.hits().filter(batch__kind=kind, open_slots__gt=0).order_by("pk")
    return [item.content for hit in hits for item in hit.items.all() if not item.gold]


def colleague(campaign):
    """Someone who is known to be at work, without having used up any HIT."""
    worker = new_worker(campaign)
    turn = {"status": "replaced", "external_id": "earlier", "expires_at": campaign.created_at}
    worker.assignments.create(hit=campaign.hits().first(), reward=0, **turn)
    return worker
