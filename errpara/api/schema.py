from typing import Any

from drf_spectacular import openapi

from errpara.api.errors import ErrorSerializer

ERRORS = {
    "400": "The request is malformed.",
    "401": "The token is missing or has been revoked.",
    "403": "The user may not do this.",
    "404": "There is no such thing, as far as the user can see.",
    "409": "It cannot be done as things stand.",
    "429": "Too many requests. Retry-After gives the seconds to wait.",
}
WRITE_ERRORS = {
    "413": "The body is over the limit.",
    "415": "The body is of another type.",
}
REPEAT_HEADER = "Idempotency-Key"
REPEAT = {
    "name": REPEAT_HEADER,
    "in": "header",
    "description": "For a day, the same request with the same key gets the first one's reply.",
    "schema": {"type": "string"},
}
LANG = "lang"
LANGUAGE = {
    "name": LANG,
    "in": "query",
    "description": "One of several target languages. A read takes the first by default.",
    "schema": {"type": "string"},
}


class AutoSchema(openapi.AutoSchema):
    """Adds the errors, the header and the parameter that many routes have."""

    def get_tags(self) -> list[str]:
        return [tag] if (tag := getattr(self.view, "tag", "")) else super().get_tags()

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        if operation := super().get_operation(*args, **kwargs):
            if self.method != "GET":
                operation.setdefault("parameters", []).append(REPEAT)
            if getattr(self.view, "by_language", False):
                operation.setdefault("parameters", []).append(LANGUAGE)
            shape = self.resolve_serializer(ErrorSerializer, "response").ref
            errors = ERRORS if self.method == "GET" else ERRORS | WRITE_ERRORS
            operation["responses"] |= {
                code: {"description": meaning, "content": {"application/json": {"schema": shape}}}
                for code, meaning in sorted(errors.items())
            }
        return operation
