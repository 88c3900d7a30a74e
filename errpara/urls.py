from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView

handler500 = "errpara.api.errors.server_error"
urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("admin/", admin.site.urls),
    path("api/v1/", include("errpara.api.urls")),
    path("", include("hits.urls")),
]
