"""Every form and route that writes is sent twice at once, beside a twin study that gets it once."""

import threading
from collections import Counter
from functools import partial
from itertools import count
from unittest.mock import patch

import pytest
from django.apps import apps
from django.contrib import admin
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import Sum
from django.test import Client
from django.urls import get_resolver, resolve
from django.views.generic import FormView

from errpara.campaigns.channels import quote_for
from errpara.campaigns.configuration import draft_campaign
from errpara.campaigns.lifecycle import add_language, create_campaign
from errpara.campaigns.models import Campaign, KeptFigures, Receipt
from errpara.campaigns.states import pause_campaign
from errpara.core.locks import lock
from errpara.corpus.storage import import_languages
from errpara.exports.files import EXPORTS
from errpara.studies.models import ErrorSpan
from hits import budget
from hits.listings import publication
from hits.models import HIT, Allotment, Assignment
from hits.money import payouts
from hits.quality import review
from tests import toy
from tests.confirming import shown
from tests.corpus.files import read
from tests.crowd import Killed
from tests.studies.systems.comparison import make_comparison, rate
from tests.studies.whispers.study import whispers
from tests.threads import at_once
from tests.toy import NO_SPAN, make_campaign, run

pytestmark = pytest.mark.django_db(transaction=True)

_numbers = count()


def upload(text, name="file.txt"):
    return SimpleUploadedFile(name, text if isinstance(text, bytes) else text.encode())


class Study:
    """Halfway through: work to review, a sheet, a HIT in files, and more HITs still open."""

    def __init__(self):
        self.name = name = f"study{next(_numbers)}"
        texts = [f"{n} read the grim verdict." for n in range(5)]
        campaign = make_campaign(*texts, NO_SPAN, name=name, spans_per_hit=1, paraphrase_workers=1)
        self.campaign, self.project, self.corpus = run(campaign), campaign.project, campaign.corpus
        self.worker = toy.new_worker(campaign, is_stranger=True)
        self.idle = toy.new_worker(campaign)
        for _ in range(2):
            toy.answer(toy.leases.accept_next(worker=self.worker), lambda content: "the news")
        self.paid, self.turn = self.worker.assignments.order_by("pk")
        paid = Assignment.objects.filter(pk=self.paid.pk)
        review.approve(assignments=paid)
        payouts.open_sheet(project=self.project)
        review.give_bonus(assignments=paid, amount=1, reason="Thanks", order="first")
        self.bonus = self.paid.payments.get(kind="bonus")
        (listing,) = publication.publish(quote=quote_for(campaign, channel="files", limit=1))
        self.answers = f"WorkerId,Input.hit,Answer.text_1\nA,{listing.allotments.get().code},news"
        self.span = ErrorSpan.objects.of(campaign).last()
        self.plain = campaign.entries.latest("pk")
        self.api = f"/api/v1/campaigns/{name}/"
        self.page = f"/admin/campaigns/campaign/{campaign.pk}/"

    def paused(self):
        pause_campaign(campaign=self.campaign)
        return self

    def in_french(self):
        add_language(campaign=self.campaign, language="fr", settings={"engine": "toy"})
        return self

    def settled(self):
        payouts.settle_sheet(project=self.project, number=1)
        return self

    def held(self):
        payouts.hold_outstanding(project=self.project)
        return self

    def other(self, **settings):
        return make_campaign(toy.ONE_SPAN, name=f"{self.name}-other", **settings)

    def drafted(self):
        """A draft whose corpus keeps its file."""
        reading = read("a.csv", "text\nHi.\n", target_language="eo")
        corpus = import_languages(name=(name := f"{self.name}-d"), readings=[reading])
        return create_campaign(campaign=draft_campaign(name=name, corpus=corpus, engine="toy"))

    def by_file(self):
        return run(self.other(engine="file", back_engine="toy"))

    def compared(self):
        return whispers(name=f"{self.name}-w", texts=[NO_SPAN], methods="NMT", scales="adequacy")

    def systems(self):
        return make_comparison(2, name=f"{self.name}-s")

    def ranked(self):
        rate(campaign := self.systems())
        return campaign

    def delivered(self):
        toy.paraphrase(campaign := run(self.other()), *[{"the grim verdict": "the bad ruling"}] * 3)
        toy.verify(campaign, [], [], [])
        return campaign

    def bundle(self):
        return upload(b"".join(EXPORTS["dataset.zip"].chunks(self.campaign)), "d.zip")

    def standing(self):
        ledger = payouts.ledger(self.project).order_by("pk")
        turns = Assignment.objects.filter(worker__project=self.project).order_by("pk")
        return {
            "ledger": list(ledger.values_list("kind", "amount", "status", "sheet")),
            "turns": list(turns.values_list("status", "decision", "cost")),
            "committed": budget.committed(self.project.pk),
            "state": Campaign.objects.values_list("state", "project__budget").get(
                pk=self.campaign.pk
            ),
        }


