"""The error-driven study, step by step."""

from typing import Any

from errpara.campaigns.steps import paraphrasing, round_trip, scoring, verifying
from errpara.campaigns.steps.base import Step

STEPS: list[type[Step[Any]]] = [
    round_trip.Prepare,
    round_trip.Translate,
    round_trip.BackTranslate,
    round_trip.FindSpans,
    paraphrasing.PostSpans,
    paraphrasing.CollectParaphrases,
    verifying.PostParaphrases,
    verifying.CollectJudgments,
    scoring.BuildVariants,
    scoring.TranslateVariants,
    scoring.ScoreVariants,
    scoring.RankVariants,
    scoring.Finish,
]
