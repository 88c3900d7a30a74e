"""Say whether a changed sentence is grammatical and still means what the original does."""

from hits.kinds.base import Content, ItemForm, Kind
from hits.kinds.fields import Word


def content(*, original: str, before: str, change: str, after: str) -> Content:
    return {"original": original, "before": before, "change": change, "after": after}


def columns(content: Content) -> dict[str, str]:
    return {"original": content["original"], "new": "{before}[[{change}]]{after}".format(**content)}


class YesOrNo(Word):
    SPELLINGS = {"y": "yes", "1": "yes", "true": "yes", "n": "no", "0": "no", "false": "no"}


class VerifyForm(ItemForm):
    vote = YesOrNo(
        choices=[("yes", "Yes"), ("no", "No")],
        error_messages=dict.fromkeys(["required", "invalid_choice"], "Choose Yes or No."),
    )

    typed_fields = ["vote"]


KIND = Kind(
    name="verify",
    title="Check the new sentences",
    summary="Say whether each changed sentence is grammatical and means what its original does.",
    form=VerifyForm,
    seconds_per_item=10,
    columns=columns,
    file_prompt="In Answer.vote, put yes if new is grammatical and means the same; else no.",
    choice_field="vote",
)
