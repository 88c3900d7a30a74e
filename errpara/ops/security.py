"""What a browser may do with a page, and whether a request came over HTTPS."""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase

Handler = Callable[[HttpRequest], HttpResponseBase]

# Plots and the icons of the API's page are images in data: addresses.
SOURCES = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'"
)
POLICY = f"{SOURCES}; form-action 'self'; frame-ancestors 'none'"


def content_policy(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        if not (settings.DEBUG and response.status_code in (404, 500)):  # those style themselves
            is_framed = getattr(response, "xframe_options_exempt", False)
            response["Content-Security-Policy"] = _framed_policy() if is_framed else POLICY
        if request.resolver_match and request.resolver_match.namespace == "hits":
            # The address is the worker's password. Other pages need a referrer, against CSRF.
            response["Referrer-Policy"] = "no-referrer"
        return response

    return middleware


def _framed_policy() -> str:
    # Browsers hold a form's redirects to this too, and where MTurk sends a worker is up to MTurk.
    targets = " ".join(["'self'", "https:", *settings.MTURK_ORIGINS])
    return f"{SOURCES}; form-action {targets}; frame-ancestors *"


def assume_https(get_response: Handler) -> Handler:
    """Treat a request to an https address as secure, unless the trusted proxy says that it is not.

    A proxy that says nothing would otherwise be redirected for ever.
    """

    def middleware(request: HttpRequest) -> HttpResponseBase:
        is_told = settings.TRUSTED_PROXY and "HTTP_X_FORWARDED_PROTO" in request.META
        if settings.SECURE_SSL_REDIRECT and not is_told:
            request.META["wsgi.url_scheme"] = "https"
        return get_response(request)

    return middleware
