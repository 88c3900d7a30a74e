"""What hosted services share: a key, an address, retries, and errors that hold no secret.

The HTTP libraries are imported late, since most commands call no service.
"""

import hashlib
import logging
import os
import random
import re
from base64 import b64encode
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from ssl import SSLCertVerificationError
from time import sleep
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import parse_qsl, quote, unquote

from errpara.engines.base import EngineError, SetupError
from errpara.engines.hosted.meter import Loss, current_meter

if TYPE_CHECKING:
    from requests import Response
    from urllib3.util import Url

logger = logging.getLogger(__name__)

T = TypeVar("T")

ATTEMPTS = 5
LONGEST_WAIT_SECONDS = 60
CONNECT_SECONDS = 10
READ_SECONDS = 60
QUOTED_CHARACTERS = 200
# A shorter key, such as a local server's "x", is hidden only where it stands as a word.
DISTINCTIVE_LENGTH = 8


class TextError(Exception):
    """The service cannot handle this text, though it may handle others."""


class BusyError(Exception):
    """The service is busy, so the same request may succeed in a moment."""

    def __init__(self, cause: str, headers: Mapping[str, str] | None = None) -> None:
        from urllib3.exceptions import InvalidHeader
        from urllib3.util import Retry

        super().__init__(cause)
        try:
            self.seconds = Retry().parse_retry_after((headers or {}).get("retry-after", "0"))
        except InvalidHeader:
            self.seconds = 0


class LostReplyError(BusyError):
    """The request went out and nothing came back, so the service may have charged for it."""


def unanswered(error: BaseException) -> BusyError:
    """Turn a client's network error into ours, without its message, which may hold the address."""
    from urllib3.exceptions import ConnectTimeoutError, ProxyError

    # A refused connection and an unknown host are kinds of the first.
    never_sent = (ConnectTimeoutError, ProxyError, SSLCertVerificationError)
    cause: BaseException | None = error
    while cause and not isinstance(cause, never_sent):
        cause = cause.__cause__ or cause.__context__
    return (BusyError if cause else LostReplyError)(type(error).__name__)


@dataclass(frozen=True)
class Service:
    """A hosted service. It reads its variables at each use, so that no object keeps a key."""

    title: str
    key_variable: str
    url_variable: str
    default_url: str = ""
    other_secrets: tuple[str, ...] = ()

    @property
    def is_redirected(self) -> bool:
        return _variable(self.url_variable).rstrip("/") not in ("", self.default_url)

    def key(self, *, required: bool = True) -> str:
        key = _variable(self.key_variable)
        if required and not key:
            raise SetupError(f"{self.title} needs a key. Set {self.key_variable}.")
        if not re.fullmatch(r"[!-~]*", key):
            raise SetupError(f"{self.key_variable} holds characters that no key has. Set it again.")
        return key

    def url(self) -> "Url":
        url = self._parsed_url()
        if url.scheme not in ("http", "https") or not url.host:
            raise SetupError(f"{self.url_variable} is not an http or https address. Correct it.")
        return url

    def signed(self, signature: str) -> str:
        """Add a digest of any other server's address, to keep its translations apart."""
        if not self.is_redirected:
            return signature
        url = self._parsed_url()
        place = f"{url.netloc}{(url.path or '').rstrip('/')}"
        return f"{signature} server:{hashlib.sha256(place.encode()).hexdigest()[:8]}"

    def call(self, request: Callable[[], T], *, characters: int = 0) -> T:
        """Make a request, and again after a wait for as long as the service is busy."""
        for attempt in range(1, ATTEMPTS + 1):
            try:
                return request()
            except BusyError as busy:
                cause = self.quote(busy)
                if isinstance(busy, LostReplyError):
                    self._report_loss(characters)
                wait = max(busy.seconds, 2 ** (attempt - 1) * random.uniform(1, 1.25))
            if attempt == ATTEMPTS or wait > LONGEST_WAIT_SECONDS:
                break
            sleep(wait)
        raise EngineError(
            f"{self.title} is busy or out of reach ({cause}). "
            f"If this lasts, check the network and {self.url_variable}.",
            permanent=False,
        )

    def _report_loss(self, characters: int) -> None:
        logger.warning(
            "%s did not reply, and may charge for %s characters.", self.title, characters
        )
        current_meter().note(Loss(self.title, characters))

    def post(
        self, path: str, body: object, headers: Mapping[str, str], seconds: float = READ_SECONDS
    ) -> "Response":
        import requests

        base = self.url()
        try:
            return requests.post(
                base._replace(path=(base.path or "").rstrip("/") + path).url,
                json=body,
                headers=headers,
                timeout=(CONNECT_SECONDS, seconds),
                allow_redirects=False,  # the key would follow
            )
        except requests.RequestException as error:
            raise unanswered(error) from None

    def bad_key(self, said: object) -> SetupError:
        return SetupError(
            f"{self.title} refused the key ({self.quote(said)}). Check {self.key_variable}."
        )

    def no_quota(self, said: object) -> SetupError:
        return SetupError(
            f"{self.title} says that the quota is spent ({self.quote(said)}). "
            f"Raise it, wait for it to renew, or change {self.key_variable}."
        )

    def refusal(self, said: object) -> SetupError:
        return SetupError(
            f"{self.title} refused the request ({self.quote(said)}). "
            f"Check the engine’s name and {self.url_variable}."
        )

    def nonsense(self) -> SetupError:
        return SetupError(
            f"The reply from {self.title} is not in the form of its API. Check {self.url_variable}."
        )

    def quote(self, said: object) -> str:
        """Fit what a server said into a message, hiding any secret that it echoed."""
        text = str(said)
        for secret in sorted(self._secrets(), key=len, reverse=True):
            edge = "" if len(secret) >= DISTINCTIVE_LENGTH else r"\b"
            text = re.sub(f"{edge}{re.escape(secret)}{edge}", "[hidden]", text)
        return " ".join(text.replace("\0", " ").split())[:QUOTED_CHARACTERS].rstrip(".: ")

    def _secrets(self) -> set[str]:
        url = self._parsed_url()
        user, _, password = map(unquote, (url.auth or "").partition(":"))
        secrets = {user, password, *map(_variable, (self.key_variable, *self.other_secrets))}
        secrets |= {value for _, value in parse_qsl(url.query or "")}
        if url.auth:
            secrets.add(b64encode(f"{user}:{password}".encode()).decode())
        return {form for each in secrets if each for form in (each, quote(each, safe=""))}

    def _parsed_url(self) -> "Url":
        from urllib3.exceptions import LocationParseError
        from urllib3.util import Url, parse_url

        try:
            return parse_url(_variable(self.url_variable) or self.default_url)
        except LocationParseError:
            return Url()


def error_details(response: "Response") -> dict[str, Any]:
    """The `error` object of Google's and OpenAI's replies, which Gemini puts in an array.

    JSON of any other form is its own message. A proxy's page has none.
    """
    try:
        body = response.json()
    except ValueError:
        return {}
    match body:
        case {"error": details} | [{"error": details}, *_] | details:
            return {"message": details} | (details if isinstance(details, dict) else {})


def is_busy(status: int) -> bool:
    return status in (408, 429) or status >= 500


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()
