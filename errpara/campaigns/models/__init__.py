from errpara.campaigns.models.campaign import Campaign, Component, StepTime
from errpara.campaigns.models.results import (
    Entry,
    ErrorSpan,
    Judgment,
    Paraphrase,
    Translation,
    Variant,
)

__all__ = [
    "Campaign",
    "Component",
    "Entry",
    "ErrorSpan",
    "Judgment",
    "Paraphrase",
    "StepTime",
    "Translation",
    "Variant",
]
