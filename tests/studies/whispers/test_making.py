import csv
import json
from io import BytesIO

import pandas
import pytest

from errpara.campaigns import tasks
from errpara.campaigns.reports.report import build_report
from errpara.engines import registry
from errpara.formats.row_export import csv_lines
from errpara.studies.models import Paraphrase
from errpara.studies.whispers.imported_methods import import_method
from errpara.studies.whispers.models import Output
from evaluation.errors import UserError
from hits import leases
from hits.fit import hits_fit_for
from hits.models import HIT, Worker
from hits.quality import review
from tests.campaigns.test_faults import sabotage
from tests.crowd import publish, send_file, take_answers
from tests.exports.bundles import export, restore, unzip
from tests.studies.whispers.study import sentences, whispers
from tests.toy import answer, do_all, file, new_worker, run


def offered(worker):
    return sorted(hit.batch.title for hit in hits_fit_for(worker).filter(open_slots__gt=0))


def made(campaign):
    current = Paraphrase.objects.of(campaign).filter(status="unverified")
    return {
        paraphrase.text: sorted(each.name for each in paraphrase.methods.all())
        for paraphrase in current
    }


def test_machine_methods_need_no_crowd_and_share_their_steps(toy):
    chain = "Long = mt:fr > mt:de > mt:back"
    campaign = whispers(texts=["We saw a murky lake."], methods="NMT", chains=chain)
    assert (campaign.state, campaign.chain_steps.count(), len(toy.seen)) == ("finished", 4, 4)
    assert made(campaign) == {"We saw a quux lake.": ["Long", "NMT French"]}
    assert [row["edits"] for row in build_report(campaign)["methods"]] == [1, 1]


def test_a_pivot_that_no_engine_serves_is_left_out_with_a_remedy():
    campaign = whispers(pivots="fr tlh", methods="NMT, HT")
    assert (
        "No engine serves en to tlh, so these are left out: NMT Klingon. Drop"
        in campaign.choice_notes
    )
    assert [m.name for m in campaign.method_rows.all()] == ["HT French", "HT Klingon", "NMT French"]


def test_workers_get_only_the_work_that_fits():
    campaign = whispers(pivots="fr de", methods="Expert, Non-Expert, HT")
    assert offered(new_worker(campaign)) == ["rewrite"]
    assert offered(new_worker(campaign, is_expert=True)) == ["expert rewrite"]
    assert offered(new_worker(campaign, languages="fr-CA en")) == [
        "English to French translate",
        "rewrite",
    ]
    assert offered(new_worker(campaign, languages="fr")) == []
    assert offered(new_worker(campaign, languages="fr en", is_blind=True)) == []


def test_whoever_translates_back_never_saw_the_original():
    campaign = whispers(methods="HT, Non-Expert")
    glimpser, forward = (new_worker(campaign, languages="en fr") for _ in range(2))
    leases.give_back(assignment=leases.accept_next(worker=glimpser))
    do_all(forward, lambda item: "Bonjour " + item["source"][3:7])
    run(campaign)
    stranger = new_worker(campaign, languages="en fr")
    assert [offered(each) for each in (glimpser, forward, stranger)] == [
        [],
        [],
        ["French to English translate"],
    ]
    shown = leases.accept_next(worker=stranger).hit.items.first().content
    assert shown == {"source": "Bonjour 1900", "draft": ""}


def test_a_file_never_holds_both_originals_and_work_to_translate_back():
    campaign = whispers(pivots="fr de", methods="HT")
    do_all(new_worker(campaign, languages="en fr"), lambda item: "Bonjour")
    publish(run(campaign).project, "files")
    for options, sources in [({}, set(sentences(2))), ({"is_blind": True}, {"Bonjour"})]:
        assert {
            row["Input.source"] for row in send_file(campaign.project, **options).rows
        } == sources


