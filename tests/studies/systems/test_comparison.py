import io
import json
from collections import Counter
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from errpara.campaigns.added_sentences import extend_corpus
from errpara.campaigns.lifecycle import configure
from errpara.campaigns.registry import study_of
from errpara.campaigns.reports import tables
from errpara.campaigns.reports.downloads import report_files
from errpara.campaigns.reports.report import build_report
from errpara.campaigns.simulation import SimulatedCrowd
from errpara.campaigns.states import reopen_for_news
from errpara.corpus.reader import read_rows
from errpara.exports.archives import import_bundle
from errpara.exports.bundle_writer import bundle_chunks
from errpara.studies.models import RatedText, Rating, Showing
from errpara.studies.systems.guide import forecast
from errpara.studies.systems.report import SystemsReporter
from evaluation.errors import UserError
from evaluation.statistics.passages import cut, fill_evenly
from hits import leases
from hits.kinds.assess.protocols import PROTOCOLS
from hits.models import Item, Worker
from hits.quality import review
from tests import toy as toys
from tests.studies.systems.comparison import FAULTS, make_comparison, rate, source

pytestmark = pytest.mark.django_db


def ranking(campaign):
    rows = build_report(campaign)["ranking"]
    return [(each["system"], round(each["score"]["value"], 2), each["cluster"]) for each in rows]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_each_protocol_ranks_the_systems(protocol):
    campaign = make_comparison(protocol=protocol)
    rate(campaign)

    report = build_report(campaign)
    scores = [0, 5, 10] if protocol == "mqm" else [100, 80, 60]
    assert campaign.state == "finished"
    assert ranking(campaign) == list(zip(FAULTS, scores, [1, 2, 3], strict=True))
    assert SystemsReporter().headline(report)[0].startswith("Good is best")
    assert [each["check"] for each in report["ratings"]["raters"]] == ["passed"]
    errors = {each["system"]: each["per_100"] for each in report["errors"]}
    assert errors == ({} if protocol == "da" else {"Fair": 100, "Poor": 200})
    assert [each["means"]["Fair"] for each in report["documents"]] == [scores[1]] * 2
    assert {each["system_accuracy"] for each in report["metrics"]} == {1}
    for item in Item.objects.all():
        assert not any(name in json.dumps(item.content) for name in FAULTS)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_simulated_crowd_finishes_and_is_named_as_such(protocol):
    campaign = toys.run(make_comparison(protocol=protocol, raters_per_hit=2))
    crowd = SimulatedCrowd(campaign)
    while crowd.work():
        toys.run(campaign)

    report = build_report(campaign)
    assert (campaign.state, report["simulated"]) == ("finished", True)
    assert report["agreement"]["texts"] == 36


def test_equal_outputs_are_rated_once_and_credited_to_both():
    campaign = make_comparison(faults=FAULTS | {"Twin": FAULTS["Fair"]}, controls_per_hit=0)
    rate(campaign)

    assert Item.objects.count() == 36
    assert ranking(campaign) == [
        ("Good", 100, 1),
        ("Fair", 80, 2),
        ("Twin", 80, 2),
        ("Poor", 60, 3),
    ]


@pytest.mark.parametrize("protocol", ["esa", "side-by-side"])
def test_a_rater_sees_each_document_whole_and_in_order(protocol):
    toys.run(make_comparison(protocol=protocol, ratings_per_hit=9))

    shown = {}
    for item in Item.objects.all():
        content = item.content
        before, after = (json.loads(content.get(side, "[]")) for side in ("before", "after"))
        rows = shown.setdefault((item.hit_id, content["document"]), [])
        rows += [*(each[0] for each in before), content["source"], *(each[0] for each in after)]
    stories = [[source(n) for n in range(start, start + 6)] for start in (0, 6)]
    assert all(list(dict.fromkeys(rows)) in stories for rows in shown.values())
    assert len({hit for hit, _ in shown}) == 4


