import random
from collections import Counter

import pytest
from pytest_django.asserts import assertContains, assertNotContains

import errpara
from errpara.campaigns.progress import measure_progress
from errpara.campaigns.registry import study_of
from errpara.campaigns.reports.downloads import report_files
from errpara.campaigns.reports.report import build_report
from errpara.campaigns.reports.tables import caveats, warnings
from errpara.formats.text import InputFile
from errpara.studies.models import RatedText, Rating, Showing
from errpara.studies.rating.files import ExportOptions
from errpara.studies.rating.raters import choose_rater
from errpara.studies.rating.study import import_ratings
from errpara.studies.whispers.chains import PAPER_PIVOTS
from errpara.studies.whispers.imported_methods import import_method
from errpara.studies.whispers.report import MethodReporter
from evaluation.errors import UserError
from hits import leases
from hits.models import HIT, Worker
from hits.quality import review
from tests.admin.test_campaigns import page
from tests.crowd import publish, send_file
from tests.studies.error_driven.test_loop import change
from tests.studies.whispers.study import sentences, simulate, whispers
from tests.toy import do_all, file, make_campaign, new_worker, run

# Each imported method ends its texts with its own word, by which the raters know its worth.
PLANTED = {"best": 90, "=fair<b>": 70, "poor": 50}


def rate(campaign, score, **profile):
    """A new simulated rater does all they may. `score` is told what each item really is."""
    worker = new_worker(campaign, is_simulated=True, **profile)
    while turn := leases.accept_next(worker=worker):
        items = turn.hit.items.select_related("showing__rated_text")
        leases.submit(assignment=turn, values={i: {"score": score(i.showing)} for i in items})
    return worker


def careful(seed):
    dice = random.Random(seed)

    def score(showing):
        worth = PLANTED[showing.rated_text.text.split()[-1]] - 35 * showing.is_control
        worth += dice.randint(-9, 9)
        if showing.rated_text.scale == "fluency":
            return (50 - worth) if showing.is_swapped else (worth - 50)
        return worth

    return score


@pytest.fixture
def planted():
    campaign = whispers(20, methods="none")
    for name in PLANTED:
        import_method(
            campaign=campaign, name=name, file=file(*(f"{s} {name}" for s in sentences(20)))
        )
    return change(campaign, scales="adequacy fluency")


@pytest.fixture
def rated(planted):
    """Three careful raters, and one who answers at random."""
    for seed in range(3):
        rate(planted, careful(seed))
    dice = random.Random(1)
    rate(
        planted, lambda showing: dice.randint(0, 100) - 50 * (showing.rated_text.scale == "fluency")
    )
    return run(planted)


def ranking(campaign, scale):
    rankings = build_report(campaign)["ratings"]["rankings"]
    return next(each["systems"] for each in rankings if each["scale"] == scale)


def test_all_29_methods_and_three_scales_run_to_a_report():
    small = {"candidates_per_task": 30, "controls_per_task": 8, "ratings_per_task": 2}
    campaign = simulate(whispers(2, pivots=PAPER_PIVOTS, scales="", **small))
    report = build_report(campaign)
    assert (campaign.state, report["funnel"]["credited_paraphrases"]) == ("finished", 29 * 2)
    assert all(row["adequacy"] and row["fluency"] is not None for row in report["methods"])
    translated = [
        row["name"] for row in report["families"] if row["translation-adequacy"] is not None
    ]
    assert (translated, len(report["pivots"])) == (["HT", "PE", "NMT", "Multi-Hop"], 8)
    assert warnings(report)[0].startswith("SIMULATED CROWD")
    ratings = Rating.objects.select_related("rated_text")
    assert not any(each.worker_id in each.rated_text.authors for each in ratings)


def test_random_raters_are_caught_and_the_planted_order_is_recovered(rated):
    assert [rater.check for rater in study_of(rated).raters()] == ["passed"] * 3 + ["failed"]
    for scale, offset in [("adequacy", 0), ("fluency", 50)]:
        systems = ranking(rated, scale)
        assert [(s["system"], s["cluster"]) for s in systems] == list(
            zip(PLANTED, [1, 2, 3], strict=True)
        )
        for system in systems:
            assert system["mean"]["value"] + offset == pytest.approx(
                PLANTED[system["system"]], abs=2
            )
    assert "Raters left out of the results: 1" in caveats(build_report(rated))[-1]


