"""boto3's MTurk client, with its errors put into words."""

import os
from collections.abc import Iterator
from functools import cache
from typing import Any

from django.conf import settings

from hits.errors import ChannelError, Refusal

CLOSURE = (
    "Amazon closed Mechanical Turk on 2026-09-30. This channel works only with a compatible "
    "service named in AWS_ENDPOINT_URL_MTURK; otherwise use Prolific, links or files."
)
PASSING_FAULTS = {"ServiceFault", "ServiceUnavailable", "ThrottlingException"}
AWAITED = {"get_account_balance"}  # by someone at a page, so it gives up soon
BAD_REQUEST = "RequestError"

Reply = dict[str, Any]


def endpoint() -> str:
    host = "mturk-requester-sandbox" if settings.MTURK_SANDBOX else "mturk-requester"
    return os.environ.get("AWS_ENDPOINT_URL_MTURK") or f"https://{host}.us-east-1.amazonaws.com"


def call(operation: str, **parameters: Any) -> Reply:
    """Call MTurk. boto3 retries throttling and lost replies, so a call must be safe to repeat."""
    from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError

    try:
        reply: Reply = getattr(_client(endpoint(), operation in AWAITED), operation)(**parameters)
    except NoCredentialsError:
        raise Refusal(f"Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. {CLOSURE}") from None
    except BotoCoreError as error:
        raise ChannelError(f"Cannot reach MTurk: {error}. {CLOSURE}") from None
    except ClientError as error:
        kind, text = (error.response["Error"].get(key, "") for key in ("Code", "Message"))
        if kind in PASSING_FAULTS or error.response["ResponseMetadata"]["HTTPStatusCode"] >= 500:
            raise ChannelError(f"MTurk is not answering ({kind}). {CLOSURE}") from None
        hint = "" if kind == BAD_REQUEST else CLOSURE
        code = error.response.get("TurkErrorCode", "")
        raise Refusal(f"MTurk refused: {text or kind} {hint}", code.lower()) from None
    return reply


def each(operation: str, key: str, **parameters: Any) -> Iterator[Reply]:
    """The rows under `key` on every page."""
    while True:
        page = call(operation, MaxResults=100, **parameters)
        yield from page.get(key, [])
        if not page.get("NextToken"):
            return
        parameters["NextToken"] = page["NextToken"]


@cache
def _client(url: str, is_awaited: bool) -> Any:
    import boto3  # a third of a second, which most commands need not spend
    from botocore.config import Config

    attempts = min(settings.CHANNEL_ATTEMPTS, 2) if is_awaited else settings.CHANNEL_ATTEMPTS
    retries = {"mode": "standard", "total_max_attempts": attempts}
    config = Config(retries=retries, connect_timeout=5, read_timeout=5 if is_awaited else 30)
    return boto3.Session().client("mturk", region_name="us-east-1", endpoint_url=url, config=config)
