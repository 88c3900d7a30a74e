"""A client of OpenAI's chat API, which Ollama, vLLM and llama.cpp also serve."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from errpara.engines.base import SetupError
from errpara.engines.faults import find_loop
from errpara.engines.hosted.concurrency import RateLimit, Result, concurrently
from errpara.engines.hosted.meter import Tokens, current_meter
from errpara.engines.hosted.service import BusyError, Service, TextError, error_details, is_busy

if TYPE_CHECKING:
    from requests import Response

SERVICE = Service(
    "The OpenAI-compatible server", "OPENAI_API_KEY", "OPENAI_BASE_URL", "https://api.openai.com/v1"
)
READ_SECONDS = 300  # a local model may have to load first
QUEUE_SHARE = 1 / 3  # of that time, since replies may take longer than the last ones did
CONCURRENCY = 16
REQUESTS_PER_MINUTE = 500  # the least that OpenAI allows a paying account
# No script takes more than three tokens a character.
TOKENS_PER_CHARACTER, SPARE_TOKENS, THINKING_TOKENS = 3, 100, 8000
LIMITS = ("max_tokens", "max_completion_tokens")
OPTIONAL = ("temperature", *LIMITS, "response_format")
GUESSED_CHARACTERS_PER_TOKEN = 3  # for a server that reports no usage

_OVERFLOW = re.compile(
    r"context[ _](length|size|window)|maximum model length|input token count", re.IGNORECASE
)


class _OptionRefused(Exception):
    pass


class _CutOff(TextError):
    pass


class _Overflow(TextError):
    pass


@dataclass
class _Habits:
    """What a model's replies have shown of it. No server says this beforehand."""

    refused: set[str] = field(default_factory=set)
    thinks: bool = False

    def options(self, limit: int, schema: Mapping[str, Any] | None, thinks: bool) -> dict[str, Any]:
        is_reasoning = "max_tokens" in self.refused
        limit += THINKING_TOKENS if thinks or is_reasoning else 0
        options: dict[str, Any] = {"temperature": 0}  # Ollama's default is 1
        options["max_completion_tokens" if is_reasoning else "max_tokens"] = limit
        if schema:
            form = {"name": "reply", "strict": True, "schema": schema}
            options["response_format"] = {"type": "json_schema", "json_schema": form}
        return {name: value for name, value in options.items() if name not in self.refused}


@dataclass(frozen=True)
class Chat:
    """A chat model. Raises TextError if one message gets no reply, and EngineError if none can."""

    model: str
    _habits: dict[str, _Habits] = field(default_factory=dict, repr=False, compare=False)

    def for_each(
        self, ask: Callable[[str], Result], texts: Iterable[str]
    ) -> Iterator[tuple[str, Result]]:
        """Ask about several texts at once, and give each result as it comes."""
        most = _number("OPENAI_CONCURRENCY", CONCURRENCY)
        return concurrently(ask, texts, most=most, seconds=QUEUE_SHARE * READ_SECONDS)

    def check(self) -> str:
        """Say whether a request could be made, or raise SetupError. Sends nothing."""
        SERVICE.url()
        has_key = SERVICE.key(required=not SERVICE.is_redirected)  # local servers need none
        variable = SERVICE.key_variable if has_key else SERVICE.url_variable
        return f"{variable} is set, but has not been tried"

    @property
    def signature(self) -> str:
        return SERVICE.signed(f"openai:{self.model}")

    def complete(self, system: str, user: str, *, schema: Mapping[str, Any] | None = None) -> str:
        """Ask in a new conversation, and return the reply without the model's thinking.

        A server that has structured output keeps to the JSON `schema`.
        """
        self.check()
        habits = self._habits.setdefault(self.signature, _Habits())
        messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
        is_limited, thinks = True, habits.thinks
        while True:
            limit = TOKENS_PER_CHARACTER * len(user) + SPARE_TOKENS
            options = habits.options(limit, schema, thinks)
            options = {n: value for n, value in options.items() if is_limited or n not in LIMITS}
            ask = partial(_ask, {"model": self.model, "messages": messages, **options})
            try:
                reply = SERVICE.call(ask, characters=len(system) + len(user))
            except _OptionRefused as refusal:
                habits.refused.add(str(refusal))
            except _Overflow:  # vLLM counts the room for the reply against the context
                if options.keys().isdisjoint(LIMITS):
                    raise
                is_limited = False
            except _CutOff:  # a model may think out of sight, so no reply shows that it did not
                if thinks or "max_tokens" not in options:
                    raise
                thinks = True
            else:
                habits.thinks |= thinks
                if answer := _without_thinking(reply, user):
                    return answer
                raise TextError("the model gave no answer")


