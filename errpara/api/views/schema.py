import threading
from functools import cache
from typing import Any

from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.views import SpectacularJSONAPIView

_one_at_a_time = threading.Lock()


@cache
def _schema() -> Any:
    return SchemaGenerator().get_schema(public=True)


class OnceGenerator(SchemaGenerator):
    """Makes the schema once, since it is the same for everyone and takes a second and 7 MB."""

    def get_schema(self, request: Any = None, public: bool = False) -> Any:
        with _one_at_a_time:
            return _schema()


class Schema(SpectacularJSONAPIView):
    generator_class = OnceGenerator
