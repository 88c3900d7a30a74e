"""Paraphrases by machine, and the memory that carries over between campaigns."""

import pytest

from errpara.campaigns.reports.report import build_report
from errpara.campaigns.reports.tables import caveats
from errpara.exports.tables import TABLES, export_rows
from errpara.studies.error_driven.span_edits import move_span
from errpara.studies.models import ErrorSpan, Paraphrase
from evaluation.errors import UserError
from hits.access import grant
from hits.models import HIT, Item, Worker
from tests.toy import ONE_SPAN, make_campaign, paraphrase, run, verify

AGAIN = "He feared the grim verdict."


class Thesaurus:
    signature = "thesaurus"

    def paraphrase(self, places):
        return [[text[start:end].replace("grim", "dire")] for text, (start, end) in places]


@pytest.fixture
def pivot(monkeypatch):
    monkeypatch.setattr(
        "errpara.studies.error_driven.components.make_paraphraser", lambda *_, **__: Thesaurus()
    )
    return {"paraphrasers": "pivot:fr"}


def rows(campaign, table):
    return list(export_rows(TABLES[table].serializer, TABLES[table].rows(campaign)))


def kinds(campaign):
    return {hit.batch.kind for hit in HIT.objects.filter(batch__project=campaign.project)}


def test_a_machine_paraphrase_is_verified_with_peoples_and_marked(pivot):
    campaign = run(make_campaign(ONE_SPAN, **pivot))
    assert "dire" not in str(Item.objects.get().content)
    paraphrase(campaign, {"the grim verdict": "the bad ruling"}, {}, {})
    verify(campaign, [], [], [])
    found = [(row["text"], row["engine"], row["status"]) for row in rows(campaign, "paraphrases")]
    assert found == [
        ("the dire verdict", "pivot:fr", "accepted"),
        ("the bad ruling", "", "accepted"),
    ]
    assert "Machine-made paraphrases: 1 of 2." in caveats(build_report(campaign))


def test_workers_can_be_offered_it(pivot):
    run(make_campaign(ONE_SPAN, offers_suggestions=True, **pivot))
    assert "the dire verdict" in Item.objects.get().content.values()


def test_with_no_writers_only_verification_is_paid_for(pivot):
    campaign = run(make_campaign(ONE_SPAN, paraphrase_workers=0, **pivot))
    with pytest.raises(UserError, match="published"):
        move_span(span=ErrorSpan.objects.get(), start=0, end=3)
    verify(campaign, *[["the dire verdict"]] * 3)
    assert (campaign.state, kinds(campaign)) == ("finished", {"verify"})
    assert Paraphrase.objects.get().status == "rejected"


def test_a_moved_span_is_paraphrased_afresh(pivot):
    campaign = run(make_campaign(ONE_SPAN, **pivot))
    move_span(span=ErrorSpan.objects.get(), start=13, end=17)
    run(campaign)
    assert [each.text for each in Paraphrase.objects.all()] == ["dire"]


def test_somebody_must_paraphrase():
    with pytest.raises(UserError, match="name a machine"):
        make_campaign(ONE_SPAN, paraphrase_workers=0)


def test_a_verified_phrase_is_not_paid_for_again(finished):
    later = run(make_campaign(AGAIN, name="later", paraphrasers="memory"))
    assert kinds(later) == {"verify"}
    found = [(row["text"], row["engine"]) for row in rows(later, "paraphrases")]
    assert found == [("the bad ruling", "memory"), ("the sad ruling", "memory")]


def test_a_simulated_crowd_leaves_no_memory(finished):
    Worker.objects.filter(pk=Worker.objects.first().pk).update(is_simulated=True)
    assert kinds(run(make_campaign(AGAIN, name="later", paraphrasers="memory"))) == {"paraphrase"}


@pytest.mark.parametrize(("role", "kind"), [("owner", "verify"), ("viewer", "paraphrase")])
def test_a_private_campaign_lends_only_to_its_owners(finished, django_user_model, role, kind):
    user = django_user_model.objects.create_user("colleague")
    grant(project=finished.project, user=user, role=role)
    later = make_campaign(AGAIN, name="later", paraphrasers="memory")
    grant(project=later.project, user=user, role="owner")
    assert kinds(run(later)) == {kind}


def test_the_memory_is_exported_as_improve_reads_it(finished):
    (row,) = rows(finished, "memory")
    assert row["text"] == "The grim verdict stunned the murky pond."
    assert (
        row["rewrite"]
        == finished.entries.earliest("pk").selections.get().variant.text
        != row["text"]
    )
