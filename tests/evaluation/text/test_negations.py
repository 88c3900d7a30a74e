"""The sentences are model-written."""

import tomllib

import pytest

from evaluation.meaning import says_opposite
from evaluation.text.negations import LISTS, load_negations

# In braces: the word as it stands, then what reverses it. Each first sentence has two negations.
REVERSALS = {
    "ar": (
        "{لا |}تعطه إذا {لم تكن|كانت} لديهم وصفة.",
        "يباع {بدون|مع} وصفة.",
        "خذه {قبل|بعد} الأكل.",
    ),
    "ca": (
        "{No|} el doneu si {no|} tenen febre.",
        "Es ven {sense|amb} recepta.",
        "Pren-lo {abans|després} de dinar.",
    ),
    "cs": (
        "{Nedávejte|Podejte} to, pokud {nemají|mají} recept.",
        "Je {bez|na} předpis.",
        "Užijte {před|po} jídle.",
    ),
    "da": (
        "Giv det {ikke|}, hvis de {ikke|} har feber.",
        "Sælges {uden|med} recept.",
        "Tag den {før|efter} maden.",
    ),
    "de": (
        "Gib es {nicht|}, wenn sie {kein|} Fieber haben.",
        "Es geht {ohne|mit} Rezept.",
        "Nimm es {vor|nach} dem Essen.",
    ),
    "el": (
        "{Μην|Να} το δώσετε αν {δεν|} έχουν πυρετό.",
        "Πωλείται {χωρίς|με} συνταγή.",
        "Πάρτε το {πριν|μετά} το φαγητό.",
    ),
    "en": (
        "{Don’t|Do} give it if they have {no|a} fever.",
        "It is sold {without|with} a label.",
        "Take it {before|after} meals.",
    ),
    "es": (
        "{No des|Dé} el jarabe si {no|} tienen fiebre.",
        "Se vende {sin|con} receta.",
        "Tómalo {antes|después} de comer.",
    ),
    "fi": (
        "{Älä anna|Anna} sitä, jos heillä {ei ole|on} kuumetta.",
        "Myydään {ilman reseptiä|reseptillä}.",
        "Ota {ennen ruokaa|ruoan jälkeen}.",
    ),
    "fr": (
        "{Ne le donnez pas|Donnez-le} s’ils {n’ont pas|ont} mal.",
        "Vendu {sans|avec} ordonnance.",
        "Prenez-le {avant|après} le repas.",
    ),
    "he": ("{אל תיתן|תן} אם {אין|יש} להם חום.", "נמכר {ללא|עם} מרשם.", "קח {לפני|אחרי} האוכל."),
    "hi": ("अगर बुखार {नहीं|} है तो {मत|} दें।", "यह पर्चे के {बिना|साथ} मिलती है।", "खाने के {पहले|बाद} लें।"),
    "hu": (
        "{Ne|} adja be, ha {nincs|van} lázuk.",
        "{Recept nélkül|Recepttel} kapható.",
        "Étkezés {előtt|után} vegye be.",
    ),
    "id": (
        "{Jangan|} berikan jika mereka {tidak|} demam.",
        "Dijual {tanpa|dengan} resep.",
        "Minum {sebelum|sesudah} makan.",
    ),
    "it": (
        "{Non darlo|Dallo} se {non|} hanno febbre.",
        "Si vende {senza|con} ricetta.",
        "Prendilo {prima|dopo} di me.",
    ),
    "ja": (
        "熱が{ない|ある}場合は{与えないで|与えて}ください。",
        "処方箋{なし|あり}で買えます。",
        "食事の{前|後}に飲みます。",
    ),
    "ko": (
        "열이 {없으면|있으면} {주지 마세요|주세요}.",
        "처방전 {없이|으로} 삽니다.",
        "식사 {전에|후에} 드세요.",
    ),
    "nl": (
        "Geef het {niet|} als ze {geen|} koorts hebben.",
        "Te koop {zonder|met} recept.",
        "Neem het {voor|na} het eten.",
    ),
    "no": (
        "{Ikke|} gi det hvis de {ikke|} har feber.",
        "Selges {uten|med} resept.",
        "Ta den {før|etter} maten.",
    ),
    "pl": (
        "{Nie|} podawaj, jeśli {nie|} mają gorączki.",
        "Lek {bez recepty|na receptę}.",
        "Weź {przed|po} jedzeniu.",
    ),
    "pt": (
        "{Não|} dê o xarope se {não|} tiverem febre.",
        "Vende-se {sem|com} receita.",
        "Tome {antes|depois} de comer.",
    ),
    "ro": (
        "{Nu|} dați siropul dacă {n-au|au} febră.",
        "Se vinde {fără|cu} rețetă.",
        "Luați {înainte de|după} masă.",
    ),
    "ru": (
        "{Не|} давайте, если у них {нет|есть} жар.",
        "Продаётся {без рецепта|по рецепту}.",
        "Примите {до|после} еды.",
    ),
    "sv": (
        "Ge det {inte|} om de {inte|} har feber.",
        "Säljs {utan|med} recept.",
        "Ta den {före|efter} maten.",
    ),
    "th": ("{อย่า|}ให้ยาถ้า{ไม่|}มีไข้", "ขายโดย{ไม่|}มีใบสั่งยา", "กิน{ก่อน|หลัง}อาหาร"),
    "uk": (
        "{Не|} давайте, якщо в них {немає|є} жар.",
        "Продається {без рецепта|з рецептом}.",
        "Прийміть {до|після} їжі.",
    ),
    "vi": (
        "{Đừng|Hãy} cho uống nếu họ {không|} sốt.",
        "Bán {không|} cần đơn.",
        "Uống {trước|sau} khi ăn.",
    ),
    "zh": ("如果{没有|有}发烧，{不要|要}给药。", "{无|凭}处方购买。", "请在{饭前|饭后}服用。"),
}


