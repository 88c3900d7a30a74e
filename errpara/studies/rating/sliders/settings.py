import re
from collections.abc import Sequence
from typing import ClassVar, Self

from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import study_of
from errpara.campaigns.setting_groups import Group, count, flag, line, minutes_allowed, reward
from errpara.core.validation import as_validation_error
from errpara.studies.models import Scale
from evaluation.errors import UserError
from evaluation.statistics.rating_tasks import Plan, plan


class RatingSettings(Group):
    title = "Rating"
    possible_scales: ClassVar[Sequence[str]] = [Scale.TRANSLATION_ADEQUACY.value]
    usual_scales: ClassVar[Sequence[str]] = []
    shows_context: ClassVar[bool] = True  # a sentence's note, or the sentences around it

    scales = line(
        "scales",
        "Any of adequacy, fluency and translation-adequacy, or none. Blank is all three "
        "for Whispers. Other campaigns can have translation-adequacy, before and after.",
        longest=100,
        is_list=True,
        is_changeable=True,
    )
    rating_tasks = count(
        "most tasks",
        27,
        "For each scale and language pair. Beyond it, a sample.",
        most=10_000,
        is_changeable=True,
    )
    candidates_per_task = count(
        "candidates in a task",
        88,
        "They are spread evenly over the tasks.",
        most=200,
        is_changeable=True,
    )
    controls_per_task = count("controls in a task", 12, least=0, most=100, is_changeable=True)
    ratings_per_task = count("raters for a task", 4, most=50, is_changeable=True)
    tasks_per_rater = count(
        "tasks for a rater", 2, "On each scale.", most=10_000, is_changeable=True
    )
    shows_score = flag("show the slider’s number", False, is_changeable=True)
    rating_minutes = minutes_allowed(120)
    rating_reward = reward("4.00")

    @classmethod
    def of(cls, campaign: Campaign) -> Self:
        """The settings of the campaign's own study, which may override what several share."""
        own = study_of(campaign).settings
        return own if isinstance(own, cls) else cls(campaign)

    @property
    def rating_scales(self) -> list[str]:
        """The sliders on which the campaign's texts are rated."""
        possible = self.possible_scales
        named = re.findall(r"[^\s,;]+", self.scales.lower()) or self.usual_scales
        if unknown := set(named) - {*possible, "none"}:
            raise UserError(
                f"'{min(unknown)}' is no scale here. Use {', '.join(possible)} or none."
            )
        return [scale for scale in possible if scale in named]

    @property
    def full_plan(self) -> Plan:
        """The raters and ratings that one scale takes, if all its tasks are filled."""
        return plan(
            tasks=self.rating_tasks,
            candidates_per_task=self.candidates_per_task,
            redundancy=self.ratings_per_task,
            tasks_per_rater=self.tasks_per_rater,
        )

    def check(self) -> None:
        with as_validation_error("scales"):
            self.scales = self.scales and (" ".join(self.rating_scales) or "none")
        super().check()
