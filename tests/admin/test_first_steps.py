"""What a first-time researcher meets: the short form, names, colleagues, and a vendor's round."""

import csv
import io
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.test import Client

from errpara.campaigns import lifecycle
from errpara.campaigns.configuration import draft_campaign
from errpara.campaigns.models import Campaign, Sample
from errpara.campaigns.progress import measure_progress
from errpara.campaigns.samples import ask_for_sample
from errpara.campaigns.states import pause_campaign
from errpara.campaigns.tabs import page_url
from errpara.campaigns.tasks import sweep
from errpara.corpus.models import Corpus
from errpara.corpus.original_files import open_kept_file
from errpara.formats.plots import line_plot
from evaluation.errors import UserError
from hits import leases
from hits.models import Allotment, Assignment
from hits.offers import post_hit, withdraw_open_slots
from hits.quality import review
from tests.colleagues import staff
from tests.confirming import confirm
from tests.toy import ONE_SPAN, do_all, make_campaign, make_corpus, new_worker, run

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("toy")]
FORM = {"source_language": "English", "target_language": "esperanto", "engine": "toy"}
FORM |= {"workers": "hire", "budget": "20"}


def test_the_short_form_names_things_and_start_leads_to_the_chosen_workers(admin_client):
    draft = admin_client.post("/admin/new/paper/", FORM | {"text": ONE_SPAN}).url
    admin_client.post("/admin/new/paper/", FORM | {"text": ONE_SPAN, "budget": ""})

    second, first = Campaign.objects.all()
    assert (first.name, second.name) == ("she-read-the-grim-eo", "she-read-the-grim-eo-2")
    assert (first.preset, first.budget, first.state) == ("error-driven", 20, "draft")
    assert admin_client.post(draft, {"action": "start"}).url == page_url(first, "hire")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({}, "Give your text in one way"),
        ({"text": "Hi.", "source_language": "Elvish!"}, "is not a language code or name"),
        ({"text": "Hi.", "target_language": "tlh"}, "toy cannot translate en to tlh"),
        ({"file": SimpleUploadedFile("a.csv", b"a,b,c\n1,2,3\n")}, "to choose its columns"),
    ],
)
def test_a_form_that_is_refused_stores_nothing(admin_client, given, message):
    assert message in admin_client.post("/admin/new/paper/", FORM | given).text
    assert not Corpus.objects.exists()


def test_a_sample_gives_the_cost_and_goes_when_the_settings_change(admin_client):
    ask_for_sample(campaign := make_campaign(ONE_SPAN, "We like tea."))
    sweep()

    page = admin_client.get(campaign.get_absolute_url()).text
    assert "<mark>the grim verdict</mark>" in page
    assert "about 1 span to rephrase" in page
    assert not campaign.entries.exists()
    assert not campaign.components.exists()
    lifecycle.configure(campaign=campaign, settings={"min_run": 3})
    assert not Sample.objects.exists()


def test_a_problem_is_not_shown_once_the_settings_have_changed():
    campaign = run(make_campaign(ONE_SPAN))
    pause_campaign(campaign=campaign, problem="The budget is spent.")
    lifecycle.configure(campaign=campaign, settings={"budget": 50})
    assert (campaign.state, campaign.problem) == ("paused", lifecycle.MAY_BE_MENDED)


def test_an_invited_colleague_sets_a_password_once_and_sees_one_campaign():
    campaign, other = make_campaign(ONE_SPAN), make_campaign(ONE_SPAN, name="other")
    owner, people = staff("ann", owner=campaign), page_url(campaign, "people")
    page = owner.post(people, {"username": "bo", "role": "viewer", "invite": ""}, follow=True)
    (link,) = re.findall(r"/admin/invited/[^<]+", page.text)

    guest, password = Client(), "a long and odd phrase"
    guest.post(guest.get(link).url, {"new_password1": password, "new_password2": password})
    assert guest.get(campaign.get_absolute_url()).status_code == 200
    assert guest.get(other.get_absolute_url()).status_code == 404
    used = Client().get(link, follow=True).text
    assert "<h1>This invitation has ended</h1>" in used
    assert "has been used" in used
    assert "Password reset" not in used
    assert "/admin/invited/" not in owner.get(people).text


def test_adding_someone_gives_no_key_to_their_account(admin_user):
    campaign, other = make_campaign(ONE_SPAN), make_campaign(ONE_SPAN, name="other")
    owner, people = staff("ann", owner=campaign), page_url(campaign, "people")
    staff("bo", owner=other)  # who has no password
    staff("cy")  # nor any campaign
    for name in ("bo", "cy", admin_user.username):
        for button in ({}, {"invite": ""}):
            page = owner.post(people, {"username": name, "role": "viewer"} | button, follow=True)
            assert "/admin/invited/" not in page.text


