"""The second step of compaction: moving the boxes' sides, and opening those that tell little."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core import offline
from .._core.engine import Engine, Floats, Ids
from .._core.offline import Boxes
from .._progress import watched

STEPS = 1000
OPENING_STEPS = (400, 600)  # the steps that follow make up for the sides opened
BATCH = 128
RATE = 0.05  # a side's first steps, in deviations of its feature
SOFTNESS = 0.2  # of the vote among boxes, as a share of the usual distance to the nearest
COVERAGE = 0.02  # an extra pull, so that a rule holds for its rows and is not just nearest
NEGLIGIBLE = 0.002
OPENING_PRICE = 0.002  # the loss that opening a side may add, for each row that its box answers
STEP_WORK = 250_000  # pulls times sides
TRIALS = 128  # of opening, for a box or for all features; more sides than this go in groups
OPENING_WORK = 10**8  # sides times samples

Flags = NDArray[np.bool_]

_OUTWARD = np.array([-1, 1], np.float32)
_TINY = 1e-9


def _soft_min(distances: Floats) -> Floats:
    weights: Floats = np.exp(distances.min(axis=1, keepdims=True) - distances)
    weights /= weights.sum(axis=1, keepdims=True)
    return weights


def _vote(lead: Any) -> Any:
    return np.exp(np.minimum(lead, 50))


def _thinned(pull: Floats, most: float, rng: "np.random.RandomState") -> Floats:
    """The pulls that matter. Of too many, the weak are drawn by lot and stand in for the rest."""
    strength = np.abs(pull)
    kept = strength > NEGLIGIBLE
    if np.count_nonzero(kept) > most:
        bar = strength.sum() / most
        kept = strength > bar * rng.random_sample(pull.shape)
        pull = np.copysign(np.maximum(strength, bar), pull)
    return pull * kept


def _opened(
    order: Any,
    gaps_of: Callable[[Any], Any],
    lead: Any,
    loss: Any,
    price: float,
    most: float = np.inf,
) -> list[int]:
    """Adds to `lead` the gaps of each group of `order` that costs at most `price` a member, and
    `most` in all. Returns the members."""
    opened: list[int] = []
    now = loss(lead)
    allowed = now + most
    for group in np.array_split(order, min(len(order), TRIALS)) if len(order) else ():
        gaps = gaps_of(group)
        if (then := loss(lead + gaps)) <= min(now + price * len(group), allowed):
            lead += gaps
            opened += group.tolist()
            now = then
    return opened


def _open_in_turn(gaps: Any, lead: Any, own: Any, right: Any, total: Any, price: float) -> Flags:
    """Which of one box's sides can go. `right` and `total` are the other boxes' votes."""

    def loss(lead: Any) -> Any:
        vote = _vote(lead)
        return np.log((total + vote) / (right + vote * own)).sum(axis=-1)

    opened, alone = np.zeros(len(gaps), bool), loss(lead + gaps) - loss(lead)
    cheapest = np.argsort(alone)[: np.count_nonzero(alone <= price)]
    opened[_opened(cheapest, lambda sides: gaps[sides].sum(axis=0), lead, loss, price)] = True
    return opened


def _needless_features(sides: Any, samples: Any, distances: Floats, own: Flags) -> Flags:
    """The features that all boxes can do without. They are taken out of `distances`."""

    def loss(distances: Floats) -> Any:
        return -np.log((_soft_min(distances) * own).sum(axis=1) + _TINY).mean()

    def less_gaps(features: Any) -> Any:
        gaps = np.zeros(distances.shape, np.float32)
        for feature in features:
            (low, high), (below, above) = sides[:, feature].T, samples[:, feature].T[..., None]
            gaps += np.maximum(low - below, 0) + np.maximum(above - high, 0)
        return -gaps

    needless, count = np.zeros(sides.shape, bool), sides.shape[1]
    most = OPENING_PRICE * min(count, 10)
    needless[:, _opened(np.arange(count), less_gaps, distances, loss, OPENING_PRICE, most)] = True
    return needless


def _needless_sides(sides: Any, samples: Any, distances: Floats, own: Flags) -> Flags:
    """The sides that hardly lower the loss. Lengths are in units of the vote's softness."""
    leads = distances.min(axis=1) - distances.T
    right, total = (_vote(leads) * own.T).sum(axis=0), _vote(leads).sum(axis=0)
    needless = []
    for box, lead, is_own in zip(sides, leads, own.T, strict=True):
        gaps = np.maximum((samples - box) * _OUTWARD, 0).reshape(len(samples), -1).T.copy()
        price = OPENING_PRICE * (_vote(lead) / total).sum()
        right = np.maximum(right - _vote(lead) * is_own, _TINY)
        total = np.maximum(total - _vote(lead), _TINY)
        needless.append(_open_in_turn(gaps, lead, is_own, right, total, price))
        right, total = right + _vote(lead) * is_own, total + _vote(lead)
    return np.reshape(needless, sides.shape)


