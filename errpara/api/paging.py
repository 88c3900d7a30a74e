from rest_framework.exceptions import NotFound
from rest_framework.pagination import Cursor, CursorPagination
from rest_framework.request import Request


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
