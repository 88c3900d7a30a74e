"""How often the check on raters lets a random one count, or leaves out one who reads."""

import random
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from pathlib import Path
from statistics import fmean

from benchmarks.data import Half, half_of
from benchmarks.results import print_table
from errpara.campaigns.models import Campaign
from errpara.formats.appraise import read_ratings
from errpara.formats.text import InputFile
from errpara.studies.systems.hit_builder import HITBuilder
from errpara.studies.systems.passages import Output, Passage, Segment
from errpara.studies.systems.settings import Settings
from evaluation.statistics.rating_tasks import check_rater, lay_out_task, left_out_of_files

CONTROLS = 12
LAYOUTS = 20
# Of the raters who read: texts differ by this much, and a control is worse by so much.
QUALITY, SPREAD, DAMAGE, NOISE = 70, 15, 30, 15
# Under MQM: the chance that they mark a control's damage, and each of a text's own errors.
NOTICED, CAREFUL = 0.8, 0.95
COVERED = 0.35  # the chance that a control's damage replaces a given error

Layout = list[tuple[Hashable, bool]]  # each item's real text, and whether it is a copy of that
Rater = Callable[[random.Random, Hashable, bool], float]


def sentence(dice: random.Random) -> str:
    return " ".join(f"w{dice.randrange(5000)}" for _ in range(dice.randint(5, 25)))


def comparison(sentences: int, systems: int, at_once: int, dice: random.Random) -> Layout:
    names = [f"system {number}" for number in range(systems)]
    document = [
        Segment(at, "", {n: Output(at, n, sentence(dice)) for n in names})
        for at in range(sentences)
    ]
    passages = [Passage(document, range(sentences))]
    settings = Settings(Campaign(settings={"outputs_at_once": at_once}))
    shown = HITBuilder(settings, passages, str(dice.random())).hit(passages, names)
    return [((each.entry, *each.showing.systems), each.showing.is_control) for each in shown]


def slider_task(size: int, is_file: bool, dice: random.Random) -> Layout:
    texts = [sentence(dice) for _ in range(size)]
    slots = lay_out_task(texts, controls=CONTROLS, donors=texts, dice=dice)
    hidden = left_out_of_files(slots) if is_file else []
    return [(slot.index, slot.is_control) for at, slot in enumerate(slots) if at not in hidden]


def random_scores(dice: random.Random, text: Hashable, is_control: bool) -> float:
    return dice.randint(0, 100)


def random_marks(dice: random.Random, text: Hashable, is_control: bool) -> float:
    return -sum(dice.choice([1, 5]) for _ in range(dice.choice([0, 0, 1, 2])))


def honest_scores(dice: random.Random, text: Hashable, is_control: bool) -> float:
    worth = random.Random(str(text)).gauss(QUALITY, SPREAD) - DAMAGE * is_control
    return min(max(round(dice.gauss(worth, NOISE)), 0), 100)


def honest_marks(dice: random.Random, text: Hashable, is_control: bool) -> float:
    own = random.Random(str(text))
    errors = [own.choice([1, 5]) for _ in range(own.choice([0, 0, 1, 2]))] + [5] * is_control
    return -sum(weight for weight in errors if dice.random() < NOTICED)


def marks_of_weak_systems(dice: random.Random, text: Hashable, is_control: bool) -> float:
    """Mark texts of which a third have many errors. A control's damage covers some of them."""
    own = random.Random(str(text))
    errors = [own.choice([1, 5]) for _ in range(own.choice([0, 0, 1, 1, 3, 4]))]
    if is_control:
        errors = [weight for weight in errors if dice.random() >= COVERED] + [5]
    return -sum(weight for weight in errors if dice.random() < CAREFUL)


def passes(layout: Layout, rater: Rater, dice: random.Random) -> bool:
    real, controls, own = {}, defaultdict(list), dice.random()
    for text, is_control in layout:
        score = rater(dice, (own, text), is_control)
        if is_control:
            controls[text].append(score)
        else:
            real[text] = score
    check = check_rater(real, controls)
    return check.is_passed or check.p_value is None


def people(path: Path, half: Half) -> Iterator[list[tuple[float, float]]]:
    """For each rater of that half, their scores of a text and of its degraded copy."""
    scores: defaultdict[str, dict[tuple[str, str, bool], float]] = defaultdict(dict)
    with path.open("rb") as stream:
        for row in read_ratings(InputFile(path.name, stream)):
            scores[row.rater][row.system, row.segment, row.item_type == "BAD"] = row.score
    for _, own in half_of(sorted(scores.items()), half):
        texts = [(s, at) for s, at, is_bad in own if is_bad and (s, at, False) in own]
        if len(texts) >= CONTROLS:
            yield [(own[*text, False], own[*text, True]) for text in texts]


def pairs_pass(pairs: list[tuple[float, float]]) -> bool:
    real: dict[Hashable, float] = {at: score for at, (score, _) in enumerate(pairs)}
    return check_rater(real, {at: [copy] for at, (_, copy) in enumerate(pairs)}).is_passed


HITS: dict[str, Callable[[random.Random], Layout]] = {
    "Systems, 10 sentences of 4": partial(comparison, 10, 4, 1),
    "Side by side, 20 sentences of 2": partial(comparison, 20, 2, 2),
    "Side by side, 6 sentences of 2": partial(comparison, 6, 2, 2),
    "Systems, 5 sentences of 3": partial(comparison, 5, 3, 1),
    "Systems, 3 sentences of 3": partial(comparison, 3, 3, 1),
    "Systems, 2 sentences of 3": partial(comparison, 2, 3, 1),
    "Side by side, 2 sentences of 2": partial(comparison, 2, 2, 2),
    "Side by side, 1 sentence of 2": partial(comparison, 1, 2, 2),
    **{f"Sliders, {size} texts": partial(slider_task, size, False) for size in (88, 12, 6, 4, 2)},
    **{f"Sliders by file, {size} texts": partial(slider_task, size, True) for size in (88, 40, 6)},
}
RANDOM = {"Random scores count": random_scores, "Random marks count": random_marks}
HONEST = {
    "Honest scores left out": honest_scores,
    "Honest marks left out": honest_marks,
    "Marks of weak systems left out": marks_of_weak_systems,
}


def raters(
    *, seed: int = 3, programs: int = 2000, ratings: Path | None = None, half: Half = "report"
) -> None:
    """Count how often the check on raters is wrong, about --programs of each kind or about people.

    Each program does one HIT, laid out as a campaign with default settings would lay it out.
    --ratings has people's ratings with their controls, in Appraise's CSV. HITs' worth of controls
    are drawn from those of one --half of the people.
    """
    dice = random.Random(seed)
    if ratings:
        real = list(people(ratings, half))
        for size in (CONTROLS, CONTROLS // 2):
            drawn = (dice.sample(each, size) for each in real for _ in range(100))
            share = 1 - fmean(map(pairs_pass, drawn))
            print(f"{len(real)} people, {size} controls: {share:.1%} left out")
        return
    table = []
    for name, lay_out in HITS.items():
        layouts, row = [lay_out(dice) for _ in range(LAYOUTS)], {"HIT": name}
        for heading, rater in (RANDOM | HONEST).items():
            share = fmean(passes(dice.choice(layouts), rater, dice) for _ in range(programs))
            row[heading] = f"{share if heading in RANDOM else 1 - share:.1%}"
        table.append(row)
    print_table(table)
