"""Whoever wrote on a sentence never rates its translation, by whichever way they come."""

import pytest

from errpara.campaigns.lifecycle import configure
from errpara.formats.appraise import language_code
from errpara.formats.text import InputFile
from errpara.studies.rating.study import import_ratings
from errpara.studies.variants.gain_rating import rate_gain
from evaluation.errors import UserError
from hits import fit, leases
from hits.models import Worker
from hits.names import named_worker
from hits.offers import invite_workers
from hits.open_link import JoinForm, note_origin
from hits.quality.review import approve, erase
from hits.views.gates import refuse_consent
from tests.studies.error_driven.editing import finish
from tests.studies.systems.gains import draft, improved
from tests.toy import new_worker, run

pytestmark = pytest.mark.usefixtures("db", "toy")


def gain_of(writer):
    return run(rate_gain(campaign=improved(writer=writer)))


def join(gain, contact, address="10.0.0.9"):
    form = JoinForm(gain.project, {"contact": contact})
    assert form.is_valid()
    return form.save(address)


def is_offered_work(worker):
    return fit.hits_fit_for(worker).exists()


def test_personal_links_carry_over_and_the_writers_offers_nothing(admin_client):
    gain = gain_of({})
    writer, checker = gain.project.workers.order_by("pk")

    assert (writer.note, checker.note) == (writer.carried_from.pseudonym, "Vera")
    assert writer.token != writer.carried_from.token
    assert leases.accept_next(worker=writer) is None
    assert leases.accept_next(worker=checker)
    page = admin_client.get(f"/admin/campaigns/campaign/{gain.pk}/links/").text
    assert writer.link in page
    assert "Those who worked on pilot already have a link below" in page


WRITERS = {
    "an invited link": {"note": "Wanda Ng <w@example.org>"},
    "the open link": {"note": "Wanda Ng, W@example.org", "is_stranger": True},
    "a vendor's file": {"channel": "files", "external_id": "wanda  NG"},
}


@pytest.mark.parametrize("way", WRITERS)
def test_a_writer_is_known_by_name_on_every_channel(way):
    gain = gain_of(WRITERS[way])
    joined = join(gain, "Wanda Ng w+rating@example.org")
    invited, other = invite_workers(project=gain.project, count=2, names=["Wanda Ng", "Zoe"])
    in_a_file, hit = named_worker(gain.project, "Wanda Ng"), gain.hits().get()

    assert [is_offered_work(each) for each in (joined, invited, other)] == [False, False, True]
    assert not fit.may_hand_in(in_a_file, hit)
    assert fit.may_hand_in(named_worker(gain.project, "Yves"), hit)


def test_a_writer_is_known_by_email_address_under_another_name():
    gain = gain_of(WRITERS["the open link"])
    assert not is_offered_work(join(gain, "Someone Else w@example.org"))


@pytest.mark.parametrize("channel", ["prolific", "mturk"])
def test_a_platforms_writer_is_known_by_their_id_even_after_declining(channel):
    gain = gain_of({"channel": channel, "external_id": "A1B2"})
    refuse_consent(worker=gain.project.workers.get(channel=channel))
    arrive = gain.project.workers.get_or_create

    assert not is_offered_work(arrive(channel=channel, external_id="A1B2")[0])
    assert is_offered_work(arrive(channel=channel, external_id="C3D4")[0])


def test_a_writer_cannot_come_back_by_the_open_link_from_the_same_address():
    campaign = run(draft())
    writer = new_worker(campaign)
    note_origin(worker=writer, address="10.0.0.1")
    finish(campaign, [writer])
    finish(campaign, [new_worker(campaign), writer])
    gain = run(rate_gain(campaign=campaign))

    assert not is_offered_work(join(gain, "new@example.org", "10.0.0.1"))
    assert is_offered_work(join(gain, "other@example.org", "10.0.0.2"))


def test_a_writer_may_rate_the_sentences_of_others():
    gain = rate_gain(campaign=improved())
    wanda = gain.project.workers.get(note="Wanda")
    own = wanda.authorships.order_by("subject").first()
    wanda.authorships.exclude(pk=own.pk).delete()
    configure(campaign=gain, settings={"ratings_per_hit": 5})

    others = run(gain).hits().exclude(items__subject=own.subject)
    assert set(fit.hits_fit_for(wanda)) == set(others) != set()


@pytest.mark.parametrize("way", WRITERS)
def test_a_writers_rating_cannot_be_imported(way):
    gain = gain_of(WRITERS[way])
    key = gain.corpus.sentences.exclude(outputs={})[0].key

    def take(rater):
        text = f"{rater},Delivered,{key},TGT,eng,{language_code(gain.target_language)},99,1,2"
        return import_ratings(campaign=gain, file=InputFile.of_text("ratings.csv", text))

    for name in ("Wanda Ng", gain.project.workers.order_by("pk")[0].pseudonym):
        with pytest.raises(UserError, match="wrote this text"):
            take(name)
    assert take("Zoe") == 1


def test_asking_again_carries_nobody_twice():
    campaign = improved()
    assert rate_gain(campaign=campaign) == (gain := rate_gain(campaign=campaign))
    assert gain.project.workers.count() == 2


@pytest.mark.parametrize("side", [0, 1])
def test_erasing_a_person_on_either_side_erases_both(side):
    rate_gain(campaign=improved(hourly_pay=0))
    both = list(Worker.objects.filter(note="Wanda").order_by("pk"))
    approve(assignments=both[0].assignments.all())
    erase(worker=both[side])
    assert not Worker.objects.filter(note="Wanda").exists()


def test_a_platform_is_told_to_keep_the_writer_out():
    gain = gain_of({"channel": "prolific", "external_id": "A1B2"})
    listing = gain.project.batches.get().listings.create(
        channel="prolific", reward=1, minutes=60, expected_minutes=10
    )
    listing.allotments.create(hit=gain.hits().get(), slots=1, open_slots=1, unit_cost=1)
    told = fit.shut_out(listing, listing.allotments.all())
    assert [(worker.external_id, is_out) for worker, is_out in told] == [("A1B2", True)]
