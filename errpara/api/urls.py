import re
import threading
from collections.abc import Iterable
from functools import cache
from typing import Any

from django.urls import URLPattern, re_path
from django.views import View
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView
from rest_framework.routers import SimpleRouter

from errpara.api import errors
from errpara.api.views import campaigns, corpora, crowd, delivery, tables
from errpara.exports.files import EXPORTS
from errpara.exports.tables import TABLES
from errpara.formats.row_export import FORMATS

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


def _one_of(group: str, names: Iterable[str]) -> str:
    return f"(?P<{group}>{'|'.join(map(re.escape, names))})"


def _route(pattern: str, view: type[View], name: str, **options: Any) -> URLPattern:
    return re_path(f"^{pattern}$", view.as_view(**options), name=name)


CORPUS = f"corpora/(?P<name>{campaigns.NAME})"
CAMPAIGN = f"campaigns/(?P<name>{campaigns.NAME})"
EXTENSION = rf"\.{_one_of('extension', FORMATS)}"
WRITABLE_TABLES = {"spans": tables.SpanPages}

router = SimpleRouter()
router.register("campaigns", campaigns.CampaignViewSet)
router.register("campaigns", crowd.CrowdViewSet, basename="crowd")

app_name = "api"
urlpatterns = [
    _route("corpora/", corpora.Corpora, "corpora"),
    _route(f"{CORPUS}/", corpora.CorpusDetail, "corpus"),
    _route(f"{CORPUS}/sentences/", corpora.Sentences, "corpus-sentences"),
    _route(f"{CORPUS}/releases/", corpora.Releases, "corpus-releases"),
    _route(f"{CORPUS}/sentences{EXTENSION}", corpora.SentencesFile, "corpus-file"),
    *router.urls,
    _route(f"{CAMPAIGN}/languages/", campaigns.Languages, "languages"),
    _route(
        rf"{CAMPAIGN}/languages/(?P<language>[\w-]{{1,35}})/", campaigns.LanguageDetail, "language"
    ),
    _route(f"{CAMPAIGN}/members/", campaigns.Members, "members"),
    _route(rf"{CAMPAIGN}/pending\.txt", campaigns.PendingTexts, "pending"),
    _route(f"{CAMPAIGN}/translations/", campaigns.Translations, "translations"),
    _route(f"{CAMPAIGN}/delivery/", delivery.Delivery, "delivery"),
    _route(f"{CAMPAIGN}/source/", delivery.Source, "source"),
    _route(f"{CAMPAIGN}/overrule/", delivery.Overrule, "overrule"),
    _route(f"{CAMPAIGN}/links/", crowd.Links, "links"),
    _route(rf"{CAMPAIGN}/items\.csv", crowd.ItemsFile, "items"),
    *(
        _route(f"{CAMPAIGN}/{key}/", WRITABLE_TABLES.get(key, tables.TablePages), key, table=key)
        for key in TABLES
    ),
    _route(rf"{CAMPAIGN}/spans/(?P<id>[0-9]{{1,18}})/", tables.SpanDetail, "span"),
    _route(f"{CAMPAIGN}/{_one_of('table', TABLES)}{EXTENSION}", tables.TableFile, "file"),
    _route(f"{CAMPAIGN}/exports/{_one_of('file', EXPORTS)}", tables.ExportFile, "export"),
    _route("improve/", delivery.Improve, "improve"),
    _route("datasets/", campaigns.Datasets, "datasets"),
    _route("schema/", Schema, "schema"),
    _route(
        "docs/",
        SpectacularSwaggerSplitView,
        "docs",
        url_name="api:schema",
        template_name="errpara/api.html",
    ),
    re_path("", errors.no_such_route),
]
