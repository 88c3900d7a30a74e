"""The next release takes the place of the last, and only what differs is paid for."""

import json
import random
import shutil
import subprocess
from decimal import Decimal
from io import BytesIO
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from translate.storage.pypo import pofile

from errpara.campaigns.lifecycle import add_language, configure
from errpara.campaigns.releases import Given, plan_update, update_corpus
from errpara.campaigns.reports.report import build_report
from errpara.corpus.contexts import contexts
from errpara.corpus.models import Corpus, Sentence
from errpara.corpus.reader import read_rows
from errpara.corpus.releases import compare
from errpara.corpus.storage import import_corpus
from errpara.exports.archives import import_bundle
from errpara.exports.tables import TABLES
from errpara.improving.improver import learn_from_memory
from errpara.studies.error_driven.steps import drafts
from errpara.studies.models import EditRequest
from errpara.studies.variants.delivery import overrule
from errpara.studies.variants.parallel_text import delivered_variants
from evaluation.errors import UserError
from evaluation.spans.variants import carry
from tests.colleagues import staff
from tests.exports.bundles import export
from tests.polyglot import (
    POND,
    VERDICT,
    draft_languages,
    finish_languages,
    in_language,
    run_languages,
)
from tests.studies.error_driven.editing import delivered, mend, open_items, sentences
from tests.studies.error_driven.test_delivered_files import command, targets
from tests.studies.error_driven.test_delivered_languages import (
    PATTERN,
    catalogue,
    deliver,
    finished,
    in_own_folder,  # noqa: F401
    printed,
    rows_of,
    save,
)
from tests.toy import foreign, make_campaign

pytestmark = pytest.mark.usefixtures("polyglot", "in_own_folder")

EDITED, FRESH = "She has read the grim verdict!", "Fog hid the murky pond all day."


def rows(*texts, **by_id):
    return read_rows(
        [*({"text": t} for t in texts), *({"id": k, "text": t} for k, t in by_id.items())]
    )


def release(campaign, *texts):
    given = {each.target_language: Given(rows(*texts)) for each in campaign.languages()}
    plan = update_corpus(corpus=campaign.corpus, given=given)
    return plan, again(campaign)


def again(campaign):
    campaign.refresh_from_db()
    return finish_languages(campaign)


def update(*words):
    return command("corpus", "update", "app", *words)


def edited_texts():
    return sorted(EditRequest.objects.values_list("entry__sentence__text", flat=True))


@pytest.mark.parametrize(
    ("text", "rewritten", "edited", "carried"),
    [
        ("see u tmrw", "See you tomorrow.", "see u tmrw!", "See you tomorrow!"),
        ("Hit OK to bail", "Hit OK to leave", "Hit OK to bail.", "Hit OK to leave."),
        ("idk who won", "I don't know who won.", "idk who lost", "I don't know who lost."),
        ("teh grim end", "the bad end", "the grim end", None),
        ("teh big grim end", "the big bad end", "the big grim end", "the big bad end"),
        ("Nuke the file", "Delete the file", "Never nuke the file", None),
        ("...", "Wait.", "....", None),
    ],
)
def test_a_rewrite_is_carried_only_past_an_edit_elsewhere(text, rewritten, edited, carried):
    assert carry(text, rewritten, edited) == carried


@pytest.mark.parametrize("has_ids", [True, False])
def test_any_release_is_stored_as_given_and_the_last_can_come_back(has_ids):
    dice, words = random.Random(1), ["ant", "bee", "cat", "dog", "eel", "fox"]

    def version():
        texts = [" ".join(dice.choices(words, k=2)) for _ in range(dice.randint(1, 8))]
        return (
            rows(**dict(zip(dice.sample("abcdefgh", 8), texts, strict=False)))
            if has_ids
            else rows(*texts)
        )

    corpus = import_corpus(name="app", sentences=(last := version()), source_language="en")
    for _ in range(12):
        before, new = {*corpus.sentences.all()}, version()
        for given in (new, last, new):
            plan = update_corpus(corpus=corpus, given={"": Given(given)})
            stored = list(corpus.sentences.all())
            assert [each.text for each in stored] == [each.text for each in given]
            assert not has_ids or [each.key for each in stored] == [each.key for each in given]
            assert not compare(corpus, given, "").differs
        assert {*plan.release.stored} == {*range(len(new))}
        assert before <= {*Sentence.all_releases.all()}
        last = new


def test_ids_that_only_count_do_not_make_changes_of_what_moved():
    corpus = import_corpus(name="app", sentences=rows(a=VERDICT, b=POND), source_language="en")
    found = compare(corpus, rows(a=FRESH, b=EDITED, c=POND), "").differences()
    assert [(each["change"], each["id"], each["was"]) for each in found] == [
        ("new", "a", ""),
        ("changed", "b", VERDICT),
    ]


