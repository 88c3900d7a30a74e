"""Translation services, with their documented limits and errors. They speak the toy's language."""

import json
import re

from tests.toy import Toy

from .server import Failure, StandIn, json_reply

KEY = "made-up-key-0123456789"


def _around_markup(text, target):
    """Tags and entities stay, with whatever is marked as not to be translated."""
    parts = re.split(r'(<span translate="no">.*?</span>|<[^>]*>|&\w+;)', text)
    parts[::2] = Toy().translate(parts[::2], "", target[:2].lower())
    return "".join(parts)


class Service(StandIn):
    """`billed` lists each (text, target) that was charged for, and `quota` caps their number."""

    def __init__(self):
        super().__init__()
        self.key, self.quota = KEY, float("inf")
        self.billed, self.bodies, self.paths = [], [], []

    def operation(self, request):
        return request.route

    def act(self, operation, request):
        self.paths.append(request.path)
        self.bodies.append(body := json.loads(request.body))
        return self.answer(request, body)

    def bill(self, texts, target, *, is_markup=False):
        if len(self.billed) + len(texts) > self.quota:
            raise Failure(self.faults["quota"])
        self.billed += [(text, target) for text in texts]
        if is_markup:
            return [_around_markup(text, target) for text in texts]
        return Toy().translate(texts, "", target[:2].lower())

    def require(self, condition, *error):
        if not condition:
            raise Failure(self.error(*error))


def _google(status, message, headers=None):
    return json_reply(status, {"error": {"code": status, "message": message}}, headers)


class Google(Service):
    variables = ("GOOGLE_TRANSLATE_URL", "GOOGLE_API_KEY")
    languages = {"en", "eo", "fr", "de", "pt", "pt-PT", "zh-CN", "zh-TW", "no", "tl"}
    error = staticmethod(_google)
    faults = {
        "throttle": _google(403, "User Rate Limit Exceeded", {"Retry-After": "7"}),
        "error": _google(503, "The service is currently unavailable."),
        "quota": _google(403, "Daily Limit Exceeded"),
    }

    def answer(self, request, body):
        self.require(request.route == "/language/translate/v2", 404, "Not Found")
        key = request.headers.get("X-Goog-Api-Key")
        self.require(key == self.key, 400, f"API key not valid: {key}")
        self.require(len(body["q"]) <= 128, 400, "Too many text segments")
        self.require(len(request.body) <= 100_000, 400, "Request payload size exceeds the limit")
        self.require({body["source"], body["target"]} <= self.languages, 400, "Invalid Value")
        outputs = self.bill(body["q"], body["target"], is_markup=body.get("format") != "text")
        if body.get("format") != "text":
            outputs = [output.replace("'", "&#39;") for output in outputs]
        return json_reply(200, {"data": {"translations": [{"translatedText": t} for t in outputs]}})


def _deepl(status, message):
    return json_reply(status, {"message": message})


class DeepL(Service):
    variables = ("DEEPL_SERVER_URL", "DEEPL_AUTH_KEY")
    sources = {"EN", "EO", "FR", "DE", "PT", "ZH", "NB"}
    targets = {"EN-US", "EN-GB", "EO", "FR", "DE", "PT-BR", "PT-PT", "ZH-HANS", "ZH-HANT", "NB"}
    error = staticmethod(_deepl)
    faults = {
        "throttle": _deepl(429, "Too many requests"),
        "error": _deepl(529, "Too many requests"),
        "quota": _deepl(456, "Quota exceeded"),
    }

    def answer(self, request, body):
        self.require(request.route == "/v2/translate", 404, "Not found")
        given = request.headers.get("Authorization")
        self.require(given == f"DeepL-Auth-Key {self.key}", 403, f"Wrong key: {given}")
        self.require(len(request.body) <= 128 * 1024, 413, "Request Entity Too Large")
        self.require(len(body["text"]) <= 50, 400, "Too many texts")
        for field, known in (("source_lang", self.sources), ("target_lang", self.targets)):
            self.require(body[field] in known, 400, f"Value for '{field}' not supported.")
        outputs = self.bill(body["text"], body["target_lang"], is_markup="tag_handling" in body)
        common = {"detected_source_language": body["source_lang"]}
        translations = [
            {"text": output, "billed_characters": len(text), **common}
            for text, output in zip(body["text"], outputs, strict=True)
        ]
        return json_reply(200, {"translations": translations})


