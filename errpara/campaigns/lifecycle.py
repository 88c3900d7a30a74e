"""What a researcher does to a campaign. The admin, the command line and the API all call these."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from errpara.campaigns.access import borrows
from errpara.campaigns.batches import get_batch, update_terms
from errpara.campaigns.caps import change_budget, fix_cap, lock_family, make_room, set_cap
from errpara.campaigns.configuration import (
    assign,
    check_campaign,
    clean_values,
    fixed_fields,
    follow_defaults,
    value_of,
)
from errpara.campaigns.editions import (
    TARGET,
    draft_edition,
    name_of_edition,
    naming,
    own_values,
    split_draft,
    values_by_language,
)
from errpara.campaigns.estimates import Estimate
from errpara.campaigns.meter import token_allowance
from errpara.campaigns.models import Campaign, Entry, Sample
from errpara.campaigns.registry import all_settings, study_of
from errpara.campaigns.settings import TERMS
from errpara.campaigns.states import forget_figures, lock_campaign, move, reopen
from errpara.core.bulk import in_parts
from errpara.core.languages import normalise_language
from errpara.core.locks import lock
from errpara.core.unseen import Unseen, discard_hidden, hide, unseen
from errpara.core.validation import FieldError
from errpara.corpus.models import Corpus
from evaluation.errors import UserError
from hits import budget
from hits.access import Role, follow, grant
from hits.models import Assignment, Project

State = Campaign.State
RUNNING = State.RUNNING

MAY_BE_MENDED = "It stopped under its earlier settings. Resume it to try the new ones."


def create_campaign(
    *,
    campaign: Campaign,
    owner: User | None = None,
    by_language: Mapping[str, dict[str, Any]] | None = None,
    load_engines: bool = False,
) -> Campaign:
    """Check and store an unsaved campaign as a draft, with an edition for each further language.

    With an owner, it is private. `by_language` has settings for single languages, such as their
    glossaries. With `load_engines`, it is refused unless they all load.
    """
    with unseen() as hidden:
        campaign.is_borrowed = owner is not None and borrows(owner, campaign.corpus)
        further = split_draft(campaign, by_language or {})
        check_campaign(campaign)
        if load_engines:
            study_of(campaign).load_engines()
        hidden.add(project := Project(name=campaign.name))
        campaign.project = project
        hidden.add(campaign)
        if campaign.follows:
            follow(project=project, earlier=campaign.follows.project)
        elif owner:
            grant(project=project, user=owner, role=Role.OWNER)
        _publish_terms(campaign)
        for language, own in further.items():
            _add_edition(campaign, language, own, hidden, load_engines=load_engines)
        set_cap(campaign)
    return campaign


def add_language(
    *, campaign: Campaign, language: str, settings: Mapping[str, Any] | None = None
) -> Campaign:
    """Have the campaign translate into one more language, with these settings of its own.

    It gets the rewrites that people have verified. Adding it again changes nothing.
    """
    return add_languages(campaign=campaign, by_language={language: settings or {}})[0]


def add_languages(
    *, campaign: Campaign, by_language: Mapping[str, Mapping[str, Any]], load_engines: bool = False
) -> list[Campaign]:
    """Add all of the new languages or none. With `load_engines`, their engines must all load."""
    main = campaign.main
    wanted = {normalise_language(each): own_values(own) for each, own in by_language.items()}
    main.refuse_if_archive()
    with lock(f"{main.pk}/languages", wait=True), unseen() as hidden:
        known = {each.target_language: each for each in main.languages()}
        new = {
            language: _add_edition(main, language, own, hidden, load_engines=load_engines)
            for language, own in wanted.items()
            if language not in known
        }
    for edition in new.values():
        _join(main, edition)
    for language in (each for each in wanted if each in known):
        _configure(known[language], wanted[language])
    campaign.refresh_from_db()
    return [(known | new)[language] for language in wanted]


def _add_edition(
    main: Campaign, language: str, own: Mapping[str, Any], hidden: Unseen, *, load_engines: bool
) -> Campaign:
    edition = draft_edition(main, language, own)
    if load_engines:
        with naming(language):
            study_of(edition).load_engines()
    hidden.add(edition)
    return edition


@transaction.atomic
def _join(main: Campaign, edition: Campaign) -> None:
    """Bring a new edition to the state of its campaign, and make room for what it will spend."""
    main = lock_campaign(main)
    forget_figures(edition)
    if main.state == State.DRAFT:
        set_cap(main)
    else:
        move(edition, [State.DRAFT], State.PAUSED if main.state == State.PAUSED else RUNNING)
        reopen(main)
        if token_allowance(edition, words := main.corpus.count_words()):
            make_room(main, Estimate(words=words))


@transaction.atomic
def remove_language(*, campaign: Campaign, language: str) -> None:
    """Delete a further language with its translations. People's work stays with the others."""
    edition = lock_campaign(campaign.in_language(language))
    if not edition.edition_of_id:
        raise UserError(f"{language} is the first language of {campaign.main}, and stays.")
    forget_figures(edition)
    hide(edition)
    transaction.on_commit(discard_hidden)