def test_only_what_is_new_is_bought_and_the_rest_keeps_its_choices(monkeypatch):
    # A learned draft would mend the edited text, whether or not it kept its rewrite.
    monkeypatch.setattr(drafts, "learn_from_memory", lambda *_: learn_from_memory([], "en"))
    kept = "The king gave a grim verdict."
    campaign = draft_languages(VERDICT, POND, kept, languages="de,cs", edit_percent=100)
    czech = finish_languages(campaign).in_language("cs")
    overrule(entry=czech.entries.get(sentence__text=kept), text=kept)
    bought, cap = edited_texts(), campaign.budget
    plan, campaign = release(campaign, FRESH, kept, EDITED)
    assert plan.release.summary == "New: 1. Changed: 1. Gone: 1. Unchanged: 1."
    assert "People will work for about 1 minute" in plan.costs[0].summary
    assert edited_texts() == sorted([*bought, FRESH])
    assert delivered(campaign) == [foreign(FRESH), foreign(mend(kept)), foreign(mend(EDITED))]
    assert delivered(czech)[1:] == [in_language(kept, "cs"), foreign(mend(EDITED))]
    assert (campaign.state, campaign.corpus.release, campaign.budget > cap) == ("finished", 2, True)
    record = TABLES["sentences"].rows(campaign).order_by("pk")
    assert [each.sentence.key for each in record] == ["1@1", "2@1", "3", "4", "1"]
    assert [each.entry.sentence.key for each in delivered_variants(campaign)] == ["4", "3", "1"]
    [around] = contexts([campaign.corpus.sentences.get(text=kept)])
    assert (around.before, around.after) == (FRESH, EDITED)

    french = add_language(campaign=campaign, language="fr")
    assert (again(campaign).state, len(delivered(french))) == ("finished", 3)
    archive = import_bundle(stream=BytesIO(export(campaign)))
    assert delivered(archive) == delivered(campaign)
    assert build_report(archive)["funnel"] == build_report(campaign)["funnel"]

    bought = edited_texts()
    plan, campaign = release(campaign, VERDICT, POND, kept)
    assert (plan.costs[0].summary, edited_texts()) == ("It needs no work by people.", bought)
    assert delivered(french)[1] == delivered(czech)[1] == foreign(mend(POND))


def test_an_edit_of_the_rewritten_words_is_bought_again():
    campaign = finish_languages(draft_languages(VERDICT, languages="cs"))
    release(campaign, changed := "She read the murky verdict.")
    assert (edited_texts(), delivered(campaign)) == ([VERDICT, changed], [foreign(mend(changed))])


def test_a_carried_rewrite_stays_in_the_source_and_hides_no_new_error():
    old = "Yesterday evening she slowly read the grim verdict to all of us at home"
    campaign = finish_languages(draft_languages(old, languages="cs", edit_percent=100))
    release(campaign, f"{old}.")
    assert (printed("deliver", "app", "--source"), edited_texts()) == (f"{mend(old)}.\n", [old])
    release(campaign, new := old.replace("home", "the murky pond."))
    assert delivered(campaign) == [foreign(mend(new))]


def test_nobody_is_asked_about_what_is_gone_until_it_comes_back():
    campaign = run_languages(draft_languages(VERDICT, POND, languages="cs", edit_percent=100))
    given = {"": Given(rows(VERDICT, POND))}
    update_corpus(corpus=campaign.corpus, given={"": Given(rows(POND))})
    assert [each["original"] for each in open_items(run_languages(campaign), "edit")] == [POND]
    update_corpus(corpus=campaign.corpus, given={"": Given(rows("Hello."))})
    assert (open_items(campaign, "edit"), edited_texts()) == ([], [])
    update_corpus(corpus=campaign.corpus, given=given)
    assert delivered(again(campaign)) == [foreign(mend(VERDICT)), foreign(mend(POND))]


def test_a_release_reaches_the_other_languages_while_the_first_is_down(polyglot):
    polyglot.down = {"de": True}
    campaign = finish_languages(draft_languages(VERDICT, languages="de,cs"))
    release(campaign, VERDICT, POND)
    assert delivered(campaign.in_language("cs"))[1] == foreign(mend(POND))


def test_a_new_supplied_translation_is_delivered():
    old, new = (read_rows([{"text": "Hi.", "translation": each}]) for each in ("Alt.", "Neu."))
    corpus = import_corpus(name="app", sentences=old, source_language="en", target_language="de")
    campaign = finish_languages(draft_languages(corpus=corpus, languages="de"))
    update_corpus(corpus=corpus, given={"de": Given(new)})
    assert delivered(again(campaign)) == ["Neu."]


