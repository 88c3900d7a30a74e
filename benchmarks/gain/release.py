"""What the second release of a text costs, beside the first."""

import random
from pathlib import Path

from benchmarks.data import Half, Row, read_half
from benchmarks.gain.campaign import Crowd, simulate
from benchmarks.gain.languages import Replay
from benchmarks.results import against
from errpara.campaigns.models import Campaign
from errpara.campaigns.releases import Given, update_corpus
from errpara.corpus.reader import read_rows
from errpara.studies.variants.delivered_files import Delivered, delivered_sentences

NEW, EDITED, GONE = 0.10, 0.05, 0.05


def release(
    file: Path,
    *,
    targets: str = "de,fr",
    engine: str = "t5",
    replay: str = "",
    half: Half = "report",
    seed: int = 0,
) -> None:
    """Run a default campaign, update its corpus, and run it again.

    FILE, the crowd and --replay are as for `gain languages`. Of the first release's messages, 10%
    are added, 5% are edited and 5% are dropped, all at random. An edit changes the last mark, adds
    a word at the end, or puts another word in place of one. A writer's rewrite follows it.
    """
    languages, dice = targets.split(","), random.Random(seed)
    rows = read_half(file, half, languages[0])
    size = round(len(rows) / (1 + NEW))
    order = dice.sample(range(len(rows)), len(rows))
    gone = set(order[: round(GONE * size)])
    edited = {
        at: _edited(rows[at], dice) for at in order[len(gone) : round((GONE + EDITED) * size)]
    }
    first = [rows[at] for at in sorted(order[:size])]
    second = [edited.get(at, row) for at, row in enumerate(rows) if at not in gone]
    every = [*rows, *edited.values()]
    if replay:
        engine = Replay.register(every, {each: (replay, each) for each in languages})

    crowd = Crowd(every, "mixed", "draft", seed)
    campaign = simulate(first, crowd, target_language=targets, engine=engine)
    seconds, before = crowd.seconds, _delivered(campaign)
    given = Given(read_rows([{"text": row["text"]} for row in second]))
    plan = update_corpus(corpus=campaign.corpus, given=dict.fromkeys(languages, given))
    campaign.refresh_from_db()
    crowd.finish(campaign)
    after = _delivered(campaign)

    kept = [
        after[key].translation == old.translation for key, old in before.items() if key in after
    ]
    carried = [
        after[code, row["text"]].is_changed
        for at, row in edited.items()
        for code in languages
        if before[code, rows[at]["text"]].is_changed
    ]
    more = crowd.seconds - seconds
    print(
        f"{len(first)} messages. {plan.release.summary} {plan.costs[0].summary}",
        f"Seconds of work: {seconds:,.0f} for the first release, {more:,.0f} for the second",
        f"Beside the first: {against(more / seconds, 0.2)}",
        f"Translations of unchanged messages that stay: {sum(kept)} of {len(kept)}",
        f"Edited messages that keep a better translation: {sum(carried)} of {len(carried)}",
        sep="\n",
    )


def _edited(row: Row, dice: random.Random) -> Row:
    kind, word = dice.randrange(3), dice.choice(row["text"].split())

    def edit(text: str) -> str:
        body = text.rstrip(".!?")
        if kind == 0:
            return body + ("!" if row["text"].endswith(".") else ".")
        if kind == 1:
            return f"{body} today{text[len(body) :]}"
        return f" {text} ".replace(f" {word} ", " something ", 1).strip()

    return row | {"text": edit(row["text"]), "rewrite": edit(row["rewrite"])}


def _delivered(campaign: Campaign) -> dict[tuple[str, str], Delivered]:
    return {
        (language.target_language, each.sentence.text): each
        for language in campaign.languages()
        for each in delivered_sentences(language)
    }
