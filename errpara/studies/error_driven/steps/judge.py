"""The judge picks a variant for each sentence, without a look at that sentence's references.

It also says which new paraphrases are worth a vote: those that it would deliver.
"""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import starmap

from django.db import transaction
from django.db.models import Prefetch, Q, QuerySet
from django.utils import timezone

from errpara.campaigns.computation import RowComputation
from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.states import lock_campaign
from errpara.campaigns.steps import note_components
from errpara.core.watchdog import watchdog
from errpara.improving.choice import Case, Choice, Edit, choose, reproduces
from errpara.improving.judge import Judge
from errpara.improving.vocabulary import MAX_TEXTS, Vocabulary
from errpara.nlp.paraphrasers import MEMORY
from errpara.studies.error_driven.authors import add_parts, parts_to_score
from errpara.studies.error_driven.edits import accepted_paraphrases, edit_of, edits_of
from errpara.studies.error_driven.left_alone import spared_texts
from errpara.studies.error_driven.settings import Settings
from errpara.studies.error_driven.steps.variants import is_extra
from errpara.studies.models import Paraphrase, Variant
from errpara.studies.models.paraphrases import SHARING
from errpara.studies.models.variants import TranslationStage
from errpara.studies.variants.forward import by_route, translate_forward
from errpara.studies.variants.scores import with_ended_variants
from errpara.studies.variants.selections import overruled_texts, store_choices

Status = Paraphrase.Status
Offer = tuple[Entry, list[Edit]]

BY_THE_JUDGE = [Status.UNJUDGED, Status.NO_GAIN, Status.REJECTED, Status.WAITING]
NONE_ACCEPTED = "Kept, since none of its rewrites has been accepted."
KEPT_SUPPLIED = "Kept, since it came from another system and nobody has marked it wrong."


class JudgeVariants(RowComputation[Entry]):
    name = "select variants"
    only_at = TranslationStage.CHOOSE
    chunk_size = 100

    def due(self) -> QuerySet[Entry]:
        variants = Prefetch("variants", Variant.objects.order_by("number"))
        entries = with_ended_variants(self.campaign, TranslationStage.CHOOSE)
        return entries.select_related(*SHARING).prefetch_related(variants, *accepted_paraphrases())

    def run(self, rows: list[Entry]) -> None:
        judge = Settings.of(self.campaign).make_judge(_vocabulary(self.campaign))
        with watchdog.patient():  # it may have a model to fetch
            note_components(self.campaign, judge=judge.load())
        for by_file, alike in by_route(rows, lambda entry: entry).items():
            self._judge(alike, judge, by_file=by_file)

    def _judge(self, rows: list[Entry], judge: Judge, *, by_file: bool) -> None:
        campaign, spared = self.campaign, spared_texts(self.campaign)
        known = {each.text: each.translation for entry in rows for each in entry.variants.all()}

        def translate(texts: list[str]) -> Mapping[str, str]:
            missing = [text for text in texts if text not in known]
            return known | translate_forward(campaign, missing, by_file=by_file)

        def pick(offers: list[Offer]) -> list[Choice]:
            offers = [(e, [] if e.sentence.text in spared else edits) for e, edits in offers]
            made = choose(list(starmap(_case, offers)), judge=judge, translate=translate)
            return [self._sparing(e, each) for (e, _), each in zip(offers, made, strict=True)]

        choices = dict(zip(rows, pick([(entry, edits_of(entry)) for entry in rows]), strict=True))
        statuses = _screen(campaign, choices, pick)
        for entry in _with_none_accepted([e for e in rows if e.sentence.text not in spared]):
            choices[entry] = choices[entry]._replace(why=NONE_ACCEPTED)
        overruled = translate(overruled_texts(rows))
        parts = parts_to_score(campaign, choices.items())
        with transaction.atomic():
            lock_campaign(campaign)
            # A sentence may have been sent back meanwhile. It is then due again.
            originals = Variant.objects.filter(pk__in=[row.variants.all()[0].pk for row in rows])
            standing = set(originals.values_list("entry", flat=True))
            judged = [pair for pair in choices.items() if pair[0].pk in standing]
            store_choices(judged, overruled, partial(is_extra, campaign))
            add_parts(part for part in parts if part.entry_id in standing)
            _store_statuses([(p, status) for p, entry, status in statuses if entry.pk in standing])

    def _sparing(self, entry: Entry, choice: Choice) -> Choice:
        """Keep another system's translation, unless people found fault with it."""
        own = entry.variants.all()[0].translation
        is_others = entry.is_supplied and not reproduces(own, entry.translation)
        is_marked = Settings.of(self.campaign).follows_marks
        if is_marked or not (is_others and choice.changes):
            return choice
        return choice._replace(
            chosen=choice.text, translation=entry.translation, changes=[], why=KEPT_SUPPLIED
        )


