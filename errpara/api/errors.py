"""Gives the API's errors one shape: `detail` for people, `code` and `errors` for programs."""

from collections.abc import Iterator
from typing import Any

from django.core.exceptions import (
    NON_FIELD_ERRORS,
    PermissionDenied,
    RequestDataTooBig,
    SuspiciousOperation,
)
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import resolve
from django.views import defaults
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions, serializers, status
from rest_framework.response import Response
from rest_framework.settings import api_settings
from rest_framework.views import exception_handler

from evaluation.errors import UserError
from hits.errors import ChannelError


class ErrorSerializer(serializers.Serializer[Any]):
    detail = serializers.CharField(help_text="The cause, then the remedy.")
    code = serializers.CharField()
    errors = serializers.DictField(  # type: ignore[assignment]
        child=serializers.ListField(child=serializers.CharField()),
        help_text="Messages by the field at fault, if any is.",
    )


class Refused(exceptions.APIException):
    """The request is well formed, but cannot be done as things stand."""

    status_code = status.HTTP_409_CONFLICT
    default_code = "refused"


class PlatformFailed(Refused):
    default_code = "platform_failed"


class TooLarge(exceptions.APIException):
    status_code = status.HTTP_413_REQUEST_ENTITY_TOO_LARGE
    default_code = "too_large"


def error_body(detail: str, code: str, errors: dict[str, list[str]] | None = None) -> Any:
    return {"detail": detail, "code": code, "errors": errors or {}}


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    error = _as_api_exception(error)
    if not isinstance(error, exceptions.APIException):
        return None
    response = exception_handler(error, context)
    assert response is not None
    if isinstance(error, exceptions.ValidationError):
        errors: dict[str, list[str]] = {}
        for field, message in _flatten(error.detail):
            errors.setdefault(field, []).append(message)
        detail = " ".join(f"{f}: {m}" if f else m for f, found in errors.items() for m in found)
        errors.pop("", None)
        response.data = error_body(detail, "invalid", errors)
    else:
        response.data = error_body(str(error.detail), str(error.get_codes()))
    return response


def _as_api_exception(error: Exception) -> Exception:
    match error:
        case ChannelError():
            return PlatformFailed(str(error))
        case UserError():
            return Refused(str(error))
        case Http404():
            return exceptions.NotFound(*error.args)
        case PermissionDenied():
            return exceptions.PermissionDenied(*error.args)
        case RequestDataTooBig():
            return TooLarge("Apart from its files, a body is limited to 2.5 MB. Upload a file.")
        case SuspiciousOperation():  # such as too many fields
            return exceptions.ParseError(str(error))
    return error


def _flatten(detail: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    """Yield each message with the path of its field, such as `sentences.3.text`."""
    if isinstance(detail, dict):
        for key, inner in detail.items():
            # A key may be the client's own, and half of a surrogate pair cannot be sent back.
            name = str(key).encode(errors="replace").decode()
            is_field = key not in (api_settings.NON_FIELD_ERRORS_KEY, NON_FIELD_ERRORS)
            yield from _flatten(inner, (*path, name) if is_field else path)
    elif isinstance(detail, list):
        for index, inner in enumerate(detail):
            yield from _flatten(inner, path if isinstance(inner, str) else (*path, str(index)))
    else:
        yield ".".join(path), str(detail).encode(errors="replace").decode()


@csrf_exempt
def no_such_route(request: HttpRequest) -> HttpResponse:
    detail = "No such route. /api/v1/schema/ lists them."
    if resolve(f"{request.path_info}/").func is not no_such_route:
        if request.method in ("GET", "HEAD"):
            return redirect(request.get_full_path(force_append_slash=True), permanent=True)
        detail = "No such route. Add a slash to its end."  # a redirect would lose the body
    return JsonResponse(error_body(detail, "not_found"), status=404)


def server_error(request: HttpRequest) -> HttpResponse:
    if not request.path_info.startswith("/api/"):
        return defaults.server_error(request)
    return JsonResponse(error_body("The server failed. Its log says why.", "error"), status=500)
