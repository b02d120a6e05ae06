"""Finds a short ordered list of rules that answers as a teacher does, and as its data says.

A few rows leave a rule's bounds to chance. So synthetic rows are scattered around them and labelled
by the teacher, together with a bag of quick rule lists, which see what a teacher that goes by
distance does not. The search then fits one list to the real and the synthetic rows.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core.engine import NONE, Floats, Ids
from .._core.rule_lists import BinnedRule, Bins, ListedRule, search_rules
from .binning import Binning

# Chosen on the training parts of the KEEL tables. The result changes little with any of them.
SYNTHETIC_ROWS = 16_000
SYNTHETIC_CELLS = 1 << 20  # rows times columns; bounds the time on wide tables
SYNTHETIC_WEIGHT = 3.0  # of all synthetic rows against all real ones
SCATTER = 0.5  # of the difference between two rows of a class
WORDS_SWAPPED = 0.15
BAG_LISTS, BAG_RULES, BAG_ROWS = 10, 32, 3000
BAG_SAMPLE = 0.6  # the share of the rows that one list of the bag sees
TEACHER_VOTE, BAG_VOTE, ORIGIN_VOTE = 0.4, 0.6, 0.3  # on a synthetic row's label
BOUND_COST, BAG_BOUND_COST = 0.006, 0.018  # in rows put right, times the root of the rows
_SCORES = 1 << 22  # rows times classes that are voted on at a time

# Gives rows their probabilities, with a column for each label id.
Teacher = Callable[[Floats], Floats]
Search = Callable[..., list[BinnedRule]]


def scattered(
    rows: Floats, labels: Ids, has_words: NDArray[np.bool_], count: int, rng: Any
) -> tuple[Floats, Ids]:
    """Synthetic rows, and the label of the row that each came from.

    A number moves by part of the difference between two rows of its class, which keeps the
    correlations. It moves in ranks, so it stays a value that the column has had.
    """
    origins = np.arange(count) % len(rows)
    by_class, sizes = np.argsort(labels, kind="stable"), np.bincount(labels)
    starts, own = np.cumsum(sizes) - sizes, labels[origins]
    one, other = (by_class[starts[own] + rng.randint(sizes[own])] for _ in range(2))
    synthetic = np.empty((rows.shape[1], count))
    for index, column in enumerate(np.ascontiguousarray(rows.T)):
        if has_words[index]:
            swapped = rng.random_sample(count) < WORDS_SWAPPED
            synthetic[index] = column[
                np.where(swapped, rng.randint(len(rows), size=count), origins)
            ]
            continue
        order, missing = np.argsort(column, kind="stable"), np.isnan(column)
        ranks = np.empty(len(rows))
        ranks[order] = np.arange(len(rows))
        move = np.where(missing[one] | missing[other], 0, ranks[one] - ranks[other])
        moved = np.rint(ranks[origins] + SCATTER * move).clip(0, np.count_nonzero(~missing) - 1)
        synthetic[index] = np.where(missing[origins], np.nan, column[order][moved.astype(int)])
    return synthetic.T, own


def first_holding(rules: Sequence[BinnedRule], bins: Bins) -> NDArray[np.intp]:
    """For each row, the place of the rule that answers."""
    places, left = np.empty(bins.shape[1], np.intp), np.ones(bins.shape[1], bool)
    for place, rule in enumerate(rules):
        held = np.flatnonzero(left)
        for column, holds in rule.terms.items():
            held = held[holds.take(bins[column].take(held))]
        places[held], left[held] = place, False
    return places


def _class_counts(places: Any, labels: Any, shape: tuple[int, int], weights: Any = None) -> Floats:
    """The weight of each class among each rule's rows."""
    cells = np.bincount(places * shape[1] + labels, weights, shape[0] * shape[1])
    return cells.reshape(shape).astype(np.float64)


