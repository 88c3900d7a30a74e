from django.db import models

from errpara.campaigns.setting_groups import text_file
from errpara.formats.rewrites import read_memory
from errpara.formats.text import TextFile
from errpara.studies.variants.settings import TranslationSettings

PRESET = "improve"


class Settings(TranslationSettings):
    title = "Rewrites to learn from"
    memory = text_file("memory", "JSON Lines, each with text and rewrite.")

    def given_rewrites(self) -> list[tuple[str, str]]:
        return [row[:2] for row in read_memory(TextFile("The memory", self.memory))]


class ImproveStage(models.TextChoices):
    IMPROVE = "improve", "To be improved"
