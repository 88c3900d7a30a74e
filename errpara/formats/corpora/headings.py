"""What the headings of a table say about its columns."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import langcodes

from errpara.core.languages import matching_languages, named_language
from errpara.formats.corpora.base import Document, Layout

MAX_HEADING_CHARACTERS = 60
FROM, INTO = "source language", "target language"  # of each row

# Where several columns could play a role, the earlier pattern wins.
ROLES = {
    "text": (
        "text",
        "(source|src|original)?sentences?",
        "(source|src|original)(text|segment|string)?|msgid",
    ),
    "id": ("id|keys?", "(segment|seg|sentence|sent|string)(id|no|number)", "segment|seg"),
    "references": (
        r"(human|gold)?(references?|refs?|target|tgt|trg)(text|sentence|segment|string|translation)?(\d*|[a-d])",
        r"(human|gold|professional)translation\d*|msgstr",
    ),
    "translation": ("(supplied|machine)?translation|mt(output)?|systemoutput|hyp|hypothesis",),
    "document": ("(doc|document)(id|name)?",),
    "systems": ("outputs|systems",),  # an object, with a text for each name
    "context": (),
    FROM: (),
    INTO: (),
}
CHOSEN_ROLES = [role for role in ROLES if role not in (FROM, INTO)]
FOR_SCORING = re.compile("ref|gold|human", re.IGNORECASE)
MANY_COLUMNS = ("references", "systems", "context")
# Workers see these, so nothing more will do: `description_de` is a translation, `note_id` an id.
_CONTEXT = re.compile("context|msgctxt|(shared)?comments?|notes?|description", re.IGNORECASE)
_SYSTEM = re.compile(r"(?:system|sys|hyp|mt)(?:\s*[_:.-]\s*|\s+|(?=\d))(.+)", re.IGNORECASE)
_ABOUT_A_SYSTEM = re.compile(r"ids?|names?|.*scores?|outputs?|prompts?", re.IGNORECASE)
# Its values say that a row's target is no reference.
STATUS = re.compile("_?fuzzy|state|status", re.IGNORECASE)
UNFINISHED = re.compile(
    r"true|yes|x|1|new|mt|.*(fuzzy|needs|draft|machine|reject|untranslated).*",
    re.IGNORECASE | re.DOTALL,
)
_ANY_TEXT = "text|sentences?|segments?|strings?|version"
# Codes of languages that are far more often something else at the top of a column.
_NOT_LANGUAGES = ("no", "nr")
_NAME_AND_CODE = re.compile(r"(?P<name>.+?) ?[(\[（](?P<code>[A-Za-z]{2,3}(?:[-_]\w+)*)[)\]）]")


def distinct(cells: Sequence[str]) -> list[str]:
    """A name for each column. One with no heading goes by its number."""
    repeats: Counter[str] = Counter()
    names: dict[str, None] = {}
    for number, cell in enumerate(cells, start=1):
        name = heading = cell.strip() or str(number)
        while name in names:
            repeats[heading] += 1
            name = f"{heading} ({repeats[heading] + 1})"
        names[name] = None
    return list(names)


def find_column(name: str, headings: Sequence[str]) -> str | None:
    for spell in (str.strip, str.casefold, lambda each: each.casefold().lstrip("_")):
        for heading in headings:
            if spell(heading) == spell(name.strip()):
                return heading
    return None


def usual_roles(headings: Sequence[str], document: Document) -> dict[str, list[str]]:
    """The roles that usual names give, and then those that the names of languages give."""
    free = [each for each in headings if len(each) <= MAX_HEADING_CHARACTERS]
    roles = {}
    for role, patterns in ROLES.items():
        found = [
            heading
            for pattern in patterns
            for heading in free
            if re.fullmatch(pattern, _without_language(heading))
            and not (role in ("references", "translation") and _is_foreign(heading, document))
        ]
        roles[role] = found if role == "references" else found[:1]
        free = [heading for heading in free if heading not in roles[role]]
    roles["systems"] += [h for h in free if (m := _SYSTEM.fullmatch(h)) and _is_name(m[1])]
    free = [heading for heading in free if heading not in roles["systems"]]

    languages = {heading: language_of(heading) for heading in free}
    for role, wanted in (
        ("text", document.source_language),
        ("references", document.target_language),
    ):
        if wanted and not roles[role]:
            codes = matching_languages(wanted, set(languages.values()))
            roles[role] = [heading for heading, code in languages.items() if code in codes]
            if role == "text":
                del roles[role][1:]
            languages = {name: code for name, code in languages.items() if name not in roles[role]}
    has_text = roles["text"] or any(
        find_column(n, headings) for n in document.columns.get("text", ())
    )
    if has_text and not (roles["references"] or document.target_language):
        roles["references"] = [
            heading
            for heading, code in languages.items()
            if is_common(code) and heading.lower() not in _NOT_LANGUAGES
        ]
    if not roles["text"] and [each.lower() for each in roles["id"]] == ["segment"]:
        roles["text"], roles["id"] = roles["id"], []
    return roles


def context_columns(headings: Sequence[str]) -> list[str]:
    """The columns of context. They are no usual role, since "Note" alone makes no header."""
    return [heading for heading in headings if _CONTEXT.fullmatch(squeezed(heading))]


def system_in(heading: str) -> str:
    """The system in a heading: DeepL in `system: DeepL` or `hyp_DeepL`, but all of `mt5-base`."""
    found = _SYSTEM.fullmatch(heading)
    if not (found and _is_name(found[1])):
        return heading
    if found[1].isdecimal():
        return f"System {found[1]}"
    return heading if heading[found.start(1) - 1].isalpha() else found[1]


def language_of(heading: str) -> str:
    """The language in a heading such as `de`, `German`, `text_de` or `German sentence`."""
    language, rest = _split(heading)
    return language if re.fullmatch(f"({_ANY_TEXT})?", rest) else ""


def language_in(heading: str) -> str:
    """The language in a heading, even one that names a role too, such as `Reference (de)`."""
    return _split(heading)[0]


def named_for_languages(layout: Layout) -> list[str]:
    """The headings that are only a language's name, with the text's last."""
    named = (each for each in layout.headings if each.lower() not in _NOT_LANGUAGES)
    own = layout.columns["text"]
    found = [h for h in named if is_common(language_of(h)) or (h in own and language_of(h))]
    return sorted(found, key=own.__contains__)


def heading_for(target: str, neighbours: Sequence[str]) -> str:
    """Name a language's column as its neighbours are: `es`, `Spanish(es)` or `text_es`."""
    language = langcodes.get(target)
    for model in neighbours:
        spellings = _spellings(langcodes.get(language_of(model)), language, neighbours)
        known = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
        parts = re.split(rf"(?<![^\W_])({known})(?![^\W_])", model)
        if language_of(name := "".join(spellings.get(each, each) for each in parts)) == target:
            return name
    # The codes of Indonesian and Maltese, id and mt, would be read as other columns.
    return target if language_of(target) == target else language.display_name()


