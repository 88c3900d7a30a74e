"""Paraphrases made elsewhere, as one more method."""

from itertools import accumulate

from django.db import transaction
from django.db.models import QuerySet

from errpara.campaigns.lifecycle import enrol_sentences
from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import has_settings, study_of
from errpara.campaigns.states import lock_campaign
from errpara.core.bulk import NewRows
from errpara.corpus.additions import hold_corpus
from errpara.corpus.models import Corpus
from errpara.formats.corpora.aligned_files import as_lines
from errpara.formats.lines import read_lines
from errpara.formats.text import TextFile
from errpara.studies.whispers.chains import Operation
from errpara.studies.whispers.models import Method, Output
from errpara.studies.whispers.settings import Settings
from evaluation.errors import UserError
from evaluation.text.language_names import language_name

FAMILY = "Imported"
LINES_CHECKED = 200


def import_method(*, campaign: Campaign, name: str, file: TextFile) -> int:
    """Take a file that is line-aligned with the corpus. Importing under one name again replaces."""
    campaign.refuse_if_archive()
    if not has_settings(campaign, Settings):
        raise UserError(f"{campaign} has no methods. Create a campaign with the whispers preset.")
    with hold_corpus(campaign.corpus_id, wait=True):
        texts = _by_sentence(file, campaign.corpus)
        _check_language(file, texts, campaign.source_language)
        return _store(campaign, name.strip(), texts)


@transaction.atomic
def _store(campaign: Campaign, name: str, texts: list[str]) -> int:
    campaign = lock_campaign(campaign)
    methods = campaign.method_rows
    _check_name(campaign, name, others=methods.exclude(name=name, family=FAMILY))
    enrol_sentences(campaign)
    entries = list(campaign.entries.order_by("sentence").values_list("pk", flat=True))
    language = campaign.source_language
    step, _ = campaign.chain_steps.get_or_create(
        path=f"import:{name}",
        operation=Operation.IMPORT,
        source_language=language,
        language=language,
    )
    methods.get_or_create(name=name, family=FAMILY, last_step=step)
    step.outputs.all().delete()
    outputs = (
        Output(entry_id=entry, step=step, text=text, stage=Output.Stage.DONE)
        for entry, text in zip(entries, texts, strict=True)
        if text
    )
    count = NewRows(Output, outputs).insert()
    study_of(campaign).redo(campaign.entries.all())
    return count


@transaction.atomic
def rename_method(*, campaign: Campaign, name: str, new_name: str) -> None:
    """Rename an imported method, which keeps its ratings."""
    campaign, new_name = lock_campaign(campaign), new_name.strip()
    method = _imported(campaign, name)
    _check_name(campaign, new_name, others=campaign.method_rows.exclude(pk=method.pk))
    campaign.method_rows.filter(pk=method.pk).update(name=new_name)
    campaign.chain_steps.filter(pk=method.last_step_id).update(path=f"import:{new_name}")
    study_of(campaign).redo(campaign.entries.all())


@transaction.atomic
def remove_method(*, campaign: Campaign, name: str) -> None:
    """Remove an imported method. Its texts' ratings count again if it is imported again."""
    campaign = lock_campaign(campaign)
    _imported(campaign, name).last_step.delete()
    study_of(campaign).redo(campaign.entries.all())


def _imported(campaign: Campaign, name: str) -> Method:
    if method := campaign.method_rows.filter(name=name, family=FAMILY).first():
        return method
    raise UserError(f"{campaign} has no imported method '{name[:100]}'.")


def _check_name(campaign: Campaign, name: str, *, others: QuerySet[Method]) -> None:
    planned = [recipe.name.casefold() for recipe in Settings.of(campaign).recipes()]
    if not 0 < len(name) <= 100 or name.casefold() in planned or others.filter(name__iexact=name):
        raise UserError(f"A method cannot be named '{name[:100]}' here. Choose another name.")


def _by_sentence(file: TextFile, corpus: Corpus) -> list[str]:
    """Read a text for each sentence. The file keeps all the corpus's blank lines, or none."""
    lines = read_lines(as_lines(file))
    blanks = list(corpus.sentences.values_list("blank_lines_before", "blank_lines_after"))
    ends = list(accumulate(before + 1 + after for before, after in blanks))
    spread = [end - after - 1 for end, (_, after) in zip(ends, blanks, strict=True)]
    filled = {place for place, line in enumerate(lines) if line}
    fitting = {
        length: [lines[place] for place in places]
        for length, places in ((len(blanks), range(len(blanks))), (ends[-1], spread))
        if places[-1] < len(lines) and filled <= set(places)
    }
    readings = list(fitting.values())
    if len(lines) in fitting or (readings and readings[0] == readings[-1]):
        return fitting.get(len(lines), readings[0])
    raise UserError(
        f"{file.name} has {len(lines)} lines but the corpus has {ends[-1]}. Give a paraphrase "
        "on each sentence’s line, and a blank line where there is none."
    )


def _check_language(file: TextFile, texts: list[str], language: str) -> None:
    from evaluation.text.screening import screening_flags  # slow to import

    given = list(filter(None, texts))[:LINES_CHECKED]
    is_foreign = ["wrong language" in screening_flags(text, language) for text in given]
    # Short lines can be told only together.
    is_all_foreign = "wrong language" in screening_flags(" ".join(given)[:5000], language)
    if is_all_foreign or 2 * sum(is_foreign) > len(given):
        raise UserError(
            f"{file.name} does not read as {language_name(language)}. Give paraphrases in the "
            "corpus’s own language, not translations."
        )
