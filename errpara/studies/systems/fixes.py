"""Turns the errors that people marked in one system into a campaign that mends them."""

from collections import defaultdict

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils.text import slugify

from errpara.campaigns.access import borrows
from errpara.campaigns.follow_ups import follow_up
from errpara.campaigns.models import BY_FILE, Campaign
from errpara.campaigns.registry import has_settings
from errpara.corpus.filled_files import left_alone
from errpara.corpus.models import Sentence
from errpara.corpus.original_files import copy_kept_file
from errpara.formats.corpora import CATALOGUES
from errpara.studies.models import RatedText
from errpara.studies.systems.outputs import has_texts, system_names
from errpara.studies.systems.results import Results
from errpara.studies.systems.settings import Settings
from evaluation.error_marks import weight
from evaluation.errors import UserError
from evaluation.text.ranges import Range, respaced

COPIED = "key document text context references blank_lines_before blank_lines_after"

Places = dict[str, list[list[int]]]


def fix_errors(
    *, campaign: Campaign, system: str = "", engine: str = "", owner: User | None = None
) -> Campaign:
    """Draft a campaign that mends the errors marked in a system, by default in the worst.

    The paraphrases must go through the same system. So the engine is by default that system if
    errpara ran it, and otherwise the researcher, by file.
    """
    if not has_settings(campaign, Settings):
        raise UserError(f"Nobody marked errors in {campaign}, whose preset is {campaign.preset}.")
    results, names = Results(campaign), system_names(campaign)
    system = system or (results.ranking[-1].system if results.ranking else names[0])
    if system not in names:
        raise UserError(f"{campaign} has no system '{system}'. Use one of: {', '.join(names)}.")
    if not has_texts(campaign):
        raise UserError(
            f"{campaign} has ratings but no texts. Import the texts as a corpus, create a campaign "
            "on it with the preset systems, and import the ratings there."
        )
    outputs = RatedText.objects.of(campaign).filter(key=system)
    if not (errors := _marked_places(results, outputs)):
        raise UserError(
            f"No rater who counts has marked words of {system}, so there is nothing to fix."
        )
    text_of = dict(outputs.values_list("entry", "text"))
    sentences = [
        Sentence(
            **{name: getattr(entry.sentence, name) for name in COPIED.split()},
            supplied_translation=text_of.get(entry.pk, ""),
            known_errors=errors.get(entry.pk, {}),
        )
        for entry in campaign.entries.select_related("sentence").order_by("sentence")
    ]
    own = system if system in Settings.of(campaign).engine_names else BY_FILE

    def copy_file(fixing: Campaign) -> None:
        viewer = fixing.corpus.owner
        is_withheld = borrows(viewer, campaign.corpus) if viewer else campaign.is_borrowed
        shape_only = is_withheld or not _has_place(campaign, sentences)
        copy_kept_file(campaign.corpus, to=fixing.corpus, shape_only=shape_only, system=system)

    return follow_up(
        campaign=campaign,
        name=f"{campaign.name}-fix-{slugify(system)}".rstrip("-"),
        description=f"The output of {system}, with the errors that were marked in {campaign}.",
        sentences=sentences,
        preset="targeted",
        settings={"detector": "known", "engine": engine or own},
        owner=owner,
        furnish=copy_file,
    )


def _has_place(campaign: Campaign, sentences: list[Sentence]) -> bool:
    """Whether the file can take the system's output. A table can, in a new column if need be.

    A catalogue has one place for a text, which a person or another system may have filled.
    """
    corpus = campaign.corpus
    if corpus.file_format not in CATALOGUES:
        return True
    kept = left_alone(corpus, campaign.target_language).kept
    supplied = dict(corpus.sentences.values_list("key", "supplied_translation"))
    return all(
        supplied[each.key] in ("", each.supplied_translation)
        and not (each.known_errors and kept.get(each.key))
        for each in sentences
    )


def _marked_places(results: Results, outputs: QuerySet[RatedText]) -> dict[int, Places]:
    """Find what the raters who count marked, but for errors that cost nothing or have no place."""
    weights = results.settings.weights
    stored = {(each.entry_id, each.key): each for each in outputs.select_related("entry__sentence")}
    found: defaultdict[int, defaultdict[str, set[Range]]] = defaultdict(lambda: defaultdict(set))
    for system, given, _ in results.credits:
        if not (output := stored.get((given.entry_id or 0, system))):
            continue
        for mark in given.errors:
            if mark.start is None or mark.end is None or weight(mark, weights) == 0:
                continue
            side = "text" if mark.is_in_source else "translation"
            own = output.entry.sentence.text if mark.is_in_source else output.text
            if place := respaced(Range(mark.start, mark.end), given.text_under(mark) or own, own):
                found[output.entry_id][side].add(place)
    return {
        entry: {side: [list(each) for each in sorted(places)] for side, places in own.items()}
        for entry, own in found.items()
    }