def _amazon(status, kind, message=""):
    return json_reply(status, {"__type": kind, "message": message})


class Amazon(Service):
    variables = ("AWS_ENDPOINT_URL_TRANSLATE", "AWS_ACCESS_KEY_ID")
    languages = {"en", "eo", "fr", "de", "pt", "pt-PT", "zh", "zh-TW", "no", "tl"}
    error = staticmethod(_amazon)
    faults = {
        "throttle": _amazon(400, "TooManyRequestsException"),
        "error": _amazon(500, "InternalServerException"),
        "quota": _amazon(400, "ServiceQuotaExceededException"),
    }

    def answer(self, request, body):
        action, given = request.headers["X-Amz-Target"], request.headers["Authorization"]
        self.require(action.endswith(".TranslateText"), 400, "UnknownOperationException")
        self.require(f"Credential={self.key}/" in given, 400, "UnrecognizedClientException", given)
        self.require(len(body["Text"].encode()) <= 10_000, 400, "TextSizeLimitExceededException")
        pair = {name: body[name] for name in ("SourceLanguageCode", "TargetLanguageCode")}
        self.require(set(pair.values()) <= self.languages, 400, "UnsupportedLanguagePairException")
        is_markup = 'translate="no"' in body["Text"]
        [output] = self.bill([body["Text"]], body["TargetLanguageCode"], is_markup=is_markup)
        return json_reply(200, {"TranslatedText": output, **pair})


def _openai(status, code, message="", headers=None):
    return json_reply(status, {"error": {"message": message, "type": code, "code": code}}, headers)


class OpenAI(Service):
    """Set `reply(system, user)` to give (content, finish reason), and `key` to None to ask none.

    A word is a token. `hidden_tokens` are thought before each reply, as Gemini does: they count
    against the limit and in the total, and show nowhere else.
    """

    prefix = "/v1"
    variables = ("OPENAI_BASE_URL", "OPENAI_API_KEY")
    model = "org/toy:7b"
    context = 6000
    reply = None
    refused = ()  # parameters
    hidden_tokens = 0
    error = staticmethod(_openai)
    faults = {
        "throttle": _openai(429, "rate_limit_exceeded", "Rate limit reached", {"Retry-After": "7"}),
        "error": _openai(503, "unavailable_error", "Loading model"),
        "quota": _openai(429, "insufficient_quota", "You exceeded your current quota."),
    }

    def answer(self, request, body):
        self.require(request.route == "/v1/chat/completions", 404, "not_found")
        given = request.headers.get("Authorization")
        is_let_in = not self.key or given == f"Bearer {self.key}"
        self.require(is_let_in, 401, "invalid_api_key", f"Incorrect API key provided: {given}")
        self.require(body["model"] == self.model, 404, "model_not_found", "No such model")
        for name in self.refused:
            self.require(name not in body, 400, "unsupported", f"Unsupported parameter: '{name}'.")
        system, user = (message["content"] for message in body["messages"])
        self.require(len(system + user) <= self.context, 400, "exceed_context_size_error")
        [output] = self.bill([user], "en" if re.search("into English", system) else "eo")
        content, ending = (self.reply and self.reply(system, user)) or (output, "stop")
        limit = body.get("max_tokens") or body.get("max_completion_tokens") or float("inf")
        hidden, words = min(self.hidden_tokens, limit), str(content).split()
        if hidden and hidden + len(words) > limit:
            words = words[: limit - hidden]
            content, ending = " ".join(words), "length"
        usage = {"prompt_tokens": len(user.split()), "completion_tokens": len(words)}
        usage["total_tokens"] = sum(usage.values()) + hidden
        choices = [{"message": {"role": "assistant", "content": content}, "finish_reason": ending}]
        return json_reply(200, {"choices": choices, "usage": usage})
