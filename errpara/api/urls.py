from django.urls import path, re_path
from drf_spectacular.views import SpectacularJSONAPIView
from rest_framework.routers import SimpleRouter

from errpara.api import views
from errpara.api.tables import TABLES
from errpara.files.tables import FORMATS

router = SimpleRouter()
router.register("campaigns", views.CampaignViewSet)

app_name = "api"
urlpatterns = [
    *router.urls,
    *(
        path(f"campaigns/<str:name>/{table}/", views.TablePages.as_view(table=table), name=table)
        for table in TABLES
    ),
    re_path(
        rf"^campaigns/(?P<name>[^/]+)/(?P<table>{'|'.join(TABLES)})"
        rf"\.(?P<extension>{'|'.join(FORMATS)})$",
        views.TableFile.as_view(),
        name="file",
    ),
    path("schema/", SpectacularJSONAPIView.as_view(), name="schema"),
    re_path(r"^(?:.*/)?$", views.no_such_route),
]
