"""Google Cloud Translation, version 2."""

from typing import TYPE_CHECKING

from errpara.engines.hosted.service import BusyError, Service, TextError, error_details, is_busy
from errpara.engines.hosted.translator import HostedTranslator, Send, find_code
from errpara.engines.markers import MARKER, as_html, from_markup

if TYPE_CHECKING:
    from requests import Response

CODES = {
    "fil": "tl",
    "fr-CA": "fr-CA",
    "nb": "no",
    "pt-PT": "pt-PT",
    "zh": "zh-CN",
    "zh-Hant": "zh-TW",
}


class Google(HostedTranslator):
    name = "google"
    version = "v2"
    service = Service(
        "Google Translate",
        "GOOGLE_API_KEY",
        "GOOGLE_TRANSLATE_URL",
        "https://translation.googleapis.com",
    )
    keeps_markers_for = ("tags", "words")
    max_texts = 128
    max_bytes = 99_000  # of 100 KB, leaving room for the other fields

    def codes(self, source: str, target: str) -> tuple[str, str]:
        return find_code(source, CODES), find_code(target, CODES)

    def connect(self) -> Send:
        self.service.key()
        self.service.url()
        return self._send

    def _send(self, texts: list[str], source: str, target: str) -> list[str]:
        first, second = self.codes(source, target)
        is_marked = bool(MARKER.search(texts[0]))
        sent = {"q": list(map(as_html, texts)), "format": "html"} if is_marked else {}
        response = self.service.post(
            "/language/translate/v2",
            # The default format is HTML, which turns ' into &#39;.
            {"q": texts, "source": first, "target": second, "format": "text"} | sent,
            {"X-Goog-Api-Key": self.service.key()},
        )
        if response.status_code != 200:
            raise self._error(response, source, target)
        try:
            outputs = [each["translatedText"] for each in response.json()["data"]["translations"]]
            return list(map(from_markup, outputs)) if is_marked else outputs
        except (ValueError, LookupError, TypeError):
            raise self.service.nonsense() from None

    def _error(self, response: "Response", source: str, target: str) -> Exception:
        status = response.status_code
        said = f"{status}: {error_details(response).get('message', '')}"
        # Limits, keys and billing all come as 403 or 400, so only the words tell them apart.
        words = said.lower()
        if status in (403, 429) and ("daily limit" in words or "per day" in words):
            return self.service.no_quota(said)
        if is_busy(status) or "rate limit" in words or "per minute" in words:
            return BusyError(said, response.headers)
        if status in (401, 403) or "api key" in words:
            return self.service.bad_key(said)
        if status == 400 and ("language" in words or "invalid value" in words):
            return self.no_pair(source, target, said)
        if status in (400, 413):
            return TextError(f"Google Translate refused it ({self.service.quote(said)})")
        return self.service.refusal(said)
