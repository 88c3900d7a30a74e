"""Prolific's REST API, and the workspace in which studies are made."""

from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple

from django.conf import settings

from hits.errors import Busy, ChannelError, Refusal
from hits.models import Project

if TYPE_CHECKING:
    from requests import Response

TIMEOUT_SECONDS = (5, 30)
AWAITED_SECONDS = (3, 5)
PAGE_SIZE = 100
BUSY, FAULTS = [429], [500, 502, 503, 504]

Reply = dict[str, Any]


def call(
    method: str, path: str, *, repeatable: bool = True, is_awaited: bool = False, **options: Any
) -> Reply:
    """Call Prolific. Unless a call is `repeatable`, it is retried only if it surely did nothing.

    One that `is_awaited` by someone at a page gives up soon.
    """
    import requests  # slow to import
    from requests.adapters import HTTPAdapter, Retry

    if not settings.PROLIFIC_TOKEN:
        raise Refusal("Set PROLIFIC_TOKEN to an API token from your Prolific account.")
    retry = Retry(
        total=min(settings.CHANNEL_ATTEMPTS, 3) - 1
        if is_awaited
        else settings.CHANNEL_ATTEMPTS - 1,
        connect=0 if is_awaited else None,
        read=None if repeatable and not is_awaited else False,
        other=0,
        allowed_methods=None,
        status_forcelist=BUSY + FAULTS * repeatable,
        # It would otherwise retry any 503 that names a delay.
        respect_retry_after_header=repeatable and not is_awaited,
        backoff_factor=0.25,
        raise_on_status=False,
    )
    with requests.Session() as session:
        session.mount(settings.PROLIFIC_URL, HTTPAdapter(max_retries=retry))
        session.headers["Authorization"] = f"Token {settings.PROLIFIC_TOKEN}"
        try:
            timeout = AWAITED_SECONDS if is_awaited else TIMEOUT_SECONDS
            url = settings.PROLIFIC_URL + path
            response = session.request(method, url, timeout=timeout, **options)
        except requests.RequestException as error:
            cause = type(error).__name__  # its text can quote the token
            raise ChannelError(
                f"Cannot reach Prolific at {settings.PROLIFIC_URL}: {cause}."
            ) from None
    return _content(response)


def each(path: str, *, is_awaited: bool = False, **query: str) -> Iterator[Reply]:
    """The results on every page."""
    for page in count(1):
        params = {**query, "page": page, "page_size": PAGE_SIZE}
        reply = call("GET", path, is_awaited=is_awaited, params=params)
        yield from reply["results"]
        if not ((reply.get("_links") or {}).get("next") or {}).get("href"):
            return


def _content(response: "Response") -> Reply:
    status = response.status_code
    try:
        reply = response.json()
    except ValueError:
        reply = None
    if response.ok:
        return reply if isinstance(reply, dict) else {}
    if status >= 500:
        raise ChannelError(f"Prolific is not answering (HTTP {status}).")
    if status in BUSY:
        raise Busy("Prolific is limiting requests. This will be tried again.")
    if status in (401, 403):
        raise Refusal(f"Prolific refused the token (HTTP {status}). Check PROLIFIC_TOKEN.")
    error = reply.get("error", reply) if isinstance(reply, dict) else None
    detail = error.get("detail", error) if isinstance(error, dict) else error
    said = _in_words(detail or response.reason)
    raise Refusal(f"Prolific refused (HTTP {status}): {said}", str(status))


def _in_words(detail: object) -> str:
    """Spell out a reason, which Prolific may give as lists of messages by field."""
    if isinstance(detail, dict):
        fields = (f"{name.replace('_', ' ')}: {_in_words(own)}" for name, own in detail.items())
        return "; ".join(fields)
    return " ".join(map(_in_words, detail)) if isinstance(detail, list) else str(detail)


class Workspace(NamedTuple):
    """Where a study is made. It sets the currency, and holds the money."""

    id: str
    project_id: str
    balance: Decimal | None


def workspace_for(project: Project, *, is_awaited: bool = False) -> Workspace:
    """Find the workspace that is to pay.

    One in another currency is refused, as a reward of $0.40 would be published there as £0.40.
    """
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
