from django.db import models

from errpara.campaigns.setting_groups import (
    Group,
    choice,
    count,
    line,
    lines,
    minutes_allowed,
    reward,
)
from errpara.campaigns.settings import CommonSettings, Engine
from errpara.studies.models import Scale
from errpara.studies.rating.sliders.settings import RatingSettings
from errpara.studies.whispers.chains import PAPER_PIVOTS, SYNTAX, Recipe, plan_methods


class ChoosingMethods(Group):
    title = "Whispers: methods"

    class Screening(models.TextChoices):
        OFF = "off", "Keep every sentence"
        FLAGS = "flags", "Discard those with a URL, code, markup, personal data or another language"
        PEOPLE = "people", "Discard those, and have a worker keep or discard the rest"

    pivots = line(
        "pivots",
        "Codes of the languages to translate through, such as fr de. Each adds three methods, and "
        "needs bilingual workers. The paper’s six make a large study.",
        default=PAPER_PIVOTS,
        longest=200,
        is_main=True,
        is_list=True,
    )
    methods = line(
        "methods",
        "Separated by commas: names such as NMT French, or the families Expert, "
        "Non-Expert, HT, PE, NMT, Multi-Hop and Grounded. Blank is all, and none is none.",
        longest=2000,
        is_main=True,
        is_list=True,
    )
    chains = lines(
        "your own chains",
        f"One a line, as in: Twice = mt:es > mt:back > rewrite. A step is {SYNTAX}.",
        is_list=True,
    )
    screening = choice("screening", Screening.OFF)
    texts_per_hit = count("texts in a HIT", 10, most=50)

    def recipes(self) -> list[Recipe]:
        source = self.campaign.source_language
        return plan_methods(
            source=source, pivots=self.pivots, chosen=self.methods, chains=self.chains
        )


class PayingWriters(Group):
    title = "Whispers: writing HITs"
    writing_minutes = minutes_allowed(90)
    screening_reward = reward("0.30", "reward for a screening HIT")
    writing_reward = reward("2.00", "reward for a rewriting HIT")
    specialist_reward = reward("4.00", "reward for a translator’s or an expert’s HIT")


class Settings(Engine, ChoosingMethods, PayingWriters, RatingSettings, CommonSettings):
    possible_scales = usual_scales = Scale.values
    shows_context = False  # as in the paper
