"""Fits the learned detector's networks. The encoder under them is never changed."""

from collections.abc import Callable, Sequence
from math import ceil
from typing import Any, NamedTuple

import numpy as np

from errpara.engines.devices import thread_count
from errpara.engines.neural.encoder import Matrix, load_encoder
from errpara.nlp.detectors.examples import Example
from errpara.nlp.detectors.features import Features, describe
from errpara.nlp.detectors.learned import REACH, SHIPPED, Network, Weights, load_weights
from evaluation.errors import UserError
from evaluation.text.tokens import tokenize

READ_AT_ONCE = 200
BATCH_SENTENCES = 24
SCALE_SENTENCES = 3000
WEIGHT_DECAY = 0.1
# A small set is gone through more often, or it would leave the network almost as it began.
MIN_STEPS = 300
PROSE_PER_REWRITE = 2


class Recipe(NamedTuple):
    units: int
    epochs: int
    rate: float
    dropout: float
    has_context: bool
    together: int = 1
    """So many examples in a row share a batch, where what they have in common cancels out."""


MISTRANSLATED = Recipe(units=64, epochs=4, rate=0.001, dropout=0.3, has_context=True)
UNEDITED = MISTRANSLATED._replace(units=32, epochs=6, together=2)
NONSTANDARD = Recipe(units=16, epochs=15, rate=0.01, dropout=0.2, has_context=False)


def train(
    *,
    tagged: Sequence[Example] | None,
    post_edited: Sequence[Example] | None,
    rewritten: Sequence[Example] | None,
    seed: int,
    report: Callable[[int, int], None] = lambda done, total: None,
) -> Weights:
    """Fit the three networks. One whose examples are None is taken from the shipped detector."""
    kinds = {"tagged sentences": tagged, "post-edits": post_edited, "rewrites": rewritten}
    for kind, examples in kinds.items():
        if examples is not None and not any(any(each.labels()) for each in examples):
            raise UserError(f"The {kind} blame no word, so they teach nothing. Give others.")
    encoder = load_encoder()

    def fit_to(
        examples: Sequence[Example], columns: Callable[[Features], Matrix], recipe: Recipe
    ) -> Network:
        rows, labels = [], []
        for start in range(0, len(examples), READ_AT_ONCE):
            chunk = [each for each in examples[start : start + READ_AT_ONCE] if tokenize(each.text)]
            with encoder.reading([(each.text, each.translation) for each in chunk]) as readings:
                for example, (source, target) in zip(chunk, readings, strict=True):
                    found = describe(example.text, source, target, example.language)
                    rows.append(columns(found).astype(np.float16))  # which halves the memory
                    labels.append(np.array(example.labels(), np.float32))
            report(min(start + READ_AT_ONCE, len(examples)), len(examples))
        return fit(rows, labels, recipe, seed=seed)

    if rewritten and tagged:
        # Edited prose shows that a rare word or a name is no misspelling.
        prose = tagged[: PROSE_PER_REWRITE * len(rewritten)]
        rewritten = [*rewritten, *(each._replace(translation="", faults={}) for each in prose)]
    shipped = load_weights(SHIPPED)
    return Weights(
        fit_to(tagged, np.hstack, MISTRANSLATED) if tagged else shipped.mistranslated,
        fit_to(post_edited, np.hstack, UNEDITED) if post_edited else shipped.unedited,
        fit_to(rewritten, lambda found: found.signs, NONSTANDARD)
        if rewritten
        else shipped.nonstandard,
    )


def fit(rows: Sequence[Any], labels: Sequence[Matrix], recipe: Recipe, *, seed: int) -> Network:
    """Fit one network. `rows` and `labels` have an array for each sentence."""
    import torch
    from torch import nn

    centre, spread = _scale(rows[:: ceil(len(rows) / SCALE_SENTENCES)])
    torch.set_num_threads(thread_count())
    torch.manual_seed(seed)
    hidden, output = nn.Linear(len(centre), recipe.units), nn.Linear(recipe.units, 1)
    nn.init.constant_(output.bias, -2)  # about one word in eight is at fault
    context = nn.Linear((2 * REACH + 2) * recipe.units, recipe.units)
    layers = nn.ModuleList([hidden, output, *[context] * recipe.has_context])
    drop = nn.Dropout(recipe.dropout)

    def with_context(units: Any) -> Any:
        padded = nn.functional.pad(units, (0, 0, REACH, REACH))
        near = [padded[at : at + len(units)] for at in range(2 * REACH + 1)]
        return torch.hstack([*near, units.mean(0).expand_as(units)])

    batches = ceil(len(rows) / BATCH_SENTENCES)
    epochs = max(recipe.epochs, ceil(MIN_STEPS / batches))
    optimiser = torch.optim.AdamW(layers.parameters(), recipe.rate, weight_decay=WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, epochs * batches)
    groups = torch.arange(len(rows)).view(-1, recipe.together)
    for _ in range(epochs):
        for batch in groups[torch.randperm(len(groups))].flatten().split(BATCH_SENTENCES):
            inputs = torch.cat([torch.from_numpy(rows[number]) for number in batch]).float()
            inputs.sub_(torch.from_numpy(centre)).div_(torch.from_numpy(spread)).nan_to_num_()
            units = drop(hidden(inputs).relu())
            if recipe.has_context:
                sentences = units.split([len(rows[number]) for number in batch])
                units = units + drop(context(torch.cat([*map(with_context, sentences)])).relu())
            targets = torch.from_numpy(np.concatenate([labels[number] for number in batch]))
            optimiser.zero_grad()
            nn.functional.binary_cross_entropy_with_logits(output(units)[:, 0], targets).backward()
            optimiser.step()
            schedule.step()
    return Network(centre, spread, *(each.detach().numpy() for each in layers.parameters()))


def _scale(sentences: Sequence[Any]) -> tuple[Matrix, Matrix]:
    """Each column's centre and spread. A column that never varies must not be blown up."""
    known = np.ma.masked_invalid(np.vstack(sentences, dtype=np.float32), copy=False)
    centre = known.mean(axis=0).filled(0).astype(np.float16).astype(np.float32)  # as it is saved
    spread = known.std(axis=0).filled(0).astype(np.float32)
    spread[spread < 0.001] = 1
    return centre, spread