def test_post_editors_and_grounded_writers_see_the_right_texts():
    campaign = whispers(texts=["A murky lake."], methods="GNE-PE French")
    seen = []

    def edit(item):
        seen.append((item["source"], item["draft"]))
        return item["draft"].replace("quux", "dark").replace("lake.", "pool.")

    for profile in ({"languages": "en fr"}, {"languages": "en fr"}, {}):
        do_all(new_worker(campaign, **profile), edit)
        run(campaign)
    assert seen == [
        ("A murky lake.", "A-o quux-o lake-o."),
        ("A-o dark-o lake-o.", "A dark lake."),
        ("A murky lake.", "A dark pool."),
    ]
    assert (campaign.state, len(Paraphrase.objects.get().authors)) == ("finished", 3)


def test_excluding_a_translator_undoes_what_followed_and_readmitting_costs_nothing():
    campaign = whispers(methods="HT")
    forward = do_all(new_worker(campaign, languages="en fr"), lambda item: item["source"][::-1])
    do_all(new_worker(run(campaign), languages="en fr"), lambda item: item["source"][::-1] + "!")
    before = made(run(campaign))
    for standing, state, stages in [
        (Worker.Standing.EXCLUDED, "running", {"posted", "waiting"}),
        (Worker.Standing.ACTIVE, "finished", {"done"}),
    ]:
        review.set_standing(workers=[forward], standing=standing)
        tasks.sweep()
        assert (run(campaign).state, {output.stage for output in Output.objects.all()}) == (
            state,
            stages,
        )
    assert (made(campaign), HIT.objects.count()) == (before, 2)


def test_a_failed_step_costs_only_its_own_methods(monkeypatch, toy):
    sabotage(monkeypatch, toy, "1900", lambda: "")
    campaign = whispers(methods="PE, Non-Expert")
    assert Output.objects.filter(stage="failed").count() == 4
    assert HIT.objects.get(batch__kind="post-edit").items.count() == 1
    assert campaign.state == "running"


def test_screening_by_flags_and_by_a_worker():
    texts = ["See https://example.org/page now.", "I reallly liked it.", "We like tea."]
    campaign = whispers(texts=texts, methods="NMT", screening="people")
    turn = leases.accept_next(worker=new_worker(campaign))
    answer(turn, lambda item: {"verdict": "discard" if "tea" in item["text"] else "keep"})
    entries = run(campaign).entries.order_by("pk")
    assert [(entry.stage, entry.flags) for entry in entries] == [
        ("discarded", ["url"]), ("done", ["misspelling"]), ("discarded", []),
    ]  # fmt: skip
    assert (campaign.state, build_report(campaign)["sources"]["segments"]) == ("finished", 1)


def test_a_bundle_has_no_discarded_text_and_no_folder():
    texts = ["Ask zebra@example.org now.", "We like tea.", "Zebra is ill.", "Zebra is ill."]
    campaign = whispers(texts=texts, methods="NMT", screening="people")
    turn = leases.accept_next(worker=new_worker(campaign))
    answer(turn, lambda item: {"verdict": "keep" if "tea" in item["text"] else "discard"})
    run(campaign).settings["engine"] = engine = "hf:/home/zebra/my models/de,~/zebra/de,org/model"
    campaign.save()
    campaign.chain_steps.update(engine=engine)
    files = unzip(data := export(campaign))
    tables = [pandas.read_parquet(BytesIO(files[name])) for name in files if "data/" in name]
    everything = "".join([*map(str, files.values()), *(each.to_json() for each in tables)])
    assert "zebra" not in everything.lower()
    copy = restore(data)
    assert copy.engine == "hf:…1/de,…2/de,org/model"
    assert [each.text for each in copy.corpus.sentences.all()][:2] == ["[withheld 1]", texts[1]]
    assert build_report(copy)["work"] == build_report(campaign)["work"]


