"""How a setting is declared. Files, forms, the API and the docs all read these declarations."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any, ClassVar, Generic, Self, TypeVar, overload

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from errpara.campaigns.models import Campaign
from hits.amounts import CENT, read_amount

T = TypeVar("T")


@dataclass(eq=False)
class Setting(Generic[T]):
    """One setting. Its `field`, of no table, gives the type, default, label, help and limits."""

    field: "models.Field[Any, Any]"
    is_changeable: bool = False  # even after work has begun
    by_language: bool = False  # each target language has its own
    is_main: bool = False  # most people change it, so it is not under Advanced
    is_list: bool = False  # of words, which TOML may give as an array
    empty_list: str = "none"
    is_file: bool = False  # it holds the text of a file
    is_private: bool = False  # left out of reports and bundles
    is_secret: bool = False  # left out of the API's replies too

    def __set_name__(self, group: type["Group"], name: str) -> None:
        self.group, self.name = group, name

    @overload
    def __get__(self, group: None, owner: type) -> Self: ...
    @overload
    def __get__(self, group: "Group", owner: type) -> T: ...
    def __get__(self, group: "Group | None", owner: type) -> "Self | T":
        return self.read(group.campaign) if group else self

    def __set__(self, group: "Group", value: T) -> None:
        self.write(group.campaign, value)

    @property
    def default(self) -> T:
        default: T = self.field.get_default()
        return default

    @property
    def label(self) -> str:
        return str(self.field.verbose_name or self.name.replace("_", " "))

    def read(self, campaign: Campaign) -> T:
        value: T = self.field.to_python(campaign.settings.get(self.name, self.default))
        return value

    def write(self, campaign: Campaign, value: T) -> None:
        campaign.settings[self.name] = str(value) if isinstance(value, Decimal) else value

    def clean(self, campaign: Campaign) -> None:
        """Store the value in its usual form, or raise ValidationError."""
        value: Any = campaign.settings.get(self.name, self.default)
        if (is_amount := isinstance(self.field, models.DecimalField)) and isinstance(value, str):
            value = read_amount(value, campaign.currency)
        value = self.field.clean(value, campaign)
        self.write(campaign, value.quantize(CENT) if is_amount and value is not None else value)


class Group:
    """Some of a campaign's settings, as typed attributes. A study inherits from several groups."""

    title: ClassVar[str] = ""  # of its section in a form
    declared: ClassVar[dict[str, Setting[Any]]]

    def __init_subclass__(cls) -> None:
        members = (each for group in cls.__mro__ for each in vars(group).values())
        cls.declared = {each.name: each for each in members if isinstance(each, Setting)}

    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign

    @classmethod
    def of(cls, campaign: Campaign) -> Self:
        return cls(campaign)

    def check(self) -> None:
        """Raise ValidationError if the values do not fit together. Overrides call super()."""


def count(
    label: str, default: int, help_text: str = "", *, least: int = 1, most: int, **options: Any
) -> Setting[int]:
    limits = [MinValueValidator(least), MaxValueValidator(most)]
    field: Any = models.PositiveIntegerField(
        label, default=default, help_text=help_text, validators=limits
    )
    return Setting(field, **options)


def minutes_allowed(default: int) -> Setting[int]:
    help_text = "How long a worker may hold a HIT."
    return count("minutes allowed", default, help_text, most=10_080, is_changeable=True)


def reward(default: str, label: str = "reward for a HIT") -> Setting[Decimal]:
    field: Any = models.DecimalField(
        label,
        max_digits=8,
        decimal_places=2,
        default=Decimal(default),
        validators=[MinValueValidator(0)],
    )
    return Setting(field, is_changeable=True)


def flag(label: str, default: bool, help_text: str = "", **options: Any) -> Setting[bool]:
    return Setting(models.BooleanField(label, default=default, help_text=help_text), **options)


def choice(
    label: str, default: models.TextChoices, help_text: str = "", **options: Any
) -> Setting[str]:
    field: Any = models.CharField(
        label, choices=type(default), default=default.value, help_text=help_text
    )
    return Setting(field, **options)


def line(
    label: str, help_text: str, *, default: str = "", longest: int, **options: Any
) -> Setting[str]:
    field: Any = models.CharField(
        label, max_length=longest, blank=True, default=default, help_text=help_text
    )
    return Setting(field, **options)


def lines(label: str, help_text: str, **options: Any) -> Setting[str]:
    return Setting(models.TextField(label, blank=True, help_text=help_text), **options)


def text_file(label: str, help_text: str, **options: Any) -> Setting[str]:
    return lines(label, help_text, is_file=True, is_private=True, is_secret=True, **options)