def _number(variable: str, default: int) -> int:
    given = os.environ.get(variable, "").strip() or str(default)
    if not given.isdecimal() or not int(given):
        raise SetupError(f"{variable} is not a whole number above zero. Correct it.")
    return int(given)


_rate_limit = cache(RateLimit)


def _ask(body: dict[str, Any]) -> str:
    key = SERVICE.key(required=False)
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    if not SERVICE.is_redirected or os.environ.get("OPENAI_REQUESTS_PER_MINUTE"):
        _rate_limit(_number("OPENAI_REQUESTS_PER_MINUTE", REQUESTS_PER_MINUTE)).wait_for_turn()
    response = SERVICE.post("/chat/completions", body, headers, READ_SECONDS)
    if response.status_code != 200:
        raise _error(response, body)
    try:
        reply = response.json()
        choice = reply["choices"][0]
        ending, content = str(choice.get("finish_reason")).lower(), _content(choice["message"])
        tokens = _tokens(body, reply.get("usage") or {}, choice["message"])
    except (ValueError, LookupError, TypeError, AttributeError):
        raise SERVICE.nonsense() from None
    current_meter().note(tokens)
    if ending in ("abort", "error"):
        raise TextError("the server broke the reply off")
    if ending in ("length", "model_length", "max_tokens"):
        is_endless = find_loop(body["messages"][-1]["content"], content)  # room would not help
        raise (TextError if is_endless else _CutOff)(
            "the reply was cut off at the model’s length limit"
        )
    if ending.startswith("content_filter"):
        raise TextError("the server’s content filter stopped the reply")
    return content


def _content(message: Mapping[str, Any]) -> str:
    """The reply's text. Some servers give it in parts, beside parts that hold the thinking."""
    content = message.get("content") or ""
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content if part["type"] == "text")


def _tokens(
    body: Mapping[str, Any], usage: Mapping[str, Any], message: Mapping[str, Any]
) -> Tokens:
    """What a request is charged. Gemini's thinking shows only in the total."""
    sent = sum(len(each["content"]) for each in body["messages"])
    written = sum(len(str(text)) for part, text in message.items() if text and part != "role")
    prompt, reply = (
        max(int(usage.get(f"{side}_tokens") or -(-length // GUESSED_CHARACTERS_PER_TOKEN)), 0)
        for side, length in (("prompt", sent), ("completion", written))
    )
    return Tokens(body["model"], prompt, max(reply, int(usage.get("total_tokens") or 0) - prompt))


def _error(response: "Response", body: Mapping[str, Any]) -> Exception:
    status, details = response.status_code, error_details(response)
    kind = f"{details.get('code')} {details.get('type')}"
    said = f"{status}: {details.get('message', '')}"
    if status == 401:  # OpenAI's message shows both ends of the key
        return SERVICE.bad_key(status)
    if status == 402 or "insufficient_quota" in kind:
        return SERVICE.no_quota(said)
    if status == 413 or _OVERFLOW.search(f"{kind} {said}"):
        return _Overflow("it is too long for the model’s context")
    if re.search("content_filter|content_policy|invalid_prompt", kind):
        return TextError("the server’s content filter refused it")
    about = f"{details.get('param')} {said}".replace("json_schema", "response_format")
    if status in (400, 422) and (named := [n for n in OPTIONAL if n in body and n in about]):
        return _OptionRefused(named[0])
    if is_busy(status):
        return BusyError(said, response.headers)
    return SERVICE.bad_key(said) if status == 403 or "API key" in said else SERVICE.refusal(said)


def _without_thinking(reply: str, user: str) -> str:
    """Strip the model's thinking. A chat template may have opened the block before the reply."""
    reply = reply.strip()
    is_opened = reply.startswith("<think>") and not user.lstrip().startswith("<think>")
    if is_opened or reply.count("</think>") > user.count("</think>"):
        return reply.partition("</think>")[2].strip()
    return reply
