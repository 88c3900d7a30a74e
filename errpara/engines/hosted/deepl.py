"""DeepL, through its maker's client."""

from functools import partial
from typing import TYPE_CHECKING, cast

from errpara.engines.base import SetupError
from errpara.engines.hosted.service import (
    READ_SECONDS,
    BusyError,
    Service,
    TextError,
    is_busy,
    unanswered,
)
from errpara.engines.hosted.translator import HostedTranslator, Send, find_code
from errpara.engines.markers import MARKER, as_xml, from_markup

if TYPE_CHECKING:
    import deepl

# A source takes no variant, and an English or Portuguese target must have one.
SOURCES = {"fil": "tl", "no": "nb"}
TARGETS = SOURCES | {
    "en": "en-US",
    "en-GB": "en-GB",
    "es-419": "es-419",
    "pt": "pt-BR",
    "pt-PT": "pt-PT",
    "zh": "zh-Hans",
    "zh-Hant": "zh-Hant",
}
QUOTA_SPENT = 456


class DeepL(HostedTranslator):
    name = "deepl"
    version = "v2"
    service = Service("DeepL", "DEEPL_AUTH_KEY", "DEEPL_SERVER_URL")
    keeps_markers_for = ("tags", "words")
    max_texts = 50
    max_bytes = 130_000  # of 128 KiB, leaving room for the other fields

    def codes(self, source: str, target: str) -> tuple[str, str]:
        return find_code(source, SOURCES).upper(), find_code(target, TARGETS).upper()

    def connect(self) -> Send:
        try:
            import deepl
        except ImportError:
            raise SetupError(
                "DeepL’s client is not installed. Install it with: pip install '.[deepl]'."
            ) from None

        deepl.http_client.max_network_retries = 0  # Service.call retries
        deepl.http_client.min_connection_timeout = READ_SECONDS
        # The client logs its address, and credentials there would displace the key.
        url = self.service.url()._replace(auth=None).url if self.service.is_redirected else None
        client = deepl.Translator(self.service.key(), server_url=url, send_platform_info=False)
        return partial(self._send, client)

    def _send(
        self, client: "deepl.Translator", texts: list[str], source: str, target: str
    ) -> list[str]:
        import deepl

        first, second = self.codes(source, target)
        handling = "xml" if MARKER.search(texts[0]) else None
        sent = list(map(as_xml, texts)) if handling else texts
        try:
            results = client.translate_text(
                sent, source_lang=first, target_lang=second, tag_handling=handling
            )
        except deepl.DeepLException as error:
            raise self._error(error, source, target) from None
        except (ValueError, LookupError, TypeError, AttributeError):
            raise self.service.nonsense() from None
        outputs = [result.text for result in cast("list[deepl.TextResult]", results)]
        return list(map(from_markup, outputs)) if handling else outputs

    def _error(self, error: "deepl.DeepLException", source: str, target: str) -> Exception:
        status = error.http_status_code
        if status is None:
            return unanswered(error)
        if is_busy(status):
            return BusyError(str(error))
        if status in (401, 403):
            return self.service.bad_key(status)
        if status == QUOTA_SPENT:
            return self.service.no_quota(status)
        if status == 400 and "_lang" in str(error):
            return self.no_pair(source, target, error)
        if status in (400, 413):
            return TextError(f"DeepL refused it ({self.service.quote(error)})")
        return self.service.refusal(error)