def test_a_translation_that_was_emptied_gets_the_rewrite_that_another_language_bought():
    save("po/de.po", catalogue("de"))
    save("po/cs.po", catalogue("cs", verdict="Četla."))
    campaign = finished("po", "de,cs")
    save("po/cs.po", catalogue("cs"))
    update("po")
    again(campaign)
    czech = targets(printed("deliver", "app", "--lang=cs").encode())
    assert czech[0] == (foreign(mend(VERDICT)), True)


def test_what_the_first_release_passed_over_is_not_bought_by_the_second():
    old = sentences(11)
    campaign = finish_languages(draft_languages(*old, languages="cs", spans_per_hit=2), write=str)
    bought = edited_texts()
    release(campaign, *old, POND)
    assert 0 < len(bought) < len(old)
    assert edited_texts() == sorted([*bought, POND])
    configure(campaign=campaign, settings={"edit_percent": 100})
    again(campaign)
    assert len(edited_texts()) > len(bought) + 1


def test_a_cap_given_by_hand_stays_and_a_comparison_refuses():
    campaign = finish_languages(draft_languages(VERDICT, languages="de", budget=Decimal(1)))
    given = {"": Given(rows(*(f"{n} {FRESH}" for n in range(300))))}
    assert "Raise the budget" in update_corpus(corpus=campaign.corpus, given=given).costs[0].summary
    campaign.refresh_from_db()
    assert campaign.budget == 1
    other = make_campaign(VERDICT, name="whispered", preset="whispers")
    with pytest.raises(UserError, match="needs whispered to stay as it is"):
        plan_update(corpus=other.corpus, given=given)


def test_the_monthly_run_on_a_folder_is_safe_to_repeat():
    save("locale/app.pot", catalogue())
    german = save(PATTERN.format(lang="de"), catalogue("de"))
    czech = save(PATTERN.format(lang="cs"), catalogue("cs", pond="Plavali jsme."))
    campaign = finished("locale", "de,cs")
    deliver("--out", PATTERN)
    save("locale/app.pot", catalogue().replace(VERDICT, EDITED).replace(POND, FRESH))
    assert "New: 1. Changed: 1. Gone: 1. Unchanged: 0." in update("locale", "--preview")
    assert Corpus.objects.get(name="app").release == 1
    written = []
    for given in ("locale", "locale", "locale/app.pot"):
        assert "app is at release 2." in update(given)
        again(campaign)
        deliver("--out", PATTERN)
        written.append([german.read_bytes(), czech.read_bytes()])
    assert written[0] == written[1] == written[2]
    assert targets(german.read_bytes()) == [(foreign(mend(EDITED)), True), (foreign(FRESH), True)]
    obsolete = [each for each in pofile.parsestring(czech.read_bytes()).units if each.isobsolete()]
    assert [(each.source, each.target) for each in obsolete] == [(POND, "Plavali jsme.")]
    if shutil.which("msgfmt"):
        subprocess.run(["msgfmt", czech, "-o", "cs.mo"], check=True)
    update(save("back.pot", catalogue()))
    assert ("Plavali jsme.", False) in targets(printed("deliver", "app", "--lang=cs").encode())


def test_a_template_keeps_the_translations_of_one_languages_catalogue():
    campaign = finished(save("de.po", catalogue("de", pond="Wir schwammen.")), "de")
    for text in ("Hello.", "Hello.", POND):
        update(save("app.pot", catalogue().replace(VERDICT, EDITED).replace(POND, text)))
    again(campaign)
    deliver("--out", "de.po")
    assert targets(Path("de.po").read_bytes()) == [
        (foreign(mend(EDITED)), True),
        ("Wir schwammen.", False),
    ]


def xliff(language="", **units):
    named = f' target-language="{language}"' * bool(language)
    body = "".join(f'<trans-unit id="{key}">{inner}</trans-unit>' for key, inner in units.items())
    return (
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">'
        f'<file original="app" source-language="en"{named}><body>{body}</body></file></xliff>'
    )


def test_an_xliff_unit_that_is_gone_leaves_and_comes_back_with_its_translation():
    verdict, pond, edited = (f"<source>{each}</source>" for each in (VERDICT, POND, EDITED))
    save("x/app.xlf", xliff(v=verdict, p=pond))
    german = save("x/app.de.xlf", xliff("de", v=verdict, p=f"{pond}<target>Wir.</target>"))
    campaign = finished("x")
    deliver("--out", "x/app.{lang}.xlf")
    save("x/app.xlf", xliff(v=edited))
    update("x")
    again(campaign)
    deliver("--out", "x/app.{lang}.xlf")
    assert foreign(mend(EDITED)) in german.read_text()
    assert POND not in german.read_text() + Path("x/app.fr.xlf").read_text()
    save("x/app.xlf", xliff(v=verdict, p=pond))
    german.write_text(german.read_text().replace(foreign(mend(EDITED)), "Sie las."))
    assert "which stays: 1 (v)" in update("x")
    again(campaign)
    deliver("--out", "x/app.{lang}.xlf")
    assert all(each in german.read_text() for each in (">Wir.<", ">Sie las.<"))


