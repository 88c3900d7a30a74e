"""Says how a draft's file was read, and reads it again with another format or other columns."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import Any, NamedTuple, cast

from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from errpara.admin.corpus_forms import FILE_FIELDS, PASTED, ColumnsForm, HowToReadForm
from errpara.admin.forms import add_refusal
from errpara.campaigns import lifecycle
from errpara.campaigns.access import Rights
from errpara.campaigns.models import Campaign
from errpara.campaigns.names import is_free, numbered
from errpara.campaigns.pages import CampaignPage
from errpara.campaigns.registry import study_of
from errpara.campaigns.samples import ask_for_sample
from errpara.core.unseen import unseen
from errpara.corpus.languages import read_languages
from errpara.corpus.models import Corpus
from errpara.corpus.original_files import open_kept_file
from errpara.corpus.reader import PREVIEW_SENTENCES, Reading, Upload, notes_on
from errpara.corpus.storage import import_languages
from errpara.formats.corpora import FORMATS
from errpara.formats.corpora.base import Layout, Slot
from errpara.formats.corpora.columns import NOT_READ
from errpara.formats.corpora.headings import FROM, INTO
from errpara.formats.corpora.written_back import find_places
from evaluation.errors import UserError
from evaluation.text.language_names import language_name

PARTS_READ_AT_ONCE = 8  # 2 MB in all languages. More would hold up the overview
ALWAYS_TOLD = {"text": "Text", "id": "Id", "references": "References"}
LABELS = ALWAYS_TOLD | {
    "translation": "Your system",
    "systems": "Systems",
    "document": "Document",
    FROM: "Source language",
    INTO: "Target language",
}


class Account(NamedTuple):
    """How a file was read, in plain words."""

    facts: dict[str, str]
    notes: list[str]


def account_of(campaign: Campaign) -> Account | None:
    """Describe the file that a draft's corpus keeps. Of a large one, give only the format."""
    corpus, languages = campaign.corpus, campaign.languages()
    is_file = campaign.state == Campaign.State.DRAFT and corpus.file_options.get("name") != PASTED
    if not (is_file and (parts := corpus.file_parts.count())):
        return None
    facts = {"File": corpus.file_options["name"], "Format": FORMATS[corpus.file_format].label}
    if parts * len(languages) > max(PARTS_READ_AT_ONCE, len(languages)):
        return Account(facts, [])
    is_written = bool(campaign.target_language) and not corpus.system_names()
    found = {each.target_language: _read(each) for each in languages}
    for label in (*LABELS.values(), *["Translations go"] * is_written):
        said = {code: each.facts[label] for code, each in found.items() if label in each.facts}
        if len(set(said.values())) == 1 and len(said) == len(found):
            facts[label] = said.popitem()[1]
        elif said:
            facts[label] = "\n".join(f"{language_name(code)}: {it}" for code, it in said.items())
    notes = (note for each in found.values() for note in each.notes)
    # What one language does not read may be another's.
    told = (note for note in notes if not (languages[1:] and NOT_READ in note))
    return Account(facts, list(dict.fromkeys(told)))


def _read(campaign: Campaign) -> Account:
    corpus = campaign.corpus
    version = corpus.created_at, corpus.file_parts.aggregate(last=Max("pk"))["last"]
    return _account(corpus, campaign.target_language or corpus.target_language, version)


@lru_cache(maxsize=64)
def _account(corpus: Corpus, language: str, version: object) -> Account:
    if not corpus.file_parts.exists():
        return Account({}, [])
    with (document := open_kept_file(corpus, language)).stream:
        try:
            layout = FORMATS[corpus.file_format].read(document).layout
            if layout:
                find_places(document, corpus.file_format)
        except UserError as error:
            return Account({}, [str(error)])
    if not (layout and document.slot):
        where = "Into a copy of the file, each in its text’s place"
        return Account({"Translations go": where}, document.notes)
    facts = {
        label: _named(layout.columns[role], corpus.file_format)
        for role, label in LABELS.items()
        if role in ALWAYS_TOLD or layout.columns[role]
    }
    facts["Translations go"] = _destination(document.slot, layout, corpus.file_format)
    return Account(facts, document.notes)


