import re

import pytest
from django.core.management import call_command

from errpara.campaigns.access import campaigns_for, corpora_for
from errpara.campaigns.reports import tables
from errpara.campaigns.reports.report import build_report
from errpara.studies.models import ErrorSpan, Showing
from errpara.studies.rating.study import import_ratings
from errpara.studies.systems.fixes import fix_errors
from errpara.studies.variants.gain_rating import rate_gain
from evaluation.errors import UserError
from hits.access import grant
from tests import toy as toys
from tests.colleagues import staff
from tests.studies.error_driven.editing import finish
from tests.studies.systems.comparison import FAULTS, make_comparison, rate, source
from tests.studies.systems.gains import improved
from tests.studies.systems.test_files import file

pytestmark = pytest.mark.django_db


def test_marked_errors_are_fixed_and_the_gain_is_rated(toy, toy_aligner):
    rate(compared := make_comparison(faults={"Good": {}}, engines="toy", budget=90))
    fixing = fix_errors(campaign=compared, system="toy")
    assert fix_errors(campaign=compared, system="toy") == fixing
    assert (fixing.preset, fixing.engine, fixing.budget) == ("targeted", "toy", 90)

    toys.run(fixing)
    assert {span.own_words for span in ErrorSpan.objects.of(fixing)} == {"grim", "verdict"}
    with pytest.raises(UserError, match="has not finished"):
        rate_gain(campaign=fixing)
    team = [toys.new_worker(fixing), toys.new_worker(fixing)]
    finish(
        fixing, team, write=lambda text: text.replace("grim", "bad").replace("verdict", "ruling")
    )
    gain = rate_gain(campaign=fixing)

    def score(content):
        faults = len(re.findall("zork|blat", content["text"]))
        return {"score": 0 if is_odd(content) else 90 - 30 * faults}

    rate(gain, score)

    assert gain.corpus.sentences.count() == 12
    assert tables.opening(build_report(gain))["Which is best?"] == [
        "Delivered is best, with 90.0 of 100. It is clearly ahead of Original."
    ]
    finding = build_report(fixing)["rated_gain"]["finding"]
    assert (finding["sentences"], finding["before"], finding["after"]) == (12, 30, 90)
    sides = {
        (s.item.content["label"], *s.systems)
        for s in Showing.objects.filter(rated_text__entry__campaign=gain, is_control=False)
    }
    assert len(sides) == 4


def is_odd(content):
    """Whether a control has changed it."""
    sound = re.sub("zork|bad", "grim", re.sub("blat|ruling", "verdict", content["text"]))
    return sound != toys.foreign(content["source"])


def test_a_system_that_came_as_a_file_is_not_swapped_for_another_engine():
    rate(compared := make_comparison())

    assert fix_errors(campaign=compared, system="Poor").engine == "file"
    with pytest.raises(UserError, match="nothing to fix"):
        fix_errors(campaign=compared, system="Good")


def test_a_private_campaign_has_a_private_follow_up(django_user_model):
    owner, other = (django_user_model.objects.create(username=name) for name in "ab")
    other.groups.set(other.groups.model.objects.all())
    other.user_permissions.set(
        other.user_permissions.model.objects.filter(codename__startswith="view")
    )
    rate(compared := make_comparison())
    grant(project=compared.project, user=owner, role="owner")
    fixing = fix_errors(campaign=compared, system="Poor")

    assert fixing in campaigns_for(owner)
    assert fixing not in campaigns_for(other)
    assert fixing.corpus not in corpora_for(other)


def test_a_private_campaign_with_no_owner_has_no_shared_follow_up():
    rate(compared := make_comparison())
    compared.project.is_private = True
    compared.project.save()
    with pytest.raises(UserError, match="Name one with --owner"):
        fix_errors(campaign=compared, system="Poor")


def test_marks_fall_on_the_same_words_when_a_file_spaces_them_otherwise():
    compared = make_comparison(1, protocol="mqm")
    text = toys.foreign(source(0), FAULTS["Fair"])
    marked = text.replace(" ", "   ").replace("zork-o", "<v>zork-o</v>")
    rows = "system\tseg_id\trater\tsource\ttarget\tcategory\tseverity\n"
    rows += f"Fair\t1\tr\t{source(0)}\t{marked}\tOther\tMajor\n"
    import_ratings(campaign=compared, file=file(rows))

    sentence = fix_errors(campaign=toys.run(compared), system="Fair").corpus.sentences.get()
    assert [text[start:end] for start, end in sentence.known_errors["translation"]] == ["zork-o"]


def test_fixing_starts_from_the_worst_system_everywhere(admin_client):
    rate(compared := make_comparison())
    page = admin_client.get(f"/admin/campaigns/campaign/{compared.pk}/report/").text
    assert re.findall('<option value="(Good|Fair|Poor)"', page) == ["Poor", "Fair", "Good"]

    reply = admin_client.post("/api/v1/campaigns/compare/fix/")
    assert (reply.status_code, reply.json()["name"]) == (201, "compare-fix-poor")
    assert admin_client.post("/api/v1/campaigns/compare/fix/").status_code == 200
    call_command("campaign", "fix", "compare")
    assert compared.follow_ups.count() == 1
    chosen = admin_client.post("/api/v1/campaigns/compare/fix/", {"system": "Fair"})
    assert chosen.json()["name"] == "compare-fix-fair"


@pytest.mark.parametrize(
    ("route", "body", "fault"),
    [
        ("fix", {"system": "Nobody"}, "Use one of: Fair, Good, Poor"),
        ("fix", {"sistem": "Poor"}, "Did you mean system?"),
        ("fix", {"engine": "nonsense"}, "nonsense"),
        ("rate-gain", {}, "makes no translations, so it has no gain"),
    ],
)
def test_the_api_says_what_is_wrong_and_leaves_nothing(admin_client, route, body, fault):
    rate(compared := make_comparison())
    reply = admin_client.post(f"/api/v1/campaigns/compare/{route}/", body)
    assert reply.status_code in (400, 409)
    assert fault in reply.json()["detail"]
    assert not compared.relatives().exists()


def test_who_may_have_a_gain_rated_through_the_api(toy):
    campaign = improved()
    clients = {
        "owner": staff("ann", owner=campaign),
        "co-owner": staff("bob", owner=campaign),
        "researcher": staff("val", "add_campaign", viewer=campaign),
        "viewer": staff("vic", viewer=campaign),
        "stranger": staff("sam", "add_campaign"),
    }
    replies = {
        who: each.post("/api/v1/campaigns/pilot/rate-gain/") for who, each in clients.items()
    }
    assert {who: (r.status_code, r.json().get("name")) for who, r in replies.items()} == {
        "owner": (201, "pilot-gain"),
        "co-owner": (200, "pilot-gain"),
        "researcher": (201, "pilot-gain-2"),
        "viewer": (403, None),
        "stranger": (404, None),
    }
