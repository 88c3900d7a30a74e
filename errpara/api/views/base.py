import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import cached_property, partial
from typing import Any, cast

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from rest_framework.exceptions import NotFound, PermissionDenied, ValidationError
from rest_framework.generics import GenericAPIView
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer
from rest_framework.utils.encoders import JSONEncoder

from errpara.api.inputs import Input
from errpara.api.policies import CursorPaging
from errpara.api.schema import LANG, REPEAT_HEADER
from errpara.campaigns import repeats
from errpara.campaigns.access import Rights, campaigns_for
from errpara.campaigns.models import Campaign, Entry
from errpara.core.validation import FieldError
from evaluation.errors import UserError

A_FILE = {(200, "*/*"): OpenApiTypes.BINARY}
# A client that got no reply tries again about this soon.
RETRY_WINDOW = timedelta(minutes=1)

Handler = Callable[..., Any]


class View(GenericAPIView[Any]):
    filter_backends: Any = ()
    # Whether it is about one target language, which `?lang=` names.
    by_language = False

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    @cached_property
    def heeded(self) -> set[str]:
        """The query parameters that have been read so far. DRF itself reads `format`."""
        return {"format", LANG} if self.by_language else {"format"}

    @property
    def lang(self) -> str:
        return self.request.query_params.get(LANG, "") if self.by_language else ""

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        for backend in self.filter_backends:
            self.heeded.update(backend().get_filterset_class(self, queryset).base_filters)
        return super().filter_queryset(queryset)

    def paginate_queryset(self, queryset: Any) -> Any:
        self.heeded.update([CursorPaging.cursor_query_param, CursorPaging.page_size_query_param])
        return super().paginate_queryset(queryset)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        method = str(request.method).lower()
        if method in self.http_method_names and (handler := getattr(self, method, None)):
            guard = self._read if request.method in SAFE_METHODS else self._write
            setattr(self, method, partial(guard, handler))

    def _read(self, handler: Handler, request: Request, **kwargs: Any) -> Any:
        """Run a GET, then refuse the parameters that it turned out not to use."""
        response = handler(request, **kwargs)
        self._refuse_unheeded()
        return response

    def _write(self, handler: Handler, request: Request, **kwargs: Any) -> Response:
        self._refuse_unheeded()
        key = request.headers.get(REPEAT_HEADER)
        return repeats.act_once(
            request,
            [key, repeats.plain(request.data)],
            within=repeats.KEPT_FOR if key else self.repeat_window(),
            act=partial(handler, request, **kwargs),
            pack=lambda reply: [json.dumps(reply.data, cls=JSONEncoder), reply.status_code],
            unpack=lambda packed: Response(json.loads(packed[0]), packed[1]),
        )

    def repeat_window(self) -> timedelta:
        """Return how long the same request, with no key, is taken for a repeat."""
        return repeats.WHILE_UNDER_WAY

    def _refuse_unheeded(self) -> None:
        for name, values in self.request.query_params.lists():
            if name not in self.heeded:
                known = ", ".join(sorted(self.heeded - {"format"})) or "none"
                fault = f"This route has no such parameter. It takes: {known}."
                raise ValidationError({name[:100]: fault})
            if len(values) > 1:
                raise ValidationError({name: "Give this parameter only once."})

    def given_nothing(self) -> None:
        self.given(Input)

    def given(self, shape: type[BaseSerializer[Any]], **options: Any) -> dict[str, Any]:
        """Check and return the request's body or, for a GET, its query."""
        is_query = self.request.method in SAFE_METHODS
        query = self.request.query_params.copy()
        if self.by_language:
            query.pop(LANG, None)
        serializer = shape(data=query if is_query else self.request.data, **options)
        serializer.is_valid(raise_exception=True)
        if is_query:
            self.heeded.update(self.request.query_params)  # an unknown one has been refused
        return dict(serializer.validated_data)

    def reply(self, shape: type[BaseSerializer[Any]], value: Any, status: int = 200) -> Response:
        many = isinstance(value, list | QuerySet)
        return Response(shape(value, many=many, context={"request": self.request}).data, status)

    def page(self, shape: type[BaseSerializer[Any]], rows: QuerySet[Any]) -> Response:
        return self.get_paginated_response(self.reply(shape, self.paginate_queryset(rows)).data)

    def require(self, permission: str) -> None:
        if not self.request.user.has_perm(permission):
            raise PermissionDenied(f"This needs the permission {permission}.")


class CampaignView(View):
    """A view of one campaign.

    Viewers may read and only owners write, unless it is `for_owners` or `for_viewers`.
    """

    for_owners = for_viewers = False
    by_language = True
    # Whether a write with no `lang` could be meant for any language, and so is refused.
    write_needs_lang = True

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if "name" in kwargs:
            self.main  # noqa: B018 - a stranger is refused before their body is read

    @cached_property
    def campaign(self) -> Campaign:
        """The campaign in the language that `lang` names. Only a read may leave it to the first."""
        if self.lang:
            with blaming_the_request(LANG):
                return self.main.in_language(self.lang)
        if self.by_language and self.write_needs_lang and self.request.method not in SAFE_METHODS:
            self.refuse_if_several()
        return self.main

    def refuse_if_several(self) -> None:
        if self.main.has_languages:
            choices = " or ".join(f"?{LANG}={e.target_language}" for e in self.main.languages())
            raise ValidationError({LANG: f"Say which language this is for, with {choices}."})

    @cached_property
    def main(self) -> Campaign:
        user, name = self.request.user, self.kwargs["name"]
        visible = campaigns_for(user).select_related("corpus", "project")
        if not (campaign := visible.filter(name=name, edition_of=None).first()):
            raise NotFound(f"You have no campaign named '{name}'.")
        is_reading = self.for_viewers or self.request.method in SAFE_METHODS
        needs_owner = self.for_owners or not is_reading
        if needs_owner and not Rights(user, campaign).change:
            raise PermissionDenied(f"Only an owner of {campaign} may do this.")
        return campaign

    def entry(self, sentence: str) -> Entry:
        """Find the campaign's entry for the sentence with this id."""
        if not (entry := self.campaign.entries.filter(sentence__key=sentence).first()):
            raise ValidationError({"sentence": "The campaign has not taken up such a sentence."})
        return entry

    def require_here(self, permission: str) -> None:
        """Refuse a user who lacks `permission` on this campaign. An owner has every permission."""
        if not Rights(self.user, self.main).use(permission):
            raise PermissionDenied(f"This needs the permission {permission}.")


class ByExtension(DefaultContentNegotiation):
    """Takes the format from the address, whatever the client says it accepts."""

    def get_accept_list(self, request: Request) -> list[str]:
        return ["*/*"]


def download(name: str, content_type: str, chunks: Iterable[Any]) -> StreamingHttpResponse:
    """Stream a file. Only a generator is closed when the client gives up, and its query with it.

    A query left open would hold SQLite's kept connection to the past, and fail its next writes.
    """
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    closable = (chunk for chunk in chunks)
    return StreamingHttpResponse(closable, content_type=content_type, headers=headers)


@contextmanager
def blaming_the_request(field: str = "") -> Iterator[None]:
    """Turn a UserError into a 400, not a 409, for a request that can never be right."""
    try:
        yield
    except UserError as error:
        if isinstance(error, FieldError) and not field:
            raise ValidationError(dict(error.by_field())) from None
        raise ValidationError({field: str(error)} if field else str(error)) from None