def tuned(
    workbench: Engine,
    start: Boxes,
    samples: Ids,
    truth: Ids,
    categorical: Flags,
    rng: "np.random.RandomState",
) -> Boxes:
    """Descends the log loss of a soft nearest-box vote, with Adam. `workbench` holds `start`.

    On the `categorical` features a box ends up either holding a value or not.
    """
    top = offline.top_cell(workbench)
    moving = (samples[..., 0].min(axis=0) < samples[..., 1].max(axis=0)).nonzero()[0]
    points, sides = samples[:, moving].astype(np.float32), start.cells[:, moving].astype(np.float32)
    trial = rng.randint(len(samples), size=8 * BATCH)
    spread = points.mean(axis=2).std(axis=0)[:, None]
    usual = offline.distances(workbench, samples[trial]).min(axis=1).mean()
    softness = max(SOFTNESS * usual, 0.02 * spread.max(initial=0), 1)
    momentum, power = np.zeros((2, *sides.shape), np.float32)
    free, boxes = np.ones(sides.shape, bool), start._replace(cells=start.cells.copy())
    for step in watched(range(1, STEPS + 1 if len(moving) else 0), "step"):
        rows = rng.randint(len(samples), size=BATCH)
        if step in OPENING_STEPS:
            rows = rng.permutation(len(samples))[: np.clip(OPENING_WORK // sides.size, 500, 4000)]
        distances = offline.distances(workbench, samples[rows]) / softness
        own = truth[rows, None] == start.labels
        if step in OPENING_STEPS:
            for needless in (_needless_features, _needless_sides):
                opened = needless(sides / softness, points[rows] / softness, distances, own)
                free &= ~opened
                sides = np.where(opened, np.array([0, top], np.float32), sides)
        else:
            # A box is drawn to, or pushed from, a sample along the sides that the sample is beyond.
            pull = (1 + COVERAGE) * _soft_min(np.where(own, distances, np.inf)) - _soft_min(
                distances
            )
            pull = _thinned(pull, STEP_WORK / sides[0].size, rng)
            box, sample = np.nonzero(pull.T)
            gaps = (points[rows[sample]] - sides[box]) * _OUTWARD
            beyond = gaps > 0
            # A box that holds another class's sample draws in the side that is nearest to it.
            intruded = (distances[sample, box] == 0) & ~own[sample, box]
            depths = np.where(free[box[intruded]], gaps[intruded], -np.inf)
            beyond[intruded] = depths == depths.max(axis=(1, 2), keepdims=True)
            pulled, firsts = np.unique(box, return_index=True)
            widen = np.zeros_like(sides)
            pulls = pull[sample, box, None, None].astype(np.float32)
            widen[pulled] = np.add.reduceat(beyond * pulls, firsts)
            momentum += (widen - momentum) / 10
            power += (widen**2 - power) / min(step, 100)
            pace = RATE * (1 - step / STEPS) * spread * _OUTWARD
            sides = (sides + pace * free * momentum / (np.sqrt(power) + _TINY)).clip(0, top)
            crossed = sides[..., 0] > sides[..., 1]
            sides[crossed] = sides[crossed].mean(axis=1, keepdims=True)
        if step + 1 == OPENING_STEPS[0]:  # or the opening would count on sides that this drops
            codes = categorical[moving]
            sides[:, codes] = (sides[:, codes] >= top / 8) * [0, top]
            free[:, codes] = False
        boxes.cells[:, moving] = np.rint(sides)
        offline.set_boxes(workbench, workbench, boxes)
    return boxes