def totals():
    models = set(apps.get_models(include_auto_created=True)) - {KeptFigures, Receipt}
    counts = Counter({model._meta.label: model.objects.count() for model in models})
    for model in (HIT, Allotment):
        counts[f"open in {model}"] = model.objects.aggregate(n=Sum("open_slots", default=0))["n"]
    return counts


def action(model, name, row, **form):
    return f"/admin/{model}/", {"action": name, "_selected_action": row.pk, **form}


def supplied():
    return {"texts": upload(toy.ONE_SPAN), "translations": upload(toy.foreign(toy.ONE_SPAN))}


def page_of(campaign, slug):
    return f"/admin/campaigns/campaign/{campaign.pk}/{slug}/"


TEXT = {"source_language": "en", "target_language": "eo"}
RATING = "r1,NMT French,1,TGT,eng,eng,80,1,2"
ASSESSMENT = "r1,Fair,1,TGT,eng,epo,80,story 1,False,[],1,2"
# Each gives a path and a body, and then a method if that is not POST.
WRITES = [
    lambda s: ("/api/v1/corpora/", {"name": f"{s.name}-new", "file": upload("Hi."), **TEXT}),
    lambda s: (f"/api/v1/corpora/{s.name}/sentences/", {"file": upload("Hi.")}),
    lambda s: (f"/api/v1/corpora/{s.name}/releases/", {"file": upload("Hi.")}),
    lambda s: (f"{s.api}languages/", {"language": "fr", "engine": "toy"}),
    lambda s: (f"{s.in_french().api}languages/fr/", {}, "delete"),
    lambda s: ("/api/v1/campaigns/", {"name": f"{s.name}-new", "corpus": s.name, "engine": "toy"}),
    lambda s: ("/api/v1/improve/", {"texts": s.name, "engine": "toy", "wait": 0, **TEXT}),
    lambda s: ("/api/v1/datasets/", {"file": s.bundle()}),
    lambda s: (s.api, {"budget": "7.00"}, "patch"),
    lambda s: (f"/api/v1/campaigns/{s.other().name}/", {}, "delete"),
    lambda s: (f"{s.paused().api}start/", {}),
    lambda s: (f"{s.api}pause/", {}),
    lambda s: (f"{s.api}retry/", {}),
    lambda s: (f"{s.api}clone/", {"name": f"{s.name}-copy"}),
    lambda s: (f"/api/v1/campaigns/{s.ranked().name}/fix/", {}),
    lambda s: (f"/api/v1/campaigns/{s.delivered().name}/rate-gain/", {}),
    lambda s: (f"{s.api}members/", {"username": "admin", "role": "owner"}),
    lambda s: (f"/api/v1/campaigns/{s.by_file().name}/translations/", supplied()),
    lambda s: (f"{s.api}overrule/", {"sentence": "6", "chosen": NO_SPAN}),
    lambda s: (f"{s.api}links/", {"count": 2}),
    lambda s: (f"{s.api}spans/", {"sentence": "6", "start": 0, "end": 2}),
    lambda s: (f"{s.api}spans/{s.span.pk}/", {"start": 2, "end": 6}, "put"),
    lambda s: (f"{s.api}spans/{s.span.pk}/", {}, "delete"),
    lambda s: (f"{s.api}publish/", {"channel": "files", "limit": 1, "max_total": 9}),
    lambda s: (f"{s.api}withdraw/", {"channel": "files"}),
    lambda s: (f"{s.api}take-back/", {}),
    lambda s: (f"{s.api}stop-waiting/", {}),
    lambda s: (f"{s.api}answers/", {"file": upload(s.answers)}),
    lambda s: (f"/api/v1/campaigns/{run(s.other()).name}/simulate/", {}),
    lambda s: (f"{s.api}approve/", {"assignments": s.turn.pk}),
    lambda s: (f"{s.api}reject/", {"assignments": s.turn.pk, "feedback": "No."}),
    lambda s: (f"{s.paused().page}overview/", {"action": "start"}),
    *(
        lambda s, each=each: (f"{s.page}overview/", {"action": each})
        for each in ("pause", "retry", "withdraw")
    ),
    lambda s: (f"{s.page}links/", {"count": 2}),
    lambda s: (page_of(s.drafted(), "reading"), {"file_format": "text", "use": ""}),
    lambda s: (page_of(s.by_file(), "supply"), supplied()),
    lambda s: (f"{s.page}hire/", {"withdraw": "files"}),
    lambda s: (f"{s.page}hire/", {"file": upload(s.answers)}),
    lambda s: (f"{s.page}publish/?channel=files&limit=1", {"total": "0.10"}),
    lambda s: (f"{s.page}money/", {}),
    lambda s: (f"{s.page}money/", {"settle": 1}),
    lambda s: (f"{s.settled().page}money/", {"unsettle": 1}),
    lambda s: (page_of(s.compared(), "methods"), {"name": "Ours", "file": upload("Tea is good.")}),
    lambda s: (
        page_of(s.compared(), "raters"),
        {"scale": "adequacy", "file": upload(RATING)},
    ),
    lambda s: (f"{s.page}people/", {"username": "admin", "role": "owner"}),
    lambda s: (f"{s.page}clone/", {"name": f"{s.name}-copy"}),
    lambda s: (f"{s.page}change/", {"name": s.name, "budget": "7.00"}),
    lambda s: (page_of(s.other(), "delete"), {"post": "yes"}),
    lambda s: (
        "/admin/campaigns/campaign/add/",
        {"name": f"{s.name}-new", "corpus": s.corpus.pk, "preset": "targeted", "engine": "toy"},
    ),
    lambda s: (f"/admin/campaigns/entry/{s.plain.pk}/spans/", {"words": "tea"}),
    lambda s: (f"/admin/campaigns/entry/{s.plain.pk}/overrule/", {"chosen": NO_SPAN}),
    lambda s: (
        "/admin/corpus/corpus/add/",
        {"name": f"{s.name}-new", "source": upload("Hi."), **TEXT},
    ),
    lambda s: (f"/admin/corpus/corpus/{s.corpus.pk}/extend/", {"source": upload("Hi.")}),
    lambda s: (f"/admin/corpus/corpus/{s.corpus.pk}/update/", {"source": upload("Hi.")}),
    lambda s: (f"{s.page}language/", {"target_language": "fr", "engine": "toy"}),
    lambda s: ("/admin/improve/", {"text": s.name, "engine": "toy", **TEXT}),
    lambda s: ("/admin/new/paper/", {"text": s.name, "engine": "toy", "workers": "links", **TEXT}),
    lambda s: ("/admin/ratings/", {"name": f"{s.name}-new", "file": upload(ASSESSMENT)}),
    lambda s: (page_of(run(s.systems()), "raters"), {"file": upload(ASSESSMENT)}),
    lambda s: (page_of(s.ranked(), "fix"), {"system": "Poor"}),
    lambda s: (page_of(s.delivered(), "rate-gain"), {}),
    lambda s: ("/admin/dataset/", {"file": s.bundle()}),
    lambda s: action("campaigns/campaign", "delete_selected", s.other(), post="yes"),
    lambda s: action(
        "corpus/corpus", "delete_selected", toy.make_corpus("Hi.", name=f"{s.name}-c"), post="yes"
    ),
    lambda s: action("corpus/corpus", "improve", s.corpus),
    *(
        lambda s, each=each: action("hits/assignment", each, s.turn, feedback="No.")
        for each in ("approve", "reject", "block", "exclude_workers")
    ),
    lambda s: action("hits/assignment", "bonus", s.turn, amount=1, reason="Thanks", order="two"),
    *(
        lambda s, each=each: action("hits/worker", each, s.worker)
        for each in ("block", "exclude_workers", "readmit", "vouch")
    ),
    lambda s: action("hits/worker", "erase", s.idle),
    *(lambda s, each=each: action("hits/payment", each, s.bonus) for each in ("cancel", "resend")),
    *(
        lambda s, each=each: action("hits/payment", each, s.held().bonus)
        for each in ("release", "settle")
    ),
]


