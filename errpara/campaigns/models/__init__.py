from errpara.campaigns.models.campaign import (
    BY_FILE,
    DEFAULT_PRESET,
    DEFAULT_SEED,
    Campaign,
    Component,
    StepTime,
)
from errpara.campaigns.models.entries import Entry
from errpara.campaigns.models.records import (
    KeptFigures,
    LostRequest,
    Receipt,
    Sample,
    TokenUse,
    Translation,
)

__all__ = [
    "BY_FILE",
    "DEFAULT_PRESET",
    "DEFAULT_SEED",
    "Campaign",
    "Component",
    "Entry",
    "KeptFigures",
    "LostRequest",
    "Receipt",
    "Sample",
    "StepTime",
    "TokenUse",
    "Translation",
]
