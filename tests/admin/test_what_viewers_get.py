"""No way leads a viewer to the imported file, or a former owner back in."""

import re
from importlib import import_module

import pytest
from django.apps import apps
from django.contrib.auth.models import Group, Permission, User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from errpara.campaigns.configuration import draft_campaign
from errpara.campaigns.lifecycle import clone_campaign, configure, create_campaign
from errpara.campaigns.models import Campaign
from errpara.corpus.models import Corpus, FilePart
from errpara.corpus.original_files import copy_kept_file
from errpara.studies.systems.fixes import fix_errors
from hits.access import grant, revoke
from tests.admin.test_campaigns import page
from tests.colleagues import staff
from tests.studies.systems.comparison import make_comparison, rate
from tests.toy import NO_SPAN, make_campaign, make_corpus, run

SETTINGS = {"preset": "error-driven", "engine": "toy", "parser": "toy"}


def upload(client):
    file = SimpleUploadedFile("a.csv", f"source,price\n{NO_SPAN},SECRET\n".encode())
    languages = {"source_language": "en", "target_language": "eo"}
    client.post("/api/v1/corpora/", {"name": "a", "file": file} | languages)
    return Corpus.objects.get(name="a")


def create(name, corpus, client):
    draft = draft_campaign(name=name, corpus=corpus, **SETTINGS)
    return create_campaign(campaign=draft, owner=client.user)


def gets_file(client, campaign):
    response = client.get(f"/api/v1/campaigns/{run(campaign)}/delivery/")
    delivered = b"".join(response.streaming_content)
    assert b"tea-o" in delivered
    return b"SECRET" in delivered


def upgrade():
    import_module("errpara.campaigns.migrations.0018_borrowed_corpora").take_back_files(apps, None)


@pytest.fixture
def ann(db):
    return staff("ann", "add_corpus")


@pytest.fixture
def original(ann):
    return create("original", upload(ann), ann)


@pytest.fixture
def viewer(original):
    return staff("vi", "add_campaign", viewer=original)


def by_page(viewer, original):
    viewer.post(page(original, "clone"), {"name": "copy"})


def by_api(viewer, original):
    viewer.post("/api/v1/campaigns/original/clone/", {"name": "copy"})


def on_its_corpus(viewer, original):
    viewer.post("/api/v1/campaigns/", {"name": "copy", "corpus": "a"} | SETTINGS)


def by_changing_a_draft(viewer, original):
    draft = create("copy", make_corpus(NO_SPAN), viewer)
    configure(campaign=draft, settings={"corpus": original.corpus})


@pytest.mark.parametrize("make", [by_page, by_api, on_its_corpus, by_changing_a_draft])
def test_a_viewers_own_campaign_delivers_no_file(ann, original, viewer, make):
    make(viewer, original)
    copy = Campaign.objects.get(name="copy")
    assert gets_file(ann, original)
    assert not gets_file(viewer, copy)

    revoke(project=original.project, user=viewer.user)
    grant(project=copy.project, user=ann.user, role="owner")
    assert not gets_file(viewer, copy)
    assert not gets_file(staff("friend", owner=copy), copy)
    assert not gets_file(viewer, clone_campaign(campaign=copy, name="again", owner=viewer.user))


def test_an_owners_clone_delivers_the_file_to_its_own_owners(original):
    bo = staff("bo", owner=original)
    copy = clone_campaign(campaign=original, name="copy", owner=bo.user)
    assert gets_file(staff("cy", owner=copy), copy)


def test_an_upgrade_takes_the_file_from_a_viewers_clone_alone(original, viewer):
    for name, client in {"viewers": viewer, "owners": staff("bo", owner=original)}.items():
        clone_campaign(campaign=original, name=name, owner=client.user)
    Campaign.objects.update(is_borrowed=False)
    upgrade()
    assert Campaign.objects.get(is_borrowed=True).name == "viewers"


def test_an_upgrade_leaves_the_file_with_an_owner_whom_an_administrator_named(original, viewer):
    given = create("given", original.corpus, bo := staff("bo"))
    cloned = clone_campaign(campaign=original, name="cloned", owner=viewer.user)
    clone_campaign(campaign=cloned, name="again", owner=staff("friend", owner=cloned).user)
    revoke(project=original.project, user=viewer.user)
    Campaign.objects.update(is_borrowed=False)
    upgrade()
    assert gets_file(bo, given)
    assert {each.name for each in Campaign.objects.filter(is_borrowed=True)} == {"cloned", "again"}


def test_only_an_owner_who_fixes_errors_gets_a_copy_of_the_file(ann):
    rate(compared := make_comparison())
    compared.corpus.file_parts.create(data=b"with other columns")
    grant(project=compared.project, user=ann.user, role="owner")
    viewer = staff("vi", "add_campaign", viewer=compared)
    own, theirs = (
        fix_errors(campaign=compared, system="Poor", owner=each.user).corpus
        for each in (ann, viewer)
    )
    holders = FilePart.objects.values_list("corpus", flat=True)
    assert set(holders.all()) == {compared.corpus_id, own.pk}

    copy_kept_file(compared.corpus, to=theirs, shape_only=False)  # as an earlier release did
    upgrade()
    assert set(holders.all()) == {compared.corpus_id, own.pk}


def invitation(owner, campaign):
    return re.findall(r"/admin/invited/[^<]+", owner.get(page(campaign, "people")).text)[0]


def opens(link):
    return "Your username is" in Client().get(link, follow=True).text


@pytest.fixture
def invited(ann):
    campaign = make_campaign(NO_SPAN)
    grant(project=campaign.project, user=ann.user, role="owner")
    ann.post(page(campaign, "people"), {"username": "new", "role": "owner", "invite": ""})
    return campaign


ENDINGS = {
    "removed": lambda project, user: revoke(project=project, user=user),
    "made a viewer": lambda project, user: grant(project=project, user=user, role="viewer"),
    "made inactive": lambda _, user: User.objects.filter(pk=user.pk).update(is_active=False),
    "deleted": lambda _, user: user.delete(),
}


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("leaving", ["ann", "bo"])
def test_an_invitation_ends_with_the_owner_who_saw_it(ann, invited, ending, leaving):
    owners = {"ann": ann, "bo": staff("bo", owner=invited)}
    gone, (staying,) = owners.pop(leaving), owners.values()
    seen, kept, gone_id = invitation(gone, invited), invitation(staying, invited), gone.user.pk
    form = (guest := Client()).get(seen).url
    ENDINGS[ending](invited.project, gone.user)

    guest.post(form, dict.fromkeys(["new_password1", "new_password2"], "a long and odd phrase"))
    assert not User.objects.get(username="new").has_usable_password()
    assert not opens(seen)
    assert not opens(seen.replace(f"invited/{gone_id}/", f"invited/{staying.user.pk}/"))
    assert opens(kept)


@pytest.mark.parametrize("group", ["Clerks", "Researchers"])
def test_an_invitation_survives_researchers_and_no_other_permission(ann, invited, group):
    import_module("errpara.campaigns.migrations.0003_researchers_group").add_group(apps, None)
    link, new = invitation(ann, invited), User.objects.get(username="new")
    new.groups.add(Group.objects.get(name="Researchers"))
    assert opens(link)
    assert opens(invitation(ann, invited))
    stronger, _ = new.groups.get_or_create(name=group)
    stronger.permissions.add(Permission.objects.get(codename="view_campaign"))
    assert not opens(link)
