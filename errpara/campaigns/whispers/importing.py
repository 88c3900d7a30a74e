"""Paraphrases made elsewhere, as one more method."""

from itertools import pairwise

from django.db import transaction

from errpara.campaigns.lifecycle import enrol_sentences, lock_campaign, rebuild_variants
from errpara.campaigns.models import Campaign, Output
from errpara.errors import UserError
from errpara.files.lines import read_lines
from errpara.files.text import TextFile
from errpara.methods import Operation

FAMILY = "Imported"


@transaction.atomic
def import_method(*, campaign: Campaign, name: str, file: TextFile) -> int:
    """Take a file that is line-aligned with the corpus. Importing under one name again replaces."""
    campaign, name = lock_campaign(campaign), name.strip()
    if not campaign.is_whispers:
        raise UserError(f"{campaign} has no methods. Create a campaign with the whispers preset.")
    enrol_sentences(campaign)
    planned = [recipe.name.casefold() for recipe in campaign.recipes()]
    methods = campaign.method_rows
    if (
        not 0 < len(name) <= 100
        or name.casefold() in planned
        or methods.filter(name__iexact=name).exclude(name=name, family=FAMILY)
    ):
        raise UserError(f"A method cannot be named '{name[:100]}' here. Choose another name.")

    entries = dict(campaign.entries.order_by("sentence").values_list("sentence__key", "pk"))
    lines = read_lines(file)
    numbers = _line_numbers(list(entries), len(lines))
    wanted = numbers[-1]
    if len(lines) < wanted or any(lines[wanted:]):
        raise UserError(
            f"{file.name} has {len(lines)} lines but the corpus has {wanted}. Give a paraphrase "
            "on each sentence’s line, and a blank line where there is none."
        )
    language = campaign.source_language
    step, _ = campaign.chain_steps.get_or_create(
        path=f"import:{name}",
        operation=Operation.IMPORT,
        source_language=language,
        language=language,
    )
    methods.get_or_create(name=name, family=FAMILY, last_step=step)
    step.outputs.all().delete()
    outputs = Output.objects.bulk_create(
        (
            Output(entry_id=entry, step=step, text=text, stage=Output.Stage.DONE)
            for number, entry in zip(numbers, entries.values(), strict=True)
            if (text := lines[number - 1])
        ),
        batch_size=1000,
    )
    rebuild_variants(campaign, campaign.entries.all())
    return len(outputs)


def _line_numbers(keys: list[str], line_count: int) -> list[int]:
    """Each sentence's line: its id if the file keeps the corpus's blank lines, else its place."""
    numbers = [int(key) for key in keys if key.isdecimal()]
    are_lines = len(numbers) == len(keys) and all(a < b for a, b in pairwise([0, *numbers]))
    return numbers if are_lines and numbers[-1] <= line_count else list(range(1, len(keys) + 1))
