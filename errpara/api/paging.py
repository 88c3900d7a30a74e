from rest_framework.pagination import CursorPagination


class CursorPaging(CursorPagination):
    ordering = "pk"
    page_size = 200
    page_size_query_param = "page_size"
    max_page_size = 1000