def send(client, path, body, method="post"):
    files = {k: upload(v.file.getvalue(), v.name) for k, v in body.items() if hasattr(v, "file")}
    options = {} if method == "post" else {"content_type": "application/json"}
    drawn = {"csrfmiddlewaretoken": "one page"} if path.startswith("/admin/") else {}
    return getattr(client, method)(path, body | files | drawn, **options).status_code


def arriving_together(count):
    """None acts until all have arrived. On a busy machine, one could end before another began."""
    barrier = threading.Barrier(count, timeout=60)

    def wait_and_lock(*args, **kwargs):
        barrier.wait()
        return lock(*args, **kwargs)

    return patch("errpara.campaigns.repeats.lock", wait_and_lock)


def effect(write, clients):
    study = Study()
    path, body, *method = write(study)
    if (
        "withdraw" in [*body, body.get("action")]
        or path.startswith("/admin/hits/")
        or path.endswith("/money/")
    ):
        body = shown(clients[0], path, body)
    request, before = (path, body, *method), totals()
    with arriving_together(len(clients)):
        statuses = at_once(*(partial(send, client, *request) for client in clients))
    change = totals()
    change.subtract(before)
    assert max(statuses) < 500, request
    assert min(statuses) in (range(200, 205) if "/api/" in request[0] else [302]), request
    return request, {name: n for name, n in change.items() if n}, study.standing()


