"""Two campaigns, and a researcher who adds sentences to them and pays for the work."""

import itertools
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple

from django.db import transaction
from django.db.models import Sum

from errpara.campaigns.added_sentences import extend_corpus
from errpara.campaigns.channels import quote_for
from errpara.campaigns.configuration import draft_campaign
from errpara.campaigns.lifecycle import configure, create_campaign, start_campaign
from errpara.campaigns.models import Campaign
from errpara.corpus.reader import read_sentences
from errpara.corpus.storage import import_corpus
from errpara.improving.vocabulary import MIN_TEXTS
from errpara.studies.error_driven.models import Buying
from errpara.studies.models.variants import TranslationStage
from evaluation.errors import UserError
from hits import budget
from hits.errors import OverBudget
from hits.listings import publication
from hits.models import Allotment, Assignment, Payment
from hits.quality import review
from tests import toy
from tests.standins.prolific import with_fee

PAPER, DEFAULT = "paper", "default"
REWARD, BONUS = Decimal("0.50"), Decimal("0.25")
# The default campaign gets this much at a time, so that it keeps running into both of its limits.
MORE_CAP, MORE_ACCEPTED = Decimal(4), Decimal(2)
FIRST_SENTENCES, MORE_SENTENCES = 20, 10


def campaign(name):
    return Campaign.objects.get(name=name)


def for_paper(*days, words="grim verdict"):
    texts = [f"On day {day} we read the {words} aloud." for day in days]
    references = [toy.foreign(text.replace(words, "bad ruling")) for text in texts]
    return read_sentences(source=toy.file(*texts), references=[toy.file(*references)])


def for_editing(first, count):
    """The memory can learn to mend the verdict. Each pond has its own name, and needs a person."""
    names = {
        day: "".join("bcdfghklmn"[int(n)] for n in str(day)) for day in range(first, first + count)
    }
    texts = [
        f"On day {day} we read the grim verdict aloud by the murky{name} pond{name}."
        for day, name in names.items()
    ]
    return read_sentences(source=toy.file(*texts))


def begin_campaigns():
    # With these the judge knows the references' words from the start, as it will in the audit.
    sound = for_paper(*range(10**6, 10**6 + MIN_TEXTS), words="bad ruling")
    _begin(
        PAPER,
        sound,
        preset="error-driven",
        paraphrase_workers=2,
        paraphrase_reward=REWARD,
        comparisons_per_hit=3,
        verify_workers=2,
        verify_reward=REWARD,  # Prolific refuses a study that pays the paper's
        votes_needed=2,
        budget=100_000,
    )
    _begin(DEFAULT, for_editing(1, FIRST_SENTENCES), budget=MORE_CAP)


def _begin(name, sentences, **settings):
    languages = {"source_language": "en", "target_language": "eo"}
    corpus = import_corpus(name=name, sentences=sentences, **languages)
    settings |= {
        "engine": "fickle",
        "parser": "words",
        "spans_per_hit": 2,
        "verify_wait_minutes": 0,
    }
    draft = draft_campaign(name=name, corpus=corpus, **settings)
    start_campaign(campaign=create_campaign(campaign=draft))


class Limit(NamedTuple):
    name: str
    amount: Decimal
    spent: Decimal


class Researcher:
    def __init__(self, prolific):
        self.prolific, self.has_more_sentences = prolific, True
        self.accepted = Decimal(0)  # for the default campaign on Prolific, in all
        self.past_limits = set()  # each as it stood just before it was raised
        self.listed_by_hand = set()  # the default campaign's HITs
        self._days = itertools.count(1)

    def turns(self):
        """What they do, and every how many seconds."""
        return [
            (self._add_sentence, 1.2),
            (self._publish_one, 0.2),
            (self._pay, 0.8),
            (self._keep_rounds_going, 1.5),
        ]

    def limits(self):
        """The default campaign's, with spending counted from Prolific's places and the ledger."""
        project = campaign(DEFAULT).project
        ids = set(campaign(DEFAULT).listings().values_list("external_id", flat=True))
        studies = [each for each in list(self.prolific.studies.values()) if each["id"] in ids]
        cents = sum(with_fee(each["reward"]) * each["total_available_places"] for each in studies)
        listed = Decimal(cents) / 100
        lines = Payment.objects.filter(assignment__worker__project=project)
        others = lines.exclude(kind="reward", assignment__worker__channel="prolific")
        spent = (
            listed + others.aggregate(sum=Sum("amount", default=0) + Sum("fee", default=0))["sum"]
        )
        return Limit("cap", project.budget, spent), Limit("accepted total", self.accepted, listed)

    def _add_sentence(self):
        paper = campaign(PAPER)
        translated = paper.entries.exclude(stage=TranslationStage.TRANSLATE).count()
        if self.has_more_sentences and paper.corpus.sentences.count() < translated + 3:
            extend_corpus(corpus=paper.corpus, sentences=for_paper(next(self._days)))

    def _publish_one(self):
        """At the end, verification too: a HIT may bar so many of the team that it needs others."""
        paper = campaign(PAPER)
        if not Allotment.objects.filter(hit__in=paper.hits(), open_slots__gt=0).exists():
            kind = "paraphrase" if self.has_more_sentences else "verify"
            with suppress(UserError):  # none is open
                publication.publish(quote=quote_for(paper, channel="prolific", kind=kind, limit=1))

    def _pay(self):
        review.approve(assignments=Assignment.objects.all())
        approved = Assignment.objects.filter(decision="approved").exclude(payments__kind="bonus")
        for name in (PAPER, DEFAULT):
            theirs = approved.filter(worker__project=campaign(name).project)
            try:
                review.give_bonus(assignments=theirs, amount=BONUS, reason="Thanks", order="thanks")
            except OverBudget:
                self._raise_cap()
        self.prolific.catch_up()

    def _keep_rounds_going(self):
        """Step in only where the default campaign has stopped: for money, or for more text."""
        default = campaign(DEFAULT)
        end = Buying.objects.filter(campaign=default).values_list("end", flat=True).first()
        if end == Buying.End.BUDGET:
            self._raise_cap()
        elif end and self.has_more_sentences:
            more = for_editing(default.corpus.sentences.count() + 1, MORE_SENTENCES)
            extend_corpus(corpus=default.corpus, sentences=more)
        with suppress(OverBudget):  # a bonus or a lease came between
            self._accept_more(quote_for(default, channel="prolific"))

    def _accept_more(self, quote):
        if quote.lines and quote.total + MORE_ACCEPTED > budget.left(quote.project):
            self._raise_cap()
        elif quote.lines and not quote.is_accepted:
            self.past_limits.add(self.limits()[1])
            self.listed_by_hand |= {lot.hit for line in quote.lines for lot in line.lots}
            with transaction.atomic():
                budget.hold(quote.project.pk)
                more = quote.total + MORE_ACCEPTED
                self.accepted = budget.committed(quote.project.pk, "prolific") + more
                publication.publish(quote=quote, accepted=more)

    def _raise_cap(self):
        self.past_limits.add(cap := self.limits()[0])
        configure(campaign=campaign(DEFAULT), settings={"budget": cap.amount + MORE_CAP})
