from importlib import import_module

from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView

admin.autodiscover()
# These register themselves too. Django looks only for a module named admin in each app.
for module in ("accounts", "campaigns", "corpora", "sentences"):
    import_module(f"errpara.admin.{module}")

handler500 = "errpara.api.errors.server_error"
urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("admin/", admin.site.urls),
    path("api/v1/", include("errpara.api.urls")),
    path("", include("hits.urls")),
]
