"""What the tests of channels share."""

from contextlib import suppress
from urllib.parse import urlsplit

from django.db.models import Sum

from errpara.campaigns.channels import read_answers
from errpara.formats.text import InputFile
from hits.channels.files.answers import import_results
from hits.channels.files.items import VendorFile
from hits.errors import ChannelError
from hits.fit import hits_fit_for
from hits.listings import publication
from hits.listings.sync import sync_listing
from hits.models import HIT, Answer, Listing
from hits.money.quotes import get_quote

SITE = "https://lab.example"
GOOD_REASON = "Every one of your five answers repeated the sentence with no change. " * 2


class Killed(BaseException):
    """Stands for the death of the process: nothing in errpara catches it."""


def publish(project, channel, *, site_url=SITE, **options):
    project.refresh_from_db()
    quote = get_quote(project=project, channel=channel, site_url=site_url, **options)
    publication.publish(quote=quote)
    sync()
    return Listing.objects.filter(channel=channel).last()


def sync():
    """One round of every listing. Returns all their mismatches."""
    for pk in Listing.objects.values_list("pk", flat=True):
        sync_listing(listing_id=pk)
    return [mismatch for listing in Listing.objects.all() for mismatch in listing.mismatches]


def try_sync():
    with suppress(ChannelError, Killed):
        sync()


def local(url):
    return urlsplit(url)._replace(scheme="", netloc="").geturl()


def do_hit(client, url, text="a hound"):
    """Arrive from a platform and answer a paraphrase HIT. Returns the last page."""
    page = client.get(local(url), follow=True)
    answers = {f"{form.prefix}-text": text for form in page.context["forms"]}
    return client.post(page.context["assignment"].link, answers, follow=True)


def counted():
    return sorted(Answer.objects.counted().values_list("value__text", flat=True))


def assert_slots_add_up():
    for hit in HIT.objects.all():
        allotted = hit.allotments.aggregate(n=Sum("open_slots", default=0))["n"]
        leased, filled = (hit.assignments.filter(status=s).count() for s in ("leased", "submitted"))
        assert hit.unfilled_slots == hit.open_slots + allotted + leased == hit.slots - filled


def send_file(project, **options):
    project.refresh_from_db()
    return VendorFile(project, **options).send()


def take_answers(*, project, text, is_guessed=False, **options):
    """Import the text of a file of answers."""
    rows = read_answers(InputFile.of_text("answers.csv", text))
    return import_results(project=project, rows=rows, is_guessed=is_guessed, **options)


def hits_open_to(worker):
    """The HITs with an open slot that suit a link worker."""
    return hits_fit_for(worker).filter(open_slots__gt=0)
