"""TERp's weighted edit distance with phrase substitutions, and its blocks to shift, compiled."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

# The TERp-A costs of Snover et al. (2009). Matches, stems and synonyms are free. Every digit is
# kept because rounding in the sums decides between paths of equal cost.
SUBSTITUTION_COST = 1.5565478292505814
DELETION_COST = 1.4269364675533365
INSERTION_COST = 0.2588527567630183
SHIFT_COST = 0.5620538767397316

# The last move into a cell. A move that is not negative is the index of a phrase.
PAIR, INSERT, DELETE = -1, -2, -3

PHRASE = np.dtype(
    [
        ("hypothesis_start", np.int64),
        ("hypothesis_length", np.int64),
        ("reference_start", np.int64),
        ("reference_length", np.int64),
        ("cost", np.float64),
    ]
)


@njit(cache=True, nogil=True)
def edit_distance(
    order: NDArray[np.int64],
    relations: NDArray[np.uint8],
    phrases: NDArray[np.void],
    moves: NDArray[np.int32],
) -> float:
    """The cost of the hypothesis with its tokens in `order`. The path is left in `moves`.

    `relations` is zero where a hypothesis token and a reference token are unrelated. `phrases`
    are sorted by their last hypothesis token, and apply only where no shift has split them.
    """
    n, m = relations.shape
    last_tokens = np.empty(len(phrases), np.int64)
    depth = 2  # only the rows that a move can reach back to are kept
    for index, phrase in enumerate(phrases):
        last_tokens[index] = phrase["hypothesis_start"] + phrase["hypothesis_length"] - 1
        depth = max(depth, phrase["hypothesis_length"] + 1)
    costs = np.zeros((depth, m + 1))
    for j in range(1, m + 1):
        costs[0, j], moves[0, j] = costs[0, j - 1] + DELETION_COST, DELETE

    unbroken = 0
    for i in range(1, n + 1):
        token, row, above = order[i - 1], costs[i % depth], costs[(i - 1) % depth]
        row[0], moves[i, 0] = above[0] + INSERTION_COST, INSERT
        for j in range(1, m + 1):
            paired = above[j - 1] + (0.0 if relations[token, j - 1] else SUBSTITUTION_COST)
            inserted = above[j] + INSERTION_COST
            row[j], moves[i, j] = (inserted, INSERT) if inserted < paired else (paired, PAIR)

        unbroken = unbroken + 1 if i > 1 and token == order[i - 2] + 1 else 1
        index = np.searchsorted(last_tokens, token)
        while index < len(phrases) and last_tokens[index] == token:
            phrase = phrases[index]
            if phrase["hypothesis_length"] <= unbroken:
                before = costs[(i - phrase["hypothesis_length"]) % depth, phrase["reference_start"]]
                j = phrase["reference_start"] + phrase["reference_length"]
                if before + phrase["cost"] < row[j]:
                    row[j], moves[i, j] = before + phrase["cost"], index
            index += 1

        for j in range(1, m + 1):
            if row[j - 1] + DELETION_COST < row[j]:
                row[j], moves[i, j] = row[j - 1] + DELETION_COST, DELETE
    return float(costs[n % depth, m])


@njit(cache=True, nogil=True)
def matching_blocks(
    order: NDArray[np.int64],
    relations: NDArray[np.uint8],
    phrases: NDArray[np.void],
    partners: NDArray[np.int64],
    max_length: int,
    max_distance: int,
    budget: int,
) -> tuple[list[tuple[int, int, int, int]], int]:
    """Find each block's start and stop, and its match's. Also give what is left of `budget`.

    `phrases` are sorted by their first hypothesis token. `partners` has the place in `order` with
    which each reference token is aligned.
    """
    n, m = relations.shape
    # The phrases that begin at token t are those from firsts[t] up to firsts[t + 1].
    firsts = np.searchsorted(phrases["hypothesis_start"], np.arange(n + 1))
    found: list[tuple[int, int, int, int]] = []
    for start in range(n):
        token = order[start]
        for goal in range(m):
            may_match = relations[token, goal] or firsts[token] < firsts[token + 1]
            if not may_match or abs(partners[goal] - start) > max_distance:
                continue
            ends = [(start, goal)]
            while ends:
                ends = _extend(ends, min(start + max_length, n), order, relations, phrases, firsts)
                budget -= len(ends)
                if budget < 0:
                    return found, budget
                for i, j in ends:
                    if not start <= partners[goal] < i:
                        found.append((start, i, goal, j))
    return found, budget


@njit(cache=True, nogil=True)
def _extend(
    ends: list[tuple[int, int]],
    limit: int,
    order: NDArray[np.int64],
    relations: NDArray[np.uint8],
    phrases: NDArray[np.void],
    firsts: NDArray[np.int64],
) -> list[tuple[int, int]]:
    """Where one more related word, or one more phrase, leads from pairs of positions."""
    further = []
    for i, j in ends:
        if i == limit or j == relations.shape[1]:
            continue
        token = order[i]
        if relations[token, j] and (i + 1, j + 1) not in further:
            further.append((i + 1, j + 1))
        for phrase in phrases[firsts[token] : firsts[token + 1]]:
            end = i + phrase["hypothesis_length"], j + phrase["reference_length"]
            if phrase["reference_start"] != j or end[0] > limit or end in further:
                continue
            if (order[i : end[0]] == np.arange(token, token + end[0] - i)).all():  # not split
                further.append(end)
    return further