def _spellings(
    old: langcodes.Language, new: langcodes.Language, neighbours: Sequence[str]
) -> dict[str, str]:
    """Each way to write one language, with the same way to write another."""
    joint = "_" if any("-" in language_of(h) and "-" not in h for h in neighbours) else "-"
    plain = langcodes.get(old.language or "")
    pairs = [
        (old.autonym(), new.autonym()),
        *((each.display_name(), new.display_name()) for each in (plain, old)),
        (old.to_alpha3(), new.to_alpha3()),
        *((str(old).replace("-", each), str(new).replace("-", joint)) for each in "-_"),
    ]
    cases = (str.upper, str.capitalize, str.lower, str)
    return {case(before): case(after) for case in cases for before, after in pairs}


def is_common(code: str) -> bool:
    """Whether a code has two letters. Nearly any three are some language's, as "url" is."""
    return len(code.partition("-")[0]) == 2


def _is_foreign(heading: str, document: Document) -> bool:
    """Whether it names another language than the target. In `MT translation`, MT is not Maltese."""
    code, target = language_in(heading), document.target_language
    return bool(target) and code not in ("", "mt") and not matching_languages(target, [code])


def _is_name(rest: str) -> bool:
    return not _ABOUT_A_SYSTEM.fullmatch(rest)


def _without_language(heading: str) -> str:
    """A heading without its language: `source` for `Source (en)`, and `ref` for `ref_de`."""
    language, rest = _split(heading)
    return "" if language and re.fullmatch(_ANY_TEXT, rest) else rest


@lru_cache(maxsize=50_000)  # every cell among which a header is sought
def _split(heading: str) -> tuple[str, str]:
    """The language that a heading names, if any, and its other words run together."""
    if _is_role(plain := squeezed(heading)) or len(heading) > MAX_HEADING_CHARACTERS:
        return "", plain
    if code := _code_after_name(heading):
        return code, ""
    if re.fullmatch(r"[^\W\d][\w-]*( \([\w ]+\))?", heading) and not _has_role_word(heading):
        return named_language(heading), "" if named_language(heading) else plain
    words = re.findall(r"\([^)]*\)|[^\s_.:(]+", heading)
    for size in (2, 1):
        for label, rest in ((words[:size], words[size:]), (words[-size:], words[:-size])):
            others, name = squeezed("".join(rest)), " ".join(label).removeprefix("(")
            if _is_role(others) or re.fullmatch(_ANY_TEXT, others):
                code = named_language(name if "(" in name else name.removesuffix(")"))
                is_remark = label[0].startswith("(")
                if (is_common(code) and name.lower() not in (*_NOT_LANGUAGES, "id")) or is_remark:
                    return code * is_common(code), others
    return "", plain


def _code_after_name(heading: str) -> str:
    """The language of `Spanish(es)`, as Unity writes it. `Time (ms)` is not Malay."""
    if not ((found := _NAME_AND_CODE.fullmatch(heading)) and not _has_role_word(found["name"])):
        return ""
    code, names = named_language(found["code"]), [found["name"], *re.findall(r"\w+", found["name"])]
    meant = {named_language(name).partition("-")[0] for name in names}
    return code if code.partition("-")[0] in meant else ""


def _has_role_word(heading: str) -> bool:
    return any(_is_role(word.lower()) for word in re.findall(r"[^\W_]+", heading))


def _is_role(name: str) -> bool:
    return any(re.fullmatch(pattern, name) for pattern in chain(*ROLES.values()))


def squeezed(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())