def _named(headings: Sequence[str], file_format: str) -> str:
    kind = "key" if file_format == "jsonl" else "column"
    names = ", ".join(each if each.isdecimal() else f"“{each}”" for each in headings)
    return f"{kind.title()}{'s' * (len(headings) > 1)} {names}" if names else f"No {kind}"


def _destination(slot: Slot, layout: Layout, file_format: str) -> str:
    name = _named([slot.column], file_format)
    name, marked = name[0].lower() + name[1:], ", marked for review" * slot.is_peoples
    if slot.column not in layout.headings:
        return f"Into a new {name}{marked}"
    return f"Into the gaps of {name}{marked}" if slot.is_peoples else f"Into {name}"


def may_read_again(may: Rights) -> bool:
    """A folder of catalogues, or the corpus of a follow-up, is no single file to read again."""
    campaign, corpus = may.campaign, may.campaign.corpus
    is_draft = campaign.state == Campaign.State.DRAFT and not campaign.project.lead_id
    is_one_file = corpus.file_parts.exists() and "path" not in corpus.file_options
    return is_draft and is_one_file and may.see_file and may.user.has_perm("corpus.add_corpus")


class KeptFileForm(HowToReadForm):
    def __init__(self, data: Any, corpus: Corpus) -> None:
        options = corpus.file_options
        stored = {"file_format": corpus.file_format, "encoding": options["encoding"]}
        super().__init__(data or stored)
        self.corpus = corpus
        self.usual_columns = {} if data or corpus.editions.exists() else options["columns"]

    @contextmanager
    def files_to_read(self) -> Iterator[dict[str, list[Upload]]]:
        with (kept := open_kept_file(self.corpus, "")).stream:
            yield {name: [] for name in FILE_FIELDS} | {"source": [Upload(kept.name, kept.stream)]}


class ReadAgain(CampaignPage):
    slug, title, back_to = "reading", "Format and columns", "overview"
    is_shared = True

    def is_allowed(self) -> bool:
        return self.may.see_file

    def get(self, request: HttpRequest) -> HttpResponse:
        if not may_read_again(self.may):
            raise UserError("Only a draft’s file can be read again, by one who may add corpora.")
        corpus, preview = self.campaign.corpus, {}
        form = KeptFileForm(request.POST, corpus)
        languages = [each.target_language for each in self.campaign.languages()]
        read = partial(read_languages, source_language=corpus.source_language)
        if form.is_valid():
            try:
                with form.readings(corpus, list(filter(None, languages)), read) as readings:
                    if "use" in request.POST:
                        return self._use(readings)
                    shown = readings[0].sentences[:PREVIEW_SENTENCES]
                    preview = {"shown": shown, "notes": notes_on(readings)}
            except UserError as error:
                add_refusal(form, error)
        columns = form.layout and ColumnsForm(form.layout, form.roles)
        return self.show(form=form, columns=columns, **preview)

    post = get

    def _use(self, readings: list[Reading]) -> HttpResponse:
        """Move the draft to a new corpus. The old one stays, as it may hold more than its file."""
        campaign, old = self.campaign, self.campaign.corpus
        owner = cast("User", self.request.user)
        with unseen():
            name = next(filter(is_free, numbered(old.name)))
            corpus = import_languages(name=name, readings=readings, owner=owner)
            if campaign.has_languages:  # whose corpus cannot change
                campaign.corpus = corpus
                campaign = lifecycle.clone_campaign(campaign=campaign, name=name, owner=owner)
            else:
                lifecycle.configure(campaign=campaign, settings={"corpus": corpus})
        if campaign != self.campaign:
            messages.info(self.request, f"This is a new draft. You can delete {self.campaign}.")
        guide = study_of(campaign).guide
        if guide.can_sample() and not any(each.charges() for each in guide.of_languages()):
            ask_for_sample(campaign)
        messages.success(self.request, f"The file was read again, as the corpus {corpus}.")
        query = self.request.GET.urlencode()
        return redirect(campaign.get_absolute_url() + f"?{query}" * bool(query))
