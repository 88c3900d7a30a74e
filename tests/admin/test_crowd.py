import pytest
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile
from pytest_django.asserts import assertContains, assertNotContains

from errpara.campaigns import tasks
from hits.models import Assignment, Listing, Payment, Worker
from tests import confirming, toy
from tests.admin.test_campaigns import page
from tests.toy import ONE_SPAN, make_campaign, run

QUEUE = "/admin/hits/assignment/?queue=waiting"


@pytest.fixture
def campaign(settings):
    settings.PUBLIC_URL = "https://lab.example"
    return run(make_campaign(ONE_SPAN, paraphrase_reward=1))


def publish(client, campaign, channel):
    url = f"{page(campaign, 'publish')}?channel={channel}"
    client.post(url, {"total": client.get(url).context["total"]})
    tasks.sweep()


def ask(client, url, action, rows, **typed):
    """Choose an action, and return what its confirmation page would send."""
    data = {"action": action, "_selected_action": [row.pk for row in rows]}
    hidden = client.post(url, data).context["form"].hidden_fields()
    return confirming.shown(
        client, url, data | {each.name: each.value() for each in hidden} | typed
    )


def test_the_cost_is_shown_and_only_that_cost_is_published(admin_client, campaign, prolific):
    url = f"{page(campaign, 'publish')}?channel=prolific"
    shown = admin_client.get(url)
    assertContains(shown, "Only these, for $1.76")
    assertContains(shown, "<strong>$24.60</strong> at 1 minute a HIT, which is a guess")
    assertContains(admin_client.post(url, {"total": "1"}), "The open HITs have changed")
    assert not Listing.objects.exists()
    for _ in range(2):
        admin_client.post(url, {"total": shown.context["total"]})
        tasks.sweep()
    assert [study["total_available_places"] for study in prolific.studies.values()] == [3]


def test_only_a_campaign_that_verifies_is_warned_about_verification(
    admin_client, campaign, prolific
):
    automatic = run(make_campaign(ONE_SPAN, name="automatic", preset="improve"))
    for each, check in ((campaign, assertContains), (automatic, assertNotContains)):
        check(admin_client.get(f"{page(each, 'publish')}?channel=prolific"), "Verification HITs")


def test_pausing_and_withdrawing_reach_the_platform(admin_client, campaign, prolific):
    publish(admin_client, campaign, "prolific")
    (study,) = prolific.studies.values()
    admin_client.post(page(campaign, "overview"), {"action": "pause"})
    tasks.sweep()
    assert study["status"] == "PAUSED"
    confirming.confirm(admin_client, page(campaign, "hire"), {"withdraw": "prolific"})
    tasks.sweep()
    assert study["status"] == "COMPLETED"


def test_the_periodic_reconciliation_shows_a_mismatch(admin_client, campaign, prolific):
    publish(admin_client, campaign, "prolific")
    prolific.complete(prolific.arrive(*prolific.studies, "p1")[0], "WRONG")
    tasks.sweep()
    assertNotContains(admin_client.get("/admin/"), "mismatch")
    Listing.objects.update(sync_due_at=Listing.objects.get().synced_at)  # a minute passes
    tasks.sweep()
    assertContains(admin_client.get("/admin/"), "1 mismatch with a platform")
    assertContains(admin_client.get(page(campaign, "hire")), "has no answers here")


def test_the_admin_tells_of_mturks_closure(admin_client, campaign, no_backoff):
    assertContains(admin_client.get(page(campaign, "hire")), "closed Mechanical Turk", count=1)
    failed = admin_client.get(f"{page(campaign, 'publish')}?channel=mturk", follow=True)
    assertContains(failed, "Cannot reach MTurk")


def test_withdraw_is_offered_until_the_study_has_stopped(admin_client, campaign, prolific):
    publish(admin_client, campaign, "prolific")
    for state, is_offered in [("full", True), ("live", True), ("stopped", False)]:
        campaign.listings().update(state=state, is_withdrawn=state != "full")
        on_offer = admin_client.get(page(campaign, "hire")).context["on_offer"]
        assert ("prolific" in on_offer) == is_offered


