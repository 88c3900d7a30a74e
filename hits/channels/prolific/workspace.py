"""Where a study is made. Its workspace sets the currency, and holds the money."""

from decimal import Decimal
from functools import partial
from typing import NamedTuple

from django.conf import settings

from hits.channels.prolific.client import call
from hits.errors import Refusal
from hits.models import Project


class Workspace(NamedTuple):
    id: str
    project_id: str
    balance: Decimal | None


def workspace_for(project: Project, *, is_awaited: bool = False) -> Workspace:
    """Refuses one in another currency, where a reward of $0.40 would be published as £0.40."""
    get = partial(call, "GET", is_awaited=is_awaited)
    if project_id := settings.PROLIFIC_PROJECT:
        workspace = get(f"projects/{project_id}/")["workspace"]
    else:
        workspaces = get("workspaces/")["results"]
        workspace = workspaces[0]["id"] if len(workspaces) == 1 else ""
        if not (workspace and (projects := get(f"workspaces/{workspace}/projects/")["results"])):
            raise Refusal("Set PROLIFIC_PROJECT to the id of the Prolific project that is to pay.")
        project_id = projects[0]["id"]
    funds = get(f"workspaces/{workspace}/balance/")
    if (currency := funds.get("currency_code")) != project.currency:
        raise Refusal(
            f"Your Prolific workspace pays in {currency or 'no currency yet'}, and this campaign "
            f"in {project.currency}. Change the campaign’s currency, or PROLIFIC_PROJECT."
        )
    cents = funds.get("available_balance")
    return Workspace(workspace, project_id, None if cents is None else Decimal(cents) / 100)
