from django.apps import AppConfig

from errpara.core.bulk import allow_long_lists


class CorpusConfig(AppConfig):
    name = "errpara.corpus"
    verbose_name = "Corpora"

    def ready(self) -> None:
        allow_long_lists()