def test_an_open_invitation_is_neither_shown_to_another_campaign_nor_spoilt_by_it():
    campaigns = [make_campaign(ONE_SPAN, name=name) for name in ("ann", "cy")]
    ann, cy = (staff(each.name, owner=each) for each in campaigns)
    own, other = (page_url(each, "people") for each in campaigns)
    ann.post(own, {"username": "bo", "role": "viewer", "invite": ""})

    page = cy.post(other, {"username": "bo", "role": "viewer"}, follow=True).text
    assert "invitation to another campaign" in page
    assert "/admin/invited/" not in page
    assert "/admin/invited/" in ann.get(own).text

    ann.post(own, {"remove": "bo"})
    page = cy.post(other, {"username": "bo", "role": "viewer", "invite": ""}, follow=True).text
    assert "/admin/invited/" in page


def test_only_its_owner_replaces_the_file_that_a_corpus_delivers():
    def send(client, price):
        file = SimpleUploadedFile("a.csv", f"source,price\n{ONE_SPAN},{price}\n".encode())
        languages = {"source_language": "en", "target_language": "eo"}
        assert (
            client.post("/api/v1/corpora/", {"name": "a", "file": file} | languages).status_code
            < 300
        )
        return b"".join(open_kept_file(Corpus.objects.get(), "eo").blocks()).split(b",")[-1]

    ann = staff("ann", "add_corpus")
    assert send(ann, 10) == b"10\n"
    draft = draft_campaign(name="a", corpus=Corpus.objects.get(), engine="toy")
    campaign = lifecycle.create_campaign(campaign=draft, owner=ann.user)
    assert send(staff("bo", "add_corpus", viewer=campaign), 999) == b"10\n"
    assert send(ann, 20) == b"20\n"


@pytest.mark.parametrize(("model", "state"), [("", "running"), ("openai:made-up", "draft")])
def test_the_machine_job_starts_at_once_unless_it_would_be_charged_for(admin_client, model, state):
    admin_client.post("/admin/new/machine/", FORM | {"text": ONE_SPAN, "model": model})
    assert Campaign.objects.get().state == state


def test_a_researcher_deletes_their_own_corpus_and_no_other():
    ann, own, shared = staff("ann", "view_corpus"), make_corpus("A."), make_corpus("B.", name="b")
    Corpus.objects.filter(pk=own.pk).update(owner=ann.user)
    for corpus in (own, shared):
        ann.post(f"/admin/corpus/corpus/{corpus.pk}/delete/", {"post": "yes"})
    assert list(Corpus.objects.all()) == [shared]


def test_lists_name_the_workers_and_show_all_stays_in_the_campaign(admin_client, finished):
    finished.project.workers.update(note="Ana Ruiz")
    review.approve(assignments=Assignment.objects.all())
    whole = f"?worker__project__id__exact={finished.project_id}"
    page = admin_client.get(f"/admin/hits/assignment/{whole}&queue=approved&q=Ana").text

    assert "Ana Ruiz" in page
    assert f'<a href="{whole}">Show all</a>' in page
    assert "Ana Ruiz" in admin_client.get("/admin/hits/payment/").text


def vendors_round(tmp_path, name):
    call_command(
        "crowd", "send", "study", "--worker", name, "--yes", stdout=(sent := io.StringIO())
    )
    rows = list(csv.DictReader(io.StringIO(sent.getvalue().lstrip("\ufeff"))))
    with (path := tmp_path / "answers.csv").open("w") as file:
        (writer := csv.DictWriter(file, rows[0])).writeheader()
        writer.writerows(row | {"Answer.text": "the bad news"} for row in rows)
    call_command("crowd", "receive", "study", str(path), stdout=io.StringIO())


def test_a_vendors_round_is_one_command_each_way(tmp_path):
    campaign = run(make_campaign(ONE_SPAN, paraphrase_workers=1))
    vendors_round(tmp_path, "Ana")

    assert campaign.hits().get(batch__kind="verify").items.get().content["change"] == "the bad news"


def test_one_vendor_of_three_is_told_who_is_missing_and_can_go_on(tmp_path):
    campaign = run(make_campaign(ONE_SPAN))
    vendors_round(tmp_path, "Ana")
    assert "from 2 more people" in measure_progress(campaign).next_action

    assert withdraw_open_slots(project=campaign.project) == 1
    assert run(campaign).hits().filter(batch__kind="verify").exists()