def writing_routes():
    """Those of the API and of errpara's own pages that take more than a GET, and every action."""
    for pattern in all_patterns(get_resolver()):
        view = pattern.callback
        kind = getattr(view, "view_class", None) or getattr(view, "cls", None)
        if kind and kind.__module__.startswith("errpara"):
            methods = getattr(view, "actions", None) or dir(kind)
            if issubclass(kind, FormView):  # whose PUT reads no form
                methods = ["post"]
            yield from (
                (pattern.name, m) for m in ("post", "put", "patch", "delete") if m in methods
            )
    for model, each in admin.site._registry.items():
        if model._meta.app_label in ("campaigns", "corpus", "hits"):
            name = f"{model._meta.app_label}_{model._meta.model_name}_changelist"
            yield from ((name, action) for action in each.actions)


def all_patterns(resolver):
    for each in resolver.url_patterns:
        yield from all_patterns(each) if hasattr(each, "url_patterns") else [each]


@pytest.mark.slow
def test_twice_at_once_is_the_same_as_once(admin_user, settings, toy_aligner):
    settings.API_RATE = "1000000/min"
    clients, walked = [Client(), Client()], set()
    for client in clients:
        client.force_login(admin_user)
    for write in WRITES:
        (path, body, *method), *once = effect(write, clients[:1])
        _, *twice = effect(write, clients)
        assert twice == once, (path, body)
        name = resolve(path.partition("?")[0]).url_name
        walked |= {(name, *(method or ["post"])), (name, body.get("action"))}
    # An invitation is Django's own form for a password, whose link works once.
    assert set(writing_routes()) - walked == {("invited", "post")}


def test_a_form_sent_again_later_gets_the_first_reply(admin_client):
    study = Study()
    path = f"{study.page}publish/?channel=files&limit=1"
    for token in ("one page", "one page", "another page"):
        page = admin_client.post(path, {"total": "0.10", "csrfmiddlewaretoken": token}, follow=True)
        assert "Publishing to Files" in page.text
    assert Allotment.objects.count() == 1 + 2


def test_a_repeat_does_not_say_again_what_is_still_unread(admin_client):
    path = f"{Study().page}publish/?channel=files&limit=1"
    body = {"total": "0.10", "csrfmiddlewaretoken": "one page"}
    admin_client.post(path, body)
    assert admin_client.post(path, body, follow=True).text.count("Publishing to Files") == 1


@pytest.mark.parametrize(("keys", "published"), [(["", ""], 1), (["a", "a"], 1), (["a", "b"], 2)])
def test_a_program_publishes_a_part_again_only_on_purpose(admin_client, keys, published):
    study, body = Study(), {"channel": "files", "limit": 1, "max_total": 9}
    for key in keys:
        reply = admin_client.post(f"{study.api}publish/", body, headers={"Idempotency-Key": key})
        assert reply.status_code == 202
    assert Allotment.objects.count() == 1 + published


def test_a_request_that_died_as_it_acted_is_not_done_again(admin_client, monkeypatch):
    study, publish = Study(), publication.publish

    def publish_and_die(**given):
        publish(**given)
        raise Killed

    monkeypatch.setattr(publication, "publish", publish_and_die)
    body = {"channel": "files", "limit": 1, "max_total": 9}
    with pytest.raises(Killed):
        admin_client.post(f"{study.api}publish/", body)
    assert "may have been done" in admin_client.post(f"{study.api}publish/", body).text
    assert Allotment.objects.count() == 1 + 1
