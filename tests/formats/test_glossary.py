import pytest

from errpara.formats.glossary import kept_terms, parse_glossary, suits_several
from errpara.formats.text import TextFile
from evaluation.errors import UserError

TBX = """<?xml version="1.0"?><martif type="TBX"><text><body>
<termEntry><langSet xml:lang="en-US"><tig><term>file</term></tig></langSet>
  <langSet xml:lang="es"><tig><term>lima</term><termNote>deprecatedTerm</termNote></tig>
  <tig><term>archivo</term></tig></langSet></termEntry>
<termEntry><langSet xml:lang="en"><tig><term>Acme</term></tig></langSet></termEntry>
<termEntry><langSet xml:lang="en"><tig><term>cat</term></tig></langSet>
  <langSet xml:lang="fr"><tig><term>chat</term></tig></langSet></termEntry>
</body></text></martif>"""


def terms(text):
    return parse_glossary(TextFile("g", text), "en", "es").terms


@pytest.mark.parametrize(
    "text",
    [
        "file,archivo\nAcme,\n",
        "Our terms\n\nTerm;Translation;Note\nfile;archivo;a noun\n;;\nAcme\n",
        "French\tSpanish\tEnglish\nfichier\tarchivo\tfile\n\t\tAcme\n",
        "term,translation,do not translate\nfile,archivo,\nAcme,Cima,yes\n",
        "```\nfile,archivo\nAcme,\n```\n",
        TBX,
    ],
)
def test_the_same_terms_in_any_shape(text):
    assert terms(text) == {"file": "archivo", "File": "Archivo", "Acme": "Acme"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,archivo\nfile,lima\n", "row 2, gives “file” a second translation"),
        ("file,archivo,noun\n", "row 1, has more than a term"),
        ("en,fr\nfile,fichier\n", "no target text in es"),
        ("term,Bedeutung\nfile,archivo\n", "a column 'Bedeutung'"),
        ("term,translation\n", "has 0 terms"),
    ],
)
def test_mistakes(text, message):
    with pytest.raises(UserError, match=message):
        terms(text)


def test_notes_are_no_translations():
    assert terms("term,notes\nAcme,do not translate\n") == {"Acme": "Acme"}


@pytest.mark.parametrize(
    ("text", "suits"),
    [
        ("", True),
        ("Acme\nWidget Pro\n", True),
        ("term,translation\nAcme,\n", True),
        ("en,de,fr\ncart,Korb,panier\n", True),
        ("term,German,French\ncart,Korb,panier\n", True),
        ("cart,Korb\n", False),
        ("term,translation\ncart,Korb\n", False),
        ("term,translation,de\ncart,panier,Korb\n", False),
        ("source,de\ncart,Korb\n", False),
        ("en,de\ncart,Korb\n", False),
    ],
)
def test_a_glossary_suits_several_languages_only_if_it_names_them_or_only_keeps(text, suits):
    assert suits_several(TextFile("terms.csv", text), "en", ["de", "fr"]) is suits


def test_a_glossary_that_no_language_can_read_is_refused_with_its_own_fault():
    with pytest.raises(UserError, match="second translation"):
        suits_several(TextFile("terms.csv", "a,b\na,c\n"), "en", ["de", "fr"])


def test_the_terms_to_keep_make_a_glossary_for_any_language():
    file = TextFile("terms.tsv", 'en\tde\ncart\tKorb\nAcme, Inc.\t\nThe "X"; Y\t\n')
    kept = TextFile("kept", kept_terms(file, "en", "de"))
    assert parse_glossary(kept, "en", "fr").terms == {t: t for t in ("Acme, Inc.", 'The "X"; Y')}
    assert kept_terms(TextFile("terms.csv", "cart,Korb\n"), "en", "de") == ""
