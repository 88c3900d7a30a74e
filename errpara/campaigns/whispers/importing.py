"""Paraphrases made elsewhere, as one more method."""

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

    entries = dict(campaign.entries.values_list("sentence__key", "pk"))
    lines, wanted = read_lines(file), max(map(int, entries))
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
            for key, entry in entries.items()
            if (text := lines[int(key) - 1])
        ),
        batch_size=1000,
    )
    rebuild_variants(campaign, campaign.entries.all())
    return len(outputs)
