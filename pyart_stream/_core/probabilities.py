"""A probability for every class, from a ranking of a few."""

from collections.abc import Sequence
from itertools import starmap

import numpy as np

from ._art import ffi, lib
from .engine import VOTE, Floats, Ids, Votes, doubles, ids


def spread_probabilities(votes: Votes, columns: Ids, n_classes: int) -> Floats:
    """Rows that sum to 1, from rankings. `columns` maps each label to its column."""
    n, ranks = votes.labels.shape
    probabilities = np.empty((n, n_classes))
    packed = ffi.from_buffer("art_vote[]", np.stack(votes, axis=-1))
    lib.art_spread_probabilities(packed, n, ranks, ids(columns), n_classes, doubles(probabilities))
    return probabilities


def spread_ranking(ranking: Sequence[tuple[int, int, int]], columns: Ids, n: int) -> list[float]:
    """The same for one row, from what `Engine.rank` gave."""
    votes = ffi.from_buffer("art_vote[]", b"".join(starmap(VOTE.pack, ranking)))
    shares = ffi.new("double[]", n)
    lib.art_spread_probabilities(votes, 1, len(ranking), ids(columns), n, shares)
    probabilities: list[float] = ffi.unpack(shares, n)
    return probabilities