def test_files_go_out_and_come_back(admin_client, campaign):
    publish(admin_client, campaign, "files")
    hire = page(campaign, "hire")
    header, row = admin_client.get(f"{hire}?layout=items").text.splitlines()
    text = f"{header}\n{row.removesuffix(',,,')}the exposé,,,\n".lstrip("\ufeff")
    data = {"file": SimpleUploadedFile("done.csv", text.encode("cp1252")), "name": "vendor"}
    assertContains(admin_client.post(hire, data, follow=True), "Assignments: 1 stored.")
    assert run(campaign).entries.get().paraphrases.get().text == "the exposé"


def test_the_queue_approves_rejects_and_gives_bonuses(admin_client, finished):
    assertContains(admin_client.get(QUEUE), "=the &lt;b&gt;dim")
    first, *others = Assignment.objects.order_by("pk")

    rejection = ask(admin_client, QUEUE, "reject", [first])
    assertContains(admin_client.post(QUEUE, rejection), "This field is required")
    admin_client.post(QUEUE, rejection | {"feedback": "Off the topic."})
    assertContains(admin_client.get(first.worker.link), "Off the topic.")

    bonus = ask(admin_client, QUEUE, "bonus", others[:2], amount="0.50", reason="Thanks")
    assert not Payment.objects.exists()
    for _ in range(2):
        admin_client.post(QUEUE, bonus)
    approval = ask(admin_client, QUEUE, "approve", others)
    for _ in range(2):
        admin_client.post(QUEUE, approval)
    assert sorted(Payment.objects.values_list("kind", flat=True)) == ["bonus"] * 2 + ["reward"] * 5

    money = page(finished, "money")
    total = 1 + sum(turn.hit.reward for turn in others)
    assertContains(admin_client.get(money), f"Make a sheet for ${total}")
    Worker.objects.update(note="=cmd()")
    confirming.confirm(admin_client, money, {})
    assertContains(admin_client.get(f"{money}?sheet=1"), ",'=cmd(),", count=5)
    paid = confirming.confirm(admin_client, money, {"settle": "1"}, follow=True)
    assertContains(paid, f"Paid</dt><dd>${total}")


def test_work_that_arrives_during_a_confirmation_is_not_approved(admin_client, campaign):
    toy.paraphrase(campaign, {})
    approval = ask(admin_client, QUEUE, "approve", Assignment.objects.all())
    toy.paraphrase(campaign, {})
    admin_client.post(QUEUE, approval | {"select_across": "1"})
    assert Payment.objects.count() == 1


@pytest.mark.parametrize(
    ("action", "standing"), [("block", "blocked"), ("exclude_workers", "excluded")]
)
def test_workers_are_barred_from_the_queue_and_readmitted(admin_client, finished, action, standing):
    turn, workers = Assignment.objects.first(), "/admin/hits/worker/"
    admin_client.post(QUEUE, ask(admin_client, QUEUE, action, [turn]))
    assert Worker.objects.get(standing=standing) == turn.worker
    admin_client.post(workers, ask(admin_client, workers, "readmit", [turn.worker]))
    assert {worker.standing for worker in Worker.objects.all()} == {"active"}


def test_looking_at_work_does_not_allow_deciding_it(
    admin_client, client, django_user_model, finished
):
    user = django_user_model.objects.create_user("viewer", is_staff=True)
    user.user_permissions.set(Permission.objects.filter(codename__startswith="view_"))
    client.force_login(user)
    client.post(QUEUE, ask(admin_client, QUEUE, "approve", Assignment.objects.all()))
    assert not Payment.objects.exists()
    assert {client.get(page(finished, s)).status_code for s in ("hire", "publish", "money")} == {
        403
    }
