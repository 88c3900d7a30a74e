"""What must hold after the faults. Each check yields what it finds wrong."""

import json
from collections import Counter, defaultdict
from contextlib import ExitStack, contextmanager
from decimal import Decimal
from unittest.mock import patch

from django.db import transaction
from django.db.models import F, Sum

from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.reports.report import build_report
from errpara.campaigns.states import reopen
from errpara.studies.error_driven.buying import FIRST_SHARE
from errpara.studies.error_driven.settings import Settings
from errpara.studies.models import EditRequest, ErrorSpan, Judgment, Paraphrase, Selection, Variant
from errpara.studies.variants.delivery import delivered
from hits.models import HIT, Answer, Assignment, Item, Payment, Project
from tests import toy
from tests.faults.researcher import BONUS, DEFAULT, PAPER, campaign


@contextmanager
def rolled_back():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def check_answers(people):
    given = Counter(
        (receipt.link, name, value)
        for receipt in people.receipts
        for name, value in receipt.typed.items()
    )
    stored = Counter(
        (answer.assignment.link, f"{answer.item.position}-{field}", answer.value[field])
        for answer in Answer.objects.select_related("assignment__worker", "item")
        for field in answer.value.keys() & {"text", "vote", "why"}
        if answer.value[field]
    )
    yield from (f"lost {answer}" for answer in given - stored)
    # Workers try until they are acknowledged, so nothing else may be there.
    yield from (f"extra {answer}" for answer in stored - given)
    uncounted = Assignment.objects.exclude(submitted_at=None).exclude(status="submitted")
    yield from (f"{each} is {each.status}" for each in uncounted)


def check_slots(people):
    for hit in HIT.objects.prefetch_related("assignments"):
        statuses = Counter(each.status for each in hit.assignments.all())
        allotted = hit.allotments.aggregate(n=Sum("open_slots", default=0))["n"]
        if statuses["leased"] + statuses["submitted"] > hit.slots:
            yield f"{hit} is over-assigned"
        held = hit.open_slots + allotted + statuses["leased"]
        if not hit.unfilled_slots == held == hit.slots - statuses["submitted"]:
            yield f"the counters of {hit} are wrong"


def check_ledger(people):
    for work in Assignment.objects.filter(status="submitted").prefetch_related("payments"):
        lines = sorted((payment.kind, payment.amount) for payment in work.payments.all())
        if lines != [("bonus", BONUS), ("reward", work.reward)]:
            yield f"{work} has {lines}"


def booked(status):
    """The ledger's lines for Prolific, as the stand-in lists its payments."""
    lines = Payment.objects.filter(assignment__worker__channel="prolific", status=status)
    return Counter(lines.values_list("assignment__worker__external_id", "kind", "amount"))


def check_prolific(people):
    """A bonus that is cut off on its way out stays marked as sent."""
    paid, entered = Counter(people.prolific.payments), booked("paid")
    yield from (f"paid, but not so in the ledger: {what}" for what in paid - entered)
    yield from (f"paid in the ledger alone: {what}" for what in entered - paid)
    earned = Counter(
        (
            row["participant"],
            "reward",
            Decimal(people.prolific.studies[row["study_id"]]["reward"]) / 100,
        )
        for row in people.prolific.submissions.values()
        if row["entered_code"]
    )
    yield from (f"earned, but not paid: {what}" for what in earned - paid)


def check_limits(people):
    limits = {*people.researcher.past_limits, *people.researcher.limits()}
    yield from (f"over the {limit}" for limit in limits if limit.spent > limit.amount)


def votes_on(paraphrase):
    answers = Answer.objects.filter(item__paraphrases=paraphrase)
    return list(answers.values_list("assignment__worker", "value__vote"))


