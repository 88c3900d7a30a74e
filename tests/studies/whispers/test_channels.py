"""Every kind of HIT through every channel, and the study through the admin."""

import pytest
from pytest_django.asserts import assertContains

from errpara.campaigns.configuration import draft_campaign
from errpara.campaigns.models import Campaign
from errpara.formats.row_export import csv_lines
from hits.kinds import rating, screen, writing
from hits.models import Answer, Project
from hits.offers import post_hit
from tests.admin.test_campaigns import ADD_CAMPAIGN, form_of, page, upload
from tests.crowd import local, publish, send_file, sync, take_answers
from tests.toy import make_corpus, run

TEXT = writing.content(source="We like tea.", draft="We enjoy tea."), "text", "Tea pleases us."
PAIR = rating.content(a="We like tea.", b="We enjoy tea.", shows_number=False), "score", 0
KINDS = {
    "screen": (screen.content(text="We like tea."), "verdict", "keep"),
    **dict.fromkeys(["rewrite", "translate", "post-edit", "ground"], TEXT),
    **dict.fromkeys(["adequacy", "fluency", "translation-adequacy"], PAIR),
}


@pytest.mark.parametrize("channel", ["mturk", "prolific", "files"])
@pytest.mark.parametrize("kind", KINDS)
def test_each_channel_serves_each_kind(request, client, channel, kind):
    platform = channel != "files" and request.getfixturevalue(channel)
    content, field, given = KINDS[kind]
    project = Project.objects.create(name="study", status="open", language="en")
    other = "fr" if kind.startswith(("transl", "post")) else ""
    batch = project.batches.create(
        kind=kind, language="en", source_language=other, reward=1, minutes=30
    )
    post_hit(batch=batch, contents=[content], slots=1)
    listing = publish(project, channel)

    if channel == "files":
        sheet = send_file(project, worker="A")
        sheet.rows[0][f"Answer.{field}"] = given
        take_answers(project=project, text="".join(csv_lines(*sheet)))
    elif channel == "mturk":
        client.post(
            client.get(local(platform.accept(*platform.hits, "AONE"))).url, {f"1-{field}": given}
        )
        platform.submit(*platform.hits, "AONE")
    else:
        _, url = platform.arrive(listing.external_id, "p1")
        client.post(client.get(local(url)).url, {f"1-{field}": given})
    assert (sync(), Answer.objects.counted().get().value[field]) == ([], given)


def test_a_study_is_set_up_in_the_admin(admin_client):
    draft = draft_campaign(
        name="new", corpus=make_corpus("We like tea."), preset="whispers", engine="toy"
    )
    chosen = form_of(draft, pivots="fr, tlh", methods="NMT", chains="Ours = NMT French > ground")
    assertContains(admin_client.post(ADD_CAMPAIGN, chosen | {"chains": "x"}), "NAME = STEP")
    assertContains(admin_client.post(ADD_CAMPAIGN, chosen, follow=True), "left out: NMT Klingon")

    campaign = Campaign.objects.get()
    admin_client.post(page(campaign, "methods"), {"name": "Theirs", "file": upload("t", "Tea!")})
    admin_client.post(
        page(campaign, "links"), {"count": 1, "languages": "EN, fr_ca", "is_blind": 1}
    )
    assert [method.name for method in run(campaign).method_rows.all()] == [
        "Theirs",
        "NMT French",
        "Ours",
    ]
    assert campaign.project.workers.values_list("languages", "is_blind").get() == ("en fr-CA", True)
    assertContains(admin_client.get(page(campaign, "overview")), "workers who know English.")