def test_a_table_of_the_source_alone_keeps_what_people_translated():
    campaign = finished(save("a.csv", f"id,en,de\nv,{VERDICT},\np,{POND},Wir.\n"))
    update(save("wrong.csv", "id,en\nx,Hello.\n"))
    gaps = save("gaps.csv", f"id,en,de\nv,{VERDICT},\np,{POND},\n")
    for given in (gaps, gaps, save("a.csv", f"id,en\nv,{VERDICT}\np,{POND}\n"), "all.csv"):
        update(given)
        again(campaign)
        deliver("--out", "all.csv")
        cells = [row["de"] for row in rows_of(Path("all.csv").read_bytes())]
        assert cells == [foreign(mend(VERDICT)), "Wir."]
    update(save("all.csv", Path("all.csv").read_text().replace("Wir.", "")))
    again(campaign)
    assert foreign(POND) in printed("deliver", "app", "--lang=de")


def test_a_plural_that_changes_stays_one_message_and_the_improved_source_is_no_template():
    def plural(many, *forms):
        lines = "".join(f'msgstr[{n}] "{form}"\n' for n, form in enumerate(forms or ["", ""]))
        return f'\nmsgid "A cat."\nmsgid_plural "{many}"\n{lines}'

    save("po/de.po", catalogue("de") + plural("Cats.", "Katze.", "Katzen."))
    save("po/fr.po", catalogue("fr") + plural("Cats."))
    campaign = finished("po")
    deliver("--source", "--out", "po/en.po")
    update(save("app.pot", catalogue() + plural("Big cats.")))
    again(campaign)
    german, french = (
        pofile.parsestring(printed("deliver", "app", f"--lang={each}").encode()).units[3:]
        for each in ("de", "fr")
    )
    assert [(each.target.strings, each.isfuzzy()) for each in (*german, *french)] == [
        (["Katze.", "Katzen."], True),
        ([foreign("A cat."), foreign("Big cats.")], True),
    ]
    for each in ("de", "fr"):
        save(f"po/{each}.po", catalogue(each).replace(POND, FRESH))
    assert "New: 1." in update("po")


def test_a_delivered_table_whose_source_was_edited_is_translated_again():
    table = save("app.csv", f"key,words,de\nv,{VERDICT},\np,{POND},Wir.\n")
    campaign = finished(table, "de,fr", "--text-column=words")
    deliver("--out", table)
    save(table, table.read_text().replace(VERDICT, EDITED).replace("We swam", "We all swam"))
    assert "with a person’s translation, which stays: 1 (p)" in update(table)
    again(campaign)
    deliver("--out", table)
    first, second = rows_of(table.read_bytes())
    assert (first["de"], first["fr"]) == (foreign(mend(EDITED)), foreign(EDITED))
    assert (second["de"], second["fr"]) == ("Wir.", foreign("We all swam in the dark lake."))


def test_lines_come_back_in_the_new_order_with_the_new_blanks():
    campaign = finished(save("app.txt", f"{VERDICT}\n{POND}\n"), "cs", edit_percent=100)
    update(save("app.txt", f"Hello.\n\n{POND}\n{VERDICT}\n"))
    command("corpus", "add", "app", save("more.txt", "Bye.\n"))
    again(campaign)
    lines = ["Hello.", "", mend(POND), mend(VERDICT), "Bye."]
    assert printed("deliver", "app").splitlines() == [each and foreign(each) for each in lines]


def test_the_api_previews_and_updates_for_an_owner_alone(admin_client):
    campaign = finished(save("app.txt", f"{VERDICT}\n"))
    url = "/api/v1/corpora/app/releases/"

    def send(client, **more):
        return client.post(url, {"file": SimpleUploadedFile("app.txt", FRESH.encode()), **more})

    viewer = staff("vi", viewer=campaign)
    page = viewer.get(f"/admin/corpus/corpus/{campaign.corpus_id}/update/")
    assert (send(viewer).status_code, page.status_code) == (403, 403)
    preview = send(admin_client, preview=True).json()
    assert [each["change"] for each in preview["differences"]] == ["new", "gone"]
    assert Decimal(preview["costs"][0]["cost"]) > 0
    assert send(admin_client).json() == preview
    assert send(admin_client).json()["differences"] == []
    assert admin_client.get("/api/v1/corpora/app/").json()["size"] == 1
    as_rows = admin_client.post(
        url, json.dumps({"sentences": [{"text": POND}]}), "application/json"
    )
    assert "came from a file" in as_rows.text