def _bag(
    search: Search, bins: Bins, labels: Ids, n_labels: int, cost: float, rng: Any
) -> list[tuple[Floats, NDArray[np.intp]]]:
    """For each list: its rules' class probabilities, and the rule for each synthetic row."""
    real, bag = len(labels), []
    for seed in range(BAG_LISTS):
        seen = rng.permutation(real)[: min(int(BAG_SAMPLE * real) + 1, BAG_ROWS)]
        problem = {"bins": bins[:, seen], "labels": labels[seen], "weights": np.ones(len(seen))}
        rules = search(**problem, max_rules=BAG_RULES, cost=cost, rounds=1, seed=seed)
        places = first_holding(rules, bins)
        counts = _class_counts(places[:real], labels, (len(rules), n_labels)) + 1 / n_labels
        bag.append((counts / counts.sum(axis=1, keepdims=True), places[real:]))
    return bag


def _vote(
    teacher: Teacher, bag: Sequence[tuple[Floats, Any]], rows: Floats, origins: Ids
) -> tuple[Ids, Floats]:
    """Each synthetic row's label, and its margin over the runner-up."""
    labels, margins = np.empty(len(rows), np.uint16), np.empty(len(rows))
    step = max(_SCORES // bag[0][0].shape[1], 1)
    for start in range(0, len(rows), step):
        span = slice(start, start + step)
        votes = TEACHER_VOTE * teacher(rows[span])
        for shares, places in bag:
            votes += (BAG_VOTE / len(bag) * shares).take(places[span], axis=0)
        each = np.arange(len(votes))
        votes[each, origins[span]] += ORIGIN_VOTE
        labels[span] = votes.argmax(axis=1)
        best = votes[each, labels[span]]
        votes[each, labels[span]] = 0
        margins[span] = best - votes.max(axis=1)
    return labels, margins


def _listed(rule: BinnedRule, counts: Floats, binnings: Sequence[Binning]) -> ListedRule:
    comparisons = [
        comparison
        for column, holds in sorted(rule.terms.items())
        for comparison in binnings[column].comparisons(column, holds)
    ]
    misses = np.where(np.arange(len(counts)) == rule.label, 0, counts)
    rival = int(misses.argmax()) if misses.any() else NONE
    share = float(misses.max() / (misses.sum() or 1))
    return ListedRule(comparisons, rule.label, rival=rival, rival_share=share)


def distil(
    teacher: Teacher,
    rows: Floats,
    labels: Ids,
    binnings: Sequence[Binning],
    *,
    n_labels: int,
    max_rules: int,
    rng: Any,
) -> list[ListedRule]:
    """At most `max_rules` rules, the last with no conditions. Their support is not yet counted."""
    real, has_words = len(rows), [binning.has_words for binning in binnings]
    count = min(SYNTHETIC_ROWS, SYNTHETIC_CELLS // rows.shape[1])
    synthetic, origins = scattered(rows, labels, np.array(has_words), count, rng)
    columns = zip(binnings, np.hstack([rows.T, synthetic.T]), strict=True)
    bins = np.array([binning.bins(column) for binning, column in columns])
    search = partial(search_rules, last_bins=[b.last_bin for b in binnings], has_words=has_words)

    bag = _bag(search, bins, labels, n_labels, BAG_BOUND_COST * real**0.5, rng)
    voted, margins = _vote(teacher, bag, synthetic, origins)
    weights = np.append(np.ones(real), margins * min(SYNTHETIC_WEIGHT * real / count, 1))
    order = rng.permutation(real + count)
    bins, labels, weights = bins[:, order], np.append(labels, voted)[order], weights[order]

    max_rules = min(max_rules, real)
    rules = search(
        bins=bins,
        labels=labels,
        weights=weights,
        max_rules=max_rules,
        cost=BOUND_COST * real**0.5 * weights.sum() / real,
        rounds=max(round(20 / max_rules**0.5), 2),  # a short list has more to gain from luck
    )
    counts = _class_counts(first_holding(rules, bins), labels, (len(rules), n_labels), weights)
    return [_listed(rule, own, binnings) for rule, own in zip(rules, counts, strict=True)]