def test_a_failed_rater_can_be_counted_and_left_out_again(admin_client, rated):
    before, guesser = ranking(rated, "adequacy"), study_of(rated).raters()[-1].worker
    assertContains(admin_client.get(page(rated, "raters")), "Count anyway", count=1)
    admin_client.post(page(rated, "raters"), {"choose": f"count {guesser.pseudonym}"})
    assert ranking(rated, "adequacy")[0]["mean"]["value"] < before[0]["mean"]["value"] - 5
    admin_client.post(page(rated, "raters"), {"choose": f"check {guesser.pseudonym}"})
    assert ranking(rated, "adequacy") == before


def test_a_task_has_88_candidates_and_12_controls_in_either_order():
    campaign = whispers(200, methods="NMT", scales="adequacy", rating_tasks=2, tasks_per_rater=1)
    for hit in HIT.objects.all():
        showings = Showing.objects.filter(item__hit=hit).select_related("item", "rated_text")
        assert (Counter(each.is_control for each in showings), hit.slots) == (
            {False: 88, True: 12},
            4,
        )
        assert 30 < sum(each.is_swapped for each in showings) < 70
        for each in showings:
            shown = each.item.content["a" if each.is_swapped else "b"]
            assert (shown == each.rated_text.text) != each.is_control
    assert RatedText.objects.filter(state="spared").count() == 200 - 2 * 88
    assert rate(campaign, lambda showing: 50).assignments.count() == 1


def test_identical_outputs_are_rated_once_and_credited_to_each_method():
    campaign = whispers(1, pivots="fr de", methods="NMT", scales="adequacy", ratings_per_task=1)
    rate(campaign, lambda showing: 80)
    assert RatedText.objects.get().systems == ["NMT French", "NMT German"]
    assert [row["adequacy"] for row in build_report(run(campaign))["methods"]] == [80, 80]


def test_nobody_rates_their_own_text():
    campaign = whispers(methods="Non-Expert", scales="adequacy")
    writer = do_all(new_worker(campaign), lambda item: item["source"] + " Indeed.")
    run(campaign)
    assert (
        leases.accept_next(worker=writer),
        bool(leases.accept_next(worker=new_worker(campaign))),
    ) == (None, True)


def test_an_error_driven_campaign_rates_its_translations_before_and_after(finished):
    change(finished, scales="translation-adequacy", ratings_per_task=1)
    assert (finished.state, leases.accept_next(worker=new_worker(finished))) == ("running", None)

    def score(showing):
        return 0 if showing.is_control else 20 if "zork" in showing.rated_text.text else 90

    rate(finished, score, languages="en eo")
    means = [
        (s["system"], s["mean"]["value"]) for s in ranking(run(finished), "translation-adequacy")
    ]
    assert (finished.state, means) == ("finished", [("Best variant", 90), ("Original", 20)])


@pytest.mark.parametrize("columns", [9, 11])
def test_exported_ratings_rank_as_the_report_does_and_come_back_in(rated, tmp_path, columns):
    before = [(s["system"], pytest.approx(s["z"])) for s in ranking(rated, "fluency")]
    text = "".join(study_of(rated).rating_lines(ExportOptions("fluency", columns=columns)))
    (tmp_path / "out.csv").write_text(text)
    assert [(each.system, each.z) for each in errpara.rank(tmp_path / "out.csv")] == before

    exported = InputFile.of_text("out.csv", text)
    assert import_ratings(campaign=rated, scale="fluency", file=exported) == 0
    Rating.objects.all().delete()
    assert import_ratings(campaign=rated, scale="fluency", file=exported) == 3 * 72
    assert [(s["system"], s["z"]) for s in ranking(rated, "fluency")] == before
    foreign = InputFile.of_text("in.csv", "r,other,1,TGT,eng,eng,5,0,0")
    with pytest.raises(UserError, match=r"row 1, rates 'other' .* has no eng-eng text"):
        import_ratings(campaign=rated, scale="fluency", file=foreign)


