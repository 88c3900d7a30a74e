"""Scripted workers, who use the real pages, at work beside the researcher."""

import itertools
import random
import re
import threading
import time
from contextlib import contextmanager, suppress
from functools import partial
from typing import NamedTuple
from urllib.parse import urlsplit

import requests
from django.db import InterfaceError, OperationalError, connection
from django.urls import resolve
from lxml import html

from hits.models import Assignment
from tests import toy
from tests.faults.researcher import DEFAULT, PAPER, Researcher, campaign
from tests.faults.services import wait_for
from tests.standins.server import Refused
from tests.studies.error_driven.editing import mend

# How many, and the seconds between their visits. Most editing is left to Prolific.
LINK_WORKERS = {PAPER: (5, 1.2), DEFAULT: (2, 6)}
CARELESS = "dark road"


def patiently(act):
    """Do `act`, again and again while the database is away."""

    def attempt():
        try:
            return [act()]
        except (InterfaceError, OperationalError):
            connection.close()
            time.sleep(0.2)

    return wait_for("the database", attempt)[0]


def paraphrase(item, chance):
    words = chance.choice(["bad ruling", "sad ruling", "grim ruling", "bad news"])
    return "text", chance.choice([words, f"{words} {chance.randrange(1000)}"])


def edit(item, chance):
    """The day decides, so that even a short trial has each outcome."""
    draft, request = item.content["draft"], item.edit_request
    day = int(re.search(r"\d+", draft)[0])
    if day % 6 == 4:
        return "why", "fine"
    if day % 6 == 5:  # it gains nothing
        return "text", draft.replace("pond", "pondy")
    is_first = not request.entry.edit_requests.filter(pk__lt=request.pk).exists()
    place = CARELESS if day % 6 == 1 and is_first else "dark lake"
    return "text", mend(re.sub(r"murky\w* pond\w*", place, draft))


def verify(item, chance):
    """Right about gold and careless rewrites, and now and then wrong about the rest."""
    if item.gold:
        return "vote", item.gold
    is_careless = any(CARELESS in each.text for each in item.paraphrases.all())
    return "vote", "no" if is_careless or chance.random() < 0.15 else "yes"


HABITS = {each.__name__: each for each in (paraphrase, edit, verify)}


class Receipt(NamedTuple):
    """A submission that the site acknowledged: the form's address, and what was typed in it."""

    link: str
    typed: dict


class People:
    def __init__(self, site, prolific, seed):
        self.site, self.prolific, self.seed = site, prolific, seed
        self.researcher = Researcher(prolific)
        self.receipts, self.repeated_submissions, self.crashes = [], 0, []
        self._may_submit, self._is_waiting, self._is_over = (threading.Event() for _ in range(3))
        self._newcomers, self._last_writer = (f"p{n}" for n in itertools.count(1)), None

    def __enter__(self):
        self._may_submit.set()
        by_link = [
            (partial(self._come_by, toy.new_worker(campaign(name)).link), seconds)
            for name, (count, seconds) in LINK_WORKERS.items()
            for _ in range(count)
        ]
        turns = [
            *self.researcher.turns(),
            (self._come_from_prolific, 0.3),
            *by_link,
        ]
        self._threads = [threading.Thread(target=self._repeat, args=t, daemon=True) for t in turns]
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, kind, *exception):
        self._is_over.set()
        for thread in self._threads if kind is None else []:
            thread.join()
        if self.crashes:
            raise self.crashes[0]

    @contextmanager
    def about_to_submit(self):
        """Someone has a filled form, and presses Submit when the block ends."""
        self._is_waiting.clear()
        self._may_submit.clear()
        wait_for("a worker with a HIT", self._is_waiting.is_set)
        yield
        self._may_submit.set()

    def _repeat(self, turn, seconds):
        try:
            while not self._is_over.wait(seconds):
                patiently(turn)
        except BaseException as error:
            self.crashes.append(error)
        finally:
            connection.close()

    def _come_by(self, link):
        page = self._open(self.site + link, {"step": "agree"})
        if page.xpath("//form[@id='hit']"):
            self._answer(page)

    def _come_from_prolific(self):
        """Whoever edited last is the first to try each study, where their own rewrite may be."""
        for study in list(self.prolific.studies.values()):
            for participant in filter(None, [self._last_writer, next(self._newcomers)]):
                with suppress(Refused):
                    self._take_part(study, participant)

    def _take_part(self, study, participant):
        submission, url = self.prolific.arrive(study["id"], participant)
        page = self._open(url, {"step": "agree"})
        if not page.xpath("//form[@id='hit']"):
            self.prolific.give_back(submission)
            return
        if self._answer(page) == "edit":
            self._last_writer = participant
        self.prolific.complete(submission, study["completion_codes"][0]["code"])

    def _fill_in(self, link):
        known = resolve(link).kwargs
        work = Assignment.objects.get(**({"pk": known["pk"]} if "pk" in known else known))
        hit, chance = work.hit, random.Random(f"{self.seed} {link}")
        given = {item.position: HABITS[hit.batch.kind](item, chance) for item in hit.items.all()}
        return hit.batch.kind, {f"{at}-{field}": value for at, (field, value) in given.items()}

    def _answer(self, page):
        """Returns the kind of HIT."""
        (form,) = page.xpath("//form[@id='hit']")
        link = urlsplit(form.action).path
        kind, typed = patiently(lambda: self._fill_in(link))
        if not self._may_submit.is_set():
            self._is_waiting.set()
            self._may_submit.wait()
        reply, tries = self._post(self.site + link, typed | {"stop": ""}, allow_redirects=False)
        assert reply.status_code == 302, reply.text
        self.receipts.append(Receipt(link, typed))
        self.repeated_submissions += tries > 1
        return kind

    def _open(self, url, data):
        reply, _ = self._post(url, data)
        reply.raise_for_status()
        return html.fromstring(reply.text)

    def _post(self, url, data, **options):
        """As a person would: when the page does not come, wait a moment and send it again."""
        tries = itertools.count(1)

        def attempt():
            count = next(tries)
            with suppress(requests.RequestException):
                reply = requests.post(url, data, timeout=60, **options)
                if reply.status_code < 500 and reply.status_code != 429:
                    return reply, count
            time.sleep(0.5)
            return None

        return wait_for("a page", attempt)
