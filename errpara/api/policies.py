"""The classes that REST_FRAMEWORK names: who may call, how often, with what, and paging."""

from typing import Any

from django.conf import settings
from rest_framework import parsers
from rest_framework.exceptions import NotFound, ParseError
from rest_framework.pagination import Cursor, CursorPagination
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.throttling import UserRateThrottle

from hits.models import Membership


class CanViewCampaigns(BasePermission):
    """Lets researchers in. Each view then asks `errpara.campaigns.access` what is theirs."""

    message = "Ask a campaign’s owner to add you, or an admin to make you a researcher."

    def has_permission(self, request: Request, view: object) -> bool:
        user = request.user
        return user.is_authenticated and (
            any(user.has_module_perms(app) for app in ("campaigns", "corpus"))
            or Membership.objects.filter(user=user).exists()
        )


class Throttle(UserRateThrottle):
    def get_rate(self) -> str:
        return str(settings.API_RATE)


class JSONParser(parsers.JSONParser):
    def parse(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        try:
            return super().parse(*args, **kwargs)
        except RecursionError:
            raise ParseError("The JSON is nested too deeply.") from None


class CursorPaging(CursorPagination):
    ordering = "pk"
    page_size = 200
    page_size_query_param = "page_size"
    max_page_size = 1000

    def decode_cursor(self, request: Request) -> Cursor | None:
        cursor = super().decode_cursor(request)
        try:
            if cursor and cursor.position is not None:
                int(cursor.position)
        except ValueError:
            raise NotFound(self.invalid_cursor_message) from None
        return cursor