@unseen()
def clone_campaign(*, campaign: Campaign, name: str, owner: User | None = None) -> Campaign:
    """Make a draft with the same corpus and settings, but no members, workers, answers or money."""
    main, own = (
        campaign.main,
        {e.target_language: own_values(e.settings) for e in campaign.languages()},
    )
    settings = main.settings | ({TARGET: ",".join(own)} if main.has_languages else {})
    draft = Campaign(name=name, corpus=main.corpus, preset=main.preset, settings=settings)
    copy = create_campaign(campaign=draft, owner=owner, by_language=own)
    if not owner and campaign.project.is_private:
        # With no owner named, the copy would show a private campaign's sentences to others.
        copy.project.is_private = True
        copy.project.save(update_fields=["is_private"])
    return copy


def configure(*, campaign: Campaign, settings: Mapping[str, Any]) -> None:
    """Change settings, or the name, corpus or preset, and recompute what depended on them.

    A value that is no different may be given even if it is fixed. A setting that goes by language
    is for `campaign`'s own, unless it names others. Naming more target languages adds them.
    """
    main, *editions = campaign.languages()
    own = values_by_language(campaign, settings)
    shared = {name: value for name, value in settings.items() if name not in own_values(settings)}
    if campaign.edition_of_id:  # its name and corpus are not the main campaign's
        shared = {name: value for name, value in shared.items() if name in all_settings()}
    with transaction.atomic():
        if "budget" in settings:
            lock_family(main)
        changed = _configure(main, shared | own.pop(main.target_language, {}))
        for each in editions:
            values = {name: shared[name] for name in shared if name in changed}
            if "name" in values:
                values["name"] = name_of_edition(main, each.target_language)
            with naming(each.target_language):
                _configure(each, values | own.pop(each.target_language, {}))
    for language, values in own.items():
        add_language(campaign=main, language=language, settings=values)


@transaction.atomic
def _configure(campaign: Campaign, settings: Mapping[str, Any]) -> list[str]:
    """Configure one language's row, and name what changed."""
    before = lock_campaign(campaign)
    after = deepcopy(before)
    assign(after, settings)
    clean_values(after)
    changed = [name for name in settings if value_of(after, name) != value_of(before, name)]
    fixed = fixed_fields(before)
    if refused := [name for name in fixed if name in changed]:
        when = "once a campaign has begun"
        if before.state == State.DRAFT and (before.project.lead_id or before.has_languages):
            when = "in a follow-up" if before.project.lead_id else "beside other languages"
        is_own = before.edition_of_id and own_values(dict.fromkeys(refused))
        remedy = "Remove the language, and add it again" if is_own else "Create another campaign"
        raise FieldError({name: [f"It cannot change {when}. {remedy}."] for name in refused})
    changed += follow_defaults(before=before, after=after, but={*changed, *fixed})
    check_campaign(after)
    if {"corpus", "preset"}.intersection(changed):
        after.follows = None  # its results would no longer be about that campaign
    if "corpus" in changed:
        after.is_borrowed = _is_borrowed(after)
    after.save(update_fields=["name", "corpus", "preset", "settings", "follows", "is_borrowed"])
    forget_figures(after)
    if set(changed) - {"name", *TERMS}:
        Sample.objects.filter(campaign=after).delete()
    if changed and after.problem and after.state == State.PAUSED:
        Campaign.objects.filter(pk=after.pk).update(problem=MAY_BE_MENDED)
    if not after.edition_of_id:
        _publish_terms(after)
    if "budget" in changed and not after.edition_of_id:
        change_budget(after)
    elif after.main.state == State.DRAFT:
        set_cap(after)
    study_of(after).settings_changed(changed)
    campaign.refresh_from_db()
    return changed