def test_side_by_side_gives_each_place_to_each_system():
    toys.run(make_comparison(120, protocol="side-by-side", controls_per_hit=0))

    places = {(each.systems[0], each.item.content["label"]) for each in Showing.objects.all()}
    assert places == {(system, label) for system in FAULTS for label in "ABC"}


def test_controls_are_copies_of_every_system():
    toys.run(make_comparison(6))

    controls = Showing.objects.filter(is_control=True)
    copies = Counter(each.systems[0] for each in controls)
    assert (copies.total(), min(copies[name] for name in FAULTS) >= 3) == (12, True)


def test_a_draft_says_when_its_budget_or_its_text_is_too_small(admin_client):
    campaign = make_comparison(5, budget=1)

    assert "would stop unfinished" in admin_client.get(campaign.get_absolute_url()).text
    assert "Ratings of 5 sentences cannot show" in study_of(campaign).guide.foreseen_gaps()[0]


def test_the_estimate_is_what_is_offered():
    campaign = make_comparison(24, raters_per_hit=2)
    foreseen = forecast(campaign)
    toys.run(campaign)

    offered = sum(hit.slots * hit.reward for hit in campaign.hits())
    assert foreseen.ratings == 2 * Item.objects.count() == 2 * (72 + 24)
    assert study_of(campaign).guide.estimate().rewards == offered == 4 * 48 * Decimal("0.12")


def test_a_careless_rater_is_left_out_and_an_excluded_one_is_replaced():
    campaign = make_comparison()
    careless = rate(campaign, lambda content: {"score": 90})
    assert ranking(campaign) == []
    assert "every rater is left out" in SystemsReporter().headline(build_report(campaign))[0]

    review.set_standing(workers=[careless], standing=Worker.Standing.EXCLUDED)
    reopen_for_news()
    rate(campaign)
    assert ranking(campaign)[0] == ("Good", 100, 1)


def test_against_a_reference_raters_need_only_the_target_language():
    campaign = toys.run(make_comparison(protocol="da", rate_against="reference"))

    assert not leases.accept_next(worker=toys.new_worker(campaign, languages="en"))
    turn = leases.accept_next(worker=toys.new_worker(campaign, languages="eo"))
    assert all("-o" in item.content["source"] for item in turn.hit.items.all())


def test_engines_and_references_are_rated_as_systems(toy):
    campaign = make_comparison(systems="Fair", engines="toy", rates_references=True)
    rate(campaign)

    assert ranking(campaign) == [("reference", 100, 1), ("Fair", 80, 2), ("toy", 60, 3)]
    report = build_report(campaign)
    assert set(report["metrics"][0]["scores"]) == {"Fair", "toy"}
    assert SystemsReporter().tables(report)[-1].note.endswith("references’ own: reference.")


def test_a_system_may_have_the_name_of_the_reference():
    rate(campaign := make_comparison(faults={"reference": FAULTS["Fair"]}, rates_references=True))

    assert ranking(campaign) == [("reference", 100, 1), ("reference (file)", 80, 2)]


def test_a_system_may_have_the_name_of_a_column():
    rate(campaign := make_comparison(faults={"Document": {}, "Note": FAULTS["Fair"]}))

    assert report_files(campaign, build_report(campaign))["scores-by-document.csv"].split(
        "\r\n"
    ) == [
        "Document,Document (2),Note",
        "story 1,100.0,80.0",
        "story 2,100.0,80.0",
        "",
    ]


def test_references_that_come_later_give_the_metrics():
    campaign = make_comparison(references=False)
    rate(campaign)
    rows = [{"text": source(n), "references": [toys.foreign(source(n))]} for n in range(12)]
    extend_corpus(corpus=campaign.corpus, sentences=read_rows(rows))

    assert build_report(toys.run(campaign))["metrics"][0]["scores"]["Fair"] > 50
    assert (campaign.state, campaign.hits().count()) == ("finished", 1)


