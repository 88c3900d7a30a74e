"""Amazon Translate. boto3 finds the credentials."""

import os
from functools import partial
from typing import Any

from errpara.engines.base import BaseTranslator, SetupError
from errpara.engines.hosted.service import (
    CONNECT_SECONDS,
    READ_SECONDS,
    BusyError,
    Service,
    TextError,
    is_busy,
    unanswered,
)
from errpara.engines.hosted.translator import HostedTranslator, Send, find_code
from errpara.engines.markers import MARKER, as_html, from_markup

CODES = {tag: tag for tag in ("es-MX", "fa-AF", "fr-CA", "pt-PT")} | {
    "fil": "tl",
    "nb": "no",
    "zh-Hant": "zh-TW",
}
DEFAULT_REGION = "us-east-1"

BUSY = {"ThrottlingException", "TooManyRequestsException", "LimitExceededException"}
BAD_KEY = {
    "AccessDeniedException",
    "ExpiredTokenException",
    "IncompleteSignatureException",
    "InvalidSignatureException",
    "SubscriptionRequiredException",
    "UnrecognizedClientException",
}
NO_CREDENTIALS = (
    "Amazon Translate needs credentials. "
    "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE."
)


class Amazon(HostedTranslator):
    name = "amazon"
    version = "TranslateText"
    service = Service(
        "Amazon Translate",
        "AWS_ACCESS_KEY_ID",
        "AWS_ENDPOINT_URL_TRANSLATE",
        other_secrets=("AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"),
    )
    keeps_markers_for = ("tags", "words")
    max_texts = 1
    max_bytes = 10_000

    def codes(self, source: str, target: str) -> tuple[str, str]:
        return find_code(source, CODES), find_code(target, CODES)

    def size(self, text: str) -> int:
        return len(_as_sent(text).encode())

    def check(self, source: str, target: str) -> str:
        # Without a key, boto3 would go on to ask the network for a machine's role.
        if self.service.key(required=False):
            return super().check(source, target)
        BaseTranslator.check(self, source, target)
        if not os.environ.get("AWS_PROFILE"):
            raise SetupError(f"{NO_CREDENTIALS} A default profile or a role works too.")
        return "AWS_PROFILE is set, but has not been tried"

    def connect(self) -> Send:
        import boto3  # a third of a second, which most commands need not spend
        from botocore.config import Config
        from botocore.exceptions import BotoCoreError, ClientError

        self.service.key(required=False)
        url = self.service.url()._replace(auth=None).url if self.service.is_redirected else None
        config = Config(
            retries={"total_max_attempts": 1},  # Service.call retries
            connect_timeout=CONNECT_SECONDS,
            read_timeout=READ_SECONDS,
        )
        try:
            session = boto3.Session()
            if not session.get_credentials():
                raise SetupError(NO_CREDENTIALS)
            region = os.environ.get("AWS_REGION") or session.region_name or DEFAULT_REGION
            client = session.client("translate", region, endpoint_url=url, config=config)
        except (BotoCoreError, ClientError, ValueError) as error:
            raise _unusable(error) from None
        return partial(self._send, client)

    def _send(self, client: Any, texts: list[str], source: str, target: str) -> list[str]:
        from botocore import exceptions

        first, second = self.codes(source, target)
        try:
            reply = client.translate_text(
                Text=_as_sent(texts[0]), SourceLanguageCode=first, TargetLanguageCode=second
            )
        except exceptions.ClientError as error:
            raise self._error(error.response, source, target) from None
        except (exceptions.ConnectionError, exceptions.HTTPClientError) as error:
            raise unanswered(error) from None
        except exceptions.BotoCoreError as error:
            raise _unusable(error) from None
        output = reply.get("TranslatedText")
        return [from_markup(output) if output and MARKER.search(texts[0]) else output]

    def _error(self, reply: Any, source: str, target: str) -> Exception:
        # Only the code is quoted: a message may echo a profile's secrets, which we never see.
        code, http = reply["Error"].get("Code", ""), reply["ResponseMetadata"]
        if code in BUSY or is_busy(http["HTTPStatusCode"]):
            return BusyError(code, http["HTTPHeaders"])
        if code == "ServiceQuotaExceededException":
            return self.service.no_quota(code)
        if code in BAD_KEY or http["HTTPStatusCode"] in (401, 403):
            return SetupError(
                f"Amazon Translate refused the key ({self.service.quote(code)}). Check "
                "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and their right to TranslateText."
            )
        if code == "UnsupportedLanguagePairException":
            return self.no_pair(source, target, code)
        if code in ("TextSizeLimitExceededException", "InvalidRequestException"):
            return TextError(f"Amazon Translate refused it ({code})")
        return self.service.refusal(code)


def _as_sent(text: str) -> str:
    return as_html(text) if MARKER.search(text) else text


def _unusable(error: Exception) -> SetupError:
    return SetupError(
        f"The AWS settings cannot be used ({type(error).__name__}). "
        "Check AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_PROFILE and AWS_DEFAULT_REGION."
    )