def test_paraphrases_made_elsewhere_become_a_method():
    campaign = whispers(texts=["We do not sell 3 pens.", "We like tea."], methods="NMT")
    with pytest.raises(UserError, match="has 1 lines but the corpus has 2"):
        import_method(campaign=campaign, name="Ours", file=file("x"))
    with pytest.raises(UserError, match="cannot be named"):
        import_method(campaign=campaign, name="nmt french", file=file("x", "y"))
    for lines in (["old", "old"], ["We sell 4 pens.", ""]):
        import_method(campaign=campaign, name="Ours", file=file(*lines))
        run(campaign)
    ours = build_report(campaign)["methods"][-1]
    assert (ours["paraphrases"], ours["flags"]) == (1, {"negation lost": 1, "number changed": 1})
    assert "old" not in made(campaign)


def test_labelling_time_is_capped_and_cost_is_for_one_paraphrase():
    campaign = whispers(methods="Non-Expert")
    times = iter(["30", "500"])
    do_all(new_worker(campaign), lambda item: {"text": "Other words.", "seconds": next(times)})
    (row,) = build_report(run(campaign))["methods"]
    assert (row["seconds"]["min"], row["seconds"]["max"], row["cost"]) == (30, 120, "0.200")


def test_a_late_translation_back_does_not_count_once_the_original_is_seen():
    campaign = whispers(methods="HT, Non-Expert")
    forward = new_worker(campaign, languages="en fr", is_expert=True)
    do_all(forward, lambda item: "Bonjour")
    late = new_worker(run(campaign), languages="en fr", is_expert=True)
    leases.end_lease(turn := leases.accept_next(worker=late), "expired")
    Worker.objects.filter(pk=late.pk).update(is_expert=False)
    assert leases.accept_next(worker=late).hit.batch.kind == "rewrite"
    assert answer(turn, lambda item: "Hello").status == "surplus"


def test_a_draft_of_the_way_back_spoils_translating_it():
    campaign = whispers(methods="HT, PE")
    do_all(new_worker(campaign, languages="en fr"), lambda item: item["draft"] or "Bonjour")
    worker = new_worker(run(campaign), languages="en fr", is_blind=True)
    assert offered(worker) == ["French to English post-edit", "French to English translate"]
    draft = HIT.objects.get(batch__kind="post-edit", batch__is_blind=True)
    leases.begin(worker, draft.pk, draft.batch, status="returned")
    assert offered(worker) == []


def test_nobody_is_paid_to_go_on_from_an_excluded_workers_text():
    campaign = whispers(methods="HT")
    forward = do_all(new_worker(campaign, languages="en fr"), lambda item: "Junk")
    run(campaign)
    review.set_standing(workers=[forward], standing=Worker.Standing.EXCLUDED)
    assert offered(new_worker(run(campaign), languages="en fr")) == ["English to French translate"]
    review.set_standing(workers=[forward], standing=Worker.Standing.ACTIVE)
    assert offered(new_worker(run(campaign), languages="en fr")) == ["French to English translate"]


def test_a_draft_copied_from_a_file_comes_back_as_it_was():
    campaign = whispers(texts=["- We like tea."], methods="GNE-NMT French")
    publish(campaign.project, "files")
    header, row = csv.reader(csv_lines(*send_file(campaign.project, worker="A")))
    row[-1] = row[header.index("Input.draft")]
    take_answers(
        project=campaign.project, text=f"{','.join(header)}\n{','.join(map(json.dumps, row))}"
    )
    assert list(made(run(campaign))) == ["- We like tea."]


def test_screening_hits_hold_every_sentence_and_are_not_overfull():
    campaign = whispers(7, methods="NMT", screening="people", texts_per_hit=3)
    sizes = [hit.items.count() for hit in campaign.hits()]
    assert (sum(sizes), max(sizes) <= 3) == (7, True)


def test_an_engine_is_given_as_many_texts_at_once_as_it_asks_for(monkeypatch, toy):
    monkeypatch.setattr(registry.TRANSLATORS["toy"], "chunk_size", 1, raising=False)
    sizes, translate = [], toy.translate
    monkeypatch.setattr(
        toy, "translate", lambda texts, *pair: sizes.append(len(texts)) or translate(texts, *pair)
    )
    assert whispers(3, methods="NMT").state == "finished"
    assert set(sizes) == {1}