def test_own_categories_and_weights_count():
    own = {
        "error_categories": "Accuracy/Mistranslation\nNames, dates",
        "error_weights": "critical = 9",
    }
    campaign = make_comparison(protocol="mqm", **own)
    rate(campaign)
    content = Item.objects.first().content
    assert json.loads(content["categories"]) == ["Accuracy/Mistranslation", "Names, dates"]
    assert json.loads(content["severities"]) == ["minor", "major", "critical"]

    configure(campaign=campaign, settings={"error_weights": "major/Accuracy = 2"})
    assert ranking(campaign)[2] == ("Poor", 4, 3)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"systems": "Best"}, "no system 'Best'"),
        ({"protocol": "mqm", "error_weights": "Stile = 2"}, "no severity or category"),
        ({"protocol": "mqm", "error_weights": "major = nan"}, "a weight from 0"),
        ({"rate_against": "reference", "references": False}, "has no references"),
        ({"protocol": "da", "prefill": "detector"}, "raters mark nothing"),
        ({"prefill_file": "r,Fair,0,TGT,eng,epo,9,d,False,[],1,2"}, "sentence 0 of 'd': not rated"),
        ({"adaptive_percent": 50}, "at least 15 sentences"),
        ({"faults": {}}, "no outputs to rate"),
    ],
)
def test_settings_that_cannot_work_are_refused(given, message):
    with pytest.raises(UserError, match=message):
        make_comparison(**given)


def test_marks_from_a_file_are_offered_and_that_is_recorded():
    text = toys.foreign(source(0), FAULTS["Fair"])
    marked = text.replace("zork-o", "<v>zork-o</v>")
    rows = "system\tseg_id\trater\tsource\ttarget\tcategory\tseverity\n"
    rows += f"Fair\t1\tr\t{source(0)}\t{marked}\tOther\tMajor\n"
    campaign = make_comparison(prefill_file=rows, controls_per_hit=0)
    rate(campaign)

    (prefilled,) = Rating.objects.filter(is_prefilled=True)
    start = text.index("zork")
    assert json.loads(prefilled.answer.item.content["suggested"]) == [
        [start, start + 6, "major", ""]
    ]
    assert "suggested marks, which may sway raters: 1." in tables.caveats(build_report(campaign))[0]


def test_adaptive_spending_stops_once_the_best_is_known_and_can_be_turned_off():
    campaign = make_comparison(120, adaptive_percent=50)
    rate(campaign)

    assert campaign.state == "finished"
    assert ranking(campaign)[0] == ("Good", 100, 1)
    assert build_report(campaign)["ranking"][0]["worst_rank"] == 1
    assert RatedText.objects.filter(state="posted").count() < 180

    configure(campaign=campaign, settings={"adaptive_percent": 0})
    rate(campaign)
    assert [each["segments"] for each in build_report(campaign)["ranking"]] == [120] * 3


def test_adaptive_spending_goes_to_the_systems_that_are_close():
    campaign = make_comparison(120, faults=FAULTS | {"Twin": {}}, adaptive_percent=50)
    rate(campaign)

    rated = {each["system"]: each["segments"] for each in build_report(campaign)["ranking"]}
    assert rated == {"Good": 96, "Twin": 96, "Fair": 24, "Poor": 24}
    assert (
        "do not show that it is better than Twin"
        in SystemsReporter().headline(build_report(campaign))[0]
    )


@pytest.mark.parametrize(("size", "percent"), [(15, 30), (20, 30), (40, 50)])
def test_adaptive_spending_keeps_to_its_share_and_its_estimate(size, percent):
    campaign = make_comparison(
        size, faults={"A": FAULTS["Fair"], "B": {"grim": "blat"}}, adaptive_percent=percent
    )
    campaign.corpus.sentences.update(document="")
    foreseen = forecast(campaign)
    rate(campaign)

    assert 0 < RatedText.objects.filter(state="posted").count() <= 2 * size * percent / 100
    assert (foreseen.ratings, foreseen.assignments) == (
        Item.objects.count(),
        campaign.hits().count(),
    )


