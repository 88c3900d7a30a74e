"""What a researcher does to a campaign. The admin, the command line and the API all call these."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from errpara.campaigns.access import borrows
from errpara.campaigns.batches import get_batch, update_terms
from errpara.campaigns.caps import change_budget, fix_cap, lock_family, set_cap
from errpara.campaigns.configuration import (
    assign,
    check_campaign,
    clean_values,
    fixed_fields,
    follow_defaults,
    value_of,
)
from errpara.campaigns.models import Campaign, Entry, KeptFigures, Sample
from errpara.campaigns.registry import study_of
from errpara.campaigns.settings import TERMS
from errpara.campaigns.states import lock_campaign, move, reopen
from errpara.core.bulk import in_parts
from errpara.core.unseen import discard_hidden, hide, unseen
from errpara.corpus.models import Corpus
from evaluation.errors import UserError
from hits import budget
from hits.access import Role, follow, grant
from hits.models import Assignment, Project

State = Campaign.State

MAY_BE_MENDED = "It stopped under its earlier settings. Resume it to try the new ones."


def create_campaign(*, campaign: Campaign, owner: User | None = None) -> Campaign:
    """Check and store an unsaved campaign, as a draft. With an owner, it is private."""
    check_campaign(campaign)
    campaign.is_borrowed = owner is not None and borrows(owner, campaign.corpus)
    with unseen() as hidden:
        hidden.add(project := Project(name=campaign.name))
        campaign.project = project
        hidden.add(campaign)
        if campaign.follows:
            follow(project=project, earlier=campaign.follows.project)
        elif owner:
            grant(project=project, user=owner, role=Role.OWNER)
        _publish_terms(campaign)
        set_cap(campaign)
    return campaign


@unseen()
def clone_campaign(*, campaign: Campaign, name: str, owner: User | None = None) -> Campaign:
    """Make a draft with the same corpus and settings, but no members, workers, answers or money."""
    draft = Campaign(
        name=name, corpus=campaign.corpus, preset=campaign.preset, settings=dict(campaign.settings)
    )
    copy = create_campaign(campaign=draft, owner=owner)
    if not owner and campaign.project.is_private:
        # With no owner named, the copy would show a private campaign's sentences to others.
        copy.project.is_private = True
        copy.project.save(update_fields=["is_private"])
    return copy


@transaction.atomic
def configure(*, campaign: Campaign, settings: Mapping[str, Any]) -> None:
    """Change settings, or the name, corpus or preset, and recompute what depended on them.

    A value that is no different may be given even if it is fixed.
    """
    if "budget" in settings:
        lock_family(campaign)
    before = lock_campaign(campaign)
    after = deepcopy(before)
    assign(after, settings)
    clean_values(after)
    changed = [name for name in settings if value_of(after, name) != value_of(before, name)]
    fixed = fixed_fields(before)
    if refused := [name for name in fixed if name in changed]:
        is_tied = before.state == State.DRAFT and before.project.lead_id
        when = "in a follow-up" if is_tied else "once a campaign has begun"
        raise UserError(f"{', '.join(refused)} cannot change {when}. Create another campaign.")
    changed += follow_defaults(before=before, after=after, but={*changed, *fixed})
    check_campaign(after)
    if {"corpus", "preset"}.intersection(changed):
        after.follows = None  # its results would no longer be about that campaign
    if "corpus" in changed:
        after.is_borrowed = _is_borrowed(after)
    after.save(update_fields=["name", "corpus", "preset", "settings", "follows", "is_borrowed"])
    KeptFigures.objects.filter(campaign=after).delete()
    if set(changed) - {"name", *TERMS}:
        Sample.objects.filter(campaign=after).delete()
    if changed and after.problem and after.state == State.PAUSED:
        Campaign.objects.filter(pk=after.pk).update(problem=MAY_BE_MENDED)
    _publish_terms(after)
    if "budget" in changed:
        change_budget(after)
    elif after.state == State.DRAFT:
        set_cap(after)
    study_of(after).settings_changed(changed)
    campaign.refresh_from_db()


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

    From here on, the cap changes only with the setting `budget`, or as a follow-up starts.
    """
    with transaction.atomic():
        current = lock_campaign(campaign)
        if current.state == State.DRAFT:
            fix_cap(current)
        study_of(current).resume()
    move(campaign, [State.DRAFT, State.PAUSED, State.RUNNING], State.RUNNING)


@transaction.atomic
def retry_failed(*, campaign: Campaign) -> int:
    """Send the failed sentences round again, from where they stopped."""
    if count := study_of(lock_campaign(campaign)).retry_failed():
        reopen(campaign)
    return count


@transaction.atomic
def delete_campaign(*, campaign: Campaign) -> None:
    """Hide the campaign from every user at once, and delete its rows in parts after the commit."""
    # Taking a HIT and submitting it both lock the worker.
    list(campaign.project.workers.select_for_update(no_key=True).order_by("pk").values("pk"))
    if reason := campaign.why_kept():
        raise UserError(reason)
    if not campaign.is_archive:  # so that nobody can hand in an old turn while the rest goes
        Assignment.objects.filter(worker__project=campaign.project_id).delete()
    if campaign.project.lead_id:
        _leave_family(campaign)
    campaign.project.status = Project.Status.ARCHIVED
    hide(campaign.project)
    hide(campaign)
    transaction.on_commit(discard_hidden)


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