def _is_borrowed(moved: Campaign) -> bool:
    """Whether any of those who could have given it this corpus is only a viewer of that."""
    if owners := moved.project.memberships.filter(role=Role.OWNER):
        return any(borrows(each.user, moved.corpus) for each in owners)
    return moved.corpus.campaigns.filter(project__is_private=True).exists()


def enrol_sentences(campaign: Campaign) -> None:
    new = campaign.corpus.sentences.exclude(pk__in=campaign.entries.values("sentence"))
    for some in in_parts(list(new.values_list("pk", flat=True))):
        entries = [Entry(campaign=campaign, sentence_id=pk) for pk in some]
        Entry.objects.bulk_create(entries, ignore_conflicts=True)


def start_campaign(*, campaign: Campaign) -> None:
    """Start a draft or resume a paused campaign. The next sweep takes it up.

    From here on, the cap changes only with the setting `budget`, or to make room for more work.
    """
    for each in campaign.languages():
        with transaction.atomic():
            current = lock_campaign(each)
            if current.state == State.DRAFT and not each.edition_of_id:
                fix_cap(current)
            study_of(current).resume()
        move(each, [State.DRAFT, State.PAUSED, RUNNING], RUNNING)
        if each.edition_of_id and each.state == RUNNING:
            reopen(campaign.main)


@transaction.atomic
def retry_failed(*, campaign: Campaign) -> int:
    """Send the failed sentences round again, from where they stopped."""
    total = 0
    for each in campaign.languages():
        if count := study_of(lock_campaign(each)).retry_failed():
            reopen(each)
        total += count
    return total


@transaction.atomic
def delete_campaign(*, campaign: Campaign) -> None:
    """Hide the campaign from every user at once, and delete its rows in parts after the commit."""
    if campaign.edition_of_id:
        return remove_language(campaign=campaign, language=campaign.target_language)
    # Taking a HIT and submitting it both lock the worker.
    list(campaign.project.workers.select_for_update(no_key=True).order_by("pk").values("pk"))
    if reason := campaign.why_kept():
        raise UserError(reason)
    if not campaign.is_archive:  # so that nobody can hand in an old turn while the rest goes
        Assignment.objects.filter(worker__project=campaign.project_id).delete()
    Campaign.objects.select_for_update(no_key=True).get(pk=campaign.pk)  # before its editions
    if campaign.project.lead_id:
        _leave_family(campaign)
    campaign.project.status = Project.Status.ARCHIVED
    hide(campaign.project)
    for each in reversed(campaign.languages()):
        hide(each)
    return transaction.on_commit(discard_hidden)


def _leave_family(campaign: Campaign) -> None:
    """Hand a follow-up's spending to its lead, and drop its corpus unless a clone needs that."""
    project = campaign.project.lock()
    budget.add_expense(project.head_id, project.expenses)
    if not campaign.corpus.campaigns.exclude(pk=campaign.pk).exists():
        hide(campaign.corpus)
    elif owner := project.memberships.filter(role=Role.OWNER).first():
        Corpus.objects.filter(pk=campaign.corpus_id).update(owner=owner.user)  # to stay private


def _publish_terms(campaign: Campaign) -> None:
    """Copy to the crowd's side what workers are told."""
    terms = {name: value_of(campaign, name) for name in ("name", *TERMS) if name != "budget"}
    Project.objects.filter(pk=campaign.project_id).update(
        language=study_of(campaign).guide.usual_languages(), **terms
    )
    campaign.project.refresh_from_db()
    for kind in study_of(campaign).opening_kinds():
        get_batch(campaign, kind)
    update_terms(campaign)