def test_a_sentence_is_rated_against_a_reference_that_comes_later():
    campaign = make_comparison(6, rate_against="reference", controls_per_hit=0)
    campaign.corpus.sentences.filter(key="6").update(references=[])
    rate(campaign)
    rows = [{"text": source(n), "references": [toys.foreign(source(n))]} for n in range(6)]
    extend_corpus(corpus=campaign.corpus, sentences=read_rows(rows))
    rate(campaign)

    assert [each["segments"] for each in build_report(campaign)["ranking"]] == [6] * 3


@pytest.mark.parametrize(("own", "rated"), [("Other.", 6), (toys.foreign(source(0)), 0)])
def test_a_supplied_translation_is_a_system_in_every_sentence_or_in_none(own, rated):
    campaign = make_comparison(6)
    for number, sentence in enumerate(campaign.corpus.sentences.all()):
        sentence.supplied_translation = sentence.outputs["Good"] if number else own
        sentence.save()
    toys.run(campaign)

    assert RatedText.objects.filter(key="supplied").count() == rated


@pytest.mark.parametrize(("document", "items"), [("", 3), ("story", 18)])
def test_a_repeated_sentence_is_rated_once_unless_a_document_gives_it_context(document, items):
    campaign = make_comparison(6, controls_per_hit=0)
    first = campaign.corpus.sentences.first()
    campaign.corpus.sentences.update(text=first.text, outputs=first.outputs, document=document)
    rate(campaign)

    assert (campaign.state, Item.objects.count()) == ("finished", items)


def test_a_bundle_gives_the_same_report():
    campaign = make_comparison()
    rate(campaign)
    archive = import_bundle(stream=io.BytesIO(b"".join(bundle_chunks(campaign))), name="copy")

    ours, theirs = build_report(campaign), build_report(archive)
    for part in ("ranking", "errors", "documents", "metrics", "funnel"):
        assert theirs[part] == ours[part]


@settings(derandomize=True, max_examples=60)
@given(
    st.lists(st.integers(1, 90), min_size=1, max_size=20), st.integers(1, 20), st.integers(5, 60)
)
def test_every_segment_is_in_one_hit_and_hits_are_of_a_like_size(lengths, systems, size):
    documents = [[(number, at) for at in range(length)] for number, length in enumerate(lengths)]
    passages = [p for each in documents for p in cut(each, systems=systems, ratings_per_hit=size)]
    assert [s for passage in passages for s in passage] == [s for each in documents for s in each]

    sizes = [systems * len(passage) for passage in passages]
    hits = fill_evenly(sizes, size)
    assert sorted(at for hit in hits for at in hit) == list(range(len(passages)))
    loads = [sum(sizes[at] for at in hit) for hit in hits]
    assert min(loads) > 0
    assert max(loads) - min(loads) <= max(sizes)


@pytest.mark.parametrize("seed", range(4))
def test_side_by_side_rows_are_all_real_or_all_controls(seed):
    pair = {name: FAULTS[name] for name in ("Good", "Poor")}
    toys.run(make_comparison(4, faults=pair, protocol="da", outputs_at_once=2, seed=seed))

    rows = {}
    for shown in Showing.objects.all():
        content = shown.item.content
        rows.setdefault((content["document"], content["row"]), []).append(shown.is_control)
    assert sorted(rows.values()) == [[False, False]] * 4 + [[True, True]] * 6


def test_two_omissions_cost_twice():
    campaign = make_comparison(protocol="mqm", controls_per_hit=0)
    marks = json.dumps([[None, None, "major", "Accuracy/Omission"]] * 2)
    rate(campaign, lambda content: {"marks": marks, "checked": "on"})
    assert {score for _, score, _ in ranking(campaign)} == {10}


def test_a_rounding_error_gives_a_flawless_system_no_penalty_below_zero():
    ranking = [{"system": "Good", "score": {"value": -1e-17}}]
    headline = SystemsReporter().headline({"ranking": ranking, "is_penalty": True})
    assert headline == ["Good has a penalty of 0.00 a sentence."]
