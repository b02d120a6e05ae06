"""Several networks that answer as one."""

from collections.abc import Sequence

import numpy as np

from .._core.engine import CERTAIN, MAX_RANKS, NONE, Engine, Floats, Ids, Votes

_MAX_SCORES = 1 << 20  # rows times classes that are counted at a time


class Committee(Engine):
    """Stands in for one engine. Each network casts a vote or, with `summed`, adds its scores."""

    def __init__(self, networks: Sequence[Engine], summed: bool) -> None:
        self._networks, self._summed = list(networks), summed
        first = networks[0]
        self.n_inputs, self.max_values = first.n_inputs, first.max_values
        self.max_classes = first.max_classes
        self.nbytes = sum(network.nbytes for network in networks)
        self.capacity = sum(network.capacity for network in networks)
        self.scratch = first.scratch

    @property
    def parts(self) -> list[Engine]:
        return self._networks

    @property
    def count(self) -> int:
        return sum(network.count for network in self._networks)

    @property
    def is_full(self) -> bool:
        return any(network.is_full for network in self._networks)

    @property
    def samples(self) -> int:
        return max(network.samples for network in self._networks)

    @property
    def label_limit(self) -> int:
        return max(network.label_limit for network in self._networks)

    def rows_per_call(self, learning: bool = True) -> int:
        return max(1, min(super().rows_per_call(learning), _MAX_SCORES // max(self.label_limit, 1)))

    def _count(self, ballots: Sequence[Votes], ranks: int) -> Votes:
        n = len(ballots[0].labels)
        rows, classes = np.arange(n)[:, None], max(self.label_limit, ranks)
        # One more column takes the empty places of the rankings.
        shares, firsts, listed = np.zeros((3, n, classes + 1))
        categories = np.full((n, classes + 1), NONE, np.uint16)
        for ballot in reversed(ballots):
            columns = np.minimum(ballot.labels, classes)
            shares[rows, columns] += ballot.probabilities / len(ballots)
            firsts[rows, columns[:, :1]] += not self._summed
            listed[rows, columns] = 1
            categories[rows, columns] = ballot.categories
        scores = (firsts * (CERTAIN + 1) + shares + listed)[:, :classes]
        order = np.argsort(-scores, axis=1, kind="stable")[:, :ranks]
        probabilities = np.minimum.accumulate(shares[rows, order], axis=1).astype(np.uint16)
        probabilities[:, 0] = np.maximum(probabilities[:, 0], listed[rows, order][:, 0])
        ceiling = np.maximum(probabilities[:, :1], 1) - 1
        probabilities[:, 1:] = np.minimum(probabilities[:, 1:], ceiling)
        labels = np.where(listed[rows, order], order, NONE).astype(np.uint16)
        return Votes(labels, categories[rows, order], probabilities)

    def run(self, rows: Floats, labels: Ids | None, ranks: int | None) -> Votes:
        depth = None if ranks is None else MAX_RANKS // 2
        ballots = [network.run(rows, labels, depth) for network in self._networks]
        return ballots[0] if ranks is None else self._count(ballots, ranks or 1)

    def rank(self, ranks: int) -> list[tuple[int, int, int]]:
        depth = MAX_RANKS // 2
        rankings = [network.rank(depth) for network in self._networks]
        ballots = [Votes.of([*ranking, *[(NONE, NONE, 0)] * depth][:depth]) for ranking in rankings]
        votes = np.stack(self._count(ballots, ranks), axis=-1)[0].tolist()
        return [(label, category, share) for label, category, share in votes if label != NONE]

    def predict_row(self, row: bytes) -> int:
        status = min(network.predict_row(row) for network in self._networks)
        return status if status < 0 or status == NONE else self.rank(1)[0][0]

    def learn_row(self, row: bytes, label: int) -> int:
        return max(network.learn_row(row, label) for network in self._networks)

    def forget(self, label: int) -> None:
        for network in self._networks:
            network.forget(label)