def written(pattern, reversed_at=None):
    parts = pattern.replace("}", "{").split("{")
    parts[1::2] = [both.split("|")[at == reversed_at] for at, both in enumerate(parts[1::2])]
    return "".join(parts).strip()


def test_every_listed_language_is_tested():
    assert tomllib.loads(LISTS.read_text("utf-8")).keys() == REVERSALS.keys()


@pytest.mark.parametrize("language", REVERSALS)
def test_one_negation_of_two_is_missed_and_so_is_without(language):
    twice, without, _ = REVERSALS[language]
    negations = load_negations(language)
    assert negations.count(written(twice)) == 2
    for pattern, at in ((twice, 0), (twice, 1), (without, 0)):
        old, new = written(pattern), written(pattern, at)
        assert (negations.added(old, new), negations.added(new, old)) == (-1, 1)


@pytest.mark.parametrize("language", REVERSALS)
def test_a_negation_may_not_move_to_another_clause(language):
    first, second = (written(REVERSALS[language][0], at) for at in (0, 1))
    assert says_opposite(first, second, language)


def test_a_clause_may_move_with_its_negation():
    assert not says_opposite("Do not go if it rains.", "If it rains, do not go.", "en")


@pytest.mark.parametrize("language", REVERSALS)
def test_before_is_the_opposite_of_after(language):
    before, after = written(REVERSALS[language][2]), written(REVERSALS[language][2], 0)
    assert says_opposite(before, after, language)
    assert says_opposite(after, before, language)
    assert not says_opposite(f"{before} {after}", f"{after} {before}", language)


@pytest.mark.parametrize(
    ("language", "first", "second"),
    [
        ("en", "Stop if it is not red.", "Stop unless it is red."),
        ("en", "It has no sugar.", "It is sugar-free."),
        ("en", "We can't log in.", "We are unable to log in."),
        ("en", "Infact it is.", "In fact it is."),
        ("en", "no im fine", "No, I’m fine."),
        ("en", "It is not red, nor is it blue.", "It is not red or blue."),
        ("es", "No vino nadie.", "Nadie vino."),
        ("es", "No tengo ni pan, ni sal, ni agua.", "No tengo pan, sal o agua."),
        ("es", "Vino sin receta.", "Vino, pero no tenía receta."),
        ("es", "Sin embargo, no es posible.", "Pero es imposible."),
        ("ca", "No ve mai.", "Mai ve."),
        ("fr", "Je ne sais pas.", "Je sais pas."),
        ("fr", "Il n’a que deux ans.", "Il a seulement deux ans."),
        ("it", "Non è venuto nessuno.", "Nessuno è venuto."),
        ("de", "Das ist nicht möglich.", "Das ist unmöglich."),
        ("ru", "Никто никогда не приходил.", "Люди не приходили."),
        ("pl", "Nikt nic nie wie.", "Ludzie nie wiedzą."),
        ("cs", "Nikdo nic neví.", "Lidé to nevědí."),
        ("zh", "你去不去？这非常不错。", "你去吗？这很好。"),
        ("ja", "行かなければなりません。", "行く必要があります。"),
        ("th", "อย่างนี้ดี", "แบบนี้ดี"),
    ],
)
def test_the_same_said_otherwise_adds_no_negation(language, first, second):
    negations = load_negations(language)
    assert negations.added(first, second) == negations.added(second, first) == 0


@pytest.mark.parametrize(
    ("language", "text", "negated"),
    [
        ("en", "It is safe.", "It is unsafe."),
        ("en", "Stop if it is red.", "Stop unless it is red."),
        ("en", "Never say that you can.", "Never say that you cannot."),
        ("en", "He is unable, and willing.", "He is not able, and not willing."),
        ("es-MX", "Dalo si no tienen fiebre.", "Nunca lo des si no tienen fiebre."),
        ("es", "Nunca lo tomes con agua.", "Nunca lo tomes sin agua."),
        ("es", "Si es menor o tiene tos.", "Si es menor o no tiene tos."),
        ("en", "Feel free to click.", "Do not click."),
        ("es", "Es posible.", "Es imposible."),
        ("fr", "Donnez-le s’ils n’ont pas mal.", "Ne le donnez jamais s’ils n’ont pas mal."),
        ("ru", "Это опасно.", "Это безопасно."),
        ("nb", "Det er trygt.", "Det er utrygt."),
        ("zh-Hant", "他有錢。", "他沒有錢。"),
    ],
)
def test_a_negation_is_found_in_any_form(language, text, negated):
    assert load_negations(language).added(text, negated) == 1


def test_a_language_with_no_list_has_no_negations():
    negations = load_negations("sw")
    assert (negations.is_listed, negations.count("Si kweli, no.")) == (False, 0)