def check_writers(people):
    """One person edits a sentence, and another only after each rewrite that got a No."""
    default, asked = campaign(DEFAULT), defaultdict(list)
    for item in Item.objects.filter(hit__batch__kind="edit").select_related("hit"):
        asked[item.content["original"]].append(item)
    for text, items in asked.items():
        rewrites = Paraphrase.objects.filter(answers__item__in=items)
        doubted = sum("no" in dict(votes_on(each)).values() for each in rewrites)
        slots = sum(item.hit.slots for item in items)
        if slots > min(1 + doubted, Settings.of(default).paraphrase_workers):
            yield f"{slots} were asked to edit {text}"
        if len({a.assignment.worker_id for item in items for a in item.answers.all()}) < slots:
            yield f"too few people edited {text}"


def check_voters(people):
    for name, at_once in [(PAPER, 2), (DEFAULT, 1)]:
        most = Settings.of(campaign(name)).verify_workers
        for each in Paraphrase.objects.of(campaign(name)).exclude(items=None):
            slots = list(each.items.values_list("hit__slots", flat=True))
            if sum(slots) > most or max(slots) > at_once:
                yield f"{slots} were asked to vote on {each}"
            involved = [author.pk for author in set(each.authors)] + [w for w, _ in votes_on(each)]
            if len(set(involved)) < len(involved):
                yield f"someone voted on their own words, or twice: {each}"


def check_rounds(people):
    """Each has sentences of its own, no more than is due, and waits for the edits of the last."""
    default, firsts, rounds = campaign(DEFAULT), {}, defaultdict(list)
    for request in EditRequest.objects.select_related("item__hit").order_by("pk"):
        first = firsts.setdefault(request.entry_id, request)
        if first == request:
            rounds[request.round].append(request.item.hit)
        elif first.round != request.round:
            yield f"{request} is in rounds {first.round} and {request.round}"
    if list(rounds) != list(range(1, default.buying.round + 1)):
        yield f"the rounds are {list(rounds)}, of {default.buying.round}"
    least = max(FIRST_SHARE * default.entries.count(), Settings.of(default).spans_per_hit)
    for number, hits in rounds.items():
        last = rounds.get(number - 1, [])
        if len(hits) > max(least, 2 * len(last)):
            yield f"round {number} has {len(hits)} sentences, after {len(last)}"
        opened = min(hit.created_at for hit in hits)
        if Assignment.objects.filter(hit__in=last, submitted_at__gt=opened).exists():
            yield f"round {number} opened before the last was answered"


def _delivered(campaign):
    texts = [delivered(f"variant__{field}") for field in ("text", "translation")]
    return campaign.entries.order_by("pk").values_list("pk", "sentence__text", *texts)


def check_verdicts(people):
    """What is delivered is the original, the machine's draft, or a rewrite that voters accepted."""
    for entry, original, text, _ in _delivered(campaign(DEFAULT)):
        accepted = Paraphrase.objects.filter(entry=entry, span=None, status="accepted")
        sound = [p.text for p in accepted if p.engine or "yes" in dict(votes_on(p)).values()]
        if text not in (original, *sound):
            yield f"{text} was delivered with no verdict"
    undecided = Paraphrase.objects.filter(status__in=["unjudged", *Paraphrase.UNDECIDED])
    yield from (f"{each} is {each.status}" for each in undecided)


def check_sentences(people):
    for model in (Entry, Variant):
        yield from (f"{row}: {row.failure}" for row in model.objects.exclude(stage="done"))


