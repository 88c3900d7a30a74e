"""The source with the rewrites that people verified, and that help most languages."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple

from django.db.models import F, Max

from errpara.campaigns.exports import TEXT
from errpara.campaigns.models import Campaign
from errpara.corpus.catalogues import blank
from errpara.corpus.models import Sentence
from errpara.corpus.original_files import open_kept_file
from errpara.corpus.places import Places, comparable
from errpara.formats.corpora.base import Document, Segment
from errpara.formats.corpora.plain import laid_out
from errpara.formats.corpora.revised_sources import write_source
from errpara.formats.corpora.written_back import with_contents
from errpara.improving.choice import reproduces
from errpara.studies.models import Paraphrase, Selection, Variant
from errpara.studies.variants.delivered_files import (
    BYTES,
    FILE,
    LINES,
    ZIP,
    DeliveredFile,
    as_table,
    name_in,
    sentence_cells,
    shape_of,
    whole_file,
)
from errpara.studies.variants.delivery import as_delivered, check_deliverable, final_selections
from evaluation.errors import UserError
from evaluation.spans.variants import carry

# How the judge ends its reason for refusing a rewrite that is no worse.
TOO_LITTLE = "it gains too little."
AS_A_CATALOGUE = (
    "A changed msgid would orphan its translations, so the improved source is a catalogue for the "
    "source language, with each rewrite as a msgstr. Install it beside the other catalogues."
)


@dataclass
class Rewrite:
    text: str
    helps: list[str] = field(default_factory=list)  # the languages in which it is delivered
    harms: list[str] = field(default_factory=list)  # and those in which it was found worse
    is_verified: bool = False
    is_overrule: bool = False  # a researcher chose it

    def rank(self) -> tuple[int, int, bool]:
        return len(self.helps), -len(self.harms), self.is_overrule


class Source(NamedTuple):
    contents: bytes
    unwritten: set[str]  # the ids of the sentences that keep their text in it


def choose_rewrites(campaign: Campaign) -> dict[str, Rewrite]:
    """Give each sentence, by its id, the verified rewrite that is delivered in most languages.

    These must outnumber the languages in which it is worse.
    """
    languages, verified = campaign.languages(), _verified(campaign.main)
    offers: defaultdict[str, dict[str, Rewrite]] = defaultdict(dict)
    for language in languages:
        changed = final_selections(language).filter(variant__number__gt=0)
        for selection in changed.iterator(1000):
            sentence, variant = selection.entry.sentence, selection.variant
            changes = {(sentence.text, *each) for each in variant.replacements}
            is_whole = (sentence.text, variant.text) in verified
            is_overrule = selection.by == Selection.By.RESEARCHER
            rewrite = offers[sentence.key].setdefault(variant.text, Rewrite(variant.text))
            rewrite.is_overrule |= is_overrule
            rewrite.is_verified |= is_overrule or is_whole or changes <= verified
            rewrite.helps.append(language.target_language)
    for language in languages:
        for key, text in _found_worse(language):
            if worse := offers.get(key, {}).get(text):
                worse.harms.append(language.target_language)
    usable = {
        key: [e for e in own.values() if e.is_verified and len(e.helps) > len(e.harms)]
        for key, own in offers.items()
    }
    return {key: max(own, key=Rewrite.rank) for key, own in usable.items() if own}


def _verified(campaign: Campaign) -> set[tuple[Any, ...]]:
    """What most of its voters accepted: a text with its rewrite, or with a replacement in it.

    A rewrite that is carried to a lightly edited text stays verified.
    """
    accepted = Paraphrase.objects.of(campaign).filter(status=Paraphrase.Status.ACCEPTED)
    voted: Any = accepted.filter(yes_votes__gt=0).annotate(original=F("entry__sentence__text"))
    verified: set[tuple[Any, ...]] = {
        (each.original, each.start, each.end, each.text)
        if each.span_id
        else (each.original, each.text)
        for each in voted.iterator(1000)
        if each.share_in_favour > 0.5
    }
    rewrites = defaultdict(set)
    for text, rewrite in (each for each in verified if len(each) == 2):
        rewrites[text].add(rewrite)
    edited = Sentence.all_releases.filter(corpus=campaign.corpus).exclude(earlier_text="")
    for text, earlier in edited.order_by("pk").values_list("text", "earlier_text"):
        rewrites[text] |= {carry(earlier, each, text) for each in rewrites[earlier]} - {None}
        verified.update((text, each) for each in rewrites[text])
    return verified


def _found_worse(language: Campaign) -> Iterator[tuple[str, str]]:
    """Yield the id and text of each rewrite that changed a translation and lost to the original.

    Losing to another system's translation says nothing of the rewrite.
    """
    kept = final_selections(language).filter(variant__number=0).exclude(why__endswith=TOO_LITTLE)
    both = kept.values_list("entry", "variant__translation", as_delivered("variant__"))
    originals = {entry: own for entry, own, given in both if reproduces(own, given)}
    tried = Variant.objects.of(language).filter(number__gt=0).exclude(translation="", failure="")
    rows = tried.values_list("entry", "entry__sentence__key", "text", "translation")
    for entry, key, text, translation in rows.iterator(1000):
        if entry in originals and not reproduces(originals[entry], translation):
            yield key, text


def deliver_source(
    campaign: Campaign, shape: str = "", *, may_see_file: bool = True
) -> DeliveredFile:
    """Make the file of the improved source, by default in the corpus's own shape."""
    campaign = campaign.main
    if shape == ZIP:
        raise UserError("The improved source is one file, so it comes in no zip. Ask for the file.")
    check_deliverable(max(campaign.languages(), key=Campaign.has_translated))
    corpus, rewrites = campaign.corpus, choose_rewrites(campaign)
    stem = f"{campaign.name}.{campaign.source_language}"
    shape, unwritten = shape_of(campaign, shape, may_see_file=may_see_file), set[str]()
    if shape == FILE:
        written, unwritten = _write(campaign, {key: each.text for key, each in rewrites.items()})
        name = corpus.file_options["name"]
        if corpus.file_format in ("po", "qt") or "path" in corpus.file_options:
            name = name_in(corpus, campaign.source_language)
        file = DeliveredFile(name, BYTES, [written], [])
    elif shape == LINES:
        lines = (f"{line}\n".encode() for line in _lines(_sentences(campaign), rewrites))
        file = DeliveredFile(f"{stem}.txt", TEXT, lines, [])
    else:
        rows = (_row(each, rewrites.get(each.key)) for each in _sentences(campaign))
        file = as_table(stem, ["improved_text", "helps"], rows)
    improved, total = len(rewrites) - len(unwritten), corpus.sentences.count()
    count = f"Source texts improved: {improved:,} of {total:,}."
    return file._replace(notices=[*source_notices(campaign, unwritten, shape), count])


