from django.apps import AppConfig
from django.conf import settings


class CampaignsConfig(AppConfig):
    name = "errpara.campaigns"

    def ready(self) -> None:
        from errpara.engines.registry import register_translators

        register_translators(settings.ERRPARA_ENGINES)