def test_an_author_gets_her_own_words_neither_in_a_file_nor_by_a_link(tmp_path):
    campaign = run(make_campaign(ONE_SPAN, paraphrase_workers=1))
    vendors_round(tmp_path, "Ana")
    with pytest.raises(UserError, match="judges their own words"):
        vendors_round(tmp_path, "Ana")

    assert Allotment.objects.count() == 1
    assert not leases.accept_next(worker=new_worker(campaign, note="ana"))
    assert leases.accept_next(worker=new_worker(campaign, note="Bo"))


def test_an_author_by_link_is_not_sent_her_own_words_in_a_first_file(tmp_path):
    campaign = run(make_campaign(ONE_SPAN, paraphrase_workers=1))
    do_all(new_worker(campaign, note="Ana"), lambda content: "the bad news")
    run(campaign)
    with pytest.raises(UserError, match="judges their own words"):
        vendors_round(tmp_path, "Ana")


def test_receiving_answers_does_not_resume_a_paused_campaign(tmp_path):
    campaign = run(make_campaign(ONE_SPAN))
    vendors_round(tmp_path, "Ana")
    pause_campaign(campaign=campaign, problem="Check what was paid.")
    call_command("crowd", "receive", "study", str(tmp_path / "answers.csv"), stdout=io.StringIO())

    assert Campaign.objects.get().state == "paused"


def test_the_admin_sends_a_vendors_file_only_at_the_cost_that_it_showed(admin_client):
    hire, form = page_url(run(make_campaign(ONE_SPAN)), "hire"), {"send": "", "layout": "items"}
    assert 'name="total" value="0.06"' in admin_client.get(hire).text
    admin_client.post(hire, form | {"total": "0.05"})
    assert not Allotment.objects.exists()
    assert "the grim verdict" in admin_client.post(hire, form | {"total": "0.06"}, follow=True).text


def send_by_command(client, campaign, name):
    call_command("crowd", "send", "study", "--worker", name, "--yes", stdout=io.StringIO())


def send_by_admin(client, campaign, name):
    form = {"send": "", "layout": "items", "worker": name}
    total = client.get(page_url(campaign, "hire")).context["for_vendor"].total
    reply = client.post(page_url(campaign, "hire"), form | {"total": total}, follow=True)
    if not reply["Content-Type"].startswith("text/csv"):
        raise UserError(reply.text)


@pytest.mark.parametrize("send", [send_by_command, send_by_admin])
def test_a_fourth_vendor_gets_a_file_only_when_one_is_taken_back(admin_client, send):
    hire = page_url(campaign := run(make_campaign(ONE_SPAN)), "hire")
    for name in ("Ana", "Bo", "Cy", "Ana"):
        send(admin_client, campaign, name)
    with pytest.raises(UserError, match="kept for Ana, Bo, Cy"):
        send(admin_client, campaign, "Di")

    assert 'name="take_back" value="Bo"' in admin_client.get(hire).text
    for button in ({"take_back": "Bo"}, {"withdraw": "files"}):
        assert "<bdi>Bo</bdi>" in admin_client.post(hire, button).text
    confirm(admin_client, hire, {"take_back": "Bo"})
    call_command("crowd", "take-back", "study", "--worker", "Cy")
    send(admin_client, campaign, "Di")
    call_command("crowd", "sent", "study", stdout=(printed := io.StringIO()))
    awaited = [row[2] for row in csv.reader(printed.getvalue().splitlines())]
    assert awaited == ["awaited", "1", "0", "0", "1"]


@pytest.mark.parametrize("send", [send_by_command, send_by_admin])
def test_only_the_hits_in_a_file_are_set_aside(admin_client, send):
    campaign = run(make_campaign(ONE_SPAN))
    usual = campaign.hits().get()
    terms = {"kind": "paraphrase", "language": "en", "reward": 1, "minutes": 30}
    experts = campaign.project.batches.create(level="expert", **terms)
    post_hit(batch=experts, contents=[usual.items.get().content], slots=1)
    send(admin_client, campaign, "Ana")

    assert set(Allotment.objects.values_list("hit", flat=True)) == {usual.pk}


def test_a_name_keeps_its_colour_from_plot_to_plot():
    def colour(series):
        svg = line_plot(series, title="", x_label="", y_label="", every_name="abc")
        return re.search(r'fill="(#\w+)">c<', svg)[1]

    assert colour({"a": [(1, 1)], "c": [(1, 2)]}) == colour({"b": [(1, 2)], "c": [(1, 1)]})