def _case(entry: Entry, edits: list[Edit]) -> Case:
    return Case(entry.sentence.text, edits, entry.translation if entry.is_supplied else "")


def _with_none_accepted(entries: list[Entry]) -> list[Entry]:
    """Find the sentences that were given paraphrases, though the judge has none to try."""
    bare = [each for each in entries if not each.worked_on.paraphrases.all()]
    given = Paraphrase.objects.filter(entry__in=[each.worked_on for each in bare])
    ids = set(given.values_list("entry", flat=True))
    return [each for each in bare if each.worked_on.pk in ids]


def _screen(
    campaign: Campaign, choices: Mapping[Entry, Choice], pick: Callable[[list[Offer]], list[Choice]]
) -> list[tuple[Paraphrase, Entry, Status]]:
    """Give each new paraphrase a status, by trying it beside what is delivered without it.

    One that another language turned down is tried too, unless it is older than this language.
    """
    entries = {entry.worked_on.pk: entry for entry in choices if not entry.twin_of_id}
    is_open = Q(status=Status.UNJUDGED)
    if campaign.has_languages:
        is_open |= Q(status__in=BY_THE_JUDGE[:-1], waiting_since__gte=campaign.created_at)
    new = _unvoted().filter(is_open, entry__in=entries).order_by("pk")
    pairs = [(each, entries[each.entry_id]) for each in new]
    trials = pick([(entry, [edit_of(entry.sentence.text, each)]) for each, entry in pairs])
    return [
        (each, entry, _status(each, trial, choices[entry], entry))
        for (each, entry), trial in zip(pairs, trials, strict=True)
    ]


def _unvoted() -> QuerySet[Paraphrase]:
    """The paraphrases whose status is the judge's to give. A draft's is its writer's."""
    is_draft = Q(span=None, engine=MEMORY)
    return Paraphrase.objects.filter(Q(status=Status.UNJUDGED) | Q(~is_draft, votes_asked=0))


def _status(paraphrase: Paraphrase, trial: Choice, current: Choice, entry: Entry) -> Status:
    """Decide whether a new paraphrase is worth a vote.

    One that the judge bars counts as refused, so that a careless answer does not use up its
    sentence.
    """
    if trial.is_any_barred:
        return Status.REJECTED
    if entry.overruled_to is not None and not paraphrase.span_id:  # the researcher has chosen
        return Status.NO_GAIN
    # A whole sentence takes the place of what is chosen. A span's paraphrase may join it.
    to_beat = 0 if paraphrase.span_id else _margin(current)
    gains = _margin(trial) > to_beat and trial.translation != current.translation
    return Status.WAITING if gains else Status.NO_GAIN


def _margin(choice: Choice) -> float:
    return choice.candidates[0].ruling.margin if choice.changes else 0


def _store_statuses(statuses: list[tuple[Paraphrase, Status]]) -> None:
    """Store each status unless a later one stands, so the order of languages does not matter."""
    for place, status in enumerate(BY_THE_JUDGE[1:], start=1):
        ids = [each.pk for each, given in statuses if given == status]
        raised = _unvoted().filter(pk__in=ids, status__in=BY_THE_JUDGE[:place])
        if status == Status.WAITING:  # they keep their result while the votes come in
            Entry.objects.filter(pk__in=raised.values("entry")).update(is_reopened=True)
        raised.update(status=status, waiting_since=timezone.now())


def _vocabulary(campaign: Campaign) -> Vocabulary:
    sentences = campaign.corpus.sentences.exclude(references=[])
    return Vocabulary(sentences.values_list("text", "references")[:MAX_TEXTS])
