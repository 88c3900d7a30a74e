from django.apps import AppConfig


class CampaignsConfig(AppConfig):
    name = "errpara.campaigns"
