import re

import pytest

from errpara.campaigns.access import campaigns_for, corpora_for
from errpara.campaigns.reports import tables
from errpara.campaigns.reports.report import build_report
from errpara.studies.models import ErrorSpan
from errpara.studies.systems.fixes import fix_errors
from errpara.studies.systems.imports import import_assessments
from errpara.studies.systems.models import ShownOutput
from errpara.studies.variants.gain_rating import rate_gain
from evaluation.errors import UserError
from hits.access import grant
from tests import toy as toys
from tests.studies.error_driven.editing import finish
from tests.studies.systems.comparison import FAULTS, make_comparison, rate, source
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
    assert tables.headline(build_report(gain)) == [
        "Delivered is best, with 90.0 of 100. It is clearly ahead of Original."
    ]
    assert tables.headline(build_report(fixing))[-3:-1] == [
        f"In {gain}, people compared the translations that changed (12) with the originals, blind.",
        *tables.headline(build_report(gain)),
    ]
    sides = {
        (s.item.content["label"], *s.systems)
        for s in ShownOutput.objects.filter(entry__campaign=gain, is_control=False)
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
    import_assessments(campaign=compared, file=file(rows))

    sentence = fix_errors(campaign=toys.run(compared), system="Fair").corpus.sentences.get()
    assert [text[start:end] for start, end in sentence.known_errors["translation"]] == ["zork-o"]
