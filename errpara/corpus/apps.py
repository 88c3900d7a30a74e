from django.apps import AppConfig


class CorpusConfig(AppConfig):
    name = "errpara.corpus"
    verbose_name = "Corpora"
