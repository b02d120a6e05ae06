"""Synthetic samples from a model's boxes, and fewer boxes from those by Ward's clustering."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core import offline
from .._core.engine import Engine, Floats, Ids
from .._core.offline import Boxes
from .grid import Grid

MAX_CELLS = 1 << 24  # features times samples
POINTS = 3000  # clustered in all, shared out by class; time and memory go with a class's square
MAX_CLASS_POINTS = 1000
HALF_WIDTH = 0.5  # of a box, in deviations of its cluster


def synthetic_samples(
    teacher: Engine, grid: Grid, count: int, rng: "np.random.RandomState"
) -> tuple[Ids, Ids]:
    """Up to `count` points in the boxes, as many in each as it has learned, and their labels."""
    boxes = offline.get_boxes(teacher)
    count = min(count, MAX_CELLS // boxes.cells.shape[1])
    weights = np.maximum(boxes.hits, 1) / np.maximum(boxes.hits, 1).sum()
    drawn = rng.choice(len(weights), count, p=weights)
    chosen = boxes.cells[drawn].astype(np.float32)
    low, high = chosen[..., 0], chosen[..., 1]
    points = low + (high - low) * rng.random_sample(low.shape).astype(np.float32)
    for column in grid.columns:
        if column.values is not None:  # one value of a categorical column, and not a blend
            span = slice(column.first, column.first + grid.max_values)
            picked = points[:, span].argmax(axis=1, keepdims=True)
            named = ~grid.values_held(column, chosen)[:, -1]
            points[named, span] = (picked[named] == np.arange(grid.max_values)) * (grid.top // 2)
    return np.repeat(np.rint(points)[..., None], 2, axis=2).astype(np.uint16), boxes.labels[drawn]


def answers_to(engine: Engine, samples: Ids) -> Ids:
    return offline.get_boxes(engine).labels.take(offline.winners(engine, samples))


def _merges(points: Floats) -> list[tuple[float, int, int]]:
    """Ward's method: (cost, kept, absorbed), by rising cost, until one cluster is left."""
    squares = (points**2).sum(axis=1)
    costs = np.maximum(squares[:, None] + squares - 2 * points @ points.T, 0) / 2
    np.fill_diagonal(costs, np.inf)
    sizes, merges, chain = np.ones(len(points)), list[tuple[float, int, int]](), [0]
    # Follow nearest neighbours until two are each other's nearest.
    while len(merges) < len(points) - 1:
        a = chain[-1]
        b = int(costs[a].argmin())
        if len(chain) < 2 or costs[a, chain[-2]] > costs[a, b]:
            chain.append(b)
            continue
        a, b = sorted((chain.pop(), chain.pop()))
        merges.append((float(costs[a, b]), a, b))
        joined = (sizes + sizes[a]) * costs[a] + (sizes + sizes[b]) * costs[b] - sizes * costs[a, b]
        costs[a] = costs[:, a] = joined / (sizes + sizes[a] + sizes[b])
        costs[b] = costs[:, b] = np.inf
        sizes[a] += sizes[b]
        chain = chain or [0]
    return sorted(merges, key=lambda merge: merge[0])


def _points(samples: Ids) -> Floats:
    """The samples' cells, with the mean of the others where one is missing."""
    present = samples[..., 0] <= samples[..., 1]
    middles = samples.mean(axis=2)
    means = (middles * present).sum(axis=0) / np.maximum(present.sum(axis=0), 1)
    return np.asarray(np.where(present, middles, means))


def starting_boxes(
    samples: Ids, truth: Ids, own: Boxes, count: int, rng: "np.random.RandomState"
) -> Boxes:
    """At most `count` boxes, and one or more for each class of the model's `own` boxes."""
    classes = np.unique(own.labels)
    share = max(POINTS, 2 * count) / len(samples)
    groups: list[tuple[Floats, float, list[tuple[float, int, int]]]] = []
    for label in classes:
        members = rng.permutation(np.flatnonzero(truth == label))
        size = min(int(len(members) * share) + 1, MAX_CLASS_POINTS)
        points = _points(
            samples[members[:size]] if len(members) else own.cells[own.labels == label][:1]
        )
        groups.append((points, len(members) / len(points), _merges(points)))

    # The dearest merges of all classes are the ones left unmade.
    costs = [(-weight * m[0], i) for i, (_, weight, merges) in enumerate(groups) for m in merges]
    spared = [index for cost, index in sorted(costs)[: count - len(classes)] if cost < 0]
    cells: list[NDArray[Any]] = []
    labels = []
    for index, (points, _, merges) in enumerate(groups):
        owner = np.arange(len(points))
        for _, a, b in merges[: len(merges) - spared.count(index)]:
            owner[owner == owner[b]] = owner[a]
        for cluster in np.unique(owner):
            mean, deviation = points[owner == cluster].mean(0), points[owner == cluster].std(0)
            cells.append(
                np.stack([mean - HALF_WIDTH * deviation, mean + HALF_WIDTH * deviation], 1)
            )
            labels.append(classes[index])
    top = max(samples.max(), own.cells.max())
    none = np.zeros(len(labels), np.uint16)
    return Boxes(np.rint(cells).clip(0, top).astype(np.uint16), np.array(labels), none, none)
