"""Makes and sets up a campaign's editions, one for each further target language.

An edition shares its campaign's project, and all settings but those that go by language.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

from errpara.campaigns.configuration import assign, check_campaign, follow_defaults
from errpara.campaigns.models import Campaign
from errpara.campaigns.names import LONGEST, numbered
from errpara.campaigns.registry import all_settings, study_of
from errpara.core.languages import by_language, list_languages
from errpara.core.validation import FieldError, as_user_error, as_validation_error
from errpara.corpus.editions import edition_for, find_edition
from errpara.corpus.models import Corpus
from evaluation.errors import UserError

Values = dict[str, Any]

TARGET = "target_language"


def own_values(settings: Mapping[str, Any]) -> Values:
    """Pick out the settings in which languages may differ."""
    declared = all_settings()
    return {n: value for n, value in settings.items() if n in declared and declared[n].by_language}


def values_by_language(campaign: Campaign, settings: Mapping[str, Any]) -> dict[str, Values]:
    """Say which language each of these changes is for, among the campaign's and any new ones."""
    own, here = own_values(settings), campaign.target_language
    if not (own and study_of(campaign).takes_languages):
        return {here: own}
    languages = [each.target_language for each in campaign.languages()]
    named = list_languages(own.get(TARGET) or "")
    values: dict[str, Values] = {here: {}}
    if set(named) & set(languages):
        del own[TARGET]
        values |= {language: {} for language in named if language not in languages}
    elif named[1:]:
        raise UserError(f"To add languages, name {here} among them.")
    for name, given in own.items():
        spread = _spread(name, given, list(dict.fromkeys([*languages, *values])))
        named_ones = {language: value for language, value in spread.items() if value}
        for language, value in ({here: given} if given in spread.values() else named_ones).items():
            values.setdefault(language, {})[name] = value
    return values


def _spread(name: str, given: Any, languages: list[str]) -> Values:
    """Give each language its value of a setting, which may be such as `de=t5,es=apertium`."""
    is_list = isinstance(given, str) and not all_settings()[name].is_file
    return by_language(given, languages) if is_list else dict.fromkeys(languages, given)


def languages_of(draft: Campaign) -> list[str]:
    """The target languages that an unsaved draft names, or else those of its corpus."""
    with as_user_error(), as_validation_error(TARGET):
        named = list_languages(draft.target_language)
    corpus = draft.corpus
    takes_all = study_of(draft).takes_languages and corpus.target_language and corpus == corpus.main
    return named or [
        each.target_language for each in (corpus.languages() if takes_all else [corpus])
    ]


def split_draft(draft: Campaign, given: Mapping[str, Values]) -> dict[str, Values]:
    """Leave an unsaved draft with its first target language, and return the others' own values.

    `given` has values by language, which come before the draft's.
    """
    corpus, languages = draft.corpus, languages_of(draft)
    if not (study_of(draft).takes_languages and languages[0]):
        assign(draft, given.get(languages[0], {}))
        return {}
    spread = {n: _spread(n, value, languages) for n, value in own_values(draft.settings).items()}
    own = {
        each: {n: spread[n][each] for n in spread} | given.get(each, {}) | {TARGET: each}
        for each in languages
    }
    _take_own(draft, own.pop(first := languages[0]))
    if found := find_edition(corpus, first):
        draft.corpus = found
    elif own and corpus.has_target_text() and first != corpus.source_language:
        draft.corpus = _corpus_in(draft, first)
    return own


def draft_edition(main: Campaign, language: str, own: Mapping[str, Any]) -> Campaign:
    """Make a checked, unsaved edition. What `own` leaves out follows the main campaign."""
    if not study_of(main).takes_languages:
        raise UserError(f"The preset {main.preset} takes one target language.")
    if language == main.source_language:
        raise UserError(f"{language} is the source language. Leave it out of the targets.")
    edition = Campaign(
        name=name_of_edition(main, language),
        corpus=_corpus_in(main, language),
        preset=main.preset,
        settings=deepcopy(main.settings),
        project=main.project,
        edition_of=main,
        is_borrowed=main.is_borrowed,
    )
    with naming(language):
        _take_own(edition, {**study_of(main).defaults_in(language), **own, TARGET: language})
        check_campaign(edition)
    return edition


def _corpus_in(campaign: Campaign, language: str) -> Corpus:
    """Find or make the corpus's edition. A viewer must not change the corpus, so makes none."""
    if campaign.is_borrowed and not find_edition(campaign.corpus, language):
        raise UserError(f"Only an owner of {campaign.corpus.main} can give it {language}. Ask one.")
    return edition_for(campaign.corpus, language)


def name_of_edition(main: Campaign, language: str) -> str:
    names = numbered(f"{main.name[: LONGEST - len(language) - 1]}.{language}")
    return next(name for name in names if not Campaign.objects.filter(name=name).exists())


@contextmanager
def naming(language: str) -> Iterator[None]:
    """Say which language a mistake is in."""
    try:
        yield
    except FieldError as error:
        raise FieldError(error.faults, language) from None
    except UserError as error:
        raise UserError(f"For {language}: {error}") from None


def _take_own(campaign: Campaign, own: Values) -> None:
    before = deepcopy(campaign)
    assign(campaign, own)
    follow_defaults(before=before, after=campaign, but=own)