def source_notices(campaign: Campaign, unwritten: set[str], shape: str) -> list[str]:
    notices = [AS_A_CATALOGUE] if shape == FILE and campaign.corpus.file_format == "po" else []
    if unwritten:
        notices.append(
            f"Rewrites left out of the file: {len(unwritten):,}. Their messages have plurals or "
            "segments, or markup or line breaks that cannot be put back safely. The table has them."
        )
    if not all(each.has_finished for each in campaign.languages()):
        notices.append("The campaign has not finished, so the improved source may still change.")
    if campaign.has_simulated_workers():
        notices.append("Simulated workers had a hand in this campaign.")
    return notices


def unwritten_rewrites(campaign: Campaign, rewrites: Mapping[str, Rewrite]) -> set[str]:
    """The ids of the sentences that keep their text in the file, although they have a rewrite."""
    if not rewrites:
        return set()
    version = campaign.created_at, campaign.corpus.file_parts.aggregate(Max("pk"))["pk__max"]
    return _unwritten(campaign, frozenset((k, each.text) for k, each in rewrites.items()), version)


@lru_cache(maxsize=2)  # as someone turns the pages, since writing the file is slow
def _unwritten(campaign: Campaign, texts: frozenset[tuple[str, str]], version: object) -> set[str]:
    return _write(campaign, dict(texts)).unwritten


def _write(campaign: Campaign, texts: Mapping[str, str]) -> Source:
    """Write the rewrites into the main campaign's file."""
    corpus, sentences = campaign.corpus, _sentences(campaign)
    places, keys = Places(sentences, corpus.file_format), {}

    def lookup(segment: Segment) -> str | None:
        if not ((sentence := places.take(segment)) and sentence.key in texts):
            return None
        keys[sentence.key] = segment
        return texts[sentence.key]

    with (kept := open_kept_file(corpus, campaign.target_language)).stream:
        document = _to_revise(kept, campaign, sentences)
        written = write_source(document, corpus.file_format, lookup)
    refused = set(map(id, document.suggested))
    done = {key for key, segment in keys.items() if id(segment) not in refused}
    return Source(written, texts.keys() - done)


def known_texts(campaign: Campaign) -> set[str]:
    """Every text that an improved source of the campaign may have had, now or earlier."""
    variants = Variant.objects.filter(entry__campaign__project=campaign.project_id)
    paraphrases = Paraphrase.objects.of(campaign.main).filter(span=None)
    rows = (variants, paraphrases, Sentence.all_releases.filter(corpus=campaign.main.corpus))
    return {text for each in rows for text in each.values_list("text", flat=True)}


def _to_revise(kept: Document, campaign: Campaign, sentences: list[Sentence]) -> Document:
    """The file with every sentence in it. Of one among several catalogues, only its template."""
    corpus, document = campaign.corpus, kept
    if len(sentences) > corpus.file_options.get("sentences", 0):
        is_text = corpus.file_format == "text"
        whole = laid_out(kept, _lines(sentences, {})) if is_text else whole_file(campaign)
        document = replace(with_contents(kept, whole), named_encoding="")
    if corpus.file_format != "po" and "path" not in corpus.file_options:
        return document
    texts = {comparable(each.text) for each in sentences}
    language = corpus.source_language if corpus.file_format == "po" else ""
    return blank(document, corpus.file_format, language, lambda text: comparable(text) in texts)


def _sentences(campaign: Campaign) -> list[Sentence]:
    return list(campaign.corpus.sentences.defer("outputs", "known_errors"))


def _lines(sentences: list[Sentence], rewrites: Mapping[str, Rewrite]) -> Iterator[str]:
    for each in sentences:
        yield from [""] * each.blank_lines_before
        is_changed = each.key in rewrites or "\n" in each.text
        yield " ".join(rewrites.get(each.key, each).text.splitlines()) if is_changed else each.text
        yield from [""] * each.blank_lines_after


def _row(sentence: Sentence, rewrite: Rewrite | None) -> dict[str, str]:
    rewrite = rewrite or Rewrite(sentence.text)
    return sentence_cells(sentence) | {
        "improved_text": rewrite.text,
        "helps": ", ".join(rewrite.helps),
    }
