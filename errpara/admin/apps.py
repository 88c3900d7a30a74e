from django.contrib.admin import apps


class AdminConfig(apps.SimpleAdminConfig):
    """Leaves it to `errpara.urls` to register the pages, so that commands start without them."""

    default_site = "errpara.admin.site.ResearchSite"
