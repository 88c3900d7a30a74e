"""Builds a campaign again from a bundle, as an archive: to be read, and never run or paid."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, cast
from zipfile import ZipFile

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import DataError, IntegrityError, models, transaction
from django.db.models import F
from django.utils import timezone

from errpara.campaigns.configuration import value_of
from errpara.campaigns.editions import name_of_edition
from errpara.campaigns.exports import Record
from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.progress import measure_progress
from errpara.campaigns.registry import study_of
from errpara.campaigns.reports.report import build_report
from errpara.campaigns.settings import TERMS
from errpara.core.bulk import in_parts, save_all
from errpara.core.locks import lock
from errpara.core.unseen import Unseen, unseen
from errpara.corpus.models import Corpus
from errpara.exports.bundle_reader import Bundle, Damaged
from errpara.exports.records import CAMPAIGN, MANIFEST
from errpara.exports.values import check_storable, cleaner, public_values
from evaluation.errors import UserError
from hits.access import Role, grant
from hits.models import Assignment, Batch, Payment, Project, Worker
from hits.models.people import new_pseudonym

Field = models.Field[Any, Any]

BATCH_ROWS = 500

# What the figures raise when each row is sound, but the rows do not agree.
CONTRADICTIONS = (UserError, ArithmeticError, LookupError, TypeError, ValueError)

# A lease that ran out would change the archive.
NEVER = datetime(9000, 1, 1, tzinfo=UTC)


def import_bundle(*, stream: IO[bytes], name: str = "", owner: User | None = None) -> Campaign:
    """Import a bundle, all or nothing. Importing the same one again gives the same campaign.

    With no `name`, it keeps the bundle's, with a number if that is taken.
    """
    bundle = Bundle(stream)
    identity = {"digest": bundle.digest, "importer": owner.pk if owner else 0}
    with lock("import a bundle", wait=True):
        same = Campaign.objects.filter(**{f"origin__{k}": v for k, v in identity.items()})
        same = same.filter(edition_of=None)
        if existing := (same.filter(name=name) if name else same).last():
            return existing
        if name:
            _check_name(name)
        origin = {key: bundle.manifest[key] for key in ("errpara", "state", "committed")}
        with unseen() as hidden:
            campaign = _Import(bundle, name, owner, origin | identity, hidden).run()
            if owner:
                grant(project=campaign.project, user=owner, role=Role.OWNER)
    return campaign


def _check_name(name: str) -> None:
    try:
        Campaign._meta.get_field("name").run_validators(name)
    except ValidationError as error:
        raise UserError(f"name: {error.messages[0]}") from None
    if Campaign.objects.filter(name=name).exists():
        raise UserError(f"A different campaign is already named '{name}'. Choose another name.")


def _free_name(model: type[Campaign | Corpus], name: str) -> str:
    names = (f"{name[:90]} ({number})" if number > 1 else name for number in count(1))
    return next(each for each in names if not model.objects.filter(name=each).exists())


class _Import:
    """Stores rows in the order of their old ids, since figures depend on that order."""

    def __init__(
        self, bundle: Bundle, name: str, owner: User | None, origin: dict[str, Any], hidden: Unseen
    ) -> None:
        self._bundle, self._name, self._owner, self._origin = bundle, name, owner, origin
        self._hidden = hidden
        self._new_ids: defaultdict[type[models.Model], dict[int, int]] = defaultdict(dict)
        self._unsaved: dict[int, models.Model] = {}
        self._corpora: list[Corpus] = []
        self._campaigns: list[Campaign] = []
        self._sources: dict[int, Any] = {}  # old ids. An entry may be older than its source

    def run(self) -> Campaign:
        for record in self._bundle.records:
            try:
                self._store(record)
            except (IntegrityError, DataError) as error:
                raise Damaged(record.file, error) from None
        self._link_sources()
        campaign = self._campaigns[0]
        campaign.refresh_from_db()
        try:
            measure_progress(campaign)
            for each in campaign.languages():
                build_report(each)
        except CONTRADICTIONS as error:
            raise Damaged("records", "they do not add up to a report") from error
        return campaign

    def _store(self, record: Record) -> None:
        fields = [cast(Field, record.model._meta.get_field(n)) for n in record.fields.split()]
        readers = {field: self._reader(record, field) for field in fields}
        last = 0
        for number, row in enumerate(self._bundle.rows(record), start=1):
            try:
                check_storable(row)
                if type(row.get("id")) is not int or row["id"] <= last:
                    raise ValidationError("ids must rise")
                if record.model is Entry and (source := row.pop("source", None)) is not None:
                    self._sources[row["id"]] = source
                values = {
                    f.attname: read(row[f.name]) for f, read in readers.items() if f.name in row
                }
                if record is CAMPAIGN:
                    values["settings"] = public_values(row)
            except (ValidationError, ValueError, OverflowError) as error:
                fault = error.messages[0] if isinstance(error, ValidationError) else error
                raise Damaged(f"{record.file}, line {number}", fault) from None
            last = row["id"]
            self._unsaved[last] = self._localise(record.model(**values), last)
            if len(self._unsaved) == BATCH_ROWS:
                self._save(record.model)
        self._save(record.model)

    def _link_sources(self) -> None:
        """Tie each further language's entries to the main campaign's with the same text.

        A link is checked before it is stored, since a loop could not be deleted again.
        """
        ids, (main, *editions) = self._new_ids[Entry], self._campaigns
        entries = Entry.objects.filter(campaign__in=self._campaigns)
        if entries.exclude(sentence__corpus=F("campaign__corpus")).exists():
            raise Damaged("entries", "a sentence is not in the corpus of its language")
        if any(type(old) is not int or old not in ids for old in self._sources.values()):
            raise Damaged("entries", "a source is not in the bundle")
        texts = entries.values_list("pk", "sentence__text")
        for some in in_parts(list(self._sources.items())):
            links = {ids[old]: ids[source] for old, source in some}
            own = dict(texts.filter(pk__in=links, campaign__in=editions))
            theirs = dict(texts.filter(pk__in=links.values(), campaign=main))
            if any(pk not in own or own[pk] != theirs.get(source) for pk, source in links.items()):
                raise Damaged("entries", "a source is not the same sentence in the first language")
            save_all([Entry(pk=pk, source_id=source) for pk, source in links.items()], ["source"])

    @transaction.atomic
    def _save(self, model: type[models.Model]) -> None:
        if model in (Corpus, Campaign):
            for row in self._unsaved.values():
                self._hidden.add(row)
        else:
            model._base_manager.bulk_create(self._unsaved.values())
        self._new_ids[model].update((old, row.pk) for old, row in self._unsaved.items())
        self._unsaved.clear()

    def _reader(self, record: Record, field: Field) -> Callable[[Any], Any]:
        target = record.ids.get(field.name) or field.related_model
        if not target:
            return cleaner(field, f"{record.model.__name__}.{field.name}")

        def new_id(old: Any) -> int | None:
            if old is None and field.null:
                return None
            if target is record.model and type(old) is int and old in self._unsaved:
                self._save(target)
            if type(old) is not int or old not in self._new_ids[target]:
                raise ValidationError(f"{field.name} {old!r} is not in the bundle")
            return self._new_ids[target][old]

        if isinstance(field, models.JSONField):
            clean = cleaner(field, f"{record.model.__name__}.{field.name}")
            return lambda ids: [new_id(old) for old in clean(ids)]
        return new_id

    def _localise(self, row: models.Model, old_id: int) -> models.Model:
        """Fill in what a bundle withholds. Tokens and payment codes are new by default."""
        match row:
            case Corpus() | Campaign() if not row.name:
                raise Damaged("records", f"the {row._meta.verbose_name} has no name")
            case Corpus():
                row.name, row.owner = _free_name(Corpus, row.name), self._owner
                row.edition_of = next(iter(self._corpora), None)
                self._corpora.append(row)
            case Campaign():
                standing = self._bundle.manifest.get("languages", {}).get(row.target_language, {})
                row.state, row.is_prepared = Campaign.State.ARCHIVED, True
                row.origin = self._origin | standing
                (self._place_edition if self._campaigns else self._place_main)(row)
                self._campaigns.append(row)
            case Worker():
                row.project, row.erased_at = self._project, timezone.now()
                if Worker.objects.filter(pseudonym=row.pseudonym).exists():
                    row.pseudonym = new_pseudonym()
            case Batch():
                row.project = self._project
            case Assignment():
                # A worker's turns at one HIT are told apart by their external ids.
                row.expires_at, row.external_id = NEVER, f"archive-{old_id}"
            case Payment(kind=Payment.Kind.BONUS):
                row.order = f"archive-{old_id}"
        return row

    def _place_main(self, row: Campaign) -> None:
        row.name = self._name or _free_name(Campaign, row.name)
        terms = {term: value_of(row, term) for term in TERMS}
        row.project = self._project = Project(
            name=row.name, status=Project.Status.ARCHIVED, **terms
        )
        self._hidden.add(self._project)

    def _place_edition(self, row: Campaign) -> None:
        main, language = self._campaigns[0], row.target_language
        if not main.pk or row.edition_of_id != main.pk:
            raise Damaged(CAMPAIGN.file, "a further language does not belong to the first")
        if row.preset != main.preset or not study_of(main).takes_languages:
            raise Damaged(CAMPAIGN.file, "a further language does not suit the preset")
        if not language or any(language == each.target_language for each in self._campaigns):
            raise Damaged(CAMPAIGN.file, "a target language is missing or repeated")
        row.name, row.project = name_of_edition(main, language), self._project


@contextmanager
def open_bundle(path: Path) -> Iterator[IO[bytes]]:
    """Open a bundle's zip file, or zip the records of its folder."""
    try:
        with TemporaryFile() if path.is_dir() else path.open("rb") as file:
            if path.is_dir():
                _zip_records(path, file)
            yield file
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def _zip_records(folder: Path, file: IO[bytes]) -> None:
    with ZipFile(file, "w", strict_timestamps=False) as bundle:
        for path in (*folder.glob(MANIFEST), *folder.glob("records/*.jsonl")):
            bundle.write(path, path.relative_to(folder))
