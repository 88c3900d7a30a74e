"""Plural rules in gettext's header and in ICU messages, against CLDR."""

import gettext
import shutil
import subprocess

import pytest
from babel import Locale, localedata
from translate.storage.pypo import pofile

from errpara.formats.corpora.icu_plurals import despite_copies, with_branches, without_copies
from errpara.formats.corpora.plurals import IN_ORDER, categories, cldr_locale, gettext_rule
from errpara.formats.corpora.stamps import Stamped
from tests.formats.test_written_back import XLIFF_1, filled
from tests.parts import need

COUNTS = [*range(230), *range(1000, 1030), *(n * 10**e for n in (1, 2, 21) for e in (3, 4))]
COUNTS += [100_000, 1_000_001]
TEMPLATE = '#, c-format\nmsgid "%d owl"\nmsgid_plural "%d owls"\nmsgstr[0] ""\nmsgstr[1] ""\n'


def test_gettext_chooses_as_cldr_does_and_reaches_every_form():
    names = {name.partition("_")[0] for name in localedata.locale_identifiers()} | {"pt_PT"}
    known = [name for name in sorted(names) if cldr_locale(name)]
    assert len(known) > 200
    for name in known:
        count, rule = gettext_rule(name.replace("_", "-"))
        chosen = list(map(Locale.parse(name).plural_form, COUNTS))
        forms = sorted(set(chosen), key=IN_ORDER.index)
        assert [forms[form] for form in map(gettext.c2py(rule), COUNTS)] == chosen, name
        assert count == len(forms), name


@pytest.mark.parametrize(
    ("language", "forms"),  # for 0, 1, 2, 5 and 21
    [
        *((each, "00000") for each in ("zh", "zh-Hans", "zh-Hant", "zh-Hant-HK", "ja")),
        *((each, "00111") for each in ("pt", "pt-BR", "fr-CA")),
        *((each, "10111") for each in ("pt-PT", "pt-AO", "es-419", "ca-valencia")),
        *((each, "20120") for each in ("sr-Latn", "ru", "ru-IL")),
        ("pl", "20122"),
        ("ar", "01234"),
        ("oc", "00111"),  # which CLDR has no rule for
        ("tok", "10111"),
    ],
)
def test_a_new_catalogue_has_its_languages_rule(language, forms):
    written = filled("a.pot", TEMPLATE, target=language)
    count, rule = (catalogue := pofile.parsestring(written)).getheaderplural()
    assert "".join(str(gettext.c2py(rule)(n)) for n in (0, 1, 2, 5, 21)) == forms
    assert len(catalogue.units[1].target.strings) == int(count)
    words = [need(shutil.which("msgfmt"), "gettext"), "-c", "--use-fuzzy", "-o", "-", "-"]
    subprocess.run(words, input=written, capture_output=True, check=True)


def test_categories():
    assert gettext_rule("es") == (2, "(n != 1)")
    assert categories("pl-US") == ["one", "few", "many", "other"]
    assert categories("zh-Hant") == ["other"]
    assert categories("oc") == categories("") == ["one", "other"]


@pytest.mark.parametrize(
    ("language", "message", "wanted"),
    [
        (
            "pl",
            "{n, plural, offset:1 =0 {none} one {# a} other {# <b>{x}</b> '}'}}!",
            "{n, plural, offset:1 =0 {none} one {# a} few {# <b>{x}</b> '}'} "
            "many {# <b>{x}</b> '}'} other {# <b>{x}</b> '}'}}!",
        ),
        (
            "ro",
            "{g,select,other{{n,plural,one{a}other{{m,plural,one{b}other{c}}}}}}",
            "{g,select,other{{n,plural,one{a}few{{m,plural,one{b}few{c}other{c}}}"
            "other{{m,plural,one{b}few{c}other{c}}}}}}",
        ),
        (
            "hr",  # where `one` is also for 21
            "{n, plural,\n one {an owl}\n other {{n} owls}\n}",
            "{n, plural,\n =1 {an owl}\n one {{n} owls}\n few {{n} owls}\n other {{n} owls}\n}",
        ),
        (
            "it",
            "{n, selectordinal, one {#a} other {#b}}",
            "{n, selectordinal, one {#a} many {#b} other {#b}}",
        ),
        ("es", "{n, plural, one {a} other {b}}", ""),
        ("zh", "{n, plural, one {a} other {b}}", ""),
        ("pl", "{n, select, one {a} other {b}} {n, plural, one {a}} {n, plural, other {b", ""),
    ],
)
def test_icu_plurals_get_the_languages_branches_and_are_known_again(language, message, wanted):
    written = with_branches(message, language)
    assert written == (wanted or message) == with_branches(written, language)
    assert without_copies(message, written) == message


def test_a_copied_branch_has_its_inline_elements():
    branch = '{<g id="b"><x id="N"/></g> owls}'
    source = f"<source>{{n, plural, other {branch}}}</source>"
    data = XLIFF_1.format(f'<trans-unit id="a">{source}</trans-unit>').replace('"es"', '"ro"')
    written = filled("a.xlf", data, lambda text, _: with_branches(text, "ro"), "ro")
    assert f"one {branch} few {branch} other {branch}}}</target>" in written.decode()


def test_a_branch_that_a_person_edited_is_not_taken_for_a_copy():
    message = "{n, plural, one {# a} other {# b}}"
    recall = despite_copies(lambda _, text: Stamped.INTACT if text == message else Stamped.EDITED)
    written = with_branches(message, "pl")
    assert recall(message, written) is Stamped.INTACT
    assert recall(message, written.replace("few {# b}", "few {# c}")) is Stamped.EDITED
