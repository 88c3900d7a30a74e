"""Chooses the sentences that people edit next, best first, for as long as that pays."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from itertools import accumulate, chain

from django.db.models import Count, Max, Q, QuerySet

from errpara.campaigns.models import Campaign
from errpara.campaigns.steps import Bookkeeping
from errpara.studies.error_driven.buying import Round, round_size, worth
from errpara.studies.error_driven.forecast import estimate_edits
from errpara.studies.error_driven.models import Buying
from errpara.studies.error_driven.open_work import (
    is_buying,
    is_machine_busy,
    is_round_open,
    people_available,
    ready_languages,
)
from errpara.studies.error_driven.report import round_results
from errpara.studies.error_driven.settings import Settings
from errpara.studies.error_driven.standings import editable, standings
from errpara.studies.error_driven.steps.drafts import Draft
from errpara.studies.models import EditRequest, Paraphrase
from evaluation.spans.proposals import count_words
from hits import budget

Status = Paraphrase.Status
End = Buying.End

# A round leaves room for a platform's fees and for second votes, or its edits would go unverified.
COST_MARGIN = Decimal("1.5")


class OpenRound(Bookkeeping[Campaign]):
    """Opens a round once the machine is idle and each rewrite of the last has had a vote."""

    name = "plan a round"

    def due(self) -> QuerySet[Campaign]:
        campaign = self.campaign
        is_due = is_buying(campaign) and not is_round_open(campaign) and self._is_machine_idle()
        return Campaign.objects.filter(pk=campaign.pk) if is_due else Campaign.objects.none()

    def _is_machine_idle(self) -> bool:
        self._languages = ready_languages(self.campaign)
        return bool(self._languages) and not any(
            is_machine_busy(each) or each.outdated_entries().exists() or Draft(each).has_work()
            for each in self._languages
        )

    def run(self, rows: list[Campaign]) -> int:
        buying, _ = Buying.objects.get_or_create(campaign=self.campaign)
        if buying.has_lessons:  # what has been verified is drafted elsewhere, and not bought again
            asked = EditRequest.objects.of(self.campaign).values("entry")
            for language in self.campaign.languages():
                is_open = Q(owner__gt=buying.closed_entry) & ~Q(owner__in=asked)
                editable(language).filter(is_open).update(needs_draft=True)
            buying.has_lessons = False
        else:
            self._ask(buying)
        buying.save()
        return 1

    def _ask(self, buying: Buying) -> None:
        """Ask about the refused sentences again and about the next best, or note why not."""
        texts, last, closed = self._survey(), self._result(buying.round), buying.closed_entry
        again = self._refused(texts)
        none_left = End.YIELD if last and not last.pays else End.SPANS
        if last and not (last.pays and closed < buying.newest_entry):
            # Only sentences that were added since get a round, which is their first.
            last, closed = None, max(closed, buying.newest_entry)
        left = {pk: text for pk, text in texts.items() if pk > closed}
        fresh, end = self._next_best(left, last) if left or not closed else ([], none_left)
        wanted = [*again, *fresh]
        chosen = wanted[: self._affordable(texts[pk] for pk in wanted)]
        # What is left of a budget would otherwise trickle away in ever smaller rounds.
        is_trickle = buying.round and len(chosen) < min(len(wanted), self._hit_size)
        if is_trickle or not chosen:
            buying.end = End.BUDGET if wanted else end
            return
        if len(chosen) > len(again):
            buying.round, buying.has_lessons = buying.round + 1, True
            buying.newest_entry, buying.closed_entry = max(texts), closed
        EditRequest.objects.bulk_create(
            (EditRequest(entry_id=pk, round=again.get(pk, buying.round)) for pk in chosen),
            batch_size=1000,
        )

    @property
    def _hit_size(self) -> int:
        return Settings.of(self.campaign).spans_per_hit

    def _survey(self) -> dict[int, str]:
        """Add up each entry's worth over the languages, and return the texts that may be edited."""
        texts, self._worths = {}, defaultdict[int, float](float)
        for owner, text, _, hints in chain.from_iterable(map(standings, self._languages)):
            texts[owner] = text
            self._worths[owner] += worth(text, hints)
        return texts

    def _refused(self, texts: dict[int, str]) -> dict[int, int]:
        """Find the sentences to ask another person about, each with its round."""
        campaign = self.campaign
        rule, people = Settings.of(campaign).rule, people_available(campaign)
        rejected = Paraphrase.objects.of(campaign).rewrites().filter(status=Status.REJECTED)
        refusals = dict(rejected.values_list("entry").annotate(Count("pk")))
        requests = EditRequest.objects.filter(entry__in=rejected.values("entry")).order_by("entry")
        counts = requests.values_list("entry").annotate(Max("round"), Count("pk"))
        return {
            pk: number
            for pk, number, asked in counts
            if pk in texts
            and rule.writers_wanted(asked=asked, refused=refusals[pk], others=people - asked)
        }

    def _result(self, number: int) -> Round | None:
        found = round_results(self.campaign).filter(round=number).first()
        return Round(found["sentences"], found["standing"]) if found else None

    def _next_best(self, texts: dict[int, str], last: Round | None) -> tuple[list[int], End]:
        """Choose a round's sentences, and say why there would be none."""
        requests = EditRequest.objects.of(self.campaign)
        asked = texts.keys() & requests.values_list("entry", flat=True)
        unmended = (pk for pk in texts if pk not in asked and self._worths[pk])
        ranked = sorted(unmended, key=lambda pk: (-self._worths[pk], pk))
        words = {pk: count_words(text) for pk, text in texts.items()}
        room = sum(words.values()) * Settings.of(self.campaign).edit_percent / 100
        room -= sum(words[pk] for pk in asked)
        fitting = sum(total <= room for total in accumulate(words[pk] for pk in ranked))
        if fitting < min(self._hit_size, len(ranked)):  # not worth a round, unless it is the first
            fitting = 0 if last else self._hit_size
        size = round_size(sentences=len(texts) - len(asked), last=last, least=self._hit_size)
        return ranked[: min(size, fitting)], End.SHARE if ranked else End.SPANS

    def _affordable(self, texts: Iterable[str]) -> int:
        """Count how many of these texts, from the first, the budget covers."""
        campaign = self.campaign
        words = list(accumulate(map(count_words, texts)))
        if (left := budget.left(campaign.project)) is None:
            return len(words)
        # A rehearsal commits no money, but stops where a real crowd would.
        offered = sum(hit.reward * hit.slots for hit in campaign.hits().select_related("batch"))
        left -= max(offered - budget.committed(campaign.project_id), Decimal(0))

        def cost(count: int) -> Decimal:
            return COST_MARGIN * estimate_edits(campaign, count, words[count - 1]).rewards

        return bisect_right(range(1, len(words) + 1), max(left, 0), key=cost)