def check_report(people):
    """Drop what is derived, and make it again from the answers and the stored translations."""
    before = {each: _figures(each) for each in Campaign.objects.all()}
    with rolled_back():
        for model in (Variant, Judgment, Paraphrase.answers.through):
            model.objects.all().delete()
        # Spans and paraphrases keep their rows, which record the items that showed them.
        Paraphrase.objects.exclude(items=None).update(status="posted", votes=0, yes_votes=0)
        Paraphrase.objects.filter(status="no-gain").update(status="unjudged")
        ErrorSpan.objects.exclude(item=None).update(is_answered=False)
        # Drafts stay too, since each was made from what had been verified by then.
        Entry.objects.update(stage="crowd", outcome=None, gain=None)
        blank = {"translation": "", "back_translation": "", "alignment": []}
        campaign(PAPER).entries.update(stage="translate", **blank)
        HIT.objects.update(has_news=True)
        for each in before:
            reopen(each)
        after = {each: _figures(toy.run(each)) for each in before}
    for each, figures in before.items():
        for part, was in figures.items():
            if was != after[each][part]:
                yield f"{part} of {each} is {was}, but {after[each][part]} when recomputed"


def _figures(campaign):
    verdicts = Paraphrase.objects.of(campaign).order_by("pk").values_list("status", "yes_votes")
    report = build_report(campaign)
    report |= {"verdicts": list(verdicts), "delivered": list(_delivered(campaign))}
    del report["steps"]  # machine times
    # Floats are summed in the order of the rows' ids.
    return json.loads(json.dumps(report), parse_float=lambda text: round(float(text), 9))


CHECKS = [
    *(check_answers, check_slots, check_ledger, check_prolific, check_limits, check_writers),
    *(check_voters, check_rounds, check_verdicts, check_sentences, check_report),
]


def audit(people):
    return {check.__name__: list(check(people)) for check in CHECKS}


def plant_damage(people):
    """Do harm that a check must notice, and undo it. Returns what was noticed of each."""
    votes = Answer.objects.filter(assignment__listing=None, value__vote="yes", item__gold="")
    answer = votes.latest("pk")
    chosen = Selection.objects.values("variant__text")
    rewrite = Paraphrase.objects.rewrites().filter(text__in=chosen).latest("pk")
    written = rewrite.answers.earliest("pk")

    def lose_answer():
        Answer.objects.filter(pk=answer.pk).delete()

    def double_answer():
        again = Assignment.objects.get(pk=answer.assignment_id)
        again.pk, again.token, again.external_id, again.status = None, "again", "again", "claimed"
        again.submitted_at = None
        again.save()
        again.answers.create(item=answer.item, value=answer.value)

    def miscount_slots():
        HIT.objects.filter(pk=answer.item.hit_id).update(slots=F("slots") + 1)

    def double_bonus():
        answer.assignment.payments.create(kind="bonus", order="again", amount=BONUS, currency="USD")

    def forget_payment():
        Payment.objects.filter(status="paid").update(status="due")

    def lose_judgment():
        answer.judgments.all().delete()

    def pass_cap():
        Project.objects.update(budget=BONUS)

    def pass_accepted_total():
        undo.enter_context(patch.object(people.researcher, "accepted", BONUS))

    def ask_more_writers():
        HIT.objects.filter(pk=written.item.hit_id).update(slots=F("slots") + 1)

    def vote_on_own_rewrite():
        theirs = Assignment.objects.filter(answers__item__paraphrases=rewrite)
        Assignment.objects.filter(pk=theirs.first().pk).update(worker=written.assignment.worker)

    def open_round_twice():
        for request in EditRequest.objects.filter(round=1):
            EditRequest.objects.create(entry=request.entry, round=2)

    def lose_verdict():
        Answer.objects.filter(item__paraphrases=rewrite).delete()

    noticed = {}
    for harm, check in [
        (lose_answer, check_answers),
        (double_answer, check_answers),
        (miscount_slots, check_slots),
        (double_bonus, check_ledger),
        (forget_payment, check_prolific),
        (pass_cap, check_limits),
        (pass_accepted_total, check_limits),
        (ask_more_writers, check_writers),
        (vote_on_own_rewrite, check_voters),
        (open_round_twice, check_rounds),
        (lose_verdict, check_verdicts),
        (lose_judgment, check_report),
    ]:
        with rolled_back(), ExitStack() as undo:
            harm()
            noticed[harm.__name__] = len(list(check(people)))
    return noticed