def test_tables_and_plots_download_and_names_stay_text(admin_client, rated):
    files = report_files(rated, build_report(rated))
    assert {
        "by-method.csv",
        "relative-fluency.tex",
        "convergence-adequacy.svg",
        "adequacy-and-diversity.svg",
    } <= files.keys()
    assert "\n'=fair<b>,20," in files["by-method.csv"]
    assert "=fair\\textless{}b\\textgreater{} & 20 &" in files["by-method.tex"]
    assert all("simulated crowd" in text.lower() for text in files.values())
    assert (
        admin_client.get(f"{page(rated, 'report')}?file=by-method.tex").text
        == files["by-method.tex"]
    )
    slugs = ["overview", "report", "methods", "raters", "links", "hire", "change"]
    for url in (*(page(rated, slug) for slug in slugs), rated.entries.first().get_absolute_url()):
        assertNotContains(admin_client.get(url), "<b>")
    assertContains(admin_client.get(rated.entries.first().get_absolute_url()), "poor</ins>")


def test_a_method_imported_into_a_draft_shares_the_first_tasks():
    campaign = make_campaign(
        *sentences(3), preset="whispers", pivots="fr", methods="NMT", scales="adequacy"
    )
    import_method(campaign=campaign, name="Ours", file=file("a", "b", "c"))
    run(campaign)
    assert Showing.objects.filter(item__hit=HIT.objects.get(), is_control=False).count() == 6


def test_a_late_method_is_rated_in_company_even_when_the_sample_is_full():
    limits = {"rating_tasks": 1, "tasks_per_rater": 1, "ratings_per_task": 1}
    campaign = whispers(8, methods="NMT", scales="adequacy", **limits)
    rate(campaign, lambda showing: 90 + showing.pk % 5 - 60 * showing.is_control)
    import_method(
        campaign=run(campaign), name="Bad", file=file(*(f"{s} Bad" for s in sentences(8)))
    )
    assert "no adequacy rating: Bad" in caveats(build_report(run(campaign)))[-1]
    rate(campaign, lambda s: (30 if "Bad" in s.rated_text.text else 90) - 20 * s.is_control)
    systems = ranking(run(campaign), "adequacy")
    assert [(s["system"], s["cluster"]) for s in systems] == [("NMT French", 1), ("Bad", 2)]


def test_dropping_a_scale_keeps_its_ratings_and_closes_its_tasks():
    campaign = whispers(1, methods="NMT", scales="adequacy")
    rate(campaign, lambda showing: 80)
    report = build_report(change(campaign, scales="none"))
    assert (report["state"], report["methods"][0]["adequacy"]) == ("finished", 80)
    assert not HIT.objects.filter(open_slots__gt=0).exists()


def test_a_rater_who_later_writes_the_same_words_no_longer_counts():
    campaign = whispers(1, methods="Non-Expert", scales="adequacy")
    first = do_all(new_worker(campaign), lambda item: "Other words.")
    rater = rate(run(campaign), lambda showing: 80)
    review.set_standing(workers=[first], standing=Worker.Standing.EXCLUDED)
    assert build_report(run(campaign))["ratings"]["rankings"] == []
    do_all(rater, lambda item: "Other words.")
    assert build_report(run(campaign))["methods"][0]["adequacy"] is None


def test_a_file_for_one_rater_holds_only_their_share():
    campaign = whispers(6, methods="NMT", scales="adequacy", candidates_per_task=2)
    publish(campaign.project, "files")
    sizes = [
        len(send_file(campaign.project, layout="hits", worker=name).rows) for name in ("A", "")
    ]
    assert sizes == [2, 3]


def test_the_papers_54_raters_fill_its_27_tasks():
    campaign = whispers(30, methods="NMT", scales="adequacy", candidates_per_task=1)
    for _ in range(54):
        rate(campaign, lambda showing: 50)
    assert (HIT.objects.count(), run(campaign).state) == (27, "finished")
    assert Rating.objects.filter(role="rating").count() == 27 * 4


def test_a_method_keeps_its_name_beside_apertium(rated):
    report = build_report(rated)
    report["signature"]["components"]["engine"] = ["apertium"]
    report["methods"][0]["name"] = "NMT French"
    shown = MethodReporter().tables(report)
    assert "Apertium, which is not neural" in shown[0].note
    assert "NMT French" in [label for table in shown for label, _ in table.rows]


def test_the_overview_says_so_when_no_rater_counts(rated):
    assert measure_progress(rated).next_page == "report"
    for rater in study_of(rated).raters():
        choose_rater(worker=rater.worker, counts=False)
    assert measure_progress(rated).next_page == "raters"
