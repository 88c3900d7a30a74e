import threading
from functools import cache
from typing import Any

from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.views import SpectacularJSONAPIView

from errpara.children import in_child

_one_at_a_time = threading.Lock()


def generate_schema() -> Any:
    return SchemaGenerator().get_schema(public=True)


@cache
def _schema() -> Any:
    return in_child(generate_schema)


class OnceGenerator(SchemaGenerator):
    """The schema is the same for everyone, and takes a second and 7 MB to make."""

    def get_schema(self, request: Any = None, public: bool = False) -> Any:
        with _one_at_a_time:
            return _schema()


class Schema(SpectacularJSONAPIView):
    generator_class = OnceGenerator
